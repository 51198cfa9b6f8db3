//! Grenades that bounce, slide, rest, stick and home, and the launcher that fires them.

use hitsense::bullet::{
    BulletPool, BulletSettings, Homing, Impact, Prediction, Response, Shot, WhenFull,
};
use hitsense::gun::{FireMode, Gun, GunAction, GunSettings, TriggerInput};
use hitsense::{Angle, ColliderId, Result, Vec3};

use super::Fight;
use super::weapons::note_bullets;

const STICKY: u32 = 0;
const MISSILE: u32 = 1;

/// A grenade's data is its kind.
#[derive(Clone)]
pub struct Grenades {
    pub launcher: Gun,
    pub pool: BulletPool<u32>,
}

impl Grenades {
    pub(super) fn new() -> Result<Self> {
        let launcher = GunSettings::default().mode(FireMode::Burst(2)).burst_pause(0.7);
        let pool = BulletSettings::default().gravity(Vec3::Y * -9.81).life(5.0).capacity(16);
        Ok(Self {
            launcher: Gun::new(launcher.spread_half_angle(Angle::degrees(80.0)))?,
            pool: BulletPool::new(pool.when_full(WhenFull::RecycleOldest))?,
        })
    }
}

fn respond(impact: &Impact<ColliderId, u32>) -> Response {
    match *impact.payload {
        STICKY => Response::Stick,
        _ => Response::Bounce { restitution: 0.2, friction: 0.7 },
    }
}

impl Fight {
    pub(super) fn lob(&mut self) -> Result<()> {
        let Self {
            grenades: Grenades { launcher, pool }, scene, fighters, props, dice, log, ..
        } = self;
        let (mut actions, mut events) = (Vec::new(), Vec::new());
        let tap = [TriggerInput::press(dice.unit() * 0.5), TriggerInput::release(0.8)];
        launcher.step_timed(&tap, self.seconds, &mut actions)?;
        for action in actions.iter().filter(|action| action.kind == GunAction::Fired) {
            let (from, kind) = (fighters[dice.below(12)].position + Vec3::Y, dice.below(5) as u32);
            for way in Vec::from_iter(launcher.pellets_in_plane(Vec3::X, Vec3::Y, || dice.unit())) {
                let shot = Shot::new(from, way * 2.0, kind).radius(kind as f32 * 0.02);
                let prediction = Prediction::new(shot, 0.8);
                pool.predict(scene, prediction, |_, _| true, respond, &mut events)?;
                log.note_each("prediction", events.iter().map(|it| (&it.kind, it.fraction)));
                let id = pool.fire(shot.at(action.fraction).gravity_scale(1.5))?.id;
                let homing = Homing::new(dice.place(), Angle::degrees(200.0));
                pool.set_homing(id, Some(homing).filter(|_| kind == MISSILE))?;
            }
        }
        // Props come and go, which wakes what has stuck to them.
        if dice.below(8) == 0 {
            let prop = scene.pose(props[dice.below(props.len())]).expect("it is in the scene");
            pool.fire(Shot::new(prop.translation + Vec3::Y, Vec3::Y * -60.0, STICKY))?;
        }
        let kicked = pool.iter().nth(dice.below(300)).map(|grenade| grenade.id);
        kicked.map_or(Ok(()), |id| pool.set_velocity(id, dice.point(3.0)))?;
        pool.step(scene, self.seconds, |_, _| true, respond, &mut events)?;
        note_bullets(log, &events);
        log.note_each("grenade", pool.iter());
        Ok(())
    }
}
