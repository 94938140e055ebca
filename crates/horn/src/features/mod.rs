//! Feature models as their authors write them: a tree of features, and constraints across it.

mod encode;
mod formula;
mod uvl;
mod xml;

use palo_files::Error;

use self::formula::Formula;
use crate::Theory;

/// The most features in a model, with all that it imports.
pub const MOST_FEATURES: usize = 1_000_000;
/// The deepest that a constraint's operators may nest. A run of `&` or of `|` is one level.
pub const DEEPEST_CONSTRAINT: usize = 300;

/// Reads UVL or FeatureIDE's XML. There is no answer if the text begins like neither.
pub(crate) fn parse(file: &str, text: &str) -> Option<Result<Theory, Error>> {
    let model = match text.trim_start_matches('\u{feff}').trim_start() {
        top if top.starts_with('<') => xml::read(file, text),
        top if uvl::begins(top) => uvl::read(file, text),
        _ => return None,
    };
    Some(model.and_then(encode::theory))
}

/// The root is the first feature.
#[derive(Clone, Default)]
struct Model {
    /// The model's own file, and then those that it imports.
    files: Vec<String>,
    features: Vec<Feature>,
    groups: Vec<Group>,
    constraints: Vec<Constraint>,
}

#[derive(Clone, Copy)]
struct Place {
    /// One of [`Model::files`].
    file: usize,
    line: u64,
}

#[derive(Clone)]
struct Feature {
    name: String,
    place: Place,
}

/// Some children of one feature.
#[derive(Clone)]
struct Group {
    parent: usize,
    kind: Kind,
    members: Vec<usize>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Mandatory,
    /// The parent needs at least and at most so many of the members.
    Between(usize, usize),
}

impl Kind {
    const OPTIONAL: Self = Self::Between(0, usize::MAX);
    const OR: Self = Self::Between(1, usize::MAX);
    const ALTERNATIVE: Self = Self::Between(1, 1);
}

#[derive(Clone)]
struct Constraint {
    formula: Formula,
    /// What stands before each name in the formula, as the aliases of the imports that it came through.
    prefix: String,
    text: String,
    place: Place,
}

impl Model {
    fn of_file(file: &str) -> Self {
        Self { files: vec![file.to_owned()], ..Self::default() }
    }

    /// Adds a feature, as a member of a group unless it is the root, and gives its number.
    fn add(&mut self, feature: Feature, group: Option<usize>) -> Result<usize, String> {
        let number = self.features.len();
        match group {
            _ if number == MOST_FEATURES => return Err(format!("there are more than {MOST_FEATURES} features")),
            Some(group) => self.groups[group].members.push(number),
            None if number > 0 => return Err(format!("{:?} is a second root, and a model has one", feature.name)),
            None => {}
        }
        self.features.push(feature);
        Ok(number)
    }

    fn add_group(&mut self, parent: usize, kind: Kind, place: Place) -> usize {
        self.groups.push(Group { parent, kind, members: Vec::new(), place });
        self.groups.len() - 1
    }

    fn fault(&self, place: Place, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.files[place.file], cause).at(place.line)
    }
}
