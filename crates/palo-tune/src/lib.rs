//! Tuning and comparing commands, with proof.
