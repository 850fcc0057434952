//! Every example has a snapshot of its output, IR and assembly, and gives that output in every way
//! that it can be built. An example with a `.td` file of its name is built with that.

mod support;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use support::{LEVELS, Sandbox, files_in, repo};

fn examples() -> Vec<PathBuf> {
    let folders = ["examples", "examples/isa"].map(repo).into_iter();
    folders.flat_map(|folder| [files_in(&folder, "c"), files_in(&folder, "tir")].concat()).collect()
}

/// A folder with a copy of an example, so that no path of this machine gets into a snapshot.
struct Example {
    sandbox: Sandbox,
    name: String,
    /// The flags that its `.td` file needs.
    isa: Vec<String>,
}

impl Example {
    fn new(path: &Path) -> Example {
        let sandbox = Sandbox::new();
        let copy = |path: &Path| {
            let name = path.file_name().unwrap().to_str().unwrap().to_owned();
            std::fs::read(path).ok().map(|text| sandbox.write(&name, text)).map(|_| name)
        };
        let name = copy(path).unwrap();
        let isa =
            copy(&path.with_extension("td")).map(|td| format!("--isa={td}")).into_iter().collect();
        Example { sandbox, name, isa }
    }

    #[track_caller]
    fn tdcc(&self, arguments: &[&str]) -> String {
        let isa = self.isa.iter().map(String::as_str);
        self.sandbox.tdcc(&arguments.iter().copied().chain(isa).collect::<Vec<_>>()).success()
    }
}

#[test]
fn snapshots() {
    for path in examples() {
        let example = Example::new(&path);
        let (name, stem) = (&*example.name, path.file_stem().unwrap().to_str().unwrap());
        // The optimiser would fold this one's instruction away.
        let level = if stem == "max_qb" { "-O0" } else { "-O2" };
        let ir = example.tdcc(&[level, "--emit=ir", name]);
        let without_system_headers: Vec<_> =
            ir.lines().filter(|line| !line.starts_with("file \"/")).collect();
        insta::assert_snapshot!(format!("{stem}-output"), example.tdcc(&["run", name]), name);
        insta::assert_snapshot!(format!("{stem}-ir"), without_system_headers.join("\n"), name);
        insta::assert_snapshot!(
            format!("{stem}-assembly"),
            example.tdcc(&[level, "-S", "-o-", name]),
            name
        );
    }
}

#[test]
fn every_route_gives_the_same_output() {
    examples().par_iter().for_each(|path| {
        let example = Example::new(path);
        let name = &*example.name;
        let expected = example.tdcc(&["run", name]);
        let routes = [
            ("-c", "-g", "x.o"),
            ("-S", "-masm=att", "x.s"),
            ("-S", "-masm=intel", "x.s"),
            ("--emit=ir", "-g", "x.tir"),
        ];
        for level in LEVELS {
            for (stage, flag, between) in routes {
                example.tdcc(&[level, stage, flag, name, "-o", between]);
                assert_eq!(
                    example.tdcc(&["run", between]),
                    expected,
                    "{name} {level} {stage} {flag}"
                );
            }
        }
    });
}

#[test]
fn the_plain_examples_have_known_answers() {
    let sandbox = Sandbox::new();
    let [pressure, primes] = ["pressure.c", "primes.tir"].map(|name| repo("examples").join(name));
    sandbox.assert_agrees_with_cc(&[pressure.to_str().unwrap()]);
    assert_eq!(sandbox.tdcc(&["run", primes.to_str().unwrap()]).success(), "168 primes\n");
}
