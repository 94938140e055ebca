//! The terms of a proof in progress, and unification.

use foldhash::{HashMap, HashSet};

use super::cell::{CONS, Cell, Tag, Template};
use crate::{DEEPEST, Functor, Symbol, Term, Var};

/// A proof that needs more cells than this is cut off.
pub(super) const MOST_CELLS: usize = 1 << 25;

/// A term that outlives backtracking, with how many variables it has.
pub(super) type Copied = (Template, usize);

#[derive(Debug, Default)]
pub(super) struct Heap {
    pub cells: Vec<Cell>,
    /// The variables that have been bound, oldest first.
    pub trail: Vec<u32>,
    /// The work that may still be done. Every walk of a term draws on it, since a term may be cyclic.
    pub fuel: i64,
    pub pairs: Vec<(Cell, Cell)>,
}

impl Heap {
    /// Takes a unit of fuel, and says whether there was one.
    #[inline]
    pub fn spend(&mut self) -> bool {
        self.fuel -= 1;
        self.fuel >= 0
    }

    /// Ends the proof if something that it holds has grown to `len` cells, and says whether it may go on.
    #[inline]
    pub fn has_room(&mut self, len: usize) -> bool {
        if len > MOST_CELLS {
            self.fuel = -1;
        }
        self.fuel >= 0
    }

    /// What a cell stands for: a constant, a compound or an unbound variable.
    #[inline]
    pub fn resolve(&self, mut cell: Cell) -> Cell {
        while cell.tag == Tag::Ref {
            let bound = self.cells[cell.place()];
            if bound == cell {
                break;
            }
            cell = bound;
        }
        cell
    }

    /// What a constant or a variable of a template stands for, if its variables begin at `base`.
    #[inline(always)]
    pub fn argument(&self, cell: Cell, base: usize) -> Cell {
        if cell.tag == Tag::Ref { self.resolve(self.cells[base + cell.place()]) } else { cell }
    }

    /// The functor of a compound, and the place of its first argument.
    #[inline]
    pub fn open(&self, compound: Cell) -> (Functor, usize) {
        (self.cells[compound.place()].functor(), compound.place() + 1)
    }

    /// Adds unbound variables, and gives the place of the first.
    #[inline]
    pub fn add_variables(&mut self, count: usize) -> usize {
        let base = self.cells.len();
        self.cells.extend((base..base + count).map(|place| Cell::pointer(Tag::Ref, place)));
        base
    }

    /// Adds a template whose variables begin at `base`, and gives the place of its first term. Each is resolved.
    #[inline(always)]
    pub fn add(&mut self, template: &Template, base: usize) -> usize {
        let start = self.cells.len();
        for &cell in &template.0 {
            let cell = match cell.tag {
                Tag::Ref => self.resolve(self.cells[base + cell.place()]),
                Tag::Struct => Cell::pointer(Tag::Struct, start + cell.place()),
                _ => cell,
            };
            self.cells.push(cell);
        }
        start
    }

    pub fn add_list(&mut self, items: &[Cell]) -> Cell {
        items.iter().rfold(Cell::NIL, |tail, &item| {
            self.cells.extend([Cell::header(CONS), item, tail]);
            Cell::pointer(Tag::Struct, self.cells.len() - 3)
        })
    }

    /// Adds an atom or a compound.
    pub fn add_term(&mut self, name: Symbol, args: &[Cell]) -> Cell {
        if args.is_empty() {
            return Cell::named(Tag::Atom, name);
        }
        let start = self.cells.len();
        self.cells.push(Cell::header(Functor { name, arity: args.len() as u32 }));
        self.cells.extend_from_slice(args);
        Cell::pointer(Tag::Struct, start)
    }

    /// Adds what [`copy`](Self::copy) gave, with new variables.
    pub fn add_copy(&mut self, (template, variables): &Copied) -> Cell {
        let base = self.add_variables(*variables);
        let place = self.add(template, base);
        self.cells[place]
    }

    #[inline]
    pub fn bind(&mut self, variable: Cell, value: Cell) {
        self.cells[variable.place()] = value;
        self.trail.push(variable.bits as u32);
    }

    /// Gives a resolved argument the value that a fact has there, if an index has already compared the bound ones.
    ///
    /// It fails if the same variable stood in an earlier argument, and took another value.
    #[inline(always)]
    pub fn fill(&mut self, arg: Cell, value: Cell) -> bool {
        if arg.tag == Tag::Ref {
            let held = self.cells[arg.place()];
            if held.tag != Tag::Ref {
                return held == value;
            }
            self.bind(arg, value);
        }
        true
    }

    /// Fills the arguments that begin at `args` from a whole row. Its loop is plain so that it is inlined.
    #[inline(always)]
    pub fn fill_all(&mut self, args: usize, row: &[Cell]) -> bool {
        for (column, &value) in row.iter().enumerate() {
            if !self.fill(self.cells[args + column], value) {
                return false;
            }
        }
        true
    }

    /// Unbinds all but the first `bindings` variables that were bound.
    #[inline]
    pub fn undo(&mut self, bindings: usize) {
        for &place in &self.trail[bindings..] {
            self.cells[place as usize] = Cell::pointer(Tag::Ref, place as usize);
        }
        self.trail.truncate(bindings);
    }

    /// Makes two terms equal, without an occurs check. A failure may leave some variables bound.
    pub fn unify(&mut self, mut left: Cell, mut right: Cell) -> bool {
        self.pairs.clear();
        loop {
            (left, right) = (self.resolve(left), self.resolve(right));
            match (left.tag, right.tag) {
                _ if left == right => {}
                (Tag::Ref, Tag::Ref) if left.bits < right.bits => self.bind(right, left),
                (Tag::Ref, _) => self.bind(left, right),
                (_, Tag::Ref) => self.bind(right, left),
                (Tag::Struct, Tag::Struct) if self.open(left).0 == self.open(right).0 && self.pair_up(left, right) => {}
                _ => return false,
            }
            let Some(pair) = self.pairs.pop() else { return true };
            (left, right) = pair;
        }
    }

    /// Queues the arguments of two compounds with one functor, the first on top, if there is fuel and room.
    pub fn pair_up(&mut self, left: Cell, right: Cell) -> bool {
        let ((functor, left), (_, right)) = (self.open(left), self.open(right));
        let args = (0..functor.arity as usize).rev();
        self.pairs.extend(args.map(|arg| (self.cells[left + arg], self.cells[right + arg])));
        self.fuel -= i64::from(functor.arity);
        self.has_room(self.pairs.len())
    }

    pub fn copy(&mut self, term: Cell) -> Copied {
        let (mut cells, mut variables, mut done) = (vec![term], HashMap::default(), 0);
        while done < cells.len() && self.spend() && self.has_room(cells.len()) {
            let (cell, next) = (self.resolve(cells[done]), variables.len());
            cells[done] = match cell.tag {
                Tag::Ref => Cell::pointer(Tag::Ref, *variables.entry(cell.place()).or_insert(next)),
                Tag::Struct => {
                    let (start, (functor, args)) = (cells.len(), self.open(cell));
                    cells.extend(&self.cells[cell.place()..args + functor.arity as usize]);
                    Cell::pointer(Tag::Struct, start)
                }
                _ => cell,
            };
            done += 1;
        }
        (Template(cells), variables.len())
    }

    /// The unbound variables of a term, from left to right and each once.
    pub fn variables(&mut self, term: Cell) -> Vec<Cell> {
        let (mut pending, mut seen, mut variables) = (vec![term], HashSet::default(), Vec::new());
        while let Some(cell) = pending.pop().filter(|_| self.spend() && self.has_room(pending.len())) {
            let cell = self.resolve(cell);
            if cell.tag == Tag::Struct {
                let (functor, args) = self.open(cell);
                pending.extend(self.cells[args..args + functor.arity as usize].iter().rev());
            } else if cell.tag == Tag::Ref && seen.insert(cell) {
                variables.push(cell);
            }
        }
        variables
    }

    /// The items of a list, and what stands where the list ends. A cyclic list ends with the heap's size.
    pub fn items(&self, list: Cell) -> (Vec<Cell>, Cell) {
        let (mut items, mut rest) = (Vec::new(), self.resolve(list));
        while rest.tag == Tag::Struct && self.open(rest).0 == CONS && items.len() < self.cells.len() {
            items.push(self.resolve(self.cells[rest.place() + 1]));
            rest = self.resolve(self.cells[rest.place() + 2]);
        }
        (items, rest)
    }

    /// A term as a tree, unless it is deeper than [`DEEPEST`], has more than `room` parts, or cannot be renamed.
    pub fn term(
        &self,
        cell: Cell,
        depth: usize,
        room: &mut usize,
        rename: &impl Fn(Symbol) -> Option<Symbol>,
    ) -> Option<Term> {
        *room = room.checked_sub(1).filter(|_| depth < DEEPEST)?;
        let cell = self.resolve(cell);
        let mut each = |cells: &[Cell]| -> Option<Vec<Term>> {
            cells.iter().map(|&part| self.term(part, depth + 1, room, rename)).collect()
        };
        Some(match cell.tag {
            Tag::Ref => Term::Var(Var(cell.bits as u32)),
            Tag::Atom | Tag::Header => Term::Atom(rename(cell.functor().name)?),
            Tag::Int => Term::Int(cell.bits as i64),
            Tag::Float => Term::Float(f64::from_bits(cell.bits).into()),
            Tag::Text => Term::Text(cell.functor().name),
            Tag::Struct if self.open(cell).0 == CONS => {
                let (items, tail) = self.items(cell);
                Term::list(each(&items)?, each(&[tail])?.pop()?)
            }
            Tag::Struct => {
                let (functor, args) = self.open(cell);
                Term::new(rename(functor.name)?, each(&self.cells[args..args + functor.arity as usize])?)
            }
        })
    }
}
