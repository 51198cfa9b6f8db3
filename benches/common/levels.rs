//! Seeded levels, and the rays and bodies that go in them.

use std::f32::consts::TAU;

use hitsense::parry3d::shape::TriMesh;
use hitsense::parry3d::utils::Array2;
use hitsense::{Aabb, Pose, Quat, Ray, Scene, SharedShape, Vec2, Vec3};

/// Metres across, at the usual size.
pub const SIDE: f32 = 400.0;
pub const HEIGHT: f32 = 10.0;
pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
pub const STEP: f32 = 1.0 / 60.0;

pub type Shapes = Vec<(Pose, SharedShape)>;

/// Metres across a level that holds `count` things as densely as the props.
pub fn side_for(count: usize) -> f32 {
    SIDE * (count as f32 / 10_000.0).sqrt()
}

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::new(self.range(low, high), self.range(low, high), self.range(low, high))
    }

    pub fn direction(&mut self) -> Vec3 {
        let (height, turn) = (self.range(-1.0, 1.0), Vec2::from_angle(self.range(0.0, TAU)));
        let level = turn * (1.0 - height * height).sqrt();
        Vec3::new(level.x, height, level.y)
    }

    /// Any bearing, within about 11 degrees of level, as shots and glances are.
    pub fn heading(&mut self) -> Vec3 {
        let level = Vec2::from_angle(self.range(0.0, TAU));
        Vec3::new(level.x, self.range(-0.2, 0.2), level.y).normalize()
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_axis_angle(self.direction(), self.range(0.0, TAU))
    }

    /// A point in a level that is `side` metres across.
    pub fn place(&mut self, side: f32) -> Vec3 {
        self.vector(0.0, 1.0) * Vec3::new(side, HEIGHT, side)
    }
}

/// Randomly rotated cuboids, capsules and balls, 0.5 to 3 m across: 10,000 at the usual side.
pub fn props(side: f32) -> Shapes {
    let mut random = Random::new(1);
    let count = (10_000.0 * (side / SIDE).powi(2)).round() as usize;
    let prop = |_| {
        let half = random.vector(0.25, 1.5);
        let shape = match random.0.u8(..3) {
            0 => SharedShape::cuboid(half.x, half.y, half.z),
            1 => SharedShape::capsule_y(half.x * 0.6, half.x * 0.4),
            _ => SharedShape::ball(half.x),
        };
        (Pose::from_parts(random.place(side), random.rotation()), shape)
    };
    (0..count).map(prop).collect()
}

/// A convex hull of 24 points.
pub fn rock(half: Vec3, random: &mut Random) -> SharedShape {
    SharedShape::convex_hull(&[(); 24].map(|()| random.direction() * half)).unwrap()
}

/// The height of rolling terrain.
pub fn hills(x: f32, z: f32) -> f32 {
    1.5 * (x * 0.05).sin() * (z * 0.04).cos() + 0.5 * (x * 0.31 + z * 0.23).sin()
}

/// That terrain about the origin, with so many points on a side of so many metres.
pub fn height_field(points: usize, side: f32) -> SharedShape {
    let (mut random, spacing) = (Random::new(2), side / (points - 1) as f32);
    let height = |index: usize| {
        let [x, z] = [index / points, index % points].map(|cell| cell as f32 * spacing);
        hills(x, z) + random.range(-0.1, 0.1) * spacing
    };
    let heights = Array2::new(points, points, (0..points * points).map(height).collect());
    SharedShape::heightfield(heights, Vec3::new(side, 1.0, side))
}

/// Rolling terrain under box-shaped buildings: 200,000 triangles at the usual side.
pub fn terrain_and_buildings(side: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut random, scale) = (Random::new(2), side / SIDE);
    let cells = (304.0 * scale).round() as u32;
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for row in 0..=cells {
        for column in 0..=cells {
            let Vec2 { x, y: z } = Vec2::new(column as f32, row as f32) * (side / cells as f32);
            vertices.push(Vec3::new(x, hills(x, z) + random.range(-0.1, 0.1), z));
            if row < cells && column < cells {
                let (near, far) = (row * (cells + 1) + column, (row + 1) * (cells + 1) + column);
                triangles.extend([[near, far, near + 1], [near + 1, far, far + 1]]);
            }
        }
    }
    for _ in 0..(1264.0 * scale * scale).round() as usize {
        let half =
            Vec3::new(random.range(1.5, 4.0), random.range(2.0, 6.0), random.range(1.5, 4.0));
        let pose =
            Pose::new(random.place(side).with_y(half.y - 2.0), Vec3::Y * random.range(0.0, TAU));
        let (corners, faces) = hitsense::parry3d::shape::Cuboid::new(half).to_trimesh();
        triangles
            .extend(faces.iter().map(|face| face.map(|corner| corner + vertices.len() as u32)));
        vertices.extend(corners.iter().map(|&corner| pose * corner));
    }
    (vertices, triangles)
}

pub fn mesh(side: f32) -> Shapes {
    let (vertices, triangles) = terrain_and_buildings(side);
    vec![(Pose::IDENTITY, SharedShape::new(TriMesh::new(vertices, triangles).unwrap()))]
}

/// A scene in its first step, whose data is each shape's index.
pub fn scene_of(shapes: &Shapes) -> Scene<u32> {
    let mut scene = Scene::new();
    for (index, (pose, shape)) in shapes.iter().enumerate() {
        scene.insert(shape.clone(), *pose, index as u32).unwrap();
    }
    scene.begin_step();
    scene
}

fn rays(count: usize, side: f32, longest: f32) -> Vec<Ray> {
    let mut random = Random::new(3);
    let ray = |_| {
        let from = random.place(side);
        Ray::new(from, from + random.heading() * random.range(5.0, longest))
    };
    (0..count).map(ray).collect()
}

/// 5 to 15 m long, in random order.
pub fn bullet_segments(count: usize, side: f32) -> Vec<Ray> {
    rays(count, side, 15.0)
}

/// 5 to 50 m long, in random order.
pub fn sight_lines(count: usize, side: f32) -> Vec<Ray> {
    rays(count, side, 50.0)
}

/// Boxes 0.5 to 3 m across, as dense as the props.
pub fn boxes(count: usize) -> Vec<Aabb> {
    let (mut random, side) = (Random::new(4), side_for(count));
    (0..count)
        .map(|_| Aabb::from_half_extents(random.place(side), random.vector(0.25, 1.5)))
        .collect()
}

/// Walls 1 to 4 m long, one in each cell of a 6 m grid around the origin, so that none cross.
pub fn walls(count: usize) -> Vec<[Vec2; 2]> {
    let (mut random, across) = (Random::new(5), (count as f32).sqrt().ceil() as usize);
    let wall = |index: usize| {
        let cell =
            Vec2::new((index % across) as f32, (index / across) as f32) - (across / 2) as f32;
        let middle = (cell + 0.5) * 6.0 + random.vector(-0.9, 0.9).truncate();
        let half = Vec2::from_angle(random.range(0.0, TAU)) * random.range(0.5, 2.0);
        [middle - half, middle + half]
    };
    (0..count).map(wall).collect()
}

/// A fighter's twelve hitboxes, standing at `feet`: a head, a trunk, a pelvis, a shield and limbs.
pub fn hitboxes(feet: Vec3, random: &mut Random) -> Shapes {
    let mut parts = vec![
        (Vec3::Y * 1.65, SharedShape::ball(0.12)),
        (Vec3::Y * 1.25, SharedShape::capsule_y(0.15, 0.18)),
        (Vec3::Y * 0.95, SharedShape::cuboid(0.17, 0.1, 0.12)),
        (Vec3::new(0.25, 1.1, 0.3), SharedShape::cuboid(0.2, 0.3, 0.02)),
    ];
    for side in [-1.0, 1.0] {
        for (x, y, radius) in
            [(0.28, 1.3, 0.05), (0.32, 1.0, 0.04), (0.1, 0.65, 0.08), (0.1, 0.25, 0.06)]
        {
            parts.push((Vec3::new(x * side, y, 0.0), SharedShape::capsule_y(0.14, radius)));
        }
    }
    let facing = Pose::new(feet, Vec3::Y * random.range(0.0, TAU));
    parts
        .into_iter()
        .map(|(at, shape)| (facing * Pose::new(at, random.vector(-0.3, 0.3)), shape))
        .collect()
}

/// A sword's hilt and tip about the shoulder, and its radius.
pub const SWORD: (Vec3, Vec3, f32) = (Vec3::new(0.4, 0.0, 0.0), Vec3::new(1.5, 0.0, 0.0), 0.02);

/// The degrees of a whole cut in one step, and of one step's share of a cut.
pub const WIDE: [f32; 2] = [90.0, 170.0];
pub const NARROW: [f32; 2] = [10.0, 20.0];

/// A turn about a shoulder, through a fighter who stands at `feet`.
#[derive(Clone, Copy)]
pub struct Cut {
    pub start: Pose,
    /// The axis, times the angle.
    pub turn: Vec3,
}

impl Cut {
    pub fn at(feet: Vec3, [least, most]: [f32; 2], random: &mut Random) -> Self {
        let (bearing, angle) = (random.range(0.0, TAU), random.range(least, most).to_radians());
        let middle =
            Quat::from_rotation_y(bearing) * Quat::from_rotation_x(random.range(-0.8, 0.8));
        let shoulder =
            feet + Vec3::Y * random.range(1.0, 1.5) - middle * Vec3::X * random.range(0.9, 1.4);
        Self {
            start: Pose::from_parts(shoulder, middle * Quat::from_rotation_y(-angle / 2.0)),
            turn: middle * Vec3::Y * angle,
        }
    }

    pub fn end(&self) -> Pose {
        Pose::from_parts(
            self.start.translation,
            Quat::from_scaled_axis(self.turn) * self.start.rotation,
        )
    }
}
