//! What `palo pollyanna learn` prints.

use palo_core::{Outcome, Verdict};
use pollyanna::{Assumption, Assumptions, Heuristic, Learned, Merit, Power, Theory};
use serde_json::{Value, json};

use crate::{
    failure::Failure,
    learning::LearningArgs,
    wording::{self, Nouns, count, line},
};

/// The frontier is measured on at most so many examples.
const MOST_FOR_FRONTIER: usize = 300;

pub struct Summary<'a> {
    theory: &'a Theory,
    verdict: &'a Verdict<Heuristic>,
    /// There is none without a teacher.
    learned: Option<&'a Learned>,
    powers: Vec<(Assumption, Power)>,
    frontier: Vec<(Assumptions, Merit)>,
}

impl<'a> Summary<'a> {
    pub fn new(
        theory: &'a Theory,
        verdict: &'a Verdict<Heuristic>,
        learned: Option<&'a Learned>,
        with_frontier: bool,
    ) -> Result<Self, Failure> {
        let (guess, mut summary) = (
            &verdict.best_guess.assumptions,
            Self { theory, verdict, learned, powers: Vec::new(), frontier: Vec::new() },
        );
        if let Some(Learned { examples, .. }) = learned {
            summary.powers = pollyanna::powers(theory, guess, examples)?;
            if with_frontier {
                summary.frontier =
                    pollyanna::frontier(theory, guess, &examples[..examples.len().min(MOST_FOR_FRONTIER)]);
            }
        }
        Ok(summary)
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

    pub fn text(&self, learning: &LearningArgs) -> Result<String, Failure> {
        let verdict = self.verdict;
        let is_one_each = self.learned.is_some_and(|learned| learned.examples.len() == learned.problems);
        let nouns = Nouns { element: "player", problem: if is_one_each { "example" } else { "episode" } };
        let mut text = wording::headline(verdict, nouns) + "\n" + &self.heuristic("player", "", &verdict.result)?;
        text += &(wording::gain(&verdict.certificate, nouns) + &wording::proof(verdict, nouns));
        if verdict.best_guess != verdict.result {
            text += &self.heuristic("best guess", "(unproven) ", &verdict.best_guess)?;
        }
        match self.learned {
            Some(learned) => text += &(fit(learned) + &wording::next_step(verdict, nouns, learning.state.is_some())),
            None if verdict.outcome == Outcome::Undecided => text += &line("next", "more --episodes may settle it"),
            None => (),
        }
        if let Some(path) = &learning.output {
            let what = match (learning.unproven, verdict.result == Heuristic::default()) {
                (true, _) => "the unproven best guess",
                (false, true) => "the root",
                (false, false) => "the player",
            };
            let hint = if what == "the root" && verdict.best_guess != verdict.result {
                "; --unproven writes the best guess"
            } else {
                ""
            };
            text += &line("wrote", format_args!("{what} to {}{hint}", path.display()));
        }
        Ok(text + &self.power_table() + &self.frontier_table())
    }

    fn heuristic(&self, heading: &str, mark: &str, heuristic: &Heuristic) -> Result<String, Failure> {
        let mut text = line(heading, format_args!("{mark}{}", heuristic.assumptions));
        for repair in &heuristic.repairs {
            text += &line("", &repair.in_words(self.theory)?[0]);
        }
        Ok(text)
    }

    fn power_table(&self) -> String {
        let row = |(assumption, power): &(Assumption, Power)| {
            let Power { predicted, contradicted, independent, simplification } = power;
            format!("{predicted:>9}{contradicted:>13}{independent:>12}{simplification:>8.1}×  {assumption}\n")
        };
        let rows: String = self.powers.iter().map(row).collect();
        if rows.is_empty() {
            rows
        } else {
            format!("\npredicted contradicted independent  simpler  the best guess assumes\n{rows}")
        }
    }

    fn frontier_table(&self) -> String {
        let row =
            |(set, merit): &(Assumptions, Merit)| format!("{:>9}{:>8.0}  {set}\n", share(merit.agreement), merit.steps);
        let rows: String = self.frontier.iter().map(row).collect();
        if rows.is_empty() {
            rows
        } else {
            format!("\nagreement   steps  the frontier, on the examples fitted to\n{rows}")
        }
    }
}

fn fit(learned: &Learned) -> String {
    let (fit, examples) = (learned.fit, count(learned.examples.len() as u64, "example"));
    let teacher = match (fit.held_out.map(share), fit.explained) {
        (Some(held_out), true) => format!("explained: fits agree with it on {held_out} of examples held out from them"),
        (Some(held_out), false) => format!("unexplained: fits agree with it on only {held_out} of examples held out"),
        (None, _) => "unexplained: one problem is too few to tell".to_owned(),
    };
    let [chance, root, fitted] = [fit.chance, fit.root, fit.fitted].map(share);
    line("teacher", teacher)
        + &line(
            "agreement",
            format_args!("chance {chance}, root {root}, best guess {fitted} on the {examples} fitted to"),
        )
}

fn share(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}
