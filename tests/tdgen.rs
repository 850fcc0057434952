//! The `tdgen` command. The second suite checks the same `.td` files against `llvm-tblgen`.

mod support;

use insta::assert_snapshot;
use std::fs;
use support::{Outcome, Sandbox, files_in, repo};

const TDGEN: &str = env!("CARGO_BIN_EXE_tdgen");

/// Runs it in a folder that holds a copy of `tests/td`.
fn on_samples(arguments: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    for file in files_in(repo("tests/td"), "td") {
        sandbox.write(file.file_name().unwrap(), fs::read(&file).unwrap());
    }
    sandbox.run(TDGEN, arguments)
}

fn on_text(text: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("in.td", text);
    sandbox.run(TDGEN, &[&["in.td"], flags].concat())
}

#[test]
fn prints_records() {
    for name in ["values", "records", "statements", "modern", "anonymous"] {
        assert_snapshot!(name, on_samples(&[&format!("{name}.td")]).success());
    }
}

#[test]
fn rejects_what_the_language_forbids() {
    let programs = fs::read_to_string(repo("tests/td/rejected.txt")).unwrap();
    let messages: String =
        programs.lines().map(|program| on_text(program, &[]).failure()).collect();
    assert_snapshot!(messages);
}

#[test]
fn dumps_json() {
    let source = "def op;\nmulticlass M { def a { field bits<1> r; bits<2> b = {r, 1}; dag d = (op \"\\t\":$s); } }\ndefm x : M;";
    assert_snapshot!(on_text(source, &["--dump-json"]).success());
}

#[test]
fn prints_sets_and_enums_with_one_dash_or_two() {
    assert_snapshot!(on_samples(&["registers.td", "-print-sets"]).success());
    let expected = "R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, \n";
    assert_eq!(
        on_samples(&["registers.td", "-print-enums", "-class=Register"]).success(),
        expected
    );
    assert_eq!(
        on_samples(&["--print-enums", "--class", "Register", "registers.td"]).success(),
        expected
    );
    let message = on_samples(&["registers.td", "--print-enums", "--class=Registr"]).failure();
    assert!(message.contains("did you mean `Register`?"), "{message}");
}

#[test]
fn explains_a_record() {
    assert_snapshot!(on_samples(&["statements.td", "--explain", "ADD_64r"]).success());
    let json = on_samples(&["records.td", "--explain", "closed", "--json"]).success();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let places = json["fields"][0]["set_at"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["location"].as_str().unwrap());
    assert_eq!(
        places.collect::<Vec<_>>(),
        ["records.td:22:17", "records.td:24:7", "records.td:25:7", "records.td:29:5"]
    );
}

#[test]
fn explains_a_register_class() {
    assert_snapshot!(on_samples(&["registers.td", "--explain-class", "GPR"]).success());
    let json = on_samples(&["registers.td", "--explain-class=Pairs", "--json"]).success();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["order"], serde_json::json!(["R4_R5", "R6_R7", "R0_R1", "R2_R3"]));
    assert_eq!(json["alt_orders"], serde_json::json!([]));
    assert_eq!(
        (&json["size"], &json["copy_cost"], &json["allocatable"]),
        (&64.into(), &(-1).into(), &false.into())
    );
}

#[test]
fn reads_our_own_target() {
    let target = repo("backend/x86/X86.td");
    let run = |flags: &[&str]| {
        Sandbox::new().run(TDGEN, &[&[target.to_str().unwrap()], flags].concat()).success()
    };
    assert!(run(&["--explain-class", "GR32"]).contains("EAX"));
    assert!(run(&["--gen-rust"]).contains("EAX"));
}

#[test]
fn names_a_backend_that_it_lacks() {
    let message = on_text("", &["-gen-instr-info"]).failure();
    assert!(
        message.contains("no `--gen-instr-info` backend") && message.contains("--gen-rust"),
        "{message}"
    );
}

#[test]
fn follows_the_version_that_is_asked_for() {
    let source = "def op; def a { dag d = (op:$name); }";
    assert!(on_text(source, &[]).success().contains("(op:name)"));
    assert!(on_text(source, &["--llvm-version=22"]).success().contains("(op:$name)"));
    assert!(on_samples(&["modern.td", "--llvm-version=19"]).failure().contains("not in LLVM 19"));
}

#[test]
fn includes_and_writes_a_rule_for_make() {
    let sandbox = Sandbox::with(&[("a.td", "include \"é b.td\"\n#ifdef ON\ndef on : B;\n#endif")]);
    fs::create_dir(sandbox.path("lib")).unwrap();
    sandbox.write("lib/é b.td", "class B;");
    sandbox.run(TDGEN, &["a.td", "-I", "lib", "-DON", "-o", "out", "-d", "out.d"]).success();
    assert!(sandbox.read_text("out").contains("def on {\t// B"));
    assert_eq!(sandbox.read_text("out.d"), "out: lib/é\\ b.td\n");
    let piped = sandbox.shell(&format!("'{TDGEN}' -I=lib -D ON < a.td")).success();
    assert_eq!(piped, sandbox.read_text("out"));
}

#[test]
fn leaves_an_unchanged_output_untouched() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::new();
    let inode_after = |source: &str| {
        sandbox.write("a.td", source);
        sandbox.run(TDGEN, &["a.td", "-o", "out", "--write-if-changed"]).success();
        fs::metadata(sandbox.path("out")).unwrap().ino()
    };
    let first = inode_after("def a;");
    assert_eq!(inode_after("def a; // The same."), first);
    let inode_with = |flags: &str| {
        sandbox.shell(&format!("{TDGEN} a.td -o out {flags}")).success();
        fs::metadata(sandbox.path("out")).unwrap().ino()
    };
    assert_eq!(inode_with("-write-if-changed=0 -write-if-changed=true"), first);
    assert_ne!(inode_with("-write-if-changed --write-if-changed=false"), first);
    inode_after("def a; def b;");
    assert!(sandbox.read_text("out").contains("def b"));
    assert_eq!(sandbox.names(), ["a.td", "out"]);
}

#[test]
fn harms_no_file_when_it_fails() {
    let sandbox = Sandbox::with(&[
        ("bad.td", "def"),
        ("good.td", "include \"part.td\""),
        ("out", "old"),
        ("part.td", "def a;"),
    ]);
    sandbox.run(TDGEN, &["bad.td", "-o", "out"]).failure();
    assert!(
        sandbox.run(TDGEN, &["good.td", "-o", "./part.td"]).failure().contains("also an input")
    );
    assert!(
        sandbox.run(TDGEN, &["good.td", "-o", "/dev/full"]).failure().contains("No space left")
    );
    assert!(
        sandbox
            .run(TDGEN, &["good.td", "-o", "absent/out"])
            .failure()
            .contains("cannot write `absent/out`")
    );
    let limited = sandbox.shell(&format!("ulimit -f 0; {TDGEN} good.td -o out")).failure();
    assert!(limited.contains("too large"), "{limited}");
    assert_eq!(
        (sandbox.read_text("out"), sandbox.read_text("part.td")),
        ("old".into(), "def a;".into())
    );
    assert_eq!(sandbox.names(), ["bad.td", "good.td", "out", "part.td"]);
}

#[test]
fn stops_quietly_at_a_closed_pipe() {
    let sandbox = Sandbox::with(&[("a.td", "foreach i = 0...20000 in def a#i;")]);
    assert_eq!(sandbox.shell(&format!("('{TDGEN}' a.td 2>&3 | head -c 3) 3>&1")).success(), "---");
}

#[test]
fn reads_files_as_people_save_them() {
    for name in ["values.td", "statements.td"] {
        let clean = fs::read_to_string(repo("tests/td").join(name)).unwrap()
            + "def z { code c = [{\n}]; }\n";
        let expected = on_text(&clean, &[]).success();
        let variants = [
            format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
            clean.replace("\n  ", "\n\t").trim_end().into(),
            [b"// caf\xe9 in Latin-1\n", clean.as_bytes()].concat(),
        ];
        for variant in variants {
            assert_eq!(on_text(variant, &[]).success(), expected);
        }
    }
    assert!(on_text(b"\xff\xfed\0e\0f\0", &[]).failure().contains("UTF-16"));
    assert!(on_text(b"defvar s = \"caf\xe9\";", &[]).failure().contains("not UTF-8"));
}

#[test]
fn helps() {
    assert!(Sandbox::new().run(TDGEN, &["-help"]).success().contains("Examples:"));
    assert!(
        Sandbox::new().run(TDGEN, &["--completions", "bash"]).success().contains("--explain-class")
    );
}

/// Set `TDCC_FUZZ_ROUNDS` for a longer search.
#[test]
fn damaged_input_gives_records_or_a_placed_error() {
    let rounds = std::env::var("TDCC_FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let samples: Vec<_> = files_in(repo("tests/td"), "td")
        .iter()
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();
    let samples: Vec<_> = samples.iter().map(|sample| support::td::pieces(sample)).collect();
    for seed in 0..rounds {
        let source = support::td::mutate(&samples, seed);
        let check = || match tdgen::Loader::new().text("in.td", source.clone()).load() {
            Ok(records) => {
                records.print(&mut std::io::sink()).unwrap();
                records.derived_from("Set").for_each(|set| drop(set.set("Elements")));
            }
            Err(error) => assert!(error.to_string().contains("in.td:"), "{error}"),
        };
        assert!(std::panic::catch_unwind(check).is_ok(), "seed {seed}:\n{source}");
    }
}
