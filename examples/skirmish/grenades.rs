//! Grenades: aimed by prediction, they bounce, slide, come to rest, ride the cart, and go off.

use crate::cart::Cart;
use crate::fighter::{CAPTAIN, INTRUDER, NAMES, Who};
use crate::ground::heading;
use crate::record::{Mark, Record};
use crate::world::{CARGO, Phase, SOLID, STEP, WALLS, World};
use hitsense::bullet::{
    BulletEvent, BulletPool, BulletSettings, Happening, Impact, Prediction, Response, Shot,
};
use hitsense::vision::{Blast, Caught};
use hitsense::{ColliderId, Ray, RayWorld, Result, Vec3};

/// Seconds.
const FUSE: f32 = 4.5;
const BLAST_RADIUS: f32 = 3.0;
const DAMAGE: f32 = 20.0;
const BOUNCE: Response = Response::Bounce { restitution: 0.3, friction: 0.7 };

pub struct Grenades {
    /// Each carries who threw it.
    pool: BulletPool<Who>,
    events: Vec<BulletEvent<ColliderId, Who>>,
    /// The phase in which the last one was thrown.
    thrown_in: Phase,
}

impl Grenades {
    pub fn new() -> Result<Self> {
        let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05);
        let pool = BulletPool::new(settings.capacity(2).life(FUSE))?;
        Ok(Self { pool, events: Vec::new(), thrown_in: Phase::Sneaking })
    }

    pub fn step(&mut self, world: &mut World, cart: &mut Cart, record: &mut Record) -> Result<()> {
        match std::mem::replace(&mut self.thrown_in, world.phase) {
            Phase::Sneaking if world.phase == Phase::Warning => {
                self.throw(world, INTRUDER, cart.ends[0], record)?;
            }
            Phase::Warning if world.phase == Phase::Shooting => {
                self.throw(world, CAPTAIN, world.intruder().feet, record)?;
            }
            _ => {}
        }
        let before = Vec::from_iter(self.pool.iter().map(|it| (it.id, it.position)));
        let solid = world.scene.view(WALLS | CARGO);
        // The cart rolls over a grenade that it pins. One that anything else crushes goes off.
        let respond = |impact: &Impact<_, _>| match impact.pinned_against {
            Some(_) if impact.hit.id == cart.id => Response::Pass,
            _ => BOUNCE,
        };
        self.pool.step(&solid, STEP, |_, _| true, respond, &mut self.events)?;
        for (id, from) in before {
            let to = self.pool.get(id).map_or(from, |grenade| grenade.position);
            record.line(Mark::Grenade, from, to);
        }

        for event in &self.events {
            let (time, name) = (world.time_at(event.fraction), NAMES[event.payload]);
            match event.kind {
                Happening::Impact { hit, .. } if hit.id == cart.id => cart.set_off(),
                Happening::CameToRest { position, .. } => {
                    let below = Ray::new(position, position - Vec3::Y * 0.1);
                    let on_cart = world.scene.any_hit(&below, &|id| id == cart.id);
                    let place = if on_cart { "on the cart" } else { "on the floor" };
                    record.say(time, format!("{name}'s grenade comes to rest {place}"));
                }
                Happening::Expired { position, .. } => {
                    record.say(time, format!("{name}'s grenade goes off"));
                    record.dot(Mark::Blast, position);
                    blast(world, position, time, record)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Throws whichever of a few arcs is predicted to end nearest to `target`.
    fn throw(&mut self, world: &World, who: Who, target: Vec3, record: &mut Record) -> Result<()> {
        let (hand, solid) = (world.fighters[who].chest(), world.scene.view(WALLS | CARGO));
        let mut best = None;
        for speed in (0..40_u8).map(|index| 0.5 + 0.2 * f32::from(index)) {
            let shot = Shot::new(hand, heading(hand, target) * speed + Vec3::Y * 2.5, who);
            let arc = Prediction::new(shot, 2.0).step(STEP);
            self.pool.predict(&solid, arc, |_, _| true, |_| BOUNCE, &mut self.events)?;
            let miss = match self.events.last().map(|event| event.kind) {
                Some(Happening::CameToRest { position, .. }) => position.distance(target),
                _ => f32::INFINITY,
            };
            best = best.filter(|&(least, _)| least <= miss).or(Some((miss, shot)));
        }
        record.say(world.time, format!("{} throws a grenade", NAMES[who]));
        best.map_or(Ok(()), |(_, shot)| self.pool.fire(shot).map(drop))
    }
}

fn blast(world: &mut World, center: Vec3, time: f32, record: &mut Record) -> Result<()> {
    let (solid, mut caught) = (world.scene.view(SOLID), Vec::new());
    Blast::new(BLAST_RADIUS)?.catch(&solid, center, |id| world.occluder(id), &mut caught)?;
    for Caught { who, distance, exposure, .. } in caught {
        record.say(
            time,
            format!(
                "{} is {distance:.1} m from it, and {:.0}% exposed",
                NAMES[who],
                exposure.share * 100.0
            ),
        );
        let damage = DAMAGE * exposure.share * (1.0 - distance / BLAST_RADIUS);
        world.hurt(who, damage as u32, time, record);
    }
    Ok(())
}
