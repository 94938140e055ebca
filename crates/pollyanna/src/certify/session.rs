//! One run of learning: examples and perhaps a state in; a verdict and a state out.

use palo_core::{Choices, Learner, LearnerState, Settings, Verdict, Watcher};
use palo_files::{Fingerprint, Ledger, Source};
use palo_job::{Body, Finished, Job, Session, Taking, term, terms};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{LearnerKind, intake::Examples, measures::Agreement};
use crate::{Chooser, Error, Example, Heuristic, Notation, Positions, Program, Theory, agreement, learn::Stages};

const DEFAULT_EPSILON: f64 = 0.02;
const REMEMBERED: usize = 3000;
const FOLDS: usize = 4;
/// Once so many problems have been held out, more folds add little.
const ENOUGH_HELD_OUT: usize = 100;

/// How to learn.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How leaps are proposed.
    pub learner: LearnerKind,
    /// ε, δ and the other options that every command has.
    pub choices: Choices,
    /// The field by which an example is known again.
    pub id: Option<String>,
    /// The field that is the same in examples which are one problem. Without it, a run from one episode is one.
    pub group: Option<String>,
    /// The domain and variant, as anything that differs when they do.
    pub setting: String,
}

/// A climb that can go on under the same δ.
pub type State = palo_job::State<Kept>;

/// What a [`State`] holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    learner: LearnerState<Heuristic, Vec<Example>>,
}

#[derive(Deserialize)]
pub struct Version1 {
    question: Fingerprint,
    ledger: Ledger,
    learner: LearnerState<Heuristic, Vec<Example>>,
}

/// What a run found.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The result, its certificate and the best guess.
    pub verdict: Verdict<Heuristic>,
    /// How well the teacher is explained.
    pub fit: Fit,
    /// The latest examples, which the best guess was fitted to.
    pub examples: Vec<Example>,
    /// How many problems those are.
    pub problems: usize,
    /// How many examples had been used before, or belong to a problem that had.
    pub left_out: u64,
    /// What to store in order to go on.
    pub state: State,
}

/// Mean agreements with the teacher.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fit {
    /// Of choosing at random.
    pub chance: f64,
    /// Of the root.
    pub root: f64,
    /// Of the best guess, on the examples that it was fitted to.
    pub fitted: f64,
    /// Of fits like it, on problems that were held out from each. One problem alone gives none.
    pub held_out: Option<f64>,
    /// Whether that is more than three quarters of the way from chance to full agreement.
    pub explained: bool,
}

impl palo_job::Kept for Kept {
    const NAME: &str = "palo pollyanna state";
    type Version1 = Version1;

    fn upgrade(Version1 { question, ledger, learner }: Version1) -> Body<Self> {
        Body {
            question: terms([("setting", term(question))]),
            settings: learner.settings(),
            ledger,
            kept: Self { learner },
        }
    }
}

struct Imitation<'a, D> {
    domain: &'a D,
    kind: &'a LearnerKind,
    stages: &'a Stages,
    stored: Option<Kept>,
}

impl<'a, D: Notation> Job for Imitation<'a, D> {
    type Reader = Examples<'a, D>;
    type Climb = Learner<Agreement<'a>>;
    type Error = Error;
    const TAKING: Taking = Taking::InGroups;
    const IF_EMPTY: Option<&'static str> = Some("it has no examples");

    fn join(first: &mut Vec<Example>, next: Vec<Example>) {
        first.extend(next);
    }

    fn problem(&mut self, _: &Self::Reader, episode: Vec<Example>) -> Result<Option<Vec<Example>>, palo_files::Error> {
        Ok(Some(episode))
    }

    fn default_epsilon(&self) -> f64 {
        DEFAULT_EPSILON
    }

    fn climb(&mut self, _: &mut Self::Reader, settings: Settings) -> Result<Self::Climb, Error> {
        let (measure, stored) =
            (Agreement::new(self.domain.reading_theory(), self.kind.clone(), self.stages), self.stored.take());
        Ok(palo_job::learner(measure, Heuristic::default(), settings, stored.map(|kept| kept.learner))?
            .remembering(REMEMBERED))
    }
}

/// Learns from a file of examples, going on from `state` if there is one.
pub fn learn<D: Notation>(
    domain: &D,
    examples: Source,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl Watcher,
) -> Result<Learned, Error> {
    let theory = domain.reading_theory();
    if let LearnerKind::Repair(Some(start)) = &options.learner {
        Program::new(theory, start)?;
    }
    let fields = [&options.id, &options.group].map(|field| field.as_deref().unwrap_or_default().to_lowercase());
    let setting = Fingerprint::of(&[theory.text(), &options.setting, &fields[0], &fields[1]].join("\0"));
    let (mut session, stored) = Session::open(state, options.choices)?;
    session.question.input("setting", setting, "it was made with another theory, variant, --id or --group")?;

    let examples = Examples::new(domain, Positions::open(domain, examples)?, options);
    let stages = &Stages::default();
    let Finished { climb: mut learner, skipped, closing, .. } =
        session.run(Imitation { domain, kind: &options.learner, stages, stored }, examples, watcher)?;
    let verdict = learner.verdict();
    let problems = &learner.remembered()[learner.remembered().len().saturating_sub(REMEMBERED)..];
    let fit = |examples: &[Example]| options.learner.fit_sharing(theory, examples, stages);
    let (fit, examples) = (Fit::of(theory, fit, &verdict.best_guess, problems)?, problems.concat());
    let problems = problems.len();
    let state = closing.state(Kept { learner: learner.into_state() })?;
    Ok(Learned { verdict, fit, examples, problems, left_out: skipped.known + skipped.late, state })
}

impl Fit {
    fn of(
        theory: &Theory,
        fit: impl Fn(&[Example]) -> Heuristic + Sync,
        guess: &Heuristic,
        problems: &[Vec<Example>],
    ) -> Result<Self, Error> {
        let score = |heuristic: &Heuristic, examples: &[Example]| {
            Chooser::new(theory, heuristic).map(|chooser| agreement(examples, |view| chooser.choose(view)))
        };
        let fold = |fold: usize| {
            let part = |is_held: bool| {
                // The last problems are held out first, so that the rest begin as those of earlier searches did.
                let fold_of = |place: usize| (problems.len() - 1 - place) * FOLDS / problems.len();
                let places = (0..problems.len()).filter(|place| (fold_of(*place) == fold) == is_held);
                places.flat_map(|place| problems[place].clone()).collect::<Vec<_>>()
            };
            let held = part(true);
            Ok((score(&fit(&part(false)), &held)? * held.len() as f64, held.len() as f64))
        };
        let folds = if problems.len() < 2 { 0 } else { FOLDS.min((FOLDS * ENOUGH_HELD_OUT).div_ceil(problems.len())) };
        let folds = (0..folds).into_par_iter().map(fold).collect::<Result<Vec<_>, Error>>()?;
        let (total, count) = folds.into_iter().fold((0.0, 0.0), |sum, fold| (sum.0 + fold.0, sum.1 + fold.1));

        let (all, held_out) = (problems.concat(), (count > 0.0).then(|| total / count));
        let chance = agreement(&all, |view| view.options());
        let explained = held_out.is_some_and(|it| 1.0 - it < (1.0 - chance) / 4.0);
        Ok(Self { chance, root: score(&Heuristic::default(), &all)?, fitted: score(guess, &all)?, held_out, explained })
    }
}
