//! What the test suites share: a temporary folder to run `tdcc` and other commands in.

#![allow(dead_code, reason = "each suite uses a part")]

pub mod compiler;
pub mod corpus;
pub mod export;
pub mod kernels;
pub mod manual;
pub mod orders;
pub mod td;
pub mod tokens;

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// The compiler under test.
pub const TDCC: &str = env!("CARGO_BIN_EXE_tdcc");

/// The levels that give different code.
pub const LEVELS: [&str; 2] = ["-O0", "-O2"];

/// A command that takes longer is taken to hang.
const TIME_LIMIT_SECONDS: &str = "300";

/// A file of this repository.
pub fn repo(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files with this extension in a folder, sorted.
pub fn files_in(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    files.sort();
    files
}

/// The seeds that an environment variable asks for, as `1000` or `500..1000`, or else the usual ones.
pub fn seed_range(variable: &str, usual: Range<u64>) -> Range<u64> {
    std::env::var(variable).map_or(usual, |text| {
        let (start, end) = text.split_once("..").unwrap_or(("0", &text));
        start.parse().expect("a seed is a number")..end.parse().expect("a seed is a number")
    })
}

/// How a command ended.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub command: String,
    /// As a shell shows it: 128 and its number for a signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output =
            command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        Outcome {
            command: format!("{command:?}"),
            status: output.status.code().unwrap_or_else(|| 128 + output.status.signal().unwrap()),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Asserts that it succeeded, and gives its standard output.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(
            self.status == 0,
            "{} gave {}\n{}{}",
            self.command,
            self.status,
            self.stdout,
            self.stderr
        );
        self.stdout
    }

    /// Asserts that it refused cleanly, and gives its message.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(
            matches!(self.status, 1 | 2),
            "{} gave {}\n{}",
            self.command,
            self.status,
            self.stderr
        );
        self.stderr
    }
}

/// A temporary folder, in which commands run.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(TempDir::with_prefix("tdcc-test-").unwrap())
    }

    /// One that holds these files.
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read_text(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// A command that runs in the folder, under a time limit.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("timeout");
        command.arg(TIME_LIMIT_SECONDS).arg(program).current_dir(&self.0).env("LC_ALL", "C");
        command
    }

    /// Runs a program. One in the folder is named as `./name`.
    pub fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(program).args(arguments))
    }

    /// Runs a shell command, in which `$TDCC` is the compiler and `$REPO` this repository.
    pub fn shell(&self, script: &str) -> Outcome {
        Outcome::of(
            self.command("sh").args(["-ec", script]).env("TDCC", TDCC).env("REPO", repo("")),
        )
    }

    /// Runs `tdcc`, with the IR verifier and the allocation checker on.
    pub fn tdcc(&self, arguments: &[&str]) -> Outcome {
        let end = arguments.iter().position(|&word| word == "--").unwrap_or(arguments.len());
        self.run(TDCC, &[&arguments[..end], &["--verify"], &arguments[end..]].concat())
    }

    /// Builds a program from these files and flags with `tdcc`, and runs it.
    #[track_caller]
    pub fn tdcc_and_run(&self, arguments: &[&str]) -> Outcome {
        self.tdcc(&[arguments, &["-o", "by-tdcc"]].concat()).success();
        self.run("./by-tdcc", &[])
    }

    /// The same with the system's compiler.
    #[track_caller]
    pub fn cc_and_run(&self, arguments: &[&str]) -> Outcome {
        self.run("cc", &[arguments, &["-w", "-o", "by-cc"]].concat()).success();
        self.run("./by-cc", &[])
    }

    /// Asserts that at each level the program prints and returns what it does when `cc` builds it.
    #[track_caller]
    pub fn assert_agrees_with_cc(&self, arguments: &[&str]) {
        let expected = self.cc_and_run(arguments);
        for level in LEVELS {
            let actual = self.tdcc_and_run(&[arguments, &[level]].concat());
            assert_eq!(
                (actual.status, &actual.stdout),
                (expected.status, &expected.stdout),
                "{arguments:?} {level}"
            );
        }
    }
}
