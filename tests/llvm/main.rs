//! LLVM IR as input, with no need for LLVM.

#[path = "../support/mod.rs"]
mod support;

mod errors;
mod integers;
mod samples;

use support::{LEVELS, Sandbox, TDCC, repo};

fn sample(name: &str) -> String {
    std::fs::read_to_string(repo("tests/llvm").join(name)).unwrap()
}

#[test]
fn samples_print_what_they_say() {
    for (name, text) in samples::all() {
        let folder = Sandbox::with(&[(&name, &text)]);
        for level in LEVELS {
            let output = folder.tdcc_and_run(&[&name, level, "-lm"]).success();
            assert_eq!(output, samples::expected_output(&text), "{name} {level}");
        }
    }
}

#[test]
fn integers_of_every_width_compute_what_rust_does() {
    for bits in [1, 3, 8, 13, 16, 24, 32, 48, 64, 65, 96, 128] {
        let (text, expected) = integers::program(bits);
        let folder = Sandbox::with(&[("a.ll", &text)]);
        for level in LEVELS {
            let output = folder.tdcc_and_run(&["a.ll", level]).success();
            assert_eq!(output.lines().count(), expected.len());
            for (line, (case, expected)) in output.lines().zip(&expected) {
                assert_eq!(u128::from_str_radix(line, 16).unwrap(), *expected, "{case} {level}");
            }
        }
    }
}

#[test]
fn a_required_tail_call_is_never_an_ordinary_one() {
    for (result, param) in [("i32", "ptr byval([4 x i64])"), ("i128", "i32")] {
        let text = format!(
            "define {result} @f({param} %a) {{
                %r = musttail call {result} @f({param} %a)
                ret {result} %r
            }}"
        );
        for level in LEVELS {
            let message = Sandbox::with(&[("a.ll", &text)]).tdcc(&["-c", "a.ll", level]).failure();
            assert!(message.contains("tail") && message.contains("register"), "{message}");
        }
    }
}

#[test]
fn all_three_names_select_the_custom_instruction() {
    let folder = Sandbox::with(&[("a.ll", &sample("custom.ll"))]);
    let assembly = folder.tdcc(&["a.ll", "-O0", "-filetype=asm", "-o", "-"]).success();
    assert!(assembly.matches("max_qb %").count() == 3, "{assembly}");
}

#[test]
fn debug_locations_become_line_tables() {
    let folder = Sandbox::with(&[("a.ll", &sample("lines.ll"))]);
    folder.tdcc(&["-c", "a.ll"]).success();
    let table = folder.run("objdump", &["-dl", "a.o"]).success();
    for place in ["/source/lines.c:10", "/include/line: 1.h:77", "/source/lines.c:12"] {
        assert!(table.contains(place), "{place} is not in {table}");
    }
}

#[test]
fn neither_line_ends_nor_threads_change_the_output() {
    for (name, text) in samples::all() {
        let saved = format!("\u{FEFF}; größe\n{}", text.replace("\n  ", "\n\t").trim_end());
        let folder = Sandbox::new();
        let assembly = |text: &str, threads| {
            folder.write("a.ll", text);
            folder.tdcc(&["-S", "a.ll", threads, "-o", "-"]).success()
        };
        let expected = assembly(&format!("\n{text}"), "--threads=1");
        assert_eq!(assembly(&saved.replace('\n', "\r\n"), "--threads=4"), expected, "{name}");
    }
}

#[test]
fn llc_flags_name_the_output_as_llc_does() {
    let folder = Sandbox::with(&[("in/a.ll", &sample("calls.ll"))]);
    let flags = ["-O2", "-mtriple=x86_64-pc-linux-gnu", "-relocation-model=pic", "in/a.ll"];
    for (kind, output) in [("-filetype=asm", "in/a.s"), ("-filetype=obj", "in/a.o")] {
        folder.run(TDCC, &[&flags[..], &[kind]].concat()).success();
        let printed = folder.cc_and_run(&[output]).success();
        assert_eq!(printed, samples::expected_output(&sample("calls.ll")));
    }
}
