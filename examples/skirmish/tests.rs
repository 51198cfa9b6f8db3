//! The command line, level files, and the story.

use crate::fight::Fight;
use crate::level::{Level, Triangle, box_triangles};
use crate::options::{Options, Up};
use crate::record::{Mark, Tally};
use crate::{Fallible, obj, run};
use hitsense::glam::DVec3;
use hitsense::{Pose, Vec3};
use std::path::PathBuf;

const FLOOR: &str = "v 0 0 0\nv 0 0 9\nv 12 0 9\nv 12 0 0\nf 1 2 3 4\n";

fn options(line: &str) -> Fallible<Option<Options>> {
    Options::parse(line.split_whitespace().map(Into::into))
}

fn parse(bytes: impl AsRef<[u8]>) -> Fallible<Level> {
    obj::parse("test.obj", bytes.as_ref(), Up::Y, 1.0)
}

fn area(level: &Level) -> f32 {
    level.triangles().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn write(triangles: &[Triangle], place: impl Fn(DVec3) -> DVec3) -> String {
    let vertex = |DVec3 { x, y, z }| format!("v {x} {y} {z}\n");
    let face = |corners: &Triangle| corners.map(|it| vertex(place(it.as_dvec3()))).concat();
    triangles.iter().map(|corners| face(corners) + "f -3 -2 -1\n").collect()
}

fn play(level: &Level, seed: u64) -> Fight {
    let mut fight = Fight::new(level, seed).unwrap();
    fight.play().unwrap();
    fight
}

#[track_caller]
fn assert_refused<T>(result: Fallible<T>, words: &str) {
    let message = result.err().expect(words).to_string();
    assert!(message.contains(words) && !message.contains('\n'), "{message:?} for {words:?}");
}

#[track_caller]
fn assert_whole_story(fight: &Fight) {
    let account = fight.record.to_string();
    let beats = ["spots the intruder", "first warning shot", "for effect", "swords are", "falls"];
    let places = beats.map(|beat| account.find(beat));
    assert!(places[0].is_some() && places.is_sorted(), "{account}");
    assert!(!account.contains("nobody wins"), "{account}");
    let Tally { warning_hits, aimed_shots, cuts, .. } = fight.record.tally;
    assert!(warning_hits == 0 && aimed_shots > 0 && cuts > 0, "{account}");
}

#[test]
fn options_are_read_in_both_forms() {
    assert_eq!(options("").unwrap(), Some(Options::default()));
    assert_eq!(options("--seed 3 --help").unwrap(), None);
    assert_eq!(
        options("--level a=b.obj --up=Z --scale 0.01 --seed=7 --out c.svg").unwrap(),
        Some(Options {
            level: Some("a=b.obj".into()),
            up: Up::Z,
            scale: 0.01,
            seed: 7,
            out: "c.svg".into()
        })
    );
}

#[test]
fn bad_options_are_refused_in_one_line() {
    for (line, words) in [
        ("--sead 1", "unknown argument \"--sead\""),
        ("map.obj", "unknown argument \"map.obj\""),
        ("--seed", "--seed needs a value"),
        ("--out=", "--out needs a value"),
        ("--level --seed 2", "--level needs a value"),
        ("--seed -1", "--seed is \"-1\""),
        ("--up x", "must be y or z"),
        ("--scale 0", "above zero"),
        ("--scale NaN", "above zero"),
        ("--up z", "need --level"),
    ] {
        assert_refused(options(line), words);
    }
}

#[test]
fn what_exporters_write_gives_the_same_level() {
    let wide = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{FLOOR}").encode_utf16().flat_map(unit).collect()
    };
    let face = |face: &str| FLOOR.replace("f 1 2 3 4", face).into_bytes();
    let plain = parse(FLOOR).unwrap();
    assert_eq!(area(&plain), 108.0);
    for bytes in [
        FLOOR.replace('\n', "\r\n").into(),
        FLOOR.replace('\n', "\r").into(),
        FLOOR.replace(' ', " \t").trim_end().into(),
        FLOOR.replace('\n', " # note\n").into(),
        FLOOR.replace("v 0 0 9", "v 0 0 9.0e+00 0.5 0.5 0.5").into(),
        format!("\u{feff}{FLOOR}").into(),
        format!("mtllib missing file.mtl\nusemtl\no\ng C:\\maps\\\n{FLOOR}l 1 2\ns off").into(),
        [b"# H\xf6he\n", FLOOR.as_bytes()].concat(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
        face("f -4 -3 -2 -1"),
        face("f 1/1/1 2//7 3/2 4/0/0"),
        face("f 1 2 \\\n3 4"),
    ] {
        assert_eq!(parse(&bytes).unwrap().meshes, plain.meshes, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_concave_face_keeps_its_notch_whichever_corner_is_first() {
    let vertices = "v 0 0 0\nv 4 0 0\nv 4 0 1\nv 1 0 1\nv 1 0 4\nv 0 0 4\n";
    for first in 0..6 {
        let corners: String = (0..6).map(|at| format!(" {}", (first + at) % 6 + 1)).collect();
        assert_eq!(area(&parse(format!("{vertices}f{corners}")).unwrap()), 7.0);
    }
}

#[test]
fn broken_files_are_refused_in_one_line() {
    for (text, words) in [
        (String::new(), "no faces"),
        ("<html>\0\u{1}</html>".into(), "no faces"),
        (FLOOR.replace("v 0 0 9", "v 0 0"), "line 2: a vertex needs three"),
        (FLOOR.replace("v 0 0 9", "v 0 0 9,5"), "line 2: a coordinate is \"9,5\""),
        (FLOOR.replace("v 0 0 9", "v 0 nan 9"), "line 2: a coordinate is \"nan\""),
        (FLOOR.replace("3 4", "3 5"), "line 5: a face uses vertex \"5\""),
        (FLOOR.replace("3 4", "3 0"), "line 5: a face uses vertex \"0\""),
        (FLOOR.replace("3 4", "3 -5"), "line 5: a face uses vertex \"-5\""),
        (FLOOR.replace(" 3 4", ""), "line 5: a face needs three"),
        (FLOOR.replace("v 0 0 9", "v 0 0 1e300"), "vertex 2 is too far"),
    ] {
        assert_refused(parse(text), words);
    }
}

#[test]
fn missing_files_and_unwritable_pictures_are_refused_in_one_line() {
    let file = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
    let level = Some(file.with_file_name("missing.obj"));
    assert_refused(run(&Options { level, ..Options::default() }), "cannot read");
    assert_refused(run(&Options { out: file.join("a.svg"), ..Options::default() }), "cannot write");
}

#[test]
fn a_level_with_no_room_is_refused_in_one_line() {
    let wall = "v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3";
    let ledge = FLOOR.replace("12", "2").replace('9', "2");
    for text in [wall, &ledge] {
        assert_refused(Fight::new(&parse(text).unwrap(), 1), "no standing room");
    }
}

#[test]
fn the_whole_story_unfolds_for_every_seed() {
    for level in [Level::courtyard(), parse(FLOOR).unwrap()] {
        (0..20).for_each(|seed| assert_whole_story(&play(&level, seed)));
    }
}

#[test]
fn the_cart_carries_the_intruders_grenade_to_the_guards() {
    let fight = play(&Level::courtyard(), Options::default().seed);
    let account = fight.record.to_string();
    assert!(account.contains("the intruder's grenade comes to rest on the cart"), "{account}");
    let blast = fight.record.dots.iter().find(|(mark, _)| *mark == Mark::Blast).unwrap().1;
    assert!(blast.distance(fight.cart.ends[1]) < 1.0, "{blast}");
}

#[test]
fn the_guards_hear_share_the_alarm_and_take_cover() {
    let fight = play(&Level::courtyard(), Options::default().seed);
    let account = fight.record.to_string();
    let beats = ["hears footsteps", "spots the intruder", "wakes at the shout", "runs for cover"];
    let places = beats.map(|beat| account.find(beat));
    assert!(places[0].is_some() && places.is_sorted(), "{account}");
}

#[test]
fn a_seed_decides_the_fight() {
    let [one, again, other] = [5, 5, 6].map(|seed| play(&Level::courtyard(), seed).record);
    assert!(one == again && one != other);
}

#[test]
fn a_far_level_in_centimetres_with_z_up_keeps_its_shape() {
    let yard = Level::courtyard().meshes.concat();
    let far = DVec3::new(5e8, -4e9, 3e6);
    let text = write(&yard, |at| DVec3::new(at.x, -at.z, at.y) * 100.0 + far);
    let level = obj::parse("far.obj", text.as_bytes(), Up::Z, 0.01).unwrap();

    let [before, after] = [yard.concat(), level.meshes.concat().concat()];
    let shift = after.iter().sum::<Vec3>() / after.len() as f32
        - before.iter().sum::<Vec3>() / before.len() as f32;
    let millimetre = 1e-3;
    assert!(
        before.iter().all(|old| after.iter().any(|new| new.distance(old + shift) < millimetre))
    );
    assert_whole_story(&play(&level, 1));
}

#[test]
fn the_fight_is_under_a_roof_and_the_picture_looks_through_it() {
    let open = Level::courtyard();
    let mut roofed = Level::courtyard();
    roofed.meshes.push(box_triangles(Pose::translation(0.0, 3.1, 0.0), Vec3::new(12.2, 0.1, 7.2)));
    for seed in 0..5 {
        let fight = play(&roofed, seed);
        assert_whole_story(&fight);
        assert!(fight.world.stage.prize.y < 0.1);

        let path = std::env::temp_dir().join(format!("skirmish-{}.svg", std::process::id()));
        let [with_roof, without] = [&roofed, &open].map(|level| {
            crate::picture::draw(level, &fight, seed).save(&path).unwrap();
            std::fs::read_to_string(&path).unwrap()
        });
        std::fs::remove_file(path).unwrap();
        assert!(with_roof == without);
    }
}
