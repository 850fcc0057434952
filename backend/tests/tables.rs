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

/// The tables are cut short, and numbers are hidden, since each new record would move them. The
/// selection tests run the rows.
#[test]
fn generated_rust() {
    let rust = Machine::builtin().target.to_rust();
    let row_number =
        |line: &str| line.trim().strip_prefix("/* ")?.split_once(' ')?.0.parse::<usize>().ok();
    let shown: Vec<&str> =
        rust.lines().filter(|line| row_number(line).is_none_or(|row| row < 2)).collect();
    let shown = shown.join("\n");
    let words = shown.split_inclusive(|c: char| !c.is_alphanumeric()).map(|word| {
        let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
        if rest.len() < word.len() { format!("#{rest}") } else { word.to_owned() }
    });
    insta::assert_snapshot!(words.collect::<String>());
}
