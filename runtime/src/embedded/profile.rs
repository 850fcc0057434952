//! Counts how often each site runs.
//!
//! The module appends a copy of its table to the profile and maps that copy, so counts reach the
//! file from every thread and forked child, however the process ends. After the copy comes as much
//! memory again, for the code that counts on the way from a patched site to its stub.

use core::ffi::c_char;
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::patch::{write_jump, write_relative};
use super::sys::{self, Call, EXECUTE, PAGE, PRIVATE_ANONYMOUS, READ, WRITE};
use super::{code_range, sites, table};
use crate::environment::output_path;
use crate::profile::{MARK, VARIABLE, is_profile, mark};
use crate::table::{Record, Site};

/// The address of the mapped copy, or zero when nothing is counted.
static COPY: AtomicUsize = AtomicUsize::new(0);

/// Whether the counting code could be put within reach of the sites, and made executable.
static COUNTS_PATCHED_SITES: AtomicBool = AtomicBool::new(false);

/// `lock incq …(%rip)`
const INCREMENT: [u8; 4] = [0xf0, 0x48, 0xff, 0x05];

/// Starts counting if the environment asks for it.
///
/// # Safety
/// `environment` must be null, or C strings followed by a null pointer.
pub unsafe fn start(environment: *const *const c_char) {
    // SAFETY: the caller's promise.
    let Some(path) = (unsafe { output_path(environment, VARIABLE) }) else { return };
    let near = reserve_near_code();
    let Ok(copy) = near.or_else(|_| reserve(0)).and_then(|copy| add_run(path.addr(), copy)) else {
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

/// Whether anything is counted.
pub fn is_on() -> bool {
    COPY.load(Relaxed) != 0
}

/// Adds one to the count of a site or an instruction.
pub fn count(record: Record) {
    if is_on() {
        let count = count_address(COPY.load(Relaxed), record);
        // SAFETY: the copy stays mapped, and its counts are aligned and only changed atomically.
        unsafe { AtomicU64::from_ptr(count as _) }.fetch_add(1, Relaxed);
    }
}

fn count_address(copy: usize, record: Record) -> usize {
    copy + MARK + record.range().start + Record::COUNT
}

fn copy_size() -> usize {
    (table().len() + 2 * MARK).next_multiple_of(PAGE)
}

fn counting_code(copy: usize, site: Site) -> usize {
    count_address(copy, site.record()) + copy_size()
}

fn reserve(hint: usize) -> Result<usize, i32> {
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

/// Appends a run to the profile, and maps it at `copy`.
fn add_run(path: usize, copy: usize) -> Result<usize, i32> {
    const READ_WRITE_APPEND_CREATE_CLOSE_ON_EXEC: usize = 0o2002102;
    const EXCLUSIVE: usize = 2;
    const UNLOCK: usize = 8;
    const SHARED_FIXED: usize = 0x11;
    // SAFETY: `path` is a C string, and the mapping replaces our own.
    unsafe {
        let file = sys::call(Call::Open, [path, READ_WRITE_APPEND_CREATE_CLOSE_ON_EXEC, 0o666])?;
        // Without locks, as on some network disks, only the repair of a short write is unsafe.
        _ = sys::call(Call::Lock, [file, EXCLUSIVE]);
        let start = prepare(file).and_then(|()| append(file, copy))?;
        // The mapping would keep the lock.
        _ = sys::call(Call::Lock, [file, UNLOCK]);
        sys::call(Call::Map, [copy, copy_size(), READ | WRITE, SHARED_FIXED, file, start])?;
        sys::call(Call::Close, [file])?;
    }
    Ok(copy)
}

/// Refuses a file that is no profile, and fills up the last page of one that was cut.
fn prepare(file: usize) -> Result<(), i32> {
    const KIND: usize = 0o170000;
    const REGULAR: usize = 0o100000;
    let (mut status, mut start) = ([0usize; 18], [0u8; 64]);
    // SAFETY: `status` has the size of `struct stat`, and the read stays within `start`.
    unsafe {
        sys::call(Call::Status, [file, (&raw mut status) as usize])?;
        let [_, _, _, mode, _, _, size, ..] = status;
        let read = match mode & KIND {
            REGULAR => Some(sys::call(Call::Read, [file, (&raw mut start) as usize, start.len()])?),
            _ => None,
        };
        if !read.and_then(|length| start.get(..length)).is_some_and(is_profile) {
            sys::fail(
                "tdcc: the file that TDCC_PROFILE names is no profile, so it stays as it is\n",
            )
        }
        if size % PAGE != 0 {
            // Too little of a mark would not be known as one when zeros follow it.
            let length = if size < MARK { 0 } else { size.next_multiple_of(PAGE) };
            sys::call(Call::Truncate, [file, length])?;
        }
    }
    Ok(())
}

/// Writes a whole run or nothing, and gives its offset. `zeros` is the address of enough of them.
fn append(file: usize, zeros: usize) -> Result<usize, i32> {
    const FROM_HERE: usize = 1;
    let (table, size) = (table(), copy_size());
    let mark = mark(size);
    let part = |bytes: &[u8]| [bytes.as_ptr() as usize, bytes.len()];
    let parts = [part(&mark), part(table), [zeros, size - table.len() - 2 * MARK], part(&mark)];
    // SAFETY: `parts` is an array of `iovec`s, and the calls touch no other memory.
    unsafe {
        // One write, so that no other process's run can come between the parts.
        let written =
            sys::call(Call::WriteVector, [file, (&raw const parts) as usize, parts.len()])?;
        let start = sys::call(Call::Seek, [file, 0, FROM_HERE])? - written;
        if written != size {
            return sys::call(Call::Truncate, [file, start]).and(Err(0));
        }
        Ok(start)
    }
}

fn write_counting_code(copy: usize) -> Result<usize, i32> {
    for site in sites() {
        let (Some(stub), at) = (site.stub(), counting_code(copy, site)) else { continue };
        // SAFETY: the reserved memory is writable, and a record is longer than these 13 bytes.
        unsafe {
            write_relative(at, &INCREMENT, count_address(copy, site.record()));
            write_jump(at + INCREMENT.len() + 4, stub);
        }
    }
    // SAFETY: nothing writes there again.
    unsafe { sys::call(Call::Protect, [copy + copy_size(), copy_size(), READ | EXECUTE]) }
}
