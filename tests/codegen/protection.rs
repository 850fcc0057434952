//! Guards, probes, marked branch targets and the red zone, seen from running programs.

use crate::support::{LEVELS, Sandbox};

const ABORTED: i32 = 128 + 6;

#[test]
fn an_overrun_reaches_the_guard_that_each_level_promises() {
    let source = r#"
        #include <alloca.h>
        #include <stdlib.h>
        #include <unistd.h>
        __attribute__((noinline)) void fill(volatile char *to, int n) { while (n--) *to++ = 'x'; }
        #define OVERRUN(name, memory) __attribute__((noinline)) int name(int n) { \
            memory; fill((char *)p, n); return n; }
        OVERRUN(buffer, char p[8])
        OVERRUN(dynamic, char *p = alloca(n / 64))
        OVERRUN(scalar, int x; int *p = &x)
        int main(int argc, char **argv) {
            volatile char room[512] = {0};
            int (*all[])(int) = {buffer, dynamic, scalar};
            all[atoi(argv[1])](atoi(argv[2]));
            _exit(room[511]);
        }"#;
    let folder = Sandbox::with(&[("a.c", source)]);
    for level in LEVELS {
        for (flag, guarded) in [("", 2), ("-strong", 3), ("-all", 3)] {
            folder.tdcc(&["a.c", level, &format!("-fstack-protector{flag}")]).success();
            for function in &["0", "1", "2"][..guarded] {
                assert_eq!(folder.run("./a.out", &[function, "0"]).status, 0);
                let overrun = folder.run("./a.out", &[function, "128"]);
                assert_eq!(overrun.status, ABORTED, "{level} {flag} {function}");
                assert!(overrun.stderr.contains("stack smashing"));
            }
        }
    }
}

#[test]
fn only_the_frames_at_risk_are_guarded() {
    let guards = |source: &str, flags: &str| {
        let folder = Sandbox::with(&[("a.c", &format!("void g(void *); {source}"))]);
        folder.shell(&format!("$TDCC -O2 {flags} -S a.c -o -")).success().contains("%fs:")
    };
    let (plain, taken) = ("int f(int x) { return x; }", "void f(int x) { g(&x); }");
    assert!(guards(plain, "-fstack-protector-all") && !guards(plain, "-fstack-protector-strong"));
    assert!(guards(taken, "-fstack-protector-strong") && !guards(taken, "-fstack-protector"));
    assert!(!guards(taken, "-fstack-protector-all -fno-stack-protector"));
    let marked = |attribute| format!("__attribute__(({attribute})) {taken}");
    assert!(!guards(&marked("no_stack_protector"), "-fstack-protector-all"));
    assert!(guards(&marked("stack_protect"), "-fstack-protector-explicit"));
}

#[test]
fn no_frame_leaps_over_the_guard_page() {
    // The stack is the top page of a mapping, over one guard page and much that is writable.
    let source = r#"
        #include <stdlib.h>
        #include <sys/mman.h>
        #include <ucontext.h>
        __attribute__((noinline)) void touch(volatile char *p) { *p = 1; }
        int size = 40000;
        void unrolled(void) { char a[16000]; touch(a); }
        void looped(void) { char a[400000]; touch(a); }
        void dynamic(void) { char a[size]; touch(a); }
        int main(int argc, char **argv) {
            void (*all[])(void) = {unrolled, looped, dynamic};
            char *top = (char *)mmap(0, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 20);
            if (argc > 2) mprotect(top - 2 * 4096, 4096, PROT_NONE);
            ucontext_t back, inner;
            getcontext(&inner);
            inner.uc_stack = (stack_t){.ss_sp = top - 4096, .ss_size = 4096};
            inner.uc_link = &back;
            makecontext(&inner, all[atoi(argv[1])], 0);
            return swapcontext(&back, &inner);
        }"#;
    let folder = Sandbox::with(&[("a.c", source)]);
    for level in LEVELS {
        for (flag, status) in
            [("-fno-stack-clash-protection", 0), ("-fstack-clash-protection", 139)]
        {
            folder.tdcc(&["a.c", level, flag]).success();
            for function in ["0", "1", "2"] {
                assert_eq!(folder.run("./a.out", &[function]).status, 0);
                let outcome = folder.run("./a.out", &[function, "guarded"]);
                assert_eq!(outcome.status, status, "{level} {flag} {function}");
            }
        }
    }
}

#[test]
fn branch_targets_are_marked_and_the_object_says_so() {
    let source = r#"
        #include <setjmp.h>
        #include <string.h>
        #define IS_MARKED(p) (memcmp((void *)(p), "\xf3\x0f\x1e\xfa", 4) == 0)
        void *after;
        __attribute__((returns_twice, noinline)) void twice(void) { after = __builtin_return_address(0); }
        void call_twice(void) { twice(); }
        void g(int);
        void table(int x) { switch (x) { case 0: g(5); case 1: g(3); case 2: g(8); case 3: g(1); case 4: g(0); } }
        void g(int x) { static volatile int sink; sink = x; }
        int main(int argc) {
            static void *volatile labels[] = {&&one, &&two};
            call_twice();
            goto *labels[argc];
        one: g(1);
        two: return !(IS_MARKED(table) && IS_MARKED(labels[0]) && IS_MARKED(after) && __CET__ == 3);
        }"#;
    let folder = Sandbox::with(&[("a.c", source)]);
    for level in LEVELS {
        for make in ["-c a.c", "-S a.c; cc -c a.s"] {
            let script = format!(
                "$TDCC {level} -fcf-protection {make}; cc a.o; ./a.out; readelf -n a.o; objdump -d a.o"
            );
            let shown = folder.shell(&script).success();
            assert!(shown.contains("IBT, SHSTK") && shown.contains("notrack jmp"), "{shown}");
        }
    }
}

#[test]
fn without_a_red_zone_nothing_lies_below_the_stack_pointer() {
    let text = |attribute| {
        format!(
            "define void @f() {attribute} {{\n %a = alloca i32\n store volatile i32 1, ptr %a\n ret void\n}}"
        )
    };
    let is_below = |attribute, flag| {
        let assembly =
            Sandbox::with(&[("a.ll", &text(attribute))]).tdcc(&["-S", "a.ll", flag, "-o", "-"]);
        assembly.success().contains(", -4(%rsp)")
    };
    assert!(is_below("", "-O2") && !is_below("noredzone", "-O2") && !is_below("", "-mno-red-zone"));
}

/// Each count of values leaves other registers free before the early return.
#[test]
fn the_guard_of_an_empty_variable_destroys_no_value() {
    let mut source = r#"int printf(const char *, ...);
        struct empty {};
        volatile long v[] = {1, 2, 3, 4, 5, 6, 7, 8};
        __attribute__((noinline)) long use(void *p, long a) { return a; }"#
        .to_owned();
    let mut calls = String::new();
    for count in 3..8 {
        let loads: String = (0..=count).map(|at| format!("long x{at} = v[{at}];")).collect();
        let terms: String = (0..count).map(|at| format!(" ^ (3 + x{at})")).collect();
        source += &format!(
            "__attribute__((noinline)) long f{count}(long a) {{
                {loads} if (a == 77) return 0;
                struct empty none;
                return use(&none, x{count}){terms};
            }}"
        );
        calls += &format!(r#"printf("%ld ", f{count}(3));"#);
    }
    source += &format!("int main(void) {{ {calls} }}");
    Sandbox::with(&[("a.c", &source)]).assert_agrees_with_cc(&["-fstack-protector-strong", "a.c"]);
}

#[test]
fn a_variadic_function_can_realign_its_stack() {
    let source = r#"#include <stdarg.h>
        #include <stdio.h>
        __attribute__((noinline)) void say(const char *format, ...) {
            va_list list;
            va_start(list, format);
            vprintf(format, list);
            va_end(list);
        }
        int main(void) { say("%d %g %s %Lg", 1, 2.5, "three", 4.5L); }"#;
    Sandbox::with(&[("a.c", source)]).assert_agrees_with_cc(&["-mstackrealign", "a.c"]);
}

#[test]
fn no_flag_gives_a_naked_function_a_frame() {
    let source = r#"__attribute__((naked)) int next(int x) { asm("lea 1(%rdi), %eax; ret"); }
        int main(void) { return next(-1); }"#;
    let flags = ["-mstackrealign", "-fno-omit-frame-pointer", "-fstack-protector-all"];
    for level in LEVELS {
        let arguments = [&flags[..], &[level, "a.c"]].concat();
        Sandbox::with(&[("a.c", source)]).tdcc_and_run(&arguments).success();
    }
}
