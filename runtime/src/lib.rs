//! What runs custom instructions on a processor that lacks them.
//!
//! The compiler uses this crate for the formats that it shares with running programs, [`Encoding`]
//! and [`table`], and for [`archive`], the compiled runtime. `build.rs` makes that from this same
//! source, with the module `embedded`.
//!
//! ```
//! use tdcc_runtime::{Encoding, Field};
//!
//! let mut encoding = Encoding::new(0, false, &[0xf0, 0xc0]);
//! encoding.fields[0] = Field::modrm_reg(1);
//! encoding.fields[1] = Field::modrm_rm(1);
//! let bytes: Vec<u8> = encoding.encode([1, 8, 0, 0, 0]).collect();
//! assert_eq!(bytes, [0x41, 0xf0, 0xc8]);
//! assert_eq!(encoding.decode(&bytes), Some(([1, 8, 0, 0, 0], 3)));
//! ```

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs)]

#[macro_use]
mod names;
#[cfg(any(embedded, clippy))]
#[allow(unsafe_code)]
mod embedded;
mod encoding;
pub mod table;

pub use encoding::{Encoding, Field, Operands};
pub use names::{ANCHOR, SECTION};

/// The variable that names the file to which a program adds its counts.
pub const PROFILE_VARIABLE: &str = "TDCC_PROFILE";

/// The compiled runtime, as a static archive for a shared library or for a program.
#[cfg(not(embedded))]
pub fn archive(shared_library: bool) -> &'static [u8] {
    if shared_library {
        include_bytes!(concat!(env!("OUT_DIR"), "/library.a"))
    } else {
        include_bytes!(concat!(env!("OUT_DIR"), "/program.a"))
    }
}
