//! Replaces all that the crate keeps with what comes back from a file.

use hitsense::character::Character;
use hitsense::{Result, Scene};
use serde::{Serialize, de::DeserializeOwned};

use crate::game::{Game, LEVEL, MOVERS};
use crate::grenades::Grenades;
use crate::piercing::Piercers;

fn reloaded<T: Serialize + DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap()
}

pub fn save_and_load(
    game: &mut Game,
    grenades: &mut Grenades,
    piercers: &mut Piercers,
) -> Result<()> {
    let colliders = game
        .bodies
        .iter()
        .map(|(&id, body)| (id, body.asset.shape.clone(), game.scene.pose(id).unwrap(), ()));
    game.scene = Scene::restore(&reloaded(&game.scene.save_ids()), colliders)?;
    for (&id, body) in &game.bodies {
        game.scene.set_layers(id, if body.is_fixed { LEVEL } else { MOVERS })?;
    }
    for character in game.walkers.iter_mut().map(|walker| &mut walker.character) {
        *character = Character::restore(character.rig(), character.owner(), character.colliders())?;
    }
    game.history = reloaded(&game.history);
    grenades.pool = reloaded(&grenades.pool);
    piercers.pool = reloaded(&piercers.pool);
    game.tally.add("saves", 1);
    Ok(())
}
