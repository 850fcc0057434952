//! What the tests of `tdcc isa export` share.

/// A `.td` file with the lines that the LLVM export printed, each before its record.
pub fn pinned(records: &str, printed: &str) -> String {
    let pins = printed.lines().filter_map(|line| line.split_once("  // "));
    pins.fold(records.to_owned(), |text, (pin, def)| {
        text.replace(&format!("{def} :"), &format!("{pin}\n{def} :"))
    })
}
