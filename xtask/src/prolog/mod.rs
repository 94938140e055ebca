//! Experiments on `palo prolog`, beside SWI-Prolog (Debian's package `swi-prolog-nox`).

mod fuzz;
mod gain;
#[path = "../../../crates/palo-prolog/tests/support/generate.rs"]
mod generate;
#[path = "../../../crates/palo-prolog/tests/support/observe.rs"]
mod observe;
mod scale;
mod speed;
mod swi;
mod workloads;

#[derive(clap::Subcommand)]
#[expect(clippy::enum_variant_names, reason = "they are the commands' names")]
pub enum Task {
    /// Answers and inferences in SWI-Prolog before and after reordering, on unseen queries
    PrologGain,
    /// Queries a second of our prover and of SWI-Prolog
    PrologSpeed,
    /// Whether generated programs mean the same in SWI-Prolog in every order that is held to be safe
    PrologFuzz {
        /// How many programs
        #[arg(long, default_value_t = 2000)]
        programs: u64,
        /// The seed of the first
        #[arg(long, default_value_t = 1_000_000)]
        seed: u64,
    },
    /// Time and memory as facts, rules and queries grow tenfold
    PrologScale,
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::PrologGain => gain::run(),
            Self::PrologSpeed => speed::run(),
            Self::PrologFuzz { programs, seed } => fuzz::run(seed..seed + programs),
            Self::PrologScale => scale::run(),
        }
    }
}
