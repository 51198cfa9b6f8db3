//! The kinds of world, and the places in each that queries start from.

use hitsense::glam::IVec3;
use hitsense::parry3d::bounding_volume::BoundingVolume;
use hitsense::parry3d::shape::{Ball, Capsule};
use hitsense::{Face, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Sweep, Vec3};

use crate::common::levels::{self, Random, SIDE, Shapes};

const EYE_HEIGHT: f32 = 1.6;

pub struct World {
    pub name: String,
    pub shapes: Shapes,
    /// Whether queries start at eye height above a floor, and not just in the open.
    has_floors: bool,
    /// If there are any, queries start near these. A real level's box is mostly empty sky.
    pub landmarks: Vec<Vec3>,
}

type Build = fn(&str) -> World;

pub const ALL: [(&str, Build); 14] = [
    ("level_mesh", |name| World::on_floors(name, as_one_mesh(&brushes()))),
    ("furnished", |name| World::on_floors(name, as_one_mesh(&brushes())).furnished()),
    ("level_hulls", |name| World::on_floors(name, brushes())),
    ("terrain_mesh", |name| World::on_floors(name, levels::mesh(SIDE))),
    ("height_field", |name| {
        World::on_floors(name, vec![(Pose::IDENTITY, levels::height_field(513, SIDE))])
    }),
    ("voxels", |name| World::on_floors(name, voxel_hills())),
    ("boxes", |name| World::of_props(name, |half, _| SharedShape::cuboid(half.x, half.y, half.z))),
    ("capsules", |name| {
        World::of_props(name, |half, _| SharedShape::capsule_y(half.y, half.x * 0.6))
    }),
    ("hulls", |name| World::of_props(name, levels::rock)),
    ("cylinders", |name| World::of_props(name, |half, _| SharedShape::cylinder(half.y, half.x))),
    ("compounds", |name| World::of_props(name, eight_boxes)),
    ("shared_hulls", |name| World::of_shared_props(name, levels::rock)),
    ("shared_compounds", |name| World::of_shared_props(name, eight_boxes)),
    ("instances", |name| {
        let meshes = Vec::from_iter((0..16_u8).map(|index| boulder(0.4 + f32::from(index) * 0.07)));
        World::of_props(name, |_, random| meshes[random.0.usize(..16)].clone())
    }),
];

/// A person whose eyes are at the origin, and whose feet are just off the floor.
pub fn person() -> Capsule {
    Capsule::new(Vec3::Y * -1.2, Vec3::ZERO, 0.3)
}

impl World {
    pub fn on_floors(name: &str, shapes: Shapes) -> Self {
        Self { name: name.into(), shapes, has_floors: true, landmarks: Vec::new() }
    }

    /// 10,000 randomly turned props, each made from its half extents.
    fn of_props(name: &str, shape: impl Fn(Vec3, &mut Random) -> SharedShape) -> Self {
        let mut random = Random::new(1);
        let prop = |_| {
            let shape = shape(random.vector(0.25, 1.5), &mut random);
            (Pose::from_parts(random.place(SIDE), random.rotation()), shape)
        };
        Self {
            name: name.into(),
            shapes: (0..10_000).map(prop).collect(),
            has_floors: false,
            landmarks: Vec::new(),
        }
    }

    /// The same props, which share 200 shapes as a game's do.
    fn of_shared_props(name: &str, shape: fn(Vec3, &mut Random) -> SharedShape) -> Self {
        let mut random = Random::new(22);
        let shapes = Vec::from_iter((0..200).map(|_| shape(random.vector(0.25, 1.5), &mut random)));
        Self::of_props(name, |_, random| shapes[random.0.usize(..shapes.len())].clone())
    }

    /// The level with 600 crates, barrels, rocks and people on its floors, all in one scene.
    pub fn furnished(mut self) -> Self {
        let mut random = Random::new(23);
        let kinds = Vec::from_iter((0..40).map(|index| {
            let half = random.vector(0.25, 0.7);
            match index % 4 {
                0 => SharedShape::cuboid(half.x, half.y, half.z),
                1 => SharedShape::cylinder(half.y, half.x),
                2 => levels::rock(half, &mut random),
                _ => SharedShape::capsule_y(half.y, half.x * 0.6),
            }
        }));
        let places = self.eyes(&levels::scene_of(&self.shapes), 600);
        for (eye, shape) in places.into_iter().zip(kinds.iter().cycle()) {
            let pose =
                Pose::new(eye - Vec3::Y * (EYE_HEIGHT - 0.6), Vec3::Y * random.range(0.0, 6.0));
            self.shapes.push((pose, shape.clone()));
        }
        self
    }

    /// Places, in random order, where a person's eyes can be. There are fewer if those are hard to find.
    pub fn eyes(&self, scene: &Scene<u32>, count: usize) -> Vec<Vec3> {
        let boxes = self.shapes.iter().map(|(pose, shape)| shape.compute_aabb(pose));
        let Some(bounds) = boxes.reduce(|all, one| all.merged(&one)) else { return Vec::new() };
        let mut random = Random::new(20);
        let eye = |_| {
            let mut eye = bounds.mins + bounds.extents() * random.vector(0.0, 1.0);
            if !self.landmarks.is_empty() {
                eye = self.landmarks[random.0.usize(..self.landmarks.len())]
                    + random.vector(-4.0, 4.0);
            }
            if self.has_floors {
                let probe = Ray::new(eye + Vec3::Y, eye - Vec3::Y * 3.0);
                let floor = scene.cast(&probe, &|_| true)?;
                (floor.face != Face::Inside && floor.normal.y > 0.7).then_some(())?;
                eye = floor.point + Vec3::Y * EYE_HEIGHT;
            }
            let standing = Sweep::capsule(person(), Pose::from_translation(eye));
            scene.sweep(&standing, &|_| true).is_none().then_some(eye)
        };
        (0..200 * count).filter_map(eye).take(count).collect()
    }
}

/// A shooter's level as brushes: two storeys of rooms, with doorways, pillars, crates and ramps.
fn brushes() -> Shapes {
    const ROOM: f32 = 10.0;
    let (mut random, mut shapes) = (Random::new(21), Vec::new());
    for index in 0..200_u8 {
        let cell = Vec3::new((index % 10).into(), (index / 100).into(), (index / 10 % 10).into());
        let corner = cell * Vec3::new(ROOM, 5.0, ROOM);
        let mut brush = |points: &[Vec3]| {
            let points = Vec::from_iter(points.iter().map(|point| corner + point));
            shapes.push((Pose::IDENTITY, SharedShape::convex_hull(&points).unwrap()));
        };
        let block =
            |low: [f32; 3], high: [f32; 3]| hitsense::Aabb::new(low.into(), high.into()).vertices();
        brush(&block([0.0, -0.4, 0.0], [ROOM, 0.0, ROOM]));
        for turn in [|point: Vec3| point, |point: Vec3| Vec3::new(point.z, point.y, point.x)] {
            let (door, width) = (random.range(1.0, 4.0), random.range(2.0, 5.0));
            brush(&block([0.0, 0.0, 0.0], [door, 4.6, 0.4]).map(turn));
            brush(&block([door, 3.0, 0.0], [door + width, 4.6, 0.4]).map(turn));
            brush(&block([door + width, 0.0, 0.0], [ROOM, 4.6, 0.4]).map(turn));
        }
        for kind in 0..8 {
            let pose = Pose::new(
                random.vector(1.5, ROOM - 1.5).with_y(0.0),
                Vec3::Y * random.range(0.0, 3.0),
            );
            let ring =
                |side: u8| (Vec3::X * 0.4).rotate_y(f32::from(side) * std::f32::consts::FRAC_PI_4);
            let points: Vec<Vec3> = match kind {
                0 | 1 => (0..8).flat_map(|side| [ring(side), ring(side).with_y(4.6)]).collect(),
                2 => {
                    block([0.0; 3], [2.0, 1.0, 1.0]).into_iter().filter(|at| at.y <= at.x).collect()
                }
                _ => block([0.0; 3], random.vector(0.4, 1.3).into()).into(),
            };
            brush(&Vec::from_iter(points.into_iter().map(|point| pose * point)));
        }
    }
    shapes
}

fn as_one_mesh(brushes: &Shapes) -> Shapes {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (_, brush) in brushes {
        let (corners, faces) = brush.as_convex_polyhedron().unwrap().to_trimesh();
        triangles.extend(faces.iter().map(|face| face.map(|at| at + vertices.len() as u32)));
        vertices.extend(corners);
    }
    vec![(Pose::IDENTITY, SharedShape::trimesh(vertices, triangles).unwrap())]
}

/// Hills of half-metre voxels, 128 m across.
fn voxel_hills() -> Shapes {
    let column = |index: i32| {
        let (x, z) = (index % 256, index / 256);
        let top = (4.0 * levels::hills(x as f32 * 0.5, z as f32 * 0.5)) as i32;
        (-10..top).map(move |y| IVec3::new(x, y, z))
    };
    let cells = Vec::from_iter((0..256 * 256).flat_map(column));
    vec![(Pose::IDENTITY, SharedShape::voxels(Vec3::splat(0.5), &cells))]
}

fn eight_boxes(half: Vec3, random: &mut Random) -> SharedShape {
    let part = |_| {
        let (pose, size) = (
            Pose::from_parts(random.vector(-0.7, 0.7) * half, random.rotation()),
            random.vector(0.1, 0.5),
        );
        (pose, SharedShape::cuboid(size.x, size.y, size.z))
    };
    SharedShape::compound((0..8).map(part).collect())
}

/// A closed mesh of 480 triangles.
fn boulder(radius: f32) -> SharedShape {
    let (vertices, triangles) = Ball::new(radius).to_trimesh(16, 16);
    let squashed = vertices.into_iter().map(|vertex| vertex * Vec3::new(1.0, 0.6, 0.8));
    SharedShape::trimesh(squashed.collect(), triangles).unwrap()
}
