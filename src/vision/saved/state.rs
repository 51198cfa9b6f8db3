//! The saved forms of sights, awareness and crowds.

use alloc::vec::Vec;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{check_sorted, saved_as, saved_enum, saved_form};
use crate::vision::awareness::{self, Alertness, Awareness, AwarenessSettings};
use crate::vision::crowd::{Crowd, CrowdSettings, PairState};
use crate::vision::sight::Sight;

saved_enum! {
    enum SavedAlertness for Alertness as "Alertness" {
        Unaware,
        Suspicious,
        Alerted,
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
}

impl SavedSight {
    fn save(sight: &Sight) -> Self {
        let Sight { seen, instant, score, rate, best_point, .. } = *sight;
        Self {
            seen,
            instant,
            score,
            rate,
            best_point,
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

    fn load(self, settings: AwarenessSettings) -> Result<Awareness> {
        let Self { meter, alertness, last_seen_at, seconds_unseen } = self;
        check::that((0.0..=1.0).contains(&meter), "meter", meter, "from 0 to 1")?;
        check::point("last_seen_at", last_seen_at.unwrap_or_default())?;
        check::total("seconds_unseen", seconds_unseen)
            .and(check::total("seconds_unseen", f64::from(seconds_unseen as f32)))?;
        Ok(Awareness {
            meter,
            alertness,
            position: last_seen_at,
            seconds_unseen,
            ..Awareness::new(settings)?
        })
    }
}

saved_form! {
    struct SavedAwareness as "Awareness";
    format 1 {
        settings: AwarenessSettings,
        state: SavedMeter,
    }
}

impl SavedAwareness {
    fn save(awareness: &Awareness) -> Self {
        Self { settings: awareness.settings.clone(), state: SavedMeter::save(awareness) }
    }

    fn load(self) -> Result<Awareness> {
        self.state.load(self.settings)
    }
}

saved_form! {
    struct SavedCrowd<Who> as "Crowd";
    format 1 {
        settings: CrowdSettings,
        pairs: Vec<SavedPairState<Who>>,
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
        let save = |state: &PairState<Who>| SavedPairState {
            observer: state.pair.0,
            target: state.pair.1,
            sight: state.sight,
            awareness: SavedMeter::save(&state.awareness),
            steps_waited: state.waited,
        };
        Self { settings: crowd.settings.clone(), pairs: crowd.states.iter().map(save).collect() }
    }

    fn load(mut self) -> Result<Crowd<Who>> {
        // The game's ids may sort differently now than they did when this was saved.
        self.pairs.sort_by_key(|saved| (saved.observer, saved.target));
        check_sorted("the position of a pair", &self.pairs, |saved| {
            (saved.observer, saved.target)
        })?;
        let mut crowd = Crowd::new(self.settings)?;
        for SavedPairState { observer, target, sight, awareness, steps_waited } in self.pairs {
            let awareness = awareness.load(crowd.settings.awareness.clone())?;
            crowd.states.push(PairState {
                pair: (observer, target),
                sight,
                awareness,
                waited: steps_waited,
            });
        }
        Ok(crowd)
    }
}
