//! Finds out whether a trapped instruction's access would fault, and passes that fault on.
//!
//! A real fault in the handler would show the program the handler's registers. So the kernel tries
//! each access first, and the signal is sent to the interrupted code, whose instruction runs again
//! if the program's handler returns.

use super::signals;
use super::sys::{self, Call, PAGE};
use super::trap::Context;
use crate::Exchange;

const BAD_ADDRESS: i32 = 14;

/// Whether the byte at `address` can be read, or also written.
pub fn is_accessible(address: usize, writes: bool) -> bool {
    // With no thread to wake, one only compares the word, and the other atomically adds 0 to it.
    const COMPARE: usize = 128 | 4;
    const CHANGE: usize = 128 | 5;
    const ADD_ZERO: usize = 1 << 28;
    let word = address & !3;
    // SAFETY: neither call changes any value.
    let works = |operation: usize| unsafe {
        sys::call(Call::Futex, [word, operation, 0, 0, word, ADD_ZERO]) != Err(BAD_ADDRESS)
    };
    // Only the read makes a stack grow.
    works(COMPARE) && (!writes || works(CHANGE))
}

/// The handler's [`Exchange::check`].
pub extern "C" fn check(
    exchange: &mut Exchange,
    start: usize,
    size: usize,
    writes: usize,
) -> usize {
    if size != 0 {
        let last_page = start.wrapping_add(size - 1) / PAGE * PAGE;
        let mut places = [start].into_iter().chain((last_page > start).then_some(last_page));
        let bad = places.find(|&address| !is_accessible(address, writes != 0));
        exchange.fault = bad.map(|address| (address, writes != 0));
    }
    exchange.fault.is_none().into()
}

/// Gives the interrupted code the signal that its own access would have caused.
pub fn report(address: usize, writes: bool, context: &mut Context) {
    const SIGBUS: i32 = 7;
    const SIGSEGV: i32 = 11;
    const NOT_MAPPED: i32 = 1;
    const NOT_PERMITTED: i32 = 2;
    const BEYOND_FILE: i32 = 2;
    const NO_MEMORY: i32 = 12;
    const POPULATE_READ: usize = 22;
    let advice = POPULATE_READ + usize::from(writes);
    // SAFETY: this only asks for the page to be brought in, which fails with the reason.
    let (signal, code) =
        match unsafe { sys::call(Call::Advise, [address / PAGE * PAGE, 1, advice]) } {
            Err(NO_MEMORY) => (SIGSEGV, NOT_MAPPED),
            Err(BAD_ADDRESS) => (SIGBUS, BEYOND_FILE),
            Err(_) => (SIGSEGV, NOT_PERMITTED),
            // Another thread has made it accessible since.
            Ok(_) if is_accessible(address, writes) => return,
            Ok(_) => (SIGSEGV, NOT_PERMITTED),
        };
    signals::force(signal, code, address, context);
}
