//! What custom instructions add to a link: the runtime before it, and a check after it.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use object::ReadCache;
use tdcc_backend::custom::{Catalog, Mode};
use tdcc_runtime::{ANCHOR, Product, WRAPPED};

use crate::error::{Context, Result, fail};
use crate::files::Scratch;
use crate::flags::{Flags, Item};

fn link_flags(flags: &Flags) -> impl Iterator<Item = &str> {
    flags.items.iter().filter_map(|item| match item {
        Item::Flag(flag) => flag.to_str(),
        _ => None,
    })
}

/// The last arguments of a link. The linker takes the runtime only if some object asks for it.
pub fn arguments(flags: &Flags, scratch: &Scratch) -> Result<Vec<OsString>> {
    let has = |wanted: &str| link_flags(flags).any(|flag| flag == wanted);
    let write = |name: &str, contents: &[u8]| -> Result<OsString> {
        let path = scratch.path().join(name);
        std::fs::write(&path, contents).context(format_args!("cannot write {}", path.display()))?;
        Ok(path.into())
    };
    if has("-r") {
        return Ok(Vec::new());
    }
    let mut arguments = Vec::new();
    if flags.own.count {
        arguments.push(write("libtdcc-count.a", tdcc_runtime::counts::archive())?);
        // Its signal handler must outlast a `dlclose`.
        arguments.extend(has("-shared").then(|| "-Wl,-z,nodelete".into()));
    }
    if flags.own.custom == Mode::Bare {
        // A linker script stands in, for objects that were compiled for another mode.
        let script = format!("PROVIDE_HIDDEN({ANCHOR} = _end);\n");
        arguments.push(write("bare.ld", script.as_bytes())?);
        return Ok(arguments);
    }
    let is_static = has("-static") || has("--static") || has("-static-pie");
    let has_libc = !(has("-nostdlib") || has("-nodefaultlibs") || has("-nolibc")) || has("-lc");
    let product = match (has("-shared"), is_static && has_libc) {
        (true, _) => Product::Library,
        (false, true) => Product::StaticProgram,
        (false, false) => Product::Program,
    };
    arguments.push(write("libtdcc.a", tdcc_runtime::archive(product))?);
    if product == Product::StaticProgram {
        arguments.extend(WRAPPED.map(|function| format!("-Wl,--wrap={function}").into()));
    }
    Ok(arguments)
}

/// Fails if the parts of `output`, or the shared libraries it is linked with, disagree about an
/// instruction. Looking at the output sees just those members of archives that the linker took.
pub fn check_agreement(flags: &Flags, output: &Path) -> Result {
    let mut catalog = Catalog::default();
    for path in std::iter::once(output.to_owned()).chain(shared_libraries(flags)) {
        // Whatever the linker needed, it has opened already.
        if let Ok(file) = File::open(&path) {
            catalog.add_file(&ReadCache::new(file)).context("cannot link an input")?;
        }
    }
    match catalog.disagreement() {
        Some(fault) => fail!("{fault}\ncompile all of them with the same --isa files"),
        None => Ok(()),
    }
}

/// Those that are named, or that `-l` finds in a folder that `-L` names.
fn shared_libraries(flags: &Flags) -> impl Iterator<Item = PathBuf> {
    let values = |option| link_flags(flags).filter_map(move |flag| flag.strip_prefix(option));
    let found = values("-l").filter_map(move |name| {
        let file = format!("lib{name}.so");
        values("-L").map(|folder| Path::new(folder).join(&file)).find(|path| path.exists())
    });
    let named = flags.items.iter().filter_map(|item| match item {
        Item::File(path) if path.to_string_lossy().contains(".so") => Some(path.clone()),
        _ => None,
    });
    named.chain(found)
}
