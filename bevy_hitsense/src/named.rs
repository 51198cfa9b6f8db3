//! Makes a world of the plugin's ids from one whose ids are the scene's and the engines'.

/// How many answers of a batch are renamed at once, on the stack.
pub(crate) const BATCH: usize = 64;

/// Writes a method that answers each of a list of queries with a hit.
macro_rules! named_batch {
    ($ask:ident, $method:ident, $query:ty) => {
        fn $method(
            &self,
            queries: &[$query],
            keep: &dyn Fn(usize, ColliderRef) -> bool,
            hits: &mut [Option<Hit<ColliderRef>>],
        ) {
            use $crate::named::BATCH;
            $ask!(self, |world, name| {
                let mut unnamed = [None; BATCH];
                for (batch, (queries, hits)) in
                    queries.chunks(BATCH).zip(hits.chunks_mut(BATCH)).enumerate()
                {
                    let keep = &|index, id| keep(batch * BATCH + index, name(id));
                    world.$method(queries, keep, &mut unnamed);
                    for (hit, unnamed) in hits.iter_mut().zip(&unnamed[..queries.len()]) {
                        *hit = unnamed.map(|hit| hit.with_id(name(hit.id)));
                    }
                }
            })
        }
    };
}

/// Implements both world traits for `$type`, which has these methods:
///
/// - `joined`, which gives the world inside;
/// - `name` and `unname`, which turn that one's ids into ours and back;
/// - `aliases`, which gives the other keys that some colliders have;
/// - `shape`, which is `ShapeWorld::collider`;
/// - `past_stamps`, which is `RayWorld::stamps`.
///
/// The macro `$ask` evaluates a query on that world or on a quicker one, with the function that names its ids.
macro_rules! named_world {
    ($type:ty, $ask:ident) => {
        const _: () = {
            use std::ops::ControlFlow;

            use hitsense::{
                Aabb, Collider, Hit, Hitbox, Key, Motion, Ray, RayWorld, ShapeWorld, Stamp, Sweep,
            };

            use $crate::collider_ref::ColliderRef;
            use $crate::named::named_batch;

            type Keep<'a> = &'a dyn Fn(ColliderRef) -> bool;

            impl RayWorld for $type {
                type Id = ColliderRef;

                fn key(&self, id: ColliderRef) -> Key {
                    self.aliases().alias_of(self.joined().key(Self::unname(id)))
                }

                fn cast(&self, ray: &Ray, keep: Keep) -> Option<Hit<ColliderRef>> {
                    $ask!(self, |world, name| {
                        world.cast(ray, &|id| keep(name(id))).map(|hit| hit.with_id(name(hit.id)))
                    })
                }

                fn any_hit(&self, ray: &Ray, keep: Keep) -> bool {
                    $ask!(self, |world, name| world.any_hit(ray, &|id| keep(name(id))))
                }

                fn cast_after(
                    &self,
                    ray: &Ray,
                    after: &Hit<ColliderRef>,
                    keep: Keep,
                ) -> Option<Hit<ColliderRef>> {
                    let after = &after.with_id(Self::unname(after.id));
                    let hit = self.joined().cast_after(ray, after, &|id| keep(self.name(id)))?;
                    Some(hit.with_id(self.name(hit.id)))
                }

                fn cast_all(&self, ray: &Ray, keep: Keep, hits: &mut Vec<Hit<ColliderRef>>) {
                    let next = |last: &_| self.cast_after(ray, last, keep);
                    hits.clear();
                    hits.extend(std::iter::successors(self.cast(ray, keep), next));
                }

                named_batch!($ask, cast_batch, Ray);

                fn any_hit_batch(
                    &self,
                    rays: &[Ray],
                    keep: &dyn Fn(usize, ColliderRef) -> bool,
                    blocked: &mut [bool],
                ) {
                    $ask!(self, |world, name| {
                        world.any_hit_batch(rays, &|index, id| keep(index, name(id)), blocked)
                    })
                }

                fn hitbox(&self, id: ColliderRef) -> Option<Hitbox> {
                    self.joined().hitbox(Self::unname(id))
                }

                fn hitbox_at(&self, id: ColliderRef, fraction: f32) -> Option<Hitbox> {
                    self.joined().hitbox_at(Self::unname(id), fraction)
                }

                fn motion_of(&self, id: ColliderRef) -> Option<Motion> {
                    self.joined().motion_of(Self::unname(id))
                }

                fn shape_of(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
                    self.shape(id)
                }

                fn knows_motion(&self) -> bool {
                    true
                }

                fn is_watertight(&self) -> bool {
                    true
                }

                fn stamps(&self, found: &mut dyn FnMut(Stamp)) {
                    self.past_stamps(found);
                }
            }

            impl ShapeWorld for $type {
                fn collider(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
                    self.shape(id)
                }

                fn visit(
                    &self,
                    bounds: Aabb,
                    found: &mut dyn FnMut(Collider<'_, ColliderRef>) -> ControlFlow<()>,
                ) {
                    $ask!(self, |world, name| {
                        world.visit(bounds, &mut |it| found(it.with_id(name(it.id))))
                    })
                }

                fn id_with_key(&self, key: Key) -> Option<ColliderRef> {
                    self.joined().id_with_key(self.aliases().key_of(key)).map(|id| self.name(id))
                }

                fn sweep(&self, sweep: &Sweep, keep: Keep) -> Option<Hit<ColliderRef>> {
                    $ask!(self, |world, name| {
                        world
                            .sweep(sweep, &|id| keep(name(id)))
                            .map(|hit| hit.with_id(name(hit.id)))
                    })
                }

                named_batch!($ask, sweep_batch, Sweep);
            }
        };
    };
}

pub(crate) use {named_batch, named_world};
