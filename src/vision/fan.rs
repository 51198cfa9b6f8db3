//! The outline of what an eye sees, by a fan of rays.

use alloc::vec::Vec;

use glam::{DVec3, Vec3};

use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::base::tolerance::FLATNESS;
use crate::geometry::eye::Eye;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::{BATCH, RayWorld};

settings! {
    /// The shape and detail of a [`fan`].
    pub struct FanSettings {
        /// The angle to either side of forward, up to 180 degrees.
        half_angle: Angle = Angle::degrees(60.0),
        /// How far the fan reaches from the eye, in metres.
        range: f32 = 20.0,
        /// The number of evenly spaced rays, 2 or more. Something that fits between two of them can
        /// be missed.
        rays: usize = 48,
        /// How many times to bisect the gap between two rays, to locate an edge that lies between
        /// them.
        refinements: u32 = 6,
    }
}

impl FanSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::half_angle("half_angle", self.half_angle)
            .and(check::positive("range", self.range))?;
        check::that(self.rays >= 2, "rays", self.rays as f64, "2 or more")?;
        check::divisions(
            "rays, doubled for each refinement,",
            self.rays.saturating_mul(2usize.saturating_pow(self.refinements)),
        )
    }
}

/// Casts a fan of rays in the horizontal plane of `eye`, and replaces the contents of `outline`
/// with the boundary of the visible area, from left to right. To draw the area, make a triangle
/// from the eye and each two neighbouring points.
///
/// ```
/// use hitsense::vision::{self, FanSettings};
/// use hitsense::{Eye, Pose, SharedShape, Vec3};
///
/// let world = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(1.0, 1.0, 1.0))];
/// let mut outline = Vec::new();
/// vision::fan(&world, &Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), &FanSettings::default(), |_| true, &mut outline)?;
///
/// // Refinement finds the pillar's corner.
/// assert!(outline.iter().any(|point| point.distance(Vec3::new(4.0, 0.0, 1.0)) < 0.01));
/// # Ok::<(), hitsense::Error>(())
/// ```
///
/// # Errors
/// If the eye or a setting is not valid.
pub fn fan<W: RayWorld + ?Sized>(
    world: &W,
    eye: &Eye,
    settings: &FanSettings,
    keep: impl Fn(W::Id) -> bool,
    outline: &mut Vec<Vec3>,
) -> Result<()> {
    let transform = settings.validate().and(eye.transform())?;
    // Spokes are numbered from the left, with refinements between the whole numbers.
    let ray = |spoke: f64| {
        let (sine, cosine) = libm::sincos(
            settings.half_angle.wide() * (2.0 * spoke / (settings.rays - 1) as f64 - 1.0),
        );
        Ray::new(
            eye.position,
            transform.point(DVec3::new(cosine, sine, 0.0) * f64::from(settings.range)).as_vec3(),
        )
    };
    let cast = |number: f64| {
        let ray = ray(number);
        Spoke { number, end: ray.to, hit: world.cast(&ray, &keep) }
    };
    outline.clear();
    let mut last = None;
    for first in (0..settings.rays).step_by(BATCH) {
        let rays: smallvec::SmallVec<[Ray; BATCH]> =
            (first..settings.rays).take(BATCH).map(|spoke| ray(spoke as f64)).collect();
        let mut hits = [None; BATCH];
        world.cast_batch(&rays, &|_, id| keep(id), &mut hits);
        for (index, (ray, hit)) in rays.iter().zip(hits).enumerate() {
            let spoke = Spoke { number: (first + index) as f64, end: ray.to, hit };
            if let Some(last) = &last {
                refine(last, &spoke, settings.refinements, &cast, outline);
            }
            outline.push(spoke.point());
            last = Some(spoke);
        }
    }
    Ok(())
}

struct Spoke<Id> {
    number: f64,
    end: Vec3,
    hit: Option<Hit<Id>>,
}

impl<Id> Spoke<Id> {
    fn point(&self) -> Vec3 {
        self.hit.as_ref().map_or(self.end, |hit| hit.point)
    }
}

/// Appends points between two spokes, by bisection, for as long as they disagree.
fn refine<Id: Eq>(
    left: &Spoke<Id>,
    right: &Spoke<Id>,
    depth: u32,
    cast: &impl Fn(f64) -> Spoke<Id>,
    outline: &mut Vec<Vec3>,
) {
    let agree = match (&left.hit, &right.hit) {
        (None, None) => true,
        (Some(one), Some(other)) => {
            let across = other.point - one.point;
            one.id == other.id
                && across.dot(one.normal).abs().max(across.dot(other.normal).abs()) <= FLATNESS
        }
        _ => false,
    };
    if depth > 0 && !agree {
        let middle = cast((left.number + right.number) * 0.5);
        refine(left, &middle, depth - 1, cast, outline);
        outline.push(middle.point());
        refine(&middle, right, depth - 1, cast, outline);
    }
}
