//! Who is nearest to an entity's aim.

use std::ops::ControlFlow;

use bevy::prelude::*;
use hitsense::aim::{self, AimCone, AimTarget};
use hitsense::{Aabb, Angle, OwnerId, ShapeWorld};

use crate::collider_ref::ColliderRef;
use crate::lag::Lag;
use crate::log::Log;
use crate::owner::Owners;
use crate::place::Place;
use crate::query::HitQuery;

/// Lists the owners who are in plain sight within a cone about this entity's forward, -Z, by their angle from it. Put
/// it on a camera or a gun. Smoke and whatever else lets bullets pass hides nobody.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn add_magnetism(commands: &mut Commands, camera: Entity) {
///     let mut assist = AimAssist::new(2.0_f32.to_radians(), 60.0);
///     assist.bends_shots = true;
///     commands.entity(camera).insert(assist);
/// }
///
/// fn show_lock(assist: Single<&AimAssist>) {
///     if let Some(target) = assist.targets().first() {
///         info!("{:?} is {:?} off the crosshair", target.id.owner, target.angle);
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
#[require(Place)]
pub struct AimAssist {
    /// Radians from the aim to the edge of the cone.
    pub half_angle: f32,
    /// Metres.
    pub range: f32,
    /// A target has a hitbox on one of these layers: any, by default. Anyone else is still in the way.
    pub mask: u32,
    /// The most targets that are listed: 1 by default. Each more takes as long again to find.
    pub max_targets: usize,
    /// Radians by which another target must be nearer to the aim before it takes the first one's place, as for a
    /// lock-on. It is 0 by default.
    pub stickiness: f32,
    /// Whether each [`Firearm`](crate::Firearm) at or below this entity fires at the first target, if it has no
    /// `aim` of its own. By default none does.
    pub bends_shots: bool,
    #[reflect(ignore, clone)]
    targets: Vec<AimTarget<ColliderRef>>,
}

impl AimAssist {
    /// A cone of `half_angle` radians to each side, and `range` metres.
    pub fn new(half_angle: f32, range: f32) -> Self {
        let (mask, targets) = (u32::MAX, Vec::new());
        Self {
            half_angle,
            range,
            mask,
            max_targets: 1,
            stickiness: 0.0,
            bends_shots: false,
            targets,
        }
    }

    /// The targets as of the last fixed step, best first.
    pub fn targets(&self) -> &[AimTarget<ColliderRef>] {
        &self.targets
    }
}

pub(crate) fn find_targets(
    mut assists: Populated<(Entity, &mut AimAssist, &Place)>,
    lags: Query<&Lag>,
    (world, owners): (HitQuery, Owners),
    mut search: Local<aim::AimAssist<ColliderRef>>,
    mut enemies: Local<Vec<OwnerId>>,
    mut log: Log,
) {
    for (entity, assist, place) in assists.iter_mut() {
        let assist = assist.into_inner();
        let lock = assist.targets.first().map(|target| target.hitbox.owner);
        assist.targets.clear();
        let Some((eye, shooter)) = place.eye().zip(owners.of(entity, &mut log)) else { continue };
        let cone = AimCone::new(
            OwnerId(shooter.to_bits()),
            eye,
            Angle::radians(assist.half_angle),
            assist.range,
        )
        .stickiness(Angle::radians(assist.stickiness))
        .locked_on(lock);
        enemies.clear();
        if assist.mask != u32::MAX {
            world.visit(
                Aabb::from_half_extents(eye.position, Vec3::splat(assist.range)),
                &mut |it| {
                    let owner = it.id.owner.filter(|_| it.id.layers & assist.mask != 0);
                    enemies.extend(owner.map(|owner| OwnerId(owner.to_bits())));
                    ControlFlow::Continue(())
                },
            );
            enemies.sort_unstable();
        }
        let is_enemy = |owner| assist.mask == u32::MAX || enemies.binary_search(&owner).is_ok();
        let is_solid = |id: ColliderRef| id.layers != 0 && !world.substances.lets_bullets_pass(id);
        let seen =
            world.with_past(lags.get(shooter).ok().and_then(|it| world.history.step_seen(it.0)));
        if let Some(targets) =
            log.ok(entity, "finds no targets", search.find(&seen, &cone, is_enemy, is_solid))
        {
            assist.targets.extend(targets.take(assist.max_targets));
        }
    }
}
