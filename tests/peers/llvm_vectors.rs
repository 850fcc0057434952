//! Random functions on LLVM's vectors, of legal, narrow, wide and odd shapes, give what llc's code
//! does, also when one compiler's code calls the other's.

use crate::generators::llvm_vectors;
use crate::support::{LEVELS, Sandbox};

#[test]
fn random_vector_code_agrees_with_llc() {
    let [callers, callees, main] = llvm_vectors::program(7, 150);
    let folder = Sandbox::with(&[("a.ll", &callers), ("b.ll", &callees), ("main.c", &main)]);
    folder.shell("for f in a b; do llc-22 -O1 -relocation-model=pic -filetype=obj $f.ll -o llc-$f.o; done").success();
    let expected = folder.cc_and_run(&["main.c", "llc-a.o", "llc-b.o"]).success();
    for level in LEVELS {
        folder.tdcc(&["-c", level, "a.ll", "b.ll"]).success();
        for objects in [["a.o", "llc-b.o"], ["llc-a.o", "b.o"]] {
            let actual = folder.cc_and_run(&["main.c", objects[0], objects[1]]).success();
            let differing = actual.lines().zip(expected.lines()).position(|(a, b)| a != b);
            let text = differing.and_then(|at| callers.split("define").nth(at + 1));
            assert!(actual == expected, "{level} {objects:?}: {}", text.unwrap_or_default());
        }
    }
}
