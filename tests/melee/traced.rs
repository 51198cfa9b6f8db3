//! Swings on a world that has nothing but rays.

use super::kit::*;
use super::random::{Cut, Hold, Stroke};
use hitsense::melee::{Role, Swing, SwingSettings, Weapon};
use hitsense::{FnWorld, Pose, RayWorld, RaysOnly, SharedShape, Vec3};
use oracle::Model;
use proptest::strategy::Just;
use proptest::strategy::Strategy;
use std::cell::Cell;
use support::{any, for_all};

/// Metres. The default gap.
const GAP: f32 = 0.05;

/// One step on a world that offers only the first hit of a ray, and how many rays it took.
fn trace(
    swing: &mut Swing<usize>,
    bodies: &[Body],
    role: impl Fn(usize) -> Role<usize>,
) -> (Vec<Event>, usize) {
    let (rays, mut events) = (Cell::new(0), Vec::new());
    let world = FnWorld::new(|ray, keep| {
        rays.set(rays.get() + 1);
        bodies.cast(ray, keep)
    });
    swing.step(&RaysOnly(&world), STEP, role, &mut events).unwrap();
    (events, rays.get())
}

#[test]
fn nothing_wider_than_the_gap_is_missed_and_contacts_are_within_it() {
    for_all!(
        900,
        [
            hold = any::in_turn([Hold::Screw, Hold::Pivot, Hold::TwoPoints].map(Just)),
            cut = any::of::<Cut>(),
            gap = any::scale(0.04, 0.3),
            fraction = any::unit(),
            along = any::unit(),
            off_axis = (any::direction(), any::unit()).prop_map(|(way, share)| way * share),
            half_in_gaps = any::one_of([0.51, 0.51, 2.0]),
            is_box = any::chance(0.5),
            rotation = any::rotation()
        ],
        {
            let stroke = Stroke::new(&cut, Vec3::ZERO, hold);
            // A thick weapon needs a wider gap to stay within the limit on rays.
            let [start, end] = stroke.grips;
            let swing_at = |gap| {
                swing_with(SwingSettings::default().gap(gap), stroke.weapon.clone(), start, end)
            };
            let nothing = FnWorld::new(|_, _| None);
            let fits = |&gap: &f32| {
                swing_at(gap).step(&RaysOnly(&nothing), STEP, Role::Target, &mut Vec::new()).is_ok()
            };
            let least = gap.max(stroke.blade.radius as f32 / 2.0);
            let gap = [least, least * 1.5].into_iter().find(fits).unwrap();
            // The centre is somewhere that the weapon passes through.
            let inside = off_axis * stroke.blade.radius as f32;
            let center = stroke.axis_point(fraction, along).as_vec3() + inside;
            let half = gap * half_in_gaps;
            let shapes = [SharedShape::ball(half), SharedShape::cuboid(half, half, half)];
            let (shape, pose) = (&shapes[usize::from(is_box)], Pose::from_parts(center, rotation));

            let (events, _) =
                trace(&mut swing_at(gap), &[(pose.into(), shape.clone())], Role::Target);
            let model = Model::new(&**shape);
            let sweep = stroke.against(&model, oracle::Motion::still(pose));
            let claim = events.first().map(|event| f64::from(event.fraction));
            let verdict = sweep.judge(claim, gap.into());
            let (radius, depth) = (stroke.blade.radius, -sweep.gap(0.0));
            assert!(
                claim.is_some() && verdict == oracle::Verdict::Sound,
                "{claim:?} {verdict:?}, gap {gap}, radius {radius}, starts {depth} deep"
            );
        }
    );
}

#[test]
fn a_ball_that_is_just_wider_than_the_gap_cannot_slip_into_a_thick_club() {
    let (radius, run, half) = (0.095, 0.5, 0.51 * GAP);
    let club = Weapon::blade(Vec3::ZERO, Vec3::Y * 0.2, radius).unwrap();
    for place in 0..500_u16 {
        let [x, y, z] = [place % 10, place / 10 % 5, place / 50].map(|it| f32::from(it) / 10.0);
        let center = Vec3::new(0.25, 0.05, 0.0) + Vec3::new(x, 2.0 * y, z) * GAP;
        let end = Pose::from_translation(Vec3::X * run);
        let mut swing = swing_with(SwingSettings::default(), club.clone(), Pose::IDENTITY, end);
        let (events, _) = trace(&mut swing, &[ball(center, half)], Role::Target);
        let touch = center.x - ((radius + half).powi(2) - center.z.powi(2)).sqrt();
        assert!(events[0].fraction * run - touch <= GAP, "{center}: {events:?}");
    }
}

#[test]
fn a_traced_swing_strikes_what_the_exact_one_does() {
    let place = || (any::sometimes(0.3, 0.2, any::range(-0.04, 0.04)), any::range(0.5, 1.15));
    for_all!(100, [places = [(); 6].map(|()| place()), blocker = any::below(6)], {
        // Far enough apart that the gap cannot change their order. The blocker comes anywhere.
        let mut world: Vec<_> = (1..=6u8)
            .zip(places)
            .map(|(place, (height, distance))| {
                ball(polar(f32::from(place) * 26.0, distance) + Vec3::Y * height, 0.08)
            })
            .collect();
        world.rotate_left(blocker);
        let (mut exact, mut traced) = (cut(170.0), cut(170.0));
        let expected = step_as(&mut exact, &world, first_blocks);
        let (events, _) = trace(&mut traced, &world, first_blocks);
        assert_eq!(outcomes(&events), outcomes(&expected));
        assert_eq!(traced.is_active(), exact.is_active());
        for (event, expected) in events.iter().zip(&expected) {
            assert!(event.point.distance(expected.point) <= GAP, "{event:?}\n{expected:?}");
            assert!(
                (event.along - expected.along).abs() * LENGTH <= GAP,
                "{event:?}\n{expected:?}"
            );
            let slip = (event.velocity - expected.velocity) * STEP / 170f32.to_radians();
            assert!(slip.length() <= GAP, "{event:?}\n{expected:?}");
        }
    });
}

#[test]
fn a_thick_weapon_strikes_what_it_begins_around() {
    let mut club = swing(blade(0.0, 1.0, 0.2), turn(0.0), turn(1.0));
    let world = [ball(Vec3::new(0.5, 0.1, 0.0), 0.04)];
    assert_eq!(only(trace(&mut club, &world, Role::Target).0).fraction, 0.0);
}

#[test]
fn thin_sheets_are_met_whichever_way_they_stand() {
    // One faces the blade's edge, and the other its tip.
    for half in [Vec3::new(0.03, 0.03, 0.0), Vec3::new(0.0, 0.03, 0.03)] {
        for place in 0..50u8 {
            let share = f32::from(place) / 50.0;
            let pose = turn(20.0 + 50.0 * share) * Pose::translation(1.15 - 0.9 * share, 0.0, 0.0);
            let world = [(pose.into(), SharedShape::cuboid(half.x, half.y, half.z))];
            assert_eq!(trace(&mut cut(90.0), &world, Role::Target).0.len(), 1, "{half} {place}");
        }
    }
}

#[test]
fn a_wall_protects_what_is_behind_it() {
    let world = [still(Vec3::X * 0.55, SharedShape::cuboid(0.05, 2.0, 2.0)), ball(Vec3::X, 0.1)];
    let thrust = swing(blade(-1.2, 0.0, 0.0), Pose::IDENTITY, Pose::translation(1.2, 0.0, 0.0));
    for (mut swing, fraction) in [(thrust, 0.41667), (cut(0.0), 0.0), (cut(40.0), 0.0)] {
        let event = only(trace(&mut swing, &world, first_blocks).0);
        assert_eq!(event.kind, blocked(0));
        assert_at(&event, fraction, 1.2);
    }
}

#[test]
fn a_target_does_not_hide_another_from_the_rays() {
    let world = [ball(polar(45.0, 0.8), 0.05), ball(polar(45.0, 0.8), 0.35)];
    assert_eq!(outcomes(&trace(&mut cut(90.0), &world, Role::Target).0), [struck(1), struck(0)]);
}

#[test]
fn on_a_world_that_knows_motion_a_ball_that_crosses_the_blade_is_struck() {
    for degrees in [0.0, 5.0, 30.0] {
        let world = [moving_ball(Vec3::new(0.6, 0.0, 1.0), Vec3::new(0.6, 0.0, -1.0), 0.1)];
        let mut events = Vec::new();
        cut(degrees).step(&RaysOnly(&world), STEP, Role::Target, &mut events).unwrap();
        assert_eq!(outcomes(&events), [struck(0)], "turning {degrees} degrees");
    }
}

#[test]
fn a_traced_chainsaw_bites_at_its_interval() {
    let settings = SwingSettings::default().repeat_after(Some(0.03));
    let mut saw = swing_with(settings, sword(), turn(0.0), turn(0.0));
    let (events, _) = trace(&mut saw, &[ball(Vec3::X, 0.3)], Role::Target);
    assert_eq!(events.len(), 4, "{events:?}");
    for (event, fraction) in events.iter().zip([0.0, 0.3, 0.6, 0.9]) {
        assert_at(event, fraction, 1.0);
    }
}

#[test]
fn a_wider_gap_or_a_slower_swing_takes_fewer_rays() {
    let rays = |gap, degrees| {
        let settings = SwingSettings::default().gap(gap);
        trace(&mut swing_with(settings, sword(), turn(0.0), turn(degrees)), &[], Role::Target).1
    };
    assert!(rays(0.2, 90.0) < rays(0.05, 90.0) && rays(0.05, 10.0) < rays(0.05, 90.0));
}

#[test]
fn the_finest_gap_that_is_accepted_takes_close_to_the_limit_on_rays() {
    for radius in [0.0, 0.1] {
        let rays_at = |gap: f32| {
            let weapon = hitsense::melee::Weapon::blade(Vec3::ZERO, Vec3::X * 0.2, radius).unwrap();
            let mut swing = Swing::<usize>::new(weapon, SwingSettings::default().gap(gap)).unwrap();
            swing.begin(Pose::IDENTITY).and(swing.move_to(Pose::rotation(Vec3::Y * 2.0))).unwrap();
            let rays = Cell::new(0);
            let world = FnWorld::new(|_, _| {
                rays.set(rays.get() + 1);
                None
            });
            swing
                .step(&RaysOnly(&world), STEP, Role::Target, &mut Vec::new())
                .ok()
                .map(|()| rays.get())
        };
        let gaps = std::iter::successors(Some(0.1), |gap| Some(gap * 0.9));
        let (most, limit) =
            (gaps.map_while(rays_at).max().unwrap(), hitsense::limits::MAX_DIVISIONS);
        assert!(limit / 3 < most && most <= limit, "{most} rays at radius {radius}");
    }
}
