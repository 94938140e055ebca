//! Learning while answering queries, from the traces of the current strategy (N-Eff2).

use palo_core::{Error, Learner, Moves, Outcome};

use crate::{ArcId, Attempt, Graph};

/// Answers one query with the learner's current strategy, and learns from the trace.
///
/// Returns the retrieval that succeeded. Arcs beyond it are tried only while bounds have proved too loose either to
/// climb or to halt, and never once all is proven.
pub fn answer(learner: &mut Learner<Graph>, mut attempt: impl FnMut(ArcId) -> Attempt) -> Result<Option<ArcId>, Error> {
    // The trial is fixed before anything is known of the query.
    let trial = (!learner.is_done()).then(|| learner.ask());
    let graph = learner.measure();
    let mut trace = graph.run(learner.current(), &mut attempt);
    let found = trace.attempts().find(|(arc, attempt)| attempt.ends && graph.is_retrieval(*arc)).map(|(arc, _)| arc);
    let Some(trial) = trial else { return Ok(found) };

    let leap_in_doubt = learner.climber().outcome() == Outcome::LocalOptimum;
    if leap_in_doubt || trial.moves().any(Moves::need_exact) {
        for arc in trial.current().arcs() {
            if trace.attempt(arc).is_none() {
                trace.record(arc, attempt(arc));
            }
        }
    }
    let report = trial.measure(graph, &trace);
    learner.tell(report, trace)?;
    Ok(found)
}
