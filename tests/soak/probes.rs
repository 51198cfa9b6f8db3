//! Rays, sweeps and swings, now and in the past.
//!
//! Each ray and sweep is aimed through a witness, a point that is on some body at some moment, and so must
//! hit by then. What it hits must be there. A few are also judged against every body on their way.

use hitsense::melee::{Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::{
    Capsule, ColliderId, Hit, Joined, JoinedId, Motion, Pose, Ray, Result, ShapeWorld, Sweep, Vec3,
};
use oracle::{Blade, DVec3, Random, Rigid, TOLERANCE, Verdict};

use crate::Tally;
use crate::game::{GROUND, Game, LEVEL};
use crate::truth::{Frame, Timeline, straight};

/// In each of a step's four worlds.
const RAYS: usize = 250;
const SWEEPS: usize = 25;
/// The chance that a world's first ray and first sweep are judged in full, which is slow.
const FULL: f32 = 0.25;

pub fn ask(game: &mut Game) -> Result<()> {
    let (mut random, mut tally) = (game.random.clone(), std::mem::take(&mut game.tally));
    let mut probes = Probes { game, random: &mut random, tally: &mut tally };
    let (scene, plain) = (&game.scene, |id| id);
    probes.ask(scene, plain, &Timeline::of(&game.now), true);
    probes.ask(scene, plain, &Timeline::of(&game.now.frozen(1.0)), false);

    let joined = |(JoinedId::First(id) | JoinedId::Second(id))| id;
    let (frame, share) = (&game.past[probes.random.below(game.past.len())], probes.within_frame());
    let then = Timeline::of(frame).time(share);
    let world = Joined(scene.view(LEVEL), game.history.at(then)?);
    probes.ask(&world, joined, &Timeline::of(&frame.frozen(share)), false);

    let span = match probes.random.chance(0.5) {
        true => Timeline::of(frame),
        false => Timeline { times: then..game.now.times.end, frames: game.past.iter().collect() },
    };
    let world = Joined(scene.view(LEVEL), game.history.during(span.times.clone())?);
    probes.ask(&world, joined, &span, true);
    probes.tally.add("rewinds", 2);

    probes.swing()?;
    (game.random, game.tally) = (random, tally);
    Ok(())
}

struct Probes<'a> {
    game: &'a Game,
    random: &'a mut Random,
    tally: &'a mut Tally,
}

/// A witness in the hall, at `fraction` of the step, with its velocity in metres a step.
struct Mark {
    fraction: f64,
    point: DVec3,
    through: DVec3,
    velocity: DVec3,
}

impl Probes<'_> {
    fn within_frame(&mut self) -> f64 {
        self.random.range(0.02, 0.98).into()
    }

    fn mark(&mut self, timeline: &Timeline) -> Mark {
        const NUDGE: f64 = 1e-4;
        loop {
            let fraction = self.within_frame();
            let [(frame, share), (_, later)] =
                [fraction, fraction + NUDGE].map(|at| timeline.at(at).next().unwrap());
            // A body may turn or vanish at the end of a frame.
            if !(0.01..0.99).contains(&share) {
                continue;
            }
            // The level's two sheets are first, and hold most of the seams.
            let among = if self.random.chance(0.2) { 2 } else { frame.bodies.len() };
            let body = &frame.bodies[self.random.below(among)].1;
            if !body.asset.has_witnesses() {
                continue;
            }
            let (witness, pose) = (body.asset.witness(self.random), body.motion.at(share));
            let point = pose.to_world(witness.point);
            let velocity = (body.motion.at(later).to_world(witness.point) - point) / NUDGE;
            return Mark { fraction, point, through: pose.rotation * witness.through, velocity };
        }
    }

    fn ask<W: ShapeWorld>(
        &mut self,
        world: &W,
        id: impl Fn(W::Id) -> ColliderId,
        timeline: &Timeline,
        is_timed: bool,
    ) {
        let (game, span) = (self.game, if is_timed { 0.0..1.0 } else { 1.0..1.0 });
        let (mut rays, mut latest, mut hits) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..RAYS {
            let (mark, length) = (self.mark(timeline), f64::from(self.random.scale(1.0, 40.0)));
            let way = if self.random.chance(0.8) { mark.through } else { -mark.through };
            let travel = mark.velocity + way * length;
            let [from, to] = [0.0, 1.0].map(|at| mark.point + travel * (at - mark.fraction));
            rays.push(Ray::new(game.in_scene(from), game.in_scene(to)).during(span.clone()));
            latest.push(mark.fraction + TOLERANCE / length);
        }
        match self.random.chance(0.5) {
            true => world.cast_batch(&rays, &|_, _| true, &mut hits),
            false => hits.extend(rays.iter().map(|ray| world.cast(ray, &|_| true))),
        }
        for (index, ((ray, hit), latest)) in rays.iter().zip(hits).zip(latest).enumerate() {
            let hit = hit.map(|hit| hit.with_id(id(hit.id)));
            let point = Blade { hilt: DVec3::ZERO, tip: DVec3::ZERO, radius: 0.0 };
            let motion = straight(game.in_hall(ray.from), game.in_hall(ray.to));
            self.check(timeline, (point, motion), hit, latest, index == 0);
        }
        self.tally.add("rays", RAYS);

        for index in 0..SWEEPS {
            let (mark, (capsule, [start, end])) = self.graze(timeline);
            let motion = Motion::about(game.placed(start), game.placed(end), Vec3::ZERO);
            let hit = world.sweep(&Sweep::capsule(capsule, motion).during(span.clone()), &|_| true);
            let mover =
                (blade(capsule), oracle::Motion::about_local_pivot(start, end, DVec3::ZERO));
            let hit = hit.map(|hit| hit.with_id(id(hit.id)));
            self.check(timeline, mover, hit, mark.fraction, index == 0);
        }
        self.tally.add("sweeps", SWEEPS);
    }

    /// A ball, or a capsule that turns, whose tip dips 2 mm over a witness as it passes in any direction.
    fn graze(&mut self, timeline: &Timeline) -> (Mark, (Capsule, [Pose; 2])) {
        let (mark, random) = (self.mark(timeline), &mut *self.random);
        let (length, turn) = if random.chance(0.5) { (0.0, 0.0) } else { (random.unit(), 2.5) };
        let capsule = Capsule::new(Vec3::ZERO, Vec3::X * length, random.scale(0.01, 0.5));
        let start = Pose::from_parts(Vec3::ZERO, random.rotation());
        let travel = random.unit_vector() * random.scale(0.1, 15.0);
        let end = Pose::from_parts(travel, random.turn(turn) * start.rotation);
        let then = oracle::Motion::about_local_pivot(start, end, DVec3::ZERO).at(mark.fraction);
        let tip = mark.point - mark.through * (f64::from(capsule.radius) - 2.0 * TOLERANCE);
        let offset = (tip - then.to_world(capsule.segment.b.as_dvec3())).as_vec3();
        (mark, (capsule, [start, end].map(|pose| pose.append_translation(offset))))
    }

    fn check(
        &mut self,
        timeline: &Timeline,
        (blade, motion): (Blade, oracle::Motion),
        hit: Option<Hit<ColliderId>>,
        latest: f64,
        is_first: bool,
    ) {
        let story = || format!("{blade:?} on {motion:?} in {:?} gave {hit:?}", timeline.times);
        let hit = hit.filter(|hit| f64::from(hit.fraction) <= latest);
        let hit = hit.unwrap_or_else(|| panic!("lost what is at {latest}: {}", story()));
        let fraction = f64::from(hit.fraction);
        let ends = [blade.hilt, blade.tip].map(|end| motion.at(fraction).to_world(end));
        let gaps = timeline.at(fraction).filter_map(|(frame, share)| {
            let most = blade.radius + 2.0 * TOLERANCE;
            Some(frame.body(hit.id)?.distance(share, ends, most) - blade.radius)
        });
        // What is there from the start, or appears between two frames, may be met at any depth.
        let is_sudden = fraction == 0.0 || timeline.at(fraction).count() > 1;
        let gap = gaps.fold(f64::INFINITY, f64::min);
        assert!(gap <= TOLERANCE && (is_sudden || gap >= -TOLERANCE), "{gap} off: {}", story());

        // In the first step, a rewind through all the past has one frame too, but covers only a part of it.
        if let [frame] = timeline.frames[..]
            && is_first
            && self.random.chance(FULL)
            && frame.times == timeline.times
        {
            frame.assert_none_lost(blade, motion, Some(fraction));
            self.tally.add("judged in full", 1);
        }
    }

    /// A swing beside a character, which strikes each collider once.
    fn swing(&mut self) -> Result<()> {
        let (game, random) = (self.game, &mut *self.random);
        let limb = game.walkers[random.below(game.walkers.len())].character.colliders().next();
        let near = game.bodies[&limb.unwrap()].motion.at(0.0).translation.as_vec3();
        let start =
            Pose::from_parts(near.with_y(GROUND + 1.2) + random.point(0.7), random.rotation());
        let end = Pose::from_parts(
            start.translation + random.point(0.4),
            random.turn(2.8) * start.rotation,
        );

        let sword = Capsule::new(Vec3::ZERO, Vec3::X * 1.2, 0.01);
        let mut swing = Swing::new(Weapon::new([sword])?, SwingSettings::default())?;
        let mut events = Vec::new();
        swing.begin(game.placed(start))?;
        swing.move_to(game.placed(end))?;
        swing.step(&game.scene, game.seconds(), Role::Target, &mut events)?;

        let Frame { bodies, .. } = &game.now;
        let motion = oracle::Motion::screw(Rigid::from(start), end);
        for (id, body) in bodies {
            let strike = events
                .iter()
                .find(|event| matches!(event.kind, Outcome::Struck { owner, .. } if owner == *id));
            let claim = strike.map(|event| event.fraction.into());
            let verdict = body.met_by(blade(sword), motion).judge(claim, TOLERANCE);
            assert_eq!(verdict, Verdict::Sound, "{id:?} at {claim:?}, swung on {motion:?}");
        }
        self.tally.add("strikes", events.len());
        Ok(())
    }
}

fn blade(capsule: Capsule) -> Blade {
    let [hilt, tip] = [capsule.segment.a, capsule.segment.b].map(|end| end.as_dvec3());
    Blade { hilt, tip, radius: capsule.radius.into() }
}
