//! A pool's listeners, in a BVH so that a bullet only looks at those that are near.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use fearless_simd::dispatch;
use glam::{DVec3, Vec3};

use super::event::Listener;
use super::substep::Clock;
use crate::base::math::nearest_along;
use crate::base::simd;
use crate::base::tolerance::ROUNDING;
use crate::bvh::build::{self, BuildPrimitive};
use crate::bvh::node::{Aabb3A, Child, Node};
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse::nearest_first;

/// A place, and a time in the step.
pub(super) type Waypoint = (DVec3, f64);

/// How far along a straight flight a bullet comes closest to a listener, and how close.
pub(super) type Approach = (f64, f64);

#[derive(Clone, Debug, Default)]
pub(super) struct Listeners {
    pub all: Vec<Listener>,
    /// Over their earshots as the step ends.
    nodes: Vec<Node>,
    items: Vec<BuildPrimitive>,
    /// The greatest of their speeds along each axis.
    fastest: Vec3,
}

impl Listeners {
    pub const NONE: &Self =
        &Self { all: Vec::new(), nodes: Vec::new(), items: Vec::new(), fastest: Vec3::ZERO };

    pub fn set(&mut self, listeners: &[Listener]) {
        listeners.clone_into(&mut self.all);
        self.rebuild();
    }

    pub fn rebuild(&mut self) {
        let item = |(index, &Listener { position, radius, .. }): (usize, &Listener)| {
            let reach = radius + (radius + position.abs().max_element()) * ROUNDING;
            BuildPrimitive::new(index, &Aabb3A::new(position - reach, position + reach))
        };
        self.items.clear();
        self.items.extend(self.all.iter().enumerate().map(item));
        // A node has at least two children, whatever shape the tree takes.
        self.nodes.clear();
        self.nodes.reserve(self.all.len() + 1);
        build::fixed(&mut self.items, &mut self.nodes);
        self.fastest =
            self.all.iter().map(|listener| listener.velocity.abs()).fold(Vec3::ZERO, Vec3::max);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Gives the listeners within earshot of a straight flight, in no order.
    pub fn each_in_earshot(
        &self,
        from: Waypoint,
        to: Waypoint,
        clock: &Clock,
        found: &mut dyn FnMut(usize, Approach),
    ) {
        let to_go = |time: f64| {
            if clock.per_second > 0.0 { clock.seconds - time } else { 0.0 }
        };
        let mut leaf = |index: usize| {
            let Listener { position, radius, velocity } = self.all[index];
            let offset = |(point, time): Waypoint| {
                point - (position.as_dvec3() - velocity.as_dvec3() * to_go(time))
            };
            let (start, end, radius) = (offset(from), offset(to), f64::from(radius));
            let along = nearest_along(start, end - start, DVec3::ZERO);
            let nearest = start + (end - start) * along;
            if nearest.length_squared() <= radius * radius {
                found(index, (along, nearest.length()));
            }
            1.0
        };
        if !self.is_empty() {
            let path = SimdRay::new(
                from.0.as_vec3(),
                (to.0 - from.0).as_vec3(),
                self.fastest * to_go(from.1) as f32,
            );
            dispatch!(simd::level(), simd => nearest_first(simd, &self.nodes, Child::ROOT, path, &mut leaf));
        }
    }

    #[inline(always)]
    pub fn any_in_earshot(&self, from: Waypoint, to: Waypoint, clock: &Clock) -> bool {
        let mut any = false;
        if !self.is_empty() {
            self.each_in_earshot(from, to, clock, &mut |_, _| any = true);
        }
        any
    }
}
