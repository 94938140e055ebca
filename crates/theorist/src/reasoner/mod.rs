//! Answering queries, one after another.

mod answer;
mod explain;
mod reasons;
mod symmetry_cache;

pub use answer::{Answer, Binding, Conflict, Explanation, Why};
use foldhash::HashMap;
use palo_logic::SyntaxError;
use smallvec::SmallVec;
use symmetry_cache::{Outcome, SymmetryCache};

use crate::{
    Limit, Ranking, Semantics, Theory, Truth,
    decide::{Decider, Finding},
    ground::{Grounder, Problem},
    syntax::{Form, Query, Speller, atom::Bindings},
};

/// Problems are remembered with their findings until their sizes add up to this.
const MEMORY: usize = 1 << 18;

/// A theory with a ranking of its defaults, ready to be asked.
pub struct Reasoner {
    theory: Theory,
    ranking: Ranking,
    semantics: Semantics,
    grounder: Grounder,
    decider: Decider,
    /// A ground problem holds all that bears on its query, and no names. So equal problems have equal findings, and
    /// individuals that are alike need be solved only once.
    known: HashMap<Problem, Finding>,
    known_size: usize,
    symmetry_cache: SymmetryCache,
}

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// It is not a formula.
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    /// It is too much work.
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl QueryError {
    /// The same fault, for a query that begins at this line of a file.
    pub fn in_file(self, file: &str, line: u64) -> palo_files::Error {
        match self {
            Self::Syntax(fault) => SyntaxError { line: line + fault.line - 1, ..fault }.in_file(file),
            Self::Limit(limit) => palo_files::Error::new(file, limit).at(line),
        }
    }
}

impl Reasoner {
    /// A reasoner that ranks the defaults as the theory's file does.
    pub fn new(theory: Theory, semantics: Semantics) -> Self {
        let ranking = theory.ranking();
        Self::ranked(theory, semantics, ranking)
    }

    /// A reasoner with another ranking, which must be one of this theory.
    pub fn ranked(theory: Theory, semantics: Semantics, ranking: Ranking) -> Self {
        let (grounder, decider, known, known_size, symmetry_cache) = Default::default();
        Self { theory, ranking, semantics, grounder, decider, known, known_size, symmetry_cache }
    }

    /// Whether each answer comes with its [`Why`].
    pub fn with_reasons(mut self, gives_reasons: bool) -> Self {
        self.grounder.keeps_settled = gives_reasons;
        self
    }

    /// The theory.
    pub fn theory(&self) -> &Theory {
        &self.theory
    }

    /// Answers a formula, which `explain` or `predict` may precede, and `given` with some facts may follow. Text that
    /// is blank or a comment has no answer.
    ///
    /// A formula with variables gets yes with the bindings for which it holds. It gets no only if it fails for
    /// everyone, even for individuals that the theory does not name.
    pub fn ask(&mut self, text: &str) -> Result<Option<Answer>, QueryError> {
        let Some(query) = self.theory.vocabulary.read_query(text)? else { return Ok(None) };
        self.grounder.begin(&self.theory, &query)?;
        let answer = match query.form {
            Form::Ask => self.answer(&query)?,
            Form::Explain => self.explain(&query)?,
            Form::Predict => self.predict(&query)?,
        };
        Ok(Some(Answer { notes: self.notes(&query), ..answer }))
    }

    fn notes(&self, query: &Query) -> Vec<String> {
        let unmentioned = self.theory.unmentioned_in(query).into_iter();
        let mut notes: Vec<String> = unmentioned.map(|name| format!("the theory never mentions {name}")).collect();
        if query.is_implication && query.given.is_none() {
            let note =
                "\"A => B\" is yes whenever A can be assumed false; to ask B with the facts A, write \"B given A\"";
            notes.push(note.to_owned());
        }
        if notes.len() > 1 { reasons::once(notes) } else { notes }
    }

    fn answer(&mut self, query: &Query) -> Result<Answer, Limit> {
        let key = SymmetryCache::key(&self.theory, query);
        let (truth, proven) = match key.as_ref().and_then(|key| self.symmetry_cache.recall(key)) {
            Some(outcome) => outcome,
            None => {
                let outcome = self.outcome(query)?;
                key.inspect(|key| self.symmetry_cache.remember(&self.theory, key, &outcome));
                outcome
            }
        };
        let why = self.grounder.keeps_settled.then(|| self.why(query, truth, &proven)).transpose()?;
        Ok(Answer { truth, bindings: self.spell_all(query, proven.iter()), why, ..Answer::default() })
    }

    fn outcome(&mut self, query: &Query) -> Result<Outcome, Limit> {
        let (mut proven, mut first_rank, mut all_fail) = (SmallVec::new(), (true, u32::MAX), true);
        for bindings in self.grounder.candidates(&self.theory, query)? {
            let Finding { truth, rank } = self.find(query, &bindings)?;
            all_fail &= truth == Truth::No;
            // Someone without a name is an answer only for want of others.
            let rank = (!self.speller().are_named(&bindings), rank);
            if truth == Truth::Yes && rank <= first_rank {
                if rank < std::mem::replace(&mut first_rank, rank) {
                    proven.clear();
                }
                proven.push(bindings);
            }
        }
        let truth = match proven.is_empty() {
            false => Truth::Yes,
            true if all_fail && self.fails_for_everyone(query)? => Truth::No,
            true => Truth::Unknown,
        };
        Ok((truth, proven))
    }

    fn fails_for_everyone(&mut self, query: &Query) -> Result<bool, Limit> {
        let Some(all) = self.grounder.every_binding(&self.theory, query) else { return Ok(false) };
        for bindings in all {
            if self.find(query, &bindings)?.truth != Truth::No {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Decides one instance of a query.
    fn find(&mut self, query: &Query, bindings: &Bindings) -> Result<Finding, Limit> {
        self.grounder.ground(&self.theory, query, bindings)?;
        let problem = &self.grounder.problem;
        if let Some(&finding) = self.known.get(problem) {
            return Ok(finding);
        }
        self.decider.load(problem);
        let finding = self.decider.decide(problem, self.semantics, self.ranking.under(self.semantics))?;
        if self.known_size + problem.size() <= MEMORY {
            self.known_size += problem.size();
            self.known.insert(problem.clone(), finding);
        }
        Ok(finding)
    }

    fn spell_all<'b>(&self, query: &Query, all: impl Iterator<Item = &'b Bindings>) -> Vec<Binding> {
        let mut all: Vec<_> =
            all.map(|it| spell(&mut self.speller(), query, it)).filter(|it| !it.0.is_empty()).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn speller(&self) -> Speller<'_> {
        self.grounder.speller(&self.theory)
    }
}

fn spell(speller: &mut Speller, query: &Query, bindings: &[u32]) -> Binding {
    let shown = query.variables.iter().zip(bindings).filter(|(name, _)| !name.starts_with('_'));
    Binding(shown.map(|(name, &constant)| (name.clone(), speller.constant(constant))).collect())
}
