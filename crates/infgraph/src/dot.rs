//! Drawing a graph and its strategy for Graphviz.

use petgraph::{
    Direction::Incoming,
    dot::{Config, Dot},
};

use crate::{Cost, Graph, Strategy};

impl Graph {
    /// The graph in the DOT language. Each arc shows its place in `strategy`, its name and its cost; a success node
    /// has a double box, as in Figure 2.
    pub fn dot(&self, strategy: &Strategy) -> String {
        // Graphviz reads HTML entities even in a quoted label; petgraph escapes the rest.
        let text = |name: &str| name.replace('&', "&amp;");
        let labelled = self.tree.map(
            |_, goal| text(goal),
            |id, arc| {
                let Cost { least, most } = arc.cost;
                let cost = if least == most { most.to_string() } else { format!("{least} to {most}") };
                format!("{}. {} ({cost})", strategy.place(id.index()) + 1, text(&arc.name))
            },
        );
        let shape = |_, (goal, _)| {
            let is_success = self.tree.first_edge(goal, Incoming).is_some_and(|arc| self.is_retrieval(arc));
            if is_success { "shape = box peripheries = 2 width = 0.2 height = 0.2 " } else { "shape = box " }.to_owned()
        };
        Dot::with_attr_getters(&labelled, &[] as &[Config], &|_, _| String::new(), &shape).to_string()
    }
}
