//! A configuration that is made one choice at a time, and always has a model.

use palo_sat::Lit;

use crate::{Cascade, Consequences};

/// The choices so far, and all that they force.
///
/// ```
/// use horn::{Cascade, Configurator, Theory, palo_files::Source};
///
/// let theory = Theory::read(Source::from_bytes("car.cnf", "c 1 Towbar\nc 2 Manual\np cnf 2 1\n-1 2 0\n"))?;
/// let [towbar, manual] = ["Towbar", "Manual"].map(|name| theory.literal(name).unwrap());
/// let mut car = Configurator::new(Cascade::new(&theory)?);
/// assert_eq!(car.choose(&[towbar]), Ok(vec![manual]));
/// assert_eq!(car.choose(&[!manual]), Err(vec![towbar, !manual]));
/// assert_eq!(car.undo(), Some(vec![towbar, manual]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Configurator {
    cascade: Cascade,
    /// The first has no choice, and is never undone.
    steps: Vec<Step>,
    /// By variable, its value if that is chosen or forced.
    values: Vec<Option<bool>>,
}

#[derive(Clone, Debug)]
struct Step {
    choices: Vec<Lit>,
    /// What was open before it, and is chosen or forced since.
    settled: Vec<Lit>,
}

impl Configurator {
    /// Begins with no choices.
    pub fn new(cascade: Cascade) -> Self {
        let mut configurator = Self { cascade, steps: Vec::new(), values: Vec::new() };
        configurator.choose(&[]).expect("a cascade's theory has a model");
        configurator
    }

    /// The choices, in the order in which they were made.
    pub fn choices(&self) -> Vec<Lit> {
        self.steps.iter().flat_map(|step| &step.choices).copied().collect()
    }

    /// Whether a literal is chosen or forced.
    pub fn holds(&self, lit: Lit) -> bool {
        self.values.get(lit.var().index()) == Some(&Some(lit.is_positive()))
    }

    /// All that is forced and was not chosen, sorted.
    pub fn forced(&self) -> Vec<Lit> {
        let mut choices = self.choices();
        choices.sort_unstable();
        let all = (0..2 * self.values.len()).map(Lit::from_index);
        all.filter(|lit| self.holds(*lit) && choices.binary_search(lit).is_err()).collect()
    }

    /// Makes some choices as one step, and gives what that newly forces. If no model has them, nothing changes, and the
    /// error is a minimal set of old and new choices that clash.
    pub fn choose(&mut self, choices: &[Lit]) -> Result<Vec<Lit>, Vec<Lit>> {
        let (all, values) = ([&self.choices()[..], choices].concat(), &self.values);
        let forced = match self.cascade.forces_among(&all, |var| values.get(var.index()).is_none_or(Option::is_none)) {
            Consequences::Conflict(clashing) => return Err(clashing),
            Consequences::Forced(forced) => forced,
        };
        let mut settled = Vec::new();
        for &lit in choices.iter().chain(&forced) {
            let place = lit.var().index();
            self.values.resize(self.values.len().max(place + 1), None);
            settled.extend(self.values[place].replace(lit.is_positive()).is_none().then_some(lit));
        }
        self.steps.push(Step { choices: choices.to_vec(), settled });
        Ok(forced)
    }

    /// Takes back the latest step, and gives the literals that no longer hold. There is none if nothing is chosen.
    pub fn undo(&mut self) -> Option<Vec<Lit>> {
        let mut freed = self.steps.split_off(self.steps.len().max(2) - 1).pop()?.settled;
        freed.iter().for_each(|lit| self.values[lit.var().index()] = None);
        freed.sort_unstable();
        Some(freed)
    }

    /// The same for the choice of a literal or of its negation, whenever it was made. The later choices stay.
    pub fn undo_choice(&mut self, lit: Lit) -> Option<Vec<Lit>> {
        let is_it = |choice: &Lit| choice.var() == lit.var();
        let first = self.steps.iter().position(|step| step.choices.iter().any(is_it))?;
        let later = self.steps.split_off(first);
        let mut freed: Vec<Lit> = later.iter().flat_map(|step| &step.settled).copied().collect();
        freed.iter().for_each(|lit| self.values[lit.var().index()] = None);
        for Step { mut choices, .. } in later {
            choices.retain(|choice| !is_it(choice));
            if !choices.is_empty() {
                self.choose(&choices).expect("fewer choices cannot clash");
            }
        }
        freed.retain(|lit| !self.holds(*lit));
        freed.sort_unstable();
        Some(freed)
    }
}
