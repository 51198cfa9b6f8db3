//! Walls with small ways through, and the oracle's view of them.

use hitsense::parry3d::utils::Array2;
use hitsense::{Pose, Scene, SharedShape, Vec3};
use oracle::{Kind, Mesh, Model, Random};

pub type Shapes = Vec<(Pose, SharedShape)>;

/// Metres. The promise: a line that is this clear of everything is never called blocked.
const CLEARANCE: f64 = 3e-3;

pub fn block(low: Vec3, high: Vec3) -> (Pose, SharedShape) {
    let half = (high - low) / 2.0;
    (Pose::from_translation(low + half), SharedShape::cuboid(half.x, half.y, half.z))
}

/// A mesh in which each quad has vertices of its own.
pub fn quads(quads: &[[Vec3; 4]]) -> (Pose, SharedShape) {
    let indices = (0..quads.len() as u32)
        .flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|face| face.map(|at| 4 * quad + at)));
    (Pose::IDENTITY, Mesh { vertices: quads.concat(), indices: indices.collect() }.shape())
}

/// A quad across the x axis.
pub fn pane(x: f32, [bottom, top]: [f32; 2], [left, right]: [f32; 2]) -> [Vec3; 4] {
    [(bottom, left), (bottom, right), (top, right), (top, left)].map(|(y, z)| Vec3::new(x, y, z))
}

pub fn scene_of(shapes: &[(Pose, SharedShape)]) -> Scene<usize> {
    let mut scene = Scene::new();
    for (index, (pose, shape)) in shapes.iter().enumerate() {
        scene.insert(shape.clone(), *pose, index).unwrap();
    }
    scene
}

pub struct Judge(Vec<Model>);

impl Judge {
    pub fn new(shapes: &[(Pose, SharedShape)]) -> Self {
        Self(shapes.iter().map(|(pose, shape)| Model::new(&**shape).placed(*pose)).collect())
    }

    /// Whether a line stays more than `by` away from everything.
    fn is_clear_by(&self, [from, to]: [Vec3; 2], by: f64) -> bool {
        self.0
            .iter()
            .all(|model| model.segment_distance_up_to(from.into(), to.into(), 2.0 * by) > by)
    }

    pub fn is_blocked(&self, [from, to]: [Vec3; 2]) -> bool {
        self.0.iter().any(|model| {
            model.contains(from.into()) || !model.crossings(from.into(), to.into()).is_empty()
        })
    }

    /// Whether a line is one that must never be called blocked.
    pub fn is_seen(&self, line: [Vec3; 2]) -> bool {
        !self.is_blocked(line) && self.is_clear_by(line, CLEARANCE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Slit,
    Junctions,
    Crumpled,
    Terrain,
    Door,
    Brushes,
    Props,
}

pub const SETTINGS: [Setting; 7] = {
    use Setting::*;
    [Slit, Junctions, Crumpled, Terrain, Door, Brushes, Props]
};

/// Occluders about the plane x = 0, and a point in or near a way past them.
pub struct Stage {
    pub shapes: Shapes,
    pub gap: Vec3,
}

impl Stage {
    pub fn new(setting: Setting, random: &mut Random) -> Self {
        let (width, thickness) = (random.scale(0.008, 0.3), random.scale(0.002, 0.3));
        let slab = |y: [f32; 2], z: [f32; 2]| {
            block(Vec3::new(-thickness, y[0], z[0]), Vec3::new(0.0, y[1], z[1]))
        };
        let mut gap = Vec3::Z * width / 2.0;
        let shapes = match setting {
            Setting::Slit => {
                // Half the time the second wall stands back, so that the slit is open only at a slant.
                let back = if random.chance(0.5) { 0.0 } else { random.scale(0.01, 1.0) };
                vec![
                    slab([-6.0, 6.0], [-6.0, 0.0]),
                    quads(&[pane(back, [-6.0, 6.0], [width, 6.0])]),
                ]
            }
            Setting::Junctions => {
                // Rows that are cut in different places, round one small hole. Some are there twice.
                let mut panes = vec![
                    pane(0.0, [-width, width], [-6.0, 0.0]),
                    pane(0.0, [-width, width], [width, 6.0]),
                ];
                for rows in [[-6.0, -1.0], [-1.0, -width], [width, 0.7], [0.7, 6.0]] {
                    let cuts = [-6.0, random.range(-2.0, 0.0), random.range(0.0, 2.0), 6.0];
                    panes.extend(cuts.windows(2).map(|cut| pane(0.0, rows, [cut[0], cut[1]])));
                }
                panes.extend_from_within(random.below(panes.len())..);
                vec![quads(&panes)]
            }
            Setting::Crumpled => {
                let mut sheet = crumpled(random);
                let lost = sheet.indices.swap_remove(2 * (3 * 7 + 3) + random.below(2));
                gap = lost.iter().map(|&at| sheet.vertices[at as usize]).sum::<Vec3>() / 3.0;
                // Fins make edges that three triangles share.
                for _ in 0..random.below(4) {
                    let [start, end, _] = sheet.indices[random.below(sheet.indices.len())];
                    sheet.indices.push([start, end, sheet.vertices.len() as u32]);
                    sheet.vertices.push(sheet.vertices[start as usize] + random.point(1.0));
                }
                vec![(Pose::IDENTITY, sheet.shape())]
            }
            Setting::Terrain => {
                let height =
                    |index: usize| random.range(-0.3, 0.3) - (index / 9).abs_diff(4) as f32 * 1.5;
                let field = Array2::new(9, 9, (0..81).map(height).collect());
                gap = Vec3::Y * 0.3;
                vec![(
                    Pose::translation(0.0, 0.0, 0.0),
                    SharedShape::heightfield(field, Vec3::new(12.0, 1.0, 12.0)),
                )]
            }
            Setting::Door => {
                // It hangs at z = -1, and is all but shut.
                let (leaf, hinge) = (
                    slab([-1.0, 1.0], [0.0, 1.0]),
                    Pose::new(-Vec3::Z, Vec3::Y * random.scale(0.01, 0.8)),
                );
                gap = hinge * Vec3::Z / 2.0;
                let frame = [
                    ([-6.0, 6.0], [-6.0, -1.0]),
                    ([-6.0, 6.0], [0.0, 6.0]),
                    ([1.0, 6.0], [-1.0, 0.0]),
                    ([-6.0, -1.0], [-1.0, 0.0]),
                ];
                frame
                    .map(|(y, z)| slab(y, z))
                    .into_iter()
                    .chain([(hinge * leaf.0, leaf.1)])
                    .collect()
            }
            Setting::Brushes => {
                // Four wedges that overlap like the blades of an iris.
                let blade = |turn: u8| {
                    let corners = pane(0.0, [width / 2.0, 6.0], [-6.0, 6.0])
                        .into_iter()
                        .flat_map(|at| [at, at + Vec3::X * random.range(0.05, 0.5)]);
                    let hull = SharedShape::convex_hull(&Vec::from_iter(corners)).unwrap();
                    (
                        Pose::new(
                            gap,
                            Vec3::X * (1.571 * f32::from(turn) + random.range(-0.3, 0.3)),
                        ),
                        hull,
                    )
                };
                (0..4).map(blade).collect()
            }
            Setting::Props => {
                let mut prop = |_| {
                    let kind = Kind::ALL[random.below(Kind::ALL.len())];
                    (random.pose(1.2), random.shape(kind))
                };
                (0..6).map(&mut prop).collect()
            }
        };
        Self { shapes, gap }
    }
}

/// A grid of 7 by 7 cells across the x axis, small in the middle, and bent so much that it hangs over itself.
fn crumpled(random: &mut Random) -> Mesh {
    const LINES: [f32; 8] = [-6.0, -1.5, -0.5, -0.1, 0.1, 0.5, 1.5, 6.0];
    let bend = random.scale(0.01, 0.6);
    let vertex = |index: usize| {
        Vec3::new(0.0, LINES[index / 8], LINES[index % 8])
            + random.point(bend) * Vec3::new(1.0, 0.3, 0.3)
    };
    let cells = (0..49).map(|cell| cell / 7 * 8 + cell % 7);
    let indices = cells.flat_map(|at| [[at, at + 1, at + 8], [at + 1, at + 9, at + 8]]).collect();
    Mesh { vertices: (0..64).map(vertex).collect(), indices }
}
