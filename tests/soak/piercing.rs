//! Rounds that pierce the lifts and the doors as those move. The slow ones are inside for several steps.

use std::collections::BTreeMap;

use hitsense::bullet::{
    BulletEvent, BulletId, BulletPool, BulletSettings, BulletState, Expiry, Happening, Material,
    Response, Shot,
};
use hitsense::{ColliderId, Hit, Result, Vec3};
use oracle::{DVec3, Sweep, TOLERANCE, Verdict};

use crate::game::Game;
use crate::truth::Body;

const COUNT: usize = 8;
/// Metres a second that are lost in each metre.
const LOSS: f32 = 0.5;

/// Metres from a surface, measured square to it, at which a round may count as crossing it.
const AT_SURFACE: f64 = 2e-4;

pub struct Piercers {
    /// Each round meets only the wall that it names.
    pub pool: BulletPool<ColliderId>,
    inside: BTreeMap<BulletId, Passage>,
}

/// A round's way through its wall so far.
#[derive(Debug, PartialEq)]
struct Passage {
    /// Where it last was in the hall, and at what fraction of this step.
    last: (DVec3, f64),
    length: f64,
    /// How far along the path its entry may be from where it was counted.
    slack: f64,
}

impl Passage {
    /// Follows it to `place`. Its path is curved in the frame of a wall that turns, so it is measured in pieces.
    fn extend(&mut self, wall: &Body, place: DVec3, fraction: f64) {
        const PIECES: u8 = 32;
        let (from, start) = std::mem::replace(&mut self.last, (place, fraction));
        let local = |piece: u8| {
            let share = f64::from(piece) / f64::from(PIECES);
            wall.motion.at(start + (fraction - start) * share).to_local(from.lerp(place, share))
        };
        self.length +=
            (0..PIECES).map(|piece| local(piece).distance(local(piece + 1))).sum::<f64>();
    }
}

impl Piercers {
    pub fn new() -> Result<Self> {
        let pool = BulletPool::new(BulletSettings::default().range(12.0).life(2.0))?;
        Ok(Self { pool, inside: BTreeMap::new() })
    }

    pub fn step(&mut self, game: &mut Game) -> Result<()> {
        while self.pool.len() < COUNT {
            let (wall, way) = (game.any_moving_wall(), game.random.unit_vector());
            let from = game.in_scene(game.bodies[&wall].motion.at(0.0).translation) - way * 3.5;
            self.pool.fire(Shot::new(from, way * game.random.scale(10.0, 900.0), wall))?;
        }
        let flying = self.pool.iter().filter(|round| round.state == BulletState::Flying);
        let flights =
            Vec::from_iter(flying.map(|it| (it.id, *it.payload, it.position, it.velocity)));
        let wood = Material::default().max_thickness(20.0).loss_per_metre(LOSS);
        let (keep, mut events) = (|&wall: &ColliderId, id| id == wall, Vec::new());
        self.pool.step(
            &game.scene,
            game.seconds(),
            keep,
            |_| Response::Pierce(wood),
            &mut events,
        )?;

        for (id, wall, from, velocity) in flights {
            let (body, from) = (&game.bodies[&wall], game.in_hall(from));
            let to = from + (velocity * game.seconds()).as_dvec3();
            let first = events.iter().find(|event| event.bullet == Some(id));
            let (path, claim) = (
                Sweep::ray(from, to, 0.0, &body.asset.model, body.motion),
                first.map(|event| f64::from(event.fraction)),
            );
            // A round that has just come out starts on the surface.
            if body.distance(0.0, [from; 2], 1.0) > TOLERANCE {
                assert_eq!(path.judge_before(claim, TOLERANCE), Verdict::Sound, "{first:?}");
            }
        }
        events.iter().for_each(|event| self.check(game, event));
        for round in self.pool.iter() {
            let (body, place) = (&game.bodies[round.payload], game.in_hall(round.position));
            let is_piercing = round.state == BulletState::Piercing;
            let is_near = body.distance(1.0, [place; 2], 1.0).abs() <= TOLERANCE;
            assert!(is_near || is_piercing == body.encloses(place), "{round:?} is at {place}");
            if let Some(passage) = self.inside.get_mut(&round.id) {
                passage.extend(body, place, 1.0);
                passage.last.1 = 0.0;
            }
            game.tally.add("steps that end in a wall", is_piercing.into());
        }
        Ok(())
    }

    fn check(&mut self, game: &mut Game, event: &BulletEvent<ColliderId, ColliderId>) {
        let (id, body) = (event.bullet.unwrap(), &game.bodies[&event.payload]);
        let on_wall = |point| {
            let (point, fraction) = (game.in_hall(point), event.fraction.into());
            let gap = body.distance(fraction, [point; 2], 1.0);
            assert!(gap.abs() <= TOLERANCE, "{event:?} is {gap} off its surface");
            (point, fraction)
        };
        // At a glancing angle, a short way from the surface is a long way along the path.
        let slack = |hit: Hit<ColliderId>, velocity: Vec3| {
            let (point, fraction) = on_wall(hit.point);
            let local = body.motion.at(fraction).to_local(point);
            let [before, after] =
                [-1e-4, 1e-4].map(|by| body.motion.at(fraction + by).to_world(local));
            let way = (velocity * game.seconds()).as_dvec3() - (after - before) / 2e-4;
            AT_SURFACE / way.normalize().dot(hit.normal.as_dvec3()).abs().max(0.01)
        };
        match event.kind {
            Happening::Impact { hit, velocity, .. } => {
                let passage =
                    Passage { last: on_wall(hit.point), length: 0.0, slack: slack(hit, velocity) };
                assert_eq!(self.inside.insert(id, passage), None, "{event:?}");
            }
            Happening::Exit { hit, thickness, velocity, .. } => {
                let (mut passage, (place, fraction)) =
                    (self.inside.remove(&id).unwrap(), on_wall(hit.point));
                passage.extend(body, place, fraction);
                let error = (f64::from(thickness) - passage.length).abs();
                assert!(
                    error <= TOLERANCE + passage.slack + slack(hit, velocity),
                    "{event:?} after {passage:?}"
                );
                game.tally.add("moving walls pierced", 1);
            }
            Happening::Expired { reason, .. } => {
                assert!(matches!(reason, Expiry::Range | Expiry::Life), "{event:?}");
                self.inside.remove(&id);
            }
            _ => {}
        }
    }
}
