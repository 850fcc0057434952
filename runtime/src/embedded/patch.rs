//! Points each site at its stub, or puts the native code in its place where that fits.
//!
//! At load, nothing of the module runs yet. Later, a site is patched only while a debugger's
//! breakpoint covers its first byte, so no thread can run into half a patch.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::sys::{self, Call, EXECUTE, PAGE, READ, WRITE};
use super::{code_at, profile, sites, table};
use crate::table::{JUMP_SIZE, Site, harmless_ending, records, room_to_patch};

const JUMP: u8 = 0xe9;
pub const BREAKPOINT: u8 = 0xcc;
/// `endbr64`, which must stay where an indirect call arrives.
const BRANCH_TARGET: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];

/// Patches what can be patched, and tells whether no site is left to trap.
pub fn patch_sites() -> bool {
    let eager = || sites().filter(|site| site.is_eager());
    let entries = native_copies().map(|(entry, _)| entry..entry + JUMP_SIZE);
    let places = eager().filter_map(|site| Some(Patch::new(site)?.place)).chain(entries);
    let span = places.reduce(|all, it| all.start.min(it.start)..all.end.max(it.end));
    let mut all_patched = eager().next().is_none();
    if let Some(span) = span {
        // SAFETY: the span is writable now, and no thread runs it yet.
        while_writable(span, || unsafe {
            all_patched = true;
            for site in eager() {
                all_patched &= Patch::new(site).map(|patch| patch.write()).is_some();
            }
            // A copy passes by all that counts, and all breakpoints on the sites.
            let has_copies = native_copies().next().is_some();
            if all_patched && has_copies && !profile::is_on() && !is_traced() {
                native_copies().for_each(|(entry, copy)| write_jump(entry, copy));
            }
        });
    }
    // Assembly gives each use a record without a stub, which a patch makes untrue.
    all_patched && !sites().any(|site| !site.is_eager() && is_intact(site))
}

/// Patches a site that has a breakpoint on it, if that is possible.
pub fn patch_for_debugger(site: Site<'static>) -> bool {
    static BUSY: AtomicBool = AtomicBool::new(false);
    let Some(patch) = Patch::new(site) else {
        // Another thread that had trapped here too may have been first.
        return site.stub().is_some() && is_patched_for_debugger(site);
    };
    if BUSY.swap(true, SeqCst) {
        // The instruction traps again, and by then the other thread is done.
        return true;
    }
    // SAFETY: the site is writable now, and a thread that reaches it stops at the breakpoint.
    let done = while_writable(patch.place.clone(), || unsafe { patch.write() });
    BUSY.store(false, SeqCst);
    done
}

fn is_patched_for_debugger(site: Site) -> bool {
    let ending = site.expected().first().and_then(|&first| harmless_ending(first));
    let rest = site.code().and_then(|code| code_at(code).get(1..));
    rest.zip(ending).and_then(|(rest, ending)| rest.strip_prefix(ending)?.first()) == Some(&JUMP)
}

/// Where each function that has a native copy can take a jump, and that copy.
fn native_copies() -> impl Iterator<Item = (usize, usize)> {
    let pairs = records(table()).filter_map(|record| record.native_copy()?.addresses());
    pairs.map(|(function, copy)| match code_at(function).starts_with(&BRANCH_TARGET) {
        true => (function + BRANCH_TARGET.len(), copy),
        false => (function, copy),
    })
}

/// Whether a debugger has started the process.
fn is_traced() -> bool {
    const FIELD: &[u8] = b"\nTracerPid:\t";
    let mut status = [0u8; 512];
    // SAFETY: the path is a C string, and the read stays within `status`.
    unsafe {
        let path = c"/proc/self/status".as_ptr() as usize;
        if let Ok(file) = sys::call(Call::Open, [path, sys::READ_ONLY_CLOSE_ON_EXEC]) {
            _ = sys::call(Call::Read, [file, (&raw mut status) as usize, status.len()]);
            sys::close(file);
        }
    }
    let mut windows = status.windows(FIELD.len() + 1);
    windows.any(|window| matches!(window.strip_prefix(FIELD), Some([b'1'..=b'9'])))
}

/// Runs `write` and gives true, if the system lets this code be written.
fn while_writable(code: Range<usize>, write: impl FnOnce()) -> bool {
    let start = code.start / PAGE * PAGE;
    // SAFETY: the pages stay readable and executable, as they must: this code may be on them.
    let protect = |extra: usize| unsafe {
        sys::call(Call::Protect, [start, code.end - start, READ | EXECUTE | extra])
    };
    let is_writable = protect(WRITE).is_ok();
    if is_writable {
        write();
        _ = protect(0);
    }
    is_writable
}

/// Whether a site holds the bytes that its record is about, perhaps under a breakpoint. Edited
/// assembly may not.
fn is_intact(site: Site) -> bool {
    match (site.code().map(code_at), site.expected()) {
        (Some([BREAKPOINT, found @ ..]), [_, expected @ ..]) | (Some(found), expected) => {
            found.starts_with(expected)
        }
        (None, _) => false,
    }
}

/// What a site becomes.
struct Patch {
    place: Range<usize>,
    /// These bytes, and then a jump to `target` if there is one.
    bytes: &'static [u8],
    target: Option<usize>,
}

impl Patch {
    fn new(site: Site<'static>) -> Option<Patch> {
        let (code, stub, room) = (site.code()?, site.stub()?, site.room()?);
        let target = profile::entry(site, stub).filter(|_| is_intact(site))?;
        if code_at(code).first() == Some(&BREAKPOINT) {
            let first = site.expected().first().filter(|&&first| room_to_patch(first) <= room)?;
            let bytes = harmless_ending(*first)?;
            return Some(Patch { place: code + 1..code + room, bytes, target: Some(target) });
        }
        let bytes = if target == stub { site.replacement() } else { &[] };
        Some(Patch { place: code..code + room, bytes, target: bytes.is_empty().then_some(target) })
    }

    /// # Safety
    /// Its place must be writable, and not running.
    unsafe fn write(&self) {
        // SAFETY: the caller's promise. The compiler made the site long enough.
        unsafe {
            (self.place.start as *mut u8)
                .copy_from_nonoverlapping(self.bytes.as_ptr(), self.bytes.len());
            if let Some(target) = self.target {
                write_jump(self.place.start + self.bytes.len(), target);
            }
        }
    }
}

/// # Safety
/// The [`JUMP_SIZE`] bytes at `at` must be writable, and not running.
pub unsafe fn write_jump(at: usize, target: usize) {
    // SAFETY: the caller's promise.
    unsafe { write_relative(at, &[JUMP], target) }
}

/// Writes an instruction that ends in the distance to `target`.
///
/// # Safety
/// Its bytes at `at` must be writable, and not running.
pub unsafe fn write_relative<const N: usize>(at: usize, opcode: &[u8; N], target: usize) {
    let distance = target.wrapping_sub(at + N + 4) as i32;
    // SAFETY: the caller's promise.
    unsafe {
        (at as *mut [u8; N]).write(*opcode);
        ((at + N) as *mut i32).write_unaligned(distance);
    }
}
