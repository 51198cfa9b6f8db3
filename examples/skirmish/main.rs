//! A seeded fight that uses every system: guards spot an intruder, fire warning shots into the
//! cover nearby, then fire for effect, and swords are drawn at close range.
//!
//! Start reading at `fight.rs`, which is the game loop. Each system then has a file:
//!
//! | File | Shows |
//! |---|---|
//! | `watch.rs` | vision: who sees the intruder, and when the alarm goes up |
//! | `camera.rs` | frustum: what is on the intruder's screen |
//! | `gunfire.rs` | aim, guns and bullets: near misses, leading a target, impacts |
//! | `grenades.rs`, `cart.rs` | bullets again: a predicted arc, bounces, and riding a moving platform |
//! | `swords.rs` | melee: swings, strikes and parries |
//! | `zones.rs` | overlap: trigger volumes, and footprints that keep people apart |
//! | `ground.rs`, `stage.rs` | plain rays and sweeps: walking, and finding room to fight |

#[path = "../common/svg.rs"]
mod svg;

mod camera;
mod cart;
mod fight;
mod fighter;
mod grenades;
mod ground;
mod gunfire;
mod level;
mod obj;
mod options;
mod picture;
mod plan;
mod polygon;
mod record;
mod stage;
mod swords;
#[cfg(test)]
mod tests;
mod timings;
mod watch;
mod world;
mod zones;

use fight::Fight;
use level::Level;
use options::{HELP, Options};
use std::io::Write;
use std::process::ExitCode;

/// Every error is one line for the user.
type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let report = Options::parse(std::env::args_os().skip(1))
        .and_then(|options| options.map_or(Ok(HELP.into()), |options| run(&options)));
    match report {
        Ok(report) => {
            // Unlike `print!`, this does not panic when piped into something that stops reading.
            let _ = std::io::stdout().write_all(report.as_bytes());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("skirmish: {error}");
            ExitCode::FAILURE
        }
    }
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
    let picture = picture::draw(&level, &fight, seed);
    out.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| picture.save(out))
        .map_err(|error| format!("cannot write {out:?}: {error}"))?;

    let (record, timings) = (&fight.record, &fight.timings);
    Ok(format!("{level}, seed {seed}\n\n{record}\n{timings}\nwrote {}\n", out.display()))
}
