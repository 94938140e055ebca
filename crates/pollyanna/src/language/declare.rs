//! The `sort`, `visible` and `hidden` lines, with which a theory adds to its vocabulary or makes one from nothing.

use std::sync::Arc;

use super::{
    Access, Kind, Name, Primitive, Sort, Vocabulary,
    lexer::{self, Fault, Statement},
    parser::{NUMBERS, Parser},
};

const MOST_DECLARATIONS: usize = 100;
/// As many as a view's tables have.
const MOST_FACT_ARGUMENTS: usize = 3;

/// What a theory adds to the vocabulary that its domain gave it.
#[derive(Debug)]
pub(crate) struct Declarations {
    pub base: Arc<Vocabulary>,
    /// They follow the primitives of `base`, in this order.
    pub facts: Vec<Fact>,
}

/// A fact whose values come from each example.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fact {
    pub name: Name,
    /// The sort of each argument.
    pub arguments: Vec<usize>,
    pub kind: Kind,
    pub is_boolean: bool,
    /// The value wherever an example gives none.
    pub default: Option<f64>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// All the items of a declared sort.
    Listing(usize),
    Options,
    Visible,
    Hidden,
}

/// What can be told of a theory before its domain is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The sorts that it declares.
    pub sorts: Vec<String>,
    /// The sort of its options, which `cost` takes.
    pub option_sort: Option<String>,
}

impl Outline {
    /// Of a theory's text. Faults in the text are left for [`Theory::read`](super::Theory::read) to report.
    pub fn of(text: &str) -> Self {
        Self::of_statements(&lexer::statements(text).unwrap_or_default())
    }

    fn of_statements(statements: &[Statement]) -> Self {
        let sorts = statements.iter().filter(|it| declares(it) == Some("sort")).map(|it| it.tokens[1].text.to_owned());
        let option_sort = statements.iter().find_map(|statement| match &statement.tokens[..] {
            [name, _, _, colon, sort, ..] if name.text == "cost" && colon.text == ":" => Some(sort.text.to_owned()),
            _ => None,
        });
        Self { sorts: sorts.collect(), option_sort }
    }
}

/// The keyword, if it is a declaration. None is reserved: a definition has no name as its second token.
pub(super) fn declares<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    let [keyword, name, ..] = statement.tokens[..] else { return None };
    (matches!(keyword.text, "sort" | "visible" | "hidden") && name.is_name()).then_some(keyword.text)
}

impl Declarations {
    /// Reads those among `statements`, and returns them with the whole vocabulary.
    pub(super) fn read(statements: &[Statement], base: Arc<Vocabulary>) -> Result<(Self, Vocabulary), Fault> {
        let declared: Vec<&Statement> = statements.iter().filter(|it| declares(it).is_some()).collect();
        if let Some(excess) = declared.get(MOST_DECLARATIONS) {
            let cause = format_args!("a theory may declare {MOST_DECLARATIONS} sorts and facts");
            return Err(Fault::on(excess.tokens[0].line, cause));
        }
        let (mut sorts, facts): (Vec<_>, Vec<_>) = declared.into_iter().partition(|it| declares(it) == Some("sort"));
        // The options are of the first sort.
        let option_sort = Outline::of_statements(statements).option_sort;
        sorts.sort_by_key(|it| Some(it.tokens[1].text) != option_sort.as_deref());

        let mut reader = Reader { vocabulary: Vocabulary::clone(&base), facts: Vec::new() };
        sorts.iter().try_for_each(|statement| reader.sort(statement))?;
        if base.sorts.is_empty() {
            let first = sorts.first().ok_or_else(|| Fault::on(1, "the theory must declare a sort, as in: sort bin"))?;
            reader.add(Fact::set("options".into(), 0, Role::Options), "options", "the options", first)?;
        }
        facts.into_iter().try_for_each(|statement| reader.fact(statement))?;
        Ok((Self { base, facts: reader.facts }, reader.vocabulary))
    }

    /// Where a view lists the first of the facts.
    pub fn first_place(&self) -> usize {
        self.base.place(self.base.primitives.len())
    }
}

impl Fact {
    fn set(name: Name, sort: usize, role: Role) -> Self {
        Self { name, arguments: Vec::new(), kind: Kind::Set(sort), is_boolean: false, default: None, role }
    }

    pub fn is_real(&self) -> bool {
        self.kind == Kind::Number && !self.is_boolean
    }

    /// A number as a view holds it.
    pub fn cell(&self, number: f64) -> u64 {
        // Adding zero turns -0 into 0, so that equal numbers are equal cells.
        if self.is_real() { (number + 0.0).to_bits() } else { number as u64 }
    }
}

struct Reader {
    vocabulary: Vocabulary,
    facts: Vec<Fact>,
}

impl Reader {
    /// `sort person in people`, or `sort bin` where the plural is regular.
    fn sort(&mut self, statement: &Statement) -> Result<(), Fault> {
        let mut parser = Parser::new(&statement.tokens[1..], &self.vocabulary);
        let name = parser.name()?;
        let listing = if parser.take("in") { parser.name()? } else { plural(&name).into() };
        parser.end("the end of the line, or \"in\" and a name for all the items")?;
        if NUMBERS.iter().any(|it| *it.0 == *name) || self.vocabulary.sorts.iter().any(|it| it.name == name) {
            return Err(statement.tokens[1].fault(format_args!("there is already a sort {name}")));
        }
        let sort = self.vocabulary.sorts.len();
        self.vocabulary.sorts.push(Sort::numbered(&name, 0));
        let gloss = format!("the {}", listing.replace('_', " "));
        self.add(Fact::set(listing.clone(), sort, Role::Listing(sort)), &listing, &gloss, statement)
    }

    /// `visible weight(x: parcel): number default 0`.
    fn fact(&mut self, statement: &Statement) -> Result<(), Fault> {
        let mut parser = Parser::new(&statement.tokens[1..], &self.vocabulary);
        let head = parser.head(statement.gloss)?;
        if head.parameters.len() > MOST_FACT_ARGUMENTS {
            return Err(Fault::on(head.line, format_args!("a fact may have {MOST_FACT_ARGUMENTS} parameters")));
        }
        let (kind, is_boolean) = parser.kind()?;
        let default = (kind == Kind::Number && parser.take("default")).then(|| parser.constant(is_boolean));
        let default = default.transpose()?;
        parser.end(if kind == Kind::Number { "the end of the line, or \"default\"" } else { "the end of the line" })?;

        let role = if statement.tokens[0].text == "hidden" { Role::Hidden } else { Role::Visible };
        let arguments = head.parameters.iter().map(|(_, sort)| *sort).collect();
        let fact = Fact { name: head.name.clone(), arguments, kind, is_boolean, default, role };
        // A sort brings its listing with it, and to declare that as well is no mistake.
        let is_implied = |it: &Fact| it.role != Role::Visible && Fact { role: Role::Visible, ..it.clone() } == fact;
        if self.facts.iter().filter(|it| it.role != Role::Hidden).any(is_implied) {
            return Ok(());
        }
        let typed = |(name, sort): &(Name, usize)| format!("{name}: {}", self.vocabulary.sorts[*sort].name);
        let written = match head.parameters.iter().map(typed).collect::<Vec<_>>().join(", ") {
            parameters if parameters.is_empty() => head.name.to_string(),
            parameters => format!("{}({parameters})", head.name),
        };
        self.add(fact, &written, statement.gloss, statement)
    }

    fn add(&mut self, fact: Fact, head: &str, gloss: &str, statement: &Statement) -> Result<(), Fault> {
        let has_its_name = |it: &Primitive| it.signature.split(['(', ':']).next() == Some(&fact.name);
        if &*fact.name == "choice" {
            return Err(statement.tokens[1].fault("choice is the teacher's answer, so no fact may have that name"));
        } else if self.vocabulary.primitives.iter().any(has_its_name) {
            return Err(statement.tokens[1].fault(format_args!("{} is already defined", fact.name)));
        }
        let kind = match fact.kind {
            Kind::Number => if fact.is_boolean { "boolean" } else { "number" }.to_owned(),
            Kind::Item(sort) => self.vocabulary.sorts[sort].name.to_string(),
            Kind::Set(sort) => format!("{{{}}}", self.vocabulary.sorts[sort].name),
        };
        let access = if fact.role == Role::Hidden { Access::Hidden } else { Access::Visible };
        let primitive = Primitive::new(&format!("{head}: {kind}"), gloss, access);
        self.vocabulary.primitives.push(Primitive { is_real: fact.is_real(), ..primitive });
        self.facts.push(fact);
        Ok(())
    }
}

/// By the regular rules of English.
pub(crate) fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.is_empty() && !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}
