//! `tdcc dis`: what a file holds, with custom instructions by name.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tdcc_backend::custom;
use tdcc_backend::output::Syntax;

use crate::compile::load_machine;
use crate::error::{Context, Result};
use crate::files;
use crate::flags::Flags;

#[derive(Args)]
pub struct DisOptions {
    /// Objects, programs, shared libraries or archives
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The syntax; -masm=intel works too
    #[arg(short = 'M', short_alias = 'm', long, value_enum, default_value = "att")]
    syntax: Dialect,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    #[value(alias = "asm=att")]
    Att,
    #[value(alias = "asm=intel")]
    Intel,
}

pub fn dis(flags: &Flags, options: &DisOptions) -> Result {
    let machine = load_machine(&flags.own.isa)?;
    let syntax = match options.syntax {
        Dialect::Att => Syntax::Att,
        Dialect::Intel => Syntax::Intel,
    };
    for path in &options.files {
        let bytes = std::fs::read(path).context(format_args!("cannot read {}", path.display()))?;
        let text = custom::disassemble(&bytes, machine.isa(), syntax)
            .context(format_args!("cannot disassemble {}", path.display()))?;
        if options.files.len() > 1 {
            files::print(format!("# file {}\n", path.display()).as_bytes())?;
        }
        files::print(text.as_bytes())?;
    }
    Ok(())
}
