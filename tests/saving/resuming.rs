//! A fight that is saved and loaded goes on as one that never was.

use crate::fight::Fight;
use crate::formats::Format;
use hitsense::Scene;
use serde::{Serialize, de::DeserializeOwned};

fn reload<T: Serialize + DeserializeOwned>(format: Format, value: &mut T) {
    *value = format.load(&format.save(value)).unwrap();
}

/// Replaces all that the crate keeps with what comes back from a file.
fn save_and_load(format: Format, fight: &mut Fight) {
    reload(format, &mut fight.blades.swings);
    reload(format, &mut fight.blades.claws);
    reload(format, &mut fight.guns.guns);
    reload(format, &mut fight.guns.pools);
    reload(format, &mut fight.guns.holes);
    reload(format, &mut fight.guards.vision);
    reload(format, &mut fight.guards.crowd);
    reload(format, &mut fight.guards.sight);
    reload(format, &mut fight.guards.awareness);
    reload(format, &mut fight.contacts);
    reload(format, &mut fight.footprints);

    let old = std::mem::take(&mut fight.scene);
    let mut ids = old.save_ids();
    reload(format, &mut ids);
    let mut things = Vec::from_iter(old.iter().map(|(id, &thing)| (id, thing)));
    things.reverse();
    let collider = |&(id, thing)| (id, fight.arena.shape(thing), old.pose(id).unwrap(), thing);
    fight.scene = Scene::restore(&ids, things.iter().map(collider)).unwrap();
    for (id, thing) in things {
        fight.scene.set_layers(id, thing.layers()).unwrap();
    }
}

#[test]
fn a_fight_that_is_reloaded_at_every_step_has_the_same_bits() {
    let [mut steady, mut reloaded] = [(); 2].map(|()| Fight::new().unwrap());
    for step in 0..450 {
        save_and_load(Format::ALL[step % 3], &mut reloaded);
        for fight in [&mut steady, &mut reloaded] {
            // A history is not saved.
            fight.history.clear();
            fight.play(1).unwrap();
        }
        assert_eq!(reloaded.log, steady.log, "at step {step}");
    }
}
