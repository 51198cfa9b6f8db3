//! Warns of components that do nothing where they have been put.

use bevy::prelude::*;

use crate::guns::Firearm;
use crate::lag::Lag;
use crate::log::Log;
use crate::owner::Owners;
use crate::projectiles::Projectiles;
use crate::shapes::{HitboxShape, Obstacle, TriggerVolume};
use crate::smooth_bullets::SmoothBullets;
use crate::substance::Substance;
use crate::warning_shots::WarningShots;

type IsOnlyTrigger =
    (With<TriggerVolume>, Without<Obstacle>, Without<HitboxShape>, Without<Children>);

pub(crate) fn warn(
    substances: Query<Entity, (Changed<Substance>, IsOnlyTrigger)>,
    warnings: Query<Entity, (Added<WarningShots>, Without<Firearm>)>,
    smoothings: Query<Entity, (Added<SmoothBullets>, Without<Projectiles>)>,
    (lags, owners): (Query<Entity, Added<Lag>>, Owners),
    mut log: Log,
) {
    for entity in &substances {
        let cause = "nothing meets a TriggerVolume. Add an Obstacle of the same shape";
        log.once(entity, "has a Substance that does nothing", cause);
    }
    for entity in &warnings {
        log.once(entity, "has WarningShots that do nothing", "they must be beside the Firearm");
    }
    for entity in &smoothings {
        log.once(
            entity,
            "has SmoothBullets that do nothing",
            "they must be beside the Projectiles",
        );
    }
    for entity in &lags {
        if let Some(owner) = owners.named(entity).filter(|&owner| owner != entity) {
            let cause = format_args!("it must be on the owner, which is {owner}");
            log.once(entity, "has a Lag that does nothing", cause);
        }
    }
}
