/* host STEPS PROGRAM ARG…: runs a program under ptrace, with all of its threads and children.
   Unless STEPS is -, it single-steps from the first SIGTRAP that the program raises, and writes there
   how often each low address ran.
   With -DSIMULATOR=FILE, that file of `tdcc isa export --format=c` runs the illegal instructions. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOW = 1 << 23 };
static unsigned steps[LOW];

#ifdef SIMULATOR
#include SIMULATOR

static int load(void *thread, tdcc_u64 address, unsigned bytes, tdcc_u64 *value) {
    struct iovec here = {value, bytes}, there = {(void *)address, bytes};
    return process_vm_readv(*(pid_t *)thread, &here, 1, &there, 1, 0) == bytes ? 0 : SIGSEGV;
}

static int store(void *thread, tdcc_u64 address, unsigned bytes, tdcc_u64 value) {
    struct iovec here = {&value, bytes}, there = {(void *)address, bytes};
    return process_vm_writev(*(pid_t *)thread, &here, 1, &there, 1, 0) == bytes ? 0 : SIGSEGV;
}

/* Returns the signal that the program gets. */
static int simulate(pid_t thread) {
    static struct tdcc_cpu cpu;
    struct user_regs_struct r;
    struct user_fpregs_struct f;
    unsigned long long *gpr[] = {&r.rax, &r.rcx, &r.rdx, &r.rbx, &r.rsp, &r.rbp, &r.rsi, &r.rdi,
                                 &r.r8,  &r.r9,  &r.r10, &r.r11, &r.r12, &r.r13, &r.r14, &r.r15};
    long code[6];
    ptrace(PTRACE_GETREGS, thread, 0, &r);
    ptrace(PTRACE_GETFPREGS, thread, 0, &f);
    for (int i = 0; i < 6; i++) code[i] = ptrace(PTRACE_PEEKTEXT, thread, r.rip + 8 * i, 0);
    for (int i = 0; i < 16; i++) cpu.gpr[i] = *gpr[i];
    memcpy(cpu.xmm, f.xmm_space, sizeof cpu.xmm);
    cpu.rip = r.rip, cpu.load = load, cpu.store = store, cpu.context = &thread;
    if (tdcc_step(&cpu, (unsigned char *)code, sizeof code) == 0) return SIGILL;
    for (int i = 0; i < 16; i++) *gpr[i] = cpu.gpr[i];
    memcpy(f.xmm_space, cpu.xmm, sizeof cpu.xmm);
    r.rip = cpu.rip;
    ptrace(PTRACE_SETREGS, thread, 0, &r);
    ptrace(PTRACE_SETFPREGS, thread, 0, &f);
    return cpu.fault;
}
#else
static int simulate(pid_t thread) { return (void)thread, SIGILL; }
#endif

int main(int count, char **words) {
    int status, result = 125, stepping = count > 2 && strcmp(words[1], "-") != 0;
    pid_t first = fork(), thread;
    if (first == 0) {
        ptrace(PTRACE_TRACEME, 0, 0, 0);
        execv(words[2], words + 2);
        _exit(126);
    }
    while ((thread = waitpid(-1, &status, __WALL)) > 0) {
        if (!WIFSTOPPED(status)) {
            if (thread == first) result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            continue;
        }
        static int stops;
        if (!stops++) ptrace(PTRACE_SETOPTIONS, thread, 0, PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_EXITKILL);
        int signal = WSTOPSIG(status) == SIGILL ? simulate(thread) : WSTOPSIG(status);
        if (signal == SIGTRAP || signal == 0) {
            unsigned long next = ptrace(PTRACE_PEEKUSER, thread, __builtin_offsetof(struct user, regs.rip), 0);
            if (next < LOW) steps[next]++;
        }
        if (signal == SIGTRAP || signal == SIGSTOP) signal = 0;
        ptrace(stepping && stops > 1 ? PTRACE_SINGLESTEP : PTRACE_CONT, thread, 0, signal);
    }
    FILE *file = stepping ? fopen(words[1], "w") : 0;
    for (unsigned at = 0; file && at < LOW; at++)
        if (steps[at]) fprintf(file, "%u %u\n", at, steps[at]);
    return result;
}
