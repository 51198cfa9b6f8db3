//! Who is within a blast, and how much of each it reaches.

use alloc::vec::Vec;

use glam::{DVec3, Vec3};

use super::exposure::{Exposure, Probe, expose};
use super::occlusion::Occluder;
use super::target::{BodyPoint, Target};
use crate::base::error::Result;
use crate::base::{check, math};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::shape::primitive::Primitive;
use crate::geometry::transform::DTransform;
use crate::world::{Key, RayWorld, ShapeWorld, visit_kept};

/// Metres. A collider gets a point for each such length of it: one for a limb, four for a whole person.
const POINT_SPACING: f64 = 0.5;

/// The most points on one collider.
const MAX_POINTS: usize = 8;

/// Metres: a tall person. The rest of a body is looked for this far beyond the radius, or half the radius
/// if that is more, so that a hand at the rim does not count as all of it.
const BODY_SIZE: f64 = 2.5;

/// Someone within a blast's radius.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Caught<Who> {
    /// Who it is.
    pub who: Who,
    /// Metres from the centre to the nearest of them.
    pub distance: f32,
    /// How much of them it reaches: nothing, behind a wall.
    pub exposure: Exposure,
}

/// A kind of explosion, which finds each body in range once.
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
    bodies_shield: bool,
    /// Reused from call to call.
    limbs: Vec<Limb<Who>>,
}

/// A collider, as evenly spaced points along its length.
#[derive(Clone, Debug)]
struct Limb<Who> {
    who: Who,
    key: Key,
    distance: f32,
    first: BodyPoint,
    step: Vec3,
    count: u8,
}

impl<Who: Copy + Ord> Blast<Who> {
    /// A blast that reaches `radius` metres.
    ///
    /// # Errors
    /// If the radius is not valid.
    pub fn new(radius: f32) -> Result<Self> {
        check::amount("radius", radius).map(|()| Self {
            radius,
            bodies_shield: true,
            limbs: Vec::new(),
        })
    }

    /// The same blast, from which one body does not shield another.
    #[must_use]
    pub fn through_bodies(self) -> Self {
        Self { bodies_shield: false, ..self }
    }

    /// Replaces the contents of `caught` with everyone who has a collider within the radius of `center`,
    /// nearest first. `occluder` says whose each collider is, by [`Occluder::Body`]. Exposure is that of
    /// the whole body, by size, out to 2.5 m beyond the radius or half the radius if that is more.
    ///
    /// The centre may lie on a floor. If that is a sheet, use [`Hit::off_surface`](crate::Hit::off_surface),
    /// or the blast reaches both sides of it.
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
        let (radius, middle) = (f64::from(self.radius), center.as_dvec3());
        let reach = radius + BODY_SIZE.max(radius / 2.0);
        self.limbs.clear();
        visit_kept(
            world,
            DAabb::between(middle, middle).padded(reach).to_aabb(),
            &|_| true,
            |collider| {
                if let Occluder::Body(who) = occluder(collider.id) {
                    self.limbs.extend(Limb::of(
                        &collider,
                        who,
                        world.key(collider.id),
                        center,
                        reach,
                    ));
                }
            },
        );
        self.limbs.sort_unstable_by_key(|limb| (limb.who, limb.key));

        let bodies = self.limbs.chunk_by(|one, next| one.who == next.who);
        let bodies = bodies.filter(|limbs| limbs.iter().any(|limb| limb.distance <= self.radius));
        caught.clear();
        caught.extend(bodies.clone().map(|limbs| {
            let distance = limbs.iter().map(|limb| limb.distance).fold(f32::INFINITY, f32::min);
            Caught { who: limbs[0].who, distance, exposure: Exposure::default() }
        }));
        let limbs =
            bodies.enumerate().flat_map(|(body, limbs)| limbs.iter().map(move |limb| (body, limb)));
        let probes = limbs.flat_map(|(body, limb)| {
            (0..limb.count).map(move |index| {
                let position = limb.first.position + limb.step * f32::from(index);
                Probe {
                    body,
                    point: BodyPoint { position, ..limb.first },
                    source: center,
                    parties: [limb.who; 2],
                }
            })
        });
        self.finish(world, probes, &occluder, caught);
        Ok(())
    }

    /// As [`catch`](Self::catch), on any world, for the `targets` that have a point within the radius.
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
        let in_range = targets.iter().filter_map(|target| {
            let squared = target
                .points
                .iter()
                .map(|it| it.position.as_dvec3().distance_squared(center.as_dvec3()));
            let distance = math::sqrt(squared.fold(f64::INFINITY, f64::min)) as f32;
            (distance <= self.radius).then_some((target, distance))
        });
        caught.clear();
        caught.extend(in_range.clone().map(|(target, distance)| Caught {
            who: target.who,
            distance,
            exposure: Exposure::default(),
        }));
        let probes = in_range.enumerate().flat_map(|(body, (target, _))| {
            target.points.iter().map(move |&point| Probe {
                body,
                point,
                source: center,
                parties: [target.who; 2],
            })
        });
        self.finish(world, probes, &occluder, caught);
        Ok(())
    }

    fn finish<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        probes: impl Iterator<Item = Probe<Who, usize>>,
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
        caught: &mut [Caught<Who>],
    ) {
        let occluder =
            |id| if self.bodies_shield { occluder(id) } else { occluder(id).without_bodies() };
        expose(world, probes, &occluder, |body, exposure| caught[body].exposure = exposure);
        caught.sort_unstable_by_key(|it| (it.distance.to_bits(), it.who));
    }
}

impl<Who> Limb<Who> {
    /// `None` if the collider is not valid, or is farther than `radius` from `center`.
    #[inline]
    fn of<Id: Copy>(
        collider: &Collider<Id>,
        who: Who,
        key: Key,
        center: Vec3,
        radius: f64,
    ) -> Option<Self> {
        let pose = Some(collider.motion.end()).filter(|pose| check::pose(pose).is_ok())?;
        let (transform, from) = (DTransform::of(&pose), center.as_dvec3());
        let (distance, middle, axis, length, width);
        if let Some(Primitive::Capsule(ends, thickness)) = Primitive::of(collider.shape) {
            let ([a, b], thickness) =
                (ends.map(|end| transform.point(end.as_dvec3())), f64::from(thickness));
            distance = (a.lerp(b, math::nearest_along(a, b - a, from)).distance(from) - thickness)
                .max(0.0);
            (distance <= radius).then_some(())?;
            (middle, axis) = (a.midpoint(b), (b - a).normalize_or_zero());
            (length, width) = (a.distance(b) + 2.0 * thickness, 2.0 * thickness);
        } else {
            let nearest = collider.nearest_point(center)?.as_dvec3();
            distance = Some(nearest.distance(from)).filter(|&distance| distance <= radius)?;
            let bounds = collider.shape_ref().local_bounds()?;
            let size = bounds.max - bounds.min;
            (length, width) = (size.max_element(), (size.element_sum() - size.max_element()) * 0.5);
            // The middle of something vast, such as a half-space, says nothing of the part in range.
            (middle, axis) = if length <= MAX_POINTS as f64 * radius {
                (transform.point(bounds.center()), transform.basis.col(size.max_position()))
            } else {
                (nearest, DVec3::ZERO)
            };
        }
        let count = if axis == DVec3::ZERO {
            1
        } else {
            math::divisions(length / POINT_SPACING).min(MAX_POINTS)
        };
        let spacing = length / count as f64;
        let first = middle - axis * ((length - spacing) * 0.5);
        // A wire has no area, and must still count.
        let weight = ((spacing * width) as f32).clamp(f32::MIN_POSITIVE, f32::MAX);
        let (first, step) = (BodyPoint::new(first.as_vec3(), weight), (axis * spacing).as_vec3());
        Some(Self { who, key, distance: distance as f32, first, step, count: count as u8 })
    }
}
