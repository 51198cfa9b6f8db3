//! Guns say when a shot leaves, aim says where to, and the bullet pool says what it hits.

use crate::camera::Camera;
use crate::fighter::{Fighter, NAMES, Who};
use crate::record::{Mark, Record};
use crate::watch::Watch;
use crate::world::{Phase, SOLID, STEP, WALLS, World};
use fastrand::Rng;
use hitsense::aim::{self, NearMissSettings, Pacing, PacingSettings, Standoff, Trajectory};
use hitsense::bullet::{BulletEvent, BulletPool, BulletSettings, Drag, Happening, Response, Shot};
use hitsense::gun::{self, FireMode, Gun, GunAction, GunEvent, GunSettings};
use hitsense::{Angle, ColliderId, Hit, Result, ShapeWorld, Sweep, Vec3};

/// Metres a second.
const MUZZLE_SPEED: f32 = 300.0;
const DAMAGE: u32 = 6;
const SPREAD: Angle = Angle::degrees(1.5);
/// Seconds of warning shots, after which the guards wait to see what the intruder does.
const WARNING_SECONDS: f32 = 1.0;

/// What each bullet carries.
#[derive(Clone, Copy)]
struct Round {
    shooter: Who,
    is_warning: bool,
}

pub struct Gunfire {
    /// One for each fighter, though the intruder never draws.
    guns: Vec<Gun>,
    pacings: Vec<Pacing>,
    /// Who fires in this step, and at what fraction of it.
    firing: Vec<(Who, f32)>,
    bullets: BulletPool<Round>,
    gun_events: Vec<GunEvent>,
    bullet_events: Vec<BulletEvent<ColliderId, Round>>,
    random: Rng,
}

impl Gunfire {
    pub fn new(world: &World, mut random: Rng) -> Result<Self> {
        let pistol = |_| {
            let settings = GunSettings::default().magazine(6).spare(Some(12)).reload_seconds(1.0);
            let bursts =
                settings.mode(FireMode::RepeatingBurst(2)).burst_pause(0.3 + 0.2 * random.f32());
            Gun::new(bursts.rounds_per_minute(450.0).spread_half_angle(SPREAD))
        };
        let rounds = BulletSettings::default().gravity(Vec3::Y * -9.81).range(100.0).tracers(true);
        let rounds = rounds.drag(Drag::G1 { coefficient: 0.15 }).wind(Vec3::Z * 4.0);
        let pacing = Pacing::new(PacingSettings::default().closing_seconds(1.5).last_radius(2.0))?;
        Ok(Self {
            guns: world.fighters.iter().map(pistol).collect::<Result<_>>()?,
            pacings: vec![pacing; world.fighters.len()],
            firing: Vec::new(),
            bullets: BulletPool::new(rounds.capacity(64))?,
            gun_events: Vec::new(),
            bullet_events: Vec::new(),
            random,
        })
    }

    pub fn pull_triggers(
        &mut self,
        world: &World,
        watch: &Watch,
        camera: &Camera,
        record: &mut Record,
    ) -> Result<()> {
        self.firing.clear();
        for (who, guard) in world.guards() {
            let wants_to = match world.phase {
                Phase::Warning => world.time < world.phase_began + WARNING_SECONDS,
                // It is only fair that nobody shoots to kill from off screen.
                Phase::Shooting => camera.shows(guard.body) && !friend_in_the_way(world, guard),
                Phase::Sneaking | Phase::Swords => false,
            };
            let sight = watch.sight(who);
            if world.phase > Phase::Sneaking {
                self.pacings[who].step(sight.score, STEP)?;
            }
            self.guns[who].step(wants_to && sight.seen, STEP, &mut self.gun_events)?;
            for event in &self.gun_events {
                match event.kind {
                    GunAction::Fired => self.firing.push((who, event.fraction)),
                    GunAction::BeganReload => {
                        record
                            .say(world.time_at(event.fraction), format!("{} reloads", NAMES[who]));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Turns each shot of this step into a bullet.
    pub fn aim(&mut self, world: &World, camera: &Camera, record: &mut Record) -> Result<()> {
        for &(shooter, fraction) in &self.firing {
            let (guard, intruder) = (&world.fighters[shooter], world.intruder());
            // A muzzle that pokes through a wall must not fire from the far side of it.
            let (walls, eye) = (world.scene.view(WALLS), guard.eye().position);
            let muzzle = gun::check_muzzle(&walls, eye, guard.muzzle(), |_| true)?.origin;

            // Fire closes in while the intruder stays in the open, and is aimed to hit only past the line.
            let (pacing, rounds) = (&self.pacings[shooter], self.bullets.settings());
            let closest = (world.phase == Phase::Warning).then_some(pacing.settings().last_radius);
            let miss_radius = pacing.miss_radius(fraction).or(closest);
            let aim = if let Some(radius) = miss_radius {
                let point =
                    near_miss(world, camera, (shooter, muzzle, rounds), radius, &mut self.random)?;
                point.map(|point| point - muzzle)
            } else {
                let (chest, velocity) = (intruder.chest(), intruder.velocity);
                aim::lead_with_drag(muzzle, MUZZLE_SPEED, chest, velocity, rounds, Trajectory::Low)
                    .map(|lead| lead.direction)
            };
            let spread = |aim| self.guns[shooter].pellets(aim, || self.random.f32()).next();
            let Some(direction) = aim.and_then(spread) else { continue };
            let is_warning = miss_radius.is_some();
            let shot = Shot::new(muzzle, direction * MUZZLE_SPEED, Round { shooter, is_warning });
            self.bullets.fire(shot.at(fraction))?;

            if is_warning && record.tally.warning_shots == 0 {
                let line = format!("{} fires the first warning shot", NAMES[shooter]);
                record.say(world.time_at(fraction), line);
            }
            record.tally.warning_shots += u32::from(is_warning);
            record.tally.aimed_shots += u32::from(!is_warning);
        }
        Ok(())
    }

    pub fn fly(&mut self, world: &mut World, record: &mut Record) -> Result<()> {
        let not_shooter = |round: &Round, id| world.owner(id) != Some(round.shooter);
        let solid = world.scene.view(SOLID);
        self.bullets.step(
            &solid,
            STEP,
            not_shooter,
            |_| Response::Stop,
            &mut self.bullet_events,
        )?;

        for event in &self.bullet_events {
            let (Round { shooter, is_warning }, time) =
                (event.payload, world.time_at(event.fraction));
            match event.kind {
                Happening::Flew { from, to, .. } => {
                    record.line(
                        if is_warning { Mark::WarningShot } else { Mark::AimedShot },
                        from,
                        to,
                    );
                }
                Happening::Impact { hit, .. } => {
                    let Some(victim) = world.owner(hit.id) else {
                        record.dot(Mark::Impact, hit.point);
                        continue;
                    };
                    record.say(time, format!("{} shoots {}", NAMES[shooter], NAMES[victim]));
                    record.dot(Mark::Wound, hit.point);
                    record.tally.warning_hits += u32::from(is_warning);
                    record.tally.aimed_hits += u32::from(!is_warning);
                    world.hurt(victim, DAMAGE, time, record);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// A point near the intruder that can be shot at without hurting anyone.
fn near_miss(
    world: &World,
    camera: &Camera,
    (shooter, muzzle, rounds): (Who, Vec3, &BulletSettings),
    radius: f32,
    random: &mut Rng,
) -> Result<Option<Vec3>> {
    let (intruder, own_body) = (world.intruder(), world.fighters[shooter].body);
    let bodies = world.fighters.iter().map(|fighter| fighter.body).filter(|&id| id != own_body);
    let spared: Vec<_> = bodies.filter_map(|id| world.scene.collider(id)).collect();
    let walls_first = |hit: &Hit| if hit.normal.y > 0.7 { 0.3 } else { 1.0 };
    let standoff = Standoff::new(muzzle, intruder.chest(), &spared)
        .seen_from(intruder.eye())
        .preferring(&walls_first)
        .fired_with(rounds, MUZZLE_SPEED, SPREAD)
        .moving(intruder.velocity);
    // A warning is for the player to see.
    let standoff = camera.frustum.as_ref().map_or(standoff, |screen| standoff.on_screen(screen));

    let (walls, settings) = (world.scene.view(WALLS), NearMissSettings::default().radius(radius));
    let miss = aim::near_miss(&walls, &standoff, &settings, |_| Some(1.0), || random.f32())?;
    Ok(miss.map(|miss| miss.point))
}

fn friend_in_the_way(world: &World, guard: &Fighter) -> bool {
    let line_of_fire = Sweep::ball(guard.muzzle(), world.intruder().chest(), 0.3);
    let is_friend = |id| id != guard.body && world.guards().any(|(_, other)| other.body == id);
    world.scene.sweep(&line_of_fire, &is_friend).is_some()
}
