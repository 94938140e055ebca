//! Directives that load another of the program's files, which the joined program must not do again.

use std::path::{Path, PathBuf};

use palo_logic::{Span, Term};

use super::{
    Spot,
    load::Loader,
    loaded_files::{listed, path_of},
};

impl Loader {
    /// Whether a directive loads files that are joined to its own. It is then to become a comment.
    pub(super) fn loads_joined(&mut self, goal: &Term, spot: Spot) -> Result<bool, String> {
        let wanted = match (self.name_of(goal), goal.args()) {
            ("consult" | "ensure_loaded" | "reconsult" | "load_files", [wanted, ..]) => wanted,
            _ if matches!(goal, Term::List(_)) => goal,
            _ => return Ok(false),
        };
        let names = listed(wanted);
        let joined: Vec<_> = names.iter().filter_map(|name| self.joined_file(name, spot)).collect();
        let unread = names.iter().filter(|name| self.joined_file(name, spot).is_none());
        let unread: Vec<_> = unread.filter_map(|name| Some((spot, path_of(name, &self.symbols)?))).collect();
        self.text.unread.extend(unread);
        let Some(&last) = joined.iter().max() else { return Ok(false) };
        if joined.len() < names.len() {
            return Err(self.reloading(last));
        }
        self.last_loaded = self.last_loaded.max(last);
        self.needless_loads.push((spot.span, last));
        Ok(true)
    }

    /// Refuses a goal that would now run before a file which was loaded ahead of it.
    pub(super) fn check_loaded(&self, goal: &Term, spot: Spot) -> Result<(), String> {
        let may_wait = matches!(self.name_of(goal), "initialization" | "use_module" | "set_prolog_flag");
        if self.last_loaded > spot.file as usize && !may_wait {
            return Err(format!("this runs once {} is loaded; name that file first", self.names[self.last_loaded]));
        }
        Ok(())
    }

    /// Turns the needless loads of a file into comments of the same length, so that every span stays true.
    pub(super) fn comment_out_loads(&mut self, text: &mut String) -> Result<(), (Span, String)> {
        for (span, file) in std::mem::take(&mut self.needless_loads) {
            let (start, directive) = (span.start as usize, span.of(text));
            let rest = text[span.end as usize..].trim_start_matches([' ', '\t']);
            let ends_line = rest.is_empty() || rest.starts_with(['\n', '\r', '%']);
            if !ends_line || directive.contains(['\n', '\r']) || !directive.starts_with([':', '?']) {
                return Err((span, self.reloading(file)));
            }
            text.replace_range(start..start + 2, "% ");
        }
        Ok(())
    }

    pub(super) fn reloading(&self, file: usize) -> String {
        let name = &self.names[file];
        format!("the joined program would load {name} again; load it by a directive and on a line of its own")
    }

    /// As in Prolog, a name counts from the folder of the file that has it, and may lack its `.pl`.
    fn joined_file(&self, name: &Term, spot: Spot) -> Option<usize> {
        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let (folder, name) = (Path::new(&self.names[spot.file as usize]).parent()?, path_of(name, &self.symbols)?);
        let meant = [real(folder.join(format!("{name}.pl"))), real(folder.join(name))];
        self.names.iter().position(|given| meant.contains(&real(given.into())))
    }
}
