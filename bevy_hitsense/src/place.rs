//! Where entities start and end a fixed step.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine3A;
use bevy::prelude::*;
use hitsense::{Eye, Pose};

use crate::clock::Clock;
use crate::frame_motion::FrameMotion;
use crate::hierarchy::{Hierarchy, Overrides};
use crate::log::Log;
use crate::placement::{Placement, split};

/// Insert this when you put an entity somewhere else, as for a respawn. It and everything below it then
/// pass nothing on the way. The next fixed step removes it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn respawn(commands: &mut Commands, player: Entity) {
///     commands.entity(player).insert((Transform::from_xyz(40.0, 0.0, 0.0), Teleported));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[component(storage = "SparseSet")]
#[reflect(Component, Clone, Debug, Default)]
pub struct Teleported;

/// Where an entity was as the last fixed step ended, which is where the next one sweeps it from.
///
/// The plugin adds it to everything that it follows, moving colliders of the physics engine among them. A game needs
/// it only for a rollback, which must restore it with the entity's `Transform`. A clone or a loaded entity starts
/// with none, and so passes nothing on its way into the world.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[component(clone_behavior = Ignore)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform, Watched)]
pub struct Place {
    /// The transform in the world, which is `None` while it is not valid.
    #[reflect(skip_serializing)]
    pub(crate) now: Option<Affine3A>,
    /// As of the step before, or `None` if it did not move here from there.
    #[reflect(skip_serializing)]
    pub(crate) before: Option<Affine3A>,
    /// How often it has jumped, which is its hitboxes' [`life`](hitsense::Hitbox#structfield.life).
    #[reflect(skip_serializing)]
    pub(crate) jumps: u32,
    /// For a rig, its bones' transforms in the world.
    #[reflect(skip_serializing)]
    pub(crate) bones: Vec<Placement>,
    /// For a dynamic body, the most that its origin moves in a second.
    #[reflect(skip_serializing)]
    pub(crate) speed: f32,
    /// Its motion in `Update`, for as long as it has any.
    #[reflect(ignore, clone)]
    pub(crate) frames: Option<Box<FrameMotion>>,
}

/// Marks an entity whose transform may move a [`Place`] or a bone. It holds that and its parent as `Update` began.
#[derive(Component, Default)]
pub(crate) struct Watched(pub Option<(Transform, Option<Entity>)>);

impl Place {
    /// Where it ends the step, without its stretch. `None` while it has no valid place, or no size.
    pub(crate) fn pose(&self) -> Option<Pose> {
        Some(split(self.now.as_ref()?)?.0)
    }

    /// The same as an eye, which looks along -Z.
    pub(crate) fn eye(&self) -> Option<Eye> {
        let Pose { translation, rotation, .. } = self.pose()?;
        Some(Eye::new(translation, rotation * Vec3::NEG_Z, rotation * Vec3::Y))
    }

    /// Where it starts and ends the step.
    pub(crate) fn poses(&self) -> Option<[Pose; 2]> {
        let now = self.pose()?;
        Some([self.before.as_ref().and_then(split).map_or(now, |(before, _)| before), now])
    }

    /// How far its origin goes in the step.
    pub(crate) fn way(&self) -> Vec3 {
        let ends = self.before.zip(self.now);
        ends.map_or(Vec3::ZERO, |(before, now)| (now.translation - before.translation).into())
    }

    /// The part of that way that it did not make in `Update`.
    pub(crate) fn way_in_step(&self) -> Vec3 {
        self.way() - self.frames.as_ref().map_or(Vec3::ZERO, |frames| frames.seen())
    }

    fn excess(&self, lever: Vec3) -> Vec3 {
        self.frames.as_ref().map_or(Vec3::ZERO, |frames| frames.excess(lever))
    }

    /// How much too fast its point that is at `point` seems to go in a step of `seconds`, by being moved in frames.
    pub(crate) fn velocity_error(&self, point: Vec3, seconds: f32) -> Vec3 {
        let origin = self.now.map_or(point, |now| now.translation.into());
        if seconds > 0.0 { self.excess(point - origin) / seconds } else { Vec3::ZERO }
    }

    /// The velocity of its origin.
    pub(crate) fn velocity(&self, clock: &Clock) -> Vec3 {
        clock.velocity(self.way() - self.excess(Vec3::ZERO))
    }

    /// Makes it pass nothing on the way to where it now is.
    pub(crate) fn jump(&mut self) {
        self.jumps = self.jumps.wrapping_add(self.before.take().is_some().into());
        self.frames = None;
    }
}

/// Whether a transform can turn into the other without being flat on the way.
fn is_continuous(from: &Affine3A, to: &Affine3A) -> bool {
    from.matrix3 == to.matrix3 || {
        let [from, to] = [from, to].map(|it| it.matrix3.determinant());
        (from > 0.0, from < 0.0) == (to > 0.0, to < 0.0) || to == 0.0
    }
}

pub(crate) fn take_teleports(
    teleported: Query<Entity, (With<Teleported>, Allow<Disabled>)>,
    mut overrides: ResMut<Overrides>,
    mut commands: Commands,
) {
    overrides.0.clear();
    for entity in &teleported {
        overrides.0.entry(entity).or_default().has_jumped = true;
        commands.entity(entity).try_remove::<Teleported>();
    }
}

type Locatable = (Entity, &'static mut Place, Option<&'static Transform>, Has<ChildOf>);

/// An entity of the last step, with its transform if it stood still and nothing but that can move it.
type Present = (Entity, Option<Transform>);

pub(crate) fn locate(
    mut places: Query<Locatable>,
    mut hierarchy: Hierarchy,
    mut log: Log,
    (mut present, mut displaced): (Local<Vec<Present>>, Local<Vec<Entity>>),
    mut commands: Commands,
) {
    hierarchy.begin();
    let mut count = 0;
    for (entity, mut place, own, has_parent) in &mut places {
        if count == present.len() {
            present.push((entity, None));
        }
        let (last, standing) = &mut present[count];
        count += 1;
        if *last != entity {
            displaced.push(std::mem::replace(last, entity));
            *standing = None;
        }
        // Such a wall is passed over without its place being read.
        let own = own.filter(|_| !(has_parent || hierarchy.is_overridden(entity)));
        if own.is_some() && own == standing.as_ref() && !place.is_changed() {
            continue;
        }
        let located = hierarchy.locate(entity, &mut log);
        let now = located.map(|it| it.placement.affine());
        let is_swept = located.is_some_and(|it| !it.has_jumped)
            && place.now.zip(now).is_some_and(|(from, to)| is_continuous(&from, &to));
        // What stands still is left unchanged, so that netcode need not copy it.
        let stands = is_swept && now == place.now && now == place.before;
        *standing = own.filter(|_| stands).copied();
        if !stands {
            (place.before, place.now) = (place.now, now);
        }
        if !is_swept {
            place.jump();
        }
    }
    // Whatever has disabled an entity, it must not be swept from here when it returns.
    displaced.extend(present.drain(count..).map(|(entity, _)| entity));
    for absent in displaced.drain(..).filter(|&entity| !places.contains(entity)) {
        commands.entity(absent).queue_silenced(|mut entity: EntityWorldMut| {
            if let Some(mut place) = entity.get_mut::<Place>() {
                *place = Place { jumps: place.jumps.wrapping_add(1), ..default() };
            }
        });
    }
}
