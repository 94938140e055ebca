//! Tables of votes and their orders; long tables, JUnit reports and ASlib scenarios.

use palo_order::{Columns, Input, Runner};
use theorist::rules::{self, Labeller, OrderFile, Reading};

use crate::{Attempt, JOINT, Reader, files, on_disk, sample, source};

pub const RULES: Reader = Reader { name: "rules", read: rules, seeds: rules_seeds };
pub const ORDER: Reader = Reader { name: "order", read: order, seeds: order_seeds };

fn rules(input: &[u8]) -> Attempt {
    let [votes, order] = files(input);
    let order = if order.is_empty() {
        let learned = rules::learn(source(votes), &rules::Options::default(), None, &mut ())?;
        let written = learned.order_file(&learned.verdict.best_guess);
        assert_eq!(OrderFile::read(source(written.to_string().as_bytes())).as_ref(), Ok(&written));
        written
    } else {
        OrderFile::read(source(order))?
    };
    let mut labeller = Labeller::open(&order, source(votes), &Reading::default())?;
    while labeller.next_decision()?.is_some() {}
    Ok(())
}

fn rules_seeds() -> Vec<String> {
    vec![
        sample("examples/tickets.csv", 6),
        "\u{feff}Title\r\n\r\nid;\"a;é\";b;Label\r\n7;-1;1,0;1\r\n8;0;NA;+0.0e+00\r\n;;;\r\n".into(),
        ["a\tb\tc\nx\tTRUE\t?\n", "# Mine\n\"a\"\nb\n#! votes \"b=y\"\n#! abstain ?\n#! label -1\n#! match-case\n"]
            .join(JOINT),
    ]
}

fn order(input: &[u8]) -> Attempt {
    let ([first, second], mut options) = (files(input), palo_order::Options::default());
    let paths = match first.first() {
        Some(b'@') => vec![on_disk("runs.arff", first), on_disk("description.txt", second)][..1].to_vec(),
        Some(b'<') => vec![on_disk("1.xml", first), on_disk("2.xml", second)],
        _ => vec![on_disk("runs.csv", first)],
    };
    match (first.first(), input.len() % 2 == 0) {
        (Some(b'@'), is_even) => options.schedule = is_even,
        (Some(b'<'), is_even) => options.emit = Some(if is_even { Runner::Pytest } else { Runner::Nextest }),
        _ if !second.is_empty() => {
            options.columns = Columns { success: Some(str::from_utf8(second)?.into()), ..Columns::default() };
        }
        _ => {}
    }
    palo_order::learn(Input::Paths(paths), &options, None, &mut ())?.answer.file(true);
    Ok(())
}

fn order_seeds() -> Vec<String> {
    let report = r#"<?xml version="1.0"?><testsuites><testsuite name="s" timestamp="2024-01-02T03:04:05">
<testcase classname="m.C" name="a[1&amp;]" time="1,234.5"><failure/><rerunFailure time="2"/></testcase>
<testcase name="b::c" time="0" timestamp="2024-01-02T03:04:05+01:00"/><testcase name="d"><skipped/></testcase>
</testsuite></testsuites>"#;
    let runs = "@relation r\n@attribute instance_id string\n@attribute algorithm string\n@attribute runtime numeric\n\
                @attribute runstatus {ok}\n@data\n'i\\'1',a,1.5,ok\ni2,b,?,timeout\n% Note\ni2,a,3,ok\ni2,a,4,crash\n";
    let solvers = "Cycle,Name,Duration,Done\n2024-01-02,a,\"1,5\",yes\n2024-01-02,b,,not run\n#2,b,2,no\n";
    vec![
        sample("examples/order/history.csv", 16),
        [solvers, "Done=yes"].join(JOINT),
        [report, &report.replace("01-02", "01-03")].join(JOINT),
        [runs, "algorithm_cutoff_time: '10' # Seconds\n"].join(JOINT),
    ]
}
