//! The training algorithm of the FSM paper (section 2). It needs no gradient: each row updates only nearby nodes.
//!
//! The paper gives six steps but no equations. Here a node of any shape is a peak and two half-maximum points on each
//! input, and the steps are:
//! 1. A new node is widened until its activation exceeds 0.5 on 90% of its cluster's weight.
//! 2. For each row, the deciding node and the nearest node of the row's class are found.
//! 3. While the accuracy is below the target, each round of 20 epochs adds one candidate node per shape and keeps the
//!    candidate with the fewest errors; the parameter count breaks ties.
//! 4. The new node is initialized from misclassified rows, preferring those on which all nodes of their class have an
//!    activation of at most 0.2.
//! 5. If a row is classified correctly, the mass of the deciding node increases by 1, and its peak moves toward the row
//!    by 1/(mass + 50) of the distance. Otherwise the nearest node of the row's class widens toward the row, most on
//!    the inputs with the largest offsets.
//! 6. The deciding node of a misclassified row narrows in the same way.
//!
//! After training, each bound or term is removed if that adds no errors.

mod optimizer;
mod prototype;

pub(super) use optimizer::PaperOptimizer;
