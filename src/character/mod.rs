//! Animated characters: hitboxes on bones, posed in a [`Scene`](crate::Scene) with one call in each
//! step.
//!
//! A [`Rig`] describes the hitboxes of one kind of character. Write it by hand, or fit it [to a
//! skinned mesh](Rig::from_skin). A [`Character`] is one instance of a rig. It has its own
//! colliders, each with a [`Hitbox`](crate::Hitbox) label that names their owner. Your engine plays
//! the animation, and you pass in the bones' transforms.
//!
//! ```
//! use hitsense::character::{BoneHitbox, Character, Rig};
//! use hitsense::{OwnerId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
//!
//! let rig = Rig::new(2, [
//!     BoneHitbox::new(0, SharedShape::capsule_y(0.6, 0.3)),
//!     BoneHitbox::new(1, SharedShape::ball(0.12)).rank(1),
//! ])?;
//! let (mut scene, bones) = (Scene::new(), [0.9, 1.6].map(|y| Pose::translation(0.0, y, 0.0)));
//! let mut orc = Character::spawn(&mut scene, &rig, OwnerId(7), Pose::IDENTITY, &bones, ())?;
//!
//! scene.begin_step();
//! orc.pose(&mut scene, Pose::translation(5.0, 0.0, 0.0), &bones)?;
//!
//! let shot = Ray::new(Vec3::Y * 1.6, Vec3::new(9.0, 1.6, 0.0));
//! let hitbox = scene.hitbox(scene.cast_ranked(&shot, &|_| true).unwrap().id).unwrap();
//! assert_eq!((hitbox.owner, hitbox.index), (OwnerId(7), 1)); // the head
//! # Ok::<(), hitsense::Error>(())
//! ```

mod bone;
mod extents;
mod fit;
mod instance;
mod merge;
mod primitive;
mod rig;
#[cfg(feature = "serde")]
mod saved;
mod skin;
mod spares;
mod stretch;

pub use bone::BoneTransform;
pub use instance::Character;
pub use rig::{BoneHitbox, Rig};
