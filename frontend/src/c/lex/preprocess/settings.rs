//! The flags that the preprocessor reads.

use std::{ffi::OsString, path::PathBuf};

/// One `-D` or `-U`.
#[derive(Clone, Debug)]
pub enum MacroFlag {
    /// `NAME` or `NAME=VALUE`.
    Define(OsString),
    /// The name to forget.
    Undefine(OsString),
}

/// Where headers are, and what is defined at the start.
#[derive(Clone, Debug, Default)]
pub struct Preprocessing {
    /// What other flags imply, such as `__PIC__`. They come before `macros`.
    pub implied_macros: Vec<MacroFlag>,
    /// The user's, in order.
    pub macros: Vec<MacroFlag>,
    /// `-undef`: only the standard's own macros are predefined.
    pub only_standard_macros: bool,
    /// `-ffreestanding`.
    pub freestanding: bool,
    /// `-imacros`.
    pub macro_files: Vec<PathBuf>,
    /// `-include`.
    pub first_files: Vec<PathBuf>,
    /// `-iquote`.
    pub quote_folders: Vec<PathBuf>,
    /// `-I`.
    pub folders: Vec<PathBuf>,
    /// `-isystem`.
    pub system_folders: Vec<PathBuf>,
    /// `-idirafter`.
    pub last_folders: Vec<PathBuf>,
    /// `--embed-dir`.
    pub embed_folders: Vec<PathBuf>,
    /// `-nostdinc`.
    pub no_standard_folders: bool,
    /// `--sysroot`.
    pub sysroot: Option<PathBuf>,
    /// `-MG`: a header that does not exist is a dependency, and no error.
    pub lists_missing_headers: bool,
    /// `-trigraphs`, which a standard without `gnu` before C23 implies.
    pub trigraphs: bool,
    /// `-fdollars-in-identifiers`, which is the default but in assembly.
    pub dollars: Option<bool>,
    /// `-fmax-include-depth=`.
    pub max_include_depth: Option<usize>,
    /// `-fmacro-prefix-map=OLD=NEW`, for `__FILE__`.
    pub prefix_maps: Vec<(String, String)>,
    /// `SOURCE_DATE_EPOCH`: the seconds since 1970 that `__DATE__` and `__TIME__` show.
    pub time: Option<u64>,
}
