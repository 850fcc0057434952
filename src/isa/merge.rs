//! `tdcc isa merge`: many count files as one.

use std::path::PathBuf;

use clap::Args;
use tdcc_lab::counting::CountFiles;

use crate::error::{Result, fail};
use crate::files;
use crate::flags::Flags;

#[derive(Args)]
#[command(override_usage = "tdcc isa merge PATH… -o FILE")]
pub struct Options {
    /// Count files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    let Some(output) = &flags.output else { fail!("tdcc isa merge needs -o FILE, for the sum") };
    files::protect_inputs(options.paths.iter().map(PathBuf::as_path), [output.as_path()])?;
    let sum = CountFiles::read(&options.paths)?;
    if sum.counted_units().next().is_none() {
        fail!("there are no counts to merge; programs built with --count write them");
    }
    files::write(output, &sum.to_bytes())
}
