//! The code that `--count` links. Each program and shared library has its own copy.
//!
//! Counted code does `incq %gs:counter(%eip)`, which needs no register and no lock. The address is
//! the counter's own modulo 4 GiB, plus the thread's GS base. So each thread has a window of 4 GiB,
//! in which every module maps a count file over the image of its counter section. Counts are in
//! the file at once, however the process ends.

mod files;
mod sampler;
mod window;

use core::arch::{asm, global_asm};
use core::ffi::c_int;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::counts::{HEADER_BYTES, TIMES, Time};
use crate::sys::{self, Call};
use window::Window;

global_asm!(
    concat!(".pushsection ", counted!(counters), ",\"a\""),
    ".balign 8",
    "tdcc_times: .quad {times}, {size}, 0",
    ".zero {size} - {header}",
    ".popsection",
    concat!(".pushsection ", counted!(units), ",\"a\""),
    ".balign 8",
    ".quad 0",
    ".popsection",
    ".pushsection .tbss,\"awT\",@nobits",
    // With less, mold 1.10 may start RELRO in the page before the data, and the program cannot load.
    ".balign 64",
    concat!(".globl ", counted!(flag)),
    concat!(".hidden ", counted!(flag)),
    concat!(counted!(flag), ": .zero 1"),
    ".popsection",
    concat!(".pushsection ", counted!(code), ",\"ax\""),
    concat!(".globl ", counted!(start)),
    concat!(".hidden ", counted!(start)),
    concat!(counted!(start), ":"),
    ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp",
    "push \\r",
    ".endr",
    "mov rbp, rsp",
    "sub rsp, 512",
    "and rsp, -16",
    "fxsave [rsp]",
    "call {start_thread}",
    "fxrstor [rsp]",
    "mov rsp, rbp",
    ".irp r, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax",
    "pop \\r",
    ".endr",
    "ret",
    ".popsection",
    times = const TIMES,
    header = const HEADER_BYTES,
    size = const HEADER_BYTES + 8 * (Time::Kernel as usize + 1),
    start_thread = sym start_thread,
);

/// The addresses of one of this module's sections.
macro_rules! section {
    ($which:ident) => {{
        let (start, end): (usize, usize);
        // SAFETY: it only takes two addresses.
        unsafe {
            asm!(
                concat!(".hidden __start_", counted!($which), ", __stop_", counted!($which)),
                concat!("lea {}, [rip + __start_", counted!($which), "]"),
                concat!("lea {}, [rip + __stop_", counted!($which), "]"),
                out(reg) start, out(reg) end, options(pure, nomem, nostack),
            );
        }
        start..end
    }};
}

fn code() -> Range<usize> {
    section!(code)
}

fn counters() -> &'static [u8] {
    contents(section!(counters))
}

fn units() -> &'static [u8] {
    contents(section!(units))
}

fn contents(section: Range<usize>) -> &'static [u8] {
    // SAFETY: both sections are read-only, and stay loaded.
    unsafe { core::slice::from_raw_parts(section.start as *const u8, section.len()) }
}

/// Adds to a word of this thread's record of times.
fn add_time(word: Time, amount: usize) {
    // SAFETY: callers have seen the thread's flag set, so its counters are mapped.
    unsafe {
        asm!(
            "lea {at:e}, [rip + tdcc_times]",
            "add gs:[{at} + {offset}], {amount}",
            at = out(reg) _,
            offset = in(reg) HEADER_BYTES + 8 * word as usize,
            amount = in(reg) amount,
        );
    }
}

/// Whether this thread has this module's counters.
fn flag() -> &'static AtomicBool {
    let address: usize;
    // SAFETY: this is the initial-exec way to a thread-local, and only its thread uses it.
    unsafe {
        asm!(
            concat!("mov {0}, [rip + ", counted!(flag), "@gottpoff]"),
            "add {0}, fs:[0]",
            out(reg) address, options(nostack),
        );
        AtomicBool::from_ptr(address as _)
    }
}

unsafe extern "C" {
    fn __register_atfork(
        prepare: usize,
        parent: usize,
        child: extern "C" fn(),
        module: usize,
    ) -> c_int;
}

// Counted code starts the module by itself. This does so in any case before the program can change
// its environment or start a thread.
#[used]
#[unsafe(link_section = ".init_array.00000")]
static START: extern "C" fn() = start_thread;

extern "C" fn start_thread() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    let is_first = without_signals(|| {
        let is_first = !HAS_STARTED.swap(true, Relaxed);
        if is_first {
            files::start();
            sampler::start();
        }
        if !flag().load(Relaxed) {
            attach();
        }
        is_first
    });
    if is_first {
        // SAFETY: `--count` links libraries so that they are never unloaded.
        unsafe { __register_atfork(0, 0, start_child, 0) };
    }
}

/// A child must not add to its parent's counters, since no lock guards them.
extern "C" fn start_child() {
    if flag().load(Relaxed) {
        without_signals(attach);
    }
}

fn attach() {
    let window = Window::of_this_thread();
    window.map_counters();
    flag().store(true, Relaxed);
    sampler::start_thread(window);
}

/// A signal handler may be counted code, which would come here again.
fn without_signals<T>(work: impl FnOnce() -> T) -> T {
    const SET_MASK: usize = 2;
    let exchange = |mask: u64| {
        let mut old = 0u64;
        let arguments = [SET_MASK, (&raw const mask) as usize, (&raw mut old) as usize, 8];
        // SAFETY: both sets have the kernel's 8 bytes.
        _ = unsafe { sys::call(Call::SignalMask, arguments) };
        old
    };
    let old = exchange(!0);
    let result = work();
    exchange(old);
    result
}

#[cfg(counting)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    sys::fail("tdcc: the counting runtime failed\n")
}
