//! Frustums from cameras and from matrices.

use core::ops::Range;

use glam::{DVec2, DVec3, DVec4, Mat4, Vec2};

use super::planes::Frustum;
use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::eye::Eye;

/// A perspective camera's whole field of view, from edge to edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fov {
    /// From the bottom to the top.
    Vertical(Angle),
    /// From the left to the right.
    Horizontal(Angle),
}

impl Fov {
    /// The tangents of the horizontal and vertical half angles.
    pub(crate) fn slopes(self, aspect: f32) -> Result<DVec2> {
        let (Self::Vertical(fov) | Self::Horizontal(fov)) = self;
        let holds = fov > Angle::ZERO && fov < Angle::degrees(180.0);
        check::that(holds, "fov", fov.to_degrees(), "between 0 and 180 degrees")?;
        check::positive("aspect", aspect)?;
        let (slope, aspect) = (libm::tan(fov.wide() * 0.5), f64::from(aspect));
        Ok(match self {
            Self::Vertical(_) => DVec2::new(slope * aspect, slope),
            Self::Horizontal(_) => DVec2::new(slope, slope / aspect),
        })
    }
}

/// A projection matrix's depth convention: the clip-space depths of its near and far planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Depth {
    /// As in OpenGL.
    MinusOneToOne,
    /// As in Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
    /// Reversed Z, as in Bevy and Unreal.
    OneToZero,
    /// Reversed Z in OpenGL's range.
    OneToMinusOne,
}

impl Frustum {
    /// A perspective camera's frustum. `aspect` is width over height, and `depth` runs from the near
    /// plane to the far one, which may be infinite.
    ///
    /// # Errors
    /// If the eye or a value is not valid, or `depth` is empty.
    pub fn perspective(eye: &Eye, fov: Fov, aspect: f32, depth: Range<f32>) -> Result<Self> {
        check::amount("near", depth.start)?;
        Self::from_view(eye, fov.slopes(aspect)?, DVec2::ZERO, depth)
    }

    /// An orthographic camera's frustum. `size` is its whole width and height, and `depth` runs from
    /// the near plane, which may be behind the eye, to the far one, which may be infinite.
    ///
    /// # Errors
    /// If the eye or a value is not valid, or `depth` is empty.
    pub fn orthographic(eye: &Eye, size: Vec2, depth: Range<f32>) -> Result<Self> {
        check::positive("width", size.x).and(check::positive("height", size.y))?;
        check::coordinate("near", depth.start)?;
        Self::from_view(eye, DVec2::ZERO, size.as_dvec2() * 0.5, depth)
    }

    /// The frustum that reaches `half_size + slopes x depth` to each side.
    fn from_view(eye: &Eye, slopes: DVec2, half_size: DVec2, depth: Range<f32>) -> Result<Self> {
        check::that(depth.end > depth.start, "far", depth.end, "more than near")?;
        let transform = eye.transform()?;
        let planes = [
            (DVec3::new(slopes.x, 1.0, 0.0), half_size.x),
            (DVec3::new(slopes.x, -1.0, 0.0), half_size.x),
            (DVec3::new(slopes.y, 0.0, 1.0), half_size.y),
            (DVec3::new(slopes.y, 0.0, -1.0), half_size.y),
            (DVec3::X, -f64::from(depth.start)),
            (-DVec3::X, f64::from(depth.end)),
        ];
        Self::from_equations(planes.map(|(normal, offset)| {
            let normal = transform.basis * normal;
            normal.extend(offset - normal.dot(transform.origin))
        }))
    }

    /// Extracts the frustum from a view-projection matrix, by the method of Gribb and Hartmann.
    ///
    /// The matrix must multiply column vectors. It may be of either handedness, with or without a
    /// far plane, and its near plane may be oblique, as for a mirror. The bottom plane is on the
    /// side where clip y is negative, so a matrix that flips y for Vulkan swaps the bottom and top
    /// planes.
    ///
    /// ```
    /// use hitsense::frustum::{Containment, Depth, Frustum};
    /// use hitsense::{Vec3, glam::{Mat4, Vec4}};
    ///
    /// // Infinite reversed Z, looking along -Z, with a near plane at 0.1.
    /// let matrix = Mat4::from_cols(Vec4::X, Vec4::Y, -Vec4::W, Vec4::Z * 0.1);
    /// let frustum = Frustum::from_matrix(matrix, Depth::OneToZero)?;
    /// assert_eq!(frustum.test(Vec3::Z * -1e6), Containment::Inside);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the matrix is not finite, or is not a projection with that depth convention.
    #[doc(alias("CalculateFrustumPlanes", "GetViewFrustumBounds"))]
    pub fn from_matrix(matrix: Mat4, depth: Depth) -> Result<Self> {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row).as_dvec4());
        // Where two rows cancel to their rounding, the plane is at infinity.
        let far_between = |plane: DVec4| {
            let noise = w.truncate().length() * f64::from(2.0 * f32::EPSILON);
            if plane.truncate().length() <= noise { DVec4::W } else { plane }
        };
        let (near, far) = match depth {
            Depth::MinusOneToOne => (w + z, far_between(w - z)),
            Depth::ZeroToOne => (z, far_between(w - z)),
            Depth::OneToZero => (w - z, z),
            Depth::OneToMinusOne => (w - z, far_between(w + z)),
        };
        Self::from_equations([w + x, w - x, w + y, w - y, near, far])
    }
}
