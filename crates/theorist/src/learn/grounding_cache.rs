//! Turns examples into problems for the climber, and compiles each distinct one only once.
//!
//! A [`GroundExample`] holds all that its mark depends on but the order. So two examples that ground alike have the
//! same mark under every order, and can share one [`CompiledExample`].

use std::sync::Arc;

use foldhash::HashMap;
use palo_files::{Entries, Error};

use super::{
    compiled::{CompiledExample, Example},
    examples::{self, ExampleReader, Labelled},
    ground_example::{ExampleGrounder, GroundExample},
};
use crate::{Limit, Semantics, Theory};

/// The cache stops growing when the sizes of its ground examples add up to this.
const MEMORY: usize = 1 << 21;

/// Grounds and compiles examples, and remembers the results.
pub(super) struct GroundingCache {
    semantics: Semantics,
    grounder: ExampleGrounder,
    known: HashMap<GroundExample, Arc<CompiledExample>>,
    known_size: usize,
    /// The first example whose query has a predicate that the theory never mentions: its line, and the predicate.
    pub stray: Option<(u64, String)>,
}

impl GroundingCache {
    /// The climber knows each default of the theory by its place in `defaults`.
    pub fn new(theory: &Theory, defaults: &[String], semantics: Semantics) -> Self {
        let items: HashMap<&String, u32> = defaults.iter().zip(0..).collect();
        let grounder = ExampleGrounder::new(theory.defaults().iter().map(|name| items[name]).collect());
        Self { semantics, grounder, known: HashMap::default(), known_size: 0, stray: None }
    }

    /// The problem that an example of `examples` is.
    pub fn problem(&mut self, examples: &ExampleReader, example: Labelled) -> Result<Example, Error> {
        let (theory, file) = (&examples.theory, examples.file());
        if self.stray.is_none() {
            self.stray = theory.unmentioned_in(&example.query).into_iter().next().map(|name| (example.line, name));
        }
        let compiled = self.compile(theory, &example).map_err(|limit| Error::new(file, limit).at(example.line))?;
        Ok(Example { text: example.text, compiled: compiled.into() })
    }

    /// Grounds an example that a state remembered, or says why it cannot.
    pub fn ground_again(&mut self, theory: &mut Theory, stored: &Example) -> Result<(), String> {
        let read = examples::read(&mut theory.vocabulary, &stored.text, 1).map_err(|fault| fault.cause)?;
        let compiled = self.compile(theory, read.first().ok_or("it is empty")?).map_err(|limit| limit.to_string())?;
        stored.compiled.get_or_init(|| compiled);
        Ok(())
    }

    fn compile(&mut self, theory: &Theory, example: &Labelled) -> Result<Arc<CompiledExample>, Limit> {
        let ground = self.grounder.ground(theory, example)?;
        if let Some(compiled) = self.known.get(&ground) {
            return Ok(Arc::clone(compiled));
        }
        let compiled = Arc::new(CompiledExample::new(ground.clone(), self.semantics)?);
        if self.known_size + ground.size() <= MEMORY {
            self.known_size += ground.size();
            self.known.insert(ground, Arc::clone(&compiled));
        }
        Ok(compiled)
    }
}
