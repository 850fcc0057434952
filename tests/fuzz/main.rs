//! Every reader takes damaged input without a panic, a hang or a huge allocation, and what it
//! accepts gets through the steps after it. docs/testing.md tells how to make the runs longer.

mod damage;
#[path = "../generators/mod.rs"]
mod generators;
mod records;
mod rounds;
#[path = "../support/mod.rs"]
mod support;

use fastrand::Rng;
use tdcc_backend::Machine;
use tdcc_frontend::c;
use tdcc_ir::Module;

use damage::Texts;
use support::{Sandbox, files_in, repo};

/// The files with this extension in some folders of the repository.
fn samples(folders: &str, extension: &str) -> Vec<String> {
    let files = folders.split(' ').flat_map(|folder| files_in(repo(folder), extension));
    files.map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned()).collect()
}

/// Each paragraph of these files is a unit. Short ones give more rounds in the same time.
fn paragraphs(text: &str) -> Vec<String> {
    text.split("\n\n").map(|it| format!("{it}\n")).collect()
}

fn c_options(rng: &mut Rng) -> c::Options {
    let names = ["gnu23", "gnu23", "gnu23", "gnu23", "gnu17", "c23", "gnu89"];
    let standard = c::Standard::from_name(rng.choice(names).unwrap()).unwrap();
    let [optimize, debug, exceptions] = [(); 3].map(|()| rng.bool());
    c::Options { standard, optimize, debug, exceptions, ..c::Options::default() }
}

fn result<T>(outcome: c::Outcome<T>) -> Option<T> {
    for message in &outcome.messages {
        assert!(
            message.source_line.get(message.span.clone()).is_some(),
            "no place: {}",
            message.message
        );
    }
    assert!(outcome.result.is_some() || outcome.messages.iter().any(|it| !it.is_warning));
    outcome.result
}

fn read_c(text: &[u8], options: &c::Options, machine: &Machine) -> Option<Module> {
    let source =
        c::Source { text, path: &repo("tests/custom/programs/a.c"), language: c::Language::C };
    result(c::compile(source, options, machine.empty_module()))
}

#[test]
fn preprocessor() {
    let mut samples = paragraphs(include_str!("directives.c"));
    samples.extend(paragraphs(include_str!("../preprocessor/corners.c")));
    let (texts, module) = (Texts::new(&samples), Machine::builtin().empty_module());
    rounds::run(
        "h",
        3000,
        |rng| texts.damaged(rng),
        |text, rng| {
            let languages = [
                c::Language::C,
                c::Language::C,
                c::Language::C,
                c::Language::Assembly,
                c::Language::Preprocessed,
            ];
            let source = c::Source {
                text,
                path: &repo("tests/fuzz/a.c"),
                language: rng.choice(languages).unwrap(),
            };
            let printing = c::Printing {
                without_markers: rng.bool(),
                comments: rng.u8(..4) == 0,
                ..Default::default()
            };
            result(c::preprocess(source, &c_options(rng), printing, &module)).is_some()
        },
    );
}

#[test]
fn short_c() {
    let (samples, machine) = (paragraphs(include_str!("constructs.c")), Machine::builtin());
    for sample in &samples {
        Sandbox::with(&[("a.c", sample)]).tdcc(&["-std=gnu23", "-c", "a.c"]).success();
    }
    let texts = Texts::new(&samples);
    rounds::run(
        "short.c",
        600,
        |rng| texts.damaged(rng),
        |text, rng| {
            read_c(text, &c_options(rng), machine)
                .is_some_and(|it| rounds::compile(machine, it, rng))
        },
    );
}

#[test]
fn long_c() {
    let (samples, machine) =
        (samples("tests/c tests/c/checked tests/codegen", "c"), Machine::builtin());
    let texts = Texts::new(&samples);
    rounds::run(
        "long.c",
        60,
        |rng| texts.damaged(rng),
        |text, rng| {
            let options = c::Options { standard: c::Options::default().standard, ..c_options(rng) };
            let Some(module) = read_c(text, &options, machine) else { return false };
            tdcc_ir::verify(&module).unwrap_or_else(|error| panic!("{error}"));
            // The backend would take most of the time.
            rng.u8(..16) > 0 || rounds::compile(machine, module, rng)
        },
    );
}

#[test]
fn llvm_text() {
    let mut samples = samples("tests/llvm", "ll");
    samples.extend((0..8).map(|seed| generators::llvm_vectors::program(seed, 1)[0].clone()));
    let texts = Texts::new(&samples);
    rounds::run("ll", 300, |rng| texts.damaged(rng), rounds::llvm_text);
}

#[test]
fn tir() {
    let mut samples = samples("backend/tests/tir/passes examples", "tir");
    let everything =
        include_str!("../../ir/tests/tir/everything.tir").replace("x86_pick", "x86_max_qb");
    samples.extend(std::iter::repeat_n(everything, 12));
    samples.extend((0..4).map(|seed| generators::tir::program(seed, 1)));
    let (texts, machine) = (Texts::new(&samples), Machine::builtin());
    rounds::run(
        "tir",
        500,
        |rng| texts.damaged(rng),
        |bytes, rng| {
            let text = String::from_utf8_lossy(bytes);
            match tdcc_ir::parse_with_lines(&text, "a.tir", machine.empty_module()) {
                Ok(module) => rounds::compile(machine, module, rng),
                Err(error) => {
                    assert!(text.get(error.span).is_some(), "the error has no place");
                    false
                }
            }
        },
    );
}
