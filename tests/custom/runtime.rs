//! The runtime in real processes: modes, signals, threads, libraries, links and profiles.

use crate::support::{LEVELS, Sandbox, TDCC, repo};
use crate::{ABSDIFF, ILLEGAL_INSTRUCTION, RUNNING_MODES, counts, holds, sandbox};

const WITH_RUNTIME: [&str; 2] = ["--custom=patch", "--custom=trap"];

fn has_runtime(program: &[u8]) -> bool {
    holds(program, b"TDCC_PROFILE")
}

#[test]
fn each_mode_holds_and_does_what_it_says() {
    let sandbox = sandbox();
    let holds_max_qb =
        |bytes: &[u8]| bytes.windows(4).any(|it| matches!(it, [0xF0, 0xC1..=0xFF, 0x66, 0x90]));
    let modes = [
        ("patch", true, true, "native\n"),
        ("trap", true, true, "trapping\n"),
        ("expand", false, false, "native\n"),
        ("bare", true, false, ""),
    ];
    for (mode, encoding, runtime, output) in modes {
        let outcome = sandbox.tdcc_and_run(&["--custom", mode, "state.c"]);
        let status = if mode == "bare" { ILLEGAL_INSTRUCTION } else { 0 };
        assert_eq!((outcome.status, &*outcome.stdout), (status, output), "{mode}");
        let program = sandbox.read("by-tdcc");
        assert_eq!((holds_max_qb(&program), has_runtime(&program)), (encoding, runtime), "{mode}");
    }
    let example = repo("examples/max_qb.c");
    let expansion =
        sandbox.tdcc(&["-S", "-o-", "--custom=expand", example.to_str().unwrap()]).success();
    assert!(expansion.contains("pmaxub"), "{expansion}");
}

#[test]
fn the_runtime_is_linked_only_for_what_the_linker_takes() {
    let sandbox = sandbox();
    sandbox.write("plain.c", "#include <signal.h>\nint main(void) { signal(SIGINT, SIG_DFL); }");
    sandbox.shell("$TDCC -c state.c library.c; ar rc libstate.a state.o library.o").success();
    sandbox.tdcc_and_run(&["plain.c", "libstate.a"]).success();
    assert!(!has_runtime(&sandbox.read("by-tdcc")));
    for link in [
        &["-L.", "-lstate"][..],
        &["state.o", "-static"],
        &["state.o", "-no-pie", "-s", "-Wl,--gc-sections"],
        &["state.o", "-Wl,--gc-sections,-z,start-stop-gc"],
    ] {
        assert_eq!(sandbox.tdcc_and_run(link).success(), "native\n", "{link:?}");
    }
    assert_eq!(sandbox.tdcc_and_run(&["state.o", "--custom=bare"]).status, ILLEGAL_INSTRUCTION);
}

#[test]
fn a_program_may_use_the_names_that_the_runtime_replaces() {
    let source = "int signal[2] = {2, 6};\nint main(void) { return __builtin_x86_max_qb(signal[0], signal[1]); }";
    assert_eq!(Sandbox::with(&[("main.c", source)]).tdcc(&["run", "main.c"]).status, 6);
}

#[test]
fn threads_forks_and_constructors_are_counted_exactly() {
    let sandbox = sandbox();
    for (mode, level) in
        RUNNING_MODES.into_iter().flat_map(|mode| LEVELS.map(|level| (mode, level)))
    {
        assert_eq!(
            sandbox.tdcc(&["run", mode, level, "-pthread", "threads.c"]).success(),
            "8000\n"
        );
    }
    for mode in WITH_RUNTIME {
        let outcome = sandbox.tdcc(&["run", mode, "--profile=json", "-pthread", "threads.c"]);
        let expected =
            [("", 8003), (" in first", 1), (" in last", 1), (" in main", 1), (" in work", 8000)];
        assert_eq!(
            counts(&outcome),
            expected.map(|(place, count)| (format!("max_qb{place}"), count)).into()
        );
        assert_eq!(outcome.success(), "8000\n");
    }
}

#[test]
fn a_profile_survives_a_crash_and_keeps_the_status() {
    let sandbox = sandbox();
    let outcome = sandbox.tdcc(&["run", "--profile", "handlers.c", "--", "trap"]);
    assert_eq!(outcome.status, ILLEGAL_INSTRUCTION);
    insta::assert_snapshot!(outcome.stderr);
}

#[test]
fn a_built_program_adds_to_the_profile_that_the_environment_names() {
    let sandbox = sandbox();
    let script = "$TDCC state.c; export TDCC_PROFILE=counts; ./a.out; ./a.out; $TDCC profile --json counts >&2";
    let outcome = sandbox.shell(script);
    assert_eq!((counts(&outcome)["max_qb in main"], &*outcome.stdout), (2, "native\nnative\n"));
    assert!(sandbox.tdcc(&["profile", "state.c"]).failure().contains("is no profile"));
}

#[test]
fn other_illegal_instructions_and_handlers_behave_as_without_the_runtime() {
    let sandbox = sandbox();
    for mode in RUNNING_MODES {
        sandbox.tdcc(&[mode, "handlers.c"]).success();
        assert_eq!(sandbox.run("./a.out", &["return"]).success(), "done\n", "{mode}");
        for ending in ["trap", "ignored-trap", "raise"] {
            assert_eq!(
                sandbox.run("./a.out", &[ending]).status,
                ILLEGAL_INSTRUCTION,
                "{mode} {ending}"
            );
        }
    }
}

#[test]
fn no_function_of_the_c_library_blocks_a_trap() {
    let sandbox = sandbox();
    for flags in [&["--custom=trap"][..], &["--custom=trap", "-static"], &["--custom=patch"]] {
        assert_eq!(sandbox.tdcc_and_run(&[flags, &["masks.c"]].concat()).success(), "108\n");
    }
}

#[test]
fn shared_libraries_work_in_every_mix_of_modes() {
    let sandbox = sandbox();
    sandbox.run("cc", &["plugins.c", "-o", "plugins"]).success();
    for (first, second) in WITH_RUNTIME.into_iter().flat_map(|a| WITH_RUNTIME.map(|b| (a, b))) {
        sandbox.tdcc(&[first, "-shared", "-fPIC", "library.c", "-o", "libone.so"]).success();
        sandbox.tdcc(&[second, "-shared", "-fPIC", "library.c", "-o", "libtwo.so"]).success();
        let outcome = sandbox.run("./plugins", &[]);
        assert_eq!((outcome.status, &*outcome.stdout), (42, "done\n"), "{first} {second}");

        let outcome = sandbox.tdcc(&["run", "--profile=json", second, "linked.c", "./libone.so"]);
        assert_eq!((counts(&outcome)["max_qb in in_library"], counts(&outcome)["max_qb"]), (1, 4));
        assert_eq!(outcome.success(), "2\n", "{first} {second}");
    }
}

#[test]
fn where_patching_is_forbidden_instructions_trap() {
    let sandbox = sandbox();
    sandbox.run("cc", &["forbid.c", "-o", "forbid"]).success();
    let script = "$TDCC state.c; ./forbid ./a.out; $TDCC handlers.c; ./forbid ./a.out return
        $TDCC threads.c; TDCC_PROFILE=counts ./forbid ./a.out; $TDCC profile --json counts >&2";
    let outcome = sandbox.shell(script);
    assert_eq!((counts(&outcome)["max_qb"], &*outcome.stdout), (8003, "trapping\ndone\n8000\n"));
}

#[test]
fn inputs_that_disagree_do_not_link() {
    let with_opcode = |record: &str| format!("let Opcode = 0x06 in {record}");
    let sandbox = Sandbox::with(&[
        ("one.td", ABSDIFF),
        ("renamed_operands.td", &ABSDIFF.replace("$a", "$left")),
        ("meaning.td", &ABSDIFF.replace("sub", "add")),
        ("encoding.td", &with_opcode(ABSDIFF)),
        ("name.td", &with_opcode(&ABSDIFF.replace("absdiff", "other"))),
        ("f.c", "int f(int a) { return BUILTIN(a, 10); }"),
        (
            "main.c",
            "int f(int);\nint main(int n, char **v) { return __builtin_x86_absdiff(f(n), 2); }",
        ),
    ]);
    let link = |ours: &str, theirs: &str, builtin: &str, make: &str| {
        sandbox.shell(&format!(
            "rm -f a.out f.o libf.*; $TDCC --isa {theirs}.td -DBUILTIN=__builtin_x86_{builtin} -fPIC -c f.c; {make}
            $TDCC --isa {ours}.td main.c -L. -lf; LD_LIBRARY_PATH=. ./a.out"
        ))
    };
    for make in ["ar rc libf.a f.o", "$TDCC -shared f.o -o libf.so"] {
        assert_eq!(link("one", "renamed_operands", "absdiff", make).status, 7);
        for theirs in ["meaning", "encoding"] {
            let message = link("one", theirs, "absdiff", make).failure();
            assert!(message.contains("disagree about the instruction `absdiff`"), "{message}");
        }
        assert!(
            link("encoding", "name", "other", make).failure().contains("what one encoding means")
        );
        assert!(!sandbox.path("a.out").exists());
    }
}

#[test]
fn short_code_replaces_its_site_unless_it_is_counted() {
    let isa = "def plus : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b), (add $a, $b)>;";
    let source = "__attribute__((noinline)) int f(int a, int b) { return __builtin_x86_plus(a, b); }
        int main(int n, char **unused) { return f(n, 4) + 10 * (*(volatile unsigned char *)f == 0xe9); }";
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", source)]);
    assert_eq!(sandbox.tdcc(&["run", "-O2", "--isa", "my.td", "main.c"]).status, 5);
    let outcome = sandbox.tdcc(&["run", "-O2", "--profile=json", "--isa", "my.td", "main.c"]);
    assert_eq!((outcome.status, counts(&outcome)["plus"]), (15, 1));
}

#[test]
fn a_function_with_a_hot_site_runs_as_its_copy_unless_it_is_counted() {
    let source = "__attribute__((noinline)) int f(int n) {
            int total = 0;
            while (n--) total += __builtin_x86_max_qb(n, 3);
            return total;
        }
        int main(int n, char **unused) { return f(n + 4) + 100 * (*(volatile unsigned char *)f == 0xe9); }";
    let sandbox = Sandbox::with(&[("main.c", source)]);
    assert_eq!(sandbox.tdcc_and_run(&["-O2", "main.c"]).status, 116);
    assert!(sandbox.tdcc(&["dis", "by-tdcc"]).success().contains("\nf.native."));
    let outcome = sandbox.tdcc(&["run", "-O2", "--profile=json", "main.c"]);
    assert_eq!((outcome.status, counts(&outcome)["max_qb in f"]), (16, 5));
    // Assembly may be edited, and a copy would not follow.
    assert_eq!(sandbox.shell("$TDCC -O2 -S main.c; $TDCC run main.s").status, 16);
}

#[test]
fn code_that_runs_before_the_runtime_may_use_an_instruction() {
    let source = r#"static volatile int early = 3;
        static __attribute__((noinline)) int larger(int a) { return __builtin_x86_max_qb(a, early); }
        static int forty(void) { return 40; }
        static void *resolve(void) { return larger(1) == 3 ? forty : 0; }
        int chosen(void) __attribute__((ifunc("resolve")));
        static void first(void) { early = __builtin_x86_max_qb(early, 5); }
        __attribute__((section(".preinit_array"), used)) static void (*entry)(void) = first;
        int main(void) { return chosen() + __builtin_x86_max_qb(early, 1); }"#;
    let sandbox = Sandbox::with(&[("main.c", source)]);
    for (mode, level) in WITH_RUNTIME.into_iter().zip(LEVELS) {
        assert_eq!(sandbox.tdcc(&["run", mode, level, "main.c"]).status, 45, "{mode}");
    }
}

#[test]
fn code_that_runs_before_the_runtime_may_match_a_pattern() {
    let isa =
        "def mix : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (xor (mul $a, $b), 77)>;
        def : Pat<(xor (mul GR32:$a, GR32:$b), 77), (mix $a, $b)>;";
    let source = r#"static volatile int x = 3, y = 4;
        static int forty(void) { return 40; }
        static void *resolve(void) { return (x * y ^ 77) == 65 ? forty : 0; }
        int chosen(void) __attribute__((ifunc("resolve")));
        int main(void) { return chosen() + (x * y ^ 77) - 105; }"#;
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", source)]);
    for (mode, level) in WITH_RUNTIME.into_iter().zip(LEVELS) {
        let outcome =
            sandbox.tdcc(&["run", "--profile=json", "--isa", "my.td", mode, level, "main.c"]);
        assert_eq!((outcome.status, counts(&outcome)["mix"]), (0, 1), "{mode}");
    }
}

#[test]
fn a_profiled_program_decides_what_an_interrupt_does() {
    let source = "#include \"check.h\"
        int main(void) { kill(getppid(), SIGINT); usleep(200000); USE(); raise(SIGINT); }";
    let sandbox = sandbox();
    sandbox.write("main.c", source);
    let outcome =
        sandbox.run("env", &["--default-signal=INT", TDCC, "run", "--profile=json", "main.c"]);
    assert_eq!((outcome.status, counts(&outcome)["max_qb"]), (128 + 2, 1));
}

#[test]
fn the_runtime_starts_without_calling_the_programs_own_functions() {
    let source = "#define USE(x) __builtin_x86_max_qb(x, 0)
        void *memset(void *to, int byte, unsigned long n) { while (n--) ((char *)to)[n] = USE(byte); return to; }
        void *memcpy(void *to, const void *from, unsigned long n) { while (n--) ((char *)to)[n] = USE(((char *)from)[n]); return to; }
        int main(int n, char **unused) { return USE(n + 4); }";
    let sandbox = Sandbox::with(&[("main.c", source)]);
    for mode in WITH_RUNTIME {
        assert_eq!(sandbox.tdcc(&["run", mode, "main.c"]).status, 5, "{mode}");
    }
}
