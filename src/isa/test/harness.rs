//! The program that runs the user's function on each trial.
//!
//! It includes the user's file, and shares one file with tdcc: a count of the trials done, the
//! block's first contents, and then a row for each trial. A row has a 16-byte cell for each
//! parameter and each result, and then the changes to the block.

use std::fmt::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use tdcc_backend::custom::{Extension, c_type};
use tdcc_tables::CustomKind;

use super::trial::{MEMORY_ADDRESS, MEMORY_BYTES, MOST_CHANGES, Outcome, Trial, initial_byte};
use crate::error::{Context, Result, fail};
use crate::files::Scratch;
use crate::flags::{Flags, Item};
use crate::input::{Language, Source};
use crate::{build, run};

const CELL: usize = 16;
const HEADER: usize = CELL + MEMORY_BYTES as usize;
/// How long a thousand calls may take.
const SECONDS: u32 = 10;
const SIGALRM: i32 = 14;

pub struct Harness<'a> {
    pub extension: &'a Extension,
    pub function: &'a str,
    /// The file has a variable of each state's name.
    pub shares_states: bool,
}

impl Harness<'_> {
    /// Where a row's results and its changes start, and its size.
    fn layout(&self) -> [usize; 3] {
        let custom = self.extension.custom;
        let results = CELL * custom.meaning.params.len();
        let changes = results + CELL * custom.meaning.results.len();
        [results, changes, changes + if custom.stores { 4 * (MOST_CHANGES + 1) } else { 0 }]
    }

    /// The outcomes of the trials that ended, and what stopped the next one.
    pub fn run(
        &self,
        flags: &Flags,
        file: &Path,
        trials: &[Trial],
    ) -> Result<(Vec<Outcome>, String)> {
        let scratch = Scratch::new()?;
        let (path, shared) = (scratch.path().join("test.c"), scratch.path().join("trials"));
        let [results, changes, size] = self.layout();
        let mut bytes: Vec<u8> =
            [0; CELL].into_iter().chain((0..MEMORY_BYTES).map(initial_byte)).collect();
        for trial in trials {
            bytes.extend(trial.params.iter().flat_map(|it| it.to_le_bytes()));
            bytes.resize(bytes.len() + size - results, 0);
        }
        std::fs::write(&path, self.source(file, trials.len())?)
            .context("cannot write a temporary file")?;
        std::fs::write(&shared, bytes).context("cannot write a temporary file")?;

        let mut flags = flags.clone();
        flags.items.insert(0, Item::Source(Source { path, language: Language::C }));
        flags.items.push(Item::Flag("-lm".into()));
        let program = run::program(&flags, |path| build::link(&flags, path, false))?;
        let status =
            program.command().arg(&shared).stdin(Stdio::null()).stdout(Stdio::null()).status();
        let status = status.context("cannot run the test")?;

        let bytes = std::fs::read(&shared).context("cannot read the test's results")?;
        let words = |bytes: &[u8]| {
            bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect::<Vec<_>>()
        };
        let outcome = |row: &[u8]| Outcome {
            results: row[results..changes]
                .as_chunks()
                .0
                .iter()
                .map(|it| u128::from_le_bytes(*it))
                .collect(),
            changes: words(&row[changes..])
                .into_iter()
                .map_while(|it| Some(((it >> 8).checked_sub(1)?, it as u8)))
                .collect(),
        };
        let [done, started] = [0, 1].map(|at| words(&bytes[..CELL])[at] as usize);
        if started == 0 {
            fail!("the test's program ended before its first call, with {status}");
        }
        let ending = match status.signal() {
            Some(SIGALRM) => "does not return".into(),
            _ => format!("ends the program, with {status},"),
        };
        Ok((bytes[HEADER..].chunks(size.max(1)).take(done).map(outcome).collect(), ending))
    }

    fn source(&self, file: &Path, count: usize) -> Result<String> {
        let file = std::path::absolute(file).context("cannot find the current folder")?;
        let Some(file) = file.to_str().filter(|it| !it.contains(['"', '\n'])) else {
            fail!("C cannot include a file named {file:?}");
        };
        let [_, changes, size] = self.layout();
        let has_stores = u8::from(self.extension.custom.stores);
        Ok(format!(
            "#define main tdcc_unused_main\n#include \"{file}\"\n#undef main\n\
             enum {{ tdcc_count = {count}, tdcc_header = {HEADER}, tdcc_size = {size}, tdcc_changes = {changes},\n\
             tdcc_has_stores = {has_stores}, tdcc_most_changes = {MOST_CHANGES}, tdcc_seconds = {SECONDS},\n\
             tdcc_address = {MEMORY_ADDRESS}, tdcc_bytes = {MEMORY_BYTES} }};\n\
             typedef long long tdcc_v128 __attribute__((vector_size(16)));\n\
             static void tdcc_call(char *tdcc_row) {{\n{}}}\n{}",
            self.call(),
            include_str!("harness.c")
        ))
    }

    /// The statements that call the function on one row.
    fn call(&self) -> String {
        let (extension, custom) = (self.extension, self.extension.custom);
        let cell = |index: usize, ty: &str| format!("({ty} *)(tdcc_row + {})", index * CELL);
        let (result, types) = extension.c_signature();
        let mut args = vec![String::new(); types.len()];
        for (index, (input, number)) in
            custom.inputs().iter().zip(extension.argument_numbers()).enumerate()
        {
            args[number] = match input.kind {
                CustomKind::Memory => format!("*{}", cell(index, "void *")),
                _ if input.is_immediate() && !input.is_signed() => {
                    format!("*{}", cell(index, "unsigned"))
                }
                _ => format!("*{}", cell(index, c_type(input.ty))),
            };
        }
        let first_result = custom.meaning.params.len();
        if custom.output_count == 2 {
            args[custom.inputs().len()] = cell(first_result + 1, "void");
        }
        // A pointer may come in a 64-bit register, and a vector in any type. Else C converts.
        let has_vectors = custom.operands.iter().any(|it| it.ty.is_vector());
        let mut call = match has_vectors || custom.loads || custom.stores {
            true if !types.is_empty() => {
                format!("(({result} (*)({})){})", types.join(", "), self.function)
            }
            _ => self.function.to_owned(),
        };
        _ = writeln!(call, "({});", args.join(", "));
        if custom.output_count > 0 {
            call = format!("*{} = {call}", cell(first_result, result));
        }
        let copy = |to: &str, from: &str, name: &str, bytes: u32| {
            format!(
                "__builtin_memcpy({to}, {from}, sizeof {name} < {bytes} ? sizeof {name} : {bytes});\n"
            )
        };
        let mut text = String::new();
        for (index, state) in
            (custom.inputs().len()..).zip(custom.reads.0).filter(|_| self.shares_states)
        {
            text += &copy(
                &format!("(void *)&{}", state.name),
                &cell(index, "void"),
                state.name,
                state.ty.bytes(),
            );
        }
        text += &call;
        let first_state = first_result + usize::from(custom.output_count);
        for (index, state) in (first_state..).zip(custom.writes.0).filter(|_| self.shares_states) {
            text += &copy(
                &cell(index, "void"),
                &format!("(void *)&{}", state.name),
                state.name,
                state.ty.bytes(),
            );
        }
        text
    }
}
