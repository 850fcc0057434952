//! Shares `SIGILL` between the runtime and the program.
//!
//! The first module that has to trap installs its handler, and later ones join its [`Owner`]. The
//! owner keeps the action that the program set, and passes on every signal that is not a trap.
//! Copies of the runtime from different versions meet here, so [`Owner`] and [`Member`] never change.

use core::ffi::c_int;
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicI32, AtomicPtr, AtomicU64, AtomicUsize};

use super::sys::{self, Call};
use super::trap::{Context, emulate};

pub const SIGILL: c_int = 4;
pub const SIGILL_BIT: u64 = 1 << (SIGILL - 1);

const DEFAULT: usize = 0;
const IGNORE: usize = 1;

pub const UNBLOCK: c_int = 1;
const SET_MASK: c_int = 2;

const SA_SIGINFO: c_int = 4;
const SA_ONSTACK: c_int = 1 << 27;
pub const SA_RESTART: c_int = 1 << 28;
pub const SA_NODEFER: c_int = 1 << 30;
pub const SA_RESETHAND: c_int = 1 << 31;

/// glibc's `sigset_t`. The kernel reads the first word.
pub type Set = [u64; 16];

/// glibc's `struct sigaction`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Action {
    pub handler: usize,
    pub mask: Set,
    pub flags: c_int,
    pub restorer: usize,
}

impl Action {
    pub fn new(handler: usize, mask: u64, flags: c_int) -> Action {
        let mut action = Action { handler, flags, ..Action::default() };
        action.mask[0] = mask;
        action
    }
}

/// `siginfo_t`.
#[repr(C)]
#[derive(Default)]
pub struct Info {
    pub signal: c_int,
    error: c_int,
    pub code: c_int,
    pub address: usize,
    rest: [usize; 13],
}

unsafe extern "C" {
    /// glibc's second name for `sigaction`, which the runtime replaces.
    pub fn __sigaction(signal: c_int, new: *const Action, old: *mut Action) -> c_int;
}

/// What the module that holds the handler keeps for the whole process.
#[repr(C)]
pub struct Owner {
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

pub fn kernel_action(signal: c_int) -> Action {
    let mut action = Action::default();
    // SAFETY: this only fills `action`.
    unsafe { __sigaction(signal, null(), &mut action) };
    action
}

fn set_kernel_action(signal: c_int, action: &Action) {
    // SAFETY: the action's handler is the default, or a copy of `entry`.
    unsafe { __sigaction(signal, action, null_mut()) };
}

/// Sends a signal to this thread. It arrives when the handler that runs now has returned.
fn send(info: &Info) {
    let [process, thread] = [Call::ProcessId, Call::ThreadId].map(sys::id);
    let arguments = [process, thread, info.signal as usize, info as *const Info as usize];
    // SAFETY: `info` is a whole `siginfo_t`.
    _ = unsafe { sys::call(Call::QueueSignal, arguments) };
}

/// Gives the interrupted code a signal as the kernel does for a fault, which nothing can hold off.
pub fn force(signal: c_int, code: c_int, address: usize, context: &mut Context) {
    let bit = 1 << (signal - 1);
    if context.blocked_signals & bit != 0 || kernel_action(signal).handler == IGNORE {
        set_kernel_action(signal, &Action::default());
        context.blocked_signals &= !bit;
    }
    send(&Info { signal, code, address, ..Info::default() });
}

impl Owner {
    /// The owner of the installed handler, if that is a runtime's.
    pub fn find() -> Option<&'static Owner> {
        let handler = kernel_action(SIGILL).handler;
        // SAFETY: any other handler is readable code, and one with the mark is a copy of `entry`.
        unsafe {
            (handler > IGNORE && (handler as *const u64).read_unaligned() == MARK).then(|| {
                core::mem::transmute::<usize, extern "C" fn(c_int) -> &'static Owner>(handler)(0)
            })
        }
    }

    pub fn action(&self) -> Action {
        Action::new(self.handler.load(SeqCst), self.mask.load(SeqCst), self.flags.load(SeqCst))
    }

    /// Notes the program's action, and installs `entry` with those flags that only the kernel obeys.
    pub fn set_action(&self, action: &Action, entry: usize) {
        self.mask.store(action.mask[0], SeqCst);
        self.flags.store(action.flags, SeqCst);
        self.handler.store(action.handler, SeqCst);
        let flags = if action.handler > IGNORE { action.flags } else { SA_RESTART };
        set_kernel_action(
            SIGILL,
            &Action::new(entry, !0, flags & (SA_ONSTACK | SA_RESTART) | SA_SIGINFO),
        );
    }
}

/// Makes this module's instructions run when they trap.
pub fn start_trapping() {
    #[cfg(library)]
    stay_loaded();
    let owner = Owner::find().unwrap_or_else(|| {
        OWNER.set_action(&kernel_action(SIGILL), entry as *const () as usize);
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
            set_kernel_action(SIGILL, &Action::default());
            // A fault happens again on return. A signal that was sent must be sent again.
            if !is_fault {
                send(info);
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

pub fn change_mask(how: c_int, new: Option<u64>, old: Option<&mut Set>) -> Result<usize, i32> {
    let new = new.as_ref().map_or(0, |new| new as *const u64 as usize);
    let old = old.map_or(0, |old| old.as_mut_ptr() as usize);
    // SAFETY: both pointers are null or come from references to at least 8 bytes.
    unsafe { sys::call(Call::SignalMask, [how as usize, new, old, 8]) }
}
