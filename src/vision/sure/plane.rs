//! A plane, and coordinates in it.

use glam::{DVec2, DVec3};

/// The points whose [`height`](Self::height) is zero. Its front is the side that the normal points to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Divider {
    /// A unit vector.
    pub normal: DVec3,
    pub offset: f64,
}

impl Divider {
    #[inline]
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    /// How far a point is in front.
    #[inline]
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    #[inline]
    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }
}

/// Two axes in a plane, with its normal as the third.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chart {
    pub plane: Divider,
    pub axes: [DVec3; 2],
}

impl Chart {
    pub fn new(plane: Divider) -> Self {
        Self { plane, axes: plane.normal.any_orthonormal_pair().into() }
    }

    /// A point's place in the plane as x and y, and its height as z.
    #[inline]
    pub fn local(&self, point: DVec3) -> DVec3 {
        DVec3::new(self.axes[0].dot(point), self.axes[1].dot(point), self.plane.height(point))
    }

    #[inline]
    pub fn vector(&self, flat: DVec2) -> DVec3 {
        self.axes[0] * flat.x + self.axes[1] * flat.y
    }

    #[inline]
    pub fn point(&self, flat: DVec2) -> DVec3 {
        self.vector(flat) + self.plane.normal * self.plane.offset
    }
}
