//! Sweeps weapons along their entities' motion.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::melee::{self, Grip, MeleeEvent, Outcome, Reaction, Role, Swing};
use hitsense::{Pose, ShapeWorld};

use crate::animation::Animations;
use crate::chest::Chests;
use crate::clock::Clock;
use crate::collider_ref::ColliderRef;
use crate::colliders::{HITBOXES, WALLS};
use crate::lag::Lag;
use crate::log::Log;
use crate::melee_weapon::MeleeWeapon;
use crate::owner::Owners;
use crate::place::Place;
use crate::placement::split;
use crate::query::HitQuery;
use crate::rigs::OnBone;
use crate::watching::carrier;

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
    /// The other weapon, if it touched one and the game had it go on.
    pub clashed_with: Option<Entity>,
    /// What it touched, where and when.
    pub event: MeleeEvent<ColliderRef, Entity>,
}

/// The game's decision at a contact, which is told the usual one.
pub(crate) type Decide<'a> = dyn FnMut(&MeleeMessage, Reaction) -> Reaction + 'a;

/// A weapon that is swept in this step.
struct Swinger {
    weapon: Entity,
    wielder: Entity,
    mask: u32,
    parries: bool,
    scrapes: bool,
    /// The past whose hitboxes it meets, or 0 for the present.
    past: u32,
}

/// All that the swings of a step read.
#[derive(SystemParam)]
pub(crate) struct Surroundings<'w, 's> {
    world: HitQuery<'w, 's>,
    places: Query<'w, 's, &'static Place>,
    lags: Query<'w, 's, &'static Lag>,
    animations: Animations<'w, 's>,
    chests: Chests<'w, 's>,
    owners: Owners<'w, 's>,
    clock: Res<'w, Clock>,
}

impl Surroundings<'_, '_> {
    /// Sets a weapon's way through the step, and says whether it has one.
    fn follow(
        &self,
        weapon: &mut MeleeWeapon,
        (entity, wielder): (Entity, Entity),
        log: &mut Log,
    ) -> hitsense::Result<bool> {
        let body = self.places.get(wielder).ok().filter(|_| wielder != entity);
        let chest = body.and_then(|body| self.chests.of(weapon, (entity, wielder), body));
        let grip = |(fraction, pose): (f32, Pose)| match chest {
            Some([from, to]) => (fraction, Grip::from(pose).wielder(from.lerp(to, fraction))),
            None => (fraction, pose.into()),
        };
        let path_of = |entity| {
            self.animations.path(entity, self.places.get(entity).ok()?, body, self.clock.fixed)
        };
        let stretch = self.places.get(entity).ok().and_then(|place| split(place.now.as_ref()?));
        let (Some(path), Some((_, stretch))) = (path_of(entity), stretch) else { return Ok(false) };
        weapon.set_stretch(stretch)?;
        if std::mem::take(&mut weapon.is_beginning) {
            weapon.swing.begin(grip(path[0]).1)?;
        }
        weapon.swing.move_through(path.into_iter().map(grip))?;
        for &(part, joint) in &weapon.joints {
            match path_of(joint) {
                Some(path) => weapon.swing.move_part(part, path.into_iter().map(grip))?,
                None => log.once(
                    entity,
                    "has a part that is not moved",
                    format_args!("its joint {joint} has no place"),
                ),
            }
        }
        Ok(true)
    }

    fn describe(
        &self,
        swingers: &[Swinger],
        mut event: MeleeEvent<ColliderRef, Entity>,
    ) -> MeleeMessage {
        let Swinger { weapon, wielder, .. } = swingers[event.swing];
        let (mut struck, mut parried_by, mut clashed_with, mut touched) = (None, None, None, None);
        match event.kind {
            Outcome::Struck { owner, collider } => {
                (struck, touched) = (Some(owner), Some(collider))
            }
            Outcome::Blocked { collider } | Outcome::Scraped { collider, .. } => {
                touched = Some(collider)
            }
            Outcome::Parried { by, .. } => parried_by = Some(swingers[by].weapon),
            Outcome::Clashed { with, .. } => clashed_with = Some(swingers[with].weapon),
            _ => {}
        }
        // A static body and a hitbox of the past have no share in the motion that this step has seen.
        let touched = touched.filter(|it| it.own.is_some() && it.past == 0).map(|it| it.entity);
        let error = |entity: Option<Entity>| {
            let place = entity.and_then(|entity| carrier(entity, &self.owners, &self.places));
            place.map_or(Vec3::ZERO, |place| place.velocity_error(event.point, self.clock.fixed))
        };
        event.velocity += error(touched.or(parried_by).or(clashed_with)) - error(Some(weapon));
        MeleeMessage { weapon, wielder, struck, parried_by, clashed_with, event }
    }

    fn step(
        &self,
        world: &impl ShapeWorld<Id = ColliderRef>,
        (swingers, swings): (&[Swinger], &mut [&mut Swing<Entity>]),
        decide: &mut Decide,
        events: &mut Vec<MeleeEvent<ColliderRef, Entity>>,
    ) -> hitsense::Result<()> {
        let role = |swing: usize, collider: ColliderRef| {
            let Swinger { wielder, mask, past, .. } = swingers[swing];
            let is_recorded = collider.owner.is_some() && collider.own.is_some();
            if !collider.is_open_to(wielder, mask) || (is_recorded && collider.past != past) {
                Role::Ignored
            } else if self.world.substances.stops_blades(collider) {
                Role::Blocker
            } else {
                collider.owner.map_or(Role::Ignored, Role::Target)
            }
        };
        let react = |event: &MeleeEvent<ColliderRef, Entity>| {
            let own = &swingers[event.swing];
            let usual = match event.kind {
                Outcome::Parried { by, .. } => {
                    let other = &swingers[by];
                    if !(own.parries && other.parries && own.wielder != other.wielder) {
                        return Reaction::Ignore;
                    }
                    Reaction::Stop
                }
                Outcome::Blocked { collider, .. } if !own.scrapes || collider.owner.is_some() => {
                    Reaction::Stop
                }
                _ => Reaction::GoOn,
            };
            decide(&self.describe(swingers, *event), usual)
        };
        // Animations keep to the fixed clock, so a blow has the speed that is seen, whatever the physics engine's.
        melee::step_all_with(swings, world, self.clock.fixed, role, react, events)
    }
}

#[derive(SystemParam)]
pub(crate) struct Melee<'w, 's> {
    weapons: Query<'w, 's, (Entity, &'static mut MeleeWeapon, Has<OnBone>)>,
    around: Surroundings<'w, 's>,
    log: Log<'w, 's>,
    events: Local<'s, Vec<MeleeEvent<ColliderRef, Entity>>>,
    messages: MessageWriter<'w, MeleeMessage>,
}

impl Melee<'_, '_> {
    pub fn step(&mut self, decide: &mut Decide) {
        let Self { weapons, around, log, events, messages } = self;
        let (mut swept, mut pasts) = (Vec::new(), Vec::new());
        for (entity, mut weapon, is_loose) in weapons.iter_mut() {
            let window = match weapon.windows.is_empty() || is_loose {
                true => None,
                false => around.animations.keep_windows(entity, &mut weapon, log),
            };
            if !weapon.is_due() && !weapon.has_swept {
                continue;
            }
            let weapon = weapon.into_inner();
            let wielder = weapon.is_due().then(|| around.owners.of(entity, log)).flatten();
            weapon.has_swept = wielder.is_some_and(|wielder| {
                let followed = around.follow(weapon, (entity, wielder), log).and_then(|has_way| {
                    weapon.swing.strike_during(window.unwrap_or(0.0..1.0)).map(|()| has_way)
                });
                log.ok(entity, "cannot swing", followed) == Some(true)
            });
            let Some(wielder) = wielder.filter(|_| weapon.has_swept) else {
                if weapon.is_ending {
                    weapon.cancel();
                }
                continue;
            };
            let past =
                around.lags.get(wielder).ok().and_then(|lag| around.world.history.step_seen(lag.0));
            pasts.extend(past);
            let MeleeWeapon { mask, parries, scrapes, .. } = *weapon;
            let past = past.map_or(0, |_| pasts.len() as u32);
            swept.push((Swinger { weapon: entity, wielder, mask, parries, scrapes, past }, weapon));
        }
        if swept.is_empty() {
            return;
        }

        // A query's order depends on the entities' past, which a rollback does not restore.
        swept.sort_unstable_by_key(|(swinger, _)| swinger.weapon.index_u32());
        let (swingers, mut weapons): (Vec<_>, Vec<_>) = swept.into_iter().unzip();
        let mut swings = Vec::from_iter(weapons.iter_mut().map(|weapon| &mut weapon.swing));
        let all = (&swingers[..], &mut swings[..]);
        let stepped = if pasts.is_empty() {
            around.step(&around.world, all, decide, events)
        } else {
            let world = around.world.with_pasts(WALLS | HITBOXES, pasts);
            around.step(&world, all, decide, events)
        };
        log.ok(None, "no weapon swings", stepped);
        weapons.into_iter().filter(|weapon| weapon.is_ending).for_each(MeleeWeapon::cancel);
        messages.write_batch(events.drain(..).map(|event| around.describe(&swingers, event)));
    }
}

/// A joint is followed as a weapon is.
pub(crate) fn place_joints(
    weapons: Query<&MeleeWeapon, Changed<MeleeWeapon>>,
    unplaced: Query<(), Without<Place>>,
    mut commands: Commands,
) {
    let joints = weapons.iter().flat_map(|weapon| &weapon.joints);
    for &(_, joint) in joints.filter(|(_, joint)| unplaced.contains(*joint)) {
        commands.entity(joint).try_insert(Place::default());
    }
}
