//! A collider's hot data: all that a ray needs, in one cache line.

use glam::{DVec3, Mat3A, Quat, Vec3, Vec3A};
use parry3d::math::Pose;
use parry3d::shape::ShapeType;

use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{ROUNDING, SEAM};
use crate::bvh::node::Aabb3A;
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::convex::Convex;
use crate::geometry::shape::prepared::{Prepared, ShapeRef};
use crate::geometry::shape::primitive::Primitive;
use crate::geometry::transform::DTransform;

/// How a ray is tested against a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ShapeKind {
    /// A ball or a capsule: `radius` about the segment between the `corners`.
    Capsule,
    /// The box between the `corners`.
    Cuboid,
    /// The cylinder that fits between the `corners`.
    Cylinder,
    /// A hull that is the box between the `corners`.
    Brush,
    /// A prepared hull within the `corners`.
    Hull,
    /// Triangles with a tree of their own, within the `corners`.
    Mesh,
    /// Anything else within the `corners`.
    Other,
    /// Too large for the tree, such as a half-space. Every query looks at it.
    Unbounded,
}

impl ShapeKind {
    /// Whether it is a hull, a compound or the like, whose test reads data from elsewhere in memory.
    #[inline(always)]
    pub fn has_own_data(self) -> bool {
        matches!(self, Self::Hull | Self::Other)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Body {
    /// The end pose.
    pub rotation: Quat,
    pub translation: Vec3,
    pub corners: [Vec3; 2],
    pub radius: f32,
    pub generation: u32,
    pub kind: ShapeKind,
    /// Whether it has a start pose that may differ from its end pose.
    pub moving: bool,
    /// Whether its slot is on the list of those whose box in the tree covers a motion.
    pub listed: bool,
}

impl Body {
    pub const VACANT: Self = Self {
        rotation: Quat::IDENTITY,
        translation: Vec3::ZERO,
        corners: [Vec3::ZERO; 2],
        radius: 0.0,
        generation: 0,
        kind: ShapeKind::Other,
        moving: false,
        listed: false,
    };

    pub fn of(shape: ShapeRef) -> Self {
        let (kind, corners, radius) = match Primitive::of(shape.shape) {
            Some(Primitive::Capsule(ends, radius)) => (ShapeKind::Capsule, ends, radius),
            Some(Primitive::Cuboid(half)) => (ShapeKind::Cuboid, [-half, half], 0.0),
            Some(Primitive::Cylinder(half)) => (ShapeKind::Cylinder, [-half, half], 0.0),
            Some(Primitive::Brush(corners)) => (ShapeKind::Brush, corners, 0.0),
            None => {
                let bounds = shape
                    .local_bounds()
                    .unwrap_or(DAabb::between(DVec3::ZERO, DVec3::ZERO))
                    .to_aabb();
                // Twice the limit, so that no shape made of valid points is left out.
                let fits =
                    |corner: Vec3| corner.abs().cmple(Vec3::splat(2.0 * MAX_COORDINATE)).all();
                if !(fits(bounds.mins) && fits(bounds.maxs) && bounds.mins.cmple(bounds.maxs).all())
                {
                    (ShapeKind::Unbounded, [Vec3::ZERO; 2], 0.0)
                } else {
                    let has_tree = shape.prepared.and_then(Prepared::mesh).is_some();
                    let kind = match shape.shape.shape_type() {
                        ShapeType::TriMesh | ShapeType::HeightField if has_tree => ShapeKind::Mesh,
                        ShapeType::ConvexPolyhedron => ShapeKind::Hull,
                        _ => ShapeKind::Other,
                    };
                    (kind, [bounds.mins, bounds.maxs], 0.0)
                }
            }
        };
        Self { kind, corners, radius, ..Self::VACANT }
    }

    /// The shape, if the body alone says what it is.
    #[inline(always)]
    pub fn primitive(&self) -> Option<Convex<'static>> {
        let primitive = match self.kind {
            ShapeKind::Capsule => Primitive::Capsule(self.corners, self.radius),
            ShapeKind::Cuboid => Primitive::Cuboid(self.corners[1]),
            ShapeKind::Cylinder => Primitive::Cylinder(self.corners[1]),
            ShapeKind::Brush => Primitive::Brush(self.corners),
            _ => return None,
        };
        Some(primitive.convex())
    }

    #[inline(always)]
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.translation, self.rotation)
    }

    #[inline(always)]
    pub fn set_pose(&mut self, pose: &Pose) {
        (self.rotation, self.translation) = (pose.rotation, pose.translation);
    }

    #[inline(always)]
    pub fn transform(&self) -> DTransform {
        DTransform::new(self.rotation, self.translation)
    }

    /// The same, for a body that is likely to be a part of a level.
    #[inline(always)]
    pub fn level_transform(&self) -> DTransform {
        DTransform::often_unturned(self.rotation, self.translation)
    }

    /// Whether its own space is the world's, as a level's usually is.
    #[inline(always)]
    pub fn is_at_origin(&self) -> bool {
        (self.rotation == Quat::IDENTITY) & (self.translation == Vec3::ZERO)
    }

    /// The middle of the shape's own box, which it turns about unless told otherwise.
    #[inline(always)]
    pub fn default_pivot(&self) -> Vec3 {
        let center = (self.corners[0] + self.corners[1]) * 0.5;
        center.clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE))
    }

    /// A box around the body at `pose`.
    #[inline(always)]
    pub fn aabb_at(&self, pose: &Pose) -> Aabb3A {
        let basis = basis_of(pose.rotation);
        let [low, high] = [Vec3A::from(self.corners[0]), Vec3A::from(self.corners[1])];
        let half = (high - low) * 0.5;
        let center = basis * (low + half) + Vec3A::from(pose.translation);
        // Both are worked out, so that a mixed crowd of shapes costs no mispredicted branch.
        let reaches = [basis.abs() * half, (basis * half).abs() + self.radius];
        let reach = reaches[usize::from(self.kind == ShapeKind::Capsule)];
        let magnitude = (center.abs() + reach + low.abs()).max_element();
        let reach = reach + (magnitude * (2.0 * ROUNDING) + SEAM as f32);
        Aabb3A { min: center - reach, max: center + reach }
    }

    /// A box around the body as it goes from `start` to its end pose, turning about its centre.
    #[inline(always)]
    pub fn aabb_from(&self, start: &Pose) -> Aabb3A {
        // A point `lever` from the pivot strays from its chord by at most lever x angle^2 / 8, and
        // up to a half turn that is at most (pi^2 / 8) x lever x sin^2(angle / 2).
        const SAG: f32 = core::f32::consts::PI * core::f32::consts::PI / 8.0;
        let lengths = start.rotation.length_squared() * self.rotation.length_squared();
        let cosine = start.rotation.dot(self.rotation);
        let sine_squared = 1.0 + ROUNDING - cosine * cosine / lengths;
        let lever = (self.corners[1] - self.corners[0]).abs().element_sum() * 0.5;
        let sag = SAG * lever * sine_squared;
        let ends = self.aabb_at(start).merged(&self.aabb_at(&self.pose()));
        Aabb3A { min: ends.min - sag, max: ends.max + sag }
    }
}

/// The rotation matrix of a quaternion that may have drifted. Such a one gives `k` times the
/// usual terms off the identity, where `k` is its squared length.
#[inline(always)]
fn basis_of(rotation: Quat) -> Mat3A {
    let (vector, scalar) = (Vec3A::from_vec4(rotation.into()), rotation.w);
    let scaled = vector * (2.0 / rotation.length_squared());
    let (diagonal, skew) = (1.0 - scaled.dot(vector), scaled * scalar);
    Mat3A::from_cols(
        scaled * vector.x + Vec3A::new(diagonal, skew.z, -skew.y),
        scaled * vector.y + Vec3A::new(-skew.z, diagonal, skew.x),
        scaled * vector.z + Vec3A::new(skew.y, -skew.x, diagonal),
    )
}
