//! What people write from habit, and Prolog's reader would refuse without advice or take for something else.

use palo_logic::{Sentence, Spanned, SyntaxError, Term};

use super::{Vocabulary, Word};

/// Connectives of other languages, each with Poole's.
const FOREIGN: [(&str, &str); 7] =
    [(":-", "<-"), ("->", "=>"), ("<=>", "=="), ("<->", "=="), ("|", "or"), ("\\/", "or"), ("&&", "&")];

/// Adds Poole's spelling to a fault at a foreign connective.
#[cold]
pub(super) fn with_hint(mut fault: SyntaxError) -> SyntaxError {
    if let Some((_, own)) = FOREIGN.iter().find(|(foreign, _)| fault.cause.ends_with(&format!("found {foreign:?}"))) {
        fault.cause += &format!("; a formula has {own:?} for it");
    }
    fault
}

impl Vocabulary {
    /// Refuses the like of `~(a, b or c)`, whose comma parts two arguments and so would bind more loosely than `or`.
    #[inline]
    pub(super) fn check_negations(&self, sentence: &Sentence, text: &str) -> Result<(), SyntaxError> {
        if !self.has_negated_list(&sentence.term) {
            return Ok(());
        }
        let mut waiting = vec![sentence.spanned()];
        while let Some(whole) = waiting.pop() {
            let parts = whole.args();
            let is_loose = |term| matches!(self.split(term).0, Some(Word::Or | Word::Implies | Word::If | Word::Same));
            let has_loose_part = parts.iter().any(|part| is_loose(part.term()) && !part.is_bracketed());
            if has_loose_part && self.is_negated_list(whole.term()) {
                let cause = "the commas here can be read in two ways; write \"&\" for them, or add brackets";
                return Err(SyntaxError::at(text, whole.span(), cause));
            }
            waiting.extend(parts);
        }
        Ok(())
    }

    /// Whether a sentence has the like of `T is P * Q`, and not just of `is(tweety, bird)`.
    #[inline]
    pub(super) fn writes_infix_words(&self, sentence: &Sentence) -> bool {
        self.has_free_word(&sentence.term) && self.has_infix_word(sentence.spanned())
    }

    fn has_free_word(&self, term: &Term) -> bool {
        let has_one =
            |word| matches!(word, Word::Is | Word::Given) || term.args().iter().any(|it| self.has_free_word(it));
        self.word(term).is_some_and(has_one)
    }

    fn has_infix_word(&self, whole: Spanned) -> bool {
        match (self.word(whole.term()), &whole.args()[..]) {
            (Some(Word::Is | Word::Given), [left, right]) => {
                left.span().start == whole.span().start || right.span().end == whole.span().end || right.is_bracketed()
            }
            (word, parts) => word.is_some() && parts.iter().any(|&part| self.has_infix_word(part)),
        }
    }

    fn has_negated_list(&self, term: &Term) -> bool {
        let (Some(_), parts) = self.split(term) else { return false };
        self.is_negated_list(term) || parts.iter().any(|part| self.has_negated_list(part))
    }

    fn is_negated_list(&self, term: &Term) -> bool {
        matches!(self.split(term), (Some(Word::Not), [_, _, ..]))
    }
}
