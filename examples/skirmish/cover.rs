//! Cover: a guard ranks the places that they can walk to by how well each hides them.

use crate::fighter::{Fighter, INTRUDER, Who};
use crate::ground;
use crate::world::{WALLS, World};
use hitsense::vision::{self, Target, Threat};
use hitsense::{Result, Vec3};
use std::f32::consts::TAU;

/// The nearest of the best places to crouch, if any hides half of a body from `threat`.
pub fn find(world: &World, who: Who, threat: Vec3) -> Result<Option<Vec3>> {
    let (walls, feet) = (world.scene.view(WALLS), world.fighters[who].feet);
    let ring = |metres: u8| {
        let ways = (0..16u8).map(|turn| Vec3::X.rotate_y(f32::from(turn) * TAU / 16.0));
        ways.map(move |way| ground::walk(walls, feet, way, metres.into()))
    };
    let (places, body) = (Vec::from_iter((1..=5).flat_map(ring)), Fighter::crouching());
    let (threats, mut ranked) = ([Threat::new(INTRUDER, threat, 1.0)], Vec::new());
    vision::rank_cover(
        &walls,
        &Target::new(who, &body),
        &places,
        &threats,
        |id| world.occluder(id),
        &mut ranked,
    )?;
    Ok(ranked.first().filter(|best| best.exposure <= 0.5).map(|best| places[best.index]))
}
