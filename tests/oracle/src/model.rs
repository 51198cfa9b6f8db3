//! A parry shape, described again as a list of convex parts.

use crate::convex::Convex;
use crate::hull::{Hull, Triangle};
use crate::motion::Rigid;
use crate::part::Part;
use glam::{DQuat, DVec3};
use parry3d::shape::{self, Shape, TypedShape};

/// A shape in its own frame. Queries take and give points in that frame.
///
/// Triangles, meshes and height fields are two-sided sheets with no inside. Compounds and voxels
/// are the union of their parts.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) parts: Vec<Part>,
}

impl Model {
    /// Reads a shape.
    ///
    /// # Panics
    /// On a custom shape.
    pub fn new(shape: &dyn Shape) -> Self {
        Self { parts: parts(shape) }
    }

    /// A copy moved to `pose`, so that queries take and give world points.
    pub fn placed(&self, pose: impl Into<Rigid>) -> Self {
        let pose = pose.into();
        Self { parts: self.parts.iter().map(|part| part.placed(&pose)).collect() }
    }

    /// The signed distance from a point.
    ///
    /// Inside, it is minus the depth in the deepest single part: 0 where two voxels meet.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.segment_distance(point, point)
    }

    /// The least [`distance`](Self::distance) along a segment, to a nanometre.
    pub fn segment_distance(&self, from: DVec3, to: DVec3) -> f64 {
        self.segment_distance_up_to(from, to, f64::INFINITY)
    }

    /// The same, or `most` if that is less, which is far quicker among many parts.
    pub fn segment_distance_up_to(&self, from: DVec3, to: DVec3, most: f64) -> f64 {
        self.parts.iter().fold(most, |least, part| {
            if part.segment_bound(from, to) < least {
                least.min(part.lowest(from, to).1)
            } else {
                least
            }
        })
    }

    /// The signed distance from a point to the part with this index; infinite if there is none.
    pub fn part_distance(&self, index: u32, point: DVec3) -> f64 {
        let parts = self.parts.iter().filter(|part| part.index == index);
        parts.map(|part| part.distance(point)).fold(f64::INFINITY, f64::min)
    }
}

fn parts(shape: &dyn Shape) -> Vec<Part> {
    let numbered = |(convex, index)| Part::new(convex, 0.0, Rigid::IDENTITY, index);
    let (convex, border) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => (Convex::Segment(DVec3::ZERO, DVec3::ZERO), ball.radius),
        TypedShape::Capsule(capsule) => (segment(&capsule.segment), capsule.radius),
        TypedShape::Segment(plain) => (segment(plain), 0.0),
        TypedShape::Triangle(plain) => (triangle(plain), 0.0),
        TypedShape::Cuboid(plain) => (cuboid(plain), 0.0),
        TypedShape::Cylinder(plain) => (cylinder(plain), 0.0),
        TypedShape::Cone(plain) => (cone(plain), 0.0),
        TypedShape::ConvexPolyhedron(plain) => (hull(plain), 0.0),
        TypedShape::RoundTriangle(round) => (triangle(&round.inner_shape), round.border_radius),
        TypedShape::RoundCuboid(round) => (cuboid(&round.inner_shape), round.border_radius),
        TypedShape::RoundCylinder(round) => (cylinder(&round.inner_shape), round.border_radius),
        TypedShape::RoundCone(round) => (cone(&round.inner_shape), round.border_radius),
        TypedShape::RoundConvexPolyhedron(round) => (hull(&round.inner_shape), round.border_radius),
        TypedShape::HalfSpace(half) => (Convex::HalfSpace(half.normal.as_dvec3().normalize()), 0.0),
        TypedShape::TriMesh(mesh) => {
            return mesh.triangles().map(|each| triangle(&each)).zip(0..).map(numbered).collect();
        }
        TypedShape::Polyline(line) => {
            return line.segments().map(|each| segment(&each)).zip(0..).map(numbered).collect();
        }
        TypedShape::HeightField(field) => return height_field(field).map(numbered).collect(),
        TypedShape::Compound(whole) => return compound(whole),
        TypedShape::Voxels(grid) => return voxels(grid),
        TypedShape::Custom(_) => panic!("a custom shape has no data to read"),
    };
    vec![Part::new(convex, border.into(), Rigid::IDENTITY, 0)]
}

fn segment(shape: &shape::Segment) -> Convex {
    Convex::Segment(shape.a.as_dvec3(), shape.b.as_dvec3())
}

fn triangle(shape: &shape::Triangle) -> Convex {
    Convex::Triangle(Triangle::new([shape.a, shape.b, shape.c].map(|corner| corner.as_dvec3())))
}

fn cuboid(shape: &shape::Cuboid) -> Convex {
    Convex::Cuboid(shape.half_extents.as_dvec3())
}

fn cylinder(shape: &shape::Cylinder) -> Convex {
    let top = DVec3::Y * f64::from(shape.half_height);
    let out = DVec3::X * f64::from(shape.radius);
    Convex::Revolved(vec![-top, out - top, out + top, top])
}

fn cone(shape: &shape::Cone) -> Convex {
    let top = DVec3::Y * f64::from(shape.half_height);
    let out = DVec3::X * f64::from(shape.radius);
    Convex::Revolved(vec![-top, out - top, top])
}

fn hull(shape: &shape::ConvexPolyhedron) -> Convex {
    Convex::Hull(Hull::new(shape.points().iter().map(|point| point.as_dvec3()).collect()))
}

/// Numbers triangles as parry does: every cell's first, column by column, then every cell's second.
fn height_field(field: &shape::HeightField) -> impl Iterator<Item = (Convex, u32)> {
    let (rows, columns) = field.num_cells_ij();
    // The front is the side that was up before any scale, so a mirror's reversed winding is undone.
    let is_mirrored = field.scale().x * field.scale().z < 0.0;
    let wound = move |shape::Triangle { a, b, c }| {
        triangle(&if is_mirrored {
            shape::Triangle { a: b, b: a, c }
        } else {
            shape::Triangle { a, b, c }
        })
    };
    (0..rows * columns).flat_map(move |cell| {
        let (first, second) = field.triangles_at(cell % rows, cell / rows);
        [(first, cell), (second, cell + rows * columns)]
            .into_iter()
            .filter_map(move |(half, index)| Some((wound(half?), index as u32)))
    })
}

fn compound(shape: &shape::Compound) -> Vec<Part> {
    let mut all = Vec::new();
    for ((pose, child), index) in shape.shapes().iter().zip(0..) {
        let placed = Model::new(&**child).placed(*pose);
        all.extend(placed.parts.into_iter().map(|part| Part { index, ..part }));
    }
    all
}

fn voxels(shape: &shape::Voxels) -> Vec<Part> {
    let size = shape.voxel_size().as_dvec3();
    let filled = shape.voxels().filter(|voxel| !voxel.state.is_empty());
    filled
        .zip(0..)
        .map(|(voxel, index)| {
            let pose = Rigid::new((voxel.grid_coords.as_dvec3() + 0.5) * size, DQuat::IDENTITY);
            Part::new(Convex::Cuboid(size / 2.0), 0.0, pose, index)
        })
        .collect()
}
