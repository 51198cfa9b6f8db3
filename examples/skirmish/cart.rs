//! A moving platform: a cart that runs beside the lane, toward the guards, once it is loaded.

use crate::ground::heading;
use crate::world::{CARGO, STEP, WALLS, World};
use hitsense::{ColliderId, Pose, Result, ShapeWorld, SharedShape, Sweep, Vec3};

/// Half the length of each side of its deck.
pub const HALF_WIDTH: f32 = 0.6;
/// The height of its deck.
const DECK: f32 = 0.3;
/// Seconds from one end of its run to the other.
const RUN_SECONDS: f32 = 3.5;

pub struct Cart {
    pub id: ColliderId,
    /// The middle of its deck, at each end of the run.
    pub ends: [Vec3; 2],
    /// Seconds since it set off.
    running: Option<f32>,
}

impl Cart {
    pub fn new(world: &mut World) -> Result<Self> {
        let (stage, walls) = (&world.stage, world.scene.view(WALLS));
        let beside = heading(stage.entrance, stage.prize).cross(Vec3::Y);
        let ends_at = |offset: f32| {
            let place = |share| stage.entrance.lerp(stage.prize, share);
            [0.15, 0.85].map(|share| place(share) + beside * offset + Vec3::Y * DECK)
        };
        let is_clear = |ends: &[Vec3; 2]| {
            let [from, to] = ends.map(|end| end + Vec3::Y * HALF_WIDTH);
            walls.sweep(&Sweep::ball(from, to, HALF_WIDTH), &|_| true).is_none()
        };
        let ends = [1.1, -1.1].map(ends_at).into_iter().find(is_clear).unwrap_or(ends_at(0.0));

        let deck = SharedShape::cuboid(HALF_WIDTH, 0.05, HALF_WIDTH);
        let shape = SharedShape::compound(vec![(Pose::translation(0.0, -0.05, 0.0), deck)]);
        let id = world.scene.insert(shape, Pose::from_translation(ends[0]), None)?;
        world.scene.set_layers(id, CARGO)?;
        Ok(Self { id, ends, running: None })
    }

    pub fn set_off(&mut self) {
        self.running.get_or_insert(0.0);
    }

    /// The scene keeps the cart's motion through the step, so whatever lies on it rides along.
    pub fn drive(&mut self, world: &mut World) -> Result<()> {
        let Some(seconds) = &mut self.running else { return Ok(()) };
        *seconds = (*seconds + STEP).min(RUN_SECONDS);
        // It starts and stops gently, or it would throw off its load.
        let share = (1.0 - (*seconds / RUN_SECONDS * std::f32::consts::PI).cos()) / 2.0;
        world.scene.move_to(self.id, Pose::from_translation(self.ends[0].lerp(self.ends[1], share)))
    }
}
