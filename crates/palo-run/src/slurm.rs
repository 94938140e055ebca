//! Runs as steps of a Slurm allocation.

use std::{fs, io, path::Path, sync::atomic::AtomicBool};

use crate::{
    error::Error,
    fault::{Fault, Transcript},
    invocation::{Invocation, Observed},
    process::Launch,
};

/// It begins the worker's result, as a site's prologue may print lines of its own.
const RESULT: &str = "palo step result: ";
/// What would relabel or redirect a step's streams, or ask for GPUs in another way than ours, if `srun` inherited it.
const NOT_INHERITED: [&str; 7] = [
    "SLURM_LABELIO",
    "SLURM_STDINMODE",
    "SLURM_STDOUTMODE",
    "SLURM_STDERRMODE",
    "SLURM_GPUS",
    "SLURM_GPUS_PER_NODE",
    "SLURM_NTASKS_PER_GPU",
];
/// The argument that tells a worker to read its order from standard input.
const FROM_INPUT: &str = "-";

/// The way to start steps of the current allocation that can run side by side.
pub(crate) struct Steps {
    /// The options of `srun` that give a step one task's share.
    share: Vec<String>,
    worker: Vec<String>,
}

impl Steps {
    /// `worker` is a command that calls [`carry_out_step`].
    pub fn new(worker: &[String]) -> Result<Self, Error> {
        let variable = |name: &str| std::env::var(name).ok();
        let gpus = match variable("SLURM_GPUS_ON_NODE") {
            Some(gpus) => gpus,
            // Under salloc, only a step is told.
            None => {
                let ask = ["--overlap", "--mem=0", "printenv", "SLURM_GPUS_ON_NODE"].map(String::from);
                srun(&ask).run(&AtomicBool::new(false))?.stdout.text()
            }
        };
        Ok(Self { share: share(&variable, gpus.trim().parse().unwrap_or(0)), worker: worker.to_vec() })
    }

    /// Carries out a run as one step. The order passes through the file `order`, because Slurm's accounting keeps a
    /// step's arguments, where other users can read them.
    pub fn send(&self, invocation: &Invocation, order: &Path, stop: &AtomicBool) -> Result<Observed, Error> {
        let text = serde_json::to_string(invocation).map_err(io::Error::other);
        text.and_then(|text| fs::write(order, text)).map_err(Error::system("cannot write a step's order"))?;
        let step = srun(&[&self.share[..], &self.worker, &[FROM_INPUT.into()]].concat());
        let finished = Launch { input: Some(order.into()), ..step }.run(stop)?;
        _ = fs::remove_file(order);
        // A step that Slurm loses says nothing of the candidate, so it stops the work and is never a result.
        received(&finished.stdout.text()).ok_or_else(|| {
            let mut fault = Fault::new("it gave no result");
            fault.transcript.printed = finished.stderr.last_lines();
            Error::Failed { what: "a Slurm step", fault }
        })
    }
}

fn srun(more: &[String]) -> Launch {
    let words = [&["srun", "--quiet", "--nodes=1", "--ntasks=1"].map(String::from), more].concat();
    Launch { words, environment: NOT_INHERITED.map(|name| (name.into(), None)).to_vec(), ..Launch::default() }
}

/// Left to itself, a step takes all of a node's memory and GPUs, and the others wait for it.
fn share(variable: &dyn Fn(&str) -> Option<String>, gpus_on_node: u32) -> Vec<String> {
    // The list reads `2(x3),1`.
    let counts = variable("SLURM_TASKS_PER_NODE").unwrap_or_default();
    let tasks = counts.split(',').filter_map(|count| count.split('(').next()?.parse().ok()).fold(1, u32::max);
    let mut options: Vec<String> = match gpus_on_node {
        _ if gpus_on_node == 0 || variable("SLURM_GPUS_PER_TASK").is_some() => vec!["--exact".into()],
        _ if gpus_on_node >= tasks => vec!["--exact".into(), format!("--gres=gpu:{}", gpus_on_node / tasks)],
        // Steps share a GPU only by sharing everything, so none is bound to a CPU that another may have.
        _ => return ["--overlap", "--mem=0", "--cpu-bind=none"].map(String::from).to_vec(),
    };
    // To a step, 0 means that it may use the job's memory, and takes none of it from the others.
    if variable("SLURM_MEM_PER_CPU").or_else(|| variable("SLURM_MEM_PER_GPU")).is_none() {
        options.push("--mem=0".into());
    }
    options.extend(variable("SLURM_CPUS_PER_TASK").map(|cpus| format!("--cpus-per-task={cpus}")));
    options
}

fn received(text: &str) -> Option<Observed> {
    let (_, result) = text.split_once(RESULT)?;
    let (measured, printed) = result.split_at(result.find('\n').unwrap_or(result.len()));
    let transcript = Transcript { command: None, printed: printed.trim_end().to_owned() };
    let transcript = Some(transcript).filter(|transcript| !transcript.printed.is_empty());
    let (measured, context) = serde_json::from_str(measured).ok()?;
    Some(Observed { measured, transcript, context })
}

/// The worker's side of a Slurm step: carries out the order that it was given, and returns the text to print.
///
/// Times are taken here, because `srun` adds a tenth of a second or more.
pub fn carry_out_step(order: &str, stop: &AtomicBool) -> Result<String, Error> {
    let invocation =
        if order == FROM_INPUT { serde_json::from_reader(io::stdin().lock()) } else { serde_json::from_str(order) };
    let invocation: Invocation =
        invocation.map_err(|cause| Error::Setting(format!("this is not an order: {cause}")))?;
    let Observed { measured, transcript, context } = invocation.carry_out(stop)?;
    let measured = serde_json::to_string(&(measured, context)).expect("a measurement is JSON");
    Ok(format!("{RESULT}{measured}{}", transcript.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_step_asks_for_one_task_s_share() {
        for (variables, gpus, expected) in [
            ("SLURM_MEM_PER_NODE=500", 0, "--exact --mem=0"),
            ("SLURM_MEM_PER_CPU=50 SLURM_CPUS_PER_TASK=4", 0, "--exact --cpus-per-task=4"),
            ("SLURM_TASKS_PER_NODE=1,2(x3)", 5, "--exact --gres=gpu:2 --mem=0"),
            ("SLURM_TASKS_PER_NODE=2 SLURM_GPUS_PER_TASK=1", 2, "--exact --mem=0"),
            ("SLURM_TASKS_PER_NODE=8", 2, "--overlap --mem=0 --cpu-bind=none"),
        ] {
            let variable =
                |name: &str| variables.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()));
            assert_eq!(super::share(&variable, gpus).join(" "), expected);
        }
    }
}
