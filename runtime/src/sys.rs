//! System calls, made directly: they leave `errno` alone, and no name of the program's can hide them.

// Each of the two runtimes uses only some.
#![cfg_attr(embedded, allow(dead_code))]

pub use crate::profile::PAGE;

pub const READ: usize = 1;
pub const WRITE: usize = 2;
pub const EXECUTE: usize = 4;

pub const PRIVATE_ANONYMOUS: usize = 0x22;

pub const READ_ONLY_CLOSE_ON_EXEC: usize = 0o2000000;

#[derive(Clone, Copy)]
pub enum Call {
    Read = 0,
    Write = 1,
    Open = 2,
    Close = 3,
    Status = 5,
    Seek = 8,
    Map = 9,
    Protect = 10,
    Unmap = 11,
    SignalAction = 13,
    SignalMask = 14,
    WriteAt = 18,
    ReadAt = 17,
    WriteVector = 20,
    Advise = 28,
    ProcessId = 39,
    Lock = 73,
    Truncate = 77,
    WorkingFolder = 79,
    MakeFolder = 83,
    Usage = 98,
    Architecture = 158,
    ThreadId = 186,
    Futex = 202,
    MakeTimer = 222,
    SetTimer = 223,
    DeleteTimer = 226,
    Exit = 231,
    OpenAt = 257,
    RenameAt = 264,
    AccessAt = 269,
    QueueSignal = 297,
    Random = 318,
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

/// The result of [`Call::ProcessId`] or [`Call::ThreadId`].
pub fn id(which: Call) -> usize {
    // SAFETY: neither takes an argument.
    unsafe { call(which, []) }.unwrap_or(0)
}

pub fn close(file: usize) {
    // SAFETY: no Rust value owns a descriptor here.
    _ = unsafe { call(Call::Close, [file]) };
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

// The compiler may call these for any large copy. The program's own could hold a custom
// instruction, so this object has ones that nothing else sees.
#[cfg(embedded)]
core::arch::global_asm!(
    ".pushsection .text",
    "memcpy: mov rax, rdi; mov rcx, rdx; rep movsb; ret",
    "memset: mov r8, rdi; mov eax, esi; mov rcx, rdx; rep stosb; mov rax, r8; ret",
    "bcmp: xor eax, eax; mov rcx, rdx; repe cmpsb; setne al; ret",
    ".popsection",
);
