//! gdb shows backtraces with source lines, from an object and from assembly.

use crate::support::{LEVELS, Sandbox};

const MAIN: &str = r#"#include "inner.h"
__attribute__((noinline)) int outer(int n) {
  int result = inner(n + 1);
  return result * 2;
}
int main(int argc, char **argv) {
  int result = outer(argc);
  return result + 1;
}
"#;

const INNER: &str = "#include <stdlib.h>
__attribute__((noinline)) static int inner(int n) {
  if (n == 2)
    abort();
  return n;
}
";

#[test]
fn gdb_shows_backtraces_and_stops_at_lines() {
    let sandbox = Sandbox::with(&[("src/main.c", MAIN), ("src/inner.h", INNER)]);
    for level in LEVELS {
        for build in ["src/main.c", "-S src/main.c; $TDCC main.s"] {
            sandbox.shell(&format!("$TDCC -g {level} {build}")).success();
            let script =
                "gdb -nx -batch -ex 'break main.c:3' -ex run -ex continue -ex backtrace ./a.out";
            let log = sandbox.shell(script).success();
            for expected in [
                "3\t  int result = inner(n + 1);",
                "inner () at src/inner.h:4",
                "outer () at src/main.c:3",
                "main () at src/main.c:7",
            ] {
                assert!(log.contains(expected), "{level} {build}: no `{expected}` in\n{log}");
            }
        }
    }
}

#[test]
fn llvm_finds_the_debug_information_well_formed() {
    let sandbox = Sandbox::with(&[("main.c", MAIN), ("inner.h", INNER)]);
    let log = sandbox.shell("$TDCC -g -O2 main.c; llvm-dwarfdump-19 --verify a.out").success();
    assert!(log.contains("No errors"), "{log}");
}
