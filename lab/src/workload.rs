//! Programs' IR, with the count of each block.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tdcc_backend::custom::Mode;
use tdcc_backend::{Backend, Format, Machine, Options, Order, Output};
use tdcc_ir::{self as ir, IntrinsicId, Module, Op};
use tdcc_runtime::counts::FOLDER_VARIABLE;
use tdcc_tables::FeatureSet;

use crate::counting::{CountFiles, FlowGraph, FunctionCounts, Instrumented, Times, instrument};
use crate::program::{Behaviour, Input, Linker, Program, Runner};
use crate::{Context, Error, Result, fail};

/// The sum of some runs of some programs.
pub struct Workload {
    pub units: Vec<CountedUnit>,
    pub times: Times,
}

/// One translation unit.
pub struct CountedUnit {
    /// As the code generator got it.
    pub module: Module,
    /// One for each of its functions.
    pub counts: Vec<FunctionCounts>,
    settings: Settings,
}

/// What a unit was compiled with, besides the records and what its IR holds.
#[derive(Clone, Serialize, Deserialize)]
struct Settings {
    optimize: bool,
    for_size: bool,
    tuning: tdcc_backend::optimize::Tuning,
    pic: bool,
    features: FeatureSet,
    order: Order,
    runs_optimizer: bool,
    /// The folder that its source paths are relative to.
    directory: PathBuf,
}

impl Settings {
    fn of(backend: &Backend) -> Settings {
        Settings {
            optimize: backend.options.optimize,
            for_size: backend.options.for_size,
            tuning: backend.options.tuning,
            pic: backend.options.pic,
            features: backend.machine.features,
            order: backend.order.clone(),
            runs_optimizer: backend.runs_optimizer,
            directory: std::env::current_dir()
                .unwrap_or_default()
                .to_string_lossy()
                .as_ref()
                .into(),
        }
    }
}

/// What an object of `--count` says about itself.
#[derive(Serialize, Deserialize)]
struct Description {
    name: String,
    settings: Settings,
    ir: String,
    graphs: Vec<FlowGraph>,
}

/// What `--count` makes of a module: code that counts, and its own IR.
pub fn compile_counted(backend: &Backend, mut module: Module, format: Format) -> Result<Output> {
    backend.optimize(&mut module)?;
    backend.auto_select(&mut module);
    backend.options.apply_to(&mut module);
    let (name, ir) = (module.files[0].clone(), ir::print(&module));
    // Reading renumbers the blocks, and the counts must be for the numbers that a reader gets.
    let module = ir::parse(&ir, backend.machine.empty_module()).map_err(|error| {
        Error::Message(format!("{name}: its IR cannot be stored: {}", error.message))
    })?;
    let describe = |graphs: &[FlowGraph]| {
        let description =
            Description { name, settings: Settings::of(backend), ir, graphs: graphs.to_vec() };
        serde_json::to_vec(&description).expect("a description has a JSON form")
    };
    Ok(instrument(backend, module, format, describe)?.output)
}

impl Workload {
    /// What programs built with `--count` wrote. `machine` has the builtins that they call.
    pub fn read(paths: &[PathBuf], machine: &Machine) -> Result<Workload> {
        let files = CountFiles::read(paths)?;
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let names = names.join(", ");
        let unit = |id| {
            let Some(text) = files.units.get(&id) else {
                fail!("{names}: there are counts without their .units file; give the whole folder")
            };
            let Description { name, settings, ir, graphs } = serde_json::from_slice(text)
                .context(format_args!("{names}: damaged, or from another version of tdcc"))?;
            let module = ir::parse(&ir, machine.empty_module()).map_err(|error| {
                let advice = "give the --isa files that it was built with";
                Error::Message(format!(
                    "cannot read the counted {name}: {}; {advice}",
                    error.message
                ))
            })?;
            match files.solve(id, graphs).filter(|it| it.len() == module.functions.len()) {
                Some(counts) => Ok(CountedUnit { module, counts, settings }),
                None => fail!("{names}: the counts of {name} are damaged"),
            }
        };
        let ids: Vec<u64> = files.counted_units().collect();
        let units: Vec<Result<_>> = ids.into_par_iter().map(unit).collect();
        let mut units = units.into_iter().collect::<Result<Vec<_>>>()?;
        if units.is_empty() {
            fail!(
                "there are no counts in {names}; build with `tdcc --count`, and run with {FOLDER_VARIABLE} set to that folder"
            );
        }
        units.sort_by(|a, b| a.module.files.first().cmp(&b.module.files.first()));
        Ok(Workload { units, times: files.times() })
    }
}

impl CountedUnit {
    /// The backend that gives its code in bare mode.
    pub fn backend<'m>(&self, machine: &'m Machine) -> Backend<'m> {
        let Settings {
            optimize,
            for_size,
            tuning,
            pic,
            features,
            order,
            runs_optimizer,
            directory,
        } = self.settings.clone();
        let options = Options { optimize, for_size, tuning, pic, ..Options::default() };
        let debug_directory = Some(directory.to_string_lossy().into_owned());
        Backend {
            options,
            order,
            runs_optimizer,
            debug_directory,
            custom: Mode::Bare,
            ..Backend::new(with_known_features(machine, features | machine.features))
        }
    }

    /// A copy of its module for a machine with other records.
    pub fn module_for(&self, machine: &Machine) -> Result<Module> {
        let mut module = self.module.clone();
        if let Err(builtin) = retarget(&mut module, machine) {
            fail!(
                "{} uses {builtin}, so it cannot be compiled without that record; \
                 count a build without the records too, and give those counts as --baseline",
                module.files[0]
            );
        }
        Ok(module)
    }

    /// Where a source file of its module is.
    pub fn path(&self, file: &str) -> PathBuf {
        self.settings.directory.join(file)
    }
}

/// A machine with those of these features that it has records for.
pub(crate) fn with_known_features(machine: &Machine, features: FeatureSet) -> &Machine {
    machine.with_features(
        features & !FeatureSet::MAX.unbounded_shl(machine.target.features.len() as u32),
    )
}

/// Gives a module the intrinsics of another machine, whose ids differ. If one that it uses is
/// missing, the module stays as it is, and that is the error.
pub(crate) fn retarget(
    module: &mut Module,
    machine: &Machine,
) -> std::result::Result<(), &'static str> {
    let intrinsics = machine.empty_module().intrinsics;
    let find =
        |old: &ir::Intrinsic| intrinsics.iter().find(|new| new.1.name == old.name).map(|new| new.0);
    let ids: Vec<Option<IntrinsicId>> = module.intrinsics.values().map(find).collect();
    for function in &module.functions {
        for &value in
            function.reverse_postorder().iter().flat_map(|&block| &function.blocks[block].body)
        {
            if let Op::Intrinsic(id, _) = function.op(value)
                && ids[id.as_u32() as usize].is_none()
            {
                return Err(module.intrinsics[id].builtin);
            }
        }
    }
    for node in module.functions.iter_mut().flat_map(|function| function.nodes.values_mut()) {
        if let Op::Intrinsic(id, _) = &mut node.op {
            *id = ids
                .get(id.as_u32() as usize)
                .copied()
                .flatten()
                .unwrap_or(IntrinsicId::from_u32(0));
        }
    }
    module.intrinsics = intrinsics;
    Ok(())
}

/// A program that was built from sources with counters, and has not run yet.
pub struct CountedProgram {
    program: Program,
    units: Vec<(Module, Settings, u64, Vec<FlowGraph>)>,
}

/// The runs of a program.
pub struct Runs<'a> {
    pub runner: Runner,
    /// The arguments of each.
    pub arguments: Vec<Vec<OsString>>,
    /// An empty folder for the count files.
    pub folder: &'a Path,
}

impl CountedProgram {
    /// `prepare` takes each module from its front end to the code generator.
    pub fn build<'m>(
        inputs: Vec<Input<'m>>,
        linker: &dyn Linker,
        prepare: impl Fn(&mut Backend<'m>, &mut Module) -> Result + Sync,
    ) -> Result<CountedProgram> {
        let compile = |(index, input): (usize, Input<'m>)| {
            let (mut backend, mut module) = match input {
                Input::Module(input) => *input,
                Input::Object(object) => return Ok((Output::Finished(object), None)),
            };
            prepare(&mut backend, &mut module)?;
            backend.options.apply_to(&mut module);
            let Instrumented { output, id, graphs } =
                instrument(&backend, module.clone(), Format::Object, |_| {
                    index.to_le_bytes().into()
                })?;
            Ok((output, Some((module, Settings::of(&backend), id, graphs))))
        };
        let compiled: Vec<Result<_>> = inputs.into_par_iter().enumerate().map(compile).collect();
        let (objects, units): (_, Vec<_>) = compiled.into_iter().collect::<Result<_>>()?;
        let units: Vec<_> = units.into_iter().flatten().collect();
        if units.iter().all(|unit| unit.0.functions.is_empty()) {
            fail!(
                "the inputs hold no function for tdcc to compile, so there is nothing to count; \
                 for a program built with --count, give its counts with --counts"
            );
        }
        Ok(CountedProgram { program: linker.link(objects, true)?, units })
    }

    /// Does all the runs, which must not crash. `which` says what build it is, for messages.
    pub fn run(&self, runs: &Runs, which: &str) -> Result<(Vec<Behaviour>, CountFiles)> {
        // The same path for each build, since a program may print its environment.
        let folder = runs.folder.join("counts");
        let run = |arguments: &Vec<OsString>| {
            let mut command = self.program.command();
            command.args(arguments).env(FOLDER_VARIABLE, &folder);
            let (behaviour, _) = runs.runner.run(command)?;
            if behaviour.status.code().is_none() || !folder.exists() {
                fail!(
                    "the program crashed{which}, so there are no figures: it ended with {}",
                    behaviour.ending()
                );
            }
            Ok(behaviour)
        };
        let behaviours = runs.arguments.iter().map(run).collect::<Result<_>>()?;
        let files = CountFiles::read(std::slice::from_ref(&folder))?;
        std::fs::remove_dir_all(folder).context("cannot remove the count files")?;
        Ok((behaviours, files))
    }

    /// Its units, with the counts that [`CountedProgram::run`] gave.
    pub fn into_workload(self, files: &CountFiles) -> Result<Workload> {
        let unit = |(module, settings, id, graphs)| match files.solve(id, graphs) {
            Some(counts) => Ok(CountedUnit { module, counts, settings }),
            None => fail!("the program left no counts"),
        };
        let has_code = |unit: &(Module, _, _, _)| !unit.0.functions.is_empty();
        let units = self.units.into_iter().filter(has_code).map(unit).collect::<Result<_>>()?;
        Ok(Workload { units, times: files.times() })
    }
}

/// A program's sources and its runs.
pub struct Sources<'a> {
    pub inputs: Vec<Input<'a>>,
    pub linker: &'a dyn Linker,
    pub runs: Runs<'a>,
}

impl Sources<'_> {
    /// Builds and runs them as they stand before AutoSelect.
    pub fn count(&self, machine: &Machine) -> Result<Workload> {
        let program =
            CountedProgram::build(self.inputs.clone(), self.linker, |backend, module| {
                backend.custom = Mode::Patch;
                backend.machine =
                    with_known_features(machine, backend.machine.features | machine.features);
                retarget(module, machine)
                    .or_else(|builtin| fail!("there is no record for {builtin}"))?;
                Ok(backend.optimize(module)?)
            })?;
        let (_, files) = program.run(&self.runs, "")?;
        program.into_workload(&files)
    }
}
