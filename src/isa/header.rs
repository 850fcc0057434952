//! `tdcc isa header`: the builtins, for other compilers.

use clap::Args;

use super::RecordFiles;
use crate::error::Result;
use crate::files;
use crate::flags::Flags;

#[derive(Args)]
pub struct Options {
    /// Only declare them, for `clang -include FILE -emit-llvm`
    #[arg(long)]
    declare: bool,
    #[command(flatten)]
    records: RecordFiles,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    let isa = options.records.load(flags)?.isa();
    let text = if options.declare { isa.c_declarations() } else { isa.c_definitions() };
    files::print(text.as_bytes())
}
