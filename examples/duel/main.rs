//! Two animated characters fight with swords. One of them lags, and is judged against the past.
//!
//! | File | Shows |
//! |---|---|
//! | `fight.rs` | The game loop: posing, recording, and swings that follow the animation |
//! | `checks.rs` | That the hits depend on neither the step rate nor when they are judged |
//! | `model.rs`, `animation.rs` | What an engine would supply: a skeleton and its clips |
//! | `built_in.rs`, `glb.rs` | A character from code, or from a file with a rig fitted to its skin |

#[path = "../common/command.rs"]
mod command;
#[path = "../common/svg.rs"]
mod svg;

mod animation;
mod built_in;
mod checks;
mod fight;
mod glb;
mod model;
mod picture;
#[cfg(test)]
mod tests;

use command::Fallible;
use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

const HELP: &str = "\
Two animated characters fight, one of them with lag, and the hits are drawn from above.

Usage: cargo run --release --example duel -- [OPTIONS]

  --character FILE.glb  a skinned, animated glTF character that faces +Z [default: a built-in one]
  --scale N             metres in one of its units [default: 1]
  --out FILE            where to write the picture [default: target/duel.svg]
  --help                print this
";

fn main() -> ExitCode {
    command::finish("duel", run(std::env::args_os().skip(1)))
}

/// Plays the fight, writes its picture, and gives the text to print.
fn run(arguments: impl IntoIterator<Item = OsString>) -> Fallible<String> {
    let (mut file, mut scale, mut out) = (None, 1.0, PathBuf::from("target/duel.svg"));
    let runs =
        command::each_option(arguments, &["--character", "--scale", "--out"], |name, value| {
            match name {
                "--character" => file = Some(PathBuf::from(value)),
                "--scale" => scale = command::read_scale(value)? as f32,
                _ => out = value.into(),
            }
            Ok(())
        })?;
    if !runs {
        return Ok(HELP.into());
    }
    let model = match &file {
        Some(path) => {
            let model =
                std::fs::read(path).map_err(Into::into).and_then(|bytes| glb::load(&bytes, scale));
            model.map_err(|error| format!("cannot use {path:?}: {error}"))?
        }
        None => built_in::model(scale)?,
    };
    let fight = fight::play(&model)?;
    command::save(picture::draw(&model, &fight)?, &out)?;

    let mut report = format!("{model}\n\n");
    for blow in &fight.blows {
        writeln!(report, "{}", blow.describe(&model))?;
    }
    let (rates, replay) = (checks::step_rates(&model)?, checks::replay(&model, &fight)?);
    Ok(format!("{report}\n{rates}\n{replay}\nwrote {}\n", out.display()))
}
