//! Reads the variables that say where counts go.
//!
//! `getenv` does not work yet in a first initialiser, and it might be the program's own.

use core::ffi::{c_char, c_ulong};

unsafe extern "C" {
    safe fn getauxval(kind: c_ulong) -> c_ulong;
}

/// The C string that a variable holds, unless it is empty, or the program is set-user-ID and so
/// must not write where its caller says.
///
/// # Safety
/// `entry` must be null, or C strings followed by a null pointer.
pub unsafe fn output_path(mut entry: *const *const c_char, variable: &str) -> Option<*const u8> {
    const AT_SECURE: c_ulong = 23;
    // SAFETY: the walk stops at the null pointer, and each comparison at the string's end.
    unsafe {
        while !entry.as_ref()?.is_null() {
            let (text, mut name) =
                (entry.read().cast::<u8>(), variable.bytes().chain(*b"=").enumerate());
            if name.all(|(index, byte)| *text.add(index) == byte) {
                let value = text.add(variable.len() + 1);
                return (*value != 0 && getauxval(AT_SECURE) == 0).then_some(value);
            }
            entry = entry.add(1);
        }
    }
    None
}
