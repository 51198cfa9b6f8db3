//! Looks that are put off, by a budget or by an observer's interval.

use super::kit::*;
use hitsense::vision::{BodyPoint, Crowd, CrowdSettings, Observer, Occluder, Target};
use hitsense::{FnWorld, Hit, Ray, RayWorld, Vec3};
use std::cell::Cell;
use support::near::assert_near;

const GUARD: usize = 1000;
const STEP: f32 = 1.0 / 64.0;

/// The first target's meter after 3 s, among so many others that each gets a look once a second.
fn meter(
    settings: CrowdSettings,
    interval: f32,
    others: usize,
    in_view: impl Fn(f32) -> bool,
) -> f32 {
    let (mut crowd, vision, mut events) =
        (Crowd::new(settings).unwrap(), plain_vision(), Vec::new());
    let (guards, chest) = (
        [Observer::new(GUARD, EYE, &vision).interval(interval)],
        [BodyPoint::new(Vec3::X * 5.0, 1.0)],
    );
    let targets = Vec::from_iter((0..=others).map(|who| Target::new(who, &chest).visibility(0.25)));
    let (door, mut most) = ([block([2.0, -1.0, -1.0], [2.1, 1.0, 1.0])], 0.0f32);
    for step in 0..192u8 {
        let world = if in_view(f32::from(step) * STEP) { NOTHING } else { &door };
        crowd.step(world, &guards, &targets, STEP, |_| Occluder::Opaque, &mut events).unwrap();
        most = most.max(crowd.awareness(GUARD, 0).map_or(0.0, |it| it.meter()));
    }
    // The target fills a quarter of a meter a second, so this is in seconds.
    most * 4.0
}

fn once_a_second() -> [(CrowdSettings, f32, usize); 2] {
    let plain = CrowdSettings::default;
    [(plain().max_rays(Some(1)), 0.0, 63), (plain(), 1.0, 0)]
}

#[test]
fn a_glimpse_is_never_stretched_into_a_long_look() {
    for (settings, interval, others) in once_a_second() {
        let glimpses = (0..25u8).map(|start| f32::from(start) * 0.08);
        let gains = glimpses.map(|start| {
            meter(settings.clone(), interval, others, |now| (start..start + 0.1).contains(&now))
        });
        let most = gains.fold(0.0, f32::max);
        assert!(most > 0.0 && most <= 0.1 + STEP, "{most} s under {settings:?}");
    }
}

#[test]
fn a_long_look_counts_in_full_from_the_first_look_to_the_last() {
    for (settings, interval, others) in once_a_second() {
        assert_near(meter(settings, interval, others, |_| true), 2.0 + STEP, 1.5 * STEP);
    }
}

#[test]
fn max_rays_counts_rays_through_smoke_and_nobody_starves() {
    let thicket = [2.0, 3.0, 4.0].map(|x| block([x, -1.0, 0.0], [x + 0.5, 1.0, 9.0]));
    let (rays, vision, mut events) = (Cell::new(0), plain_vision(), Vec::new());
    /// Counts each query as one ray, as an engine's own would be. It may show its shapes.
    struct Counted<'a, W>(&'a W, &'a Cell<usize>, bool);
    impl<W: RayWorld> RayWorld for Counted<'_, W> {
        type Id = W::Id;
        fn key(&self, id: W::Id) -> hitsense::Key {
            self.0.key(id)
        }
        fn cast(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
            self.1.set(self.1.get() + 1);
            self.0.cast(ray, keep)
        }
        fn cast_after(
            &self,
            ray: &Ray,
            after: &Hit<W::Id>,
            keep: &dyn Fn(W::Id) -> bool,
        ) -> Option<Hit<W::Id>> {
            self.1.set(self.1.get() + 1);
            self.0.cast_after(ray, after, keep)
        }
        fn shape_of(&self, id: W::Id) -> Option<hitsense::Collider<'_, W::Id>> {
            self.1.set(self.1.get() + usize::from(self.2));
            self.0.shape_of(id).filter(|_| self.2)
        }
    }
    let body = |index: u8| {
        [0.0, 0.3].map(|y| BodyPoint::new(Vec3::new(9.0, y, f32::from(index) * 0.2 - 3.9), 1.0))
    };
    let bodies = Vec::from_iter((0..40).map(body));
    let targets =
        Vec::from_iter(bodies.iter().enumerate().map(|(who, body)| Target::new(who, body)));
    let (guard, occluder) = (Observer::new(GUARD, EYE, &vision), |id| {
        [Occluder::Absorbs(0.1), Occluder::Passes(0.9)][id % 2]
    });

    // A pair behind the thicket takes 12 queries, or 48 by rays alone. A budget of 5 must also get through.
    let routes =
        [5, 16, 50, 100].into_iter().flat_map(|budget| [(budget, true, 12), (budget, false, 48)]);
    for (budget, has_shapes, one_pair) in routes {
        let (mut crowd, mut total) =
            (Crowd::new(CrowdSettings::default().max_rays(Some(budget))).unwrap(), 0);
        for _ in 0..60 {
            crowd
                .step(
                    &Counted(&thicket, &rays, has_shapes),
                    &[guard],
                    &targets,
                    STEP,
                    occluder,
                    &mut events,
                )
                .unwrap();
            assert!(rays.get() <= budget.max(one_pair), "{} rays of {budget}", rays.get());
            total += rays.take();
        }
        assert!(total * 2 > 60 * budget, "only {total} rays were used");
        for target in &targets {
            let world = Counted(&thicket, &Cell::new(0), has_shapes);
            assert_eq!(crowd.sight(GUARD, target.who), guard.look(&world, target, occluder));
        }
    }
}

#[test]
fn observers_who_think_less_often_take_turns_at_any_step_rate() {
    let (vision, chest, rays) =
        (plain_vision(), [BodyPoint::new(Vec3::X * 5.0, 1.0)], Cell::new(0));
    let guards =
        Vec::from_iter((1..=100).map(|who| Observer::new(who, EYE, &vision).interval(0.25)));
    let world = FnWorld::new(|_, _| {
        rays.set(rays.get() + 1);
        None::<Hit<u32>>
    });
    for rate in [16u8, 128] {
        let mut crowd = Crowd::new(CrowdSettings::default()).unwrap();
        let each_step = Vec::from_iter((0..rate).map(|_| {
            let (targets, seconds) = ([Target::new(0, &chest)], 1.0 / f32::from(rate));
            crowd
                .step(&world, &guards, &targets, seconds, |_| Occluder::Opaque, &mut Vec::new())
                .unwrap();
            rays.take()
        }));
        assert_eq!(each_step.iter().sum::<usize>(), 400);
        assert!(
            each_step.iter().all(|rays| rays.abs_diff(400 / usize::from(rate)) <= 2),
            "{each_step:?}"
        );
    }
}
