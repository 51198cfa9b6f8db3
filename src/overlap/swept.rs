//! When, within a step, two colliders first and last touch.

use parry3d::shape::Shape;

use crate::base::error::Result;
use crate::base::tolerance::{LONGEST_TRIGGER_TIE, TRIGGER_TIE};
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::path::RigidPath;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::sub_shape;
use crate::geometry::span::Span;
use crate::geometry::sweep::swept_shape::{SweepTarget, SweptShape};

/// The fractions of a step between which two things touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContactInterval {
    pub began: f32,
    /// `None` if they still touch at the end.
    pub ended: Option<f32>,
}

impl ContactInterval {
    /// `None` if they never touch in this step, and had not `overlapped` at the end of the last.
    pub fn between(one: Collider, other: Collider, overlapped: bool) -> Result<Option<Self>> {
        let overlaps = one.overlaps(&other)?;
        if overlapped && overlaps {
            return Ok(Some(Self { began: 0.0, ended: None }));
        }
        let swept_pair = SweptPair::of(one, other);
        let began = if overlapped {
            Some(0.0)
        } else {
            swept_pair.as_ref().and_then(SweptPair::first_touch)
        };
        if overlaps {
            return Ok(Some(Self { began: began.unwrap_or(1.0), ended: None }));
        }
        Ok(began.map(|began| {
            // With no last touch, a teleport parted them before they moved, or a graze was found only going forward.
            let ended = swept_pair.as_ref().map_or(1.0, |pair| pair.last_touch().unwrap_or(began));
            Self { began, ended: Some(ended.max(began)) }
        }))
    }
}

/// Two colliders, at least one of which moves. The convex parts of the first are swept against the second.
struct SweptPair<'a> {
    colliders: [Collider<'a>; 2],
    paths: [RigidPath; 2],
}

/// How much work it is to sweep a shape, or `None` if it has too many parts or no bounds.
fn effort(shape: &dyn Shape) -> Option<usize> {
    match Convex::of(shape).map(|convex| convex.core) {
        Some(Core::Segment(..)) => Some(0),
        Some(Core::HalfSpace(_) | Core::Opaque(_)) => None,
        Some(_) => Some(1),
        None => Some(1 + shape.as_compound()?.shapes().len()),
    }
}

impl<'a> SweptPair<'a> {
    fn of(one: Collider<'a>, other: Collider<'a>) -> Option<Self> {
        if one.motion.is_still() && other.motion.is_still() {
            return None;
        }
        let ways = [[one, other], [other, one]].into_iter();
        let ways = ways.filter_map(|pair| Some((effort(pair[0].shape)?, pair)));
        let (_, colliders) = ways.min_by_key(|&(effort, _)| effort)?;
        let paths = [colliders[0].path(Span::WHOLE)?, colliders[1].path(Span::WHOLE)?];
        Some(Self { colliders, paths })
    }

    fn first_touch(&self) -> Option<f32> {
        Some(self.first_hit(&self.paths)?.fraction)
    }

    /// The first touch with time run backward. A sweep stops just short of a surface, which would put leaving
    /// one trigger after entering the next, so it is taken a tie sooner.
    fn last_touch(&self) -> Option<f32> {
        let paths = self.paths.map(|path| path.reversed());
        let hit = self.first_hit(&paths)?;
        let [own, other] =
            paths.map(|path| path.at(hit.fraction.into()).velocity_at(hit.point.into()));
        let parting = (own - other).dot(hit.normal.into()).abs();
        Some(1.0 - hit.fraction - (TRIGGER_TIE / parting).min(LONGEST_TRIGGER_TIE) as f32)
    }

    fn first_hit(&self, [own, other]: &[RigidPath; 2]) -> Option<Hit> {
        let [swept, target] = self.colliders.each_ref().map(Collider::shape_ref);
        let hit = |convex: Convex, path, limit| {
            let contact = SweptShape::new(convex, path)?.first_contact(
                SweepTarget::Shape(target),
                other,
                limit,
            );
            Some(contact?.hit)
        };
        if let Some(convex) = swept.convex() {
            return hit(convex, *own, 1.0);
        }
        let mut first = None::<Hit>;
        sub_shape::traverse(swept, &Neighborhood::EVERYTHING, &mut |part| {
            let limit = first.map_or(1.0, |first| first.fraction);
            first = hit(part.convex, own.of_part(&part.transform()), limit).or(first);
            sub_shape::GO_ON
        });
        first
    }
}
