//! Reads a skinned, animated character from a binary glTF file.

use crate::animation::{Bone, Channel, Clip, Property};
use crate::command::Fallible;
use crate::model::Model;
use gltf::accessor::{DataType, Dimensions};
use gltf::animation::Interpolation;
use gltf::animation::util::ReadOutputs;
use gltf::{Accessor, Gltf, Semantic};
use hitsense::character::{BoneHitbox, Rig};
use hitsense::glam::Vec4;
use hitsense::{Mat4, Quat, Vec3};

/// How the names of a right hand end, in lower case and letters alone. A weapon's socket comes first.
const HANDS: [&str; 7] =
    ["handslotr", "weaponr", "handr", "righthand", "rhand", "handright", "palmr"];
const ATTACKS: [&str; 6] = ["attack", "slash", "chop", "stab", "swing", "punch"];
/// Seconds. A longer clip is no attack.
const LONGEST_CLIP: f32 = 10.0;

const FLOATS: &[DataType] = &[DataType::F32];

pub fn load(bytes: &[u8], scale: f32) -> Fallible<Model> {
    let length =
        bytes.strip_prefix(b"glTF").ok_or("it is not binary glTF: export it as a .glb")?.get(4..8);
    if length != Some(&(bytes.len() as u32).to_le_bytes()) {
        return Err("it is not as long as its header says, so it is cut short or damaged".into());
    }
    let file = Gltf::from_slice_without_validation(bytes)?;
    // The crate's own validation looks up each mesh's positions before it checks that they are there.
    let json = file.as_json();
    let mut attributes = json
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|part| part.attributes.values());
    if attributes.any(|accessor| accessor.value() >= json.accessors.len()) {
        return Err("a mesh names an accessor that is not there".into());
    }
    if let Some(extension) = file
        .extensions_required()
        .find(|name| name.contains("compression") || name.contains("quantization"))
    {
        return Err(format!("it needs {extension}: export it without compression").into());
    }
    // The other extensions are about how it looks.
    let json = gltf::json::Root { extensions_required: Vec::new(), ..json.clone() };
    let file = Gltf { document: gltf::Document::from_json(json)?, blob: file.blob };
    if file.buffers().any(|buffer| !matches!(buffer.source(), gltf::buffer::Source::Bin)) {
        return Err("it keeps its data in other files: export it as one .glb".into());
    }

    let (skeleton, places) = skeleton(&file)?;
    let skin = skin(&file, &places)?;
    if skin.vertices.is_empty() {
        return Err("it has no skinned mesh to fit hitboxes to".into());
    }
    let (rig, height) = (skin.rig(&skeleton)?, skin.height(&skeleton) * scale);

    let letters =
        |bone: &Bone| bone.name.to_lowercase().replace(|each: char| !each.is_alphabetic(), "");
    let hand = HANDS
        .iter()
        .find_map(|hand| skeleton.iter().position(|bone| letters(bone).ends_with(hand)));
    let hand = hand.ok_or("no bone is named as a right hand, such as hand.R or RightHand")?;

    let clips = file.animations().map(|animation| clip(&file, &animation, &places));
    let (idle, attacks) = sort_clips(clips.collect::<Fallible<_>>()?)?;
    Model { rig, skeleton, hand, idle, attacks, scale, height }.checked()
}

/// The idle clip, and the attacks. If none is named as one, all the others are.
fn sort_clips(mut clips: Vec<Clip>) -> Fallible<(Clip, Vec<Clip>)> {
    let has = |clip: &Clip, word: &str| clip.name.to_lowercase().contains(word);
    let idle = (0..clips.len())
        .filter(|&index| has(&clips[index], "idle"))
        .min_by_key(|&index| clips[index].name.len());
    let idle = idle.map(|index| clips.remove(index)).unwrap_or_default();
    clips.retain(|clip| (0.1..=LONGEST_CLIP).contains(&clip.seconds()));
    let is_attack = |clip: &Clip| ATTACKS.iter().any(|word| has(clip, word));
    if clips.iter().any(is_attack) {
        clips.retain(is_attack);
    }
    if clips.is_empty() {
        return Err(format!("it has no animation of 0.1 to {LONGEST_CLIP} s to attack with").into());
    }
    Ok((idle, clips))
}

/// Every node as a bone, parents first, and each node's place among those.
fn skeleton(file: &Gltf) -> Fallible<(Vec<Bone>, Vec<usize>)> {
    const NO_TREE: &str = "its nodes do not form a tree";
    let mut places = vec![None; file.nodes().len()];
    let children =
        Vec::from_iter(file.nodes().flat_map(|node| node.children()).map(|child| child.index()));
    let roots = file.nodes().filter(|node| !children.contains(&node.index()));
    let (mut open, mut bones) = (Vec::from_iter(roots.map(|root| (root, None))), Vec::new());
    while let Some((node, parent)) = open.pop() {
        if places[node.index()].replace(bones.len()).is_some() {
            return Err(NO_TREE.into());
        }
        open.extend(node.children().map(|child| (child, Some(bones.len()))));
        let (translation, rotation, scale) = node.transform().decomposed();
        let name = node.name().map_or_else(|| format!("node {}", node.index()), Into::into);
        bones.push(Bone {
            name,
            parent,
            translation: translation.into(),
            rotation: Quat::from_array(rotation),
            scale: scale.into(),
        });
    }
    Ok((bones, places.into_iter().collect::<Option<_>>().ok_or(NO_TREE)?))
}

/// Refuses an accessor that the readers would panic on.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<(), String> {
    let fits = |view: gltf::buffer::View| {
        let stride = view.stride().unwrap_or(accessor.size());
        stride >= accessor.size()
            && accessor
                .count()
                .checked_mul(stride)
                .is_some_and(|bytes| bytes <= view.length().saturating_add(stride))
    };
    let is_typed = accessor.dimensions() == dimensions && types.contains(&accessor.data_type());
    let holds = is_typed
        && accessor.count() > 0
        && accessor.sparse().is_none()
        && accessor.view().is_some_and(fits);
    holds
        .then_some(())
        .ok_or(format!("accessor {} is not a plain list of {dimensions:?}", accessor.index()))
}

/// Every skinned mesh of the file as one.
#[derive(Default)]
struct Skin {
    vertices: Vec<Vec3>,
    joints: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
    /// These two have an entry for each joint: its inverse bind matrix, and its place in the skeleton.
    inverse_binds: Vec<Mat4>,
    bones: Vec<usize>,
}

impl Skin {
    /// The fitted hitboxes, numbered for the whole skeleton, with the head ranked above the rest.
    fn rig(&self, skeleton: &[Bone]) -> hitsense::Result<Rig> {
        let fitted =
            Rig::from_skin(&self.vertices, &self.joints, &self.weights, &self.inverse_binds)?;
        let on_skeleton = |hitbox: &BoneHitbox| {
            let bone = self.bones[hitbox.bone];
            let is_head = skeleton[bone].name.to_lowercase().contains("head");
            BoneHitbox::new(bone, hitbox.shape.clone()).offset(hitbox.offset).rank(is_head.into())
        };
        Rig::new(skeleton.len(), fitted.hitboxes().iter().map(on_skeleton))
    }

    /// At rest, with each vertex on the joint that moves it most.
    fn height(&self, skeleton: &[Bone]) -> f32 {
        let rest = Clip::default().bones_at(skeleton, 0.0);
        let height = |vertex: usize| {
            let joint =
                usize::from(self.joints[vertex][Vec4::from(self.weights[vertex]).max_position()]);
            let matrix = rest[*self.bones.get(joint)?] * self.inverse_binds[joint];
            Some(matrix.transform_point3(self.vertices[vertex]).y)
        };
        (0..self.vertices.len()).filter_map(height).fold(0.0, f32::max)
    }
}

fn skin(file: &Gltf, places: &[usize]) -> Fallible<Skin> {
    use DataType::{F32, U8, U16};
    const MISSING: &str = "a skinned mesh lacks its positions, joints or weights";
    let (mut whole, blob) = (Skin::default(), |_: gltf::Buffer| file.blob.as_deref());
    for (mesh, skin) in file.nodes().filter_map(|node| node.mesh().zip(node.skin())) {
        skin.inverse_bind_matrices()
            .map_or(Ok(()), |accessor| check(&accessor, Dimensions::Mat4, FLOATS))?;
        let binds = skin.reader(blob).read_inverse_bind_matrices().into_iter().flatten();
        let binds = binds
            .map(|columns| Mat4::from_cols_array_2d(&columns))
            .chain(std::iter::repeat(Mat4::IDENTITY));
        // Meshes that are bound to a bone in the same way share its joint, and so its hitbox.
        let mut numbers = Vec::new();
        for (bone, bind) in skin.joints().map(|joint| places[joint.index()]).zip(binds) {
            let known =
                whole.bones.iter().zip(&whole.inverse_binds).position(|it| it == (&bone, &bind));
            numbers.push(u16::try_from(known.unwrap_or(whole.bones.len()))?);
            if known.is_none() {
                whole.bones.push(bone);
                whole.inverse_binds.push(bind);
            }
        }
        // The fit refuses a joint that is out of range.
        let number = |joint: u16| numbers.get(usize::from(joint)).copied().unwrap_or(u16::MAX);
        for part in mesh.primitives() {
            check(&part.get(&Semantic::Positions).ok_or(MISSING)?, Dimensions::Vec3, FLOATS)?;
            check(&part.get(&Semantic::Joints(0)).ok_or(MISSING)?, Dimensions::Vec4, &[U8, U16])?;
            check(
                &part.get(&Semantic::Weights(0)).ok_or(MISSING)?,
                Dimensions::Vec4,
                &[U8, U16, F32],
            )?;
            let reader = part.reader(blob);
            let (moved_by, weights) =
                reader.read_joints(0).zip(reader.read_weights(0)).ok_or(MISSING)?;
            whole.vertices.extend(reader.read_positions().ok_or(MISSING)?.map(Vec3::from));
            whole.joints.extend(moved_by.into_u16().map(|joints| joints.map(number)));
            whole.weights.extend(weights.into_f32());
        }
    }
    Ok(whole)
}

fn clip(file: &Gltf, animation: &gltf::Animation, places: &[usize]) -> Fallible<Clip> {
    use DataType::{F32, I8, I16, U8, U16};
    use gltf::animation::Property::{MorphTargetWeights, Rotation};
    let name = animation.name().map_or_else(|| format!("clip {}", animation.index()), String::from);
    let (damaged, mut channels) =
        (format!("the keys of {name} are missing or out of order"), Vec::new());
    // The crate does not validate a channel's target.
    for (channel, json) in
        animation.channels().zip(&file.as_json().animations[animation.index()].channels)
    {
        let (Some(&bone), gltf::json::validation::Checked::Valid(path)) =
            (places.get(json.target.node.value()), json.target.path)
        else {
            return Err(format!("{name} animates something that is not there").into());
        };
        let sampler = channel.sampler();
        match path {
            MorphTargetWeights => continue,
            Rotation => check(&sampler.output(), Dimensions::Vec4, &[I8, U8, I16, U16, F32])?,
            _ => check(&sampler.output(), Dimensions::Vec3, FLOATS)?,
        }
        check(&sampler.input(), Dimensions::Scalar, FLOATS)?;
        let (reader, widen) =
            (channel.reader(|_| file.blob.as_deref()), |value| Vec3::from(value).extend(0.0));
        let (property, values): (_, Vec<Vec4>) = match reader.read_outputs() {
            Some(ReadOutputs::Translations(values)) => {
                (Property::Translation, values.map(widen).collect())
            }
            Some(ReadOutputs::Scales(values)) => (Property::Scale, values.map(widen).collect()),
            Some(ReadOutputs::Rotations(values)) => {
                (Property::Rotation, values.into_f32().map(Vec4::from).collect())
            }
            _ => return Err(damaged.into()),
        };
        // A spline has a tangent on either side of each value. It is played straight from key to key.
        let tangents = usize::from(sampler.interpolation() == Interpolation::CubicSpline);
        let values = values.into_iter().skip(tangents).step_by(1 + 2 * tangents);
        let keys = Vec::from_iter(reader.read_inputs().into_iter().flatten().zip(values));
        if keys.is_empty() || !keys.is_sorted_by_key(|&(time, _)| time) {
            return Err(damaged.into());
        }
        channels.push(Channel {
            bone,
            property,
            keys,
            is_stepped: sampler.interpolation() == Interpolation::Step,
        });
    }
    Ok(Clip { name, channels })
}
