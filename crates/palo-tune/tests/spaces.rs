//! Each format, judged by every configuration that a search then asks for.

use std::collections::{BTreeMap, BTreeSet};

use palo_files::Source;
use palo_tune::{Draft, Measured, Settings, Space, Tuner};

type Values = BTreeMap<String, String>;

fn read(text: &str) -> Result<Space, palo_files::Error> {
    Space::read(Source::from_bytes("space", text.to_owned()))
}

/// The values and switches of 300 runs, under costs that lead nowhere.
fn visited(space: &Space) -> Vec<(Values, Vec<String>)> {
    let mut seen = Vec::new();
    let tuner = Tuner::new(space.clone(), Settings { runs: Some(300), ..Settings::default() }).unwrap();
    let verdict = tuner.run(|space, run| {
        let values = space.named(&run.configuration).0.into_iter().map(|(name, value)| (name, value.to_string()));
        seen.push((values.collect(), space.switches(&run.configuration)));
        Measured::cost(1.0 + (run.id * 7919 % 101) as f64 / 100.0)
    });
    assert_eq!(verdict.unwrap().runs, seen.len() as u64);
    seen
}

fn number(values: &Values, name: &str) -> f64 {
    values[name].parse().unwrap()
}

#[test]
fn four_spellings_of_one_space_keep_the_same_rules() {
    let irace = "depth \"--depth \" i,log (1, 64) | mode %in% c('b', \"c\") & !(n <= 2) # why\r\n\
        mode \"--mode \" c (a, \"b\", c)\r\nn \"--n \" i (1, 5)\r\n[forbidden]\r\n(mode == \"c\") & (n == 5)\r\n";
    let old = "depth [1,64] [8]il\nmode{a,b,c}[a]\nn [1,5][3]i\nConditionals:\ndepth | mode in {b,c}\ndepth | n in {3,4,5}\n{mode=c, n=5}";
    let new = "depth integer [1, 64] [8] log\nmode categorical {a,b,c} [a]\nn integer [1,5] [3]\n\
        depth | mode == b && n > 2 || mode == c && n > 2\n{mode=c, n=5}";
    let inline = ["depth=1..64,log@8 | mode != a && n > 2", "mode=a,b,c", "n=1..5@3"].iter();
    let inline = inline.fold(Draft::default(), |draft, text| draft.with_parameter(text).unwrap());
    for space in [read(irace), read(old), read(new), inline.forbidding("mode == c && n == 5").unwrap().finish()] {
        let seen = visited(&space.unwrap());
        assert_eq!(seen[0].1, ["--mode", "a", "--n", "3"]);
        assert!(seen.iter().any(|(values, _)| values.contains_key("depth")));
        for (values, _) in &seen {
            assert_eq!(values.contains_key("depth"), values["mode"] != "a" && number(values, "n") > 2.0, "{values:?}");
            assert!(!(values["mode"] == "c" && values["n"] == "5"));
            assert!(values.get("depth").is_none_or(|depth| (1..=64).contains(&depth.parse::<u32>().unwrap())));
        }
    }
}

#[test]
fn bounds_follow_other_parameters_and_an_inactive_parent_is_false() {
    let text = "ants \"-a\" i (5, 100)\nrank \"-r\" i (1, \"min(ants, 20) - 1\")\nlevel \"\" o (low, mid, high)\n\
        x \"-x=\" r (0, 1) | level > \"low\"\ny \"-y\" c (0, 1) | x != 2\n[global]\ndigits = 1";
    for (values, _) in visited(&read(text).unwrap()) {
        assert!(number(&values, "rank") < number(&values, "ants").min(20.0));
        assert_eq!([values.contains_key("x"), values.contains_key("y")], [values["level"] != "low"; 2]);
        assert!(values.get("x").is_none_or(|x| x.len() <= 3));
    }
}

#[test]
fn a_switch_is_glued_a_value_is_one_word_and_a_flag_vanishes() {
    let text = "a \"--\" c (fast)\nb \"-D X=\" c (\"p q\")\nc \"\" c (\"\")\nd \"--d  \" r,log (1e-7, 1e-7)";
    let draft = Draft::default().with_file(Source::from_bytes("space", text)).unwrap();
    let space = draft.with_flag("-g").unwrap().with_flag("-O3@on").unwrap().finish().unwrap();
    assert_eq!(space.switches(space.default()), ["--fast", "-D", "X=p q", "--d", "0.0000001", "-O3"]);
}

#[test]
fn a_start_is_read_in_any_layout_and_written_back() {
    let start = |text: &str| {
        let parameters =
            Source::from_bytes("space", "m \"\" c (a, \"b c\")\nn \"\" i (1, 9)\nk \"\" c (1, 2) | m == \"a\"");
        Draft::default().with_file(parameters)?.starting_from(Source::from_bytes("start", text.to_owned()))?.finish()
    };
    for text in [
        "# best\r\nn m k\r\n\r\n7 'b c' NA\r\n",
        "m\tn\tk\n1\t\"b c\"\t7.0\t<NA>",
        "m;n;k\nb c;7;\n",
        "\"m\",\"n\"\n\"b c\",7",
    ] {
        let space = start(text).unwrap();
        assert_eq!(space.configurations_file(space.default()), "m n k\n\"b c\" 7 NA\n", "{text:?}");
    }
    assert_eq!(start("m n\na 12").unwrap_err().to_string(), "space:2: the default 12 is outside the bounds of n");
    assert_eq!(start("m z\na 1").unwrap_err().to_string(), "start:1: there is no parameter called \"z\"");
}

#[test]
fn faults_name_their_line_and_cause() {
    let deep = format!("a \"\" i (1, 2) | {}1", "(".repeat(100_000));
    let long = format!("b \"\" i (1, 2)\na \"\" i (1, 2) | {}b", "b & ".repeat(100_000));
    for (text, expected) in [
        ("a \"\" x (1, 2)", "space:1: the type must be"),
        ("\na \"\" r (2, 1)", "space:2: the bounds of a"),
        ("a \"\" r,log (0, 1)", "above 0"),
        ("a \"\" r (0,5, 1,5)", "two bounds"),
        ("a \"\" c (x, y) | b == 1", "no parameter called \"b\""),
        ("a \"\" c (x) | b == 1\nb \"\" c (1) | a == 'x'", "cycle"),
        ("a \"\" c (x) | system('ls')", "function system"),
        ("a {x,y} [z]", "\"z\" is not a value of a"),
        ("a {x,y} [x]\na {x} [x]", "space:2: a is declared twice"),
        ("a {x,y} [x]\n{a=x}", "the default is forbidden"),
        ("# nothing", "no parameters"),
        (&deep, "nested"),
        (&long, "operators"),
    ] {
        let fault = read(text).unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn a_start_may_differ_in_case_unless_that_is_ambiguous() {
    let start = |parameters: &[&str], text: &str| {
        let draft = parameters.iter().try_fold(Draft::default(), |draft, text| draft.with_parameter(text))?;
        let space = draft.starting_from(Source::from_bytes("start", text))?.finish()?;
        Ok::<_, palo_files::Error>(space.switches(space.default()).join(" "))
    };
    assert_eq!(start(&["mode=fast,small", "opt=-O2,-Os"], "MODE,Opt\nSmall,-Os").unwrap(), "--mode small -Os");
    assert!(start(&["ab=1..2", "AB=1..2"], "Ab\n2").unwrap_err().cause.contains("no parameter"));
}

#[test]
fn an_ordinal_is_compared_by_its_order_from_either_side() {
    let is_active = |condition: &str| {
        let text = format!("a \"\" o (low, mid, high)\nb \"-b\" i (1, 1) | {condition}");
        let space = Space::read(Source::from_bytes("space", text)).unwrap();
        space.value(space.default(), "b").is_some()
    };
    let conditions = ["a > 'low'", "'high' > a", "a >= 'high'", "'mid' < a"];
    assert_eq!(conditions.map(is_active), [true, true, false, false]);
}

#[test]
fn too_many_choices_or_rules_are_refused() {
    let cause = |text: String| Space::read(Source::from_bytes("space", text)).unwrap_err().cause;
    assert!(cause(format!("a {{{}}} [a]", ",".repeat(20_000))).contains("more than 10000 values"));
    assert!(cause(format!("a [1, 9] [2]i\n{}", "{a=3}\n".repeat(50_000))).contains("more than 20000 conditions"));
}

/// The values of `a` with which `b` is active.
fn activating(space: Result<Space, palo_files::Error>) -> String {
    let seen = visited(&space.unwrap());
    let active = seen.iter().filter(|(values, _)| values.contains_key("b"));
    let values = active.map(|(values, _)| values.get("a").map_or("NA", String::as_str));
    values.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_condition_of_irace_s_means_what_r_means() {
    let (texts, numbers) = (r#"c ("3.1", "3.10", 01, 1, 100000, TRUE)"#, "i (-2, 6)");
    for (domain, condition, expected) in [
        (texts, r#"a == "3.1""#, "3.1"),
        (texts, r#"a %in% c("3.10", "01")"#, "01 3.10"),
        (texts, "a == 3.10", "3.1"),
        (texts, "a %in% c(1, 100000)", "1"),
        (texts, "a == T", "TRUE"),
        (texts, "as.numeric(a) == 1", "01 1"),
        (texts, "a %in% 1:3", "1"),
        (numbers, "a %in% 2:4", "2 3 4"),
        (numbers, "a %in% -1:1 & a != 0", "-1 1"),
        (numbers, "!a %in% c(-2:0, (6:4), 2)", "1 3"),
        (numbers, "a %in% seq(1, 6, by = 2) | a %in% (1 + 1):2", "1 2 3 5"),
        (numbers, "a %/% 2 == 1 | a ** 2 == 25", "2 3 5"),
        (numbers, r#"a == "3""#, "3"),
    ] {
        let text = format!("a \"\" {domain}\nb \"\" c (1) | {condition}");
        assert_eq!(activating(read(&text)), expected, "{condition}");
    }
}

#[test]
fn a_condition_of_configspace_s_tells_spellings_apart_and_an_inactive_parent_differs() {
    let head = "a categorical {1.1, 1.10, 2} [2]\nb categorical {x} [x]\nc categorical {on, off} [on]\na | c == on\n";
    assert_eq!(activating(read(&format!("{head}b | a == 1.1"))), "1.1");
    assert_eq!(activating(read(&format!("{head}b | a in {{1.10}}"))), "1.10");
    assert_eq!(activating(read(&format!("{head}b | a != 1.10"))), "1.1 2 NA");
    assert_eq!(activating(Space::of(&["a=1,01,2.0", "b=x | a == 01 || a == 2"])), "01 2.0");
}

#[test]
fn irace_s_reals_have_four_decimals_and_its_dependent_bounds_are_truncated() {
    let text = "x \"\" r,log (0.0001, 0.1)\nfine \"\" r,log (1e-6, 1e-5)\na \"\" i (5, 5)\nb \"\" i (\"a/2\", 3)";
    let seen = visited(&read(text).unwrap());
    let all = |name: &str| seen.iter().map(|(values, _)| values[name].as_str()).collect::<BTreeSet<_>>();
    assert!(all("x").iter().all(|x| x.len() <= 6) && all("fine").len() > 5);
    assert_eq!(Vec::from_iter(all("b")), ["2", "3"]);
}

#[test]
fn a_range_may_have_a_step_and_a_named_default() {
    for (text, default, expected) in [
        ("a=0..35,step=10@25", "25", "0 10 20 25 30"),
        ("a=0..0.3, step=0.1@0", "0", "0 0.1 0.2 0.3"),
        ("a=1..3@None", "None", "1 2 3 None"),
        ("a=-1.0..1.0,step=1.0,auto@auto", "auto", "-1 0 1 auto"),
    ] {
        let space = Space::of(&[text, "b=x"]).unwrap();
        assert_eq!(space.switches(space.default())[1], default);
        assert_eq!(activating(Ok(space)), expected);
    }
    assert_eq!(activating(Space::of(&["a=1..3@None", "b=x | a == None || a > 2"])), "3 None");
    let draft = Draft::default().with_parameter("a=1..3@None").unwrap();
    assert!(draft.starting_from(Source::from_bytes("start", "a\n5")).unwrap().finish().is_err());
}

#[test]
fn a_range_in_another_notation_or_a_chain_of_comparisons_is_refused() {
    let ranges = "0..100,by=10 1..64,log2 0..100:10 0..100..10 1...9 1..=9 None,1..9 1,2,4..8 1k..4k 1-10 0:100:10 [1,10] \
        range(1,10) 1..9,step=0 1..9@10";
    for values in ranges.split_whitespace() {
        assert!(Space::of(&[&format!("a={values}")]).is_err(), "{values}");
    }
    for values in ["../a,../b", "1-10,11-20", "-1", "f(x),g(x)", "HEAD~1..HEAD,v1..v2"] {
        assert!(Space::of(&[&format!("a={values}")]).is_ok(), "{values}");
    }
    for condition in ["!(2 <= a * a <= 9)", "1 < a < 3", "a == 1 == 1"] {
        let fault = Space::of(&["a=1..9", &format!("b=x | {condition}")]).unwrap_err();
        assert!(fault.cause.contains("chained"), "{fault}");
    }
}

const CONFIGSPACE_YAML: &str = "conditions:
- {child: b, parent: a, type: IN, values: !!python/tuple [null, y, true, 1.5]}
forbiddens:
- clauses:
  - {name: a, type: EQUALS, value: true}
  - {name: n, type: CLAUSE_GE, value: 1}
  type: AND
hyperparameters:
- choices: [y, null, true, 'on', 1.5]
  default_value: null
  name: a
  type: categorical
- {default_value: 0.001, log: true, lower: 1.0e-05, name: b, type: uniform_float, upper: 1.0}
- {default_value: 3, log: false, lower: 1, mu: 3.0, name: n, sigma: 2.0, type: normal_int, upper: 9}
";
const CONFIGSPACE_JSON: &str = r#"{"name": null, "hyperparameters": [
    {"type": "categorical", "name": "a", "choices": ["y", null, true, "on", 1.5], "default_value": null},
    {"type": "uniform_float", "name": "b", "lower": 1e-05, "upper": 1.0, "default": 0.001, "log": true},
    {"type": "uniform_int", "name": "n", "lower": 1, "upper": 9, "default_value": 3}],
  "conditions": [{"type": "NEQ", "child": "b", "parent": "a", "value": "on"}],
  "forbiddens": [{"type": "IN", "name": "a", "values": [true]}]}"#;

#[test]
fn configspace_s_json_and_yaml_are_read_and_their_faults_have_a_line() {
    for text in [CONFIGSPACE_JSON, CONFIGSPACE_YAML] {
        let space = read(text).unwrap();
        assert_eq!(space.switches(space.default()).join(" "), "--a None --b 0.001 --n 3");
        assert_eq!(activating(Ok(space)), "1.5 None y");
    }
    for (text, from, to, expected) in [
        (CONFIGSPACE_JSON, "uniform_int", "poisson", "space:4: n has the type \"poisson\""),
        (CONFIGSPACE_JSON, "\"value\": \"on\"", "\"value\": \"of\"", "space:5: \"of\" is not a value of a"),
        (CONFIGSPACE_JSON, "\"lower\": 1,", "\"lower\": null,", "space:4: n needs numbers"),
        (CONFIGSPACE_JSON, "true}", "true,}", "space:3: "),
        (CONFIGSPACE_JSON, "hyperparameters", "knobs", "ConfigSpace"),
        (CONFIGSPACE_YAML, "parent: a", "parent: z", "space:2: there is no parameter called \"z\""),
        (CONFIGSPACE_YAML, "[y, null, true, 'on', 1.5]", "[]", "space:9: a has no values"),
    ] {
        let fault = read(&text.replace(from, to)).unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
}
