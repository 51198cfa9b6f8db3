//! Shapes of every kind, as the numbers that they are built from.

use super::{
    below, chance, direction, in_turn, many, point, pose, range, scale, sometimes, vector,
};
use hitsense::glam::IVec3;
use hitsense::parry3d::utils::Array2;
use hitsense::{Pose, SharedShape, Vec3};
use oracle::{Kind, Mesh};
use proptest::collection::vec;
use proptest::strategy::{BoxedStrategy, Strategy, Union};

/// A shape in a form that prints briefly. `half` is half extents, and `border` a rounding radius.
#[derive(Clone, Debug)]
pub enum ShapeDesc {
    Ball {
        radius: f32,
    },
    Cuboid {
        half: Vec3,
    },
    Capsule {
        ends: [Vec3; 2],
        radius: f32,
    },
    Cylinder {
        half_height: f32,
        radius: f32,
    },
    Cone {
        half_height: f32,
        radius: f32,
    },
    ConvexHull {
        points: Vec<Vec3>,
    },
    RoundCuboid {
        half: Vec3,
        border: f32,
    },
    RoundCylinder {
        half_height: f32,
        radius: f32,
        border: f32,
    },
    RoundCone {
        half_height: f32,
        radius: f32,
        border: f32,
    },
    RoundConvexHull {
        points: Vec<Vec3>,
        border: f32,
    },
    RoundTriangle {
        corners: [Vec3; 3],
        border: f32,
    },
    Segment {
        ends: [Vec3; 2],
    },
    Triangle {
        corners: [Vec3; 3],
    },
    HalfSpace {
        normal: Vec3,
    },
    BoxMesh {
        half: Vec3,
    },
    /// The vertices take the `bumps` in turn, as factors on the radius. Each of the `holes` takes
    /// away one triangle.
    SphereMesh {
        radius: f32,
        rings: usize,
        bumps: Vec<f32>,
        holes: Vec<usize>,
    },
    Polyline {
        points: Vec<Vec3>,
    },
    /// The vertices take the `heights` in turn.
    HeightField {
        rows: usize,
        columns: usize,
        heights: Vec<f32>,
        scale: Vec3,
    },
    Compound(Vec<(Pose, ShapeDesc)>),
    Voxels {
        size: Vec3,
        cells: Vec<IVec3>,
    },
}

impl ShapeDesc {
    pub fn build(&self) -> SharedShape {
        match *self {
            Self::Ball { radius } => SharedShape::ball(radius),
            Self::Cuboid { half } => SharedShape::cuboid(half.x, half.y, half.z),
            Self::Capsule { ends: [a, b], radius } => SharedShape::capsule(a, b, radius),
            Self::Cylinder { half_height, radius } => SharedShape::cylinder(half_height, radius),
            Self::Cone { half_height, radius } => SharedShape::cone(half_height, radius),
            Self::ConvexHull { ref points } => SharedShape::convex_hull(points).unwrap(),
            Self::RoundCuboid { half, border } => {
                SharedShape::round_cuboid(half.x, half.y, half.z, border)
            }
            Self::RoundCylinder { half_height, radius, border } => {
                SharedShape::round_cylinder(half_height, radius, border)
            }
            Self::RoundCone { half_height, radius, border } => {
                SharedShape::round_cone(half_height, radius, border)
            }
            Self::RoundConvexHull { ref points, border } => {
                SharedShape::round_convex_hull(points, border).unwrap()
            }
            Self::RoundTriangle { corners: [a, b, c], border } => {
                SharedShape::round_triangle(a, b, c, border)
            }
            Self::Segment { ends: [a, b] } => SharedShape::segment(a, b),
            Self::Triangle { corners: [a, b, c] } => SharedShape::triangle(a, b, c),
            Self::HalfSpace { normal } => SharedShape::halfspace(normal),
            Self::BoxMesh { .. } | Self::SphereMesh { .. } => self.mesh().shape(),
            Self::Polyline { ref points } => SharedShape::polyline(points.clone(), None),
            Self::HeightField { rows, columns, ref heights, scale } => {
                let heights = heights.iter().copied().cycle().take(rows * columns).collect();
                SharedShape::heightfield(Array2::new(rows, columns, heights), scale)
            }
            Self::Compound(ref parts) => SharedShape::compound(
                parts.iter().map(|(pose, part)| (*pose, part.build())).collect(),
            ),
            Self::Voxels { size, ref cells } => SharedShape::voxels(size, cells),
        }
    }

    /// # Panics
    /// If the shape is not a mesh.
    pub fn mesh(&self) -> Mesh {
        match self {
            Self::BoxMesh { half } => Mesh::cuboid(*half),
            Self::SphereMesh { radius, rings, bumps, holes } => {
                let mut bumps = bumps.iter().cycle();
                let mut mesh = Mesh::sphere(*radius, *rings, || *bumps.next().unwrap());
                for hole in holes.iter().take(mesh.indices.len() / 2) {
                    mesh.indices.swap_remove(hole % mesh.indices.len());
                }
                mesh
            }
            _ => panic!("{self:?} is not a mesh"),
        }
    }
}

/// A shape of any kind.
pub fn shape() -> BoxedStrategy<ShapeDesc> {
    shape_among(&Kind::ALL)
}

/// A shape of any of these kinds. Shrinks toward the first kind.
pub fn shape_among(kinds: &[Kind]) -> BoxedStrategy<ShapeDesc> {
    Union::new(kinds.iter().copied().map(shape_of)).boxed()
}

/// A shape of each kind in turn.
pub fn every_shape() -> BoxedStrategy<ShapeDesc> {
    in_turn(Kind::ALL.map(shape_of)).boxed()
}

/// A shape near the origin, about 0.05 to 2 m across. Some are as thin as half a millimetre.
pub fn shape_of(kind: Kind) -> BoxedStrategy<ShapeDesc> {
    use ShapeDesc::*;
    match kind {
        Kind::Ball => scale(0.025, 1.0).prop_map(|radius| Ball { radius }).boxed(),
        Kind::Cuboid => sized(|half, _| Cuboid { half }),
        Kind::Capsule => (half_extents(), [point(1.0), point(1.0)])
            .prop_map(|(half, ends)| Capsule {
                ends: ends.map(|end| end * half.y),
                radius: half.x / 2.0,
            })
            .boxed(),
        Kind::Cylinder => sized(|half, _| Cylinder { half_height: half.y, radius: half.x }),
        Kind::Cone => sized(|half, _| Cone { half_height: half.y, radius: half.x }),
        Kind::ConvexHull => hull_points().prop_map(|points| ConvexHull { points }).boxed(),
        Kind::RoundCuboid => sized(|half, border| RoundCuboid { half, border }),
        Kind::RoundCylinder => {
            sized(|half, border| RoundCylinder { half_height: half.y, radius: half.x, border })
        }
        Kind::RoundCone => {
            sized(|half, border| RoundCone { half_height: half.y, radius: half.x, border })
        }
        Kind::RoundConvexHull => (hull_points(), border())
            .prop_map(|(points, border)| RoundConvexHull { points, border })
            .boxed(),
        Kind::RoundTriangle => (corners(), border())
            .prop_map(|(corners, border)| RoundTriangle { corners, border })
            .boxed(),
        Kind::Segment => [point(1.0), point(1.0)].prop_map(|ends| Segment { ends }).boxed(),
        Kind::Triangle => corners().prop_map(|corners| Triangle { corners }).boxed(),
        Kind::HalfSpace => direction().prop_map(|normal| HalfSpace { normal }).boxed(),
        Kind::TriangleMesh => mesh(),
        Kind::Polyline => on_ellipsoid(3, 8).prop_map(|points| Polyline { points }).boxed(),
        Kind::HeightField => height_field(),
        Kind::Compound => {
            many(2..=4, (pose(0.4), shape_among(Kind::CONVEX_SOLIDS))).prop_map(Compound).boxed()
        }
        Kind::Voxels => voxels(),
    }
}

/// A closed sphere of `4 * rings * rings` triangles, each vertex up to 20% off the radius.
pub fn sphere_mesh(
    radius: impl Strategy<Value = f32> + 'static,
    rings: std::ops::RangeInclusive<usize>,
) -> BoxedStrategy<ShapeDesc> {
    let vertices = 2 * rings.end().pow(2) + 2;
    (radius, rings, many(vertices..=vertices, scale(0.8, 1.2)))
        .prop_map(|(radius, rings, mut bumps)| {
            bumps.truncate(2 * rings.pow(2) + 2);
            ShapeDesc::SphereMesh { radius, rings, bumps, holes: Vec::new() }
        })
        .boxed()
}

fn border() -> super::Drawn<f32> {
    scale(0.002, 0.2)
}

fn half_extents() -> BoxedStrategy<Vec3> {
    (chance(0.25), below(3), scale(0.00025, 0.01), vector(scale(0.025, 1.0)))
        .prop_map(|(is_thin, axis, thickness, mut half)| {
            if is_thin {
                half[axis] = thickness;
            }
            half
        })
        .boxed()
}

/// A shape that half extents and a border describe.
fn sized(describe: fn(Vec3, f32) -> ShapeDesc) -> BoxedStrategy<ShapeDesc> {
    (half_extents(), border()).prop_map(move |(half, border)| describe(half, border)).boxed()
}

fn on_ellipsoid(least: usize, most: usize) -> BoxedStrategy<Vec<Vec3>> {
    (half_extents(), vec(direction(), least..=most))
        .prop_map(|(half, directions)| directions.into_iter().map(|each| each * half).collect())
        .boxed()
}

// The filters below keep shrinking from flattening a shape. Flat shapes have tests of their own.

fn corners() -> BoxedStrategy<[Vec3; 3]> {
    on_ellipsoid(3, 3)
        .prop_map(|points| [points[0], points[1], points[2]])
        .prop_filter("no area", |&[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO)
        .boxed()
}

fn hull_points() -> BoxedStrategy<Vec<Vec3>> {
    let has_hull = |points: &Vec<Vec3>| {
        let [a, b, c] = [1, 2, 3].map(|index| points[index] - points[0]);
        a.cross(b).dot(c).abs() > 1e-6 * a.length() * b.length() * c.length()
            && SharedShape::convex_hull(points).is_some()
    };
    on_ellipsoid(4, 13).prop_filter("no volume", has_hull).boxed()
}

/// A box, a bumpy sphere, or a bumpy sphere with holes.
fn mesh() -> BoxedStrategy<ShapeDesc> {
    let radius = half_extents().prop_map(Vec3::max_element);
    let gaps = sometimes(0.7, Vec::new(), many(72..=72, below(144)));
    let sphere = (gaps, sphere_mesh(radius, 3..=6)).prop_map(|(gaps, mut sphere)| {
        if let ShapeDesc::SphereMesh { holes, .. } = &mut sphere {
            *holes = gaps;
        }
        sphere
    });
    Union::new_weighted(vec![
        (3, sized(|half, _| ShapeDesc::BoxMesh { half })),
        (7, sphere.boxed()),
    ])
    .boxed()
}

fn height_field() -> BoxedStrategy<ShapeDesc> {
    let relief = sometimes(0.2, 0.0, scale(0.02, 0.5));
    let size = [scale(0.5, 2.0), scale(0.5, 1.5), scale(0.5, 2.0)];
    (relief, many(49..=49, range(-1.0, 1.0)), [below(6), below(6)], size)
        .prop_map(|(relief, heights, more, size)| {
            let [rows, columns] = more.map(|more| 2 + more);
            let heights = heights.iter().take(rows * columns).map(|each| each * relief).collect();
            ShapeDesc::HeightField { rows, columns, heights, scale: size.into() }
        })
        .boxed()
}

/// The cell at the origin, and up to about four fifths of the others in a block of 64.
fn voxels() -> BoxedStrategy<ShapeDesc> {
    (many(6..=100, below(64)), vector(scale(0.05, 0.5)))
        .prop_map(|(mut numbers, size)| {
            numbers.push(0);
            numbers.sort_unstable();
            numbers.dedup();
            let along = |number: usize| [0, 1, -1, -2][number % 4];
            let cell = |number| IVec3::new(along(number), along(number / 4), along(number / 16));
            ShapeDesc::Voxels { size, cells: numbers.into_iter().map(cell).collect() }
        })
        .boxed()
}
