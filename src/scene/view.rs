//! The scene as a world, whole or by layers.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;

use super::Scene;
use super::collider_set::{ColliderRecord, ColliderSet};
use super::id::ColliderId;
use crate::base::draw::Draw;
use crate::base::error::Result;
use crate::bvh::node::Node;
use crate::geometry::collider::Collider;
use crate::geometry::frustum::Frustum;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;
use crate::world::exact_rays::{RayBroadPhase, exact_ray_queries};
use crate::world::stamp::{Shown, Stamp};
use crate::world::{Hitbox, Key, RayWorld, Revision, ShapeWorld};

/// A world that holds only those colliders of a [`Scene`] that match a layer mask. See
/// [`Scene::view`].
#[derive(Clone, Copy)]
pub struct SceneView<'a> {
    pub(crate) set: &'a ColliderSet,
    /// `None` for the whole scene, even colliders that are on no layer.
    pub(super) mask: Option<u32>,
}

impl core::fmt::Debug for SceneView<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("SceneView").field("mask", &self.mask).finish_non_exhaustive()
    }
}

impl<'a, T> From<&'a Scene<T>> for SceneView<'a> {
    #[inline]
    fn from(scene: &'a Scene<T>) -> Self {
        Self { set: &scene.set, mask: None }
    }
}

impl<'a> SceneView<'a> {
    /// As [`Scene::cull`], for these layers.
    pub fn cull(&self, frustum: &Frustum, visible: &mut Vec<ColliderId>) {
        self.set.cull(frustum, &|id| self.shows(id), visible);
    }

    /// As [`Scene::draw`], for these layers.
    pub fn draw(&self, draw: &mut dyn Draw) {
        self.records().for_each(|(collider, _)| collider.draw(draw));
    }

    #[inline]
    pub(crate) fn shows(&self, id: ColliderId) -> bool {
        let on_layers = |mask| {
            self.set.record(id.0.index as usize).is_some_and(|record| record.layers & mask != 0)
        };
        self.mask.is_none_or(on_layers)
    }

    /// Every collider in the view, in the order of their ids.
    pub(crate) fn records(
        self,
    ) -> impl Iterator<Item = (Collider<'a, ColliderId>, &'a ColliderRecord)> {
        let each = self.set.slots.handles().map(ColliderId);
        each.filter_map(move |id| self.find(id).zip(self.set.record(id.0.index as usize)))
    }

    /// The scene's tree, whose leaves are slots, and the slots that are too large for it.
    pub(crate) fn tree(self) -> (&'a [Node], &'a [u32]) {
        (self.set.tree.nodes(), &self.set.unbounded)
    }

    /// The point, in its own space, that `move_to` turns a collider in this view about.
    pub(crate) fn default_pivot(&self, id: ColliderId) -> Vec3 {
        self.set.bodies[id.0.index as usize].default_pivot()
    }

    #[inline]
    fn find(self, id: ColliderId) -> Option<Collider<'a, ColliderId>> {
        self.set.collider(self.set.find(id).ok()?).filter(|_| self.shows(id))
    }
}

/// A batch takes every ray as plain, so the leaving ones are answered again, one at a time.
#[inline]
fn redo_leaving<T>(rays: &[Ray], answers: &mut [T], answer: impl Fn(usize, &Ray) -> T) {
    for (index, (ray, slot)) in
        rays.iter().zip(answers).enumerate().filter(|(_, (ray, _))| ray.leaving)
    {
        *slot = answer(index, ray);
    }
}

/// Writes both world traits for something that `$view` turns into a [`SceneView`].
macro_rules! scene_world {
    ([$($generics:tt)*] $type:ty, |$this:ident| $view:expr) => {
        impl<$($generics)*> RayBroadPhase for $type {
            fn ray_candidates(&$this, ray: &Ray, found: &mut dyn FnMut(Collider<ColliderId>) -> f32) {
                let (view, mut limit) = ($view, 1.0);
                view.set.along(ray.simd(), &mut |collider| {
                    if view.shows(collider.id) {
                        limit = found(collider);
                    }
                    limit
                });
            }
        }

        impl<$($generics)*> RayWorld for $type {
            type Id = ColliderId;

            #[inline]
            fn key(&self, id: ColliderId) -> Key {
                id.into()
            }

            #[inline]
            fn cast(&$this, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> Option<Hit<ColliderId>> {
                let view = $view;
                let ray = if ray.leaving { &view.plain_ray(ray, keep) } else { ray };
                view.set.cast(ray, &|id| view.shows(id) && keep(id))
            }

            #[inline]
            fn any_hit(&$this, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> bool {
                let view = $view;
                let ray = if ray.leaving { &view.plain_ray(ray, keep) } else { ray };
                view.set.any_hit(ray, &|id| view.shows(id) && keep(id))
            }

            exact_ray_queries!(later);

            fn cast_batch(
                &$this,
                rays: &[Ray],
                keep: &dyn Fn(usize, ColliderId) -> bool,
                hits: &mut [Option<Hit<ColliderId>>],
            ) {
                let view = $view;
                view.set.cast_batch(rays, &|ray, id| view.shows(id) && keep(ray, id), hits);
                redo_leaving(rays, hits, |index, ray| view.cast(ray, &|id| keep(index, id)));
            }

            fn any_hit_batch(
                &$this,
                rays: &[Ray],
                keep: &dyn Fn(usize, ColliderId) -> bool,
                blocked: &mut [bool],
            ) {
                let view = $view;
                view.set.any_hit_batch(rays, &|ray, id| view.shows(id) && keep(ray, id), blocked);
                redo_leaving(rays, blocked, |index, ray| view.any_hit(ray, &|id| keep(index, id)));
            }

            #[inline]
            fn motion_of(&$this, id: ColliderId) -> Option<Motion> {
                let view = $view;
                let body = view.set.bodies.get(id.0.index as usize)?;
                if body.moving || body.generation != id.0.generation || id.0.generation % 2 == 0 {
                    return Some(view.find(id)?.motion);
                }
                view.shows(id).then(|| Motion::still(body.pose()))
            }

            #[inline]
            fn hitbox(&$this, id: ColliderId) -> Option<Hitbox> {
                let view = $view;
                view.set.hitbox(id.0.index as usize).filter(|_| view.set.find(id).is_ok() && view.shows(id))
            }

            #[inline]
            fn shape_of(&$this, id: ColliderId) -> Option<Collider<'_, ColliderId>> {
                $view.find(id)
            }

            fn stamps(&$this, found: &mut dyn FnMut(Stamp)) {
                found(Stamp(Shown::Live($view.set.step())));
            }

            fn knows_motion(&self) -> bool {
                true
            }
        }

        impl<$($generics)*> ShapeWorld for $type {
            fn collider(&$this, id: ColliderId) -> Option<Collider<'_, ColliderId>> {
                $view.find(id)
            }

            fn id_with_key(&$this, key: Key) -> Option<ColliderId> {
                $view.find(ColliderId::from_bits(key.value)).map(|it| it.id).filter(|&id| key == id.into())
            }

            fn visit(
                &$this,
                bounds: Aabb,
                found: &mut dyn FnMut(Collider<'_, ColliderId>) -> ControlFlow<()>,
            ) {
                let view = $view;
                if view.mask.is_none() {
                    return view.set.visit(bounds, found);
                }
                view.set.visit(bounds, &mut |collider| {
                    if view.shows(collider.id) { found(collider) } else { ControlFlow::Continue(()) }
                });
            }

            fn sweep(
                &$this,
                sweep: &Sweep,
                keep: &dyn Fn(ColliderId) -> bool,
            ) -> Option<Hit<ColliderId>> {
                let view = $view;
                view.set.sweep(sweep, &|id| view.shows(id) && keep(id))
            }

            fn sweep_batch(
                &$this,
                sweeps: &[Sweep],
                keep: &dyn Fn(usize, ColliderId) -> bool,
                hits: &mut [Option<Hit<ColliderId>>],
            ) {
                let view = $view;
                view.set.sweep_batch(sweeps, &|index, id| view.shows(id) && keep(index, id), hits);
            }

            fn changes(&$this, since: &mut Revision, changed: &mut dyn FnMut(ColliderId)) -> bool {
                let view = $view;
                view.set.changes(since, view.mask, changed)
            }

            fn overlaps_batch(
                &$this,
                probes: &[Collider<'_>],
                keep: &dyn Fn(usize, ColliderId) -> bool,
                found: &mut Vec<(usize, ColliderId)>,
            ) -> Result<()> {
                let view = $view;
                view.set.overlaps_batch(probes, &|index, id| view.shows(id) && keep(index, id), found)
            }

            fn overlaps(
                &$this,
                probe: &Collider<'_>,
                keep: &dyn Fn(ColliderId) -> bool,
                ids: &mut Vec<ColliderId>,
            ) -> Result<()> {
                let view = $view;
                view.set.overlaps(probe, &|id| view.shows(id) && keep(id), ids)
            }
        }
    };
}

scene_world!([T] Scene<T>, |self| SceneView::from(self));
scene_world!([] SceneView<'_>, |self| *self);
