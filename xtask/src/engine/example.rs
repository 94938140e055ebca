//! The bundled table of votes: made-up support tickets, and keyword rules that route them.

use std::fmt::Write;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const TEAMS: [&str; 4] = ["billing", "bug", "account", "sales"];
/// Each rule, the team that it votes for, and the chance that it fires on each team's tickets.
const RULES: [(&str, usize, [f64; 4]); 8] = [
    ("says_price", 3, [0.45, 0.02, 0.05, 0.7]),
    ("says_error", 1, [0.2, 0.75, 0.4, 0.02]),
    ("says_login", 2, [0.05, 0.15, 0.7, 0.02]),
    ("says_urgent", 1, [0.15, 0.2, 0.15, 0.1]),
    ("says_refund", 0, [0.45, 0.04, 0.02, 0.01]),
    ("invoice_number", 0, [0.55, 0.01, 0.01, 0.02]),
    ("stack_trace", 1, [0.0, 0.4, 0.01, 0.0]),
    ("reset_link", 2, [0.0, 0.02, 0.45, 0.0]),
];
const TICKETS: usize = 2000;

pub fn write() -> Result<()> {
    let mut rng = Pcg64::seed_from_u64(0);
    let mut table = RULES.map(|(name, ..)| name).join(",") + ",label\n";
    for _ in 0..TICKETS {
        let team = rng.random_range(0..TEAMS.len());
        let votes = RULES.map(|(_, vote, chances)| if rng.random_bool(chances[team]) { TEAMS[vote] } else { "" });
        writeln!(table, "{},{}", votes.join(","), TEAMS[team])?;
    }
    Ok(std::fs::write(crate::support::root().join("examples/tickets.csv"), table)?)
}
