//! Hearing, smoke, blasts, cover, floor cones and the enemy's fire.

use hitsense::aim::{self, NearMissSettings, Pacing, PacingSettings, Standoff, Trajectory};
use hitsense::frustum::{Fov, Frustum};
use hitsense::vision::{
    self, Blast, BodyPoint, Crowd, CrowdSettings, Floor, FloorCone, FloorConeSettings, Noise,
    Observer, Occluder, Sense, Stimulus, Target, Threat,
};
use hitsense::{Angle, ColliderId, Result, Scene, ShapeWorld, Vec3};

use super::{Fight, Thing};

const SENTRIES: usize = 6;
const PLAYER: usize = 7;

#[derive(Clone)]
pub struct Sentries {
    pub crowd: Crowd<u32>,
    pub pacing: Pacing,
}

impl Sentries {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            crowd: Crowd::new(CrowdSettings::default().max_rays(Some(8)))?,
            pacing: Pacing::new(PacingSettings::default())?,
        })
    }
}

/// Half the props are smoke.
fn occluder(scene: &Scene<Thing>, id: ColliderId) -> Occluder<u32> {
    match scene.data(id) {
        Some(&Thing::Fighter(who)) => Occluder::Body(who as u32),
        Some(Thing::Prop(kind)) if kind % 2 == 0 => Occluder::Absorbs(0.8),
        _ => Occluder::Opaque,
    }
}

fn body_at(feet: Vec3) -> [BodyPoint; 2] {
    [0.6, 1.6].map(|height| BodyPoint::new(feet + Vec3::Y * height, height))
}

impl Fight {
    pub(super) fn sneak(&mut self) -> Result<()> {
        let eyes: [_; SENTRIES] = std::array::from_fn(|who| self.eye(who));
        let Self { sentries: Sentries { crowd, pacing }, scene, guards, dice, log, .. } = self;
        let (player, feet) = (PLAYER as u32, self.fighters[PLAYER].position.with_y(0.0));
        let (occluder, mut events) = (|id| occluder(scene, id), Vec::new());
        let sentry =
            |(who, eye)| Observer::new(who, eye, &guards.vision).asleep(dice.below(4) == 0);
        let sentries = Vec::from_iter((0..).zip(eyes).map(sentry));

        let noises = [Noise::new(player, feet + Vec3::Y, dice.unit() * 4.0).up_to(0.7)];
        crowd.hear(scene, &sentries, &noises, occluder, &mut events)?;
        log.note_each("heard", events.iter().map(|event| (event.observer, event.kind)));
        match dice.below(20) {
            0 => crowd.forget(player),
            1 => crowd.notice(0, player, &Stimulus::new(Sense::Damage, feet, 0.6), &mut events)?,
            _ => {}
        }
        let body = body_at(feet);
        let target = Target::new(player, &body).velocity(dice.point(2.0));
        crowd.step(scene, &sentries, &[target], self.seconds, occluder, &mut events)?;
        let clues = crowd.observers_of(player).map(|(.., it)| (it.meter(), it.last_known()));
        log.note_each("last known", clues);

        let exposure = target.exposure(scene, eyes[0].position, occluder);
        pacing.step(exposure.share, self.seconds)?;
        log.note("exposure", (exposure, pacing.miss_radius(0.5)));

        if self.step.is_multiple_of(10) {
            let mut caught = Vec::new();
            Blast::new(5.0)?.catch(
                scene,
                feet + dice.point(2.0).with_y(0.5),
                occluder,
                &mut caught,
            )?;
            log.note_each("blast", caught);

            let (body, mut ranked) = (body_at(Vec3::ZERO), Vec::new());
            let places = [(); 6].map(|()| dice.place().with_y(0.0));
            let threats = [0, 1].map(|who| Threat::new(who, eyes[who as usize].position, 1.0));
            let hider = Target::new(player, &body);
            vision::rank_cover(scene, &hider, &places, &threats, occluder, &mut ranked)?;
            log.note_each("cover", ranked);

            let mut cone = FloorCone::new(FloorConeSettings::default().spacing(2.0).spokes(16))?;
            let floor = Floor::new(Vec3::ZERO, Vec3::Y, &body, &body[..1]);
            cone.compute(scene, &sentries[1].asleep(false), &floor, occluder)?;
            log.note_each("floor cone", cone.crouching().iter().chain(cone.standing_only()));
        }
        Ok(())
    }

    /// With the first gun's real bullets.
    pub(super) fn warn(&mut self) -> Result<()> {
        let (eye, rounds) = (self.eye(PLAYER), self.guns.pools[0].settings());
        let Self { scene, dice, log, .. } = self;
        let (muzzle, velocity) = (dice.place(), dice.point(2.0));
        let lead =
            aim::lead_with_drag(muzzle, 60.0, eye.position, velocity, rounds, Trajectory::Low);
        log.note_each("lead under drag", lead);

        let camera =
            Frustum::perspective(&eye, Fov::Vertical(Angle::degrees(80.0)), 1.6, 0.1..50.0)?;
        let spared = [scene.collider(self.fighters[PLAYER].body).expect("fighters stay")];
        let standoff = Standoff::new(muzzle, eye.position, &spared).moving(velocity);
        let standoff = standoff.fired_with(rounds, 300.0, Angle::degrees(0.5));
        let (kind, standoff) = match self.step % 2 {
            0 => ("warning", standoff.on_screen(&camera)),
            _ => ("flat warning", standoff.in_plane(Vec3::Y)),
        };
        let settings = NearMissSettings::default().attempts(2);
        let miss = aim::near_miss(scene, &standoff, &settings, |_| Some(1.0), || dice.unit())?;
        log.note_each(kind, miss);
        Ok(())
    }
}
