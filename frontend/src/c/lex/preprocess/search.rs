//! Finds headers, and reads each from the disk at most once.

use std::{
    borrow::Cow,
    ffi::OsStr,
    fs::File,
    io::{self, ErrorKind, Read},
    os::unix::{
        ffi::OsStrExt,
        fs::{FileExt, MetadataExt},
    },
    path::{Path, PathBuf},
};

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Preprocessing, headers};
use crate::c::lex::{Name, places::MAX_TEXT_BYTES};

/// Below the sysroot.
const STANDARD_FOLDERS: [&str; 3] =
    ["usr/local/include", "usr/include/x86_64-linux-gnu", "usr/include"];
/// A pipe or a device may have no end.
const MAX_STREAM_BYTES: usize = 1 << 26;

/// A file that a unit has read, or with `-MG` has asked for in vain.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// As the search put it together.
    pub path: PathBuf,
    /// It lies in a system folder, or a header there included it.
    pub is_system: bool,
    /// How many includes deep it was first read, counted from 1.
    pub depth: usize,
}

/// A device and an inode.
type Identity = (u64, u64);

pub struct Header<'a> {
    pub path: &'a [u8],
    pub bytes: &'a [u8],
    /// The bytes after they have been normalised, once the file has been included.
    pub text: Option<&'a [u8]>,
    /// None for one of tdcc's own.
    pub identity: Option<Identity>,
    /// Including it has no effect while this macro is defined.
    pub guard: Option<Name>,
    pub is_listed: bool,
}

pub struct Folder<'a> {
    /// None stands for tdcc's own headers.
    pub path: Option<Cow<'a, Path>>,
    pub is_system: bool,
}

#[derive(Default)]
pub struct Search<'a> {
    pub folders: Vec<Folder<'a>>,
    /// The first folder for `<NAME>`.
    pub first_angled: usize,
    pub headers: Vec<Header<'a>>,
    by_path: FxHashMap<&'a [u8], Option<usize>>,
}

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn identity(path: &Path) -> Option<Identity> {
    path.metadata().ok().map(|it| (it.dev(), it.ino()))
}

impl<'a> Search<'a> {
    /// Lists the folders that exist, each once. A system folder keeps its place even if `-I` names it.
    pub fn new(settings: &'a Preprocessing) -> Search<'a> {
        let root = settings.sysroot.as_deref().unwrap_or(Path::new("/"));
        let given = |paths: &'a [PathBuf]| {
            paths.iter().map(move |path| match path.as_os_str().as_bytes() {
                [b'=', b'/', rest @ ..] => Some(Cow::Owned(root.join(as_path(rest)))),
                _ => Some(Cow::Borrowed(&**path)),
            })
        };
        let standard =
            [None].into_iter().chain(STANDARD_FOLDERS.map(|it| Some(root.join(it).into())));
        let standard = standard.filter(|_| !settings.no_standard_folders);
        let system =
            given(&settings.system_folders).chain(standard).chain(given(&settings.last_folders));

        let distinct = |paths: Vec<Option<Cow<'a, Path>>>, is_system, seen: &mut FxHashSet<_>| {
            let mut is_new = |path: &Path| identity(path).is_some_and(|it| seen.insert(it));
            let paths = paths.into_iter().filter(|path| path.as_deref().is_none_or(&mut is_new));
            paths.map(|path| Folder { path, is_system }).collect::<Vec<_>>()
        };
        let mut seen = FxHashSet::default();
        let system = distinct(system.collect(), true, &mut seen);
        let mut folders =
            distinct(given(&settings.quote_folders).collect(), false, &mut seen.clone());
        let first_angled = folders.len();
        folders.extend(distinct(given(&settings.folders).collect(), false, &mut seen));
        folders.extend(system);
        Search { folders, first_angled, ..Search::default() }
    }

    /// The index of the header of this name in one of [`Self::folders`].
    pub fn in_folder(
        &mut self,
        folder: usize,
        name: &[u8],
        arena: &'a Bump,
    ) -> io::Result<Option<usize>> {
        if let Some(folder) = &self.folders[folder].path {
            return self.on_disk(&folder.join(as_path(name)), arena);
        }
        let Some((path, bytes)) = headers::find(name) else { return Ok(None) };
        let known = self.by_path.get(path.as_bytes()).copied();
        let index = known.unwrap_or_else(|| self.add(path.as_bytes(), bytes.as_bytes(), None));
        self.by_path.insert(path.as_bytes(), index);
        Ok(index)
    }

    /// The index of the file with this path.
    pub fn on_disk(&mut self, path: &Path, arena: &'a Bump) -> io::Result<Option<usize>> {
        if let Some(&known) = self.by_path.get(path.as_os_str().as_bytes()) {
            return Ok(known);
        }
        let index = self.resource(path, None, arena)?;
        self.by_path.insert(arena.alloc_slice_copy(path.as_os_str().as_bytes()), index);
        Ok(index)
    }

    /// The index of a new header with the first bytes of a file, or with all of them.
    pub fn resource(
        &mut self,
        path: &Path,
        length: Option<usize>,
        arena: &'a Bump,
    ) -> io::Result<Option<usize>> {
        match read(path, length, arena) {
            Ok((bytes, identity)) => {
                let path = arena.alloc_slice_copy(path.as_os_str().as_bytes());
                Ok(self.add(path, bytes, Some(identity)))
            }
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
                    Ok(None)
                }
                _ => Err(io::Error::other(format!("cannot read {}: {error}", path.display()))),
            },
        }
    }

    fn add(
        &mut self,
        path: &'a [u8],
        bytes: &'a [u8],
        identity: Option<Identity>,
    ) -> Option<usize> {
        let index = Some(self.headers.len());
        self.headers.push(Header {
            path,
            bytes,
            text: None,
            identity,
            guard: None,
            is_listed: false,
        });
        index
    }
}

fn read<'a>(
    path: &Path,
    length: Option<usize>,
    arena: &'a Bump,
) -> io::Result<(&'a [u8], Identity)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let limit = if metadata.is_file() { MAX_TEXT_BYTES } else { MAX_STREAM_BYTES };
    let wanted = length.unwrap_or(usize::MAX).min(limit + 1) as u64;
    let (size, identity) = (metadata.len().min(wanted) as usize, (metadata.dev(), metadata.ino()));
    if size <= limit {
        // Only an ordinary file is as long as it says.
        let bytes = arena.alloc_slice_fill_copy(size, 0);
        if size > 0 && file.read_exact_at(bytes, 0).is_ok() {
            return Ok((bytes, identity));
        }
        let mut bytes = Vec::new();
        if file.take(wanted).read_to_end(&mut bytes)? <= limit {
            return Ok((arena.alloc_slice_copy(&bytes), identity));
        }
    }
    Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)))
}
