//! What all the systems share: the scene, the people in it, and how far the story has come.

use crate::Fallible;
use crate::fighter::{CAPTAIN, Fighter, INTRUDER, NAMES, Who};
use crate::ground::{self, heading};
use crate::level::Level;
use crate::record::Record;
use crate::stage::{SHORTEST_LANE, Stage};
use fastrand::Rng;
use hitsense::vision::Occluder;
use hitsense::{ColliderId, Pose, Result, Scene, SharedShape, Vec3};

/// Seconds in a step. Nothing slips through at a rate this low, or at a lower one.
pub const STEP: f32 = 1.0 / 30.0;

/// The scene's layers. A new collider is on the first.
pub const WALLS: u32 = 1;
pub const BODIES: u32 = 2;
pub const TRIGGERS: u32 = 4;
pub const CARGO: u32 = 8;
pub const SMOKE: u32 = 16;
pub const SOLID: u32 = WALLS | BODIES | CARGO;

pub const SMOKE_RADIUS: f32 = 1.3;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Phase {
    Sneaking,
    Warning,
    Shooting,
    Swords,
}

pub struct World {
    /// Each collider's data says whose body it is, if anyone's.
    pub scene: Scene<Option<Who>>,
    pub stage: Stage,
    pub smoke: ColliderId,
    pub fighters: Vec<Fighter>,
    pub phase: Phase,
    pub phase_began: f32,
    /// Seconds until the start of this step.
    pub time: f32,
}

impl World {
    pub fn new(level: &Level, random: &mut Rng) -> Fallible<Self> {
        let mut scene = Scene::new();
        for shape in level.shapes() {
            let inserted = scene.insert(shape?, Pose::IDENTITY, None);
            inserted.map_err(|error| format!("{}: {error}", level.name))?;
        }
        let stage = Stage::find(level, scene.view(WALLS), random).ok_or(format!(
            "no standing room in {}: the fight needs {SHORTEST_LANE} m of clear floor, and {:?} \
             was taken as up; see --up and --scale",
            level.name, level.up
        ))?;

        let mut fighters = Vec::new();
        for (who, &feet) in [stage.hideout, stage.prize].iter().chain(&stage.posts).enumerate() {
            let body = scene.insert(Fighter::shape(), Pose::from_translation(feet), Some(who))?;
            scene.set_layers(body, BODIES)?;
            let (facing, velocity) = (heading(feet, stage.entrance), Vec3::ZERO);
            let health = if who == INTRUDER { 150 } else { 50 };
            fighters.push(Fighter { body, feet, velocity, facing, health, cover: None });
        }
        // A brazier smokes beside the lane.
        let aside = heading(stage.prize, stage.entrance).cross(Vec3::Y) * 1.5 * SMOKE_RADIUS;
        let cloud =
            Pose::from_translation(stage.prize.midpoint(stage.entrance) + aside + Vec3::Y * 1.3);
        let smoke = scene.insert(SharedShape::ball(SMOKE_RADIUS), cloud, None)?;
        scene.set_layers(smoke, SMOKE)?;
        Ok(Self {
            scene,
            stage,
            smoke,
            fighters,
            phase: Phase::Sneaking,
            phase_began: 0.0,
            time: 0.0,
        })
    }

    pub fn intruder(&self) -> &Fighter {
        &self.fighters[INTRUDER]
    }

    /// The guards who are still standing.
    pub fn guards(&self) -> impl Iterator<Item = (Who, &Fighter)> {
        self.fighters.iter().enumerate().skip(CAPTAIN).filter(|(_, guard)| guard.is_up())
    }

    pub fn owner(&self, id: ColliderId) -> Option<Who> {
        self.scene.data(id).copied().flatten()
    }

    /// What a collider does to sight and to blasts.
    pub fn occluder(&self, id: ColliderId) -> Occluder<Who> {
        match self.owner(id) {
            Some(who) => Occluder::Body(who),
            None if id == self.smoke => Occluder::Absorbs(0.8),
            None => Occluder::Opaque,
        }
    }

    /// The time of an event, which every system gives as a fraction of the step.
    pub fn time_at(&self, fraction: f32) -> f32 {
        self.time + fraction * STEP
    }

    /// Moves the story on, and says whether it had not come this far already.
    pub fn escalate(&mut self, phase: Phase) -> bool {
        let is_new = phase > self.phase;
        if is_new {
            (self.phase, self.phase_began) = (phase, self.time);
        }
        is_new
    }

    /// Walks someone through this step, veering if a wall or a drop is in the way.
    pub fn walk(&mut self, who: Who, velocity: Vec3) -> Result<()> {
        let (fighter, walls) = (&mut self.fighters[who], self.scene.view(WALLS));
        let veers = [0.0, 0.6, 1.2, 1.8, -0.6, -1.2].into_iter().filter(|_| velocity != Vec3::ZERO);
        // The two sides veer to opposite hands, so that they meet and do not circle a pillar.
        let hand = if who == INTRUDER { 1.0 } else { -1.0 };
        let mut strides = veers.map(|radians| velocity.rotate_y(radians * hand) * STEP);
        let landing = strides.find_map(|stride| ground::step(walls, fighter.feet, stride, 0.0));
        let feet = landing.unwrap_or(fighter.feet);
        (fighter.velocity, fighter.feet) = ((feet - fighter.feet) / STEP, feet);
        self.scene.move_to(fighter.body, fighter.pose())
    }

    pub fn hurt(&mut self, who: Who, damage: u32, time: f32, record: &mut Record) {
        let fighter = &mut self.fighters[who];
        fighter.health = fighter.health.saturating_sub(damage);
        // The id is stale after the first removal, so nobody falls twice.
        if !fighter.is_up() && self.scene.remove(fighter.body).is_some() {
            record.say(time, format!("{} falls", NAMES[who]));
        }
    }
}
