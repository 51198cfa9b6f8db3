//! Grenades that are thrown all over a real level, and then shoved by crates.
//!
//! Every grenade's path must be clear of the level from end to end. Once the crates stop, it must come to rest and stay
//! quiet, unless it has been crushed. A box around the level catches those that leave by a window or over a wall.

use std::collections::BTreeMap;

use hitsense::bullet::{
    BulletPool, BulletSettings, BulletState, Expiry, Happening, Response, Shot,
};
use hitsense::parry3d::shape::Ball;
use hitsense::{
    Aabb, Collider, ColliderId, Face, Hit, Joined, JoinedId, Pose, Ray, RayWorld, Result, Scene,
    ShapeWorld, SharedShape, Vec3,
};
use oracle::{Mesh, Random};
use support::scale::scaled;

const BATCH: usize = 100;
const STEP: f32 = 1.0 / 60.0;
/// A grenade that is still moving after this many steps never settles.
const MOST_STEPS: usize = 3600;

/// A place in the open, a metre over something.
fn place(level: &Scene, bounds: Aabb, random: &mut Random) -> Vec3 {
    loop {
        let from = bounds.center() + random.point(1.0) * bounds.half_extents();
        let floor = level.cast(&Ray::new(from, from.with_y(bounds.mins.y - 1.0)), &|_| true);
        let Some(floor) = floor.filter(|floor| floor.face != Face::Inside) else {
            continue;
        };
        let (place, mut near) = (floor.point + Vec3::Y, Vec::new());
        let room = Ball::new(0.3);
        level
            .overlaps(&Collider::new(&room, Pose::from_translation(place)), &|_| true, &mut near)
            .unwrap();
        if near.is_empty() {
            return place;
        }
    }
}

struct Yard<'a> {
    level: &'a Scene,
    /// Where each grenade's path has been checked up to.
    places: [Vec3; BATCH],
    /// Each crate has the number of the one grenade that it meets, and its velocity.
    crates: Scene<(usize, Vec3)>,
    pool: BulletPool<usize>,
    tally: &'a mut BTreeMap<&'static str, usize>,
}

impl Yard<'_> {
    /// Gives how many events the step had.
    fn step(&mut self, moves: bool) -> Result<usize> {
        self.crates.begin_step();
        let velocities = Vec::from_iter(self.crates.iter().map(|(id, data)| (id, data.1)));
        for (id, velocity) in velocities.into_iter().filter(|_| moves) {
            let pose = Pose::from_translation(velocity * STEP) * self.crates.pose(id).unwrap();
            self.crates.move_to(id, pose)?;
        }
        let (crates, mut events) = (&self.crates, Vec::new());
        let keep = |&own: &usize, id: JoinedId<ColliderId, ColliderId>| match id {
            JoinedId::First(_) => true,
            JoinedId::Second(id) => crates.data(id).is_some_and(|data| data.0 == own),
        };
        let bounce = Response::Bounce { restitution: 0.4, friction: 0.4 };
        self.pool.step(&Joined(self.level, crates), STEP, keep, |_| bounce, &mut events)?;
        let mut follow = |grenade: usize, to: Vec3| {
            let from = std::mem::replace(&mut self.places[grenade], to);
            let cast = |from, to| Some((self.level.cast(&Ray::new(from, to), &|_| true)?, to));
            // A thin grenade's flight ends on a surface, so the path from there is judged from its other end.
            let hit = match cast(from, to).filter(|_| from != to) {
                Some((hit, _)) if hit.face == Face::Inside => cast(to, from),
                hit => hit,
            };
            let is_touch = |(hit, end): (Hit<_>, Vec3)| (hit.point - end).dot(hit.normal) <= 1e-3;
            assert!(hit.is_none_or(is_touch), "from {from} to {to} it goes through {hit:?}");
        };
        for event in &events {
            match event.kind {
                Happening::Flew { from, to, .. } => {
                    [from, to].into_iter().for_each(|place| follow(event.payload, place));
                }
                Happening::Expired { reason, .. } => {
                    assert!(reason == Expiry::Crushed && !crates.is_empty(), "{event:?}");
                    *self.tally.entry("crushed").or_default() += 1;
                }
                _ => {}
            }
        }
        self.pool.iter().for_each(|it| follow(*it.payload, it.position));
        Ok(events.len())
    }

    fn settle(&mut self) -> Result<()> {
        for steps in 0.. {
            let Some(restless) = self.pool.iter().find(|it| it.state != BulletState::Resting)
            else {
                if (0..10).map(|_| self.step(false)).sum::<Result<usize>>()? == 0 {
                    break;
                }
                assert!(steps < MOST_STEPS, "a grenade at rest keeps waking");
                continue;
            };
            assert!(steps < MOST_STEPS, "{restless:?} never settles");
            self.step(false)?;
        }
        Ok(())
    }
}

#[test]
#[ignore = "it needs a level, in HITSENSE_LEVEL"]
fn every_throw_on_a_real_level_comes_to_rest_or_is_crushed() -> Result<()> {
    let path = std::env::var("HITSENSE_LEVEL").expect("HITSENSE_LEVEL");
    let mut level = crate::level_file::load(&path, false);
    let boxes = level.iter().filter_map(|(id, _)| level.collider(id)?.bounds());
    let bounds = Aabb::from_points(boxes.flat_map(|it| [it.mins, it.maxs]));
    let walls = Mesh::cuboid(bounds.half_extents() + 2.0).shape();
    level.insert(walls, Pose::from_translation(bounds.center()), ())?;
    let level = &level;
    let (random, tally) = (&mut Random::new(1), &mut BTreeMap::new());
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).life(999.0).tracers(true);
    let shape = SharedShape::cuboid(0.4, 0.4, 0.4);
    // Many places are on the roof of an indoor level, and a grenade that falls off it has shown little.
    while tally.get("at rest on the level").is_none_or(|&count| count < scaled(BATCH)) {
        let (pool, crates) = (BulletPool::new(settings.clone())?, Scene::new());
        let mut yard = Yard { level, places: [Vec3::ZERO; BATCH], crates, pool, tally };
        for index in 0..BATCH {
            let (from, velocity) =
                (place(level, bounds, random), random.unit_vector() * random.range(1.0, 20.0));
            yard.places[index] = from;
            yard.pool.fire(Shot::new(from, velocity, index).radius([0.0, 0.05][index % 2]))?;
        }
        yard.settle()?;
        for grenade in yard.pool.iter().filter(|it| it.payload % 4 < 2) {
            let way = random.unit_vector().with_y(0.0).normalize_or(Vec3::X);
            let pose =
                Pose::new(grenade.position - way + Vec3::Y * 0.3, Vec3::Y * random.range(0.0, 6.0));
            yard.crates.insert(
                shape.clone(),
                pose,
                (*grenade.payload, way * random.range(1.0, 4.0)),
            )?;
        }
        (0..60).try_for_each(|_| yard.step(true).map(drop))?;
        yard.settle()?;
        let outside = yard.pool.iter().filter(|it| it.position.y < bounds.mins.y - 1.0).count();
        assert!(outside < yard.pool.len(), "the level holds nothing");
        *yard.tally.entry("at rest on the level").or_default() += yard.pool.len() - outside;
        *yard.tally.entry("at rest outside it").or_default() += outside;
    }
    println!("{tally:?}");
    Ok(())
}
