//! A fight in which everything moves at once, checked against the oracle at every step.
//!
//! Characters walk and respawn, lifts rise, doors swing and rocks stream in and out, among meshes, hulls and
//! a height field. The origin shifts, and the whole game is saved and loaded, in mid-fight.

mod assets;
mod cuts;
mod game;
mod grenades;
#[path = "../level_file.rs"]
mod level_file;
mod levels;
mod piercing;
mod probes;
mod saving;
mod senses;
mod truth;

use std::collections::BTreeMap;

use hitsense::{Result, SharedShape};
use support::scale::scaled;

use game::Game;
use grenades::Grenades;
use piercing::Piercers;

/// How many things of each kind were checked.
#[derive(Debug, Default)]
struct Tally(BTreeMap<&'static str, u64>);

impl Tally {
    fn add(&mut self, kind: &'static str, count: usize) {
        *self.0.entry(kind).or_default() += count as u64;
    }
}

fn fight(seed: u64, furniture: &[SharedShape], steps: usize) -> Result<Tally> {
    let mut game = Game::new(seed, furniture)?;
    let (mut grenades, mut piercers) = (Grenades::new()?, Piercers::new()?);
    for step in 1..=steps {
        if step % 23 == 0 {
            game.shift_origin((&mut grenades.pool, &mut piercers.pool))?;
        }
        if step % 17 == 0 {
            saving::save_and_load(&mut game, &mut grenades, &mut piercers)?;
        }
        game.step()?;
        probes::ask(&mut game)?;
        senses::ask(&mut game)?;
        grenades.step(&mut game)?;
        piercers.step(&mut game)?;
    }
    Ok(game.tally)
}

/// Checks that the fights, between them, tried every kind of thing.
fn assert_complete(fights: impl IntoIterator<Item = Tally>) {
    let mut total = Tally::default();
    for (kind, count) in fights.into_iter().flat_map(|fight| fight.0) {
        total.add(kind, count as usize);
    }
    println!("{total:#?}");
    let kinds = "rays, sweeps, judged in full, rewinds, strikes, bounces, rests, late shots, \
        respawns, rocks streamed, origin shifts, saves, projectiles crushed, moving walls pierced, \
        steps that end in a wall, caught by a blast, sheltered from a blast, heard straight, \
        heard round corners, hidden pairs";
    for kind in kinds.split(", ") {
        assert!(total.0.get(kind) > Some(&0), "there were no {kind}");
    }
}

#[test]
fn nothing_is_lost_while_everything_moves() {
    let fights = [1, 2].map(|seed| std::thread::spawn(move || fight(seed, &[], scaled(50))));
    assert_complete(fights.map(|fight| fight.join().unwrap().unwrap()));
}

#[test]
#[ignore = "it needs a level, in HITSENSE_LEVEL"]
fn nothing_is_lost_in_a_real_level() {
    let level = level_file::load(&std::env::var("HITSENSE_LEVEL").expect("HITSENSE_LEVEL"), false);
    let seeds = 0..scaled(2) as u64;
    assert_complete(seeds.map(|seed| fight(seed, &cuts::cut(&level, seed), 50).unwrap()));
}
