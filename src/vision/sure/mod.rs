//! Sure visibility: whether anything in one region can be seen from anywhere in another. "Hidden" comes only with a
//! proof, and anything else is "visible".
//!
//! | Files | Job |
//! |---|---|
//! | `proof`, `patch`, `beam` | One question, and its two kinds of proof |
//! | `relevance`, `player`, `seat`, `pair` | A server's questions, and the proofs that it keeps |
//! | `reach`, `room` | Where a player can get to |
//! | `ledger`, `links` | What is remembered of the world |
//! | `walls`, `role`, `piece`, `sheet` | The world as the proofs see it |
//! | `region`, `polytope`, `shaft`, `section`, `inscribed`, `polygons`, `chart` | Their geometry |

mod beam;
mod budget;
mod chart;
mod inscribed;
mod ledger;
mod links;
mod pair;
mod patch;
mod piece;
mod player;
mod polygons;
mod polytope;
mod proof;
mod query;
mod reach;
mod region;
mod relevance;
mod role;
mod room;
mod seat;
mod section;
mod shaft;
mod sheet;
mod tolerance;
mod walls;

pub use player::Player;
pub use query::is_hidden;
pub use relevance::Relevance;
