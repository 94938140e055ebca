//! The little English that is needed to bend a `##` line into a sentence.

/// Words that end the head of a noun phrase, and may begin what follows a verb.
const PREPOSITIONS: [&str; 21] = [
    "of", "in", "on", "at", "to", "for", "with", "by", "from", "into", "among", "per", "until", "after", "before",
    "over", "out", "left", "here", "now", "if",
];
const CONJUNCTIONS: [&str; 11] =
    ["that", "which", "who", "when", "where", "once", "and", "or", "other", "plus", "minus"];

/// Stands for a variable until it is known how the sentence will refer to it.
pub(super) fn mark(variable: usize) -> char {
    char::from_u32(0xe000 + variable as u32).unwrap_or('\u{f8ff}')
}

fn is_function_word(word: &str) -> bool {
    PREPOSITIONS.contains(&word) || CONJUNCTIONS.contains(&word) || word.contains(|sign| sign >= mark(0))
}

fn ends_in_s(word: &str) -> bool {
    word.ends_with('s') && !["ss", "us", "is"].iter().any(|end| word.ends_with(end))
}

const IRREGULAR_PLURALS: [&str; 4] = ["people", "children", "men", "women"];

/// A noun phrase without its article, such as "boxes" and " that are full".
pub(super) struct Noun<'a> {
    pub head: &'a str,
    pub rest: &'a str,
}

impl<'a> Noun<'a> {
    /// There is none in a phrase such as "how long it waits" or "my share".
    pub fn of(phrase: &'a str) -> Option<Self> {
        let bare = phrase.strip_prefix("all the ").or(phrase.strip_prefix("the ")).unwrap_or(phrase);
        let first = bare.split(' ').next()?;
        if is_function_word(first) || ["how", "what", "whether", "my", "our", "a", "an"].contains(&first) {
            return None;
        }
        let ends_head = |&(at, _): &(usize, &str)| {
            bare[..at].ends_with(',') || is_function_word(bare[at + 1..].split(' ').next().unwrap_or_default())
        };
        let end = bare.match_indices(' ').find(ends_head).map_or(bare.len(), |(at, _)| at);
        let (head, rest) = bare.split_at(bare[..end].trim_end_matches(',').len());
        Some(Self { head, rest })
    }

    pub fn is_plural(&self) -> bool {
        ends_in_s(self.head) || self.head.rsplit(' ').next().is_some_and(|last| IRREGULAR_PLURALS.contains(&last))
    }

    /// The verb and what follows it, if this is "the weight that `subject` carries" or the like.
    pub fn verb(&self, subject: char) -> Option<(&'a str, &'a str)> {
        let clause = self.rest.strip_prefix(" that ")?.strip_prefix(subject)?.strip_prefix(' ')?;
        let ends = clause.match_indices(' ').map(|(at, _)| at).chain([clause.len()]);
        let (verb, tail) = ends.take(2).map(|end| clause.split_at(end)).find(|(verb, _)| ends_in_s(verb))?;
        let (first, last) = (tail.split_whitespace().next(), tail.split_whitespace().next_back());
        // In "the price that it sells at", the noun is no object of the verb.
        let has_clause = tail.split(' ').any(|it| CONJUNCTIONS.contains(&it));
        let is_stranded = !has_clause && last.is_some_and(|it| PREPOSITIONS[..16].contains(&it));
        let is_copula = verb.split(' ').any(|it| ["is", "was"].contains(&it));
        (first.is_none_or(|it| PREPOSITIONS.contains(&it)) && !is_stranded && !is_copula).then_some((verb, tail))
    }
}

/// With `first` for the first mention of a variable, and `later` for the others.
pub(super) fn introduced(text: &str, variable: char, first: &str, later: &str) -> String {
    text.replacen(variable, first, 1).replace(variable, later)
}

/// With "it" and "its" for a variable.
pub(super) fn with_pronouns(text: &str, variable: char) -> String {
    let (mut text, owner) = (text.replace(&format!("{variable}'s"), "its"), format!(" of {variable}"));
    while let Some((before, after)) = text.split_once(&owner) {
        let owned = before
            .rsplit_once("the ")
            .filter(|(start, owned)| !start.ends_with(char::is_alphabetic) && !owned.split(' ').any(is_function_word));
        text = owned.map_or(format!("{before} of it{after}"), |(start, owned)| format!("{start}its {owned}{after}"));
    }
    text.replace(variable, "it")
}

/// The opposite of a clause. Only a short subject with one "is" can safely take a "not".
pub(super) fn denied(clause: &str) -> String {
    let words: Vec<&str> = clause.split(' ').collect();
    let is_compound = words.iter().any(|word| ["and", "or", "but", "not", "no"].contains(word));
    let verb = words.iter().take(3).position(|word| ["is", "am", "are"].contains(word));
    match (&words[..], verb) {
        _ if is_compound => format!("it is not true that {clause}"),
        (["there", "is", "a" | "an", rest @ ..], _) => format!("there is no {}", rest.join(" ")),
        (["I" | "this" | "the" | "my", ..], Some(at)) => [&words[..=at], &["not"], &words[at + 1..]].concat().join(" "),
        _ => format!("it is not true that {clause}"),
    }
}

pub(super) fn indefinite(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

/// Replaces `words` wherever they begin a word.
pub(super) fn replace_words(text: &str, words: &str, with: &str) -> String {
    format!(" {text}").replace(&format!(" {words}"), &format!(" {with}"))[1..].to_owned()
}
