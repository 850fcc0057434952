//! What the commands that ask the lab share: they read the sources for it, and link for it.

use std::path::PathBuf;

use tdcc_backend::custom::Mode;
use tdcc_backend::custom::Survey;
use tdcc_backend::{Machine, Output};
use tdcc_lab::program::{Input, Linker, Program};

use crate::error::{Error, Result, fail};
use crate::flags::{Flags, Stage};
use crate::{build, compile, run};

/// Fails early on flags that a report has no use for, and on missing or endangered inputs.
pub fn check_flags<'a>(
    flags: &'a Flags,
    command: &str,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result {
    if flags.stage != Stage::Link || flags.output.is_some() {
        fail!("tdcc {command} prints a report, so it takes none of -E, -S, -c and -o");
    }
    build::check_files(flags, outputs.into_iter().map(PathBuf::as_path))
}

/// The target, where there are no sources.
pub fn machine(flags: &Flags) -> Result<&'static Machine> {
    Ok(compile::Compiler::new(flags, &Default::default())?.machine)
}

/// The target, and each source after its front end.
pub fn inputs(flags: &Flags) -> Result<(&'static Machine, Vec<Input<'static>>)> {
    let sources: Vec<_> = flags.sources().collect();
    let (compiler, inputs) = build::for_each_source(flags, &sources, |compiler, index, text| {
        Ok(match sources[index].language.is_assembly() {
            true => Input::Object(compiler.translate(text)?),
            false => Input::Module(Box::new(compiler.backend(text)?)),
        })
    })?;
    Ok((compiler.machine, inputs))
}

impl Linker for Flags {
    fn link(&self, objects: Vec<Output>, counts: bool) -> tdcc_lab::Result<Program> {
        let mut flags = self.clone();
        flags.own.count |= counts;
        // Only a simulator could run bare mode.
        if counts {
            flags.own.custom = Mode::Patch;
        }
        let link = || {
            let objects = objects.into_iter().map(|object| compile::bytes(self, object));
            let objects = objects.collect::<Result<Vec<_>>>()?;
            let survey = Survey::new(Machine::builtin(), false);
            run::program(self, |path| build::link_objects(&flags, &objects, survey, path))
        };
        link().map_err(|error| {
            error.report();
            tdcc_lab::Error::Reported
        })
    }
}

impl From<tdcc_lab::Error> for Error {
    fn from(error: tdcc_lab::Error) -> Error {
        match error {
            tdcc_lab::Error::Message(message) => Error::Message(message),
            tdcc_lab::Error::Compile(error) => error.into(),
            tdcc_lab::Error::Reported => Error::Reported,
        }
    }
}
