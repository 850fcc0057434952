//! The words that the printer and the parser of the text form share.

use super::{AsmDialect, Inlining, Linkage, StackProtector, SymbolKind, Visibility};

/// The number after `tir` on a file's first line.
pub const VERSION: u32 = 2;

/// The words for an enum's values. The default value has none.
pub type Table<T> = &'static [(&'static str, T)];

pub const KINDS: Table<SymbolKind> = &[
    ("function", SymbolKind::Function),
    ("data", SymbolKind::Data),
    ("thread_data", SymbolKind::ThreadLocal),
];

pub const LINKAGES: Table<Linkage> = &[
    ("local", Linkage::Local),
    ("weak", Linkage::Weak),
    ("common", Linkage::Common),
    ("inline_only", Linkage::InlineOnly),
];

pub const VISIBILITIES: Table<Visibility> =
    &[("hidden", Visibility::Hidden), ("protected", Visibility::Protected)];

pub const INLININGS: Table<Inlining> = &[
    ("inline", Inlining::Hint),
    ("always_inline", Inlining::Always),
    ("noinline", Inlining::Never),
];

pub const PROTECTORS: Table<StackProtector> = &[
    ("no_stack_protector", StackProtector::Never),
    ("stack_protector", StackProtector::Buffers),
    ("stack_protector_strong", StackProtector::Strong),
    ("stack_protector_all", StackProtector::Always),
];

pub const DIALECTS: Table<AsmDialect> = &[("att", AsmDialect::Att), ("intel", AsmDialect::Intel)];

pub fn name<T: PartialEq>(table: Table<T>, value: T) -> &'static str {
    table.iter().find(|entry| entry.1 == value).map_or("", |entry| entry.0)
}

pub fn lookup<T: Copy>(table: Table<T>, word: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

/// Whether a name without quotes may hold this byte.
pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}
