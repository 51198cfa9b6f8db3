//! One shape of every bounded kind, and a test that two sets of points are spread alike.

use hitsense::parry3d::utils::Array2;
use hitsense::{Aabb, Pose, SharedShape, Vec3, glam::IVec3};
use oracle::{DVec3, Mesh, Model, Random};
use support::disguise::{Custom, Shows};
use support::scale::scaled;

pub struct Exhibit {
    pub name: String,
    pub shape: SharedShape,
    pub model: Model,
    pub bounds: Aabb,
    /// No line crosses the surface more often than this.
    pub most_crossings: usize,
}

impl Exhibit {
    pub fn new(plain: SharedShape, most_crossings: usize) -> Self {
        let (name, bounds) = (format!("{:?}", plain.shape_type()), plain.compute_local_aabb());
        Self { name, model: Model::new(&*plain), bounds, shape: plain, most_crossings }
    }

    fn disguised(self, shows: Shows) -> Self {
        let name = format!("{} that shows {shows:?}", self.name);
        Self { name, shape: SharedShape::new(Custom(self.shape, shows)), ..self }
    }

    /// The centre and radius of a ball around it.
    pub fn ball(&self) -> (DVec3, f64) {
        (self.bounds.center().as_dvec3(), f64::from(self.bounds.half_extents().length()) * 1.01)
    }

    /// How unlike two sources of points are, in standard deviations: chi-squared over a grid of
    /// cells, made normal by Wilson and Hilferty's cube root.
    pub fn misfit(&self, sources: [&mut dyn FnMut() -> DVec3; 2]) -> f64 {
        // The grid is off centre, so that no face lies on the border of a cell.
        let (low, size) = (self.bounds.mins - 0.013, self.bounds.extents() + 0.037);
        let [ones, others] = sources.map(|source| {
            let mut counts = [0.0_f64; 64];
            for _ in 0..scaled(4000) {
                let cell = ((source().as_vec3() - low) / size * 4.0).as_uvec3();
                counts[(cell.x * 16 + cell.y * 4 + cell.z) as usize] += 1.0;
            }
            counts
        });
        let cells = ones.iter().zip(others).filter(|&(one, other)| one + other > 0.0);
        let terms: Vec<_> =
            cells.map(|(one, other)| (one - other).powi(2) / (one + other)).collect();
        let freedom = terms.len() as f64 - 1.0;
        let variance = 2.0 / (9.0 * freedom);
        ((terms.iter().sum::<f64>() / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
    }
}

/// Two sources that are alike have a greater misfit once in 30,000 times.
pub const ALIKE: f64 = 4.0;

/// Every bounded kind that has an area, and the three sorts of custom shape.
pub fn gallery() -> Vec<Exhibit> {
    let mut random = Random::new(1);
    let points: Vec<_> = (0..8).map(|_| random.unit_vector() * Vec3::new(1.0, 0.6, 0.8)).collect();
    let [first, second, third] = [Vec3::X, Vec3::new(-0.5, 0.9, 0.2), Vec3::new(-0.2, -0.6, 0.7)];
    let (brick, cone) = (SharedShape::cuboid(0.9, 0.3, 0.5), SharedShape::cone(0.7, 0.5));
    let heights = (0..9).map(|_| random.range(-0.6, 0.6)).collect();
    let cells = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].map(IVec3::from);
    // The second brick is flush with the first on four sides, and the cone is sunk in both.
    let compound = SharedShape::compound(vec![
        (Pose::IDENTITY, brick.clone()),
        (Pose::translation(0.5, 0.0, 0.0), brick.clone()),
        (Pose::new(Vec3::Y * 0.6, Vec3::Z * 0.4), cone.clone()),
    ]);
    let convex = [
        SharedShape::ball(0.7),
        brick.clone(),
        SharedShape::capsule(first, second, 0.5),
        SharedShape::cylinder(0.4, 0.7),
        cone.clone(),
        SharedShape::convex_hull(&points).unwrap(),
        SharedShape::round_cuboid(0.6, 0.1, 0.3, 0.3),
        SharedShape::round_cylinder(0.2, 0.4, 0.3),
        SharedShape::round_cone(0.5, 0.4, 0.2),
        SharedShape::round_convex_hull(&points, 0.3).unwrap(),
        SharedShape::round_triangle(first, second, third, 0.25),
        SharedShape::triangle(first, second, third),
    ];
    let concave = [
        Mesh::bumpy_sphere(&mut random, 1.0, 2).shape(),
        SharedShape::heightfield(Array2::new(3, 3, heights), Vec3::new(2.0, 1.0, 1.5)),
        compound.clone(),
        SharedShape::voxels(Vec3::new(0.7, 0.4, 0.5), &cells),
    ];
    let mut all = Vec::from(convex.map(|shape| Exhibit::new(shape, 2)));
    all.extend(concave.map(|shape| Exhibit::new(shape, 6)));
    all.push(Exhibit::new(cone, 2).disguised(Shows::SupportMap));
    all.push(Exhibit::new(brick, 2).disguised(Shows::Nothing));
    all.push(Exhibit::new(compound, 6).disguised(Shows::Parts));
    all
}
