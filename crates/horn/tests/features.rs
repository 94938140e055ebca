//! Feature models, against a direct reading of their trees and constraints on every subset of the features.

mod support;

use std::fs;

use horn::{Cascade, Configurator, Defects, Explainer, Lit, Theory, Var, palo_files::Source};
use rand::RngExt;
use rand_pcg::Pcg64;
use support::{random_lits, rng};

const FEATURES: usize = 9;

type Join = fn(bool, bool) -> bool;
type Holds = Box<dyn Fn(u32) -> bool>;

/// The text of a random model, and what each of its lines demands of a set of features.
struct Model {
    lines: Vec<(String, Holds)>,
    first_constraint: usize,
    /// The parent and the child.
    optional: Vec<[usize; 2]>,
}

fn has(set: u32, feature: usize) -> bool {
    set >> feature & 1 == 1
}

fn read(text: &str) -> Result<Theory, String> {
    Theory::read(Source::from_bytes("m", text)).map_err(|cause| cause.to_string())
}

/// As UVL, as XML, and as a test.
fn formula(rng: &mut Pcg64, depth: usize) -> (String, String, Holds) {
    if depth == 0 || rng.random_ratio(1, 5) {
        let feature = rng.random_range(0..FEATURES);
        return (format!("F{feature}"), format!("<var>F{feature}</var>"), Box::new(move |set| has(set, feature)));
    }
    let ((left, left_xml, one), (right, right_xml, other)) = (formula(rng, depth - 1), formula(rng, depth - 1));
    let operators: [(&str, &str, Join); 4] = [
        ("&", "conj", |a, b| a && b),
        ("|", "disj", |a, b| a || b),
        ("=>", "imp", |a, b| !a || b),
        ("<=>", "eq", |a, b| a == b),
    ];
    match operators.get(rng.random_range(0..5)).copied() {
        Some((symbol, tag, join)) => {
            let holds = move |set| join(one(set), other(set));
            (format!("({left} {symbol} {right})"), format!("<{tag}>{left_xml}{right_xml}</{tag}>"), Box::new(holds))
        }
        None => (format!("!{left}"), format!("<not>{left_xml}</not>"), Box::new(move |set| !one(set))),
    }
}

impl Model {
    fn random(rng: &mut Pcg64) -> Self {
        let lines: Vec<(String, Holds)> =
            vec![("features".into(), Box::new(|_| true)), (" F0".into(), Box::new(|set| has(set, 0)))];
        let (mut model, mut next) = (Self { lines, first_constraint: 0, optional: Vec::new() }, 1);
        while next < FEATURES {
            model.grow(rng, 0, 2, &mut next);
        }
        model.lines.push(("constraints".into(), Box::new(|_| true)));
        model.first_constraint = model.lines.len();
        for _ in 0..rng.random_range(0..5) {
            let depth = rng.random_range(1..6);
            let (text, _, holds) = formula(rng, depth);
            model.lines.push((format!(" {text}"), holds));
        }
        model
    }

    fn grow(&mut self, rng: &mut Pcg64, parent: usize, indent: usize, next: &mut usize) {
        let (heading, mut members) = (self.lines.len(), Vec::new());
        let (word, least, most) = match rng.random_range(0..7) {
            0 => ("mandatory".to_owned(), 0, 99),
            1 => ("or".into(), 1, 99),
            2 => ("alternative".into(), 1, 1),
            3 | 4 => {
                let (least, more) = (rng.random_range(0..3), rng.random_range(0..3));
                (format!("[{least}..{}]", least + more), least, least + more)
            }
            _ => ("optional".into(), 0, 99),
        };
        let is_mandatory = word == "mandatory";
        self.lines.push((" ".repeat(indent) + &word, Box::new(|_| true)));
        while *next < FEATURES && (members.is_empty() || rng.random_ratio(3, 4)) {
            let child = std::mem::replace(next, *next + 1);
            let holds = move |set| has(set, child) == has(set, parent) || !is_mandatory && has(set, parent);
            self.lines.push((format!("{}F{child}", " ".repeat(indent + 1)), Box::new(holds)));
            members.push(child);
            if *next < FEATURES && rng.random_ratio(1, 4) {
                self.grow(rng, child, indent + 2, next);
            }
        }
        let is_optional = !is_mandatory && (members.len() > 1 || least == 0);
        self.optional.extend(members.iter().filter(|_| is_optional).map(|child| [parent, *child]));
        self.lines[heading].1 = Box::new(move |set| {
            let count = members.iter().filter(|member| has(set, **member)).count();
            count <= most && (count >= least || !has(set, parent))
        });
    }

    fn theory(&self) -> Theory {
        read(&self.lines.iter().map(|(text, _)| format!("{text}\n")).collect::<String>()).unwrap()
    }

    /// The sets that the lines with these places allow.
    fn allowed(&self, counts: impl Fn(usize) -> bool) -> Vec<u32> {
        let is_allowed = |set: &u32| self.lines.iter().enumerate().all(|(at, (_, holds))| !counts(at) || holds(*set));
        (0..1 << FEATURES).filter(is_allowed).collect()
    }
}

fn configurations(theory: &Theory) -> Vec<u32> {
    let Ok(mut cascade) = Cascade::new(theory) else { return Vec::new() };
    let denial = |set: u32| (0..FEATURES).map(|it| Var::new(it).lit(!has(set, it))).collect::<Vec<Lit>>();
    (0..1 << FEATURES).filter(|set| !cascade.entails(&denial(*set))).collect()
}

#[test]
fn the_configurations_the_defects_and_their_reasons_are_those_of_the_text() {
    let (rng, mut seen) = (&mut rng(3), [0; 5]);
    for _ in 0..400 {
        let model = Model::random(rng);
        let (theory, allowed) = (model.theory(), model.allowed(|_| true));
        assert_eq!(configurations(&theory), allowed);
        let place = |rule: usize| theory.origin(rule).unwrap().line as usize - 1;
        let by = |rules: &[usize]| model.allowed(|at| rules.iter().any(|rule| place(*rule) == at));
        let mut explainer = Explainer::new(&theory, &[]);
        let Ok(defects) = Defects::of(&theory) else {
            assert!(allowed.is_empty() && by(&explainer.conflict().unwrap().clauses).is_empty());
            seen[0] += 1;
            continue;
        };
        let always = |value: bool| -> Vec<Lit> {
            let features = (0..FEATURES).filter(|it| allowed.iter().all(|set| has(*set, *it) == value));
            features.map(|it| Var::new(it).positive()).collect()
        };
        assert_eq!([&defects.core, &defects.dead], [&always(true), &always(false)]);
        for dead in &defects.dead {
            assert!(by(&explainer.forced(!*dead).unwrap().clauses).iter().all(|set| !has(*set, dead.var().index())));
        }

        let is_false = |[parent, child]: &&[usize; 2]| {
            allowed.iter().all(|set| has(*set, *parent) == has(*set, *child))
                && allowed.iter().any(|it| has(*it, *child))
        };
        let mut expected: Vec<usize> = model.optional.iter().filter(is_false).map(|[_, child]| *child).collect();
        expected.sort_unstable();
        assert_eq!(defects.false_optional.iter().map(|it| it.feature.var().index()).collect::<Vec<_>>(), expected);

        let implied = (model.first_constraint..model.lines.len()).filter(|it| model.allowed(|at| at != *it) == allowed);
        assert_eq!(defects.redundant.iter().map(|it| place(it.rule)).collect::<Vec<_>>(), implied.collect::<Vec<_>>());
        let gone: Vec<usize> = defects.redundant.iter().filter(|it| it.is_removable).map(|it| place(it.rule)).collect();
        assert_eq!(model.allowed(|at| !gone.contains(&at)), allowed);
        for (redundant, together) in defects.redundant.iter().zip(defects.redundancy_reasons(&theory)) {
            let own = place(redundant.rule);
            for reason in [redundant.reason(&theory).clauses, together.clauses] {
                assert!(!reason.contains(&redundant.rule) && by(&reason).into_iter().all(&model.lines[own].1));
            }
            assert!(redundant.is_removable || model.allowed(|at| !gone.contains(&at) && at != own) != allowed);
        }
        let counts = [0, defects.dead.len(), expected.len(), gone.len(), defects.redundant.len() - gone.len()];
        seen.iter_mut().zip(counts).for_each(|(seen, count)| *seen += count);
    }
    assert!(seen.iter().all(|count| *count > 2), "{seen:?}");
}

#[test]
fn xml_says_what_its_tree_and_its_rules_do_and_its_rules_are_spelt_as_uvl() {
    let tree = r#"<and name="F0"><description>x &amp; y</description><alt mandatory="true" name="F1"><feature name="F2"/>
        <feature mandatory="true" name="F3"/></alt><or name="F4"><feature name="F5"/><feature name="F6"/></or>
        <alt name="F7"/><feature name="F8"><attribute name="price"/></feature></and>"#;
    let uvl = "features\n F0\n  mandatory\n   F1\n    alternative\n     F2\n     F3\n  optional\n   F4\n    or\n     F5\n     F6\n   F7\n   F8\n";
    let xml = |rule: &str| {
        read(&format!(
            "<featureModel><struct>{tree}</struct>\n<constraints><rule>{rule}</rule></constraints></featureModel>"
        ))
    };
    let (rng, all) = (&mut rng(4), configurations(&read(uvl).unwrap()));
    for _ in 0..100 {
        let (_, rule, holds) = formula(rng, 4);
        let (theory, expected) =
            (xml(&rule).unwrap(), all.iter().copied().filter(|set| holds(*set)).collect::<Vec<_>>());
        let origin = theory.origin(theory.rules() - 1).unwrap();
        let respelt = read(&format!("{uvl}constraints\n {}", origin.text)).unwrap();
        assert!(
            origin.line == 4 && configurations(&theory) == expected && configurations(&respelt) == expected,
            "{rule}"
        );
    }
    let few = xml("<atmost1><var>F2</var><var>F7</var><var>F8</var></atmost1>").unwrap();
    assert!(configurations(&few).into_iter().eq(all.into_iter().filter(|set| (set & 0b1_1000_0100).count_ones() <= 1)));
    assert!(xml(&format!("{}<var>F2</var>{}", "<disj><var>F8</var>".repeat(20_000), "</disj>".repeat(20_000))).is_ok());
    let deep = xml(&format!("{}<var>F2</var>{}", "<not>".repeat(20_000), "</not>".repeat(20_000)));
    assert!(deep.unwrap_err().contains("nests more than"));
}

#[test]
fn uvl_is_the_same_however_it_is_typed() {
    let clean = read("features\n A\n  [0..2]\n   B\n   C\n   D\nconstraints\n (B | (C & D)) => !B\n").unwrap();
    for text in [
        "\u{feff}// A title\r\nnamespace x.y\r\ninclude\r\n\tBoolean.*\r\nFEATURES\r\n\t\"A\" {abstract}\r\n\r\n\t\t[0..2]\r\n\t\t\tBoolean B \
         {a 'x // }', b [1, {c -2.5}]} // B\r\n/* one\r\ntwo */\r\n\t\t\tC\r\n\t\t\tD\r\nConstraints\r\n\tB | C & D => !B",
        "features\n    A\n        [0..2]\n            B {x 1,\n constraint (B\n | C & D) => !B}\n            C {}\n            D\n",
    ] {
        assert_eq!(read(text).unwrap().to_dimacs(), clean.to_dimacs(), "{text}");
    }
}

#[test]
fn a_large_alternative_takes_room_in_proportion_and_still_allows_one() {
    let members: String = (0..2000).map(|member| format!("   M{member}\n")).collect();
    let theory = read(&format!("features\n A\n  alternative\n{members}")).unwrap();
    let forced = Configurator::new(Cascade::new(&theory).unwrap()).choose(&[theory.literal("M77").unwrap()]).unwrap();
    let features: Vec<&Lit> = forced.iter().filter(|lit| !theory.is_helper(lit.var())).collect();
    assert!(theory.clauses().len() < 30_000 && features.len() == 1999 && features.iter().all(|lit| !lit.is_positive()));
}

#[test]
fn a_faulty_or_unsupported_model_is_refused_with_its_line() {
    let deep = format!("features\n A\nconstraints\n {}A{}", "(".repeat(100_000), ")".repeat(100_000));
    for (text, expected) in [
        ("features\n A\n  optional\n   Integer B\n", "m:4: this feature has the type Integer"),
        ("features\n A\n  optional\n   B cardinality [1..3]\n", "m:4: this feature has a cardinality"),
        ("features\n A\nconstraints\n A.price + 1 > 3\n", "m:4: this constraint compares numbers"),
        ("features\n A\nconstraints\n\n A => B\n", "m:5: there is no feature \"B\""),
        ("features\n A\nconstraints\n A =>\n", "m:4: expected a name"),
        ("features\n A\nconstraints\n (A\n A\n", "m:4: a bracket that opens here"),
        ("features\n A\n  B\n", "m:3: expected a group"),
        ("features\n A\n B\n", "m:3: \"B\" is a second root"),
        ("features\n A\n  or\n", "m:3: this group has no feature"),
        ("features\n A\n  [3..1]\n   B\n", "m:3: the range [3..1] is empty"),
        ("features\n A\n  or\n     B\n    C\n", "m:5: this line's indent matches none"),
        ("features\n A\n  or\n   B\n   B\n", "m:5: \"B\" is already a feature, on line 4"),
        ("features\n A\n  or\n   x.B\n", "m:4: nothing is imported as \"x\""),
        ("namespace x\n", "m: it has no features"),
        (&deep, "m:4: this constraint nests more than"),
        ("<html/>", "m:1: expected FeatureIDE's <featureModel>"),
        ("<featureModel>\n<struct>\n<and name=\"A\">", "m:3: the file ends inside an element"),
    ] {
        let fault = read(text).unwrap_err();
        assert!(fault.starts_with(expected), "{fault}");
    }
}

#[test]
fn imports_are_named_by_their_aliases_and_cite_their_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let open = || Theory::read(Source::open(folder.path().join("car.uvl")).unwrap());
    fs::create_dir(folder.path().join("parts")).unwrap();
    write(
        "car.uvl",
        "imports\n parts.seat as left\n parts.seat as right\nfeatures\n Car\n  optional\n   left.Seat\n   right.Seat\nconstraints\n left.Heated => right.cover.Leather\n",
    );
    write(
        "parts/seat.uvl",
        "imports\n cover\nfeatures\n Seat\n  optional\n   Heated\n   cover.Cover\nconstraints\n cover.Leather => !Heated\n",
    );
    write("parts/cover.uvl", "features\n Cover\n  alternative\n   Leather\n   Cloth\n");
    let theory = open().unwrap();
    let [left, right] = ["left.Heated", "right.Heated"].map(|name| theory.literal(name).unwrap());
    let reason = Explainer::new(&theory, &[left]).forced(!right).unwrap();
    let cited: Vec<_> = reason.clauses.iter().map(|rule| theory.origin(*rule).unwrap()).collect();
    assert!(cited.len() == 2 && cited.iter().any(|it| it.file.ends_with("seat.uvl") && it.line == 9), "{cited:?}");

    write("parts/cover.uvl", "imports\n seat\nfeatures\n Cover\n");
    let fault = open().unwrap_err();
    assert!(fault.file.ends_with("cover.uvl") && fault.line == Some(2) && fault.cause.contains("cyclic"), "{fault}");
}

#[test]
fn a_configurator_always_has_just_what_its_choices_force() {
    let rng = &mut rng(5);
    for _ in 0..100 {
        let model = Model::random(rng);
        let (theory, allowed) = (model.theory(), model.allowed(|_| true));
        let Ok(cascade) = Cascade::new(&theory) else { continue };
        let (mut configurator, mut choices) = (Configurator::new(cascade), Vec::new());
        let agrees = |set: u32, lit: &Lit| has(set, lit.var().index()) == lit.is_positive();
        let fitting = |choices: &[Lit]| -> Vec<u32> {
            allowed.iter().copied().filter(|set| choices.iter().all(|lit| agrees(*set, lit))).collect()
        };
        for _ in 0..30 {
            let lit = random_lits(rng, 1, FEATURES)[0];
            match rng.random_range(0..5) {
                0 => assert_eq!(configurator.undo().is_some(), choices.pop().is_some()),
                1 => {
                    let was_chosen = choices.extract_if(.., |it: &mut Lit| it.var() == lit.var()).count() > 0;
                    assert_eq!(configurator.undo_choice(lit).is_some(), was_chosen);
                }
                _ => match configurator.choose(&[lit]) {
                    Ok(_) => choices.push(lit),
                    Err(clashing) => assert!(clashing.contains(&lit) && fitting(&clashing).is_empty()),
                },
            }
            let sets = fitting(&choices);
            assert!(configurator.choices() == choices && !sets.is_empty());
            for lit in (0..2 * FEATURES).map(Lit::from_index) {
                assert_eq!(configurator.holds(lit), sets.iter().all(|set| agrees(*set, &lit)));
            }
        }
    }
}
