//! What loading one of SWI-Prolog's libraries does to the text after it.

use palo_logic::{
    Fixity::{self, Fx, Fy, Xfx, Xfy, Yfx},
    Symbols,
};

use super::modules::Operator;

const CONSTRAINTS: &str = "clpfd bounds";

/// The operators that libraries export, by the last parts of their names.
const OPERATORS: [(&str, u16, Fixity, &str); 37] = [
    (CONSTRAINTS, 700, Xfx, "#> #< #>= #=< #= #\\= in"),
    (CONSTRAINTS, 710, Fy, "#\\"),
    (CONSTRAINTS, 720, Yfx, "#/\\"),
    (CONSTRAINTS, 730, Yfx, "#\\"),
    (CONSTRAINTS, 740, Yfx, "#\\/"),
    ("clpfd", 450, Xfx, ".."),
    ("clpfd", 700, Xfx, "ins in_set"),
    ("clpfd", 750, Xfy, "#==>"),
    ("clpfd", 750, Yfx, "#<=="),
    ("clpfd", 760, Yfx, "#<==>"),
    ("bounds", 550, Xfx, ".."),
    ("bounds", 750, Xfy, "#=>"),
    ("bounds", 750, Yfx, "#<="),
    ("bounds", 760, Yfx, "#<=>"),
    ("clpb", 300, Fy, "~"),
    ("clpb chr", 500, Yfx, "#"),
    ("chr", 1100, Xfx, "\\"),
    ("chr", 1130, Xfx, "--->"),
    ("chr", 1150, Fx, "constraints chr_constraint chr_preprocessor handler rules chr_type chr_declaration ?"),
    ("chr", 1180, Xfx, "==> <=>"),
    ("chr", 1190, Xfx, "pragma"),
    ("chr", 1200, Xfx, "@"),
    ("coinduction", 1150, Fx, "coinductive"),
    ("block", 1150, Fx, "block"),
    ("html_write http_server", 1150, Fx, "html_meta"),
    ("json_convert", 1150, Fx, "json_object"),
    ("latex2html", 100, Fx, "#"),
    ("persistency", 1150, Fx, "persistent"),
    ("record", 1150, Fx, "record"),
    ("rewrite_term", 1200, Xfx, "::="),
    ("rdf11 rdf_db rdf_prefixes", 1150, Fx, "rdf_meta"),
    ("rdf11", 110, Xfx, "@"),
    ("rdf11", 650, Xfx, "^^"),
    ("tables wfs", 900, Fy, "tnot"),
    ("xpath", 200, Fy, "@"),
    ("xpath", 400, Fx, "/"),
    ("xpath", 400, Fx, "//"),
];

/// The operators of `library(path)`.
pub(super) fn operators(path: &str, symbols: &mut Symbols) -> Vec<Operator> {
    let own = OPERATORS.iter().filter(|(libraries, ..)| libraries.split(' ').any(|name| name == last_part(path)));
    let each = own.flat_map(|&(_, priority, fixity, names)| names.split(' ').map(move |name| (priority, fixity, name)));
    each.map(|(priority, fixity, name)| (priority, fixity, symbols.intern(name))).collect()
}

/// Whether it rewrites the arguments of ordinary goals, or stands for another Prolog.
pub(super) fn rewrites_clauses(path: &str) -> bool {
    path.starts_with("dialect") || ["func", "function_expansion", "macros"].contains(&last_part(path))
}

pub(super) fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".pl")
}
