//! A fight that is saved and loaded goes on as one that never was.

use super::formats::Format;
use fight::Fight;
use hitsense::character::Character;
use hitsense::{Scene, ShapeWorld, SharedShape};
use serde::{Serialize, de::DeserializeOwned};

fn reload<T: Serialize + DeserializeOwned>(format: Format, value: &mut T) {
    *value = format.load(&format.save(value)).unwrap();
}

#[test]
fn running_state_equals_its_reloaded_self_and_not_its_earlier_self() {
    let mut fight = Fight::new().unwrap();
    let mut changes = [0; 5];
    for _ in 0..30 {
        let earlier = fight.clone();
        fight.play(10).unwrap();
        let mut reloaded = fight.clone();
        save_and_load(Format::Postcard, &mut reloaded);
        let same = |other: &Fight| {
            [
                fight.blades.swings == other.blades.swings,
                fight.blades.claws == other.blades.claws,
                fight.guns.pools == other.guns.pools,
                fight.guards.crowd == other.guards.crowd,
                fight.contacts == other.contacts,
            ]
        };
        assert_eq!(same(&reloaded), [true; 5]);
        changes.iter_mut().zip(same(&earlier)).for_each(|(count, same)| *count += u32::from(!same));
    }
    assert!(!changes.contains(&0), "{changes:?}");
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
    reload(format, &mut fight.history);
    reload(format, &mut fight.grenades.launcher);
    reload(format, &mut fight.grenades.pool);
    reload(format, &mut fight.sentries.crowd);
    reload(format, &mut fight.sentries.pacing);
    reload(format, &mut fight.actors.history);
    reload(format, &mut fight.actors.flails);
    reload(format, &mut fight.actors.late);
    rebuild_actors(format, fight);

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

fn rebuild_actors(format: Format, fight: &mut Fight) {
    let old = std::mem::take(&mut fight.actors.scene);
    let mut ids = old.save_ids();
    reload(format, &mut ids);
    let colliders = old.iter().map(|(id, ())| {
        let shape = SharedShape(old.collider(id).unwrap().shape.clone_dyn().into());
        (id, shape, old.pose(id).unwrap(), ())
    });
    fight.actors.scene = Scene::restore(&ids, colliders).unwrap();
    for actor in &mut fight.actors.characters {
        *actor = Character::restore(actor.rig(), actor.owner(), actor.colliders()).unwrap();
    }
}

#[test]
fn a_fight_that_is_reloaded_at_every_step_has_the_same_bits() {
    let [mut steady, mut reloaded] = [(); 2].map(|()| Fight::new().unwrap());
    for step in 0..450 {
        save_and_load(Format::ALL[step % 3], &mut reloaded);
        for fight in [&mut steady, &mut reloaded] {
            fight.play(1).unwrap();
        }
        assert_eq!(reloaded.log, steady.log, "at step {step}");
    }
}
