//! Writes outputs whole or not at all, and leaves no temporary file behind, even after Ctrl-C.

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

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

/// A temporary folder that goes away when dropped, or when a signal ends the process.
pub struct Scratch(TempDir);

impl Scratch {
    /// In the system's place for temporary files.
    pub fn new() -> Result<Scratch> {
        let parent = std::env::temp_dir();
        Scratch::inside(&parent)
            .context(format_args!("cannot make a temporary folder in {}", parent.display()))
    }

    fn inside(parent: &Path) -> std::io::Result<Scratch> {
        static WATCHER: Once = Once::new();
        WATCHER.call_once(watch_signals);
        let mut live = live();
        // The kind alone, since the library's message names the folder that it tried to make.
        let folder = TempDir::with_prefix_in(".tdcc-", parent).map_err(|error| error.kind())?;
        live.push(folder.path().to_owned());
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut live = live();
        let _ = fs::remove_dir_all(self.path());
        live.retain(|path| path != self.path());
    }
}

fn watch_signals() {
    // A signal that `nohup` or a shell has set to be ignored must stay so.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    let wanted = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ];
    let Ok(mut signals) =
        Signals::new(wanted.iter().filter(|&signal| ignored >> (signal - 1) & 1 == 0))
    else {
        return;
    };
    std::thread::spawn(move || {
        // SIGXFSZ is caught only so that the write fails, and is reported like a full disk.
        let is_for_program =
            |signal| matches!(signal, SIGINT | SIGQUIT) && PROGRAM_RUNS.load(Ordering::Relaxed);
        if let Some(signal) = signals.forever().find(|&it| it != SIGXFSZ && !is_for_program(it)) {
            let live = live();
            for folder in live.iter() {
                // A worker or a child may add a file at just this moment.
                let _ = (0..10).find(|_| fs::remove_dir_all(folder).is_ok());
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// Writes to standard output.
pub fn print(bytes: &[u8]) -> Result {
    let mut output = std::io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Error::ClosedPipe),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes a file, or standard output for `-`.
pub fn write(path: &Path, bytes: &[u8]) -> Result {
    if path == STANDARD_STREAM {
        return print(bytes);
    }
    produce(path, |draft| match fs::write(draft, bytes) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Error::ClosedPipe),
        result => result.context(format_args!("cannot write {}", path.display())),
    })
}

/// Has `make` create a file, which takes the name `path` only once it is complete.
pub fn produce(path: &Path, make: impl FnOnce(&Path) -> Result) -> Result {
    let failure = format!("cannot write {}", path.display());
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => fail!("{failure}: it is a folder"),
        // A device or a pipe must not be replaced, nor the file behind /dev/stdout.
        Ok(found) if !found.is_file() || is_descriptor(path) => return make(path),
        _ => {}
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).context(&failure)?;
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        fail!("{failure}: it names no file")
    };
    let scratch = Scratch::inside(folder).context(&failure)?;
    let draft = scratch.path().join(name);
    make(&draft)?;
    match fs::rename(draft, &path) {
        // A linker that was only asked for its version makes no file.
        Err(error) if error.kind() == ErrorKind::NotFound && scratch.path().exists() => Ok(()),
        result => result.context(&failure),
    }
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
