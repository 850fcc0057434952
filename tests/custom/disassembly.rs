//! `tdcc dis`.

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
