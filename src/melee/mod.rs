//! Melee hit detection that sweeps a weapon along its arc, hits moving targets and stops at walls.
//!
//! A [`Swing`] sweeps a [`Weapon`] through a [`ShapeWorld`](crate::ShapeWorld). Colliders that show
//! their shapes are tested exactly, and the others with rays. [`step_all`] steps many swings at
//! once so that they can parry each other, and [`step_all_with`] lets the game decide each contact.
//! A [`PointTracker`] sweeps separate points, such as claws or the joints of a whip, through any
//! [`RayWorld`](crate::RayWorld). All of them report [`MeleeEvent`]s.
//!
//! ```
//! use hitsense::melee::{Outcome, Role, Swing, SwingSettings, Weapon};
//! use hitsense::{Pose, SharedShape, Vec3};
//!
//! let world = [(Pose::translation(0.8, 0.0, -0.8), SharedShape::ball(0.05))];
//! let sword = Weapon::blade(Vec3::ZERO, Vec3::X * 1.2, 0.01)?;
//! let mut swing = Swing::new(sword, SwingSettings::default())?;
//! let mut events = Vec::new();
//!
//! swing.begin(Pose::IDENTITY)?;
//! swing.move_to(Pose::rotation(Vec3::Y * 1.6))?; // a quarter turn in one step
//! swing.step(&world, 1.0 / 30.0, |_| Role::Target("wasp"), &mut events)?;
//!
//! assert_eq!(events[0].kind, Outcome::Struck { collider: 0, owner: "wasp" });
//! # Ok::<(), hitsense::Error>(())
//! ```

// What the game uses.
mod event;
mod grip;
mod ground;
mod points;
#[cfg(feature = "serde")]
mod saved;
mod step;
mod swing;
mod weapon;

// What a swing keeps.
mod hit_list;
mod scrapes;
mod track;

// Finding contacts.
mod broad_phase;
mod candidates;
mod clash;
mod exact;
mod traced;
mod weapon_sweep;

// Deciding which of them happen.
mod queue;
mod resolve;
mod strikers;

pub use event::{MeleeEvent, Outcome, Reaction, Role};
pub use grip::Grip;
pub use hit_list::SwingSettings;
pub use points::PointTracker;
pub use step::{step_all, step_all_with};
pub use swing::Swing;
pub use weapon::Weapon;
