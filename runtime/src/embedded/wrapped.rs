//! Stands in front of the C library's other ways to run code with `SIGILL` blocked.
//!
//! These have no second name. A program that loads the library finds its function by `dlvsym`, and
//! the link of one that holds it renames the two with `--wrap`.

use core::ffi::c_int;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::replaced::{__errno_location, allowed};
use super::signals::{Owner, SIGILL_BIT, Set, UNBLOCK, change_mask};
use super::trap::Context;

/// None of the functions takes more, and each ignores those that it does not take.
type Arguments = [usize; 6];
type Function = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> c_int;

/// Defines each function as its `wrapper`, which gets the arguments and a way to call the real one.
macro_rules! wrap {
    ($($name:ident @ $version:literal => $wrapper:expr;)*) => {$(
        unsafe extern "C" fn $name(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> c_int {
            #[cfg(static_program)]
            unsafe extern "C" {
                #[link_name = concat!("__real_", stringify!($name))]
                fn real(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> c_int;
            }
            #[cfg(not(static_program))]
            let real = {
                static FOUND: AtomicUsize = AtomicUsize::new(0);
                find(&FOUND, concat!(stringify!($name), "\0"), concat!($version, "\0"))
            };
            // SAFETY: the arguments are the caller's, or copies of what they point at.
            unsafe { $wrapper([a, b, c, d, e, f], |[a, b, c, d, e, f]| real(a, b, c, d, e, f)) }
        }
        #[cfg(static_program)]
        export!(concat!("__wrap_", stringify!($name)), $name);
        #[cfg(not(static_program))]
        export!(stringify!($name), $name);
    )*};
}

wrap! {
    timer_create @ "GLIBC_2.34" => with_unblocking_callback;
    ppoll @ "GLIBC_2.4" => with_allowed_mask::<3>;
    __ppoll_chk @ "GLIBC_2.16" => with_allowed_mask::<3>;
    pselect @ "GLIBC_2.2.5" => with_allowed_mask::<5>;
    epoll_pwait @ "GLIBC_2.6" => with_allowed_mask::<4>;
    pthread_attr_setsigmask_np @ "GLIBC_2.32" => with_allowed_mask::<1>;
    setcontext @ "GLIBC_2.2.5" => with_allowed_context::<0>;
    swapcontext @ "GLIBC_2.2.5" => with_allowed_context::<1>;
}

/// The definition that this module's hides.
#[cfg(not(static_program))]
fn find(found: &AtomicUsize, name: &str, version: &str) -> Function {
    const NEXT: isize = -1;
    const FIRST: isize = 0;
    unsafe extern "C" {
        fn dlvsym(handle: isize, name: *const u8, version: *const u8) -> usize;
    }
    // A library that binds its own calls may come after the C library.
    for handle in [NEXT, FIRST] {
        if found.load(SeqCst) == 0 {
            // SAFETY: both strings end in a zero.
            found.store(unsafe { dlvsym(handle, name.as_ptr(), version.as_ptr()) }, SeqCst);
        }
    }
    // SAFETY: every glibc that the runtime supports has the function.
    unsafe { core::mem::transmute::<usize, Function>(found.load(SeqCst)) }
}

/// # Safety
/// Argument `AT` must be null or point at a mask.
unsafe fn with_allowed_mask<const AT: usize>(
    mut arguments: Arguments,
    real: impl Fn(Arguments) -> c_int,
) -> c_int {
    // SAFETY: the caller's promise.
    let mask = unsafe { (arguments[AT] as *const Set).as_ref() }.map(|mask| allowed(*mask));
    if let Some(mask) = &mask {
        arguments[AT] = mask as *const Set as usize;
    }
    real(arguments)
}

/// # Safety
/// Argument `AT` must point at a `ucontext_t`.
unsafe fn with_allowed_context<const AT: usize>(
    arguments: Arguments,
    real: impl Fn(Arguments) -> c_int,
) -> c_int {
    // A context points into itself, so a copy would not do.
    // SAFETY: the caller's promise.
    let blocked = unsafe { &mut (*(arguments[AT] as *mut Context)).blocked_signals };
    if *blocked & SIGILL_BIT != 0 && Owner::find().is_some() {
        *blocked &= !SIGILL_BIT;
    }
    real(arguments)
}

/// `struct sigevent`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Event {
    value: usize,
    signal: c_int,
    notify: c_int,
    function: usize,
    rest: [usize; 5],
}

/// How many different functions timers may call.
const MAX_CALLBACKS: usize = 128;

/// The size of each entry of [`callback_entries`].
const ENTRY_SIZE: usize = 16;

/// The timers' functions. A timer passes on one value only, so each has an entry of its own.
static CALLBACKS: [AtomicUsize; MAX_CALLBACKS] = [const { AtomicUsize::new(0) }; MAX_CALLBACKS];

#[unsafe(naked)]
extern "C" fn callback_entries() {
    core::arch::naked_asm!(
        ".set .Lindex, 0",
        ".rept {count}",
        // endbr64, and then `mov esi, index` and `jmp` at their full lengths.
        ".byte 0xf3, 0x0f, 0x1e, 0xfa, 0xbe",
        ".long .Lindex",
        ".byte 0xe9",
        ".long {run} - . - 4",
        ".byte 0xcc, 0xcc",
        ".set .Lindex, .Lindex + 1",
        ".endr",
        count = const MAX_CALLBACKS,
        run = sym run_callback,
    )
}

extern "C" fn run_callback(value: usize, index: usize) {
    _ = change_mask(UNBLOCK, Some(SIGILL_BIT), None);
    let function = CALLBACKS[index % MAX_CALLBACKS].load(SeqCst);
    // SAFETY: the program gave this as a timer's function.
    let function: extern "C" fn(usize) = unsafe { core::mem::transmute(function) };
    function(value)
}

/// glibc calls a timer's function in a thread that has every signal blocked.
///
/// # Safety
/// The arguments must be those of `timer_create`.
unsafe fn with_unblocking_callback(
    mut arguments: Arguments,
    real: impl Fn(Arguments) -> c_int,
) -> c_int {
    const IN_THREAD: c_int = 2;
    const TRY_AGAIN: c_int = 11;
    // SAFETY: the caller's promise.
    let event = unsafe { (arguments[1] as *const Event).as_ref() }.copied();
    let Some(mut event) = event.filter(|it| it.notify == IN_THREAD && Owner::find().is_some())
    else {
        return real(arguments);
    };
    let claim = |slot: &AtomicUsize| {
        let holder = slot.compare_exchange(0, event.function, SeqCst, SeqCst);
        holder.is_ok() || holder == Err(event.function)
    };
    let Some(index) = CALLBACKS.iter().position(claim) else {
        // SAFETY: `errno` is this thread's.
        unsafe { *__errno_location() = TRY_AGAIN };
        return -1;
    };
    event.function = callback_entries as *const () as usize + index * ENTRY_SIZE;
    arguments[1] = &raw const event as usize;
    real(arguments)
}
