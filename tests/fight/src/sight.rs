//! What the fighters see of each other.

use hitsense::frustum::Fov;
use hitsense::glam::Vec3Swizzles;
use hitsense::vision::{
    self, Awareness, AwarenessSettings, BodyPoint, Crowd, CrowdSettings, FanSettings, FieldOfView,
    Observer, Occluder, Sector, Sight, Target, VisibilityPolygon, Vision, VisionSettings, Zone,
};
use hitsense::{Angle, Eye, Result, Vec3};

use super::{Fight, Thing};

#[derive(Clone)]
pub struct Guards {
    pub vision: Vision,
    pub crowd: Crowd<u32>,
    /// Of one fighter who looks by himself.
    pub sight: Sight,
    pub awareness: Awareness,
}

impl Guards {
    pub fn new() -> Result<Self> {
        let [narrow, wide] = [25.0, 70.0].map(Angle::degrees);
        let (horizontal_half_angle, vertical_half_angle) = (wide, narrow);
        let fields = [
            FieldOfView::Cone { half_angle: narrow, range: 12.0 },
            FieldOfView::Sector { horizontal_half_angle, vertical_half_angle, range: 7.0 },
            FieldOfView::Frustum { fov: Fov::Vertical(narrow), aspect: 2.0, near: 0.1, far: 15.0 },
            FieldOfView::Profile(vec![(1.0, wide), (11.0, narrow)]),
        ];
        let mut zones = Vec::from(fields.map(|field| Zone::Gradual { field, rate: 1.3 }));
        zones.push(Zone::Instant(FieldOfView::ring(0.9)));
        let meter =
            AwarenessSettings::default().drain_delay(0.1).drain_rate(0.9).forget_after(Some(1.4));
        let crowd = CrowdSettings::default().max_rays(Some(70)).awareness(meter.clone());
        Ok(Self {
            vision: Vision::new(VisionSettings::default().zones(zones).softness(0.2))?,
            crowd: Crowd::new(crowd)?,
            sight: Sight::UNSEEN,
            awareness: Awareness::new(meter)?,
        })
    }
}

impl Fight {
    pub(super) fn eye(&self, who: usize) -> Eye {
        Eye::new(self.fighters[who].position + Vec3::Y * 0.6, self.fighters[who].forward, Vec3::Y)
    }

    pub(super) fn look(&mut self) -> Result<()> {
        let eyes: Vec<_> = (0..self.fighters.len()).map(|who| self.eye(who)).collect();
        let Self { guards: Guards { vision, crowd, sight, awareness }, scene, log, .. } = self;
        let body = |eye: &Eye| {
            [0.0, 0.5, 1.1].map(|drop| BodyPoint::new(eye.position - Vec3::Y * drop, 2.0 - drop))
        };
        let bodies: Vec<_> = eyes.iter().map(body).collect();
        let targets: Vec<_> =
            (0..).zip(&bodies).map(|(who, body)| Target::new(who, body)).collect();
        let observers: Vec<_> =
            (0..).zip(&eyes).map(|(who, &eye)| Observer::new(who, eye, vision)).collect();
        let occluder = |id| match scene.data(id) {
            Some(&Thing::Fighter(who)) => Occluder::Body(who as u32),
            Some(Thing::Prop(kind)) if kind % 3 == 0 => Occluder::Passes(0.6),
            _ => Occluder::Opaque,
        };

        let mut events = Vec::new();
        crowd.step(scene, &observers, &targets, self.seconds, occluder, &mut events)?;
        for event in events {
            log.note("alarm", (event.observer, event.target, event.kind, event.fraction));
        }
        for (who, sight, awareness) in crowd.targets_of(self.step % 12) {
            log.note("sight", (who, sight.score, sight.rate, awareness.last_known()));
        }

        let mut events = Vec::new();
        *sight = observers[0].look_again(scene, &targets[1], sight, occluder);
        awareness.step(sight, self.seconds, &mut events)?;
        log.note("meter", (sight.best_point, awareness.meter(), events));

        if self.step.is_multiple_of(10) {
            let (eye, mut outline) = (eyes[self.dice.below(eyes.len())], Vec::new());
            let keep = |id| !matches!(scene.data(id), Some(Thing::Fighter(_)));
            vision::fan(scene, &eye, &FanSettings::default(), keep, &mut outline)?;
            log.note_each("fan", outline);

            let walls = [(); 30].map(|()| [self.dice.place().xz(), self.dice.place().xz()]);
            let sector =
                Sector::new(eye.position.xz(), 6.0, eye.forward.xz(), Angle::degrees(100.0));
            let mut view = VisibilityPolygon::new();
            view.compute(&sector, &walls)?;
            log.note_each("polygon", view.vertices());
        }
        Ok(())
    }
}
