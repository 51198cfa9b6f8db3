//! What a body is deepest in, and the ways out of that.

use core::cell::Cell;

use glam::DVec3;
use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use crate::base::math;
use crate::base::tolerance::{SAME_NORMAL, joint_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::distance::half_spaces::HalfSpace;
use crate::geometry::distance::penetration::{BURIED, Penetration};
use crate::geometry::distance::shapes::nearest_point;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape;
use crate::world::key::Key;

/// No shape offers more ways out than this.
pub(super) const MOST_EXITS: usize = 38;

/// How many of the points that rays have found in a body are looked for again from each new place.
pub(super) const REMEMBERED: usize = 8;

/// A capsule in the world.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub ends: [DVec3; 2],
    pub radius: f64,
}

impl Body {
    pub fn center(&self) -> DVec3 {
        (self.ends[0] + self.ends[1]) * 0.5
    }

    pub fn moved(&self, push: DVec3) -> Self {
        Self { ends: self.ends.map(|end| end + push), ..*self }
    }

    /// Metres. An overlap of no more than this is a touch: it is what rounding a position to `f32` can cause.
    pub fn skin(&self) -> f64 {
        joint_at(self.center())
    }

    /// The moves that put all of it in front of a plane.
    pub fn in_front_of(&self, point: DVec3, normal: DVec3) -> HalfSpace {
        let [first, second] = self.ends.map(|end| (point - end).dot(normal));
        HalfSpace { normal, offset: first.max(second) + self.radius }
    }
}

/// Gives each collider near a box that shows its shape.
type Visit<'a> = dyn Fn(Aabb, &mut dyn FnMut(Key, &Collider)) + 'a;

/// Casts a ray. Its filter is told each collider's key, and whether it shows its shape.
type Cast<'a> = dyn Fn(&Ray, &dyn Fn(Key, bool) -> bool) -> Option<Hit<Key>> + 'a;

/// A world, whatever its ids are.
pub(super) struct Surroundings<'a> {
    pub visit: &'a Visit<'a>,
    pub cast: &'a Cast<'a>,
    pub shows_every_shape: bool,
    /// Points that rays have found in the body.
    pub known: Cell<SmallVec<[DVec3; REMEMBERED]>>,
}

/// Which ways out of an obstacle are worked out.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    All,
    /// Only the one that faces the free place at the end of this move.
    Facing(DVec3),
    Nothing,
}

/// One convex part that a body overlaps.
pub(super) struct Obstacle {
    pub depth: f64,
    /// The collider and the part, which settle a tie whatever order a world gives them in.
    name: (Key, Option<u32>),
    /// Each is a set of moves that take the body out of it.
    pub exits: SmallVec<[HalfSpace; MOST_EXITS]>,
}

impl Obstacle {
    pub fn add_exit(&mut self, exit: HalfSpace) {
        let is_new = !self.exits.iter().any(|old| old.normal.dot(exit.normal) >= SAME_NORMAL);
        // A custom shape may give NaN.
        if is_new && exit.offset.is_finite() && exit.normal.is_finite() {
            self.exits.push(exit);
        }
    }
}

/// Keeps the deepest of the obstacles that it is offered.
pub(super) struct Deepest {
    pub skin: f64,
    pub found: Option<Obstacle>,
}

impl Deepest {
    /// The obstacle to add exits to, if this one is the deepest so far.
    pub fn offer(&mut self, depth: f64, name: (Key, Option<u32>)) -> Option<&mut Obstacle> {
        let beats = |old: &Obstacle| depth > old.depth || (depth == old.depth && name < old.name);
        (depth > self.skin && self.found.as_ref().is_none_or(beats))
            .then(|| self.found.insert(Obstacle { depth, name, exits: SmallVec::new() }))
    }
}

impl Surroundings<'_> {
    /// `None` if the body is free. No exit need be longer than `reach`.
    pub fn deepest(&self, body: &Body, wanted: Wanted, reach: f64) -> Option<Obstacle> {
        let mut deepest = Deepest { skin: body.skin(), found: None };
        let bounds = DAabb::between(body.ends[0], body.ends[1]).padded(body.radius);
        (self.visit)(bounds.to_aabb(), &mut |key, collider| {
            offer_parts((key, collider), body, wanted, &mut deepest);
        });
        if !self.shows_every_shape {
            self.trace(body, reach, &mut deepest);
        }
        deepest.found
    }
}

fn offer_parts(
    (key, collider): (Key, &Collider),
    body: &Body,
    wanted: Wanted,
    deepest: &mut Deepest,
) {
    let (Some(placed), shape) = (collider.end_transform(), collider.shape_ref()) else { return };
    let center = placed.local_point(body.center());
    if let Some(solid) = SolidMesh::of(shape.shape).filter(|it| it.contains(shape.prepared, center))
    {
        // Its triangles would hold the body in, so it first goes out through the nearest.
        if let Some(point) = nearest_point(ShapeRef { shape: solid.mesh(), ..shape }, center)
            && point.distance(center) > deepest.skin
        {
            let exit = body.in_front_of(
                placed.point(point),
                math::unit_or_any(placed.basis * (point - center)),
            );
            deepest
                .offer(BURIED, (key, None))
                .into_iter()
                .for_each(|obstacle| obstacle.add_exit(exit));
            return;
        }
    }
    let ends = body.ends.map(|end| placed.local_point(end));
    let region = Neighborhood { bounds: DAabb::between(ends[0], ends[1]), reach: body.radius };
    sub_shape::traverse(shape, &region, &mut |part| {
        let ends =
            part.placement.map_or(ends, |placement| ends.map(|end| placement.local_point(end)));
        let pair = Penetration { convex: part.convex, ends, radius: body.radius };
        if let Some(obstacle) = deepest.offer(pair.depth(), (key, part.index)) {
            let frame = placed.then(&part.transform());
            let mut add = |exit: HalfSpace| {
                obstacle.add_exit(HalfSpace { normal: frame.basis * exit.normal, ..exit })
            };
            match wanted {
                Wanted::All => pair.exits(&mut add),
                Wanted::Facing(shift) => {
                    pair.tangent(frame.local_vector(shift)).into_iter().for_each(add)
                }
                Wanted::Nothing => {}
            }
        }
        sub_shape::GO_ON
    });
}
