//! What a linker that drops unused sections sees.

use crate::support::Sandbox;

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
