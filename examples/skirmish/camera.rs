//! Frustum: what is on the screen of the player, who is the intruder.

use crate::world::{SOLID, World};
use hitsense::frustum::{Fov, Frustum};
use hitsense::{Angle, ColliderId, Result};

#[derive(Default)]
pub struct Camera {
    pub frustum: Option<Frustum>,
    /// In order.
    on_screen: Vec<ColliderId>,
}

impl Camera {
    pub fn step(&mut self, world: &World) -> Result<()> {
        let fov = Fov::Horizontal(Angle::degrees(100.0));
        let frustum = Frustum::perspective(&world.intruder().eye(), fov, 16.0 / 9.0, 0.1..100.0)?;
        world.scene.view(SOLID).cull(&frustum, &mut self.on_screen);
        self.frustum = Some(frustum);
        Ok(())
    }

    pub fn shows(&self, id: ColliderId) -> bool {
        self.on_screen.binary_search(&id).is_ok()
    }
}
