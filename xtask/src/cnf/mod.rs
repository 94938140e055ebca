//! Experiments on `palo horn`.

mod check;
mod ddnnife;
mod peers;
mod scale;
mod speed;
mod stages;
mod workloads;

use workloads::Selection;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Every way of answering queries, against MiniSat
    #[command(name = "horn-check")]
    Check {
        #[command(flatten)]
        selection: Selection,
        /// The queries of each workload
        #[arg(long, default_value_t = 1_000)]
        queries: usize,
    },
    /// The cascade, `palo horn ask` and the paper's method, beside MiniSat, varisat and CaDiCaL
    #[command(name = "horn-speed")]
    Speed {
        #[command(flatten)]
        selection: Selection,
        /// The CPU seconds for which the fastest solver is timed in each case
        #[arg(long, default_value_t = 1.0)]
        seconds: f64,
    },
    /// The cascade beside ddnnife, on each theory NAME that has a d-DNNF in nnf/NAME.nnf
    #[command(name = "horn-ddnnife")]
    Ddnnife {
        #[command(flatten)]
        selection: Selection,
        /// The CPU seconds for which ddnnife is timed in each case
        #[arg(long, default_value_t = 0.5)]
        seconds: f64,
    },
    /// The memory of `palo horn ask` over many queries, and its time on two threads
    #[command(name = "horn-scale")]
    Scale {
        #[command(flatten)]
        selection: Selection,
        /// The short queries; there are a tenth as many of a configurator's
        #[arg(long, default_value_t = 10_000_000)]
        queries: usize,
    },
    /// Which stage of the cascade settles each workload, and at what cost
    #[command(name = "horn-stages")]
    Stages {
        #[command(flatten)]
        selection: Selection,
        /// The queries of each workload
        #[arg(long, default_value_t = 100_000)]
        queries: usize,
    },
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Check { selection, queries } => check::run(&selection, queries),
            Self::Speed { selection, seconds } => speed::run(&selection, seconds),
            Self::Ddnnife { selection, seconds } => ddnnife::run(&selection, seconds),
            Self::Scale { selection, queries } => scale::run(&selection, queries),
            Self::Stages { selection, queries } => stages::run(&selection, queries),
        }
    }
}
