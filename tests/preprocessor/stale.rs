//! What make, ccache and distcc need in order to notice a change.

use crate::support::Sandbox;

fn project() -> Sandbox {
    Sandbox::with(&[
        (
            "a.c",
            "#include <stddef.h>\n#include <stdio.h>\n#include \"my $.h\"\n\
            int main(int n, char **v) {\n  printf(\"%d\", BUMP(\n n));\n}\n",
        ),
        ("my $.h", "#define BUMP(x) __builtin_x86_bump(x)\n"),
        (
            "isa/my.td",
            "include \"step.td\" // a \"comment\" \\\n\
            def bump : CustomInstr<(outs GR32:$d), (ins GR32:$a), (add $a, Step)>;\n",
        ),
        ("isa/step.td", "defvar Step = 5;\n"),
    ])
}

#[test]
fn rules_name_headers_and_records() {
    let sandbox = project();
    let rule = |flags: &str| sandbox.shell(&format!("$TDCC --isa isa/my.td a.c {flags}")).success();
    let files = "a.c my\\ $$.h isa/my.td isa/step.td\n";
    assert_eq!(rule("-MM"), format!("a.o: {files}"));
    assert_eq!(rule("-MM -MT 'x y' -MQ 'x y'"), format!("x y x\\ y: {files}"));
    assert_eq!(rule("-Wp,-MMD,list -c -o b.o && cat list"), format!("b.o: {files}"));
    let phony = "my\\ $$.h:\nisa/my.td:\nisa/step.td:\n";
    assert_eq!(rule("-MMD -MP -c -o b.o && cat b.d"), format!("b.o: {files}{phony}"));
    let all = rule("-M");
    assert!(all.contains("/stdio.h") && !all.contains("<built-in"), "{all}");
    assert_eq!(
        sandbox.shell("echo '#include \"made.h\"' >b.c; $TDCC -MM -MG b.c").success(),
        "b.o: b.c made.h\n"
    );
}

#[test]
fn preprocessed_text_alone_gives_the_same_object() {
    let script = "for flags in -O0 '-O2 -g'; do
        $TDCC --isa=isa/my.td $flags -c a.c -o direct.o
        $TDCC --isa=isa/my.td $flags -E a.c -o a.i
        mv isa away
        $TDCC --isa=isa/my.td $flags -c a.i -o remote.o && cmp direct.o remote.o
        $TDCC $flags -c a.i -o remote.o && cmp direct.o remote.o
        mv away isa
      done
      echo 'int other;' >other.c
      $TDCC run other.c a.i";
    assert_eq!(project().shell(script).success(), "6");
}

#[test]
fn no_output_replaces_a_header_or_a_record() {
    let sandbox = project();
    for output in ["-o 'my $.h'", "-o isa/step.td", "-MD -MF 'my $.h'"] {
        let message = sandbox.shell(&format!("$TDCC --isa isa/my.td -c a.c {output}")).failure();
        assert!(message.contains("is an input"), "{message}");
    }
}
