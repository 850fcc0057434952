//! What the assembler and the linker see.

use crate::support::{LEVELS, Sandbox};

#[test]
fn the_linker_drops_what_is_unused_and_keeps_what_is_retained() {
    // The link fails unless both users of `missing` go, the jump table too.
    let source = r#"
        int missing(int);
        int (*unused_pointer)(int) = missing;
        int (*used_pointer)(void) = 0;
        int unused(int x) {
            switch (x) { case 0: missing(5); case 1: missing(3); case 2: missing(8); case 3: missing(1); case 4: missing(0); }
            return 0;
        }
        __attribute__((used, retain)) static const char tag[] = "KEPT-BY-RETAIN";
        __attribute__((retain, aligned(512))) void kept(void) {}
        volatile double scale = 2.5;
        int main(void) { return used_pointer != 0 || scale * 3.25 != 8.125; }"#;
    let folder = Sandbox::with(&[("a.c", source)]);
    for make in ["-c a.c", "-S a.c; cc -c a.s"] {
        let script = format!(
            "$TDCC -O2 -ffunction-sections -fdata-sections {make}; cc a.o -Wl,--gc-sections; ./a.out
            grep -q KEPT-BY-RETAIN a.out; nm a.out | grep '[02468ace]00 T kept'"
        );
        folder.shell(&script).success();
    }
}

#[test]
fn assembly_whose_lines_end_in_cr_is_refused() {
    let sandbox = Sandbox::with(&[("a.s", "# a comment\rf:\rret\r")]);
    assert!(sandbox.tdcc(&["-c", "a.s"]).failure().contains("end in CR alone"));
}

#[test]
fn an_address_may_lie_far_from_its_variable() {
    let source = r#"int printf(const char *, ...);
        char global[4] = {5, 6};
        __attribute__((noinline)) long distance(char *from, char *to) { return to - from; }
        int main(int one) {
            char local[4] = {7, 8};
            long far = one + 2147483647L;
            printf("%ld %ld ", distance(global, global - 2147483648L), distance(global, global + 2147483647));
            printf("%ld %ld ", distance(local, local - 2147483648L), distance(local, local + 2147483647));
            printf("%d %d", (global - 2147483647)[far], (local - 2147483647)[far]);
        }"#;
    for level in LEVELS {
        let output = Sandbox::with(&[("a.c", source)]).tdcc(&["run", level, "a.c"]).success();
        assert_eq!(output, "-2147483648 2147483647 -2147483648 2147483647 6 8");
    }
}

#[test]
fn an_alias_of_a_resolved_function_is_resolved_too() {
    let source = r#"int printf(const char *, ...);
        static int answer(void) { return 42; }
        static void *choose(void) { return answer; }
        int before(void) __attribute__((alias("chosen")));
        int chosen(void) __attribute__((ifunc("choose")));
        int after(void) __attribute__((alias("chosen")));
        static int local(void) __attribute__((alias("chosen")));
        int main(void) {
            int (*volatile pointer)(void) = local;
            printf("%d %d %d %d ", before(), after(), local(), pointer());
        }"#;
    let folder = Sandbox::with(&[("a.c", source)]);
    for level in LEVELS {
        let script =
            format!("$TDCC {level} --verify a.c; ./a.out; $TDCC {level} -S a.c; cc a.s; ./a.out");
        assert_eq!(folder.shell(&script).success(), "42 ".repeat(8));
    }
}
