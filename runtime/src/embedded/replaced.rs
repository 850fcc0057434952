//! The runtime's own versions of the C library's functions that set actions and masks.
//!
//! While some module traps, they keep the program's action for `SIGILL` with the [`Owner`], and keep
//! that signal unblocked, since the kernel kills a thread that traps with it blocked. While none
//! does, they change nothing.

use core::ffi::c_int;
use core::ptr::null;

use super::signals::{
    __sigaction, Action, Owner, SA_NODEFER, SA_RESETHAND, SA_RESTART, SIGILL, SIGILL_BIT, Set,
    UNBLOCK, change_mask, kernel_action,
};

const ERROR: usize = usize::MAX;

// glibc's second names for the functions replaced below.
unsafe extern "C" {
    fn __sigsuspend(mask: *const Set) -> c_int;
    fn ssignal(signal: c_int, handler: usize) -> usize;
    pub safe fn __errno_location() -> *mut c_int;
}

/// `set`, without `SIGILL` if some module traps.
pub fn allowed(mut set: Set) -> Set {
    if set[0] & SIGILL_BIT != 0 && Owner::find().is_some() {
        set[0] &= !SIGILL_BIT;
    }
    set
}

macro_rules! replace {
    ($($name:ident),*) => {$(export!(stringify!($name), $name);)*};
}

replace!(sigaction, signal, __sysv_signal, sigprocmask, pthread_sigmask, sigsuspend);

unsafe extern "C" fn sigaction(signal: c_int, new: *const Action, old: *mut Action) -> c_int {
    // SAFETY: as in C, each pointer is null or valid. They may be equal, so `new` is copied first.
    unsafe {
        let new = new.as_ref().map(|new| Action { mask: allowed(new.mask), ..*new });
        let Some(owner) = (signal == SIGILL).then(Owner::find).flatten() else {
            return __sigaction(signal, new.as_ref().map_or(null(), |new| new), old);
        };
        if !old.is_null() {
            old.write(owner.action());
        }
        if let Some(new) = new {
            owner.set_action(&new, kernel_action(SIGILL).handler);
        }
    }
    0
}

unsafe fn swap_handler(signal: c_int, handler: usize, flags: c_int) -> usize {
    let mut old = Action::default();
    // SAFETY: both pointers come from references, and the handler is the caller's promise.
    let status = unsafe { sigaction(signal, &Action::new(handler, 0, flags), &mut old) };
    if status == 0 { old.handler } else { ERROR }
}

unsafe extern "C" fn signal(signal: c_int, handler: usize) -> usize {
    // SAFETY: the arguments are passed on as they came.
    unsafe {
        if signal == SIGILL && Owner::find().is_some() {
            swap_handler(signal, handler, SA_RESTART)
        } else {
            ssignal(signal, handler)
        }
    }
}

/// What `signal` means under `-std=c11`.
unsafe extern "C" fn __sysv_signal(signal: c_int, handler: usize) -> usize {
    // SAFETY: the arguments are passed on as they came.
    unsafe { swap_handler(signal, handler, SA_RESETHAND | SA_NODEFER) }
}

unsafe extern "C" fn pthread_sigmask(how: c_int, new: *const Set, old: *mut Set) -> c_int {
    // glibc needs signals 32 and 33, and never lets a program block them.
    const RESERVED: u64 = 0b11 << 31;
    // SAFETY: as in C, each pointer is null or valid. They may be equal, so `new` is copied first.
    let (new, old) = unsafe { (new.as_ref().copied(), old.as_mut()) };
    let new = new.map(|new| if how == UNBLOCK { new } else { allowed(new) });
    change_mask(how, new.map(|new| new[0] & !RESERVED), old).err().unwrap_or(0)
}

unsafe extern "C" fn sigprocmask(how: c_int, new: *const Set, old: *mut Set) -> c_int {
    // SAFETY: the arguments are passed on as they came, and `errno` is this thread's.
    unsafe {
        match pthread_sigmask(how, new, old) {
            0 => return 0,
            error => *__errno_location() = error,
        }
    }
    -1
}

unsafe extern "C" fn sigsuspend(mask: &Set) -> c_int {
    // SAFETY: the pointer comes from a reference.
    unsafe { __sigsuspend(&allowed(*mask)) }
}
