//! Turns `x86/*.td` into Rust tables, and embeds the files for `--isa` to build on.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=x86");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("x86");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));

    let records = tdgen::Loader::new().file(folder.join("X86.td")).load();
    let target = match records.and_then(|records| tdcc_tables::Target::from_records(&records)) {
        Ok(target) => target,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    fs::write(out.join("tables.rs"), target.to_rust()).expect("OUT_DIR is writable");

    let entries = fs::read_dir(&folder).expect("x86/ was just read");
    let mut names: Vec<String> =
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(".td"));
    names.sort();
    let rows: String = names
        .iter()
        .map(|name| format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/x86/\", {name:?}))),\n"))
        .collect();
    fs::write(out.join("sources.rs"), format!("&[{rows}]")).expect("OUT_DIR is writable");
    ExitCode::SUCCESS
}
