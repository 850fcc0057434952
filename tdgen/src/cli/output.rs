//! Writes output so that a file is either complete or as it was before.

use crate::Error;
use crate::error::{Result, bail};
use signal_hook::consts::{SIGXFSZ, TERM_SIGNALS};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

const BUFFER_BYTES: usize = 1 << 16;

pub fn refuse_to_overwrite<'a>(
    output: &Path,
    mut inputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<()> {
    let identity = |path: &Path| {
        fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
    };
    if identity(output).is_some_and(|output| inputs.any(|input| identity(input) == Some(output))) {
        bail!("the output `{}` is also an input", output.display());
    }
    Ok(())
}

/// Has `produce` write to `path`, or to standard output.
pub fn write(
    path: Option<&Path>,
    only_if_changed: bool,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let result = match path {
        // The standard handle would search all the output for line ends.
        None => io::stdout()
            .as_fd()
            .try_clone_to_owned()
            .and_then(|stdout| fill(&File::from(stdout), produce)),
        Some(path) if fs::metadata(path).is_ok_and(|file| !file.is_file()) => {
            File::create(path).and_then(|device| fill(&device, produce))
        }
        Some(path) => replace(
            &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
            only_if_changed,
            produce,
        ),
    };
    match result {
        // A reader such as `head` has all that it wants.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let name = path.map_or("the output".to_owned(), |path| format!("`{}`", path.display()));
            Err(Error::new(format!("cannot write {name}: {cause}")))
        }
        _ => Ok(()),
    }
}

fn fill(file: &File, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    produce(&mut out)?;
    out.flush()
}

fn replace(
    path: &Path,
    only_if_changed: bool,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // Ctrl-C waits until the temporary file is gone.
    let caught = Arc::new(AtomicUsize::new(0));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)?;
    }
    // At the limit of a file's size, the write then fails as on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let mode = fs::metadata(path).map_or(0o666, |old| old.mode());
    let create = |name: &Path| File::options().write(true).create_new(true).mode(mode).open(name);
    let temporary =
        tempfile::Builder::new().prefix(".tdgen").make_in(path.parent().unwrap_or(path), create)?;
    fill(temporary.as_file(), produce)?;
    if let signal @ 1.. = caught.load(Ordering::Relaxed) {
        drop(temporary);
        return signal_hook::low_level::emulate_default_handler(signal as i32);
    }
    if !(only_if_changed && have_same_bytes(temporary.path(), path).unwrap_or(false)) {
        temporary.persist(path)?;
    }
    Ok(())
}

fn have_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let open = |path| File::open(path).map(|file| BufReader::with_capacity(BUFFER_BYTES, file));
    let (mut a, mut b) = (open(a)?, open(b)?);
    loop {
        let (ours, theirs) = (a.fill_buf()?, b.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        a.consume(length);
        b.consume(length);
    }
}
