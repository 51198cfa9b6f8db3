//! Two measurements on the character at hand: of the step rate, and of judging afterwards.

use crate::fight::{self, Fight, STEP, Turn};
use crate::model::{BLADE_RADIUS, Model};
use hitsense::character::Character;
use hitsense::melee::Role;
use hitsense::{OwnerId, Pose, Result, Scene, Vec3};
use std::fmt;

/// Seconds in a step of the reference, and by how much a strike may differ from it.
const FINE_STEP: f64 = 5e-4;
const SAME_TIME: f64 = 1e-3;
/// Metres. A contact that is no deeper is a graze.
const GRAZE: f32 = 5e-3;
const TARGETS: usize = 12;

#[derive(Debug, Default)]
pub struct StepRates {
    pub same: usize,
    pub grazes: usize,
    pub different: usize,
}

/// When each hitbox of a ring of walking targets is first struck, by blades of these radii.
fn first_strikes(model: &Model, turn: &Turn, step: f64, radii: &[f32]) -> Result<Vec<Vec<f64>>> {
    let (mut scene, bones) = (Scene::new(), model.idle.bones_at(&model.skeleton, 0.0));
    let root = |target: usize, time: f64| {
        let walk = Vec3::new(0.3 * (time as f32 - 0.5), 0.0, 0.5 + 0.1 * (target % 3) as f32)
            * model.height;
        model.root(
            Pose::rotation(Vec3::Y * std::f32::consts::TAU * target as f32 / TARGETS as f32)
                * Pose::from_translation(walk),
        )
    };
    let spawn = |target| {
        Character::spawn(
            &mut scene,
            &model.rig,
            OwnerId(target as u64),
            root(target, 0.0),
            &bones,
            (),
        )
    };
    let mut targets = (0..TARGETS).map(spawn).collect::<Result<Vec<_>>>()?;
    let ids = Vec::from_iter(targets.iter().flat_map(Character::colliders));
    let mut swings =
        radii.iter().map(|&radius| fight::draw_sword(model, radius)).collect::<Result<Vec<_>>>()?;
    let (mut strikes, mut events) = (vec![vec![f64::INFINITY; ids.len()]; radii.len()], Vec::new());
    for index in 0..(f64::from(turn.clip.seconds()) / step).ceil() as usize {
        let times = index as f64 * step..(index + 1) as f64 * step;
        scene.begin_step();
        for (target, character) in targets.iter_mut().enumerate() {
            character.pose(&mut scene, root(target, times.end), &bones)?;
        }
        for (swing, strikes) in swings.iter_mut().zip(&mut strikes) {
            fight::follow(swing, model, turn, &times, |_| Pose::IDENTITY)?;
            // Each hitbox is its own owner here, so that every one is compared.
            swing.step(
                &scene,
                step as f32,
                |id| ids.binary_search(&id).map_or(Role::Ignored, Role::Target),
                &mut events,
            )?;
            for event in &events {
                if let hitsense::melee::Outcome::Struck { owner, .. } = event.kind {
                    strikes[owner] = times.start + step * f64::from(event.fraction);
                }
            }
        }
    }
    Ok(strikes)
}

/// Compares every attack at the game's step rate with the same at a hundred times that.
pub fn step_rates(model: &Model) -> Result<StepRates> {
    let mut rates = StepRates::default();
    for clip in &model.attacks {
        let turn = Turn { fighter: 0, clip, start: 0.0, steps: 0 };
        let coarse = first_strikes(model, &turn, STEP, &[BLADE_RADIUS])?;
        let fine = first_strikes(
            model,
            &turn,
            FINE_STEP,
            &[BLADE_RADIUS + GRAZE, BLADE_RADIUS, BLADE_RADIUS - GRAZE],
        )?;
        for (hitbox, &time) in coarse[0].iter().enumerate() {
            let [thicker, exact, thinner] = [0, 1, 2].map(|blade| fine[blade][hitbox]);
            if time.min(exact).is_infinite() {
                continue;
            }
            // The difference is a graze if a blade that much thicker or thinner accounts for it.
            *match time {
                time if (time - exact).abs() <= SAME_TIME => &mut rates.same,
                time if (thicker..=thinner).contains(&time) => &mut rates.grazes,
                _ => &mut rates.different,
            } += 1;
        }
    }
    Ok(rates)
}

impl fmt::Display for StepRates {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        let Self { same, grazes, different } = self;
        write!(
            to,
            "20 steps a second beside 2,000: {same} strikes agree within 1 ms, {grazes} are grazes under 5 mm, {different} differ"
        )
    }
}

#[derive(Debug, Default)]
pub struct Replay {
    pub same: usize,
    pub different: usize,
    /// Metres between a hit and its replay.
    pub farthest: f32,
}

/// Judges each swing again from the history, a frame at a time and five at a time.
pub fn replay(model: &Model, fight: &Fight) -> Result<Replay> {
    let mut replay = Replay::default();
    for (blow, frames) in fight.blows.iter().flat_map(|blow| [(blow, 1), (blow, 5)]) {
        let (turn, mut swing, mut again) =
            (&blow.turn, fight::draw_sword(model, BLADE_RADIUS)?, None);
        for first in (0..turn.steps).step_by(frames) {
            let [start, end] =
                [first, turn.steps.min(first + frames)].map(|step| turn.start + step as f64 * STEP);
            again = again.or(fight::swing_at(
                fight.history.during(start..end)?,
                &mut swing,
                model,
                turn,
                start..end,
            )?);
        }
        match (blow.in_the_present, again) {
            (None, None) => {}
            (Some(live), Some(again)) if live.hitbox == again.hitbox => {
                (replay.same, replay.farthest) =
                    (replay.same + 1, replay.farthest.max(live.point.distance(again.point)));
            }
            _ => replay.different += 1,
        }
    }
    Ok(replay)
}

impl fmt::Display for Replay {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        let Self { same, different, farthest } = self;
        write!(
            to,
            "judged again from the history: {same} hits agree within {:.3} mm, {different} differ",
            farthest * 1e3
        )
    }
}
