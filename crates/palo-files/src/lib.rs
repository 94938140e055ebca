//! Files as people save them: text, gzip and tables in, errors with a place, atomic writes, and one versioned
//! envelope for everything that PALO stores.
//!
//! ```
//! use palo_files::{Source, Table};
//!
//! let saved = "\u{feff}Quarterly report\r\n\r\nName; Label\r\nAda; yes\r\n";
//! let mut table = Table::open(Source::from_bytes("people.csv", saved), &["label"])?;
//! let label = table.column("label")?;
//! let row = table.next_row()?.unwrap();
//! assert_eq!((row.line(), row.cell(label)), (4, "yes".as_bytes()));
//! # Ok::<(), palo_files::Error>(())
//! ```

mod atomic;
mod blocks;
mod decimals;
mod decode;
mod descriptor;
mod encoding;
mod envelope;
mod error;
mod fingerprint;
mod header;
mod intake;
mod ledger;
mod line_count;
mod lines;
mod lock;
mod paths;
mod repeats;
mod row;
mod source;
mod spelling;
mod table;
mod temporary;
mod unzip;

pub use atomic::Replacement;
pub use blocks::Blocks;
pub use decimals::Decimals;
pub use decode::Guessing;
pub use descriptor::Standard;
pub use encoding::Encoding;
pub use envelope::Format;
pub use error::{CutShort, Error};
pub use fingerprint::Fingerprint;
pub use intake::{Entries, Intake, Marks, Skipped};
pub use ledger::Ledger;
pub use line_count::LONGEST_ROW;
pub use lines::{Lines, first_line, numbered_lines, place};
pub use lock::Lock;
pub use paths::{FileKey, same_file};
pub use repeats::Likeness;
pub use row::Row;
pub use source::Source;
pub use spelling::{as_spreadsheet_text, composed, folded, normalised, plain_number, printable, quoted_list};
pub use table::{MOST_COLUMNS, Table};
pub use temporary::Scratch;
