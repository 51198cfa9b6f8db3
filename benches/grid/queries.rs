//! The kinds of query. All run nearly level from where a person's eyes can be.

use std::error::Error;
use std::hint::black_box;

use hitsense::parry3d::shape::{Ball, Shape};
use hitsense::{Collider, ColliderId, Motion, Pose, Ray, RayWorld, Scene, ShapeWorld, Sweep, Vec3};

use crate::common::agreement::same_fraction;
use crate::common::levels::Random;
use crate::common::parry::{Parry, parry_ray};
use crate::common::timing::{Contestant, medians, time};
use crate::embree;
use crate::worlds::{World, person};

const QUERIES: usize = 20_000;
const SWEEPS: usize = 5000;
/// The rays in one call of a batch.
const BATCH: usize = 256;

/// The share of its answers in which a peer may find a hit sooner than we do. parry also loses hits,
/// most of all in sweeps over height fields and voxels.
const GREATEST_DIFFERENCE: f64 = 0.02;

const POINT: Ball = Ball { radius: 1e-3 };

type Race = fn(&Course, &str);

pub const ALL: [(&str, Race); 10] = [
    ("ray", |course, name| course.single(name, 5.0, 15.0)),
    ("long_ray", |course, name| course.single(name, 200.0, 200.0)),
    ("any_hit", |course, name| course.sight(name, false)),
    ("batch", |course, name| course.batch(name, 5.0, 15.0)),
    ("long_batch", |course, name| course.batch(name, 200.0, 200.0)),
    ("sight", |course, name| course.sight(name, true)),
    ("ball_sweep", |course, name| {
        course.sweep(name, &Ball::new(0.1), |ray| Sweep::ball(ray.from, ray.to, 0.1))
    }),
    ("capsule_sweep", |course, name| {
        course.sweep(name, &person(), |ray| {
            let [start, end] = [ray.from, ray.to].map(Pose::from_translation);
            Sweep::capsule(person(), Motion::about(start, end, Vec3::ZERO))
        })
    }),
    ("overlap", |course, name| course.overlap(name, false)),
    ("overlap_batch", |course, name| course.overlap(name, true)),
];

/// One world, as each contestant holds it.
pub struct Course<'a> {
    world: &'a World,
    eyes: Vec<Vec3>,
    scene: Scene<u32>,
    parry: Parry<'a>,
    embree: Option<embree::Mesh<'a>>,
    /// A collider to leave out, so that every query of ours has a real filter to call.
    shooter: ColliderId,
}

/// The fraction of the hit, or a count, or `None`.
type Answer = Option<f32>;

/// A way to answer all the queries.
type Answerer<'a> = Box<dyn FnMut(&mut [Answer]) + 'a>;

/// Answers the rays one at a time. The whole of each result is kept from the optimiser.
fn singly<'a, T: 'a>(
    rays: &'a [Ray],
    mut ask: impl FnMut(&Ray) -> T + 'a,
    brief: fn(T) -> Answer,
) -> Answerer<'a> {
    Box::new(move |answers| {
        rays.iter().zip(answers).for_each(|(ray, answer)| *answer = brief(black_box(ask(ray))));
    })
}

impl<'a> Course<'a> {
    pub fn new(
        world: &'a World,
        embree: Option<&'a embree::Library>,
    ) -> Result<Self, Box<dyn Error>> {
        let mut scene = Scene::new();
        for (index, (pose, shape)) in (0..).zip(&world.shapes) {
            scene.insert(shape.clone(), *pose, index)?;
        }
        // A game's first step builds the tree afresh, as the peers' trees are.
        scene.begin_step();
        let eyes = world.eyes(&scene, QUERIES);
        if eyes.is_empty() {
            return Err(format!(
                "{} has no room to stand: it must be in metres, with Y up",
                world.name
            )
            .into());
        }
        let parry = Parry::new(&world.shapes);
        let embree =
            embree.zip(parry.mesh).map(|(library, mesh)| library.mesh(mesh)).transpose()?;
        Ok(Self {
            world,
            eyes,
            scene,
            parry,
            embree,
            shooter: black_box(ColliderId::from_bits(u64::MAX)),
        })
    }

    fn rays(&self, shortest: f32, longest: f32) -> Vec<Ray> {
        let mut random = Random::new(3);
        let ray =
            |&eye: &Vec3| Ray::new(eye, eye + random.heading() * random.range(shortest, longest));
        self.eyes.iter().map(ray).collect()
    }

    fn single(&self, name: &str, shortest: f32, longest: f32) {
        let rays = self.rays(shortest, longest);
        let cast = |ray: &Ray| self.scene.cast(ray, &|id| id != self.shooter);
        self.race(
            name,
            (&rays, &POINT),
            singly(&rays, cast, |hit| Some(hit?.fraction)),
            self.peers_rays(&rays),
        );
    }

    fn batch(&self, name: &str, shortest: f32, longest: f32) {
        let (rays, mut hits) = (self.rays(shortest, longest), [None; BATCH]);
        let ours = |answers: &mut [Answer]| {
            for (rays, answers) in rays.chunks(BATCH).zip(answers.chunks_mut(BATCH)) {
                self.scene.cast_batch(rays, &|_, id| id != self.shooter, &mut hits);
                answers
                    .iter_mut()
                    .zip(&hits)
                    .for_each(|(answer, hit)| *answer = hit.map(|hit| hit.fraction));
            }
        };
        self.race(name, (&rays, &POINT), Box::new(ours), self.peers_rays(&rays));
    }

    fn peers_rays<'b>(&'b self, rays: &'b [Ray]) -> Vec<(&'b str, Answerer<'b>)> {
        let parry =
            singly(rays, |ray| self.parry.cast(&parry_ray(ray)), |hit| Some(hit?.time_of_impact));
        let embree =
            self.embree.as_ref().map(|mesh| singly(rays, |ray| mesh.cast(ray), |hit| Some(hit?.0)));
        [("parry", parry)].into_iter().chain(embree.map(|embree| ("Embree", embree))).collect()
    }

    fn sight(&self, name: &str, is_batch: bool) {
        let (rays, mut blocked) = (self.rays(5.0, 50.0), vec![false; self.eyes.len()]);
        let brief: fn(bool) -> Answer = |blocked| blocked.then_some(0.0);
        let ours = |answers: &mut [Answer]| {
            self.scene.any_hit_batch(&rays, &|_, id| id != self.shooter, &mut blocked);
            answers
                .iter_mut()
                .zip(&blocked)
                .for_each(|(answer, &blocked)| *answer = brief(blocked));
        };
        let mut peers =
            vec![("parry", singly(&rays, |ray| self.parry.any_hit(&parry_ray(ray)), brief))];
        peers.extend(
            self.embree
                .as_ref()
                .map(|mesh| ("Embree", singly(&rays, |ray| mesh.any_hit(ray), brief))),
        );
        let single = |ray: &Ray| self.scene.any_hit(ray, &|id| id != self.shooter);
        let ours = if is_batch { Box::new(ours) } else { singly(&rays, single, brief) };
        self.race(name, (&rays, &POINT), ours, peers);
    }

    fn sweep(&self, name: &str, shape: &dyn Shape, along: fn(&Ray) -> Sweep) {
        let mut rays = self.rays(5.0, 15.0);
        rays.truncate(SWEEPS);
        let ours = |ray: &Ray| self.scene.sweep(&along(ray), &|id| id != self.shooter);
        let parry = singly(
            &rays,
            |ray| self.parry.sweep(shape, &parry_ray(ray)),
            |hit| Some(hit?.time_of_impact),
        );
        let ours = singly(&rays, ours, |hit| Some(hit?.fraction));
        let peers = [("parry", parry)].into_iter();
        #[cfg(jolt)]
        let jolt = crate::jolt::World::new(&self.world.shapes);
        #[cfg(jolt)]
        let peers = peers
            .chain(jolt.iter().map(|it| ("Jolt", singly(&rays, it.sweeper(shape), |hit| hit))));
        self.race(name, (&rays, shape), ours, peers.collect());
    }

    fn overlap(&self, name: &str, is_batch: bool) {
        let (rays, ball) = (self.rays(0.0, 0.0), Ball::new(2.0));
        let (mut ids, mut leaves) = (Vec::new(), Vec::new());
        let ours = |ray: &Ray| {
            let probe = Collider::new(&ball, Pose::from_translation(ray.from));
            self.scene.overlaps(&probe, &|id| id != self.shooter, &mut ids).map(|()| ids.len())
        };
        let probes = Vec::from_iter(
            rays.iter().map(|ray| Collider::new(&ball, Pose::from_translation(ray.from))),
        );
        let mut found = Vec::new();
        let batch = |answers: &mut [Answer]| {
            answers.fill(Some(0.0));
            for (probes, answers) in probes.chunks(BATCH).zip(answers.chunks_mut(BATCH)) {
                self.scene.overlaps_batch(probes, &|_, id| id != self.shooter, &mut found).unwrap();
                found.iter().for_each(|&(probe, _)| {
                    answers[probe] = answers[probe].map(|count| count + 1.0)
                });
            }
        };
        let parry = |ray: &Ray| {
            self.parry.overlaps(&ball, &Pose::from_translation(ray.from), &mut leaves);
            leaves.len()
        };
        // parry looks at every triangle of a height field, which is no race.
        if self.world.shapes[0].1.as_heightfield().is_none() {
            let parry = singly(&rays, parry, |count| Some(count as f32));
            self.race(
                name,
                (&rays, &ball),
                if is_batch {
                    Box::new(batch)
                } else {
                    singly(&rays, ours, |count| Some(count.ok()? as f32))
                },
                vec![("parry", parry)],
            );
        }
    }

    fn race<'b>(
        &self,
        query: &str,
        (rays, shape): (&[Ray], &dyn Shape),
        ours: Answerer<'b>,
        peers: Vec<(&str, Answerer<'b>)>,
    ) {
        let (names, peers): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
        let count = rays.len();
        // parry's GJK stops centimetres short of large triangles and hulls, with nothing there to touch.
        let is_real = |ray: &Ray, fraction: f32| {
            let just_past =
                ray.from.lerp(ray.to, fraction) + (ray.to - ray.from).normalize_or_zero() * 1e-3;
            let (place, mut touched) = (Pose::from_translation(just_past), Vec::new());
            self.scene.overlaps(&Collider::new(shape, place), &|_| true, &mut touched).unwrap();
            // A line of sight has no fraction, and nor has a count of overlaps.
            !touched.is_empty() || ["any_hit", "sight", "overlap", "overlap_batch"].contains(&query)
        };
        let mut answers = vec![vec![None; count]; 1 + peers.len()];
        let answerers = [ours].into_iter().chain(peers).zip(&mut answers);
        let mut runs = Vec::from_iter(
            answerers.map(|(mut answerer, answers)| move || time(|| answerer(answers))),
        );
        let times = medians(&mut Vec::from_iter(runs.iter_mut().map(|run| run as Contestant)));
        drop(runs);
        for (index, name) in (1..).zip(names) {
            let differ = |(ours, theirs): &(&Answer, &Answer)| !same_fraction(ours, theirs);
            let different = answers[0].iter().zip(&answers[index]).filter(differ).count();
            let [ours, theirs] = [times[0], times[index]].map(|time| time / count as f64);
            println!(
                "{}\t{query}\t{ours:.0}\t{name}\t{theirs:.0}\t{:.2}\t{different}",
                self.world.name,
                theirs / ours
            );
            let is_sooner = |(query, (ours, theirs)): &(usize, (&Answer, &Answer))| {
                let is_before =
                    |theirs| theirs < ours.unwrap_or(2.0) && is_real(&rays[*query], theirs);
                !same_fraction(ours, theirs) && theirs.is_some_and(is_before)
            };
            let sooner =
                answers[0].iter().zip(&answers[index]).enumerate().filter(is_sooner).count();
            assert!(
                sooner as f64 <= GREATEST_DIFFERENCE * count as f64,
                "{name} finds {sooner} hits sooner"
            );
        }
    }
}
