//! Takes every input as far as the flags ask, and writes the results.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tdcc_backend::custom::Survey;
use tdcc_backend::timing;

use crate::cc;
use crate::compile::{Compiler, Text};
use crate::error::{self, Context, Result, fail, tell};
use crate::files::{self, STANDARD_STREAM, Scratch};
use crate::flags::{Flags, Item, Stage, TARGET};
use crate::input::Source;
use crate::preprocess::dependency_file;
use crate::runtime;

/// Does what `tdcc` without a subcommand is asked to.
pub fn build(flags: &Flags) -> Result {
    if flags.verbose {
        // Scripts such as zlib's pass -fPIC only to a compiler whose answer has the word gcc.
        let version = env!("CARGO_PKG_VERSION");
        tell(format_args!("tdcc version {version}, with the flags of gcc\nTarget: {TARGET}"));
    }
    if let Some(answer) = flags.answer {
        return files::print(format!("{answer}\n").as_bytes());
    }
    if !flags.queries.is_empty() {
        return files::print(&cc::query(flags)?);
    }
    if flags.items.is_empty() && flags.verbose {
        return Ok(());
    }
    if flags.stage == Stage::Link {
        let output = flags.output.as_deref().unwrap_or(Path::new("a.out"));
        if output == STANDARD_STREAM {
            fail!("a program cannot go to standard output; add -S for its assembly");
        }
        check_files(flags, [output])?;
        link(flags, output, false)?;
    } else {
        translate_each(flags)?;
    }
    report_times(flags);
    Ok(())
}

/// Fails early if an input is missing, or would be overwritten.
pub fn check_files<'a>(flags: &'a Flags, outputs: impl IntoIterator<Item = &'a Path>) -> Result {
    if flags.items.is_empty() {
        fail!("no input files; see tdcc --help");
    }
    for item in &flags.items {
        if let Item::Source(Source { path, .. }) | Item::File(path) = item
            && path != STANDARD_STREAM
            && path.metadata().context(format_args!("cannot read {}", path.display()))?.is_dir()
            && (flags.stage == Stage::Link || matches!(item, Item::Source(_)))
        {
            fail!("cannot read {}: it is a folder", path.display());
        }
    }
    files::protect_inputs(flags.input_paths(), outputs)?;
    let lists: Vec<_> =
        flags.sources().filter_map(|source| dependency_file(flags, source)).collect();
    files::protect_inputs(flags.input_paths(), lists.iter().map(PathBuf::as_path))
}

/// Prints the table of `--time-passes`, if that was asked for.
pub fn report_times(flags: &Flags) {
    if flags.own.time_passes {
        tell("        ms  pass (summed over threads)");
        for (pass, time) in timing::totals() {
            tell(format_args!("{:10.2}  {pass}", time.as_secs_f64() * 1e3));
        }
    }
}

/// Gives each source an output of its own.
fn translate_each(flags: &Flags) -> Result {
    let has_work = |source: &&Source| match flags.stage {
        Stage::Preprocess => source.language.has_macros(),
        Stage::Object => true,
        _ => !source.language.is_assembly(),
    };
    let sources: Vec<&Source> = flags.sources().filter(has_work).collect();
    let output_of = |source: &&Source| match (&flags.output, flags.stage) {
        (Some(output), _) => output.clone(),
        (None, Stage::Object) => source.renamed("o"),
        (None, Stage::Assembly) => source.renamed("s"),
        (None, _) => STANDARD_STREAM.into(),
    };
    let outputs: Vec<PathBuf> = sources.iter().map(output_of).collect();
    check_files(flags, outputs.iter().map(PathBuf::as_path))?;
    let mut taken = HashSet::new();
    if let Some(twice) = outputs.iter().find(|&path| path != STANDARD_STREAM && !taken.insert(path))
    {
        fail!("several inputs would be written to {}; compile them one at a time", twice.display());
    }
    for item in &flags.items {
        match item {
            Item::Source(source) if has_work(&source) => {}
            Item::Source(Source { path, .. }) | Item::File(path) => {
                tell(format_args!("tdcc: warning: {} is not used before linking", path.display()))
            }
            Item::Flag(_) => {}
        }
    }

    // Files are written as they become ready, but standard output must keep the inputs' order.
    let deliver = |index: usize, bytes: Vec<u8>| match &outputs[index] {
        _ if flags.stage == Stage::Check => Ok(Vec::new()),
        path if path == STANDARD_STREAM => Ok(bytes),
        path => files::write(path, &bytes).map(|()| Vec::new()),
    };
    let translate = |compiler: &Compiler, index, text| deliver(index, compiler.translate(text)?);
    let (_, printed) = for_each_source(flags, &sources, translate)?;
    printed.iter().try_for_each(|bytes| files::print(bytes))
}

/// Loads the target, and runs `work` on the text of each source, in parallel.
pub fn for_each_source<'f, T: Send>(
    flags: &'f Flags,
    sources: &[&Source],
    work: impl Fn(&Compiler<'f>, usize, Text) -> Result<T> + Sync,
) -> Result<(Compiler<'f>, Vec<T>)> {
    let first = sources.first().map(|source| Text::load(flags, source));
    // A source may bring the `--isa` files with it, which then need not exist here.
    let carried =
        first.iter().flatten().next().map(|text| text.extensions.clone()).unwrap_or_default();
    let compiler = Compiler::new(flags, &carried)?;
    // The start of a source leaves other cores idle, so what must be set up costs no time now.
    if !matches!(flags.stage, Stage::Preprocess | Stage::Check) {
        let machine = compiler.machine;
        rayon::spawn(move || machine.warm_up());
    }
    let mut texts: Vec<_> = sources.iter().map(|_| None).collect();
    texts.splice(..sources.len().min(1), first.map(Some));
    let results = texts.into_par_iter().with_max_len(1).enumerate().map(|(index, loaded)| {
        let text = loaded.unwrap_or_else(|| Text::load(flags, sources[index]))?;
        match text.extensions == carried {
            true => work(&compiler, index, text),
            false => work(&Compiler::new(flags, &text.extensions)?, index, text),
        }
    });
    let results = error::all(results.collect())?;
    Ok((compiler, results))
}

/// Compiles every source, and links the program or library `output`.
/// With `runs_at_once`, objects from bare mode run too, if `--isa` has their records.
pub fn link(flags: &Flags, output: &Path, runs_at_once: bool) -> Result {
    let sources: Vec<&Source> = flags.sources().collect();
    let (compiler, objects) =
        for_each_source(flags, &sources, |compiler, _, text| compiler.translate(text))?;
    let survey = Survey::new(compiler.machine, runs_at_once && !flags.own.isa.is_empty());
    link_objects(flags, &objects, survey, output)
}

/// Links `output`, with these objects in the places of the sources.
pub fn link_objects(
    flags: &Flags,
    objects: &[Vec<u8>],
    mut survey: Survey,
    output: &Path,
) -> Result {
    let scratch = Scratch::new()?;
    objects.iter().for_each(|object| survey.add_file(object));
    let mut objects = objects.iter().enumerate();
    let mut arguments = Vec::<OsString>::new();
    for item in &flags.items {
        arguments.push(match item {
            Item::Source(source) => {
                let (index, object) = objects.next().expect("each source has an object");
                let path =
                    scratch.path().join(format!("{index}-{}", source.renamed("o").display()));
                std::fs::write(&path, object)
                    .context(format_args!("cannot write {}", path.display()))?;
                path.into()
            }
            Item::File(path) => path.into(),
            Item::Flag(flag) => flag.clone(),
        });
    }
    arguments.extend(runtime::arguments(flags, survey, &scratch)?);
    files::produce(output, |draft| {
        cc::link(flags, &arguments, draft, &scratch)?;
        runtime::finish(flags, draft)
    })
}
