//! The one rule for which of an owner's hitboxes a hit counts as.

use core::ops::Range;

use glam::DVec3;
use smallvec::SmallVec;

use super::hitbox::Hitbox;
use super::interval::with_clipper;
use super::ray_world::RayWorld;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::joint_at;
use crate::geometry::clip::{Clipper, Segment};
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::shape::primitive::Primitive;

/// How many of its own widths deep a hitbox may lie and still outrank, unless the game says otherwise.
const WIDTHS_DEEP: f64 = 2.0;

/// Metres. No hitbox is larger than this.
pub(crate) const LARGEST_HITBOX: f64 = 1e3;

/// Carries an attack on, between two distances from where it touched an owner, and gives its first
/// contact with what the filter accepts and the distance of that.
pub(crate) type Onward<'a, Id> =
    dyn FnMut(Range<f64>, &dyn Fn(Id) -> bool) -> Option<(Hit<Id>, f64)> + 'a;

/// An attack that has touched a hitbox, and is taken on with the world frozen at that instant.
pub(crate) struct Attack<'a, W: RayWorld + ?Sized> {
    pub world: &'a W,
    pub instant: f32,
    /// The unit direction in which it goes, as the hitbox sees it, and the most metres.
    pub way: DVec3,
    pub most: f64,
    /// Whose hitbox a collider is, to this attack.
    pub hitbox: &'a dyn Fn(W::Id) -> Option<Hitbox>,
}

impl<W: RayWorld + ?Sized> Attack<'_, W> {
    /// As [`counts_as`](Self::counts_as), for a ray that goes on from `start`.
    pub fn ray_counts_as(
        &self,
        first: Hit<W::Id>,
        start: DVec3,
        keep: &dyn Fn(W::Id) -> bool,
    ) -> Hit<W::Id> {
        self.counts_as(first, &mut |metres, only| {
            let [from, to] =
                [metres.start, metres.end].map(|metres| (start + self.way * metres).as_vec3());
            let hit =
                self.world.cast(&self.frozen(Ray::new(from, to)), &|id| only(id) && keep(id))?;
            Some((hit, metres.start + (metres.end - metres.start) * f64::from(hit.fraction)))
        })
    }

    /// `first`, with the id and part of the hitbox that it counts as.
    pub fn counts_as(&self, first: Hit<W::Id>, onward: &mut Onward<W::Id>) -> Hit<W::Id> {
        let (mut winner, mut start) = (first, 0.0);
        for _ in 0..MAX_DIVISIONS {
            let Some(higher) = self.higher(&winner, start, onward) else { break };
            (winner, start) = higher;
        }
        Hit { id: winner.id, part: winner.part, ..first }
    }

    /// The hitbox that outranks the one of `outer`, which was met `start` metres on, and its distance.
    fn higher(
        &self,
        outer: &Hit<W::Id>,
        start: f64,
        onward: &mut Onward<W::Id>,
    ) -> Option<(Hit<W::Id>, f64)> {
        let own = (self.hitbox)(outer.id)?;
        let end = self.most.min(start + self.length(outer));
        let mut too_deep = SmallVec::<[W::Id; 16]>::new();
        loop {
            let outranks = |id| {
                (self.hitbox)(id)
                    .is_some_and(|other| other.owner == own.owner && other.rank > own.rank)
                    && !too_deep.contains(&id)
            };
            let (next, at) = onward(start..end, &outranks).filter(|(next, _)| outranks(next.id))?;
            let depth = (self.hitbox)(next.id)?.depth();
            if at - start > depth.map_or_else(|| WIDTHS_DEEP * self.width(&next), f64::from) {
                too_deep.push(next.id);
                continue;
            }
            // Just past its surface, so that a head that is flush with its body is inside that.
            let point = next.point - next.normal * (2.0 * joint_at(next.point.as_dvec3()) as f32);
            let is_within =
                self.world.any_hit(&self.frozen(Ray::new(point, point)), &|id| id == outer.id);
            let is_foreign = |id| (self.hitbox)(id).is_none_or(|other| other.owner != own.owner);
            return (is_within && !is_covered(onward, start..at, &is_foreign))
                .then_some((next, at));
        }
    }

    fn frozen(&self, ray: Ray) -> Ray {
        ray.during(self.instant..self.instant)
    }

    /// The most metres that the attack can go within the hitbox of `hit`.
    fn length(&self, hit: &Hit<W::Id>) -> f64 {
        with_clipper(self.world, hit.id, |clipper| match half_extents(clipper) {
            Some(half) => 2.0 * half.length(),
            None => [self.way, -hit.normal.as_dvec3()]
                .map(|way| self.chord(clipper, hit, way))
                .into_iter()
                .sum(),
        })
    }

    /// A ball's or a capsule's diameter, or the middle one of any other shape's three sizes.
    fn width(&self, hit: &Hit<W::Id>) -> f64 {
        with_clipper(self.world, hit.id, |clipper| {
            if let Clipper::Exact(collider) = clipper
                && let Some(Primitive::Capsule(_, radius)) = Primitive::of(collider.shape)
            {
                return 2.0 * f64::from(radius);
            }
            match half_extents(clipper) {
                Some(half) => 2.0 * (half.element_sum() - half.min_element() - half.max_element()),
                None => self.chord(clipper, hit, -hit.normal.as_dvec3()),
            }
        })
    }

    /// How far a line from `hit` goes in its collider.
    fn chord(&self, clipper: &Clipper, hit: &Hit<W::Id>, way: DVec3) -> f64 {
        let point = hit.point.as_dvec3();
        clipper.depth(&Segment::frozen(point, way, -joint_at(point)..LARGEST_HITBOX, self.instant))
    }
}

fn half_extents(clipper: &Clipper) -> Option<DVec3> {
    let Clipper::Exact(collider) = clipper else { return None };
    Some(collider.shape_ref().local_bounds()?.half_extents().min(DVec3::splat(LARGEST_HITBOX)))
}

/// Whether something that `covers` begins in `stretch`. What the attack is in already, such as water,
/// hides nothing.
fn is_covered<Id: Copy + Eq>(
    onward: &mut Onward<Id>,
    stretch: Range<f64>,
    covers: &dyn Fn(Id) -> bool,
) -> bool {
    let mut around = SmallVec::<[Id; 8]>::new();
    loop {
        match onward(stretch.clone(), &|id| covers(id) && !around.contains(&id)) {
            Some((hit, at)) if at == stretch.start && !around.contains(&hit.id) => {
                around.push(hit.id)
            }
            found => return found.is_some(),
        }
    }
}

/// See [`RayWorld::cast_ranked`].
pub(super) fn cast_ranked<W: RayWorld + ?Sized>(
    world: &W,
    ray: &Ray,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Hit<W::Id>> {
    let ray = &world.plain_ray(ray, keep);
    let first = world.cast(ray, keep)?;
    let (share, instant) = (f64::from(first.fraction), ray.span.at(first.fraction.into()));
    if world.hitbox_at(first.id, instant).is_none() {
        return Some(first);
    }
    let start = ray.point(share);
    let motion = world.motion_of(first.id).filter(|motion| motion.is_valid());
    let drift =
        motion.map_or(DVec3::ZERO, |motion| motion.path(ray.span).at(share).velocity_at(start));
    let (way, length) = (ray.delta() - drift).normalize_and_length();
    let hitbox = &|id| world.hitbox_at(id, instant);
    Some(
        Attack { world, instant, way, most: length * (1.0 - share), hitbox }
            .ray_counts_as(first, start, keep),
    )
}
