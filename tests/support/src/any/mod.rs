//! proptest strategies. Failing cases shrink toward few things, round numbers and the axes.

mod choices;
mod drawn;
mod lists;
mod motions;
mod numbers;
mod queries;
mod shapes;
mod space;

pub use choices::{below, chance, in_turn, one_of, sometimes};
pub use drawn::Drawn;
pub use lists::many;
pub use motions::{Course, Travel, motion, span};
pub use numbers::{range, scale, seed, unit};
pub use proptest::arbitrary::any as of;
pub use queries::{Probe, Queries, body, queries, ray, sweep};
pub use shapes::{ShapeDesc, every_shape, shape, shape_among, shape_of, sphere_mesh};
pub use space::{direction, offset, point, pose, rotation, turn, vector};
