//! The `.ll` files of this folder. Each says what it prints.

use crate::support::{files_in, repo};

/// The name and the text of each.
pub fn all() -> Vec<(String, String)> {
    let read = |path: &std::path::PathBuf| {
        (path.file_name().unwrap().to_str().unwrap().into(), std::fs::read_to_string(path).unwrap())
    };
    files_in(repo("tests/llvm"), "ll").iter().map(read).collect()
}

pub fn expected_output(text: &str) -> String {
    let lines = text.lines().filter_map(|line| line.strip_prefix("; prints: "));
    lines.map(|line| format!("{line}\n")).collect()
}
