//! Shots that land near the player, and are sure to miss.

use super::search::{NearMiss, NearMissSearch};
use super::settings::NearMissSettings;
use super::standoff::Standoff;
use crate::base::error::Result;
use crate::world::ShapeWorld;

/// Chooses a collider near the player, and a point on it that a shot from the muzzle reaches first
/// without coming near a spared body or pointing away from the player. With no such point it offers
/// a fly-by, and with no safe fly-by `None`. The [module](super) has an example.
///
/// `weight` gives each collider's chance of being chosen, relative to the others. With `Some(0.0)` it
/// is never chosen but still stops a shot; with `None` shots pass through it, as they do the shooter.
/// In a world that does not show every shape, the chance also grows with a collider's size.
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
    // Only rays find every kind of collider, so they alone choose fairly in a world that hides some.
    let chosen = world.shows_every_shape().then(|| search.by_collider()).flatten();
    Ok(chosen.or_else(|| search.by_rays()))
}
