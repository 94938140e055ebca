//! Learned priorities for rules that conflict: section 4.2 of Greiner (1992).
//!
//! [`rules`] is the case in which each rule settles a question by itself, so that the first rule to fire decides.

pub mod rules;
