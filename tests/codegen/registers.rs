//! Values stay in registers, and stay right there.

use crate::support::{Sandbox, repo};

fn source(name: &str) -> String {
    repo("tests/codegen").join(name).to_str().unwrap().into()
}

/// The instructions of a function's first loop, at `-O2`.
fn first_loop(text: &str) -> String {
    let assembly = Sandbox::with(&[("a.c", text)]).tdcc(&["-O2", "-S", "a.c", "-o", "-"]).success();
    let (_, after) = assembly.rsplit_once(".balign 16\n.L").expect(&assembly);
    let (label, body) = after.split_once(':').unwrap();
    body.rsplit_once(label).expect(&assembly).0.into()
}

#[test]
fn long_doubles_compute_what_they_do_with_cc() {
    Sandbox::new().assert_agrees_with_cc(&[&source("long_double.c"), "-lm"]);
}

#[test]
fn a_loop_keeps_long_doubles_in_registers() {
    let body = first_loop(
        "long double f(long double x, int n) {
            long double sum = 0, power = 1;
            while (n--) power = -power * x, sum += power;
            return sum;
        }",
    );
    assert!(body.contains("fmul") && !body.contains("fstpt") && !body.contains("movw"), "{body}");
}

#[test]
fn variables_survive_long_jumps_as_without_optimisation() {
    Sandbox::new().assert_agrees_with_cc(&[&source("long_jumps.c")]);
}
