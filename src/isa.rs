//! `tdcc isa` and `tdcc dis`: what the target's records say, and what a file holds.

use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use tdcc_backend::Machine;
use tdcc_backend::custom::{self, Safety};
use tdcc_backend::output::Syntax;

use crate::compile::load_machine;
use crate::error::{Context, Result};
use crate::files;
use crate::flags::Flags;

#[derive(Args)]
pub struct IsaOptions {
    #[command(subcommand)]
    action: Action,
    /// More .td files, as with --isa
    #[arg(global = true, value_name = "FILE.td")]
    files: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Action {
    /// List the custom instructions, with their builtins, encodings and meanings
    List {
        /// List the processor's own instructions too
        #[arg(long)]
        all: bool,
    },
    /// Check the records, and say why each encoding is safe
    Check,
    /// Print a C header that defines each builtin, for gcc and clang
    Header {
        /// Only declare them, for `clang -include FILE -emit-llvm`
        #[arg(long)]
        declare: bool,
    },
}

pub fn isa(flags: &Flags, options: &IsaOptions) -> Result {
    let machine = load_machine(&[&flags.own.isa[..], &options.files].concat())?;
    let text = match options.action {
        Action::List { all: false } => list(machine),
        Action::List { all: true } => list(machine) + &list_real(machine),
        Action::Check => check(machine),
        Action::Header { declare: false } => machine.isa().c_definitions(),
        Action::Header { declare: true } => machine.isa().c_declarations(),
    };
    files::print(text.as_bytes())
}

fn list(machine: &Machine) -> String {
    let entries = machine.isa().extensions().iter().map(|extension| {
        let mut text = format!("{}\n", extension.name());
        let mut row = |label: &str, value: &str| _ = writeln!(text, "  {label:9} {value}");
        extension.prototype().inspect(|prototype| row("builtin", prototype));
        for (index, example) in extension.examples().iter().enumerate() {
            row(if index == 0 { "assembly" } else { "alias" }, example);
        }
        row("encoding", &extension.encoding_text());
        row("meaning", extension.meaning_text());
        if extension.custom.auto_select {
            row("selected", "also for ordinary code (AutoSelect)");
        }
        text
    });
    entries.collect::<Vec<_>>().join("\n")
}

fn list_real(machine: &Machine) -> String {
    let real =
        (0..).zip(machine.target.instructions.iter()).filter(|(id, _)| !machine.is_custom(*id));
    let rows =
        real.map(|(_, instruction)| format!("{:20} {}\n", instruction.name, instruction.asm));
    format!("\n{}", rows.collect::<String>())
}

/// Loading the records has refused whatever is wrong, so only the reasons are left to give.
fn check(machine: &Machine) -> String {
    let mut text = String::new();
    for extension in machine.isa().extensions() {
        let reason = match extension.safety() {
            Safety::Promised => "the architecture promises that it traps",
            Safety::Guarded => {
                "F0 is the LOCK prefix, so it is guarded: 66 90 makes every use trap"
            }
            Safety::Unassigned => "no instruction has it today, but a future processor may",
        };
        _ = writeln!(text, "{}: ok, {}: {reason}", extension.name(), extension.encoding_text());
    }
    text
}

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
