//! Experiments on the climber and on `palo rules`.

mod rows;
mod worlds;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Rows that a stream needs for a local optimum, beside Figure 1
    Rows {
        /// Worlds of each kind, as a multiple of the standard nine
        #[arg(long, default_value_t = 10)]
        repeats: u64,
    },
}

impl Task {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Rows { repeats } => rows::run(repeats),
        }
    }
}
