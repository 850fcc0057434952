//! The subcommands and tdcc's own long options. The flags that `cc` and `llc` have are in `flags`.

use std::cell::LazyCell;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use tdcc_backend::custom::Mode;

use crate::dis::DisOptions;
use crate::error::Result;
use crate::flags::{self, Flags};
use crate::isa;
use crate::orders::{self, OrdersOptions};
use crate::profile::ProfileOptions;
use crate::run::RunOptions;

const FLAGS_AND_EXAMPLES: &str = "\
Inputs: .c .i .tir .ll .bc .s .S .o .a .so, - for standard input, @FILE for more arguments

Flags as in cc:
  -E, -S, -c          Stop after preprocessing, with assembly, or with an object
  -o FILE             Write here; - is standard output
  -O0 … -O3, -Os      -O0 compiles fastest; the others optimise
  -g                  Add line tables for gdb and perf
  -masm=att|intel     The syntax of -S
  -I -D -U -include -isystem -std= -M -MD -MF -x -W… -f…
  -l -L -Wl,… -Xlinker -fPIC -shared -static -rdynamic -pthread

Flags as in llc:
  -filetype=asm|obj -mtriple=TRIPLE -relocation-model=MODEL

Examples:
  tdcc run prog.c -- one two            Compile and run, with two arguments
  tdcc -O2 -o prog main.c util.c -lm    Build a program
  tdcc -O2 -S -o - prog.c               Read the assembly
  tdcc run --isa my.td prog.c           Try an instruction of your own
  tdcc orders -O2 prog.c                Compare register allocation orders
  tdcc -filetype=obj prog.bc            Stand in for llc
  make CC=tdcc";

/// Meson takes a compiler for gcc's kin only if this names gcc's maker.
const LONG_VERSION: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    "\nAn independent compiler that takes the flags of the Free Software Foundation's gcc."
);

/// A small x86-64 compiler, described in TableGen, for trying new instructions.
#[derive(Parser)]
#[command(
    name = "tdcc",
    version,
    long_version = LONG_VERSION,
    override_usage = "tdcc [FLAGS] FILE…\n       tdcc COMMAND [FLAGS] FILE…",
    after_help = FLAGS_AND_EXAMPLES,
    args_override_self = true,
    disable_help_subcommand = true
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: OwnOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile and run; the streams and the exit status are the program's
    #[command(override_usage = "tdcc run [FLAGS] FILE… [-- ARG…]")]
    Run(RunOptions),
    /// List, check or export the custom instructions
    #[command(
        subcommand,
        after_help = "Examples:\n  tdcc isa list --isa my.td\n  tdcc isa header --isa my.td > my.h"
    )]
    Isa(isa::Action),
    /// Disassemble, with custom instructions by name
    #[command(after_help = "Examples:\n  tdcc dis a.out\n  tdcc dis -masm=intel prog.o")]
    Dis(DisOptions),
    /// Print the counts that a built program wrote
    #[command(after_help = "Example:\n  TDCC_PROFILE=counts ./a.out && tdcc profile counts")]
    Profile(ProfileOptions),
    /// Compare register allocation orders on a program
    #[command(override_usage = "tdcc orders [FLAGS] FILE… [-- ARG…]", after_help = orders::EXAMPLES)]
    Orders(OrdersOptions),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The subcommands that take the flags and inputs of `cc`, as the actions of `isa` also do.
const COMPILING_COMMANDS: [&str; 2] = ["run", "orders"];

/// The actions of `isa` that optimise unless told not to: a gain on `-O0` code says little.
const OPTIMIZING_ACTIONS: [&str; 2] = ["eval", "suggest"];

/// The options of every command that compiles.
#[derive(Args, Clone, Default)]
pub struct OwnOptions {
    /// Add the records of a .td file to the target; repeatable
    #[arg(long, global = true, value_name = "FILE.td")]
    pub isa: Vec<PathBuf>,
    /// How custom instructions run
    #[arg(long, global = true, value_name = "MODE", default_value = "patch", value_parser = mode_parser())]
    pub custom: Mode,
    /// Register order: default, a name, an AltOrders index, or a list such as r8,r9,rcx
    #[arg(long, global = true, value_name = "ORDER")]
    pub alloc_order: Option<String>,
    /// Count each block that runs, into the folder that TDCC_COUNTS names, for `tdcc isa eval --counts`
    #[arg(long = "count", id = "counts_blocks")]
    pub count: bool,
    /// Verify the IR, and run regalloc2's checker on every function
    #[arg(long, global = true)]
    pub verify: bool,
    /// Print a stage of compilation and stop
    #[arg(long, value_name = "STAGE")]
    pub emit: Option<Emit>,
    /// A function for --emit=html to show; repeatable [default: all]
    #[arg(long, value_name = "NAME", requires = "emit")]
    pub function: Vec<String>,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Tell where AutoSelect used each record, and why not where the code comes close
    #[arg(long, global = true)]
    pub remarks: bool,
    /// Run only these passes of the optimiser, in this order
    #[arg(long, value_name = "NAMES", value_delimiter = ',', hide_possible_values = true,
          value_parser = PossibleValuesParser::new(tdcc_backend::optimize::pass_names()))]
    pub passes: Vec<String>,
    /// Print the time spent in each pass
    #[arg(long, global = true)]
    pub time_passes: bool,
    /// The system to compile for, which must be x86-64 Linux
    #[arg(long, global = true, value_name = "TRIPLE")]
    pub target: Option<String>,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    const MODES: [(&str, Mode, &str); 4] = [
        ("patch", Mode::Patch, "Pointed at native code when the program loads"),
        ("trap", Mode::Trap, "Decoded and run by a SIGILL handler"),
        ("expand", Mode::Expand, "Replaced with ordinary instructions"),
        ("bare", Mode::Bare, "Left for a simulator or a chip that has them"),
    ];
    PossibleValuesParser::new(MODES.map(|(name, _, help)| PossibleValue::new(name).help(help)))
        .map(|name| MODES.into_iter().find(|it| it.0 == name).expect("clap checked the name").1)
}

/// A stage that `--emit` prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// The IR after optimisation, as a valid .tir file
    Ir,
    /// Machine instructions on virtual registers
    Selected,
    /// Machine instructions after register allocation
    Allocated,
    /// A page with the source, those stages and the bytes side by side
    Html,
}

/// Reads the process's arguments. On `--help` or a fault in a long option, prints and exits.
pub fn parse() -> Result<(Option<Command>, Flags)> {
    let mut arguments = flags::expand_response_files(std::env::args_os().skip(1))?;
    // Building clap's tree takes as long as compiling a small function, and most runs have no need of it.
    let mut parser = LazyCell::new(Cli::command);
    let is_name = |word: &&OsString| word.as_bytes().iter().all(u8::is_ascii_lowercase);
    let command = arguments.first().filter(is_name).and_then(|word| parser.find_subcommand(word));
    // Long options may stand between `isa` and its action.
    let action = command.and_then(|command| {
        let mut words = arguments.iter().enumerate().skip(1);
        words.find_map(|(at, word)| Some((at, command.find_subcommand(word)?)))
    });
    if let Some((at, _)) = action {
        arguments[1..=at].rotate_right(1);
    }
    let commands: Vec<_> = command.into_iter().chain(action.map(|it| it.1)).collect();

    // clap can neither read `-Wl,x` or `-std=c11` nor keep the link order, so it gets what is left.
    let mut flags = Flags::default();
    if action.is_some() || command.is_none_or(|it| COMPILING_COMMANDS.contains(&it.get_name())) {
        let has_operands =
            commands.iter().flat_map(|it| it.get_positionals()).any(|it| !it.is_last_set());
        let takes = |name: &str, next: &OsStr| {
            let options =
                parser.get_arguments().chain(commands.iter().flat_map(|it| it.get_arguments()));
            let is_value =
                |option: &Arg| option.get_possible_values().iter().any(|it| next == it.get_name());
            options
                .filter(|it| it.get_action().takes_values() && it.get_long() == Some(name))
                .any(|option| !option.is_require_equals_set() || is_value(option))
        };
        let mut words = arguments.split_off(commands.len());
        if commands.last().is_some_and(|it| OPTIMIZING_ACTIONS.contains(&it.get_name())) {
            words.insert(0, "-O2".into());
        }
        arguments.extend(flags.read(words, has_operands, takes)?);
    }
    if arguments.is_empty() {
        flags.finish(OwnOptions::default())?;
        return Ok((None, flags));
    }
    let arguments = std::iter::once(OsString::from("tdcc")).chain(arguments);
    let matches = parser.try_get_matches_from_mut(arguments);
    let cli =
        matches.and_then(|it| Cli::from_arg_matches(&it)).unwrap_or_else(|error| error.exit());
    flags.finish(cli.options)?;
    Ok((cli.command, flags))
}
