//! What each fixture holds, and a game that plays on with whatever was loaded.

use super::formats::Format;
use hitsense::aim::{self, NearMissSettings, Pacing, Standoff};
use hitsense::bullet::{
    BulletId, BulletPool, BulletSettings, Decal, Drag, Material, Response, Ring, Shot,
};
use hitsense::character::{Character, Rig};
use hitsense::gun::{FireMode, Gun, GunSettings};
use hitsense::melee::{self, PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::overlap::{OverlapTracker, Rect};
use hitsense::vision::{
    self, Awareness, BodyPoint, Crowd, CrowdSettings, FanSettings, FloorCone, FloorConeSettings,
    Observer, Occluder, Sight, Target, Vision,
};
use hitsense::{
    ColliderId, Eye, History, JoinedId, OwnerId, Pose, Ray, RayWorld, Scene, SceneIds, SharedShape,
    Vec3,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::fmt::Debug;
use support::route::routed;

pub trait Form: Serialize + DeserializeOwned + Debug {
    /// Uses every part. A call may be refused, but may not panic or answer NaN.
    fn play(&mut self);
}

/// A file, or why there is none.
type Saved = Result<Vec<u8>, String>;

/// One set of values as a release saved it, in each format.
pub struct Fixture {
    pub name: &'static str,
    files: [&'static [u8]; 3],
    /// Loads, and saves in the second format.
    pub convert: fn(Format, &[u8], Format) -> Saved,
    /// Loads and plays on, and says whether it could load.
    pub play: fn(Format, &[u8]) -> bool,
    /// Loads, and prints the value as it is and then as it is after playing on.
    pub states: fn(Format, &[u8]) -> [String; 2],
}

impl Fixture {
    pub fn file(&self, format: Format) -> &'static [u8] {
        self.files[format as usize]
    }
}

macro_rules! fixture {
    ($version:literal, $name:literal, $form:ty) => {
        Fixture {
            name: $name,
            files: [
                include_bytes!(concat!("../fixtures/v", $version, "/", $name, ".ron")),
                include_bytes!(concat!("../fixtures/v", $version, "/", $name, ".json")),
                include_bytes!(concat!("../fixtures/v", $version, "/", $name, ".postcard")),
            ],
            convert: |from, bytes, to| Ok(to.save(&from.load::<$form>(bytes)?)),
            play: load_and_play::<$form>,
            states: states::<$form>,
        }
    };
}

pub const FIXTURES: [Fixture; 11] = [
    fixture!(1, "settings", Settings),
    fixture!(1, "defaults", Settings),
    fixture!(1, "melee", Melee),
    fixture!(1, "vision", Guards),
    fixture!(1, "guns", Vec<Gun>),
    fixture!(1, "bullets", Bullets),
    fixture!(1, "scene", Level),
    fixture!(2, "bullet_states", BulletPool<u32>),
    fixture!(2, "characters", Duel),
    fixture!(2, "perception", Patrol),
    fixture!(3, "raid", Raid),
];

fn load_and_play<T: Form>(format: Format, bytes: &[u8]) -> bool {
    let Ok(mut form) = format.load::<T>(bytes) else { return false };
    form.play();
    // Whatever state a game comes to must load again.
    let saved = Format::Postcard.save(&form);
    let again = Format::Postcard.load::<T>(&saved).map(|again| Format::Postcard.save(&again));
    assert!(again == Ok(saved), "{form:?} does not come back as it was saved");
    true
}

/// A `History` has no `PartialEq`, and printing also tells the two zeros apart.
fn states<T: Form>(format: Format, bytes: &[u8]) -> [String; 2] {
    let mut form = format.load::<T>(bytes).unwrap();
    let loaded = format!("{form:?}");
    form.play();
    [loaded, format!("{form:?}")]
}

#[track_caller]
fn no_nan(answer: impl Debug) {
    let printed = format!("{answer:?}");
    assert!(!printed.contains("NaN"), "{printed}");
}

/// A box from x = 4.5 to 5.5, and a ball above it.
pub fn world() -> [(Pose, SharedShape); 2] {
    [
        (Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(0.5, 0.5, 0.5)),
        (Pose::translation(5.0, 3.0, 0.0), SharedShape::ball(0.5)),
    ]
}

const EYE: Eye = Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y);
const STEPS: [f32; 3] = [0.5, 0.0, 0.02];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub guns: Vec<GunSettings>,
    pub modes: Vec<FireMode>,
    pub bullets: Vec<BulletSettings>,
    pub drags: Vec<Drag>,
    pub materials: Vec<Material>,
    pub weapons: Vec<Weapon>,
    pub swings: Vec<SwingSettings>,
    pub visions: Vec<Vision>,
    pub crowds: Vec<CrowdSettings>,
    pub fans: Vec<FanSettings>,
    pub near_misses: Vec<NearMissSettings>,
}

/// Settings that have loaded are valid, so no constructor refuses them.
impl Form for Settings {
    fn play(&mut self) {
        Vec::from_iter(self.guns.iter().map(|gun| Gun::new(gun.clone()).unwrap())).play();
        for (settings, material) in self.bullets.iter().zip(&self.materials) {
            // A new pool takes all its memory at once.
            let mut pool =
                BulletPool::new(settings.clone().capacity(settings.capacity.min(8))).unwrap();
            fly(&mut pool, &Response::Pierce(*material));
        }
        for (weapon, settings) in self.weapons.iter().zip(&self.swings) {
            let mut swing = Swing::new(weapon.clone(), settings.clone()).unwrap();
            swing.begin(Pose::IDENTITY).unwrap();
            slash(&mut [swing]);
        }
        for (vision, settings) in self.visions.iter().zip(&self.crowds) {
            no_nan(watch(&mut Crowd::new(settings.clone()).unwrap(), vision, 0.5));
        }
        for settings in &self.fans {
            let mut outline = Vec::new();
            vision::fan(&world(), &EYE, settings, |_| true, &mut outline).unwrap();
            assert!(outline.iter().all(|point| point.is_finite()));
        }
        for settings in &self.near_misses {
            let standoff = Standoff::<()>::new(Vec3::ZERO, Vec3::new(5.0, 0.0, 1.5), &[]);
            no_nan(aim::near_miss(&world(), &standoff, settings, |_| Some(1.0), || 0.4).unwrap());
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Melee {
    pub swings: Vec<Swing<usize>>,
    pub claws: PointTracker<usize>,
}

fn slash(swings: &mut [Swing<usize>]) {
    let (world, mut events, role) = (world(), Vec::new(), |_, id| Role::Target(id));
    for (index, seconds) in STEPS.into_iter().enumerate() {
        _ = melee::step_all(
            swings,
            &*routed(&world, index == 1),
            seconds,
            role,
            |_, _| true,
            &mut events,
        );
        no_nan(&events);
        for swing in &mut *swings {
            swing.draw(&mut |from, to, _| no_nan((from, to)));
            swing.move_to(Pose::translation(5.0, 0.0, index as f32)).unwrap();
            no_nan(swing.stopped_at());
        }
    }
}

impl Form for Melee {
    fn play(&mut self) {
        slash(&mut self.swings);
        for seconds in STEPS {
            let mut events = Vec::new();
            _ = self.claws.step(&world(), seconds, Role::Target, &mut events);
            no_nan(events);
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Guards {
    pub sight: Sight,
    pub awareness: Awareness,
    pub crowd: Crowd<u32>,
}

/// Guard 1 looks at targets 2 and 3, which are in the open. The second is farther.
pub fn watch(
    crowd: &mut Crowd<u32>,
    vision: &Vision,
    seconds: f32,
) -> Vec<vision::CrowdEvent<u32>> {
    let bodies = [2.0, 3.0].map(|x| [BodyPoint::new(Vec3::X * x, 1.0)]);
    let targets = [Target::new(2, &bodies[0]), Target::new(3, &bodies[1])];
    let (observers, mut events) = ([Observer::new(1, EYE, vision)], Vec::new());
    crowd.step(&world(), &observers, &targets, seconds, |_| Occluder::Opaque, &mut events).unwrap();
    events
}

impl Form for Guards {
    fn play(&mut self) {
        let (vision, mut events) = (Vision::new(Default::default()).unwrap(), Vec::new());
        for (seconds, sight) in STEPS.into_iter().zip([Sight::UNSEEN, self.sight, self.sight]) {
            self.awareness.step(&sight, seconds, &mut events).unwrap();
            no_nan((&events, self.awareness.meter(), self.awareness.last_known()));
            no_nan(watch(&mut self.crowd, &vision, seconds));
            no_nan(Vec::from_iter(self.crowd.targets_of(1)));
        }
    }
}

impl Form for Vec<Gun> {
    fn play(&mut self) {
        let mut events = Vec::new();
        for gun in self {
            for (seconds, is_held) in STEPS.into_iter().zip([true, false, true]) {
                gun.step(is_held, seconds, &mut events).unwrap();
                no_nan((&events, gun.reload_remaining(), gun.pellets(Vec3::X, || 0.4).next()));
            }
            gun.reload();
            gun.step(false, 60.0, &mut events).unwrap();
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Bullets {
    pub pool: BulletPool<u32>,
    pub oldest: BulletId,
    pub gone: BulletId,
    pub holes: Ring<Decal<usize>>,
}

fn fly(pool: &mut BulletPool<u32>, response: &Response) {
    let mut events = Vec::new();
    for seconds in STEPS {
        _ = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 600.0, 0));
        _ = pool.step(&world(), seconds, |_, _| true, |_| *response, &mut events);
        no_nan((events.first(), events.last(), Vec::from_iter(pool.iter())));
        assert!(pool.len() == pool.iter().count() && pool.len() <= pool.settings().capacity);
    }
}

impl Form for BulletPool<u32> {
    fn play(&mut self) {
        fly(&mut self.clone(), &Response::Bounce { restitution: 0.5, friction: 0.5 });
        fly(self, &Response::Pierce(Material::default()));
    }
}

impl Form for Bullets {
    fn play(&mut self) {
        fly(&mut self.pool.clone(), &Response::Bounce { restitution: 1.0, friction: 0.0 });
        self.pool.remove(self.gone);
        fly(&mut self.pool, &Response::Pierce(Material::default()));
        self.pool.remove(self.oldest);
        no_nan(Vec::from_iter(self.holes.iter().map(|hole| hole.placement(&world()))));
        if let Some(hole) = { self.holes.iter().next().copied() } {
            self.holes.push(hole);
        }
        assert!(self.holes.len() <= self.holes.capacity());
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Level {
    pub ids: SceneIds,
    pub colliders: Vec<ColliderId>,
    pub gone: ColliderId,
    pub joined: Vec<JoinedId<ColliderId, usize>>,
    pub contacts: OverlapTracker<ColliderId>,
    pub zone: Rect,
}

impl Level {
    /// Every collider is a ball at the origin.
    pub fn scene(&self) -> hitsense::Result<Scene> {
        let ball = |&id| (id, SharedShape::ball(1.0), Pose::IDENTITY, ());
        Scene::restore(&self.ids, self.colliders.iter().map(ball))
    }
}

impl Form for Level {
    fn play(&mut self) {
        let Ok(mut scene) = self.scene() else { return };
        scene.remove(self.gone);
        for &old in self.colliders.iter().take(2) {
            let [first, second] =
                [(); 2].map(|()| scene.insert(SharedShape::ball(1.0), Pose::IDENTITY, ()).unwrap());
            assert!(first != second && !self.colliders.contains(&first));
            self.contacts.step(&scene, |_, _| true, &mut Vec::new()).unwrap();
            scene.remove(old);
        }
        assert_eq!(scene.iter().count(), scene.len());
        self.ids = scene.save_ids();
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Duel {
    pub ids: SceneIds,
    pub history: History,
    pub swing: Swing<usize>,
    pub pool: BulletPool<u32>,
}

impl Form for Duel {
    fn play(&mut self) {
        slash(std::slice::from_mut(&mut self.swing));
        self.pool.play();
        if let Some(window) = self.history.window() {
            let past = self.history.during(*window.start()..*window.end()).unwrap();
            no_nan(
                past.cast_ranked(&Ray::new(Vec3::ZERO, Vec3::X * 9.0).during(0.0..1.0), &|_| true),
            );
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Patrol {
    pub guards: Guards,
    pub gun: Gun,
    pub pacing: Pacing,
    pub cone: FloorConeSettings,
}

impl Form for Patrol {
    fn play(&mut self) {
        self.guards.play();
        vec![self.gun.clone()].play();
        no_nan((self.pacing.miss_radius(0.0), self.guards.awareness.last_known()));
        self.pacing.step(0.5, 0.5).unwrap();
        FloorCone::new(self.cone.clone()).unwrap();
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Raid {
    pub duel: Duel,
    pub rig: Rig,
    pub responses: Vec<Response>,
    pub occluders: Vec<Occluder<u32>>,
    pub guards: Guards,
}

impl Form for Raid {
    fn play(&mut self) {
        self.duel.play();
        self.guards.play();
        let mut pool = BulletPool::new(BulletSettings::default().capacity(1)).unwrap();
        self.responses.iter().for_each(|response| fly(&mut pool, response));
        let (mut scene, bones) = (Scene::new(), vec![Pose::IDENTITY; self.rig.bone_count()]);
        _ = Character::spawn(&mut scene, &self.rig, OwnerId(1), Pose::IDENTITY, &bones, ());
        no_nan(scene.cast_ranked(&Ray::new(Vec3::X * -9.0, Vec3::ZERO), &|_| true));
        let points = [BodyPoint::new(Vec3::X * 9.0, 1.0)];
        for &occluder in &self.occluders {
            no_nan(Target::new(0, &points).exposure(&world(), Vec3::ZERO, |_| occluder));
        }
    }
}
