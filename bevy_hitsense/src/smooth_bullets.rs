//! Where to draw bullets between two steps.

use bevy::prelude::*;
use hitsense::bullet::{BulletId, BulletPool};

use crate::carriers::{Ball, Carriers, Share, Shares};
use crate::frame_motion::FrameMotion;
use crate::projectiles::{Pass, Projectiles};

/// Put this beside [`Projectiles`](crate::Projectiles) to draw them smoothly at any frame rate. Each is drawn on its
/// way through the last step, as an interpolated body is, and so never beyond a wall that it is about to hit.
///
/// A grenade in or on something that is moved in `Update` is drawn [on its place there](crate#where-things-are). In
/// `Update` that takes this frame's move to be like the last, whatever the order of the systems. In `PostUpdate` the
/// move is known.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn draw(bullets: Single<&SmoothBullets>, time: Res<Time<Fixed>>) {
///     for (id, position) in bullets.positions(&time) {
///         info!("{id:?} is drawn at {position}");
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct SmoothBullets {
    #[reflect(ignore, clone)]
    ways: Vec<Way>,
    /// The carriers of each end of each way, with the index of the way and of the end, in that order.
    #[reflect(ignore, clone)]
    shares: Vec<(usize, usize, Share)>,
}

#[derive(Clone, Copy, Debug)]
struct Way {
    id: BulletId,
    /// Where the bullet starts and ends the step.
    ends: [Vec3; 2],
    /// From there to where it is drawn in this frame.
    shift: Vec3,
}

impl SmoothBullets {
    /// Where each bullet is in this frame, oldest first.
    pub fn positions(&self, time: &Time<Fixed>) -> impl Iterator<Item = (BulletId, Vec3)> {
        let fraction = time.overstep_fraction();
        self.ways.iter().map(move |&Way { id, ends: [start, end], shift }| {
            (id, start.lerp(end, fraction) + shift)
        })
    }

    pub(crate) fn begin_step<T>(&mut self, pool: &BulletPool<T>) {
        self.ways.clear();
        self.shares.clear();
        self.ways.extend(pool.iter().map(|it| Way {
            id: it.id,
            ends: [it.position; 2],
            shift: Vec3::ZERO,
        }));
    }

    pub(crate) fn end_step<T>(&mut self, pool: &BulletPool<T>) {
        self.ways.retain_mut(|way| pool.get(way.id).map(|it| way.ends[1] = it.position).is_some());
    }
}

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
