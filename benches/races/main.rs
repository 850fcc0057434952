//! tdcc and tdgen beside their peers.
//!
//! ```text
//! cargo bench                      every race
//! cargo bench -- c/O2 tblgen/X86   those with a part of their name that starts so
//! cargo bench -- --list            the names
//! cargo bench -- --reuse c/O2      keep the peers' builds and their times from the last run
//! ```

#[path = "../../tests/support/mod.rs"]
mod support;

mod commands;
mod compilers;
mod custom;
mod eval;
mod kernels;
mod measure;
mod orders;
mod suggest;
mod table;
mod tblgen;

use std::path::PathBuf;

use clap::Parser;

/// What the command line asks for.
#[derive(Parser)]
struct Plan {
    /// Run only the races with a part of their name that starts with one of these
    filters: Vec<String>,
    /// Print the names of the races
    #[arg(long)]
    list: bool,
    /// Keep the peers' builds and their times from the last run
    #[arg(long)]
    reuse: bool,
    /// Cargo always passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Plan {
    /// Whether to run the race of this name.
    fn wants(&self, name: &str) -> bool {
        let wanted = self.filters.is_empty()
            || self.filters.iter().any(|filter| format!("/{name}").contains(&format!("/{filter}")));
        if wanted && self.list {
            println!("{name}");
        } else if wanted {
            eprintln!("running {name}");
        }
        wanted && !self.list
    }
}

/// A folder under `target/` that lasts from run to run.
fn folder(name: &str) -> PathBuf {
    let path =
        PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("races").join(name.replace(' ', "_"));
    std::fs::create_dir_all(&path).unwrap();
    path
}

fn main() {
    let plan = Plan::parse();
    compilers::c(&plan);
    compilers::llc(&plan);
    compilers::bitcode(&plan);
    kernels::race(&plan);
    custom::race(&plan);
    suggest::race(&plan);
    eval::race(&plan);
    tblgen::race(&plan);
    orders::race(&plan);
    commands::race(&plan);
}
