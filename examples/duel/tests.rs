use crate::{built_in, checks, fight, glb, run};
use serde_json::{Value, json};

#[test]
fn every_attack_strikes_the_same_at_20_steps_a_second_as_at_2000() {
    let rates = checks::step_rates(&built_in::model(1.0).unwrap()).unwrap();
    assert!(
        rates.same > 50 && rates.grazes * 10 <= rates.same && rates.different == 0,
        "{rates:?}"
    );
}

#[test]
fn the_fight_judged_afterwards_has_the_hits_that_it_had_live() {
    for scale in [1.0, 0.75] {
        let model = built_in::model(scale).unwrap();
        let fight = fight::play(&model).unwrap();
        let replay = checks::replay(&model, &fight).unwrap();
        assert!(replay.same >= 8 && replay.different == 0 && replay.farthest <= 1e-3, "{replay:?}");
        let hitbox = |strike: Option<fight::Strike>| strike.map(|strike| strike.hitbox);
        assert!(
            fight.blows.iter().any(|blow| hitbox(blow.hit) != hitbox(blow.in_the_present)),
            "lag changes nothing"
        );
    }
}

/// A body 2 units tall and a hand that swings through a quarter turn, after `change` to its JSON.
fn file(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let corners = (0..8).flat_map(|corner| {
        [0.2, 1.0, 0.2]
            .into_iter()
            .zip(0..)
            .map(move |(half, axis)| if corner >> axis & 1 == 0 { -half } else { half })
    });
    let half_turn = std::f32::consts::FRAC_1_SQRT_2;
    let floats: [Vec<f32>; 4] = [
        corners.collect(),
        [1.0, 0.0, 0.0, 0.0].repeat(8),
        vec![0.0, 1.0],
        vec![0.0, 0.0, 0.0, 1.0, half_turn, 0.0, 0.0, half_turn],
    ];
    let mut parts =
        floats.map(|floats| Vec::from_iter(floats.into_iter().flat_map(f32::to_le_bytes))).to_vec();
    parts.push(vec![0; 32]);
    let offsets = parts.iter().scan(0, |end, part| Some(std::mem::replace(end, *end + part.len())));
    let views = Vec::from_iter(offsets.zip(&parts).map(
        |(offset, part)| json!({"buffer": 0, "byteOffset": offset, "byteLength": part.len()}),
    ));
    let mut document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": parts.concat().len()}],
        "bufferViews": views,
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", "min": [-0.2, -1, -0.2], "max": [0.2, 1, 0.2]},
            {"bufferView": 1, "componentType": 5126, "count": 8, "type": "VEC4"},
            {"bufferView": 2, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 3, "componentType": 5126, "count": 2, "type": "VEC4"},
            {"bufferView": 4, "componentType": 5121, "count": 8, "type": "VEC4"},
        ],
        "nodes": [{"name": "mixamorig:RightHand"}, {"name": "Hips", "translation": [0, 1, 0], "children": [0]}, {"mesh": 0, "skin": 0}],
        "skins": [{"joints": [1, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 4}}]}],
        "animations": [{"samplers": [{"input": 2, "output": 3}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]}],
    });
    change(&mut document);
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb {
        header,
        json: document.to_string().into_bytes().into(),
        bin: Some(parts.concat().into()),
    }
    .to_vec()
    .unwrap()
}

#[test]
fn a_skinned_file_gets_a_hitbox_that_fits_each_bones_vertices() {
    let model = glb::load(&file(|_| {}), 0.5).unwrap();
    let [hitbox] = model.rig.hitboxes() else { panic!("{:?}", model.rig) };
    let half = hitbox.shape.compute_aabb(&hitbox.offset).half_extents();
    assert!(half.abs_diff_eq(hitsense::Vec3::new(0.2, 1.0, 0.2), 1e-6), "{half}");
    assert_eq!((model.hitbox_name(0), model.height, model.attacks.len()), ("Hips", 1.0, 1));
    assert_eq!(fight::play(&model).unwrap().blows.len(), 2);
}

#[test]
fn a_file_that_cannot_be_used_gets_its_cause() {
    let whole = file(|_| {});
    let with =
        |pointer: &str, value: Value| file(|json| *json.pointer_mut(pointer).unwrap() = value);
    for (bytes, cause) in [
        (b"{}".to_vec(), "export it as a .glb"),
        (whole[..whole.len() - 9].to_vec(), "cut short"),
        (with("/nodes/2", json!({"mesh": 0})), "no skinned mesh"),
        (with("/skins/0/joints", json!([])), "a vertex's joint"),
        (with("/nodes/0/name", json!("Paw")), "right hand"),
        (with("/nodes/1/children", json!([0, 1])), "tree"),
        (with("/nodes/1/translation/1", json!(170)), "set --scale"),
        (with("/animations", json!([])), "no animation"),
        (with("/animations/0/channels/0/target/node", json!(9)), "not there"),
        (with("/meshes/0/primitives/0/attributes/POSITION", json!(9)), "not there"),
        (with("/accessors/4/componentType", json!(5126)), "accessor 4"),
        (with("/accessors/2/count", json!(0)), "accessor 2"),
        (with("/buffers/0", json!({"byteLength": 9, "uri": "body.bin"})), "other files"),
        (
            file(|json| json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])),
            "without compression",
        ),
    ] {
        let error = glb::load(&bytes, 1.0).err().map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|error| error.contains(cause)), "{cause}: {error:?}");
    }
    let missing = run(["--character", "nobody.glb"].map(Into::into)).unwrap_err().to_string();
    assert!(missing.starts_with("cannot use \"nobody.glb\""), "{missing}");
}
