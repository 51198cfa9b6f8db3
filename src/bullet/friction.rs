//! The velocity of a bullet that lies on a few planes, by Moreau's time stepping with Coulomb
//! friction: the planes give whatever impulse keeps it out of them, and each takes off a share of
//! that along itself.

use glam::DVec3;
use smallvec::SmallVec;

use super::cache::MAX_SUPPORTS;
use super::mover::SQUIRT;
use super::notes::Support;
use crate::base::tolerance::REST_SPEED;
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};

#[derive(Clone, Copy)]
pub(super) struct ContactPlane {
    pub normal: DVec3,
    /// The surface's velocity, and a bound on its error.
    pub drift: DVec3,
    pub drift_error: f64,
    pub friction: f64,
}

pub(super) type ContactPlanes = SmallVec<[ContactPlane; MAX_SUPPORTS]>;

impl ContactPlane {
    pub fn of(support: &Support) -> Self {
        let (normal, drift) = (support.normal.as_dvec3().normalize(), support.drift.as_dvec3());
        Self { normal, drift, drift_error: 0.0, friction: support.friction.into() }
    }

    /// The velocity over the surface.
    pub fn slip(&self, velocity: DVec3) -> DVec3 {
        (velocity - self.drift).reject_from_normalized(self.normal)
    }
}

pub(super) struct ContactSolution {
    pub velocity: DVec3,
    /// Each plane's impulse, in metres a second. It is zero for one that the bullet leaves.
    pub impulses: [f64; MAX_SUPPORTS],
    /// Whether the planes close in so sharp a wedge that they pin the bullet, and do not squeeze it out.
    pub is_wedged: bool,
}

/// Whether planes that close would squeeze the bullet out far faster than they move, in changing its velocity.
fn squirts(planes: &[ContactPlane], [before, after]: [DVec3; 2]) -> bool {
    let fastest =
        |velocity: DVec3| planes.iter().map(|it| it.drift.distance(velocity)).fold(0.0, f64::max);
    let closing = planes.iter().map(|plane| fastest(plane.drift)).fold(0.0, f64::max);
    // Rounding alone makes walls that move together seem to close.
    let error: f64 = planes.iter().map(|plane| plane.drift_error).sum();
    closing > error && fastest(after) > fastest(before).max(SQUIRT * closing) + closing + REST_SPEED
}

/// The velocity at the end of a substep that starts at `start`, and would end at `free` in the air.
pub(super) fn solve(start: DVec3, free: DVec3, planes: &[ContactPlane]) -> ContactSolution {
    let bounds = |velocity: DVec3| {
        let bound = |plane: &ContactPlane| HalfSpace {
            normal: plane.normal,
            offset: plane.normal.dot(plane.drift - velocity),
        };
        planes.iter().map(bound).collect::<HalfSpaces>()
    };
    let pushed = bounds(free).project(DVec3::ZERO);
    let is_wedged = pushed.as_ref().is_some_and(|it| squirts(planes, [free, free + it.point]));
    let Some(pushed) = pushed.filter(|_| !is_wedged) else {
        // Until the bullet is pinned, it moves with the first plane.
        return ContactSolution {
            velocity: planes[0].drift,
            impulses: [0.0; MAX_SUPPORTS],
            is_wedged,
        };
    };
    let (mut velocity, impulses) =
        (free + pushed.point, core::array::from_fn(|index| pushed.pushes[index]));
    for (plane, impulse) in planes.iter().zip(impulses) {
        let (slip, grip) = (plane.slip(velocity), plane.friction * impulse);
        velocity -= if slip.length() <= grip {
            slip
        } else {
            // Friction opposes the slip at the middle of the substep, which makes a curved slide accurate to second
            // order.
            let direction = slip.normalize();
            let middle = (plane.slip(start) + slip - direction * grip).normalize_or(direction);
            if middle.dot(direction) > 0.0 { middle * grip } else { direction * grip }
        };
    }
    // One plane's friction may have turned it into another.
    velocity += bounds(velocity).project(DVec3::ZERO).map_or(DVec3::ZERO, |pushed| pushed.point);
    ContactSolution { velocity, impulses, is_wedged }
}
