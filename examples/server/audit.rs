//! Looks for pop-ins by dense rays: enemies who are in sight now, and were left out of the update that the client has.

use crate::game::{Game, LONGEST_LAG, PLAYERS};
use crate::runner::{self, Runner};
use hitsense::{Ray, RayWorld, ShapeWorld, Vec3};
use std::collections::VecDeque;
use std::fmt;

/// Each pair is looked at in one tick of so many.
const EVERY: usize = 4;

#[derive(Default)]
pub struct Audit {
    /// Who was told about whom in each tick, the latest first.
    updates: VecDeque<[[bool; PLAYERS]; PLAYERS]>,
    /// Pairs of enemies in a tick: all that were looked at, those that were left out, and those that no ray joins.
    pub pairs: usize,
    pub hidden: usize,
    pub out_of_sight: usize,
    pub pop_ins: usize,
}

impl Audit {
    pub fn check(&mut self, game: &Game, is_told: impl Fn(usize, usize) -> bool) {
        self.updates.truncate(LONGEST_LAG);
        self.updates.push_front(std::array::from_fn(|viewer| {
            std::array::from_fn(|target| is_told(viewer, target))
        }));
        for target in game.runners.iter().skip(game.ticks as usize % EVERY).step_by(EVERY) {
            let points = points_on(game, target);
            for viewer in
                game.runners.iter().filter(|it| runner::team(it.who) != runner::team(target.who))
            {
                // A respawn is news that no client can have early.
                let has_lived = viewer.trail.len().min(target.trail.len()) > viewer.lag;
                let Some(update) = self.updates.get(viewer.lag).filter(|_| has_lived) else {
                    continue;
                };
                let is_seen = points
                    .iter()
                    .any(|&point| !game.level.any_hit(&Ray::new(viewer.eye(), point), &|_| true));
                let is_hidden = !update[viewer.who][target.who];
                self.pairs += 1;
                self.hidden += usize::from(is_hidden);
                self.out_of_sight += usize::from(!is_seen);
                self.pop_ins += usize::from(is_hidden && is_seen);
            }
        }
    }
}

/// The outermost point of each hitbox in each of 14 directions.
fn points_on(game: &Game, runner: &Runner) -> Vec<Vec3> {
    let diagonals = [
        Vec3::ONE,
        Vec3::new(-1.0, 1.0, 1.0),
        Vec3::new(1.0, -1.0, 1.0),
        Vec3::new(1.0, 1.0, -1.0),
    ];
    let ways = Vec3::AXES.into_iter().chain(diagonals).flat_map(|way| [way, -way]);
    let hitboxes = runner.character.colliders().filter_map(|id| game.hitboxes.collider(id));
    hitboxes
        .flat_map(|hitbox| {
            ways.clone().filter_map(move |way| hitbox.nearest_point(runner.eye() + way * 30.0))
        })
        .collect()
}

impl fmt::Display for Audit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [hidden, out_of_sight] = [self.hidden, self.out_of_sight]
            .map(|count| 100.0 * count as f64 / self.pairs.max(1) as f64);
        writeln!(
            formatter,
            "enemies hidden: {hidden:.1}%, where {out_of_sight:.1}% turned out to be out of sight"
        )?;
        writeln!(
            formatter,
            "pop-ins: {}, by dense rays to {} hidden enemies",
            self.pop_ins, self.hidden
        )
    }
}
