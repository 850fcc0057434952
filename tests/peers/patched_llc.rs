//! LLVM with the exported patch, really built, and its objects run by tdcc.

use std::path::Path;
use std::process::Command;

use wait4::Wait4;

use crate::export::{kinds, patch};
use crate::support::corpus;

/// The quickest build that we know: X86 alone, unoptimised, with precompiled headers and Debian's TableGen.
const CONFIGURE: &str = "cmake -G Ninja -S llvm-project/llvm -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O0 -w' \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DLLVM_USE_LINKER=mold -DLLVM_TABLEGEN=/usr/bin/llvm-tblgen-22 \
    -DLLVM_TARGETS_TO_BUILD=X86 -DLLVM_INCLUDE_TESTS=OFF -DLLVM_INCLUDE_BENCHMARKS=OFF -DLLVM_ENABLE_WARNINGS=OFF \
    -DCMAKE_PROJECT_LLVM_INCLUDE=$PWD/precompile.cmake";

#[test]
#[ignore = "builds llc, which takes half an hour of CPU; needs cmake and ninja"]
fn the_patched_llc_makes_objects_that_tdcc_runs() {
    // The folder lasts, so that a build that was cut short goes on.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("llc");
    std::fs::create_dir_all(&folder).unwrap();
    let (folder, sandbox) = (folder.canonicalize().unwrap(), kinds());
    // Not through the sandbox, which has a time limit.
    let cpu_seconds = |script: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&folder).env("REPO", crate::support::repo(""));
        let end = shell
            .env("SOURCE", corpus::package("llvm-toolchain-22"))
            .spawn()
            .unwrap()
            .wait4()
            .unwrap();
        assert!(end.status.success(), "{script}");
        (end.rusage.utime + end.rusage.stime).as_secs()
    };
    cpu_seconds(
        r#"rm -rf llvm-project; mkdir llvm-project; cp "$REPO"/tests/peers/precompile.cmake .
           tar -C "$SOURCE" --exclude=test --exclude=unittests -c llvm cmake third-party libc clang/include | tar -C llvm-project -x"#,
    );
    sandbox
        .shell(&format!("ln -s '{}'/* .; cp $REPO/tests/peers/patched.ll .", folder.display()))
        .success();
    patch(&sandbox);
    println!(
        "the build took {} s of CPU",
        cpu_seconds(&format!("{CONFIGURE}; ninja -C build llc llvm-mc"))
    );

    let tools = folder.join("build/bin");
    let run = |script: &str| {
        sandbox.shell(&format!("PATH='{}':$PATH; {script}", tools.display())).success()
    };
    let compile = "llc -relocation-model=pic patched.ll";
    let expected = run("$TDCC run --isa kinds.td --custom=expand patched.ll");
    assert_eq!(
        run(&format!("{compile} -filetype=obj; $TDCC run --isa pinned.td patched.o")),
        expected
    );
    // Its assembler reads what its printer writes, and its patterns select from plain code.
    assert_eq!(
        run(&format!(
            "{compile}; llvm-mc -filetype=obj patched.s -o mc.o; $TDCC run --isa pinned.td mc.o"
        )),
        expected
    );
    let plain = run("sed -n '/^plain:/,/ret/p' patched.s");
    assert!(["shift_add", "choose", "scale"].iter().all(|it| plain.contains(it)), "{plain}");
}
