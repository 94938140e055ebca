//! Inference graphs, and the cheapest order in which to try things (Section 4.1 of Greiner's paper).
//!
//! A satisficing search follows a [`Strategy`] through a [`Graph`], pays for each arc, and stops at the first
//! retrieval that succeeds. A graph is a [`Measure`](palo_core::Measure), so a learner can improve its strategy.
//! This is the paper's Figure 2, where most queries are about a patient whose first blood test is positive:
//!
//! ```
//! use infgraph::Builder;
//! use infgraph::palo_core::{Learner, Outcome, Settings};
//!
//! let mut builder = Builder::new("hep");
//! let (hep, jaun, bad_blood) = (builder.root(), builder.goal("jaun"), builder.goal("badB"));
//! let (test_1, test_2) = (builder.goal("bt#1"), builder.goal("bt#2"));
//! let a1 = builder.reduction("a1", hep, jaun, 1.0);
//! let a2 = builder.retrieval("a2", jaun, 1.0);
//! let a3 = builder.reduction("a3", hep, bad_blood, 1.0);
//! let a4 = builder.reduction("a4", bad_blood, test_1, 1.0);
//! let a5 = builder.retrieval("a5", test_1, 1.0);
//! let a6 = builder.reduction("a6", bad_blood, test_2, 1.0);
//! let a7 = builder.retrieval("a7", test_2, 1.0);
//! let graph = builder.build()?.depth_first_only();
//!
//! let (b1, b2) = (graph.context([a5]), graph.context([a2]));
//! let queries = (0..).map(|query| if query % 10 == 0 { b2.clone() } else { b1.clone() });
//! let mut learner = Learner::new(graph.clone(), graph.start(), Settings::new(0.1, 0.05)?)?;
//! learner.stream(queries)?;
//!
//! let verdict = learner.verdict();
//! assert_eq!(verdict.outcome, Outcome::LocalOptimum);
//! assert_eq!(verdict.result.arcs().collect::<Vec<_>>(), [a3, a4, a5, a6, a7, a1, a2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | order a flat list, some of whose items must precede others | [`Builder::list`], [`Builder::before`] |
//! | give each problem its own costs | [`Cost::up_to`], [`Context`] |
//! | search for the first failure, as among tests or the goals of a clause | [`Attempt::ends`] |
//! | fit a strategy without proving it | [`Graph::best_strategy`] |
//! | learn while answering queries, with no extra work | [`answer`] |
//! | draw a graph and its strategy | [`Graph::dot`] |

mod bounds;
mod builder;
mod context;
mod dot;
mod fit;
mod graph;
mod measure;
mod moves;
mod strategy;
mod unobtrusive;

pub use builder::{Builder, Error};
pub use context::{Attempt, Context};
pub use graph::{ArcId, Cost, Graph, NodeId};
pub use strategy::Strategy;
pub use unobtrusive::answer;

// Their types are in this API, so a program needs no other dependency.
pub use palo_core;
