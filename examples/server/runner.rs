//! A player who runs about at random, with a swinging stride.

use crate::game::{LONGEST_LAG, STEP};
use crate::ground;
use fastrand::Rng;
use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::vision::Player;
use hitsense::{Aabb, OwnerId, Pose, Ray, RayWorld, Result, Scene, SharedShape, Vec3};
use std::collections::VecDeque;
use std::f32::consts::TAU;

/// Metres a second, and a little more for the rounding of positions.
const SPEED: f32 = 5.5;
const TOP_SPEED: f32 = 5.6;
const EYE: Vec3 = Vec3::new(0.0, 1.65, 0.0);
const CHEST: Vec3 = Vec3::new(0.0, 1.25, 0.0);
/// Metres by which the body that walls stop is wider than the trunk, so that no limb goes through one.
pub const ELBOW_ROOM: f32 = 0.2;

pub struct Runner {
    pub who: usize,
    pub character: Character,
    /// Where the feet are drawn, the latest first, for each tick of this life that a client may still be showing.
    pub trail: VecDeque<Vec3>,
    /// The ticks by which this player's client is behind the server.
    pub lag: usize,
    pub health: i32,
    /// How many times they have respawned.
    pub lives: u32,
    /// The next place on the floor. The body eases toward it, and so never jumps up a stair faster than it can run.
    foothold: Vec3,
    bearing: f32,
    stride: f32,
}

/// A trunk, a head, two legs and two arms. Each limb hangs from its bone.
pub fn rig() -> Result<Rig> {
    let limb = |bone, length: f32, radius| {
        BoneHitbox::new(bone, SharedShape::capsule_y(length / 2.0 - radius, radius))
            .offset(Pose::translation(0.0, -length / 2.0, 0.0))
    };
    let (trunk, head) = (SharedShape::capsule_y(0.17, 0.17), SharedShape::ball(0.12));
    let limbs = [limb(2, 0.85, 0.08), limb(3, 0.85, 0.08), limb(4, 0.6, 0.05), limb(5, 0.6, 0.05)];
    Rig::new(
        6,
        [BoneHitbox::new(0, trunk), BoneHitbox::new(1, head).rank(1)].into_iter().chain(limbs),
    )
}

fn bones(stride: f32) -> [Pose; 6] {
    let swing = Vec3::Z * 0.25 * stride.sin();
    let limb = |height, side: f32, turn: Vec3| {
        Pose::new(Vec3::new(0.0, height, side), turn * side.signum())
    };
    let [trunk, head] = [CHEST, EYE].map(Pose::from_translation);
    [
        trunk,
        head,
        limb(0.9, 0.1, swing),
        limb(0.9, -0.1, swing),
        limb(1.5, 0.22, -swing),
        limb(1.5, -0.22, -swing),
    ]
}

/// A box that holds a player in any pose and at any bearing.
pub fn body(feet: Vec3) -> Aabb {
    Aabb::new(feet + Vec3::new(-0.35, 0.05, -0.35), feet + Vec3::new(0.35, 1.8, 0.35))
}

pub fn team(who: usize) -> u32 {
    who as u32 % 2
}

impl Runner {
    pub fn spawn(
        hitboxes: &mut Scene,
        rig: &Rig,
        who: usize,
        feet: Vec3,
        random: &mut Rng,
    ) -> Result<Self> {
        let character = Character::spawn(
            hitboxes,
            rig,
            OwnerId(who as u64),
            Pose::from_translation(feet),
            &bones(0.0),
            (),
        )?;
        let (lag, bearing) = (random.usize(2..=LONGEST_LAG), random.f32() * TAU);
        Ok(Self {
            who,
            character,
            trail: [feet].into(),
            lag,
            health: 100,
            lives: 0,
            foothold: feet,
            bearing,
            stride: 0.0,
        })
    }

    pub fn feet(&self) -> Vec3 {
        self.trail[0]
    }

    pub fn eye(&self) -> Vec3 {
        self.feet() + EYE
    }

    /// All that sure visibility needs to know.
    pub fn player(&self) -> Player<usize> {
        Player::new(self.who, self.eye(), body(self.feet()), TOP_SPEED, self.lag as f32 * STEP)
            .team(team(self.who))
    }

    pub fn respawn(&mut self, hitboxes: &mut Scene, feet: Vec3) -> Result<()> {
        self.trail.clear();
        self.trail.push_front(feet);
        (self.foothold, self.health, self.lives) = (feet, 100, self.lives + 1);
        self.character.teleport(hitboxes, Pose::from_translation(feet), &bones(self.stride))
    }

    pub fn run(&mut self, level: &Scene, hitboxes: &mut Scene, random: &mut Rng) -> Result<()> {
        if self.feet().distance(self.foothold) < SPEED * STEP {
            let stride = Vec3::X.rotate_y(self.bearing) * SPEED * STEP;
            let next = ground::step(level.view(u32::MAX), self.foothold, stride, ELBOW_ROOM);
            self.foothold = next.unwrap_or(self.foothold);
            if next.is_none() || random.f32() < STEP {
                self.bearing += (random.f32() - 0.5) * TAU * 0.6;
            }
        }
        let feet = self.feet().move_towards(self.foothold, SPEED * STEP);
        self.stride += 2.5 * feet.distance(self.feet());
        self.trail.truncate(LONGEST_LAG);
        self.trail.push_front(feet);
        self.character.pose(hitboxes, Pose::new(feet, Vec3::Y * self.bearing), &bones(self.stride))
    }

    /// About twice a second, the way to an enemy's chest where this player's client shows it, give or take.
    pub fn aim<'a>(
        &self,
        level: &Scene,
        others: impl Iterator<Item = &'a Self>,
        random: &mut Rng,
    ) -> Option<Vec3> {
        if random.f32() > 2.0 * STEP {
            return None;
        }
        let enemies = others.filter(|other| team(other.who) != team(self.who));
        let mut chests = enemies.filter_map(|enemy| Some(enemy.trail.get(self.lag)? + CHEST));
        let chest =
            chests.find(|&chest| !level.any_hit(&Ray::new(self.eye(), chest), &|_| true))?;
        let slip = Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        (chest + slip * 0.6 - self.eye()).try_normalize()
    }
}
