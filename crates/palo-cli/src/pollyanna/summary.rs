//! What `palo pollyanna learn` says of a run.

use palo_core::{Outcome, Verdict};
use pollyanna::{Assumption, Assumptions, Example, Heuristic, Learned, Merit, Power, Theory};
use serde_json::{Value, json};

use crate::{
    failure::Failure,
    learning::LearningArgs,
    summary::{Column, GainContext, Next, Nouns, Summary, Table},
    wording::count,
};

/// The frontier is measured on at most so many examples.
const MOST_FOR_FRONTIER: usize = 300;

pub struct Findings<'a> {
    pub theory: &'a Theory,
    pub verdict: &'a Verdict<Heuristic>,
    /// There is none without a teacher.
    pub learned: Option<&'a Learned>,
    /// Without a teacher, what the root and the result lose in an episode.
    pub seen: Option<String>,
    powers: Vec<(Assumption, Power)>,
    pub frontier: Vec<(Assumptions, Merit)>,
}

impl<'a> Findings<'a> {
    pub fn new(
        theory: &'a Theory,
        verdict: &'a Verdict<Heuristic>,
        learned: Option<&'a Learned>,
        with_frontier: bool,
    ) -> Result<Self, Failure> {
        let (guess, mut findings) = (
            &verdict.best_guess.assumptions,
            Self { theory, verdict, learned, seen: None, powers: Vec::new(), frontier: Vec::new() },
        );
        if let Some(Learned { examples, .. }) = learned {
            findings.powers = pollyanna::powers(theory, guess, examples)?;
            if with_frontier {
                findings.frontier = pollyanna::frontier(theory, guess, for_frontier(examples));
            }
        }
        Ok(findings)
    }

    pub fn json(&self) -> Value {
        let power =
            |(it, power): &(Assumption, Power)| json!({"assumption": it, "type": it.optimism(), "power": power});
        let point = |(set, merit): &(Assumptions, Merit)| json!({"assumptions": set, "agreement": merit.agreement, "steps": merit.steps});
        let mut all = json!(self.verdict);
        all["fit"] = json!(self.learned.map(|learned| learned.fit));
        all["powers"] = self.powers.iter().map(power).collect();
        all["frontier"] = self.frontier.iter().map(point).collect();
        all
    }

    pub fn nouns(&self) -> Nouns {
        let is_one_each = self.learned.is_some_and(|learned| learned.examples.len() == learned.problems);
        Nouns { element: "player", problem: if is_one_each { "example" } else { "episode" } }
    }

    pub fn summary(&self, learning: &LearningArgs, with_frontier: bool) -> Result<Summary, Failure> {
        let (verdict, nouns) = (self.verdict, self.nouns());
        let mut summary = Summary::of(verdict, nouns);
        self.heuristic(&mut summary, "player", "", &verdict.result)?;
        let context =
            GainContext { seen: self.seen.clone(), is_share: self.learned.is_some(), ..GainContext::default() };
        summary.gain_in(&verdict.certificate, nouns, &context);
        summary.proof(verdict, nouns);
        if verdict.best_guess != verdict.result {
            self.heuristic(&mut summary, "best guess", "(unproven) ", &verdict.best_guess)?;
        }
        if let Some(learned) = self.learned {
            fit(&mut summary, learned);
            summary.next_step(verdict, nouns, learning.state.is_some());
            summary.notes.extend(
                (learned.left_out > 0).then(|| format!("left out {} already used", count(learned.left_out, "example"))),
            );
        } else if verdict.outcome == Outcome::Undecided {
            summary.next = Some(Next::advice("more --episodes may settle it"));
        }
        let result = match (verdict.result == Heuristic::default(), verdict.best_guess == verdict.result) {
            (false, _) => "the player",
            (true, true) => "the root",
            (true, false) => "the root (--unproven writes the best guess)",
        };
        learning.wrote(&mut summary, result);
        learning.suggest_use(&mut summary, verdict, ("player", ".json"), |player| {
            Next::palo("read the player's rules", &["pollyanna", "rules", player])
        });
        let tables = [Some(self.power_table()), with_frontier.then(|| self.frontier_table())];
        summary.tables.extend(tables.into_iter().flatten().filter(|table| !table.rows.is_empty()));
        Ok(summary)
    }

    fn heuristic(
        &self,
        summary: &mut Summary,
        heading: &str,
        mark: &str,
        heuristic: &Heuristic,
    ) -> Result<(), Failure> {
        summary.quote(heading, format_args!("{mark}{}", heuristic.assumptions));
        for repair in &heuristic.repairs {
            summary.quote("", repair.in_words(self.theory)?);
        }
        Ok(())
    }

    fn power_table(&self) -> Table {
        let row = |(assumption, power): &(Assumption, Power)| {
            let [predicted, contradicted, independent] =
                [power.predicted, power.contradicted, power.independent].map(|it| it.to_string());
            [predicted, contradicted, independent, format!("{:.1}×", power.simplification), assumption.to_string()]
        };
        let [predicted, contradicted, independent, simpler] =
            ["predicted", "contradicted", "independent", "simpler"].map(Column::Numbers);
        Table::new(
            [predicted, contradicted, independent, simpler, Column::Names("the best guess assumes")],
            self.powers.iter().map(row),
        )
    }

    pub fn frontier_table(&self) -> Table {
        let row = |(set, merit): &(Assumptions, Merit)| {
            [share(merit.agreement), format!("{:.0}", merit.steps), set.to_string()]
        };
        let columns = [
            Column::Numbers("agreement"),
            Column::Numbers("steps"),
            Column::Names("the frontier, on the examples fitted to"),
        ];
        Table::new(columns, self.frontier.iter().map(row))
    }
}

pub fn for_frontier(examples: &[Example]) -> &[Example] {
    &examples[..examples.len().min(MOST_FOR_FRONTIER)]
}

fn fit(summary: &mut Summary, learned: &Learned) {
    let (fit, examples) = (learned.fit, count(learned.examples.len() as u64, "example"));
    let teacher = match (fit.held_out.map(share), fit.explained) {
        (Some(held_out), true) => format!("explained: fits agree with it on {held_out} of examples held out from them"),
        (Some(held_out), false) => format!("unexplained: fits agree with it on only {held_out} of examples held out"),
        (None, _) => "unexplained: one problem is too few to tell".to_owned(),
    };
    let [chance, root, fitted] = [fit.chance, fit.root, fit.fitted].map(share);
    summary.say("teacher", teacher);
    summary.say(
        "agreement",
        format_args!("chance {chance}, root {root}, best guess {fitted} on the {examples} fitted to"),
    );
}

pub fn share(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}
