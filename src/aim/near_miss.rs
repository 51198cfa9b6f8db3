//! Shots that land near the player, and are sure to miss.

use super::search::{NearMiss, NearMissSearch};
use super::settings::NearMissSettings;
use super::standoff::Standoff;
use crate::base::error::Result;
use crate::world::ShapeWorld;

/// Finds where to aim a warning shot, so that it lands near the player and is sure to miss. The
/// [module](super) has an example.
///
/// The search picks a random collider near the player, and a point on it that is the first thing a
/// shot from the muzzle hits. The shot must keep clear of every [spared body](Standoff::new), and
/// must not point away from the player. If there is no such point, the result is a *fly-by*, a shot
/// that passes the player's head. If no fly-by is safe either, the result is `None`.
///
/// `weight` gives each collider's relative chance of being chosen. A collider with `Some(0.0)` is
/// never chosen, but still stops shots. Shots pass through a collider with `None`, which suits the
/// shooter's own body. In a world that does not show every shape, larger colliders are also more
/// likely to be chosen.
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
