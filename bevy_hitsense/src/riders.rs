//! Shifts each grenade that is drawn by [`SmoothBullets`] as its [carriers](crate::carriers) are drawn.

use bevy::prelude::*;

use crate::carriers::{Ball, Carriers, Shares};
use crate::frame_motion::FrameMotion;
use crate::projectiles::{Pass, Projectiles};
use crate::smooth_bullets::{SmoothBullets, Way};

/// A bullet's ball at a fraction of its way, if the game has not removed it.
fn ball(
    pool: &Projectiles,
    Way { id, ends: [start, end], .. }: Way,
    fraction: f32,
) -> Option<Ball> {
    Some(pool.get(id)?.payload.ball(start.lerp(end, fraction), pool.settings().radius, fraction))
}

/// Runs after the grenades have flown, while the colliders are still played back.
pub(crate) fn find_carriers(
    mut pools: Query<(&Projectiles, &mut SmoothBullets)>,
    (carriers, pass): (Carriers, Res<Pass>),
    mut found: Local<Shares>,
) {
    if *pass == Pass::Drawn || carriers.is_empty() {
        return;
    }
    for (pool, smooth) in pools.iter_mut().filter(|(pool, _)| pool.is_played_back()) {
        let SmoothBullets { ways, shares } = smooth.into_inner();
        for (index, end) in (0..ways.len()).flat_map(|index| [(index, 0), (index, 1)]) {
            let Some(ball) = ball(pool, ways[index], end as f32) else { continue };
            carriers.find(&ball, |_| None, &mut found);
            shares.extend(found.iter().map(|share| (index, end, share)));
        }
    }
}

/// Shifts each grenade as its carriers are drawn in this frame. Before `Update`, their move in it is yet to come.
pub(crate) fn shift<const IS_BEFORE_UPDATE: bool>(
    mut pools: Query<(&Projectiles, &mut SmoothBullets)>,
    carriers: Carriers,
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
) {
    let coming = if IS_BEFORE_UPDATE { time.delta_secs() } else { 0.0 };
    let fraction = fixed.overstep_fraction().min(1.0);
    for (pool, smooth) in pools.iter_mut().filter(|(_, smooth)| !smooth.shares.is_empty()) {
        let SmoothBullets { ways, shares } = smooth.into_inner();
        for shares in shares.chunk_by(|one, other| one.0 == other.0) {
            let Some(way) = ways.get_mut(shares[0].0) else { continue };
            let [start, end] = [0, 1].map(|end| {
                let point = way.ends[end];
                let goal = |frames: &FrameMotion| {
                    Some(frames.onward(coming)? * (frames.to_drawn(end as f32)? * point))
                };
                carriers.shift(shares.iter().filter(|it| it.1 == end).map(|it| it.2), point, goal)
            });
            if let Some(ball) = ball(pool, *way, fraction) {
                way.shift = carriers.cut_short(&ball, start.lerp(end, fraction));
            }
        }
    }
}
