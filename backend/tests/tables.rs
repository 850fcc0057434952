//! The tables that `build.rs` generates.

use tdcc_backend::Machine;

#[test]
fn the_compiled_tables_are_those_that_isa_builds_at_run_time() {
    let rebuilt = Machine::with_extensions(&[]).unwrap();
    assert!(rebuilt.target.to_rust() == Machine::builtin().target.to_rust());
}

#[test]
fn intrinsics_are_sorted() {
    let names: Vec<&str> =
        Machine::builtin().target.intrinsics.iter().map(|intrinsic| intrinsic.name).collect();
    assert!(names.len() > 1 && names.is_sorted(), "{names:?}");
}

/// The long tables are cut short. Their rows are run by the selection tests.
#[test]
fn generated_rust() {
    let rust = Machine::builtin().target.to_rust();
    let row_number =
        |line: &str| line.trim().strip_prefix("/* ")?.split_once(' ')?.0.parse::<usize>().ok();
    let shown: Vec<&str> =
        rust.lines().filter(|line| row_number(line).is_none_or(|row| row < 8)).collect();
    insta::assert_snapshot!(shown.join("\n"));
}
