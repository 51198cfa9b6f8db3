//! Who is within a blast, and how much of each it reaches.

mod bodies;
mod outline;
mod shortlist;

use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use self::bodies::Bodies;
use self::shortlist::Shortlist;
use super::exposure::Exposure;
use super::occlusion::Occluder;
use super::sides::unburied;
use super::source::Source;
use super::target::Target;
use crate::base::error::Result;
use crate::base::tolerance::longest_standoff;
use crate::base::{check, math};
use crate::geometry::aabb::DAabb;
use crate::geometry::ray::Ray;
use crate::geometry::ray::leaving::surfaces_at;
use crate::world::{RayWorld, ShapeWorld};

/// Metres: about a grenade's fireball. It clears a kerb or a stair, and not a wall that one can crouch behind.
const SIZE: f32 = 0.5;

/// From this many bodies in one place, it pays to list what else is around them.
const LARGE_HEAP: usize = 4;

/// Finding every body around a blast's centre would cost as the square of their number. A centre that is inside this
/// many is in a heap, and then no body shelters anybody.
const MOST_HOSTS: usize = 4;

/// Someone or something within a blast's radius.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Caught<Who> {
    /// Who it is.
    pub who: Who,
    /// The distance in metres from the blast's centre to the nearest point of the body.
    pub distance: f32,
    /// How much of the body the blast reaches. The share is zero for a body that is wholly behind a
    /// wall.
    pub exposure: Exposure,
    /// The unit direction in which to push the body. It points from the blast's centre toward the
    /// exposed part of the body, or toward the whole body if no part is exposed. It is zero if the
    /// body is centred exactly on the blast.
    #[doc(alias("AddExplosionForce", "AddRadialImpulse", "knockback"))]
    pub direction: Vec3,
}

/// A kind of explosion. It lists each body in range once, with how exposed that body is.
///
/// ```
/// use hitsense::vision::{Blast, Occluder};
/// use hitsense::{Pose, Scene, SharedShape, Vec3};
///
/// let mut scene = Scene::new();
/// scene.insert(SharedShape::halfspace(Vec3::Y), Pose::IDENTITY, Occluder::Opaque)?;
/// scene.insert(SharedShape::capsule_y(0.5, 0.25), Pose::translation(3.0, 0.75, 0.0), Occluder::Body("orc"))?;
/// scene.insert(SharedShape::ball(0.15), Pose::translation(3.0, 1.65, 0.0), Occluder::Body("orc"))?;
///
/// let (mut grenade, mut caught) = (Blast::new(5.0)?, Vec::new());
/// grenade.catch(&scene, Vec3::ZERO, |id| *scene.data(id).unwrap(), &mut caught)?;
/// assert_eq!((caught.len(), caught[0].who, caught[0].exposure.share), (1, "orc", 1.0));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("ApplyRadialDamage", "explosion", "splash"))]
#[derive(Clone, Debug)]
pub struct Blast<Who> {
    radius: f32,
    size: f32,
    bodies_shield: bool,
    bodies: Bodies<Who>,
}

impl<Who: Copy + Ord> Blast<Who> {
    /// A blast that reaches `radius` metres.
    ///
    /// # Errors
    /// If the radius is not valid.
    pub fn new(radius: f32) -> Result<Self> {
        check::amount("radius", radius).map(|()| Self {
            radius,
            size: SIZE.min(radius),
            bodies_shield: true,
            bodies: Bodies::new(),
        })
    }

    /// The same blast, with a fireball of this radius in metres. The default is 0.5, or the blast's
    /// radius if that is less. The blast starts from the whole fireball, which never goes through a
    /// surface, so it reaches over a kerb next to its centre. With 0, the blast starts from a
    /// point.
    ///
    /// # Errors
    /// If the size is not valid.
    pub fn size(self, size: f32) -> Result<Self> {
        check::amount("size", size).map(|()| Self { size, ..self })
    }

    /// The same blast, except that one body does not shield another. Props still give shelter.
    #[must_use]
    pub fn through_bodies(self) -> Self {
        Self { bodies_shield: false, ..self }
    }

    /// Replaces the contents of `caught` with everyone who has a collider within the blast's radius
    /// of `center`, nearest first. `occluder` names each collider's owner, with [`Occluder::Body`]
    /// or [`Occluder::Prop`].
    ///
    /// A body's exposure is the fraction of its whole silhouette that is visible from the centre.
    /// Bodies that overlap, as on a spawn point, do not shield each other.
    ///
    /// If `center` is a projectile's position or a hit's [`off_surface`](crate::Hit::off_surface),
    /// the blast stays on that side of every sheet (a surface with no thickness). The centre may
    /// also lie on the surface of a solid. A body or a prop that it is inside shelters nobody.
    ///
    /// The blast sees the world as the step ends. If the centre is from an event earlier in the
    /// step, [`carry`](RayWorld::carry) it to the end, so that it stays on its side of a thin wall
    /// that moves.
    ///
    /// # Errors
    /// If the centre is not valid.
    pub fn catch<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        center: Vec3,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
        caught: &mut Vec<Caught<Who>>,
    ) -> Result<()> {
        check::point("center", center)?;
        let center = unburied(world, center, &occluder);
        self.bodies.gather(world, (center, self.radius), &occluder);
        let (bodies, middle) = (&self.bodies, center.as_dvec3());
        caught.clear();
        caught.extend(
            bodies.all.iter().map(|it| Caught::new(it.who, it.distance, it.middle() - middle)),
        );
        if caught.is_empty() {
            return Ok(());
        }

        // To the rays, a heap is one body.
        let heap_of = |who| bodies.find(who).map(|body| body.heap);
        let (hosts, whose) = (hosts(world, center, &occluder), occluder);
        let occluder = &|id| self.shielding(whose(id), &hosts).map(heap_of);
        let source = Source::new(world, (center, self.size), occluder);
        let points = |&place: &usize| {
            let body = &bodies.all[place];
            bodies.outline(body).map(move |point| (place, Some(body.heap), point))
        };
        let mut found = |place: usize, exposure, push| caught[place].reach(exposure, push);
        let heaps =
            bodies.by_heap.chunk_by(|&one, &next| bodies.all[one].heap == bodies.all[next].heap);
        let apart = heaps.clone().filter(|heap| heap.len() < LARGE_HEAP);
        source.expose(world, apart.flatten().flat_map(points), occluder, &mut found);
        let fireball = DAabb::between(middle, middle).padded(self.size.into());
        for heap in heaps.filter(|heap| heap.len() >= LARGE_HEAP) {
            let bounds =
                heap.iter().fold(fireball, |all, &place| all.merged(&bodies.all[place].bounds));
            let own = [Some(bodies.all[heap[0]].heap); 2];
            // What is ignored as a whole may have parts that are not, so only bodies are left out.
            let matters = |id| match whose(id).owner() {
                Some(_) => !occluder(id).is_ignored(&own),
                None => true,
            };
            let points = heap.iter().flat_map(points);
            match Shortlist::of(world, &bounds.padded(longest_standoff(middle)), &matters) {
                Some(world) => source.expose(&world, points, occluder, &mut found),
                None => source.expose(world, points, occluder, &mut found),
            }
        }
        sort(caught);
        Ok(())
    }

    /// Like [`catch`](Self::catch), but works on any world, because `targets` lists the bodies and
    /// their sample points. A target is caught if any of its points is within the radius.
    ///
    /// # Errors
    /// If the centre or a target is not valid, or there are too many targets.
    pub fn catch_targets<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        center: Vec3,
        targets: &[Target<Who>],
        occluder: impl Fn(W::Id) -> Occluder<Who>,
        caught: &mut Vec<Caught<Who>>,
    ) -> Result<()> {
        check::point("center", center)?;
        check::capacity("the number of targets", targets.len())?;
        targets.iter().try_for_each(Target::validate)?;
        let center = unburied(world, center, &occluder);
        let in_range = targets.iter().filter_map(|target| {
            let squared = target
                .points
                .iter()
                .map(|it| it.position.as_dvec3().distance_squared(center.as_dvec3()));
            let distance = math::sqrt(squared.fold(f64::INFINITY, f64::min)) as f32;
            (distance <= self.radius).then_some((target, distance))
        });
        caught.clear();
        caught.extend(in_range.clone().map(|(target, distance)| {
            let offsets = target.points.iter().map(|it| it.position.as_dvec3() - center.as_dvec3());
            Caught::new(target.who, distance, offsets.sum())
        }));
        if caught.is_empty() {
            return Ok(());
        }
        let points = in_range.enumerate().flat_map(|(place, (target, _))| {
            target.points.iter().map(move |&point| (place, target.who, point))
        });
        let hosts = hosts(world, center, &occluder);
        let occluder = &|id| self.shielding(occluder(id), &hosts);
        let found = |place: usize, exposure, push| caught[place].reach(exposure, push);
        Source::new(world, (center, self.size), occluder).expose(world, points, occluder, found);
        sort(caught);
        Ok(())
    }

    fn shielding(&self, occluder: Occluder<Who>, hosts: &[Who]) -> Occluder<Who> {
        match occluder.owner() {
            Some(who) if hosts.contains(&who) => Occluder::Passes(1.0),
            _ if self.bodies_shield && hosts.len() < MOST_HOSTS => occluder,
            _ => occluder.without_bodies(),
        }
    }
}

/// The bodies and props that `center` is inside, such as an exploding barrel. They shelter nobody.
fn hosts<W: RayWorld + ?Sized, Who: Copy + Eq>(
    world: &W,
    center: Vec3,
    occluder: &impl Fn(W::Id) -> Occluder<Who>,
) -> SmallVec<[Who; MOST_HOSTS]> {
    let mut hosts = SmallVec::new();
    while hosts.len() < MOST_HOSTS {
        let is_host = |id| occluder(id).owner().is_some_and(|who| !hosts.contains(&who));
        let Some(hit) = world.cast(&Ray::new(center, center), &is_host) else { break };
        // A centre that only lies on a surface counts as outside.
        if !surfaces_at(center.into(), 1.0, &|ray| world.cast(ray, &is_host)).is_empty() {
            break;
        }
        let Some(who) = occluder(hit.id).owner() else { break };
        hosts.push(who);
    }
    hosts
}

fn sort<Who: Copy + Ord>(caught: &mut [Caught<Who>]) {
    caught.sort_unstable_by_key(|it| (it.distance.to_bits(), it.who));
}

impl<Who> Caught<Who> {
    fn new(who: Who, distance: f32, toward: DVec3) -> Self {
        let direction = toward.normalize_or_zero().as_vec3();
        Self { who, distance, exposure: Exposure::default(), direction }
    }

    fn reach(&mut self, exposure: Exposure, push: DVec3) {
        self.exposure = exposure;
        self.direction = push.try_normalize().map_or(self.direction, |push| push.as_vec3());
    }
}
