//! What is said of a query, and what to do when the cheap stages cannot tell.

use std::fmt;

/// Whether the theory entails a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// It does.
    Yes,
    /// It does not.
    No,
    /// Only the solver could tell.
    Unknown,
    /// Only the solver could tell, and this is a guess.
    Guess(bool),
}

/// The choices of the paper's note N-Cat1, for a query that no bound settles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fallback {
    /// Run the solver on the whole theory, so that every answer is exact.
    #[default]
    Solve,
    /// Answer [`Answer::Unknown`].
    Unknown,
    /// Answer [`Answer::Guess`].
    Guess,
}

impl Fallback {
    pub(crate) fn answer(self, guess: bool, solve: impl FnOnce() -> bool) -> Answer {
        match self {
            Self::Solve => solve().into(),
            Self::Unknown => Answer::Unknown,
            Self::Guess => Answer::Guess(guess),
        }
    }
}

impl Answer {
    /// `yes`, `no`, `unknown`, `yes?` or `no?`.
    #[inline]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
            Self::Guess(true) => "yes?",
            Self::Guess(false) => "no?",
        }
    }

    /// Replaces `text` by a line for each answer.
    pub fn write_lines(answers: &[Self], text: &mut Vec<u8>) {
        text.clear();
        for &answer in answers {
            // A branch on yes or no is mispredicted so often that it would cost as much as many an answer.
            if matches!(answer, Self::Yes | Self::No) {
                let is_yes = usize::from(answer == Self::Yes);
                text.extend_from_slice([b"no\n\n", b"yes\n"][is_yes]);
                text.truncate(text.len() - 1 + is_yes);
            } else {
                text.extend(answer.as_str().bytes().chain(*b"\n"));
            }
        }
    }
}

impl From<bool> for Answer {
    #[inline]
    fn from(entailed: bool) -> Self {
        if entailed { Self::Yes } else { Self::No }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}
