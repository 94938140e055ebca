//! What is known of SWI-Prolog's own predicates, by name.

/// Those that `predicate_property(system:Head, iso)` lists, less the ones for threads.
const RESERVED: &str = "!/0 ,/2 ->/2 ;/2 </2 =/2 =../2 =:=/2 =</2 ==/2 =\\=/2 >/2 >=/2 @</2 @=</2 @>/2 @>=/2 \\+/1 \
    \\=/2 \\==/2 abolish/1 acyclic_term/1 arg/3 asserta/1 assertz/1 at_end_of_stream/01 atom/1 atom_chars/2 \
    atom_codes/2 atom_concat/3 atom_length/2 atomic/1 bagof/3 call/12345678 callable/1 catch/3 char_code/2 \
    char_conversion/2 clause/2 close/12 compare/3 compound/1 copy_term/2 current_char_conversion/2 current_input/1 \
    current_op/3 current_output/1 current_predicate/1 current_prolog_flag/2 discontiguous/1 dynamic/1 fail/0 false/0 \
    findall/3 float/1 flush_output/01 functor/3 get_byte/12 get_char/12 get_code/12 ground/1 halt/01 \
    initialization/1 integer/1 is/2 keysort/2 length/2 multifile/1 nl/01 nonvar/1 number/1 number_chars/2 \
    number_codes/2 numbervars/3 once/1 op/3 open/34 peek_byte/12 peek_char/12 peek_code/12 phrase/23 \
    predicate_property/2 put_byte/12 put_char/12 put_code/12 read/12 read_term/23 repeat/0 retract/1 retractall/1 \
    set_input/1 set_output/1 set_prolog_flag/2 set_stream_position/2 setof/3 sort/2 stream_property/2 sub_atom/5 \
    subsumes_term/2 term_variables/2 throw/1 true/0 unify_with_occurs_check/2 var/1 write/12 write_canonical/12 \
    write_term/23 writeq/12 *->/2 |/2";

/// They have no side effect, and call none of their arguments.
pub(super) const LIBRARY: &str = "$match/2 =../2 append/3 arg/3 atom_chars/2 atom_codes/2 atom_concat/3 atom_length/2 \
    atom_number/2 atom_string/2 atomic_list_concat/23 between/3 compare/3 copy_term/2 delete/3 functor/3 keysort/2 \
    last/2 length/2 list_to_set/2 max_list/2 member/2 memberchk/2 min_list/2 msort/2 nth0/3 nth1/3 number_codes/2 \
    plus/3 reverse/2 select/3 sort/24 string_concat/3 sub_atom/5 subtract/3 succ/2 sum_list/2 throw/1";

/// They have a side effect, but call none of their arguments.
pub(super) const EFFECTS: &str = "format/123 halt/01 nl/01 print/1 read/12 read_term/23 retract/1 retractall/1 tab/12 \
    write/12 write_canonical/12 writeln/12 writeq/12";

/// Once their arguments are ground, they only succeed or fail.
pub(super) const TESTS: &str = "==/2 \\==/2 \\=/2 @</2 @=</2 @>/2 @>=/2 atom/1 atomic/1 callable/1 compound/1 dif/2 \
    float/1 ground/1 integer/1 is_list/1 nonvar/1 number/1 string/1 var/1";

/// They can make the name of a predicate that the program's text never spells out.
pub(super) const NAME_MAKERS: &str = "atom_chars/2 atom_codes/2 atom_concat/3 atom_string/2 atom_to_term/3 \
    atomic_list_concat/23 current_predicate/12 downcase_atom/2 format/3 name/2 read/12 read_term/23 \
    read_term_from_atom/3 string_to_atom/2 sub_atom/5 term_string/2 term_to_atom/2";

/// They call their first argument, with more arguments.
pub(super) const CALLERS: &str = "apply/2 call/12345678 exclude/3 foldl/456 include/3 maplist/2345 phrase/23";

/// They turn a name into a term, which may be a goal.
pub(super) const BUILDERS: &str = "=../2 compound_name_arguments/3 compound_name_arity/3 functor/3";

/// We know no more of these than that they leave no constraint on a variable.
pub(super) const UNCONSTRAINING: &str = "abolish_all_tables/0 assert/12 asserta/12 assertion/1 assertz/12 atom_to_term/3 \
    char_code/2 char_type/2 close/12 code_type/2 current_prolog_flag/2 debug/3 downcase_atom/2 flag/3 flatten/2 \
    flush_output/01 format/23 get_assoc/3 get_time/1 intersection/3 max_member/2 min_member/2 must_be/2 nb_setval/2 \
    number_chars/2 number_string/2 numlist/3 open/34 pairs_keys/2 pairs_keys_values/3 pairs_values/2 permutation/2 \
    print_message/2 put_assoc/4 random/1 random_between/3 random_member/2 read_line_to_string/2 repeat/0 \
    split_string/4 statistics/2 string_chars/2 string_code/3 string_codes/2 string_length/2 string_lower/2 \
    string_to_atom/2 string_upper/2 sub_string/5 sumlist/2 term_to_atom/2 union/3 upcase_atom/2 write_term/23";

/// Prolog itself calls these, and takes the first answer.
pub(super) const HOOKS: &str = "attr_portray_hook/2 attr_unify_hook/2 attribute_goals/3 exception/3 file_search_path/2 \
    message_hook/3 portray/1 project_attributes/2";

/// These flags change neither how a text is read nor what a goal does.
pub(super) const HARMLESS_FLAGS: &str = "answer_write_options color_term debug debug_on_error debugger_write_options \
    encoding gc generate_debug_info last_call_optimisation on_error on_warning optimise optimise_unify \
    print_write_options stack_limit table_space toplevel_print_anon toplevel_prompt verbose verbose_autoload verbose_load";

/// After one of these, a term may change in place, or the text is not what gets compiled.
pub(super) const UPSETTING: &str =
    "expects_dialect/1 goal_expansion/24 include/1 module/3 nb_setarg/3 setarg/3 term_expansion/24";

/// The atoms that have a value in arithmetic.
pub(super) const CONSTANTS: [&str; 15] = [
    "cputime",
    "e",
    "epsilon",
    "inf",
    "infinite",
    "max_integer",
    "max_tagged_integer",
    "min_integer",
    "min_tagged_integer",
    "nan",
    "pi",
    "random",
    "random_float",
    "realtime",
    "[]",
];

/// Whether a list has a predicate. Each entry is a name, a slash, and a digit for each of its arities.
pub(crate) fn lists(list: &str, name: &str, arity: usize) -> bool {
    let arities = |entry| str::strip_prefix(entry, name)?.strip_prefix('/');
    list.split(' ').filter_map(arities).any(|digits| digits.bytes().any(|digit| usize::from(digit) == arity + 48))
}

/// Whether Prolog refuses a program's own clauses for this predicate.
pub(crate) fn is_reserved(name: &str, arity: u32) -> bool {
    lists(RESERVED, name, arity as usize)
}

/// Whether a directive with this predicate only runs, and so declares nothing of the predicates that it names.
pub(crate) fn is_ordinary(name: &str, arity: usize) -> bool {
    let lists_it = |list: &&str| lists(list, name, arity);
    [RESERVED, LIBRARY, EFFECTS, CALLERS, UNCONSTRAINING].iter().any(lists_it)
        || !goal_arguments(name, arity).is_empty()
}

/// The places of the arguments that Prolog takes for goals or clauses.
pub(crate) fn goal_arguments(name: &str, arity: usize) -> &'static [usize] {
    match (name, arity) {
        ("," | ";" | "|" | "->" | "*->" | ":-" | "forall", 2) => &[0, 1],
        ("\\+" | "not" | "once" | "ignore" | "call" | "time" | "$", 1) | ("initialization", 1 | 2) => &[0],
        ("assert" | "asserta" | "assertz" | "retract" | "retractall", 1) => &[0],
        ("findall" | "bagof" | "setof" | "aggregate_all", 3) | ("^", 2) => &[1],
        ("catch", 3) => &[0, 2],
        _ => &[],
    }
}
