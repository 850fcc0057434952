//! The `tdgen` command. It is built here so that installing this one package gives both commands.
//!
//! It keeps the system's allocator: its few large tables grow there without being copied, which
//! halves the peak memory on a small target.

fn main() -> std::process::ExitCode {
    tdgen::cli::main(&tdgen::cli::Host {
        generate_rust: |records| Ok(tdcc_tables::Target::from_records(records)?.to_rust()),
        target: tdcc_backend::Machine::loader,
        extension_words: &["CustomInstr", "let Meaning", "include \"X86.td\""],
    })
}
