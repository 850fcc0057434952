//! The names by which objects, the linker and the runtime find each other.

// Macros, because assembly templates take literals alone.
macro_rules! section {
    () => {
        "tdcc_custom"
    };
}

macro_rules! anchor {
    () => {
        "__tdcc_runtime_v1"
    };
}

/// The section that holds the table.
pub const SECTION: &str = section!();

/// The symbol that an object refers to, to make the linker take the runtime from its archive.
pub const ANCHOR: &str = anchor!();

/// The functions of the C library that the runtime stands in front of, and then calls.
pub const WRAPPED: [&str; 8] = [
    "timer_create",
    "ppoll",
    "__ppoll_chk",
    "pselect",
    "epoll_pwait",
    "pthread_attr_setsigmask_np",
    "setcontext",
    "swapcontext",
];

// The names of `--count`.
macro_rules! counted {
    (counters) => {
        "tdcc_counters"
    };
    (units) => {
        "tdcc_units"
    };
    (code) => {
        "tdcc_counted"
    };
    (flag) => {
        "__tdcc_is_counting"
    };
    (start) => {
        "__tdcc_link_with_count"
    };
}

/// The function that gives a thread its counters. It changes no register but the flags. Its name
/// is the linker's advice when the runtime is missing.
pub const START_THREAD: &str = counted!(start);
