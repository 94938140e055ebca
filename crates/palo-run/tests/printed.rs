//! A printed cost is read rightly or refused.

use std::sync::atomic::AtomicBool;

use palo_run::{Context, Ending, Invocation, Launch, Observed, Reading};

fn run(cost: Reading, text: &str, like: Option<Context>) -> Observed {
    let launch = Launch { words: ["printf", "%s", text].map(String::from).to_vec(), ..Launch::default() };
    Invocation { launch, cost, like, ..Invocation::default() }.carry_out(&AtomicBool::new(false)).unwrap()
}

#[track_caller]
fn assert_reads(cost: Reading, text: &str, expected: Option<f64>) {
    match (run(cost, text, None).measured.ending, expected) {
        (Ending::Cost(cost), Some(expected)) if (cost - expected).abs() <= 1e-12 * expected.abs() => {}
        (Ending::Crashed(_), None) => {}
        (ending, _) => panic!("{text:?} gave {ending:?}, not {expected:?}"),
    }
}

#[test]
fn the_last_number_is_read_with_its_unit_and_without_colours() {
    for (text, expected) in [
        ("instructions: \x1b[1m1000\x1b[0m\n", 1000.0),
        ("\x1b[38;5;208m7\x1b(B\x1b[m \x1b]8;;file:///9\x1b\\log\x1b]8;;\x1b\\\x1b[2K", 7.0),
        ("10%\r55%\r3.5\r\n", 3.5),
        ("cost −2.5e-3\nDone.\n", -0.0025),
        ("cost 12\nnothing more to do\n", 12.0),
        ("3 of 20 tests in", 20.0),
        ("time: 950.0 us", 950e-6),
        ("time: \x1b[1m1.2\x1b[0m ms", 0.0012),
        ("took 12µs", 12e-6),
        ("512 ns/op", 512e-9),
        ("2 Seconds", 2.0),
        ("1.5h", 5400.0),
        ("real\t1m2.500s", 62.5),
        ("Wall time: 1min 30s", 90.0),
        ("1 hour, 2 minutes and 3 seconds", 3723.0),
        ("1s 200ms", 1.2),
        ("user 5 s 7 s", 7.0),
        ("Elapsed (h:mm:ss or m:ss): 1:02.50", 62.5),
        ("0:59.90elapsed", 59.9),
        ("1:02:03", 3723.0),
        ("1-00:00:10", 86410.0),
        ("2 days, 0:00:01.5", 172801.5),
        ("7:123", 123.0),
        ("10-20", 20.0),
        ("peak 1.5 GiB", 1.5 * 1073741824.0),
        ("900 kB", 9e5),
        ("3mb", 3e6),
        ("512Mi", 536870912.0),
        ("17 bytes", 17.0),
        ("1.2M", 1.2e6),
        ("950k", 9.5e5),
        ("1.1 GB/s", 1.1e9),
        ("4 Melem/s", 4e6),
        ("3 ops/ms", 3000.0),
        ("120 requests/min", 2.0),
        ("950 mJ", 0.95),
        ("12.3 ms ± 0.4 ms", 0.0123),
        ("5 mistakes", 5.0),
        ("epoch 1 loss 0.5\nepoch 2 loss 0.25\n", 0.25),
    ] {
        assert_reads(Reading::LastNumber, text, Some(expected));
    }
}

#[test]
fn a_number_that_may_not_be_the_cost_is_refused() {
    for text in [
        "epoch 3 loss None",
        "epoch 3 loss None (diverged)",
        "epoch 3\nloss: N/A\ndone\n",
        "{\"epoch\": 3, \"loss\": null}",
        "epoch 3 loss <NA>",
        "epoch 3 loss=undefined",
        "epoch 3 loss: \n",
        "epoch 3\nloss = --\n",
        "epoch 3 loss -inf",
        "epoch 2 loss 0.5\nepoch 3 loss ERR",
        "1,234.5",
        "0m1,234s",
        "1h30",
        "1_000",
        "12'345.5",
        "1\u{202f}234 ms",
        "0x1F",
        "0xff",
        "PT1M30S",
        "16 m",
        "\x1b[0m",
    ] {
        assert_reads(Reading::LastNumber, text, None);
    }
}

#[test]
fn a_pattern_gets_the_whole_quantity_unless_it_spells_out_the_unit() {
    for (pattern, text, expected) in [
        (r"time: ([\d.]+)", "time: \x1b[1m950.0 us\x1b[0m, 3 runs", Some(950e-6)),
        (r"time: (\S+)", "time: 1m2s", Some(62.0)),
        (r"time: (.*)", "time: 1.2 ms", Some(0.0012)),
        (r"time: (\d+)", "time: 1:02", Some(62.0)),
        (r"loss ([\d.]+)", "loss 1e-05", Some(1e-5)),
        (r"([\d.]+) (ms|us)", "950 us", Some(950e-6)),
        (r"rss ([\d.]+) \w+$", "rss 2 MiB", Some(2097152.0)),
        (r"time: (\d+) ms", "time: 950 ms", Some(950.0)),
        (r"(\d+):", "12:30", Some(12.0)),
        (r"gain (\S+)", "gain +3", Some(3.0)),
        (r"size=(\d+)", "size=12 s=3", Some(12.0)),
        (r",(\d+)$", "7,123", Some(123.0)),
        (r"loss ([\d.]+)", "loss 0.5\nloss nan\n", None),
        (r"loss ([\d.]+)", "loss 0.5\nloss None\n", None),
        (r"loss (\S+)", "loss None", None),
    ] {
        assert_reads(Reading::Pattern(pattern.into()), text, expected);
    }
}

#[test]
fn a_cost_must_be_of_the_same_thing_as_an_earlier_run_s() {
    for (earlier, text, agrees) in [
        ("epoch 3 loss 0.5", "epoch 3 loss ERR", false),
        ("epoch 3 loss 0.5", "epoch 3 loss", false),
        ("step 9\n0.5", "step 9\n", false),
        ("cost 5", "cost 5\nretries 2", false),
        ("1.2 s/it", "3 it/s", false),
        ("epoch 3 loss 0.5", "epoch 1 loss 0.7\nepoch 9 loss 0.25", true),
        ("n 5 SAT 12", "n 5 UNSAT 40", true),
        ("950 us", "1.2 ms", true),
    ] {
        let like = run(Reading::LastNumber, earlier, None).context;
        let ending = run(Reading::LastNumber, text, like).measured.ending;
        assert_eq!(matches!(ending, Ending::Cost(_)), agrees, "{text:?} gave {ending:?}");
    }
}
