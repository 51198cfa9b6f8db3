//! Shots that land near the player, and are sure to miss.

use super::search::{NearMiss, NearMissSearch};
use super::settings::NearMissSettings;
use super::standoff::Standoff;
use crate::base::error::Result;
use crate::world::{RayWorld, ShapeWorld};

/// Chooses a collider near the player, and a point on it that a shot from the muzzle reaches first
/// without coming near a spared body or pointing away from the player. With no such point it offers
/// a fly-by, and with no safe fly-by `None`. The [module](super) has an example.
///
/// `weight` gives each collider's chance of being chosen, relative to the others. With `Some(0.0)` it
/// is never chosen but still stops a shot; with `None` shots pass through it, as they do the shooter.
///
/// # Errors
/// If a setting, a point or a spared body is not valid.
pub fn near_miss<W: ShapeWorld + ?Sized>(
    world: &W,
    standoff: &Standoff<impl Copy>,
    settings: &NearMissSettings,
    weight: impl Fn(W::Id) -> Option<f32>,
    mut random: impl FnMut() -> f32,
) -> Result<Option<NearMiss<W::Id>>> {
    let mut search = NearMissSearch::new(world, standoff, settings, &weight, &mut random)?;
    Ok(search.by_collider().or_else(|| search.by_rays()))
}

/// As [`near_miss`], by rays alone. A collider's chance then grows with its size as well as its
/// weight, so small things are seldom chosen.
///
/// # Errors
/// As [`near_miss`].
pub fn near_miss_traced<W: RayWorld + ?Sized>(
    world: &W,
    standoff: &Standoff<impl Copy>,
    settings: &NearMissSettings,
    weight: impl Fn(W::Id) -> Option<f32>,
    mut random: impl FnMut() -> f32,
) -> Result<Option<NearMiss<W::Id>>> {
    Ok(NearMissSearch::new(world, standoff, settings, &weight, &mut random)?.by_rays())
}
