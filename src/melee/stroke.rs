//! A weapon's motion through one step.

use glam::DVec3;

use super::event::Spot;
use super::weapon::{Stance, Weapon};
use crate::geometry::frame::Bounds;
use crate::geometry::motion::Motion;
use crate::geometry::mover::Mover;
use crate::geometry::path::Path;
use crate::geometry::ray::Span;

pub(super) struct Stroke<'a> {
    weapon: &'a Weapon,
    length: Option<f32>,
    /// Through the whole step.
    pub path: Path,
}

/// The motion from one stance to the next.
pub(super) fn motion([start, end]: &[Stance; 2]) -> Motion {
    match start.pivot.zip(end.pivot) {
        Some((from, to)) => Motion::about_moving(start.pose, end.pose, from, to),
        None => Motion::screw(start.pose, end.pose),
    }
}

impl<'a> Stroke<'a> {
    pub fn new(weapon: &'a Weapon, stances: &[Stance; 2]) -> Self {
        let length = stances.iter().filter_map(|stance| stance.length).reduce(f32::max);
        Self { weapon, length, path: motion(stances).path(Span::WHOLE) }
    }

    /// Each capsule on its way through `span`.
    pub fn movers(&self, span: Span) -> impl Iterator<Item = Mover> + Clone + '_ {
        let path = if span == Span::WHOLE {
            self.path
        } else {
            self.path.window(span.start.into(), span.end.into())
        };
        self.weapon.capsules().iter().enumerate().map(move |(part, capsule)| {
            let mut mover = Mover::new(capsule, path);
            if let Some(length) = self.length.filter(|_| part == 0) {
                mover.ends[1] = mover.ends[0] + self.weapon.axis() * f64::from(length);
            }
            mover
        })
    }

    pub fn bounds(&self, span: Span) -> Bounds {
        let each = self.movers(span).map(|mover| mover.bounds());
        each.reduce(|all, one| all.merged(&one)).unwrap_or(Bounds::EVERYWHERE)
    }

    /// The place `along` a capsule that touches `point` at `fraction` of the step, with its
    /// velocity relative to a body on `other`.
    pub fn spot(
        &self,
        (part, mover): (usize, &Mover),
        along: f32,
        point: DVec3,
        fraction: f32,
        other: Option<&Path>,
    ) -> Spot {
        let on_axis = mover.ends[0] + (mover.ends[1] - mover.ends[0]) * f64::from(along);
        let velocity = |path: &Path| path.at(fraction.into()).velocity_at(point);
        Spot {
            part,
            along,
            reach: on_axis.distance(self.weapon.hilt().as_dvec3()) as f32,
            velocity: velocity(&self.path) - other.map_or(DVec3::ZERO, velocity),
        }
    }
}
