//! Domains and facts that are declared in text.

use pollyanna::{
    BIN_PACKING, Declared, Domain, Example, Items, Merit, Notation, Positions, Program, View, generator,
    jobshop::{self, JobShop},
    palo_files::Source,
    search, teach,
};
use rand::RngExt;
use serde_json::{Value, json};

const COURIERS: &str = "sort town
sort courier
visible km(c: courier, t: town): number
visible home(c: courier): town
visible stops: {town}
visible busy(c: courier): boolean default false
hidden DELAY(c: courier): number
cost(c: courier) = (sum t in stops \\ {home(c)}: km(c, t)) + 100 * busy(c) + delay(c)
delay(c: courier) = DELAY(c)
assume delay := 0";

fn declared(text: &str) -> Result<Declared, String> {
    Declared::new(Source::from_bytes("t", text)).map_err(|fault| fault.to_string())
}

fn view(notation: &impl Notation, line: &Value) -> Result<View, String> {
    let mut positions = Positions::open(notation, Source::from_bytes("x", format!("\n{line}"))).unwrap();
    positions.next().unwrap().map(|line| line.view).map_err(|fault| fault.to_string())
}

fn ride() -> Value {
    json!({
        "km": {"ann": {"Ayr": 1.5, "Ely": -2, "Rye": 4}, "bob": {"Ayr": 8, "Ely": 16, "Rye": 32}},
        "home": {"ann": "Rye", "bob": "Ayr"},
        "stops": ["Ayr", "Ely"],
        "busy": {"bob": true},
        "options": ["ann", "bob"],
    })
}

fn costs(domain: &Declared, line: &Value) -> Vec<(String, f64)> {
    let (theory, view) = (domain.theory(), view(domain, line).unwrap());
    let costs = Program::new(theory, &Default::default()).unwrap().costs(&view);
    costs.into_iter().map(|(option, cost)| (theory.spell_in(&view, option), cost.real())).collect()
}

#[test]
fn every_way_to_write_a_position_gives_the_costs_worked_by_hand() {
    let couriers = declared(COURIERS).unwrap();
    let lists = json!({
        "couriers": ["ann", "bob"], "towns": ["Ayr", "Ely", "Rye"], "km": [[1.5, "-2", 4], [8, 16, 32]],
        "HOME": ["rye", "Ayr"], "stops": ["Ely", "Ayr"], "busy": [0, "TRUE"], "options": ["bob", "ann"],
        "DELAY": [1000, 0], "remark": "passed over",
    });
    let records = json!({"stops": ["Ayr", "Ely"], "options": [
        {"name": "ann", "home": "Rye", "km": {"Ayr": 1.5, "Ely": -2, "Rye": 4}},
        {"name": "bob", "home": "Ayr", "km": {"Rye": 32, "Ely": 16, "Ayr": 8}, "busy": true},
    ]});
    for line in [ride(), lists, records] {
        assert_eq!(costs(&couriers, &line), [("ann".to_owned(), -0.5), ("bob".to_owned(), 116.0)], "{line}");
    }
}

#[test]
fn a_bad_example_is_refused_with_its_line_and_cause() {
    let couriers = declared(COURIERS).unwrap();
    for (field, value, cause) in [
        ("stops", Value::Null, "it has no \"stops\""),
        ("home", json!({"ann": "Rye"}), "it has no \"home\" for courier bob"),
        ("home", json!({"ann": "Rye", "bob": "ann"}), "in \"home\" for courier bob, there is no town \"ann\""),
        ("home", json!(["Rye"]), "in \"home\", expected a value for each courier, 2 in all, not 1"),
        ("km", json!({"ann": [1]}), "in \"options\", there is no courier \"bob\": \"km\" is given only for ann"),
        ("km", json!({"ann": ["far"], "bob": [1]}), "in \"km\" for courier ann and town 0, expected a number"),
        ("km", json!({"ann": ["NaN"], "bob": [1]}), "in \"km\" for courier ann and town 0, expected a number"),
        ("busy", json!({"bob": 2}), "in \"busy\" for courier bob, expected true or false, not 2"),
        ("DELAY", json!([1, []]), "in \"DELAY\" for courier bob, expected a number"),
        ("options", json!([]), "its \"options\" are empty"),
        ("options", json!(["cy"]), "in \"options\", there is no courier \"cy\""),
        ("couriers", json!(["ann", "ann"]), "in \"couriers\", courier ann is listed twice"),
        ("couriers", json!(4_000_000_000u32), "in \"couriers\", there are more than 64 couriers"),
        ("choice", json!("cy"), "in \"choice\", there is no courier \"cy\""),
    ] {
        let mut line = ride();
        line[field] = value;
        let said = view(&couriers, &line).unwrap_err();
        assert!(said.starts_with(&format!("x:2: {cause}")), "{said}");
    }
}

#[test]
fn a_bad_declaration_is_refused_with_its_place() {
    for (good, bad, cause) in [
        ("sort town", "sort courier", "t:2:6: there is already a sort courier"),
        ("stops: {town}", "stops: {town", "t:5:21: expected \"}\""),
        ("stops: {town}", "stops: text", "t:5:16: expected number, boolean, a sort"),
        ("stops: {town}", "km: number", "t:5:9: km is already defined"),
        ("stops: {town}", "choice: town", "t:5:9: choice is the teacher's answer"),
        ("default false", "default 3", "t:6:43: expected true or false"),
        ("km(c, t))", "km(t, c))", "t:8: in cost: expected a courier, found a town"),
        ("assume delay := 0", "", "t:9: the theory is not operational: it still needs the hidden fact DELAY"),
    ] {
        let said = declared(&COURIERS.replace(good, bad)).unwrap_err();
        assert!(said.starts_with(cause), "{said}");
    }
}

/// Packs random items at random, and compares the theory in hindsight with the space that was in fact wasted.
#[test]
fn the_theory_of_bin_packing_is_exact() {
    let (bins, mut rng) = (declared(BIN_PACKING).unwrap(), generator(1));
    let exact = Program::in_hindsight(bins.theory());
    for _ in 0..100 {
        let (mut loads, mut steps) = (Vec::<u32>::new(), Vec::new());
        for _ in 0..15 {
            let (size, before) = (rng.random_range(10..=60), [&loads[..], &[0]].concat());
            let options = Items::below(before.len()).filter(|bin| before[bin] + size <= 100);
            let bin = options.pick(&mut rng);
            loads.resize(loads.len().max(bin + 1), 0);
            loads[bin] += size;
            steps.push((size, before, bin, loads.clone()));
        }
        let waste = |loads: &[u32]| loads.iter().map(|load| 100 - load).sum::<u32>();
        for (size, before, bin, after) in steps {
            let added: Vec<u32> = (0..before.len()).map(|bin| after.get(bin).map_or(0, |it| loads[bin] - it)).collect();
            let line = json!({
                "capacity": 100, "smallest": 10, "size": size, "load": before, "options": [bin],
                "ADDED": added, "SPARE": waste(&loads[after.len()..]),
            });
            let cost = exact.costs(&bins.hindsight(line.as_object().unwrap()).unwrap())[0].1.real();
            assert!((cost - f64::from(waste(&loads))).abs() < 1e-9, "{cost} for {line}");
        }
    }
}

#[test]
fn due_dates_added_to_the_job_shop_explain_a_teacher_that_the_bundled_theory_cannot() {
    let text = include_str!("../../../examples/pollyanna/due-dates.theory");
    let (plain, dated) = (JobShop::default(), JobShop::with_theory(Source::from_bytes("t", text)).unwrap());
    let (mut rng, teacher) = (generator(2), JobShop::teacher("random").unwrap());
    let mut lines = Vec::new();
    for lesson in teach(&plain, &teacher, 3).take(120) {
        let mut line: Value = serde_json::from_str(&plain.write(&lesson.position, Items::NONE)).unwrap();
        let due: Vec<u32> = line["jobs"].as_array().unwrap().iter().map(|_| rng.random_range(0..2000)).collect();
        line["due"] = json!(due);
        lines.push((line, JobShop::options(&lesson.position).least_by(|job| due[job])));
    }
    let agreement = |shop: &JobShop| {
        let examples: Vec<Example> =
            lines.iter().map(|(line, choice)| Example { view: view(shop, line).unwrap(), choice: *choice }).collect();
        let guess = Program::new(shop.theory(), &search(shop.theory(), &examples[..20])).unwrap();
        Merit::of(&guess, &examples[20..]).agreement
    };
    assert!(agreement(&dated) > 0.95 && agreement(&plain) < 0.7);
    assert!(dated.theory().sibling(Source::from_bytes("t", jobshop::THEORY)).unwrap().first_given_fact().is_none());
}

/// Either of the two assumptions that explain this teacher does worse than the root when it is alone.
#[test]
fn a_packer_is_learned_from_assumptions_that_help_only_together() {
    let (bins, text) = (declared(BIN_PACKING).unwrap(), include_str!("../../../examples/pollyanna/bins.jsonl"));
    let example = |line: pollyanna::Line<View>| Example { view: line.view, choice: line.choice.unwrap() };
    let examples: Vec<_> =
        Positions::open(&bins, Source::from_bytes("x", text)).unwrap().flatten().map(example).collect();
    let (guess, mut rng) = (Program::new(bins.theory(), &search(bins.theory(), &examples)).unwrap(), generator(3));
    for _ in 0..200 {
        let loads = [rng.random_range(40..=70), rng.random_range(40..=70), rng.random_range(10..=70), 0];
        let line = json!({"capacity": 100, "smallest": 10, "size": 30, "load": loads, "options": [0, 1, 2, 3]});
        let wanted = Items::below(4).least_by(|bin| ((1..10).contains(&(70 - loads[bin])), 70 - loads[bin]));
        assert_eq!(guess.choose(&view(&bins, &line).unwrap()), wanted, "{line}");
    }
}

#[test]
fn fewer_positions_are_made_up_if_their_facts_are_large() {
    let text = "visible link(a: card, b: card, d: card): boolean\ncost(c: card) = link(c, c, c)";
    let hearts = pollyanna::hearts::Hearts::with_theory(Default::default(), Source::from_bytes("t", text)).unwrap();
    assert!((4..100).contains(&hearts.made_up(&Default::default(), 200, 0).len()));
    assert_eq!(declared(COURIERS).unwrap().made_up(&Default::default(), 200, 0).len(), 200);
}

#[test]
fn timestamps_that_differ_in_their_last_digit_do_not_tie() {
    let tasks = declared("sort task\nvisible due(t: task): number\ncost(c: task) = due(c)").unwrap();
    let root = Program::new(tasks.theory(), &Default::default()).unwrap();
    for now in [0_u64, 1_700_000_000, 1_700_000_000_000, 1_700_000_000_000_000] {
        let line = json!({"due": {"a": now + 1, "b": now, "c": now}, "options": ["a", "b", "c"]});
        assert_eq!(root.choose(&view(&tasks, &line).unwrap()), Items(0b110), "{now}");
    }
}

#[test]
fn the_root_alone_explains_a_choice_beside_a_large_term_or_an_idle_draw() {
    let facts = "sort task\nvisible now: number\nvisible size(t: task): number\nhidden NEXT: task
end(c: task) = now + size(c)\nlater(c: task) = draw t in tasks = NEXT: size(t)\nwet = size(NEXT)\nassume wet := 0";
    let line = json!({"now": 1.7e12, "size": {"a": 9, "b": 2, "c": 4}, "options": ["a", "b", "c"]});
    for cost in ["end(c) + size(c)", "size(c) + later(c) * wet"] {
        let tasks = declared(&format!("{facts}\ncost(c: task) = {cost}")).unwrap();
        let example = Example { view: view(&tasks, &line).unwrap(), choice: Items(0b10) };
        assert!(pollyanna::least_sets(tasks.theory(), &example).contains(&Default::default()), "{cost}");
    }
}
