//! The other programs that tdcc runs: `cc` to assemble and link, and LLVM's tools to
//! turn unusual bitcode into text.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tdcc_backend::timing::time;

use crate::error::{Context, Error, Result, fail, tell};
use crate::files::Scratch;
use crate::flags::Flags;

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
        fail!("`cc` is tdcc itself, but it must be a compiler such as gcc, to assemble and link");
    }
    let output = match command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fail!(
                "cannot find `cc`, which assembles and links for tdcc; install gcc, or put it on PATH"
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

/// Makes an object of a file of plain assembly.
pub fn assemble(flags: &Flags, source: &Path, object: &Path) -> Result {
    let mut command = cc(flags);
    // clang's own assembler cannot run the macros for custom mnemonics. gcc ignores this.
    command.env("CCC_OVERRIDE_OPTIONS", "#+-fno-integrated-as");
    // `.include` and `.incbin` search these.
    for folder in &flags.c.preprocessing.folders {
        command.arg("-I").arg(folder);
    }
    command.args(&flags.assembler).args(flags.debug.then_some("-g"));
    command.args(["-c", "-x", "assembler"]).arg(operand(source)).arg("-o").arg(object);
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
            "{name} is damaged, or is LLVM bitcode that needs llvm-dis or clang on PATH, and neither is there; \
             install one, or make a .ll file with `clang -S -emit-llvm`"
        ),
    }
}
