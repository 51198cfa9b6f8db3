//! Instant shots follow the rules of flown ones.

use super::kit::{GRAVITY, Level, Log, Meeting, Route, Thing, Trial, bounce, slab};
use hitsense::bullet::{BulletPool, BulletSettings, Drag, Expiry, Material, Response, Shot};
use hitsense::{Pose, SharedShape, Vec3};
use oracle::{Kind, Model};
use support::near::{MILLIMETRE, assert_at};
use support::{any, for_all};

/// Metres. A bullet that has bounced is a ball of this radius.
const SKIN: f32 = 1e-4;

/// Whether the first impact in which two shots differ is one that only the skin made, since the centre passed by.
fn differ_by_a_graze(things: &[Thing], logs: [&Log; 2]) -> bool {
    let [one, other] = logs.map(|log| &log.impacts);
    let shared = one.chunks(1).zip(other.chunks(1)).take_while(|(a, b)| same(a, b)).count();
    let has_bounced = one[..shared].iter().any(|impact| impact.hit.id == 0);
    let is_graze = |&Meeting { hit, velocity, .. }: &Meeting| {
        let (center, along) = (hit.point + hit.normal * SKIN, velocity.normalize() * 0.02);
        let model = Model::new(&*things[hit.id].1).placed(things[hit.id].0);
        model.segment_distance((center - along).into(), (center + along).into()) > 1e-6
    };
    has_bounced && [one, other].iter().filter_map(|impacts| impacts.get(shared)).any(is_graze)
}

fn same(first: &[Meeting], second: &[Meeting]) -> bool {
    let agree = |(first, second): (&Meeting, &Meeting)| {
        // A millimetre off a slanted surface is more than that along the path.
        let slant = first.hit.normal.dot(first.velocity.normalize()).abs();
        first.hit.id == second.hit.id
            && first.hit.point.distance(second.hit.point) * slant <= MILLIMETRE
            && first.velocity.distance(second.velocity) < 1.0
    };
    first.len() == second.len() && first.iter().zip(second).all(agree)
}

/// An exit from a graze or a sheet is at its impact, whose normal gives the surface's slant. It is judged as that impact.
fn exits(log: &Log) -> Vec<Meeting> {
    let impact_at = |exit: &Meeting| log.impacts.iter().find(|it| it.hit.point == exit.hit.point);
    let judged = |exit: &Meeting| Meeting { hit: impact_at(exit).unwrap_or(exit).hit, ..*exit };
    log.exits.iter().map(judged).collect()
}

fn equals_a_flown_bullet(routes: &[Route]) {
    let mut impacts = 0;
    let material =
        Material::default().loss_per_metre(100.0).max_thickness(1.5).sheet_loss(Some(10.0));
    let answers = [bounce(0.8, 0.1), Response::Pass, Response::Pierce(material), Response::Stop];
    let kinds = Kind::ALL.map(|kind| {
        // Rays alone are not promised to find a solid's later part behind a narrow gap.
        let has_gaps = matches!(kind, Kind::Compound | Kind::Voxels);
        let unfit = kind == Kind::HalfSpace || (has_gaps && routes == Route::TRACED);
        if unfit { Kind::Ball } else { kind }
    });
    let props = any::many(40..=40, (any::pose(3.0), any::shape_among(&kinds)));
    let shot = (any::one_of(routes), any::point(2.0), any::point(1.5), any::scale(0.1, 30.0));
    for_all!(40, [shots = any::many(40..=40, shot), props = props], {
        // Only the flat wall bounces: a curved one would magnify rounding.
        let props = props.iter().map(|(pose, shape)| (*pose, shape.build()));
        let level = Level::new([slab(5.0, 6.0)].into_iter().chain(props));
        let answer =
            |thing: usize| answers[if thing == 0 { 0 } else { [1, 2, 2, 1, 2, 3][thing % 6] }];
        for (route, origin, target, stride) in shots {
            let origin = origin.with_x(-6.0);
            let mut trial = Trial::new(origin, (target - origin).normalize() * 700.0);
            trial = trial.by(route).with(|all| all.range(25.0).max_impacts(200));
            trial.step = Some(stride / 700.0);
            let flown = trial.fly(&level, answer);
            let instant = trial.clone().instant().fly(&level, answer);
            let agree = same(&flown.impacts, &instant.impacts)
                && same(&exits(&flown), &exits(&instant))
                && flown.reason() == instant.reason();
            // Rays alone find a graze only if one of them happens to meet it, which depends on where the steps end.
            let holds = agree
                || routes == Route::TRACED && differ_by_a_graze(&level.things, [&flown, &instant]);
            assert!(holds, "{}\nat once: {}", trial.story(&flown), instant.summary());
            impacts += flown.impacts.len();
        }
    });
    assert!(impacts > 1500, "{impacts}");
}

#[test]
fn a_hitscan_shot_equals_a_flown_bullet() {
    equals_a_flown_bullet(&Route::EXACT);
}

#[test]
fn a_hitscan_shot_by_rays_equals_a_flown_bullet() {
    equals_a_flown_bullet(&Route::TRACED);
}

#[test]
fn a_hitscan_shot_goes_straight_to_its_range_whatever_the_air_and_its_life() {
    let trial = Trial::along_x(1.0)
        .instant()
        .with(|all| all.gravity(GRAVITY).drag(Drag::Quadratic(0.1)).life(0.1));
    let (reason, position, _) = trial.fly(&Level::new([]), |_| Response::Stop).expiry.unwrap();
    assert_eq!(reason, Expiry::Range);
    assert_at(position, Vec3::X * 100.0, MILLIMETRE);
}

#[test]
fn a_hitscan_shot_ends_after_its_most_impacts() {
    let trial = Trial::along_x(100.0).instant().with(|all| all.max_impacts(5));
    let log = trial.fly(&Level::new([slab(1.0, 2.0), slab(-2.0, -1.0)]), |_| bounce(1.0, 0.0));
    assert_eq!((log.struck(), log.reason()), (vec![0, 1, 0, 1, 0], Some(Expiry::Impacts)));
}

#[test]
fn a_hitscan_shot_takes_no_slot_and_leaves_flying_bullets_alone() {
    let world = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::ball(1.0))];
    let mut pool = BulletPool::new(BulletSettings::default().capacity(1)).unwrap();
    let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X, "flown")).unwrap().id;
    let mut events = Vec::new();
    let shot = Shot::new(Vec3::ZERO, Vec3::X, "instant");
    pool.hitscan(&world, shot, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    assert_eq!((events.len(), events[0].bullet, events[0].payload), (1, None, "instant"));
    assert_eq!(pool.get(id).unwrap().position, Vec3::ZERO);
}

#[test]
fn a_thick_shot_that_bounces_back_grazes_an_edge_of_the_mesh_that_it_came_through() {
    // The shot goes through the middle of a pane, and comes back 3 cm beside its edge.
    let corners = [[-1.0, -0.5], [0.47, -0.5], [0.47, 0.5], [-1.0, 0.5]];
    let corners = corners.map(|[y, z]| Vec3::new(0.0, y, z));
    let pane = SharedShape::trimesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap();
    let level = Level::new([slab(5.05, 6.0), (Pose::IDENTITY, pane)]);
    let answer = |thing| if thing == 0 { bounce(1.0, 0.0) } else { Response::Pass };
    let trial = Trial::new(Vec3::new(-2.0, -0.1, 0.0), Vec3::new(100.0, 5.0, 0.0))
        .with(|all| all.radius(0.05).range(15.0));
    for trial in [trial.clone().at_rate(1000.0), trial.instant()] {
        let log = trial.fly(&level, answer);
        let met = Vec::from_iter(log.impacts.iter().map(|impact| impact.hit.id));
        assert_eq!(met, [1, 0, 1], "{}", trial.story(&log));
    }
}
