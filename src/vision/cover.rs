//! Ranks places by how well they hide a body from several threats.

use alloc::vec::Vec;
use core::cell::Cell;

use glam::Vec3;
use parry3d::shape::Capsule;

use self::sealed::Body;
use super::exposure::{Exposures, Probe};
use super::occlusion::{Occluder, trace};
use super::target::{BodyPoint, Target};
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::ray::Ray;
use crate::geometry::shape::convex::validate_capsule;
use crate::world::{RayWorld, ShapeWorld};

/// A body fits a place if a push of this share of its radius frees it. A capsule whose foot is on a slope of 45
/// degrees needs 0.29.
const LEEWAY: f32 = 1.0 / 3.0;

/// The body that [`rank_cover`] tries to hide. It is a [`Target`], or a pair of a target and the
/// [`Capsule`] that it needs room for. The points and the capsule are relative to the place that is
/// tested. The pair works only with a [`ShapeWorld`]. Other crates cannot implement this trait.
pub trait Hider<W: RayWorld + ?Sized, Who>: Body<W, Who> {}

impl<W: RayWorld + ?Sized, Who, B: Body<W, Who>> Hider<W, Who> for B {}

mod sealed {
    use super::{RayWorld, Result, Target, Vec3};

    pub trait Body<W: RayWorld + ?Sized, Who> {
        /// The points that must be hidden. It is an error if the rest of the body is not valid.
        fn target(&self) -> Result<Target<'_, Who>>;

        /// Whether there is room at `place`, among the colliders that `is_solid` accepts.
        fn fits(&self, world: &W, place: Vec3, is_solid: &dyn Fn(W::Id) -> bool) -> bool;
    }
}

impl<W: RayWorld + ?Sized, Who: Copy> Body<W, Who> for Target<'_, Who> {
    fn target(&self) -> Result<Target<'_, Who>> {
        Ok(*self)
    }

    fn fits(&self, _: &W, _: Vec3, _: &dyn Fn(W::Id) -> bool) -> bool {
        true
    }
}

impl<W: ShapeWorld + ?Sized, Who: Copy> Body<W, Who> for (Target<'_, Who>, Capsule) {
    fn target(&self) -> Result<Target<'_, Who>> {
        validate_capsule(&self.1).map(|()| self.0)
    }

    fn fits(&self, world: &W, place: Vec3, is_solid: &dyn Fn(W::Id) -> bool) -> bool {
        let Capsule { segment, radius } = self.1;
        let body = Capsule::new(place + segment.a, place + segment.b, radius);
        world.push_out(&body, LEEWAY * radius, is_solid).is_some()
    }
}

impl<W: RayWorld + ?Sized, Who, H: Body<W, Who>> Body<W, Who> for &H {
    fn target(&self) -> Result<Target<'_, Who>> {
        H::target(self)
    }

    fn fits(&self, world: &W, place: Vec3, is_solid: &dyn Fn(W::Id) -> bool) -> bool {
        H::fits(self, world, place, is_solid)
    }
}

/// A place that fire may come from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threat<Who> {
    /// Who the threat is. Their own body gives no cover from them.
    pub who: Who,
    /// The position of their eye or muzzle.
    pub position: Vec3,
    /// How much this threat matters. It is zero or more, and only the ratios between threats count.
    pub weight: f32,
}

impl<Who> Threat<Who> {
    /// A threat with this weight.
    pub const fn new(who: Who, position: Vec3, weight: f32) -> Self {
        Self { who, position, weight }
    }
}

/// How good a place is to hide in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cover {
    /// The place's index in the list that was given.
    pub index: usize,
    /// The fraction of the body that is [exposed](super::Exposure), as a weighted average over the
    /// threats.
    pub exposure: f32,
    /// The largest fraction of the body that is exposed to any one threat.
    pub worst: f32,
}

/// Ranks `places` by how well they hide `body` from `threats`, with one batch of rays. Replaces the
/// contents of `ranked` with the places, least exposed first. Places that tie keep their order, so
/// list the nearest first.
///
/// The points of `body` are offsets from a place. A place where all of them would be inside a solid
/// counts as fully exposed.
///
/// To leave out the places where the body does not fit, pass `&(target, capsule)` as the `body`.
/// The capsule fits if a [push](ShapeWorld::push_out) of up to a third of its radius frees it from
/// every opaque collider and prop.
///
/// ```
/// use hitsense::vision::{self, BodyPoint, Occluder, Target, Threat};
/// use hitsense::{Pose, SharedShape, Vec3};
///
/// let sandbags = [(Pose::translation(9.0, 0.5, 0.0), SharedShape::cuboid(0.2, 0.5, 1.0))];
/// let crouching = [0.3, 0.8].map(|y| BodyPoint::new(Vec3::Y * y, 1.0));
/// let (places, sniper) = ([Vec3::new(10.0, 0.0, 3.0), Vec3::X * 10.0], Threat::new("sniper", Vec3::Y, 1.0));
///
/// let mut ranked = Vec::new();
/// vision::rank_cover(&sandbags, &Target::new("scout", &crouching), &places, &[sniper], |_| Occluder::Opaque, &mut ranked)?;
/// assert!(ranked.iter().map(|cover| (cover.index, cover.exposure)).eq([(1, 0.0), (0, 1.0)]));
/// # Ok::<(), hitsense::Error>(())
/// ```
///
/// # Errors
/// If the body, a place or a threat is not valid, or places and threats make more pairs than the
/// [limit](crate::limits::MAX_PAIRS).
#[doc(alias("EQS", "UEnvQueryTest_Trace"))]
pub fn rank_cover<W: RayWorld + ?Sized, Who: Copy + Eq>(
    world: &W,
    body: &impl Hider<W, Who>,
    places: &[Vec3],
    threats: &[Threat<Who>],
    occluder: impl Fn(W::Id) -> Occluder<Who>,
    ranked: &mut Vec<Cover>,
) -> Result<()> {
    check::pairs_of(
        "the number of places times threats",
        places.len().saturating_mul(threats.len()),
    )?;
    let (hider, body) = (body, &body.target()?);
    body.validate().and(check::points("a place", places))?;
    for threat in threats {
        check::point("a threat's position", threat.position)
            .and(check::amount("weight", threat.weight))?;
    }
    let total: f64 = threats.iter().map(|threat| f64::from(threat.weight)).sum();
    ranked.clear();
    let is_solid = &|id| match occluder(id) {
        Occluder::Prop(who) => who != body.who,
        other => other == Occluder::Opaque,
    };
    let roomy = (0..places.len()).filter(|&index| hider.fits(world, places[index], is_solid));
    ranked.extend(roomy.map(|index| Cover { index, exposure: 0.0, worst: 0.0 }));

    // One pass reads each place's index while another writes its exposure.
    let covers = Cell::from_mut(&mut ranked[..]).as_slice_of_cells();
    let pairs =
        (0..covers.len()).flat_map(|place| (0..threats.len()).map(move |threat| (place, threat)));
    let probes = pairs.flat_map(|(place, threat)| {
        let Threat { who, position: source, .. } = threats[threat];
        let feet = places[covers[place].get().index];
        body.points.iter().map(move |point| Probe {
            body: (place, threat),
            point: BodyPoint { position: feet + point.position, ..*point },
            source,
            parties: [body.who, who],
        })
    });
    let mut sum = 0.0;
    let mut exposures = Exposures::new(|(place, threat): (usize, usize), exposure, _| {
        let weighted = f64::from(threats[threat].weight) * f64::from(exposure.share);
        sum = if threat == 0 { weighted } else { sum + weighted };
        let mut cover = covers[place].get();
        cover.exposure = if total > 0.0 { (sum / total) as f32 } else { 0.0 };
        cover.worst = cover.worst.max(exposure.share);
        covers[place].set(cover);
    });
    let lines = probes.map(|probe| (probe.line(), probe));
    trace(world, lines, &occluder, |probe, clarity| exposures.add(&probe, clarity));
    exposures.finish();
    // No line gets into a wall, but nobody can stand there either.
    for cover in ranked.iter_mut().filter(|cover| cover.worst == 0.0 && !body.points.is_empty()) {
        let mut points = body.points.iter().map(|point| places[cover.index] + point.position);
        if points.all(|point| world.any_hit(&Ray::new(point, point), is_solid)) {
            (cover.exposure, cover.worst) = (1.0, 1.0);
        }
    }
    ranked.sort_unstable_by_key(|cover| (cover.exposure.abs().to_bits(), cover.index));
    Ok(())
}
