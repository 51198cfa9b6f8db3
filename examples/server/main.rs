//! A shooter's server for 32 players: rewound hitscan, late rockets, and no word to a client of enemies it cannot see.
//!
//! Start reading at `game.rs`, which is the server's tick.
//!
//! | File | Shows |
//! |---|---|
//! | `runner.rs` | A player who runs about, their rig, and what sure visibility is told of them |
//! | `gunfire.rs` | Shots that arrive late, and are judged in the past that their client saw |
//! | `spawns.rs` | A place to respawn that no enemy can see |
//! | `audit.rs` | Dense rays that look for pop-ins. A real server has no need of them. |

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

mod audit;
mod game;
mod gunfire;
mod picture;
mod runner;
mod spawns;
#[cfg(test)]
mod tests;
mod town;

use audit::Audit;
use command::Fallible;
use game::{Game, PLAYERS, RATE};
use options::Options;
use std::process::ExitCode;

const HELP: &str = "\
A shooter's server for 32 players, and a picture of what one client is told.

Usage: cargo run --release --example server -- [OPTIONS]

  --level FILE.obj  play on this level, wherever it lies in space [default: a small town]
  --up y|z          the axis that is up in that file [default: y]
  --scale N         metres in one of its units, such as 0.01 for centimetres [default: 1]
  --seed N          picks the places, the latencies and the play [default: 2]
  --out FILE        where to write the picture [default: target/server.svg]
  --help            print this
";

const OUT: &str = "target/server.svg";

fn main() -> ExitCode {
    let report = Options::parse(std::env::args_os().skip(1))
        .and_then(|options| options.map_or(Ok(HELP.into()), |options| run(&options, 10 * RATE)));
    command::finish("server", report)
}

/// Plays so many ticks, writes the picture, and gives the text to print.
fn run(options: &Options, ticks: u32) -> Fallible<String> {
    let level = match &options.level {
        Some(path) => obj::load(path, options.up, options.scale)?,
        None => town::level(),
    };
    let (mut game, mut audit) = (Game::new(&level, options.seed)?, Audit::default());
    for _ in 0..ticks {
        game.tick()?;
        audit.check(&game, |viewer, target| game.relevance.may_see(viewer, target));
    }
    let (out, seed) = (&options.out, options.seed);
    command::save(picture::draw(&level, &game), out)?;

    let [whole, visibility] =
        [game.time, game.visibility_time].map(|time| time.as_secs_f64() * 1e3 / f64::from(ticks));
    Ok(format!(
        "{level}, seed {seed}\n{PLAYERS} players in two teams, for {ticks} ticks at {RATE} a second\n\n{}{audit}\
         a tick takes {whole:.2} ms, of which sure visibility is {visibility:.2} ms\n\nwrote {}\n",
        game.guns,
        out.display()
    ))
}
