//! Terms with interned symbols, a reader of Prolog's syntax with spans and the caller's own operators, and a prover.
//!
//! ```
//! use palo_logic::{Answer, Clause, Ending, Operators, Prover, Query, Reader, Symbols, Term};
//! use std::ops::ControlFlow;
//!
//! let mut symbols = Symbols::new();
//! let operators = Operators::prolog(&mut symbols);
//! let mut reader = Reader::new("age(ann, 71). age(bob, 9). adult(X) :- age(X, A), A >= 18. adult(Who).");
//! let mut clauses = Vec::new();
//! while let Some(sentence) = reader.next_sentence(&mut symbols, &operators)? {
//!     clauses.push(Clause::new(sentence.term, &symbols));
//! }
//! let goal = clauses.pop().unwrap().head;
//!
//! let prover = Prover::new(&clauses, &[], &mut symbols);
//! let mut adults = Vec::new();
//! let mut collect = |answer: Answer<'_>| {
//!     adults.extend(answer.values().unwrap());
//!     ControlFlow::Continue(())
//! };
//! let run = prover.machine().run(&Query::new(&goal, &symbols, &prover), prover.as_written(), 1000, &mut collect);
//! assert_eq!((run.ending, run.inferences), (Ending::Exhausted, 5));
//! assert_eq!(adults, [Term::Atom(symbols.intern("ann"))]);
//! # Ok::<(), palo_logic::SyntaxError>(())
//! ```
//!
//! Another language brings its own operators:
//!
//! ```
//! use palo_logic::{Fixity, Operators, Reader, Symbols};
//!
//! let mut symbols = Symbols::new();
//! let mut operators = Operators::none();
//! operators.add(1150, Fixity::Fx, symbols.intern("fact"));
//! operators.add(1110, Fixity::Xfx, symbols.intern("=>"));
//!
//! let text = "fact penguin(X) => bird(X). % Surely.";
//! let mut reader = Reader::new(text);
//! let sentence = reader.next_sentence(&mut symbols, &operators)?.unwrap();
//! let rule = sentence.spanned().args()[0];
//! assert_eq!(rule.args()[1].span().of(text), "bird(X)");
//! assert_eq!(sentence.term.show(&symbols).naming(sentence.variables).to_string(), "fact(=>(penguin(X), bird(X)))");
//! # Ok::<(), palo_logic::SyntaxError>(())
//! ```

mod operators;
mod prover;
mod reader;
mod show;
mod symbols;
mod term;

pub use operators::{Fixity, Operators};
pub use prover::{
    Answer, Arrangement, Clause, Ending, Listener, MOST_ARRANGED_CLAUSES, Machine, Prover, Query, Run, is_function,
};
pub use reader::{
    DEEPEST, LONGEST_QUERY, LONGEST_TEXT, Passages, Quotes, Reader, Sentence, Span, Spanned, SyntaxError, is_sign,
};
pub use show::Shown;
pub use symbols::{Symbol, Symbols};
pub use term::{Float, Functor, Term, Var};
