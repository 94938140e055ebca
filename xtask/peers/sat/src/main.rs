//! `sat-peers PEER THEORY QUERIES SECONDS`: one peer answers queries until they or its CPU time run out.
//!
//! It prints JSON: `answers`, a letter for each query, and `clock`, pairs of the queries done and the CPU seconds so
//! far. Reading files is off the clock, and so is loading a d-DNNF; giving a solver its clauses is on it.

use std::{ffi::c_void, path::Path};

use anyhow::{Result, bail};
use cpu_time::ProcessTime;
use varisat::ExtendFormula;

/// Whether the theory has a model with all these literals.
type Solve = Box<dyn FnMut(&[i32]) -> bool>;

unsafe extern "C" {
    safe fn peer_new() -> *mut c_void;
    fn peer_add(peer: *mut c_void, numbers: *const i32, count: usize);
    fn peer_solve(peer: *mut c_void, numbers: *const i32, count: usize) -> bool;
}

fn minisat(clauses: &[Vec<i32>]) -> Solve {
    let peer = peer_new();
    // SAFETY: the peer is never freed, and reads the numbers only during a call.
    clauses.iter().for_each(|clause| unsafe { peer_add(peer, clause.as_ptr(), clause.len()) });
    Box::new(move |lits| unsafe { peer_solve(peer, lits.as_ptr(), lits.len()) })
}

fn cadical(clauses: &[Vec<i32>]) -> Solve {
    let mut solver: cadical::Solver = cadical::Solver::new();
    clauses.iter().for_each(|clause| solver.add_clause(clause.iter().copied()));
    Box::new(move |lits| solver.solve_with(lits.iter().copied()).expect("there is no limit"))
}

fn varisat(clauses: &[Vec<i32>]) -> Solve {
    let (mut solver, mut buffer) = (varisat::Solver::new(), Vec::new());
    let lit = |&number: &i32| varisat::Lit::from_dimacs(number as isize);
    clauses.iter().for_each(|clause| solver.add_clause(&clause.iter().map(lit).collect::<Vec<_>>()));
    Box::new(move |lits| {
        buffer.clear();
        buffer.extend(lits.iter().map(lit));
        solver.assume(&buffer);
        solver.solve().expect("no proof is written")
    })
}

fn ddnnife(compiled: &str) -> Solve {
    let form = ddnnife::parser::build_ddnnf(Path::new(compiled), None);
    Box::new(move |lits| form.sat_immutable(lits))
}

/// The clauses of a file that has one on each line.
fn read(path: &str) -> Result<Vec<Vec<i32>>> {
    let numbers = |line: &str| line.split_whitespace().filter(|&word| word != "0").map(str::parse).collect();
    let text = std::fs::read_to_string(path)?;
    Ok(text.lines().filter(|line| !line.starts_with(['c', 'p'])).map(numbers).collect::<Result<_, _>>()?)
}

fn main() -> Result<()> {
    let [_, peer, theory, queries, seconds] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: sat-peers minisat|cadical|varisat|ddnnife THEORY QUERIES SECONDS");
    };
    let (mut queries, seconds) = (read(queries)?, seconds.parse::<f64>()?);
    queries.iter_mut().flatten().for_each(|lit| *lit = -*lit);
    let (compiled, clauses) = if peer == "ddnnife" { (Some(ddnnife(theory)), Vec::new()) } else { (None, read(theory)?) };

    let began = ProcessTime::now();
    let mut solve = match (compiled, peer.as_str()) {
        (Some(solve), _) => solve,
        (_, "minisat") => minisat(&clauses),
        (_, "cadical") => cadical(&clauses),
        (_, "varisat") => varisat(&clauses),
        _ => bail!("there is no peer {peer}"),
    };
    let (mut answers, mut clock) = (String::new(), vec![(0, began.elapsed().as_secs_f64())]);
    while answers.len() < queries.len() && clock[clock.len() - 1].1 < seconds {
        // Steps grow, so that reading the clock costs nothing, and they end at every power of ten.
        let step = 10usize.pow(answers.len().max(100).ilog10() - 1);
        let block = &queries[answers.len()..queries.len().min(answers.len() + step)];
        answers.extend(block.iter().map(|negated| if solve(negated) { 'n' } else { 'y' }));
        clock.push((answers.len(), began.elapsed().as_secs_f64()));
    }
    println!("{}", serde_json::json!({ "answers": answers, "clock": clock }));
    Ok(())
}
