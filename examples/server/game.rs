//! The server's tick.

use crate::Fallible;
use crate::gunfire::Guns;
use crate::level::Level;
use crate::runner::{self, Runner};
use crate::spawns::Spawns;
use fastrand::Rng;
use hitsense::vision::{Occluder, Player, Relevance};
use hitsense::{ColliderId, History, Pose, Scene};
use std::time::{Duration, Instant};

pub const PLAYERS: usize = 32;
/// Ticks a second.
pub const RATE: u32 = 64;
pub const STEP: f32 = 1.0 / RATE as f32;
/// The most ticks by which a client is behind.
pub const LONGEST_LAG: usize = 8;

pub struct Game {
    pub level: Scene,
    pub hitboxes: Scene,
    pub runners: Vec<Runner>,
    pub relevance: Relevance<ColliderId, usize>,
    pub guns: Guns,
    pub ticks: u32,
    pub time: Duration,
    pub visibility_time: Duration,
    history: History,
    players: Vec<Player<usize>>,
    spawns: Spawns,
    random: Rng,
}

impl Game {
    pub fn new(map: &Level, seed: u64) -> Fallible<Self> {
        let (mut level, mut hitboxes, mut random) =
            (Scene::new(), Scene::new(), Rng::with_seed(seed));
        for shape in map.shapes() {
            level.insert(shape?, Pose::IDENTITY, ())?;
        }
        let spawns = Spawns::find(map, &level, &mut random)
            .ok_or("the level has no floor with room to run on; see --up and --scale")?;
        let (rig, mut runners) = (runner::rig()?, Vec::new());
        for who in 0..PLAYERS {
            let feet = spawns.unseen(&level, &runners, who, &mut random);
            runners.push(Runner::spawn(&mut hitboxes, &rig, who, feet, &mut random)?);
        }
        Ok(Self {
            level,
            hitboxes,
            runners,
            relevance: Relevance::new(),
            guns: Guns::new()?,
            ticks: 0,
            time: Duration::ZERO,
            visibility_time: Duration::ZERO,
            history: History::new(LONGEST_LAG + 1)?,
            players: Vec::new(),
            spawns,
            random,
        })
    }

    pub fn tick(&mut self) -> Fallible<()> {
        let Self { level, hitboxes, runners, history, random, .. } = self;
        let start = Instant::now();
        self.ticks += 1;
        let now = f64::from(self.ticks) / f64::from(RATE);

        hitboxes.begin_step();
        for who in 0..PLAYERS {
            if runners[who].health <= 0 {
                let feet = self.spawns.unseen(level, runners, who, random);
                runners[who].respawn(hitboxes, feet)?;
            } else {
                runners[who].run(level, hitboxes, random)?;
            }
        }
        history.record(now, &*hitboxes)?;

        self.guns.step(level, hitboxes, runners)?;
        for shooter in 0..PLAYERS {
            // A client can aim only at those it has been told about.
            let targets = self.relevance.told(shooter);
            if let Some(aim) = runners[shooter].aim(level, targets.map(|who| &runners[who]), random)
            {
                self.guns.fire_late(level, history, now, runners, shooter, aim)?;
            }
        }

        // Each client's update would now be written, with only the players that `told` gives.
        let before_visibility = Instant::now();
        self.players.clear();
        self.players.extend(runners.iter().map(Runner::player));
        self.relevance.step(level, &self.players, |_| Occluder::Opaque)?;
        self.visibility_time += before_visibility.elapsed();
        self.time += start.elapsed();
        Ok(())
    }
}
