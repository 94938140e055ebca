//! Tables as people save them.

use std::io::{Read, Write};

use palo_files::{LONGEST_ROW, Lines, MOST_COLUMNS, Source, Table, numbered_lines, place};

const CLEAN: &str = "name,label\nZoë,café\n\"a, b\",x\n";

/// Gives one byte at a time, as a slow pipe may.
struct Trickle(std::vec::IntoIter<u8>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        Ok(buffer.iter_mut().take(1).zip(&mut self.0).map(|(slot, byte)| *slot = byte).count())
    }
}

fn read(source: Source) -> Result<Vec<(u64, String, String)>, String> {
    let mut table = Table::open(source, &["label"]).map_err(|error| error.to_string())?;
    let (label, mut rows) = (table.column("label").map_err(|error| error.to_string())?, Vec::new());
    while let Some(row) = table.next_row().map_err(|error| error.to_string())? {
        let text = |column| String::from_utf8(row.cell(column).to_vec()).unwrap();
        rows.extend((!row.is_blank()).then(|| (row.line(), text(0), text(label))));
    }
    Ok(rows)
}

fn cells(source: Source) -> Vec<(String, String)> {
    read(source).unwrap().into_iter().map(|(_, name, label)| (name, label)).collect()
}

fn bytes(content: impl Into<Vec<u8>>) -> Source {
    Source::from_bytes("t.csv", content)
}

fn gzip(text: &str) -> Vec<u8> {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(text.as_bytes()).unwrap();
    zipped.finish().unwrap()
}

#[test]
fn every_way_of_saving_gives_the_same_cells() {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().collect::<Vec<_>>();
    let variants: Vec<Vec<u8>> = vec![
        CLEAN.into(),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{CLEAN}").into(),
        format!("Labels, 5\" disks\n\nlabel\n,\n{CLEAN}").into(),
        "sep=;\n Name ; LABEL \nZoë; café\n;\n\na, b;x\n".into(),
        "name\tlabel\nZoë\tcafé\t\na, b\tx\t\n".into(),
        "name|label\nZoë|café\nname|label\na, b|x\n".into(),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
        utf16.iter().flat_map(|unit| unit.to_le_bytes()).collect(),
        utf16.iter().flat_map(|unit| unit.to_be_bytes()).collect(),
        gzip(CLEAN),
        "\u{feff}name,label\nZoë\u{a0},\u{a0}café\n\u{feff}\"name\",label\n\"a, b\",x\n\u{feff}name,label\n".into(),
        format!("```csv\n{CLEAN}```\n").into(),
        "name | label\n:--- | ---\nZoë | café\na, b | x\n".into(),
    ];
    let expected = [("Zoë", "café"), ("a, b", "x")].map(|(name, label)| (name.to_owned(), label.to_owned()));
    for variant in variants {
        assert_eq!(cells(bytes(variant.clone())), expected, "{variant:?}");
        assert_eq!(cells(Source::from_reader("pipe", Trickle(variant.clone().into_iter()))), expected, "{variant:?}");
    }
}

#[test]
fn an_encoding_shows_itself_however_late() {
    let text = format!("name,label\n{}Zoë,café\n", "a,b\n".repeat(50_000));
    assert_eq!(cells(bytes(encoding_rs::WINDOWS_1252.encode(&text).0)).pop().unwrap().1, "café");
}

#[test]
fn western_signs_and_words_in_other_scripts_tell_their_encoding() {
    use encoding_rs::{EUC_KR, GBK, KOI8_R, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253};
    for (encoding, text) in [
        (WINDOWS_1252, "Gebühr für Käse: £5"),
        (WINDOWS_1252, "naïve"),
        (WINDOWS_1252, "it costs £5"),
        (WINDOWS_1252, "a naïve £5 offer – it’s ½ off"),
        (WINDOWS_1252, "señor, où, Ørsted, 20°"),
        (SHIFT_JIS, "迷惑メールです"),
        (SHIFT_JIS, "東京"),
        (GBK, "这是垃圾邮件"),
        (EUC_KR, "스팸 메일입니다"),
        (WINDOWS_1253, "Καλημέρα κόσμε"),
        (KOI8_R, "Стоимость доставки"),
        (WINDOWS_1251, "Москва\n"),
        (WINDOWS_1251, "Стоимость доставки не включена"),
    ] {
        assert_eq!(bytes(encoding.encode(text).0).read_text(100).unwrap(), text);
    }
}

#[test]
fn a_matrix_is_read_as_numpy_saves_it() {
    let long = "1.000000000000000000e+00 -1.000000000000000000e+00 0.000000000000000000e+00\n";
    for (text, wanted, names) in [
        (format!("# a b label\n{long}{long}"), "label", "a b label"),
        (long.repeat(2), "c3", "c1 c2 c3"),
        ("1,-1,0\n1,-1,0\n".to_owned(), "c3", "c1 c2 c3"),
        (
            "# the label is last\n# a b label\n 1 -1  0\n\n# a b label\n 1 -1  0\n# end\n".to_owned(),
            "label",
            "a b label",
        ),
        ("a b label\r\n1 -1 0\r\n1 -1 0".to_owned(), "label", "a b label"),
        ("# label,a,b\n1,-1,0\n# label,a,b\n1,-1,0\n# end\n".to_owned(), "label", "label a b"),
        ("# a\tb\tlabel\n1\t-1\t0\n1\t-1\t0\n".to_owned(), "label", "a b label"),
        ("# votes and label\n# of links,b,label\n1,-1,0\n1,-1,0\n".to_owned(), "label", "# of links b label"),
    ] {
        for source in [bytes(text.clone()), Source::from_reader("pipe", Trickle(text.clone().into_bytes().into_iter()))]
        {
            let (mut table, mut rows) = (Table::open(source, &[wanted]).unwrap(), Vec::new());
            while let Some(row) = table.next_row().unwrap() {
                rows.push([0, 1, 2].map(|column| str::from_utf8(row.cell(column)).unwrap().parse::<f64>().unwrap()));
            }
            assert_eq!((table.header().join(" ").as_str(), rows), (names, vec![[1.0, -1.0, 0.0]; 2]), "{text}");
        }
    }
    assert!(read(bytes(long)).unwrap_err().ends_with("has no header, so its columns are c1 to c3"));
    assert!(
        read(bytes(format!("# a,b,label\n{long}")))
            .unwrap_err()
            .starts_with("t.csv:2: the cells here are not separated")
    );
}

#[test]
fn lines_are_counted_past_titles_blanks_and_quoted_breaks() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "title\n\nname,label\n\"two\nlines\",x\n\n\nb,y\n".replace('\n', end);
        assert_eq!(read(bytes(text)).unwrap().iter().map(|row| row.0).collect::<Vec<_>>(), [4, 8]);
    }
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let cut_off = gzip(&CLEAN.repeat(3));
    for (content, message) in [
        ("name,label\na,b\nc,d,e\n".into(), "t.csv:3: the row has 3 cells, but the header has 2"),
        ("name,label\na,b\nc,d,\n".into(), "t.csv:3: the row has 3 cells"),
        ("name,label\na,b\n\"c,d\ne,f\n".into(), "t.csv:3: a quote is never closed"),
        (
            "title\nname;class\na;b\n".into(),
            "t.csv:2: there is no column \"label\"; the header has \"name\", \"class\"",
        ),
        (
            "name\tlabel\n\"Hi\tx\nb\ty\n5\" disk\tz\n".into(),
            "t.csv:2: a stray quote in column \"name\" swallows the next 2",
        ),
        ("name,label\na,b\nlabel,name\n".into(), "t.csv:3: the header comes again with its columns in another order"),
        (",name,time\n0,a,1.5\n".into(), "t.csv:1: there is no column \"label\"; the header has \"\", \"name\""),
        ("label,x,label\n".into(), "t.csv:1: columns 1 and 3 are both named \"label\""),
        ("\n\n".into(), "t.csv: it is empty"),
        (b"PK\x03\x04\0\0".to_vec(), "t.csv: this is not a text file"),
        (cut_off[..cut_off.len() - 6].to_vec(), "t.csv:"),
    ] {
        let error = read(bytes(content)).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn an_endless_row_is_refused() {
    let row = Source::from_reader("pipe", b"name,label\na,".chain(std::io::repeat(b'x')));
    assert!(read(row).unwrap_err().starts_with(&format!("pipe:2: the row is longer than {} MiB", LONGEST_ROW >> 20)));
    assert!(read(Source::from_reader("pipe", std::io::repeat(b'x'))).unwrap_err().contains("no header ends"));
}

#[test]
fn lines_end_in_any_way_and_have_a_limit() {
    let text = b"a\r\n\rb\n\nc\rd".to_vec();
    for source in [bytes(text.clone()), Source::from_reader("pipe", Trickle(text.into_iter()))] {
        let mut lines = Lines::open(source, 1024).unwrap();
        let read: Vec<_> = std::iter::from_fn(|| lines.next_line().unwrap().map(str::to_owned)).collect();
        assert_eq!(read, ["a", "", "b", "", "c", "d"]);
    }
    let mut endless = Lines::open(Source::from_reader("pipe", std::io::repeat(b'x')), 1024).unwrap();
    assert_eq!(endless.next_line().unwrap_err().to_string(), "pipe:1: the line is longer than the limit of 1 KiB");
}

#[test]
fn a_line_of_just_the_limit_is_read_wherever_it_stands() {
    for (before, end) in
        [0, 1, 500, 1022, 1023].into_iter().flat_map(|before| ["\n", "\r\n", ""].map(|end| (before, end)))
    {
        let second_line = |len: usize| {
            let mut lines = Lines::open(bytes(format!("{}\r\n{}{end}", "a".repeat(before), "b".repeat(len))), 1024)?;
            lines.next_line()?;
            lines.next_line().map(|line| line.map(str::len))
        };
        assert_eq!(second_line(1024), Ok(Some(1024)));
        assert_eq!(second_line(1025).unwrap_err().line, Some(2));
    }
}

#[test]
fn a_text_at_hand_has_the_same_lines_and_places() {
    let text = "a\r\n\rb\n\n\u{feff}c\réd";
    assert!(numbered_lines(text).eq((1..).zip(["a", "", "b", "", "c", "éd"])));
    assert_eq!([0, 3, 4, text.len() - 1].map(|offset| place(text, offset)), [(1, 1), (2, 1), (3, 1), (6, 2)]);
}

#[test]
fn a_column_is_found_however_its_words_are_parted() {
    let table = Table::open(bytes("Says Price,says-error,a_b,a b\n"), &["says_price"]).unwrap();
    assert_eq!(["says_price", "SAYS_ERROR", "a b"].map(|name| table.column(name).unwrap()), [0, 1, 3]);
    assert!(table.column("a-b").unwrap_err().cause.contains("both named"));
}

#[test]
fn columns_titles_and_whole_texts_have_limits() {
    let wide = |columns: usize| read(bytes(format!("label{}\n", ",x".repeat(columns - 1))));
    assert!(wide(MOST_COLUMNS).is_ok() && wide(MOST_COLUMNS + 1).unwrap_err().contains("more than 100000 columns"));
    let titled = |rows: usize| read(bytes("A title\n".repeat(rows) + CLEAN));
    assert!(titled(99).is_ok() && titled(100).unwrap_err().contains("there is no column"));
    let zipped = |len: usize| bytes(gzip(&"x".repeat(len))).read_text(1 << 20).map_err(|fault| fault.cause);
    assert!(zipped(1 << 20).is_ok());
    assert_eq!(zipped((1 << 20) + 1).unwrap_err(), "it is longer than the limit of 1 MiB");
}

#[test]
fn peeking_sees_through_gzip_and_takes_nothing() {
    let long: String = (0..9000).map(|number| format!("<{number}/>")).collect();
    let (source, top) = bytes(gzip(&long)).peek();
    assert!(top.starts_with("<0/>") && source.read_text(1 << 20).unwrap() == long);
}

#[test]
fn xz_and_bzip2_are_undone_and_text_that_begins_like_them_is_not() {
    use std::io::Write;
    let text: String = (0..40_000u64).map(|row| format!("BZh9,{}\n", row.pow(3))).collect();
    let mut xz = lzma_rust2::XzWriter::new(Vec::new(), Default::default()).unwrap();
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    xz.write_all(text.as_bytes()).and_then(|()| bzip2.write_all(text.as_bytes())).unwrap();
    for bytes in [xz.finish().unwrap(), bzip2.finish().unwrap()] {
        let (source, top) = Source::from_bytes("t", &*bytes).peek();
        assert!(top.starts_with("BZh9,0") && source.read_text(1 << 30).unwrap() == text);
        assert!(Source::from_bytes("t", &bytes[..bytes.len() / 2]).read_text(1 << 30).is_err());
    }
    assert_eq!(Source::from_bytes("t", &*text).read_text(1 << 30).unwrap(), text);
}
