//! The worst frame of a long fight, over its median frame.
//!
//! 64 characters run among props and buildings, shoot in bursts and swing swords, and half of them watch the others.
//! Their hitboxes are recorded. Now and then a frame also has one of the `EVENTS`.

use hitsense::bullet::{BulletEvent, BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::character::{BoneHitbox, Character, Rig};
use hitsense::melee::{self, Role, Swing};
use hitsense::vision::{
    Blast, Crowd, CrowdSettings, Noise, Observer, Occluder, Target, Vision, VisionSettings,
};
use hitsense::{
    ColliderId, Eye, History, Joined, OwnerId, Pose, PreparedShape, RayWorld, Result, Scene,
    SharedShape, Vec3,
};

use crate::Row;
use crate::common::levels::{self, GRAVITY, Random, STEP};
use crate::common::timing::time;
use crate::common::work::sword;
use crate::perception::{FIELD, body, level, on_the_ground};

pub const ROWS: [Row; 1] = [("long_fight", worst_frame, "at most 10")];

const FIGHTERS: usize = 64;
const BONES: usize = 16;
/// Two minutes.
const FRAMES: usize = 7200;
/// The same fight is timed so many times, and each frame's least time counts. So the worst is not an interruption.
const REPLAYS: usize = 3;
/// The frames from one event to the next.
const PAUSE: usize = 37;
const LEVEL: u32 = 1;
const HITBOXES: u32 = 2;

type Event = (&'static str, fn(&mut Fight) -> Result<()>);

const EVENTS: [Event; 6] = [
    ("a gunshot that every guard listens for", Fight::gunshot),
    ("a volley of 8 grenades", Fight::throw_grenades),
    ("a rewound shotgun and a late rocket", Fight::late_shots),
    ("a wave of 8 respawns", Fight::respawn),
    ("a mesh and 100 props that stream in and out", Fight::stream),
    ("a shift of origin", Fight::shift_origin),
];

struct Fighter {
    character: Character,
    /// The middle of the circle that it runs on.
    home: Vec3,
    feet: Vec3,
}

struct Fight {
    scene: Scene<u32>,
    history: History,
    fighters: Vec<Fighter>,
    swings: Vec<Swing<OwnerId>>,
    /// A round's data is its shooter, and whether it is a grenade.
    pool: BulletPool<(OwnerId, bool)>,
    events: Vec<BulletEvent<ColliderId, (OwnerId, bool)>>,
    blast: Blast<OwnerId>,
    crowd: Crowd<OwnerId>,
    vision: Vision,
    rig: Rig,
    chunk: PreparedShape,
    streamed: Vec<ColliderId>,
    /// Where the scene's origin is in the level.
    origin: Vec3,
    random: Random,
    frame: usize,
}

fn occluder(scene: &Scene<u32>, id: ColliderId) -> Occluder<OwnerId> {
    scene.hitbox(id).map_or(Occluder::Opaque, |hitbox| Occluder::Body(hitbox.owner))
}

fn observers<'a>(fighters: &[Fighter], vision: &'a Vision) -> Vec<Observer<'a, OwnerId>> {
    let eye = |it: &Fighter| Eye::new(it.feet + Vec3::Y * 1.7, Vec3::X, Vec3::Y);
    fighters
        .iter()
        .step_by(2)
        .map(|it| Observer::new(it.character.owner(), eye(it), vision))
        .collect()
}

impl Fight {
    fn new() -> Result<Self> {
        let mut scene = level();
        for (pose, shape) in levels::props(200.0) {
            scene.insert(shape, pose, 0)?;
        }
        Vec::from_iter(scene.iter().map(|it| it.0))
            .into_iter()
            .try_for_each(|id| scene.set_layers(id, LEVEL))?;
        let limb = SharedShape::capsule_y(0.12, 0.07);
        let settings = BulletSettings::default().gravity(GRAVITY).life(2.5);
        let mut fight = Self {
            scene,
            history: History::new(32)?,
            fighters: Vec::new(),
            swings: vec![sword(); 8],
            pool: BulletPool::new(settings)?,
            events: Vec::new(),
            blast: Blast::new(6.0)?,
            crowd: Crowd::new(CrowdSettings::default())?,
            vision: Vision::new(VisionSettings::default())?,
            rig: Rig::new(BONES, (0..BONES).map(|bone| BoneHitbox::new(bone, limb.clone())))?,
            chunk: PreparedShape::new(levels::mesh(60.0).remove(0).1)?,
            streamed: Vec::new(),
            origin: Vec3::ZERO,
            random: Random::new(3),
            frame: 0,
        };
        for owner in 0..FIGHTERS as u64 {
            let fighter = fight.spawn(OwnerId(owner))?;
            fight.fighters.push(fighter);
        }
        fight.scene.begin_step();
        Ok(fight)
    }

    fn now(&self) -> f64 {
        self.frame as f64 * f64::from(STEP)
    }

    /// A fighter's feet, and its bones.
    fn skeleton(&self, home: Vec3) -> (Vec3, [Pose; BONES]) {
        let angle = self.now() as f32 * 2.0 + home.x;
        let feet = home + Vec3::new(angle.cos(), 0.0, angle.sin()) * 2.5;
        let swing = Vec3::X * (angle * 4.0).sin();
        let bone = |bone| Pose::new(Vec3::Y * 0.11 * bone as f32 + swing * 0.1, swing);
        (feet.with_y(levels::hills(feet.x, feet.z)) - self.origin, std::array::from_fn(bone))
    }

    fn spawn(&mut self, owner: OwnerId) -> Result<Fighter> {
        let home = on_the_ground(&mut self.random, 1.5 * FIELD);
        let (feet, bones) = self.skeleton(home);
        let root = Pose::from_translation(feet);
        let character = Character::spawn(&mut self.scene, &self.rig, owner, root, &bones, 0)?;
        character.set_layers(&mut self.scene, HITBOXES)?;
        Ok(Fighter { character, home, feet })
    }

    /// A shot from one fighter at another.
    fn shot(&mut self, speed: f32, is_grenade: bool) -> Shot<(OwnerId, bool)> {
        let [from, to] = [(); 2].map(|()| &self.fighters[self.random.0.usize(..FIGHTERS)]);
        let way = (to.feet - from.feet + self.random.direction()).normalize_or(Vec3::X);
        let shot =
            Shot::new(from.feet + Vec3::Y * 1.5, way * speed, (from.character.owner(), is_grenade));
        shot.radius(if is_grenade { 0.05 } else { 0.0 })
    }

    fn step(&mut self) -> Result<()> {
        self.frame += 1;
        self.scene.begin_step();
        for index in 0..FIGHTERS {
            let (feet, bones) = self.skeleton(self.fighters[index].home);
            self.fighters[index].feet = feet;
            self.fighters[index].character.pose(
                &mut self.scene,
                Pose::from_translation(feet),
                &bones,
            )?;
        }
        self.history.record(self.now(), self.scene.view(HITBOXES))?;
        for _ in 0..3 {
            let shot = self.shot(400.0, false);
            self.pool.fire(shot)?;
        }

        let Self { scene, fighters, swings, pool, events, blast, crowd, vision, frame, .. } = self;
        let owner = |id| scene.hitbox(id).map(|hitbox| hitbox.owner);
        let bounce = Response::Bounce { restitution: 0.4, friction: 0.4 };
        let keep = |&(shooter, _): &_, id| owner(id) != Some(shooter);
        pool.step(
            &*scene,
            STEP,
            keep,
            |it| if it.payload.1 { bounce } else { Response::Stop },
            events,
        )?;
        for event in events.iter().filter(|event| event.payload.1) {
            if let Happening::Expired { position, .. } = event.kind {
                let center = scene.carry(position, event.fraction, &|_| true)?;
                blast.catch(&*scene, center, |id| occluder(scene, id), &mut Vec::new())?;
            }
        }

        for (swing, fighter) in swings.iter_mut().zip(&*fighters) {
            let grip = |frame: usize| {
                Pose::new(fighter.feet + Vec3::Y * 1.3, Vec3::Y * 0.3 * (frame % 21) as f32)
            };
            swing.begin(grip(*frame - 1)).and(swing.move_to(grip(*frame)))?;
        }
        let role = |swing: usize, id| match owner(id) {
            Some(OwnerId(who)) if who == swing as u64 => Role::Ignored,
            owner => owner.map_or(Role::Blocker, Role::Target),
        };
        melee::step_all(swings, &*scene, STEP, role, |_, _| false, &mut Vec::new())?;

        let seen = fighters.iter().skip(1).step_by(2);
        let bodies = Vec::from_iter(seen.map(|it| (it.character.owner(), body(it.feet))));
        let targets = Vec::from_iter(bodies.iter().map(|(who, points)| Target::new(*who, points)));
        let guards = observers(fighters, vision);
        crowd.step(&*scene, &guards, &targets, STEP, |id| occluder(scene, id), &mut Vec::new())
    }

    fn gunshot(&mut self) -> Result<()> {
        let shooter = &self.fighters[self.random.0.usize(..FIGHTERS)];
        let noise = Noise::new(shooter.character.owner(), shooter.feet + Vec3::Y * 1.5, 10.0);
        let (guards, scene) = (observers(&self.fighters, &self.vision), &self.scene);
        self.crowd.hear(scene, &guards, &[noise], |id| occluder(scene, id), &mut Vec::new())
    }

    /// They all go off in one later frame.
    fn throw_grenades(&mut self) -> Result<()> {
        (0..8).try_for_each(|_| {
            let shot = self.shot(12.0, true);
            self.pool.fire(shot).map(drop)
        })
    }

    fn late_shots(&mut self) -> Result<()> {
        let (pellets, now) = ([(); 12].map(|()| self.shot(400.0, false)), self.now());
        let rocket = self.shot(40.0, false);
        let (rocket, level) = (self.pool.fire(rocket)?.id, self.scene.view(LEVEL));
        let (stop, mut events) = (Response::Stop, Vec::new());
        let then = Joined(level, self.history.at(now - 0.25)?);
        self.pool.hitscan_all(&then, &pellets, |_, _| true, |_| stop, &mut events)?;
        let since = Joined(level, self.history.during(now - 0.25..now)?);
        self.pool.catch_up(rocket, &since, 0.25, |_, _| true, |_| stop, &mut events)
    }

    fn respawn(&mut self) -> Result<()> {
        for _ in 0..8 {
            let index = self.random.0.usize(..FIGHTERS);
            let fighter = self.spawn(OwnerId(index as u64))?;
            std::mem::replace(&mut self.fighters[index], fighter)
                .character
                .despawn(&mut self.scene);
        }
        Ok(())
    }

    fn stream(&mut self) -> Result<()> {
        self.streamed.drain(..).for_each(|id| _ = self.scene.remove(id));
        let corner = Vec3::new(200.0, 0.0, self.random.range(0.0, 140.0)) - self.origin;
        self.streamed.push(self.scene.insert_prepared(
            self.chunk.clone(),
            Pose::from_translation(corner),
            0,
        )?);
        let barrel = SharedShape::cylinder(0.5, 0.3);
        for _ in 0..100 {
            let pose = Pose::from_translation(corner + self.random.place(60.0));
            self.streamed.push(self.scene.insert(barrel.clone(), pose, 0)?);
        }
        self.streamed.iter().try_for_each(|&id| self.scene.set_layers(id, LEVEL))
    }

    fn shift_origin(&mut self) -> Result<()> {
        let shift = self.fighters[0].feet;
        self.origin += shift;
        self.pool.shift_origin(&self.scene, shift)?;
        self.swings.iter_mut().try_for_each(|swing| swing.shift_origin(shift))?;
        self.scene.shift_origin(shift).and(self.history.shift_origin(shift))?;
        self.crowd.shift_origin(shift)
    }
}

fn event_in(frame: usize) -> Option<Event> {
    (frame % PAUSE == PAUSE - 1).then(|| EVENTS[frame / PAUSE % EVENTS.len()])
}

fn worst_frame() -> f64 {
    let mut times = vec![f64::INFINITY; FRAMES];
    for _ in 0..REPLAYS {
        let mut fight = Fight::new().unwrap();
        for (frame, least) in times.iter_mut().enumerate() {
            let event = event_in(frame);
            let taken = time(|| {
                fight.step().unwrap();
                event.into_iter().for_each(|(_, happen)| happen(&mut fight).unwrap());
            });
            *least = least.min(taken.as_secs_f64());
        }
    }
    let mut sorted = times.clone();
    sorted.sort_by(f64::total_cmp);
    let median = sorted[FRAMES / 2];
    println!("# long_fight: the median is {:.0} microseconds", median * 1e6);
    for name in EVENTS.map(|it| Some(it.0)).into_iter().chain([None]) {
        let frames = (0..FRAMES).filter(|&frame| event_in(frame).map(|it| it.0) == name);
        let frame = frames.max_by(|&a, &b| times[a].total_cmp(&times[b])).unwrap();
        let (worst, name) = (times[frame] / median, name.unwrap_or("no new event"));
        println!("# long_fight: {worst:.1} in frame {frame}, with {name}");
    }
    sorted[FRAMES - 1] / median
}
