//! A fight in which everything moves at once, checked against the oracle at every step.
//!
//! Characters walk and respawn, lifts rise, doors swing and rocks stream in and out, among meshes, hulls and
//! a height field. The origin shifts, and the whole game is saved and loaded, in mid-fight.

mod assets;
mod game;
mod grenades;
#[path = "../level_file.rs"]
mod level_file;
mod levels;
mod probes;
mod saving;
mod truth;

use std::collections::BTreeMap;

use hitsense::Result;
use support::scale::scaled;

use game::Game;
use grenades::Grenades;

/// How many things of each kind were checked.
#[derive(Debug, Default)]
struct Tally(BTreeMap<&'static str, u64>);

impl Tally {
    fn add(&mut self, kind: &'static str, count: usize) {
        *self.0.entry(kind).or_default() += count as u64;
    }
}

fn fight(seed: u64) -> Result<Tally> {
    let (mut game, mut grenades) = (Game::new(seed)?, Grenades::new()?);
    for step in 1..=scaled(50) {
        if step % 23 == 0 {
            game.shift_origin(&mut grenades.pool)?;
        }
        if step % 17 == 0 {
            saving::save_and_load(&mut game, &mut grenades)?;
        }
        game.step()?;
        probes::ask(&mut game)?;
        grenades.step(&mut game)?;
    }
    Ok(game.tally)
}

#[test]
fn nothing_is_lost_while_everything_moves() {
    let mut total = Tally::default();
    for fight in [1, 2].map(|seed| std::thread::spawn(move || fight(seed))) {
        for (kind, count) in fight.join().unwrap().unwrap().0 {
            total.add(kind, count as usize);
        }
    }
    println!("{total:#?}");
    let kinds = "rays, sweeps, judged in full, rewinds, strikes, bounces, rests, late shots, \
        respawns, rocks streamed, origin shifts, saves";
    for kind in kinds.split(", ") {
        assert!(total.0.get(kind) > Some(&0), "there were no {kind}");
    }
}
