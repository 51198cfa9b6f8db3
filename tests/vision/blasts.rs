//! Blasts as a player expects them: on their own side of a sheet, over a kerb, and on a body's whole outline.

use std::cell::Cell;

use super::kit::*;
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::vision::{Blast, BodyPoint, Caught, Noise, Observer, Occluder, Target};
use hitsense::{ByPart, Eye, Pose, Quat, Ray, RayWorld, Scene, SharedShape, Vec3};
use oracle::Random;
use support::near::assert_near;

fn person(feet: Vec3) -> Thing {
    (Pose::from_translation(feet + Vec3::Y * 0.9), SharedShape::capsule_y(0.6, 0.3))
}

/// The exposure of one body to a blast of 5 m.
fn exposure(walls: &[Thing], body: &[Thing], center: Vec3) -> f32 {
    catch(Blast::new(5.0).unwrap(), walls, body, center).exposure.share
}

fn catch(mut blast: Blast<()>, walls: &[Thing], body: &[Thing], center: Vec3) -> Caught<()> {
    let (world, mut caught) = ([walls, body].concat(), Vec::new());
    let whose = |id| if id < walls.len() { Occluder::Opaque } else { Occluder::Body(()) };
    blast.catch(&world[..], center, whose, &mut caught).unwrap();
    caught[0]
}

/// Whether a blast at `center` reaches `point`. Every call that takes a source must agree.
#[track_caller]
fn reaches(walls: &[Thing], center: Vec3, point: Vec3) -> bool {
    let (points, mut caught) = ([BodyPoint::new(point, 1.0)], Vec::new());
    let (target, opaque) = (Target::new(0, &points), |_| Occluder::Opaque);
    Blast::new(5.0).unwrap().catch_targets(walls, center, &[target], opaque, &mut caught).unwrap();
    let vision = plain_vision();
    let guard = Observer::new(0, Eye::new(point, Vec3::X, Vec3::Y), &vision);
    let heard = guard.listen(walls, &Noise::new(1, center, 1.0).corner_share(0.0), opaque);
    let shares = [
        caught[0].exposure.share,
        exposure(walls, &[(Pose::from_translation(point), SharedShape::ball(0.05))], center),
        target.exposure(walls, center, opaque).share,
        f32::from(u8::from(heard.is_some())),
    ];
    assert!(shares == [0.0; 4] || shares == [1.0; 4], "{shares:?} from {center} to {point}");
    shares[0] > 0.0
}

#[test]
fn a_grenade_that_rests_on_a_sheet_does_not_reach_the_other_side() {
    for across in [Vec3::Z, -Vec3::Z] {
        let floor = [quad(Vec3::X * -20.0 - across * 20.0, Vec3::X * 40.0, across * 40.0)];
        let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).life(60.0);
        let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
        let id = pool.fire(Shot::new(Vec3::Y, Vec3::X, ())).unwrap().id;
        for _ in 0..240 {
            let bounce = Response::Bounce { restitution: 0.4, friction: 0.4 };
            pool.step(&floor, 1.0 / 60.0, |_, _| true, |_| bounce, &mut events).unwrap();
        }
        let rest = pool.get(id).unwrap().position;
        assert!(rest.y < 1e-3, "{rest}");
        assert!(
            reaches(&floor, rest, rest + Vec3::ONE) && !reaches(&floor, rest, rest - Vec3::ONE)
        );
    }
}

#[test]
fn a_blast_exactly_on_a_sheet_is_on_both_sides_and_one_on_a_solid_is_outside_it() {
    let sheet = [quad(Vec3::new(-9.0, 0.0, -9.0), Vec3::Z * 20.0, Vec3::X * 20.0)];
    assert!(reaches(&sheet, Vec3::ZERO, Vec3::ONE) && reaches(&sheet, Vec3::ZERO, -Vec3::ONE));
    let slab = [block([-9.0, -0.1, -9.0], [9.0, 0.0, 9.0])];
    for center in [Vec3::ZERO, Vec3::Y * -4e-4] {
        assert!(reaches(&slab, center, Vec3::ONE) && !reaches(&slab, center, -Vec3::ONE));
    }
}

#[test]
fn a_blast_in_a_corner_of_sheets_reaches_only_its_own_room() {
    let mut random = Random::new(1);
    for case in 0..600 {
        // Two walls meet along Y at any angle, on a floor. Each may face either way.
        let angle = [90.0, random.range(25.0, 150.0)][case % 2].to_radians();
        let ways = [Vec3::X, Vec3::new(angle.cos(), 0.0, angle.sin())];
        let site = if case % 3 == 0 { Pose::IDENTITY } else { random.pose(30.0) };
        let mut sheet = |corner, one, other| {
            let (_, shape) = if random.chance(0.5) {
                quad(corner, one, other)
            } else {
                quad(corner, other, one)
            };
            (site, shape)
        };
        let mut walls = Vec::from(ways.map(|way| sheet(Vec3::ZERO, way * 9.0, Vec3::Y * 9.0)));
        walls.push(sheet(Vec3::new(-9.0, 0.0, -9.0), Vec3::X * 18.0, Vec3::Z * 18.0));
        let middle = (ways[0] + ways[1]).normalize();
        let inside = site * (middle * 2.0 + Vec3::Y);

        let miss = [0.0, 1e-5, 3e-4, 1e-3][case / 6 % 4];
        let aim = ways[0] * miss + Vec3::Y * [1.0, 3e-4][case / 24 % 2];
        let rocket = Ray::new(inside, inside.lerp(site * aim, 1.5));
        // Two colliders do not make a watertight joint, and a rocket may go through it.
        let hit =
            walls.cast(&rocket, &|_| true).filter(|hit| hit.point.distance(site * aim) < 0.01);
        let resting = site * (middle * (1.5e-4 / (angle / 2.0).sin()) + Vec3::Y * 1.5e-4);
        for center in hit.map(|hit| hit.off_surface()).into_iter().chain([resting]) {
            assert!(reaches(&walls, center, inside), "case {case}");
            let behind = [ways[0] - Vec3::Z, ways[1] + ways[1].cross(Vec3::Y), -middle];
            for outside in behind.map(|it| it + Vec3::Y).into_iter().chain([middle - Vec3::Y]) {
                assert!(!reaches(&walls, center, site * outside), "case {case}, {outside}");
            }
        }
    }
}

#[test]
fn a_blast_where_one_sheet_ends_against_the_middle_of_another_stays_on_its_own_side() {
    let mut random = Random::new(4);
    for case in 0..400 {
        let angle = [90.0, random.range(25.0, 155.0)][case % 2].to_radians();
        let way = Vec3::new(angle.cos(), 0.0, angle.sin());
        let site = if case % 3 == 0 { Pose::IDENTITY } else { random.pose(30.0) };
        let sheets = [(Vec3::X * -9.0, Vec3::X * 18.0), (Vec3::ZERO, way * 9.0)];
        let mut walls = sheets.map(|(corner, along)| {
            let sides =
                if random.chance(0.5) { [along, Vec3::Y * 9.0] } else { [Vec3::Y * 9.0, along] };
            (site, quad(corner, sides[0], sides[1]).1)
        });
        walls.rotate_left(random.below(2));
        let rooms =
            [Vec3::X, -Vec3::X].map(|wall| site * ((wall + way).normalize() * 2.0 + Vec3::Y));
        let (joint, behind) = (site * Vec3::Y, site * Vec3::new(0.0, 1.0, -2.0));
        for [own, other] in [rooms, [rooms[1], rooms[0]]] {
            let hit = walls.cast(&Ray::new(own, own.lerp(joint, 1.5)), &|_| true).unwrap();
            let reached =
                [own, other, behind].map(|point| reaches(&walls, hit.off_surface(), point));
            assert_eq!(reached, [true, false, false], "case {case}");
        }
    }
}

#[test]
fn a_kerb_or_a_stair_is_no_shelter_and_a_wall_is() {
    let road = block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    for center in [Vec3::ZERO, Vec3::Y * 0.05] {
        for (height, gap) in [(0.15, 0.1), (0.2, 0.05), (0.2, 0.3), (0.2, 0.7)] {
            let walls = [road.clone(), block([gap, 0.0, -9.0], [9.0, height, 9.0])];
            let body = [person(Vec3::new(gap + 1.5, height, 0.0))];
            assert!(exposure(&walls, &body, center) > 0.7, "{height} m high, {gap} m off");
        }
        let walls = [road.clone(), block([0.1, 0.0, -9.0], [9.0, 0.15, 9.0])];
        let (point, body) =
            (Blast::new(5.0).unwrap().size(0.0).unwrap(), Vec3::new(1.6, 0.15, 0.0));
        assert!(catch(point, &walls, &[person(body)], center).exposure.share < 0.3);

        for wall in [block([0.1, 0.0, -9.0], [0.3, 1.0, 9.0]), as_sheet(0.1, 1.0)] {
            assert_eq!(exposure(&[road.clone(), wall], &[person(Vec3::X * 1.6)], center), 0.0);
        }
    }
    assert!(Blast::<()>::new(5.0).unwrap().size(f32::NAN).is_err());
}

fn as_sheet(x: f32, height: f32) -> Thing {
    quad(Vec3::new(x, 0.0, -9.0), Vec3::Y * height, Vec3::Z * 18.0)
}

/// The share of the directions from the origin that meet the body before any wall, by parry's own rays.
fn dense_exposure(walls: &[Thing], body: &[Thing]) -> f32 {
    const RAYS: u16 = 40_000;
    let (mut met, mut reached) = (0.0, 0.0);
    for index in (0..RAYS).map(f32::from) {
        let y = 1.0 - 2.0 * (index + 0.5) / f32::from(RAYS);
        let (sine, cosine) = (f64::from(index) * 2.399_963_229_728_653).sin_cos();
        let way = Vec3::new(cosine as f32, 0.0, sine as f32) * (1.0 - y * y).sqrt() + Vec3::Y * y;
        let ray = hitsense::parry3d::query::Ray::new(Vec3::ZERO, way);
        let first = |things: &[Thing]| {
            let times = things.iter().filter_map(|(pose, it)| it.cast_ray(pose, &ray, 99.0, true));
            times.fold(f32::INFINITY, f32::min)
        };
        let own = first(body);
        if own.is_finite() {
            met += 1.0;
            reached += f32::from(u8::from(own < first(walls)));
        }
    }
    reached / met
}

#[test]
fn exposure_is_the_share_of_the_outline_for_a_truck_as_for_a_person() {
    let part = |[x, y, z]: [f32; 3], shape| (Pose::translation(x, y, z), shape);
    let limb = |x, y| part([x, y, 0.0], SharedShape::capsule_y(0.3, 0.08));
    let table = [-0.8, 0.8].map(|x| part([x, 0.5, 0.0], SharedShape::cuboid(0.05, 0.5, 0.4)));
    let top = part([0.0, 1.0, 0.0], SharedShape::cuboid(0.9, 0.04, 0.5));
    let bodies = [
        vec![person(Vec3::ZERO)],
        vec![person(Vec3::ZERO), part([0.0, 1.6, 0.0], SharedShape::ball(0.2)), limb(0.1, 1.2)],
        vec![
            part([0.0, 1.2, 0.0], SharedShape::cuboid(0.2, 0.35, 0.12)),
            part([0.0, 1.7, 0.0], SharedShape::ball(0.12)),
            limb(0.3, 1.2),
            limb(-0.3, 1.2),
            limb(0.1, 0.4),
            limb(-0.1, 0.4),
        ],
        vec![part([0.0, 1.5, 0.0], SharedShape::cuboid(4.5, 1.5, 1.2))],
        vec![as_mesh(part([0.0, 1.5, 0.0], SharedShape::cuboid(4.5, 1.5, 1.2)))],
        vec![(Pose::IDENTITY, SharedShape::compound([&table[..], &[top]].concat()))],
    ];
    let (mut random, mut partial) = (Random::new(2), 0);
    for case in 0..120 {
        let turn = if case % 6 < 3 { random.range(0.0, 6.3) } else { random.range(1.3, 1.9) };
        let place =
            Vec3::new(random.range(4.2, 4.9), random.range(-1.5, 0.0), random.range(-1.0, 1.0));
        let site = Pose::from_parts(place, Quat::from_rotation_y(turn));
        let body = Vec::from_iter(bodies[case % 6].iter().map(|it| (site * it.0, it.1.clone())));
        let walls = [if random.chance(0.6) {
            block([1.6, -9.0, -9.0], [1.7, (place.y + random.range(0.2, 1.6)) * 0.4, 9.0])
        } else {
            block([1.6, -9.0, -9.0], [1.7, 9.0, (place.z + random.range(-0.3, 0.3)) * 0.4])
        }];
        let truth = dense_exposure(&walls, &body);
        assert_near(exposure(&walls, &body, Vec3::ZERO), truth, 0.15);
        partial += usize::from((0.15..0.85).contains(&truth));
    }
    assert!(partial > 60, "{partial}");
}

#[test]
fn a_crate_is_caught_and_pushed_away_and_still_shelters_and_muffles() {
    let world = [block([2.0, -1.0, -1.0], [3.0, 1.0, 1.0]), person(Vec3::new(4.0, -0.9, 0.0))];
    let whose = |id| if id == 0 { Occluder::Prop("crate") } else { Occluder::Body("orc") };
    let (mut blast, mut caught) = (Blast::new(5.0).unwrap().through_bodies(), Vec::new());
    blast.catch(&world, Vec3::ZERO, whose, &mut caught).unwrap();
    assert!(caught.iter().map(|it| (it.who, it.exposure.share)).eq([("crate", 1.0), ("orc", 0.0)]));
    assert!(caught.iter().all(|it| it.direction.is_normalized() && it.direction.x > 0.99));

    let vision = plain_vision();
    let shout = Noise::new("orc", Vec3::X * 4.0, 4.0).corner_share(0.0);
    assert_eq!(Observer::new("guard", EYE, &vision).listen(&world, &shout, whose), None);

    // Only the top of it is reached over a wall, so the push is upward.
    let wall = [block([1.7, -9.0, -9.0], [1.8, 0.3, 9.0])];
    assert!(catch(Blast::new(5.0).unwrap(), &wall, &world[..1], Vec3::ZERO).direction.y > 0.2);
}

/// People of 15 hitboxes on one spawn point, behind a low wall with a pane of glass on it. It gives their
/// exposures and how often the game was asked about a collider.
fn heap(people: u32, mut blast: Blast<u32>) -> (Vec<f32>, usize) {
    let (mut scene, mut random) = (Scene::new(), Random::new(3));
    let wall =
        vec![block([2.0, -9.0, -9.0], [2.1, 0.0, 9.0]), block([2.0, 0.0, -9.0], [2.1, 9.0, 9.0])];
    scene.insert(SharedShape::compound(wall), Pose::IDENTITY, None).unwrap();
    for who in 0..people {
        let site = Pose::new(Vec3::X * 3.0 + random.point(0.01), Vec3::Y * random.range(0.0, 6.3));
        for limb in (0..15u8).map(f32::from) {
            let place = Pose::translation(
                (limb % 3.0 - 1.0) * 0.2,
                ((limb / 3.0).floor() - 2.0) * 0.35,
                0.0,
            );
            scene.insert(SharedShape::capsule_y(0.08, 0.1), site * place, Some(who)).unwrap();
        }
    }
    let (asked, mut caught) = (Cell::new(0), Vec::new());
    let whose = |(id, part)| {
        asked.set(asked.get() + 1);
        let wall = if part == Some(0) { Occluder::Opaque } else { Occluder::Passes(1.0) };
        scene.data(id).unwrap().map_or(wall, Occluder::Body)
    };
    blast.catch(&ByPart(&scene), Vec3::ZERO, whose, &mut caught).unwrap();
    (caught.iter().map(|it| it.exposure.share).collect(), asked.get())
}

#[test]
fn everyone_on_a_spawn_point_is_hurt_as_if_alone_and_at_a_cost_in_proportion() {
    for blast in [Blast::new(5.0).unwrap(), Blast::new(5.0).unwrap().through_bodies()] {
        let [pair, few, many] = [2, 10, 100].map(|people| heap(people, blast.clone()));
        assert_eq!(many.0.len(), 100);
        [pair.0, few.0, many.0]
            .concat()
            .into_iter()
            .for_each(|share| assert_near(share, 0.5, 0.15));
        assert!(many.1 < 12 * few.1, "{} questions, against {}", many.1, few.1);
    }
}
