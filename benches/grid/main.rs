//! Each kind of query in each kind of world, beside parry, and on meshes beside Embree.
//!
//! Prints `world, query, ours in ns, peer, peer in ns, ratio, answers that differ`, tab-separated.
//!
//! | Argument | Meaning |
//! |---|---|
//! | `--level FILE` | Races in a level of your own and not the built-in worlds: an OBJ file, or a `.hulls` file with one convex hull's corners on each line. It is in metres, with Y up. May be repeated. |
//! | `--furnished` | Puts 600 props in the level before it |
//! | `WORLD`, `/QUERY` or `WORLD/QUERY` | Only the rows that start so |
//!
//! Embree takes part if the variable `EMBREE` holds the path of its shared library, and Jolt if `RUSTFLAGS` has
//! `--cfg jolt`.

#[path = "../common/mod.rs"]
mod common;
mod embree;
mod files;
#[cfg(jolt)]
mod jolt;
mod queries;
mod worlds;

use std::error::Error;
use std::process::ExitCode;

fn main() -> ExitCode {
    run()
        .map_err(|error| eprintln!("grid: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let (mut levels, mut filters) = (Vec::new(), Vec::new());
    // cargo adds `--bench`.
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--level" => {
                levels.push(files::load(&arguments.next().ok_or("--level needs a file")?)?)
            }
            "--furnished" => {
                let level = levels.pop().ok_or("--furnished must follow a --level")?;
                levels.push(worlds::World::furnished(level));
            }
            _ if argument.starts_with('-') => {
                return Err(format!("unknown option {argument}").into());
            }
            _ => filters.push(argument),
        }
    }
    let wanted = |world: &str, query: &str| {
        let mut parts = filters.iter().map(|filter| filter.split_once('/').unwrap_or((filter, "")));
        filters.is_empty()
            || parts.any(|(one, other)| world.starts_with(one) && query.starts_with(other))
    };
    let has_rows = |world: &str| queries::ALL.iter().any(|(query, _)| wanted(world, query));
    let embree = std::env::var_os("EMBREE").map(embree::Library::open).transpose()?;

    let built_in = if levels.is_empty() { &worlds::ALL[..] } else { &[] };
    let built_in = built_in.iter().filter(|(name, _)| has_rows(name));
    for world in built_in.map(|(name, build)| build(name)).chain(levels) {
        let course = queries::Course::new(&world, embree.as_ref())?;
        for (name, race) in queries::ALL.iter().filter(|(query, _)| wanted(&world.name, query)) {
            race(&course, name);
        }
    }
    Ok(())
}
