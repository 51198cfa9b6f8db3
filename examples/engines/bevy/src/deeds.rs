//! What has happened, from the plugin's messages.

use bevy::prelude::*;
use bevy_hitsense::hitsense::bullet::Happening;
use bevy_hitsense::hitsense::overlap::Change;
use bevy_hitsense::hitsense::vision::{Alertness, AwarenessChange, Sense};
use bevy_hitsense::prelude::*;

/// Each thing that has happened, in the order in which it first did.
#[derive(Resource, Default)]
pub struct Deeds(pub Vec<String>);

impl Deeds {
    pub fn add(&mut self, deed: impl Into<String>) {
        let deed = deed.into();
        if !self.0.contains(&deed) {
            self.0.push(deed);
        }
    }
}

pub fn record(
    mut blows: MessageReader<MeleeMessage>,
    mut bullets: MessageReader<BulletMessage>,
    mut awareness: MessageReader<AwarenessMessage>,
    mut plate: MessageReader<TriggerMessage>,
    names: Query<&Name>,
    mut deeds: ResMut<Deeds>,
) -> Result {
    for change in plate.read() {
        deeds.add(if change.kind == Change::Began { "on the plate" } else { "off the plate" });
    }
    for struck in blows.read().filter_map(|blow| blow.struck) {
        deeds.add(format!("you cut {}", names.get(struck)?));
    }
    for BulletMessage { event, .. } in
        bullets.read().filter(|bullet| bullet.event.payload.firearm.is_some())
    {
        if let Happening::Impact { hit, .. } = event.kind {
            let target =
                hit.id.owner.map_or(Ok("the level"), |owner| names.get(owner).map(Name::as_str))?;
            deeds.add(format!("{} shot {target}", names.get(event.payload.shooter)?));
        }
    }
    for change in awareness.read() {
        let guard = names.get(change.observer)?;
        match change.kind {
            AwarenessChange::Sensed(Sense::Hearing) => deeds.add(format!("{guard} hears you")),
            AwarenessChange::Rose(Alertness::Alerted) => deeds.add(format!("{guard} spots you")),
            _ => {}
        }
    }
    Ok(())
}
