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
    vertices: [Vertex; 3],
    weights: [f64; 3],
    len: usize,
    /// The nearest point. It is built square to the edge or face and not by blending, so its
    /// direction is accurate even a micrometre from a face a kilometre wide.
    pub nearest: DVec3,
}

impl Simplex {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The blended tag and second point.
    pub fn witnesses(&self) -> (DVec3, DVec3) {
        let blended = self.vertices.iter().zip(self.weights).take(self.len);
        blended.fold((DVec3::ZERO, DVec3::ZERO), |(tag, second), (vertex, weight)| {
            (tag + vertex.tag * weight, second + vertex.second * weight)
        })
    }

    /// The same vertices after the first shape has moved, where `place` finds a tag's point.
    pub fn moved(&self, place: impl Fn(DVec3) -> DVec3) -> Self {
        let vertex = |index: usize| {
            let vertex = self.vertices[index];
            Vertex { difference: place(vertex.tag) - vertex.second, ..vertex }
        };
        match self.len {
            0 => *self,
            1 => Self::point(vertex(0)),
            2 => Self::edge(vertex(0), vertex(1)),
            _ => Self::triangle(vertex(0), vertex(1), vertex(2)),
        }
    }

    /// The nearest feature once `new` is added, or `None` if the origin is then enclosed.
    pub fn with(&self, new: Vertex) -> Option<Self> {
        let [a, b, c] = self.vertices;
        match self.len {
            0 => Some(Self::point(new)),
            1 => Some(Self::edge(a, new)),
            2 => Some(Self::triangle(a, b, new)),
            _ => {
                // The origin is known to be on the new vertex's side of the old triangle.
                let mut best = None;
                for (one, two, opposite) in [(a, b, c), (b, c, a), (c, a, b)] {
                    let apex = new.difference;
                    let normal = (one.difference - apex).cross(two.difference - apex);
                    if normal.dot(-apex) * normal.dot(opposite.difference - apex) <= 0.0 {
                        best = Self::triangle(one, two, new).or_nearer(best);
                    }
                }
                best
            }
        }
    }

    fn or_nearer(self, other: Option<Self>) -> Option<Self> {
        let squared = self.nearest.length_squared();
        other.filter(|other| other.nearest.length_squared() <= squared).or(Some(self))
    }

    fn point(a: Vertex) -> Self {
        Self { vertices: [a; 3], weights: [1.0, 0.0, 0.0], len: 1, nearest: a.difference }
    }

    fn edge(a: Vertex, b: Vertex) -> Self {
        let edge = b.difference - a.difference;
        let (reach, length_squared) = (-a.difference.dot(edge), edge.length_squared());
        if reach <= 0.0 {
            return Self::point(a);
        }
        if reach >= length_squared {
            return Self::point(b);
        }
        let along = reach / length_squared;
        let nearest = edge.cross(a.difference.cross(edge)) / length_squared;
        Self { vertices: [a, b, b], weights: [1.0 - along, along, 0.0], len: 2, nearest }
    }

    fn triangle(a: Vertex, b: Vertex, c: Vertex) -> Self {
        let [p, q, r] = [a.difference, b.difference, c.difference];
        let normal = (q - p).cross(r - p);
        let areas = [q.cross(r - q), r.cross(p - r), p.cross(q - p)].map(|area| area.dot(normal));
        if areas.iter().all(|&area| area > 0.0) {
            let total = areas[0] + areas[1] + areas[2];
            let nearest = normal * (normal.dot(p) / normal.length_squared());
            let weights = areas.map(|area| area / total);
            return Self { vertices: [a, b, c], weights, len: 3, nearest };
        }
        let mut best = None;
        for (area, (one, two)) in areas.into_iter().zip([(b, c), (c, a), (a, b)]) {
            if area <= 0.0 {
                best = Self::edge(one, two).or_nearer(best);
            }
        }
        best.unwrap_or(Self::point(c))
    }
}
