//! The C front end: programs that must behave as gcc's builds do, errors, and limits.

mod support;

#[path = "c/errors.rs"]
mod errors;
#[path = "c/fortify.rs"]
mod fortify;
#[path = "c/limits.rs"]
mod limits;

use rayon::prelude::*;
use support::{LEVELS, Sandbox, compiler::cc_is_gcc, files_in, repo};
use tdcc_backend::Machine;
use tdcc_frontend::c;
use tdcc_ir as ir;

/// The stack that `c::compile` says it needs.
const STACK_BYTES: usize = 64 << 20;

/// Runs the front end alone on preprocessed text, and checks the IR that it gives.
fn compile(text: impl AsRef<[u8]>) -> Result<ir::Module, Box<c::Error>> {
    let text = text.as_ref();
    let run = || {
        let options = c::Options { optimize: true, ..c::Options::default() };
        let empty = Machine::builtin().empty_module();
        let source =
            c::Source { text, path: "test.i".as_ref(), language: c::Language::Preprocessed };
        let c::Outcome { result, messages, .. } = c::compile(source, &options, empty);
        let first_error = || Box::new(messages.into_iter().find(|it| !it.is_warning).unwrap());
        let module = result.ok_or_else(first_error)?;
        ir::verify(&module).unwrap_or_else(|error| panic!("{error}"));
        Ok(module)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
        thread.unwrap().join().unwrap_or_else(|_| {
            let end = &text[text.len().saturating_sub(8000)..];
            panic!("the text ends with {}", String::from_utf8_lossy(end))
        })
    })
}

/// What builds a program, which may name its flags in its first line.
fn arguments(path: &std::path::Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let flags = text.lines().next().unwrap().strip_prefix("// flags:").unwrap_or("");
    [path.to_str().unwrap(), "-lm"]
        .into_iter()
        .chain(flags.split_whitespace())
        .map(String::from)
        .collect()
}

/// clang refuses these or reads them otherwise, so without gcc the levels check each other.
const ONLY_FOR_GCC: [&str; 6] = [
    "control.c",
    "floats.c",
    "initializers.c",
    "library_builtins.c",
    "old_style.c",
    "wide_integers.c",
];

#[test]
fn programs_behave_as_with_gcc() {
    files_in(repo("tests/c"), "c").par_iter().for_each(|path| {
        let arguments = arguments(path);
        let (sandbox, arguments) =
            (Sandbox::new(), arguments.iter().map(String::as_str).collect::<Vec<_>>());
        if cc_is_gcc() || !ONLY_FOR_GCC.iter().any(|name| path.ends_with(name)) {
            return sandbox.assert_agrees_with_cc(&arguments);
        }
        let [plain, optimized] =
            LEVELS.map(|level| sandbox.tdcc_and_run(&[&arguments[..], &[level]].concat()));
        assert_eq!(
            (plain.status, plain.stdout),
            (optimized.status, optimized.stdout),
            "{arguments:?}"
        );
    });
}

/// These check themselves, since not every `cc` has C23 or agrees with gcc.
#[test]
fn programs_pass_their_own_checks() {
    files_in(repo("tests/c/checked"), "c").par_iter().for_each(|path| {
        for level in LEVELS {
            let arguments = [arguments(path), vec![level.into()]].concat();
            let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
            assert_eq!(Sandbox::new().tdcc_and_run(&arguments).success(), "", "{arguments:?}");
        }
    });
}

#[test]
fn label_differences_survive_every_form() {
    let source = std::fs::read_to_string(repo("tests/c/label_differences.c")).unwrap();
    let sandbox = Sandbox::with(&[("a.c", &source)]);
    let expected = sandbox.cc_and_run(&["a.c"]).success();
    for (flags, file) in [("-S", "a.s"), ("-O2 -S -masm=intel", "a.s"), ("-O2 --emit=ir", "a.tir")]
    {
        let script = format!("$TDCC {flags} a.c -o {file}; $TDCC run {file}");
        assert_eq!(sandbox.shell(&script).success(), expected, "{flags}");
    }
}

#[test]
fn linkage_follows_the_flags_and_pragmas() {
    let source = "int tentative; int given = 1; __attribute__((visibility(\"default\"))) int shown;
        static inline int unused(void) { return 1; }
        inline int borrowed(void) { return 2; }
        #pragma GCC visibility push(protected)
        int caller(void) { return borrowed(); }
        #pragma GCC visibility pop
        inline __attribute__((always_inline)) int late(void) { return 3; }
        int early(void) { return late(); }
        extern int late(void);
        __attribute__((weak)) void replaceable(void) {}\n";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    for flags in ["", "-fcommon", "-fvisibility=hidden", "-fgnu89-inline"] {
        let symbols = |compiler: &str| {
            let list = "readelf -sW a.o | awk '/GLOBAL|WEAK/ { print $8, $5, $6, $7 ~ /COM|UND/ ? $7 : \"\" }'";
            sandbox
                .shell(&format!(
                    "{compiler} {flags} -c a.c; {list} | grep -v _GLOBAL_OFFSET | sort"
                ))
                .success()
        };
        assert_eq!(symbols("$TDCC"), symbols("cc"), "{flags}");
    }
}

#[test]
fn inline_functions_are_kept_on_request() {
    let source = "static inline int called(void) { return 1; }
        static inline int idle(void) { return 2; }
        int caller(void) { return called(); }\n";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    let local = |flag: &str| {
        sandbox
            .shell(&format!("$TDCC -O2 {flag} -c a.c; nm a.o | awk '/ t / {{ print $3 }}'"))
            .success()
    };
    assert_eq!([local(""), local("-fkeep-inline-functions")], ["", "called\nidle\n"]);
}

#[test]
fn symbols_get_versions_and_survive_collection() {
    let source = r#"__attribute__((symver("f@V1"))) int old(void) { return 1; }
        __attribute__((symver("f@@V2"))) int new(void) { return 2; }
        __attribute__((used, retain, section(".tag"))) static const char tag[] = "RETAINED";"#;
    let sandbox =
        Sandbox::with(&[("a.c", source), ("a.map", "V1 { global: f; local: *; }; V2 { f; } V1;")]);
    let script = "$TDCC -O2 -shared -fPIC a.c -Wl,--version-script=a.map,--gc-sections -o a.so
        nm -Dj a.so | grep ^f | sort; grep -c RETAINED a.so";
    assert_eq!(sandbox.shell(script).success(), "f@@V2\nf@V1\n1\n");
}

#[test]
fn intrinsics_need_no_declaration_and_accept_a_matching_one() {
    for (declaration, expected) in
        [("", "-1"), ("unsigned __builtin_x86_max_qb(unsigned, unsigned);", "4294967295")]
    {
        let source = format!(
            "#include <stdio.h>\n{declaration}
            int main(void) {{ printf(\"%ld\", (long)__builtin_x86_max_qb(0xff00ff00, 0x00ff00ffL)); }}"
        );
        assert_eq!(Sandbox::with(&[("a.c", &source)]).tdcc_and_run(&["a.c"]).success(), expected);
    }
}

#[test]
fn ms_abi_links_with_cc() {
    let run = |caller: &str, callee: &str| {
        let script = format!(
            "{caller} -c -xc $REPO/tests/c/ms_abi.h -o a.o; {callee} -DCALLEE -c -xc $REPO/tests/c/ms_abi.h -o b.o
            cc a.o b.o; ./a.out"
        );
        Sandbox::new().shell(&script).success()
    };
    let expected = run("cc", "cc");
    for tdcc in ["$TDCC --verify -g -masm=intel", "$TDCC --verify -O2 -fPIC"] {
        assert_eq!([run(tdcc, "cc -O2"), run("cc -O2", tdcc)], [&*expected; 2], "{tdcc}");
    }
}
