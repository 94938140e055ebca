//! Replacing files, the envelope, the ledger, and text that must stay text.

use std::{fs, io::Write};

use palo_files::{
    Entries, Error, Fingerprint, Format, Intake, Ledger, Lock, Marks, Replacement, Scratch, Source,
    as_spreadsheet_text, plain_number,
};

#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("order.txt");
    fs::write(&path, "old").unwrap();

    let mut abandoned = Replacement::begin(&path).unwrap();
    abandoned.write_all(&[b'x'; 100_000]).unwrap();
    drop(abandoned);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");

    Replacement::begin(&path).unwrap().finish(b"new").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    let refusal = Replacement::begin(folder.path().join("missing/order.txt")).err().unwrap();
    assert_eq!(refusal.cause, "cannot write it: its folder does not exist");
}

#[test]
fn a_link_and_its_target_s_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();

    Replacement::begin(&link).unwrap().finish(b"new").unwrap();
    assert!(link.is_symlink() && palo_files::same_file(&link, &target));
    assert_eq!(fs::read_to_string(&target).unwrap(), "new");
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_link_to_a_file_that_does_not_exist_yet_is_followed() {
    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    std::os::unix::fs::symlink("target", &link).unwrap();
    assert!(palo_files::same_file(&link, &target));
    Replacement::begin(&link).unwrap().finish(b"new").unwrap();
    assert_eq!(fs::read_to_string(&target).unwrap(), "new");
}

#[test]
fn a_scratch_folder_is_cleared_once_its_lock_is_gone_and_not_before() {
    let parent = tempfile::tempdir().unwrap();
    let (alive, killed) = (Scratch::new_in(parent.path()).unwrap(), Scratch::new_in(parent.path()).unwrap());
    let left = killed.path().to_owned();
    let contents: Vec<_> = fs::read_dir(&left).unwrap().map(|entry| entry.unwrap().path()).collect();
    drop(killed);
    fs::create_dir(&left).unwrap();
    contents.iter().for_each(|file| fs::write(file, "").unwrap());

    let _next = Scratch::new_in(parent.path()).unwrap();
    assert!(alive.path().exists() && !left.exists());
}

#[test]
fn an_envelope_refuses_any_damage_and_other_kinds() {
    const STATE: Format = Format { name: "state", version: 1 };
    let open = |bytes: &[u8]| STATE.open::<Vec<f64>>(Source::from_bytes("s", bytes));
    let stored = STATE.seal(&[0.1, 1e-300]).trim_end().as_bytes().to_vec();
    assert_eq!(open(&stored).unwrap(), [0.1, 1e-300]);
    for place in 0..stored.len() {
        let mut flipped = stored.clone();
        flipped[place] ^= 1;
        assert!(open(&flipped).is_err() && open(&stored[..place]).is_err(), "{place}");
    }
    let refusal = |format: Format| open(format.seal(&[0.1]).as_bytes()).unwrap_err().cause;
    assert!(refusal(Format { version: 2, ..STATE }).contains("version 2"));
    assert!(refusal(Format { name: "journal", ..STATE }).contains("\"journal\", not a state"));
}

/// A file whose rows are letters. A `!` cannot be read.
struct Letters(std::vec::IntoIter<char>);

impl Entries for Letters {
    type Entry = char;

    fn next_entry(&mut self) -> Result<Option<(Marks, char)>, Error> {
        let marks =
            |row: char| Marks { id: None, group: None, content: Fingerprint::of(&row.to_string()), likeness: None };
        match self.0.next() {
            Some('!') => Err(Error::new("letters", "a bad row")),
            row => Ok(row.map(|row| (marks(row), row))),
        }
    }

    fn file(&self) -> &str {
        "letters"
    }
}

fn intake(ledger: &Ledger, rows: &str, all_new: bool) -> Intake<Letters> {
    Intake::new(Letters(Vec::from_iter(rows.chars()).into_iter()), ledger.clone(), all_new)
}

/// The rows that are new, or why the file is refused.
fn feed(ledger: &mut Ledger, rows: &str, all_new: bool) -> Result<String, String> {
    let mut intake = intake(ledger, rows, all_new);
    let new = intake.all(|_, _| ()).map_err(|fault| fault.cause)?;
    *ledger = intake.close().1;
    Ok(String::from_iter(new))
}

#[test]
fn a_stream_keeps_what_came_before_a_bad_row_but_not_rows_that_turn_out_to_be_old() {
    let (mut ledger, old, new) = (Ledger::default(), "abc".repeat(20), "xy".repeat(20));
    feed(&mut ledger, &old, false).unwrap();
    let stream = |rows: &str| {
        let mut intake = intake(&ledger, rows, true);
        let streamed = std::iter::from_fn(|| intake.next(|_, _| ()).transpose()).try_for_each(|row| row.map(drop));
        intake.bad_entry(streamed).map(|fault| (fault.is_some(), intake.close().1))
    };
    let (is_cut_short, mut kept) = stream(&format!("{old}{new}!z")).unwrap();
    assert!(is_cut_short);
    assert_eq!(feed(&mut kept, &format!("{old}{new}wz"), false).unwrap(), "wz");
    assert!(stream(&format!("{old}!")).is_err() && stream(&format!("x{old}")).is_err());
}

#[test]
fn a_growing_file_gives_only_its_new_rows_even_if_they_equal_old_ones() {
    let mut ledger = Ledger::default();
    assert_eq!(feed(&mut ledger, "aab", false).unwrap(), "aab");
    assert_eq!(feed(&mut ledger, "aabaa", false).unwrap(), "aa");
    assert_eq!(feed(&mut ledger, "aabaa", false).unwrap(), "");
    for changed in ["aab", "aabbac", "baa", ""] {
        assert!(feed(&mut ledger, changed, false).unwrap_err().contains("does not begin with the 5 rows"));
    }
}

#[test]
fn files_that_were_used_are_known_again_when_joined_and_refused_when_changed_or_buried() {
    let [a, b, c] = ["abc", "def", "ghi"].map(|rows| rows.repeat(20));
    let mut ledger = Ledger::default();
    feed(&mut ledger, &a, false).unwrap();
    assert_eq!(feed(&mut ledger, &b, true).unwrap(), b);
    for all_new in [false, true] {
        let feed = |rows: String| feed(&mut ledger.clone(), &rows, all_new);
        assert_eq!(feed(format!("{a}x")).unwrap(), "x");
        assert_eq!(feed(format!("{a}{b}{c}")).unwrap(), c);
        assert_eq!(feed(format!("{b}{a}{a}{c}")).unwrap(), c);
        assert!(feed(format!("{a}{c}{b}")).unwrap_err().contains("it repeats rows"));
        assert!(feed(format!("{}x{c}", &a[..59])).unwrap_err().contains("it repeats rows"));
        assert!(feed(format!("x{a}")).is_err() && feed(a[..50].to_owned()).is_err());
    }
    feed(&mut ledger, &format!("{a}{b}{c}"), false).unwrap();
    assert_eq!(feed(&mut ledger, &format!("{a}{b}{c}x"), false).unwrap(), "x");
    assert_eq!(feed(&mut ledger, &b, true).unwrap(), "");
}

#[test]
fn short_files_are_known_in_any_order_of_joining() {
    let mut ledger = Ledger::default();
    for (rows, all_new, new) in
        [("abc", false, "abc"), ("def", true, "def"), ("abcdef", false, ""), ("defabcg", false, "g")]
    {
        assert_eq!(feed(&mut ledger, rows, all_new).unwrap(), new);
    }
}

#[test]
fn dull_rows_that_recur_by_chance_are_new() {
    let (mut ledger, dull) = (Ledger::default(), "a".repeat(100));
    feed(&mut ledger, &dull, false).unwrap();
    assert_eq!(feed(&mut ledger, &dull.repeat(3), false).unwrap().len(), 200);
}

#[test]
fn a_lock_has_one_holder_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state");
    let held = Lock::take(&path).unwrap();
    assert!(Lock::take(&path).unwrap_err().cause.contains("another run"));
    drop(held);
    drop(Lock::take(&path).unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn fingerprints_never_change_since_states_store_them() {
    let print = Fingerprint::of("a").then(Fingerprint::of("b")).with(Fingerprint::of("c"));
    assert_eq!(serde_json::to_string(&print).unwrap(), "15796884695168953284");
}

#[test]
fn numbers_lose_their_trimmings_and_formulas_their_force() {
    assert_eq!(["1.0", "+1", "1,00", "−1.0", "-0"].map(plain_number), ["1", "1", "1", "-1", "0"]);
    assert_eq!(["-1.000000000000000000e+00", "1.2E+01"].map(plain_number), ["-1", "12"]);
    for name in ["1e5", "1,000", "1.5e+00", "1.10", "007", "10,000", "1.", "-", "a.0"] {
        assert_eq!(plain_number(name), name);
    }
    assert_eq!(["=1+1", "@a", "-a", "-1", "a=b"].map(as_spreadsheet_text), ["'=1+1", "'@a", "'-a", "-1", "a=b"]);
}

#[test]
fn a_name_can_neither_drive_the_terminal_nor_reverse_what_follows() {
    assert_eq!(palo_files::printable("é\x1b\u{202e}שלום\u{2067}"), r"é\u{1b}\u{202e}שלום\u{2067}");
}
