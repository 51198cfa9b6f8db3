//! Random points on what a viewpoint sees of a collider, uniform by solid angle.

use core::f64::consts::TAU;

use glam::{DMat3, DVec3, Vec3};
use parry3d::shape::Shape;

use super::surface::MAX_DRAWS;
use crate::base::limits::MAX_COORDINATE;
use crate::base::{check, math};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::geometry::ray::local_ray::{self, LocalRay};
use crate::geometry::shape::bounds::local_bounds;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::transform::DTransform;

/// A random point on the side of `collider` that is visible from `viewpoint`, with the collider at
/// its end pose. The points are uniform by solid angle, like the hits of rays that are cast from
/// `viewpoint` in random directions. Other colliders are not considered, and the hit's `fraction`
/// has no meaning.
///
/// Returns `None` if the viewpoint is inside the collider, if either is not valid, or if the
/// collider is unbounded. It may also return `None` if the collider fills less than a thousandth of
/// its bounding box as seen from the viewpoint, as a segment or two distant specks do.
///
/// ```
/// use hitsense::{Collider, Pose, Vec3, aim, parry3d::shape::Ball};
///
/// let (ball, mut random) = (Ball::new(1.0), fastrand::Rng::with_seed(1));
/// let hit = aim::visible_point(&Collider::new(&ball, Pose::IDENTITY), Vec3::X * 9.0, || random.f32()).unwrap();
/// assert!(hit.point.x > 0.0 && (hit.point.length() - 1.0).abs() < 1e-5);
/// ```
pub fn visible_point<Id: Copy>(
    collider: &Collider<Id>,
    viewpoint: Vec3,
    mut random: impl FnMut() -> f32,
) -> Option<Hit<Id>> {
    draw(collider, viewpoint, MAX_DRAWS, &mut random)
}

/// Rejection sampling, with at most `draws` tries.
pub(super) fn draw<Id: Copy>(
    collider: &Collider<Id>,
    viewpoint: Vec3,
    draws: usize,
    random: &mut dyn FnMut() -> f32,
) -> Option<Hit<Id>> {
    let transform = collider.end_transform().filter(|_| check::is_point(viewpoint))?;
    let bounds = local_bounds(collider.shape)
        .filter(|bounds| bounds.half_extents().max_element() <= 2.0 * f64::from(MAX_COORDINATE))?;
    let from = transform.local_point(viewpoint.as_dvec3());
    let (axes, fitted) = fitted_box(collider.shape).unwrap_or((DMat3::IDENTITY, bounds));
    let directions = Directions::toward(&fitted, axes.transpose() * from);
    let reach = from.distance(bounds.center()) + bounds.half_extents().length() + 1.0;
    let (delta, crossing) = (0..draws).find_map(|_| {
        let delta = axes * directions.sample(random)? * reach;
        Some((delta, LocalRay::straight(from, delta).cast(collider.shape_ref())?))
    })?;
    let point = transform.point(from + delta * crossing.entry.fraction).as_vec3();
    let hit = local_ray::hit(
        collider.id,
        &Ray::new(viewpoint, point),
        1.0,
        &transform,
        &crossing.entry,
        crossing.part,
    );
    (crossing.entry.face != Face::Inside).then_some(hit)
}

/// The axes of a box that fits a capsule or a triangle, and the box along them. Either can lie
/// aslant in its own space, and fill almost none of its bounds there.
fn fitted_box(shape: &dyn Shape) -> Option<(DMat3, DAabb)> {
    let convex = Convex::of(shape)?;
    let [a, b, c] = match convex.core {
        Core::Segment(a, b) => [a, b, b],
        Core::Triangle(corners) => corners,
        _ => return None,
    };
    let edges = [b - a, c - b, a - c].into_iter();
    let longest = edges.max_by(|one, other| one.length().total_cmp(&other.length()))?;
    let axes = math::view_axes(longest, (b - a).cross(c - a));
    let axes = DMat3::from_cols(axes[0], axes[2], axes[1]);
    Some((axes, convex.bounds(&DTransform { basis: axes.transpose(), origin: DVec3::ZERO })))
}

/// Uniform directions that cover a box, by whichever of two ways wastes fewer draws.
enum Directions {
    /// The cone around the box's bounding ball.
    Cone { axis: DVec3, cosine: f64 },
    /// Points on the faces that are turned to the viewpoint, which is far better for a pole or a plank.
    Faces { bounds: DAabb, heights: DVec3, weights: DVec3, nearest: f64 },
}

impl Directions {
    fn toward(bounds: &DAabb, from: DVec3) -> Self {
        let bounds = DAabb { min: bounds.min - from, max: bounds.max - from };
        let cosine = cone_around(bounds.center(), bounds.half_extents().length());
        // A face's element of area `a`, at height `h` and distance `d`, covers the angle `a h / d^3`.
        let heights = DVec3::ZERO.clamp(bounds.min, bounds.max);
        let size = bounds.max - bounds.min;
        let weights = heights.abs() * DVec3::new(size.y * size.z, size.z * size.x, size.x * size.y);
        let (nearest, weight) = (heights.length(), weights.element_sum());
        if weight > 0.0 && weight < TAU * (1.0 - cosine) * nearest * nearest * nearest {
            Self::Faces { bounds, heights, weights: weights / weight, nearest }
        } else {
            Self::Cone { axis: math::unit_or_any(bounds.center()), cosine }
        }
    }

    fn sample(&self, random: &mut dyn FnMut() -> f32) -> Option<DVec3> {
        match *self {
            Self::Cone { axis, cosine } => Some(math::within_cone(axis, cosine, random)),
            Self::Faces { bounds, heights, weights, nearest } => {
                let chosen = math::draw_unit(random);
                let axis =
                    usize::from(chosen >= weights.x) + usize::from(chosen >= weights.x + weights.y);
                let mut point = bounds.sample(random);
                point[axis] = heights[axis];
                let closeness = nearest / point.length();
                (math::draw_unit(random) < closeness * closeness * closeness)
                    .then(|| math::unit_or_any(point))
            }
        }
    }
}

/// The cosine of the cone from the origin that just holds a ball: -1 from inside it.
pub(super) fn cone_around(center: DVec3, radius: f64) -> f64 {
    let sine_squared = radius * radius / center.length_squared();
    if sine_squared < 1.0 { math::sqrt(1.0 - sine_squared) } else { -1.0 }
}

impl DAabb {
    /// A uniformly random point in the box.
    pub(super) fn sample(&self, random: &mut dyn FnMut() -> f32) -> DVec3 {
        self.min
            + (self.max - self.min)
                * DVec3::from_array(core::array::from_fn(|_| math::draw_unit(random)))
    }
}
