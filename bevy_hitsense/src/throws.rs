//! Takes each new grenade from the world as it was drawn at the throw into the [playback](crate::frame_motion).
//!
//! A truck is behind its drawn place there, so a hand that is near its front wall would be outside it.

use bevy::prelude::*;

use crate::carriers::{Carriers, Shares};
use crate::frame_motion::FrameMotion;
use crate::projectiles::{Projectiles, Throws};

/// Lists the new rounds, and forgets those that have flown.
fn note(Projectiles { pool, throws: Throws(throws), .. }: &mut Projectiles) {
    throws.retain(|&(id, _)| pool.get(id).is_some_and(|round| round.age == 0.0));
    for round in pool.iter().filter(|round| round.age == 0.0) {
        if let Err(index) = throws.binary_search_by_key(&round.id, |&(id, _)| id) {
            throws.insert(index, (round.id, Some(0.0)));
        }
    }
}

/// Runs after `Update`. A round that was thrown in it is a frame old, as the `GlobalTransform` of its hand was.
pub(crate) fn count_frame(mut pools: Query<&mut Projectiles>, carriers: Carriers, time: Res<Time>) {
    if pools.is_empty() || carriers.is_empty() {
        return;
    }
    for mut pool in &mut pools {
        // A change between steps would be taken for the game's own.
        let pool = pool.bypass_change_detection();
        note(pool);
        let waits = pool.throws.0.iter_mut().filter_map(|(_, seconds)| seconds.as_mut());
        waits.for_each(|seconds| *seconds += time.delta_secs());
    }
}

/// Runs while the colliders are still where they are drawn.
pub(crate) fn enter_playback(
    mut pools: Query<&mut Projectiles>,
    carriers: Carriers,
    mut shares: Local<Shares>,
) {
    for projectiles in pools.iter_mut().filter(|it| it.is_played_back() && !carriers.is_empty()) {
        let projectiles = projectiles.into_inner();
        note(projectiles);
        let Projectiles { pool, throws, .. } = projectiles;
        let radius = pool.settings().radius;
        for (id, seconds) in &mut throws.0 {
            let Some((seconds, round)) = seconds.take().zip(pool.get(*id)) else { continue };
            let round = *round.payload;
            // A start that would be out of range stays as it is.
            _ = pool.move_start(*id, |hand, fraction| {
                let ball = round.ball(hand, radius, fraction);
                let last_drawn = |frames: &FrameMotion| Some(frames.since(seconds)? * hand);
                carriers.find(&ball, last_drawn, &mut shares);
                let played = |frames: &FrameMotion| {
                    Some(frames.to_drawn(fraction)?.inverse() * last_drawn(frames)?)
                };
                hand + carriers.cut_short(&ball, carriers.shift(shares.iter(), hand, played))
            });
        }
    }
}
