//! A scripted fight through every system, and a hash of all that is answered in it.
//!
//! It also runs as WebAssembly, so its own arithmetic has no trigonometry, which differs between
//! platforms.

mod actors;
mod arena;
mod grenades;
mod log;
mod questions;
mod sight;
mod stealth;
mod weapons;

use hitsense::overlap::OverlapTracker;
use hitsense::{ColliderId, History, Motion, Pose, Result, Scene, Vec3};

pub use arena::{Arena, Dice, Thing};
pub use log::Log;

/// The hash of the whole fight. It moves whenever any answer does, even in its last bit.
pub const HASH: u64 = 0x2eca_520e_99ea_edd4;
pub const STEPS: u32 = 600;

const FIGHTERS: usize = 12;
const PROPS: usize = 150;

#[derive(Clone)]
struct Fighter {
    body: ColliderId,
    position: Vec3,
    forward: Vec3,
}

#[derive(Clone)]
pub struct Fight {
    pub arena: Arena,
    pub scene: Scene<Thing>,
    pub history: History,
    pub blades: weapons::Blades,
    pub guns: weapons::Guns,
    pub guards: sight::Guards,
    pub actors: actors::Actors,
    pub grenades: grenades::Grenades,
    pub sentries: stealth::Sentries,
    pub contacts: OverlapTracker<ColliderId>,
    pub footprints: OverlapTracker<u32>,
    pub log: Log,
    fighters: Vec<Fighter>,
    props: Vec<ColliderId>,
    dice: Dice,
    step: u32,
    seconds: f32,
    clock: f64,
}

impl Fight {
    pub fn new() -> Result<Self> {
        let mut fight = Self {
            arena: Arena::new(),
            scene: Scene::new(),
            history: History::new(16)?,
            blades: weapons::Blades::new()?,
            guns: weapons::Guns::new()?,
            guards: sight::Guards::new()?,
            actors: actors::Actors::new(&mut Dice(2))?,
            grenades: grenades::Grenades::new()?,
            sentries: stealth::Sentries::new()?,
            contacts: OverlapTracker::new(),
            footprints: OverlapTracker::new(),
            log: Log::new(),
            fighters: Vec::new(),
            props: Vec::new(),
            dice: Dice(1),
            step: 0,
            seconds: 0.0,
            clock: 0.0,
        };
        for (thing, height) in [(Thing::Bedrock, -1.0), (Thing::Ground, 0.0), (Thing::Walls, 2.0)] {
            fight.add(thing, Pose::translation(0.0, height, 0.0))?;
        }
        for kind in 0..PROPS {
            let pose = fight.dice.pose();
            let prop = fight.add(Thing::Prop(kind), pose)?;
            fight.props.push(prop);
        }
        for who in 0..FIGHTERS {
            let position = fight.dice.point(6.0).with_y(1.2);
            let body = fight.add(Thing::Fighter(who), Pose::from_translation(position))?;
            fight.fighters.push(Fighter { body, position, forward: Vec3::X });
        }
        Ok(fight)
    }

    /// The log of a whole fight.
    pub fn whole() -> Result<Log> {
        let mut fight = Self::new()?;
        fight.play(STEPS).map(|()| fight.log)
    }

    pub fn play(&mut self, steps: u32) -> Result<()> {
        for _ in 0..steps {
            self.seconds = [1.0 / 60.0, 1.0 / 30.0, 1.0 / 144.0, 0.1][self.dice.below(4)];
            self.clock += f64::from(self.seconds);
            self.shift_origin()?;
            self.scene.begin_step();
            self.move_props()?;
            self.move_fighters()?;
            self.history.record(self.clock, self.scene.view(arena::BODIES))?;
            self.swing()?;
            self.look()?;
            self.shoot()?;
            self.fly()?;
            self.touch()?;
            self.aim()?;
            self.cast()?;
            self.cull()?;
            self.animate()?;
            self.attack_late()?;
            self.lob()?;
            self.sneak()?;
            self.warn()?;
            self.step += 1;
        }
        Ok(())
    }

    fn add(&mut self, thing: Thing, pose: Pose) -> Result<ColliderId> {
        let id = self.scene.insert(self.arena.shape(thing), pose, thing)?;
        self.log.note("insert", id);
        self.scene.set_layers(id, thing.layers()).map(|()| id)
    }

    /// Now and then, there and back, and by so little that the dice's places stay in the arena.
    fn shift_origin(&mut self) -> Result<()> {
        let origin = match self.step % 80 {
            30 => Vec3::new(0.3, 0.1, -0.2),
            70 => Vec3::new(-0.3, -0.1, 0.2),
            _ => return Ok(()),
        };
        self.fighters.iter_mut().for_each(|fighter| fighter.position -= origin);
        self.blades.swings.iter_mut().try_for_each(|swing| swing.shift_origin(origin))?;
        self.guns.pools.iter_mut().try_for_each(|pool| pool.shift_origin(&self.scene, origin))?;
        self.blades.claws.shift_origin(origin)?;
        self.grenades.pool.shift_origin(&self.scene, origin)?;
        self.guards.crowd.shift_origin(origin)?;
        self.guards.awareness.shift_origin(origin)?;
        self.sentries.crowd.shift_origin(origin)?;
        self.actors.shift_origin(origin)?;
        self.history.shift_origin(origin)?;
        self.scene.shift_origin(origin)
    }

    /// Some props are thrown about, and others break and come back under new ids.
    fn move_props(&mut self) -> Result<()> {
        if self.props.len() < PROPS - self.dice.below(8) {
            let (kind, pose) = (self.dice.below(PROPS), self.dice.pose());
            let prop = self.add(Thing::Prop(kind), pose)?;
            self.props.push(prop);
        } else {
            self.scene.remove(self.props.swap_remove(self.dice.below(self.props.len())));
        }
        for _ in 0..6 {
            let prop = self.props[self.dice.below(self.props.len())];
            let start = self.scene.pose(prop).expect("the prop is in the scene");
            let end = Pose::from_parts(start.translation + self.dice.point(0.3), self.dice.turn());
            match self.dice.below(3) {
                0 => self.scene.move_to(prop, end)?,
                1 => self.scene.set_motion(prop, Motion::screw(start, end))?,
                _ => self.scene.teleport(prop, self.dice.pose())?,
            }
        }
        Ok(())
    }

    /// Each closes to a sword's length from a rival, and now and then is whisked away.
    fn move_fighters(&mut self) -> Result<()> {
        for who in 0..FIGHTERS {
            let rival = self.fighters[who ^ 1].position;
            let Fighter { body, position, forward } = &mut self.fighters[who];
            *forward = (rival - *position).normalize_or(Vec3::X);
            if self.dice.below(150) == 0 {
                *position = self.dice.point(9.0).with_y(1.2);
                self.scene.teleport(*body, Pose::from_translation(*position))?;
            } else {
                let speed = if position.distance(rival) > 1.3 { 4.0 } else { -1.0 };
                *position += (*forward * speed + self.dice.point(3.0).with_y(0.0)) * self.seconds;
                self.scene.move_to(*body, Pose::from_translation(*position))?;
            }
        }
        Ok(())
    }
}
