//! Inference graphs, and the cheapest order in which to try things.
