//! Writing a program back in another order. Only what moves is touched, and its comments move with it.

use std::{collections::BTreeMap, ops::Range};

use palo_logic::{Span, is_sign};

use super::{File, Layout, Text};

/// What is to change.
#[derive(Debug, Default)]
pub(crate) struct Edits {
    /// For a clause, the order of all its goals.
    pub goals: BTreeMap<usize, Vec<usize>>,
    /// For the place of a clause, the clause that takes it.
    pub clauses: BTreeMap<usize, usize>,
}

/// A goal with the comments on the lines above it, and those at the end of its line.
struct Commented<'a> {
    above: &'a [Span],
    goal: String,
    beside: Vec<Span>,
}

impl Text {
    /// The text of a file with the edits made, and with other text in the place of some of its directives.
    pub(super) fn edited(&self, number: u32, edits: &Edits, mut splices: Vec<(Range<usize>, String)>) -> String {
        let (file, mut places) = (&self.files[number as usize], edits.clauses.clone());
        edits.goals.keys().for_each(|&clause| _ = places.entry(clause).or_insert(clause));
        for (place, clause) in places.into_iter().filter(|(place, _)| self.layouts[*place].spot.file == number) {
            let gap = file.extent(&self.layouts[place]);
            let (mut text, may_end_in_comment) = file.clause(&self.layouts[clause], edits.goals.get(&clause));
            if may_end_in_comment && !file.ends_line(gap.end) {
                text += file.line_end();
            }
            splices.push((gap, text));
        }
        splices.sort_by_key(|(gap, _)| gap.start);
        let (mut all, mut done) = (String::new(), 0);
        for (gap, text) in splices {
            all.extend([&file.text[done.min(gap.start)..gap.start], &text]);
            done = gap.end;
        }
        all + &file.text[done..]
    }
}

impl File {
    /// A clause with its comments. What stands above a predicate's first clause speaks of them all, and stays.
    fn extent(&self, layout: &Layout) -> Range<usize> {
        let Range { mut start, end } = self.with_comments_beside(layout.spot.span);
        for comment in self.comments_in(0..start).iter().rev().take_while(|_| layout.continues) {
            let gap = &self.text[comment.end as usize..start];
            let is_next_line =
                gap.trim_start().is_empty() && gap.replace("\r\n", "\n").matches(['\n', '\r']).count() < 2;
            if !is_next_line || self.indent(comment.start as usize).is_none() {
                break;
            }
            start = comment.start as usize;
        }
        start..end
    }

    pub(super) fn with_comments_beside(&self, sentence: Span) -> Range<usize> {
        let Range { start, mut end } = sentence.range();
        for comment in self.comments_in(end..self.text.len()) {
            if !self.text[end..comment.start as usize].trim_start_matches([' ', '\t']).is_empty() {
                break;
            }
            end = comment.end as usize;
        }
        start..end
    }

    /// The text of a clause's extent with its goals in `order`, and whether it may end in a comment.
    fn clause(&self, layout: &Layout, order: Option<&Vec<usize>>) -> (String, bool) {
        let extent = self.extent(layout);
        let ends_in_comment = extent.end > layout.spot.span.end as usize;
        let Some(order) = order else { return (self.text[extent].to_owned(), ends_in_comment) };
        let (goals, end) = self.commented_goals(layout, extent.end);
        let has_comments = goals.iter().any(|goal| !goal.above.is_empty() || !goal.beside.is_empty());
        if has_comments && self.has_only_commas(layout) {
            return (self.line_by_line(layout, extent.start, &goals, order) + &self.text[end..extent.end], true);
        }
        let (mut text, mut done) = (String::new(), extent.start);
        for ((place, _), &goal) in layout.goals.iter().zip(order) {
            append(&mut text, &self.text[done..place.start as usize]);
            append(&mut text, &goals[goal].goal);
            done = place.end as usize;
        }
        append(&mut text, &self.text[done..extent.end]);
        (text, ends_in_comment)
    }

    /// The goals, and where the last of their comments or else the clause ends.
    fn commented_goals(&self, layout: &Layout, extent_end: usize) -> (Vec<Commented<'_>>, usize) {
        let (mut goals, mut done) = (Vec::<Commented<'_>>::new(), layout.spot.span.start as usize);
        for &(span, is_loose) in &layout.goals {
            let (before, start) = (self.comments_in(done..span.start as usize), span.start as usize);
            let is_above = |after: usize, comment: &Span| match goals.last() {
                Some(_) => self.breaks(done..comment.start as usize) || !self.breaks(comment.end as usize..start),
                None => {
                    self.text[comment.end as usize..after].trim().is_empty()
                        && self.indent(comment.start as usize).is_some()
                }
            };
            let (mut split, mut after) = (before.len(), start);
            while split > 0 && is_above(after, &before[split - 1]) {
                split -= 1;
                after = before[split].start as usize;
            }
            goals.last_mut().into_iter().for_each(|last| last.beside = before[..split].to_vec());
            let goal = if is_loose { format!("({})", span.of(&self.text)) } else { span.of(&self.text).to_owned() };
            goals.push(Commented { above: &before[split..], goal, beside: Vec::new() });
            done = span.end as usize;
        }
        // A comment after the full stop is the last goal's if that has a line to itself, and otherwise the clause's.
        let has_own_line = layout.goals.last().is_some_and(|(span, _)| self.indent(span.start as usize).is_some());
        let end = if has_own_line { extent_end } else { layout.spot.span.end as usize };
        goals.last_mut().into_iter().for_each(|last| last.beside = self.comments_in(done..end).to_vec());
        (goals, end)
    }

    fn line_by_line(&self, layout: &Layout, start: usize, goals: &[Commented<'_>], order: &[usize]) -> String {
        let indent = layout.goals.iter().find_map(|(span, _)| self.indent(span.start as usize)).unwrap_or("    ");
        let new_line = self.line_end().to_owned() + indent;
        let body_start = goals[0].above.first().unwrap_or(&layout.goals[0].0).start as usize;
        let mut text = self.text[start..body_start].trim_end().to_owned();
        for (place, Commented { above, goal, beside }) in order.iter().map(|&goal| &goals[goal]).enumerate() {
            text.extend(
                above.iter().map(|comment| comment.of(&self.text)).chain([&**goal]).flat_map(|line| [&new_line, line]),
            );
            append(&mut text, if place + 1 < order.len() { "," } else { "." });
            let mut gap = "  ";
            for comment in beside.iter().map(|comment| comment.of(&self.text)) {
                text.extend([gap, comment]);
                gap = if comment.starts_with('%') { &new_line } else { " " };
            }
        }
        text
    }

    /// Whether no brackets group the goals, so that they can be set out afresh.
    fn has_only_commas(&self, layout: &Layout) -> bool {
        let starts = layout.goals.iter().skip(1).map(|(span, _)| span.start).chain([layout.spot.span.end]);
        layout.goals.iter().zip(starts).all(|((goal, _), next)| {
            let comments = self.comments_in(goal.end as usize..next as usize);
            let ends = comments.iter().map(|comment| comment.start).chain([next]);
            let mut gaps =
                [goal].into_iter().chain(comments).zip(ends).map(|(before, end)| Span { start: before.end, end });
            gaps.all(|gap| !gap.of(&self.text).contains(['(', ')']))
        })
    }

    fn comments_in(&self, range: Range<usize>) -> &[Span] {
        let first_from = |at: usize| self.comments.partition_point(|comment| (comment.start as usize) < at);
        &self.comments[first_from(range.start)..first_from(range.end)]
    }

    /// The blanks before `at`, if its line has nothing else before it.
    fn indent(&self, at: usize) -> Option<&str> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &self.text[before.len()..at])
    }

    pub(super) fn ends_line(&self, at: usize) -> bool {
        self.text[at..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| matches!(next, '\n' | '\r'))
    }

    fn breaks(&self, range: Range<usize>) -> bool {
        self.text[range].contains(['\n', '\r'])
    }

    pub(super) fn line_end(&self) -> &'static str {
        if self.text.find('\n').is_some_and(|at| self.text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
    }
}

/// Appends text so that it does not run into what is there, as `\+` would into `:-`.
fn append(text: &mut String, more: &str) {
    if text.bytes().last().is_some_and(is_sign) && more.bytes().next().is_some_and(|next| is_sign(next) || next == b'(')
    {
        text.push(' ');
    }
    text.push_str(more);
}
