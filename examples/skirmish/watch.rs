//! Perception: the guards hear and see the intruder, grow suspicious, and share the alarm.

use crate::fighter::{Fighter, INTRUDER, NAMES, SLEEPER, Who};
use crate::record::{Mark, Record};
use crate::world::{Phase, SMOKE, SOLID, STEP, WALLS, World};
use hitsense::vision::{
    Alertness, AwarenessChange, Crowd, CrowdEvent, CrowdSettings, FieldOfView, Floor, FloorCone,
    FloorConeSettings, Noise, Observer, Occluder, Sense, Sight, Stimulus, Target, Vision,
    VisionSettings, Zone,
};
use hitsense::{Angle, Result, Vec3};

/// The factions' bits.
const INTRUDERS: u64 = 1;
const GUARDS: u64 = 2;

/// Loudnesses. The yard is gravel.
const FOOTSTEP: f32 = 2.5;
const SHOUT: f32 = 5.0;
const SECONDS_BETWEEN_FOOTSTEPS: f32 = 0.5;

pub struct Watch {
    vision: Vision,
    crowd: Crowd<Who>,
    events: Vec<CrowdEvent<Who>>,
    next_footstep: f32,
}

impl Watch {
    pub fn new() -> Result<Self> {
        let field = FieldOfView::Sector {
            horizontal_half_angle: Angle::degrees(30.0),
            vertical_half_angle: Angle::degrees(50.0),
            range: 20.0,
        };
        let zones = vec![Zone::Gradual { field, rate: 1.2 }, Zone::Instant(FieldOfView::ring(1.5))];
        Ok(Self {
            vision: Vision::new(VisionSettings::default().zones(zones))?,
            crowd: Crowd::new(CrowdSettings::default().max_rays(Some(16)))?,
            events: Vec::new(),
            next_footstep: 0.0,
        })
    }

    pub fn sight(&self, guard: Who) -> Sight {
        self.crowd.sight(guard, INTRUDER)
    }

    /// Where a guard who is at least suspicious thinks the intruder is.
    pub fn suspects(&self, guard: Who) -> Option<Vec3> {
        let awareness = self.crowd.awareness(guard, INTRUDER)?;
        let known =
            awareness.last_known().filter(|_| awareness.alertness() > Alertness::Unaware)?;
        Some(known.position)
    }

    pub fn step(&mut self, world: &mut World, record: &mut Record) -> Result<()> {
        let vision = self.vision.clone();
        let observer = |(who, guard): (Who, &Fighter)| {
            let is_calm = self.suspects(who).is_none();
            Observer::new(who, guard.eye(), &vision)
                .watches(INTRUDERS)
                .interval(if is_calm { 0.2 } else { 0.0 })
                .asleep(is_calm && who == SLEEPER)
                .hearing_threshold(if who == SLEEPER { 0.3 } else { 0.1 })
        };
        let guards = Vec::from_iter(world.guards().map(observer));

        let Fighter { feet, velocity, .. } = *world.intruder();
        if world.time >= self.next_footstep && velocity != Vec3::ZERO {
            self.next_footstep = world.time + SECONDS_BETWEEN_FOOTSTEPS;
            // Footsteps make a guard turn and look, and never raise the alarm.
            let footstep = Noise::new(INTRUDER, feet + Vec3::Y * 0.1, FOOTSTEP).up_to(0.5);
            let walls = world.scene.view(WALLS);
            self.crowd.hear(&walls, &guards, &[footstep], muffles, &mut self.events)?;
            for guard in &guards {
                let rose = AwarenessChange::Rose(Alertness::Suspicious);
                if self.events.iter().any(|it| it.observer == guard.who && it.kind == rose) {
                    listen(world, guard, &footstep, record);
                }
            }
            self.tell(world, &guards, record)?;
        }

        let bodies = Vec::from_iter(world.fighters.iter().map(|it| Fighter::standing(it.feet)));
        let target = |who: Who| {
            Target::new(who, &bodies[who])
                .factions(if who == INTRUDER { INTRUDERS } else { GUARDS })
                .velocity(world.fighters[who].velocity)
        };
        let (view, targets) =
            (world.scene.view(SOLID | SMOKE), Vec::from_iter((0..bodies.len()).map(target)));
        self.crowd.step(
            &view,
            &guards,
            &targets,
            STEP,
            |id| world.occluder(id),
            &mut self.events,
        )?;
        self.tell(world, &guards, record)
    }

    /// Puts the crowd's events in the account, and acts on the first alarm.
    fn tell(
        &mut self,
        world: &mut World,
        guards: &[Observer<Who>],
        record: &mut Record,
    ) -> Result<()> {
        for CrowdEvent { observer, kind, fraction, .. } in self.events.clone() {
            let (time, name) = (world.time_at(fraction), NAMES[observer]);
            let known = self.crowd.awareness(observer, INTRUDER).and_then(|it| it.last_known());
            let Some(known) = known else { continue };
            match kind {
                AwarenessChange::Rose(Alertness::Suspicious) if world.phase == Phase::Sneaking => {
                    let clue = if known.sense == Sense::Hearing {
                        "hears footsteps"
                    } else {
                        "sees something move"
                    };
                    record.say(time, format!("{name} {clue}"));
                }
                AwarenessChange::Rose(Alertness::Alerted) if world.escalate(Phase::Warning) => {
                    let (spotter, feet) = (&world.fighters[observer], world.intruder().feet);
                    let distance = spotter.feet.distance(feet);
                    record.say(time, format!("{name} spots the intruder, {distance:.0} m away"));
                    record.dot(Mark::Spotted, feet);
                    record_view(
                        world,
                        &Observer::new(observer, spotter.eye(), &self.vision),
                        record,
                    )?;

                    let shout = Noise::new(observer, spotter.eye().position, SHOUT);
                    for comrade in guards {
                        if !listen(world, comrade, &shout, record) {
                            continue;
                        }
                        self.crowd.notice(
                            comrade.who,
                            INTRUDER,
                            &Stimulus::report(known, 1.0),
                            &mut self.events,
                        )?;
                        let verb = if comrade.asleep { "wakes at" } else { "hears" };
                        record.say(time, format!("{} {verb} the shout", NAMES[comrade.who]));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether a guard hears a noise. The way that it takes is kept for the picture.
fn listen(world: &World, guard: &Observer<Who>, noise: &Noise<Who>, record: &mut Record) -> bool {
    let mut path = Vec::new();
    let heard = guard.listen_with_path(&world.scene.view(WALLS), noise, muffles, &mut path);
    path.windows(2).for_each(|leg| record.line(Mark::Sound, leg[0], leg[1]));
    heard.is_some()
}

/// The level is meshes, so a wall muffles twice: once for each face.
fn muffles<Id>(_: Id) -> Occluder<Who> {
    Occluder::Passes(0.8)
}

/// Keeps a guard's cone on the floor for the picture.
fn record_view(world: &World, guard: &Observer<Who>, record: &mut Record) -> Result<()> {
    let (standing, crouching) = (Fighter::standing(Vec3::ZERO), Fighter::crouching());
    let floor = Floor::new(world.fighters[guard.who].feet, Vec3::Y, &standing, &crouching);
    let mut cone = FloorCone::new(FloorConeSettings::default())?;
    cone.compute(&world.scene.view(WALLS | SMOKE), guard, &floor, |id| world.occluder(id))?;
    record.view = [cone.crouching(), cone.standing_only()].map(Vec::from);
    Ok(())
}
