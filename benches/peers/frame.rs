//! A whole frame: 10,000 bullets, 100 guards who watch 10 targets of 5 points, 50 swings and 1,000
//! moving hitboxes, on the props and the mesh together.
//!
//! The rapier side is what a game would plainly write. It does less: its bullets and blades meet
//! hitboxes only where they end the step, and its guards have no awareness.

use std::time::Duration;

use hitsense::bullet::{BulletEvent, Response};
use hitsense::melee::{self, MeleeEvent, Role, Swing};
use hitsense::parry3d::query::Ray as ParryRay;
use hitsense::vision::{
    BodyPoint, Crowd, CrowdSettings, FieldOfView, Observer, Occluder, Target, Vision,
    VisionSettings, Zone,
};
use hitsense::{Angle, ColliderId, Eye, Pose, Scene, Vec3};
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, QueryFilter};

use crate::common::levels::{self, Cut, Random, SIDE, STEP, Shapes};
use crate::common::timing::{Wanted, race, time};
use crate::common::work::sword;
use crate::rays::{PlainBullet, plain_bullets, plain_step, pool_of};
use crate::rivals;
use crate::swings::{cut_bounds, parry_cut};

const HITBOXES: usize = 1000;
const GUARDS: usize = 100;
const TARGETS: usize = 10;
const SWINGS: usize = 50;
const HALF_ANGLE: Angle = Angle::degrees(60.0);
const RANGE: f32 = 50.0;

/// The hitboxes come first, twelve to a fighter. The first fighters are the targets.
struct Battle {
    shapes: Shapes,
    bullets: Vec<PlainBullet>,
    eyes: Vec<Eye>,
    bodies: Vec<[BodyPoint; 5]>,
    cuts: Vec<Cut>,
}

/// What came of a frame.
#[derive(Debug, Default)]
struct Tally {
    impacts: usize,
    sightings: usize,
    strikes: usize,
}

fn fighter(index: usize) -> Option<usize> {
    (index < HITBOXES).then_some(index / 12)
}

impl Battle {
    fn new() -> Self {
        let mut random = Random::new(9);
        // The fight is in one part of the level, so that most guards have targets in range.
        let spot = |random: &mut Random| (random.place(60.0) + 170.0).with_y(2.0);
        let feet: Vec<Vec3> = (0..HITBOXES.div_ceil(12)).map(|_| spot(&mut random)).collect();
        let mut shapes: Shapes = feet
            .iter()
            .flat_map(|&feet| levels::hitboxes(feet, &mut random))
            .take(HITBOXES)
            .collect();
        shapes.extend(levels::props(SIDE).into_iter().chain(levels::mesh(SIDE)));
        let body = |feet: &Vec3| {
            [0.3, 0.7, 1.0, 1.3, 1.65].map(|height| BodyPoint::new(*feet + Vec3::Y * height, 1.0))
        };
        Self {
            shapes,
            bullets: plain_bullets(10_000),
            eyes: (0..GUARDS)
                .map(|_| Eye::new(spot(&mut random) + Vec3::Y * 1.7, random.heading(), Vec3::Y))
                .collect(),
            bodies: feet[..TARGETS].iter().map(body).collect(),
            cuts: feet[..SWINGS]
                .iter()
                .map(|&feet| Cut::at(feet, levels::WIDE, &mut random))
                .collect(),
        }
    }

    /// The hitboxes sway at a walking pace, a little each way on alternate frames.
    fn pose(&self, hitbox: usize, frame: usize) -> Pose {
        let sway = if frame.is_multiple_of(2) { 0.0 } else { 0.02 };
        self.shapes[hitbox].0 * Pose::new(Vec3::X * sway, Vec3::Z * sway)
    }
}

struct Ours {
    scene: Scene<u32>,
    ids: Vec<ColliderId>,
    vision: Vision,
    crowd: Crowd<usize>,
    swings: Vec<Swing<usize>>,
    bullet_events: Vec<BulletEvent<ColliderId, usize>>,
    melee_events: Vec<MeleeEvent<ColliderId, usize>>,
    frame: usize,
}

impl Ours {
    fn new(battle: &Battle) -> Self {
        let scene = levels::scene_of(&battle.shapes);
        let zone = Zone::Gradual {
            field: FieldOfView::Cone { half_angle: HALF_ANGLE, range: RANGE },
            rate: 1.0,
        };
        Self {
            ids: scene.iter().map(|(id, _)| id).collect(),
            scene,
            vision: Vision::new(
                VisionSettings::default().zones(vec![zone]).threshold(0.1).keep_range_factor(1.0),
            )
            .unwrap(),
            crowd: Crowd::new(CrowdSettings::default()).unwrap(),
            swings: vec![sword(); SWINGS],
            bullet_events: Vec::new(),
            melee_events: Vec::new(),
            frame: 0,
        }
    }

    fn step(&mut self, battle: &Battle, tally: &mut Tally) -> Duration {
        let mut pool = pool_of(&battle.bullets);
        self.frame += 1;
        let elapsed = time(|| {
            self.scene.begin_step();
            (0..HITBOXES).for_each(|index| {
                self.scene.move_to(self.ids[index], battle.pose(index, self.frame)).unwrap()
            });
            let scene = &self.scene;
            let owner = |id| fighter(*scene.data(id)? as usize);

            pool.step(
                scene,
                STEP,
                |&shooter, id| owner(id) != Some(shooter),
                |_| Response::Stop,
                &mut self.bullet_events,
            )
            .unwrap();

            let guards: Vec<_> = battle
                .eyes
                .iter()
                .zip(HITBOXES..)
                .map(|(&eye, who)| Observer::new(who, eye, &self.vision))
                .collect();
            let targets: Vec<_> =
                battle.bodies.iter().zip(0..).map(|(body, who)| Target::new(who, body)).collect();
            let occluder = |id| owner(id).map_or(Occluder::Opaque, Occluder::Body);
            self.crowd.step(scene, &guards, &targets, STEP, occluder, &mut Vec::new()).unwrap();

            for (swing, cut) in self.swings.iter_mut().zip(&battle.cuts) {
                swing.begin(cut.start).and(swing.move_to(cut.end())).unwrap();
            }
            let role = |_, id| owner(id).map_or(Role::Ignored, Role::Target);
            melee::step_all(
                &mut self.swings,
                scene,
                STEP,
                role,
                |_, _| false,
                &mut self.melee_events,
            )
            .unwrap();
        });
        let sightings = (HITBOXES..HITBOXES + GUARDS)
            .flat_map(|guard| self.crowd.targets_of(guard))
            .filter(|(_, sight, _)| sight.seen)
            .count();
        *tally = Tally {
            impacts: self.bullet_events.len(),
            sightings,
            strikes: self.melee_events.len(),
        };
        elapsed
    }
}

struct Theirs {
    world: PhysicsWorld,
    handles: Vec<ColliderHandle>,
    impacts: Vec<(usize, Vec3, Vec3)>,
    frame: usize,
}

impl Theirs {
    fn new(battle: &Battle) -> Self {
        let world = rivals::rapier(&battle.shapes);
        Self {
            handles: world.colliders.iter().map(|(handle, _)| handle).collect(),
            world,
            impacts: Vec::new(),
            frame: 0,
        }
    }

    fn step(&mut self, battle: &Battle, tally: &mut Tally) -> Duration {
        let mut bullets = battle.bullets.clone();
        self.frame += 1;
        time(|| {
            // Only the tree is brought up to date, which is much cheaper than a physics step.
            let world = &mut self.world;
            for (index, &handle) in self.handles[..HITBOXES].iter().enumerate() {
                let collider = &mut world.colliders[handle];
                collider.set_position(battle.pose(index, self.frame));
                world.broad_phase.set_aabb(
                    &world.integration_parameters,
                    handle,
                    collider.compute_aabb(),
                );
            }
            let queries = world.query_pipeline();
            let owner = |handle: ColliderHandle| fighter(handle.into_raw_parts().0 as usize);

            plain_step(&mut bullets, &mut self.impacts, |ray| {
                queries
                    .cast_ray_and_get_normal(ray, 1.0, true)
                    .map(|(_, hit)| (hit.time_of_impact, hit.normal))
            });
            *tally = Tally { impacts: self.impacts.len(), ..Tally::default() };

            let cosine = HALF_ANGLE.to_radians().cos();
            for (target, body) in battle.bodies.iter().enumerate() {
                let not_own = |handle, _: &_| owner(handle) != Some(target);
                let queries = queries.with_filter(QueryFilter::default().predicate(&not_own));
                for eye in &battle.eyes {
                    let is_seen = |point: &&BodyPoint| {
                        let line = point.position - eye.position;
                        let in_view = line.length() <= RANGE
                            && line.dot(eye.forward) >= cosine * line.length();
                        in_view
                            && queries
                                .cast_ray(&ParryRay::new(eye.position, line), 1.0, true)
                                .is_none()
                    };
                    tally.sightings += usize::from(body.iter().filter(is_seen).count() > 0);
                }
            }

            for cut in &battle.cuts {
                let end = cut.end();
                let near = queries.intersect_aabb_conservative(cut_bounds(cut, &end));
                let mut struck: Vec<usize> = near
                    .filter_map(|(handle, collider)| {
                        owner(handle).filter(|_| {
                            parry_cut(cut, &end, [collider.position(); 2], collider.shape())
                                .is_some()
                        })
                    })
                    .collect();
                struck.sort_unstable();
                struck.dedup();
                tally.strikes += struck.len();
            }
        })
    }
}

pub fn run(wanted: &Wanted) {
    if !wanted.has("frame") {
        return;
    }
    let battle = Battle::new();
    let (mut ours, mut theirs) = (Ours::new(&battle), Theirs::new(&battle));
    let (mut by_us, mut by_rapier) = (Tally::default(), Tally::default());
    ours.step(&battle, &mut by_us);
    theirs.step(&battle, &mut by_rapier);
    // A few contacts depend on whether the hitboxes are met along their way.
    let counts = |tally: &Tally| [tally.impacts, tally.sightings];
    let close = counts(&by_us)
        .into_iter()
        .zip(counts(&by_rapier))
        .all(|(ours, theirs)| ours > 0 && ours.abs_diff(theirs) <= 2 + ours / 500);
    let lost =
        by_us.strikes.checked_sub(by_rapier.strikes).filter(|&lost| 2 * lost < by_us.strikes);
    assert!(close && lost.is_some(), "the frames differ: {by_us:?} and {by_rapier:?}");
    println!("# frame: parry loses {} of {} strikes", lost.unwrap_or_default(), by_us.strikes);
    race(
        "frame",
        1,
        &mut || ours.step(&battle, &mut by_us),
        &mut [("rapier", &mut || theirs.step(&battle, &mut by_rapier))],
    );
}
