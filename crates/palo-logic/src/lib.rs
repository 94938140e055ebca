//! Terms with interned symbols, and a reader of Prolog's syntax with spans and the caller's own operators.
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
mod reader;
mod show;
mod symbols;
mod term;

pub use operators::{Fixity, Operators};
pub use reader::{DEEPEST, LONGEST_TEXT, Reader, Sentence, Span, Spanned, SyntaxError};
pub use show::Shown;
pub use symbols::{Symbol, Symbols};
pub use term::{Float, Functor, Term, Var};
