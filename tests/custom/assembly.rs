//! `-S`: mnemonics and aliases, and that GNU as makes the same program of them.

use std::fmt::Write;

use crate::support::{LEVELS, Sandbox, files_in, repo};
use crate::{counts, holds, sandbox};

const SYNTAXES: [&str; 2] = ["-masm=att", "-masm=intel"];

/// The uses of a mnemonic, as opposed to its macro.
pub fn uses<'a>(assembly: &'a str, mnemonic: &str) -> Vec<&'a str> {
    assembly
        .lines()
        .map(str::trim)
        .filter(|line| line.split(' ').next() == Some(mnemonic))
        .collect()
}

#[test]
fn the_example_extensions_give_one_result_in_every_way() {
    let sandbox = sandbox();
    let mut report = String::new();
    for path in files_in(repo("examples/isa"), "td") {
        let isa = path.file_name().unwrap().to_str().unwrap();
        let program = &isa.replace(".td", ".c");
        sandbox.write("isa.h", sandbox.tdcc(&["isa", "header", "--isa", isa]).success());
        let expected = sandbox.cc_and_run(&["-include", "isa.h", program]).success();
        for level in LEVELS {
            for mode in crate::RUNNING_MODES {
                assert_eq!(
                    sandbox.tdcc(&["run", "--isa", isa, level, mode, program]).success(),
                    expected
                );
            }
            for syntax in SYNTAXES {
                sandbox
                    .tdcc(&["-S", "--isa", isa, level, syntax, program, "-o", "out.s"])
                    .success();
                sandbox.run("as", &["--fatal-warnings", "out.s", "-o", "out.o"]).success();
                assert_eq!(sandbox.tdcc(&["run", "out.o"]).success(), expected);
            }
        }
        let profile = counts(&sandbox.tdcc(&["run", "--profile=json", "--isa", isa, program]));
        writeln!(report, "{program}\n{expected}{profile:?}\n").unwrap();
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_source_that_includes_the_header_still_gets_the_instruction() {
    let sandbox = sandbox();
    sandbox.write("isa.h", sandbox.tdcc(&["isa", "header", "crc.td"]).success());
    let outcome =
        sandbox.tdcc(&["run", "--profile=json", "--isa", "crc.td", "-include", "isa.h", "crc.c"]);
    assert_eq!(counts(&outcome)["crc_byte"], 9);
    assert_eq!(sandbox.tdcc(&["run", "-include", "isa.h", "crc.c"]).success(), "cbf43926\n");
}

#[test]
fn assembled_sites_are_patched() {
    let sandbox = sandbox();
    for syntax in SYNTAXES {
        sandbox.tdcc(&["-S", syntax, "state.c"]).success();
        assert_eq!(uses(&sandbox.read_text("state.s"), "max_qb").len(), 1);
        assert_eq!(sandbox.tdcc(&["run", "state.s"]).success(), "native\n");
    }
}

#[test]
fn edited_assembly_does_what_it_says() {
    let source = "int f(int a, int b) { return __builtin_x86_max_qb(a, b); }\nint g(int, int);
        int main(void) { return 10 * f(2, 6) + g(3, 1); }";
    let sandbox = Sandbox::with(&[("main.c", source)]);
    let assembly = sandbox.tdcc(&["-S", "-o-", "main.c"]).success();
    // The site in `f` no longer fits its stub, and the one in `g` never had one.
    let site = uses(&assembly, "max_qb")[0];
    let target = site.rsplit(' ').next().unwrap();
    let edit = format!("max_qb %r9d, {target}");
    let edited = assembly.replace(site, &edit).replace("\nf:\n", "\nf:\n\tmovl $9, %r9d\n");
    let added = "\t.text\n\t.globl g\ng:\tmax_qb %edi, %esi\n\tmovl %esi, %eax\n\tret\n";
    sandbox.write("main.s", edited + added);
    assert_eq!(sandbox.tdcc_and_run(&["main.s"]).status, 93);
    assert!(holds(&sandbox.read("by-tdcc"), &[0xF0, 0xF7, 0x66, 0x90]));

    sandbox.write("wrong.s", assembly.replace(site, "max_qb %rax, %ecx"));
    assert!(
        sandbox.tdcc(&["-c", "wrong.s"]).failure().contains("max_qb does not take these operands")
    );
}

#[test]
fn macros_read_an_operand_rightly_or_refuse_it() {
    let isa = "let OpMap = [0x0F], Opcode = 0x0A in
        def get : CustomInstr<(outs GR32:$d), (ins mem:$p, i8imm:$n), (add (load $p), $n)>;";
    let sandbox = Sandbox::with(&[("my.td", isa)]);
    let assemble = |line: &str| {
        let switch = if line.contains('%') { "" } else { ".intel_syntax noprefix" };
        sandbox.write("f.s", format!("{switch}\nget {line}\n.section .note.GNU-stack\n"));
        sandbox.tdcc(&["--isa", "my.td", "-c", "f.s"])
    };
    for (line, meant) in [
        ("$-0x10, 8+4(%rdi), %eax", "$240, 12(%rdi), %eax"),
        ("eax, [rax + 8*rcx], 1", "$1, (%rax,%rcx,8), %eax"),
        ("eax, [4*rcx], 1", "$1, (,%rcx,4), %eax"),
        ("eax, dword ptr [rcx*2 + rax - 8], 1", "$1, -8(%rax,%rcx,2), %eax"),
        ("eax, 8[rax], 1", "$1, 8(%rax), %eax"),
    ] {
        assemble(line).success();
        let listing = sandbox.tdcc(&["dis", "f.o"]).success();
        assert!(listing.contains(&format!("get {meant}\n")), "{line}: {listing}");
    }
    for line in [
        "$8-1, (%rdi), %eax",
        "$1x2, (%rdi), %eax",
        "$, (%rdi), %eax",
        "$1, 4*8(%rdi), %eax",
        "$1, -(4+4)(%rdi), %eax",
        "$1, 4(%rdi,2), %eax",
        "$1, %rdi, %eax",
        "eax, [rax+2*4], 1",
        "eax, [rax+rcx*2*2], 1",
        "eax, [rax*rcx], 1",
        "eax, [rax-(8+4)], 1",
    ] {
        assert!(assemble(line).failure().contains("write th"), "{line}");
    }
}

#[test]
fn aliases_are_printed_where_their_operands_fit() {
    let isa = r#"
        def spin : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b, i8imm:$n), (rotl (add $a, $b), $n)>;
        def : InstAlias<"halves {$b, $a, $d|$d, $a, $b}", (spin GR32:$d, GR32:$a, GR32:$b, 16)>;
        def : InstAlias<"twice {$n, $a, $d|$d, $a, $n}", (spin GR32:$d, GR32:$a, GR32:$a, i8imm:$n)>;
        def : InstAlias<"never $a, $b, $d, $n", (spin GR32:$d, GR32:$a, GR32:$b, i8imm:$n), 0>;
        def : InstAlias<"flip $r", (XOR32ri8 GR32:$r, 85)>;
        def : InstAlias<"flip $r", (XOR64ri8 GR64:$r, GR64:$r, 85)>;"#;
    let source = "int printf(const char *, ...);
        #define FUNCTION __attribute__((noinline))
        FUNCTION int halves(int a, int b) { return __builtin_x86_spin(a, b, 16); }
        FUNCTION int same(int a) { return __builtin_x86_spin(a, a, 200); }
        FUNCTION int plain(int a, int b) { return __builtin_x86_spin(a, b, -1); }
        FUNCTION int flip(int a) { return (a ^ 85) + (a ^ 84); }
        FUNCTION long wide(long a) { return a ^ 85; }
        int main(void) { printf(\"%x %x %x %x %lx\\n\", halves(1, 2), same(3), plain(4, 6), flip(0), wide(1L << 40)); }";
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", source)]);
    let expected = [("halves", 1), ("twice", 1), ("spin", 1), ("never", 0), ("flip", 2)];
    for syntax in SYNTAXES {
        sandbox.tdcc(&["-S", "-O2", syntax, "--isa", "my.td", "main.c"]).success();
        let assembly = sandbox.read_text("main.s");
        for input in [&["main.s"][..], &["-O2", "--isa", "my.td", "main.c"]] {
            assert_eq!(sandbox.tdcc_and_run(input).success(), "30000 600 5 a9 10000000055\n");
            let code = sandbox.tdcc(&["dis", syntax, "by-tdcc"]).success();
            for (mnemonic, count) in expected {
                let lines = uses(&assembly, mnemonic);
                assert_eq!(lines.len(), count, "{mnemonic} in {assembly}");
                assert!(lines.iter().all(|line| code.contains(line)), "{lines:?} in {code}");
            }
        }
    }
}

#[test]
fn a_site_and_its_stub() {
    let source = "int f(int a, int b) { return __builtin_x86_max_qb(a, b); }";
    insta::assert_snapshot!(
        Sandbox::with(&[("f.c", source)]).tdcc(&["-S", "-O2", "-o-", "f.c"]).success()
    );
}
