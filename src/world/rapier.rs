//! rapier's query view as a world.

use core::ops::ControlFlow;

use parry3d::bounding_volume::Aabb;
use rapier3d::geometry::ColliderHandle;
use rapier3d::pipeline::{QueryFilterFlags, QueryPipeline};

use super::broad_phase::RaySearch;
use super::exact_rays::{RayBroadPhase, exact_ray_queries};
use super::key::Key;
use super::rapier_motions::RapierMotions;
use super::ray_world::RayWorld;
use super::shape_world::ShapeWorld;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;

/// rapier's own colliders as a world, with nothing copied. It needs the `rapier` feature.
///
/// rapier's tree finds the candidates, and this crate's geometry tests them. So the results are the
/// same as from a [`Scene`](crate::Scene) with the same colliders. The colliders are treated as
/// still, unless you call [`with_motions`](Self::with_motions). Like rapier's own queries, this
/// world sees the tree as of the last physics step.
///
/// ```
/// use hitsense::rapier3d::pipeline::QueryPipeline;
/// use hitsense::{RapierWorld, Ray, RayWorld, Vec3};
///
/// fn can_see(queries: QueryPipeline, eye: Vec3, head: Vec3) -> bool {
///     !RapierWorld::new(queries).any_hit(&Ray::new(eye, head), &|_| true)
/// }
/// ```
#[derive(Clone, Copy)]
pub struct RapierWorld<'a> {
    queries: QueryPipeline<'a>,
    motions: Option<&'a RapierMotions>,
}

impl<'a> RapierWorld<'a> {
    /// A world of the colliders that the filter in `queries` accepts, without sensors.
    pub fn new(mut queries: QueryPipeline<'a>) -> Self {
        queries.filter.flags |= QueryFilterFlags::EXCLUDE_SENSORS;
        Self::with_sensors(queries)
    }

    /// Like [`new`](Self::new), but includes sensors, unless the filter in `queries` excludes them.
    pub fn with_sensors(queries: QueryPipeline<'a>) -> Self {
        Self { queries, motions: None }
    }

    /// The same world, in which queries can hit each body anywhere along its motion in the last
    /// physics step. [`RapierMotions`] has an example.
    #[must_use]
    pub fn with_motions(self, motions: &'a RapierMotions) -> Self {
        Self { motions: Some(motions), ..self }
    }

    /// rapier's tree knows only where each collider ends the step, so a box must grow by the longest way.
    fn padded(&self, bounds: Aabb) -> Aabb {
        let reach = self.motions.map_or(0.0, RapierMotions::reach);
        Aabb::new(bounds.mins - reach, bounds.maxs + reach)
    }

    fn shown(&self, handle: ColliderHandle) -> Option<Collider<'a, ColliderHandle>> {
        let QueryPipeline { bodies, colliders, filter, .. } = self.queries;
        let collider = colliders.get(handle)?;
        (collider.is_enabled() && filter.test(bodies, handle, collider)).then(|| {
            let pose = *collider.position();
            let motion = self.motions.and_then(|motions| motions.ending_at(handle, &pose));
            Collider::new(collider.shape(), motion.unwrap_or(pose.into())).with_id(handle)
        })
    }

    fn at_leaf(&self, leaf: u32) -> Option<Collider<'a, ColliderHandle>> {
        self.shown(self.queries.colliders.get_unknown_gen(leaf)?.1)
    }
}

impl core::fmt::Debug for RapierWorld<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("RapierWorld")
            .field("flags", &self.queries.filter.flags)
            .finish_non_exhaustive()
    }
}

impl RayBroadPhase for RapierWorld<'_> {
    fn ray_candidates(&self, ray: &Ray, found: &mut dyn FnMut(Collider<ColliderHandle>) -> f32) {
        let ray = RaySearch::new(ray, found);
        self.queries.bvh.find_best(
            f32::MAX,
            |node, _| ray.entry(&self.padded(node.aabb())).unwrap_or(f32::MAX),
            |leaf, _| {
                self.at_leaf(leaf).into_iter().for_each(|collider| ray.offer(collider));
                None::<f32>
            },
        );
    }
}

impl RayWorld for RapierWorld<'_> {
    type Id = ColliderHandle;

    fn key(&self, id: ColliderHandle) -> Key {
        id.into_raw_parts().into()
    }

    exact_ray_queries!();

    fn shape_of(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        self.collider(id)
    }

    fn motion_of(&self, id: ColliderHandle) -> Option<Motion> {
        self.motions.and_then(|_| Some(self.shown(id)?.motion))
    }

    fn knows_motion(&self) -> bool {
        self.motions.is_some()
    }
}

impl ShapeWorld for RapierWorld<'_> {
    fn collider(&self, id: ColliderHandle) -> Option<Collider<'_, ColliderHandle>> {
        self.shown(id)
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, ColliderHandle>) -> ControlFlow<()>,
    ) {
        let bounds = self.padded(bounds);
        let _ = self
            .queries
            .bvh
            .intersect_aabb(&bounds)
            .filter_map(|leaf| self.at_leaf(leaf))
            .try_for_each(found);
    }
}
