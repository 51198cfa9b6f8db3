//! The bodies in a blast's range, gathered from their colliders.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{DVec3, Vec3};

use super::outline::{CELLS, OrientedBox, Sample};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::vision::occlusion::Occluder;
use crate::vision::target::BodyPoint;
use crate::world::{Key, ShapeWorld, visit_kept};

/// Metres: a long truck. The rest of a body is looked for this far beyond the radius, so that a hand or a
/// bumper at the rim does not count as all of it.
const BODY_SIZE: f64 = 12.0;

/// One collider of a body.
#[derive(Clone, Debug)]
struct Limb<Who> {
    who: Who,
    key: Key,
    is_prop: bool,
    /// The point that is nearest to the centre, and its distance, if that is within the radius.
    nearest: Option<(Vec3, f32)>,
    hull: OrientedBox,
}

#[derive(Clone, Debug)]
pub(super) struct Body<Who> {
    pub who: Who,
    pub distance: f32,
    pub bounds: DAabb,
    /// Bodies that stand in one another have the same number here.
    pub heap: usize,
    is_prop: bool,
    nearest: Vec3,
    solid_angle: f64,
    limbs: Range<usize>,
    samples: Range<usize>,
}

/// The memory is reused from blast to blast.
#[derive(Clone, Debug)]
pub(super) struct Bodies<Who> {
    limbs: Vec<Limb<Who>>,
    samples: Vec<Sample>,
    /// In the order of their owners.
    pub all: Vec<Body<Who>>,
    /// Places in `all`, heap by heap.
    pub by_heap: Vec<usize>,
}

impl<Who: Copy + Ord> Bodies<Who> {
    pub fn new() -> Self {
        Self { limbs: Vec::new(), samples: Vec::new(), all: Vec::new(), by_heap: Vec::new() }
    }

    pub fn find(&self, who: Who) -> Option<&Body<Who>> {
        self.all.binary_search_by_key(&who, |body| body.who).ok().map(|place| &self.all[place])
    }

    /// The points of a body's outline. One that is too thin for any ray to meet is its nearest point.
    pub fn outline(&self, body: &Body<Who>) -> impl Iterator<Item = BodyPoint> {
        let points = self.samples[body.samples.clone()].iter().map(|sample| sample.point);
        let points = points.filter(|point| point.weight > 0.0);
        let lone = points.clone().next().is_none().then_some(BodyPoint::new(body.nearest, 1.0));
        points.chain(lone)
    }

    pub fn gather<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        (center, radius): (Vec3, f32),
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) {
        self.find_limbs(world, (center, radius), occluder);
        self.join_limbs();
        self.find_heaps();

        // A world lends its colliders only during a visit, so each pass over them is one.
        let Self { limbs, samples, all, .. } = self;
        samples.clear();
        let Some(bounds) = all.iter().map(|body| body.bounds).reduce(|a, b| a.merged(&b)) else {
            return;
        };
        let each_limb = |all: &[Body<Who>], found: &mut dyn FnMut(&Collider, &Body<Who>, usize)| {
            visit_kept(world, bounds.to_aabb(), &|_| true, |collider| {
                let Some(who) = occluder(collider.id).owner() else { return };
                let Ok(body) = all.binary_search_by_key(&who, |body| body.who) else { return };
                let (body, key) = (&all[body], world.key(collider.id));
                if let Ok(own) = limbs[body.limbs.clone()].binary_search_by_key(&key, |it| it.key) {
                    found(&collider.with_id(()), body, body.limbs.start + own);
                }
            });
        };
        each_limb(all, &mut |collider, body, limb| {
            let most = body.solid_angle / CELLS;
            limbs[limb].hull.sample((collider, limb as u32), center, most, samples);
        });
        samples.sort_unstable_by_key(|sample| sample.order);
        for body in all.iter_mut() {
            let before = |limb| samples.partition_point(|it| (it.order.0 as usize) < limb);
            body.samples = before(body.limbs.start)..before(body.limbs.end);
        }
        // Where hitboxes overlap in the outline, only the nearest counts.
        each_limb(all, &mut |collider, body, limb| {
            let cast = limbs[limb].hull.caster(collider);
            for sample in &mut samples[body.samples.clone()] {
                let own = (sample.fraction, sample.order.0 as usize);
                let is_rival = own.1 != limb && sample.point.weight > 0.0;
                if is_rival && cast(sample.ray).is_some_and(|fraction| (fraction, limb) < own) {
                    sample.point.weight = 0.0;
                }
            }
        });
    }

    fn find_limbs<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        (center, radius): (Vec3, f32),
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) {
        let (middle, reach) = (center.as_dvec3(), f64::from(radius) + BODY_SIZE.max(radius.into()));
        self.limbs.clear();
        let around = DAabb::between(middle, middle).padded(reach).to_aabb();
        visit_kept(world, around, &|_| true, |collider| {
            let kind = occluder(collider.id);
            let Some(who) = kind.owner() else { return };
            let Some(hull) = OrientedBox::of(&collider, middle, reach) else { return };
            let bounds = hull.bounds();
            let is_near = middle.max(bounds.min).min(bounds.max).distance(middle) <= radius.into();
            let nearest = is_near.then(|| collider.nearest_point(center)).flatten();
            let nearest = nearest.map(|point| (point, point.as_dvec3().distance(middle) as f32));
            self.limbs.push(Limb {
                who,
                key: world.key(collider.id),
                is_prop: matches!(kind, Occluder::Prop(_)),
                nearest: nearest.filter(|(_, distance)| *distance <= radius),
                hull,
            });
        });
        self.limbs.sort_unstable_by_key(|limb| (limb.who, limb.key));
    }

    fn join_limbs(&mut self) {
        self.all.clear();
        let mut end = 0;
        for limbs in self.limbs.chunk_by(|one, next| one.who == next.who) {
            end += limbs.len();
            let nearest = limbs.iter().filter_map(|limb| limb.nearest);
            let Some((nearest, distance)) = nearest.min_by_key(|it| it.1.to_bits()) else {
                continue;
            };
            let bounds = limbs.iter().map(|limb| limb.hull.bounds());
            self.all.push(Body {
                who: limbs[0].who,
                distance,
                bounds: bounds.fold(limbs[0].hull.bounds(), |a, b| a.merged(&b)),
                heap: 0,
                is_prop: limbs[0].is_prop,
                nearest,
                solid_angle: limbs.iter().map(|limb| limb.hull.solid_angle()).sum(),
                limbs: end - limbs.len()..end,
                samples: 0..0,
            });
        }
    }

    /// Grows each heap from its first body. Those that it takes are moved forward, and not looked at again.
    fn find_heaps(&mut self) {
        let Self { all, by_heap, .. } = self;
        by_heap.clear();
        by_heap.extend(0..all.len());
        // In order along one axis, the search for a body's fellows can stop early.
        by_heap.sort_unstable_by(|&one, &other| {
            all[one].middle().x.total_cmp(&all[other].middle().x).then(one.cmp(&other))
        });
        let (mut heap, mut taken) = (0, 0);
        for next in 0..by_heap.len() {
            if next == taken {
                (heap, taken) = (next, next + 1);
            }
            let member = by_heap[next];
            all[member].heap = heap;
            let untaken = taken..by_heap.len();
            for place in untaken {
                let (body, other) = (&all[member], &all[by_heap[place]]);
                if other.middle().x - body.middle().x > body.girth() {
                    break;
                }
                if body.stands_in(other) {
                    by_heap[taken..=place].rotate_right(1);
                    taken += 1;
                }
            }
        }
    }
}

impl<Who> Body<Who> {
    pub fn middle(&self) -> DVec3 {
        self.bounds.center()
    }

    /// Half of its least width.
    fn girth(&self) -> f64 {
        (self.bounds.max - self.bounds.min).min_element() * 0.5
    }

    /// Whether two of a kind each hold the other's middle. Someone who hides in a crate is still sheltered.
    fn stands_in(&self, other: &Self) -> bool {
        let girth = self.girth().min(other.girth());
        self.is_prop == other.is_prop && self.middle().distance(other.middle()) < girth
    }
}
