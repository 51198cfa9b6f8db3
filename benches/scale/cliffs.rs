//! Work that could cost far more than its like, each over that like.

use std::hint::black_box;

use hitsense::bullet::{BulletSettings, Drag, Listener, Response};
use hitsense::melee::Role;
use hitsense::overlap::OverlapTracker;
use hitsense::parry3d::shape::Cuboid;
use hitsense::vision::{BodyPoint, Observer, Occluder, Target, Vision};
use hitsense::{
    Collider, Eye, Motion, Pose, PreparedShape, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Vec3,
};

use crate::common::levels::{self, GRAVITY, Random, SIDE, STEP, SWORD, Shapes, side_for};
use crate::common::timing::time;
use crate::common::work::{self, Work};
use crate::{Row, ratio};

pub const ROWS: [Row; 20] = [
    ("large_height_field", || ratio(field_rays(2049), field_rays(513)), "at most 3"),
    ("height_field_overlap", || ratio(field_overlaps(false), field_overlaps(true)), "at most 5"),
    ("sliding_mesh", || ratio(mesh_rays(0.1, 0.0), mesh_rays(0.0, 0.0)), "at most 2"),
    ("turning_mesh", || ratio(mesh_rays(0.0, 0.01), mesh_rays(0.0, 0.0)), "at most 5"),
    ("spinning_hull", || ratio(hull_rays(2.5), hull_rays(0.0)), "no target"),
    (
        "known_shape",
        || ratio(insertion(Insertion::Known), insertion(Insertion::First)),
        "at most 0.01",
    ),
    (
        "prepared_shape",
        || ratio(insertion(Insertion::Prepared), insertion(Insertion::First)),
        "at most 0.01",
    ),
    ("worst_frame", worst_frame, "at most 20"),
    ("leaves", || ratio(through_leaves(true), through_leaves(false)), "at most 3"),
    ("still_things", || ratio(tracking(50_000, false), tracking(5000, false)), "at most 2"),
    ("still_things_filtered", || ratio(tracking(50_000, true), tracking(5000, true)), "at most 2"),
    ("far_movers", || ratio(among_far_movers(100, 1.0), among_far_movers(0, 1.0)), "at most 4"),
    (
        "far_movers_in_flight",
        || ratio(among_far_movers(100, 0.0), among_far_movers(0, 0.0)),
        "at most 4",
    ),
    ("listeners", || ratio(heard(200), heard(20)), "at most 2"),
    ("thick_bullets_props", || over_plain(levels::props, |plain| plain.radius(0.05)), "at most 2"),
    ("thick_bullets_mesh", || over_plain(levels::mesh, |plain| plain.radius(0.05)), "at most 2"),
    ("drag_props", || over_plain(levels::props, with_drag), "at most 1.5"),
    ("drag_mesh", || over_plain(levels::mesh, with_drag), "at most 1.5"),
    ("tenfold_swings", || ratio(work::swings(5000), work::swings(500)), "at most 16"),
    ("graze", worst_graze, "no target"),
];

fn each_ray(scene: Scene<u32>, rays: Vec<Ray>) -> Work {
    Box::new(move || time(|| rays.iter().for_each(|ray| _ = black_box(scene.cast(ray, &|_| true)))))
}

/// Eye height above the points of a height field that is `side` metres across.
fn eyes_over_hills(side: f32) -> impl Iterator<Item = Vec3> {
    let mut random = Random::new(3);
    (0..20_000).map(move |_| {
        let place = random.place(side);
        place.with_y(levels::hills(place.x, place.z) + 1.6) - Vec3::new(side, 0.0, side) / 2.0
    })
}

/// The cells are as large whatever their number.
fn field_rays(points: usize) -> Work {
    let (side, mut random) = (SIDE * (points - 1) as f32 / 512.0, Random::new(4));
    let rays = eyes_over_hills(side)
        .map(|eye| Ray::new(eye, eye + random.heading() * random.range(5.0, 50.0)));
    each_ray(
        levels::scene_of(&vec![(Pose::IDENTITY, levels::height_field(points, side))]),
        rays.collect(),
    )
}

fn field_overlaps(as_mesh: bool) -> Work {
    let mut shape = levels::height_field(1025, 2.0 * SIDE);
    if as_mesh {
        let (vertices, triangles) = shape.as_heightfield().unwrap().to_trimesh();
        shape = SharedShape::trimesh(vertices, triangles).unwrap();
    }
    let (scene, eyes) = (
        levels::scene_of(&vec![(Pose::IDENTITY, shape)]),
        Vec::from_iter(eyes_over_hills(2.0 * SIDE)),
    );
    // A wide box whose underside is about level with the ground.
    let (probe, mut ids) = (Cuboid::new(Vec3::new(4.0, 1.0, 4.0)), Vec::new());
    Box::new(move || {
        let probes = eyes.iter().map(|&eye| Collider::new(&probe, Pose::from_translation(eye)));
        time(|| probes.for_each(|probe| scene.overlaps(&probe, &|_| true, &mut ids).unwrap()))
    })
}

/// A scene of one shape, which moves and turns so far in the step.
fn on_the_move(shape: SharedShape, metres: f32, radians: f32) -> Scene<u32> {
    let mut scene = Scene::new();
    let (pivot, turn) =
        (shape.compute_local_aabb().center(), Pose::new(Vec3::X * metres, Vec3::Y * radians));
    let id = scene.insert(shape, Pose::IDENTITY, 0).unwrap();
    if (metres, radians) != (0.0, 0.0) {
        let start = Pose::from_translation(pivot) * turn * Pose::from_translation(-pivot);
        scene.set_motion(id, Motion::about(start, Pose::IDENTITY, pivot)).unwrap();
    }
    scene
}

fn mesh_rays(metres: f32, radians: f32) -> Work {
    let rays = levels::bullet_segments(20_000, SIDE).into_iter().map(|ray| ray.during(0.0..1.0));
    each_ray(on_the_move(levels::mesh(SIDE).remove(0).1, metres, radians), rays.collect())
}

fn hull_rays(radians: f32) -> Work {
    let mut random = Random::new(5);
    let scene = on_the_move(levels::rock(Vec3::new(3.0, 1.0, 2.0), &mut random), 0.0, radians);
    let ray = |_| Ray::new(random.direction() * 5.0, random.vector(-3.0, 3.0)).during(0.0..1.0);
    each_ray(scene, (0..2000).map(ray).collect())
}

#[derive(Clone, Copy, PartialEq)]
enum Insertion {
    First,
    Known,
    Prepared,
}

fn insertion(kind: Insertion) -> Work {
    let shape = levels::mesh(SIDE / 4.0).remove(0).1;
    let prepared = PreparedShape::new(shape.clone()).unwrap();
    Box::new(move || {
        let mut scene = Scene::new();
        if kind == Insertion::First {
            return time(|| scene.insert(shape.clone(), Pose::IDENTITY, ()));
        }
        let mut id = None;
        let inserting =
            time(|| id = scene.insert_prepared(prepared.clone(), Pose::IDENTITY, ()).ok());
        let replacing = time(|| scene.set_shape(id.unwrap(), shape.clone()));
        if kind == Insertion::Known { replacing } else { inserting }
    })
}

/// Among 50,000 props, each frame replaces 20. Each frame counts at its best of three runs, so that the
/// worst is the scene's and not the machine's.
fn worst_frame() -> f64 {
    let (side, mut frames) = (side_for(50_000), vec![f64::INFINITY; 5000]);
    let shapes = levels::props(side);
    for _ in 0..3 {
        let (mut scene, mut random) = (levels::scene_of(&shapes), Random::new(6));
        let mut ids = Vec::from_iter(scene.iter().map(|(id, _)| id));
        let mut replace = |_| {
            let index = random.0.usize(..ids.len());
            scene.remove(ids[index]);
            ids[index] = scene
                .insert(shapes[index].1.clone(), Pose::from_translation(random.place(side)), 0)
                .unwrap();
        };
        for frame in &mut frames {
            *frame = frame.min(time(|| (0..20).for_each(&mut replace)).as_secs_f64());
        }
    }
    frames.sort_by(f64::total_cmp);
    frames[frames.len() - 1] / frames[frames.len() / 2]
}

/// One line through 80 leaves of one mesh, as a look or by `cast_all`.
fn through_leaves(is_look: bool) -> Work {
    let leaf = |index: u8| {
        [Vec3::Y, Vec3::Z - Vec3::Y, -Vec3::Z - Vec3::Y]
            .map(|corner| corner.with_x(1.0 + 0.1 * f32::from(index)))
    };
    let triangles = (0..80).map(|leaf| [0, 1, 2].map(|corner| 3 * leaf + corner));
    let bush = SharedShape::trimesh((0..80).flat_map(leaf).collect(), triangles.collect()).unwrap();
    let (scene, vision) =
        (levels::scene_of(&vec![(Pose::IDENTITY, bush)]), Vision::new(Default::default()).unwrap());
    let (body, mut hits) = ([BodyPoint::new(Vec3::X * 10.0, 1.0)], Vec::new());
    Box::new(move || {
        let (guard, thief) = (
            Observer::new(0, Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), &vision),
            Target::new(1, &body),
        );
        let look = |_| match is_look {
            true => assert!(guard.look(&scene, &thief, |_| Occluder::Passes(0.995)).seen),
            false => scene.cast_all(&Ray::new(Vec3::ZERO, body[0].position), &|_| true, &mut hits),
        };
        time(|| (0..100).for_each(look))
    })
}

/// Rays that leave at the fraction `start`, among props of which so many cross the map in this step.
fn among_far_movers(count: usize, start: f32) -> Work {
    let (mut scene, mut random) = (levels::scene_of(&levels::props(SIDE)), Random::new(9));
    for id in Vec::from_iter(scene.iter().map(|(id, _)| id).take(count)) {
        scene.move_to(id, Pose::from_parts(random.place(SIDE), random.rotation())).unwrap();
    }
    let rays = Vec::from_iter(
        levels::bullet_segments(20_000, SIDE).into_iter().map(|ray| ray.during(start..1.0)),
    );
    Box::new(move || time(|| rays.iter().for_each(|ray| _ = black_box(scene.cast(ray, &|_| true)))))
}

/// Ten balls run among so many boxes, which stand apart but for one in ten that touches its neighbour.
fn tracking(count: usize, is_filtered: bool) -> Work {
    let (mut scene, mut random, across) = (Scene::new(), Random::new(7), count.isqrt());
    for index in 0..count {
        let shove = if index % 10 == 0 { 1.25 } else { 0.0 };
        let pose = Pose::translation(
            (index % across) as f32 * 3.0 + shove,
            0.0,
            (index / across) as f32 * 3.0,
        );
        scene.insert(SharedShape::cuboid(1.0, 1.0, 1.0), pose, ()).unwrap();
    }
    let movers = [(); 10].map(|()| {
        let home = random.place(across as f32 * 3.0).with_y(0.0);
        (scene.insert(SharedShape::ball(0.5), Pose::from_translation(home), ()).unwrap(), home)
    });
    let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
    Box::new(move || {
        let step = |step: u8| {
            scene.begin_step();
            for (id, home) in movers {
                scene
                    .move_to(
                        id,
                        Pose::from_translation(
                            home + Vec3::X.rotate_y(f32::from(step) * 0.1) * 2.0,
                        ),
                    )
                    .unwrap();
            }
            let is_ball = |id| id >= movers[0].0;
            time(|| match is_filtered {
                true => tracker.step(&scene, |_, second| is_ball(second), &mut events).unwrap(),
                false => tracker.step(&scene, |_, _| true, &mut events).unwrap(),
            })
        };
        (0..63).map(step).sum()
    })
}

fn flying(shapes: &Shapes, settings: BulletSettings, listeners: &[Listener]) -> Work {
    let (scene, mut full, mut events) =
        (levels::scene_of(shapes), work::full_pool(10_000, settings), Vec::new());
    full.set_listeners(listeners).unwrap();
    Box::new(move || {
        let mut pool = full.clone();
        time(|| pool.step(&scene, STEP, |_, _| true, |_| Response::Stop, &mut events).unwrap())
    })
}

fn heard(count: usize) -> Work {
    let mut random = Random::new(8);
    let listeners = Vec::from_iter((0..count).map(|_| Listener::new(random.place(SIDE), 2.0)));
    flying(&levels::props(SIDE), BulletSettings::default().gravity(GRAVITY), &listeners)
}

fn with_drag(plain: BulletSettings) -> BulletSettings {
    plain.drag(Drag::G7 { coefficient: 0.15 })
}

fn over_plain(level: fn(f32) -> Shapes, change: fn(BulletSettings) -> BulletSettings) -> f64 {
    let (shapes, plain) = (level(SIDE), BulletSettings::default().gravity(GRAVITY));
    ratio(flying(&shapes, change(plain.clone()), &[]), flying(&shapes, plain, &[]))
}

/// The worst of several gaps, over a cut that is plainly clear.
fn worst_graze() -> f64 {
    [2e-5, 1e-4, 5e-4, 2e-3]
        .map(|gap| ratio(over_a_turntable(gap), over_a_turntable(0.02)))
        .into_iter()
        .fold(0.0, f64::max)
}

/// A wide cut that skims a turning floor of small triangles, with so many metres to spare.
fn over_a_turntable(gap: f32) -> Work {
    let heights = hitsense::parry3d::utils::Array2::zeros(41, 41);
    let scene =
        on_the_move(SharedShape::heightfield(heights, Vec3::new(10.0, 1.0, 10.0)), 0.0, 0.3);
    let (mut swing, mut events, hand) = (work::sword(), Vec::new(), Vec3::Y * (SWORD.2 + gap));
    Box::new(move || {
        swing
            .begin(Pose::from_translation(hand))
            .and(swing.move_to(Pose::new(hand, Vec3::Y * 2.9)))
            .unwrap();
        time(|| swing.step(&scene, STEP, Role::Target, &mut events).unwrap())
    })
}
