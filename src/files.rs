//! Writes outputs whole or not at all, and leaves no temporary file behind, even after Ctrl-C.

use std::fmt::Display;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use crate::error::{Context, Error, Result, fail};

/// The name that means standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// Every [`Scratch`] that exists.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Set while tdcc waits for the user's program, which then decides what Ctrl-C does.
pub static PROGRAM_RUNS: AtomicBool = AtomicBool::new(false);

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary folder or file that goes away when dropped, or when a signal ends the process.
pub struct Scratch(PathBuf);

impl Scratch {
    /// A folder in the system's place for temporary files.
    pub fn new() -> Result<Scratch> {
        let parent = std::env::temp_dir();
        let failure = format!("cannot make a temporary folder in {}", parent.display());
        Scratch::inside(&parent, |path| DirBuilder::new().mode(0o700).create(path))
            .context(failure)
            .map(|made| made.0)
    }

    /// Has `create` make something under a new name in `parent`.
    fn inside<T>(
        parent: &Path,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(Scratch, T)> {
        let mut live = live();
        let (made, path) =
            tempfile::Builder::new().prefix(".tdcc-").make_in(parent, create)?.keep()?;
        live.push(path.clone());
        Ok((Scratch(path), made))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut live = live();
        remove(self.path());
        live.retain(|path| path != self.path());
    }
}

fn remove(path: &Path) {
    // A worker or a child may add a file to a folder at just this moment.
    let _ = (0..10).find(|_| {
        fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).is_ok() || !path.exists()
    });
}

/// Calls `start`, which sets other threads to work, and waits for a signal that ends the process.
pub fn clean_up_at_signals(start: impl FnOnce()) -> Result {
    // A signal that `nohup` or a shell has set to be ignored must stay so.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    let wanted = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ];
    let caught = wanted.iter().filter(|&signal| ignored >> (signal - 1) & 1 == 0);
    let mut signals = Signals::new(caught).context("cannot catch signals")?;
    start();
    // SIGXFSZ is caught only so that the write fails, and is reported like a full disk.
    let is_for_program =
        |signal| matches!(signal, SIGINT | SIGQUIT) && PROGRAM_RUNS.load(Ordering::Relaxed);
    let signal = signals.forever().find(|&it| it != SIGXFSZ && !is_for_program(it));
    let live = live();
    live.iter().for_each(|path| remove(path));
    let signal = signal.expect("nothing closes the signals' pipe");
    signal_hook::low_level::emulate_default_handler(signal).context("cannot obey a signal")
}

/// The outcome of writing to the thing of this name.
fn written<T>(result: io::Result<T>, name: impl Display) -> Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Error::ClosedPipe),
        result => result.context(format_args!("cannot write {name}")),
    }
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result {
    let mut output = io::stdout().lock();
    written(output.write_all(bytes).and_then(|()| output.flush()), "to standard output")
}

/// Writes a file, which takes the name `path` only once it is complete, or standard output for `-`.
pub fn write(path: &Path, bytes: &[u8]) -> Result {
    if path == STANDARD_STREAM {
        return print(bytes);
    }
    let replace = |target: PathBuf| {
        let (draft, mut file) = Scratch::inside(folder_of(&target), |path| File::create_new(path))?;
        file.write_all(bytes)?;
        fs::rename(draft.path(), target)
    };
    written(replaceable(path)?.map_or_else(|| fs::write(path, bytes), replace), path.display())
}

/// Has another program make a file, which takes the name `path` only once it is complete.
pub fn produce(path: &Path, make: impl FnOnce(&Path) -> Result) -> Result {
    let Some(target) = replaceable(path)? else { return make(path) };
    // In a folder, since a program that outlives us cannot make its file once that is gone.
    let (scratch, ()) =
        written(Scratch::inside(folder_of(&target), |path| fs::create_dir(path)), path.display())?;
    let draft = scratch.path().join(target.file_name().unwrap_or("output".as_ref()));
    make(&draft)?;
    // A linker that was only asked for its version makes no file.
    if draft.exists() { written(fs::rename(draft, target), path.display()) } else { Ok(()) }
}

/// The full name that a finished output is renamed to. A device or a pipe has none, nor has the
/// file behind /dev/stdout: they are written in place.
fn replaceable(path: &Path) -> Result<Option<PathBuf>> {
    let target = match fs::metadata(path) {
        Ok(found) if found.is_dir() => fail!("cannot write {}: it is a folder", path.display()),
        Ok(found) if !found.is_file() || is_descriptor(path) => return Ok(None),
        Ok(_) => fs::canonicalize(path),
        Err(_) => std::path::absolute(path),
    };
    written(target.map(Some), path.display())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
}

/// Fails if one of `outputs` is one of `inputs`, under any name.
pub fn protect_inputs<'a>(
    inputs: impl Iterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Result {
    let identity = |path: &Path| {
        let found = fs::metadata(path).ok().filter(|it| it.is_file() && path != STANDARD_STREAM)?;
        Some((found.dev(), found.ino()))
    };
    let inputs: std::collections::HashSet<_> = inputs.filter_map(identity).collect();
    match outputs.into_iter().find(|path| identity(path).is_some_and(|id| inputs.contains(&id))) {
        Some(path) => fail!("{} is an input, so it cannot be the output too", path.display()),
        None => Ok(()),
    }
}
