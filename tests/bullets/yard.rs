//! Flies one shot among bodies that move by a script, and writes down what happened.

use super::kit::{GRAVITY, Route, Thing};
use hitsense::bullet::{
    Bullet, BulletEvent, BulletId, BulletPool, BulletSettings, Expiry, Happening, Impact, Response,
    Shot,
};
use hitsense::{ColliderId, Hit, Hitbox, Motion, OwnerId, Pose, Quat, Scene, SharedShape, Vec3};
use oracle::Mesh;
use std::rc::Rc;
use support::route::routed;

pub const RATES: [u16; 5] = [20, 30, 50, 64, 144];
/// The routes that know how things move. `Rays` is a scene that is only asked for rays.
pub const ROUTES: [Route; 3] = [Route::Scene, Route::Slice, Route::Rays];

/// A shape, and its pose after so many seconds.
#[derive(Clone)]
pub struct Body {
    shape: SharedShape,
    script: Rc<dyn Fn(f32) -> Pose>,
    /// The point of its own that it turns about.
    pivot: Vec3,
}

impl Body {
    pub fn still((pose, shape): Thing) -> Self {
        Self::carried((pose, shape), |_| Pose::IDENTITY)
    }

    /// A thing that is fixed to a frame, which turns about its origin.
    pub fn carried((pose, shape): Thing, frame: impl Fn(f32) -> Pose + 'static) -> Self {
        let pivot = pose.inverse().translation;
        Self { shape, script: Rc::new(move |seconds| frame(seconds) * pose), pivot }
    }

    pub fn moving(thing: Thing, velocity: Vec3) -> Self {
        Self::carried(thing, move |seconds| Pose::from_translation(velocity * seconds))
    }

    /// `spin` is in radians a second, about the origin.
    pub fn turning(thing: Thing, spin: Vec3) -> Self {
        Self::carried(thing, move |seconds| Pose::rotation(spin * seconds))
    }

    /// The same, with a steady velocity added.
    pub fn boosted(&self, velocity: Vec3) -> Self {
        let own = self.script.clone();
        let script = move |seconds| Pose::from_translation(velocity * seconds) * own(seconds);
        Self { script: Rc::new(script), ..self.clone() }
    }
}

/// What a floor is made of. Its top is the plane y = 0, out to 30 m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Floor {
    Box,
    Mesh,
    Hull,
    Tiles,
    HeightField,
}

impl Floor {
    pub const ALL: [Self; 5] = [Self::Box, Self::Mesh, Self::Hull, Self::Tiles, Self::HeightField];

    pub fn build(self) -> Thing {
        let (half, below) = (Vec3::new(30.0, 0.5, 30.0), Pose::translation(0.0, -0.5, 0.0));
        let field = || {
            let heights = hitsense::parry3d::utils::Array2::new(21, 21, vec![0.0; 21 * 21]);
            SharedShape::heightfield(heights, Vec3::new(60.0, 1.0, 60.0))
        };
        match self {
            Self::Box => (below, SharedShape::cuboid(half.x, half.y, half.z)),
            Self::Hull => (below, SharedShape::convex_hull(&Mesh::cuboid(half).vertices).unwrap()),
            Self::HeightField => (Pose::IDENTITY, field()),
            Self::Mesh => {
                let (vertices, indices) = field().as_heightfield().unwrap().to_trimesh();
                (Pose::IDENTITY, Mesh { vertices, indices }.shape())
            }
            Self::Tiles => {
                let place = |index: u8| f32::from(index) * 4.0 - 28.0;
                let tile = |index: u8| {
                    let pose = Pose::translation(place(index % 15), 0.0, place(index / 15));
                    (pose, SharedShape::cuboid(2.0, 0.5, 2.0))
                };
                (below, SharedShape::compound((0..225).map(tile).collect()))
            }
        }
    }

    /// The floor, falling toward +X by so many degrees.
    pub fn sloped(self, degrees: f32) -> Thing {
        let (pose, shape) = self.build();
        (Pose::from_rotation(Quat::from_rotation_z(-degrees.to_radians())) * pose, shape)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Impact(usize),
    Exit(usize),
    Expired(Expiry),
    FlewBy,
    BeganSliding,
    CameToRest,
    Woke,
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub kind: Kind,
    pub seconds: f32,
    pub point: Vec3,
    /// These are zero where the event has none.
    pub velocity: Vec3,
    pub surface_velocity: Vec3,
    /// An exit's thickness, or a fly-by's distance.
    pub length: f32,
}

pub struct Yard {
    pub pool: BulletPool<()>,
    pub id: BulletId,
    pub log: Vec<Record>,
    bodies: Vec<(ColliderId, Body)>,
    scene: Scene<usize>,
    route: Route,
    rate: u16,
    steps: u32,
}

/// Settings for something that is thrown, and lasts.
pub fn thrown(radius: f32) -> BulletSettings {
    BulletSettings::default().capacity(1).gravity(GRAVITY).radius(radius).life(100.0)
}

impl Yard {
    /// A yard on a scene, at 60 steps a second.
    pub fn new(
        bodies: impl IntoIterator<Item = Body>,
        settings: BulletSettings,
        shot: Shot<()>,
    ) -> Self {
        let (mut pool, mut scene) = (BulletPool::new(settings).unwrap(), Scene::new());
        let add = |(index, body): (usize, Body)| {
            (scene.insert(body.shape.clone(), (body.script)(0.0), index).unwrap(), body)
        };
        let bodies = bodies.into_iter().enumerate().map(add).collect();
        let id = pool.fire(shot).unwrap().id;
        Self { pool, id, log: Vec::new(), bodies, scene, route: Route::Scene, rate: 60, steps: 0 }
    }

    pub fn by(self, route: Route) -> Self {
        Self { route, ..self }
    }

    pub fn at_rate(self, rate: u16) -> Self {
        Self { rate, ..self }
    }

    pub fn seconds(&self) -> f32 {
        self.steps as f32 / f32::from(self.rate)
    }

    /// Makes the bodies from this one on the hitboxes of one owner.
    pub fn with_hitboxes_from(mut self, first: usize) -> Self {
        for (id, _) in &self.bodies[first..] {
            self.scene.set_hitbox(*id, Some(Hitbox::new(OwnerId(7), 0))).unwrap();
        }
        self
    }

    pub fn add(&mut self, body: Body) {
        let (pose, index) = ((body.script)(self.seconds()), self.bodies.len());
        self.bodies.push((self.scene.insert(body.shape.clone(), pose, index).unwrap(), body));
    }

    /// Takes away the last body.
    pub fn remove_last(&mut self) {
        self.scene.remove(self.bodies.pop().unwrap().0).unwrap();
    }

    /// Plays the whole steps that are nearest to `seconds`, with one answer for every impact.
    pub fn run(&mut self, seconds: f32, response: Response) -> &mut Self {
        self.run_with(seconds, |_| response)
    }

    pub fn run_with(&mut self, seconds: f32, answer: impl Fn(Hit<usize>) -> Response) -> &mut Self {
        (0..(seconds * f32::from(self.rate)).round() as u32).for_each(|_| self.step(&answer));
        self
    }

    pub fn step(&mut self, answer: &dyn Fn(Hit<usize>) -> Response) {
        self.step_pinning(&|hit, _| answer(hit));
    }

    /// The answer is also told what the bullet is pinned against.
    pub fn step_pinning(&mut self, answer: &dyn Fn(Hit<usize>, Option<usize>) -> Response) {
        let (start, length) = (self.seconds(), 1.0 / f32::from(self.rate));
        self.steps += 1;
        let (end, mut slice) = (self.seconds(), Vec::new());
        self.scene.begin_step();
        for (id, Body { shape, script, pivot }) in &self.bodies {
            let motion = Motion::about(script(start), script(end), *pivot);
            self.scene.set_motion(*id, motion).unwrap();
            slice.push((motion, shape.clone()));
        }
        let (scene, pool, log) = (&self.scene, &mut self.pool, &mut self.log);
        if self.route == Route::Slice {
            let (respond, mut events) =
                (|impact: &Impact<_, _>| answer(impact.hit, impact.pinned_against), Vec::new());
            pool.step(&slice[..], length, |_, _| true, respond, &mut events).unwrap();
            return log.extend(records(&events, |id| id, start, length));
        }
        let (index, mut events) = (|id| *scene.data(id).unwrap(), Vec::new());
        let respond = |impact: &Impact<_, _>| {
            answer(impact.hit.with_id(index(impact.hit.id)), impact.pinned_against.map(index))
        };
        BulletPool::step(
            pool,
            &*routed(scene, self.route != Route::Scene),
            length,
            |_: &(), _| true,
            respond,
            &mut events,
        )
        .unwrap();
        log.extend(records(&events, index, start, length));
    }

    #[track_caller]
    pub fn bullet(&self) -> Bullet<'_, ()> {
        self.pool.get(self.id).unwrap_or_else(|| panic!("it has ended: {self:?}"))
    }

    /// Where the bullet is and when, or else where and when it was crushed.
    #[track_caller]
    pub fn last_place(&self) -> (Vec3, f32) {
        let crushed = || self.first(Kind::Expired(Expiry::Crushed));
        let live = self.pool.get(self.id).map(|bullet| (bullet.position, self.seconds()));
        live.unwrap_or_else(|| (crushed().point, crushed().seconds))
    }

    pub fn kinds(&self) -> Vec<Kind> {
        self.log.iter().map(|record| record.kind).collect()
    }

    /// The events other than impacts.
    pub fn changes(&self) -> Vec<Kind> {
        self.kinds().into_iter().filter(|kind| !matches!(kind, Kind::Impact(_))).collect()
    }

    #[track_caller]
    pub fn first(&self, kind: Kind) -> Record {
        let found = self.log.iter().find(|record| record.kind == kind);
        *found.unwrap_or_else(|| panic!("no {kind:?}: {self:?}"))
    }
}

impl std::fmt::Debug for Yard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { route, rate, log, .. } = self;
        writeln!(formatter, "{route:?} at {rate} a second, after {} s", self.seconds())?;
        for Record { kind, seconds, point, velocity, .. } in &log[log.len().saturating_sub(12)..] {
            writeln!(formatter, "{seconds}: {kind:?} at {point}, moving at {velocity}")?;
        }
        write!(formatter, "{} events, and now {:?}", log.len(), self.pool.get(self.id))
    }
}

fn records<Id: Copy>(
    events: &[BulletEvent<Id, ()>],
    index: impl Fn(Id) -> usize,
    start: f32,
    length: f32,
) -> impl Iterator<Item = Record> {
    assert!(events.is_sorted_by_key(|event| event.fraction), "events are in time order");
    events.iter().map(move |event| {
        let (seconds, zero) = (start + length * event.fraction, Vec3::ZERO);
        let at = |kind, point| Record {
            kind,
            seconds,
            point,
            velocity: zero,
            surface_velocity: zero,
            length: 0.0,
        };
        match event.kind {
            Happening::Impact { hit, velocity, surface_velocity, .. } => {
                Record { velocity, surface_velocity, ..at(Kind::Impact(index(hit.id)), hit.point) }
            }
            Happening::Exit { hit, velocity, thickness, .. } => {
                Record { velocity, length: thickness, ..at(Kind::Exit(index(hit.id)), hit.point) }
            }
            Happening::Expired { reason, position, .. } => at(Kind::Expired(reason), position),
            Happening::FlewBy { point, distance, .. } => {
                Record { length: distance, ..at(Kind::FlewBy, point) }
            }
            Happening::BeganSliding { position, .. } => at(Kind::BeganSliding, position),
            Happening::CameToRest { position, .. } => at(Kind::CameToRest, position),
            Happening::Woke { position, .. } => at(Kind::Woke, position),
            _ => panic!("an unknown event"),
        }
    })
}
