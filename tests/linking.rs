//! What the object writer and the assembly printer tell the linker, the loader and unwinders.

mod support;

use support::{LEVELS, Sandbox};

/// The ways to an object: directly, and through GNU as in each syntax.
const ROUTES: [&[&str]; 3] = [&["-c"], &["-S"], &["-S", "-masm=intel"]];

/// Compiles `unit.c` in each way, links it by `link` as `$UNIT`, and compares with `cc`'s result.
#[track_caller]
fn assert_links_like_cc(unit: &str, other: &str, flags: &[&str], link: &str) {
    let sandbox = Sandbox::with(&[("unit.c", unit), ("other.c", other)]);
    let run = |unit: &str| sandbox.shell(&format!("UNIT={unit}; {link}")).success();
    sandbox.run("cc", &[flags, &["-w", "-c", "unit.c"]].concat()).success();
    let expected = run("unit.o");
    assert!(!expected.is_empty());
    for level in LEVELS {
        for route in ROUTES {
            sandbox.tdcc(&[flags, route, &[level, "unit.c"]].concat()).success();
            assert_eq!(
                run(if route[0] == "-c" { "unit.o" } else { "unit.s" }),
                expected,
                "{level} {route:?}"
            );
        }
    }
}

const PROGRAM: &str = "cc -Wl,--fatal-warnings $UNIT other.c -pthread -o program; ./program";

#[test]
fn sections_aliases_and_hooks() {
    let unit = r#"#include <stdio.h>
        #define IN(name) __attribute__((section(name), used))
        static const int first IN("numbers") = 3;
        static const int second IN("numbers") = 4;
        extern const int __start_numbers[], __stop_numbers[];
        IN("own_code") int placed(void) { return 5; }
        int same(void) __attribute__((alias("placed")));
        __attribute__((weak)) int replaced(void) { return 0; }
        extern int absent(void) __attribute__((weak));
        int merged;
        _Alignas(4096) char page[3] = {1};
        static char zeros[1 << 28];
        const char *const names[] = {"a\"\\\n\377", &page[2], zeros + 9};
        __attribute__((constructor)) static void plain(void) { puts("plain"); }
        __attribute__((constructor(2000))) static void late(void) { puts("late"); }
        __attribute__((constructor(300))) static void early(void) { puts("early"); }
        __attribute__((destructor)) static void last(void) { puts("last"); }
        int main(void) {
            static void *const labels[] = {&&one, &&two};
            goto *labels[merged & 1];
        one: return 1;
        two: printf("%d %d %d %d ", (int)(__stop_numbers - __start_numbers), same(), replaced(), !absent);
            printf("%d %d %s\n", (int)((long)page % 4096), *names[1] + *names[2], names[0]);
        }"#;
    let other = "int replaced(void) { return 6; } int merged = 9;";
    assert_links_like_cc(
        unit,
        other,
        &["-fcommon"],
        &format!("{PROGRAM}; test $(stat -c %s program) -lt 99999"),
    );
}

#[test]
fn names_that_mean_something_to_the_assembler() {
    let unit = r#"#include <stdio.h>
        int rax = 1, byte = 2, *offset = &byte;
        static int and(int x) { return x + rax; }
        extern int mod(int), flat;
        _Thread_local int si = 4;
        int (*shl)(int) = and;
        int main(void) { printf("%d\n", shl(and(*offset)) + mod(flat) + si++); }"#;
    assert_links_like_cc(unit, "int flat = 8; int mod(int x) { return 2 * x; }", &[], PROGRAM);
}

#[test]
fn a_shared_library_with_interposition_and_thread_locals() {
    let unit = r#"int counter = 1;
        __attribute__((visibility("hidden"))) int secret = 20;
        _Thread_local int mine = 300;
        static _Thread_local int calls;
        extern _Thread_local int theirs;
        int hook(void) { return 0; }
        int (*address(void))(void) { return hook; }
        int total(void) { return counter + secret + mine++ + ++calls + theirs + hook(); }"#;
    let other = r#"#include <pthread.h>
        #include <stdio.h>
        extern int counter, total(void), (*address(void))(void);
        extern int secret __attribute__((weak));
        _Thread_local int theirs = 4000;
        int hook(void) { return 50000; }
        void *work(void *unused) { printf("%d\n", total()); return 0; }
        int main(void) {
            pthread_t thread;
            counter++, work(0), work(0);
            pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
            printf("%d %d\n", address() == hook, !&secret);
        }"#;
    let link = "$TDCC -shared -Wl,-z,text $UNIT -o libunit.so
        for cc in cc $TDCC; do $cc other.c ./libunit.so -pthread -o program; ./program; done";
    assert_links_like_cc(unit, other, &["-fPIC"], link);
    assert_links_like_cc(
        unit,
        &other.replace("int hook(void) { return 50000; }", "int hook(void);"),
        &["-fPIC"],
        PROGRAM,
    );
}

#[test]
fn unwinders_get_through_every_kind_of_frame() {
    let unit = r#"#define APART __attribute__((noinline))
        int trace(void *);
        APART int aligned(int n) { _Alignas(64) char room[100]; return trace(room) + n; }
        APART int variable(int n) { char room[n]; return aligned(n) + (room[n / 2] = 1); }
        APART int saving(int a, int b, int c) { if (a > 9) return 0; return variable(a) * a + b * c; }
        APART int large(int n) { volatile char room[70000]; room[n] = 2; return saving(n, n + 1, n + 2) + room[n]; }
        int main(int argc, char **argv) { return large(argc) == 0; }"#;
    let other = r#"#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <execinfo.h>
        #include <stdio.h>
        int trace(void *unused) {
            void *frames[20];
            Dl_info place;
            for (int i = 0, count = backtrace(frames, 20); i < count; i++)
                if (dladdr(frames[i], &place) && place.dli_sname) puts(place.dli_sname);
            return 1;
        }"#;
    assert_links_like_cc(unit, other, &[], "cc -rdynamic $UNIT other.c -o program; ./program");
}

#[test]
fn line_tables_name_the_source() {
    let unit = "int other(void);\n\nint main(void) {\n  return other();\n}\n";
    // Every assembler must take the text, but only GNU's adds the unit that addr2line starts from.
    let link =
        "case $UNIT in *.s) cc -c $UNIT; as $UNIT -o unit.o; esac; cc unit.o other.c -o program
        addr2line -f -e program $(nm program | sed -n 's/ T main$//p') | sed 's/:[34]$//'";
    let map = format!("-fdebug-prefix-map={}=/mapped", std::env::temp_dir().display());
    assert_links_like_cc(unit, "int other(void) { return 0; }", &["-g", &map], link);
}

#[test]
fn a_word_after_a_linker_option_need_not_be_a_file() {
    let sandbox = Sandbox::with(&[
        ("lib/b.c", "int b(void) { return 7; }"),
        ("a.c", "int b(void); int main(void) { return b(); }"),
    ]);
    let script =
        "cd lib; for _ in 1 2; do $TDCC -shared b.c -Wl,-soname libb.so.1 -o libb.so.1; done; cd ..
        $TDCC -c a.c lib
        $TDCC a.o lib/libb.so.1 -Wl,-rpath $PWD/lib; ./a.out";
    assert_eq!(sandbox.shell(script).status, 7);
    assert!(sandbox.tdcc(&["a.o", "lib"]).failure().contains("it is a folder"));
}
