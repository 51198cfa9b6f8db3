//! What the command-line examples share: their options, their errors and their output.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use crate::svg::Svg;

/// Every error is one line for the user.
pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Prints a program's report, or its error.
pub fn finish(program: &str, report: Fallible<String>) -> ExitCode {
    match report {
        Ok(report) => {
            // Unlike `print!`, this does not panic when piped into something that stops reading.
            let _ = std::io::stdout().write_all(report.as_bytes());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{program}: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Gives `set` each `--name value` or `--name=value` whose name is `known`. False asks for the help.
pub fn each_option(
    arguments: impl IntoIterator<Item = OsString>,
    known: &[&str],
    mut set: impl FnMut(&str, OsString) -> Fallible<()>,
) -> Fallible<bool> {
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let (name, joined) = match argument.to_str().and_then(|text| text.split_once('=')) {
            Some((name, value)) => (name.into(), Some(OsString::from(value))),
            None => (argument.to_string_lossy(), None),
        };
        if name == "--help" || name == "-h" {
            return Ok(false);
        }
        if !known.contains(&&*name) {
            return Err(format!("unknown argument {argument:?}; see --help").into());
        }
        let is_value =
            |next: &OsString| !next.is_empty() && !next.to_string_lossy().starts_with("--");
        let value = joined.or_else(|| arguments.next()).filter(is_value);
        set(&name, value.ok_or(format!("{name} needs a value; see --help"))?)?;
    }
    Ok(true)
}

pub fn read<T>(
    name: &str,
    value: OsString,
    allowed: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<T, String> {
    value.to_str().and_then(parse).ok_or(format!("{name} is {value:?}, but must be {allowed}"))
}

pub fn read_scale(value: OsString) -> Result<f64, String> {
    read("--scale", value, "a number above zero", |text| {
        text.parse().ok().filter(|scale: &f64| scale.is_finite() && *scale > 0.0)
    })
}

/// Writes a picture, and its folder if need be.
pub fn save(picture: Svg, out: &Path) -> Result<(), String> {
    let written =
        out.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| picture.save(out));
    written.map_err(|error| format!("cannot write {out:?}: {error}"))
}
