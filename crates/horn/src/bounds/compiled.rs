//! A theory with its bounds and their certificate, and the file that holds them.

use palo_core::{Certificate, Outcome};
use palo_files::{Error, Format, Source};
use serde::{Deserialize, Serialize};

use super::{
    Bracket,
    parts::{Index, Lemmas, Parts},
};
use crate::{Cascade, Fallback, LONGEST_THEORY, Theory, Unsatisfiable, theory::Outline};

const FORMAT: Format = Format { name: "palo horn compiled theory", version: 1 };

/// The pair ⟨S, W⟩.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    /// The literal that S keeps of each clause that is not Horn.
    pub strengthening: Index,
    /// The clauses that W has besides the theory's Horn clauses.
    pub weakening: Lemmas,
}

/// The share of queries that bounds settle, on queries that were held out of all learning.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// The figure to quote.
    pub low: f64,
    /// The observed share, if any query was held out.
    pub estimate: Option<f64>,
    /// The most that it can be.
    pub high: f64,
    /// The chance that the interval holds the share. It has a risk of its own, on top of δ.
    pub confidence: f64,
    /// The queries behind it.
    pub problems: u64,
}

/// The certificate of a pair of bounds. Each of the two climbs has half of ε and half of δ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// A gain in coverage that is too small to care about.
    pub epsilon: f64,
    /// The chance that either climb's claim is false.
    pub delta: f64,
    /// The share of queries that the pair settles.
    pub coverage: Coverage,
    /// The climb of S, by τ⁺, τ⁻ and leaps.
    pub strengthening: Certificate<Index>,
    /// The climb of W, by leaps. Its halt says that no Horn weakening, of any size, covers more than its ε more.
    pub weakening: Certificate<Lemmas>,
}

impl Proof {
    /// A local optimum if both climbs have halted, and otherwise improved if either has taken a step.
    pub fn outcome(&self) -> Outcome {
        Certificate::all_of(&self.strengthening, &self.weakening).outcome()
    }
}

/// A satisfiable theory with bounds S ⊨ Σ ⊨ W.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(super) theory: Theory,
    pub(super) learned: Learned,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Learned {
    pub bounds: Bounds,
    /// Whether most of the queries that the bounds left open were entailed.
    pub guess: bool,
    pub coverage: Coverage,
    pub certificate: Option<Proof>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    dimacs: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    outline: Option<Outline>,
    learned: Learned,
}

impl Compiled {
    /// The theory itself.
    pub fn theory(&self) -> &Theory {
        &self.theory
    }

    /// What describes S and W.
    pub fn bounds(&self) -> &Bounds {
        &self.learned.bounds
    }

    /// The share of queries that they settle.
    pub fn coverage(&self) -> Coverage {
        self.learned.coverage
    }

    /// What is proven of the climb to them. A best guess has no such proof, though its answers are as exact.
    pub fn certificate(&self) -> Option<&Proof> {
        self.learned.certificate.as_ref()
    }

    /// S, with the theory's names.
    pub fn strengthening(&self) -> Theory {
        self.theory.with_clauses(Parts::of(self.theory.clauses()).strengthening(&self.bounds().strengthening))
    }

    /// W, with the theory's names.
    pub fn weakening(&self) -> Theory {
        self.theory.with_clauses(Parts::of(self.theory.clauses()).weakening(&self.bounds().weakening))
    }

    /// Answers by Figure 3.
    pub fn bracket(&self, fallback: Fallback) -> Bracket<'_> {
        let (parts, bounds) = (Parts::of(self.theory.clauses()), self.bounds());
        let strengthening = parts.prover(&parts.strengthening(&bounds.strengthening));
        let weakening = parts.prover(&parts.weakening(&bounds.weakening));
        Bracket { theory: &self.theory, strengthening, weakening, fallback, guess: self.learned.guess, solver: None }
    }

    /// A cascade that knows the clauses of W from the start.
    pub fn cascade(&self) -> Result<Cascade, Unsatisfiable> {
        let mut clauses = self.theory.clauses().clone();
        clauses.extend(&self.bounds().weakening);
        Cascade::new(&Theory::new(clauses))
    }

    /// The text to store.
    pub fn to_text(&self) -> String {
        let (dimacs, outline) = (self.theory.to_dimacs(), self.theory.outline().cloned());
        FORMAT.seal(&Stored { dimacs, outline, learned: self.learned.clone() })
    }

    /// Reads a stored one. One that is damaged, or of another version, is refused.
    pub fn read(source: Source) -> Result<Self, Error> {
        let file = source.name().to_owned();
        let Stored { dimacs, outline, learned } = FORMAT.open(source)?;
        let fits = |it: &Theory| Parts::of(it.clauses()).fit(&learned.bounds.strengthening, &learned.bounds.weakening);
        let theory = Theory::parse(&file, &dimacs)?.with_outline(outline).filter(fits);
        let theory = theory.ok_or_else(|| Error::new(file, "it is damaged: its bounds do not fit its theory"))?;
        Ok(Self { theory, learned })
    }
}

/// A file that questions can be put to.
#[derive(Clone, Debug)]
pub enum Input {
    /// DIMACS CNF, or a feature model.
    Plain(Theory),
    /// What [`Compiled::to_text`] wrote.
    Compiled(Box<Compiled>),
}

impl Input {
    /// Tells the two kinds apart by their content.
    pub fn read(source: Source) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), source.read_text(LONGEST_THEORY)?);
        if text.trim_start().starts_with('{') {
            Compiled::read(Source::from_bytes(file, text)).map(Box::new).map(Self::Compiled)
        } else {
            Theory::parse(&file, &text).map(Self::Plain)
        }
    }

    /// The theory, with or without bounds.
    pub fn theory(&self) -> &Theory {
        match self {
            Self::Plain(theory) => theory,
            Self::Compiled(compiled) => compiled.theory(),
        }
    }

    /// A cascade that begins with all that the file knows.
    pub fn cascade(&self) -> Result<Cascade, Unsatisfiable> {
        match self {
            Self::Plain(theory) => Cascade::new(theory),
            Self::Compiled(compiled) => compiled.cascade(),
        }
    }
}
