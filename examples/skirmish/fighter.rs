//! A person: a body in the scene, and the places on it that the systems ask for.

use crate::ground::{BODY_HEIGHT, BODY_RADIUS};
use hitsense::vision::BodyPoint;
use hitsense::{ColliderId, Eye, Pose, SharedShape, Vec3};

pub const EYE_HEIGHT: f32 = 1.65;

/// An index into the world's fighters.
pub type Who = usize;
pub const INTRUDER: Who = 0;
pub const CAPTAIN: Who = 1;
/// Asleep at his post.
pub const SLEEPER: Who = 3;
pub const NAMES: [&str; 4] = ["the intruder", "the captain", "Ada", "Bram"];

pub struct Fighter {
    pub body: ColliderId,
    pub feet: Vec3,
    pub velocity: Vec3,
    /// A level unit vector.
    pub facing: Vec3,
    pub health: u32,
    /// Where they have chosen to fight from.
    pub cover: Option<Vec3>,
}

impl Fighter {
    /// A capsule that stands on its own origin, so that a fighter's pose is just their feet.
    pub fn shape() -> SharedShape {
        let [low, high] = [BODY_RADIUS, BODY_HEIGHT - BODY_RADIUS].map(|height| Vec3::Y * height);
        SharedShape::capsule(low, high, BODY_RADIUS)
    }

    /// Head, chest and knees.
    pub fn standing(feet: Vec3) -> [BodyPoint; 3] {
        [(1.65, 2.0), (1.2, 3.0), (0.5, 1.0)]
            .map(|(height, weight)| BodyPoint::new(feet + Vec3::Y * height, weight))
    }

    /// Head and chest, from the feet.
    pub fn crouching() -> [BodyPoint; 2] {
        [0.9, 0.6].map(|height| BodyPoint::new(Vec3::Y * height, 1.0))
    }

    pub fn is_up(&self) -> bool {
        self.health > 0
    }

    pub fn pose(&self) -> Pose {
        Pose::from_translation(self.feet)
    }

    pub fn eye(&self) -> Eye {
        Eye::new(self.feet + Vec3::Y * EYE_HEIGHT, self.facing, Vec3::Y)
    }

    pub fn chest(&self) -> Vec3 {
        self.feet + Vec3::Y * 1.3
    }

    pub fn muzzle(&self) -> Vec3 {
        self.feet + Vec3::Y * 1.45 + self.facing * 0.6
    }
}
