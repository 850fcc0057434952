//! The files in the folder that `TDCC_COUNTS` names. No two threads write the same one, so the
//! folder may be shared over a network.

use core::ffi::c_char;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{counters, units};
use crate::counts::{FOLDER_VARIABLE, Record};
use crate::environment::output_path;
use crate::sys::{self, Call, PAGE};

const MAX_PATH: usize = 4096;

/// A copy, since the program may change its environment and its working folder. Empty if unset.
static FOLDER: [AtomicU8; MAX_PATH] = [const { AtomicU8::new(0) }; MAX_PATH];

unsafe extern "C" {
    static __environ: *const *const c_char;
}

pub fn fail() -> ! {
    sys::fail("tdcc: cannot write to the folder that TDCC_COUNTS names\n")
}

pub fn is_wanted() -> bool {
    FOLDER[0].load(Relaxed) != 0
}

/// Makes the folder, and leaves this module's units in it, so that it needs the program no more.
pub fn start() {
    // SAFETY: the C library keeps the environment in that form.
    let Some(path) = (unsafe { output_path(__environ, FOLDER_VARIABLE) }) else { return };
    // SAFETY: the walk stops at the string's end.
    let path = (0..).map(|at| unsafe { *path.add(at) }).take_while(|&byte| byte != 0);
    let store = |at: usize, byte| {
        FOLDER[..MAX_PATH - 1].get(at).unwrap_or_else(|| fail()).store(byte, Relaxed)
    };
    let mut length = 0;
    if path.clone().next() != Some(b'/') {
        // SAFETY: the buffer has this size, and the kernel ends the name with a zero.
        length =
            check(unsafe { sys::call(Call::WorkingFolder, [FOLDER.as_ptr() as usize, MAX_PATH]) });
        store(length - 1, b'/');
    }
    for (at, byte) in (length..).zip(path) {
        store(at, byte);
    }
    // SAFETY: it is a C string. If this fails, the folder exists or the next step tells.
    _ = unsafe { sys::call(Call::MakeFolder, [FOLDER.as_ptr() as usize, 0o777]) };
    write_units();
}

fn write_units() {
    let mut section = counters();
    let ids = core::iter::from_fn(|| Record::take(&mut section)).map(|record| record.id);
    let name = file_name(ids.fold(0, u64::wrapping_add), *b"units\0\0");
    let (folder, name) = (open_folder(), name.as_ptr() as usize);
    // SAFETY: the names are C strings.
    unsafe {
        if sys::call(Call::AccessAt, [folder, name]).is_err() {
            // Another process may be writing the same text.
            let (file, draft) = create(folder, *b"draft\0\0");
            write(file, 0, units());
            sys::close(file);
            check(sys::call(Call::RenameAt, [folder, draft.as_ptr() as usize, folder, name]));
        }
    }
    sys::close(folder);
}

/// A new open file that holds the pages of the counter section, if counts are wanted.
pub fn create_counts() -> Option<usize> {
    is_wanted().then(|| {
        let folder = open_folder();
        let (file, _) = create(folder, *b"counts\0");
        sys::close(folder);
        write(file, counters().as_ptr().addr() % PAGE, counters());
        file
    })
}

fn check(result: Result<usize, i32>) -> usize {
    result.unwrap_or_else(|_| fail())
}

fn open_folder() -> usize {
    const PATH_ONLY_AND_CLOSE_ON_EXEC: usize = 0o12000000;
    // SAFETY: it is a C string.
    check(unsafe { sys::call(Call::Open, [FOLDER.as_ptr() as usize, PATH_ONLY_AND_CLOSE_ON_EXEC]) })
}

/// Opens a file under a random name.
fn create(folder: usize, extension: [u8; 7]) -> (usize, [u8; 24]) {
    const NEW_AND_CLOSE_ON_EXEC: usize = 0o2000302;
    let mut number = 0u64;
    // SAFETY: the number has 8 bytes, and the name is a C string.
    unsafe {
        check(sys::call(Call::Random, [(&raw mut number) as usize, 8]));
        let name = file_name(number, extension);
        let arguments = [folder, name.as_ptr() as usize, NEW_AND_CLOSE_ON_EXEC, 0o666];
        (check(sys::call(Call::OpenAt, arguments)), name)
    }
}

fn file_name(number: u64, extension: [u8; 7]) -> [u8; 24] {
    core::array::from_fn(|at| match at {
        ..16 => b"0123456789abcdef"[(number >> (60 - 4 * at) & 15) as usize],
        16 => b'.',
        _ => extension.get(at - 17).copied().unwrap_or(0),
    })
}

fn write(file: usize, mut offset: usize, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let arguments = [file, bytes.as_ptr() as usize, bytes.len(), offset];
        // SAFETY: the call only reads these bytes.
        let written = check(unsafe { sys::call(Call::WriteAt, arguments) });
        (offset, bytes) = (offset + written, bytes.get(written..).unwrap_or_default());
    }
}
