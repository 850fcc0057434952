//! `tdcc run`: builds a program and becomes it.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::process::CommandExt;

use clap::Args;
use tdcc_backend::custom::Mode;
use tdcc_lab::program::Program;

use crate::build;
use crate::error::{Context, Result, fail, tell};
use crate::files::Scratch;
use crate::flags::{Flags, Stage};
use crate::profile::{self, Format};

#[derive(Args)]
pub struct RunOptions {
    /// Afterwards, print on standard error how often each custom instruction ran, and where
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "table")]
    profile: Option<Format>,
    /// Print the profile as JSON
    #[arg(long, requires = "profile")]
    json: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

/// The program that `link` makes at the path that it is given.
pub fn program(flags: &Flags, link: impl FnOnce(&std::path::Path) -> Result) -> Result<Program> {
    let scratch = Scratch::new()?;
    let path = scratch.path().join("program");
    link(&path)?;
    let name = flags.sources().next().map_or("a.out".into(), |source| source.renamed("").into());
    Ok(Program { file: File::open(path).context("cannot open the linked program")?, name })
}

pub fn run(flags: &Flags, options: &RunOptions) -> Result {
    if flags.stage != Stage::Link || flags.output.is_some() {
        fail!("tdcc run writes no file, so it takes none of -E, -S, -c and -o");
    }
    build::check_files(flags, [])?;
    let mut flags = flags.clone();
    if options.profile.is_some() && flags.own.custom == Mode::Expand {
        tell("tdcc: note: expand mode leaves nothing to count, so this runs in patch mode");
        flags.own.custom = Mode::Patch;
    }
    let flags = &flags;
    let program = program(flags, |path| build::link(flags, path, true))?;
    build::report_times(flags);
    let mut command = program.command();
    command.args(&options.arguments);
    match options.profile {
        Some(format) => {
            profile::run(&mut command, if options.json { Format::Json } else { format })
        }
        None => Err(command.exec()).context("cannot run the program"),
    }
}
