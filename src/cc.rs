//! The other programs that tdcc runs: `cc` to preprocess, assemble and link, and LLVM's tools to
//! turn bitcode into text.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tdcc_backend::timing::time;

use crate::error::{Context, Error, Result, fail, tell};
use crate::files::Scratch;
use crate::flags::{Flags, Goal, Stage};
use crate::input::{Language, Source};

/// Set for `cc`, so that a `cc` which is really tdcc stops at once instead of recursing.
const NESTED: &str = "TDCC_CALLED_CC";

/// The versions of LLVM whose tools are looked for under a name such as `llvm-dis-19`.
const LLVM_VERSIONS: std::ops::RangeInclusive<u32> = 15..=24;

fn cc(flags: &Flags) -> Command {
    let mut command = Command::new("cc");
    command.env(NESTED, "1").args(&flags.toolchain).args(flags.verbose.then_some("-v"));
    command
}

/// Runs `cc`, whose messages go to the user, and gives what it printed.
fn run(command: &mut Command) -> Result<Vec<u8>> {
    if std::env::var_os(NESTED).is_some() {
        fail!("`cc` is tdcc itself, but it must be a compiler such as gcc, to preprocess and link");
    }
    let output = match command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fail!(
                "cannot find `cc`, which preprocesses and links for tdcc; install gcc, or put it on PATH"
            )
        }
        result => result.context("cannot run `cc`")?,
    };
    match output.status.code() {
        Some(0) => Ok(output.stdout),
        Some(_) => Err(Error::Reported),
        None => fail!("`cc` ended with {}", output.status),
    }
}

/// A path that `cc` cannot take for a flag or a response file.
fn operand(path: &Path) -> PathBuf {
    let risky = matches!(path.as_os_str().as_encoded_bytes(), [b'-' | b'@', _, ..]);
    if risky { Path::new(".").join(path) } else { path.to_owned() }
}

/// The file that `-MD` or `-MF` has the preprocessor write for this source.
pub fn dependency_file(flags: &Flags, source: &Source) -> Option<PathBuf> {
    let beside_output = || match &flags.output {
        Some(output) => output.with_extension("d"),
        None => source.renamed("d"),
    };
    flags
        .dependencies
        .file
        .clone()
        .or_else(|| flags.dependencies.as_side_effect.then(beside_output))
}

fn add_preprocessor_arguments(command: &mut Command, flags: &Flags, source: &Source) {
    command.args(flags.c.preprocessor_arguments());
    command.args((flags.goal() == Goal::Size).then_some("-Os")).args(flags.pic.then_some("-fPIC"));
    command.args(flags.code_macros().map(|definition| format!("-D{definition}")));
    // Distributions define this one, but its checked functions need gcc's own builtins.
    command.args(&flags.preprocessor).arg("-Wp,-U_FORTIFY_SOURCE");

    let dependencies = &flags.dependencies;
    command.args(&dependencies.flags);
    if let Some(file) = dependency_file(flags, source) {
        command.arg("-MF").arg(file);
    }
    if let Some(output) = &flags.output
        && dependencies.as_side_effect
        && !dependencies.names_target
        && flags.stage != Stage::Preprocess
    {
        command.arg("-MQ").arg(output);
    }
}

/// The text of a source with its macros and includes resolved.
pub fn preprocess(flags: &Flags, source: &Source) -> Result<Vec<u8>> {
    let mut command = cc(flags);
    add_preprocessor_arguments(command.arg("-E"), flags, source);
    if flags.stage == Stage::Preprocess {
        command.args(&flags.only_with_e);
    }
    command.args(["-x", source.language.name()]).arg(operand(&source.path));
    time("preprocess (cc)", || run(&mut command))
}

/// Makes an object of a user's assembly file.
pub fn assemble(flags: &Flags, source: &Source, object: &Path) -> Result {
    let mut command = cc(flags);
    if source.language == Language::AssemblyWithMacros {
        add_preprocessor_arguments(&mut command, flags, source);
    }
    command.args(&flags.assembler).args(flags.debug.then_some("-g"));
    command
        .args(["-c", "-x", source.language.name()])
        .arg(operand(&source.path))
        .arg("-o")
        .arg(object);
    time("assemble (cc)", || run(&mut command)).map(drop)
}

/// Links files and flags, in this order. `cc` keeps its own temporary files in `scratch`.
pub fn link(flags: &Flags, arguments: &[OsString], output: &Path, scratch: &Scratch) -> Result {
    let mut command = cc(flags);
    command.env("TMPDIR", scratch.path()).stdout(Stdio::inherit());
    time("link (cc)", || run(command.args(arguments).arg("-o").arg(output))).map(drop)
}

/// Has `cc` answer questions such as `-print-file-name=libc.a`.
pub fn query(flags: &Flags) -> Result<Vec<u8>> {
    run(cc(flags).args(&flags.queries))
}

/// The text of LLVM bitcode, from the first installed tool that is new enough to read it.
pub fn disassemble_bitcode(flags: &Flags, name: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
    let scratch = Scratch::new()?;
    let file = scratch.path().join("input.bc");
    std::fs::write(&file, bitcode).context("cannot write a temporary file")?;
    let tools: [(&str, &[&str]); 2] =
        [("llvm-dis", &[]), ("clang", &["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"])];
    let mut complaint = None;
    for (tool, arguments) in tools {
        let versioned = LLVM_VERSIONS.rev().map(|version| format!("{tool}-{version}"));
        for program in std::iter::once(tool.to_owned()).chain(versioned) {
            let mut command = Command::new(&program);
            command.args(arguments).arg(&file).args(["-o", "-"]);
            match time("read bitcode (LLVM)", || command.output()) {
                Ok(Output { status, stdout, .. }) if status.success() => {
                    if flags.verbose {
                        tell(format_args!("{command:?}"));
                    }
                    return Ok(stdout);
                }
                Ok(Output { stderr, .. }) => _ = complaint.get_or_insert((program, stderr)),
                Err(_) => {}
            }
        }
    }
    match complaint {
        Some((program, message)) => {
            fail!("{program} cannot read {name}: {}", String::from_utf8_lossy(&message).trim_end())
        }
        None => fail!(
            "{name} is LLVM bitcode, which needs llvm-dis or clang on PATH, and neither is there; \
             install one, or make a .ll file with `clang -S -emit-llvm`"
        ),
    }
}
