//! The fight's shapes and its dice.

use hitsense::glam::IVec3;
use hitsense::parry3d::shape::{Cuboid, TriMesh};
use hitsense::parry3d::utils::Array2;
use hitsense::{Pose, Quat, SharedShape, Vec3};

pub const LEVEL: u32 = 1;
pub const PROPS: u32 = 2;
pub const BODIES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thing {
    Bedrock,
    Ground,
    Walls,
    Prop(usize),
    Fighter(usize),
}

impl Thing {
    pub fn layers(self) -> u32 {
        match self {
            Self::Prop(_) => PROPS,
            Self::Fighter(_) => BODIES,
            _ => LEVEL,
        }
    }
}

/// Every kind of shape that parry has.
#[derive(Clone)]
pub struct Arena {
    ground: SharedShape,
    walls: SharedShape,
    props: Vec<SharedShape>,
}

impl Arena {
    pub(crate) fn new() -> Self {
        let mut dice = Dice(7);
        let heights = Array2::new(17, 17, (0..17 * 17).map(|_| dice.unit() * 0.3).collect());
        let corners: Vec<_> = (0..10).map(|_| dice.point(0.5)).collect();
        let [a, b, c] = [corners[0], corners[1], corners[2]];
        let [ball, plank] = [SharedShape::ball(0.3), SharedShape::cuboid(0.6, 0.4, 0.03)];
        let props = vec![
            ball.clone(),
            plank.clone(),
            SharedShape::capsule(a, b, 0.15),
            SharedShape::cylinder(0.4, 0.25),
            SharedShape::cone(0.4, 0.3),
            SharedShape::convex_hull(&corners).expect("the corners are not flat"),
            SharedShape::round_cuboid(0.2, 0.3, 0.1, 0.05),
            SharedShape::round_cylinder(0.3, 0.2, 0.05),
            SharedShape::round_cone(0.3, 0.2, 0.05),
            SharedShape::round_convex_hull(&corners, 0.05).expect("the corners are not flat"),
            SharedShape::round_triangle(a, b, c, 0.05),
            SharedShape::segment(a, b),
            SharedShape::triangle(a, b, c),
            SharedShape::polyline(corners, None),
            SharedShape::compound(vec![(Pose::from_translation(a), ball), (Pose::IDENTITY, plank)]),
            SharedShape::voxels(Vec3::splat(0.25), &[IVec3::ZERO, IVec3::X, IVec3::ONE]),
            box_mesh(Vec3::splat(0.25)),
        ];
        let ground = SharedShape::heightfield(heights, Vec3::new(24.0, 1.0, 24.0));
        Self { ground, walls: box_mesh(Vec3::new(14.0, 5.0, 14.0)), props }
    }

    pub fn shape(&self, thing: Thing) -> SharedShape {
        match thing {
            Thing::Bedrock => SharedShape::halfspace(Vec3::Y),
            Thing::Ground => self.ground.clone(),
            Thing::Walls => self.walls.clone(),
            Thing::Prop(kind) => self.props[kind % self.props.len()].clone(),
            Thing::Fighter(_) => SharedShape::capsule_y(0.5, 0.3),
        }
    }
}

pub fn box_triangles(half_extents: Vec3) -> TriMesh {
    let (corners, triangles) = Cuboid::new(half_extents).to_trimesh();
    TriMesh::new(corners, triangles).expect("a box has triangles")
}

fn box_mesh(half_extents: Vec3) -> SharedShape {
    SharedShape::new(box_triangles(half_extents))
}

/// Knuth's linear congruential generator. A crate's could change in a release, and move the hash.
#[derive(Clone)]
pub struct Dice(pub u64);

impl Dice {
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as f32 / 16_777_216.0
    }

    pub fn below(&mut self, count: usize) -> usize {
        (f64::from(self.unit()) * count as f64) as usize
    }

    pub fn point(&mut self, reach: f32) -> Vec3 {
        (Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0) * reach
    }

    /// A point in the arena, at about the height of a fighter.
    pub fn place(&mut self) -> Vec3 {
        self.point(1.0) * Vec3::new(11.0, 1.0, 11.0) + Vec3::Y * 1.2
    }

    /// A rotation by the stereographic projection, which is of unit length with no square root.
    pub fn turn(&mut self) -> Quat {
        let point = self.point(0.7);
        let scale = 2.0 / (1.0 + point.length_squared());
        Quat::from_vec4((point * scale).extend(scale - 1.0))
    }

    pub fn pose(&mut self) -> Pose {
        Pose::from_parts(self.place(), self.turn())
    }
}
