//! `tdcc isa list`: the custom instructions, with their builtins, encodings and meanings.

use std::fmt::Write;

use clap::Args;
use tdcc_backend::Machine;

use super::RecordFiles;
use crate::error::Result;
use crate::files;
use crate::flags::Flags;

#[derive(Args)]
pub struct Options {
    /// List the processor's own instructions too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    records: RecordFiles,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    let machine = options.records.load(flags)?;
    let real = if options.all { list_real(machine) } else { String::new() };
    files::print((list(machine) + &real).as_bytes())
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
