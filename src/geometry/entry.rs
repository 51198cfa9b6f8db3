//! Where a straight segment enters one piece.

use glam::DVec3;

use parry3d::shape::Shape;

use super::advance;
use super::frame::Bounds;
use super::hit::Face;
use super::piece::{Core, Piece};
use crate::ground::math;
use crate::ground::tolerance::{JOINT, TOUCH};

/// A segment's meeting with a piece, in the piece's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub fraction: f64,
    /// Faces the segment, and may have any length. From inside, it only holds right at the surface.
    pub normal: DVec3,
    pub face: Face,
}

impl Entry {
    /// The entry to a solid that the segment's line is in from `enter` on.
    #[inline(always)]
    fn solid(enter: f64, normal: DVec3) -> Option<Self> {
        if enter <= 0.0 {
            Some(Self { fraction: 0.0, normal, face: Face::Inside })
        } else {
            reaches(enter).then_some(Self { fraction: enter, normal, face: Face::Front })
        }
    }
}

/// Whether a fraction is at most 1 once rounded to `f32`. That slack means that of two rays that
/// share an end, one always meets a surface lying exactly there.
#[inline(always)]
fn reaches(fraction: f64) -> bool {
    fraction as f32 <= 1.0
}

/// Where the segment from `from` to `from + delta` first meets `piece`.
pub(crate) fn piece(piece: &Piece, from: DVec3, delta: DVec3) -> Option<Entry> {
    match piece.core {
        Core::Segment(a, b) => capsule(a, b, piece.radius, from, delta),
        Core::Cuboid(half) if piece.radius == 0.0 => cuboid(half, from, delta),
        Core::Triangle(corners) if piece.radius == 0.0 => {
            Shear::new(from, delta)?.triangle(corners)
        }
        Core::HalfSpace(normal) => {
            let (height, descent) = (from.dot(normal), -delta.dot(normal));
            let enter =
                if height <= 0.0 { 0.0 } else { (descent > 0.0).then(|| height / descent)? };
            Entry::solid(enter, normal)
        }
        Core::Opaque(shape) => opaque(shape, from, delta),
        _ => {
            let touch = advance::straight(piece, 0.0, from, delta)?;
            // A graze within tolerance can end just past the point where the surface turns away.
            let away =
                touch.normal.dot(delta).max(0.0) / delta.length_squared().max(f64::MIN_POSITIVE);
            Entry::solid(touch.time, touch.normal - delta * away)
        }
    }
}

/// parry's own ray cast, which is in `f32`, on just the stretch that is in the shape's box.
fn opaque(shape: &dyn Shape, from: DVec3, delta: DVec3) -> Option<Entry> {
    let bounds = Bounds::of(&shape.compute_local_aabb()).padded(JOINT);
    let (enter, leave) = slabs(bounds.half_extents(), from - bounds.center(), delta);
    let (start, end) = (enter.max_element().max(0.0), leave.min_element().min(1.0));
    let ray = parry3d::query::Ray::new(
        (from + delta * start).as_vec3(),
        (delta * (end - start)).as_vec3(),
    );
    let hit = (start <= end).then(|| shape.cast_local_ray_and_get_normal(&ray, 1.0, true))??;
    let normal = hit.normal.as_dvec3().try_normalize().unwrap_or(-delta);
    let facing = if normal.dot(delta) > 0.0 { -normal } else { normal };
    Entry::solid(start + (end - start) * f64::from(hit.time_of_impact), facing)
}

/// When a line comes within `radius` of the origin: its closest approach, and half the time that
/// it spends inside. Starting from the closest approach avoids the quadratic formula's
/// cancellation at long range. A line that does not move is inside for ever or never.
#[inline(always)]
pub(crate) fn time_in_ball(radius: f64, from: DVec3, delta: DVec3) -> Option<(f64, f64)> {
    let speed_squared = delta.length_squared();
    if speed_squared == 0.0 {
        return (from.length_squared() <= radius * radius).then_some((0.0, f64::INFINITY));
    }
    let inverse = 1.0 / speed_squared;
    let closest = -from.dot(delta) * inverse;
    let depth = radius * radius - (from + delta * closest).length_squared();
    (depth >= 0.0).then(|| (closest, math::sqrt(depth * inverse)))
}

/// A capsule is a row of balls, and the first that a line meets is the one level with where it
/// enters the capsule's endless cylinder. A bare segment is given the least thickness.
#[inline(always)]
pub(crate) fn capsule(a: DVec3, b: DVec3, radius: f64, from: DVec3, delta: DVec3) -> Option<Entry> {
    let radius = radius.max(TOUCH);
    let (axis, mut from) = (b - a, from - a);
    let length_squared = axis.length_squared();
    if length_squared > 0.0 {
        let scaled = axis * (1.0 / length_squared);
        let (level, climb) = (from.dot(scaled), delta.dot(scaled));
        let (closest, half) = time_in_ball(radius, from - axis * level, delta - axis * climb)?;
        from -= axis * (level + climb * (closest - half).max(0.0)).clamp(0.0, 1.0);
    }
    let (closest, half) = time_in_ball(radius, from, delta)?;
    if closest + half < 0.0 {
        return None;
    }
    let enter = closest - half;
    Entry::solid(enter, from + delta * enter)
}

/// The slab test.
#[inline(always)]
pub(crate) fn cuboid(half: DVec3, from: DVec3, delta: DVec3) -> Option<Entry> {
    let (enter, leave) = slabs(half, from, delta);
    let (last, first) = (enter.max_element(), leave.min_element());
    if last > first || first < 0.0 {
        return None;
    }
    let (x, y) = (enter.x == last, enter.y == last);
    let axis = glam::BVec3::new(x, y & !x, !(x | y));
    Entry::solid(last, DVec3::select(axis, -delta, DVec3::ZERO))
}

/// When a line enters and leaves each pair of a box's faces. Along a face counts as inside.
#[inline(always)]
pub(crate) fn slabs(half: DVec3, from: DVec3, delta: DVec3) -> (DVec3, DVec3) {
    let toward = half.copysign(delta);
    let (enter, leave) = ((-toward - from) / delta, (toward - from) / delta);
    let parallel = delta.cmpeq(DVec3::ZERO);
    if !parallel.any() {
        return (enter, leave);
    }
    let stays = DVec3::select(from.abs().cmple(half), DVec3::INFINITY, DVec3::NEG_INFINITY);
    (DVec3::select(parallel, -stays, enter), DVec3::select(parallel, stays, leave))
}

/// A segment prepared for the watertight triangle test of Woop, Benthin and Wald.
///
/// Space is sheared so that the segment runs along an axis. A vertex lands on the same 2D point
/// whichever triangle it is in, so neighbours agree exactly about which side of an edge is met.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shear {
    from: DVec3,
    delta: DVec3,
    /// The two axes across the segment, then the one that it runs most along.
    axes: [Axis; 3],
    /// How far the segment moves along each cross axis, and what fraction of it passes, for each
    /// metre along the main axis.
    pub slopes: [f64; 3],
}

/// An index that needs no bounds check.
#[derive(Clone, Copy, Debug, Default)]
enum Axis {
    #[default]
    X,
    Y,
    Z,
}

impl Shear {
    #[inline(always)]
    pub fn axes(&self) -> [usize; 3] {
        [self.axes[0] as usize, self.axes[1] as usize, self.axes[2] as usize]
    }

    /// `None` for a segment of no length, which crosses nothing.
    #[inline(always)]
    pub fn new(from: DVec3, delta: DVec3) -> Option<Self> {
        let size = delta.abs();
        let along_z = (size.z > size.x) & (size.z > size.y);
        let main = if along_z { 2 } else { usize::from(size.y > size.x) };
        use Axis::{X, Y, Z};
        let axes = [[Y, Z, X], [Z, X, Y], [X, Y, Z]][main];
        let steps = delta.to_array();
        let inverse = 1.0 / steps[main];
        let slopes =
            [steps[axes[0] as usize] * inverse, steps[axes[1] as usize] * inverse, inverse];
        inverse.is_finite().then_some(Self { from, delta, axes, slopes })
    }

    /// Both sides count. A triangle with no area, or seen edge on, is never met.
    #[inline(always)]
    pub fn triangle(&self, corners: [DVec3; 3]) -> Option<Entry> {
        let shear = |corner: DVec3| {
            let offset = (corner - self.from).to_array();
            let [x, y, z] = self.axes();
            let depth = offset[z];
            DVec3::new(
                offset[x] - self.slopes[0] * depth,
                offset[y] - self.slopes[1] * depth,
                depth,
            )
        };
        let (a, b, c) = (shear(corners[0]), shear(corners[1]), shear(corners[2]));
        let areas = DVec3::new(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        let total = areas.element_sum();
        let within = areas.cmpge(DVec3::ZERO).all() | areas.cmple(DVec3::ZERO).all();
        let fraction = areas.dot(DVec3::new(a.z, b.z, c.z)) / total * self.slopes[2];
        if !(within & (fraction >= 0.0) & reaches(fraction)) {
            return None;
        }
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let facing = normal.dot(self.delta);
        let (normal, face) =
            if facing > 0.0 { (-normal, Face::Back) } else { (normal, Face::Front) };
        // Adding zero turns a negative zero positive, so that fractions order by their bits.
        (normal != DVec3::ZERO).then_some(Entry { fraction: fraction + 0.0, normal, face })
    }
}
