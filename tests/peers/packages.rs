//! Debian's packages, built from their upstream sources with Debian's flags and no patch, and then
//! put through their own tests. Every file's tokens are compared with gcc's on the way.

use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

use crate::preprocessor::Comparison;
use crate::support::{Outcome, Sandbox, corpus};

const AUTOCONF: &str = "./configure && make && make check";

/// Each source package, with the commands that build and test it. `$FLAGS` has all of Debian's.
const PACKAGES: &[(&str, &str)] = &[
    ("bzip2", r#"make CC="$CC" CFLAGS="$FLAGS" bzip2 bzip2recover test"#),
    ("gzip", AUTOCONF),
    ("jansson", "cmake . -DJANSSON_BUILD_DOCS=OFF && make && ctest"),
    (
        "libgsm",
        r#"mkdir -p bin lib && make CC="$CC" CCFLAGS="-c $FLAGS -DNeedFunctionPrototypes=1" all addtst"#,
    ),
    ("libpng1.6", "./configure --disable-static && make pngtest && ./pngtest --strict pngtest.png"),
    ("libsodium", "autoreconf -fi && ./configure --disable-static && make && make check"),
    ("libzstd", "make -C programs zstd && make -C tests check"),
    ("lz4", "make -C programs lz4 && make -C tests check"),
    ("nettle", "./configure --disable-static --disable-documentation && make && make check"),
    ("xxhash", "make check"),
    ("xz-utils", "./configure --disable-static --disable-doc --disable-nls && make && make check"),
    ("zlib", "./configure && make test"),
];

/// Those that every run of the suite builds.
const SMALL: [&str; 4] = ["bzip2", "libgsm", "xxhash", "zlib"];

/// Stands for the compiler, and notes each compilation's folder and arguments in a file of its own.
const RECORDER: &str = r#"#!/bin/sh
here=${0%/*}
"$here/tdcc" "$@" || exit
case " $* " in *conftest* | *' -E '*) ;; *'.c '*) printf '%s\0' "$PWD" "$@" >"$here/$$.call" ;; esac
"#;

/// Builds and tests a package. If that fails, it gives the end of the log.
fn build(name: &str) -> Result<(), String> {
    let (_, commands) = PACKAGES.iter().find(|it| it.0 == name).expect("the package is listed");
    let sandbox = Sandbox::with(&[("bin/recording-cc", RECORDER)]);
    let source = corpus::package(name);
    sandbox
        .shell(&format!("cp -a '{}' source; cp $TDCC bin; chmod +x bin/*", source.display()))
        .success();
    let script = format!(
        r#"eval "$(dpkg-buildflags --export=sh)"; FLAGS="$CPPFLAGS $CFLAGS $LDFLAGS"; ({commands}) >../log 2>&1"#
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script])
        .current_dir(sandbox.path("source"))
        .env("CC", sandbox.path("bin/recording-cc"));
    if Outcome::of(shell.env("MAKEFLAGS", format!("-j{}", rayon::current_num_threads()))).status
        != 0
    {
        return Err(format!("{name}:\n{}", sandbox.shell("tail -n 40 log | cut -c-400").success()));
    }
    let comparison = Comparison::new();
    crate::support::files_in(sandbox.path("bin"), "call").par_iter().for_each(|call| {
        let call = std::fs::read_to_string(call).unwrap();
        let words: Vec<&str> = call.split_terminator('\0').collect();
        let (folder, is_source) = (Path::new(words[0]), |word: &&str| word.ends_with(".c"));
        let is_flag = |word: &&str| {
            ["-D", "-U", "-I", "-std="].iter().any(|it| word.starts_with(it) && word != it)
        };
        let mut flags: Vec<&str> = words.iter().copied().filter(is_flag).collect();
        flags.extend(
            words.windows(2).filter(|pair| matches!(pair[0], "-D" | "-I" | "-include")).flatten(),
        );
        // A build removes the files and folders of its probes.
        let is_there = |source: &&str| folder.exists() && folder.join(source).exists();
        for source in words.iter().copied().filter(is_source).filter(is_there) {
            comparison.check(folder, &[&flags[..], &[source]].concat());
        }
    });
    Ok(())
}

fn build_all<'a>(names: impl Iterator<Item = &'a str>) {
    let failure = |name| build(name).inspect(|()| eprintln!("{name} passes")).err();
    let failures: Vec<String> = names.filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn small_packages_pass_their_tests() {
    build_all(SMALL.into_iter());
}

/// `TDCC_PACKAGES="gzip lz4"` picks some.
#[test]
#[ignore = "takes long, and needs the packages' build tools"]
fn all_packages_pass_their_tests() {
    match std::env::var("TDCC_PACKAGES") {
        Ok(names) => build_all(names.split_whitespace()),
        Err(_) => build_all(PACKAGES.iter().map(|it| it.0)),
    }
}
