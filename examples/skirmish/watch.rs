//! Vision: the guards look for the intruder, grow suspicious, and raise the alarm.

use crate::fighter::{INTRUDER, NAMES, Who};
use crate::record::{Mark, Record};
use crate::world::{Phase, SOLID, STEP, WALLS, World};
use hitsense::vision::{
    self, Alertness, AwarenessChange, BodyPoint, Crowd, CrowdEvent, CrowdSettings, FanSettings,
    FieldOfView, Observer, Occluder, Target, Vision, VisionSettings, Zone,
};
use hitsense::{Angle, Result, Vec3};

const HALF_ANGLE: Angle = Angle::degrees(30.0);
const RANGE: f32 = 20.0;
/// Head, chest and knees, by height and weight.
const BODY: [(f32, f32); 3] = [(1.65, 2.0), (1.2, 3.0), (0.5, 1.0)];

pub struct Watch {
    vision: Vision,
    crowd: Crowd<Who>,
    events: Vec<CrowdEvent<Who>>,
}

impl Watch {
    pub fn new() -> Result<Self> {
        let field = FieldOfView::Sector {
            horizontal_half_angle: HALF_ANGLE,
            vertical_half_angle: Angle::degrees(50.0),
            range: RANGE,
        };
        let zones = vec![Zone::Gradual { field, rate: 1.2 }, Zone::Instant(FieldOfView::ring(4.0))];
        Ok(Self {
            vision: Vision::new(VisionSettings::default().zones(zones))?,
            crowd: Crowd::new(CrowdSettings::default())?,
            events: Vec::new(),
        })
    }

    pub fn sees_intruder(&self, guard: Who) -> bool {
        self.crowd.sight(guard, INTRUDER).seen
    }

    pub fn step(&mut self, world: &mut World, record: &mut Record) -> Result<()> {
        let feet = world.intruder().feet;
        let body = BODY.map(|(height, weight)| BodyPoint::new(feet + Vec3::Y * height, weight));
        let observers: Vec<_> =
            world.guards().map(|(who, it)| Observer::new(who, it.eye(), &self.vision)).collect();
        // A body blocks the view, unless it is the observer's own or the target's.
        let occluder = |id| world.owner(id).map_or(Occluder::Opaque, Occluder::Body);
        let (solid, targets) = (world.scene.view(SOLID), [Target::new(INTRUDER, &body)]);
        self.crowd.step(&solid, &observers, &targets, STEP, occluder, &mut self.events)?;

        for event in &self.events {
            let (time, name) = (world.time_at(event.fraction), NAMES[event.observer]);
            match event.kind {
                AwarenessChange::Rose(Alertness::Suspicious) if record.is_empty() => {
                    record.say(time, format!("{name} sees something move"));
                }
                AwarenessChange::Rose(Alertness::Alerted) if world.escalate(Phase::Warning) => {
                    let distance = world.fighters[event.observer].feet.distance(feet);
                    record.say(time, format!("{name} spots the intruder, {distance:.0} m away"));
                    record.dot(Mark::Spotted, feet);
                    record_views(world, record)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Keeps each guard's sector for the picture, with the shadows that the walls cast in it.
fn record_views(world: &World, record: &mut Record) -> Result<()> {
    let settings = FanSettings::default().half_angle(HALF_ANGLE).range(RANGE);
    for (_, guard) in world.guards() {
        let mut outline = Vec::new();
        vision::fan(&world.scene.view(WALLS), &guard.eye(), &settings, |_| true, &mut outline)?;
        outline.push(guard.eye().position);
        record.views.push(outline);
    }
    Ok(())
}
