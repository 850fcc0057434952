//! What custom instructions add to a link: the runtime before it, and a check after it.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use object::ReadCache;
use tdcc_backend::custom::{Catalog, Mode, Survey};
use tdcc_runtime::{ANCHOR, Product, WRAPPED};

use crate::error::{Context, Result, fail};
use crate::files::Scratch;
use crate::flags::{Flags, Item};
use crate::state;

fn link_flags(flags: &Flags) -> impl Iterator<Item = &str> {
    flags.items.iter().filter_map(|item| match item {
        Item::Flag(flag) => flag.to_str(),
        _ => None,
    })
}

/// Whether a flag of the link, or one that it passes to the linker, is this.
fn has_flag(flags: &Flags, wanted: &str) -> bool {
    link_flags(flags).flat_map(|flag| flag.split(',')).any(|word| word == wanted)
}

/// The last arguments of a link. The linker takes the runtime only if some object asks for it.
///
/// The archives' names do not end in `.a`. CMake would note such a file as one of the compiler's own
/// libraries, and give it to a later link of C++, when it is gone.
pub fn arguments(flags: &Flags, mut survey: Survey, scratch: &Scratch) -> Result<Vec<OsString>> {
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
        arguments.push(write("tdcc-counting", tdcc_runtime::counts::archive())?);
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
    // Whatever is wrong with a file, the linker will say.
    let files = inputs(flags, &["so", "a"]).filter(|path| path.is_file());
    files.filter_map(|path| std::fs::read(path).ok()).for_each(|bytes| survey.add_file(&bytes));
    let collects_strictly = has("-fuse-ld=lld") || has_flag(flags, "start-stop-gc");
    if survey.has_collectable_table && collects_strictly {
        arguments.push("-Wl,-z,nostart-stop-gc".into());
    }
    if let Some(object) = survey.object() {
        arguments.push(write("unlisted.o", &object)?);
    }
    if !has("-shared") && !is_static {
        let mut flag = OsString::from("--dynamic-list=");
        flag.push(write("states.list", state::export_list().as_bytes())?);
        arguments.extend(["-Xlinker".into(), flag]);
    }
    arguments.push(write("tdcc-runtime", tdcc_runtime::archive(product))?);
    if product == Product::StaticProgram {
        arguments.extend(WRAPPED.map(|function| format!("-Wl,--wrap={function}").into()));
    }
    Ok(arguments)
}

/// What is left to do after the linker has made `output`.
pub fn finish(flags: &Flags, output: &Path) -> Result {
    check_agreement(flags, output)?;
    if has_flag(flags, "-shared") {
        state::share(output, has_flag(flags, "-Bsymbolic"))?;
    }
    Ok(())
}

/// Fails if the parts of `output`, or the shared libraries it is linked with, disagree about an
/// instruction. Looking at the output sees just those members of archives that the linker took.
fn check_agreement(flags: &Flags, output: &Path) -> Result {
    let mut catalog = Catalog::default();
    let libraries = inputs(flags, &["so"]).filter(|path| path.to_string_lossy().contains(".so"));
    for path in std::iter::once(output.to_owned()).chain(libraries) {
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

/// The files that are named, and those with one of these endings that `-l` finds in a `-L` folder.
fn inputs<'a>(flags: &'a Flags, endings: &'a [&str]) -> impl Iterator<Item = PathBuf> + 'a {
    let values = |option| link_flags(flags).filter_map(move |flag| flag.strip_prefix(option));
    let found = values("-l").filter_map(move |name| {
        let in_folder = |folder| {
            endings.iter().map(move |it| Path::new(folder).join(format!("lib{name}.{it}")))
        };
        values("-L").flat_map(in_folder).find(|path| path.exists())
    });
    let named = flags.items.iter().filter_map(|item| match item {
        Item::File(path) => Some(path.clone()),
        _ => None,
    });
    named.chain(found)
}
