//! Shares `SIGILL` between the runtime and the program.
//!
//! The first module that has to trap installs its handler, and later ones join its [`Owner`]. The
//! functions that set actions and masks are replaced: while there is an owner, they keep the
//! program's action for `SIGILL` aside and keep the signal unblocked, since the kernel kills a
//! thread that traps with it blocked. While there is none, they change nothing.

use core::ffi::c_int;
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicI32, AtomicPtr, AtomicU64, AtomicUsize};

use super::sys::{self, Call};
use super::trap::{Context, emulate};

const SIGILL: c_int = 4;
const SIGILL_BIT: u64 = 1 << (SIGILL - 1);

const DEFAULT: usize = 0;
const IGNORE: usize = 1;
const ERROR: usize = usize::MAX;

const UNBLOCK: c_int = 1;
const SET_MASK: c_int = 2;

const SA_SIGINFO: c_int = 4;
const SA_ONSTACK: c_int = 1 << 27;
const SA_RESTART: c_int = 1 << 28;
const SA_NODEFER: c_int = 1 << 30;
const SA_RESETHAND: c_int = 1 << 31;

/// glibc's `sigset_t`. The kernel reads the first word.
type Set = [u64; 16];

/// glibc's `struct sigaction`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Action {
    handler: usize,
    mask: Set,
    flags: c_int,
    restorer: usize,
}

impl Action {
    fn new(handler: usize, mask: u64, flags: c_int) -> Action {
        let mut action = Action { handler, flags, ..Action::default() };
        action.mask[0] = mask;
        action
    }
}

/// The start of `siginfo_t`.
#[repr(C)]
struct Info {
    signal: c_int,
    error: c_int,
    code: c_int,
}

// glibc's second names for the functions replaced below.
unsafe extern "C" {
    fn __sigaction(signal: c_int, new: *const Action, old: *mut Action) -> c_int;
    fn __sigsuspend(mask: *const Set) -> c_int;
    fn ssignal(signal: c_int, handler: usize) -> usize;
    safe fn __errno_location() -> *mut c_int;
}

/// What the module that holds the handler keeps for the whole process.
#[repr(C)]
struct Owner {
    /// The action that the program believes `SIGILL` has.
    handler: AtomicUsize,
    mask: AtomicU64,
    flags: AtomicI32,
    members: AtomicPtr<Member>,
}

/// A module that traps.
#[repr(C)]
struct Member {
    emulate: extern "C" fn(&mut Context) -> bool,
    next: AtomicPtr<Member>,
}

static OWNER: Owner = Owner {
    handler: AtomicUsize::new(DEFAULT),
    mask: AtomicU64::new(0),
    flags: AtomicI32::new(0),
    members: AtomicPtr::new(null_mut()),
};

static MEMBER: Member = Member { emulate, next: AtomicPtr::new(null_mut()) };

/// A no-op that holds "tdc1", by which one copy of the runtime knows another's handler.
const MARK: u64 = u64::from_le_bytes(*b"\x0f\x1f\x84\x00tdc1");

/// The handler. Called with signal 0, it gives its owner.
#[unsafe(naked)]
extern "C" fn entry(signal: c_int) -> &'static Owner {
    core::arch::naked_asm!(
        ".cfi_startproc",
        ".quad {mark}",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        // An emulator may start a handler on a misaligned stack.
        "and rsp, -16",
        "test edi, edi",
        "jz 2f",
        "call {handle}",
        "2: lea rax, [rip + {owner}]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        mark = const MARK,
        handle = sym handle,
        owner = sym OWNER,
    )
}

fn kernel_action() -> Action {
    let mut action = Action::default();
    // SAFETY: this only fills `action`.
    unsafe { __sigaction(SIGILL, null(), &mut action) };
    action
}

fn set_kernel_action(action: &Action) {
    // SAFETY: the action's handler is the default, or a copy of `entry`.
    unsafe { __sigaction(SIGILL, action, null_mut()) };
}

impl Owner {
    /// The owner of the installed handler, if that is a runtime's.
    fn find() -> Option<&'static Owner> {
        let handler = kernel_action().handler;
        // SAFETY: any other handler is readable code, and one with the mark is a copy of `entry`.
        unsafe {
            (handler > IGNORE && (handler as *const u64).read_unaligned() == MARK).then(|| {
                core::mem::transmute::<usize, extern "C" fn(c_int) -> &'static Owner>(handler)(0)
            })
        }
    }

    fn action(&self) -> Action {
        Action::new(self.handler.load(SeqCst), self.mask.load(SeqCst), self.flags.load(SeqCst))
    }

    /// Notes the program's action, and installs `entry` with those flags that only the kernel obeys.
    fn set_action(&self, action: &Action, entry: usize) {
        self.mask.store(action.mask[0], SeqCst);
        self.flags.store(action.flags, SeqCst);
        self.handler.store(action.handler, SeqCst);
        let flags = if action.handler > IGNORE { action.flags } else { SA_RESTART };
        set_kernel_action(&Action::new(entry, !0, flags & (SA_ONSTACK | SA_RESTART) | SA_SIGINFO));
    }
}

/// Makes this module's instructions run when they trap.
pub fn start_trapping() {
    #[cfg(library)]
    stay_loaded();
    let owner = Owner::find().unwrap_or_else(|| {
        OWNER.set_action(&kernel_action(), entry as *const () as usize);
        &OWNER
    });
    // The loader runs one initialiser at a time, so only readers can race with this.
    MEMBER.next.store(owner.members.load(SeqCst), SeqCst);
    owner.members.store((&raw const MEMBER).cast_mut(), SeqCst);
    _ = change_mask(UNBLOCK, Some(SIGILL_BIT), None);
}

/// Makes `dlclose` leave this library in place, because the handler may look at it at any time.
#[cfg(library)]
fn stay_loaded() {
    const LAZY_NOLOAD_NODELETE: c_int = 0x1005;
    unsafe extern "C" {
        fn dladdr(address: *const Member, info: *mut [usize; 4]) -> c_int;
        fn dlopen(path: usize, flags: c_int) -> usize;
    }
    let mut info = [0; 4];
    // SAFETY: `info` has the layout of `Dl_info`, whose first field is the library's path.
    unsafe {
        if dladdr(&MEMBER, &mut info) != 0 {
            dlopen(info[0], LAZY_NOLOAD_NODELETE);
        }
    }
}

extern "C" fn handle(signal: c_int, info: &mut Info, context: &mut Context) {
    let is_fault = info.code > 0;
    let mut next = &OWNER.members;
    // SAFETY: members are statics of modules that stay loaded.
    while is_fault && let Some(member) = unsafe { next.load(SeqCst).as_ref() } {
        if (member.emulate)(context) {
            return;
        }
        next = &member.next;
    }

    // The signal is not ours: do what the kernel would have done.
    let action = OWNER.action();
    match action.handler {
        IGNORE if !is_fault => {}
        DEFAULT | IGNORE => {
            set_kernel_action(&Action::default());
            // A fault happens again on return. A signal that was sent must be sent again.
            if !is_fault {
                // SAFETY: these calls touch no memory.
                unsafe {
                    let [process, thread] =
                        [Call::ProcessId, Call::ThreadId].map(|id| sys::call(id, []).unwrap_or(0));
                    _ = sys::call(Call::SignalThread, [process, thread, SIGILL as usize]);
                }
            }
        }
        handler => {
            if action.flags & SA_RESETHAND != 0 {
                OWNER.handler.store(DEFAULT, SeqCst);
            }
            let mask = (context.blocked_signals | action.mask[0]) & !SIGILL_BIT;
            _ = change_mask(SET_MASK, Some(mask), None);
            // SAFETY: the program gave this as a handler. One that takes one argument ignores two.
            let handler: extern "C" fn(c_int, &mut Info, &mut Context) =
                unsafe { core::mem::transmute(handler) };
            handler(signal, info, context);
        }
    }
}

fn change_mask(how: c_int, new: Option<u64>, old: Option<&mut Set>) -> Result<usize, i32> {
    let new = new.as_ref().map_or(0, |new| new as *const u64 as usize);
    let old = old.map_or(0, |old| old.as_mut_ptr() as usize);
    // SAFETY: both pointers are null or come from references to at least 8 bytes.
    unsafe { sys::call(Call::SignalMask, [how as usize, new, old, 8]) }
}

/// `set`, without `SIGILL` if some module traps.
fn allowed(mut set: Set) -> Set {
    if set[0] & SIGILL_BIT != 0 && Owner::find().is_some() {
        set[0] &= !SIGILL_BIT;
    }
    set
}

// Weak, so that a program may use these names for things of its own.
macro_rules! replace {
    ($($name:ident),*) => {$(
        core::arch::global_asm!(
            ".pushsection .text",
            concat!(".weak ", stringify!($name)),
            concat!(".type ", stringify!($name), ", @function"),
            concat!(stringify!($name), ": jmp {}"),
            ".popsection",
            sym $name,
        );
    )*};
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
            owner.set_action(&new, kernel_action().handler);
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
    change_mask(how, new.map(|new| allowed(new)[0] & !RESERVED), old).err().unwrap_or(0)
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
