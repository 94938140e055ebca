//! One libFuzzer binary for every parser. The variable `READER` chooses which; without it, they are listed.
//!
//! To replay a finding: `READER=horn target/*/debug/palo-fuzz target/found/FILE`, from this folder.
#![no_main]

mod logic;
mod players;
mod stored;
mod tables;
mod tuning;

use std::{fs, panic, path::PathBuf, sync::OnceLock};

use palo_files::Source;

/// Parts one file from the next within an input.
const JOINT: &str = "\n====\n";

/// A reader's result is dropped: a refusal is fine, and only a panic, a hang or runaway memory is a finding.
type Attempt = Result<(), Box<dyn std::error::Error>>;

struct Reader {
    name: &'static str,
    read: fn(&[u8]) -> Attempt,
    /// Sound inputs to start from.
    seeds: fn() -> Vec<String>,
}

const READERS: [Reader; 12] = [
    tables::RULES,
    tables::ORDER,
    logic::PROLOG,
    logic::THEORIST,
    logic::HORN,
    players::THEORY,
    players::EXAMPLES,
    players::DECLARED,
    tuning::SPACE,
    tuning::SCENARIO,
    tuning::JOURNAL,
    stored::STORED,
];

static CHOSEN: OnceLock<&Reader> = OnceLock::new();
/// The place and the message of the latest panic.
static PANIC: std::sync::Mutex<(String, String)> = std::sync::Mutex::new((String::new(), String::new()));

libfuzzer_sys::fuzz_target!(init: begin(), |input: &[u8]| try_one(CHOSEN.wait(), input));

fn begin() {
    let name = std::env::var("READER").unwrap_or_default();
    let Some(reader) = READERS.iter().find(|reader| reader.name == name) else {
        READERS.iter().for_each(|reader| println!("{}", reader.name));
        eprintln!("{}", if name.is_empty() { "" } else { "there is no such reader" });
        std::process::exit(0);
    };
    CHOSEN.get_or_init(|| reader);
    for (number, seed) in (reader.seeds)().iter().enumerate() {
        // A seed that is refused would leave most of its reader unreached.
        (reader.read)(seed.as_bytes()).unwrap_or_else(|cause| panic!("seed {number} is refused: {cause}"));
        fs::write(format!("target/corpus/{name}/seed-{number}"), seed).expect("./run makes the corpus");
    }
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!("{}-{}", place.file().replace(['/', '.'], "_"), place.line()));
        *PANIC.lock().unwrap() = (place.unwrap_or_default(), panic.to_string());
    }));
}

/// Keeps the shortest input for each place that panics, and goes on, so that one fault does not hide the next.
fn try_one(reader: &Reader, input: &[u8]) {
    if panic::catch_unwind(|| drop((reader.read)(input))).is_ok() {
        return;
    }
    let (place, message) = PANIC.lock().unwrap().clone();
    let path = format!("target/found/{}-{place}", reader.name);
    let shortest = fs::metadata(&path).ok().map(|earlier| earlier.len());
    if shortest.is_none() {
        eprintln!("found {}", message.replace('\n', " "));
    }
    if shortest.is_none_or(|shortest| (input.len() as u64) < shortest) {
        fs::write(path, input).expect("./run makes the folder");
    }
}

/// The first files of an input. Those that it lacks are empty.
fn files<const N: usize>(mut input: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|_| {
        let end = input.windows(JOINT.len()).position(|window| window == JOINT.as_bytes()).unwrap_or(input.len());
        let (file, rest) = input.split_at(end);
        input = rest.get(JOINT.len()..).unwrap_or_default();
        file
    })
}

fn source(bytes: &[u8]) -> Source {
    Source::from_bytes("input", bytes)
}

/// Writes a file for a reader that takes only paths.
fn on_disk(name: &str, bytes: &[u8]) -> PathBuf {
    let folder = PathBuf::from(format!("target/scratch/{}", CHOSEN.wait().name));
    // Truncating a file makes some file systems wait for the disk.
    let _ = fs::remove_file(folder.join(name));
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), bytes)).expect("target/ can be written");
    folder.join(name)
}

/// The first lines of a file of the repository.
fn sample(path: &str, lines: usize) -> String {
    fs::read_to_string(format!("../{path}")).expect(path).split_inclusive('\n').take(lines).collect()
}
