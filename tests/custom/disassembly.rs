//! `tdcc dis`, on good files and on damaged ones.

use tdcc_backend::Machine;
use tdcc_backend::custom::{Counts, disassemble};
use tdcc_backend::output::Syntax;

use crate::sandbox;

#[test]
fn an_object_needs_no_isa_file() {
    let sandbox = sandbox();
    let source =
        "int g(int), total;\nint f(int a, int b) { return g(__builtin_x86_sad4(a, b, total)); }";
    sandbox.write("f.c", source);
    sandbox.tdcc(&["-c", "-O2", "--custom=bare", "--isa", "sad.td", "f.c"]).success();
    insta::assert_snapshot!(sandbox.tdcc(&["dis", "f.o"]).success());
}

#[test]
fn programs_libraries_and_archives_name_their_instructions() {
    let sandbox = sandbox();
    let script = "$TDCC --isa crc.td -fPIC -c crc.c; $TDCC -s crc.o -o stripped; $TDCC -shared crc.o -o crc.so; ar rc crc.a crc.o";
    sandbox.shell(script).success();
    for file in ["stripped", "crc.so", "crc.a"] {
        let text = sandbox.tdcc(&["dis", file]).success();
        assert_eq!(text.matches(" crc_byte %").count(), 1, "{text}");
        assert!(text.contains("printf") && !text.contains(".byte"), "{text}");
    }
}

#[test]
fn isa_files_name_the_bytes_that_other_tools_wrote() {
    let sandbox = sandbox();
    sandbox.write("my.td", format!("let Opcode = 0x06 in {}", crate::ABSDIFF));
    sandbox.write("code.s", ".byte 0x41, 0xf0, 0xc8, 0x66, 0x90\nlock addl %esi, (%rdi)\n.byte 6, 0xd1, 3, 0x66, 0x90\n");
    sandbox.run("as", &["code.s", "-o", "code.o"]).success();
    let text = sandbox.tdcc(&["dis", "--isa", "my.td", "code.o"]).success();
    for line in ["max_qb %r8d, %ecx", "lock addl %esi, (%rdi)", "absdiff %ebx, %ecx, %edx"] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn other_files_are_refused() {
    let sandbox = sandbox();
    assert!(sandbox.tdcc(&["dis", "crc.c"]).failure().contains("no ELF object"));
    assert!(sandbox.tdcc(&["dis", "missing"]).failure().contains("cannot read missing"));
}

/// `ROUNDS` makes it longer.
#[test]
fn damaged_files_never_panic() {
    let sandbox = sandbox();
    sandbox.shell("$TDCC --isa mix.td -fPIC -c mix.c; $TDCC -shared -nostdlib --custom=bare mix.o -o mix.so; ar rc mix.a mix.o").success();
    let files = ["mix.o", "mix.so", "mix.a"].map(|name| sandbox.read(name));
    let mut random = fastrand::Rng::with_seed(8);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..std::env::var("ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap()) {
        let mut bytes = random.choice(&files).unwrap().clone();
        let filled: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
        for _ in 0..random.usize(1..8) {
            let at = *random.choice(&filled).unwrap();
            let (length, value) = (random.choice([1, 1, 2, 4, 8]).unwrap(), random.u8(..));
            let value = random.choice([0, 0xFF, 0x7F, b'0' + value % 10, value]).unwrap();
            bytes.iter_mut().skip(at).take(length).for_each(|byte| *byte = value);
        }
        if random.u8(..10) == 0 {
            bytes.truncate(random.usize(..bytes.len()));
        }
        let mark = tdcc_runtime::profile::mark(random.usize(..2 * bytes.len() + 1));
        Counts::read(&[&mark, &bytes[random.usize(..=bytes.len())..]].concat());
        match disassemble(&bytes, Machine::builtin().isa(), Syntax::Att) {
            Ok(_) => accepted += 1,
            Err(_) => refused += 1,
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}
