//! The game loop: begin the step, move everyone, then run the systems.

use crate::Fallible;
use crate::camera::Camera;
use crate::cart::Cart;
use crate::cover;
use crate::fighter::{CAPTAIN, INTRUDER, NAMES, Who};
use crate::grenades::Grenades;
use crate::ground::heading;
use crate::gunfire::Gunfire;
use crate::level::Level;
use crate::record::{Mark, Record};
use crate::stage::sees;
use crate::swords::{REACH, Swords};
use crate::timings::Timings;
use crate::watch::Watch;
use crate::world::{Phase, STEP, WALLS, World};
use crate::zones::Zones;
use fastrand::Rng;
use hitsense::{Result, Vec3};

/// Metres a second.
const SNEAK: f32 = 1.4;
pub const RUN: f32 = 3.5;
/// Seconds for which the alarm stops the intruder.
const FREEZE: f32 = 1.5;
/// Seconds after which a fight that nobody can win is called off.
const TIME_LIMIT: f32 = 40.0;

pub struct Fight {
    pub world: World,
    pub record: Record,
    pub timings: Timings,
    pub cart: Cart,
    has_entered: bool,
    zones: Zones,
    camera: Camera,
    watch: Watch,
    gunfire: Gunfire,
    grenades: Grenades,
    swords: Swords,
}

impl Fight {
    pub fn new(level: &Level, seed: u64) -> Fallible<Self> {
        let mut random = Rng::with_seed(seed);
        let mut world = World::new(level, &mut random)?;
        Ok(Self {
            zones: Zones::new(&mut world)?,
            cart: Cart::new(&mut world)?,
            grenades: Grenades::new()?,
            camera: Camera::default(),
            watch: Watch::new()?,
            gunfire: Gunfire::new(&world, random.fork())?,
            swords: Swords::new(&world, random.fork())?,
            record: Record::default(),
            timings: Timings::default(),
            has_entered: false,
            world,
        })
    }

    pub fn play(&mut self) -> Result<()> {
        let ending = loop {
            self.step()?;
            if !self.world.intruder().is_up() {
                break "the guards win";
            } else if self.world.guards().next().is_none() {
                break "the intruder wins";
            } else if self.world.time > TIME_LIMIT {
                break "nobody wins";
            }
        };
        self.record.say(self.world.time, ending.into());
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        // The scene keeps where each body started and ended, so every system below meets it on
        // the way, and not only where it ends up.
        self.world.scene.begin_step();
        for who in 0..self.world.fighters.len() {
            if self.world.fighters[who].is_up() {
                let velocity = self.steer(who) + self.zones.shove(who);
                self.timings.time("walking", || self.world.walk(who, velocity))?;
            }
        }

        let Self {
            world,
            record,
            timings,
            cart,
            zones,
            camera,
            watch,
            gunfire,
            grenades,
            swords,
            ..
        } = self;
        cart.drive(world)?;
        // The guards act on what they saw in the last step, and then look again.
        timings.time("guns", || gunfire.pull_triggers(world, watch, camera, record))?;
        timings.time("aim", || gunfire.aim(world, camera, record))?;
        timings.time("bullets", || gunfire.fly(world, record))?;
        timings.time("grenades", || grenades.step(world, cart, record))?;
        timings.time("melee", || swords.step(world, record))?;
        timings.time("overlap", || zones.step(world, record))?;
        timings.time("frustum", || camera.step(world))?;
        let was_calm = world.phase == Phase::Sneaking;
        timings.time("perception", || watch.step(world, record))?;
        if was_calm && world.phase == Phase::Warning {
            timings.time("cover", || take_cover(world, watch, record))?;
        }

        if timings.end_step() % 6 == 0 {
            record.dot(Mark::Footstep, world.intruder().feet);
        }
        world.time += STEP;
        Ok(())
    }

    /// All the AI there is: turns someone, and gives the velocity that they want.
    fn steer(&mut self, who: Who) -> Vec3 {
        let world = &mut self.world;
        let (feet, stage) = (world.fighters[who].feet, &world.stage);
        let nearest_guard = || {
            let places = world.guards().map(|(_, guard)| guard.feet);
            places.min_by(|a, b| a.distance(feet).total_cmp(&b.distance(feet))).unwrap_or(feet)
        };
        self.has_entered |= world.intruder().feet.distance(stage.entrance) < RUN * STEP;
        let waypoint = if self.has_entered { stage.prize } else { stage.entrance };
        let frozen = world.time < world.phase_began + FREEZE;

        let (goal, speed) = match (who, world.phase) {
            (INTRUDER, Phase::Sneaking) => (waypoint, SNEAK),
            (INTRUDER, Phase::Warning) if frozen => (stage.prize, 0.0),
            (INTRUDER, Phase::Warning | Phase::Shooting) => (waypoint, RUN),
            (INTRUDER, Phase::Swords) => (nearest_guard(), RUN),
            (_, Phase::Swords) => (world.intruder().feet, RUN / 2.0),
            _ => {
                match world.fighters[who].cover.filter(|place| place.distance(feet) > RUN * STEP) {
                    Some(place) => (place, RUN),
                    None => (self.watch.suspects(who).unwrap_or(stage.entrance), 0.0),
                }
            }
        };
        let in_reach = world.phase == Phase::Swords
            && goal.distance(feet) < REACH
            && sees(world.scene.view(WALLS), feet, goal);
        let facing = heading(feet, goal);
        world.fighters[who].facing = facing;
        if in_reach { Vec3::ZERO } else { facing * speed }
    }
}

/// The captain stands by the prize, and the others hide from where they think the intruder is.
fn take_cover(world: &mut World, watch: &Watch, record: &mut Record) -> Result<()> {
    for (who, name) in NAMES.iter().enumerate().take(world.fighters.len()).skip(CAPTAIN + 1) {
        let Some(threat) = watch.suspects(who) else { continue };
        world.fighters[who].cover = cover::find(world, who, threat)?;
        if let Some(place) = world.fighters[who].cover {
            record.say(world.time_at(1.0), format!("{name} runs for cover"));
            record.dot(Mark::Cover, place);
        }
    }
    Ok(())
}
