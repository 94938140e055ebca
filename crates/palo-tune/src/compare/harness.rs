//! Running compared commands, with the untimed scripts around them.

use std::{
    cell::{OnceCell, RefCell},
    sync::atomic::AtomicBool,
};

use palo_run::{
    Context, Ending, Invocation, Launch, Measured, Observed, Reading, check_instances,
    template::{self, Values},
};

use crate::{Error, silence::Silence};

/// Programs that exit with 1 to give an answer.
const ANSWERING_WITH_1: [&str; 6] = ["grep", "egrep", "fgrep", "rg", "diff", "cmp"];

/// A command to compare. It may hold `{instance}` and `{seed}`.
#[derive(Clone, Debug, Default)]
pub struct ComparedCommand {
    /// The command line.
    pub command: String,
    /// A script that is run before each of its runs.
    pub prepare: Option<String>,
    /// What stands for the command wherever it would be shown.
    pub name: Option<String>,
}

impl ComparedCommand {
    /// Its name, or else its command.
    pub fn label(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.command)
    }
}

/// All that compared commands share.
#[derive(Clone, Debug, Default)]
pub struct Harness {
    /// The shell that runs them. Without one they are only split into words.
    pub shell: Option<String>,
    /// A script that is run once, before anything else.
    pub setup: Option<String>,
    /// A script that is run once, after the last run.
    pub cleanup: Option<String>,
    /// What `{instance}` stands for.
    pub instances: Vec<String>,
    /// What a run costs.
    pub cost: Reading,
    /// The seconds after which a run is ended.
    pub timeout: Option<f64>,
    /// The exit codes that mean success. If there are none, 0 does.
    pub ok_exits: Vec<i32>,
}

/// Commands that have been checked, and can be run.
pub(super) struct Runs<'a> {
    harness: &'a Harness,
    commands: &'a [ComparedCommand],
    /// The surroundings of the first cost that was printed, with which all others must agree.
    context: OnceCell<Context>,
    silences: RefCell<Vec<Silence>>,
}

impl<'a> Runs<'a> {
    pub fn new(harness: &'a Harness, commands: &'a [ComparedCommand]) -> Result<Self, Error> {
        let silences = RefCell::new(vec![Silence::default(); commands.len()]);
        let runs = Self { harness, commands, context: OnceCell::new(), silences };
        check_instances(runs.mentions("instance"), &harness.instances)?;
        harness.cost.check()?;
        commands.iter().try_for_each(|compared| runs.words(compared, &|_| None).map(drop))?;
        Ok(runs)
    }

    fn mentions(&self, name: &str) -> bool {
        let mut texts = self.commands.iter().flat_map(|compared| compared.prepare.iter().chain([&compared.command]));
        texts.any(|text| template::mentions(text, name))
    }

    /// Whether nothing but the instance is meant to change a cost.
    pub fn may_be_exact(&self) -> bool {
        !self.harness.cost.is_time() && !self.mentions("seed")
    }

    /// Does `work` between the setup and the cleanup. A cleanup that fails spoils no work, so its error is a result.
    pub fn around(&self, stop: &AtomicBool, work: impl FnOnce() -> Result<(), Error>) -> Result<Option<Error>, Error> {
        self.script("the setup", &self.harness.setup, &|_| None, stop)?;
        let worked = work();
        let cleaned = self.script("the cleanup", &self.harness.cleanup, &|_| None, &AtomicBool::new(false));
        worked.map(|()| cleaned.err())
    }

    /// A run that ends with a cost or at the timeout. A crash is an error.
    pub fn run(&self, place: usize, instance: usize, seed: u64, stop: &AtomicBool) -> Result<Measured, Error> {
        let (harness, compared) = (self.harness, &self.commands[place]);
        let values = |name: &str| match name {
            "instance" => harness.instances.get(instance).map(|instance| vec![instance.clone()]),
            "seed" => Some(vec![seed.to_string()]),
            _ => None,
        };
        self.script("the preparation", &compared.prepare, &values, stop)?;
        let invocation = Invocation {
            launch: Launch { words: self.words(compared, &values)?, timeout: harness.timeout, ..Launch::default() },
            ok_exits: harness.ok_exits.clone(),
            cost: harness.cost.filled(&values),
            like: self.context.get().cloned(),
            ..Invocation::default()
        };
        let observed = invocation.carry_out(stop).map_err(|cause| match (cause, &compared.name) {
            (palo_run::Error::System { cause, .. }, Some(name)) => Error::system(format!("cannot run {name:?}"))(cause),
            (cause, _) => cause.into(),
        });
        let Observed { measured, transcript, context } = observed?;
        if let Ending::Crashed(cause) = &measured.ending {
            let transcript = transcript.map(|shown| compared.name.iter().fold(shown, |shown, name| shown.named(name)));
            let answers = compared.command.split_whitespace().any(|word| ANSWERING_WITH_1.contains(&word));
            let hint = (answers && cause.ends_with("status: 1")).then_some("; if that is no fault, give --ok-exit 0,1");
            let cause = format!("{cause}{}", hint.unwrap_or_default());
            return Err(self.failure(place, &cause).showing(transcript.as_ref()));
        } else if let (Ending::Cost(bytes), Reading::Bytes) = (&measured.ending, &harness.cost) {
            self.silences.borrow_mut()[place].observe(*bytes, instance, harness.instances.len(), &self.title(place))?;
        }
        context.into_iter().for_each(|context| _ = self.context.set(context));
        Ok(measured)
    }

    /// What two runs on one problem should agree in: the exit code, and the output unless the cost is read from it.
    pub fn answer(&self, run: &Measured) -> Option<[u64; 2]> {
        run.answer.map(|[code, output]| [code, if self.harness.cost.is_time() { output } else { 0 }])
    }

    pub fn title(&self, place: usize) -> String {
        match (self.commands.len(), place) {
            (2, 0) => "the first command".into(),
            (2, _) => "the second command".into(),
            _ => format!("{:?}", self.commands[place].label()),
        }
    }

    pub fn failure(&self, place: usize, cause: &str) -> Error {
        Error::Failed { what: self.title(place), cause: cause.into() }
    }

    fn shell(&self) -> Result<Vec<String>, Error> {
        template::split(self.harness.shell.as_deref().unwrap_or("sh")).map_err(Error::Setting)
    }

    fn words(&self, compared: &ComparedCommand, values: Values) -> Result<Vec<String>, Error> {
        if self.harness.shell.is_some() {
            return Ok(template::fill_script(&self.shell()?, &compared.command, values));
        }
        let named =
            |cause: String| cause.replace(&format!("{:?}", compared.command), &format!("{:?}", compared.label()));
        let words = template::split(&compared.command).map_err(|cause| Error::Setting(named(cause)))?;
        Ok(template::fill_words(&words, values))
    }

    fn script(&self, what: &str, script: &Option<String>, values: Values, stop: &AtomicBool) -> Result<(), Error> {
        let Some(script) = script else { return Ok(()) };
        let words = template::fill_script(&self.shell()?, script, values);
        let fault = Launch { words, may_leave_children: true, ..Launch::default() }.fault("it", stop)?;
        fault.map_or(Ok(()), |fault| Err(Error::failed(what, &fault)))
    }
}
