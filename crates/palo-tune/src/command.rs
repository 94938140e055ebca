//! A space's configurations as the candidates of a real command.

use palo_run::{Candidates, Request, template};

use crate::{Configuration, Run, Space};

pub(crate) type Runner<'a> = palo_run::Runner<'a, Space>;

impl Space {
    /// A configuration's switches as a shell would take them.
    pub fn spell(&self, configuration: &Configuration) -> String {
        template::quoted(&self.switches(configuration))
    }
}

impl Candidates for Space {
    type Candidate = Configuration;

    fn names(&self) -> impl Iterator<Item = &str> {
        self.names()
    }

    fn words(&self, configuration: &Configuration, name: &str) -> Option<Vec<String>> {
        self.words_for(configuration, name)
    }

    fn is_default(&self, configuration: &Configuration) -> bool {
        configuration == self.default()
    }

    fn fingerprint(&self, configuration: &Configuration) -> u64 {
        configuration.fingerprint()
    }

    fn switches(&self, configuration: &Configuration) -> Vec<String> {
        self.switches(configuration)
    }

    fn switch_line(&self, configuration: &Configuration) -> String {
        self.switch_line(configuration)
    }

    fn lacks_value(&self, configuration: &Configuration, name: &str) -> bool {
        self.lacks_value(configuration, name)
    }
}

impl<'a> From<&'a Run> for Request<'a, Configuration> {
    fn from(run: &'a Run) -> Self {
        Self { id: run.id, candidate: &run.configuration, instance: run.instance, seed: run.seed, cutoff: run.cutoff }
    }
}
