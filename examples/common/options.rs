//! The command line of a program that plays on a level. The program names its own default picture, `OUT`.

use crate::command::{Fallible, each_option, read, read_scale};
use std::ffi::OsString;
use std::path::PathBuf;

/// The axis that is up in a level file. In the game it is always Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Up {
    Y,
    Z,
}

#[derive(Debug, PartialEq)]
pub struct Options {
    pub level: Option<PathBuf>,
    pub up: Up,
    pub scale: f64,
    pub seed: u64,
    pub out: PathBuf,
}

impl Default for Options {
    fn default() -> Self {
        Self { level: None, up: Up::Y, scale: 1.0, seed: 2, out: crate::OUT.into() }
    }
}

impl Options {
    /// Reads `--name value` or `--name=value`. `None` asks for the help.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Fallible<Option<Self>> {
        let mut options = Self::default();
        let runs = each_option(
            arguments,
            &["--level", "--out", "--seed", "--scale", "--up"],
            |name, value| {
                match name {
                    "--level" => options.level = Some(value.into()),
                    "--out" => options.out = value.into(),
                    "--seed" => {
                        let allowed = "a whole number from 0 to 2^64 - 1";
                        options.seed = read(name, value, allowed, |text| text.parse().ok())?;
                    }
                    "--scale" => options.scale = read_scale(value)?,
                    _ => {
                        options.up = read(name, value, "y or z", |text| match text {
                            "y" | "Y" => Some(Up::Y),
                            "z" | "Z" => Some(Up::Z),
                            _ => None,
                        })?;
                    }
                }
                Ok(())
            },
        )?;
        if !runs {
            return Ok(None);
        }
        if options.level.is_none() && (options.up, options.scale) != (Up::Y, 1.0) {
            return Err("--up and --scale describe a file, so they need --level".into());
        }
        Ok(Some(options))
    }
}
