//! Experiments on the climber and on `palo rules`.

mod example;
mod real;
mod rows;
mod scale;
mod stopping;
mod traps;
mod validity;
mod worlds;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Count false certificates on worlds with exactly known utilities
    Validity {
        /// Runs for each world, method and way of feeding
        #[arg(long, default_value_t = 1000)]
        runs: u64,
        /// Rows of the table to leave out, to go on with a run that was cut short
        #[arg(long, default_value_t = 0)]
        skip: usize,
    },
    /// Rows that a stream needs for a local optimum, beside Figure 1
    Rows {
        /// Worlds, as a multiple of the standard nine
        #[arg(long, default_value_t = 10)]
        repeats: u64,
    },
    /// One test's stopping time, against its limit and beside the Python package ville
    Stopping {
        /// Leave ville out
        #[arg(long)]
        no_peer: bool,
    },
    /// How much of an unproven fit's gain survives proof, on public rule sets
    RulesReal {
        /// Shuffles of each train file
        #[arg(long, default_value_t = 40)]
        seeds: u64,
    },
    /// Time and memory of palo rules on large tables
    RulesScale,
    /// Write examples/tickets.csv
    RulesExample,
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Validity { runs, skip } => validity::run(runs, skip),
            Self::Rows { repeats } => rows::run(repeats),
            Self::Stopping { no_peer } => stopping::run(!no_peer),
            Self::RulesReal { seeds } => real::run(seeds),
            Self::RulesScale => scale::run(),
            Self::RulesExample => example::write(),
        }
    }
}
