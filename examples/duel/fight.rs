//! The game loop. The two take turns to attack while they circle each other.

use crate::animation::Clip;
use crate::model::{BLADE_RADIUS, Model};
use hitsense::character::Character;
use hitsense::melee::{self, MeleeEvent, Outcome, Reaction, Role, Swing, SwingSettings};
use hitsense::{
    History, Hitbox, Joined, OwnerId, Pose, RayWorld, Result, Scene, ShapeWorld, SharedShape, Vec3,
};
use std::ops::Range;

pub const NAMES: [&str; 2] = ["Red", "Blue"];
/// Seconds in a step: a server's, and a slow one.
pub const STEP: f64 = 0.05;
/// Seconds by which Blue sees Red late.
pub const LAG: f64 = 0.23;
/// How often in a second the sword's pose is taken from the animation.
const POSE_RATE: f64 = 240.0;
/// The part of an attack's clip that can hit.
const ACTIVE: Range<f64> = 0.2..0.8;
const MOST_ATTACKS: usize = 6;

/// One fighter's attack.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub fighter: usize,
    pub clip: &'a Clip,
    pub start: f64,
    pub steps: usize,
}

/// What came of a turn.
pub struct Blow<'a> {
    pub turn: Turn<'a>,
    pub hit: Option<Strike>,
    /// What the swing would have struck in the present, which is the same for one with no lag.
    pub in_the_present: Option<Strike>,
    pub ribbon: Vec<[Vec3; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Strike {
    pub hitbox: Hitbox,
    pub time: f64,
    pub point: Vec3,
}

pub struct Fight<'a> {
    pub fighters: Vec<Character>,
    pub history: History,
    pub blows: Vec<Blow<'a>>,
}

/// Where a fighter stands: facing the other, at a distance that comes and goes.
pub fn place(model: &Model, fighter: usize, time: f64) -> Pose {
    let (side, time) = (fighter as f32 * std::f32::consts::PI, time as f32);
    let away =
        Vec3::new(0.2 * (5.0 * time + side / 2.0).sin(), 0.0, -0.36 - 0.04 * (2.0 * time).sin());
    Pose::rotation(Vec3::Y * (side + 0.3 * time)) * Pose::from_translation(away * model.height)
}

/// Moves a sword along its clip through `times`. `place` says where its wielder stands.
pub fn follow<Owner: Copy + Eq>(
    swing: &mut Swing<Owner>,
    model: &Model,
    Turn { clip, start, .. }: &Turn,
    times: &Range<f64>,
    place: impl Fn(f64) -> Pose,
) -> Result<()> {
    let seconds = times.end - times.start;
    let poses = (seconds * POSE_RATE).round().max(1.0) as usize;
    swing.move_through((0..=poses).map(|pose| {
        let fraction = pose as f64 / poses as f64;
        let time = times.start + seconds * fraction;
        (fraction as f32, model.grip(place(time), clip, (time - start) as f32))
    }))?;
    let fraction =
        |share: f64| ((start + share * f64::from(clip.seconds()) - times.start) / seconds) as f32;
    swing.strike_during(fraction(ACTIVE.start)..fraction(ACTIVE.end))
}

/// A sword that has just begun a swing.
pub fn draw_sword<Owner: Copy + Eq>(model: &Model, radius: f32) -> Result<Swing<Owner>> {
    let mut swing = Swing::new(model.sword(radius)?, SwingSettings::default())?;
    swing.begin(Pose::IDENTITY).map(|()| swing)
}

/// Steps a turn's swing through `times`, among hitboxes whose step is as long, and gives its strike.
pub fn swing_at(
    hitboxes: impl ShapeWorld,
    swing: &mut Swing<OwnerId>,
    model: &Model,
    turn: &Turn,
    times: Range<f64>,
) -> Result<Option<Strike>> {
    follow(swing, model, turn, &times, |time| place(model, turn.fighter, time))?;
    let world = Joined([(Pose::IDENTITY, SharedShape::halfspace(Vec3::Y))], hitboxes);
    let role = |_, id| match world.hitbox(id) {
        Some(Hitbox { owner, .. }) if owner == OwnerId(turn.fighter as u64) => Role::Ignored,
        Some(Hitbox { owner, .. }) => Role::Target(owner),
        None => Role::Blocker,
    };
    // The sword scrapes along the floor, and goes on through whom it strikes.
    let (seconds, mut events) = (times.end - times.start, Vec::new());
    melee::step_all_with(
        &mut [swing],
        &world,
        seconds as f32,
        role,
        |_| Reaction::GoOn,
        &mut events,
    )?;
    let strike = |&MeleeEvent { hitbox, fraction, point, .. }: &MeleeEvent<_, _>| {
        Some(Strike { hitbox: hitbox?, time: times.start + seconds * f64::from(fraction), point })
    };
    Ok(events.iter().find(|event| matches!(event.kind, Outcome::Struck { .. })).and_then(strike))
}

pub fn play(model: &Model) -> Result<Fight<'_>> {
    // This keeps the whole fight, to draw it. A server keeps a second or so.
    let (mut scene, mut history, mut blows) = (Scene::new(), History::new(4096)?, Vec::new());
    let idle = |time: f64| {
        model.idle.bones_at(&model.skeleton, time as f32 % model.idle.seconds().max(1e-3))
    };
    let spawn = |fighter: usize| {
        let root = model.root(place(model, fighter, 0.0));
        Character::spawn(&mut scene, &model.rig, OwnerId(fighter as u64), root, &idle(0.0), ())
    };
    let mut fighters = (0..2).map(spawn).collect::<Result<Vec<_>>>()?;
    let mut now = 0.0;
    history.record(now, &scene)?;

    for (clip, fighter) in
        model.attacks.iter().take(MOST_ATTACKS).flat_map(|clip| [(clip, 0), (clip, 1)])
    {
        let turn = Turn {
            fighter,
            clip,
            start: now,
            steps: (f64::from(clip.seconds()) / STEP).ceil() as usize,
        };
        let [mut swing, mut uncompensated] =
            [draw_sword(model, BLADE_RADIUS)?, draw_sword(model, BLADE_RADIUS)?];
        let mut blow = Blow { turn, hit: None, in_the_present: None, ribbon: Vec::new() };
        for _ in 0..turn.steps {
            let times = now..now + STEP;
            now = times.end;

            scene.begin_step();
            for (index, character) in fighters.iter_mut().enumerate() {
                let bones = if index == fighter {
                    clip.bones_at(&model.skeleton, (now - turn.start) as f32)
                } else {
                    idle(now)
                };
                character.pose(&mut scene, model.root(place(model, index, now)), &bones)?;
            }
            history.record(now, &scene)?;

            let in_the_present = swing_at(&scene, &mut uncompensated, model, &turn, times.clone())?;
            let hit = match turn.lag() {
                0.0 => swing_at(&scene, &mut swing, model, &turn, times)?,
                lag => {
                    let seen =
                        history.during((times.start - lag).max(0.0)..(times.end - lag).max(0.0))?;
                    swing_at(seen, &mut swing, model, &turn, times)?
                }
            };
            (blow.hit, blow.in_the_present) =
                (blow.hit.or(hit), blow.in_the_present.or(in_the_present));
            swing.draw(&mut |from, to, _| blow.ribbon.push([from, to]));
        }
        blows.push(blow);
    }
    Ok(Fight { fighters, history, blows })
}

impl Turn<'_> {
    pub fn lag(&self) -> f64 {
        [0.0, LAG][self.fighter]
    }
}

impl Blow<'_> {
    pub fn describe(&self, model: &Model) -> String {
        let outcome = |strike: Option<Strike>| {
            strike.map_or("misses".into(), |strike| {
                format!(
                    "hits the {} at {:.3} s",
                    model.hitbox_name(strike.hitbox.index),
                    strike.time
                )
            })
        };
        let mut line = format!(
            "{:4} {}: {}",
            NAMES[self.turn.fighter],
            self.turn.clip.name,
            outcome(self.hit)
        );
        if self.turn.lag() > 0.0 {
            line += &format!(" (with no rewind it {})", outcome(self.in_the_present));
        }
        line
    }
}
