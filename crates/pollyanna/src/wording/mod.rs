//! Terms of a theory as English, built from its `##` lines.
//!
//! Nothing here knows a domain. It goes by the shape of a line: one that begins with "whether" is a clause, and any
//! other is a noun phrase, which is plural if its head ends in "s". A line of an unforeseen shape gives a sentence
//! that is clumsy, but still true.

mod assumptions;
mod grammar;
mod phrases;
mod sentences;

pub(crate) use self::sentences::{Among, Certainty};
