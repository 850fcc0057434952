//! The runs that `isa eval` and `isa suggest` look at: of sources, or of programs built with `--count`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use tdcc_lab::program::{Runner, StandardInput};
use tdcc_lab::workload::Runs;

use crate::error::{Result, fail};
use crate::files::{self, Scratch};
use crate::flags::Flags;
use crate::lab;

#[derive(Args)]
pub struct RunOptions {
    /// In place of sources: what programs built with --count wrote, as a folder or a file; repeatable
    #[arg(long, value_name = "PATH", conflicts_with_all = ["args", "arguments", "ignore_lines"])]
    pub counts: Vec<PathBuf>,
    /// The arguments of one run, quoted as for a shell; repeatable, and the counts add up
    #[arg(long, value_name = "WORDS")]
    args: Vec<String>,
    /// Do not compare output lines that hold this text, such as timings; repeatable
    #[arg(long, value_name = "TEXT")]
    ignore_lines: Vec<String>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

impl RunOptions {
    /// Fails early on flags that do not fit, and on missing or endangered inputs.
    pub fn check<'a>(
        &'a self,
        flags: &'a Flags,
        command: &str,
        output: Option<&'a PathBuf>,
    ) -> Result {
        if self.counts.is_empty() {
            return lab::check_flags(flags, command, output);
        }
        if !flags.items.is_empty() || flags.output.is_some() {
            fail!(
                "--counts holds the programs, so tdcc {command} takes no other input with it, and no -o"
            );
        }
        let inputs = self.counts.iter().map(PathBuf::as_path).chain(flags.input_paths());
        files::protect_inputs(inputs, output.map(PathBuf::as_path))
    }

    /// The runs of a program from sources, which count into `scratch`.
    pub fn runs<'a>(&self, scratch: &'a Scratch) -> Result<Runs<'a>> {
        let split = |words: &String| match shlex::split(words) {
            Some(words) => Ok(words.into_iter().map(OsString::from).collect()),
            None => fail!("--args {words}: a quote is not closed"),
        };
        let mut arguments = self.args.iter().map(split).collect::<Result<Vec<_>>>()?;
        if arguments.is_empty() || !self.arguments.is_empty() {
            arguments.push(self.arguments.clone());
        }
        let runner =
            Runner { input: StandardInput::inherited(), ignored_lines: self.ignore_lines.clone() };
        Ok(Runs { runner, arguments, folder: scratch.path() })
    }
}
