//! Writes random C programs that count their own volatile accesses.
//!
//! The objects lie in a page without access. Each fault is counted, and the instruction then runs
//! in a single step. Only a fault at an object's first byte counts, so that it does not matter in how
//! many pieces a compiler moves a struct.

use std::fmt::Write;

use fastrand::Rng;

const PRELUDE: &str = r#"#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
struct pair { int a, b; };
struct wide { long a, b, c; };
union either { long whole; char part; };
static struct __attribute__((aligned(4096))) page {
    volatile char c; volatile short s; volatile int i; volatile long l;
    volatile float f; volatile double d; volatile long double x;
    volatile struct pair pair; volatile struct wide wide; volatile union either either;
    volatile int row[8];
} page;
static unsigned counts[sizeof page][2];
enum { TRAP_FLAG = 0x100, WRITE_FAULT = 2 };
static void fault(int signal, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (signal == SIGSEGV) counts[(char *)info->si_addr - (char *)&page][!!(registers[REG_ERR] & WRITE_FAULT)]++;
    mprotect(&page, sizeof page, signal == SIGSEGV ? PROT_READ | PROT_WRITE : PROT_NONE);
    registers[REG_EFL] = signal == SIGSEGV ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
}
#define SHOW(name) printf(" %u/%u", counts[(char *)&page.name - (char *)&page][0], counts[(char *)&page.name - (char *)&page][1]);
static void show(void) {
    SHOW(c) SHOW(s) SHOW(i) SHOW(l) SHOW(f) SHOW(d) SHOW(x) SHOW(pair) SHOW(wide) SHOW(either)
    for (int i = 0; i < 8; i++) SHOW(row[i])
    puts("");
}
static int get(volatile int *p) { return *p; }
static void put(volatile int *p, int value) { *p = value; }
long sink;
"#;

fn statement(rng: &mut Rng, depth: u32) -> String {
    let base = if rng.bool() { "page." } else { "p->" };
    let names = ["c", "s", "i", "l", "f", "d", "x", "row[k & 7]", "pair.a", "either.part"];
    let scalar = format!("{base}{}", names[rng.usize(..names.len())]);
    let (ty, name) = [("struct pair", "pair"), ("struct wide", "wide"), ("union either", "either")]
        [rng.usize(..3)];
    let mut inner = || statement(&mut Rng::with_seed(rng.u64(..)), depth.saturating_sub(1));
    let (first, second) = if depth > 0 { (inner(), inner()) } else { Default::default() };
    match rng.u32(..if depth > 0 { 17 } else { 11 }) {
        0 => format!("{scalar};"),
        1 => format!("{scalar} = 1; {scalar} = 1;"),
        2 => format!("{scalar} = 2; sink = {scalar};"),
        3 => format!("sink = (long){scalar} * 0 + ((long){scalar} & 0);"),
        4 => format!("{scalar} += 0;"),
        5 => format!("sink = n > 9 ? {scalar} : 1;"),
        6 => format!("{{ {ty} copy = {base}{name}; copy = {base}{name}; }}"),
        7 => format!("{{ {ty} copy = {{1}}; {base}{name} = copy; {base}{name} = copy; }}"),
        8 => format!("put(&{base}i, get(&{base}i) - get(&{base}i));"),
        9 => format!("for (int k = 0; k < 8; k++) sink += {base}row[k];"),
        10 => format!("for (int k = 0; k < n + 4; k++) {base}row[k] = 0;"),
        11 | 12 => format!("for (int k = 0; k < n; k++) {{ {first} }}"),
        13 => format!("for (int k = 0; k < 2; k++) {{ {first} {second} }}"),
        14 => format!("if (n & 1) {{ {first} }} else {{ {first} {second} }}"),
        15 => format!("if (k + n > 3) {{ {first} }}"),
        _ => format!("{first} {first}"),
    }
}

pub fn program(seed: u64, functions: u32) -> String {
    let (mut rng, mut text) = (Rng::with_seed(seed), PRELUDE.to_owned());
    let mut calls = String::new();
    for number in 0..functions {
        let body = statement(&mut rng, 2) + &statement(&mut rng, 1);
        writeln!(text, "__attribute__((noinline)) void f{number}(struct page *p, int n) {{ int k = 0; {body} }}").unwrap();
        writeln!(calls, "f{number}(&page, {}); show();", rng.u32(..4)).unwrap();
    }
    text + "int main(void) {
    struct sigaction action = {.sa_sigaction = fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, 0);
    sigaction(SIGTRAP, &action, 0);
    mprotect(&page, sizeof page, PROT_NONE);\n"
        + &calls
        + "}\n"
}
