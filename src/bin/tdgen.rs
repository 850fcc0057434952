//! The `tdgen` command. It is built here so that installing this one package gives both commands.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tdgen::cli::main()
}
