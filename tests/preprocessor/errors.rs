//! What the preprocessor refuses, and where errors point.

use crate::support::Sandbox;

#[test]
fn errors_name_their_macros_and_includes() {
    let sandbox = Sandbox::with(&[
        ("a.c", "#include \"outer.h\"\nint g(void) { return SUM(1,\n\t\tcuont); }\n"),
        (
            "outer.h",
            "#define FIELD(p) (p)->size\n#define SUM(a, b) ((a) + (b))\n#include \"inner.h\"\n",
        ),
        ("inner.h", "#define SIZE(p) (FIELD(p) + 1)\nint f(int *p) { return SIZE(p); }\n"),
    ]);
    insta::assert_snapshot!(sandbox.tdcc(&["-c", "a.c"]).failure());
}

#[test]
fn faulty_directives_are_refused_at_their_place() {
    let cases = [
        ("#inclde <a.h>", "1:2", "did you mean `include`?"),
        ("#include <nowhere.h>", "1:10", "cannot find the file `nowhere.h`"),
        ("#include <a.c>", "1:10", "in quotes"),
        ("#include", "1:9", "expected `<NAME>`"),
        ("#include \"/dev/zero\"", "1:10", "larger than"),
        ("#define 3", "1:9", "a macro's name"),
        ("#define F(a, a)", "1:14", "two parameters"),
        ("#define F(a) #b", "1:15", "a parameter after `#`"),
        ("#define F(a) a ##", "1:16", "each side"),
        ("#define F(...) __VA_OPT__(", "1:16", "never closed"),
        ("#define F(a, b) a ## b\nint F(x, +);", "2:10", "one token of `x` and `+`"),
        ("#define F(a)\nF(1, 2)", "2:1", "takes 1 argument, not 2"),
        ("#define F(a)\nF(1\n", "2:1", "never closed"),
        ("#if 1 / 0\n#endif", "1:7", "divides by zero"),
        ("#if 1.0\n#endif", "1:5", "integers"),
        ("#if F(1)\n#endif", "1:6", "expected an operator"),
        ("\n#ifdef X\n", "2:2", "no `#endif`"),
        ("#if 1\n#else\n#elif 1\n#endif", "3:2", "follow `#else`"),
        ("#endif", "1:2", "has no `#if`"),
        ("#error it's  wrong", "1:2", "#error it's  wrong"),
        ("int a; /* open", "1:8", "never closed"),
        ("#pragma GCC poison gets\nint gets;", "2:5", "forbids `gets`"),
        ("#line 70 \"other.y\"\n\nint a = b;", "other.y:71:9", "not declared"),
        ("#embed \"a.c\" what(1)", "1:14", "no such parameter"),
    ];
    let sandbox = Sandbox::new();
    for (text, place, cause) in cases {
        sandbox.write("a.c", text);
        let message = sandbox.tdcc(&["-fsyntax-only", "a.c"]).failure();
        assert!(
            message.contains(&format!("{place}\n")) && message.contains(cause),
            "{text}\n{message}"
        );
    }
}

#[test]
fn warnings_follow_their_flags() {
    let text = "#define A 1\n#define A  1\n#define A 2\n#warning careful\n#if B\n#endif\n#pragma message \"hi \" \"there\"\n";
    let sandbox = Sandbox::with(&[("a.c", text)]);
    let firsts = |flags: &str| {
        let script = format!(
            "$TDCC -fsyntax-only {flags} a.c 2>&1 | grep -E '^(warning|error)' | cut -c-18 | xargs -d'\\n' || true"
        );
        sandbox.shell(&script).success()
    };
    assert_eq!(firsts(""), "warning: the macro warning: #warning  warning: hi there\n");
    assert_eq!(
        firsts("-Werror -Wundef -Wno-cpp"),
        "error: the macro ` error: `B` is no m warning: hi there\n"
    );
    assert_eq!(firsts("-w"), "\n");
}

#[test]
fn bombs_and_loops_are_refused() {
    let doubling = |first: &str, step: &dyn Fn(usize) -> String, last: &str| {
        format!("{first}\n{}{last}", (1..=60).map(|level| step(level) + "\n").collect::<String>())
    };
    let nested =
        |open: &str, middle: &str, close: &str| open.repeat(3000) + middle + &close.repeat(3000);
    let cases = [
        (
            doubling(
                "#define A0(x) x",
                &|it| format!("#define A{it}(x) A{}(x x)", it - 1),
                "A60(;)",
            ),
            "tokens to expand",
        ),
        (
            doubling(
                "#define A0(x) x",
                &|it| format!("#define A{it}(x) A{}(x##x)", it - 1),
                "A60(a)",
            ),
            "tokens to expand",
        ),
        ("#include \"a.c\"\n#include \"a.c\"\n".to_owned(), "more than 200 deep"),
        (format!("#if {}\n#endif", nested("(", "1", ")")), "levels deep"),
        (format!("#define F(x) x\n{}", nested("F(", "1", ")")), "levels deep"),
    ];
    let sandbox = Sandbox::new();
    for (text, cause) in cases {
        sandbox.write("a.c", &text);
        let message = sandbox.tdcc(&["-E", "a.c"]).failure();
        assert!(message.contains(cause) && message.len() < 5000, "{text}\n{message}");
    }
}

/// Each line that ends with `// error` has one, and no other line has any.
#[test]
fn one_run_reports_each_error_and_no_echo() {
    let text =
        std::fs::read_to_string(crate::support::repo("tests/preprocessor/mistakes.c")).unwrap();
    let sandbox = Sandbox::with(&[("a.c", &text)]);
    let lines = |flag: &str| -> Vec<usize> {
        let message = sandbox.tdcc(&["-c", "a.c", flag]).failure();
        let places = message.lines().filter_map(|line| line.split_once("--> a.c:"));
        places.map(|(_, place)| place.split(':').next().unwrap().parse().unwrap()).collect()
    };
    let marked = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("// error"));
    let expected: Vec<usize> = marked.map(|(number, _)| number).collect();
    assert_eq!(lines("-fmax-errors=0"), expected);
    assert_eq!(lines("-O2"), expected[..20]);
    assert_eq!(lines("-Wfatal-errors"), expected[..1]);
    assert_eq!(sandbox.names(), ["a.c"]);
}

#[test]
fn a_header_that_a_macro_names_has_its_place() {
    let sandbox =
        Sandbox::with(&[("a.c", "#define H \"a.h\"\n#include H\n"), ("a.h", "int x = y;\n")]);
    let message = sandbox.tdcc(&["-c", "a.c"]).failure();
    assert!(message.contains("a.h:1:9") && message.contains("included from a.c:2:10"), "{message}");
}
