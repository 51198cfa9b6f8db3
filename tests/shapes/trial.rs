//! Runs a property on seeded random shapes, and reports the failures of every kind at once.

use hitsense::parry3d::shape::Shape;
use hitsense::{Collider, Hit, Pose, Ray, SharedShape, Vec3};
use oracle::{DVec3, Kind, Model, Random};
use std::ops::ControlFlow;
use support::scale::scaled;

/// Metres. The promised accuracy up to a kilometre from the origin.
pub const MILLIMETRE: f32 = 1e-3;
/// A few roundings of the `f32` components of a unit vector.
pub const UNIT_ROUNDING: f32 = 1e-5;

/// How far from the origin a trial runs, and the accuracy promised there, both in metres.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    distance: f32,
    tolerance: f64,
}

pub const ORIGIN: Site = Site { distance: 0.0, tolerance: 1e-3 };
pub const ONE_KILOMETRE: Site = Site { distance: 1e3, tolerance: 1e-3 };
pub const TEN_KILOMETRES: Site = Site { distance: 1e4, tolerance: 1e-2 };

/// Whether the trial made a contact that could be checked, or what was wrong.
pub type Outcome = Result<bool, String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use ensure;

/// Declares a test of a property on every kind of shape at each site.
macro_rules! at_every_site {
    ($name:ident, $property:expr, $count:expr) => {
        mod $name {
            use super::*;
            use crate::shapes::trial::{ONE_KILOMETRE, ORIGIN, TEN_KILOMETRES, run_every_kind};

            #[test]
            fn near_the_origin() {
                run_every_kind(ORIGIN, 2 * $count, $property);
            }

            #[test]
            fn one_kilometre_out() {
                run_every_kind(ONE_KILOMETRE, $count, $property);
            }

            #[test]
            fn ten_kilometres_out() {
                run_every_kind(TEN_KILOMETRES, $count, $property);
            }
        }
    };
}
pub(crate) use at_every_site;

/// A shape to test, and the same points as a shape that the oracle can read.
pub struct Subject {
    pub tested: SharedShape,
    pub plain: SharedShape,
}

impl From<SharedShape> for Subject {
    fn from(shape: SharedShape) -> Self {
        Self { tested: shape.clone(), plain: shape }
    }
}

pub struct Trial {
    pub random: Random,
    /// Counts the trials on one kind of shape.
    pub index: usize,
    pub subject: Subject,
    pub pose: Pose,
    /// The shape in its own space.
    pub model: Model,
    pub tolerance: f64,
}

impl Trial {
    pub fn collider(&self) -> Collider<'_> {
        Collider::new(&*self.subject.tested, self.pose)
    }

    /// A world point in the shape's box, or a little outside it.
    pub fn point_nearby(&mut self) -> Vec3 {
        let bounds = self.subject.plain.compute_local_aabb();
        let [low, high] = [bounds.mins, bounds.maxs].map(|end| end.map(|at| at.clamp(-2.0, 2.0)));
        self.pose * (low.midpoint(high) + (high - low) * self.random.point(0.55))
    }

    /// A ray through the shape's box. Some start or end inside it, and some are very long.
    pub fn ray(&mut self, longest: f32) -> Ray {
        let (target, direction) = (self.point_nearby(), self.random.unit_vector());
        let [before, beyond] = [(); 2].map(|()| self.random.scale(0.01, longest));
        Ray::new(target - direction * before, target + direction * beyond)
    }

    /// Checks that a hit lies on the part that it names, and that its normal points straight out
    /// of that part. `placed` is the model where it was at the moment of the hit.
    pub fn check_surface(&self, placed: &Model, hit: &Hit) -> Outcome {
        let (point, normal) = (hit.point.as_dvec3(), hit.normal.as_dvec3());
        let part = oracle_part(&*self.subject.plain, hit)?;
        let gap = placed.part_distance(part, point);
        ensure!(gap.abs() <= self.tolerance, "{gap} off its part: {hit:?}");
        // Only along a true normal does the distance from a convex part grow at full rate. This
        // holds at edges and corners too, where there are many true normals.
        let gain = placed.part_distance(part, point + normal) - gap;
        ensure!(gain >= 1.0 - 2.0 * self.tolerance, "a metre out gains {gain}: {hit:?}");
        Ok(true)
    }
}

/// The oracle's number for the part that a hit names.
fn oracle_part(shape: &dyn Shape, hit: &Hit) -> Result<u32, String> {
    let has_parts = shape.as_composite_shape().is_some()
        || shape.as_heightfield().is_some()
        || shape.as_voxels().is_some();
    ensure!(hit.part.is_some() == has_parts, "has parts is {has_parts}: {hit:?}");
    let part = hit.part.unwrap_or(0);
    let Some(voxels) = shape.as_voxels() else { return Ok(part) };
    let mut filled = voxels.voxels().filter(|voxel| !voxel.state.is_empty());
    let place = filled.position(|voxel| voxel.linear_id.flat_id() == part as usize);
    place.map(|place| place as u32).ok_or(format!("no such voxel: {hit:?}"))
}

pub fn run_every_kind(site: Site, count: usize, property: fn(&mut Trial) -> Outcome) {
    run(site, count, &Kind::ALL, |kind, random| random.shape(*kind).into(), property);
}

/// Runs `count` trials on each of `kinds`.
pub fn run<K: std::fmt::Debug>(
    site: Site,
    count: usize,
    kinds: &[K],
    make: impl Fn(&K, &mut Random) -> Subject,
    property: fn(&mut Trial) -> Outcome,
) {
    let (count, mut contacts, mut report) = (scaled(count), 0, String::new());
    for (kind, number) in kinds.iter().zip(0u64..) {
        let mut failures = Vec::new();
        for index in 0..count {
            let mut random =
                Random::new((site.distance as u64) << 40 | number << 32 | index as u64);
            let subject = make(kind, &mut random);
            let mut pose = random.pose(2.0);
            pose.translation += random.unit_vector() * site.distance;
            if random.chance(0.2) {
                pose.rotation = hitsense::Quat::IDENTITY;
            }
            let model = Model::new(&*subject.plain);
            let mut trial =
                Trial { random, index, subject, pose, model, tolerance: site.tolerance };
            match property(&mut trial) {
                Ok(contact) => contacts += usize::from(contact),
                Err(fault) => {
                    let shape = format!("{:?}", trial.subject.plain.as_typed_shape());
                    failures.push(format!("trial {index}: {fault}\n  {pose:?}\n  {shape:.300}"));
                }
            }
        }
        if let Some(first) = failures.first() {
            report += &format!("{kind:?} fails {} of {count}, {first}\n", failures.len());
        }
    }
    assert!(report.is_empty(), "{report}");
    assert!(contacts * 10 >= count * kinds.len(), "only {contacts} trials made a contact");
}

pub fn ends(ray: &Ray) -> [DVec3; 2] {
    [ray.from.as_dvec3(), ray.to.as_dvec3()]
}

pub fn all_hits(collider: &Collider, ray: &Ray) -> Vec<Hit> {
    let mut hits = Vec::new();
    collider.each_hit(ray, |hit| {
        hits.push(hit);
        ControlFlow::Continue(())
    });
    hits
}

pub fn ray(from: [f32; 3], to: [f32; 3]) -> Ray {
    Ray::new(from.into(), to.into())
}

pub fn at_origin(shape: &SharedShape) -> Collider<'_> {
    Collider::new(&**shape, Pose::IDENTITY)
}

/// Asserts that a hit comes at `fraction` of a path `length` long, within a millimetre of travel.
#[track_caller]
pub fn assert_hit_at(hit: Option<Hit>, fraction: f32, length: f32) -> Hit {
    let hit = hit.expect("a hit");
    assert!((hit.fraction - fraction).abs() * length <= MILLIMETRE, "not at {fraction}: {hit:?}");
    hit
}
