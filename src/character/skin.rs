//! A rig that is fitted to a skinned mesh.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use glam::{DAffine3, DVec3, Vec3};

use super::bone::BoneTransform;
use super::extents::{Directions, Extents};
use super::merge::{self, Flesh};
use super::primitive;
use super::rig::{BoneHitbox, Rig};
use crate::base::check;
use crate::base::error::{Error, Result};

/// A vertex is flesh of each bone that moves it at least this share as much as any does. The hitboxes on either
/// side of a joint then overlap, and leave no gap when it bends.
const LEAST_SHARE: f32 = 0.5;

/// Merging takes time as the square of the bones. A film character has about a thousand.
const MOST_BONES: usize = 4096;

/// The share of a fitted hitbox's width that is its `rank_depth`. That covers the slack of a neighbour's fit. Any
/// deeper, and it is really behind the neighbour's flesh, as a chin is behind a chest when seen from below.
const RANK_DEPTH: f32 = 1.0 / 16.0;

/// A vertex that some bone moves.
struct Vertex {
    position: DVec3,
    joints: [u16; 4],
    weights: [f32; 4],
}

impl Rig {
    /// Fits a capsule or a box to the vertices of each bone of a skinned mesh. If a bone's vertices
    /// span less than a sixteenth of the body's length, as a finger's do, they are merged into a
    /// neighbouring bone's hitbox.
    ///
    /// `vertices`, `joints` and `weights` have one entry for each vertex, as in glTF: its position
    /// in the bind pose, the indices of the bones that move it, and their weights. Weights need not
    /// add up to 1, and a joint with a weight of zero is ignored.
    ///
    /// `inverse_binds` has each bone's inverse bind pose, which transforms from mesh space to bone
    /// space. Pose the character with bones in this same order.
    ///
    /// The hitboxes come in the order of their bones, and all have rank 0. They follow the skin, so each
    /// has a small [`rank_depth`](BoneHitbox#structfield.rank_depth): a higher rank then wins only at the surface.
    ///
    /// ```
    /// use hitsense::character::Rig;
    /// use hitsense::{Aabb, Mat4, Vec3};
    ///
    /// let plank = Aabb::new(Vec3::new(-0.2, 1.0, -0.1), Vec3::new(0.2, 2.0, 0.1)).vertices();
    /// let inverse_binds = [Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)];
    /// let rig = Rig::from_skin(&plank, &[[1, 0, 0, 0]; 8], &[[1.0, 0.0, 0.0, 0.0]; 8], &inverse_binds)?;
    ///
    /// let [hitbox] = rig.hitboxes() else { panic!() };
    /// assert!(hitbox.bone == 1 && hitbox.offset.translation.distance(Vec3::Y * 0.5) < 1e-3);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If no vertex has a weight, a joint is out of range, the slices differ in length, there are more than 4,096
    /// bones, or a value is not valid.
    #[doc(alias("SkinnedMeshRenderer", "bindposes", "SkeletalMesh", "auto_fit"))]
    pub fn from_skin(
        vertices: &[impl Copy + Into<Vec3>],
        joints: &[[u16; 4]],
        weights: &[[f32; 4]],
        inverse_binds: &[impl Copy + Into<BoneTransform>],
    ) -> Result<Self> {
        let vertices = Vec::from_iter(vertices.iter().map(|&vertex| vertex.into()));
        let inverse_binds = Vec::from_iter(inverse_binds.iter().map(|&bind| bind.into()));
        let skin = weighted(&vertices, joints, weights, inverse_binds.len())?;
        Self::new(inverse_binds.len(), hitboxes(&skin, &affines(&inverse_binds)?))
    }
}

/// Checks the mesh, and leaves out the vertices that no bone moves.
fn weighted(
    vertices: &[Vec3],
    joints: &[[u16; 4]],
    weights: &[[f32; 4]],
    bones: usize,
) -> Result<Vec<Vertex>> {
    for (field, count) in
        [("the length of weights", weights.len()), ("the length of joints", joints.len())]
    {
        check::that(count == vertices.len(), field, count as f64, "the number of vertices")?;
    }
    check::points("a vertex", vertices)?;
    let mut skin = Vec::new();
    for ((position, &joints), &weights) in vertices.iter().zip(joints).zip(weights) {
        for (joint, weight) in joints.into_iter().zip(weights) {
            check::amount("a vertex's weight", weight)?;
            let is_known = weight == 0.0 || usize::from(joint) < bones;
            check::that(is_known, "a vertex's joint", joint, "less than the number of bind poses")?;
        }
        if weights != [0.0; 4] {
            skin.push(Vertex { position: position.as_dvec3(), joints, weights });
        }
    }
    check::at_least_one("the number of vertices that have a weight", skin.len()).map(|()| skin)
}

fn affines(inverse_binds: &[BoneTransform]) -> Result<Vec<DAffine3>> {
    let count = inverse_binds.len();
    check::that(count <= MOST_BONES, "the number of bind poses", count as f64, "at most 4,096")?;
    let affine = |(bone, bind): (usize, &BoneTransform)| {
        bind.checked_affine().map_err(|fault| Error::Bone { bone: Some(bone), fault })
    };
    inverse_binds.iter().enumerate().map(affine).collect()
}

fn hitboxes(skin: &[Vertex], inverse_binds: &[DAffine3]) -> Vec<BoneHitbox> {
    let directions = Directions::new();
    let mut bones = Vec::from_iter(inverse_binds.iter().map(|_| None));
    for vertex in skin {
        for bone in vertex.bones() {
            let flesh = bones[bone].get_or_insert_with(|| Flesh {
                extents: Extents::empty(),
                shared: BTreeMap::new(),
            });
            flesh.extents.add(&directions, vertex.position);
            for (other, weight) in vertex.influences().filter(|&(other, _)| other != bone) {
                *flesh.shared.entry(other).or_default() += f64::from(weight);
            }
        }
    }
    let (hosts, mut in_bone_space) = (merge::hosts(bones), BTreeMap::new());
    for vertex in skin {
        for host in vertex.bones().map(|bone| hosts[bone]) {
            let extents = in_bone_space.entry(host).or_insert_with(Extents::empty);
            extents.add(&directions, inverse_binds[host].transform_point3(vertex.position));
        }
    }
    let hitbox = |(bone, extents): (usize, Extents)| {
        let (shape, offset) = primitive::fit(&directions, &extents);
        let width = shape.compute_local_aabb().extents().min_element();
        BoneHitbox::new(bone, shape).offset(offset).rank_depth(RANK_DEPTH * width)
    };
    in_bone_space.into_iter().map(hitbox).collect()
}

impl Vertex {
    /// Each bone that moves it, and how much.
    fn influences(&self) -> impl Iterator<Item = (usize, f32)> {
        self.joints
            .map(usize::from)
            .into_iter()
            .zip(self.weights)
            .filter(|&(_, weight)| weight > 0.0)
    }

    /// The bones whose flesh it is.
    fn bones(&self) -> impl Iterator<Item = usize> {
        let least = LEAST_SHARE * self.weights.into_iter().fold(0.0, f32::max);
        self.influences().filter(move |&(_, weight)| weight >= least).map(|(bone, _)| bone)
    }
}
