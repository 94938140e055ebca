//! Writing a theory back with its defaults in another order.

use std::ops::Range;

use foldhash::HashMap;
use palo_logic::Span;

use super::Theory;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

impl Theory {
    /// The theory's text with the named defaults in this order, and any others after them.
    ///
    /// The `default` statements change places, each with the comments directly above and beside it. All else stays.
    pub fn rewritten(&self, order: &[String]) -> String {
        let text = self.text.as_str();
        let places: HashMap<&String, usize> = order.iter().zip(0..).collect();
        let slots = self.blocks();
        let mut moved: Vec<_> = slots.iter().zip(&self.declarations).collect();
        moved.sort_by_key(|(_, (_, default))| places.get(&self.defaults[*default]).unwrap_or(&usize::MAX));

        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut rewritten, mut copied) = (String::with_capacity(text.len()), 0);
        for (slot, (block, (statement, _))) in slots.iter().zip(moved) {
            rewritten.extend([&text[copied..slot.start], &text[block.clone()]]);
            copied = slot.end;
            // A comment must not swallow what follows on the line, nor a full stop touch it.
            let rest = &text[copied..];
            let is_last_on_line =
                rest.trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| LINE_ENDS.contains(&next));
            if block != slot && !is_last_on_line && (block.end > statement.end as usize || !rest.starts_with(' ')) {
                rewritten += line_end;
            }
        }
        rewritten + &text[copied..]
    }

    /// Each `default` statement with its comments.
    fn blocks(&self) -> Vec<Range<usize>> {
        let block =
            |(statement, _): &(Span, usize)| self.start_of_comments(*statement)..self.end_of_comments(*statement);
        let mut blocks: Vec<_> = self.declarations.iter().map(block).collect();
        // A comment above only the first of several adjoining defaults is their heading.
        if let ([first, second, ..], [(head, _), rest @ ..]) = (&blocks[..], &self.declarations[..]) {
            let are_bare =
                blocks[1..].iter().zip(rest).all(|(block, (statement, _))| block.start == statement.start as usize);
            if are_bare && self.adjoin(first.end..second.start) {
                blocks[0].start = head.start as usize;
            }
        }
        blocks
    }

    fn start_of_comments(&self, statement: Span) -> usize {
        let before = &self.comments[..self.comments.partition_point(|comment| comment.start < statement.start)];
        let mut start = statement.start as usize;
        for comment in before.iter().rev() {
            let lead = self.text[..comment.start as usize].trim_end_matches([' ', '\t']);
            let begins_line = lead.ends_with(LINE_ENDS) || lead.is_empty() && !self.text.starts_with("#!");
            if !begins_line || !self.adjoin(comment.end as usize..start) {
                break;
            }
            start = comment.start as usize;
        }
        start
    }

    fn end_of_comments(&self, statement: Span) -> usize {
        let after = &self.comments[self.comments.partition_point(|comment| comment.start < statement.end)..];
        let mut end = statement.end as usize;
        for comment in after {
            if !self.text[end..comment.start as usize].bytes().all(|byte| byte == b' ' || byte == b'\t') {
                break;
            }
            end = comment.end as usize;
        }
        end
    }

    /// Whether a gap is only white space, without an empty line.
    fn adjoin(&self, gap: Range<usize>) -> bool {
        matches!(self.text[gap].trim_matches([' ', '\t']), "" | "\n" | "\r" | "\r\n")
    }
}
