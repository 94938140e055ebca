//! A constraint's logic, and how UVL would spell it.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Formula {
    Feature(String),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Implies(Box<[Self; 2]>),
    Iff(Box<[Self; 2]>),
    AtMostOne(Vec<Self>),
}

impl Formula {
    /// How tightly it binds.
    fn precedence(&self) -> u8 {
        match self {
            Self::Iff(_) => 0,
            Self::Implies(_) => 1,
            Self::Or(_) => 2,
            Self::And(_) => 3,
            Self::Feature(_) | Self::Not(_) | Self::AtMostOne(_) => 4,
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, joint, parts, after) = match self {
            Self::Feature(name) => return Name(name).fmt(f),
            Self::Not(part) => ("!", "", std::slice::from_ref(&**part), ""),
            Self::And(parts) => ("", " & ", &parts[..], ""),
            Self::Or(parts) => ("", " | ", &parts[..], ""),
            Self::Implies(parts) => ("", " => ", &parts[..], ""),
            Self::Iff(parts) => ("", " <=> ", &parts[..], ""),
            Self::AtMostOne(parts) => ("at most one of (", ", ", &parts[..], ")"),
        };
        f.write_str(before)?;
        for (place, part) in parts.iter().enumerate() {
            let joint = if place == 0 { "" } else { joint };
            let is_bare = part.precedence() > self.precedence().min(3);
            if is_bare { write!(f, "{joint}{part}")? } else { write!(f, "{joint}({part})")? }
        }
        f.write_str(after)
    }
}

/// A feature's name, in quotes unless it is one word.
pub(super) struct Name<'a>(pub &'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = self.0.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter));
        if is_word { f.write_str(self.0) } else { write!(f, "\"{}\"", self.0) }
    }
}
