//! One observer and one target: zones, scores and what stands between them.

use super::kit::*;
use hitsense::vision::{
    BodyPoint, FieldOfView, Observer, Occluder, Sight, Target, Vision, VisionSettings, Zone,
};
use hitsense::{Eye, FnWorld, Pose, RayWorld, Scene, SharedShape, Vec3};
use oracle::Mesh;

const GUARD: u8 = 0;
const THIEF: u8 = 1;

type Prop = (Vec3, SharedShape, Occluder<u8>);

fn pane(x: f32, occluder: Occluder<u8>) -> Prop {
    (Vec3::X * x, SharedShape::cuboid(0.05, 5.0, 5.0), occluder)
}

/// Looks on a scene, and checks that a world with nothing but first hits agrees.
#[track_caller]
fn look(vision: &Vision, props: &[Prop], target: &Target<u8>) -> Sight {
    let mut scene = Scene::new();
    for (place, shape, occluder) in props {
        scene.insert(shape.clone(), Pose::from_translation(*place), *occluder).unwrap();
    }
    let (guard, occluder) = (Observer::new(GUARD, EYE, vision), |id| *scene.data(id).unwrap());
    let sight = guard.look(&scene, target, occluder);
    let plain = guard.look(&FnWorld::new(|ray, keep| scene.cast(ray, keep)), target, occluder);
    assert_eq!(plain, sight, "on a plain world");
    sight
}

#[track_caller]
fn look_at(vision: &Vision, props: &[Prop], point: Vec3) -> Sight {
    look(vision, props, &Target::new(THIEF, &[BodyPoint::new(point, 1.0)]))
}

#[test]
fn an_invisible_thief_at_the_guards_back_is_noticed_at_once() {
    let body = [BodyPoint::new(Vec3::X * -0.3, 1.0)];
    let thief = Target::new(THIEF, &body).visibility(0.0);
    let sight = look(&guard_vision(), &[], &thief);
    assert!(sight.seen && sight.instant && sight.saw(0));
    assert_eq!(sight.best_point, Some(body[0].position));
    assert!(
        !look(&guard_vision(), &[pane(-0.15, Occluder::Opaque)], &thief).seen,
        "through a wall"
    );
}

#[test]
fn only_other_peoples_bodies_are_in_the_way() {
    let person = |x, who| (Vec3::X * x, SharedShape::capsule_y(0.5, 0.4), Occluder::Body(who));
    let people = [person(0.0, GUARD), person(5.0, THIEF), person(2.5, 7)];
    assert!(look_at(&guard_vision(), &people[..2], Vec3::X * 5.0).seen);
    assert_eq!(look_at(&guard_vision(), &people, Vec3::X * 5.0), Sight::UNSEEN);
}

#[test]
fn the_quickest_zone_that_holds_a_point_sets_the_rate() {
    let mut reversed = guard_settings();
    reversed.zones.reverse();
    for vision in [guard_vision(), Vision::new(reversed).unwrap()] {
        for (degrees, distance, rate) in [
            (0.0, 5.0, 2.0),
            (0.0, 15.0, 0.5),
            (-50.0, 5.0, 0.5),
            (85.0, 5.0, 0.0),
            (0.0, 20.1, 0.0),
        ] {
            let sight = look_at(&vision, &[], bearing(degrees, distance));
            assert_eq!((sight.rate, sight.seen, sight.instant), (rate, rate > 0.0, false));
        }
    }
}

#[test]
fn the_score_is_the_share_of_the_weight_in_view() {
    // The wall hides what is below the eye. The third point is beyond the fast zone.
    let wall = [(Vec3::new(2.0, -1.0, 0.0), SharedShape::cuboid(0.1, 1.0, 5.0), Occluder::Opaque)];
    let body = [(5.0, 0.5, 1.0), (5.0, -0.5, 5.0), (11.0, 0.5, 2.0), (-5.0, 0.5, 2.0)]
        .map(|(x, y, weight)| BodyPoint::new(Vec3::new(x, y, 0.0), weight));
    for (visibility, threshold, seen) in
        [(1.0, 0.29, true), (1.0, 0.31, false), (0.5, 0.16, false), (0.5, 0.14, true)]
    {
        let vision = Vision::new(guard_settings().threshold(threshold)).unwrap();
        let sight = look(&vision, &wall, &Target::new(THIEF, &body).visibility(visibility));
        assert_eq!(
            [0, 1, 2, 3, 64].map(|point| sight.saw(point)),
            [true, false, true, false, false]
        );
        assert_eq!((sight.seen, sight.best_point), (seen, Some(body[2].position)));
        assert_close(sight.score, 0.3 * visibility);
        assert_close(sight.rate, (0.1 * 2.0 + 0.2 * 0.5) * visibility * f32::from(seen));
    }
}

#[test]
fn a_score_that_equals_the_threshold_is_seen() {
    for count in 1..=64u8 {
        let body: Vec<_> = (0..count).map(|_| BodyPoint::new(Vec3::X * 5.0, 0.1)).collect();
        let vision = Vision::new(guard_settings().threshold(1.0)).unwrap();
        let sight = look(&vision, &[], &Target::new(THIEF, &body));
        assert!(sight.seen && sight.saw(usize::from(count) - 1), "{count} points: {sight:?}");
    }
}

#[test]
fn a_threshold_of_zero_does_not_see_the_hidden_or_the_invisible() {
    let vision = Vision::new(guard_settings().threshold(0.0)).unwrap();
    assert!(!look_at(&vision, &[pane(2.0, Occluder::Opaque)], Vec3::X * 5.0).seen);
    let body = [BodyPoint::new(Vec3::X * 5.0, 1.0)];
    assert!(!look(&vision, &[], &Target::new(THIEF, &body).visibility(0.0)).seen);
}

#[test]
fn smoke_and_glass_each_pass_their_share() {
    let smoke = |x, share| (Vec3::X * x, SharedShape::ball(1.0), Occluder::Passes(share));
    let hedge = (Vec3::new(3.0, 0.1, 0.3), Mesh::cuboid(Vec3::ONE).shape(), Occluder::Passes(0.7));
    for (props, score) in [
        (vec![smoke(3.0, 0.6)], 0.6),
        (vec![smoke(0.0, 0.6)], 0.6),
        (vec![smoke(3.0, 0.6), smoke(3.5, 0.5), pane(6.0, Occluder::Passes(0.9))], 0.27),
        (vec![smoke(3.0, 0.6), smoke(3.0, 0.5)], 0.3),
        (vec![smoke(3.0, 1.0), smoke(10.0, 0.1)], 1.0),
        (vec![smoke(3.0, 0.0)], 0.0),
        (vec![smoke(3.0, 0.9), pane(3.0, Occluder::Opaque)], 0.0),
        (vec![hedge], 0.49),
    ] {
        let sight = look_at(&guard_vision(), &props, Vec3::X * 8.0);
        assert_close(sight.score, score);
        assert_close(sight.rate, 2.0 * score);
    }
}

#[test]
fn a_line_through_the_seam_of_a_window_is_dimmed_once() {
    let vertices =
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(y, z)| Vec3::new(0.0, y, z));
    let window = Mesh { vertices: vertices.to_vec(), indices: vec![[0, 1, 2], [0, 2, 3]] }.shape();
    let props = [(Vec3::X * 3.0, window, Occluder::Passes(0.6))];
    assert_close(look_at(&guard_vision(), &props, Vec3::X * 8.0).score, 0.6);
}

#[test]
fn the_best_point_is_the_one_that_counts_for_most_through_the_smoke() {
    let smoke = [(Vec3::new(4.0, 1.0, 0.0), SharedShape::ball(0.5), Occluder::Passes(0.3))];
    let body = [BodyPoint::new(Vec3::new(8.0, 2.0, 0.0), 2.0), BodyPoint::new(Vec3::X * 8.0, 1.0)];
    let sight = look(&guard_vision(), &smoke, &Target::new(THIEF, &body));
    assert_eq!(sight.best_point, Some(body[1].position));
}

#[test]
fn soft_edges_fade_from_full_to_nothing_without_a_jump() {
    let zones = vec![Zone::Gradual { field: cone(50.0, 10.0), rate: 2.0 }];
    let vision = Vision::new(VisionSettings::default().zones(zones).softness(0.2)).unwrap();
    let outward: fn(f32) -> Vec3 = |share| bearing(0.0, 10.0 * share);
    for path in [outward, |share| bearing(50.0 * share, 4.0)] {
        // Each step is a centimetre or less.
        let sights: Vec<_> =
            (700..=1050u16).map(|at| look_at(&vision, &[], path(f32::from(at) / 1e3))).collect();
        assert_close(sights[99].score, 1.0);
        assert_close(sights[99].rate, 2.0);
        assert_eq!(sights[301].rate, 0.0);
        assert!((0.3..0.7).contains(&sights[200].score) && sights[301].score == 0.0);
        for pair in sights.windows(2) {
            assert!((0.0..0.01).contains(&(pair[0].score - pair[1].score)), "{pair:?}");
            assert!((0.0..0.1).contains(&(pair[0].rate - pair[1].rate)), "{pair:?}");
        }
    }
}

#[test]
fn sight_is_lost_farther_out_than_it_is_gained() {
    let (vision, world) =
        (Vision::new(guard_settings().keep_range_factor(1.5)).unwrap(), Scene::<()>::new());
    let (guard, mut sight) = (Observer::new(GUARD, EYE, &vision), Sight::UNSEEN);
    for (degrees, distance, seen) in [
        (0.0, 21.0, false),
        (0.0, 19.9, true),
        (0.0, 29.9, true),
        (0.0, 30.1, false),
        (0.0, 21.0, false),
        (79.0, 5.0, true),
        (81.0, 5.0, false),
        (180.0, 0.9, true),
        (180.0, 1.1, false),
    ] {
        let body = [BodyPoint::new(bearing(degrees, distance), 1.0)];
        sight = guard.look_again(&world, &Target::new(THIEF, &body), &sight, |_| Occluder::Opaque);
        assert_eq!(sight.seen, seen, "{distance} m at {degrees} degrees");
    }
}

#[test]
fn candidates_are_the_others_within_reach() {
    let vision = Vision::new(guard_settings().keep_range_factor(1.5)).unwrap();
    let bodies = [[0.0, 0.0], [5.0, 5.0], [31.0, 40.0], [40.0, 29.0]]
        .map(|body| body.map(|x| BodyPoint::new(Vec3::X * x, 1.0)));
    let targets: Vec<_> =
        (GUARD..).zip(&bodies).map(|(who, body)| Target::new(who, body)).collect();
    let found: Vec<_> =
        Observer::new(GUARD, EYE, &vision).candidates(&targets).map(|it| it.who).collect();
    assert_eq!(found, [1, 3]);
}

#[test]
fn a_bad_eye_or_target_is_unseen() {
    let (vision, good) = (guard_vision(), BodyPoint::new(Vec3::X * 5.0, 1.0));
    let bad = [(Vec3::NAN, 1.0), (Vec3::X, -1.0), (Vec3::X, f32::NAN)];
    let mut bodies = bad.map(|(place, weight)| vec![good, BodyPoint::new(place, weight)]).to_vec();
    bodies.extend([vec![], vec![good; 65]]);
    for body in bodies {
        assert_eq!(look(&vision, &[], &Target::new(THIEF, &body)), Sight::UNSEEN);
    }
    let body = [good];
    for visibility in [-1.0, f32::NAN] {
        assert_eq!(
            look(&vision, &[], &Target::new(THIEF, &body).visibility(visibility)),
            Sight::UNSEEN
        );
    }
    let blind = Observer::new(GUARD, Eye::new(Vec3::NAN, Vec3::X, Vec3::Y), &vision);
    assert_eq!(
        blind.look(&Scene::<()>::new(), &Target::new(THIEF, &body), |_| Occluder::Opaque),
        Sight::UNSEEN
    );

    let weightless = look(&vision, &[], &Target::new(THIEF, &[BodyPoint::new(good.position, 0.0)]));
    assert_eq!((weightless.score, weightless.rate), (0.0, 0.0));
    for share in [f32::NAN, -1.0, 7.0] {
        let score = look_at(&vision, &[pane(2.0, Occluder::Passes(share))], good.position).score;
        assert!((0.0..=1.0).contains(&score), "{score} through {share}");
    }
}

#[test]
fn bad_eyesight_is_refused_by_name() {
    let zones = vec![Zone::Gradual { field: FieldOfView::ring(1.0), rate: -1.0 }];
    for (field, settings) in [
        ("threshold", guard_settings().threshold(1.5)),
        ("softness", guard_settings().softness(f32::NAN)),
        ("keep_range_factor", guard_settings().keep_range_factor(0.9)),
        ("rate", guard_settings().zones(zones)),
    ] {
        assert!(Vision::new(settings).unwrap_err().to_string().contains(field), "{field}");
    }
}

#[test]
fn a_point_that_lies_on_the_floor_is_seen_and_one_under_it_is_not() {
    let slab = Mesh::cuboid(Vec3::new(30.0, 0.5, 30.0));
    for floor in [SharedShape::cuboid(30.0, 0.5, 30.0), slab.shape()] {
        let props = [(Vec3::Y * -2.2, floor, Occluder::Opaque)];
        for x in [1.0, 4.3, 19.0] {
            assert!(look_at(&guard_vision(), &props, Vec3::new(x, -1.7, 0.1)).seen);
            assert!(!look_at(&guard_vision(), &props, Vec3::new(x, -1.71, 0.1)).seen);
        }
    }
}
