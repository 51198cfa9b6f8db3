//! Weapons that are swept along their entities' motion.

use bevy::prelude::*;
use hitsense::melee::{self, Grip, MeleeEvent, Role, Swing, SwingSettings, Weapon};
use hitsense::{Motion, Pose};

use crate::colliders::ColliderRef;
use crate::log::Log;
use crate::owner::Owners;
use crate::place::Place;
use crate::query::HitQuery;

/// Radians. A running wielder's swing is cut into pieces that turn no more than this. At a sprint and 20
/// steps a second, each then keeps within 5 mm of the true path.
const PIECE: f32 = 0.3;

/// A weapon in its entity's space, usually on a hand's bone. It is in metres, whatever the entity's scale.
/// While it swings, each contact is a [`MeleeMessage`].
#[derive(Component, Clone, Debug)]
#[require(Place)]
pub struct MeleeWeapon {
    /// A bit for each layer that it meets: all, by default.
    pub mask: u32,
    /// Whether it stops, and is stopped by, another owner's swinging weapon that also parries. By default it does.
    pub parries: bool,
    /// A point in its owner's space that no wall is ever in. With it, nothing is struck through a door that
    /// the hand has clipped.
    pub chest: Option<Vec3>,
    pub(crate) swing: Swing<Entity>,
    is_beginning: bool,
    /// Whether it was swept in the last step.
    pub(crate) has_swept: bool,
}

impl MeleeWeapon {
    /// A weapon that is not yet swinging.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(weapon: Weapon, settings: SwingSettings) -> hitsense::Result<Self> {
        let swing = Swing::new(weapon, settings)?;
        Ok(Self {
            mask: u32::MAX,
            parries: true,
            chest: None,
            swing,
            is_beginning: false,
            has_swept: false,
        })
    }

    /// Begins a swing that has struck nobody, from where the weapon was in the last fixed step.
    pub fn begin(&mut self) {
        self.is_beginning = true;
    }

    /// Ends the swing.
    pub fn end(&mut self) {
        self.is_beginning = false;
        self.swing.end();
    }

    /// Whether a swing has begun, and has been neither ended nor stopped.
    pub fn is_swinging(&self) -> bool {
        self.is_beginning || self.swing.is_active()
    }

    /// Sets its way through the step. Within its wielder's own motion, it follows the screw between its poses.
    fn follow(
        &mut self,
        [start, end]: [Pose; 2],
        wielder: Option<&Place>,
        is_teleported: bool,
    ) -> hitsense::Result<()> {
        let carrier = wielder.and_then(Place::poses).unwrap_or([Pose::IDENTITY; 2]);
        let chest = self
            .chest
            .zip(wielder.and_then(|place| Some([place.before.or(place.now)?, place.now?])));
        let grip = |pose: Pose, fraction| match chest {
            Some((chest, body)) => {
                let [from, to] = body.map(|body| body.transform_point3(chest));
                Grip::from(pose).wielder(from.lerp(to, fraction))
            }
            None => pose.into(),
        };
        if std::mem::take(&mut self.is_beginning) {
            self.swing.begin(grip(start, 0.0))?;
        } else if is_teleported {
            self.swing.teleport(grip(start, 0.0))?;
        }
        let pieces = (start.rotation.angle_between(end.rotation) / PIECE).ceil();
        if pieces <= 1.0 || carrier[0] == carrier[1] {
            return self.swing.move_to(grip(end, 1.0));
        }
        let body = Motion::about(carrier[0], carrier[1], Vec3::ZERO);
        let arm = Motion::screw(carrier[0].inverse() * start, carrier[1].inverse() * end);
        let between = (1..pieces as usize).filter_map(|piece| {
            let fraction = piece as f32 / pieces;
            Some((fraction, grip(body.pose_at(fraction)? * arm.pose_at(fraction)?, fraction)))
        });
        self.swing.move_through(between.chain([(1.0, grip(end, 1.0))]))
    }
}

/// A [`MeleeWeapon`] touched something. A step's messages are in time order.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeleeMessage {
    /// The weapon's entity.
    pub weapon: Entity,
    /// Its owner.
    pub wielder: Entity,
    /// The owner that it struck, if that is what came of it.
    pub struck: Option<Entity>,
    /// The other weapon, if it was parried.
    pub parried_by: Option<Entity>,
    /// What it touched, where and when.
    pub event: MeleeEvent<ColliderRef, Entity>,
}

pub(crate) fn swing(
    mut weapons: Query<(Entity, &mut MeleeWeapon, &Place)>,
    (places, owners): (Query<&Place>, Owners),
    world: HitQuery,
    time: Res<Time>,
    mut log: Log,
    mut events: Local<Vec<MeleeEvent<ColliderRef, Entity>>>,
    mut messages: MessageWriter<MeleeMessage>,
) {
    struct Swinger {
        weapon: Entity,
        wielder: Entity,
        mask: u32,
        parries: bool,
    }

    let (mut swingers, mut swings) = (Vec::new(), Vec::new());
    for (entity, weapon, place) in &mut weapons {
        if !weapon.is_swinging() && !weapon.has_swept {
            continue;
        }
        let weapon = weapon.into_inner();
        weapon.has_swept = false;
        let Some(poses) = place.poses().filter(|_| weapon.is_swinging()) else { continue };
        let Some(wielder) = owners.of(entity, &mut log) else { continue };
        let carrier =
            places.get(wielder).ok().filter(|_| wielder != entity && place.before.is_some());
        if log
            .ok(entity, "cannot swing", weapon.follow(poses, carrier, place.before.is_none()))
            .is_some()
        {
            weapon.has_swept = true;
            swingers.push(Swinger {
                weapon: entity,
                wielder,
                mask: weapon.mask,
                parries: weapon.parries,
            });
            swings.push(&mut weapon.swing);
        }
    }

    let role = |swing: usize, collider: ColliderRef| {
        if !collider.is_open_to(swingers[swing].wielder, swingers[swing].mask) {
            Role::Ignored
        } else if world.substances.stops_blades(collider) {
            Role::Blocker
        } else {
            collider.owner.map_or(Role::Ignored, Role::Target)
        }
    };
    let parries = |one: usize, other: usize| {
        let (one, other) = (&swingers[one], &swingers[other]);
        one.parries && other.parries && one.wielder != other.wielder
    };
    let stepped =
        melee::step_all(&mut swings, &world, time.delta_secs(), role, parries, &mut events);
    log.ok(None, "no weapon swings", stepped);
    messages.write_batch(events.drain(..).map(|event| {
        let Swinger { weapon, wielder, .. } = swingers[event.swing];
        let (struck, parried_by) = match event.kind {
            melee::Outcome::Struck { owner, .. } => (Some(owner), None),
            melee::Outcome::Parried { by, .. } => (None, Some(swingers[by].weapon)),
            _ => (None, None),
        };
        MeleeMessage { weapon, wielder, struck, parried_by, event }
    }));
}
