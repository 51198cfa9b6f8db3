//! A capsule around each hitbox, and its angle from the aim, computed for 16 hitboxes at once.

use alloc::vec::Vec;

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::{DVec2, DVec3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::{Shape, TypedShape};

use super::cone::Cone;
use super::lanes::{LANES, Row, Vectors, greater, lesser};
use crate::base::tolerance::ROTATION_LENGTH;
use crate::base::{math, simd};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;

/// All the points within `radius` of the segment between two `ends`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capsule {
    pub ends: [Vec3; 2],
    pub radius: f32,
}

impl Capsule {
    /// The shape itself, if it is a capsule or a ball.
    #[inline(always)]
    pub fn of(shape: &dyn Shape) -> Option<Self> {
        match shape.as_typed_shape() {
            TypedShape::Capsule(it) => {
                Some(Self { ends: [it.segment.a, it.segment.b], radius: it.radius })
            }
            TypedShape::Ball(it) => Some(Self { ends: [Vec3::ZERO; 2], radius: it.radius }),
            _ => None,
        }
    }

    /// A capsule around a collider's shape, in that shape's space, or `None` if the shape is empty or not valid.
    pub fn around(collider: &Collider) -> Option<Self> {
        if let Some(cuboid) = collider.shape.as_cuboid() {
            return Some(Self::around_box(Vec3::ZERO, cuboid.half_extents.abs()));
        }
        let bounds = collider.shape_ref().local_bounds()?;
        let half = bounds.half_extents().min(DVec3::splat(DAabb::FAR));
        Some(Self::around_box(bounds.center().as_vec3(), half.as_vec3()))
    }

    /// The capsule lies along the box's longest axis, unless the box is so large that its ends would lose precision.
    fn around_box(center: Vec3, half: Vec3) -> Self {
        const LONGEST: f32 = 1e3;

        let (longest, mut axis) = (half.max_position(), Vec3::ZERO);
        if half[longest] <= LONGEST {
            axis[longest] = half[longest];
        }
        Self { ends: [center - axis, center + axis], radius: (half - axis).length() }
    }

    /// The centre and the radius of a ball around it.
    #[inline]
    pub fn ball(&self) -> (Vec3, f32) {
        let [a, b] = self.ends;
        ((a + b) * 0.5, 0.5 * a.distance(b) + self.radius)
    }

    /// The least and the greatest dot product of its points with the unit vector `axis`.
    #[inline]
    pub fn extent(&self, axis: Vec3) -> [f32; 2] {
        let [a, b] = self.ends.map(|end| end.dot(axis));
        let (low, high) = (if a < b { a } else { b }, if a > b { a } else { b });
        [low - self.radius, high + self.radius]
    }
}

/// The bounding capsules of the hitboxes near a cone, by index.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    blocks: Vec<Block>,
    len: usize,
    /// The length of each capsule's nearest spot, or infinity if the capsule is not in the cone.
    least: Vec<Row>,
}

#[derive(Clone, Debug, Default)]
#[repr(align(64))]
struct Block {
    /// The capsules in their own spaces, and their poses.
    local_ends: [[Row; 3]; 2],
    radius: Row,
    translation: [Row; 3],
    rotation: ([Row; 3], Row),
    /// The rest is computed by `measure`, in view space.
    ends: [[Row; 3]; 2],
    /// The capsule's nearest spot is on the ball whose centre is this share of the way from the first end to the
    /// second.
    along: Row,
    /// The lowest and highest corners of a rectangle around the spots of the two end balls.
    rect: [[Row; 2]; 2],
    /// The greatest depth of the capsule along the aim, or infinity if it is not the hitbox's exact shape.
    far: Row,
    /// Zero for a capsule that is the hitbox's exact shape, and infinity for any other.
    looseness: Row,
}

impl Bounds {
    pub const fn new() -> Self {
        Self { blocks: Vec::new(), len: 0, least: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, capsule: &Capsule, is_exact: bool, pose: &Pose) {
        if self.len / LANES == self.blocks.len() {
            self.grow();
        }
        let (block, lane) = (&mut self.blocks[self.len / LANES], self.len % LANES);
        let put = |rows: &mut [Row; 3], Vec3 { x, y, z }| {
            (rows[0][lane], rows[1][lane], rows[2][lane]) = (x, y, z);
        };
        put(&mut block.local_ends[0], capsule.ends[0]);
        put(&mut block.local_ends[1], capsule.ends[1]);
        put(&mut block.translation, pose.translation);
        put(&mut block.rotation.0, pose.rotation.xyz());
        (block.rotation.1[lane], block.radius[lane]) = (pose.rotation.w, capsule.radius);
        block.looseness[lane] = if is_exact { 0.0 } else { f32::INFINITY };
        self.len += 1;
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        self.blocks.push(Block::default());
        self.least.push(Row::default());
    }

    /// Measures every capsule. The methods below may be called only after this one.
    pub fn measure(&mut self, cone: &Cone) {
        let blocks = &mut self.blocks[..self.len.div_ceil(LANES)];
        dispatch!(simd::level(), simd => for (block, least) in blocks.iter_mut().zip(&mut self.least) {
            *least = block.measure(simd, cone);
        });
    }

    #[inline(always)]
    fn place(&self, index: usize) -> (&Block, usize) {
        (&self.blocks[index / LANES], index % LANES)
    }

    /// For each hitbox, a length that none of its spots is shorter than. It is infinite if the hitbox is not in the
    /// cone.
    #[inline]
    pub fn least(&self) -> &[f32] {
        self.least.as_flattened()
    }

    /// Whether the capsule is the hitbox's exact shape.
    #[inline]
    pub fn is_exact(&self, index: usize) -> bool {
        let (block, lane) = self.place(index);
        block.looseness[lane] == 0.0
    }

    /// The capsule in view space.
    #[inline]
    pub fn capsule(&self, index: usize) -> Capsule {
        let (block, lane) = self.place(index);
        let end = |[x, y, z]: &[Row; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        Capsule { ends: [end(&block.ends[0]), end(&block.ends[1])], radius: block.radius[lane] }
    }

    /// The capsule's nearest spot, moved a little inside its outline.
    #[inline]
    pub fn nearest(&self, index: usize, cone: &Cone) -> DVec2 {
        let ((block, lane), Capsule { ends: [a, b], radius }) =
            (self.place(index), self.capsule(index));
        let least = f64::from(self.least()[index]);
        if least == 0.0 {
            return DVec2::ZERO;
        }
        let center = (a + (b - a) * block.along[lane]).as_dvec3();
        let (aside, distance) = (DVec2::new(center.y, center.z), center.length());
        let inset = cone.inset_at(distance).min(radius.into()) / distance.max(f64::MIN_POSITIVE);
        // A spot's length is the tangent of half its angle, and this is the derivative of that.
        let length = least + inset * 0.5 * (1.0 + least * least);
        aside * (length / math::sqrt(aside.length_squared().max(f64::MIN_POSITIVE)))
    }

    /// Gives the exact capsules in the cone that are wholly nearer than the one at `index`, and seem to overlap it.
    /// It may leave some out.
    #[inline]
    pub fn each_in_front(&self, index: usize, mut found: impl FnMut(usize)) {
        let (own, lane) = self.place(index);
        let [near, _] = self.capsule(index).extent(Vec3::X);
        let [low, high] = own.rect.each_ref().map(|[y, z]| [y[lane], z[lane]]);
        let blocks = &self.blocks[..self.len.div_ceil(LANES)];
        dispatch!(simd::level(), simd => for (place, block) in blocks.iter().enumerate() {
            let mut overlaps = f32x16::load_array_ref(simd, &block.far).simd_lt(near);
            for axis in 0..2 {
                overlaps &= f32x16::load_array_ref(simd, &block.rect[0][axis]).simd_lt(high[axis])
                    & f32x16::load_array_ref(simd, &block.rect[1][axis]).simd_gt(low[axis]);
            }
            let mut lanes = overlaps.to_bitmask();
            while lanes != 0 {
                let other = place * LANES + lanes.trailing_zeros() as usize;
                if other < self.len {
                    found(other);
                }
                lanes &= lanes - 1;
            }
        });
    }
}

impl Block {
    /// Fills in the computed rows, and returns the length of each capsule's nearest spot.
    #[cfg_attr(optimized, inline(always))]
    fn measure<S: Simd>(&mut self, simd: S, cone: &Cone) -> Row {
        let (zero, never) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::INFINITY));
        let radius = f32x16::load_array_ref(simd, &self.radius);
        let (a, b) = (self.end_in_view(simd, 0, cone), self.end_in_view(simd, 1, cone));
        let axis = b - a;

        // The outline is two arcs and two straight sides, so its nearest point is on the ball at either end, or on
        // the ball where the aim comes nearest to a side.
        let (mut along, nearest_to_eye) = nearest_to_side(simd, a, axis, radius);
        let (first, second) = (Disc::of(simd, a, radius), Disc::of(simd, b, radius));
        let mut least = Disc::of(simd, a + axis * along, radius).least;
        along = first.least.simd_lt(least).select(zero, along);
        least = lesser(first.least, least);
        along = second.least.simd_lt(least).select(zero + 1.0, along);
        least = greater(lesser(second.least, least), zero);

        let (closest, reach) = (a + axis * nearest_to_eye, radius + cone.range as f32);
        let turn = self.rotation_length_squared(simd);
        let is_in_cone = least.simd_le(cone.rim() as f32)
            & closest.dot(closest).simd_le(reach * reach)
            & radius.simd_ge(0.0)
            & turn.simd_ge(*ROTATION_LENGTH.start())
            & turn.simd_le(*ROTATION_LENGTH.end());
        let far = greater(a.x, b.x) + radius + f32x16::load_array_ref(simd, &self.looseness);
        self.ends = [a.rows(), b.rows()];
        self.far = is_in_cone.select(far, never).to_array();
        self.along = along.to_array();
        for axis in 0..2 {
            let (one, other) = (first.center[axis], second.center[axis]);
            self.rect[0][axis] = lesser(one - first.radius, other - second.radius).to_array();
            self.rect[1][axis] = greater(one + first.radius, other + second.radius).to_array();
        }
        is_in_cone.select(least, never).to_array()
    }

    #[cfg_attr(optimized, inline(always))]
    fn rotation_length_squared<S: Simd>(&self, simd: S) -> f32x16<S> {
        let vector = Vectors::load(simd, &self.rotation.0);
        let scalar = f32x16::load_array_ref(simd, &self.rotation.1);
        vector.dot(vector) + scalar * scalar
    }

    #[cfg_attr(optimized, inline(always))]
    fn end_in_view<S: Simd>(&self, simd: S, end: usize, cone: &Cone) -> Vectors<S> {
        let (local, vector) =
            (Vectors::load(simd, &self.local_ends[end]), Vectors::load(simd, &self.rotation.0));
        let scalar = f32x16::load_array_ref(simd, &self.rotation.1);
        let scale = f32x16::splat(simd, 2.0) / self.rotation_length_squared(simd);
        let across = vector.cross(local);
        let turned = local + (across * scalar + vector.cross(across)) * scale;
        let (Vectors { x, y, z }, eye) =
            (Vectors::load(simd, &self.translation), cone.apex.as_vec3());
        let point = turned + Vectors { x: x - eye.x, y: y - eye.y, z: z - eye.z };
        let axes = cone.axes.as_mat3();
        Vectors {
            x: point.along(axes.x_axis),
            y: point.along(axes.y_axis),
            z: point.along(axes.z_axis),
        }
    }
}

/// The spots of a ball, which are a disc because a stereographic projection keeps circles.
struct Disc<S: Simd> {
    center: [f32x16<S>; 2],
    radius: f32x16<S>,
    /// The length of its nearest spot. It is negative if the aim is on the ball.
    least: f32x16<S>,
}

impl<S: Simd> Disc<S> {
    #[inline(always)]
    fn of(simd: S, Vectors { x, y, z }: Vectors<S>, radius: f32x16<S>) -> Self {
        let (one, aside_squared) = (f32x16::splat(simd, 1.0), y * y + z * z);
        let tangent_squared = x * x + aside_squared - radius * radius;
        let (aside, tangent) = (aside_squared.sqrt(), tangent_squared.sqrt());
        // The two forms are equal. Each avoids cancellation on its own side of the eye.
        let is_ahead = x.simd_gt(0.0);
        let scale = one / is_ahead.select(tangent + x, aside + radius);
        let least = is_ahead.select(aside - radius, tangent - x) * scale;
        Self {
            center: [y * scale, z * scale],
            radius: radius * scale,
            least: tangent_squared.simd_le(0.0).select(-one, least),
        }
    }
}

/// Two places on the segment from `start` to `start + axis`, each from 0 to 1. The first is where the aim comes
/// nearest in angle to the cylinder about the segment, or goes deepest into it. The second is nearest to the eye.
///
/// The first is computed in the cylinder's cross-section, where the cylinder is a circle.
#[cfg_attr(optimized, inline(always))]
fn nearest_to_side<S: Simd>(
    simd: S,
    start: Vectors<S>,
    axis: Vectors<S>,
    radius: f32x16<S>,
) -> (f32x16<S>, f32x16<S>) {
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    let scale = one / axis.dot(axis);
    let (start_along, aim_along) = (start.dot(axis) * scale, axis.x * scale);
    let center = start - axis * start_along;
    let way = Vectors { x: one, y: zero, z: zero } - axis * aim_along;
    let (squared, ahead, normal) = (center.dot(center), center.dot(way), center.cross(way));
    let tangent_squared = squared - radius * radius;
    let (aside, tangent) = (normal.dot(normal).sqrt(), tangent_squared.sqrt());
    let enters = ahead.simd_gt(0.0) & (aside * tangent).simd_le(ahead * radius);
    let reach = enters.select(ahead, tangent * squared)
        / enters.select(way.dot(way), ahead * tangent + aside * radius);
    // An eye that is in the endless cylinder is in the capsule if it is between the ends.
    let along = tangent_squared.simd_gt(0.0).select(aim_along * reach, zero) - start_along;
    // A ball's axis has no length and gives NaN, which `greater` turns into zero.
    (lesser(greater(along, zero), one), lesser(greater(-start_along, zero), one))
}
