//! Triggers, fire rates, magazines and reloads, with the same timing at any step rate.
//!
//! A [`Gun`] only says when each shot is fired. The game then passes the shots to a
//! [`BulletPool`](crate::bullet::BulletPool), or to anything else.
//!
//! ```
//! use hitsense::gun::{Gun, GunAction, GunSettings};
//!
//! let mut rifle = Gun::new(GunSettings::default().rounds_per_minute(900.0))?;
//! let mut events = Vec::new();
//! rifle.step(true, 0.1, &mut events)?; // the trigger is held through a long step
//!
//! let shots: Vec<f32> = events.iter().filter(|event| event.kind == GunAction::Fired).map(|event| event.fraction).collect();
//! assert!(shots[0] == 0.0 && (shots[1] - 2.0 / 3.0).abs() < 1e-6);
//! assert_eq!(rifle.rounds(), 28);
//! # Ok::<(), hitsense::Error>(())
//! ```

mod mechanism;
mod muzzle;
#[cfg(feature = "serde")]
mod saved;
mod settings;

pub use mechanism::{Gun, GunAction, GunEvent, TriggerInput};
pub use muzzle::{MuzzleCheck, check_muzzle};
pub use settings::{FireMode, GunSettings};
