//! Fields of view, looks, awareness, crowds and outlines.

use super::kit::{THERE, drawn, scene};
use super::table::{Input, answer, change, change_as_seen, feed, unless_empty};
use hitsense::frustum::Fov;
use hitsense::limits::{MAX_COORDINATE, MAX_DIVISIONS};
use hitsense::vision::{
    self, Awareness, AwarenessChange, AwarenessSettings, BodyPoint, Crowd, CrowdSettings,
    FanSettings, FieldOfView, Observer, Occluder, Sector, Sight, Target, VisibilityPolygon, Vision,
    VisionSettings, Zone,
};
use hitsense::{Eye, Vec2, Vec3};

const FIELDS: [fn(&Input) -> FieldOfView; 5] = [
    |input| FieldOfView::ring(input.positive(9.0)),
    |input| FieldOfView::Cone { half_angle: input.half_angle(40.0), range: input.positive(9.0) },
    |input| FieldOfView::Sector {
        horizontal_half_angle: input.half_angle(60.0),
        vertical_half_angle: input.half_angle(30.0),
        range: input.positive(9.0),
    },
    |input| FieldOfView::Frustum {
        fov: Fov::Vertical(input.half_angle(60.0)),
        aspect: input.positive(1.5),
        near: input.amount(0.1),
        far: input.positive(9.0),
    },
    |input| {
        let knot = |(metres, degrees)| (input.amount(metres), input.half_angle(degrees));
        FieldOfView::Profile([(1.0, 80.0), (9.0, 20.0)].map(knot).into())
    },
];

#[test]
fn fields_of_view() {
    for field in FIELDS {
        feed(|input| answer(field(input).contains(&input.eye(), input.point(THERE)).then_some(())));
        feed(|input| {
            let [foot, head] = [-20.0, 20.0].map(|y| input.point(THERE.with_y(y)));
            answer(field(input).contains_body(&input.eye(), foot, head).then_some(()))
        });
        feed(|input| unless_empty(drawn(|to| field(input).draw(&input.eye(), to))));
    }
}

fn vision(input: &Input, field: fn(&Input) -> FieldOfView) -> Option<Vision> {
    let zones = vec![
        Zone::Gradual { field: field(input), rate: input.amount(1.0) },
        Zone::Instant(FieldOfView::ring(input.positive(1.0))),
    ];
    let settings = VisionSettings::default()
        .zones(zones)
        .threshold(input.fraction(0.1))
        .softness(input.fraction(0.1))
        .keep_range_factor(input.within(1.2, 1.0..=MAX_COORDINATE));
    Vision::new(settings).ok()
}

/// One point in the open, and one behind the box.
fn body(input: &Input) -> [BodyPoint; 2] {
    [3.0, 7.0].map(|x| BodyPoint::new(input.point(Vec3::X * x), input.amount(1.0)))
}

#[test]
fn looks() {
    let scene = scene();
    for field in FIELDS {
        feed(|input| {
            let (vision, body, share) = (vision(input, field)?, body(input), input.any(0.5));
            let guard = Observer::new(0, input.eye(), &vision);
            let target = Target::new(1, &body).visibility(input.amount(1.0));
            let first = guard.look(&scene, &target, |_| Occluder::Passes(share));
            let again = guard.look_again(&scene, &target, &first, |_| Occluder::Passes(share));
            assert!(!again.seen || guard.candidates(&[target]).count() == 1);
            let lines = drawn(|to| vision.draw(&guard.eye, to));
            answer((again != Sight::UNSEEN).then_some((first, again, lines)))
        });
    }
}

fn meter(input: &Input) -> AwarenessSettings {
    AwarenessSettings::default()
        .suspicious_at(input.fraction(0.3))
        .calm_at(input.fraction(0.1))
        .stand_down_at(input.fraction(0.5))
        .drain_delay(input.amount(0.1))
        .drain_rate(input.amount(2.0))
        .forget_after(Some(input.amount(1.5)))
}

#[test]
fn awareness() {
    feed(|input| {
        let (mut awareness, mut log) = (Awareness::new(meter(input)).ok()?, Vec::new());
        let seen = Sight::of(input.point(THERE), input.within(2.0, 0.0..=f32::MAX));
        for sight in [seen, Sight::UNSEEN, Sight::UNSEEN] {
            let (seconds, mut events) = (input.seconds(1.0), Vec::new());
            change(&mut awareness, |awareness| awareness.step(&sight, seconds, &mut events))?;
            assert!(events.is_sorted_by_key(|event| event.fraction), "{events:?}");
            log.push((events, awareness.meter(), awareness.last_known()));
        }
        answer(Some(log))
    });
}

#[test]
fn a_meter_that_drains_at_negative_zero_falls_only_on_forgetting() {
    let settings = AwarenessSettings::default().drain_rate(-0.0).forget_after(Some(3.0));
    let (mut awareness, mut events) = (Awareness::new(settings).unwrap(), Vec::new());
    awareness.step(&Sight::of(THERE, 1.0), 1.0, &mut events).unwrap();
    awareness.step(&Sight::UNSEEN, 4.0, &mut events).unwrap();
    assert!(matches!(events[0].kind, AwarenessChange::Fell(_)));
    assert_eq!(events[0].fraction, 0.75);
}

#[test]
fn crowds() {
    let scene = scene();
    feed(|input| {
        let budget = Some(input.count(4, usize::MAX));
        let settings = CrowdSettings::default().max_rays(budget).awareness(meter(input));
        let (mut crowd, vision) = (Crowd::new(settings).ok()?, vision(input, FIELDS[1])?);
        let observe = |crowd: &Crowd<u32>| format!("{:?}", Vec::from_iter(crowd.targets_of(0)));
        let mut events = Vec::new();
        for _ in 0..2 {
            let (eyes, body) = ([Observer::new(0, input.eye(), &vision)], body(input));
            let targets = [Target::new(1, &body).visibility(input.amount(1.0))];
            let (seconds, share) = (input.seconds(0.5), input.any(0.5));
            change_as_seen(&mut crowd, observe, |crowd| {
                crowd.step(
                    &scene,
                    &eyes,
                    &targets,
                    seconds,
                    |_| Occluder::Passes(share),
                    &mut events,
                )
            })?;
        }
        answer(Some((events, observe(&crowd))))
    });
}

#[test]
fn fans() {
    let scene = scene();
    feed(|input| {
        let settings = FanSettings::default()
            .half_angle(input.half_angle(60.0))
            .range(input.positive(20.0))
            .rays(input.count(8, MAX_DIVISIONS))
            .refinements(input.any(3.0) as u32);
        let (eye, mut outline): (Eye, _) = (input.eye(), vec![THERE]);
        change(&mut outline, |outline| vision::fan(&scene, &eye, &settings, |_| true, outline))?;
        answer(Some(outline))
    });
}

#[test]
fn polygons() {
    feed(|input| {
        let mut view = VisibilityPolygon::new();
        view.compute(&Sector::all_around(Vec2::ZERO, 1.0), &[[Vec2::X, Vec2::Y]]).unwrap();
        let (center, forward) = (input.flat_point(Vec2::ZERO), input.flat_point(Vec2::X));
        input.must(forward != Vec2::ZERO);
        let sector = Sector::new(center, input.positive(9.0), forward, input.half_angle(120.0));
        let walls = [[(2.0, -1.0), (2.0, 1.0)], [(1.0, 1.0), (3.0, -1.0)]]
            .map(|wall| wall.map(|end| input.flat_point(end.into())));
        change(&mut view, |view| view.compute(&sector, &walls))?;
        answer(Some(view.vertices()))
    });
    let mut view = VisibilityPolygon::new();
    view.compute(&Sector::all_around(Vec2::ZERO, 9.0), &[[Vec2::X, Vec2::Y]]).unwrap();
    feed(|input| answer(view.contains(input.flat_point(-Vec2::ONE)).then_some(())));
}
