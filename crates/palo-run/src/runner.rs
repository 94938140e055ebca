//! Carrying out candidates' runs on a target: here, or as steps of a Slurm allocation.

use std::{
    io,
    path::Path,
    sync::{OnceLock, atomic::AtomicBool},
    time::Instant,
};

use palo_files::Scratch;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    builds::{Builds, watching},
    default_timeout::Longest,
    error::Error,
    fault::{Fault, Transcript},
    file_locks::FileLocks,
    invocation::{Invocation, Observed},
    measured::{Ending, Measured},
    printed::Context,
    process::Launch,
    reading::Reading,
    slurm::Steps,
    stamp::Stamp,
    target::{Candidates, Target, Texts},
    template::{Values, fill_script, fill_text, fill_words, paste_script},
};

/// A run that is wanted.
pub struct Request<'a, T> {
    /// A number that no other run in progress has.
    pub id: u64,
    /// What to run.
    pub candidate: &'a T,
    /// The place of the instance in the target's list.
    pub instance: usize,
    /// What `{seed}` stands for.
    pub seed: u64,
    /// Seconds after which the run is hopeless, and is ended as timed out.
    pub cutoff: Option<f64>,
}

/// Runs candidates, from any number of threads. Their builds are kept until it is dropped.
pub struct Runner<'a, C> {
    target: &'a Target,
    candidates: &'a C,
    /// There are some if runs go to Slurm.
    steps: Option<Steps>,
    scratch: Scratch,
    builds: Builds,
    file_locks: FileLocks,
    /// Of the default's runs, its builds, and its runs with their checks.
    longest_run: Longest,
    longest_build: Longest,
    longest_check: Longest,
    /// The surroundings of the default's first cost.
    context: OnceLock<Context>,
    /// Of the default's failure, and of the others' first crash and first rejection.
    transcripts: [OnceLock<Transcript>; 3],
}

impl<'a, C: Candidates> Runner<'a, C> {
    /// With a `worker`, a command that calls [`carry_out_step`](crate::carry_out_step), the runs go to Slurm.
    pub fn new(target: &'a Target, candidates: &'a C, worker: Option<&[String]>) -> Result<Self, Error> {
        // Other machines share the working folder, and not this one's temporary files.
        let parent = if worker.is_some() { std::env::current_dir() } else { Ok(std::env::temp_dir()) };
        let scratch = parent.and_then(|parent| Scratch::new_in(&parent));
        let scratch = scratch.map_err(Error::system("cannot make a scratch folder"))?;
        let (builds, file_locks, longest_run, longest_build, longest_check, context, transcripts) = Default::default();
        Ok(Self {
            target,
            candidates,
            steps: worker.map(Steps::new).transpose()?,
            scratch,
            builds,
            file_locks,
            longest_run,
            longest_build,
            longest_check,
            context,
            transcripts,
        })
    }

    /// Does a run, and gives what may be stored of it. The first transcripts stay here, for the user's terminal.
    pub fn measure<'r>(&self, run: impl Into<Request<'r, C::Candidate>>, stop: &AtomicBool) -> Result<Measured, Error>
    where
        C::Candidate: 'r,
    {
        let run = run.into();
        let Observed { measured, transcript, .. } = self.observe(&run, stop)?;
        let [default, crash, rejection] = &self.transcripts;
        let slot = match measured.ending {
            _ if self.is_default(&run) => default,
            Ending::Rejected(_) => rejection,
            _ => crash,
        };
        transcript.into_iter().for_each(|transcript| _ = slot.set(transcript));
        Ok(measured)
    }

    /// The transcript of the default's first failure in [`measure`](Self::measure).
    pub fn default_transcript(&self) -> Option<&Transcript> {
        self.transcripts[0].get()
    }

    /// Those of the other candidates' first crash and first rejection.
    pub fn first_transcripts(&self) -> Vec<Transcript> {
        self.transcripts[1..].iter().filter_map(OnceLock::get).cloned().collect()
    }

    /// Notes how long a run took, whether it was made now or before a resumption. The default's times say when
    /// another candidate has hung.
    pub fn note_time(&self, candidate: &C::Candidate, seconds: f64) {
        if self.candidates.is_default(candidate) {
            self.longest_run.note(seconds);
        }
    }

    /// Does a run, after its candidate's build if that is still to do.
    pub fn observe(&self, run: &Request<C::Candidate>, stop: &AtomicBool) -> Result<Observed, Error> {
        let (target, texts) = (self.target, self.target.texts(self.candidates, run.candidate));
        let of_candidate = |name: &str| self.candidate_words(run, name);
        let script = texts.build.as_deref().map(|script| self.script(script, &texts, &of_candidate));
        // Candidates whose builds get the same words and variables share one.
        let key = xxh3_64(format!("{:?}", script.ok_or_else(|| self.candidates.fingerprint(run.candidate))).as_bytes());
        let folder = self.scratch.path().join(format!("{key:016x}"));
        if target.mentions("build") {
            std::fs::create_dir_all(&folder).map_err(Error::system("cannot make a folder for the build"))?;
        }
        let of_build = |name: &str| of_candidate(name).or_else(|| as_word(&folder).filter(|_| name == "build"));
        let mut invocation = self.invocation(run, &texts, &of_build);

        // A build may write a measured file too, so it waits for the same turn.
        let files = invocation.measured_files();
        let _turn = self.file_locks.wait_for(files.clone());
        if let Some(script) = &texts.build {
            let timeout = self.timeout(target.script_timeout, &self.longest_build, run);
            let launch = Launch { timeout, ..self.script(script, &texts, &of_build) };
            let build = || self.timing(&self.longest_build, run, || launch.fault("the build", stop));
            let made = match self.builds.ensure(key, target.builds_in_place(), || watching(&files, &folder, build))? {
                Ok(made) => made,
                Err(fault) => return Ok(Observed::failed(Ending::Crashed, fault, 0.0)),
            };
            invocation.built =
                files.into_iter().filter(|file| Stamp::of(file).is_some_and(|it| made.contains(&it))).collect();
        }

        let mut observed = self.timing(&self.longest_check, run, || self.carry_out(&invocation, run, stop))?;
        for _ in 0..target.retries {
            if matches!(observed.measured.ending, Ending::Crashed(_)) {
                observed = self.carry_out(&invocation, run, stop)?;
            }
        }
        if let Some(context) = observed.context.as_ref().filter(|_| self.is_default(run)) {
            self.context.get_or_init(|| context.clone());
        }
        invocation.launch.output.iter().for_each(|output| _ = std::fs::remove_file(output));
        Ok(observed)
    }

    fn invocation(&self, run: &Request<C::Candidate>, texts: &Texts, of_build: Values) -> Invocation {
        let (target, output) = (self.target, self.scratch.path().join(format!("output-{}", run.id)));
        let bound = target.bound.map(|bound| run.cutoff.map_or(bound, |cutoff| cutoff.ceil().min(bound)));
        let values = |name: &str| match name {
            "output" if target.check.is_some() => of_build(name).or_else(|| as_word(&output)),
            "bound" if target.cost == Reading::Runner => Some(bound.iter().map(f64::to_string).collect()),
            _ => of_build(name).or_else(|| self.problem_words(run, name)),
        };
        // A target runner that is given a bound keeps to it by itself.
        let own = self.timeout(target.timeout, &self.longest_run, run).into_iter().chain(run.cutoff).reduce(f64::min);
        let launch = Launch {
            timeout: if bound.is_some() { target.timeout } else { own },
            output: target.check.as_ref().map(|_| output.clone()),
            ..self.launch(self.words(run, texts, &values), texts, &values)
        };
        let check = |script: &String| Launch {
            input: Some(output.clone()),
            timeout: self.timeout(target.script_timeout, &self.longest_check, run),
            ..self.script(script, texts, &values)
        };
        Invocation {
            launch,
            ok_exits: target.ok_exits.clone(),
            cost: target.cost.filled(&values),
            also: target.also.as_ref().map(|also| also.filled(&values)),
            size: target.size.as_ref().map(|size| size.filled(&values)),
            check: texts.check.as_ref().map(check),
            like: self.context.get().cloned(),
            bound: bound.filter(|_| bound != target.bound),
            penalised_from: target.bound.filter(|_| !target.keeps_cost_at_bound),
            built: Vec::new(),
        }
    }

    fn words(&self, run: &Request<C::Candidate>, texts: &Texts, values: Values) -> Vec<String> {
        if self.target.cost != Reading::Runner {
            return fill_words(&texts.command, values);
        }
        // irace pastes these two into a line for the shell, and scenarios rely on that for `~`, variables and quotes.
        // The name of a file is kept whole, though, whatever it holds.
        let is_file = |instance: &&String| self.target.folder.clone().unwrap_or_default().join(instance).exists();
        let pasted = |name: &str| match name {
            "targetRunnerArgs" => Some(self.candidates.switch_line(run.candidate)),
            "instance" => self.target.instances.get(run.instance).filter(|instance| !is_file(instance)).cloned(),
            _ => None,
        };
        vec!["sh".into(), "-c".into(), paste_script(&texts.command.join(" "), values, &pasted) + " 2>&1"]
    }

    fn is_default(&self, run: &Request<C::Candidate>) -> bool {
        self.candidates.is_default(run.candidate)
    }

    fn timeout(&self, given: Option<f64>, longest: &Longest, run: &Request<C::Candidate>) -> Option<f64> {
        given.or_else(|| (!self.is_default(run)).then(|| longest.timeout()))
    }

    /// Does a step, and notes how long it took if it was the default's.
    fn timing<T>(&self, longest: &Longest, run: &Request<C::Candidate>, step: impl FnOnce() -> T) -> T {
        let (began, result) = (Instant::now(), step());
        if self.is_default(run) {
            longest.note(began.elapsed().as_secs_f64());
        }
        result
    }

    fn carry_out(
        &self,
        invocation: &Invocation,
        run: &Request<C::Candidate>,
        stop: &AtomicBool,
    ) -> Result<Observed, Error> {
        let send = |steps: &Steps| steps.send(invocation, &self.scratch.path().join(format!("order-{}", run.id)), stop);
        match self.steps.as_ref().map_or_else(|| invocation.carry_out(stop), send) {
            // The program's name may itself be a parameter, or come from a build.
            Err(Error::System { doing, cause })
                if cause.kind() == io::ErrorKind::NotFound && self.steps.is_none() && !self.is_default(run) =>
            {
                Ok(Observed::failed(Ending::Crashed, Fault::new("its program was not found").noting(doing), 0.0))
            }
            other => other,
        }
    }

    fn launch(&self, words: Vec<String>, texts: &Texts, values: Values) -> Launch {
        let environment = texts.environment.iter().map(|(name, value)| (name.clone(), fill_text(value, values)));
        Launch { words, environment: environment.collect(), folder: self.target.folder.clone(), ..Launch::default() }
    }

    fn script(&self, script: &str, texts: &Texts, values: Values) -> Launch {
        self.launch(fill_script(&["sh".into()], script, values), texts, values)
    }

    fn candidate_words(&self, run: &Request<C::Candidate>, name: &str) -> Option<Vec<String>> {
        let switches = || self.candidates.switches(run.candidate);
        match (name, &self.target.cost) {
            ("targetRunnerArgs", Reading::Runner) => Some(switches()),
            ("configurationID", Reading::Runner) => {
                Some(vec![(1 + xxh3_64(switches().join(" ").as_bytes()) % 2_000_000_000).to_string()])
            }
            (_, Reading::Runner) => None,
            _ => self.candidates.words(run.candidate, name),
        }
    }

    fn problem_words(&self, run: &Request<C::Candidate>, name: &str) -> Option<Vec<String>> {
        let instance = self.target.instances.get(run.instance);
        match (name, &self.target.cost) {
            ("seed", _) => Some(vec![run.seed.to_string()]),
            ("instanceID", Reading::Runner) => Some(vec![(run.instance + 1).to_string()]),
            ("instance", _) => instance.map(|instance| vec![instance.clone()]),
            _ => None,
        }
    }
}

fn as_word(path: &Path) -> Option<Vec<String>> {
    Some(vec![path.display().to_string()])
}
