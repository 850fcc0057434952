//! gdb shows backtraces with source lines, and variables, from an object and from assembly.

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
            // Assembly gives the main file's whole path too, which gdb may prefer.
            let folder = sandbox.path("").display().to_string();
            let log = sandbox.shell(script).success().replace(&folder, "");
            for expected in [
                "3\t  int result = inner(n + 1);",
                " at src/inner.h:4",
                " at src/main.c:3",
                " at src/main.c:7",
            ] {
                assert!(log.contains(expected), "{level} {build}: no `{expected}` in\n{log}");
            }
        }
    }
}

#[test]
fn llvm_finds_the_debug_information_well_formed() {
    let sandbox = Sandbox::with(&[("main.c", MAIN), ("inner.h", INNER)]);
    sandbox.write("variables.c", VARIABLES);
    for build in ["-O2 main.c", "variables.c", "-DWITH_ASM variables.c"] {
        let log =
            sandbox.shell(&format!("$TDCC -g {build}; llvm-dwarfdump-19 --verify a.out")).success();
        assert!(log.contains("No errors"), "{log}");
    }
}

const VARIABLES: &str = r#"enum color { RED, GREEN = 5, BLUE = -2 };
typedef struct node { struct node *next; unsigned low : 3; int high : 9; union { float f; char s[4]; }; } Node;
struct large { long a[3]; };
double ratio = 0.5;
static const char *names[] = {"x", "y"};
_Thread_local int own = 7;
static int twice(int n) { return 2 * n; }
int look(int rows, struct large big, enum color color, long double real, ...) {
  static short calls = 3;
  Node last = {0, 1, -2, .s = "ab"}, first = {&last, 7, 200, {1.5}};
  int grid[rows][rows + 1], i = -1;
  _Alignas(64) _Bool spaced = 1;
  _Complex double z = 1 + 2i;
  int (*function)(int) = twice;
  for (int i = 0; i < 6; i++) {
    grid[i / 3][i % 3] = i;
    if (i == 5)
      calls += function(spaced + (int)z + !names[0]);
  }
#ifdef WITH_ASM
  __asm__("nop; nop");
#endif
  return i + first.low;
}
int main(void) { return look(2, (struct large){{1, 2, 3}}, BLUE, 2.5) != 6; }
"#;

/// A unit with `asm` goes through the assembler.
#[test]
fn gdb_prints_variables_as_it_does_for_gcc() {
    let printed = "rows big color real calls first.high first.f first.next->s last.high grid i spaced z \
        ratio names[1][0] own function(4) GREEN sizeof(Node) ((Node*)first.next)->low";
    let printed: String = printed.split(' ').map(|it| format!("print {it}\n")).collect();
    let script = format!("break 18\nbreak 23\nrun\n{printed}continue\nprint i\nfinish\n");
    let sandbox = Sandbox::with(&[("a.c", VARIABLES), ("script", &script)]);
    let values = |compiler: &str| {
        let debug = "gdb -nx -batch -x script ./a.out 2>&1 | grep -E '[$][0-9]+ =|rror|No '";
        sandbox.shell(&format!("{compiler} -g a.c; {debug}")).success()
    };
    let expected = values("gcc");
    assert!(expected.ends_with("$21 = -1\nValue returned is $22 = 6\n"), "{expected}");
    for compiler in ["$TDCC", "$TDCC -DWITH_ASM"] {
        assert_eq!(values(compiler), expected, "{compiler}");
    }
}
