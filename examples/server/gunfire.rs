//! Shots arrive late, and are judged in the past that their client saw.

use crate::game::STEP;
use crate::runner::Runner;
use hitsense::bullet::{BulletEvent, BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::{ColliderId, History, Joined, JoinedId, OwnerId, RayWorld, Result, Scene, Vec3};
use std::fmt;

/// The level's colliders, and then the hitboxes.
type Id = JoinedId<ColliderId, ColliderId>;

const ROCKET_SPEED: f32 = 45.0;

#[derive(Clone, Copy)]
struct Fired {
    shooter: OwnerId,
    is_rocket: bool,
}

pub struct Guns {
    bullets: BulletPool<Fired>,
    events: Vec<BulletEvent<Id, Fired>>,
    /// Each of these is for rifles, and then for rockets.
    pub shots: [u32; 2],
    pub hits: [u32; 2],
    pub kills: u32,
}

/// Nobody is hit by their own shot.
fn spares_shooter(world: &impl RayWorld<Id = Id>) -> impl Fn(&Fired, Id) -> bool {
    |fired, id| world.hitbox(id).is_none_or(|hitbox| hitbox.owner != fired.shooter)
}

impl Guns {
    pub fn new() -> Result<Self> {
        let bullets = BulletPool::new(BulletSettings::default())?;
        Ok(Self { bullets, events: Vec::new(), shots: [0; 2], hits: [0; 2], kills: 0 })
    }

    /// Flies the rockets that are in the air.
    pub fn step(&mut self, level: &Scene, hitboxes: &Scene, runners: &mut [Runner]) -> Result<()> {
        let world = Joined(level, hitboxes);
        self.bullets.step(
            &world,
            STEP,
            spares_shooter(&world),
            |_| Response::Stop,
            &mut self.events,
        )?;
        self.wound(runners);
        Ok(())
    }

    /// One player in four has a rocket launcher.
    pub fn fire_late(
        &mut self,
        level: &Scene,
        history: &History,
        now: f64,
        runners: &mut [Runner],
        shooter: usize,
        aim: Vec3,
    ) -> Result<()> {
        let fired =
            Fired { shooter: runners[shooter].character.owner(), is_rocket: shooter % 8 < 2 };
        let (eye, lag) = (runners[shooter].eye(), runners[shooter].lag as f32 * STEP);
        // In the first ticks the history does not yet go back so far.
        let seen_at = now - f64::from(lag);
        if !history.window().is_some_and(|window| window.contains(&seen_at)) {
            return Ok(());
        }
        if fired.is_rocket {
            let past = Joined(level, history.during(seen_at..now)?);
            let rocket = self.bullets.fire(Shot::new(eye, aim * ROCKET_SPEED, fired))?.id;
            self.bullets.catch_up(
                rocket,
                &past,
                lag,
                spares_shooter(&past),
                |_| Response::Stop,
                &mut self.events,
            )?;
        } else {
            let (past, shot) = (Joined(level, history.at(seen_at)?), Shot::new(eye, aim, fired));
            self.bullets.hitscan(
                &past,
                shot,
                spares_shooter(&past),
                |_| Response::Stop,
                &mut self.events,
            )?;
        }
        self.shots[usize::from(fired.is_rocket)] += 1;
        self.wound(runners);
        Ok(())
    }

    fn wound(&mut self, runners: &mut [Runner]) {
        for event in &self.events {
            let Happening::Impact { hitbox: Some(hitbox), .. } = event.kind else { continue };
            let victim = &mut runners[hitbox.owner.0 as usize];
            // A late shot may hit someone who has died since.
            if hitbox.life != victim.lives || victim.health <= 0 {
                continue;
            }
            victim.health -= if event.payload.is_rocket || hitbox.rank > 0 { 60 } else { 25 };
            self.hits[usize::from(event.payload.is_rocket)] += 1;
            self.kills += u32::from(victim.health <= 0);
        }
    }
}

impl fmt::Display for Guns {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { shots, hits, kills, .. } = self;
        writeln!(formatter, "rewound hitscan: {} hits of {} shots", hits[0], shots[0])?;
        writeln!(formatter, "late rockets: {} hits of {}\nkills: {kills}", hits[1], shots[1])
    }
}
