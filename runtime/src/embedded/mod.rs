//! The code that users' programs link. Each program and shared library has its own copy.
//!
//! At load it patches the sites that have stubs. Only if some site is left does it take over
//! `SIGILL`. It allocates nothing and takes no lock, so it is safe in handlers and across `fork`.

/// Gives a function a symbol. It is weak, so that a program may use the name for a thing of its own.
macro_rules! export {
    ($symbol:expr, $function:ident) => {
        core::arch::global_asm!(
            ".pushsection .text",
            concat!(".weak ", $symbol),
            concat!(".type ", $symbol, ", @function"),
            concat!($symbol, ": endbr64; jmp {}"),
            ".popsection",
            sym $function,
        );
    };
}

mod fault;
mod patch;
mod profile;
mod replaced;
mod signals;
mod trap;
mod wrapped;

use core::ffi::{c_char, c_int};
use core::ops::Range;

use crate::MAX_LENGTH;
use crate::sys;
use crate::table::{self, Instruction, Record, Site};

// The table's own piece makes the linker define its bounds whatever the objects hold.
core::arch::global_asm!(
    concat!(".pushsection ", section!(), ",\"aR\""),
    ".balign 8",
    concat!(".globl ", anchor!()),
    concat!(".hidden ", anchor!(), ", __start_", section!(), ", __stop_", section!()),
    concat!(anchor!(), ": .quad 0"),
    ".popsection",
    ".hidden __ehdr_start, _etext",
);

unsafe extern "C" {
    #[link_name = concat!("__start_", section!())]
    static TABLE_START: u8;
    #[link_name = concat!("__stop_", section!())]
    static TABLE_END: u8;
    static __ehdr_start: u8;
    static _etext: u8;
}

// A program starts earlier than its libraries, whose constructors may call into it.
#[used]
#[cfg_attr(library, unsafe(link_section = ".init_array.00000"))]
#[cfg_attr(not(library), unsafe(link_section = ".preinit_array"))]
static START: extern "C" fn(c_int, *const *const c_char, *const *const c_char) = start;

extern "C" fn start(_: c_int, _: *const *const c_char, environment: *const *const c_char) {
    if table::records(table()).next().is_none() {
        return;
    }
    // SAFETY: glibc passes the environment to every initialiser.
    unsafe { profile::start(environment) };
    if !patch::patch_sites() || instructions().any(Instruction::has_unlisted_uses) {
        signals::start_trapping();
    }
}

/// The table of this program or library.
fn table() -> &'static [u8] {
    let (start, end) = (&raw const TABLE_START, &raw const TABLE_END);
    // SAFETY: the linker puts these two around a read-only section.
    unsafe { core::slice::from_raw_parts(start, end.addr() - start.addr()) }
}

fn sites() -> impl Iterator<Item = Site<'static>> + Clone {
    table::records(table()).filter_map(Record::site)
}

fn instructions() -> impl Iterator<Item = Instruction<'static>> {
    table::records(table()).filter_map(Record::instruction)
}

/// The addresses that the code of this program or library lies within.
fn code_range() -> Range<usize> {
    (&raw const __ehdr_start).addr()..(&raw const _etext).addr()
}

/// The code at `address`, as far as one instruction can reach. Empty if it is another module's.
fn code_at(address: usize) -> &'static [u8] {
    let range = code_range();
    if !range.contains(&address) {
        return &[];
    }
    let length = (range.end - address).min(MAX_LENGTH);
    // SAFETY: callers give the address of an instruction, and the code goes on up to `range.end`.
    unsafe { core::slice::from_raw_parts(address as *const u8, length) }
}

#[cfg(embedded)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    sys::fail("tdcc: the runtime failed\n")
}
