//! A frustum as six planes and the eight corners where they meet.

use glam::{DMat3, DVec3, DVec4, Vec3};
use parry3d::shape::SharedShape;

use super::oblique;
use crate::base::check;
use crate::base::draw::{self, Color, Draw};
use crate::base::error::Result;
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::PLANE_ERROR;

/// A plane: the points `p` for which `normal.dot(p) + offset` is zero. The inside is where that
/// value is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// The normal, which points inward.
    pub normal: Vec3,
    /// The signed distance of the origin from the plane, if the normal is a unit vector.
    pub offset: f32,
}

/// A convex volume between six planes: left, right, bottom, top, near and far.
///
/// The [module](super) has an example.
#[doc(alias("FConvexVolume", "get_frustum"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Frustum {
    pub(super) planes: [Plane; 6],
    /// An endless frustum's far corners are beyond everything in the working range.
    pub(super) corners: [DVec3; 8],
    /// Whether the near or the far plane misses an edge, so that `corners` do not span the frustum.
    pub(super) oblique: bool,
}

pub(super) const NEAR: usize = 4;
pub(super) const FAR: usize = 5;

/// The corners of each face. They go anticlockwise from outside, if right, up and far are right-handed axes.
const FACES: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// The offset of an endless frustum's far plane, which nothing is outside.
const ENDLESS: f32 = f32::MAX;

/// Metres. Farther than any two valid points are apart.
pub(super) const BEYOND_EVERYTHING: f64 = 4.0 * MAX_COORDINATE as f64;

/// Metres of an endless frustum that are drawn.
const DRAWN_LENGTH: f64 = 100.0;

impl Frustum {
    /// The frustum inside these planes, in the order left, right, bottom, top, near, far. The
    /// normals may have any length. For an infinite frustum, give the far plane an infinite offset.
    ///
    /// # Errors
    /// If a plane is not valid, or the planes do not enclose a volume with those six sides.
    pub fn from_planes(planes: [Plane; 6]) -> Result<Self> {
        Self::from_equations(planes.map(|plane| plane.normal.extend(plane.offset).as_dvec4()))
    }

    pub(super) fn from_equations(mut planes: [DVec4; 6]) -> Result<Self> {
        let far = planes[FAR];
        let endless = far.w > far.truncate().length() * BEYOND_EVERYTHING;
        for plane in &mut planes[..if endless { FAR } else { FAR + 1 }] {
            let length = plane.truncate().length();
            check::that(
                length > 0.0 && length.is_finite(),
                "the length of a plane's normal",
                length,
                "finite, and more than zero",
            )?;
            *plane /= length;
            check::that(
                plane.w.abs() <= 2.0 * BEYOND_EVERYTHING,
                "a plane's offset",
                plane.w,
                "within reach of MAX_COORDINATE",
            )?;
        }
        if endless {
            planes[FAR] = (-planes[NEAR].truncate()).extend(BEYOND_EVERYTHING);
        }
        let corners = core::array::from_fn(|corner| {
            meeting(planes[corner & 1], planes[2 + (corner >> 1 & 1)], planes[NEAR + (corner >> 2)])
        });
        let enclosure = check_enclosure(&planes, &corners);
        let oblique =
            enclosure.is_err() && oblique::is_valid(&planes[..if endless { FAR } else { FAR + 1 }]);
        let corners = if oblique { [DVec3::ZERO; 8] } else { enclosure.map(|()| corners)? };
        let mut planes = planes
            .map(|plane| Plane { normal: plane.truncate().as_vec3(), offset: plane.w as f32 });
        if endless {
            planes[FAR].offset = ENDLESS;
        }
        Ok(Self { planes, corners, oblique })
    }

    /// The planes, with unit normals, in the order left, right, bottom, top, near, far. The far
    /// plane of an infinite frustum has the offset `f32::MAX`.
    pub fn planes(&self) -> [Plane; 6] {
        self.planes
    }

    /// The eight corners. Returns `None` if the frustum is infinite, or so oblique that it does not
    /// have eight corners. In a corner's index, bit 0 is set for the right side, bit 1 for the top
    /// and bit 2 for the far end.
    pub fn corners(&self) -> Option<[Vec3; 8]> {
        (self.planes[FAR].offset != ENDLESS && !self.oblique)
            .then(|| self.corners.map(|corner| corner.as_vec3()))
    }

    pub(super) fn equations(&self) -> [DVec4; 6] {
        self.planes.map(|plane| plane.normal.extend(plane.offset).as_dvec4())
    }

    /// The corners, with a very long frustum cut off beyond a ball, since distances to it lose accuracy.
    pub(super) fn corners_up_to(&self, center: DVec3, radius: f64) -> [DVec3; 8] {
        let forward = self.planes[NEAR].normal.as_dvec3();
        let depth = |point: DVec3| (point - self.corners[0]).dot(forward);
        let needed = 2.0 * (depth(center).max(0.0) + radius) + 1.0;
        if self.corners[4..].iter().any(|&corner| depth(corner) <= needed) {
            return self.corners;
        }
        core::array::from_fn(|corner| {
            let (near, far) = (self.corners[corner & 3], self.corners[corner]);
            if corner < 4 { near } else { near + (far - near) * (needed / depth(far)) }
        })
    }

    /// The frustum as a convex shape in world space, to use as a collider or a trigger. `None` if it
    /// has no [`corners`](Self::corners).
    pub fn to_shape(&self) -> Option<SharedShape> {
        // The faces are listed, since parry's search for a hull can lose a corner of a long, thin one.
        let [across, upward, onward] = [1, 2, 4].map(|bit| {
            let side = |set| (0..8).filter(move |corner| corner & bit == set);
            side(bit).zip(side(0)).map(|(to, from)| self.corners[to] - self.corners[from]).sum()
        });
        let is_mirrored = DMat3::from_cols(across, upward, onward).determinant() < 0.0;
        let faces = FACES.map(|[a, b, c, d]| if is_mirrored { [a, d, c, b] } else { [a, b, c, d] });
        let triangles = faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        SharedShape::convex_mesh(self.corners()?.into(), triangles.as_flattened())
    }

    /// Draws the edges. An infinite frustum is drawn out to 100 m.
    pub fn draw(&self, draw: &mut dyn Draw) {
        if self.oblique {
            return oblique::draw(&self.equations(), DRAWN_LENGTH, draw);
        }
        let corners = self.corners().unwrap_or_else(|| {
            core::array::from_fn(|corner| {
                self.corners[corner & 3].move_towards(self.corners[corner], DRAWN_LENGTH).as_vec3()
            })
        });
        draw::edges(draw, Color::VIEW, &corners);
    }
}

/// The point on three planes, by Cramer's rule. It is not finite if they share no single point.
pub(super) fn meeting(a: DVec4, b: DVec4, c: DVec4) -> DVec3 {
    let [p, q, r] = [a, b, c].map(DVec4::truncate);
    -(q.cross(r) * a.w + r.cross(p) * b.w + p.cross(q) * c.w) / p.dot(q.cross(r))
}

/// Every corner must be inside every plane, and the middle well inside.
fn check_enclosure(planes: &[DVec4; 6], corners: &[DVec3; 8]) -> Result<()> {
    let middle = corners.iter().sum::<DVec3>() / 8.0;
    for plane in planes {
        let depth = |point: &DVec3| plane.dot(point.extend(1.0));
        let encloses = depth(&middle) > 0.0
            && corners.iter().all(|corner| {
                let size = corner.length();
                (corner.as_vec3() * 2.0).is_finite() && depth(corner) >= -PLANE_ERROR * (1.0 + size)
            });
        let allowed =
            "positive, with inward planes in the order left, right, bottom, top, near, far";
        check::that(
            encloses,
            "the depth of the frustum inside one of its planes",
            corners.iter().map(depth).fold(0.0, f64::min),
            allowed,
        )?;
    }
    Ok(())
}
