//! Overlap: trigger volumes move the story on, and 2D footprints keep people apart.

use crate::fighter::Who;
use crate::ground::{BODY_RADIUS, heading};
use crate::record::Record;
use crate::world::{BODIES, Phase, TRIGGERS, World};
use hitsense::glam::Vec3Swizzles;
use hitsense::overlap::{self, Change, OverlapEvent, OverlapTracker, PairCache, Rect};
use hitsense::{ColliderId, Pose, Result, SharedShape, Vec2, Vec3};

/// Metres a second at which two people who are too close part.
const SHOVE: f32 = 1.5;

pub struct Zones {
    forbidden: ColliderId,
    close_quarters: ColliderId,
    tracker: OverlapTracker<ColliderId>,
    events: Vec<OverlapEvent<ColliderId>>,
    footprints: Vec<Rect>,
    pairs: PairCache,
    shoves: Vec<Vec3>,
}

/// How near the prize the guards let anyone come.
pub fn forbidden_radius(world: &World) -> f32 {
    world.stage.lane_length() * 0.6
}

impl Zones {
    pub fn new(world: &mut World) -> Result<Self> {
        let radius = forbidden_radius(world);
        let mut trigger = |radius| {
            let pose = Pose::from_translation(world.stage.prize);
            let id = world.scene.insert(SharedShape::ball(radius), pose, None)?;
            world.scene.set_layers(id, TRIGGERS).map(|()| id)
        };
        Ok(Self {
            forbidden: trigger(radius)?,
            close_quarters: trigger(radius * 0.4)?,
            tracker: OverlapTracker::new(),
            events: Vec::new(),
            footprints: Vec::new(),
            pairs: PairCache::new(),
            shoves: vec![Vec3::ZERO; world.fighters.len()],
        })
    }

    pub fn shove(&self, who: Who) -> Vec3 {
        self.shoves[who]
    }

    pub fn step(&mut self, world: &mut World, record: &mut Record) -> Result<()> {
        let intruder = world.intruder().body;
        let matters = |first, second| first == intruder || second == intruder;
        self.tracker.step(&world.scene.view(BODIES | TRIGGERS), matters, &mut self.events)?;

        for event in self.events.iter().filter(|event| event.kind == Change::Began) {
            let (time, zone) = (world.time_at(event.fraction), event.other(intruder));
            if zone == Some(self.forbidden) && world.escalate(Phase::Shooting) {
                record.say(time, "the intruder crosses the line: fire for effect".into());
            } else if zone == Some(self.close_quarters) && world.escalate(Phase::Swords) {
                record.say(time, "swords are drawn".into());
            }
        }
        self.part_crowds(world)
    }

    fn part_crowds(&mut self, world: &World) -> Result<()> {
        let size = Vec2::splat(BODY_RADIUS * 2.5);
        self.footprints.clear();
        self.footprints
            .extend(world.fighters.iter().map(|it| Rect::from_center_size(it.feet.xz(), size)));

        self.shoves.fill(Vec3::ZERO);
        for &(first, second) in overlap::pairs(&self.footprints, &mut self.pairs)? {
            let (one, other) = (&world.fighters[first], &world.fighters[second]);
            if one.is_up() && other.is_up() {
                let apart = heading(one.feet, other.feet) * SHOVE;
                self.shoves[first] -= apart;
                self.shoves[second] += apart;
            }
        }
        Ok(())
    }
}
