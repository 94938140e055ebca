//! Domains and facts that exist only as text: a theory declares them, and each example gives their values.

mod invent;
mod roster;
mod values;

use palo_files::{Fingerprint, Source};
use serde_json::{Map, Value};

pub use self::invent::Ranges;
use self::values::{Sight, read_facts};
pub(crate) use self::{invent::within_memory, roster::Roster, values::with_given_facts};
use crate::{Error, Items, Notation, Theory, View, Vocabulary, generator};

/// The bundled theory of online bin packing, which needs no code.
pub const BIN_PACKING: &str = include_str!("binpacking.theory");

/// A domain that is nothing but its theory. It has no simulator, so its positions come from examples.
///
/// ```
/// use pollyanna::{Declared, Positions, Program, palo_files::Source};
///
/// let theory = "sort shirt\nvisible price(s: shirt): number\ncost(c: shirt) = price(c)";
/// let shirts = Declared::new(Source::from_bytes("theory", theory))?;
/// let line = r#"{"price": {"red": 12.5, "blue": 9.99}, "options": ["red", "blue"]}"#;
/// let view = Positions::open(&shirts, Source::from_bytes("line", line))?.next().unwrap()?.view;
///
/// let choice = Program::new(shirts.theory(), &Default::default())?.choose(&view);
/// assert_eq!(shirts.theory().spell_in(&view, choice.first().unwrap()), "blue");
/// # Ok::<(), pollyanna::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Declared {
    theory: Theory,
}

impl Declared {
    /// Reads a theory that declares all its sorts and facts.
    pub fn new(theory: Source) -> Result<Self, Error> {
        Ok(Self { theory: Theory::read(theory, Vocabulary::default())? })
    }

    /// Its theory.
    pub fn theory(&self) -> &Theory {
        &self.theory
    }

    /// An example's view with its hidden facts too, which must all be given. It is for checking that a theory is exact.
    pub fn hindsight(&self, fields: &Map<String, Value>) -> Result<View, String> {
        read_facts(&self.theory, fields, View::default(), Vec::new(), Sight::Hindsight)
    }
}

impl Notation for Declared {
    type Position = View;

    fn reading_theory(&self) -> &Theory {
        &self.theory
    }

    fn position(&self, fields: &Map<String, Value>) -> Result<(View, View), String> {
        let view = with_given_facts(&self.theory, fields, View::default(), Vec::new())?;
        Ok((view.clone(), view))
    }

    fn option(&self, view: &View, option: &Value) -> Result<usize, String> {
        let roster = Roster::named(&self.theory.vocabulary.sorts[0].name, view.names(0).to_vec());
        match roster.find(option).map_err(|cause| format!("in \"choice\", {cause}"))? {
            option if view.options().has(option) => Ok(option),
            option => Err(format!(
                "illegal choice: {} is not among the options, which are {}",
                roster.title(option),
                roster.list(view.options())
            )),
        }
    }

    fn fingerprint(&self, view: &View, choice: Items) -> Fingerprint {
        view.fingerprint().then(Fingerprint::of(&choice.0.to_string()))
    }

    fn is_same_episode(_: &View, _: &View) -> bool {
        false
    }

    /// Nothing here says how likely a position is to recur, so it is taken for a copy unless it has an id of its own.
    fn is_copy_if_repeated(&self, _: &View, has_id: bool) -> bool {
        !has_id
    }

    fn made_up(&self, ranges: &Ranges, count: usize, seed: u64) -> Vec<View> {
        within_memory(&self.theory, count, |count| {
            let mut rng = generator(seed);
            (0..count).map(|_| ranges.invent(&self.theory, View::default(), Vec::new(), &mut rng)).collect()
        })
    }
}
