//! Melee: everyone's swings are stepped together, so that blades can parry each other.

use crate::fighter::{Fighter, INTRUDER, NAMES, Who};
use crate::record::{Mark, Record};
use crate::world::{Phase, SOLID, STEP, World};
use fastrand::Rng;
use hitsense::melee::{self, Grip, MeleeEvent, Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::{ColliderId, Pose, Quat, Result, Vec3};

/// People stop this far from an enemy, and start a cut from a little farther.
pub const REACH: f32 = 1.45;
const ARM: f32 = 0.45;
const BLADE: f32 = 0.95;
/// A whole cut takes only four steps. The swing follows the arc between them.
const CUT_SECONDS: f32 = 4.0 * STEP;
const DAMAGE: u32 = 50;

/// Stands in for an animation: a level cut from one side to the other.
#[derive(Clone, Copy, Default)]
struct Cut {
    began: f32,
    /// Radians to the left of forward at which it starts.
    from: f32,
    next_at: f32,
}

pub struct Swords {
    /// A swing's index is its wielder's.
    swings: Vec<Swing<Who>>,
    cuts: Vec<Cut>,
    events: Vec<MeleeEvent<ColliderId, Who>>,
    random: Rng,
}

impl Swords {
    pub fn new(world: &World, random: Rng) -> Result<Self> {
        let sword = Weapon::blade(Vec3::ZERO, Vec3::X * BLADE, 0.02)?;
        let count = world.fighters.len();
        let swings = vec![Swing::new(sword, SwingSettings::default())?; count];
        Ok(Self { swings, cuts: vec![Cut::default(); count], events: Vec::new(), random })
    }

    pub fn step(&mut self, world: &mut World, record: &mut Record) -> Result<()> {
        for who in 0..self.swings.len() {
            self.animate(world, who)?;
        }
        let role = |wielder, id| match world.owner(id) {
            None => Role::Blocker,
            Some(owner) if are_enemies(wielder, owner) => Role::Target(owner),
            Some(_) => Role::Ignored,
        };
        let solid = world.scene.view(SOLID);
        melee::step_all(&mut self.swings, &solid, STEP, role, are_enemies, &mut self.events)?;
        for swing in &self.swings {
            swing.draw(&mut |from, to, _| record.line(Mark::Cut, from, to));
        }

        for event in &self.events {
            let (time, name) = (world.time_at(event.fraction), NAMES[event.swing]);
            match event.kind {
                Outcome::Struck { owner, .. } => {
                    let (victim, speed) = (NAMES[owner], event.velocity.length());
                    record.say(time, format!("{name} cuts {victim} at {speed:.0} m/s"));
                    record.dot(Mark::Wound, event.point);
                    record.tally.cuts += 1;
                    world.hurt(owner, DAMAGE, time, record);
                }
                // Both blades get an event, and one line tells it.
                Outcome::Parried { by } if event.swing == INTRUDER => {
                    record.say(time, format!("{name} and {} cross blades", NAMES[by]));
                    record.dot(Mark::Impact, event.point);
                    record.tally.parries += 1;
                }
                Outcome::Blocked { .. } => record.dot(Mark::Impact, event.point),
                _ => {}
            }
        }
        Ok(())
    }

    /// Begins, moves or ends one fighter's swing.
    fn animate(&mut self, world: &World, who: Who) -> Result<()> {
        let (fighter, swing, cut) =
            (&world.fighters[who], &mut self.swings[who], &mut self.cuts[who]);
        if !fighter.is_up() || world.time > cut.began + CUT_SECONDS - STEP / 2.0 {
            swing.end();
        }
        let in_reach = |(other, enemy): (Who, &Fighter)| {
            are_enemies(who, other)
                && enemy.is_up()
                && enemy.feet.distance(fighter.feet) < REACH + 0.2
        };
        let is_ready = world.phase == Phase::Swords && fighter.is_up() && world.time >= cut.next_at;
        if is_ready && world.fighters.iter().enumerate().any(in_reach) {
            let side = if self.random.bool() { 1.0 } else { -1.0 };
            let rest = if who == INTRUDER { 0.3 } else { 0.6 } + self.random.f32();
            let from = side * (0.4 + self.random.f32());
            *cut = Cut { began: world.time, from, next_at: world.time + rest };
            // The fighter has moved already, and the swing begins where the step did.
            swing.begin(grip(fighter.chest() - fighter.velocity * STEP, fighter.facing, from))?;
        }
        let progress = (world.time + STEP - cut.began) / CUT_SECONDS;
        swing.move_to(grip(fighter.chest(), fighter.facing, cut.from * (1.0 - 2.0 * progress)))
    }
}

fn are_enemies(one: Who, other: Who) -> bool {
    (one == INTRUDER) != (other == INTRUDER)
}

/// The sword at arm's length, `turn` radians to the left of `facing`.
fn grip(shoulder: Vec3, facing: Vec3, turn: f32) -> Grip {
    let rotation = Quat::from_rotation_y(f32::atan2(-facing.z, facing.x) + turn);
    let hand = Pose::from_parts(shoulder + rotation * Vec3::X * ARM, rotation);
    // Naming the pivot keeps the arc true while the wielder runs.
    Grip::from(hand).about(shoulder)
}
