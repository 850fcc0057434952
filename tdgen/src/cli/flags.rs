//! The command line, which takes `llvm-tblgen`'s flags with one dash or two.

use crate::error::Result;
use crate::{Dialect, Error};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, CommandFactory, Parser};
use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Long flags may be written with one dash, as for llvm-tblgen.

Examples:
  tdgen my.td                        Print every class and record
  tdgen my.td --dump-json -o my.json

In llvm-project/llvm:
  tdgen -I include lib/Target/RISCV/RISCV.td --explain-class GPR
  tdgen -I include lib/Target/X86/X86.td --explain ADD32rr
  tdgen -I include lib/Target/ARM/ARM.td --print-enums --class Register";

/// Reads TableGen files, and prints or explains their records.
#[derive(Parser)]
#[command(name = "tdgen", version, after_help = EXAMPLES, args_override_self = true)]
#[command(group = ArgGroup::new("explanation").args(["explain", "explain_class"]))]
pub struct Flags {
    /// The files to read, in order [default: standard input]
    #[arg(value_name = "FILE.td")]
    pub files: Vec<PathBuf>,
    /// Read this file after tdcc's own target, as `tdcc --isa` does
    #[arg(long, value_name = "FILE.td")]
    pub isa: Vec<PathBuf>,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Define a macro for #ifdef
    #[arg(short = 'D', value_name = "MACRO", value_parser = macro_name)]
    pub macros: Vec<String>,
    /// Write to this file, not to standard output
    #[arg(short = 'o', value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write a make rule that lists the included files
    #[arg(short = 'd', value_name = "FILE", requires = "output")]
    pub depfile: Option<PathBuf>,
    /// Leave the output file untouched if it would not change
    #[arg(long)]
    pub write_if_changed: bool,
    /// The class for --print-enums
    #[arg(long, value_name = "CLASS")]
    pub class: Option<String>,
    /// Give an explanation as JSON
    #[arg(long, requires = "explanation")]
    pub json: bool,
    /// Follow this LLVM exactly [default: 19, or 22 if the input needs it]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = PossibleValuesParser::new(["19", "22"]).map(|n| if n == "19" { Dialect::Llvm19 } else { Dialect::Llvm22 }))]
    pub llvm_version: Option<Dialect>,
    /// Do not warn about unused template arguments
    #[arg(long)]
    pub no_warn_on_unused_template_args: bool,
    /// Print how long reading and writing took
    #[arg(long)]
    pub time_phases: bool,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
    #[command(flatten)]
    pub action: Action,
}

#[derive(Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Actions")]
pub struct Action {
    /// Print every class and record (the default)
    #[arg(long)]
    print_records: bool,
    /// Print every record as JSON
    #[arg(long)]
    pub dump_json: bool,
    /// Only read and check the input
    #[arg(long)]
    pub null_backend: bool,
    /// List the records that derive from --class
    #[arg(long, requires = "class")]
    pub print_enums: bool,
    /// Expand the Elements of every record of class Set
    #[arg(long)]
    pub print_sets: bool,
    /// Say where a record came from, and which line set each field
    #[arg(long, value_name = "NAME")]
    pub explain: Option<String>,
    /// Resolve a register class: its orders, sizes, subclasses and superclasses
    #[arg(long, value_name = "NAME")]
    pub explain_class: Option<String>,
    /// Print the Rust tables that tdcc's build makes of a target
    #[arg(long)]
    pub gen_rust: bool,
}

fn macro_name(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { Ok(name.to_owned()) } else { Err("a macro is a plain name, and has no value") }
}

impl Flags {
    pub fn read() -> Result<Flags> {
        let mut command = Flags::command();
        command.build();
        let mut words: Vec<OsString> = std::env::args_os().collect();
        if words.len() == 1 && std::io::stdin().is_terminal() {
            words.push("--help".into());
        }
        let mut switched_off = Vec::new();
        for (index, word) in words.iter_mut().enumerate().skip(1).take_while(|it| *it.1 != "--") {
            let Some(flag) = word.to_str().filter(|word| word.starts_with('-')) else { continue };
            let flag = flag.trim_start_matches('-');
            let name = flag.split('=').next().unwrap_or_default();
            if let Some(known) = command.get_arguments().find(|it| it.get_long() == Some(name)) {
                // In LLVM's tools, a switch may have a value.
                let value = flag.split_once('=').filter(|_| !known.get_action().takes_values());
                *word = match value.map(|(_, value)| value.to_ascii_lowercase()).as_deref() {
                    Some("" | "1" | "true") => format!("--{name}").into(),
                    Some("0" | "false") => {
                        switched_off.push((index, format!("--{name}")));
                        format!("--{name}").into()
                    }
                    _ => format!("--{flag}").into(),
                };
            } else if matches!(name, "I" | "D" | "o" | "d") {
                *word = format!("-{flag}").into();
            } else if name.starts_with("gen-") || name == "print-detailed-records" {
                return Err(missing_backend(name));
            } else if ["print-", "dump-", "null-", "explain", "write-"]
                .iter()
                .any(|start| name.starts_with(start))
            {
                // A misspelt long flag, for which clap has a suggestion, and not `-d ump-jsn`.
                *word = format!("--{flag}").into();
            }
        }
        let is_off = |index: usize, word: &OsString| {
            switched_off.iter().any(|(last, switch)| index <= *last && word == switch.as_str())
        };
        let kept = words.iter().enumerate().filter(|&(index, word)| !is_off(index, word));
        Ok(Flags::parse_from(kept.map(|(_, word)| word)))
    }
}

fn missing_backend(name: &str) -> Error {
    let error = Error::new(format!("tdgen has no `--{name}` backend"));
    match name {
        "print-detailed-records" => error.with_note("`--explain NAME` shows where a record and each of its fields came from"),
        _ => error
            .with_note("its only generator is `--gen-rust`; use llvm-tblgen for LLVM's C++ tables")
            .with_note("`--dump-json` gives every record to a generator of your own, and `--explain-class NAME` resolves a register class"),
    }
}
