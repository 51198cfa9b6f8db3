//! The play, its audit, and the report.

use crate::audit::Audit;
use crate::game::Game;
use crate::options::{Options, Up};
use crate::{obj, run, town};

#[test]
fn shots_land_and_most_enemies_are_hidden_with_no_pop_in() {
    let mut game = Game::new(&town::level(), 2).unwrap();
    let (mut audit, mut of_silence) = (Audit::default(), Audit::default());
    for tick in 0..320 {
        game.tick().unwrap();
        audit.check(&game, |viewer, target| game.relevance.may_see(viewer, target));
        if tick > 300 {
            of_silence.check(&game, |_, _| false);
        }
    }
    assert!(audit.pop_ins == 0 && audit.hidden > 10_000, "{audit}");
    assert!(audit.hidden * 10 > audit.out_of_sight * 9, "{audit}");
    assert!(of_silence.pop_ins > 10, "the audit misses a server that tells nothing: {of_silence}");
    assert!(
        game.guns.hits[0] > 5 && game.guns.shots[1] > 0 && game.guns.kills > 0,
        "{}",
        game.guns
    );
}

#[test]
fn it_plays_on_a_file_and_writes_its_picture() {
    let folder = std::env::temp_dir().join(format!("hitsense-server-{}", std::process::id()));
    let (level, out) = (folder.join("floor.obj"), folder.join("view.svg"));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(&level, "v 0 0 0\nv 0 0 9\nv 12 0 9\nv 12 0 0\nf 1 2 3 4\n").unwrap();
    let report =
        run(&Options { level: Some(level), out: out.clone(), ..Options::default() }, 12).unwrap();
    assert!(report.contains("enemies hidden: 0.0%") && report.contains("pop-ins: 0"), "{report}");
    assert!(std::fs::read_to_string(out).unwrap().contains("the client"));
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn a_level_with_no_floor_is_refused() {
    let wall = obj::parse("wall.obj", b"v 0 0 0\nv 0 9 0\nv 9 0 0\nf 1 2 3\n", Up::Y, 1.0).unwrap();
    assert!(Game::new(&wall, 1).err().unwrap().to_string().contains("no floor"));
}
