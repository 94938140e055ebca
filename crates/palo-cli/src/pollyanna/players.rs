//! What is played, and by whom.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use palo_files::{Source, printable};
use pollyanna::{
    Assumptions, BIN_PACKING, Chooser, Declared, Domain, Heuristic, Outline, PlayerFile, Policy, Ranges, Sampled,
    Theory,
    hearts::{self, Hearts, Variant},
    jobshop::{self, JobShop},
};
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, to_stderr};

#[derive(clap::Args)]
#[command(next_help_heading = "The game")]
pub struct SettingArgs {
    /// What is decided [default: the player's or the theory's, or else hearts]
    #[arg(long, value_enum, ignore_case = true)]
    domain: Option<DomainName>,
    /// An edited theory, or one that declares a domain of its own; `palo pollyanna theory` prints the bundled one. A learned player keeps its own
    #[arg(long, value_name = "FILE")]
    pub theory: Option<PathBuf>,
    /// The rules of hearts [default: the player's or the examples', or else standard for `play` and paper elsewhere]
    #[arg(long, value_enum, ignore_case = true)]
    rules: Option<Rules>,
    /// How many play the paper's hearts, from 2 to 4 [default: 4]
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// How many cards each is dealt [default: 13]
    #[arg(long, value_name = "N")]
    cards: Option<usize>,
    /// What counts against a player [default: hearts]
    #[arg(long, value_enum, ignore_case = true)]
    scoring: Option<Scoring>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DomainName {
    Hearts,
    Jobshop,
    #[value(alias = "bin-packing")]
    Binpacking,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rules {
    /// Passing, the two of clubs leads, hearts must be broken, the queen counts 13, and the moon
    Standard,
    /// The game of Ellman's paper: no passing, any lead, and no moon
    Paper,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scoring {
    /// A point for each heart
    Hearts,
    /// Also 13 for the queen of spades
    Queen,
    /// A point for each trick
    Tricks,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Setting {
    Hearts(Variant),
    Jobshop,
    /// The theory says it all.
    Declared,
}

pub enum World {
    Hearts(Hearts),
    JobShop(JobShop),
    Declared(Declared),
}

/// Calls a function that is generic over how examples are read, with the domain as its first argument.
macro_rules! in_world {
    ($world:expr, $function:ident($($argument:expr),*)) => {
        match $world {
            super::players::World::Hearts(domain) => $function(domain, $($argument),*),
            super::players::World::JobShop(domain) => $function(domain, $($argument),*),
            super::players::World::Declared(domain) => $function(domain, $($argument),*),
        }
    };
}
pub(super) use in_world;

/// The same for a function that needs a domain which can be simulated.
macro_rules! in_simulation {
    ($world:expr, $function:ident($($argument:expr),*)) => {
        match $world {
            super::players::World::Hearts(domain) => $function(domain, $($argument),*),
            super::players::World::JobShop(domain) => $function(domain, $($argument),*),
            super::players::World::Declared(_) => Err(super::players::no_simulator()),
        }
    };
}
pub(super) use in_simulation;

/// A theory may be so long.
const LARGEST_THEORY: u64 = 1 << 20;
const WITHOUT_SIMULATOR: &str = "use learn, explain, rules and choose, on examples, with root or a learned player";

pub fn no_simulator() -> Failure {
    Failure::input(format_args!("a domain that is only text has no simulator and no teachers; {WITHOUT_SIMULATOR}"))
}

/// Refuses a theory whose facts no episode would give.
pub fn check_simulated(theory: &Theory) -> Result<(), Failure> {
    theory.first_given_fact().map_or(Ok(()), |fact| {
        Err(Failure::input(format_args!("only examples give {fact}, so it cannot be simulated; {WITHOUT_SIMULATOR}")))
    })
}

impl SettingArgs {
    /// The game that the options ask for. What they leave open is taken from `player`, if that is a file.
    pub fn world(&self, player: Option<&str>) -> Result<World, Failure> {
        self.world_or(player, None)
    }

    /// The same, but what is still open is taken from the first of these examples, if they are a file that says.
    pub fn world_of(&self, player: Option<&str>, examples: Option<&Path>) -> Result<World, Failure> {
        self.world_or(player, examples.and_then(recorded_variant))
    }

    /// The game to sit down to: that of the choices saved so far, or else the standard one.
    pub fn world_to_play(&self, player: &str, saved: Option<&Path>) -> Result<World, Failure> {
        // A theory that was edited for the paper's game cannot pass.
        let unsaved = self.theory.is_none().then_some(Variant::STANDARD);
        self.world_or(Some(player), saved.and_then(recorded_variant).or(unsaved))
    }

    fn world_or(&self, player: Option<&str>, variant: Option<Variant>) -> Result<World, Failure> {
        let stored = player.map(stored).transpose()?.flatten();
        let given = self.theory.as_deref().map(read_theory).transpose()?;
        let implied = given.as_ref().and_then(|(_, text)| Setting::implied_by(&Outline::of(text)));
        let setting =
            self.setting(stored.as_ref().map(|it| it.setting).or(implied).or(variant.map(Setting::Hearts)))?;
        let theory = |bundled: &str| match (&given, &stored) {
            (Some((name, text)), _) => Source::from_bytes(name, text.clone()),
            (None, Some(file)) => Source::from_bytes("the player's theory", file.theory.clone()),
            (None, None) => Source::from_bytes("the bundled theory", bundled),
        };
        Ok(match setting {
            Setting::Hearts(variant) => {
                let read = |variant| Hearts::with_theory(variant, theory(hearts::bundled_theory(variant)));
                World::Hearts(read(variant).map_err(|fault| match read(Variant::STANDARD) {
                    Ok(_) => Failure::input(format_args!("{fault}; that theory is for --rules standard")),
                    Err(_) => fault.into(),
                })?)
            }
            Setting::Jobshop => World::JobShop(JobShop::with_theory(theory(jobshop::THEORY))?),
            Setting::Declared => World::Declared(Declared::new(theory(BIN_PACKING))?),
        })
    }

    fn setting(&self, stored: Option<Setting>) -> Result<Setting, Failure> {
        let is_varied = self.players.or(self.cards).is_some() || self.scoring.is_some();
        let not_hearts = |setting| match is_varied || self.rules.is_some() {
            true => Err(Failure::input("--rules, --players, --cards and --scoring are only for hearts")),
            false => Ok(setting),
        };
        let variant = match (self.domain, stored) {
            (Some(DomainName::Jobshop), _) | (None, Some(Setting::Jobshop)) => return not_hearts(Setting::Jobshop),
            (Some(DomainName::Binpacking), _) | (None, Some(Setting::Declared)) => {
                return not_hearts(Setting::Declared);
            }
            _ if self.rules == Some(Rules::Standard) => {
                let misplaced = || Failure::input("--players, --cards and --scoring are only for --rules paper");
                return if is_varied { Err(misplaced()) } else { Ok(Setting::Hearts(Variant::STANDARD)) };
            }
            (_, Some(standard @ Setting::Hearts(Variant::STANDARD))) if self.rules.is_none() && !is_varied => {
                return Ok(standard);
            }
            (_, Some(Setting::Hearts(variant))) if !variant.is_standard() => variant,
            _ => Variant::default(),
        };
        let scoring = self.scoring.map_or(variant.scoring(), |scoring| match scoring {
            Scoring::Hearts => hearts::Scoring::Hearts,
            Scoring::Queen => hearts::Scoring::Queen,
            Scoring::Tricks => hearts::Scoring::Tricks,
        });
        let (players, cards) = (self.players.unwrap_or(variant.players()), self.cards.unwrap_or(variant.cards()));
        Variant::new(players, cards, scoring).map(Setting::Hearts).map_err(Failure::input)
    }
}

impl Setting {
    /// The domain that a theory is plainly written for, unless that is hearts, whose variant it does not tell.
    fn implied_by(Outline { sorts, option_sort }: &Outline) -> Option<Self> {
        match option_sort.as_ref().filter(|sort| !sorts.contains(sort)).map(String::as_str) {
            Some("card") => None,
            Some("job") => Some(Self::Jobshop),
            _ => (!sorts.is_empty() || option_sort.is_some()).then_some(Self::Declared),
        }
    }
}

impl World {
    pub fn setting(&self) -> Setting {
        match self {
            Self::Hearts(hearts) => Setting::Hearts(hearts.variant()),
            Self::JobShop(_) => Setting::Jobshop,
            Self::Declared(_) => Setting::Declared,
        }
    }

    pub fn theory(&self) -> &Theory {
        match self {
            Self::Hearts(hearts) => hearts.theory(),
            Self::JobShop(shop) => shop.theory(),
            Self::Declared(declared) => declared.theory(),
        }
    }

    /// The root or a stored player, with more assumptions, and the theory to replay it on.
    pub fn derived(&self, name: &str, assume: &AssumeArgs) -> Result<(Theory, Heuristic), Failure> {
        let (theory, mut heuristic) = match stored(name)? {
            None if name.eq_ignore_ascii_case("root") => (self.theory().clone(), Heuristic::default()),
            None => return Err(Failure::input(format_args!("{name} is not root, nor a player that was learned here"))),
            Some(file) if file.setting != self.setting() => {
                return Err(Failure::input(format_args!("{name} was learned for another domain or variant")));
            }
            Some(file) if file.theory != self.theory().text() => {
                let name = &printable(name);
                let own = self.theory().sibling(Source::from_bytes(name, file.theory))?;
                if !own.reads_like(self.theory()) {
                    return Err(Failure::input(format_args!("{name} was learned with a theory that has other facts")));
                }
                to_stderr(format_args!("note: {name} keeps the theory that it was learned with, and root has another"));
                (own, file.heuristic)
            }
            Some(file) => (self.theory().clone(), file.heuristic),
        };
        heuristic.assumptions = [&heuristic.assumptions[..], &assume.all()[..]].concat().into();
        Ok((theory, heuristic))
    }

    /// Any player at all, in this world's `domain`.
    pub fn policy<'a, D: Domain>(
        &self,
        domain: &'a D,
        name: &str,
        style: &StyleArgs,
    ) -> Result<Box<Policy<'a, D::Position>>, Failure> {
        if let Some(teacher) = D::teacher(name) {
            let is_styled = style.sample.is_some() || !style.assume.all().is_empty();
            let misplaced = || Failure::input(format_args!("{name} has no theory, so it cannot --assume or --sample"));
            return if is_styled { Err(misplaced()) } else { Ok(Box::new(teacher)) };
        }
        let (theory, heuristic) = self.derived(name, &style.assume)?;
        check_simulated(&theory)?;
        let chooser = Chooser::new(&theory, &heuristic)?;
        let Some(playouts) = style.sample else {
            return Ok(Box::new(move |position, _| chooser.choose(&domain.view(position))));
        };
        let model = style.model.as_ref().map(|name| self.derived(name, &AssumeArgs::default())).transpose()?;
        let sampled = Sampled::new(domain, chooser, playouts, model.as_ref().map(|(_, model)| &model.assumptions))?;
        Ok(Box::new(move |position, rng| sampled.choose(position, rng)))
    }
}

#[derive(clap::Args, Default)]
pub struct AssumeArgs {
    /// More assumptions, such as 'future := 0; shown := 0'; may be repeated
    #[arg(long, value_name = "ASSUMPTIONS")]
    assume: Vec<Assumptions>,
}

impl AssumeArgs {
    pub fn all(&self) -> Assumptions {
        self.assume.iter().flat_map(|some| some.iter().cloned()).collect::<Vec<_>>().into()
    }
}

#[derive(clap::Args, Default)]
pub struct StyleArgs {
    #[command(flatten)]
    pub assume: AssumeArgs,
    /// Also play each decision out about so many times, with a simpler theory making the later choices
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    pub sample: Option<u32>,
    /// The learned player whose assumptions make that simpler theory
    #[arg(long, value_name = "PLAYER", requires = "sample")]
    model: Option<String>,
}

/// The variant of the first example in a file. Any fault is left for the reader to report, and a pipe is left unread.
fn recorded_variant(examples: &Path) -> Option<Variant> {
    let source = Source::open(Some(examples).filter(|path| path.is_file())?).ok()?;
    let mut lines = palo_files::Lines::open(source, 1 << 20).ok()?;
    loop {
        if let Ok(fields) = serde_json::from_str(lines.next_line().ok()??) {
            return Some(hearts::recorded_variant(&fields).ok()?.unwrap_or_default());
        }
    }
}

/// A theory's name and text. It is read once, as it may be a pipe.
fn read_theory(path: &Path) -> Result<(String, String), Failure> {
    let source = Source::open(path)?;
    Ok((source.name().to_owned(), source.read_text(LARGEST_THEORY)?))
}

/// The ranges of the declared facts in the examples that a player was learned from.
pub fn ranges_of(player: &str) -> Result<Ranges, Failure> {
    Ok(stored(player)?.map(|file| file.ranges).unwrap_or_default())
}

pub fn is_teacher(name: &str) -> bool {
    Hearts::teacher(name).is_some() || JobShop::teacher(name).is_some()
}

/// The file that a player's name stands for, unless it is a built-in one.
fn stored(name: &str) -> Result<Option<PlayerFile<Setting>>, Failure> {
    if name.eq_ignore_ascii_case("root") || is_teacher(name) {
        return Ok(None);
    } else if !Path::new(name).exists() {
        let teachers = Hearts::TEACHERS.iter().map(|it| it.0).chain(JobShop::TEACHERS.iter().map(|it| it.0));
        let teachers = teachers.filter(|name| *name != "random").collect::<Vec<_>>().join(", ");
        return Err(Failure::input(format_args!("{name} is no file, nor one of root, random, {teachers}")));
    }
    Ok(Some(PlayerFile::read(Source::open(name)?)?))
}
