//! Flies one shot through a level, by any route, and writes down what happened.

use hitsense::bullet::{
    BulletEvent, BulletPool, BulletSettings, Expiry, Happening, Impact, Listener, Response, Shot,
};
use hitsense::{ColliderId, Face, FnWorld, Hit, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use oracle::Mesh;
use proptest::strategy::{BoxedStrategy, Just, Strategy};
use support::any;
use support::near::MILLIMETRE;

pub type Thing = (Pose, SharedShape);

pub const NOTHING: [Thing; 0] = [];
pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.80665, 0.0);
/// A kilometre from the origin, where an `f32` resolves 0.06 mm.
pub const FAR: Vec3 = Vec3::new(600.0, -520.0, 600.0);

/// A pose near the origin or near [`FAR`]. Near the origin, this share of them are the identity.
pub fn near_or_far(plain: f32, reach: f32) -> BoxedStrategy<Pose> {
    (any::one_of([Vec3::ZERO, FAR]), any::sometimes(plain, Pose::IDENTITY, any::pose(reach)))
        .prop_map(|(site, pose)| Pose::from_parts(pose.translation + site, pose.rotation))
        .boxed()
}

/// A bullet's radius: up to `most` if it is thick, and otherwise 0.
pub fn radius(thick: bool, most: f32) -> BoxedStrategy<f32> {
    if thick { any::scale(0.002, most).boxed() } else { Just(0.0).boxed() }
}

/// A solid wall across the X axis.
pub fn slab(from_x: f32, to_x: f32) -> Thing {
    let shape = SharedShape::cuboid((to_x - from_x) / 2.0, 20.0, 20.0);
    (Pose::translation((from_x + to_x) / 2.0, 0.0, 0.0), shape)
}

/// The same wall as a closed mesh.
pub fn hollow_slab(from_x: f32, to_x: f32) -> Thing {
    let mesh = Mesh::cuboid(Vec3::new((to_x - from_x) / 2.0, 20.0, 20.0));
    (slab(from_x, to_x).0, mesh.shape())
}

/// One mesh of quads across the X axis, each with its front or its back toward -X. The axis runs
/// through each quad's seam.
pub fn quads(walls: &[(f32, Face)]) -> Thing {
    let mut mesh = Mesh { vertices: Vec::new(), indices: Vec::new() };
    for &(x, face) in walls {
        let first = mesh.vertices.len() as u32;
        let corners = [(-20.0, -20.0), (-20.0, 20.0), (20.0, 20.0), (20.0, -20.0)];
        mesh.vertices.extend(corners.map(|(y, z)| Vec3::new(x, y, z)));
        let order =
            if face == Face::Front { [[0, 1, 2], [0, 2, 3]] } else { [[0, 2, 1], [0, 3, 2]] };
        mesh.indices.extend(order.map(|triangle| triangle.map(|corner| first + corner)));
    }
    (Pose::IDENTITY, mesh.shape())
}

pub fn bounce(restitution: f32, friction: f32) -> Response {
    Response::Bounce { restitution, friction }
}

/// One step in which every impact is a stop.
pub fn step<T: Clone>(
    pool: &mut BulletPool<T>,
    world: &[Thing],
    seconds: f32,
) -> Vec<BulletEvent<usize, T>> {
    let mut events = Vec::new();
    pool.step(world, seconds, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    events
}

/// The kind of world that the bullet is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Scene,
    Slice,
    /// A closure that casts rays and tells faces.
    Rays,
    /// A closure that gives only a fraction and a normal, as most engines do.
    BareRays,
}

impl Route {
    pub const ALL: [Self; 4] = [Self::Scene, Self::Slice, Self::Rays, Self::BareRays];
    pub const EXACT: [Self; 2] = [Self::Scene, Self::Slice];
    pub const TRACED: [Self; 2] = [Self::Rays, Self::BareRays];
}

/// The same things as a slice and as a scene. Either way a thing is known by its index.
pub struct Level {
    pub things: Vec<Thing>,
    scene: Scene<usize>,
}

impl Level {
    pub fn new(things: impl IntoIterator<Item = Thing>) -> Self {
        let (things, mut scene) = (Vec::from_iter(things), Scene::new());
        for (index, (pose, shape)) in things.iter().enumerate() {
            scene.insert(shape.clone(), *pose, index).unwrap();
        }
        Self { things, scene }
    }

    /// A level of these things, all moved by `pose`.
    pub fn placed(pose: Pose, things: impl IntoIterator<Item = Thing>) -> Self {
        Self::new(things.into_iter().map(|(own, shape)| (pose * own, shape)))
    }

    fn index(&self, id: ColliderId) -> usize {
        *self.scene.data(id).unwrap()
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(usize) -> bool, route: Route) -> Option<Hit<usize>> {
        let hit = self.scene.cast(ray, &|id| keep(self.index(id)))?;
        let bare = Hit::on(ray, hit.id, hit.fraction, hit.normal);
        Some(if route == Route::BareRays { bare } else { hit }.with_id(self.index(hit.id)))
    }
}

/// An impact or an exit.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub hit: Hit<usize>,
    pub velocity: Vec3,
    pub seconds: f64,
    /// Zero for an impact.
    pub thickness: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct FlyBy {
    pub listener: usize,
    pub point: Vec3,
    pub distance: f32,
    pub seconds: f64,
}

/// The whole life of one bullet.
#[derive(Debug, Default)]
pub struct Log {
    pub impacts: Vec<Meeting>,
    pub exits: Vec<Meeting>,
    pub fly_bys: Vec<FlyBy>,
    /// Each tracer's two ends, and when it ended.
    pub legs: Vec<(Vec3, Vec3, f64)>,
    pub expiry: Option<(Expiry, Vec3, f64)>,
    /// Where it was after each step that it outlived.
    pub places: Vec<Vec3>,
    pub ended: bool,
}

impl Log {
    fn add<Id: Copy>(
        &mut self,
        events: &[BulletEvent<Id, ()>],
        index: impl Fn(Id) -> usize,
        (start, length): (f64, f64),
    ) {
        assert!(events.is_sorted_by_key(|event| event.fraction), "events are in time order");
        for event in events {
            assert!((0.0..=1.0).contains(&event.fraction));
            assert!(!self.ended, "nothing follows a bullet's end");
            let seconds = start + length * f64::from(event.fraction);
            let meeting = |hit: &Hit<Id>, velocity: &Vec3, thickness| {
                assert!(
                    hit.point.is_finite() && hit.normal.is_normalized() && velocity.is_finite()
                );
                Meeting { hit: hit.with_id(index(hit.id)), velocity: *velocity, seconds, thickness }
            };
            match &event.kind {
                Happening::Impact { hit, velocity, response, .. } => {
                    self.impacts.push(meeting(hit, velocity, 0.0));
                    self.ended = *response == Response::Stop;
                }
                Happening::Exit { hit, velocity, thickness, .. } => {
                    self.exits.push(meeting(hit, velocity, *thickness));
                }
                &Happening::Expired { reason, position, .. } => {
                    (self.expiry, self.ended) = (Some((reason, position, seconds)), true);
                }
                &Happening::FlewBy { listener, point, distance, .. } => {
                    self.fly_bys.push(FlyBy { listener, point, distance, seconds });
                }
                &Happening::Flew { from, to, .. } => self.legs.push((from, to, seconds)),
                Happening::BeganSliding { .. }
                | Happening::CameToRest { .. }
                | Happening::Woke { .. } => {}
                _ => panic!("an unknown event"),
            }
        }
    }

    /// The things that were hit, in order.
    pub fn struck(&self) -> Vec<usize> {
        self.impacts.iter().map(|impact| impact.hit.id).collect()
    }

    pub fn reason(&self) -> Option<Expiry> {
        self.expiry.map(|(reason, ..)| reason)
    }

    /// Whether the impacts and the exits were at just these places along X.
    pub fn crossed_at(&self, impacts: &[f32], exits: &[f32]) -> bool {
        [(&self.impacts, impacts), (&self.exits, exits)].iter().all(|(got, expected)| {
            let agree = |(got, x): (&Meeting, &f32)| (got.hit.point.x - x).abs() <= MILLIMETRE;
            got.len() == expected.len() && got.iter().zip(*expected).all(agree)
        })
    }

    /// A line for a failure's message.
    pub fn summary(&self) -> String {
        let brief = |meetings: &[Meeting]| {
            let hits =
                meetings.iter().take(12).map(|Meeting { hit, .. }| (hit.id, hit.point, hit.face));
            hits.collect::<Vec<_>>()
        };
        let (impacts, exits) = (brief(&self.impacts), brief(&self.exits));
        format!("impacts {impacts:?}, exits {exits:?}, expiry {:?}", self.expiry)
    }
}

/// One shot, and how it is flown.
#[derive(Clone, Debug)]
pub struct Trial {
    pub origin: Vec3,
    pub velocity: Vec3,
    pub settings: BulletSettings,
    pub route: Route,
    /// The length of each step, or `None` for a hitscan shot.
    pub step: Option<f32>,
    pub listeners: Vec<Listener>,
}

impl Trial {
    /// A shot that flies straight for 100 m, on a scene, at 60 steps a second.
    pub fn new(origin: Vec3, velocity: Vec3) -> Self {
        let settings = BulletSettings::default().capacity(1).range(100.0);
        let (route, step) = (Route::Scene, Some(1.0 / 60.0));
        Self { origin, velocity, settings, route, step, listeners: Vec::new() }
    }

    pub fn along_x(speed: f32) -> Self {
        Self::new(Vec3::ZERO, Vec3::X * speed)
    }

    pub fn with(self, change: impl FnOnce(BulletSettings) -> BulletSettings) -> Self {
        Self { settings: change(self.settings), ..self }
    }

    pub fn by(self, route: Route) -> Self {
        Self { route, ..self }
    }

    pub fn at_rate(self, steps_a_second: f32) -> Self {
        Self { step: Some(1.0 / steps_a_second), ..self }
    }

    pub fn instant(self) -> Self {
        Self { step: None, ..self }
    }

    /// This shot by each route: in long steps, in steps of 5 cm that end in and on walls, and at once.
    pub fn variants(&self, routes: &[Route]) -> Vec<Self> {
        let paces = [Some(0.1), Some(0.05 / self.velocity.length()), None];
        routes
            .iter()
            .flat_map(|&route| paces.map(|step| Self { route, step, ..self.clone() }))
            .collect()
    }

    pub fn summary(&self) -> String {
        let Self { origin, velocity, route, step, settings, .. } = self;
        format!("{route:?}, step {step:?}, radius {}, from {origin} at {velocity}", settings.radius)
    }

    /// What a failure says of this shot and its flight.
    pub fn story(&self, log: &Log) -> String {
        format!("{}: {}", self.summary(), log.summary())
    }

    /// Flies the shot to its end, with `answer` giving the response for each thing.
    pub fn fly(&self, level: &Level, answer: impl Fn(usize) -> Response) -> Log {
        let mut pool = BulletPool::new(self.settings.clone()).unwrap();
        pool.set_listeners(&self.listeners).unwrap();
        let shot = Shot::new(self.origin, self.velocity, ());
        let id = self.step.map(|_| pool.fire(shot).unwrap().id);
        let (mut log, length) = (Log::default(), f64::from(self.step.unwrap_or_default()));
        let (mut events, mut scene_events) = (Vec::new(), Vec::new());
        let respond = |impact: &Impact<usize, ()>| answer(impact.hit.id);
        let on_scene = |impact: &Impact<ColliderId, ()>| answer(level.index(impact.hit.id));
        let (scene, slice) = (&level.scene, &level.things[..]);
        let rays = FnWorld::new(|ray, keep| level.cast(ray, keep, self.route));

        while !log.ended {
            let start = log.places.len() as f64 * length;
            assert!(start <= f64::from(self.settings.life) + length, "it outlived its life");
            match (self.route, self.step) {
                (Route::Scene, Some(step)) => {
                    pool.step(scene, step, |_, _| true, on_scene, &mut scene_events)
                }
                (Route::Scene, None) => {
                    pool.hitscan(scene, shot, |_, _| true, on_scene, &mut scene_events)
                }
                (Route::Slice, Some(step)) => {
                    pool.step(slice, step, |_, _| true, respond, &mut events)
                }
                (Route::Slice, None) => {
                    pool.hitscan(slice, shot, |_, _| true, respond, &mut events)
                }
                (_, Some(step)) => pool.step(&rays, step, |_, _| true, respond, &mut events),
                (_, None) => pool.hitscan(&rays, shot, |_, _| true, respond, &mut events),
            }
            .unwrap();
            log.add(&scene_events, |id| level.index(id), (start, length));
            log.add(&events, |id| id, (start, length));
            assert_eq!(pool.is_empty(), log.ended, "a bullet goes with its last event");
            log.places.extend(id.and_then(|id| pool.get(id)).map(|bullet| bullet.position));
        }
        log
    }
}

/// Gathers the failures of many trials, so that one run shows how common they are.
#[derive(Default)]
pub struct Tally {
    trials: usize,
    failures: Vec<String>,
}

impl Tally {
    pub fn check(&mut self, holds: bool, label: impl std::fmt::Debug, trial: &Trial, log: &Log) {
        self.trials += 1;
        if !holds {
            self.failures.push(format!("{label:?}: {}", trial.story(log)));
        }
    }

    #[track_caller]
    pub fn finish(self) {
        let (failed, first) = (self.failures.len(), &self.failures[..self.failures.len().min(6)]);
        assert!(self.trials > 0);
        assert!(failed == 0, "{failed} of {} failed:\n{}", self.trials, first.join("\n"));
    }
}
