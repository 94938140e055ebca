//! Spaces in irace's, PCS and inline form, with their R expressions and starts; scenarios; and the journal.

use std::{fs, sync::atomic::AtomicBool};

use palo_tune::{Draft, Measured, Reading, Scenario, Session, Settings, Space, Target, Tuner};

use crate::{Attempt, JOINT, Reader, files, on_disk, sample, source, stored};

pub const SPACE: Reader = Reader { name: "tune-space", read: space, seeds: space_seeds };
pub const SCENARIO: Reader = Reader { name: "tune-scenario", read: scenario, seeds: scenario_seeds };
pub const JOURNAL: Reader = Reader { name: "tune-journal", read: journal, seeds: journal_seeds };

fn space(input: &[u8]) -> Attempt {
    let ([file, start, inline], mut draft) = (files(input), Draft::default());
    if !file.is_empty() {
        draft = draft.with_file(source(file))?;
    }
    for line in str::from_utf8(inline)?.lines() {
        draft = match line.split_at_checked(1) {
            Some(("!", condition)) => draft.forbidding(condition)?,
            Some(("-", _)) => draft.with_flag(line)?,
            _ => draft.with_parameter(line)?,
        };
    }
    if !start.is_empty() {
        draft = draft.starting_from(source(start))?;
    }
    let space = draft.finish()?;
    let mut tuner = Tuner::new(space.clone(), Settings { runs: Some(100), instances: 1, ..Settings::default() })?;
    for _ in 0..6 {
        let Some(run) = tuner.ask() else { break };
        space.switches(&run.configuration);
        space.configurations_file(&run.configuration);
        tuner.tell(run.id, Measured::took(1.0))?;
    }
    Ok(())
}

fn space_seeds() -> Vec<String> {
    let irace = "a \"-a \" o (x, \"y z\", 3)\nb \"-b=\" r,log (0.1, 2) | a %in% c(\"x\", 3) & !(c > 2)\n\
                 c \"\" i (1, 9)\nd \"-d\" i (1, \"max(c, 2) * 2 %% 7 + 1\")\n[forbidden]\nc == 9 | (c - 1) / 2 <= -1\n\
                 [global]\ndigits = 3\n";
    let pcs = "a {x, y} [x]\nb [1, 100] [10] il # Note\nb | a in {x}\n{a=y, b=3}\n";
    let newer_pcs =
        "a ordinal {x, y} [x]\nb real [0.1, 1e3] [1] log\nc integer [-1, 5] [0]\nb | a == x && c > 1 || a in {y}\n";
    vec![
        [sample("examples/tune/parameters.txt", 9), sample("examples/tune/start.txt", 9)].join(JOINT),
        irace.into(),
        pcs.into(),
        newer_pcs.into(),
        ["", "", "n=1..64,log@4\nm=a,b\nr=0.0..1.0 | m == a\no=x<y@y\n--fast@on\n!n > 19 && m != a\n"].join(JOINT),
    ]
}

fn scenario(input: &[u8]) -> Attempt {
    let [scenario, instances] = files(input);
    // The files that a scenario names must stay within its own folder.
    if ["/", "~", ".."].iter().any(|way_out| String::from_utf8_lossy(input).contains(way_out)) {
        return Ok(());
    }
    str::from_utf8(scenario)?;
    on_disk("parameters.txt", b"a \"-a \" r (1, 9)\n");
    on_disk("target-runner", b"");
    on_disk("list", instances);
    Scenario::read(&on_disk("scenario.txt", scenario))?.space.finish()?;
    Ok(())
}

fn scenario_seeds() -> Vec<String> {
    let scenario = "# Note\ntrainInstancesFile <- 'list';\nmaxExperiments = 300L\ndigits = 2\ncapping = TRUE\nboundMax = 1e1\n\
                    targetCmdline = \"{seed} '{bound}'\"\ntargetRunnerLauncher = NA\nelitist = 0\nparallel = 2\n";
    vec![[scenario, "one\ntwo --more # Note\n"].join(JOINT)]
}

/// Each line is sealed afresh, since no mutation would get past its checksum.
fn journal(input: &[u8]) -> Attempt {
    let lines = str::from_utf8(input)?.lines().map(|line| stored::sealed(line).unwrap_or(line.into()));
    resume(&lines.collect::<String>()).map(drop)
}

fn resume(journal: &str) -> Result<String, Box<dyn std::error::Error>> {
    let path = on_disk("journal", journal.as_bytes());
    let session = Session {
        space: Space::of(&["x=1..20@3"])?,
        target: Target { command: vec!["echo".into(), "{x}".into()], cost: Reading::LastNumber, ..Target::default() },
        settings: Settings { runs: Some(4), ..Settings::default() },
        journal: Some(path.clone()),
        slurm_worker: None,
    };
    session.tune(&AtomicBool::new(false), |_, _| ())?;
    Ok(fs::read_to_string(path)?)
}

fn journal_seeds() -> Vec<String> {
    vec![resume("").expect("echo can be tuned")]
}
