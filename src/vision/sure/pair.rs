//! What is known about one player's view of another, and when it is worked out again.
//!
//! A proof is made for envelopes that are roomier than the two need, and is kept for as long as they stay inside. A
//! wide margin lasts long but may fail, so each pair learns the widest that works for it.

use glam::DVec3;

use super::ledger::{self, Basis};
use super::patch::End;
use super::proof::{Effort, Outcome, Prover};
use super::reach::{Envelope, Reach};
use super::walls::Walls;

/// Each margin, by the steps for which it should last. These and the rest were tuned on real levels. They trade time
/// against how much is hidden, and none can make an answer wrong.
const MARGINS: [u64; 4] = [2, 6, 14, 28];

/// However long a step is, the narrowest margin is at most this share of how far a player can get.
const NARROWEST_SHARE: f64 = 0.4;

/// With a wide margin there is a narrower one to fall back on, so it gives up sooner.
const WIDE: Effort = Effort { patches: 300, solids: 600, meshes: 0 };
const NARROWEST: Effort = Effort { patches: 500, solids: 1000, meshes: 350 };

/// A beam that has failed in a mesh will probably fail again. So except in one try of so many, it stops at its first wall.
const FULL_TRY_EVERY: u64 = 3;

/// Steps for which a pair stays visible before it is looked at again, and a new proof's margin stays narrow.
const VISIBLE_STEPS: u64 = 2;
const NARROW_STEPS: u64 = 6;

/// After a failure a pair waits one more step for each so much work, times its failures in a row, up to a limit.
const WORK_A_STEP: u64 = 200;
const LONGEST_DELAY: u64 = 8;

/// After a wide margin fails, it waits for the narrower one's steps for each so much work, up to a limit.
const WORK_A_MARGIN: u64 = 16;
const LONGEST_WAIT: u64 = 96;

#[derive(Clone, Debug, Default)]
pub(super) struct Pair {
    pub is_hidden: bool,
    /// The step in which a proof lapses, or in which one is next tried.
    pub due: u64,
    pub basis: Basis,
    /// The eye and the body are hidden from each other while they stay within these.
    envelopes: [Envelope; 2],
    /// The index of the margin to try first, and the step from which a wider one is worth a try.
    margin: usize,
    widen_at: u64,
    /// How many tries in a row have failed.
    failures: u64,
    /// Where along the line between the two the last proof's wall was.
    hint: f64,
    /// A line that was clear, by its ends' offsets from the middles of the eye and the body.
    witness: [DVec3; 2],
}

impl Pair {
    #[inline]
    pub fn still_holds(&self, [eye, body]: &[Reach; 2]) -> bool {
        self.envelopes[0].holds(eye) && self.envelopes[1].holds(body)
    }

    /// Makes the pair visible until it is next looked at, which is as soon as may be.
    pub fn drop_proof(&mut self) {
        (self.is_hidden, self.due) = (false, 0);
    }

    /// Looks for a proof, with the widest margin that has one. `stagger` spreads out the steps in which proofs lapse.
    pub fn prove(&mut self, walls: &mut dyn Walls, ends: &[Reach; 2], now: u64, stagger: u64) {
        let was_hidden = core::mem::take(&mut self.is_hidden);
        if !was_hidden && self.is_still_seen(walls, ends) {
            (self.due, self.margin, self.failures) = (now + VISIBLE_STEPS, 0, 0);
            return;
        }
        if was_hidden && now >= self.widen_at {
            self.margin = (self.margin + 1).min(MARGINS.len() - 1);
        }
        loop {
            let before = walls.budget().spent;
            let outcome = self.attempt(walls, ends);
            let work = walls.budget().spent - before;
            if let Outcome::Hidden(_) = outcome {
                (self.is_hidden, self.due, self.failures) = (true, ledger::lapse(now, stagger), 0);
                return;
            } else if self.margin > 0 {
                self.margin -= 1;
                self.widen_at =
                    now + (work * MARGINS[self.margin] / WORK_A_MARGIN).min(LONGEST_WAIT);
                continue;
            }
            self.witness = match outcome {
                Outcome::Seen(line) => [0, 1].map(|end| line[end] - ends[end].region.center),
                _ => Default::default(),
            };
            self.failures += 1;
            self.due =
                now + VISIBLE_STEPS + (work * self.failures / WORK_A_STEP).min(LONGEST_DELAY);
            self.widen_at = self.due + NARROW_STEPS;
            return;
        }
    }

    /// Whether the last clear line is clear still, when its ends go along with the players and through no wall.
    fn is_still_seen(&self, walls: &mut dyn Walls, [eye, body]: &[Reach; 2]) -> bool {
        let (eye, body) = (eye.region.center, body.region.center);
        let (start, end) = (eye + self.witness[0], body + self.witness[1]);
        let ways = [[start, end], [eye, start], [body, end]];
        ways.into_iter().all(|[from, to]| from == to || !walls.is_blocked(from, to))
    }

    fn attempt(&mut self, walls: &mut dyn Walls, [eye, body]: &[Reach; 2]) -> Outcome {
        let (up, is_last) = (body.region.long_axis(), self.margin == 0);
        let steps = |reach: &Reach| {
            let (steps, stride) = (MARGINS[self.margin] as f64, reach.motion.length());
            let most = NARROWEST_SHARE * reach.region.radius;
            if is_last && steps * stride > most { most / stride } else { steps }
        };
        let steps = [steps(eye), steps(body)];
        self.envelopes[0].surround(eye, steps[0], body.region.center, up);
        self.envelopes[1].surround(body, steps[1], eye.region.center, up);
        let ([loose_eye, tight_eye], [loose_body, tight_body]) =
            (self.envelopes[0].polytopes(), self.envelopes[1].polytopes());
        let end = |reach: &Reach, tight, loose| End {
            tight,
            loose,
            anchor: reach.region.center,
            is_walled_in: reach.is_walled_in,
        };
        // At the last try the shaft keeps to the body's limits, so that it does not dip under the floor.
        let ends = [
            end(eye, &tight_eye, &loose_eye),
            end(body, &tight_body, if is_last { &tight_body } else { &loose_body }),
        ];
        let effort = match (is_last, self.failures % FULL_TRY_EVERY) {
            (false, _) => WIDE,
            (true, 0) => NARROWEST,
            (true, _) => Effort { meshes: 1, ..NARROWEST },
        };
        let outcome = Prover { walls, ends, up, effort, hint: &mut self.hint }.prove();
        if let Outcome::Hidden([of_eye, mut of_body]) = outcome {
            of_body.is_tight |= is_last;
            self.envelopes[0].assume(of_eye);
            self.envelopes[1].assume(of_body);
        }
        outcome
    }
}
