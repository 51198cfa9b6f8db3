//! Overlapping pairs of 2D rectangles or 3D colliders, and events for when they begin and end.
//!
//! [`pairs`] and [`pairs_between`] list the overlapping pairs in slices of [`Rect`]s or boxes. An
//! [`OverlapTracker`] remembers the overlaps from step to step and reports the changes, for
//! rectangles or for a whole [`ShapeWorld`](crate::ShapeWorld).
//!
//! ```
//! use hitsense::overlap::{Change, OverlapTracker};
//! use hitsense::{Pose, Scene, SharedShape};
//!
//! let mut scene = Scene::new();
//! let gate = scene.insert(SharedShape::cuboid(0.05, 2.0, 2.0), Pose::IDENTITY, ())?;
//! let ball = scene.insert(SharedShape::ball(0.05), Pose::translation(-0.5, 0.0, 0.0), ())?;
//! let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
//!
//! scene.begin_step();
//! scene.move_to(ball, Pose::translation(0.5, 0.0, 0.0))?; // right through in one step
//! tracker.step(&scene, |_, _| true, &mut events)?;
//!
//! assert!(events.iter().map(|event| event.kind).eq([Change::Began, Change::Ended]));
//! assert_eq!(events[0].other(gate), Some(ball));
//! # Ok::<(), hitsense::Error>(())
//! ```

mod candidates;
mod pairs;
mod rect;
#[cfg(feature = "serde")]
mod saved;
mod settled;
mod swept;
mod tracker;

pub use pairs::{Bounded, PairCache, pairs, pairs_between};
pub use rect::Rect;
pub use tracker::{Change, OverlapEvent, OverlapTracker};
