//! The fight's blades, guns and bullets.

use hitsense::bullet::{
    BulletEvent, BulletPool, BulletSettings, Decal, Drag, Happening, Listener, Material, Response,
    Ring, Shot, WhenFull,
};
use hitsense::gun::{self, FireMode, Gun, GunAction, GunSettings};
use hitsense::melee::{self, Grip, Outcome, PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::parry3d::shape::Capsule;
use hitsense::{Angle, ColliderId, Joined, JoinedId, Pose, RaysOnly, Result, Scene, Vec3};

use super::arena::{LEVEL, PROPS};
use super::{Fight, Log, Thing};

const SWORDS: usize = 10;
/// The swings before this one are exact, and the rest are traced.
const EXACT: usize = 8;

#[derive(Clone)]
pub struct Blades {
    pub swings: Vec<Swing<u32>>,
    pub claws: PointTracker<u32>,
}

impl Blades {
    pub fn new() -> Result<Self> {
        let plain = SwingSettings::default().gap(0.2);
        let haft = Capsule::new(Vec3::ZERO, Vec3::X * 1.1, 0.02);
        let edge = Capsule::new(Vec3::new(0.8, 0.15, 0.0), Vec3::new(1.1, 0.15, 0.0), 0.01);
        let swing = |who| match who % 3 {
            0 => Swing::new(Weapon::new([haft, edge])?, plain.clone().max_owners(Some(2))),
            1 => Swing::new(Weapon::new([haft])?, plain.clone().repeat_after(Some(0.07))),
            _ => Swing::new(Weapon::two_point(0.01)?, plain.clone()),
        };
        let swings = (0..SWORDS).map(swing).collect::<Result<_>>()?;
        Ok(Self { swings, claws: PointTracker::new(plain.repeat_after(Some(0.15)))? })
    }
}

/// Each gun fires into the pool with its index. A bullet's data is its shooter.
#[derive(Clone)]
pub struct Guns {
    pub guns: Vec<Gun>,
    pub pools: Vec<BulletPool<u32>>,
    pub holes: Ring<Decal<ColliderId>>,
}

const SPEEDS: [f32; 3] = [700.0, 12.0, 90.0];

impl Guns {
    pub fn new() -> Result<Self> {
        let gun = GunSettings::default().magazine(9).reload_seconds(0.4).rounds_per_minute(777.0);
        let guns = [
            gun.clone().mode(FireMode::Burst(3)).spare(Some(100)),
            gun.clone().mode(FireMode::Single),
            gun.pellets(9).spread_half_angle(Angle::degrees(12.0)),
        ];
        let pool = BulletSettings::default()
            .gravity(Vec3::Y * -9.81)
            .when_full(WhenFull::RecycleOldest)
            .life(1.5);
        let pools = [
            pool.clone().drag(Drag::G7 { coefficient: 0.2 }).wind(Vec3::X * 8.0).tracers(true),
            pool.clone().radius(0.06).capacity(5),
            pool.drag(Drag::Quadratic(0.02)).capacity(40).range(30.0),
        ];
        Ok(Self {
            guns: guns.into_iter().map(Gun::new).collect::<Result<_>>()?,
            pools: pools.into_iter().map(BulletPool::new).collect::<Result<_>>()?,
            holes: Ring::new(6)?,
        })
    }
}

fn role(scene: &Scene<Thing>, wielder: usize, id: ColliderId) -> Role<u32> {
    match scene.data(id) {
        Some(&Thing::Fighter(who)) if who == wielder => Role::Ignored,
        Some(&Thing::Fighter(who)) => Role::Target(who as u32),
        Some(&Thing::Prop(kind)) if kind % 2 == 0 => Role::Target(100 + kind as u32),
        _ => Role::Blocker,
    }
}

fn response(scene: &Scene<Thing>, id: ColliderId) -> Response {
    let wood = Material::default().loss_per_metre(150.0).sheet_loss(Some(4.0));
    match scene.data(id) {
        Some(Thing::Prop(kind)) if kind % 3 == 0 => Response::Pass,
        Some(Thing::Prop(_) | Thing::Fighter(_)) => Response::Pierce(wood),
        Some(Thing::Ground) => Response::Bounce { restitution: 0.6, friction: 0.1 },
        _ => Response::Stop,
    }
}

pub fn note_bullets<Id: std::fmt::Debug>(log: &mut Log, events: &[BulletEvent<Id, u32>]) {
    for event in events {
        let kind = match &event.kind {
            Happening::Impact { response: Response::Bounce { .. }, .. } => "ricochet",
            Happening::Impact { response: Response::Stick, .. } => "stick",
            Happening::Impact { hitbox: Some(_), .. } => "wound",
            Happening::Impact { .. } => "impact",
            Happening::BeganSliding { .. } => "slide",
            Happening::CameToRest { .. } => "rest",
            Happening::Woke { .. } => "waking",
            Happening::Exit { .. } => "exit",
            Happening::FlewBy { .. } => "fly-by",
            Happening::Flew { .. } => "tracer",
            _ => "expiry",
        };
        log.note(kind, (&event.kind, event.fraction, event.bullet, event.payload));
    }
}

impl Fight {
    pub(super) fn swing(&mut self) -> Result<()> {
        let Self { blades: Blades { swings, claws }, scene, fighters, dice, log, .. } = self;
        for (who, swing) in swings.iter_mut().enumerate() {
            let (shoulder, forward) = (fighters[who].position, fighters[who].forward);
            let hand = Pose::from_parts(shoulder + forward * 0.4 + dice.point(0.2), dice.turn());
            let tip = hand.translation + forward + dice.point(0.6);
            let grip = match who % 3 {
                0 => Grip::from(hand),
                1 => Grip::from(hand).about(shoulder),
                _ => Grip::two_point(hand.translation, tip),
            };
            match dice.below(12) {
                0 => swing.end(),
                1 => swing.teleport(grip)?,
                2..6 if !swing.is_active() => swing.begin(grip)?,
                _ => swing.move_to(grip)?,
            }
        }
        let points = [(); 3].map(|()| fighters[SWORDS].position + dice.point(1.2).with_y(0.0));
        if claws.is_active() { claws.move_to(&points) } else { claws.begin(&points) }?;

        let (exact, traced) = swings.split_at_mut(EXACT);
        let mut events = [Vec::new(), Vec::new(), Vec::new()];
        let roles = |first: usize| {
            let scene = &*scene;
            move |index: usize, id| role(scene, first + index, id)
        };
        let seconds = self.seconds;
        melee::step_all(exact, scene, seconds, roles(0), |_, _| true, &mut events[0])?;
        melee::step_all(
            traced,
            &RaysOnly(&*scene),
            seconds,
            roles(EXACT),
            |_, _| true,
            &mut events[1],
        )?;
        claws.step(scene, seconds, |id| role(scene, SWORDS, id), &mut events[2])?;
        for (strike, events) in ["strike", "traced strike", "scratch"].into_iter().zip(events) {
            for event in events {
                let kind = match event.kind {
                    Outcome::Struck { .. } => strike,
                    Outcome::Blocked { .. } => "block",
                    _ => "parry",
                };
                let place = (event.point, event.normal, event.collider_part, event.along);
                log.note(kind, (event.kind, event.swing, event.fraction, place, event.velocity));
            }
        }
        let recoils = swings.iter().filter_map(Swing::stopped_at);
        log.note_each("recoil", recoils.map(|pose| (pose.translation, pose.rotation)));
        Ok(())
    }

    pub(super) fn shoot(&mut self) -> Result<()> {
        let Self { guns: Guns { guns, pools, .. }, scene, fighters, dice, log, .. } = self;
        let mut events = Vec::new();
        for (who, (gun, pool)) in guns.iter_mut().zip(&mut *pools).enumerate() {
            if dice.below(100) == 0 {
                log.note("reload", gun.reload());
            }
            gun.step(dice.below(4) > 0, self.seconds, &mut events)?;
            log.note_each("gun", events.iter().map(|event| (event.kind, event.fraction)));
            let (eye, body) = (fighters[who].position, fighters[who].body);
            let aim = (fighters[4 + dice.below(8)].position - eye).normalize_or(Vec3::X);
            for event in events.iter().filter(|event| event.kind == GunAction::Fired) {
                let muzzle = gun::check_muzzle(scene, eye, eye + aim * 0.7, |id| id != body)?;
                for way in gun.pellets(aim, || dice.unit()) {
                    let shot = Shot::new(muzzle.origin, way * SPEEDS[who], who as u32);
                    log.note("shot", pool.fire(shot.at(event.fraction))?);
                }
            }
        }

        // A shot at where the bodies were a moment ago, among today's walls.
        let oldest = *self.history.window().expect("this step is recorded").start();
        let past = self.history.at(oldest.max(self.clock - 0.08))?;
        let (world, mut events) = (Joined(scene.view(LEVEL | PROPS), past), Vec::new());
        let (from, target) = (dice.place(), fighters[dice.below(fighters.len())].position);
        let respond = |(JoinedId::First(id) | JoinedId::Second(id))| response(scene, id);
        let shot = Shot::new(from, (target - from) * 60.0, 0);
        pools[0].hitscan(&world, shot, |_, _| true, |at| respond(at.hit.id), &mut events)?;
        note_bullets(log, &events);
        Ok(())
    }

    pub(super) fn fly(&mut self) -> Result<()> {
        let Self { guns: Guns { pools, holes, .. }, scene, fighters, log, .. } = self;
        let ears = [5, 8].map(|who| Listener::new(fighters[who].position, 2.0));
        let keep = |&shooter: &u32, id| id != fighters[shooter as usize].body;
        let (mut events, seconds) = (Vec::new(), self.seconds);
        for (index, pool) in pools.iter_mut().enumerate() {
            pool.set_listeners(&ears)?;
            if index == 2 {
                pool.step(
                    &RaysOnly(&*scene),
                    seconds,
                    keep,
                    |at| response(scene, at.hit.id),
                    &mut events,
                )
            } else {
                pool.step(scene, seconds, keep, |at| response(scene, at.hit.id), &mut events)
            }?;
            note_bullets(log, &events);
            log.note_each("flight", pool.iter());
            for event in &events {
                if let Happening::Impact { .. } = &event.kind
                    && let Some(hole) = Decal::new(scene, event)
                {
                    holes.push(hole);
                }
            }
        }
        log.note_each("hole", holes.iter().filter_map(|hole| hole.placement(scene)));
        Ok(())
    }
}
