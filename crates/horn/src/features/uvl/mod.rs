//! The Universal Variability Language, at its Boolean level with group cardinalities and imports.

mod lines;
mod syntax;

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use palo_files::{Error, Source};

use self::{
    lines::{Line, Lines, Token},
    syntax::{Tokens, Written},
};
use super::{Constraint, Feature, Group, Model, Place};
use crate::LONGEST_THEORY;

const SECTIONS: [&str; 5] = ["namespace", "include", "imports", "features", "constraints"];
/// The longest chain of imports, and the most that may be read in all.
const DEEPEST_IMPORT: usize = 64;
const MOST_IMPORTS: usize = 10_000;

/// Whether a text begins as UVL does.
pub(super) fn begins(text: &str) -> bool {
    let word = text.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
    text.starts_with("//") || text.starts_with("/*") || SECTIONS[..4].iter().any(|it| it.eq_ignore_ascii_case(word))
}

pub(super) fn read(file: &str, text: &str) -> Result<Model, Error> {
    let mut importers = Importers { chain: Path::new(file).canonicalize().into_iter().collect(), imports: 0 };
    UvlParser::read(file, text, &mut importers)
}

struct Importers {
    /// The files that are being read, the outermost first.
    chain: Vec<PathBuf>,
    imports: usize,
}

/// A line of the tree that may still get lines below it.
#[derive(Clone, Copy)]
enum Node {
    Feature(usize),
    Group(usize),
}

struct UvlParser<'a> {
    text: &'a str,
    model: Model,
    section: &'static str,
    /// By alias. A model is taken out when its root is put in the tree.
    imports: HashMap<String, Option<Model>>,
    /// Each with its indent.
    open: Vec<(usize, Node)>,
}

impl<'a> UvlParser<'a> {
    fn read(file: &str, text: &'a str, importers: &mut Importers) -> Result<Model, Error> {
        let mut parser =
            Self { text, model: Model::of_file(file), section: "", imports: HashMap::default(), open: Vec::new() };
        let mut lines = Lines::new(text);
        while let Some(line) = lines.next_line().map_err(|cause| Error::new(file, cause).at(lines.number))? {
            let fault = |cause| Error::new(file, cause).at(line.number);
            match parser.take(&line).map_err(fault)? {
                Some((alias, path)) => _ = parser.imports.insert(alias, Some(importers.import(&path, fault)?)),
                None => continue,
            }
        }
        let model = parser.model;
        match model.groups.iter().find(|group| group.members.is_empty()) {
            Some(group) => Err(model.fault(group.place, "this group has no feature indented below it")),
            None => Ok(model),
        }
    }

    /// Takes in a line. One that imports gives its alias and its file.
    fn take(&mut self, line: &Line) -> Result<Option<(String, PathBuf)>, String> {
        let (mut tokens, place) =
            (Tokens { text: self.text, rest: &line.tokens }, Place { file: 0, line: line.number });
        let is_keyword = |it: &&str| matches!(line.tokens[0].0, Token::Word(word) if word.eq_ignore_ascii_case(it));
        let may_be_heading = line.indent == 0 || self.section.is_empty();
        match (SECTIONS.into_iter().find(is_keyword).filter(|_| may_be_heading), self.section) {
            (Some(section), _) => {
                self.section = section;
                tokens.takes_word(section);
                return if section == "namespace" { Ok(None) } else { tokens.end().map(|()| None) };
            }
            _ if may_be_heading => return Err(tokens.expected("an indented line, or a section such as features")),
            // A level that is declared and never used does no harm.
            (None, "include") => return Ok(None),
            (None, "imports") => {
                let name = tokens.reference()?;
                let alias = if tokens.takes_word("as") { tokens.reference()? } else { name.clone() }.join(".");
                if self.imports.contains_key(&alias) {
                    return Err(format!("{alias:?} is imported twice; give one another name with `as`"));
                }
                let path = Path::new(&self.model.files[0]).with_file_name(name.join("/") + ".uvl");
                return tokens.end().map(|()| Some((alias, path)));
            }
            (None, "features") => self.grow_tree(&mut tokens, line.indent, place)?,
            (None, "constraints") => self.constrain(tokens.constraint()?, place),
            (None, _) => return Err(tokens.expected("a section such as features")),
        }
        tokens.end().map(|()| None)
    }

    fn constrain(&mut self, (formula, text): Written, place: Place) {
        self.model.constraints.push(Constraint { formula, prefix: String::new(), text, place });
    }

    fn grow_tree(&mut self, tokens: &mut Tokens, indent: usize, place: Place) -> Result<(), String> {
        let sibling = std::iter::from_fn(|| self.open.pop_if(|(outer, _)| *outer >= indent)).last();
        if sibling.is_some_and(|(its, _)| its != indent) {
            return Err("this line's indent matches none above it".into());
        }
        let node = match self.open.last() {
            Some(&(_, Node::Feature(parent))) => Node::Group(self.model.add_group(parent, tokens.group()?, place)),
            above => {
                let group = if let Some(&(_, Node::Group(group))) = above { Some(group) } else { None };
                let (names, constraints) = tokens.feature()?;
                constraints.into_iter().for_each(|constraint| self.constrain(constraint, place));
                let number = self.model.add(Feature { name: names.join("."), place }, group)?;
                if let [alias @ .., root] = &names[..]
                    && !alias.is_empty()
                {
                    self.graft(&alias.join("."), root)?;
                }
                Node::Feature(number)
            }
        };
        self.open.push((indent, node));
        Ok(())
    }

    /// Makes the latest feature the root of an imported model, whose names get the alias before them.
    fn graft(&mut self, alias: &str, root: &str) -> Result<(), String> {
        let import = self.imports.get_mut(alias).ok_or(format!("nothing is imported as {alias:?}"))?;
        let part =
            import.take().ok_or(format!("{alias:?} is already in the tree; import it again under another name"))?;
        if part.features.first().is_none_or(|feature| feature.name != root) {
            return Err(format!("{root:?} is not the root of {}, and only that can be put in the tree", part.files[0]));
        }
        let model = &mut self.model;
        let (features, files) = (model.features.len() - 1, model.files.len());
        if features + part.features.len() > super::MOST_FEATURES {
            return Err(format!("there are more than {} features", super::MOST_FEATURES));
        }
        let moved = |place: Place| Place { file: place.file + files, ..place };
        let feature = |it: Feature| Feature { name: format!("{alias}.{}", it.name), place: moved(it.place) };
        let group = |it: Group| {
            let members = it.members.iter().map(|member| member + features).collect();
            Group { parent: it.parent + features, members, place: moved(it.place), ..it }
        };
        let constraint =
            |it: Constraint| Constraint { prefix: format!("{alias}.{}", it.prefix), place: moved(it.place), ..it };
        model.files.extend(part.files);
        model.features.extend(part.features.into_iter().skip(1).map(feature));
        model.groups.extend(part.groups.into_iter().map(group));
        model.constraints.extend(part.constraints.into_iter().map(constraint));
        Ok(())
    }
}

impl Importers {
    /// `fault` puts an error at the line that imports.
    fn import(&mut self, path: &Path, fault: impl Fn(String) -> Error) -> Result<Model, Error> {
        let real = path.canonicalize().map_err(|cause| fault(format!("cannot import {}: {cause}", path.display())))?;
        self.imports += 1;
        if self.chain.contains(&real) {
            return Err(fault(format!("the import of {} is cyclic: that file leads to this one", path.display())));
        } else if self.chain.len() > DEEPEST_IMPORT || self.imports > MOST_IMPORTS {
            return Err(fault(format!(
                "imports go more than {DEEPEST_IMPORT} deep, or number more than {MOST_IMPORTS}"
            )));
        }
        self.chain.push(real);
        let model =
            UvlParser::read(&path.display().to_string(), &Source::open(path)?.read_text(LONGEST_THEORY)?, self)?;
        self.chain.pop();
        Ok(model)
    }
}
