//! Finds out how much of a thread's time goes to code that does not count.
//!
//! The timer runs on the thread's time in user mode, so its signal interrupts no system call. The
//! signal is `SIGURG`, which by default does nothing. Each module's handler calls the one before.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::window::Window;
use super::{add_time, code, files, flag};
use crate::counts::Time;
use crate::sys::{self, Call};

const SIGNAL: usize = 23;
const INTERVAL_NANOSECONDS: usize = 1_000_000;

/// The handler that was there before ours. 0 and 1 are no functions.
static PREVIOUS: AtomicUsize = AtomicUsize::new(0);

/// A window's one timer.
#[repr(C)]
pub struct Timer {
    thread: AtomicUsize,
    process: AtomicUsize,
    id: AtomicUsize,
    /// The start of the code of the module that made it, which counts all of its samples.
    module: AtomicUsize,
    /// The thread's microseconds in user mode and in the kernel, at the last sample.
    last: [AtomicUsize; 2],
}

type Handler = unsafe extern "C" fn(i32, *const usize, *const usize);

#[unsafe(naked)]
extern "C" fn return_from_handler() {
    // Unwinders know a signal frame by exactly these bytes.
    core::arch::naked_asm!("mov rax, 15", "syscall")
}

pub fn start() {
    const WITH_INFO_RESTORER_STACK_AND_RESTART: usize = 0x1c00_0004;
    let action = [
        sample as Handler as usize,
        WITH_INFO_RESTORER_STACK_AND_RESTART,
        return_from_handler as extern "C" fn() as usize,
        0,
    ];
    let mut previous = [0usize; 4];
    if files::is_wanted() {
        let arguments = [SIGNAL, action.as_ptr() as usize, previous.as_mut_ptr() as usize, 8];
        // SAFETY: both have the layout of the kernel's `sigaction`.
        _ = unsafe { sys::call(Call::SignalAction, arguments) };
        PREVIOUS.store(previous[0], Relaxed);
    }
}

/// Starts the thread's timer, unless another module has. Without one there are just no samples.
pub fn start_thread(Window { timer, .. }: &'static Window) {
    const THREAD_USER_CLOCK: usize = -3i32 as usize;
    const TO_THREAD: usize = 4 << 32;
    let (process, thread) = (sys::id(Call::ProcessId), sys::id(Call::ThreadId));
    if !files::is_wanted() || timer.thread.swap(thread, Relaxed) == thread {
        return;
    }
    timer.module.store(code().start, Relaxed);
    timer.last.iter().for_each(|time| time.store(0, Relaxed));
    let event = [&raw const *timer as usize, SIGNAL | TO_THREAD, thread, 0, 0, 0, 0, 0];
    let period = [0, INTERVAL_NANOSECONDS, 0, INTERVAL_NANOSECONDS];
    // SAFETY: these have the layouts of `sigevent` and `itimerspec`, and the id has room for an int.
    unsafe {
        if timer.process.swap(0, Relaxed) == process {
            _ = sys::call(Call::DeleteTimer, [timer.id.load(Relaxed)]);
        }
        let arguments = [THREAD_USER_CLOCK, event.as_ptr() as usize, timer.id.as_ptr() as usize];
        if sys::call(Call::MakeTimer, arguments).is_ok() {
            timer.process.store(process, Relaxed);
            _ = sys::call(Call::SetTimer, [timer.id.load(Relaxed), 0, period.as_ptr() as usize]);
        }
    }
}

unsafe extern "C" fn sample(signal: i32, info: *const usize, context: *const usize) {
    const FROM_TIMER: i32 = -2;
    // In words, within `siginfo_t` and `ucontext_t`.
    const CODE: usize = 1;
    const VALUE: usize = 3;
    const INSTRUCTION_POINTER: usize = 21;
    // SAFETY: the kernel passes those two, and a value in a window's page is our timer's.
    unsafe {
        if *info.add(CODE) as i32 == FROM_TIMER
            && Window::may_hold(*info.add(VALUE))
            && flag().load(Relaxed)
        {
            add_time(
                Time::CountedSamples,
                code().contains(&*context.add(INSTRUCTION_POINTER)).into(),
            );
            let timer = &*(*info.add(VALUE) as *const Timer);
            if timer.module.load(Relaxed) == code().start {
                add_sample(timer);
            }
        }
        if let previous @ 2.. = PREVIOUS.load(Relaxed) {
            core::mem::transmute::<usize, Handler>(previous)(signal, info, context);
        }
    }
}

fn add_sample(timer: &Timer) {
    const OF_THREAD: usize = 1;
    let mut usage = core::mem::MaybeUninit::<[[usize; 2]; 9]>::uninit();
    // SAFETY: it has the size of `rusage`, which the call fills.
    let usage = unsafe {
        let Ok(_) = sys::call(Call::Usage, [OF_THREAD, usage.as_mut_ptr() as usize]) else {
            return;
        };
        usage.assume_init_ref()
    };
    add_time(Time::Samples, 1);
    for ((word, last), [seconds, micros]) in
        [Time::User, Time::Kernel].into_iter().zip(&timer.last).zip(usage)
    {
        let now = seconds * 1_000_000 + micros;
        add_time(word, now.saturating_sub(last.swap(now, Relaxed)));
    }
}
