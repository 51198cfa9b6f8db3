//! The plugin, and the order of its systems.

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy::prelude::*;

use crate::colliders::{Colliders, Kind};
use crate::engines::movers;
use crate::reflection::register_whole;
use crate::*;

/// Runs hitsense in [`FixedPostUpdate`], after the game's own fixed step and around the physics engine's.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct HitsensePlugin {}

/// The plugin's systems in [`FixedPostUpdate`], in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HitsenseSystems {
    /// Loaded models are rigged, and animations are advanced. The physics engine steps after this. Inverse kinematics
    /// that hits must follow goes between this and `Follow`.
    Animate,
    /// Colliders follow their entities. After this, [`HitQuery`] shows this step's motion.
    Follow,
    /// Weapons are swept.
    Melee,
    /// Aim assist finds its targets, and guns fire.
    Guns,
    /// Projectiles fly, and then explosions go off.
    Projectiles,
    /// Senses listen and look.
    Perception,
    /// Triggers are tested.
    Triggers,
    /// The step's messages are triggered as events. Netcode must take its snapshot after this.
    Events,
}

/// The schedules on either side of [`Update`], which tell what the game moves there.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum AroundUpdate {
    Before,
    After,
}

impl HitsensePlugin {
    /// The same plugin, with the system parameter `H` deciding each hit. [`HitHooks`] has an example.
    pub fn with_hooks<H: SystemParam + 'static>(self) -> impl Plugin
    where
        for<'w, 's> SystemParamItem<'w, 's, H>: HitHooks,
    {
        |app: &mut App| {
            let swing = |mut melee: melee::Melee, mut hooks: StaticSystemParam<H>| {
                melee.step(&mut |blow, usual| hooks.blow(blow, usual));
            };
            let fly = |mut flight: projectiles::Flight, mut hooks: StaticSystemParam<H>| {
                flight.step(&mut |impact, usual| hooks.impact(impact, usual));
            };
            let tell = (playback::report_as_drawn, riders::find_carriers);
            app.add_systems(FixedPostUpdate, swing.in_set(HitsenseSystems::Melee))
                .add_systems(playback::Fly, (fly, inbox::collect, blasts::explode, tell).chain())
                .edit_schedule(playback::Fly, |it| {
                    _ = it.set_executor(SingleThreadedExecutor::new())
                });
            add_data(app);
            add_systems(app);
            add_features(app);
        }
    }
}

impl Plugin for HitsensePlugin {
    fn build(&self, app: &mut App) {
        self.with_hooks::<()>().build(app);
    }
}

fn add_data(app: &mut App) {
    app.init_resource::<Colliders>()
        .init_resource::<clock::Clock>()
        .init_resource::<cloning::NewClones>()
        .init_resource::<hierarchy::Overrides>()
        .init_resource::<log::Logged>()
        .init_resource::<projectiles::Pass>()
        .init_resource::<inbox::Cursors>()
        .init_resource::<Inbox>()
        .init_resource::<HitHistory>()
        .init_resource::<Perception>()
        .init_resource::<Relevant>()
        .add_message::<AwarenessMessage>()
        .add_message::<BlastMessage>()
        .add_message::<BulletMessage>()
        .add_message::<Detonation>()
        .add_message::<ExplosionMessage>()
        .add_message::<GunMessage>()
        .add_message::<MeleeMessage>()
        .add_message::<NoiseMessage>()
        .add_message::<TriggerMessage>()
        .register_type::<(Owner, OwnedBy, Place, Teleported, Lag, OnBone, Occupants)>()
        .register_type::<(AimAssist, SmoothBullets, Explosive, Perception, Viewer)>()
        .add_observer(follow::remove::<HitboxShape>(Kind::Hitbox))
        .add_observer(follow::remove::<HitboxRig>(Kind::Rig))
        .add_observer(follow::remove::<Obstacle>(Kind::Obstacle))
        .add_observer(follow::remove::<TriggerVolume>(Kind::Trigger))
        .add_observer(follow::remove::<Place>(Kind::Engine))
        .add_observer(triggers::empty)
        .add_observer(perception::forget);
    register_whole::<HitboxShape>(app);
    register_whole::<HitboxRig>(app);
    register_whole::<Obstacle>(app);
    register_whole::<TriggerVolume>(app);
    register_whole::<Substance>(app);
    register_whole::<MeleeWeapon>(app);
    register_whole::<Firearm>(app);
    register_whole::<WarningShots>(app);
    register_whole::<Projectiles>(app);
    register_whole::<Senses>(app);
    register_whole::<Perceivable>(app);
}

fn add_systems(app: &mut App) {
    use HitsenseSystems as Set;

    let sets = (
        Set::Animate,
        Set::Follow,
        Set::Melee,
        Set::Guns,
        Set::Projectiles,
        Set::Perception,
        Set::Triggers,
        Set::Events,
    );
    let prepare = ((cloning::relink, rigs::attach), (rigs::find_bones, melee::place_joints));
    let follow = (
        (movers::read_clock, place::take_teleports, movers::track).chain_ignore_deferred(),
        (place::locate, rigs::locate_bones, watching::step).chain_ignore_deferred(),
        (follow::follow, lag::record).chain_ignore_deferred(),
    );
    let fly = (projectiles::choose_passes, throws::enter_playback, playback::fly);
    let has_steps = resource_exists::<Time<Fixed>>;
    let before_update = (
        (watching::watch_ancestors, watching::before_update).chain(),
        riders::shift::<true>.run_if(has_steps),
    );
    let after_update = (watching::after_update, throws::count_frame, riders::shift::<false>)
        .chain()
        .run_if(has_steps);
    app.configure_sets(FixedPostUpdate, sets.chain())
        .add_systems(FixedFirst, follow::restore)
        .add_systems(
            FixedPostUpdate,
            (
                prepare.chain().in_set(Set::Animate),
                (follow.chain(), misplaced::warn).in_set(Set::Follow),
                (aim_assist::find_targets, guns::fire).chain().in_set(Set::Guns),
                fly.chain().in_set(Set::Projectiles),
                ((inbox::collect, perception::perceive).chain(), relevance::judge)
                    .in_set(Set::Perception),
                triggers::track.in_set(Set::Triggers),
                (events::trigger, inbox::collect).chain().in_set(Set::Events),
            ),
        )
        .add_systems(AroundUpdate::Before, before_update)
        .add_systems(AroundUpdate::After, after_update);
    if let Some(mut order) = app.world_mut().get_resource_mut::<MainScheduleOrder>() {
        order.insert_before(Update, AroundUpdate::Before);
        order.insert_after(Update, AroundUpdate::After);
    }
}

#[allow(unused, reason = "every feature may be off")]
fn add_features(app: &mut App) {
    use HitsenseSystems as Set;

    #[cfg(feature = "mesh")]
    app.register_type::<(MeshObstacles, meshes::FromMesh, FitRig)>().add_systems(
        FixedPostUpdate,
        (meshes::make_obstacles, fitting::fit_rigs).before(rigs::find_bones).in_set(Set::Animate),
    );

    #[cfg(feature = "camera")]
    app.register_type::<CameraView>()
        .add_systems(PostUpdate, camera::look.after(TransformSystems::Propagate));

    #[cfg(feature = "animation")]
    {
        use animation::{picture, stepping};
        use bevy::animation::transition::{advance_transitions, expire_completed_transitions};
        use bevy::app::AnimationSystems;

        let has_work =
            resource_exists::<Assets<AnimationClip>>.and_then(any_with_component::<FixedAnimation>);
        let step = (stepping::adopt, stepping::advance.run_if(has_work.clone())).chain();
        let pose = (stepping::adopt, picture::pose.run_if(has_work)).chain();
        let restore =
            picture::restore_players.after(expire_completed_transitions).after(picture::pose);
        app.register_type::<FixedAnimation>()
            .init_resource::<picture::Picture>()
            .add_systems(First, picture::restore_bones)
            .add_systems(FixedPostUpdate, step.after(melee::place_joints).in_set(Set::Animate))
            // Both are within Bevy's set, so no system that the game orders around that meets a posed player.
            .add_systems(
                PostUpdate,
                (pose.before(advance_transitions), restore).in_set(AnimationSystems),
            );
    }

    #[cfg(any(feature = "avian", feature = "rapier"))]
    app.add_systems(
        FixedPostUpdate,
        (embodied::imply_owners, embodied::warn_of_buried_rigs)
            .chain_ignore_deferred()
            .after(lag::record)
            .in_set(Set::Follow),
    );

    #[cfg(feature = "avian")]
    {
        use avian3d::prelude::PhysicsSystems;

        let sets =
            (Set::Animate.before(PhysicsSystems::First), Set::Follow.after(PhysicsSystems::Last));
        app.configure_sets(FixedPostUpdate, sets);
    }

    #[cfg(feature = "rapier")]
    {
        use bevy_rapier3d::plugin::PhysicsSet;

        let sets = (
            Set::Animate.before(PhysicsSet::SyncBackend),
            Set::Follow.after(PhysicsSet::Writeback),
        );
        app.configure_sets(FixedPostUpdate, sets);
    }
}
