//! `tdcc run`: builds a program and becomes it.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use clap::Args;

use crate::build;
use crate::error::{Context, Result, fail};
use crate::files::Scratch;
use crate::flags::{Flags, Stage};

#[derive(Args)]
pub struct RunOptions {
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

/// A linked program that has no name in the file system, so nothing is left to clean up.
pub struct Program {
    file: File,
    name: OsString,
}

impl Program {
    /// Has `link` make the program at the path that it is given.
    pub fn new(flags: &Flags, link: impl FnOnce(&std::path::Path) -> Result) -> Result<Program> {
        let scratch = Scratch::new()?;
        let path = scratch.path().join("program");
        link(&path)?;
        let name =
            flags.sources().next().map_or("a.out".into(), |source| source.renamed("").into());
        Ok(Program { file: File::open(path).context("cannot open the linked program")?, name })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(format!("/proc/self/fd/{}", self.file.as_raw_fd()));
        command.arg0(&self.name);
        command
    }
}

pub fn run(flags: &Flags, options: &RunOptions) -> Result {
    if flags.stage != Stage::Link || flags.output.is_some() {
        fail!("tdcc run writes no file, so it takes none of -E, -S, -c and -o");
    }
    build::check_files(flags, [])?;
    let program = Program::new(flags, |path| build::link(flags, path))?;
    build::report_times(flags);
    Err(program.command().args(&options.arguments).exec()).context("cannot run the program")
}
