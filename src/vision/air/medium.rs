//! What a way through the air costs. Its cost is the length of the straight way that is as loud.

use core::f64::consts::{FRAC_PI_2, PI};

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use crate::base::math;

/// The most corners in one way. At half for each right angle, far fewer leave nothing to hear.
pub(super) const MAX_CORNERS: usize = 16;

/// The search takes a right angle to pass at least this, which keeps its estimates finite.
const LEAST_CORNER_SHARE: f32 = 1e-6;

/// The noise, each corner and the ear.
pub(in crate::vision) type Path = SmallVec<[Vec3; MAX_CORNERS + 2]>;

pub(in crate::vision) struct Way {
    pub path: Path,
    pub length: f64,
    /// What its bends pass.
    pub share: f64,
}

impl Way {
    pub(super) fn cost(&self) -> f32 {
        (self.length / self.share) as f32
    }
}

#[derive(Clone, Copy)]
pub(super) struct Medium {
    /// A unit vector. Doorways are looked for on the level first.
    pub up: Vec3,
    /// Whether the game keeps to a plane, so that the sound must too.
    pub is_flat: bool,
    /// The share by which a right angle adds to a cost.
    pub right_angle: f32,
    /// The logarithm of what a radian of bend divides a level by.
    loss: f64,
}

impl Medium {
    pub fn new(up: Vec3, corner_share: f32, is_flat: bool) -> Self {
        let right_angle = 1.0 / corner_share.max(LEAST_CORNER_SHARE) - 1.0;
        Self { up, is_flat, right_angle, loss: -libm::log(corner_share.into()) / FRAC_PI_2 }
    }

    /// About what a bend between two unit directions multiplies a cost by. It is 1 if `heading` is zero.
    /// The true factor is nearly linear in the cosine, and is this with no bend and at a right angle.
    #[inline]
    pub fn penalty(&self, heading: Vec3, next: Vec3) -> f32 {
        1.0 + self.right_angle * (heading.length_squared() - heading.dot(next))
    }

    pub fn measure(&self, path: Path) -> Way {
        let (mut length, mut bend, mut heading) = (0.0, 0.0, DVec3::ZERO);
        for leg in path.windows(2).map(|leg| leg[1].as_dvec3() - leg[0].as_dvec3()) {
            let next = leg.normalize_or(heading);
            (length, bend, heading) = (length + leg.length(), bend + turn(heading, next), next);
        }
        Way { path, length, share: libm::exp(-self.loss * bend) }
    }
}

/// The radians between two unit directions, or none if either is zero.
fn turn(heading: DVec3, next: DVec3) -> f64 {
    if heading == DVec3::ZERO || next == DVec3::ZERO {
        return 0.0;
    }
    // Abramowitz and Stegun's arc cosine, 4.4.45, which is within 0.0001 radians.
    let cosine = heading.dot(next);
    let x = cosine.abs().min(1.0);
    let acute = math::sqrt(1.0 - x)
        * (1.570_728_8 + x * (-0.212_114_4 + x * (0.074_261 - x * 0.018_729_3)));
    if cosine < 0.0 { PI - acute } else { acute }
}
