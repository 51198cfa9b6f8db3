//! Flies one shot at things that share a frame, and writes down what happened in that frame.

use crate::bullets::kit::Thing;
use hitsense::bullet::{
    BulletEvent, BulletPool, BulletSettings, Expiry, Happening, Impact, Material, Response, Shot,
};
use hitsense::{Hit, Motion, Pose, Scene, ShapeWorld, Vec3};
use oracle::{DQuat, DVec3, Rigid};

/// A frame that turns steadily about a pivot, which moves steadily. The vectors are in its own axes,
/// as they are when the shot is fired.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub pose: Pose,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub pivot: DVec3,
}

impl Frame {
    /// Its pose so many seconds after the shot.
    fn at(&self, seconds: f64) -> Rigid {
        let turn = DQuat::from_scaled_axis(self.spin * seconds);
        let shift = self.pivot + self.velocity * seconds - turn * self.pivot;
        Rigid::from(self.pose).compose(&Rigid::new(shift, turn))
    }

    /// The world's velocity of one of its points.
    fn velocity_of(&self, point: DVec3, seconds: f64) -> DVec3 {
        let turning = self.at(seconds).rotation * self.spin.cross(point - self.pivot);
        self.at(0.0).rotation * self.velocity + turning
    }

    fn mark(&self, point: Vec3, velocity: Vec3, seconds: f64) -> Mark {
        let pose = self.at(seconds);
        let point = pose.to_local(point.into());
        let relative = velocity.as_dvec3() - self.velocity_of(point, seconds);
        Mark { point, velocity: pose.rotation.conjugate() * relative, seconds, ..Mark::default() }
    }
}

/// An event, in the frame. The fields that it does not have are zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub collider: usize,
    pub part: u32,
    pub point: DVec3,
    pub velocity: DVec3,
    pub thickness: f64,
    pub seconds: f64,
}

#[derive(Debug, Default)]
pub struct Flight {
    /// Each collider and part that the game was asked about.
    pub asked: Vec<(usize, u32)>,
    pub impacts: Vec<Mark>,
    pub exits: Vec<Mark>,
    pub lodged: Option<Mark>,
    /// Its speed in the frame after the last exit.
    pub speed: f64,
}

/// A shot, given in the frame, and how it is flown.
#[derive(Clone, Debug)]
pub struct Firing {
    pub frame: Frame,
    pub origin: DVec3,
    pub velocity: DVec3,
    pub settings: BulletSettings,
    /// Steps a second, or `None` for a hitscan shot.
    pub rate: Option<u16>,
    /// The fraction of its first step at which it is fired.
    pub fraction: f32,
    pub on_scene: bool,
    /// It is followed until it lodges or its X is more than this.
    pub until: f64,
}

/// The game's side of a flight.
pub struct Target<'a> {
    pub things: &'a [Thing],
    /// Turns a hit's part into the name by which the test knows it.
    pub name: &'a dyn Fn(u32) -> u32,
    pub material: &'a dyn Fn(usize, u32) -> Material,
}

impl Firing {
    /// A thin round along the X axis of a still frame, on a scene, at 60 steps a second.
    pub fn along_x(speed: f64, until: f64) -> Self {
        Self {
            frame: Frame::default(),
            origin: DVec3::ZERO,
            velocity: DVec3::X * speed,
            settings: BulletSettings::default().capacity(1),
            rate: Some(60),
            fraction: 0.0,
            on_scene: true,
            until,
        }
    }

    fn step(&self) -> f32 {
        self.rate.map_or(0.0, |rate| 1.0 / f32::from(rate))
    }

    /// Seconds since the shot, after so many steps.
    fn seconds(&self, steps: f64) -> f64 {
        (steps - f64::from(self.fraction)) * f64::from(self.step())
    }

    fn shot(&self) -> Shot<()> {
        let start = self.frame.at(0.0);
        let velocity = start.rotation * self.velocity + self.frame.velocity_of(self.origin, 0.0);
        Shot::new(start.to_world(self.origin).as_vec3(), velocity.as_vec3(), ())
    }

    fn motion(&self, own: Pose, step: f64) -> Motion {
        let pose = |steps| self.frame.at(self.seconds(steps)).compose(&own.into()).to_pose();
        if self.frame.velocity == DVec3::ZERO && self.frame.spin == DVec3::ZERO {
            return pose(0.0).into();
        }
        let pivot = Rigid::from(own).to_local(self.frame.pivot);
        Motion::about(pose(step), pose(step + 1.0), pivot.as_vec3())
    }

    pub fn fly(&self, target: &Target) -> Flight {
        let mut pool = BulletPool::new(self.settings.clone()).unwrap();
        let bullet = self.rate.map(|_| pool.fire(self.shot().at(self.fraction)).unwrap().id);
        let (mut scene, mut flight) = (Scene::new(), Flight::default());
        let ids = Vec::from_iter(target.things.iter().enumerate().map(|(index, (own, shape))| {
            scene.insert(shape.clone(), self.motion(*own, 0.0).start(), index).unwrap()
        }));
        for step in (0..).map(f64::from) {
            let moved = |(own, shape): &Thing| (self.motion(*own, step), shape.clone());
            let slice = Vec::from_iter(target.things.iter().map(moved));
            if self.on_scene {
                scene.begin_step();
                for (id, (motion, _)) in ids.iter().zip(&slice) {
                    scene.set_motion(*id, *motion).unwrap();
                }
                let index = |id| *scene.data(id).unwrap();
                self.advance(&mut pool, &scene, &index, target, step, &mut flight);
            } else {
                self.advance(&mut pool, &slice[..], &|index| index, target, step, &mut flight);
            }
            assert!(flight.asked.len() < 100, "the game is asked without end: {flight:?}");
            let Some(bullet) = bullet.and_then(|id| pool.get(id)) else {
                break;
            };
            let now = self.frame.mark(bullet.position, bullet.velocity, self.seconds(step + 1.0));
            if now.point.x > self.until {
                // In a turning frame the speed of a free round changes, so there the last exit's stands.
                if self.frame.spin == DVec3::ZERO {
                    flight.speed = now.velocity.length();
                }
                break;
            }
        }
        flight
    }

    fn advance<World: ShapeWorld + ?Sized>(
        &self,
        pool: &mut BulletPool<()>,
        world: &World,
        index: &dyn Fn(World::Id) -> usize,
        target: &Target,
        step: f64,
        flight: &mut Flight,
    ) {
        let name = |hit: &Hit<World::Id>| (index(hit.id), hit.part.map_or(0, target.name));
        let respond = |impact: &Impact<World::Id, ()>| {
            let (collider, part) = name(&impact.hit);
            flight.asked.push((collider, part));
            Response::Pierce((target.material)(collider, part))
        };
        let mut events = Vec::new();
        match self.rate {
            Some(_) => pool.step(world, self.step(), |_, _| true, respond, &mut events),
            None => pool.hitscan(world, self.shot(), |_, _| true, respond, &mut events),
        }
        .unwrap();
        assert!(events.is_sorted_by_key(|event| event.fraction), "events are in time order");
        for BulletEvent { fraction, kind, .. } in events {
            assert!(flight.lodged.is_none(), "nothing follows a bullet's end");
            let seconds = self.seconds(step + f64::from(fraction));
            let mark = |hit: Hit<World::Id>, velocity| {
                let (collider, part) = name(&hit);
                Mark { collider, part, ..self.frame.mark(hit.point, velocity, seconds) }
            };
            match kind {
                Happening::Impact { hit, velocity, .. } => flight.impacts.push(mark(hit, velocity)),
                Happening::Exit { hit, velocity, thickness, .. } => {
                    let exit = Mark { thickness: thickness.into(), ..mark(hit, velocity) };
                    flight.speed = exit.velocity.length();
                    flight.exits.push(exit);
                }
                Happening::Expired { reason: Expiry::Lodged, position, .. } => {
                    flight.lodged = Some(self.frame.mark(position, Vec3::ZERO, seconds));
                }
                Happening::Expired { reason: Expiry::Range, .. } if self.rate.is_none() => {}
                Happening::Expired { reason, .. } => panic!("it expired by {reason:?}: {flight:?}"),
                _ => panic!("an event that piercing does not call for, after {flight:?}"),
            }
        }
    }
}
