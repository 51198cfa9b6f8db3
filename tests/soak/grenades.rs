//! Grenades that come to rest, and bullets that ricochet without end. Some are fired in the past.
//!
//! No centre may get out of the hall, under the ground or into the level. One may overlap a body only if
//! that appeared around it, or is a hitbox that has met it, and may then pin or overtake it. One may be crushed
//! only where it touches two bodies.

use std::collections::BTreeSet;

use hitsense::bullet::{
    BulletId, BulletPool, BulletSettings, BulletState, Expiry, Happening, Impact, Response, Shot,
};
use hitsense::{ColliderId, Joined, JoinedId, RayWorld, Result, Vec3};
use oracle::{DVec3, TOLERANCE};

use crate::assets::HALL;
use crate::game::{GROUND, Game, LEVEL, MOVERS};
use crate::truth::Body;

const COUNT: usize = 60;
/// Both of the bodies that crush a projectile are within this many metres of it.
const PINCH: f64 = 2.0 * TOLERANCE;

/// A projectile's radius, and whether it keeps its speed.
type Round = (f32, bool);

pub struct Grenades {
    pub pool: BulletPool<Round>,
    /// Those that ended the last step overlapping a body.
    sunk: BTreeSet<BulletId>,
    /// Each with a hitbox that has met it and was still touching it as the last step ended. It may take several
    /// steps to overtake one.
    kicked: BTreeSet<(BulletId, ColliderId)>,
}

fn bounce(impact: &Impact<JoinedId<ColliderId, ColliderId>, Round>) -> Response {
    match impact.payload {
        (_, true) => Response::Bounce { restitution: 1.0, friction: 0.0 },
        (_, false) => Response::Bounce { restitution: 0.3, friction: 0.6 },
    }
}

impl Grenades {
    pub fn new() -> Result<Self> {
        let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).life(6.0).range(1e6);
        Ok(Self {
            pool: BulletPool::new(settings)?,
            sunk: BTreeSet::new(),
            kicked: BTreeSet::new(),
        })
    }

    pub fn step(&mut self, game: &mut Game) -> Result<()> {
        let (level, mut events) = (game.scene.view(LEVEL), Vec::new());
        let world = Joined(level, game.scene.view(MOVERS));
        // What lies on something can be touched with no impact.
        let lying = self.pool.iter().filter(|bullet| bullet.state != BulletState::Flying);
        let lying = lying.map(|bullet| bullet.id).collect();
        self.pool.step(&world, game.seconds(), |_, _| true, bounce, &mut events)?;

        for event in events {
            match event.kind {
                Happening::Impact { hit, hitbox, .. } => {
                    let (JoinedId::First(id) | JoinedId::Second(id)) = hit.id;
                    self.kicked.extend(event.bullet.zip(hitbox.map(|_| id)));
                    let (point, body) = (game.in_hall(hit.point), &game.bodies[&id]);
                    let gap = body.distance(event.fraction.into(), [point; 2], 2.0 * TOLERANCE);
                    assert!(
                        gap <= TOLERANCE,
                        "{event:?} is off its surface, in {:?}",
                        game.now.times
                    );

                    game.tally.add("bounces", 1);
                }
                Happening::CameToRest { .. } => game.tally.add("rests", 1),
                Happening::Expired { reason: Expiry::Crushed, position, .. } => {
                    let (place, reach) =
                        (game.in_hall(position), f64::from(event.payload.0) + PINCH);
                    let touches = |body: &&Body| {
                        body.distance(event.fraction.into(), [place; 2], reach) < reach
                    };
                    let near = Vec::from_iter(game.bodies.iter().filter(|(_, body)| touches(body)));
                    let is_hard = |id| game.scene.hitbox(id).is_none();
                    let hard = near.iter().filter(|(id, _)| is_hard(**id)).count();
                    // One that was put in a crevice may be pinned by a single body.
                    let least = if self.sunk.contains(&event.bullet.unwrap()) { 1 } else { 2 };
                    assert!(hard >= least, "{event:?} at {place} is not pinned");
                    assert!(is_indoors(game, place), "{event:?} has escaped to {place}");
                    game.tally.add("projectiles crushed", 1);
                }
                Happening::Expired { reason, .. } => assert_eq!(reason, Expiry::Life),
                _ => {}
            }
        }
        self.check(game, &lying);
        while self.pool.len() < COUNT {
            self.throw(game)?;
        }
        Ok(())
    }

    /// Most are thrown from under the roof, and many of those over a lift. The slowest start under the other lift.
    fn throw(&mut self, game: &mut Game) -> Result<()> {
        let random = &mut game.random;
        let round = ([0.0, 0.05][random.below(2)], random.chance(0.6));
        let speed = if round.1 { random.range(300.0, 2000.0) } else { random.scale(0.5, 20.0) };
        let is_in_level = |place: Vec3| {
            let is_in = |body: &Body| body.distance(1.0, [place.into(); 2], 0.06) < 0.06;
            game.bodies.values().any(|body| body.is_fixed && is_in(body))
        };
        // A user's level may fill all the room under the lift, or all that under the roof.
        let mut places = (0..1000).map(|tries| match random.chance(0.5) {
            _ if tries >= 100 => random.point(15.0).with_y(random.range(GROUND + 0.4, 4.9)),
            _ if speed < 2.0 => (random.point(1.0) - 8.0).with_y(GROUND + 0.4),
            true => (random.point(1.5) + 8.0).with_y(4.9),
            false => random.point(15.0).with_y(4.9),
        });
        let place = places.find(|&place| !is_in_level(place)).expect("the level fills the hall");
        let shot = Shot::new(game.site + place, random.unit_vector() * speed, round);
        let id = self.pool.fire(shot.radius(round.0))?.id;
        if random.chance(0.3) {
            let (from, to) =
                (game.past[random.below(game.past.len())].times.start, game.now.times.end);
            let world = Joined(game.scene.view(LEVEL), game.history.during(from..to)?);
            let seconds = (to - from) as f32;
            self.pool.catch_up(id, &world, seconds, |_, _| true, bounce, &mut Vec::new())?;
            game.tally.add("late shots", 1);
        }
        // Something may have appeared there.
        self.sunk.insert(id);
        Ok(())
    }

    fn check(&mut self, game: &mut Game, lying: &BTreeSet<BulletId>) {
        let were_sunk = std::mem::take(&mut self.sunk);
        let were_kicked = std::mem::take(&mut self.kicked);
        for bullet in self.pool.iter() {
            let (place, radius) = (game.in_hall(bullet.position), f64::from(bullet.payload.0));
            let story = || format!("{bullet:?} at {place} in {:?}", game.now.times);
            let is_in =
                |body: &Body, reach: f64| body.distance(1.0, [place; 2], reach + 1.0) < reach;
            let has_met = |id: ColliderId| {
                game.scene.hitbox(id).is_some()
                    && (lying.contains(&bullet.id) || were_kicked.contains(&(bullet.id, id)))
            };
            assert!(is_indoors(game, place), "escaped: {}", story());
            for (id, body) in game.bodies.iter().filter(|(_, body)| is_in(body, radius - TOLERANCE))
            {
                assert!(
                    !(body.is_fixed && is_in(body, -TOLERANCE)),
                    "in the level's {id:?}: {}",
                    story()
                );
                let is_excused = body.is_new || has_met(*id) || were_sunk.contains(&bullet.id);
                assert!(is_excused, "in {id:?}: {}", story());
                self.sunk.insert(bullet.id);
            }
            for (&id, body) in &game.bodies {
                if has_met(id) && is_in(body, radius + TOLERANCE) {
                    self.kicked.insert((bullet.id, id));
                }
            }
            // One that began in a body has not come out until it is clear of it.
            if were_sunk.contains(&bullet.id)
                && game.bodies.values().any(|body| is_in(body, radius))
            {
                self.sunk.insert(bullet.id);
            }
        }
        game.tally.add("steps of projectiles that are buried", self.sunk.len());
    }
}

/// Whether a point is in the hall and over the ground, to within the accuracy.
fn is_indoors(game: &Game, point: DVec3) -> bool {
    let (ground, over) = (&game.now.bodies[1].1.asset.model, point - DVec3::Y * f64::from(GROUND));
    point.abs().cmple(HALL.as_dvec3() + TOLERANCE).all()
        && ground.crossings(over + DVec3::Y * TOLERANCE, over.with_y(20.0)).is_empty()
}
