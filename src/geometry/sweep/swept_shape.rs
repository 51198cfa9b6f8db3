//! Any convex shape on a rigid path. A capsule around it prunes.

use glam::DVec3;

use super::contact::{Contact, latest_for};
use super::convex_toi::{self, MovingConvex};
use super::swept_capsule::SweptCapsule;
use crate::base::draw::{Color, Draw};
use crate::base::math;
use crate::base::tolerance::{GLANCING, accuracy_at, joint_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::path::{RigidPath, RigidState};
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::region::Skip;
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::transform::DTransform;

#[derive(Clone, Copy)]
pub(crate) struct SweptShape<'a> {
    /// The shape itself, or a capsule that holds `convex` and runs along its longest side.
    pub capsule: SweptCapsule,
    pub convex: Option<Convex<'a>>,
}

/// What a sweep is cast at.
#[derive(Clone, Copy)]
pub(crate) enum SweepTarget<'a> {
    Shape(ShapeRef<'a>),
    Convex(Convex<'a>),
    /// The surface of a shape. The function gives a part's contact, or leaves it out, and is handed
    /// the test for it.
    Parts(ShapeRef<'a>, PartFilter<'a>),
    /// The same, for a filter that leaves out whole boxes of triangles.
    FewParts(ShapeRef<'a>, PartFilter<'a>, Skip<'a>),
}

pub(crate) type PartFilter<'a> =
    &'a dyn Fn(&SubShape, &dyn Fn() -> Option<Contact>) -> Option<Contact>;

impl From<SweptCapsule> for SweptShape<'_> {
    #[inline(always)]
    fn from(capsule: SweptCapsule) -> Self {
        Self { capsule, convex: None }
    }
}

/// A box around the core of a convex shape.
fn core_bounds(convex: &Convex) -> DAabb {
    Convex { radius: 0.0, ..*convex }.bounds(&DTransform::IDENTITY)
}

impl<'a> SweptShape<'a> {
    /// `None` for a shape that has no support mapping.
    #[inline(always)]
    pub fn new(convex: Convex<'a>, path: RigidPath) -> Option<Self> {
        let (ends, radius, convex) = match convex.core {
            Core::HalfSpace(_) | Core::Opaque(_) => return None,
            Core::Segment(a, b) => ([a, b], convex.radius, None),
            _ => {
                let bounds = core_bounds(&convex);
                let half = bounds.half_extents();
                let axis = half * DVec3::AXES[half.max_position()];
                let ends = [bounds.center() - axis, bounds.center() + axis];
                (ends, convex.radius + (half - axis).length(), Some(convex))
            }
        };
        let is_finite = radius.is_finite() && ends.iter().all(|end| end.is_finite());
        is_finite.then_some(Self {
            capsule: SweptCapsule { ends, radius, path, leaving: false },
            convex,
        })
    }

    /// The shape, in its own space.
    pub fn shape(&self) -> Convex<'a> {
        let SweptCapsule { ends: [a, b], radius, .. } = self.capsule;
        self.convex.unwrap_or(Convex { core: Core::Segment(a, b), radius })
    }

    /// Draws the ribbon that its longest side sweeps.
    pub fn draw(&self, draw: &mut dyn Draw, color: Color) {
        self.capsule.draw(draw, color);
    }

    /// The first contact with `target` as that follows `path`, unless it is after `limit`.
    #[inline]
    pub fn first_contact(
        &self,
        target: SweepTarget,
        path: &RigidPath,
        limit: f32,
    ) -> Option<Contact> {
        let capsule = &self.capsule;
        let filtered = |shape, filter: PartFilter, skip| {
            capsule.first_by(shape, skip, path, limit, &|part, limit| {
                filter(part, &|| self.part_contact(part, path, limit))
            })
        };
        match (target, &self.convex) {
            (SweepTarget::Shape(shape), None) => capsule.first_contact(shape, path, limit),
            (SweepTarget::Convex(convex), _) => {
                let part = SubShape { index: None, placement: None, convex };
                self.part_contact(&part, path, latest_for(limit))
                    .filter(|contact| contact.hit.fraction <= limit)
            }
            (SweepTarget::Shape(shape), Some(convex)) => {
                let best = capsule.first_by(shape, None, path, limit, &|part, limit| {
                    self.part_contact(part, path, limit)
                });
                SweptCapsule { ends: [center_of(convex); 2], ..*capsule }
                    .or_start_in(best, shape, path)
            }
            (SweepTarget::Parts(shape, filter), _) => filtered(shape, filter, None),
            (SweepTarget::FewParts(shape, filter, skip), _) => filtered(shape, filter, Some(skip)),
        }
    }

    /// As [`first_contact`](Self::first_contact), but as a leaving sweep if it starts on `target`.
    pub fn first_contact_or_leave(&self, target: SweepTarget, path: &RigidPath) -> Option<Contact> {
        let contact = self.first_contact(target, path, 1.0)?;
        let (own, accuracy) = (&self.capsule, accuracy_at(self.capsule.ends_at(0.0)[0]));
        let at_rest = Self {
            capsule: SweptCapsule {
                radius: own.radius + accuracy,
                path: RigidPath::still(own.path.transform(0.0)),
                ..*own
            },
            convex: self.convex.map(|convex| Convex { radius: convex.radius + accuracy, ..convex }),
        };
        // A blade on its way in may happen to start a step this near, and must then hit as it would in a longer step.
        let is_arriving = |near: &Contact| {
            let point = near.hit.point.as_dvec3();
            let way =
                own.path.first_state().velocity_at(point) - path.first_state().velocity_at(point);
            let closing = -way.dot(near.hit.normal.as_dvec3());
            contact.hit.fraction > 0.0 && closing > joint_at(point).max(GLANCING * way.length())
        };
        let near = at_rest.first_contact(target, &RigidPath::still(path.transform(0.0)), 0.0);
        match near.filter(|near| !is_arriving(near)) {
            Some(_) => Self { capsule: SweptCapsule { leaving: true, ..*own }, ..*self }
                .first_contact(target, path, 1.0),
            None => Some(contact),
        }
    }

    fn part_contact(&self, part: &SubShape, target: &RigidPath, limit: f64) -> Option<Contact> {
        // A shape with no support mapping can only meet the capsule.
        let Some(convex) = self.convex.filter(|_| !matches!(part.convex.core, Core::Opaque(_)))
        else {
            return self.capsule.part_contact(part, target, limit);
        };
        let (own, target) = (&self.capsule.path, target.of_part(&part.transform()));
        let acceleration = |convex: &Convex, path: &RigidPath, viewer| {
            let corners = core_bounds(convex).corners().into_iter();
            corners.map(|corner| path.acceleration_seen_from(viewer, corner)).fold(0.0, f64::max)
        };
        let turns = own.angle != 0.0 || target.angle != 0.0;
        let mover = MovingConvex {
            support: &|way| convex.core.support(way),
            center: center_of(&convex),
            radius: convex.radius,
            state_at: &|time| own.at(time).seen_by(&target.at(time)),
            accelerations: if turns {
                [acceleration(&convex, own, &target), acceleration(&part.convex, &target, own)]
            } else {
                [0.0; 2]
            },
        };
        let mut touch = convex_toi::time_of_impact(&part.convex, &mover, limit)?;
        if self.capsule.leaving && self.only_touches(&convex, &mover, &part.convex, touch.normal) {
            return None;
        }
        let ([hilt, tip], own) = (self.capsule.ends, (mover.state_at)(touch.time).transform);
        touch.along = math::nearest_along(hilt, tip - hilt, own.local_point(touch.point));
        Some(Contact::on(part, &target.transform(touch.time), touch, 0.0, || [DVec3::ZERO; 2]))
    }

    /// The rule of touching: whether the shape misses `other` once it is slimmer by the accuracy. One
    /// that is too flat for that is lifted along the `normal` of its contact.
    fn only_touches(
        &self,
        convex: &Convex,
        mover: &MovingConvex,
        other: &Convex,
        normal: DVec3,
    ) -> bool {
        let misses = |mover: &MovingConvex| convex_toi::time_of_impact(other, mover, 1.0).is_none();
        let (accuracy, half) =
            (accuracy_at(self.capsule.ends_at(0.0)[0]), core_bounds(convex).half_extents());
        if convex.radius > accuracy {
            return misses(&MovingConvex { radius: convex.radius - accuracy, ..*mover });
        }
        if half.min_element() > accuracy {
            let (scale, center) = (1.0 - accuracy / half, mover.center);
            let support = |way| center + (convex.core.support(way * scale) - center) * scale;
            return misses(&MovingConvex { support: &support, ..*mover });
        }
        let lifted = |time| {
            let state = (mover.state_at)(time);
            let origin = state.transform.origin + normal * accuracy;
            RigidState { transform: DTransform { origin, ..state.transform }, ..state }
        };
        misses(&MovingConvex { state_at: &lifted, ..*mover })
    }
}

/// A point well within the core.
fn center_of(convex: &Convex) -> DVec3 {
    let ways = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    match convex.core {
        // Their supports along the axes tie, and would all fall to one side.
        Core::Cuboid(_) | Core::Cylinder { .. } | Core::Cone { .. } => DVec3::ZERO,
        core => ways.map(|way| core.support(way + way.element_sum() * 1e-3)).sum::<DVec3>() / 6.0,
    }
}
