//! The fight's overlaps, aiming, plain queries and culling.

use hitsense::aim::{self, NearMissSettings, Standoff, Surface, Trajectory};
use hitsense::frustum::{BoxSet, Fov, Frustum};
use hitsense::glam::Vec3Swizzles;
use hitsense::overlap::{self, PairCache, Rect};
use hitsense::{
    Aabb, Angle, Collider, Ray, RayWorld, RaysOnly, Result, ShapeWorld, Sweep, Vec2, Vec3,
};

use super::arena::{BODIES, PROPS};
use super::{Fight, Thing};

/// Enough for several batches, and no multiple of a SIMD width.
const RAYS: usize = 71;

impl Fight {
    fn boxes(&self) -> Vec<Aabb> {
        self.props.iter().filter_map(|&prop| self.scene.collider(prop)?.bounds()).collect()
    }

    pub(super) fn touch(&mut self) -> Result<()> {
        let (scene, mut events) = (&self.scene, Vec::new());
        let has_body = |one, other| [one, other].iter().any(|&id| scene.layers(id) == Some(BODIES));
        self.contacts.step(&scene.view(PROPS | BODIES), has_body, &mut events)?;
        for event in events {
            self.log.note("contact", (event.kind, event.first, event.second, event.fraction));
        }

        let feet = self.fighters.iter().map(|fighter| fighter.position.xz());
        let rects = feet.map(|center| Rect::from_center_size(center, Vec2::splat(1.2)));
        let mut events = Vec::new();
        self.footprints.step_rects((0..).zip(rects), |_, _| true, &mut events)?;
        for event in events {
            self.log.note("footprint", (event.kind, event.first, event.second));
        }

        let boxes = self.boxes();
        self.log.note_each("pair", overlap::pairs(&boxes, &mut PairCache::new())?);
        Ok(())
    }

    pub(super) fn aim(&mut self) -> Result<()> {
        let (eye, muzzle) = (self.eye(3), self.dice.place());
        let Self { scene, dice, log, .. } = self;
        let player = scene.collider(self.fighters[3].body).expect("fighters stay in the scene");
        let (spared, settings) = ([player.with_id(())], NearMissSettings::default().attempts(4));
        let standoff = Standoff::new(muzzle, eye.position, &spared).seen_from(eye);
        let weight = |id| Some(if scene.layers(id) == Some(PROPS) { 4.0 } else { 1.0 });
        let miss = if self.step.is_multiple_of(2) {
            aim::near_miss(scene, &standoff, &settings, weight, || dice.unit())
        } else {
            aim::near_miss(&RaysOnly(&*scene), &standoff, &settings, weight, || dice.unit())
        };
        log.note_each("near miss", miss?);

        let (velocity, gravity) = (dice.point(4.0), Vec3::Y * -9.81);
        let lob =
            aim::lead_with_gravity(muzzle, 15.0, eye.position, velocity, gravity, Trajectory::High);
        log.note_each("lead", lob);

        let (shape, pose) = (self.arena.shape(Thing::Prop(self.step as usize)), dice.pose());
        log.note_each("spark", Surface::new(&shape)?.sample(pose, || dice.unit()));
        log.note_each("visible point", aim::visible_point(&player, muzzle, || dice.unit()));
        Ok(())
    }

    pub(super) fn cast(&mut self) -> Result<()> {
        let Self { scene, dice, log, .. } = self;
        let spans = [1.0..1.0, 0.0..1.0, 0.25..0.25];
        let rays = [(); RAYS]
            .map(|()| Ray::new(dice.place(), dice.place()).during(spans[dice.below(3)].clone()));
        let (mut hits, mut blocked, mut all) = ([None; RAYS], [false; RAYS], Vec::new());
        scene.cast_batch(&rays, &|_, _| true, &mut hits);
        scene.any_hit_batch(&rays, &|_, _| true, &mut blocked);
        scene.cast_all(&rays[0], &|_| true, &mut all);
        log.note_each("batch", hits.iter().flatten());
        log.note("blocked", blocked);
        log.note_each("crossing", all);

        let sweep = Sweep::ball(dice.place(), dice.place(), 0.2).during(0.0..1.0);
        log.note_each("sweep", scene.sweep(&sweep, &|_| true));
        let sweeps = [(); 9].map(|()| Sweep::ball(dice.place(), dice.place(), 0.3).leaving());
        scene.sweep_batch(&sweeps, &|_, _| true, &mut hits[..sweeps.len()]);
        log.note_each("sweep", hits[..sweeps.len()].iter().flatten());
        let onward = hits[0].map(|hit| Ray::new(hit.point, dice.place()).leaving());
        log.note_each("leaving", onward.and_then(|ray| scene.cast(&ray, &|_| true)));

        let shape = self.arena.shape(Thing::Prop(dice.below(100)));
        let (probe, mut ids) = (Collider::new(&*shape, dice.pose()), Vec::new());
        scene.overlaps(&probe, &|_| true, &mut ids)?;
        log.note_each("overlap", ids);
        let prop = scene.collider(self.props[0]).expect("the prop is in the scene");
        log.note("distance", (probe.distance(&prop)?, probe.nearest_point(dice.place())));
        Ok(())
    }

    pub(super) fn cull(&mut self) -> Result<()> {
        let fov = Fov::Horizontal(Angle::degrees(80.0));
        let frustum = Frustum::perspective(&self.eye(2), fov, 1.6, 0.1..9.0)?;
        let (boxes, mut ids, mut indices) = (self.boxes(), Vec::new(), Vec::new());
        self.scene.cull(&frustum, &mut ids);
        frustum.cull(&boxes.iter().copied().collect::<BoxSet>(), &mut indices);
        self.log.note_each("in view", ids);
        let exactly = |index: u32| (index, frustum.test_exact(boxes[index as usize]));
        self.log.note_each("box in view", indices.into_iter().map(exactly));
        Ok(())
    }
}
