//! The `tdcc` command: flags, driving `cc`, and reports.

mod assemble;
mod build;
mod cc;
mod cli;
mod compile;
mod dis;
mod error;
mod extensions;
mod files;
mod flags;
mod input;
mod isa;
mod lab;
mod orders;
mod preprocess;
mod profile;
mod run;
mod runtime;
mod state;

use std::process::exit;

use clap::CommandFactory;
use tdcc_backend::timing;

use crate::cli::{Cli, Command};
use crate::error::{Context, Error, Result};
use crate::flags::Flags;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The readers recurse as deep as their nesting limits allow. Pages are touched only when used.
const WORKER_STACK_BYTES: usize = 64 << 20;

/// As when the main thread panics.
const PANIC_STATUS: i32 = 101;

fn main() {
    // mimalloc turns huge pages off for the process, which the programs that tdcc runs would inherit.
    let _ = rustix::thread::disable_transparent_huge_pages(false);
    // With this value, mimalloc does not give its memory back piece by piece when the process ends.
    mimalloc::option_set(mimalloc::sys::mi_option_destroy_on_exit, 2);
    if let Err(error) = cli::parse().and_then(|(command, flags)| start(command, flags)) {
        exit(error.report());
    }
}

/// Leaves the command to the workers, one of which ends the process, and watches for signals.
fn start(command: Option<Command>, flags: Flags) -> Result {
    if flags.own.time_passes {
        timing::enable();
    }
    let workers = rayon::ThreadPoolBuilder::new()
        .num_threads(flags.own.threads.map_or(0, usize::from))
        .stack_size(WORKER_STACK_BYTES)
        .panic_handler(|_| exit(PANIC_STATUS))
        .build()
        .context("cannot start threads")?;
    files::clean_up_at_signals(|| {
        workers.spawn(move || exit(dispatch(command, &flags).map_or_else(Error::report, |()| 0)))
    })
}

fn dispatch(command: Option<Command>, flags: &Flags) -> Result {
    match command {
        None => build::build(flags),
        Some(Command::Run(options)) => run::run(flags, &options),
        Some(Command::Isa(action)) => isa::run(flags, &action),
        Some(Command::Dis(options)) => dis::dis(flags, &options),
        Some(Command::Profile(options)) => profile::print(&options),
        Some(Command::Orders(options)) => orders::orders(flags, &options),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tdcc", &mut script);
            files::print(&script)
        }
    }
}
