//! The search for the least push, by branch and bound.
//!
//! A push that frees a body takes one of the exits of each convex part that it is in. Each exit is a half-space of
//! pushes, so a choice of exits gives a push by projection, and a further exit can only lengthen it. The shortest
//! exit of each part is nearly always right. The others are tried by Harvey and Ginsberg's limited discrepancy
//! search, for a body in a seam between tiles, under a table or between two pillars. Where that leaves
//! doubt, a few dozen directions are tried as well.

use glam::DVec3;
use smallvec::SmallVec;

use super::obstacles::{Body, MOST_EXITS, Surroundings, Wanted};
use crate::base::math;
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};
use crate::geometry::hit::Face;
use crate::geometry::ray::Ray;

/// How often on the way to one push an exit other than the shortest may be taken.
const MAX_DISCREPANCIES: u32 = 3;

/// The most exits on the way to one push. A corner takes three, and a fine mesh a dozen.
const MAX_DEPTH: u32 = 24;

/// The most places that one search looks at. A body against a wall takes two.
const MAX_LOOKS: usize = 384;

/// Another push is looked for only if it could be shorter by this share. The tightening finds the rest.
const WORTHWHILE: f64 = 0.01;

/// The exits only sample the ways out, so another way may be shorter than its exit shows. The search looks around if it
/// passed over an exit that is under this many times as long as the best push.
const CLOSE_RIVAL: f64 = 2.0;

/// It looks in this many directions, this many times as far as the best push.
const DIRECTIONS: usize = 64;
const ROOM_TO_SHRINK: f64 = 1.1;

/// Each tightening gains more than the last digit did, except on a ridge between two equal answers.
const MAX_TIGHTENINGS: usize = 12;

/// The least push within some exits, and the at most three of them that it lies on.
#[derive(Clone, Copy, Default)]
struct Choice {
    push: DVec3,
    exits: HalfSpaces,
}

impl Choice {
    /// With one more exit, which is given from where this push ends. It leaves a `skin` of air.
    fn taking(&self, exit: &HalfSpace, skin: f64) -> Option<Self> {
        let mut exits = self.exits;
        exits.push(HalfSpace { offset: exit.offset + exit.normal.dot(self.push) + skin, ..*exit });
        let projection = exits.project(DVec3::ZERO)?;
        let active = exits.iter().zip(projection.pushes).filter(|&(_, push)| push > 0.0);
        Some(Self { push: projection.point, exits: active.map(|(exit, _)| *exit).collect() })
    }
}

struct Search<'a> {
    surroundings: &'a Surroundings<'a>,
    body: Body,
    /// Half of the overlap that counts as a touch, so that a body still fits a gap of just its size.
    air: f64,
    best: Option<DVec3>,
    /// The longest push that the game allows.
    max_push: f64,
    /// Longer pushes are of no interest.
    limit: f64,
    /// No push is shorter than the depth of the body in any one part.
    floor: f64,
    /// The shortest push that this round has had to leave for the next.
    postponed: f64,
    looks: usize,
}

/// `None` if no push of at most `max_push` frees the body.
pub(super) fn least_push(surroundings: &Surroundings, body: Body, max_push: f64) -> Option<DVec3> {
    let air = 0.5 * body.skin();
    let mut search = Search {
        surroundings,
        body,
        air,
        best: None,
        max_push,
        limit: max_push,
        floor: 0.0,
        postponed: 0.0,
        looks: 0,
    };
    let mut runner_up = f64::INFINITY;
    for discrepancies in 0..=MAX_DISCREPANCIES {
        search.postponed = f64::INFINITY;
        search.explore(&Choice::default(), discrepancies, 0);
        runner_up = runner_up.min(search.postponed);
        if search.postponed > search.limit {
            break;
        }
    }
    let length = search.best.map_or(max_push, DVec3::length);
    if length * (1.0 - WORTHWHILE) > search.floor + air && runner_up < length * CLOSE_RIVAL {
        search.look_around(length * ROOM_TO_SHRINK);
    }
    search.best
}

impl Search<'_> {
    fn explore(&mut self, choice: &Choice, discrepancies: u32, depth: u32) {
        if choice.push.length() > self.limit || depth > MAX_DEPTH || self.looks >= MAX_LOOKS {
            return;
        }
        self.looks += 1;
        let Some(obstacle) =
            self.surroundings.deepest(&self.body.moved(choice.push), Wanted::All, self.limit)
        else {
            if self.keeps_its_side(choice.push) {
                self.offer(choice.push);
            }
            return;
        };
        if depth == 0 {
            self.floor = if obstacle.depth <= self.limit { obstacle.depth } else { 0.0 };
        }
        let take = |index: usize| choice.taking(&obstacle.exits[index], self.air);
        let lengths =
            (0..obstacle.exits.len()).filter_map(|index| Some((take(index)?.push.length(), index)));
        let mut order = SmallVec::<[(f64, usize); MOST_EXITS]>::from_iter(lengths);
        order.sort_unstable_by_key(|&(length, index)| (length.to_bits(), index));

        // A wrong turn is most likely near the start, so the other exits here are tried before those farther on.
        let Some((&(_, shortest), others)) = order.split_first() else { return };
        if discrepancies == 0 {
            self.postponed =
                others.first().map_or(self.postponed, |&(length, _)| length.min(self.postponed));
        }
        let others =
            others.iter().filter_map(|&(_, index)| Some((index, discrepancies.checked_sub(1)?)));
        for (index, left) in others.chain([(shortest, discrepancies)]) {
            if let Some(next) = choice.taking(&obstacle.exits[index], self.air) {
                self.explore(&next, left, depth + 1);
            }
        }
    }

    /// Offers each free place at this distance, among directions that a Fibonacci spiral spreads evenly.
    fn look_around(&mut self, metres: f64) {
        const GOLDEN_TURN: f64 = 0.618_033_988_749_895;
        for index in (0..DIRECTIONS).map(|index| index as f64) {
            let height = 1.0 - (2.0 * index + 1.0) / DIRECTIONS as f64;
            let push = math::around(DVec3::Y, height, index * GOLDEN_TURN) * metres;
            if self.is_allowed(push) {
                self.offer(push);
            }
        }
    }

    /// Tightens a push that frees the body, and keeps it if it is the best so far.
    fn offer(&mut self, mut push: DVec3) {
        for _ in 0..MAX_TIGHTENINGS {
            let Some(shorter) = self.tightened(push) else { break };
            push = shorter;
        }
        let length = push.length();
        if length <= self.max_push && self.best.is_none_or(|best| length < best.length()) {
            (self.best, self.limit) = (Some(push), length * (1.0 - WORTHWHILE));
        }
    }

    /// A shorter push than one that frees the body. An exit from a round part is flat, and so may go farther than
    /// it needs. This takes the exits that face where the body has got to, as sequential convex programming does.
    fn tightened(&self, push: DVec3) -> Option<DVec3> {
        let (most, mut choice) = (push.length() - self.air, Choice::default());
        for _ in 0..MAX_DEPTH {
            if choice.push.length().max(self.floor + self.air) >= most {
                break;
            }
            let (body, wanted) = (self.body.moved(choice.push), Wanted::Facing(push - choice.push));
            let Some(obstacle) = self.surroundings.deepest(&body, wanted, most) else {
                return if self.keeps_its_side(choice.push) {
                    Some(choice.push)
                } else {
                    self.last_allowed(push, choice.push)
                };
            };
            choice = choice.taking(obstacle.exits.first()?, self.air)?;
        }
        None
    }

    /// Bisects from an allowed push toward a shorter one that would take the body's centre through a corner. `None` if
    /// that gains nothing.
    fn last_allowed(&self, push: DVec3, mut barred: DVec3) -> Option<DVec3> {
        let (mut allowed, least_gain) = (push, push.length() * WORTHWHILE);
        while allowed.length() - barred.length() > least_gain {
            let middle = allowed.midpoint(barred);
            *(if self.is_allowed(middle) { &mut allowed } else { &mut barred }) = middle;
        }
        (allowed != push).then_some(allowed)
    }

    fn is_allowed(&self, push: DVec3) -> bool {
        let obstacle =
            self.surroundings.deepest(&self.body.moved(push), Wanted::Nothing, push.length());
        obstacle.is_none() && self.keeps_its_side(push)
    }

    /// Whether the body's centre goes through no surface. One that starts in a solid has no side to keep.
    fn keeps_its_side(&self, push: DVec3) -> bool {
        let (center, cast) =
            (self.body.center(), |ray: Ray| (self.surroundings.cast)(&ray, &|_, _| true));
        let (from, to) = (center.as_vec3(), (center + push).as_vec3());
        push == DVec3::ZERO
            || cast(Ray::new(from, to)).is_none_or(|hit| hit.face == Face::Inside)
            || cast(Ray::new(from, to).leaving()).is_none()
    }
}
