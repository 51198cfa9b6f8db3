//! The scene and its history. Each edit is made to the truth too.

use std::collections::VecDeque;
use std::rc::Rc;

use hitsense::bullet::BulletPool;
use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::{ColliderId, History, Motion, OwnerId, Pose, Result, Scene, SharedShape, Vec3};
use oracle::{DVec3, Random, Rigid};

use crate::Tally;
use crate::assets::Asset;
use crate::truth::{Bodies, Body, Frame};

/// Layers. What moves or streams is recorded in the history.
pub const LEVEL: u32 = 1;
pub const MOVERS: u32 = 2;

pub const GROUND: f32 = -4.0;
const FRAMES: usize = 8;
const BONES: usize = 4;
/// Each lift's and each door's place on the plan.
const LIFTS: [[f32; 2]; 2] = [[-8.0, -8.0], [8.0, 8.0]];
const DOORS: [[f32; 2]; 2] = [[-8.0, 8.0], [8.0, -8.0]];

pub struct Walker {
    pub character: Character,
    /// The middle of the circle that it runs on.
    home: Vec3,
}

pub struct Game {
    pub scene: Scene,
    pub history: History,
    pub walkers: Vec<Walker>,
    /// Where the middle of the hall is in the scene.
    pub site: Vec3,
    pub bodies: Bodies,
    /// This step, and those that the history holds.
    pub now: Frame,
    pub past: VecDeque<Frame>,
    pub random: Random,
    pub tally: Tally,
    limb: Rc<Asset>,
    lifts: Vec<ColliderId>,
    doors: Vec<ColliderId>,
    rocks: VecDeque<ColliderId>,
}

impl Game {
    /// The hall also holds `furniture`, which stands still.
    pub fn new(seed: u64, furniture: &[SharedShape]) -> Result<Self> {
        let (mut random, bodies) = (Random::new(seed), Bodies::new());
        let mut level = vec![
            (Asset::hall(), Pose::IDENTITY),
            (Asset::ground(&mut random), Pose::translation(0.0, GROUND, 0.0)),
        ];
        for _ in 0..10 {
            let size = random.point(0.6) + 1.3;
            let place = Pose::from_parts(random.point(15.0).with_y(GROUND), random.rotation());
            level.push((Asset::hull(&mut random, size, 0.2), place));
        }
        let lift = Asset::hull(&mut random, Vec3::new(2.0, 0.4, 2.0), 0.0);
        let door = Asset::new(oracle::Mesh::cuboid(Vec3::new(1.5, 1.5, 0.3)).shape());
        let mut game = Self {
            scene: Scene::new(),
            history: History::new(FRAMES + 1)?,
            walkers: Vec::new(),
            site: Vec3::ZERO,
            now: Frame::new(0.0..0.0, &bodies),
            bodies,
            past: VecDeque::new(),
            random,
            tally: Tally::default(),
            limb: Asset::new(SharedShape::capsule(Vec3::ZERO, Vec3::Y * 0.4, 0.12)),
            lifts: Vec::new(),
            doors: Vec::new(),
            rocks: VecDeque::new(),
        };
        for (asset, pose) in level {
            game.insert(asset, pose, LEVEL)?;
        }
        for shape in furniture {
            game.insert(Asset::without_witnesses(shape.clone()), Pose::IDENTITY, LEVEL)?;
        }
        for index in 0..2 {
            let lift = game.insert(lift.clone(), lift_pose(index, 0.0), MOVERS)?;
            let door = game.insert(door.clone(), door_pose(index, 0.0), MOVERS)?;
            game.lifts.push(lift);
            game.doors.push(door);
        }
        for owner in 0..5 {
            let walker = game.spawn(OwnerId(owner))?;
            game.walkers.push(walker);
        }
        game.history.record(0.0, game.scene.view(MOVERS))?;
        Ok(game)
    }

    pub fn seconds(&self) -> f32 {
        (self.now.times.end - self.now.times.start) as f32
    }

    pub fn in_scene(&self, point: DVec3) -> Vec3 {
        (point + self.site.as_dvec3()).as_vec3()
    }

    pub fn in_hall(&self, point: Vec3) -> DVec3 {
        point.as_dvec3() - self.site.as_dvec3()
    }

    pub fn placed(&self, pose: Pose) -> Pose {
        pose.append_translation(self.site)
    }

    /// A place in the scene that is indoors, over the ground and clear of every surface.
    pub fn open_place(&mut self) -> Vec3 {
        loop {
            let place = self.random.point(15.5).with_y(self.random.range(GROUND + 0.4, 4.5));
            if self.bodies.values().all(|body| body.distance(1.0, [place.into(); 2], 0.1) >= 0.1) {
                return place + self.site;
            }
        }
    }

    /// A lift or a door.
    pub fn any_moving_wall(&mut self) -> ColliderId {
        [&self.lifts, &self.doors][self.random.below(2)][self.random.below(2)]
    }

    /// Moves the hall to whole metres up to 250 m out.
    pub fn shift_origin<A, B>(
        &mut self,
        pools: (&mut BulletPool<A>, &mut BulletPool<B>),
    ) -> Result<()> {
        let site = self.random.point(230.0).round();
        let origin = std::mem::replace(&mut self.site, site) - site;
        pools.0.shift_origin(&self.scene, origin)?;
        pools.1.shift_origin(&self.scene, origin)?;
        self.scene.shift_origin(origin)?;
        self.history.shift_origin(origin)?;
        self.tally.add("origin shifts", 1);
        Ok(())
    }

    pub fn step(&mut self) -> Result<()> {
        let seconds = [1.0 / 144.0, 1.0 / 60.0, 1.0 / 30.0, 0.1][self.random.below(4)];
        self.now.times = self.now.times.end..self.now.times.end + seconds;
        let (times, before) = (self.now.times.clone(), self.bodies.clone());
        self.scene.begin_step();
        self.bodies.values_mut().for_each(|body| *body = body.at_rest(1.0));

        for index in 0..2 {
            let (lift, pose) = (self.lifts[index], lift_pose(index, times.end));
            self.scene.move_to(lift, self.placed(pose))?;
            self.moved(lift, pose.into());

            let [start, end] = [times.start, times.end].map(|time| door_pose(index, time));
            let (door, swing) =
                (self.doors[index], Motion::screw(self.placed(start), self.placed(end)));
            self.scene.set_motion(door, swing)?;
            self.bodies.get_mut(&door).unwrap().motion = oracle::Motion::screw(start, end);
        }
        for mut walker in std::mem::take(&mut self.walkers) {
            walker = self.walk(walker)?;
            self.walkers.push(walker);
        }
        self.stream()?;

        self.history.record(times.end, self.scene.view(MOVERS))?;
        self.past.push_back(Frame::in_history(times.clone(), &before, &self.bodies));
        self.past.drain(..self.past.len().saturating_sub(FRAMES));
        self.now = Frame::new(times, &self.bodies);
        Ok(())
    }

    fn insert(&mut self, asset: Rc<Asset>, pose: Pose, layers: u32) -> Result<ColliderId> {
        let id = self.scene.insert(asset.shape.clone(), self.placed(pose), ())?;
        self.scene.set_layers(id, layers)?;
        self.appeared(id, asset, pose.into(), layers == LEVEL);
        Ok(id)
    }

    fn appeared(&mut self, id: ColliderId, asset: Rc<Asset>, pose: Rigid, is_fixed: bool) {
        let motion = oracle::Motion::still(pose);
        self.bodies.insert(id, Body { asset, motion, is_fixed, is_new: true });
    }

    fn moved(&mut self, id: ColliderId, end: Rigid) {
        let body = self.bodies.get_mut(&id).unwrap();
        body.motion =
            oracle::Motion::about_local_pivot(body.motion.at(0.0), end, body.asset.middle);
    }

    fn stream(&mut self) -> Result<()> {
        if self.rocks.len() < 5 || self.random.chance(0.1) {
            let place = self.random.point(14.0).with_y(self.random.range(GROUND, 3.0));
            let (rock, turn) = (Asset::rock(&mut self.random), self.random.rotation());
            let rock = self.insert(rock, Pose::from_parts(place, turn), MOVERS)?;
            self.rocks.push_back(rock);
            self.tally.add("rocks streamed", 1);
        }
        for gone in self.rocks.drain(..self.rocks.len().saturating_sub(5)) {
            self.scene.remove(gone);
            self.bodies.remove(&gone);
        }
        Ok(())
    }

    fn spawn(&mut self, owner: OwnerId) -> Result<Walker> {
        let limbs = (0..BONES).map(|bone| BoneHitbox::new(bone, self.limb.shape.clone()));
        let (rig, home) = (Rig::new(BONES, limbs)?, self.random.point(12.0));
        let (root, bones) = skeleton(home, self.now.times.end);
        let placed = self.placed(root);
        let character = Character::spawn(&mut self.scene, &rig, owner, placed, &bones, ())?;
        character.set_layers(&mut self.scene, MOVERS)?;
        for (id, bone) in character.colliders().zip(bones) {
            self.appeared(id, self.limb.clone(), Rigid::from(root).compose(&bone.into()), false);
        }
        Ok(Walker { character, home })
    }

    /// Now and then it respawns, by a teleport or under new ids.
    fn walk(&mut self, mut walker: Walker) -> Result<Walker> {
        let respawns = self.random.chance(0.02);
        self.tally.add("respawns", respawns.into());
        if respawns && self.random.chance(0.5) {
            let owner = walker.character.owner();
            walker.character.colliders().for_each(|id| _ = self.bodies.remove(&id));
            walker.character.despawn(&mut self.scene);
            return self.spawn(owner);
        }
        walker.home = if respawns { self.random.point(12.0) } else { walker.home };
        let (root, bones) = skeleton(walker.home, self.now.times.end);
        let placed = self.placed(root);
        match respawns {
            true => walker.character.teleport(&mut self.scene, placed, &bones)?,
            false => walker.character.pose(&mut self.scene, placed, &bones)?,
        }
        for (id, bone) in walker.character.colliders().zip(bones) {
            let pose = Rigid::from(root).compose(&bone.into());
            match respawns {
                true => self.appeared(id, self.limb.clone(), pose, false),
                false => self.moved(id, pose),
            }
        }
        Ok(walker)
    }
}

/// It sinks into the ground and rises toward the roof, turning as it goes. The first starts on its way down.
fn lift_pose(index: usize, time: f64) -> Pose {
    let ([x, z], phase) = (LIFTS[index], time * 0.8 + [3.8, 1.0][index]);
    let turn = (time * 0.3 % std::f64::consts::TAU) as f32;
    Pose::new(Vec3::new(x, phase.sin() as f32 * 3.0 - 1.0, z), Vec3::Y * turn)
}

fn door_pose(index: usize, time: f64) -> Pose {
    let ([x, z], angle) = (DOORS[index], (time * 2.0).sin() as f32 * 1.5);
    Pose::new(Vec3::new(x, GROUND + 1.4, z), Vec3::Y * angle) * Pose::translation(1.5, 0.0, 0.0)
}

/// The root runs in a circle at 6 m/s, and each bone swings in its own phase.
fn skeleton(home: Vec3, time: f64) -> (Pose, [Pose; BONES]) {
    let heading = ((time * 2.0 + f64::from(home.y)) % std::f64::consts::TAU) as f32;
    let root = Pose::new(home.with_y(GROUND), Vec3::Y * heading) * Pose::translation(3.0, 0.0, 0.0);
    let bone = |index: usize| {
        let swing = (time * 9.0 + index as f64).sin() as f32;
        Pose::new(Vec3::Y * (0.2 + 0.4 * index as f32), Vec3::new(swing, 0.0, 0.3 * swing))
    };
    (root, std::array::from_fn(bone))
}
