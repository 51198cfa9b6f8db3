//! Rigged characters in a scene of their own, and the attacks that meet them in the past.

use hitsense::bullet::{BulletPool, BulletSettings, Impact, Material, Response, Shot};
use hitsense::character::{BoneHitbox, BoneTransform, Character, Rig};
use hitsense::melee::{
    self, Grip, MeleeEvent, Outcome, Reaction, Role, Swing, SwingSettings, Weapon,
};
use hitsense::{
    History, Joined, JoinedId, Mat4, Motion, OwnerId, Pose, Ray, RayWorld, Result, Scene,
    ShapeWorld, SharedShape, SolidMesh, Sweep, Vec3,
};

use super::arena::{self, LEVEL, PROPS};
use super::weapons::note_bullets;
use super::{Dice, Fight};

const ACTORS: u32 = 3;

#[derive(Clone)]
pub struct Actors {
    pub scene: Scene,
    pub history: History,
    pub characters: Vec<Character>,
    pub flails: Vec<Swing<OwnerId>>,
    pub late: BulletPool<u32>,
    /// Standing and crouching.
    rigs: [Rig; 2],
}

/// A head that outranks the body around it, and a shield.
fn rig(half_height: f32) -> Result<Rig> {
    let shield = SolidMesh::new(arena::box_triangles(Vec3::new(0.3, 0.4, 0.05)))?;
    Rig::new(
        3,
        [
            BoneHitbox::new(0, SharedShape::capsule_y(half_height, 0.35)),
            BoneHitbox::new(1, SharedShape::ball(0.2)).rank(1),
            BoneHitbox::new(2, SharedShape::new(shield)).offset(Pose::translation(0.0, 0.0, 0.4)),
        ],
    )
}

/// Each stands within reach of the next.
fn home(who: u32) -> Vec3 {
    Vec3::new(who as f32 * 1.3, 1.0, -3.0)
}

fn bones(dice: &mut Dice) -> [Mat4; 3] {
    [0.0, 0.3, 0.1].map(|y| Mat4::from_rotation_translation(dice.turn(), Vec3::Y * y))
}

impl Actors {
    pub(super) fn new(dice: &mut Dice) -> Result<Self> {
        let (mut scene, rigs) = (Scene::new(), [rig(0.5)?, rig(0.2)?]);
        let spawn = |who| {
            let root = Pose::from_translation(home(who));
            Character::spawn(&mut scene, &rigs[0], OwnerId(who.into()), root, &bones(dice), ())
        };
        let characters = (0..ACTORS).map(spawn).collect::<Result<_>>()?;
        let parts = [SharedShape::capsule_x(0.5, 0.02), SharedShape::cuboid(0.1, 0.1, 0.2)];
        let flail = Weapon::of_shapes(parts.map(|shape| (Pose::IDENTITY, shape)))?;
        let flail = Swing::new(flail, SwingSettings::default().repeat_after(Some(0.2)))?;
        let mut history = History::new(6)?;
        history.record(0.0, &scene)?;
        let late = BulletPool::new(BulletSettings::default().life(0.3))?;
        Ok(Self { scene, history, characters, flails: vec![flail; 2], late, rigs })
    }

    pub(super) fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        self.flails.iter_mut().try_for_each(|flail| flail.shift_origin(origin))?;
        self.late.shift_origin(&self.scene, origin)?;
        self.history.shift_origin(origin)?;
        self.scene.shift_origin(origin)
    }
}

/// The tip does no harm, and only the head is stopped by what it meets.
fn react<Id>(event: &MeleeEvent<Id, OwnerId>) -> Reaction {
    match (&event.kind, event.weapon_part) {
        (Outcome::Struck { .. }, _) if event.along > 0.9 => Reaction::Ignore,
        (Outcome::Struck { .. }, _) | (_, 0) => Reaction::GoOn,
        _ => Reaction::Stop,
    }
}

impl Fight {
    /// The last of them is a giant who is mirrored.
    pub(super) fn animate(&mut self) -> Result<()> {
        let Self { actors: Actors { scene, history, characters, rigs, .. }, dice, .. } = self;
        scene.begin_step();
        for (who, character) in (0..).zip(characters) {
            let scale = if who == ACTORS - 1 { Vec3::new(-1.5, 1.5, 1.5) } else { Vec3::ONE };
            let place = Pose::from_translation(home(who) + dice.point(0.2));
            let (root, bones) = (BoneTransform::new(place, scale), bones(dice));
            if dice.below(25) == 0 {
                character.set_rig(&rigs[dice.below(2)])?;
            }
            match dice.below(40) {
                0 => character.teleport(scene, root, &bones),
                _ => character.pose(scene, root, &bones),
            }?;
        }
        history.record(self.clock, &*scene)?;
        if dice.below(10) == 0 {
            history.truncate(self.clock - 0.001);
            history.record(self.clock, &*scene)?;
        }
        Ok(())
    }

    pub(super) fn attack_late(&mut self) -> Result<()> {
        let Self { actors: Actors { scene, history, flails, late, .. }, dice, log, .. } = self;
        let oldest = *history.window().expect("this step is recorded").start();
        let from = oldest.max(self.clock - 0.07);
        let (walls, seconds) = (self.scene.view(LEVEL | PROPS), (self.clock - from) as f32);
        let world = Joined(walls, history.during(from..self.clock)?);

        for flail in flails.iter_mut() {
            let mut pose = || Pose::from_parts(home(1) + dice.point(1.0), dice.turn());
            if !flail.is_active() {
                flail.begin(pose())?;
            }
            flail.move_through([0.4, 1.0].map(|at| (at, Grip::from(pose()).wielder(home(1)))))?;
            flail.move_part(1, [(1.0, pose())])?;
            flail.strike_during(0.1..0.9)?;
        }
        let role = |_, id| world.hitbox(id).map_or(Role::Blocker, |it| Role::Target(it.owner));
        let mut events = Vec::new();
        melee::step_all_with(flails, &world, seconds, role, react, &mut events)?;
        for event in events {
            let kind = match event.kind {
                Outcome::Struck { .. } => "late strike",
                Outcome::Scraped { .. } => "scrape",
                Outcome::Clashed { .. } => "clash",
                _ => "late block",
            };
            let place = (event.point, event.normal, event.hitbox, event.weapon_part);
            log.note(kind, (event.kind, event.swing, event.fraction, place, event.velocity));
        }

        let (muzzle, mark) = (dice.place(), home(dice.below(3) as u32) + Vec3::Y * 0.3);
        let flesh = |_: &Impact<_, _>| Response::Pierce(Material::default().loss_per_metre(40.0));
        let is_actor = |_: &_, id| matches!(id, JoinedId::Second(_));
        let (shot, mut events) = (Shot::new(muzzle, (mark - muzzle) * 20.0, 0), Vec::new());
        let bullet = late.fire(shot)?.id;
        late.catch_up(bullet, &world, seconds, is_actor, flesh, &mut events)?;
        log.note_each("late shot", late.get(bullet));
        note_bullets(log, &events);
        late.step(&Joined(walls, &*scene), self.seconds, is_actor, flesh, &mut events)?;
        note_bullets(log, &events);

        let ray = Ray::new(muzzle, mark).during(0.0..1.0);
        log.note_each("ranked", world.1.cast_ranked(&ray, &|_| true));
        let cone = SharedShape::cone(0.2, 0.3);
        let toss = Motion::screw(dice.pose(), Pose::from_parts(mark, dice.turn()));
        let toss = Sweep::convex(&*cone, toss).during(0.0..1.0);
        log.note_each("convex sweep", world.sweep_convex(&toss, &|_| true));
        Ok(())
    }
}
