//! Walls that answer only rays, joined with hitboxes that show their shapes.

use hitsense::bullet::{BulletPool, BulletSettings, BulletState, Happening, Response, Shot};
use hitsense::melee::{Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::{
    FnWorld, Joined, JoinedId, Motion, Pose, RayWorld, RaysOnly, Scene, ShapeWorld, SharedShape,
    Sweep, Vec3,
};
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::{any, for_all};

/// A floor whose top is at y = -1, and a wall whose face is at x = 6.
fn walls() -> [(Pose, SharedShape); 2] {
    [
        (Pose::translation(0.0, -2.0, 0.0), SharedShape::cuboid(50.0, 1.0, 50.0)),
        (Pose::translation(7.0, 0.0, 0.0), SharedShape::cuboid(1.0, 50.0, 50.0)),
    ]
}

/// A hitbox that any ray of a swing or a ball would miss.
fn speck(place: Vec3) -> Scene {
    let mut scene = Scene::new();
    scene.insert(SharedShape::ball(0.001), Pose::from_translation(place), ()).unwrap();
    scene
}

#[test]
fn a_sword_meets_hitboxes_exactly_and_walls_by_rays() {
    let (walls, hitboxes, mut events) = (walls(), speck(Vec3::new(3.0, 0.333, 0.009)), Vec::new());
    let world = Joined(FnWorld::new(|ray, keep| walls.cast(ray, keep)), &hitboxes);
    let mut cut =
        Swing::new(Weapon::blade(Vec3::ZERO, Vec3::Y, 0.01).unwrap(), SwingSettings::default())
            .unwrap();
    cut.begin(Pose::IDENTITY).and(cut.move_to(Pose::translation(10.0, 0.0, 0.0))).unwrap();
    let role = |id| if matches!(id, JoinedId::First(_)) { Role::Blocker } else { Role::Target(()) };
    cut.step(&world, 0.1, role, &mut events).unwrap();
    assert!(matches!(events[0].kind, Outcome::Struck { .. }));
    assert_near(events[0].fraction * 10.0, 3.0 - 0.04_f32.sqrt() * 0.001_f32.sqrt(), 1e-4);
    assert_eq!(events[1].kind, Outcome::Blocked { collider: JoinedId::First(1) });
    assert_near(events[1].point.x, 6.0, cut.settings().gap);
}

#[test]
fn a_thick_bullet_meets_hitboxes_exactly_and_walls_by_rays() {
    let (walls, hitboxes, mut events) = (walls(), speck(Vec3::new(3.0, 0.033, 0.021)), Vec::new());
    let world = Joined(FnWorld::new(|ray, keep| walls.cast(ray, keep)), &hitboxes);
    let mut pool = BulletPool::new(BulletSettings::default().radius(0.05)).unwrap();
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap();
    pool.step(&world, 0.1, |_, _| true, |_| Response::Pass, &mut events).unwrap();
    let [Happening::Impact { hit: first, .. }, Happening::Impact { hit: second, .. }] =
        events.iter().map(|event| event.kind).collect::<Vec<_>>()[..]
    else {
        panic!("{events:?}")
    };
    assert!(matches!((first.id, second.id), (JoinedId::Second(_), JoinedId::First(1))));
    assert_near(second.fraction * 10.0, 5.95, MILLIMETRE);
}

#[test]
fn a_ball_meets_the_faces_of_a_corner_by_rays_as_it_does_by_shapes() {
    let mut hits = 0;
    for_all!(
        2000,
        [
            pose = any::pose(5.0),
            from = any::point(0.4),
            to = any::point(9.0),
            radius = any::scale(0.005, 0.5)
        ],
        {
            let walls = walls().map(|(own, shape)| (pose * own, shape));
            let sweep = Sweep::ball(pose * from, pose * to, radius);
            let (exact, traced) =
                (walls.sweep(&sweep, &|_| true), RaysOnly(&walls).sweep(&sweep, &|_| true));
            let is_graze = |radius| {
                walls.sweep(&Sweep::ball(pose * from, pose * to, radius), &|_| true).is_some()
            };
            if is_graze(radius + MILLIMETRE) == is_graze(radius - MILLIMETRE) {
                assert_eq!(exact.is_some(), traced.is_some());
                if let Some((exact, traced)) = exact.zip(traced) {
                    let late = (traced.fraction - exact.fraction)
                        * (pose.rotation * (to - from)).dot(exact.normal);
                    assert_near(late, 0.0, MILLIMETRE);
                    hits += 1;
                }
            }
        }
    );
    assert!(hits > 500, "{hits}");
}

#[test]
fn a_box_is_swept_by_rays_to_within_their_gap() {
    let (walls, shield) = (walls(), SharedShape::cuboid(0.2, 0.5, 0.4));
    let bash = Sweep::convex(
        &*shield,
        Motion::about(Pose::IDENTITY, Pose::translation(10.0, 0.0, 0.0), Vec3::ZERO),
    );
    assert_near(
        RaysOnly(&walls).sweep_convex(&bash, &|_| true).unwrap().fraction * 10.0,
        5.8,
        0.05,
    );
}

#[test]
fn a_grenade_comes_to_rest_on_a_floor_of_rays_where_it_does_on_shapes() {
    let walls = walls();
    let rest = |world: &dyn ShapeWorld<Id = usize>| {
        let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05);
        let (mut pool, bounce) = (
            BulletPool::new(settings).unwrap(),
            Response::Bounce { restitution: 0.4, friction: 0.4 },
        );
        let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::new(12.0, 1.0, 2.0), ())).unwrap().id;
        (0..300).for_each(|_| {
            pool.step(world, 1.0 / 60.0, |_, _| true, |_| bounce, &mut Vec::new()).unwrap()
        });
        assert_eq!(pool.get(id).unwrap().state, BulletState::Resting);
        pool.get(id).unwrap().position
    };
    assert_at(rest(&RaysOnly(&walls)), rest(&walls), 0.01);
}
