//! The point of a simplex closest to the origin: GJK's distance sub-algorithm, by Voronoi regions.

use glam::DVec3;

/// A corner of the difference of two shapes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    /// Names the point on the first shape, in a way that survives that shape's moving.
    pub tag: DVec3,
    /// The point on the second shape.
    pub second: DVec3,
    /// The first point minus the second.
    pub difference: DVec3,
}

/// Up to three vertices, and the weights that blend them into the nearest point.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Simplex {
    /// The vertices stay where they are put, and `corners` says which are in use.
    slots: [Vertex; 4],
    corners: [u8; 3],
    weights: [f64; 3],
    len: u8,
    /// The nearest point. It is built square to the edge or face and not by blending, so its
    /// direction is accurate even a micrometre from a face a kilometre wide.
    pub nearest: DVec3,
}

/// The point of a vertex, an edge or a face that is nearest to the origin.
#[derive(Clone, Copy)]
pub(crate) struct NearestFeature {
    pub point: DVec3,
    /// The corners that make up the feature, and their weights, which need not sum to 1.
    corners: [u8; 3],
    weights: [f64; 3],
    len: u8,
}

impl Simplex {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The blended tag and second point.
    #[inline]
    pub fn witnesses(&self) -> (DVec3, DVec3) {
        let ([a, b, c], [u, v, w]) = (self.vertices(), self.weights);
        let scale = 1.0 / (u + v + w);
        let blend =
            |a: DVec3, b: DVec3, c: DVec3| a + (b - a) * (v * scale) + (c - a) * (w * scale);
        (blend(a.tag, b.tag, c.tag), blend(a.second, b.second, c.second))
    }

    /// Follows the first shape, which has moved. `place` finds a tag's point.
    #[inline]
    pub fn follow(&mut self, place: impl Fn(DVec3) -> DVec3) {
        for vertex in &mut self.slots {
            vertex.difference = place(vertex.tag) - vertex.second;
        }
        let [a, b, c] = self.differences();
        let feature = match self.len {
            1 => nearest_at(0, a),
            2 => nearest_on_edge([0, 1], a, b),
            _ => nearest_on_triangle([a, b, c]),
        };
        self.keep(&feature, 0);
    }

    /// The nearest feature once `new` is added, or `None` if the origin is then enclosed.
    #[inline]
    pub fn with(&self, new: DVec3) -> Option<NearestFeature> {
        let old = self.differences();
        let face = |one: u8, two: u8| {
            nearest_on_triangle([old[usize::from(one)], old[usize::from(two)], new])
                .renamed([one, two, NEW])
        };
        match self.len {
            0 => Some(nearest_at(NEW, new)),
            1 => Some(nearest_on_edge([0, NEW], old[0], new)),
            2 => Some(face(0, 1)),
            _ => {
                // The origin is known to be on the new vertex's side of the old triangle.
                let (arms, mut best) = (old.map(|corner| corner - new), None);
                for (one, two, opposite) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
                    let normal = arms[one].cross(arms[two]);
                    if normal.dot(-new) * normal.dot(arms[opposite]) <= 0.0 {
                        best = face(one as u8, two as u8).or_nearer(best);
                    }
                }
                best
            }
        }
    }

    /// Becomes a feature that [`with`](Self::with) gave for `new`.
    #[inline]
    pub fn reduce(&mut self, feature: &NearestFeature, new: Vertex) {
        let in_use = self.corners.iter().fold(0_u8, |bits, corner| bits | 1 << corner);
        let free = in_use.trailing_ones() as u8 % 4;
        self.slots[usize::from(free)] = new;
        self.keep(feature, free);
    }

    /// The feature's new vertex, if it has one, is in the slot `new`.
    #[inline(always)]
    fn keep(&mut self, feature: &NearestFeature, new: u8) {
        let [a, b, c] = self.corners;
        let slot = |index: usize| [a, b, c, new][usize::from(feature.corners[index] % 4)];
        self.corners = [slot(0), slot(1), slot(2)];
        (self.weights, self.len, self.nearest) = (feature.weights, feature.len, feature.point);
    }

    #[inline(always)]
    fn vertices(&self) -> [&Vertex; 3] {
        let vertex = |index: usize| &self.slots[usize::from(self.corners[index] % 4)];
        [vertex(0), vertex(1), vertex(2)]
    }

    #[inline(always)]
    fn differences(&self) -> [DVec3; 3] {
        let [a, b, c] = self.vertices();
        [a.difference, b.difference, c.difference]
    }
}

/// The number of a vertex that is not in the simplex yet.
const NEW: u8 = 3;

impl NearestFeature {
    #[inline(always)]
    fn or_nearer(self, other: Option<Self>) -> Option<Self> {
        let squared = self.point.length_squared();
        other.filter(|other| other.point.length_squared() <= squared).or(Some(self))
    }

    #[inline(always)]
    fn renamed(self, names: [u8; 3]) -> Self {
        Self { corners: self.corners.map(|corner| names[usize::from(corner % 3)]), ..self }
    }
}

#[inline(always)]
fn nearest_at(corner: u8, point: DVec3) -> NearestFeature {
    NearestFeature { point, corners: [corner; 3], weights: [1.0, 0.0, 0.0], len: 1 }
}

#[inline(always)]
fn nearest_on_edge([first, second]: [u8; 2], a: DVec3, b: DVec3) -> NearestFeature {
    let edge = b - a;
    let (reach, length_squared) = (-a.dot(edge), edge.length_squared());
    if reach <= 0.0 {
        return nearest_at(first, a);
    }
    if reach >= length_squared {
        return nearest_at(second, b);
    }
    let point = edge.cross(a.cross(edge)) * (1.0 / length_squared);
    NearestFeature {
        point,
        corners: [first, second, second],
        weights: [length_squared - reach, reach, 0.0],
        len: 2,
    }
}

#[inline]
pub(super) fn nearest_on_triangle([p, q, r]: [DVec3; 3]) -> NearestFeature {
    let normal = (q - p).cross(r - p);
    let weights =
        [q.cross(r - q).dot(normal), r.cross(p - r).dot(normal), p.cross(q - p).dot(normal)];
    if (weights[0] > 0.0) & (weights[1] > 0.0) & (weights[2] > 0.0) {
        let point = normal * (normal.dot(p) / normal.length_squared());
        return NearestFeature { point, corners: [0, 1, 2], weights, len: 3 };
    }
    let mut best = None;
    if weights[0] <= 0.0 {
        best = Some(nearest_on_edge([1, 2], q, r));
    }
    if weights[1] <= 0.0 {
        best = nearest_on_edge([2, 0], r, p).or_nearer(best);
    }
    if weights[2] <= 0.0 {
        best = nearest_on_edge([0, 1], p, q).or_nearer(best);
    }
    best.unwrap_or(nearest_at(2, r))
}
