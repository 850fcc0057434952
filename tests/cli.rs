//! The `tdcc` command as build systems and users drive it, and as it fails.

mod support;

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use support::{Sandbox, TDCC};

const HELLO: &str = "int puts(const char *);\nint main(void) { puts(\"hello\"); }\n";
const MAIN: &str = "int part(void);\nint main(void) { return part(); }\n";
const PART: &str = "int part(void) { return 7; }\n";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("hello.c", HELLO), ("main.c", MAIN), ("part.c", PART)])
}

/// Runs a shell script beside those three files, and gives what it printed.
#[track_caller]
fn shell(script: &str) -> String {
    sandbox().shell(script).success()
}

/// Asserts that a shell command fails with this in its message, and leaves no file behind.
#[track_caller]
fn assert_refused(script: &str, cause: &str) {
    let sandbox = sandbox();
    let before = sandbox.names();
    let message = sandbox.shell(&format!("export TMPDIR=$PWD; {script}")).failure();
    assert!(message.contains(cause), "{script}: {message}");
    assert_eq!(sandbox.names(), before, "{script}");
    assert_eq!(sandbox.read_text("hello.c"), HELLO);
}

#[test]
fn each_stage_has_its_usual_output() {
    let sandbox = sandbox();
    sandbox
        .shell(
            "$TDCC -c main.c part.c; $TDCC -S hello.c; $TDCC hello.s; $TDCC -fsyntax-only hello.c",
        )
        .success();
    assert_eq!(
        sandbox.names(),
        ["a.out", "hello.c", "hello.s", "main.c", "main.o", "part.c", "part.o"]
    );
    assert_eq!(sandbox.run("./a.out", &[]).success(), "hello\n");
    assert_eq!(sandbox.tdcc(&["run", "main.o", "part.o"]).status, 7);
    assert_eq!(sandbox.shell("$TDCC -E hello.c -o h.i; $TDCC run h.i").success(), "hello\n");
    assert_eq!(
        sandbox.shell("$TDCC --emit=ir hello.c > h.tir; $TDCC run h.tir").success(),
        "hello\n"
    );
    for stage in ["--emit=selected", "--emit=allocated"] {
        assert!(sandbox.tdcc(&[stage, "hello.c"]).success().contains("puts"));
    }
}

#[test]
fn run_hands_over_arguments_streams_and_status() {
    let program = r#"#include <stdio.h>
        #include <stdlib.h>
        int main(int argc, char **argv) {
            if (argc == 1) abort();
            printf("%s %s %s %c", argv[0], argv[1], argv[2], getchar());
            fputs("aside", stderr);
            return 42;
        }"#;
    let sandbox = Sandbox::with(&[("echo.c", program)]);
    let outcome = sandbox.shell("echo x | TMPDIR=$PWD $TDCC run echo.c -- -O2 @file");
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (42, "echo -O2 @file x", "aside")
    );
    assert_eq!(sandbox.names(), ["echo.c"]);
    assert_eq!(sandbox.tdcc(&["run", "echo.c"]).status, 128 + 6);
}

#[test]
fn answers_what_build_systems_ask() {
    assert!(shell("$TDCC --version").starts_with("tdcc 0."));
    assert!(shell("$TDCC -v 2>&1").contains("Target: x86_64-linux-gnu"));
    assert_eq!(shell("$TDCC -dumpmachine"), "x86_64-linux-gnu\n");
    assert_eq!(shell("$TDCC -print-file-name=libc.so"), shell("cc -print-file-name=libc.so"));
    assert!(shell("$TDCC -Wl,--version").contains("GNU"));
    assert!(shell("$TDCC -dM -E - < /dev/null").contains("#define __tdcc__ 1"));
    assert!(shell("$TDCC --help").contains("Examples:"));
    assert!(shell("$TDCC completions bash").contains("--alloc-order"));
    assert!(shell("$TDCC --time-passes -c hello.c 2>&1").contains("read C"));
}

#[test]
fn reads_standard_input_and_response_files() {
    assert_eq!(shell("$TDCC -x c - -o h < hello.c; ./h"), "hello\n");
    assert_eq!(
        shell("cp hello.c h.txt; $TDCC -c part.c; $TDCC run -xc h.txt -x none part.o"),
        "hello\n"
    );
    let script = r#"cp hello.c 'é b.c'; printf '\357\273\277"é b.c"\r\n@more\r\n' > list; echo -o h > more
        $TDCC @list; ./h"#;
    assert_eq!(shell(script), "hello\n");
}

#[test]
fn preprocessor_flags_keep_their_order() {
    let script = "mkdir a b; echo A > a/x.h; echo B > b/x.h; echo '#define Z 3' > z.h
        printf '#include <x.h>\\nX Y Z W __STDC_VERSION__\\n' > p.c
        $TDCC -E -P -isystem a -I b -DX=1 -D Y -UY -include z.h -Wp,-DW=4 -std=c99 p.c";
    assert_eq!(
        shell(script).split_whitespace().collect::<Vec<_>>(),
        ["B", "1", "Y", "3", "4", "199901L"]
    );
}

#[test]
fn dependency_lists_are_those_of_cc() {
    for flags in
        ["-MMD -c", "-MMD -MP -c -o out/x.o", "-MMD -MF out/l.d -MT t -c", "-MM", "-MM -MF out/m.d"]
    {
        let script = |cc| {
            format!(
                "mkdir out; touch h.h; {cc} -include h.h {flags} part.c; find . -name '*.d' -print -exec cat {{}} +"
            )
        };
        assert_eq!(shell(&script("$TDCC")), shell(&script("cc")), "{flags}");
    }
}

#[test]
fn the_link_keeps_its_order() {
    let sandbox = sandbox();
    sandbox.shell("$TDCC -c part.c; ar rc libpart.a part.o").success();
    assert_eq!(sandbox.tdcc(&["run", "main.c", "-L.", "-l", "part"]).status, 7);
    assert!(
        sandbox
            .tdcc(&["-L.", "-lpart", "main.c"])
            .failure()
            .contains("undefined reference to `part'")
    );
    let whole = ["-Xlinker", "--whole-archive", "libpart.a", "-Wl,--no-whole-archive", "main.c"];
    for kind in ["-static", "-no-pie", "-rdynamic", "-pthread"] {
        assert_eq!(sandbox.tdcc_and_run(&[&whole[..], &[kind]].concat()).status, 7);
    }
}

#[test]
fn flags_that_change_meaning_are_honoured_or_refused() {
    let sandbox = Sandbox::with(&[
        ("sign.c", "int main(void) { return (char)-1 > 0; }"),
        ("a.c", "int shared; int main(void) { return shared; }"),
        ("b.c", "int shared; int abs(int x) { return 9; }"),
        ("abs.c", "int abs(int); int main(void) { return abs(-1); }"),
    ]);
    let harmless = "-O2 -g -pipe -Wall -Wextra -pedantic -fno-strict-aliasing -fstack-protector-strong -fwrapv \
        -march=native -ffunction-sections -D_FORTIFY_SOURCE=2 -fPIE --param ssp-buffer-size=4 --target x86_64-pc-linux-gnu";
    sandbox.shell(&format!("$TDCC run {harmless} sign.c")).success();
    assert_eq!(sandbox.tdcc(&["run", "-funsigned-char", "sign.c"]).status, 1);
    assert_eq!(sandbox.tdcc(&["run", "-fno-builtin", "abs.c", "b.c"]).status, 9);
    sandbox.tdcc(&["run", "-fcommon", "a.c", "b.c"]).success();
    assert!(sandbox.tdcc(&["a.c", "b.c"]).failure().contains("multiple definition"));
    for flag in [
        "-fshort-wchar",
        "-m32",
        "-fsanitize=address",
        "-fopenmp",
        "-ftrapv",
        "-fexec-charset=ISO-8859-1",
        "-pg",
    ] {
        assert_refused(&format!("$TDCC {flag} hello.c"), flag);
    }
}

#[test]
fn stands_in_for_llc() {
    let sandbox = Sandbox::with(&[("in/p.ll", "define i32 @main() {\n  ret i32 5\n}\n")]);
    let script = "$TDCC -filetype=obj -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic in/p.ll
        $TDCC --filetype asm -O=1 in/p.ll; $TDCC -O2 in/p.ll -o q.s; $TDCC -filetype=obj - < in/p.ll > r.o";
    sandbox.shell(script).success();
    for file in ["in/p.o", "in/p.s", "q.s", "r.o"] {
        assert_eq!(sandbox.tdcc(&["run", file]).status, 5);
    }
    sandbox.write("p.bc", b"BC\xC0\xDE");
    assert!(
        sandbox.shell("PATH=/nowhere $TDCC -c p.bc").failure().contains("needs llvm-dis or clang")
    );
}

#[test]
fn wrong_command_lines_name_the_cause() {
    for (arguments, cause) in [
        ("", "no input files"),
        ("missing.c", "cannot read missing.c"),
        ("hello.c -o", "-o needs a value"),
        ("-c main.c part.c -o x.o", "several inputs"),
        ("--target aarch64-linux-gnu hello.c", "only target"),
        ("-mtriple=x86_64-pc-windows-msvc hello.c", "only target"),
        ("--threads=0 hello.c", "--threads"),
        ("--emt=ir hello.c", "--emit"),
        ("–O2 hello.c", "U+2013"),
        ("my.td hello.c", "--isa my.td"),
        ("hello.cpp", "is not C"),
        ("-std=c++17 hello.c", "-std=c++17"),
        ("run -c hello.c", "writes no file"),
        ("-c -xc - <<E\nchar a[1L << 32] = {1};\nE", "limit of 2 GiB"),
        ("-O2 run hello.c", "comes first"),
    ] {
        assert_refused(&format!("$TDCC {arguments}"), cause);
    }
}

#[test]
fn errors_show_their_place_in_the_order_of_the_inputs() {
    let sandbox = Sandbox::with(&[
        ("a.c", "int f(void) {\n\treturn 1 + missing;\n}\n"),
        ("b.tir", "\n  nonsense\n"),
        ("c.ll", "\u{feff}; é\r\ndefine i32 @f() {\r\n  ret i32 %x\r\n}\r\n"),
    ]);
    let message = sandbox.tdcc(&["-c", "a.c", "b.tir", "c.ll"]).failure();
    let places: Vec<_> =
        message.lines().filter_map(|line| line.trim().strip_prefix("--> ")).collect();
    assert_eq!(places, ["a.c:2:13", "b.tir:2:3", "c.ll:3:11"], "{message}");
    assert!(message.contains("return 1 + missing;") && message.contains("^^^^^^^"), "{message}");
}

#[test]
fn never_overwrites_an_input() {
    for arguments in [
        "hello.c -o hello.c",
        "-S hello.c -o ./hello.c",
        "-E hello.c -o hello.c",
        "-c hello.c -MD -MF hello.c",
    ] {
        assert_refused(&format!("$TDCC {arguments}"), "is an input");
    }
    assert_refused(
        "ln -s hello.c link; $TDCC hello.c -o link || { rm link; exit 1; }",
        "is an input",
    );
}

#[test]
fn faults_of_the_system_leave_nothing_behind() {
    assert_refused("$TDCC -c hello.c -o /dev/full", "No space left");
    assert_refused("$TDCC -S hello.c -o - > /dev/full", "No space left");
    assert_refused("ulimit -f 1; $TDCC -c hello.c", "cannot write hello.o");
    assert_refused("$TDCC -c hello.c -o nowhere/h.o", "cannot write nowhere/h.o");
    assert_refused("$TDCC hello.c -o .", "it is a folder");
    assert_refused("PATH=/nowhere $TDCC hello.c", "cannot find `cc`");
    assert_refused("$TDCC main.c", "undefined reference");
    assert_refused(
        "ln -s $TDCC cc; PATH=$PWD $TDCC hello.c || { rm cc; exit 1; }",
        "`cc` is tdcc itself",
    );
}

#[test]
fn special_outputs_stay_what_they_are() {
    assert_eq!(
        shell("$TDCC hello.c -o /dev/null; $TDCC -c hello.c -o /dev/null; test -c /dev/null"),
        ""
    );
    assert_eq!(
        shell("touch real; ln -s real link; $TDCC hello.c -o link; test -L link; ./real"),
        "hello\n"
    );
    assert!(shell("$TDCC -S hello.c -o /dev/stdout").contains("main:"));
    assert_eq!(shell("umask 027; $TDCC -c part.c; stat -c %a part.o"), "640\n");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = sandbox();
    let output =
        sandbox.command(TDCC).args(["-S", "hello.c", "-o", "-"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(141), &b""[..]));
}

#[test]
fn an_interrupt_during_the_link_leaves_nothing_behind() {
    // This `cc` starts its output, interrupts its parent, and waits for its input to close.
    let sandbox = sandbox();
    let cc = "for last; do :; done; echo half > \"$last\"; kill -TERM $PPID; read -r _";
    let setup = format!(
        "$TDCC -E hello.c -o h.i; mkdir bin; printf '#!/bin/sh\\n%s\\n' '{cc}' > bin/cc; chmod +x bin/cc"
    );
    sandbox.shell(&setup).success();
    let before = sandbox.names();
    let mut command = Command::new(TDCC);
    command
        .arg("h.i")
        .current_dir(sandbox.path(""))
        .env("PATH", sandbox.path("bin"))
        .env("TMPDIR", sandbox.path(""));
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    input.write_all(b"\n").unwrap();
    assert_eq!(sandbox.names(), before);
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let function = |n| {
        format!(
            "double f{n}(int x) {{ static int calls; puts(\"{n}\"); return x * {n}.5 + calls++; }}\n"
        )
    };
    let sandbox = sandbox();
    sandbox.write("many.c", HELLO.to_owned() + &(0..200).map(function).collect::<String>());
    for flags in ["-O0 -c", "-O2 -g -c", "-O2 -S", "-O2 part.c"] {
        sandbox
            .shell(&format!(
                "for n in 1 7; do $TDCC {flags} --threads $n many.c -o $n; done; cmp 1 7"
            ))
            .success();
    }
}

#[test]
fn errors_of_the_code_generator_show_their_line() {
    let tir = "tir 1\n\nfunction @f(x: i64) -> i64 {\n    y = add x, x\n    \
        r = call y() -> i64, i64, i64, i64 ; here\n    return r\n}\n";
    for text in [tir.to_owned(), tir.replace('\n', "\r\n")] {
        for level in ["-O0", "-O2"] {
            let message =
                Sandbox::with(&[("a.tir", &text)]).tdcc(&[level, "-c", "a.tir"]).failure();
            assert!(message.contains("a.tir:5:5") && message.contains("; here"), "{message}");
        }
    }
}
