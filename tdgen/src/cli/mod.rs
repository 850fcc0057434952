//! The `tdgen` command.

mod explain;
mod explain_class;
mod flags;
mod json;
mod output;
mod register_class;

use crate::error::Result;
use crate::records::natural_order;
use crate::{Error, Loader, Record, Records};
use clap::CommandFactory;
use flags::Flags;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

const MAX_WARNINGS: usize = 100;

/// What the command knows of the compiler that it is installed with.
pub struct Host {
    /// The output of `--gen-rust`.
    pub generate_rust: fn(&Records) -> Result<String>,
    /// A loader whose prelude is the compiler's own target, for `--isa`.
    pub target: fn() -> Loader,
    /// A file with one of these words, which cannot be read alone, is taken to be for `--isa`.
    pub extension_words: &'static [&'static str],
}

/// Runs the command with the process's arguments.
pub fn main(host: &Host) -> ExitCode {
    match Flags::read().and_then(|flags| run(host, &flags)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error.emit();
            ExitCode::FAILURE
        }
    }
}

fn run(host: &Host, flags: &Flags) -> Result<()> {
    if let Some(shell) = flags.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Flags::command(), "tdgen", &mut script);
        return output::write(None, false, |out| out.write_all(&script));
    }
    let start = Instant::now();
    // Freeing the records would only delay the exit.
    let records: &Records = Box::leak(Box::new(load(host, flags)?));
    let loaded = Instant::now();
    records.dumps().iter().for_each(Error::emit);
    let is_shown = |warning: &&Error| {
        !(flags.no_warn_on_unused_template_args && warning.message().starts_with("unused"))
    };
    let mut warnings = records.warnings().iter().filter(is_shown);
    warnings.by_ref().take(MAX_WARNINGS).for_each(Error::emit);
    if let more @ 1.. = warnings.count() {
        Error::new(format!("{more} more warnings are not shown")).into_note().emit();
    }

    let output = flags.output.as_deref().filter(|path| *path != Path::new("-"));
    let inputs = || flags.isa.iter().chain(&flags.files).chain(records.included_files());
    for path in output.into_iter().chain(flags.depfile.as_deref()) {
        output::refuse_to_overwrite(path, inputs())?;
    }
    let text = report(host, flags, records)?;
    if let (Some(depfile), Some(output)) = (&flags.depfile, output) {
        output::write(Some(depfile), false, |out| {
            write_dependencies(out, output, records.included_files())
        })?;
    }
    output::write(output, flags.write_if_changed, |out| match &text {
        Some(text) => out.write_all(text.as_bytes()),
        None if flags.action.dump_json => json::write(records, out),
        None => records.print(out),
    })?;
    if flags.time_phases {
        let (reading, writing) = (loaded - start, loaded.elapsed());
        let _ = writeln!(
            io::stderr(),
            "read   {:.3} s\nwrite  {:.3} s",
            reading.as_secs_f64(),
            writing.as_secs_f64()
        );
    }
    Ok(())
}

fn load(host: &Host, flags: &Flags) -> Result<Records> {
    let with_target = || loader((host.target)(), flags).load();
    let is_extension = |path: &PathBuf| {
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
        host.extension_words.iter().any(|word| text.contains(word))
    };
    if !flags.isa.is_empty() {
        return with_target();
    }
    match loader(Loader::new(), flags).load() {
        Err(_) if flags.files.iter().filter(|it| it.is_file()).any(is_extension) => with_target(),
        result => result,
    }
}

fn loader(start: Loader, flags: &Flags) -> Loader {
    let mut loader = flags.include_dirs.iter().fold(start, Loader::include_dir);
    loader = flags.macros.iter().fold(loader, Loader::define);
    loader = flags.llvm_version.into_iter().fold(loader, Loader::dialect);
    let mut files = [&flags.isa[..], &flags.files].concat();
    if files.is_empty() {
        files.push("-".into());
    }
    files.iter().fold(loader, |loader, file| {
        if file == Path::new("-") { loader.standard_input() } else { loader.file(file) }
    })
}

/// The output of the actions that can fail, made before any file is touched. The two that print
/// every record give `None`, and are streamed.
fn report(host: &Host, flags: &Flags, records: &Records) -> Result<Option<String>> {
    let action = &flags.action;
    Ok(Some(if let Some(name) = &action.explain {
        explain::report(records, name, flags.json)?
    } else if let Some(name) = &action.explain_class {
        explain_class::report(records, name, flags.json)?
    } else if action.print_enums {
        let class = flags.class.as_deref().unwrap_or_default();
        sorted_defs(records, class)?.iter().map(|record| format!("{record}, ")).collect::<String>()
            + "\n"
    } else if action.print_sets {
        print_sets(records)?
    } else if action.gen_rust {
        let note = "`--gen-rust` reads a target that is written with tdcc's classes, as its backend/x86/X86.td is";
        (host.generate_rust)(records).map_err(|error| error.with_note(note))?
    } else if action.null_backend {
        String::new()
    } else {
        return Ok(None);
    }))
}

fn sorted_defs<'a>(records: &'a Records, class: &str) -> Result<Vec<Record<'a>>> {
    if records.store.find_class(class).is_none() {
        return Err(Error::new(format!("there is no class named `{class}`"))
            .with_suggestion(class, records.class_names()));
    }
    let mut defs: Vec<_> = records.derived_from(class).collect();
    defs.sort_by(|a, b| natural_order(a.name(), b.name()));
    Ok(defs)
}

fn print_sets(records: &Records) -> Result<String> {
    let mut sets = crate::records::sets::Sets::new(&[crate::records::sets::SET]);
    let mut text = String::new();
    for set in sorted_defs(records, "Set")? {
        text.extend([set.name(), " = ["]);
        text.extend(
            sets.evaluate(crate::Value::Def(set))?
                .iter()
                .flat_map(|member| [" ", member.record.name()]),
        );
        text.push_str(" ]\n");
    }
    Ok(text)
}

/// A rule for make or ninja.
fn write_dependencies(out: &mut dyn Write, target: &Path, included: &[PathBuf]) -> io::Result<()> {
    let escape = |path: &Path| {
        path.display().to_string().replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
    };
    let prerequisites: String = included.iter().map(|path| format!(" {}", escape(path))).collect();
    writeln!(out, "{}:{prerequisites}", escape(target))
}

fn pretty_json(report: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(report).expect("a report has only strings as keys") + "\n"
}
