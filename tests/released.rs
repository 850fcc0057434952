//! What released versions read and made still works. `released/README.md` says how each file was made.

mod support;

use support::{LEVELS, Sandbox};

/// What `mix` gives in `main.c`, also when gcc compiles it with the release's header.
const MIXED: &str = "0000009651dee6e1\n";

const RUNNING_MODES: [&str; 3] = ["patch", "trap", "expand"];

/// How often one call of `mix` runs a custom instruction.
const USES: u64 = 8 * 11;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(r#"cp "$REPO"/tests/released/0.1.0/* .; $TDCC -c main.c"#).success();
    sandbox
}

fn output(mixes: usize) -> String {
    MIXED.repeat(mixes) + "caught\n"
}

fn total(report: &str) -> u64 {
    serde_json::from_str::<serde_json::Value>(report).expect(report)["total"].as_u64().unwrap()
}

/// Makes `new-MODE.o`, which defines `other_mix`.
fn compile_again(sandbox: &Sandbox, mode: &str) -> String {
    let object = format!("new-{mode}.o");
    let flags = ["-O2", "-fPIC", "-DMIX=other_mix", "--isa", "records.td", "--custom", mode];
    sandbox.tdcc(&[&flags[..], &["-c", "mix.c", "-o", &object]].concat()).success();
    object
}

#[test]
fn objects_and_assembly_link_and_run() {
    let sandbox = sandbox();
    for input in ["patch.o", "trap.o", "expand.o", "patch.s", "trap.s", "expand.s", "intel.s"] {
        assert_eq!(sandbox.tdcc_and_run(&["main.o", input]).success(), output(1), "{input}");
    }
    for input in ["bare.o", "bare.s", "patch.o"] {
        // Without a runtime, each trap would go to the program's handler, which returns to it.
        sandbox.write("start.c", "long mix(int, int);\nint main(void) { return mix(1, 2); }");
        assert_eq!(sandbox.tdcc_and_run(&["--custom=bare", "start.c", input]).status, 128 + 4);
    }
}

#[test]
fn old_and_new_code_run_and_count_together() {
    let sandbox = sandbox();
    for mode in ["patch", "trap"] {
        let new = compile_again(&sandbox, mode);
        for old in ["patch.o", "trap.s", "./libpatch.so", "./libtrap.so"] {
            let outcome = sandbox.tdcc(&["run", "--profile=json", "main.o", &new, old]);
            assert_eq!(total(&outcome.stderr), 2 * USES, "{old} {new}");
            assert_eq!(outcome.success(), output(2), "{old} {new}");
            assert_eq!(
                sandbox.tdcc_and_run(&["main.o", &new, old]).success(),
                output(2),
                "{old} {new}"
            );
        }
    }
}

#[test]
fn records_keep_their_meanings_and_encodings() {
    let sandbox = sandbox();
    for (mode, level) in RUNNING_MODES.into_iter().flat_map(|it| LEVELS.map(|level| (it, level))) {
        for source in ["mix.c", "mix.tir"] {
            let arguments = ["--isa", "records.td", "--custom", mode, level, "main.o", source];
            assert_eq!(sandbox.tdcc_and_run(&arguments).success(), output(1), "{arguments:?}");
        }
    }
    // The same bytes under one name are no disagreement, and other meanings are.
    let new = compile_again(&sandbox, "bare");
    sandbox.tdcc(&["--custom=bare", "main.o", "bare.o", &new]).success();
    let changed = sandbox.read_text("records.td").replace("(add $a, $n)", "(sub $a, $n)");
    sandbox.write("records.td", changed);
    let new = compile_again(&sandbox, "patch");
    let message = sandbox.tdcc(&["main.o", "patch.o", &new]).failure();
    assert!(message.contains("disagree about the instruction `nudge`"), "{message}");
}

#[test]
fn ir_text_compiles() {
    let sandbox = sandbox();
    for level in LEVELS {
        let printed = sandbox.tdcc_and_run(&[level, "constructs.tir"]).success();
        assert_eq!(printed, sandbox.read_text("constructs.out"), "{level}");
    }
}

#[test]
fn objects_and_libraries_disassemble() {
    let sandbox = sandbox();
    let expected = sandbox.read_text("bare.dis");
    assert_eq!(sandbox.tdcc(&["dis", "bare.o"]).success(), expected);
    let names = ["absdiff", "swap_sum", "high_sum", "quotient", "long_way", "max_qb", "flip"];
    let uses = |text: &str| -> Vec<String> {
        let at = |line: &str| names.iter().find_map(|name| line.find(&format!(" {name} ")));
        text.lines().filter_map(|line| Some(line[at(line)?..].to_owned())).collect()
    };
    assert_eq!(uses(&expected).len(), names.len());
    sandbox.tdcc(&["-c", "patch.s", "-o", "assembled.o"]).success();
    for file in ["patch.o", "trap.o", "libpatch.so", "libtrap.so", "assembled.o"] {
        assert_eq!(uses(&sandbox.tdcc(&["dis", file]).success()), uses(&expected), "{file}");
    }
}

#[test]
fn a_profile_opens_and_grows() {
    let sandbox = sandbox();
    let report = sandbox.tdcc(&["profile", "--json", "profile"]).success();
    assert_eq!(report, sandbox.read_text("profile.json"));
    let new = compile_again(&sandbox, "patch");
    let script = format!("$TDCC main.o {new} ./libtrap.so; TDCC_PROFILE=profile ./a.out");
    assert_eq!(sandbox.shell(&script).success(), output(2));
    let grown = sandbox.tdcc(&["profile", "--json", "profile"]).success();
    assert_eq!(total(&grown), total(&report) + 2 * USES);
}
