//! A program's inputs, the linked program, and what a run of it does.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use tdcc_backend::{Backend, Output};
use tdcc_ir::Module;
use wait4::Wait4;

use crate::{Context, Result};

/// Of a longer line of output, a message shows only this many bytes.
const SHOWN_BYTES: usize = 120;

/// One source of a program.
#[derive(Clone)]
pub enum Input<'m> {
    /// Its IR as the front end gives it, with the backend's settings.
    Module(Box<(Backend<'m>, Module)>),
    /// The object of an assembly file.
    Object(Vec<u8>),
}

/// Makes programs, with the libraries and flags of the command line.
pub trait Linker: Sync {
    /// There is one object for each [`Input`], in order. `counts` adds the runtime of `--count`.
    fn link(&self, objects: Vec<Output>, counts: bool) -> Result<Program>;
}

/// A linked program that has no name in the file system, so nothing is left to clean up.
pub struct Program {
    pub file: File,
    /// What it sees as its name.
    pub name: OsString,
}

impl Program {
    pub fn command(&self) -> Command {
        let mut command = Command::new(format!("/proc/self/fd/{}", self.file.as_raw_fd()));
        command.arg0(&self.name);
        command
    }
}

/// What each run gets as its standard input.
#[derive(Default)]
pub enum StandardInput {
    #[default]
    Empty,
    /// A file, from this offset on.
    File(File, u64),
    /// All that was read of our own so far. More is read as runs ask for it, since it may never end.
    Stream(Arc<Mutex<Vec<u8>>>),
}

impl StandardInput {
    /// Our own, unless that is a terminal.
    pub fn inherited() -> StandardInput {
        let own = io::stdin().as_fd().try_clone_to_owned().map(File::from);
        match own {
            Ok(mut file) if !file.is_terminal() => match file.stream_position() {
                Ok(start) => StandardInput::File(file, start),
                Err(_) => StandardInput::Stream(Arc::default()),
            },
            _ => StandardInput::Empty,
        }
    }

    fn open(&self) -> io::Result<Stdio> {
        Ok(match self {
            StandardInput::Empty => Stdio::null(),
            StandardInput::File(file, start) => {
                let mut file = file.try_clone()?;
                file.seek(SeekFrom::Start(*start))?;
                file.into()
            }
            StandardInput::Stream(_) => Stdio::piped(),
        })
    }
}

/// Writes the stream to a run from its start, until either of them ends.
fn replay(recorded: &Mutex<Vec<u8>>, mut to: ChildStdin) -> io::Result<()> {
    let (mut sent, mut buffer) = (0, vec![0; 1 << 16]);
    let recorded = || recorded.lock().expect("no thread panicked");
    loop {
        if sent == recorded().len() {
            // An earlier run's thread may still wait for input. Its lock keeps the order.
            let mut stream = io::stdin().lock();
            if sent == recorded().len() {
                let length = stream.read(&mut buffer)?;
                recorded().extend(&buffer[..length]);
            }
        }
        let length = (&recorded()[sent..]).read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        to.write_all(&buffer[..length])?;
        sent += length;
    }
}

/// How the builds of a program are run and compared.
#[derive(Default)]
pub struct Runner {
    pub input: StandardInput,
    /// Lines of output that hold one of these are not compared.
    pub ignored_lines: Vec<String>,
}

/// What must not depend on the build.
#[derive(PartialEq)]
pub struct Behaviour {
    pub status: ExitStatus,
    /// Standard output and standard error.
    output: Vec<u8>,
}

impl Runner {
    /// Also gives the CPU time in seconds, which other work on the machine disturbs far less than
    /// the time on the clock.
    pub fn run(&self, mut command: Command) -> Result<(Behaviour, f64)> {
        let run = || {
            let (mut reader, writer) = io::pipe()?;
            command.stdin(self.input.open()?).stdout(writer.try_clone()?).stderr(writer);
            let mut child = command.spawn()?;
            // It holds the pipe's other end.
            drop(command);
            if let (StandardInput::Stream(recorded), Some(to)) = (&self.input, child.stdin.take()) {
                let recorded = recorded.clone();
                std::thread::spawn(move || replay(&recorded, to));
            }
            let mut output = Vec::new();
            reader.read_to_end(&mut output)?;
            child.wait4().map(|end| (end, output))
        };
        let (end, mut output) = run().context("cannot run the program")?;
        if !self.ignored_lines.is_empty() {
            let compared = |line: &&[u8]| {
                !self.ignored_lines.iter().any(|text| String::from_utf8_lossy(line).contains(text))
            };
            output = lines(&output).filter(compared).flatten().copied().collect();
        }
        let seconds = (end.rusage.utime + end.rusage.stime).as_secs_f64();
        Ok((Behaviour { status: end.status, output }, seconds))
    }
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == b'\n')
}

fn quoted(line: &[u8]) -> String {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let more = if line.len() > SHOWN_BYTES { "…" } else { "" };
    format!("`{}{more}`", line[..line.len().min(SHOWN_BYTES)].escape_ascii())
}

impl Behaviour {
    /// The first thing that it does otherwise than `expected`, as a clause.
    pub fn difference(&self, expected: &Behaviour) -> String {
        let [own, other] = [self, expected].map(|it| lines(&it.output).map(Some).chain([None]));
        match own.zip(other).find(|(own, other)| own != other) {
            Some((own, other)) => {
                let [own, other] = [own, other].map(|line| line.map_or("nothing".into(), quoted));
                format!("it printed {own} instead of {other}")
            }
            None => format!("it ended with {} instead of {}", self.status, expected.status),
        }
    }

    /// How it ended, with its last words, which often name the cause.
    pub fn ending(&self) -> String {
        let last =
            lines(&self.output).last().map(|line| format!(" after it printed {}", quoted(line)));
        format!("{}{}", self.status, last.unwrap_or_default())
    }
}
