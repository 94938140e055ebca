//! The other files that a program loads or opens, at first or second hand.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use palo_files::Source;
use palo_logic::{Reader, Symbols, Term};

use super::{LARGEST_FILE, Program};

/// The predicates whose first argument names a file, or a list of them.
const LOADERS: [&str; 13] = [
    "consult",
    "reconsult",
    "ensure_loaded",
    "load_files",
    "include",
    "use_module",
    "reexport",
    "autoload",
    "see",
    "open",
    "csv_read_file",
    "read_file_to_terms",
    "read_file_to_string",
];
/// Among the goals of these, a list is short for `consult`.
const CONTROL: [&str; 9] = [":-", "?-", ",", ";", "->", "initialization", "catch", "once", "ignore"];

impl Program {
    /// The files that it consults, includes or opens by name, and those that they do in turn.
    pub fn loaded_files(&self) -> Vec<PathBuf> {
        let rules = self.clauses.iter().zip(self.text.layouts.iter().map(|layout| &layout.spot));
        let mut unread = Vec::new();
        for (clause, spot) in rules.chain(self.directives.iter().map(|it| (&it.clause, &it.spot))) {
            let from = Path::new(&self.text.files[spot.file as usize].name);
            clause.body.iter().for_each(|goal| add_loaded(goal, true, self.symbols(), from, &mut unread));
        }
        let followed = self.text.files.iter().filter(|file| !file.is_named);
        let mut found: BTreeSet<_> = followed.flat_map(|file| Path::new(&file.name).canonicalize()).collect();
        while let Some(file) = unread.pop() {
            if found.insert(file.clone()) {
                unread.extend(self.loaded_by(&file));
            }
        }
        found.into_iter().collect()
    }

    /// The file is no input of ours, so lines that cannot be read are passed over.
    fn loaded_by(&self, file: &Path) -> Vec<PathBuf> {
        let text = Source::open(file).and_then(|source| source.read_text(LARGEST_FILE)).unwrap_or_default();
        let (mut symbols, mut loaded, mut rest) = (self.symbols().clone(), Vec::new(), text.as_str());
        let mut reader = Reader::new(rest);
        loop {
            match reader.next_sentence(&mut symbols, self.operators()) {
                Ok(Some(sentence)) => add_loaded(&sentence.term, true, &symbols, file, &mut loaded),
                Ok(None) => return loaded,
                Err(fault) => {
                    rest = rest.splitn(fault.line as usize + 1, '\n').nth(fault.line as usize).unwrap_or_default();
                    reader = Reader::new(rest);
                }
            }
        }
    }
}

/// Adds the files that a term of the file `from` loads. A name counts from that file's folder or the working one.
fn add_loaded(term: &Term, is_goal: bool, symbols: &Symbols, from: &Path, files: &mut Vec<PathBuf>) {
    let name = term.functor().map_or("", |functor| symbols.name(functor.name));
    let wanted = match (term, term.args()) {
        (Term::List(_), _) if is_goal => term,
        (_, [wanted, ..]) if LOADERS.contains(&name) => wanted,
        (_, args) => return args.iter().for_each(|arg| add_loaded(arg, CONTROL.contains(&name), symbols, from, files)),
    };
    for name in listed(wanted).iter().filter_map(|name| path_of(unqualified(name, symbols), symbols)) {
        let spellings = ["", ".pl", ".prolog"].map(|ending| format!("{name}{ending}"));
        let paths = spellings.iter().flat_map(|name| [from.with_file_name(name), name.into()]);
        files.extend(paths.filter(|path| path.is_file()).flat_map(|path| path.canonicalize()));
    }
}

/// A name without the module that it is loaded into.
fn unqualified<'t>(name: &'t Term, symbols: &Symbols) -> &'t Term {
    let is_qualified = name.functor().is_some_and(|functor| symbols.name(functor.name) == ":");
    name.args().last().filter(|_| is_qualified).unwrap_or(name)
}

/// The members of a list, or else the term itself.
pub(super) fn listed(term: &Term) -> &[Term] {
    if let Term::List(parts) = term { &parts[..parts.len() - 1] } else { std::slice::from_ref(term) }
}

/// The path that `facts`, `'data/facts.pl'` or `data/facts` spells.
pub(super) fn path_of(name: &Term, symbols: &Symbols) -> Option<String> {
    match (name, name.functor().map(|functor| symbols.name(functor.name)), name.args()) {
        (Term::Atom(name) | Term::Text(name), ..) => Some(symbols.name(*name).to_owned()),
        (_, Some("/"), [folder, file]) => Some(format!("{}/{}", path_of(folder, symbols)?, path_of(file, symbols)?)),
        _ => None,
    }
}
