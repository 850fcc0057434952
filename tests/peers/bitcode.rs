//! tdcc's own reading of bitcode beside that of `llvm-dis`.

use rayon::prelude::*;
use tdcc_frontend::llvm;

use crate::fuzz;
use crate::support::{Sandbox, TDCC, corpus, files_in, repo};

/// Assembly with each file's name in the place of its number, which depends on the metadata's order.
fn with_file_names(assembly: &str) -> String {
    let mut names = std::collections::HashMap::new();
    let lines =
        assembly.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [".file", number, ref path @ ..] => {
                names.insert(number, path.join("/").replace("\"/\"", "/")).and(None)
            }
            [".loc", number, ref rest @ ..] => {
                Some(format!(".loc {} {}\n", names[number], rest.join(" ")))
            }
            _ => Some(format!("{line}\n")),
        });
    // An `asm` without a line of C gets that of the IR.
    let lines = lines.filter(|line| !line.contains("\"a.ll") && !line.contains("\"a.bc"));
    lines.collect()
}

/// Asserts that `a.bc` gives the same code as its text does, or that both are refused.
fn assert_same_as_text(sandbox: &Sandbox, what: &str) {
    let compile = |file| sandbox.run("env", &["PATH=", TDCC, "-O0", "-S", "-o", "-", file]);
    let (expected, actual) = (compile("a.ll"), compile("a.bc"));
    assert_eq!(actual.status, expected.status, "{what}: {}", actual.stderr);
    let (expected, actual) = (with_file_names(&expected.stdout), with_file_names(&actual.stdout));
    let difference = expected.lines().zip(actual.lines()).find(|(a, b)| a != b);
    assert!(expected == actual, "{what}: {difference:?}");
}

#[test]
fn bitcode_from_clang_gives_the_code_of_its_text() {
    const BUILDS: [&str; 5] = [
        "clang-15 -O2 -g",
        "clang-19 -O0 -fexceptions -frounding-math",
        "clang-19 -O2 -fstack-protector -fcf-protection",
        "clang-22 -O2 -g",
        "clang-22 -O3 -ffast-math -fPIC",
    ];
    let mut sources = files_in(repo("tests/c"), "c");
    sources.extend(corpus::lua().sources);
    // Each source takes the next way, so that all are tried in little time.
    sources.par_iter().enumerate().for_each(|(index, source)| {
        let (sandbox, clang) = (Sandbox::new(), BUILDS[index % BUILDS.len()]);
        let what = format!("{clang} {}", source.display());
        let compiler = clang.split(' ').next().unwrap();
        let script = format!("{what} -w -emit-llvm -c -o a.bc; {compiler} -S -emit-llvm -Xclang -disable-llvm-passes a.bc");
        // clang lacks some of gcc's extensions.
        if sandbox.shell(&script).status == 0 {
            assert_same_as_text(&sandbox, &what);
        } else {
            assert!(source.starts_with(repo("")), "{what}");
        }
    });
}

fn assembled(name: &std::path::Path) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("llvm-as-22 {} -o a.bc; llvm-dis-22 a.bc", name.display())).success();
    sandbox
}

#[test]
fn assembled_samples_give_the_code_of_their_text() {
    for sample in files_in(repo("tests/llvm"), "ll").iter().filter(|it| !it.ends_with("custom.ll"))
    {
        assert_same_as_text(&assembled(sample), &sample.to_string_lossy());
    }
}

#[test]
fn damaged_bitcode_is_read_or_declined() {
    let files = files_in(repo("tests/llvm"), "ll");
    let files = files.iter().filter(|it| !it.ends_with("custom.ll"));
    let mut samples: Vec<_> = files.map(|file| assembled(file).read("a.bc")).collect();
    for clang in ["clang-15", "clang-19 -O2 -g", "clang-22 -O2 -g"] {
        let sandbox = Sandbox::new();
        sandbox
            .shell(&format!("{clang} -emit-llvm -c \"$REPO\"/examples/study/hash.c -o a.bc"))
            .success();
        samples.push(sandbox.read("a.bc"));
    }
    // Records do not keep to whole bytes, so anything but a flipped bit would end the reading.
    let damage = |rng: &mut fastrand::Rng| {
        let mut bitcode = rng.choice(&samples).unwrap().clone();
        let bit = rng.usize(..8 * bitcode.len());
        bitcode[bit / 8] ^= 1 << (bit % 8);
        bitcode
    };
    fuzz::run("bc", 2000, damage, |bitcode, rng| {
        llvm::text_of_bitcode(bitcode).is_some_and(|text| fuzz::llvm_text(&text, rng))
    });
}

#[test]
fn other_bitcode_goes_to_llvm() {
    // Address spaces are not known to the converter, and an unused type does not trouble the reader.
    let text = "define i32 @main() { ret i32 7 }\n!other = !{!0}\n!0 = !{ptr addrspace(1) null}";
    let sandbox = Sandbox::with(&[("a.ll", text)]);
    assert_eq!(sandbox.shell("llvm-as-22 a.ll; $TDCC run a.bc").status, 7);
    let message = sandbox.shell("PATH= $TDCC -c a.bc").failure();
    assert!(message.contains("llvm-dis or clang"), "{message}");
}
