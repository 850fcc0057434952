//! The benchmark's kernels, which are full of loops, print what gcc's builds of them do.

use crate::support::corpus::Effort;
use crate::support::kernels::kernels;
use crate::support::{Sandbox, TDCC};

#[test]
fn kernels_agree_with_gcc() {
    for kernel in kernels() {
        let project = kernel.project();
        let output = |compiler: &[&str]| {
            let folder = Sandbox::new();
            project.exercise(&project.build(compiler, &folder.path("")), Effort::Check)
        };
        let expected = output(&["gcc"]);
        let sums: Vec<_> = expected.lines().collect();
        assert_ne!(sums[0], sums[1], "{} ignores its seed", kernel.name);
        assert_eq!(output(&[TDCC, "-O2", "--verify"]), expected, "{}", kernel.name);
    }
}
