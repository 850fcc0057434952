//! `_FORTIFY_SOURCE`: what each level catches, and that it lets right programs be.

use super::Sandbox;

/// Each case fills 8 bytes, and one more if the program has a second argument.
const OVERFLOWS: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct record { char name[8]; long after; char tail[1]; };
static char global[8];
static inline void helper(char *to, const char *text) { strcpy(to, text); }
static inline __attribute__((always_inline)) int say(char *to, const char *format, ...) {
    return sprintf(to, format, __builtin_va_arg_pack()) - __builtin_va_arg_pack_len();
}
int main(int argc, char **argv) {
    size_t size = 6 + argc;
    volatile size_t eight = 8;
    char text[16] = {0}, local[8], array[eight], *fixed = malloc(8), *varying = malloc(eight);
    struct record record, *volatile hidden = malloc(sizeof record + 8);
    struct record *far = hidden;
    memset(text, 'a', size - 1);
    switch (atoi(argv[1])) {
    case 0: strcpy(local, text); return puts(local) < 0;
    case 1: memcpy(global, text, size); return puts(global) < 0;
    case 2: say(local, "%s%.0f%.0s", text + 1, 1.0, ""); return puts(local) < 0;
    case 3: helper(fixed, text); return puts(fixed) < 0;
    case 4: return read(0, local, size) < 0;
    case 5: strcpy(record.name, text); return puts(record.name) < 0;
    case 6: snprintf(far->name + 1, size - 1, "%s", text); return 0;
    case 7: memset(varying, 0, size); return puts(varying) < 0;
    case 8: strcpy(array, text); return puts(array) < 0;
    case 9: strcpy(far->tail, text); memcpy(record.name, text, size); return puts(record.name) < 0;
    default: return (void *)memcpy != dlsym(0, "memcpy");
    }
}
"#;

#[test]
fn each_level_catches_its_overflows() {
    let source = format!("void *dlsym(void *, const char *);{OVERFLOWS}");
    let sandbox = Sandbox::with(&[("a.c", &source)]);
    for (level, caught) in [(1, 5), (2, 7), (3, 9)] {
        sandbox.tdcc(&["-O2", "-w", &format!("-D_FORTIFY_SOURCE={level}"), "a.c"]).success();
        for case in 0..=10 {
            sandbox.shell(&format!("./a.out {case} </dev/null")).success();
            if case < caught || case >= 9 {
                let outcome = sandbox.shell(&format!("./a.out {case} more </dev/null"));
                let is_caught = outcome.stderr.contains("buffer overflow detected");
                assert_eq!(is_caught, case < caught, "case {case} at level {level}");
            }
        }
    }
}

#[test]
fn checks_that_must_pass_cost_nothing() {
    let source = "#include <fcntl.h>\n#include <string.h>\nvoid use(char *);
        int f(char *to, char *from, int n) {
            char small[8]; memcpy(small, from, 8); use(small);
            memmove(to, from, n); strcpy(to, from); return open(to, O_RDONLY);
        }";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    let script = "$TDCC -O2 -D_FORTIFY_SOURCE=3 -c a.c; nm -uj a.o | grep -v GLOBAL_OFFSET";
    assert_eq!(sandbox.shell(script).success(), "memmove\nopen\nstrcpy\nuse\n");
}

#[test]
fn calls_that_optimisation_leaves_are_diagnosed() {
    let source = r#"void never(void) __attribute__((error("too large")));
        void rarely(void) __attribute__((warning("think again")));
        static inline void check(int n) { if (__builtin_constant_p(n) && n > 9) never(); }
        void f(int n) { check(n); check(SIZE); if (n) rarely(); }"#;
    let sandbox = Sandbox::with(&[("a.c", source)]);
    let passed = sandbox.tdcc(&["-O2", "-DSIZE=9", "-c", "a.c"]);
    assert!(passed.status == 0 && passed.stderr.contains("think again"), "{}", passed.stderr);
    assert!(sandbox.tdcc(&["-O2", "-DSIZE=10", "-c", "a.c"]).failure().contains("too large"));
}
