//! System calls, made directly: they leave `errno` alone, and no name of the program's can hide them.

pub const PAGE: usize = 4096;

pub const READ: usize = 1;
pub const WRITE: usize = 2;
pub const EXECUTE: usize = 4;

#[derive(Clone, Copy)]
pub enum Call {
    Write = 1,
    Open = 2,
    Close = 3,
    Seek = 8,
    Map = 9,
    Protect = 10,
    Unmap = 11,
    SignalMask = 14,
    WriteVector = 20,
    ProcessId = 39,
    ThreadId = 186,
    Exit = 231,
    SignalThread = 234,
}

/// Gives the result, or the error number.
///
/// # Safety
/// The arguments must be what the call expects, and what it does must break no Rust reference.
pub unsafe fn call<const N: usize>(call: Call, arguments: [usize; N]) -> Result<usize, i32> {
    let argument = |index: usize| arguments.get(index).copied().unwrap_or(0);
    let result: isize;
    // SAFETY: this is the kernel's calling convention. The caller answers for the rest.
    unsafe {
        core::arch::asm!(
            "syscall",
            inlateout("rax") call as isize => result,
            in("rdi") argument(0), in("rsi") argument(1), in("rdx") argument(2),
            in("r10") argument(3), in("r8") argument(4), in("r9") argument(5),
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
    }
    usize::try_from(result).map_err(|_| -result as i32)
}

/// Ends the process with a message.
pub fn fail(message: &str) -> ! {
    loop {
        // SAFETY: the first call only reads the message, and the second does not return.
        unsafe {
            _ = call(Call::Write, [2, message.as_ptr().addr(), message.len()]);
            _ = call(Call::Exit, [127]);
        }
    }
}
