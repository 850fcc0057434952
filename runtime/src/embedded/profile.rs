//! Counts how often each site runs.
//!
//! The module appends a copy of its table to the profile and maps that copy, so counts reach the
//! file from every thread and forked child, however the process ends. After the copy comes as much
//! memory again, for the code that counts on the way from a patched site to its stub.

use core::ffi::{c_char, c_ulong};
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::patch::{write_jump, write_relative};
use super::sys::{self, Call, EXECUTE, PAGE, READ, WRITE};
use super::{code_range, sites, table};
use crate::PROFILE_VARIABLE;
use crate::table::Site;

/// The address of the mapped copy, or zero when nothing is counted.
static COPY: AtomicUsize = AtomicUsize::new(0);

/// Whether the counting code could be put within reach of the sites, and made executable.
static COUNTS_PATCHED_SITES: AtomicBool = AtomicBool::new(false);

/// `lock incq …(%rip)`
const INCREMENT: [u8; 4] = [0xf0, 0x48, 0xff, 0x05];

unsafe extern "C" {
    safe fn getauxval(kind: c_ulong) -> c_ulong;
}

/// Starts counting if the environment asks for it.
///
/// # Safety
/// `environment` must be null, or C strings followed by a null pointer.
pub unsafe fn start(environment: *const *const c_char) {
    const AT_SECURE: c_ulong = 23;
    // SAFETY: the caller's promise.
    let Some(path) = (unsafe { find_path(environment) }) else { return };
    // A set-user-ID program must not write where its caller says.
    if getauxval(AT_SECURE) != 0 {
        return;
    }
    let near = reserve_near_code();
    let Ok(copy) = near.or_else(|_| reserve(0)).and_then(|copy| map_copy(path, copy)) else {
        sys::fail("tdcc: cannot write to the file that TDCC_PROFILE names\n")
    };
    COPY.store(copy, Relaxed);
    COUNTS_PATCHED_SITES.store(near.is_ok() && write_counting_code(copy).is_ok(), Relaxed);
}

/// Where a patched site must jump. `None` if it has to trap to be counted.
pub fn entry(site: Site, stub: usize) -> Option<usize> {
    match COPY.load(Relaxed) {
        0 => Some(stub),
        copy => COUNTS_PATCHED_SITES.load(Relaxed).then(|| counting_code(copy, site)),
    }
}

/// Counts one run of the instruction at `address`.
pub fn count(address: usize) {
    let copy = COPY.load(Relaxed);
    // Assembly gives a site two records. The compiler's, with the longer text, names the function.
    if copy != 0
        && let Some(site) =
            sites().filter(|site| site.code() == Some(address)).max_by_key(|site| site.text().len())
    {
        // SAFETY: the copy stays mapped, and its counts are aligned and only changed atomically.
        unsafe { AtomicU64::from_ptr((copy + site.count_offset()) as _) }.fetch_add(1, Relaxed);
    }
}

/// `getenv` does not work yet when a program's first initialiser runs.
unsafe fn find_path(mut entry: *const *const c_char) -> Option<usize> {
    // SAFETY: the walk stops at the null pointer, and each comparison at the string's end.
    unsafe {
        while !entry.as_ref()?.is_null() {
            let mut name = PROFILE_VARIABLE.bytes().chain(*b"=").enumerate();
            if name.all(|(index, byte)| *(*entry).add(index) as u8 == byte) {
                return Some((*entry).addr() + PROFILE_VARIABLE.len() + 1);
            }
            entry = entry.add(1);
        }
    }
    None
}

fn copy_size() -> usize {
    table().len().next_multiple_of(PAGE)
}

fn counting_code(copy: usize, site: Site) -> usize {
    copy + copy_size() + site.count_offset()
}

fn reserve(hint: usize) -> Result<usize, i32> {
    const PRIVATE_ANONYMOUS: usize = 0x22;
    // SAFETY: without MAP_FIXED, a new mapping replaces nothing.
    unsafe { sys::call(Call::Map, [hint, 2 * copy_size(), READ | WRITE, PRIVATE_ANONYMOUS, !0]) }
}

/// Memory that 32-bit jumps reach from the code.
fn reserve_near_code() -> Result<usize, i32> {
    const STEP: usize = 1 << 26;
    let code = code_range().start;
    for hint in (1..16).flat_map(|n| [code.saturating_sub(n * STEP), code + n * STEP]) {
        let address = reserve(hint)?;
        if address.abs_diff(code) < 16 * STEP {
            return Ok(address);
        }
        // SAFETY: nothing refers to the mapping just made.
        unsafe { sys::call(Call::Unmap, [address, 2 * copy_size()])? };
    }
    Err(0)
}

fn map_copy(path: usize, copy: usize) -> Result<usize, i32> {
    const READ_WRITE_APPEND_CREATE: usize = 0o2102;
    const FROM_HERE: usize = 1;
    const SHARED_FIXED: usize = 0x11;
    let (table, size) = (table(), copy_size());
    // One write, so that other processes' tables cannot come between the table and its padding.
    let parts = [[table.as_ptr().addr(), table.len()], [copy, size - table.len()]];
    // SAFETY: `path` is a C string, `parts` is two `iovec`s, and the mapping replaces our own.
    unsafe {
        let file = sys::call(Call::Open, [path, READ_WRITE_APPEND_CREATE, 0o666])?;
        if sys::call(Call::WriteVector, [file, (&raw const parts) as usize, parts.len()])? != size {
            return Err(0);
        }
        let end = sys::call(Call::Seek, [file, 0, FROM_HERE])?;
        sys::call(Call::Map, [copy, size, READ | WRITE, SHARED_FIXED, file, end - size])?;
        sys::call(Call::Close, [file])?;
    }
    Ok(copy)
}

fn write_counting_code(copy: usize) -> Result<usize, i32> {
    for site in sites() {
        let (Some(stub), at) = (site.stub(), counting_code(copy, site)) else { continue };
        // SAFETY: the reserved memory is writable, and a record is longer than these 13 bytes.
        unsafe {
            write_relative(at, &INCREMENT, copy + site.count_offset());
            write_jump(at + INCREMENT.len() + 4, stub);
        }
    }
    // SAFETY: nothing writes there again.
    unsafe { sys::call(Call::Protect, [copy + copy_size(), copy_size(), READ | EXECUTE]) }
}
