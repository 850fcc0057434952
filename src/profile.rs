//! `tdcc run --profile` and `tdcc profile`: how often each custom instruction ran, and where.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::Ordering;

use clap::{Args, ValueEnum};
use serde::Serialize;
use tdcc_backend::custom::{Counts, Origin};
use tdcc_runtime::profile::VARIABLE;

use crate::error::{Context, Result, fail, tell};
use crate::files;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
}

#[derive(Args)]
pub struct ProfileOptions {
    /// What programs wrote while TDCC_PROFILE named this file
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    total: u64,
    instructions: Vec<InstructionCount>,
}

#[derive(Serialize)]
struct InstructionCount {
    name: String,
    count: u64,
    functions: Vec<FunctionCount>,
}

#[derive(Serialize)]
struct FunctionCount {
    name: String,
    file: String,
    count: u64,
}

impl Report {
    /// The most frequent come first.
    fn new(sites: Vec<(Origin, u64)>) -> Report {
        let mut counts = BTreeMap::<String, BTreeMap<(String, String), u64>>::new();
        for (Origin { instruction, function, file }, count) in sites {
            let functions = counts.entry(instruction).or_default();
            if count != 0 || !function.is_empty() {
                let sum = functions.entry((function, file)).or_default();
                *sum = sum.saturating_add(count);
            }
        }
        let mut instructions = Vec::new();
        for (name, functions) in counts {
            let count = sum(functions.values().copied());
            let functions = functions.into_iter().map(|((name, file), count)| FunctionCount {
                name,
                file,
                count,
            });
            let mut functions: Vec<_> = functions.collect();
            functions.sort_by_key(|function| Reverse(function.count));
            instructions.push(InstructionCount { name, count, functions });
        }
        instructions.sort_by_key(|instruction| Reverse(instruction.count));
        Report { total: sum(instructions.iter().map(|it| it.count)), instructions }
    }

    fn print(&self, format: Format) -> String {
        if format == Format::Json {
            return serde_json::to_string_pretty(self).expect("a report has a JSON form");
        }
        if self.instructions.is_empty() {
            return "tdcc: the program holds no custom instruction".into();
        }
        let names = self.instructions.iter().map(|instruction| instruction.name.len());
        let width = names.fold("instruction".len(), usize::max);
        let mut text = format!("{:width$}  {:>14}  function", "instruction", "count");
        for InstructionCount { name, count, functions } in &self.instructions {
            _ = write!(text, "\n{name:width$}  {count:14}  (all)");
            for FunctionCount { name, file, count } in functions.iter().filter(|it| it.count != 0) {
                let place = if name.is_empty() {
                    "(in assembly)".into()
                } else {
                    format!("{name} ({file})")
                };
                _ = write!(text, "\n{:width$}  {count:14}  {place}", "");
            }
        }
        text
    }
}

fn sum(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::saturating_add)
}

/// Runs a program, prints its counts on standard error, and ends as it did.
pub fn run(program: &mut Command, format: Format) -> Result {
    // A file without a name leaves nothing behind, however this process ends.
    let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
    let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
    files::PROGRAM_RUNS.store(true, Ordering::Relaxed);
    let status = program.env(VARIABLE, path).status().context("cannot run the program")?;
    let mut profile = Vec::new();
    file.read_to_end(&mut profile).context("cannot read the profile")?;
    tell(Report::new(Counts::read(&profile).unwrap_or_default().sites).print(format));
    if let Some(signal) = status.signal() {
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

/// Prints a profile that programs wrote earlier.
pub fn print(ProfileOptions { file, json }: &ProfileOptions) -> Result {
    let profile = std::fs::read(file).context(format_args!("cannot read {}", file.display()))?;
    let Some(Counts { sites, first_cut }) = Counts::read(&profile) else {
        fail!("{} is no profile; a program writes one where {VARIABLE} says", file.display());
    };
    if first_cut.is_none() || !sites.is_empty() {
        let format = if *json { Format::Json } else { Format::Table };
        files::print((Report::new(sites).print(format) + "\n").as_bytes())?;
    }
    match first_cut {
        Some(offset) => fail!(
            "{} is cut short or damaged: the counts of the run at byte {offset} are lost",
            file.display()
        ),
        None => Ok(()),
    }
}
