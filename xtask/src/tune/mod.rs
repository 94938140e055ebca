//! Experiments on `palo tune` and `palo compare`.

mod compare;
mod overhead;
mod peers;
mod problems;
mod regret;
mod simulated;
mod slurm;
mod smac;
mod solver;
mod validity;
mod world;

#[derive(clap::Subcommand)]
#[allow(clippy::enum_variant_names, reason = "they are the names of commands")]
pub enum Task {
    /// Regret on simulated programs, beside irace (Debian's r-cran-irace), Optuna and SMAC
    TuneRegret {
        /// Our seeds on each problem
        #[arg(long, default_value_t = 12)]
        seeds: u64,
        /// The seeds for which irace and Optuna are run. Any further answers kept in the target folder count too
        #[arg(long, default_value_t = 4)]
        peer_seeds: u64,
        /// The same for SMAC, which takes minutes for each
        #[arg(long, default_value_t = 0)]
        smac_seeds: u64,
    },
    /// Regret beside SMAC, on a small budget
    TuneSmac {
        /// The budget of each tuner
        #[arg(long, default_value_t = 300)]
        runs: u64,
        /// Seeds on each problem
        #[arg(long, default_value_t = 1)]
        seeds: u64,
    },
    /// Count results that are worse than an optimal default
    TuneValidity {
        /// Trials on each problem
        #[arg(long, default_value_t = 200)]
        trials: u64,
        /// The budget of each
        #[arg(long, default_value_t = 300)]
        runs: u64,
    },
    /// The tuner's own time for each run, on simulated spaces and on public ones
    TuneOverhead,
    /// Tune Debian's cadical beside irace and Optuna, and test on unseen instances
    TuneSolver {
        /// Seeds for each tuner
        #[arg(long, default_value_t = 2)]
        seeds: u64,
    },
    /// Tune through a one-node cluster of Debian's slurm-wlm, in a network namespace; needs root
    TuneSlurm,
    /// False calls on identical commands under drifting load, and the pairs that a 5% gain needs
    CompareValidity,
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::TuneRegret { seeds, peer_seeds, smac_seeds } => regret::run(seeds, peer_seeds, smac_seeds),
            Self::TuneSmac { runs, seeds } => smac::run(runs, seeds),
            Self::TuneValidity { trials, runs } => validity::run(trials, runs),
            Self::TuneOverhead => overhead::run(),
            Self::TuneSolver { seeds } => solver::run(seeds),
            Self::TuneSlurm => slurm::run(),
            Self::CompareValidity => compare::run(),
        }
    }
}
