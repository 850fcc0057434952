//! Compiles this crate a second time, as the code that users' programs link.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

#[allow(dead_code)]
#[path = "src/names.rs"]
mod names;

fn main() {
    println!("cargo::rerun-if-changed=src");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for name in ["program", "static_program", "library", "counting"] {
        let object = out.join(name).with_extension("o");
        let status = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC"))
            .args(["src/lib.rs", "--crate-name=tdcc_runtime", "--edition=2024", "--cfg=embedded"])
            .arg(format!("--cfg={name}"))
            // Link-time optimisation moves the few parts of `core` in use into the one object.
            .args(["--crate-type=staticlib", "--emit=obj", "-Clto", "-Ccodegen-units=1"])
            .args(["-Copt-level=2", "-Cpanic=abort", "--target=x86_64-unknown-linux-gnu", "-o"])
            .arg(&object)
            .status()
            .expect("rustc starts");
        assert!(status.success(), "the runtime does not compile");
        let bytes = fs::read(&object).expect("rustc wrote the object");
        let anchor = if name == "counting" { names::START_THREAD } else { names::ANCHOR };
        let mut symbols = vec![anchor.to_owned()];
        if name == "static_program" {
            symbols.extend(names::WRAPPED.map(|function| format!("__wrap_{function}")));
        }
        let archive = archive(&bytes, &symbols);
        fs::write(object.with_extension("a"), archive).expect("OUT_DIR is writable");
    }
}

/// An archive whose index lists these symbols alone. `ar` would list `sigaction` too, and so pull the
/// runtime into programs that have no custom instruction.
fn archive(object: &[u8], symbols: &[String]) -> Vec<u8> {
    let member = |name: &str, contents: &[u8]| {
        let header =
            format!("{name:16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`\n", 0, 644, contents.len());
        [header.as_bytes(), contents, &b"\n"[..contents.len() % 2]].concat()
    };
    let index = |offset: usize| {
        let [count, offset] = [symbols.len() as u32, offset as u32].map(u32::to_be_bytes);
        let names = symbols.join("\0") + "\0";
        member("/", &[&count[..], &offset.repeat(symbols.len()), names.as_bytes()].concat())
    };
    let magic = b"!<arch>\n";
    [&magic[..], &index(magic.len() + index(0).len()), &member("runtime.o/", object)].concat()
}
