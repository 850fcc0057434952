//! Links the commands so that they start sooner. A compiler runs once for each file, and on a small
//! file the dynamic linker's work would be a sixth of the time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux"
        && setting("ENV") == "gnu"
        && !setting("FEATURE").contains("crt-static")
    {
        // At a fixed address, as gcc's own programs are, the tables need no relocations.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one library less to load.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
}
