//! Points each site at its stub, or puts the native code in its place where that fits.
//! This runs before any of the module's code does.

use super::sys::{self, Call, EXECUTE, PAGE, READ, WRITE};
use super::{code_at, profile, sites};
use crate::table::{PATCH_SIZE, Site};

const JUMP: u8 = 0xe9;
const BREAKPOINT: u8 = 0xcc;

/// Patches what can be patched, and tells whether that was every site.
pub fn patch_sites() -> bool {
    let places = sites().filter_map(|site| Some((patchable(site)?.0, site.expected().len())));
    if let (Some((first, _)), Some((last, length))) = (places.clone().min(), places.max()) {
        let (start, end) = (first / PAGE * PAGE, last + length.max(PATCH_SIZE));
        // SAFETY: the pages stay readable and executable, as they must: this code may be on them.
        let protect = |extra: usize| unsafe {
            sys::call(Call::Protect, [start, end - start, READ | EXECUTE | extra])
        };
        if protect(WRITE).is_ok() {
            // SAFETY: the sites are writable now, and no thread runs them yet.
            sites().for_each(|site| unsafe { patch(site) });
            _ = protect(0);
        }
    }
    // A debugger will put back the byte that its breakpoint hides.
    let has_breakpoint =
        |site: Site| site.code().is_some_and(|it| code_at(it).first() == Some(&BREAKPOINT));
    !sites().any(|site| is_intact(site) || has_breakpoint(site))
}

/// Whether a site holds the bytes that its record is about. Edited assembly may not.
fn is_intact(site: Site) -> bool {
    let expected = site.expected();
    site.code().is_some_and(|code| code_at(code).iter().take(expected.len()).eq(expected))
}

/// The addresses of a site and its stub.
fn patchable(site: Site) -> Option<(usize, usize)> {
    site.code().zip(site.stub()).filter(|_| is_intact(site))
}

/// # Safety
/// If the site is [`patchable`], it must be writable, and not running.
unsafe fn patch(site: Site) {
    let Some((code, stub)) = patchable(site) else { return };
    let Some(target) = profile::entry(site, stub) else { return };
    // SAFETY: the caller's promise. The compiler made the site long enough for either.
    unsafe {
        if target != stub || site.replacement().is_empty() {
            return write_jump(code, target);
        }
        for (offset, &byte) in site.replacement().iter().enumerate() {
            // Volatile, or this would call a `memcpy`, which may be the program's and unpatched.
            ((code + offset) as *mut u8).write_volatile(byte);
        }
    }
}

/// # Safety
/// The [`PATCH_SIZE`] bytes at `at` must be writable, and not running.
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
