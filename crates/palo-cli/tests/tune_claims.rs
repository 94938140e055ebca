//! `palo tune`: "improved" means better at what the user pays, and a plain gain is cheap to prove.
#![cfg(unix)]

mod support;

use serde_json::{Value, json};
use support::Folder;

fn program(script: &str, instances: u32) -> Folder {
    let folder = Folder::new();
    folder.write("run.sh", script).write("list", (1..=instances).map(|it| format!("{it}\n")).collect::<String>());
    folder
}

fn seeds<'a>(folder: &'a Folder, options: &'a str, arguments: &'a str) -> impl Iterator<Item = Value> + 'a {
    (0..4).map(move |seed| {
        folder.palo(&format!("tune --json --seed {seed} --cost stdout {options} -- sh run.sh {arguments}")).json()
    })
}

#[test]
fn a_loss_on_one_listed_instance_that_outweighs_every_gain_is_found() {
    // The mean over the list goes from 2,598 to 5,068.
    let script =
        "case $1$2 in 23fast) c=200000;; 23*) c=100000;; *fast) c=70;; *) c=100;; esac; echo $((c + ${3:-0} % 3))";
    let folder = program(script, 40);
    for arguments in ["{instance} {mode}", "{instance} {mode} {seed}"] {
        for json in seeds(&folder, "-p mode=safe,fast --instances list --runs 130", arguments) {
            assert_eq!([&json["outcome"], &json["result"]["mode"]], ["undecided", "safe"], "{json}");
        }
    }
}

#[test]
fn a_list_too_long_to_check_has_its_share_in_the_first_line() {
    let folder = program("echo $(( $2 * 100 + $3 % 7 ))", 200);
    let tune = "tune -p m=10,1 --instances list --runs 60 --cost stdout -- sh run.sh {instance} {m} {seed}";
    let text = folder.palo(tune).succeeded().stdout;
    let first = text.lines().next().unwrap();
    assert!(first.starts_with("improved") && first.ends_with("of the 200 instances."), "{text}");
}

#[test]
fn a_limit_is_kept_on_every_listed_instance() {
    let script = "size=100; [ $1 -lt 5 ] && size=130; [ $1 -lt 11 ] && [ $(( $2 % 10 )) = 7 ] && size=130
        echo size=$size time=$(( 10 + $1 * $1 * $1 / 20 ))";
    let options = r"-p l=1..19@19 --instances list --runs 150 --limit regex:size=(\d+)=112%";
    for json in seeds(&program(script, 20), options, "{l} {instance}") {
        assert!(json["outcome"] == "improved" && json["result"]["l"].as_u64() >= Some(11), "{json}");
    }
}

#[test]
fn a_limit_that_the_default_breaks_is_met_at_the_least_cost() {
    let folder = program("echo size=$(( 100 - 10 * $1 )) time=$(( 10 * $1 ))", 0);
    for json in seeds(&folder, r"-p l=1..9@1 --runs 80 --limit regex:size=(\d+)=55", "{l}") {
        assert_eq!([&json["outcome"], &json["result"]["l"]], [&json!("improved"), &json!(5)], "{json}");
        assert!(json["default_breaks_limit"] == true && json["certificate"]["claim"]["of_limit"] == true);
    }
}

#[test]
fn a_guard_with_nothing_to_compare_says_so() {
    let folder = program("echo $1 > result", 0);
    let tune = "tune -p level=1,0 --runs 12";
    assert_eq!(folder.palo(&format!("{tune} --json -- sh run.sh {{level}}")).json()["compared_outputs"], false);
    let text = folder.palo(&format!("{tune} -- sh run.sh {{level}}")).succeeded().stdout;
    assert!(text.contains("the default prints nothing, so no output was compared"), "{text}");
}

#[test]
fn two_choices_ten_times_apart_are_proven_in_16_runs() {
    for json in seeds(&program("echo $(( $1 * 100 + $2 % 7 ))", 0), "-p m=10,1 --runs 16", "{m} {seed}") {
        assert!(json["outcome"] == "improved" && json["certificate"]["gain"]["low"].as_f64() > Some(0.0), "{json}");
    }
}

#[test]
fn a_rough_program_without_noise_gets_the_cheapest_setting_that_was_run() {
    let cost =
        |a: u64, b: u64| if (a, b) == (1, 1) { 300 } else { 100 + (a * a * 37 + b * b * 53 + a * b * 11) % 13 * 10 };
    let script =
        "[ $1$2 = 11 ] && echo 300 || echo $(( 100 + ($1 * $1 * 37 + $2 * $2 * 53 + $1 * $2 * 11) % 13 * 10 ))";
    let folder = program(script, 0);
    for json in seeds(&folder, "-p a=1..9@1 -p b=1..9@1 --runs 50 --export-runs runs.csv", "{a} {b}") {
        let export = folder.read("runs.csv");
        let cheapest = export.lines().skip(1).map(|row| row.split(',').nth(4).unwrap().parse().unwrap()).min();
        let [a, b] = ["a", "b"].map(|name| json["result"][name].as_u64().unwrap());
        assert_eq!((&json["outcome"], Some(cost(a, b))), (&"improved".into(), cheapest));
    }
}

#[test]
fn one_number_repeated_is_not_called_fresh_evidence() {
    let folder = program("echo 0.$(( 450 + $1 * 37 % 100 ))", 0);
    let text =
        folder.palo("tune -p p=1,2,3,4,5,6,7,8 --runs 60 --cost stdout --maximise -- sh run.sh {p}").succeeded().stdout;
    assert!(text.lines().next().unwrap().ends_with("on this one input.") && !text.contains("fresh"), "{text}");
}

#[test]
fn right_or_wrong_scores_are_proven_despite_their_ties() {
    // The models are right on 80%, 75% and 97% of the instances.
    let folder = program("case $1 in 0) n=5;; 1) n=4;; 2) n=33;; esac; echo $(( $2 % n != 0 ))", 100);
    for (range, arguments) in [("", "{m} {instance}"), ("--range 0..1", "{m} {instance} {seed}")] {
        for json in
            seeds(&folder, &format!("-p m=0,1,2 --instances list --maximise --runs 500 {range}"), arguments).take(2)
        {
            assert_eq!([&json["outcome"], &json["result"]["m"]], ["improved", "2"], "{json}");
        }
    }
}

#[test]
fn an_export_can_be_tried_first_and_the_default_stays_the_one_to_beat() {
    let folder = program("[ $1 = 777 ] && echo 1 || echo $(( 50 + $1 % 7 ))", 0);
    folder.write("earlier.csv", "x,instance,seed,cost,status,purpose\n3,,1,53,ok,search\n777,,2,1,ok,search\n");
    let json = seeds(&folder, "-p x=1..9999@3 --runs 30 --try earlier.csv", "{x}").next().unwrap();
    assert_eq!([&json["result"]["x"], &json["default_cost"]], [&json!(777), &json!(53.0)]);
}

#[test]
fn the_frontier_holds_what_nothing_beats_in_both_measures() {
    // Level 3 is slower and larger than level 2.
    let folder = program("set -- $1 90 60 70 20; eval size=\\${$(( $1 + 1 ))}; echo size=$size time=$1", 0);
    let json = seeds(&folder, r"-p l=1..4@4 --runs 40 --also regex:size=(\d+) --report page", "{l}").next().unwrap();
    let points = json["frontier"].as_array().unwrap().iter().map(|it| json!([it["cost"], it["also"]]));
    assert_eq!(points.collect::<Value>(), json!([[1.0, 90.0], [2.0, 60.0], [4.0, 20.0]]));
    assert!(folder.read("page").contains("The frontier of the two measures"));
}

#[test]
fn a_larger_budget_withdraws_a_result_that_its_runs_refute() {
    let script = "case $1$2 in b7) c=100000;; b*) c=500;; *) c=1000;; esac; echo $((c + $3 % 5))";
    let outcomes = |seed| {
        let (folder, tune) = (program(script, 60), format!("tune --seed {seed} -p m=a,b --instances list --state j"));
        let run = |runs| format!("{tune} --runs {runs} --cost stdout --json -- sh run.sh {{m}} {{instance}} {{seed}}");
        let [short, long] = [40, 400].map(|runs| folder.palo(&run(runs)).json()["outcome"].take());
        assert_eq!([&long, &folder.json("tune status --state j")["outcome"]], ["undecided", "undecided"]);
        short
    };
    assert!((0..3).map(outcomes).filter(|short| short == "improved").count() > 0);
}
