//! A seeded fight that uses every system: guards spot an intruder, fire warning shots into the
//! cover nearby, then fire for effect, and swords are drawn at close range.
//!
//! Start reading at `fight.rs`, which is the game loop. Each system then has a file:
//!
//! | File | Shows |
//! |---|---|
//! | `watch.rs` | perception: who hears and sees the intruder, and how the alarm spreads |
//! | `cover.rs` | exposure: where a guard hides |
//! | `camera.rs` | frustum: what is on the intruder's screen |
//! | `gunfire.rs` | aim, guns and bullets: near misses that close in, leading a target, impacts |
//! | `grenades.rs`, `cart.rs` | bullets again: a predicted arc, bounces, riding a moving platform, and the blast |
//! | `swords.rs` | melee: swings, strikes and parries |
//! | `zones.rs` | overlap: trigger volumes, and footprints that keep people apart |
//! | `../common/ground.rs`, `stage.rs` | plain rays and sweeps: walking, and finding room to fight |

#[path = "../common/command.rs"]
mod command;
#[path = "../common/ground.rs"]
mod ground;
#[path = "../common/level.rs"]
mod level;
#[path = "../common/obj.rs"]
mod obj;
#[path = "../common/options.rs"]
mod options;
#[path = "../common/plan.rs"]
mod plan;
#[path = "../common/polygon.rs"]
mod polygon;
#[path = "../common/svg.rs"]
mod svg;

mod camera;
mod cart;
mod cover;
mod fight;
mod fighter;
mod grenades;
mod gunfire;
mod picture;
mod record;
mod stage;
mod swords;
#[cfg(test)]
mod tests;
mod timings;
mod watch;
mod world;
mod zones;

use command::Fallible;
use fight::Fight;
use level::Level;
use options::Options;
use std::process::ExitCode;

const HELP: &str = "\
A seeded fight that uses every system of hitsense, and a picture of it from above.

Usage: cargo run --release --example skirmish -- [OPTIONS]

  --level FILE.obj  fight on this level, wherever it lies in space [default: a courtyard]
  --up y|z          the axis that is up in that file [default: y]
  --scale N         metres in one of its units, such as 0.01 for centimetres [default: 1]
  --seed N          picks the place and the fight [default: 2]
  --out FILE        where to write the picture [default: target/skirmish.svg]
  --help            print this
";

const OUT: &str = "target/skirmish.svg";

fn main() -> ExitCode {
    let report = Options::parse(std::env::args_os().skip(1))
        .and_then(|options| options.map_or(Ok(HELP.into()), |options| run(&options)));
    command::finish("skirmish", report)
}

/// Plays the fight, writes its picture, and gives the text to print.
fn run(options: &Options) -> Fallible<String> {
    let level = match &options.level {
        Some(path) => obj::load(path, options.up, options.scale)?,
        None => Level::courtyard(),
    };
    let mut fight = Fight::new(&level, options.seed)?;
    fight.play()?;

    let (out, seed) = (&options.out, options.seed);
    command::save(picture::draw(&level, &fight, seed), out)?;

    let (record, timings) = (&fight.record, &fight.timings);
    Ok(format!("{level}, seed {seed}\n\n{record}\n{timings}\nwrote {}\n", out.display()))
}
