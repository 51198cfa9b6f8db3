//! A triangle of the world, and its edges, as a patch is flooded through them.

use glam::DVec3;

use super::piece::{Triangle, hash_of};

#[derive(Clone, Copy)]
pub(super) struct Sheet {
    pub corners: Triangle,
    pub corner_hashes: [u64; 3],
    /// Those of one mesh are numbered in turn, so that neighbours' links are near in memory.
    pub number: u32,
    /// Whether it stops players, as well as hiding them.
    pub is_solid: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// The edge's ends, and then its triangle's third corner.
    pub corners: Triangle,
    /// Where its link is kept, and what tells that from another's.
    pub number: u32,
    pub tag: u16,
}

impl Sheet {
    #[inline]
    pub fn new(corners @ [a, b, c]: Triangle, number: u32, is_solid: bool) -> Self {
        Self { corners, corner_hashes: [hash_of(a), hash_of(b), hash_of(c)], number, is_solid }
    }

    /// The same as [`hash_of_triangle`](super::piece::hash_of_triangle) gives.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.corner_hashes.into_iter().fold(0, u64::wrapping_add)
    }

    pub fn area(&self) -> f64 {
        let [a, b, c] = self.corners;
        0.5 * (b - a).cross(c - a).length()
    }

    /// The edge from one corner to the next.
    #[inline]
    pub fn edge(&self, first: usize) -> Edge {
        let corner = |offset: usize| self.corners[(first + offset) % 3];
        Edge {
            corners: [corner(0), corner(1), corner(2)],
            number: self.number.wrapping_mul(3).wrapping_add(first as u32),
            tag: self.hash() as u16,
        }
    }
}

impl Edge {
    /// The third corner of another triangle that shares this edge.
    #[inline]
    pub fn apex_of(&self, other: &Triangle) -> Option<DVec3> {
        let [start, end, behind] = self.corners;
        let is_at = |point: DVec3| {
            let same = |corner: DVec3| {
                u8::from((corner.x == point.x) & (corner.y == point.y) & (corner.z == point.z))
            };
            same(other[0]) | same(other[1]) << 1 | same(other[2]) << 2
        };
        let apex = match is_at(start) | is_at(end) {
            0b110 => other[0],
            0b101 => other[1],
            0b011 => other[2],
            _ => return None,
        };
        (apex != behind).then_some(apex)
    }

    /// The cosine of the angle by which a surface turns as it goes on into another triangle that shares this edge.
    pub fn straightness(&self, other: &Triangle) -> Option<f64> {
        let [start, end, behind] = self.corners;
        let normal = |apex: DVec3| (end - start).cross(apex - start).normalize_or_zero();
        Some(-normal(self.apex_of(other)?).dot(normal(behind)))
    }
}
