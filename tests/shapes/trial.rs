//! Runs a property on shapes of every kind, near the origin and far from it.

use hitsense::parry3d::shape::Shape;
use hitsense::{Collider, Hit, Pose, Quat, Ray, SharedShape, Vec3};
use oracle::{DVec3, Kind, Model};
use proptest::arbitrary::Arbitrary;
use proptest::strategy::{BoxedStrategy, Strategy};
use std::fmt::Debug;
use std::ops::ControlFlow;
use support::any::ShapeDesc;
use support::property::Cases;
use support::{any, arbitrary, for_all};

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

impl Site {
    fn pose(self) -> BoxedStrategy<Pose> {
        (any::sometimes(0.2, Quat::IDENTITY, any::rotation()), any::point(2.0), any::direction())
            .prop_map(move |(rotation, place, outward)| {
                Pose::from_parts(place + outward * self.distance, rotation)
            })
            .boxed()
    }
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
#[derive(Clone)]
pub struct Subject {
    pub tested: SharedShape,
    pub plain: SharedShape,
}

impl From<SharedShape> for Subject {
    fn from(shape: SharedShape) -> Self {
        Self { tested: shape.clone(), plain: shape }
    }
}

arbitrary! {
    /// A ray through a shape's box. Some start or end inside it, and some are very long.
    pub struct Aim {
        place: Vec3 = nearby(),
        direction: Vec3 = any::direction(),
        /// How far it reaches each way: 0 is a centimetre and 1 the longest, on a log scale.
        reaches: [f32; 2] = [any::unit(), any::unit()],
    }
}

/// A place for [`Trial::point_at`] that is in the shape's box, or a little outside it.
pub fn nearby() -> any::Drawn<Vec3> {
    any::point(0.55)
}

/// A check of one shape, with the rest of its input.
pub type Property<Input> = fn(&Trial, Input) -> Outcome;

#[derive(Clone)]
pub struct Trial {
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

    /// The world point that is `place` from the middle of the shape's box, in sizes of that box.
    pub fn point_at(&self, place: Vec3) -> Vec3 {
        let bounds = self.subject.plain.compute_local_aabb();
        let [low, high] = [bounds.mins, bounds.maxs].map(|end| end.map(|at| at.clamp(-2.0, 2.0)));
        self.pose * (low.midpoint(high) + (high - low) * place)
    }

    pub fn ray(&self, aim: &Aim, longest: f32) -> Ray {
        let (target, direction) = (self.point_at(aim.place), aim.direction);
        let [before, beyond] = aim.reaches.map(|reach| 0.01 * (longest / 0.01).powf(reach));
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

/// What is drawn to make a [`Subject`].
pub trait Describe: Debug {
    fn subject(&self) -> Subject;
}

impl Describe for ShapeDesc {
    fn subject(&self) -> Subject {
        self.build().into()
    }
}

pub fn run_every_kind<I: Arbitrary + 'static>(site: Site, count: usize, property: Property<I>) {
    run(site, count, Kind::ALL.map(any::shape_of), property);
}

/// Runs `count` trials on each of `kinds`.
pub fn run<D: Describe + 'static, I: Arbitrary + 'static>(
    site: Site,
    count: usize,
    kinds: impl IntoIterator<Item = BoxedStrategy<D>>,
    property: Property<I>,
) {
    let (mut trials, mut contacts) = (0, 0);
    for (kind, number) in kinds.into_iter().zip(0..) {
        let cases = Cases { count, seed: (site.distance as u64) << 8 | number };
        for_all!(cases, [input = any::of::<I>().boxed(), pose = site.pose(), shape = kind], {
            let subject = shape.subject();
            let model = Model::new(&*subject.plain);
            let trial = Trial { subject, pose, model, tolerance: site.tolerance };
            let contact = property(&trial, input).unwrap_or_else(|fault| panic!("{fault}"));
            (trials, contacts) = (trials + 1, contacts + usize::from(contact));
        });
    }
    assert!(contacts * 10 >= trials, "only {contacts} trials made a contact");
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
