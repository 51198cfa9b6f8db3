//! The state machine that takes one bullet through one step.
//!
//! | State | Is in | Ends by |
//! |---|---|---|
//! | Flying | `flight` | An impact, whose answer `impact` turns into the next state |
//! | Piercing | `penetration` | Coming out of the last wall |
//! | Sliding | `slide` | Leaving its supports, or stopping on them |
//! | Resting | `rest` | Waking |
//! | Stuck | `anchor` | Losing its holder |

use super::flight::Refinement;
use super::rest::SPARE_IMPACTS;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use crate::ballistics::integration::Ballistics;
use crate::base::limits::MAX_DIVISIONS;
use crate::world::ShapeWorld;

/// The most turns of the state machine for one bullet in one step: a few for each substep and impact
/// that the limits allow. One that has had them all waits.
const MAX_TURNS: usize = 8 * MAX_DIVISIONS;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Takes a bullet whose notes are in the cache to the end of the step, by its own ballistics.
    pub fn take_through_step(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        bullet.radius = self.radius_of(bullet);
        self.find_marked(bullet);
        let Some(scale) =
            self.cache.single.gravity_scale.filter(|_| self.clock.seconds.is_finite())
        else {
            return self.run_states(bullet, Refinement::NONE);
        };
        let shared =
            core::mem::replace(&mut self.ballistics, Ballistics::new(self.settings, scale));
        let fate = self.run_states(bullet, Refinement::NONE);
        self.ballistics = shared;
        fate
    }

    /// Runs the state machine to the end of the step. A hitscan shot cannot wait, so it returns early once it has used
    /// up its impacts.
    pub fn run_states(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        mut refinement: Refinement,
    ) -> Fate {
        let most = self.settings.max_impacts;
        for turn in 0.. {
            if bullet.time >= self.clock.seconds {
                break;
            }
            // A bullet that is not flying goes on until its next impact, so it is allowed some spare ones.
            let allowed =
                if bullet.state == BulletState::Flying { most } else { most + SPARE_IMPACTS };
            bullet.waits |= bullet.impacts >= allowed || turn >= MAX_TURNS;
            match bullet.state {
                BulletState::Stuck => self.follow_anchor(bullet),
                _ if bullet.waits && self.clock.seconds.is_infinite() => break,
                _ if bullet.waits => self.wait(bullet),
                // A sweep cannot start from an overlap that it keeps finding, but the mover can.
                BulletState::Flying if bullet.is_stalled() => self.slide(bullet),
                BulletState::Flying => self.fly(bullet, &mut refinement),
                BulletState::Piercing => self.penetrate(bullet),
                BulletState::Sliding => self.slide(bullet),
                BulletState::Resting => self.rest(bullet),
            }?;
        }
        if self.clock.seconds.is_finite() {
            self.drop_marks(bullet);
            self.drop_passed_over(bullet);
            self.close_impacts(bullet);
            if let Some(homing) = &mut self.cache.single.homing {
                homing.follow(self.clock.seconds);
            }
        }
        GOES_ON
    }
}
