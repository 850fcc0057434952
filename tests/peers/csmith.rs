//! Random programs from csmith give gcc's checksum.
//!
//! `TDCC_CSMITH_COUNT` and `TDCC_CSMITH_SEED` set how many, and the first seed.

use rayon::prelude::*;

use crate::support::orders::random_order;
use crate::support::{LEVELS, Sandbox};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("it is a number"))
}

/// Runs `check` on each program that ends quickly, given as `random.i` with gcc's output.
pub fn for_each_program(check: impl Fn(u64, &Sandbox, &str) + Sync) {
    let first = setting("TDCC_CSMITH_SEED", 1);
    let try_seed = |&seed: &u64| {
        let sandbox = Sandbox::new();
        let script = format!(
            "csmith --seed {seed} > random.c; gcc -w -I/usr/include/csmith random.c -o by-gcc
            $TDCC -E -I/usr/include/csmith random.c -o random.i"
        );
        sandbox.shell(&script).success();
        let expected = sandbox.run("timeout", &["2", "./by-gcc"]);
        if expected.status == 0 {
            check(seed, &sandbox, &expected.stdout);
        }
        expected.status == 0
    };
    let checked =
        (first..first + setting("TDCC_CSMITH_COUNT", 12)).into_par_iter().filter(try_seed).count();
    assert!(checked > 0, "no program ended in time");
}

#[test]
fn checksums_agree() {
    for_each_program(|seed, sandbox, expected| {
        for level in LEVELS {
            assert_eq!(
                sandbox.tdcc(&["run", level, "random.i"]).success(),
                expected,
                "seed {seed} {level}"
            );
        }
    });
}

#[test]
fn checksums_agree_under_random_allocation_orders() {
    for_each_program(|seed, sandbox, expected| {
        let mut random = fastrand::Rng::with_seed(seed);
        for level in LEVELS.repeat(2) {
            let order = random_order(&mut random);
            let actual = sandbox.tdcc(&["run", level, &order, "random.i"]).success();
            assert_eq!(actual, expected, "seed {seed} {level} {order}");
        }
    });
}
