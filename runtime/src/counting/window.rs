//! A thread's 4 GiB of addresses for counters.
//!
//! The modules share nothing but a page below each window, so each finds the same window by itself.
//! A window belongs to a thread pointer. A later thread that gets the same pointer knows that the
//! earlier one has ended, and goes on with its counters.

use core::arch::asm;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{counters, files};
use crate::sys::{self, Call, PAGE, PRIVATE_ANONYMOUS, READ, WRITE};

const SIZE: usize = 1 << 32;
const STRIDE: usize = SIZE + PAGE;
/// Linux puts neither programs, heaps, stacks nor its own choice of mappings here.
const ADDRESSES: core::ops::Range<usize> = 1 << 40..5 << 44;
const MAX_MODULES: usize = 250;

const SHARED: usize = 0x01;
const FIXED: usize = 0x10;
const FIXED_UNLESS_TAKEN: usize = 0x10_0000;
const TAKEN: i32 = 17;

/// The page below a window. Only its thread writes it.
#[repr(C)]
pub struct Window {
    thread_pointer: AtomicUsize,
    pub timer: super::sampler::Timer,
    /// Each mapped counter section's address, and the process that mapped it.
    modules: [[AtomicUsize; 2]; MAX_MODULES],
}

const _: () = assert!(size_of::<Window>() <= PAGE);

impl Window {
    pub fn may_hold(address: usize) -> bool {
        ADDRESSES.contains(&address)
    }

    /// Finds or makes it, and points GS at it.
    pub fn of_this_thread() -> &'static Window {
        const SET_GS: usize = 0x1001;
        let thread_pointer: usize;
        // SAFETY: the ABI keeps the thread pointer there.
        unsafe { asm!("mov {}, fs:[0]", out(reg) thread_pointer, options(nostack, readonly)) };
        for address in ADDRESSES.step_by(STRIDE) {
            let flags = PRIVATE_ANONYMOUS | FIXED_UNLESS_TAKEN;
            // SAFETY: the mapping replaces nothing.
            let made = unsafe { sys::call(Call::Map, [address, PAGE, READ | WRITE, flags, !0]) };
            if made != Ok(address) && made != Err(TAKEN) {
                break;
            }
            // SAFETY: the page is mapped for good, and any bytes are a `Window`.
            let window = unsafe { &*(address as *const Window) };
            if made.is_ok() {
                window.thread_pointer.store(thread_pointer, Relaxed);
            }
            if window.thread_pointer.load(Relaxed) == thread_pointer
                // SAFETY: neither compilers nor the C library use GS.
                && unsafe { sys::call(Call::Architecture, [SET_GS, address + PAGE]) }.is_ok()
            {
                return window;
            }
        }
        sys::fail("tdcc: there is no room for the counters of another thread\n")
    }

    /// Maps a new count file for this module, unless this process has one here already.
    pub fn map_counters(&self) {
        let (section, process) = (counters().as_ptr().addr(), sys::id(Call::ProcessId));
        let is_mine =
            |[address, _]: &&[AtomicUsize; 2]| [0, section].contains(&address.load(Relaxed));
        let Some([address, mapper]) = self.modules.iter().find(is_mine) else {
            sys::fail("tdcc: a process can count in at most 250 shared libraries\n")
        };
        let placement =
            if address.swap(section, Relaxed) == 0 { FIXED_UNLESS_TAKEN } else { FIXED };
        if mapper.swap(process, Relaxed) == process {
            return;
        }

        let file = files::create_counts();
        let sharing = if file.is_some() { SHARED } else { PRIVATE_ANONYMOUS };
        let (start, length) = (section % SIZE / PAGE * PAGE, section % PAGE + counters().len());
        let before_wrap = length.min(SIZE - start);
        for (at, length, offset) in
            [(start, before_wrap, 0), (0, length - before_wrap, before_wrap)]
        {
            let at = (&raw const *self).addr() + PAGE + at;
            let arguments =
                [at, length, READ | WRITE, sharing | placement, file.unwrap_or(!0), offset];
            // SAFETY: it replaces at most this module's counters, as the parent process mapped them.
            match (length > 0).then(|| unsafe { sys::call(Call::Map, arguments) }) {
                None | Some(Ok(_)) => {}
                Some(Err(TAKEN)) => sys::fail(
                    "tdcc: by chance, the counters of a library and of the program overlap; run it again\n",
                ),
                Some(Err(_)) => files::fail(),
            }
        }
        file.inspect(|&file| sys::close(file));
    }
}
