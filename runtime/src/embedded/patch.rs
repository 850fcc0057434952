//! Points each site at its stub. This runs before any of the module's code does.

use super::sys::{self, Call, EXECUTE, PAGE, READ, WRITE};
use super::{code_at, profile, sites};
use crate::table::{PATCH_SIZE, Site};

const JUMP: u8 = 0xe9;

/// Patches what can be patched, and tells whether that was every site.
pub fn patch_sites() -> bool {
    let addresses = sites().filter_map(patchable).map(|(code, _)| code);
    if let (Some(first), Some(last)) = (addresses.clone().min(), addresses.max()) {
        let start = first / PAGE * PAGE;
        // SAFETY: the pages stay readable and executable, as they must: this code may be on them.
        let protect = |extra: usize| unsafe {
            sys::call(Call::Protect, [start, last + PATCH_SIZE - start, READ | EXECUTE | extra])
        };
        if protect(WRITE).is_ok() {
            for site in sites() {
                if let Some((code, stub)) = patchable(site)
                    && let Some(target) = profile::entry(site, stub)
                {
                    // SAFETY: the site is writable now, long enough, and no thread runs it yet.
                    unsafe { write_jump(code, target) };
                }
            }
            _ = protect(0);
        }
    }
    sites().filter_map(Site::code).all(|code| code_at(code).first() == Some(&JUMP))
}

/// The addresses of a site and its stub, unless the bytes are no longer those that the stub is
/// for. Someone may have edited the assembly, or set a breakpoint there.
fn patchable(site: Site) -> Option<(usize, usize)> {
    let (code, stub, expected) = (site.code()?, site.stub()?, site.expected());
    code_at(code).iter().take(expected.len()).eq(expected).then_some((code, stub))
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
