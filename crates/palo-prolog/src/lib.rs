//! Reordering Prolog programs for the queries that they meet.
