//! A node: eight boxes stored per axis, and what each holds.

use glam::{Vec3, Vec3A};
use parry3d::bounding_volume::Aabb;

use crate::base::tolerance::BOX_THICKNESS;

pub(crate) const WIDTH: usize = 8;

/// A box in `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb3A {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb3A {
    /// Inside out, so that it touches nothing and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline(always)]
    pub fn new(min: Vec3, max: Vec3) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    #[inline(always)]
    pub fn of(aabb: &Aabb) -> Self {
        Self::new(aabb.mins, aabb.maxs)
    }

    #[inline(always)]
    pub fn merged(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    /// Half the surface area, to which the chance of a random query meeting the box is
    /// proportional. The box is thickened a little, so that flat ones and points still compare.
    #[inline(always)]
    pub fn area(&self) -> f32 {
        let [x, y, z] = (self.max - self.min + BOX_THICKNESS).to_array();
        x * y + (x + y) * z
    }
}

/// What a lane holds: a node's index, or with the top bit set a leaf's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Child(pub u32);

impl Child {
    pub const NONE: Self = Self(u32::MAX);
    pub const ROOT: Self = Self(0);
    pub const LEAF_BIT: u32 = 1 << 31;

    #[inline(always)]
    pub fn leaf(index: u32) -> Self {
        Self(index | Self::LEAF_BIT)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF_BIT != 0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 & !Self::LEAF_BIT) as usize
    }
}

/// One lane of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LaneRef(pub u32);

impl LaneRef {
    pub const NOWHERE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn new(node: usize, lane: usize) -> Self {
        Self((node * WIDTH + lane) as u32)
    }

    #[inline(always)]
    pub fn node(self) -> usize {
        self.0 as usize / WIDTH
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % WIDTH
    }
}

/// Eight boxes: by axis, then low or high side, then lane.
pub(crate) type Planes = [[[f32; WIDTH]; 2]; 3];

/// Four cache lines. The root is node 0.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub planes: Planes,
    pub children: [u32; WIDTH],
    /// The lane that holds this node.
    pub parent: LaneRef,
    /// The leaves below it when it was built.
    pub leaves: u32,
    /// How many more edits below this node it takes before it is rebuilt.
    pub edits_left: u32,
    /// A leaf whose move grows the node's area past this has strayed from it.
    pub area_limit: f32,
}

impl Node {
    pub const EMPTY: Self = Self {
        planes: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3],
        children: [Child::NONE.0; WIDTH],
        parent: LaneRef::NOWHERE,
        leaves: 0,
        edits_left: 0,
        area_limit: 0.0,
    };

    #[inline(always)]
    pub fn child(&self, lane: usize) -> Child {
        Child(self.children[lane])
    }

    /// The lanes in use.
    #[inline]
    pub fn lanes(&self) -> impl Iterator<Item = usize> + '_ {
        (0..WIDTH).filter(|&lane| self.child(lane) != Child::NONE)
    }

    #[inline(always)]
    pub fn aabb(&self, lane: usize) -> Aabb3A {
        let [x, y, z] = &self.planes;
        let side = |side: usize| Vec3A::new(x[side][lane], y[side][lane], z[side][lane]);
        Aabb3A { min: side(0), max: side(1) }
    }

    #[inline(always)]
    pub fn set_aabb(&mut self, lane: usize, aabb: &Aabb3A) {
        for (axis, planes) in self.planes.iter_mut().enumerate() {
            (planes[0][lane], planes[1][lane]) = (aabb.min[axis], aabb.max[axis]);
        }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, child: Child, aabb: &Aabb3A) {
        self.children[lane] = child.0;
        self.set_aabb(lane, aabb);
    }

    /// The union of all the lanes.
    #[inline]
    pub fn union(&self) -> Aabb3A {
        let halves = |lanes: &[f32; WIDTH]| {
            (glam::Vec4::from_slice(lanes), glam::Vec4::from_slice(&lanes[4..]))
        };
        let low = |axis: usize| {
            let (first, second) = halves(&self.planes[axis][0]);
            first.min(second).min_element()
        };
        let high = |axis: usize| {
            let (first, second) = halves(&self.planes[axis][1]);
            first.max(second).max_element()
        };
        Aabb3A {
            min: Vec3A::new(low(0), low(1), low(2)),
            max: Vec3A::new(high(0), high(1), high(2)),
        }
    }
}

/// The indices of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
