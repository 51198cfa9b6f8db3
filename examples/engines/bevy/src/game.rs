//! The rules, on the usual set-up: the engine's walls joined with a scene of moving hitboxes.
//!
//! avian 0.7 has another version of parry, so it is only a `RayWorld` and the systems run in their
//! `_traced` forms. Every vector here is hitsense's.

use std::collections::BTreeSet;

use bevy::prelude::{Entity, Resource};
use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::draw::{Color, Draw};
use hitsense::gun::{self, Gun, GunAction, GunSettings};
use hitsense::melee::{Grip, Outcome, Role, Swing, Weapon};
use hitsense::overlap::{Change, OverlapTracker};
use hitsense::vision::{
    self, Alertness, BodyPoint, Crowd, FanSettings, FieldOfView, Observer, Occluder, Target,
    Vision, VisionSettings, Zone,
};
use hitsense::{
    Angle, ColliderId, Eye, Joined, JoinedId, Pose, Ray, RayWorld, Result, Scene, ShapeWorld,
    SharedShape, Vec3,
};

use crate::adapter::AvianWorld;

pub const BODY_RADIUS: f32 = 0.3;
pub const BODY_HEIGHT: f32 = 1.8;
pub const PLATE_CENTER: Vec3 = Vec3::new(0.0, 0.0, 2.8);
pub const PLATE_SIZE: Vec3 = Vec3::new(1.6, 0.1, 0.6);

/// Metres a second.
const WALK_SPEED: f32 = 3.0;
const BULLET_SPEED: f32 = 60.0;
/// Radians a second.
const TURN_SPEED: f32 = 2.5;
const SWING_SPEED: f32 = 9.0;
/// Radians to either side of straight ahead.
const SWING_REACH: f32 = 1.4;
/// From the middle of a body.
const TO_EYE: Vec3 = Vec3::new(0.0, 0.7, 0.0);
const TO_HAND: Vec3 = Vec3::new(0.0, 0.35, 0.0);
const VIEW_HALF_ANGLE: Angle = Angle::degrees(35.0);
const VIEW_RANGE: f32 = 10.0;
/// How long ribbons and tracers stay on screen.
const TRAIL_SECONDS: f32 = 1.5;

/// The scene's layers.
const BODIES: u32 = 1;
const TRIGGERS: u32 = 2;

/// Each guard's place on the floor, and heading. The last has a wall in the way.
const POSTS: [(f32, f32, f32); 3] = [(0.0, -0.3, 0.3), (6.0, -3.5, 2.2), (-7.0, 0.0, -1.7)];

pub struct Controls {
    pub walk: f32,
    pub turn: f32,
    pub swing: bool,
    pub shoot: bool,
}

/// Something that has happened at least once. Guards go by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    SteppedOnPlate,
    LeftPlate,
    Struck(usize),
    Shot(usize),
    ShotWall,
    SeenBy(usize),
    WarningShotLanded,
    Wounded,
}

pub struct Person {
    pub hitbox: ColliderId,
    pub center: Vec3,
    /// Radians about +Y, from -Z.
    heading: f32,
    gun: Gun,
}

impl Person {
    fn new(scene: &mut Scene, (x, z, heading): (f32, f32, f32), gun: GunSettings) -> Result<Self> {
        let center = Vec3::new(x, BODY_HEIGHT / 2.0, z);
        let body = SharedShape::capsule_y(BODY_HEIGHT / 2.0 - BODY_RADIUS, BODY_RADIUS);
        let hitbox = scene.insert(body, Pose::from_translation(center), ())?;
        Ok(Self { hitbox, center, heading, gun: Gun::new(gun)? })
    }

    pub fn eye(&self) -> Eye {
        let forward = Pose::rotation(Vec3::Y * self.heading) * Vec3::NEG_Z;
        Eye::new(self.center + TO_EYE, forward, Vec3::Y)
    }

    /// The fractions of this step at which the gun fires.
    fn shots(&mut self, trigger_held: bool, seconds: f32) -> Result<Vec<f32>> {
        let mut events = Vec::new();
        self.gun.step(trigger_held, seconds, &mut events)?;
        let fired = events.iter().filter(|event| event.kind == GunAction::Fired);
        Ok(fired.map(|event| event.fraction).collect())
    }
}

/// Debug lines, each with the seconds that it has left.
#[derive(Default)]
pub struct Lines(pub Vec<(Vec3, Vec3, Color, f32)>);

impl Lines {
    fn lasting(&mut self, seconds: f32) -> impl Draw {
        move |from, to, color| self.0.push((from, to, color, seconds))
    }

    fn spark(&mut self, point: Vec3) {
        for axis in Vec3::AXES {
            self.lasting(TRAIL_SECONDS).line(point - axis * 0.15, point + axis * 0.15, Color::HIT);
        }
    }
}

#[derive(Resource)]
pub struct Game {
    pub hitboxes: Scene,
    pub player: Person,
    pub guards: Vec<Person>,
    pub deeds: BTreeSet<Deed>,
    pub lines: Lines,
    clock: f32,
    sword: Swing<usize>,
    /// Radians from straight ahead, while swinging.
    sword_angle: Option<f32>,
    /// Each bullet carries its shooter's hitbox.
    bullets: BulletPool<ColliderId>,
    vision: Vision,
    crowd: Crowd<ColliderId>,
    plate: ColliderId,
    overlaps: OverlapTracker<ColliderId>,
    random: fastrand::Rng,
}

impl Game {
    pub fn new() -> Result<Self> {
        let mut hitboxes = Scene::new();
        let rifle = GunSettings::default().spread_half_angle(Angle::degrees(1.0));
        let player = Person::new(&mut hitboxes, (0.0, 4.0, 0.0), rifle)?;
        let pistol = GunSettings::default().rounds_per_minute(120.0);
        let guards = POSTS.map(|post| Person::new(&mut hitboxes, post, pistol.clone()));

        let half = PLATE_SIZE / 2.0;
        let plate = SharedShape::cuboid(half.x, half.y, half.z);
        let plate = hitboxes.insert(plate, Pose::from_translation(PLATE_CENTER), ())?;
        hitboxes.set_layers(plate, TRIGGERS)?;

        let field = FieldOfView::Cone { half_angle: VIEW_HALF_ANGLE, range: VIEW_RANGE };
        let zones = vec![Zone::Gradual { field, rate: 1.0 }];
        let blade = Weapon::blade(Vec3::Z * -0.4, Vec3::Z * -1.5, 0.02)?;
        let rounds = BulletSettings::default().gravity(Vec3::Y * -9.81).life(2.0).tracers(true);
        Ok(Self {
            hitboxes,
            player,
            guards: guards.into_iter().collect::<Result<_>>()?,
            deeds: BTreeSet::new(),
            lines: Lines::default(),
            clock: 0.0,
            sword: Swing::new(blade, Default::default())?,
            sword_angle: None,
            bullets: BulletPool::new(rounds)?,
            vision: Vision::new(VisionSettings::default().zones(zones))?,
            crowd: Crowd::new(Default::default())?,
            plate,
            overlaps: OverlapTracker::new(),
            random: fastrand::Rng::with_seed(1),
        })
    }

    pub fn step(&mut self, walls: &AvianWorld, controls: &Controls, seconds: f32) -> Result<()> {
        self.clock += seconds;
        self.lines.0.retain_mut(|(.., left)| {
            *left -= seconds;
            *left > 0.0
        });
        if controls.swing && self.sword_angle.is_none() {
            self.sword_angle = Some(-SWING_REACH);
            self.sword.begin(self.grip(-SWING_REACH))?;
        }
        self.walk(walls, controls, seconds)?;
        self.tread()?;
        self.swing(walls, seconds)?;
        self.shoot(walls, controls.shoot, seconds)?;
        self.watch(walls, seconds)?;
        self.warn(walls, seconds)?;
        self.fly(walls, seconds)
    }

    pub fn alertness(&self, guard: &Person) -> Alertness {
        let awareness = self.crowd.awareness(guard.hitbox, self.player.hitbox);
        awareness.map_or(Alertness::Unaware, |awareness| awareness.alertness())
    }

    fn walk(&mut self, walls: &AvianWorld, controls: &Controls, seconds: f32) -> Result<()> {
        self.player.heading += controls.turn * TURN_SPEED * seconds;
        let way = self.player.eye().forward * controls.walk;
        let (knees, stride) = (self.player.center.with_y(0.4), way * WALK_SPEED * seconds);
        if !walls.any_hit(&Ray::new(knees, knees + stride + way * BODY_RADIUS), &|_| true) {
            self.player.center += stride;
        }
        for (guard, (x, _, heading)) in self.guards.iter_mut().zip(POSTS) {
            guard.center.x = x + 0.3 * (1.5 * self.clock).sin();
            guard.heading = heading + 0.2 * self.clock.sin();
        }
        self.hitboxes.begin_step();
        for person in self.guards.iter().chain([&self.player]) {
            self.hitboxes.move_to(person.hitbox, Pose::from_translation(person.center))?;
        }
        Ok(())
    }

    fn tread(&mut self) -> Result<()> {
        let (pair, mut events) = ((self.player.hitbox, self.plate), Vec::new());
        self.overlaps.step(&self.hitboxes, |first, second| (first, second) == pair, &mut events)?;
        self.deeds.extend(events.iter().map(|event| match event.kind {
            Change::Began => Deed::SteppedOnPlate,
            _ => Deed::LeftPlate,
        }));
        Ok(())
    }

    fn grip(&self, angle: f32) -> Grip {
        let shoulder = self.player.center + TO_HAND;
        Grip::from(Pose::new(shoulder, Vec3::Y * (self.player.heading + angle))).about(shoulder)
    }

    fn swing(&mut self, walls: &AvianWorld, seconds: f32) -> Result<()> {
        let Some(angle) = self.sword_angle else { return Ok(()) };
        let angle = (angle + SWING_SPEED * seconds).min(SWING_REACH);
        self.sword.move_to(self.grip(angle))?;

        let role = |id| match id {
            JoinedId::First(_) => Role::Blocker,
            JoinedId::Second(id) => guard_of(&self.guards, id).map_or(Role::Ignored, Role::Target),
        };
        let (world, mut events) = (Joined(walls, self.hitboxes.view(BODIES)), Vec::new());
        self.sword.step_traced(&world, seconds, role, &mut events)?;
        self.sword.draw(&mut self.lines.lasting(TRAIL_SECONDS));
        for event in events {
            self.lines.spark(event.point);
            if let Outcome::Struck { owner, .. } = event.kind {
                self.deeds.insert(Deed::Struck(owner));
            }
        }
        self.sword_angle = (angle < SWING_REACH && self.sword.is_active()).then_some(angle);
        if self.sword_angle.is_none() {
            self.sword.end();
        }
        Ok(())
    }

    fn shoot(&mut self, walls: &AvianWorld, trigger_held: bool, seconds: f32) -> Result<()> {
        let eye = self.player.eye();
        for fraction in self.player.shots(trigger_held, seconds)? {
            let muzzle = self.player.center + TO_HAND + eye.forward * 0.5;
            let origin = gun::check_muzzle(walls, eye.position, muzzle, |_| true)?.origin;
            for way in self.player.gun.pellets(eye.forward, || self.random.f32()) {
                let shot = Shot::new(origin, way * BULLET_SPEED, self.player.hitbox);
                self.bullets.fire(shot.at(fraction))?;
            }
        }
        Ok(())
    }

    fn watch(&mut self, walls: &AvianWorld, seconds: f32) -> Result<()> {
        let body =
            [TO_EYE, Vec3::ZERO, -TO_EYE].map(|at| BodyPoint::new(self.player.center + at, 1.0));
        let observer = |guard: &Person| Observer::new(guard.hitbox, guard.eye(), &self.vision);
        let observers: Vec<_> = self.guards.iter().map(observer).collect();
        let occluder = |id| match id {
            JoinedId::<Entity, _>::First(_) => Occluder::Opaque,
            JoinedId::Second(hitbox) => Occluder::Body(hitbox),
        };
        let world = Joined(walls, self.hitboxes.view(BODIES));
        let targets = [Target::new(self.player.hitbox, &body)];
        self.crowd.step(&world, &observers, &targets, seconds, occluder, &mut Vec::new())?;

        let fan = FanSettings::default().half_angle(VIEW_HALF_ANGLE).range(VIEW_RANGE).rays(16);
        let mut outline = Vec::new();
        for (index, guard) in self.guards.iter().enumerate() {
            if self.crowd.sight(guard.hitbox, self.player.hitbox).seen {
                self.deeds.insert(Deed::SeenBy(index));
            }
            let color = match self.alertness(guard) {
                Alertness::Unaware => Color::CLEAR,
                Alertness::Suspicious => Color::VIEW,
                _ => Color::HIT,
            };
            let eye = guard.eye();
            vision::fan(walls, &eye, &fan, |_| true, &mut outline)?;
            outline.push(eye.position);
            let mut from = eye.position;
            for &to in &outline {
                self.lines.lasting(0.0).line(from, to, color);
                from = to;
            }
        }
        Ok(())
    }

    /// Alerted guards fire at whatever is near the player.
    fn warn(&mut self, walls: &AvianWorld, seconds: f32) -> Result<()> {
        let settings = NearMissSettings::default().fly_by_range(None);
        for index in 0..self.guards.len() {
            let shooter = self.guards[index].hitbox;
            let alerted = self.alertness(&self.guards[index]) == Alertness::Alerted;
            let in_sight = self.crowd.sight(shooter, self.player.hitbox).seen;
            for fraction in self.guards[index].shots(alerted && in_sight, seconds)? {
                let others = self.guards.iter().chain([&self.player]).map(|person| person.hitbox);
                let spared: Vec<_> = others
                    .filter(|&hitbox| hitbox != shooter)
                    .filter_map(|hitbox| Some(self.hitboxes.collider(hitbox)?.with_id(())))
                    .collect();
                let muzzle = self.guards[index].center + TO_HAND;
                let standoff = Standoff::new(muzzle, self.player.center, &spared);
                let random = || self.random.f32();
                let miss =
                    aim::near_miss_traced(walls, &standoff, &settings, |_| Some(1.0), random)?;
                if let Some(miss) = miss {
                    let velocity = (miss.point - muzzle).normalize() * BULLET_SPEED;
                    self.bullets.fire(Shot::new(muzzle, velocity, shooter).at(fraction))?;
                }
            }
        }
        Ok(())
    }

    fn fly(&mut self, walls: &AvianWorld, seconds: f32) -> Result<()> {
        let (world, mut events) = (Joined(walls, self.hitboxes.view(BODIES)), Vec::new());
        let keep = |&shooter: &ColliderId, id| id != JoinedId::Second(shooter);
        self.bullets.step_traced(&world, seconds, keep, |_| Response::Stop, &mut events)?;
        for event in events {
            match event.kind {
                Happening::Flew { from, to, .. } => {
                    self.lines.lasting(TRAIL_SECONDS).line(from, to, Color::BULLET);
                }
                Happening::Impact { hit, .. } => {
                    self.lines.spark(hit.point);
                    self.deeds.insert(match hit.id {
                        JoinedId::First(_) if event.payload == self.player.hitbox => Deed::ShotWall,
                        JoinedId::First(_) => Deed::WarningShotLanded,
                        JoinedId::Second(id) => {
                            guard_of(&self.guards, id).map_or(Deed::Wounded, Deed::Shot)
                        }
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn guard_of(guards: &[Person], hitbox: ColliderId) -> Option<usize> {
    guards.iter().position(|guard| guard.hitbox == hitbox)
}
