//! The table of operators that the reader follows.

use crate::{Symbol, Symbols};

/// Where an operator `f` stands. An argument `x` binds more tightly than it does, and a `y` at least as tightly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    /// Before its argument, and not repeatable.
    Fx,
    /// Before its argument, and repeatable.
    Fy,
    /// Between its arguments, without grouping.
    Xfx,
    /// Between its arguments, grouping to the right.
    Xfy,
    /// Between its arguments, grouping to the left.
    Yfx,
    /// After its argument, and not repeatable.
    Xf,
    /// After its argument, and repeatable.
    Yf,
}

/// One use of a name as an operator: its priority, and the highest that each argument may have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operator {
    pub priority: u16,
    pub left: u16,
    pub right: u16,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    pub prefix: Option<Operator>,
    pub infix: Option<Operator>,
    pub postfix: Option<Operator>,
}

/// Operators, with Prolog's priorities: from 1, the tightest, to 1200.
#[derive(Clone, Debug)]
pub struct Operators(Vec<Uses>);

/// What `current_op/3` lists in SWI-Prolog 9, but for the dot of its dicts.
const PROLOG: [(u16, Fixity, &str); 17] = [
    (1200, Fixity::Xfx, ":- --> =>"),
    (1200, Fixity::Fx, ":- ?-"),
    (1150, Fixity::Fx, "dynamic discontiguous initialization meta_predicate module_transparent multifile public"),
    (1150, Fixity::Fx, "volatile thread_local thread_initialization table"),
    (1105, Fixity::Xfy, "|"),
    (1100, Fixity::Xfy, ";"),
    (1050, Fixity::Xfy, "-> *->"),
    (900, Fixity::Fy, "\\+"),
    (800, Fixity::Xfx, ":="),
    (700, Fixity::Xfx, "< = =.. =@= \\=@= =:= =< == =\\= > >= @< @=< @> @>= \\= \\== as is >:< :<"),
    (600, Fixity::Xfy, ":"),
    (500, Fixity::Yfx, "+ - /\\ \\/"),
    (400, Fixity::Yfx, "* / // mod rdiv << >> rem div xor"),
    (200, Fixity::Xfx, "**"),
    (200, Fixity::Xfy, "^"),
    (200, Fixity::Fy, "- + \\"),
    (1, Fixity::Fx, "$"),
];

impl Operators {
    /// Only the comma, at 1000 and grouping to the right.
    pub fn none() -> Self {
        let mut operators = Self(Vec::new());
        operators.add(1000, Fixity::Xfy, Symbol::COMMA);
        operators
    }

    /// The operators with which SWI-Prolog starts.
    pub fn prolog(symbols: &mut Symbols) -> Self {
        let mut operators = Self::none();
        for (priority, fixity, names) in PROLOG {
            names.split(' ').for_each(|name| operators.add(priority, fixity, symbols.intern(name)));
        }
        operators
    }

    /// As `op/3`: it replaces the name's operator in the same position, and a priority of 0 removes it.
    pub fn add(&mut self, priority: u16, fixity: Fixity, name: Symbol) {
        use Fixity::{Fx, Fy, Xf, Xfx, Xfy, Yf, Yfx};
        if self.0.len() <= name.index() {
            self.0.resize(name.index() + 1, Uses::default());
        }
        let uses = &mut self.0[name.index()];
        let side = |may_equal: bool| priority - u16::from(!may_equal);
        *match fixity {
            Fx | Fy => &mut uses.prefix,
            Xfx | Xfy | Yfx => &mut uses.infix,
            Xf | Yf => &mut uses.postfix,
        } = (priority > 0).then(|| Operator {
            priority,
            left: side(matches!(fixity, Yfx | Yf)),
            right: side(matches!(fixity, Xfy | Fy)),
        });
    }

    /// The highest priority that `name` has as an operator, or 0.
    pub fn priority(&self, name: Symbol) -> u16 {
        let Uses { prefix, infix, postfix } = self.uses(name);
        [prefix, infix, postfix].into_iter().flatten().map(|operator| operator.priority).max().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn uses(&self, name: Symbol) -> Uses {
        self.0.get(name.index()).copied().unwrap_or_default()
    }
}

impl Fixity {
    /// The fixity that `op/3` calls `name`, such as `xfy`.
    pub fn named(name: &str) -> Option<Self> {
        use Fixity::{Fx, Fy, Xf, Xfx, Xfy, Yf, Yfx};
        let all = [("fx", Fx), ("fy", Fy), ("xfx", Xfx), ("xfy", Xfy), ("yfx", Yfx), ("xf", Xf), ("yf", Yf)];
        all.into_iter().find(|(known, _)| *known == name).map(|(_, fixity)| fixity)
    }
}
