//! The plugin, and the order of its systems.

use bevy::prelude::*;

#[cfg(any(feature = "avian", feature = "rapier"))]
use crate::engines::{self, motions};
use crate::shapes::{HitboxShape, Obstacle, TriggerVolume};
use crate::{colliders, guns, log, melee, perception, place, projectiles, rigs, shapes, triggers};

/// Runs hitsense in [`FixedPostUpdate`], after the game's own fixed step and the physics engine's.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct HitsensePlugin {}

/// The plugin's systems in [`FixedPostUpdate`], in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HitsenseSystems {
    /// Colliders follow their entities. After this, [`HitQuery`](crate::HitQuery) shows this step's motion.
    Follow,
    /// Weapons are swept.
    Melee,
    /// Guns fire.
    Guns,
    /// Projectiles fly.
    Projectiles,
    /// Senses listen and look.
    Perception,
    /// Triggers are tested.
    Triggers,
}

impl Plugin for HitsensePlugin {
    fn build(&self, app: &mut App) {
        use HitsenseSystems as Set;

        let follow = (
            colliders::begin_step,
            place::locate,
            shapes::follow::<HitboxShape>,
            shapes::follow::<Obstacle>,
            shapes::follow::<TriggerVolume>,
            rigs::find_bones,
            rigs::follow,
            colliders::end_step,
        );
        app.init_resource::<colliders::Colliders>()
            .init_resource::<log::Logged>()
            .init_resource::<perception::Perception>()
            .add_message::<melee::MeleeMessage>()
            .add_message::<guns::GunMessage>()
            .add_message::<projectiles::BulletMessage>()
            .add_message::<perception::NoiseMessage>()
            .add_message::<perception::AwarenessMessage>()
            .add_message::<triggers::TriggerMessage>()
            .add_observer(shapes::remove::<HitboxShape>)
            .add_observer(shapes::remove::<Obstacle>)
            .add_observer(shapes::remove::<TriggerVolume>)
            .add_observer(rigs::remove)
            .add_observer(perception::forget)
            .configure_sets(
                FixedPostUpdate,
                (
                    Set::Follow,
                    Set::Melee,
                    Set::Guns,
                    Set::Projectiles,
                    Set::Perception,
                    Set::Triggers,
                )
                    .chain(),
            )
            .add_systems(
                FixedPostUpdate,
                (
                    follow.chain().in_set(Set::Follow),
                    place::end_teleports.after(Set::Follow).before(Set::Melee),
                    melee::swing.in_set(Set::Melee),
                    guns::fire.in_set(Set::Guns),
                    projectiles::fly.in_set(Set::Projectiles),
                    perception::perceive.in_set(Set::Perception),
                    triggers::track.in_set(Set::Triggers),
                ),
            );

        #[cfg(feature = "mesh")]
        app.add_systems(
            FixedPostUpdate,
            crate::meshes::make_obstacles.in_set(Set::Follow).before(colliders::begin_step),
        );

        #[cfg(any(feature = "avian", feature = "rapier"))]
        {
            let track = (
                motions::begin_step,
                #[cfg(feature = "avian")]
                engines::avian::track,
                #[cfg(feature = "rapier")]
                engines::rapier::track,
            );
            app.init_resource::<motions::Motions>()
                .add_systems(FixedPostUpdate, track.chain().in_set(Set::Follow));
        }
        #[cfg(feature = "avian")]
        app.configure_sets(
            FixedPostUpdate,
            Set::Follow.after(avian3d::prelude::PhysicsSystems::Last),
        );
        #[cfg(feature = "rapier")]
        app.configure_sets(
            FixedPostUpdate,
            Set::Follow.after(bevy_rapier3d::plugin::PhysicsSet::Writeback),
        );
    }
}
