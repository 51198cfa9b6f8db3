//! Where to draw bullets between two steps.

use bevy::prelude::*;
use hitsense::bullet::{BulletId, BulletPool};

use crate::carriers::Share;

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
    pub(crate) ways: Vec<Way>,
    /// The carriers of each end of each way, with the index of the way and of the end, in that order.
    #[reflect(ignore, clone)]
    pub(crate) shares: Vec<(usize, usize, Share)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Way {
    pub id: BulletId,
    /// Where the bullet starts and ends the step.
    pub ends: [Vec3; 2],
    /// From there to where it is drawn in this frame.
    pub shift: Vec3,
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
