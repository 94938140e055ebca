//! Many candidates, on simulated scores whose truth is known, and tables of scores.

use palo_files::Source;
use palo_tune::{Choice, Columns, Contest, Plan, Ranking, ScoreTable, Terms, Trial};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn terms(seed: u64) -> Terms {
    Terms { maximise: true, seed, ..Terms::default() }
}

/// Each round's runs are told in reverse if `is_batched`.
fn race(plan: Plan, seed: u64, is_batched: bool, score: impl Fn(Trial) -> f64) -> Ranking {
    let mut contest = Contest::new(plan, terms(seed)).unwrap();
    while !contest.is_over() {
        let trials: Vec<Trial> = std::iter::from_fn(|| contest.ask()).take(if is_batched { 999 } else { 1 }).collect();
        trials.into_iter().rev().for_each(|trial| contest.tell(trial.id, score(trial)).unwrap());
    }
    contest.ranking()
}

fn uniform(key: [u64; 3]) -> f64 {
    Pcg64::seed_from_u64(key[0] << 44 ^ key[1] << 32 ^ key[2]).random()
}

#[test]
fn equal_candidates_are_told_apart_within_the_risk_though_the_machine_drifts() {
    for instances in [0, 3, 500] {
        let is_false = |seed: &u64| {
            let plan = Plan { candidates: 5, instances, budget: 400, ..Plan::default() };
            let ranking = race(plan, *seed, false, |trial| uniform([*seed, 0, trial.id]) + trial.id as f64);
            ranking.outcome != Choice::Undecided || ranking.places.iter().any(|place| place.is_worse)
        };
        assert!((0..200).filter(is_false).count() <= 10);
    }
}

#[test]
fn runs_go_to_the_contenders_within_the_budget_and_in_any_order_of_telling() {
    let accuracy = |candidate: usize| if candidate == 7 { 0.9 } else { 0.3 + 0.02 * candidate as f64 };
    let mut found = 0;
    for seed in 0..20 {
        let plan = Plan { candidates: 20, instances: 900, is_single_pass: true, budget: 800, ..Plan::default() };
        let score =
            |it: Trial| f64::from(uniform([seed, it.candidate as u64, it.instance as u64]) < accuracy(it.candidate));
        let [ranking, batched] = [false, true].map(|is_batched| race(plan.clone(), seed, is_batched, score));
        assert!(ranking.places == batched.places && ranking.evaluations() <= 800);
        found += usize::from(ranking.result() == 7 && ranking.places[0].runs > 80);
    }
    assert!(found >= 18, "{found}");
}

#[test]
fn a_score_that_is_refused_changes_nothing() {
    let plan = Plan { candidates: 3, budget: 30, ..Plan::default() };
    let mut contest = Contest::new(plan.clone(), Terms { range: Some((0.0, 1.0)), ..terms(0) }).unwrap();
    let id = contest.ask().unwrap().id;
    assert!([(id, 2.0), (id, f64::NAN), (id + 1, 0.5)].iter().all(|(id, score)| contest.tell(*id, *score).is_err()));
    assert!(contest.tell(id, 0.5).is_ok() && contest.tell(id, 0.5).is_err());
    assert_eq!(contest.ranking().outcome, Choice::Undecided);
    assert!(Contest::new(Plan { budget: 2, ..plan }, terms(0)).is_err());
}

#[test]
fn groups_keep_related_rows_within_the_risk() {
    let groups: Vec<usize> = (0..400).map(|row| row / 20).collect();
    let score =
        |seed, candidate: usize, row: usize| f64::from(uniform([seed, candidate as u64, groups[row] as u64]) < 0.5);
    let of_table = |seed: &u64, groups: Option<Vec<usize>>| {
        let columns = (0..4).map(|candidate| (0..400).map(|row| score(*seed, candidate, row)).collect()).collect();
        ScoreTable { columns, groups, ..ScoreTable::default() }.rank(terms(*seed)).unwrap().result() != 0
    };
    let of_contest = |seed: &u64| {
        let plan =
            Plan { candidates: 4, instances: 400, groups: Some(groups.clone()), budget: 1200, ..Plan::default() };
        race(plan, *seed, false, |trial| score(*seed, trial.candidate, trial.instance)).result() != 0
    };
    assert!((0..100).filter(|seed| of_table(seed, None)).count() > 30);
    assert!((0..100).filter(|seed| of_table(seed, Some(groups.clone()))).count() <= 5);
    assert!((0..100).filter(of_contest).count() <= 5);
}

#[test]
fn many_small_wins_are_not_taken_for_a_better_mean() {
    let is_false = |seed: &u64| {
        let score = |candidate, row| if uniform([*seed, candidate, row]) < 0.75 { 0.6 } else { 0.2 };
        let rivals = (1..8).map(|candidate| (0..300).map(|row| score(candidate, row)).collect());
        let table =
            ScoreTable { columns: [vec![0.5; 300]].into_iter().chain(rivals).collect(), ..ScoreTable::default() };
        table.rank(terms(*seed)).unwrap().result() != 0
    };
    assert!((0..100).filter(is_false).count() <= 5);
}

fn read(text: &str) -> Result<ScoreTable, String> {
    let table = ScoreTable::read(Source::from_bytes("t", text.to_owned()), &Columns::default(), Some((0.0, 1.0)));
    table.map_err(|cause| cause.to_string())
}

#[test]
fn every_layout_of_a_table_gives_the_same_scores() {
    for text in [
        "id,z,a\n7,1,0.5\n9,0,1\n",
        "id,z,a\n7,1,0.5\n9,0,1\nAverage,0.5,0.75\n",
        "z,a\n1,.5\n0,1\n",
        ",z,a\n0,True,50%\n1,False,100%\n",
        "Text;z;topic;a\r\nwhy?;1;x;0,5\r\n\r\nhow?;0;y;1\r\n",
        "id,z,a\n7,1,0\n9,0,1\n7,1,1\n",
        "model,seed,task,score\nz,1,x,1\nz,1,y,0\na,1,x,0\na,1,y,1\nz,2,x,1\nz,2,y,0\na,2,x,1\na,2,y,1\n",
        "model,task_id,correct\nz,7,1\nz,9,0\na,9,1\na,7,0.5\n",
        "{\"id\": 7, \"z\": true, \"a\": 0.5}\n\n{\"a\": 1, \"z\": 0, \"id\": 9}\n",
        "{\"name\":\"z\",\"q\":\"x\",\"score\":1}\n{\"name\":\"a\",\"q\":\"x\",\"score\":\"0.5\",\"note\":[]}\n\
         {\"name\":\"z\",\"q\":\"y\",\"score\":0}\n{\"name\":\"a\",\"q\":\"y\",\"score\":1}",
    ] {
        let table = read(text).unwrap();
        assert!(table.names == ["z", "a"] && table.columns == [[1.0, 0.0], [0.5, 1.0]], "{text} {table:?}");
    }
}

#[test]
fn a_column_that_numbers_the_rows_is_no_candidate() {
    let text = format!("n,z,a\n{}", (1..9).map(|row| format!("{row},0,1\n")).collect::<String>());
    assert_eq!(ScoreTable::read(Source::from_bytes("t", text), &Columns::default(), None).unwrap().names, ["z", "a"]);
}

#[test]
fn a_table_s_faults_have_their_line() {
    for (text, expected) in [
        ("id,a,b\nx,1,0\ny,1\n", "t:3: \"b\" has no score"),
        ("id,a,b\nx,1,0\ny,1,0,1\n", "t:3: the row has 4 cells"),
        ("id,a,b\nx,NaN,0\n", "t:2: the score of \"a\" is \"NaN\""),
        ("id,a,b\nx,1,7\n", "t:2: \"b\": a cost of 7 is outside the range 0..1"),
        ("id,a,b,c\nx,crashed,0,1\ny,1,1,1\nz,0,1,1\n", "t:2: the column \"a\" mostly holds scores"),
        ("id,a,a\nx,1,0\n", "two columns are named \"a\""),
        ("model,id,score\na,x,1\nb,x,1\na,y,0\n", "t:4: \"b\" has no score for this row's problem"),
        ("model,id,metric,value\na,x,f1,1\na,x,loss,0\n", "t:3: the column \"metric\" has both"),
        ("model,id,score\na,x,1\n", "the only candidate"),
        ("{\"a\":1,\"b\":0}\n{\"a\":1,\"b\":0,\"c\":1}\n", "t:2: \"c\" is not in the first row"),
        ("{\"a\":1,\"b\":0}\n{\"a\":1,\"b\":null}\n", "t:2: \"b\" has no score"),
        ("{\"a\":1,\"b\":0}\n{\"a\":1,\n", "t:2:"),
        ("[{\"a\":1,\"b\":0}]", "one JSON array"),
        ("id,a,b\n", "no scores"),
    ] {
        let fault = read(text).unwrap_err();
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn a_table_s_header_and_units_say_which_way_is_better_or_else_nothing_does() {
    let maximise = |text: String, score: Option<&str>| {
        let named = Columns { score: score.map(Into::into), ..Columns::default() };
        ScoreTable::read(Source::from_bytes("t", text), &named, None).unwrap().maximise
    };
    let long = |name| maximise(format!("model,id,{name}\na,x,1\nb,x,2\n"), Some(name));
    assert_eq!(["latency_ms", "Wall Time", "val_loss", "RMSE", "time (s)"].map(long), [Some(false); 5]);
    assert_eq!(["score", "macro_f1", "value"].map(long), [Some(true); 3]);
    assert_eq!(["points", "tokens/s", "rows_per_sec", "error_score", "neg_loss"].map(long), [None; 5]);
    let others = ["a,b\n2ms,1s\n", "old_ms,new_ms\n1,2\n", "model,id,metric,value\na,x,loss,1\nb,x,loss,2\n"];
    assert_eq!(others.map(|text| maximise(text.into(), None)), [Some(false); 3]);
    let wide = |text: &str| maximise(text.into(), None);
    assert_eq!(wide("oldTimeMs,newTimeMs\n1,2\n"), Some(false));
    assert_eq!(["gpt-s,gpt-l\n1,0\n", "old_f1,new_f1\n0.5,0.7\n"].map(wide), [Some(true); 2]);
    assert_eq!(["before,after\n10.5,13.5\n", "a,b\n0.2,0.3\n", "gpt-s,gpt-l\n1,2\n"].map(wide), [None; 3]);
}

fn read_columns(text: &str, candidates: &[&str]) -> Result<ScoreTable, String> {
    let named = Columns { candidates: candidates.iter().map(|name| name.to_string()).collect(), ..Columns::default() };
    ScoreTable::read(Source::from_bytes("t", text.to_owned()), &named, None).map_err(|cause| cause.to_string())
}

#[test]
fn scores_may_have_decimal_commas_thousands_separators_and_units() {
    for text in [
        "a;b\n1435,5;1,250\n",
        "a;b\n1.435,5;1,25\n",
        "a,b\n\"1,435.5\",1.25\n",
        "a,b\n1 435.5,1.25\n",
        "a,b\n1435.5 s,1250 ms\n",
    ] {
        assert_eq!(read_columns(text, &[]).unwrap().columns, [[1435.5], [1.25]], "{text}");
    }
}

#[test]
fn scores_that_cannot_be_compared_are_refused() {
    for (text, expected) in [
        ("a,b\n1435.6 ms,1145.9\n", "t:2: the scores \"1435.6 ms\", \"1145.9\" are not in like units"),
        ("a,b\n0,0.5 s\n2 s,0.5\n", "t:3: the scores \"0.5 s\", \"0.5\" are not in like units"),
        ("a,b\n85%,60\n", "not in like units"),
        ("a,b\n85 ms,60 MB\n", "not in like units"),
        ("model,id,time\na,x,85 ms\nb,x,60\n", "not in like units"),
        ("old (s),new (ms)\n1.5,136\n", "name different units"),
        ("old_kb,new_mb\n900,2\n", "name different units"),
        ("a;b\n1.104;758,5\n", "both a point and a comma"),
        ("a;b\n7;900\n1,104;758\n", "t:3: the score \"1,104\" may be 1.104 or 1104"),
    ] {
        let fault = read_columns(text, &[]).unwrap_err();
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn a_column_of_other_numbers_is_never_ranked_as_a_candidate() {
    for (text, odd, listed) in [
        ("id,base,new,words\nx,0,1,480\ny,1,1,95\n", "words", "base,new"),
        ("id,a,b,timestamp\nx,0.5,1.5,1700000000\n", "timestamp", "a,b"),
        ("rows,old_ms,new_ms\n500,10,13\n", "rows", "old_ms,new_ms"),
        ("file,old_ms,new_ms,diff_ms\nx,10,13,3\n", "diff_ms", "old_ms,new_ms"),
    ] {
        let fault = read_columns(text, &[]).unwrap_err();
        assert!(fault.contains(&format!("{odd:?}")) && fault.ends_with(&format!("--columns {listed}")), "{fault}");
        let listed: Vec<&str> = listed.split(',').collect();
        assert_eq!(read_columns(text, &listed).unwrap().names, listed);
    }
    let table = read_columns("id,whole,diff,udiff\nx,1,0,1\n", &["diff", "whole"]).unwrap();
    assert!(table.names == ["diff", "whole"] && table.columns == [[0.0], [1.0]], "{table:?}");
    assert_eq!(read_columns("yolo_s,yolo_m,old_ratio\n3,4,5\n", &["yolo_s", "yolo_m"]).unwrap().names.len(), 2);
    assert_eq!(read_columns("old_ratio,new_ratio,best_ratio\n3,4,5\n", &[]).unwrap().names.len(), 3);
}

#[test]
fn a_third_candidate_s_outliers_do_not_hide_a_plain_winner() {
    for seed in 0..40 {
        let score = |it: Trial| {
            let is_outlier = it.candidate == 2 && uniform([seed, 3, it.id]) < 0.04;
            [-100.0, -80.0, -70.0][it.candidate] + uniform([seed, 0, it.id]) - if is_outlier { 1e5 } else { 0.0 }
        };
        let ranking = race(Plan { candidates: 3, budget: 400, ..Plan::default() }, seed, false, score);
        assert!(ranking.best_guess != 0 && ranking.outcome == Choice::Improved, "{seed} {:?}", ranking.places);
    }
}

#[test]
fn a_leader_whose_mean_is_ruined_by_a_few_listed_instances_is_not_chosen() {
    for seed in 0..20 {
        let score = |it: Trial| {
            let is_spike = it.candidate == 1 && it.instance % 25 == 7;
            [-100.0, -60.0, -120.0][it.candidate] + uniform([seed, 0, it.id]) - if is_spike { 5000.0 } else { 0.0 }
        };
        let ranking = race(Plan { candidates: 3, instances: 100, budget: 400, ..Plan::default() }, seed, false, score);
        assert_eq!(ranking.result(), 0, "{seed} {:?}", ranking.places);
    }
}
