//! Swings through several steps: exact ones against the oracle, and traced ones never inventing.
#![no_main]

use hitsense::melee::{self, Grip, MeleeEvent, Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::parry3d::shape::Capsule;
use hitsense::{Error, Motion, RaysOnly, SharedShape, Vec3};
use hitsense_fuzz::{Body, Input, Travel};
use oracle::Verdict;
use support::route::routed;

/// Seconds.
const STEP: f32 = 0.1;
/// Metres between a traced swing's rays.
const GAP: f32 = 0.2;

type Event = MeleeEvent<usize, usize>;
type World = Vec<(Motion, SharedShape)>;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let play = input.pick(&[one_stroke, brawl]);
    let (site, tolerance) = input.site();
    let bodies: Vec<Body> = (0..=input.below(3)).map(|_| input.body(site)).collect();
    let world = bodies.iter().map(|body| (body.travel.motion, body.shape.clone())).collect();
    play(input, &bodies, &world, site, tolerance);
});

fn stroke(input: &mut Input, site: Vec3) -> ([Grip; 2], Travel) {
    let start = input.pose(site);
    let end = input.pose_after(start);
    if input.flag() {
        let pivots = input.pivots(site);
        let grips = [Grip::from(start).about(pivots[0]), Grip::from(end).about(pivots[1])];
        (grips, Travel::about_moving(start, end, pivots))
    } else {
        ([start.into(), end.into()], Travel::screw(start, end))
    }
}

fn begun(capsules: &[Capsule], settings: SwingSettings, [start, end]: [Grip; 2]) -> Swing<usize> {
    let weapon = Weapon::new(capsules.iter().copied()).unwrap();
    let mut swing = Swing::new(weapon, settings.gap(GAP)).unwrap();
    swing.begin(start).unwrap();
    swing.move_to(end).unwrap();
    swing
}

fn assert_well_formed(events: &[Event]) {
    assert!(events.is_sorted_by_key(|event| event.fraction), "out of order: {events:?}");
    for event in events {
        let in_range =
            [event.fraction, event.along].iter().all(|share| (0.0..=1.0).contains(share));
        let is_finite = event.point.is_finite() && event.velocity.is_finite();
        assert!(in_range && is_finite && event.normal.is_normalized(), "{event:?}");
    }
}

/// Each body is struck once, when the oracle says.
fn one_stroke(input: &mut Input, bodies: &[Body], world: &World, site: Vec3, tolerance: f64) {
    let (capsule, (grips, travel)) = (input.capsule(), stroke(input, site));
    let mut swing = begun(&[capsule], SwingSettings::default(), grips);
    let (mut exact, mut traced) = (Vec::new(), Vec::new());
    swing.clone().step(world, STEP, Role::Target, &mut exact).unwrap();
    swing.step(&RaysOnly(world), STEP, Role::Target, &mut traced).unwrap();
    for (id, body) in bodies.iter().enumerate() {
        let [exact, traced] = [&exact, &traced].map(|events| {
            assert_well_formed(events);
            let struck = Outcome::Struck { collider: id, owner: id };
            let mut strikes = events.iter().filter(|event| event.kind == struck);
            let first = strikes.next().map(|event| f64::from(event.fraction));
            assert_eq!(strikes.next(), None, "struck twice");
            first
        });
        let sweep = body.swept_by(&capsule, &travel);
        let context = format_args!("{capsule:?} through {grips:?} at {body:?}");
        assert_eq!(sweep.judge(exact, tolerance), Verdict::Sound, "{exact:?}: {context}");
        let gap = traced.map_or(0.0, |fraction| sweep.gap(fraction));
        assert!(gap <= f64::from(GAP), "traced at {traced:?}, {gap} away: {context}");
    }
}

/// Whatever the weapons do, each swing keeps to its settings and does nothing once stopped.
fn brawl(input: &mut Input, _: &[Body], world: &World, site: Vec3, _: f64) {
    let most = input.pick(&[None, Some(1), Some(2)]);
    let repeat = input.pick(&[None, None, Some(0.03), Some(0.15)]);
    let settings = SwingSettings::default().max_owners(most).repeat_after(repeat);
    let (blocker, is_traced) = (input.below(6), input.flag());
    let role = |_, id| if id == blocker { Role::Blocker } else { Role::Target(id) };
    let mut swings = [(); 3].map(|()| {
        let capsules: Vec<_> = (0..=input.below(2)).map(|_| input.capsule()).collect();
        begun(&capsules, settings.clone(), stroke(input, site).0)
    });
    let (mut events, mut stopped) = (Vec::new(), [false; 3]);
    let mut struck = [(); 3].map(|()| std::collections::BTreeSet::new());
    for _ in 0..3 {
        match melee::step_all(
            &mut swings[..],
            &*routed(world, is_traced),
            STEP,
            role,
            |_, _| true,
            &mut events,
        ) {
            Err(Error::BeyondLimit { .. }) if is_traced => return,
            stepped => stepped.unwrap(),
        }
        assert_well_formed(&events);
        let mut parried_at = [None; 3];
        for event in &events {
            // Several weapons may parry one at the same instant.
            let parry = matches!(event.kind, Outcome::Parried { .. }).then_some(event.fraction);
            let at_once = parry.is_some() && parry == parried_at[event.swing];
            assert!(!stopped[event.swing] || at_once, "{event:?} came after a stop: {events:?}");
            parried_at[event.swing] = parry;
            stopped[event.swing] = match event.kind {
                Outcome::Struck { owner, .. } => {
                    assert!(struck[event.swing].insert(owner) || repeat.is_some(), "{events:?}");
                    most == Some(struck[event.swing].len() as u32)
                }
                Outcome::Parried { by } => {
                    let is_reply =
                        |other: &Event| (other.swing, other.fraction) == (by, event.fraction);
                    assert!(events.iter().any(is_reply), "a one-sided parry: {events:?}");
                    true
                }
                _ => true,
            };
        }
        for (swing, stopped) in swings.iter_mut().zip(stopped) {
            assert_eq!((swing.is_active(), swing.stopped_at().is_some()), (!stopped, stopped));
            match input.below(4) {
                0 => swing.teleport(input.pose(site)),
                1 => swing.move_to(Grip::two_point(site + input.point(), site + input.point())),
                _ => swing.move_to(input.pose(site)),
            }
            .unwrap();
        }
    }
}
