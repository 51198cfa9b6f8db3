//! What a crowd remembers of the air: a roadmap of points near corners, and the links between those that see each other.
//!
//! As in a lazy probabilistic roadmap (Bohlin and Kavraki), a link is only a guess until a way uses it. Every such way
//! is proved by rays, so a roadmap that is out of date can lose a way but never let one through a wall.
//!
//! | File | Job |
//! |---|---|
//! | `graph`, `set` | The points and their links, which are the only state |
//! | `learn`, `survey` | Add the corners of the ways that the search finds, and link each point to those around it |
//! | `spread`, `reached` | Dijkstra's search from a noise, and the link from what it has reached to an ear |
//! | `recall` | Makes a way of those for each ear |

mod graph;
mod learn;
mod reached;
mod recall;
mod set;
mod spread;
mod survey;
#[cfg(test)]
mod tests;

use alloc::vec::Vec;

use glam::Vec3;

pub(in crate::vision) use self::graph::Graph;
use self::graph::Near;
#[cfg(feature = "serde")]
pub(in crate::vision) use self::graph::Point;
use self::reached::Reached;
use self::set::MAX_POINTS;

#[derive(Clone, Debug, Default)]
pub(in crate::vision) struct Roadmap {
    pub graph: Graph,
    // Memory that is reused from noise to noise.
    reached: Reached,
    near: Vec<Near>,
    /// Each corner that has been learned from this noise, with the point that serves for it.
    learned: Vec<(Vec3, u16)>,
}

impl Roadmap {
    /// Gets ready for a noise. It allocates all that it can ever need at once, and so never allocates as it learns.
    pub fn prepare(&mut self) {
        self.graph.reserve();
        self.reached.clear();
        self.learned.clear();
        self.learned.reserve(MAX_POINTS);
        self.near.clear();
        self.near.reserve(MAX_POINTS);
    }
}
