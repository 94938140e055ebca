//! Following the directives that load other files.

use std::path::{Component, Path, PathBuf};

use palo_files::{Encoding, Error, Source};
use palo_logic::{Functor, Reader, Term};

use super::{
    File, LARGEST_FILE, Load, Spot,
    declarations::indicators,
    libraries,
    load::{Context, Loader, Refusal},
    loaded_files::{listed, path_of},
    modules::{Import, Selection, USER},
};

/// Files may load each other to this depth.
const DEEPEST_LOAD: usize = 200;

/// What a directive does with the files that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LoadKind {
    /// It loads them, even if they are loaded or being loaded.
    Again,
    Once,
    Reexport,
    /// It imports no operators.
    OnDemand,
    Include,
}

impl Loader {
    /// Loads the files that the user named. One that another of them loads is read where that happens.
    pub(super) fn load_named(&mut self, sources: impl IntoIterator<Item = Source>) -> Result<(), Error> {
        for source in sources {
            let (name, number) = (source.name().to_owned(), self.text.files.len() as u32);
            if *self.paths.entry(identity(name.as_ref())).or_insert(number) == number || !Path::new(&name).exists() {
                let text = self.text.encoding.read(source, LARGEST_FILE)?;
                self.text.files.push(File { is_named: true, ..File::new(name, text, self.text.encoding) });
            }
        }
        let (count, mut is_loaded) = (self.text.files.len(), vec![false; self.text.files.len()]);
        for file in (0..count as u32).filter(|_| count > 1) {
            self.named_in(file).into_iter().for_each(|loaded| is_loaded[loaded as usize] = true);
        }
        let mut files: Vec<_> = (0..count).collect();
        files.sort_by_key(|&file| is_loaded[file]);
        for file in files {
            if !self.text.files[file].is_read {
                self.text.roots.push(file as u32);
                self.load(file as u32, false)?;
            }
            self.import(self.text.files[file].module, LoadKind::Once, Selection::Except(Vec::new()), true);
        }
        Ok(())
    }

    /// The named files that a file's directives seem to load, by a look at the lines that begin one.
    fn named_in(&self, file: u32) -> Vec<u32> {
        let (text, operators) = (&self.text.files[file as usize].text, &self.modules.all[USER].operators);
        let (mut symbols, mut found, mut start) = (self.symbols.clone(), Vec::new(), 0);
        for line in text.split_inclusive(['\n', '\r']) {
            start += line.len();
            if [":-", "?-"].iter().any(|neck| line.trim_start().starts_with(neck))
                && let Ok(Some(sentence)) =
                    Reader::new(&text[start - line.len()..text.floor_char_boundary(start + 4096)])
                        .next_sentence(&mut symbols, operators)
                && let [goal] = sentence.term.args()
                && let Some((_, wanted, _)) = way(goal, goal.functor().map_or("", |it| symbols.name(it.name)))
            {
                let names = listed(wanted).iter().filter_map(|name| path_of(name, &symbols));
                found.extend(names.filter_map(|name| self.paths.get(&identity(&self.locate(&name, file)?))));
            }
        }
        found
    }

    fn load(&mut self, file: u32, is_included: bool) -> Result<(), Error> {
        let outer = self.context;
        self.context = Context { home: if is_included { outer.home } else { file }, ..outer };
        self.read_file(file)?;
        self.context = if is_included { Context { home: outer.home, ..self.context } } else { outer };
        Ok(())
    }

    /// Obeys a goal that loads files, and says whether it is one and all of them are accounted for.
    pub(super) fn loads(&mut self, goal: &Term, spot: Spot, is_whole: bool) -> Result<bool, Refusal> {
        let Some((way, wanted, list)) = way(goal, self.name_of(goal)) else { return Ok(false) };
        let (selection, with_operators) = self.selection(list);
        let (mut load, mut is_known) = (Load { span: spot.span, files: Vec::new(), is_alone: is_whole }, true);
        for name in listed(wanted) {
            let path = path_of(name, &self.symbols);
            if let ("library", [library]) = (self.name_of(name), name.args()) {
                let library = path_of(library, &self.symbols).unwrap_or_default();
                self.load_library(&library, way, with_operators, spot);
                load.is_alone = false;
            } else if let Some(found) = path.as_ref().and_then(|path| self.locate(path, spot.file)) {
                let is_absolute = path.is_some_and(|path| Path::new(&path).is_absolute());
                let file = self.file_at(&found, is_absolute || self.text.files[spot.file as usize].is_fixed)?;
                load.files.push((file, self.follow(file, way, spot)?));
                self.import(self.text.files[file as usize].module, way, selection.clone(), with_operators);
            } else {
                self.text.unread.push((spot, path.unwrap_or_else(|| name.show(&self.symbols).to_string())));
                (load.is_alone, is_known) = (false, false);
            }
        }
        self.text.files[spot.file as usize].loads.push(load);
        Ok(is_known)
    }

    /// Reads a file unless that has been done, and says whether it did.
    fn follow(&mut self, file: u32, way: LoadKind, spot: Spot) -> Result<bool, Refusal> {
        let name = |file: &u32| self.text.files[*file as usize].name.as_str();
        let first = self.open.iter().position(|open| *open == file);
        if let Some(first) =
            first.filter(|_| matches!(way, LoadKind::Again | LoadKind::Include) && self.context.conditions == 0)
        {
            let circle = self.open[first..].iter().chain([&file]).map(name).collect::<Vec<_>>().join(" loads ");
            return Err(format!("{circle}, and Prolog would never end; use ensure_loaded/1 here").into());
        } else if self.open.len() == DEEPEST_LOAD {
            return Err(format!("files load each other deeper than the limit of {DEEPEST_LOAD}").into());
        } else if self.text.files[file as usize].is_read {
            // A text that is included twice stands for two sets of clauses.
            self.upset = self.upset.or((way == LoadKind::Include).then_some(spot));
            return Ok(false);
        }
        self.load(file, way == LoadKind::Include).map(|()| true).map_err(Refusal::Loaded)
    }

    fn load_library(&mut self, path: &str, way: LoadKind, with_operators: bool, spot: Spot) {
        self.upset = self.upset.or((way == LoadKind::Include || libraries::rewrites_clauses(path)).then_some(spot));
        self.has_chr |= libraries::last_part(path) == "chr";
        self.modules.all[self.context.module].uses_library = true;
        let operators = libraries::operators(path, &mut self.symbols);
        self.modules.import_operators(
            self.context.module,
            if with_operators && way != LoadKind::OnDemand { &operators } else { &[] },
            way == LoadKind::Reexport,
        );
    }

    fn import(&mut self, module: Option<usize>, way: LoadKind, selection: Selection, with_operators: bool) {
        let (Some(from), into) = (module, self.context.module) else { return };
        let (operators, is_reexport) = (self.modules.all[from].exported_operators.clone(), way == LoadKind::Reexport);
        self.modules.import_operators(
            into,
            if with_operators && way != LoadKind::OnDemand { &operators } else { &[] },
            is_reexport,
        );
        self.modules.all[into].imports.push(Import { from, selection, is_reexport });
    }

    /// What an import list takes, and whether that includes the operators.
    fn selection(&self, list: Option<&Term>) -> (Selection, bool) {
        let Some(list) = list else { return (Selection::Except(Vec::new()), true) };
        let is_except = self.name_of(list) == "except";
        let items = listed(list.args().first().filter(|_| is_except).unwrap_or(list));
        let entry = |item: &Term| {
            let (_, functor) = indicators(item, &self.symbols).pop()?;
            match (self.name_of(item), item.args()) {
                ("as", [_, Term::Atom(name)]) => Some((functor, Some(Functor { name: *name, ..functor }))),
                _ => Some((functor, (!is_except).then_some(functor))),
            }
        };
        let (entries, has_operator) =
            (items.iter().filter_map(entry).collect(), items.iter().any(|it| self.name_of(it) == "op"));
        if is_except { (Selection::Except(entries), true) } else { (Selection::Only(entries), has_operator) }
    }

    /// As in Prolog, a name counts from the folder of the file that has it, and may lack its `.pl`.
    fn locate(&self, name: &str, from: u32) -> Option<PathBuf> {
        let from = Path::new(&self.text.files[from as usize].name);
        let mut paths = [".pl", ".prolog", ""]
            .into_iter()
            .map(|ending| tidy(&from.with_file_name("").join(format!("{name}{ending}"))));
        paths.find(|path| path.is_file() || self.paths.contains_key(path))
    }

    /// The number of a file, whose text is fetched if it is new.
    fn file_at(&mut self, path: &Path, is_fixed: bool) -> Result<u32, Refusal> {
        let number = self.text.files.len() as u32;
        let known = *self.paths.entry(identity(path)).or_insert(number);
        if known == number {
            let read = |mut encoding: Encoding| {
                let text = encoding.read(Source::open(path)?, LARGEST_FILE)?;
                Ok(File { is_fixed, ..File::new(path.display().to_string(), text, encoding) })
            };
            let shared = read(self.text.encoding).inspect(|file| self.text.encoding = file.encoding);
            let apart = |_: Error| {
                read(Encoding::default())
                    .map(|file| File { obstacle: Some((Default::default(), "another encoding")), ..file })
            };
            self.text.files.push(shared.or_else(apart).map_err(Refusal::Loaded)?);
        }
        Ok(known)
    }
}

/// How a goal called `name` loads files, which they are, and any list of what it imports.
fn way<'t>(goal: &'t Term, name: &str) -> Option<(LoadKind, &'t Term, Option<&'t Term>)> {
    Some(match (name, goal.args()) {
        _ if matches!(goal, Term::List(_)) => (LoadKind::Again, goal, None),
        ("consult" | "reconsult" | "load_files", [wanted]) => (LoadKind::Again, wanted, None),
        ("ensure_loaded", [wanted]) | ("load_files", [wanted, _]) => (LoadKind::Once, wanted, None),
        ("use_module", [wanted, list @ ..]) => (LoadKind::Once, wanted, list.first()),
        ("reexport", [wanted, list @ ..]) => (LoadKind::Reexport, wanted, list.first()),
        ("autoload", [wanted, list @ ..]) => (LoadKind::OnDemand, wanted, list.first()),
        ("include", [wanted]) => (LoadKind::Include, wanted, None),
        _ => return None,
    })
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| tidy(path))
}

/// A path without `.`, and without `..` where it can do without.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => _ = tidied.pop(),
            _ => tidied.push(part),
        }
    }
    tidied
}
