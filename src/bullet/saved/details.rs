//! What format 2 adds to a saved bullet: its state, and what that needs.

use alloc::vec::Vec;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::walls::SavedWall;
use crate::ballistics::settings::BulletSettings;
use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::bullet::cache::{ContactCache, MAX_SUPPORTS, SingleNotes};
use crate::bullet::notes::{Anchor, MetOwner, Owed, Support};
use crate::bullet::response::Material;
use crate::bullet::shot::{BulletState, Homing, validate_gravity_scale};
use crate::world::{Key, OwnerId};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Details", deny_unknown_fields)]
pub(super) struct SavedDetails {
    state: SavedState,
    /// For each of the bullet's `Crossing` marks in turn: its surface's velocity, the metres since, and
    /// whether a thick bullet's centre made it. Only format 2 has any.
    pub crossings: Vec<(Vec3, f32, bool)>,
    /// The target and the turn rate.
    homing: Option<(Vec3, Angle)>,
    radius: Option<f32>,
    gravity_scale: Option<f32>,
    /// The owners that it has been let into, each with the material if it pierces them.
    met: Vec<(OwnerId, Option<Material>)>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "State", deny_unknown_fields)]
enum SavedState {
    #[default]
    Flying,
    Piercing {
        walls: Vec<SavedWall>,
        speed_owed: Option<f32>,
    },
    Sliding(Vec<SavedSupport>),
    Resting(Vec<SavedSupport>),
    Stuck {
        collider: Key,
        normal: Vec3,
        local: Option<Vec3>,
    },
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename = "Support", deny_unknown_fields)]
struct SavedSupport {
    collider: Key,
    normal: Vec3,
    velocity: Vec3,
    friction: f32,
    slack: f32,
}

impl SavedDetails {
    /// `None` for a plain bullet in flight.
    pub fn save(state: BulletState, cache: &ContactCache) -> Option<Self> {
        let SingleNotes { owed, anchor, homing, radius, gravity_scale, .. } = cache.single;
        let supports = || cache.supports.iter().map(SavedSupport::save).collect();
        let state = match (state, anchor) {
            (BulletState::Piercing, _) => SavedState::Piercing {
                walls: cache.walls.iter().map(SavedWall::save).collect(),
                speed_owed: owed.map(|owed| owed.speed),
            },
            (BulletState::Sliding, _) => SavedState::Sliding(supports()),
            (BulletState::Resting, _) => SavedState::Resting(supports()),
            (BulletState::Stuck, Some(Anchor { key, normal, local })) => {
                SavedState::Stuck { collider: key, normal, local }
            }
            (BulletState::Flying | BulletState::Stuck, _) => SavedState::Flying,
        };
        let homing = homing.map(|homing| (homing.target, homing.turn_rate));
        let met = cache.met.iter().map(|met| (met.owner, met.material)).collect();
        Some(Self { state, crossings: Vec::new(), homing, radius, gravity_scale, met })
            .filter(|details| *details != Self::default())
    }

    /// Adds to a cache that holds the bullet's marks, and gives its state.
    pub fn load(self, cache: &mut ContactCache, settings: &BulletSettings) -> Result<BulletState> {
        let Self { state, homing, radius, gravity_scale, met, .. } = self;
        check::divisions("the number of owners met", met.len())?;
        cache.met = met.into_iter().map(|(owner, material)| MetOwner { owner, material }).collect();
        let homing = homing.map(|(target, turn_rate)| Homing::new(target, turn_rate));
        homing.as_ref().map_or(Ok(()), Homing::validate)?;
        check::amount("radius", radius.unwrap_or_default())?;
        validate_gravity_scale(gravity_scale.unwrap_or(1.0), settings.gravity)?;
        cache.single = SingleNotes { homing, radius, gravity_scale, ..cache.single };
        let load_supports = |supports: Vec<SavedSupport>| {
            check::that(
                supports.len() <= MAX_SUPPORTS,
                "the number of supports",
                supports.len() as f64,
                "at most 6",
            )?;
            supports.iter().map(SavedSupport::load).collect::<Result<_>>()
        };
        Ok(match state {
            SavedState::Flying => BulletState::Flying,
            SavedState::Piercing { walls, speed_owed } => {
                check::divisions("the number of walls", walls.len())?;
                check::total("speed_owed", speed_owed.unwrap_or_default().into())?;
                walls.iter().try_for_each(|wall| wall.load(cache))?;
                cache.single.owed = speed_owed.map(|speed| Owed { speed, out_of: None });
                BulletState::Piercing
            }
            SavedState::Sliding(supports) => {
                cache.supports = load_supports(supports)?;
                BulletState::Sliding
            }
            SavedState::Resting(supports) => {
                cache.supports = load_supports(supports)?;
                BulletState::Resting
            }
            SavedState::Stuck { collider: key, normal, local } => {
                check::normal(normal)?;
                check::total(
                    "the distance to an anchor",
                    local.unwrap_or_default().as_dvec3().length(),
                )?;
                cache.single.anchor = Some(Anchor { key, normal, local });
                BulletState::Stuck
            }
        })
    }
}

impl SavedSupport {
    fn save(&Support { key, normal, drift, friction, slack }: &Support) -> Self {
        Self { collider: key, normal, velocity: drift, friction, slack }
    }

    fn load(&self) -> Result<Support> {
        let Self { collider: key, normal, velocity: drift, friction, slack } = *self;
        check::amount("slack", slack)?;
        check::normal(normal).and(check::point("a support's velocity", drift))?;
        check::amount("friction", friction).map(|()| Support {
            key,
            normal,
            drift,
            friction,
            slack,
        })
    }
}
