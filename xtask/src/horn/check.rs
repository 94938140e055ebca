//! Every way of answering, against MiniSat on every theory and workload.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use horn::{
    Answer, Cascade, Cnf, Compiler, Consequences, DEFAULT_EPSILON, Explainer, Fallback, HornTheory, Lit, Stage,
};
use palo_core::{DEFAULT_DELTA, Settings};
use palo_sat::{Hybrid, Solver};

use super::{
    peers::Peers,
    workloads::{Subject, Workload, subjects},
};
use crate::experiments::{Record, grouped};

/// The literals of each configuration whose being forced or not is put to MiniSat, and as many are explained.
const LITERALS: usize = 150;
/// Of each workload.
const QUERIES: usize = 200;

pub fn run(record: &mut Record) -> Result<()> {
    let (peers, only, mut answers) = (Peers::build()?, record.size("busybox", ""), 0);
    for subject in subjects("cnf", |name| name.contains(only))? {
        let subject = subject?;
        let file = peers.write("theory", subject.theory.clauses().clone())?;
        for workload in Workload::ALL {
            answers += ask(&peers, &file, &subject, &subject.queries(workload, QUERIES))
                .with_context(|| format!("{}, {workload:?}", subject.name))?;
        }
        let configuration: Vec<Lit> = subject.queries(Workload::Configurations, 1)[0].iter().map(|&lit| !lit).collect();
        for choices in [&[], &configuration[..configuration.len() - 1]] {
            answers +=
                forces(&peers, &file, &subject, choices).with_context(|| format!("{}, {choices:?}", subject.name))?;
        }
        println!("{}: all agree", subject.name);
    }
    record.goal(answers > 0, format_args!("all {} answers are MiniSat's", grouped(answers as f64)));
    Ok(())
}

/// Returns how many answers it checked.
fn ask(peers: &Peers, file: &Path, subject: &Subject, queries: &Cnf) -> Result<usize> {
    let (truths, mut checked) = (peers.truths(file, queries.clone())?, 0);
    let mut agree = |what: &str, ask: &mut dyn FnMut(&[Lit]) -> Answer| {
        for (query, &truth) in queries.iter().zip(&truths) {
            let answer = ask(query);
            ensure!(answer == truth.into() || answer == Answer::Unknown, "{what} answers {answer} to {query:?}");
            checked += usize::from(answer != Answer::Unknown);
        }
        Ok(())
    };
    let cold = Cascade::new(&subject.theory)?;
    let mut warm = cold.clone();
    agree("the cascade", &mut |query| warm.entails(query).into())?;
    for stage in Stage::ALL {
        // The two caches hold nothing until the whole cascade has filled them.
        for start in [&cold, &warm] {
            let mut alone = start.clone().with_stages(&[stage]).with_fallback(Fallback::Unknown);
            agree(&format!("{stage:?} alone"), &mut |query| alone.ask(query))?;
        }
    }
    let mut solver = cold.with_stages(&[]);
    agree("the solver alone", &mut |query| solver.ask(query))?;

    let mut compiler = Compiler::new(&subject.theory, Settings::new(DEFAULT_EPSILON, DEFAULT_DELTA)?, None)?;
    compiler.sample(queries, 0)?;
    let compiled = compiler.finish().best_guess;
    let mut bracket = compiled.bracket(Fallback::Unknown);
    agree("Figure 3", &mut |query| bracket.ask(query))?;
    let strengthening = HornTheory::new(compiled.strengthening().clauses()).context("S is not Horn")?;
    ensure!(subject.theory.clauses().iter().all(|clause| strengthening.entails(clause)), "S does not entail Σ");
    let lemmas = peers.truths(file, compiled.bounds().weakening.iter().collect())?;
    ensure!(lemmas.into_iter().all(|entailed| entailed), "Σ does not entail W");
    Ok(checked)
}

fn forces(peers: &Peers, file: &Path, subject: &Subject, choices: &[Lit]) -> Result<usize> {
    let theory = &subject.theory;
    let Consequences::Forced(forced) = Cascade::new(theory)?.forces(choices) else { anyhow::bail!("a false conflict") };
    let spread = |lits: &[Lit]| lits.iter().copied().step_by(lits.len() / LITERALS + 1).collect::<Vec<_>>();
    let is_open = |lit: &Lit| !choices.contains(lit) && forced.binary_search(lit).is_err();
    let open: Vec<Lit> = (0..2 * theory.variables()).map(Lit::from_index).filter(is_open).collect();
    let (forced, open) = (spread(&forced), spread(&open));
    let implied = |&lit: &Lit| choices.iter().map(|&choice| !choice).chain([lit]).collect::<Vec<_>>();
    let truths = peers.truths(file, forced.iter().chain(&open).map(implied).collect())?;
    ensure!(
        truths.iter().enumerate().all(|(place, &truth)| truth == (place < forced.len())),
        "the forced literals differ"
    );

    let (mut explainer, mut solver) = (Explainer::new(theory, choices), Hybrid::default());
    for &lit in &forced {
        let reason = explainer.forced(lit).with_context(|| format!("{lit} has no reason"))?;
        solver.clear();
        reason.clauses.iter().for_each(|&clause| solver.add_clause(&theory.clauses()[clause]));
        ensure!(!solver.solve(&[&reason.choices[..], &[!lit]].concat()), "the reason for {lit} is not enough");
    }
    Ok(truths.len())
}
