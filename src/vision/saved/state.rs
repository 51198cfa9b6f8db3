//! The saved forms of sights, awareness and crowds.

use alloc::vec::Vec;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::roadmap::{self, SavedPoint};
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{check_sorted, saved_as, saved_enum, saved_form};
use crate::vision::awareness::{self, Alertness, Awareness, AwarenessSettings, Clue};
use crate::vision::crowd::table::PairState;
use crate::vision::crowd::{Crowd, CrowdSettings};
use crate::vision::sight::Sight;
use crate::vision::stimulus::Sense;

saved_enum! {
    enum SavedAlertness for Alertness as "Alertness" {
        Unaware,
        Suspicious,
        Alerted,
    }
}

saved_enum! {
    enum SavedSense for Sense as "Sense" {
        Sight,
        Hearing,
        Damage,
        Report,
    }
}

saved_as!(Sight => SavedSight);
saved_as!(Awareness => SavedAwareness);
saved_as!(Crowd<Who: Copy, Ord> => SavedCrowd);

saved_form! {
    struct SavedSight as "Sight", escape score = -1.0;
    format 1 {
        seen: bool,
        instant: bool,
        score: f32,
        rate: f32,
        best_point: Option<Vec3> = None,
        /// The indices of the body points in view.
        points: Vec<u8>,
    }
    format 2 {
        velocity: Vec3 = Vec3::ZERO,
    }
}

impl SavedSight {
    fn save(sight: &Sight) -> Self {
        let Sight { seen, instant, score, rate, best_point, velocity, .. } = *sight;
        Self {
            seen,
            instant,
            score,
            rate,
            best_point,
            velocity,
            points: (0..64).filter(|&point| sight.saw(point.into())).collect(),
        }
    }

    fn load(self) -> Result<Sight> {
        let mut sight = Sight::UNSEEN;
        for point in self.points {
            check::that(point < 64, "a body point's index", point, "less than 64")?;
            sight.points |= 1 << point;
        }
        let sight = Sight {
            seen: self.seen,
            instant: self.instant,
            score: self.score,
            rate: self.rate,
            best_point: self.best_point,
            velocity: self.velocity,
            ..sight
        };
        check::total("score", sight.score.into())
            .and(awareness::validate_sight(&sight))
            .map(|()| sight)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Meter", deny_unknown_fields)]
struct SavedMeter {
    meter: f64,
    alertness: Alertness,
    last_seen_at: Option<Vec3>,
    seconds_unseen: f64,
}

impl SavedMeter {
    fn save(awareness: &Awareness) -> Self {
        let Awareness { meter, alertness, position, seconds_unseen, .. } = *awareness;
        Self { meter, alertness, last_seen_at: position, seconds_unseen }
    }

    fn load(
        self,
        settings: AwarenessSettings,
        memory: SavedMemory,
        direction: Vec3,
    ) -> Result<Awareness> {
        let Self { meter, alertness, last_seen_at, seconds_unseen } = self;
        check::that((0.0..=1.0).contains(&meter), "meter", meter, "from 0 to 1")?;
        check::point("last_seen_at", last_seen_at.unwrap_or_default())?;
        check_age("seconds_unseen", seconds_unseen)?;
        check::point("last_seen_velocity", memory.last_seen_velocity)?;
        check_age("seconds_slept", memory.seconds_slept)?;
        Ok(Awareness {
            meter,
            alertness,
            position: last_seen_at,
            velocity: memory.last_seen_velocity,
            seconds_unseen,
            clue: memory.clue.map(|clue| clue.load(direction)).transpose()?,
            ..Awareness::new(settings)?
        })
    }
}

/// An age is given to the game as an `f32`.
fn check_age(field: &'static str, seconds: f64) -> Result<()> {
    check::total(field, seconds).and(check::total(field, f64::from(seconds as f32)))
}

/// What format 2 adds to a meter.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Memory", deny_unknown_fields)]
struct SavedMemory {
    last_seen_velocity: Vec3,
    clue: Option<SavedClue>,
    /// These two held a sleeper's meter still. They are written as nothing, and the time slept counts once loaded.
    seconds_slept: f64,
    stirred: bool,
}

impl SavedMemory {
    fn save(awareness: &Awareness) -> Self {
        let save = |Clue { sense, position, velocity, seconds_ago, .. }| SavedClue {
            sense,
            position,
            velocity,
            seconds_ago,
        };
        Self {
            last_seen_velocity: awareness.velocity,
            clue: awareness.clue.map(save),
            seconds_slept: 0.0,
            stirred: false,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Clue", deny_unknown_fields)]
struct SavedClue {
    sense: Sense,
    position: Vec3,
    velocity: Vec3,
    seconds_ago: f64,
}

impl SavedClue {
    fn load(self, direction: Vec3) -> Result<Clue> {
        check::point("direction", direction)?;
        let Self { sense, position, velocity, seconds_ago } = self;
        check::point("a clue's position", position).and(check::point("velocity", velocity))?;
        check_age("seconds_ago", seconds_ago).map(|()| Clue {
            sense,
            position,
            velocity,
            seconds_ago,
            direction,
        })
    }
}

saved_form! {
    struct SavedAwareness as "Awareness";
    format 1 {
        settings: AwarenessSettings,
        state: SavedMeter,
    }
    format 2 {
        memory: SavedMemory = SavedMemory::default(),
    }
    format 3 {
        /// Where the clue was heard from.
        direction: Vec3 = Vec3::ZERO,
    }
}

impl SavedAwareness {
    fn save(awareness: &Awareness) -> Self {
        Self {
            settings: awareness.settings.clone(),
            state: SavedMeter::save(awareness),
            memory: SavedMemory::save(awareness),
            direction: direction_of(awareness),
        }
    }

    fn load(self) -> Result<Awareness> {
        self.state.load(self.settings, self.memory, self.direction)
    }
}

fn direction_of(awareness: &Awareness) -> Vec3 {
    awareness.clue.map_or(Vec3::ZERO, |clue| clue.direction)
}

saved_form! {
    struct SavedCrowd<Who> as "Crowd";
    format 1 {
        settings: CrowdSettings,
        pairs: Vec<SavedPairState<Who>>,
    }
    format 2 {
        /// One for each pair. If there are none, every pair takes the default.
        memories: Vec<SavedMemory> = Vec::new(),
        clock: f64 = 0.0,
    }
    format 3 {
        /// Where each pair's clue was heard from. If there are none, every pair takes the default.
        directions: Vec<Vec3> = Vec::new(),
        roadmap: Vec<SavedPoint> = Vec::new(),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pair", deny_unknown_fields)]
struct SavedPairState<Who> {
    observer: Who,
    target: Who,
    sight: Sight,
    awareness: SavedMeter,
    steps_waited: u32,
}

impl<Who: Copy + Ord> SavedCrowd<Who> {
    fn save(crowd: &Crowd<Who>) -> Self {
        let pairs = crowd.table.iter().map(|(entry, state)| SavedPairState {
            observer: entry.pair.0,
            target: entry.pair.1,
            sight: state.sight,
            awareness: SavedMeter::save(&state.awareness),
            steps_waited: entry.waited,
        });
        let memories = crowd.table.iter().map(|(_, state)| SavedMemory::save(&state.awareness));
        Self {
            settings: crowd.settings.clone(),
            pairs: pairs.collect(),
            memories: memories.collect(),
            clock: crowd.clock,
            directions: crowd.table.iter().map(|(_, it)| direction_of(&it.awareness)).collect(),
            roadmap: roadmap::save(&crowd.roadmap.graph),
        }
    }

    fn load(self) -> Result<Crowd<Who>> {
        for (field, count) in [
            ("the number of memories", self.memories.len()),
            ("the number of directions", self.directions.len()),
        ] {
            let is_whole = count == 0 || count == self.pairs.len();
            check::that(is_whole, field, count as f64, "one for each pair")?;
        }
        check_age("clock", self.clock)?;
        let memories =
            self.memories.into_iter().chain(core::iter::repeat_with(SavedMemory::default));
        let memories =
            memories.zip(self.directions.into_iter().chain(core::iter::repeat(Vec3::ZERO)));
        let mut pairs = Vec::from_iter(self.pairs.into_iter().zip(memories));
        // The game's ids may sort differently now than they did when this was saved.
        pairs.sort_by_key(|(saved, _)| (saved.observer, saved.target));
        check_sorted("the position of a pair", &pairs, |(saved, _)| {
            (saved.observer, saved.target)
        })?;
        let mut crowd = Crowd::new(self.settings)?;
        crowd.clock = self.clock;
        crowd.roadmap.graph = roadmap::load(self.roadmap)?;
        for (SavedPairState { observer, target, sight, awareness, steps_waited }, memory) in pairs {
            let awareness = awareness.load(crowd.settings.awareness.clone(), memory.0, memory.1)?;
            crowd.table.push((observer, target), steps_waited, PairState { sight, awareness });
        }
        Ok(crowd)
    }
}
