//! The limits past which input is refused. All are far above what LLVM's largest targets need.

/// Nesting of statements and of operators. Each `else if` and each `#` is a level.
pub const NESTING: usize = 10_000;
/// Nesting of lists, dags and types, which users of the library walk on their own stacks.
pub const DATA_NESTING: usize = 1000;
/// Evaluation steps in progress at once. A level of a recursive class takes about ten.
pub const RECURSION: u32 = 80_000;
/// Enough for `RECURSION` in an unoptimised build. Only the pages in use are ever touched.
const STACK_BYTES: usize = 192 << 20;
/// Files being included at once.
pub const INCLUDE_DEPTH: usize = 200;
/// Include directives in all.
pub const INCLUDES: usize = 100_000;
/// Bytes of source text in all.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Elements in one list or range.
pub const LIST_LENGTH: usize = 1 << 20;
/// The `n` of `bits<n>`.
pub const BITS_WIDTH: usize = 1 << 16;
/// Superclasses of one record, direct or not.
pub const SUPERCLASSES: usize = 10_000;
/// Bytes in one string.
pub const STRING_BYTES: usize = 16 << 20;
/// Parts of one value, counting a shared part each time that it would be printed.
pub const VALUE_PARTS: u32 = 1 << 26;
/// Iterations of one nest of loops.
pub const ITERATIONS: usize = 1 << 24;
/// Records in all, and records in one multiclass.
pub const RECORDS: usize = 1 << 21;
/// Bytes of strings, values and fields in all.
pub const STORED_BYTES: usize = 1 << 30;
/// Evaluation in all, in units of about a nanosecond. It ends what would take hours in little memory.
pub const WORK: u64 = 1 << 33;

/// Runs `work` on a stack that has room for the limits above.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
