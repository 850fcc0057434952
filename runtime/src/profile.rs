//! The file that programs add their counts to.
//!
//! It is a series of runs, one for each time that a module was loaded. A run is a whole number of
//! pages, so that it can be mapped: a mark, a copy of the module's table, zeros, and the same mark
//! again. The second mark shows that the run is whole. tdcc 0.1.0 wrote runs without marks.

use crate::table;

/// The variable that names the file.
pub const VARIABLE: &str = "TDCC_PROFILE";

/// Runs start at multiples of this.
pub const PAGE: usize = 4096;

/// The size of a mark.
pub const MARK: usize = 24;

/// It starts as a record of a table does, so that a reader of tables passes over it.
const SIGNATURE: [u8; 16] = *b"\x01\0\x07\0\x18\0\0\0tdcc run";

/// The mark at each end of a run of this size.
pub fn mark(size: usize) -> [u8; MARK] {
    let size = (size as u64).to_le_bytes();
    let mut bytes = SIGNATURE.into_iter().chain(size);
    core::array::from_fn(|_| bytes.next().unwrap_or(0))
}

/// The size of the run whose mark starts these bytes.
pub fn marked_size(bytes: &[u8]) -> Option<usize> {
    Some(u64::from_le_bytes(*bytes.strip_prefix(&SIGNATURE)?.first_chunk()?) as usize)
}

/// Whether a file is a profile, whole or cut. Its first 64 bytes are enough to tell.
pub fn is_profile(start: &[u8]) -> bool {
    start.iter().zip(SIGNATURE).all(|(&found, expected)| found == expected)
        || table::starts_short_table(start)
}
