//! A character of any shapes is met as the oracle says, and once, both now and in its history.
#![no_main]

use hitsense::bullet::{BulletPool, BulletSettings, Happening, Material, Response, Shot};
use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::melee::{Role, Swing, SwingSettings, Weapon};
use hitsense::{Capsule, ColliderId, History, OwnerId, Pose, Scene, ShapeWorld, Vec3};
use hitsense_fuzz::{Body, Input, Travel};
use oracle::{Model, Rigid, Verdict};

/// Seconds. A power of two, so that times and fractions convert exactly.
const STEP: f32 = 0.125;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let (attack, is_past) = (input.pick(&[Attack::Swing, Attack::Shot]), input.flag());
    let (site, tolerance) = input.site();
    let shapes = Vec::from_iter((0..=input.below(3)).map(|_| input.shape()));
    let hitbox = |bone: usize| BoneHitbox::new(bone, shapes[bone].clone());
    let hitboxes = (0..shapes.len()).map(|bone| hitbox(bone).rank(input.below(3) as i32));
    let rig = Rig::new(shapes.len(), hitboxes).unwrap();

    let starts = Vec::from_iter(shapes.iter().map(|_| input.pose(site)));
    let ends = Vec::from_iter(starts.iter().map(|&start| input.pose_after(start)));
    let (mut scene, mut history, root) = (Scene::new(), History::new(3).unwrap(), Pose::IDENTITY);
    let mut orc = Character::spawn(&mut scene, &rig, OwnerId(1), root, &starts, ()).unwrap();
    history.record(0.0, &scene).unwrap();
    scene.begin_step();
    orc.pose(&mut scene, root, &ends).and(history.record(STEP.into(), &scene)).unwrap();

    // A hitbox turns about the middle of its box, or about its origin if it has no bounds.
    let body = |bone: usize| {
        let shape = shapes[bone].clone();
        let is_bounded = shape.as_halfspace().is_none();
        let middle = if is_bounded { shape.compute_local_aabb().center() } else { Vec3::ZERO };
        let travel = Travel::about(starts[bone], ends[bone], middle);
        Body { model: Model::new(&*shape), shape, travel }
    };
    let target = Target { bodies: (0..shapes.len()).map(body).collect(), site, tolerance };
    if is_past {
        scene.begin_step();
        orc.teleport(&mut scene, root, &starts).and(history.record(1.0, &scene)).unwrap();
        target.meet(attack, input, &history.during(0.0..STEP.into()).unwrap());
    } else {
        target.meet(attack, input, &scene);
    }
});

#[derive(Clone, Copy)]
enum Attack {
    Swing,
    Shot,
}

struct Target {
    bodies: Vec<Body>,
    site: Vec3,
    tolerance: f64,
}

impl Target {
    fn meet(&self, attack: Attack, input: &mut Input, world: &dyn ShapeWorld<Id = ColliderId>) {
        match attack {
            Attack::Swing => self.swing(input, world),
            Attack::Shot => self.shoot(input, world),
        }
    }

    /// Nothing is passed before `claim`, and some hitbox is touched then.
    fn judge(&self, capsule: &Capsule, travel: &Travel, claim: Option<f32>) {
        let (claim, story) = (claim.map(f64::from), (capsule, travel.motion, &self.bodies));
        let sweeps = Vec::from_iter(self.bodies.iter().map(|body| body.swept_by(capsule, travel)));
        for sweep in &sweeps {
            let verdict = sweep.judge_before(claim, self.tolerance);
            assert_eq!(verdict, Verdict::Sound, "{claim:?}: {story:?}");
        }
        let is_touched = |at| sweeps.iter().any(|sweep| sweep.gap(at) <= self.tolerance);
        assert!(claim.is_none_or(is_touched), "nothing is at {claim:?}: {story:?}");
    }

    /// One screw motion, which is given as two poses of an animation.
    fn swing(&self, input: &mut Input, world: &dyn ShapeWorld<Id = ColliderId>) {
        let (capsule, start, key) = (input.capsule(), input.pose(self.site), input.fraction());
        let end = input.pose_after(start);
        let travel = Travel::screw(start, end);
        let middle = Rigid::to_pose(&travel.exact.at(key.into()));
        let mut swing =
            Swing::new(Weapon::new([capsule]).unwrap(), SwingSettings::default()).unwrap();
        let keys = [(key, middle), (1.0, end)].into_iter().skip(usize::from(key % 1.0 == 0.0));
        swing.begin(start).and(swing.move_through(keys)).unwrap();

        let (role, mut events) = (|id| Role::Target(world.hitbox(id).unwrap().owner), Vec::new());
        swing.step(world, STEP, role, &mut events).unwrap();
        assert!(events.len() <= 1, "struck twice: {events:?}");
        self.judge(&capsule, &travel, events.first().map(|event| event.fraction));
    }

    fn shoot(&self, input: &mut Input, world: &dyn ShapeWorld<Id = ColliderId>) {
        let (from, way) = (self.site + input.point(), input.point() * 2.0);
        let radius = input.pick(&[0.0, 0.0, 0.05]);
        let flesh = Response::Pierce(Material::default().loss_per_metre(input.size()));
        let response = input.pick(&[Response::Pass, Response::Stop, flesh]);
        let (mut pool, mut events) =
            (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
        let id = pool.fire(Shot::new(from, way / STEP, ()).radius(radius)).unwrap().id;
        pool.catch_up(id, world, STEP, |_, _| true, |_| response, &mut events).unwrap();

        assert!(events.is_sorted_by_key(|event| event.fraction), "{events:?}");
        let mut impacts = events.iter().filter(|it| matches!(it.kind, Happening::Impact { .. }));
        let claim = impacts.next().map(|event| event.fraction);
        assert_eq!(impacts.next(), None, "met twice: {events:?} in {:?}", self.bodies);
        let [start, end] = [from, from + way].map(Pose::from_translation);
        let (ball, travel) =
            (Capsule::new(Vec3::ZERO, Vec3::ZERO, radius), Travel::screw(start, end));
        // A shot may leave a surface that it touches, which is to be within the accuracy, measured to that.
        let starts_on =
            |body: &Body| body.swept_by(&ball, &travel).gap(0.0).abs() <= 2.0 * self.tolerance;
        if !self.bodies.iter().any(starts_on) {
            self.judge(&ball, &travel, claim);
        }
    }
}
