//! How the time to learn an order grows with the depth of calls.

use anyhow::Result;
use palo_files::Source;
use palo_prolog::{Options, Program, learn};

use crate::{
    experiments::Record,
    support::{least_cpu_seconds, on_one_thread},
};

const DEPTHS: [usize; 2] = [30, 300];
/// The goals of each level, where `next` is the level below.
const CHAINS: [(&str, &str); 3] = [
    ("well ordered", "step(X, Z), next(Z, Y)"),
    ("a scan at each level", "node(Z), step(X, Z), next(Z, Y)"),
    ("a late test at each level", "colour(C), step(X, Z), C = red, next(Z, Y)"),
];

pub fn run(record: &mut Record) -> Result<()> {
    let facts: String = (0..20).map(|n| format!("node({n}). step({n}, {}).\n", (n + 1) % 20)).collect();
    let queries: String = (0..200).map(|n| format!("p0({}, Y).\n", n % 20)).collect();
    let mut worst = 0f64;
    record.table("chain | ms at depth 30 | at 300 | ratio | inferences at 300");
    for (name, goals) in CHAINS {
        let mut inferences = String::new();
        let mut seconds = |depth: usize| {
            let rule = |level| format!("p{level}(X, Y) :- {}.\n", goals.replace("next", &format!("p{}", level + 1)));
            let text = format!(
                "{}p{depth}(X, X).\n{facts}colour(red). colour(blue).\n",
                String::from_iter((0..depth).map(rule))
            );
            let work = || {
                let program = Program::read([Source::from_bytes("chain.pl", text.as_str())])?;
                let learned = learn(
                    &program,
                    Source::from_bytes("queries", queries.as_str()),
                    &Options::default(),
                    None,
                    &mut (),
                )?;
                inferences = format!("{:.0} → {:.0}", learned.inferences.start, learned.inferences.result);
                Ok(())
            };
            on_one_thread(|| least_cpu_seconds(3, work))
        };
        let (shallow, deep) = (seconds(DEPTHS[0])?, seconds(DEPTHS[1])?);
        record.row(format_args!(
            "{name} | {:.0} | {:.0} | {:.1} | {inferences}",
            shallow * 1e3,
            deep * 1e3,
            deep / shallow
        ));
        worst = worst.max(deep / shallow);
    }
    record.goal(worst <= 15.0, format_args!("ten times the depth takes at most 15 times as long: {worst:.1}"));
    Ok(())
}
