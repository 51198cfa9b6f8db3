//! The convex parts of colliders, in the world's space.

use core::ops::ControlFlow;

use glam::DVec3;
use parry3d::shape::Shape;

use crate::base::check;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::region::SweptVolume;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape::{self, GO_ON, STOP};
use crate::geometry::transform::DTransform;

pub(super) type Triangle = [DVec3; 3];

/// One convex part of a collider, and where it is in the world.
pub(super) struct Piece<'a> {
    pub convex: Convex<'a>,
    pub transform: &'a DTransform,
}

impl Piece<'_> {
    /// Its corners in the world, if it is a bare triangle.
    #[inline]
    pub fn sheet(&self) -> Option<Triangle> {
        let (Core::Triangle([a, b, c]), place) = (self.convex.core, self.transform) else {
            return None;
        };
        self.convex.is_sheet().then(|| [place.point(a), place.point(b), place.point(c)])
    }

    /// A hash of its shape and its place, which tells whether it has changed.
    pub fn fingerprint(&self) -> u64 {
        if let Some(corners) = self.sheet() {
            return hash_of_triangle(&corners);
        }
        let mut hash = stir(0, self.convex.radius);
        let mut add = |point: DVec3| {
            hash = self.transform.point(point).to_array().into_iter().fold(hash, stir)
        };
        match self.convex.core {
            Core::Triangle(corners) => corners.into_iter().for_each(add),
            Core::Segment(start, end) => [start, end].into_iter().for_each(add),
            Core::Hull(hull) => hull.each_point(|point| add(point.as_dvec3())),
            Core::HalfSpace(normal) => [DVec3::ZERO, normal].into_iter().for_each(add),
            core => {
                let cube = DAabb::between(-DVec3::ONE, DVec3::ONE);
                cube.corners().into_iter().for_each(|way| add(core.support(way)));
            }
        }
        hash
    }
}

/// Gives the pieces of a collider, at its end pose, that may be in `bounds`, with their numbers.
pub(super) fn each_piece(
    collider: &Collider,
    bounds: &DAabb,
    found: &mut dyn FnMut(Option<u32>, &Piece) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let Some(transform) = collider.end_transform() else { return ControlFlow::Continue(()) };
    let region = SweptVolume::around(&bounds.placed(&transform.inverse()), 0.0);
    let mut flow = ControlFlow::Continue(());
    sub_shape::traverse(collider.shape_ref(), &region, &mut |part| {
        let placed = part.placement.map(|placement| transform.then(placement));
        let piece = Piece { convex: part.convex, transform: placed.as_ref().unwrap_or(&transform) };
        if flow.is_continue() {
            flow = found(part.index, &piece);
        }
        if flow.is_continue() { GO_ON } else { STOP }
    });
    flow
}

/// A mesh or a height field, whose triangles can be read by number with no search.
#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    shape: Triangles<'a>,
    transform: DTransform,
}

#[derive(Clone, Copy)]
enum Triangles<'a> {
    Mesh(&'a parry3d::shape::TriMesh),
    Field(&'a parry3d::shape::HeightField),
}

impl<'a> Surface<'a> {
    pub fn of(collider: &Collider<'a>) -> Option<Self> {
        let shape: &dyn Shape = SolidMesh::surface_of(collider.shape);
        let field = || shape.as_heightfield().map(Triangles::Field);
        let shape = shape.as_trimesh().map(Triangles::Mesh).or_else(field)?;
        Some(Self { shape, transform: collider.end_transform()? })
    }

    #[inline]
    pub fn triangle(&self, part: u32) -> Option<Triangle> {
        let index = part as usize;
        let triangle = match self.shape {
            Triangles::Mesh(mesh) => (index < mesh.num_triangles()).then(|| mesh.triangle(part))?,
            Triangles::Field(field) => {
                // Every cell's first triangle is numbered, column by column, and then every cell's second.
                let (rows, cells) = (field.nrows(), field.nrows() * field.ncols());
                let cell = (index < 2 * cells).then(|| index % cells)?;
                let (first, second) = field.triangles_at(cell % rows, cell / rows);
                if index < cells { first? } else { second? }
            }
        };
        let place = |corner: glam::Vec3| {
            check::is_point(corner).then(|| self.transform.point(corner.as_dvec3()))
        };
        Some([place(triangle.a)?, place(triangle.b)?, place(triangle.c)?])
    }
}

/// Mixes two numbers as wyhash does, by a multiplication whose high half is folded into its low one.
#[inline]
pub(super) fn mix(one: u64, other: u64) -> u64 {
    // Any constants with well mixed bits will do.
    let product =
        u128::from(one ^ 0x9e37_79b9_7f4a_7c15) * u128::from(other ^ 0xe703_7ed1_a0b4_28db);
    (product >> 64) as u64 ^ product as u64
}

/// Adds a number to a hash. Adding zero first makes the two zeros alike.
#[inline]
pub(super) fn stir(hash: u64, value: f64) -> u64 {
    mix(hash, (value + 0.0).to_bits())
}

#[inline]
pub(super) fn hash_of(point: DVec3) -> u64 {
    stir(stir((point.x + 0.0).to_bits(), point.y), point.z)
}

/// The same for any order of the corners.
#[inline]
pub(super) fn hash_of_triangle(&[a, b, c]: &Triangle) -> u64 {
    hash_of(a).wrapping_add(hash_of(b)).wrapping_add(hash_of(c))
}
