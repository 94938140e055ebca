//! Running compared commands, with the untimed scripts around them.

use std::sync::atomic::AtomicBool;

use palo_run::{
    Ending, Invocation, Launch, Measured, Observed, Reading, check_instances,
    template::{self, Values},
};

use crate::Error;

/// One of the commands.
pub(super) struct Entrant<'a> {
    pub command: &'a str,
    pub prepare: Option<&'a str>,
    /// What stands for the command wherever it would be shown.
    pub name: Option<&'a str>,
    /// What a message calls it.
    pub title: String,
}

/// All that the commands share.
pub(super) struct Harness<'a> {
    pub entrants: Vec<Entrant<'a>>,
    pub shell: Option<&'a str>,
    pub setup: Option<&'a str>,
    pub cleanup: Option<&'a str>,
    pub instances: &'a [String],
    pub cost: &'a Reading,
    pub timeout: Option<f64>,
    pub ok_exits: &'a [i32],
}

impl Harness<'_> {
    fn mentions(&self, name: &str) -> bool {
        let mut texts = self.entrants.iter().flat_map(|entrant| entrant.prepare.into_iter().chain([entrant.command]));
        texts.any(|text| template::mentions(text, name))
    }

    /// Whether nothing but the instance is meant to change a cost.
    pub fn may_be_exact(&self) -> bool {
        !self.cost.is_time() && !self.mentions("seed")
    }

    /// Checks the commands, and does `work` between the setup and the cleanup.
    pub fn around<T>(&self, stop: &AtomicBool, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        check_instances(self.mentions("instance"), self.instances)?;
        self.cost.check()?;
        self.entrants.iter().try_for_each(|entrant| self.words(entrant, &|_| None).map(drop))?;

        self.script("the setup", self.setup, &|_| None, stop)?;
        let result = work();
        let cleaned = self.script("the cleanup", self.cleanup, &|_| None, &AtomicBool::new(false));
        result.and_then(|result| cleaned.map(|()| result))
    }

    /// A run that ends with a cost or at the timeout. A crash is an error.
    pub fn run(&self, place: usize, instance: usize, seed: u64, stop: &AtomicBool) -> Result<Measured, Error> {
        let values = |name: &str| match name {
            "instance" => self.instances.get(instance).map(|instance| vec![instance.clone()]),
            "seed" => Some(vec![seed.to_string()]),
            _ => None,
        };
        let entrant = &self.entrants[place];
        self.script("the preparation", entrant.prepare, &values, stop)?;
        let invocation = Invocation {
            launch: Launch { words: self.words(entrant, &values)?, timeout: self.timeout, ..Launch::default() },
            ok_exits: self.ok_exits.to_vec(),
            cost: self.cost.filled(&values),
            ..Invocation::default()
        };
        match invocation.carry_out(stop)? {
            Observed { measured: Measured { ending: Ending::Crashed(cause), .. }, transcript, .. } => {
                let transcript =
                    transcript.map(|shown| entrant.name.into_iter().fold(shown, |it, name| it.named(name)));
                Err(Error::Failed { what: entrant.title.clone(), cause }.showing(transcript.as_ref()))
            }
            observed => Ok(observed.measured),
        }
    }

    fn shell(&self) -> Result<Vec<String>, Error> {
        template::split(self.shell.unwrap_or("sh")).map_err(Error::Setting)
    }

    fn words(&self, entrant: &Entrant, values: Values) -> Result<Vec<String>, Error> {
        if self.shell.is_some() {
            return Ok(template::fill_script(&self.shell()?, entrant.command, values));
        }
        let named = |cause: String| {
            let quoted = format!("{:?}", entrant.command);
            entrant.name.into_iter().fold(cause, |cause, name| cause.replace(&quoted, &format!("{name:?}")))
        };
        let words = template::split(entrant.command).map_err(|cause| Error::Setting(named(cause)))?;
        Ok(template::fill_words(&words, values))
    }

    fn script(&self, what: &str, script: Option<&str>, values: Values, stop: &AtomicBool) -> Result<(), Error> {
        let Some(script) = script else { return Ok(()) };
        let words = template::fill_script(&self.shell()?, script, values);
        let fault = Launch { words, may_leave_children: true, ..Launch::default() }.fault("it", stop)?;
        fault.map_or(Ok(()), |fault| Err(Error::failed(what, &fault)))
    }
}
