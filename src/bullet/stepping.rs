//! The calls that fly bullets: a pool's step, and hitscan shots and predictions by the same rules.

use alloc::vec::Vec;

use super::event::BulletEvent;
use super::pool::BulletPool;
use super::response::{Impact, Response};
use super::shot::{BulletId, Shot};
use super::work::{Prediction, Work};
use crate::base::error::Result;
use crate::world::ShapeWorld;

impl<T: Clone> BulletPool<T> {
    /// Flies every bullet through a step of `seconds`, and replaces the contents of `events` with
    /// what happened, in time order.
    ///
    /// A bullet only meets the colliders that `keep` accepts for its data, which is how it ignores
    /// its shooter. At each impact `respond` says what it does. Those calls are in time order for
    /// one bullet, but not from one bullet to another. Nothing flies in a step of no length.
    ///
    /// If a callback panics, each bullet is left either as it was or further on, and the pool can
    /// still be used.
    ///
    /// # Errors
    /// If `seconds` is not valid, or is so long that the paths need too many substeps. Also if the scene has not
    /// [begun](crate::Scene::begin_step) a new step, or its origin was shifted and not the pool's.
    pub fn step<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(world, Work::Step(seconds), &keep, &mut respond, events)
    }

    /// As [`step`](Self::step), for one bullet alone. Fire a late shooter's bullet, and catch it up through
    /// the [past](crate::History::during) from when they fired: it then goes on with the rest.
    ///
    /// Call it right after `fire`. The two calls may come before or after the pool's `step` for the last tick, which
    /// the bullet flies only once. The shot's [fraction](Shot::at) is of the past's first tick.
    ///
    /// ```
    /// use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
    /// use hitsense::{History, Scene, Vec3};
    ///
    /// let (hitboxes, mut history) = (Scene::<()>::new(), History::new(8)?);
    /// history.record(1.0, &hitboxes).and(history.record(1.25, &hitboxes))?;
    ///
    /// let (mut pool, mut events) = (BulletPool::new(BulletSettings::default())?, Vec::new());
    /// let late = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 80.0, ()))?.id;
    /// pool.catch_up(late, &history.during(1.0..1.25)?, 0.25, |_, _| true, |_| Response::Stop, &mut events)?;
    /// assert_eq!(pool.get(late).unwrap().position.x, 20.0);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the id is stale, `step` has already flown the bullet, or `seconds` is not valid or is not the length of the
    /// past.
    #[doc(alias("fast_forward"))]
    pub fn catch_up<W: ShapeWorld + ?Sized>(
        &mut self,
        bullet: BulletId,
        world: &W,
        seconds: f32,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(world, Work::CatchUp(bullet, seconds), &keep, &mut respond, events)
    }

    /// Flies one shot at once, in a straight line, to the end of the pool's range, by the rules of
    /// [`step`](Self::step). It takes no slot, and its speed only matters for piercing.
    ///
    /// It sees every collider at its end pose, or where that is at the shot's [fraction](Shot::at) if it has one.
    ///
    /// # Errors
    /// If the shot is not valid or has no speed.
    pub fn hitscan<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        shot: Shot<T>,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(world, Work::Hitscan(&[shot]), &keep, &mut respond, events)
    }

    /// As [`hitscan`](Self::hitscan) for many shots, such as a shotgun's pellets. `events` gets those of all of
    /// them, and shots of one instant keep their order.
    ///
    /// ```
    /// use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
    /// use hitsense::{Pose, SharedShape, Vec3};
    ///
    /// let door = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(0.1, 1.0, 1.0))];
    /// let pellets = [-20.0, 0.0, 20.0].map(|aside| Shot::new(Vec3::ZERO, Vec3::new(400.0, 0.0, aside), ()));
    /// let (mut pool, mut events) = (BulletPool::new(BulletSettings::default())?, Vec::new());
    /// pool.hitscan_all(&door, &pellets, |_, _| true, |_| Response::Stop, &mut events)?;
    /// assert_eq!(events.len(), 3);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If any shot is not valid or has no speed. None is flown then.
    #[doc(alias("shotgun", "pellets"))]
    pub fn hitscan_all<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        shots: &[Shot<T>],
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(world, Work::Hitscan(shots), &keep, &mut respond, events)
    }

    /// Flies one shot ahead of time without firing it, as for an aiming arc, and replaces the contents
    /// of `events` with what it would do. Its path is the [`Flew`](super::Happening::Flew) events.
    ///
    /// The world stands still at its end poses, nobody hears it, and fractions are of the whole time
    /// that was asked for.
    ///
    /// ```
    /// use hitsense::bullet::{BulletPool, BulletSettings, Happening, Prediction, Response, Shot};
    /// use hitsense::{Pose, SharedShape, Vec3};
    ///
    /// let floor = [(Pose::IDENTITY, SharedShape::halfspace(Vec3::Y))];
    /// let mut grenades = BulletPool::new(BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05))?;
    /// let (throw, mut arc) = (Shot::new(Vec3::Y, Vec3::new(6.0, 3.0, 0.0), ()), Vec::new());
    /// let bounce = Response::Bounce { restitution: 0.3, friction: 0.4 };
    /// grenades.predict(&floor, Prediction::new(throw, 3.0), |_, _| true, |_| bounce, &mut arc)?;
    ///
    /// assert!(matches!(arc.last().unwrap().kind, Happening::CameToRest { .. }));
    /// assert!(grenades.is_empty());
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shot or a time is not valid, or there would be too many steps or substeps.
    #[doc(alias("PredictProjectilePath", "trajectory"))]
    pub fn predict<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        prediction: Prediction<T>,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(world, Work::Predict(prediction), &keep, &mut respond, events)
    }
}
