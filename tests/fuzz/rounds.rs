//! Runs a check on seeded inputs within this process, and keeps those on which it fails.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use fastrand::Rng;
use tdcc_backend::custom::Mode;
use tdcc_backend::output::Syntax;
use tdcc_backend::{Backend, Format, Machine};
use tdcc_ir::Module;

use crate::support::seed_range;

/// As in the command.
const STACK_BYTES: usize = 64 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// How much the process may grow in one round.
const MEMORY_LIMIT_PAGES: u64 = (3 << 30) / 4096;

/// `check` tells whether an input was accepted, and panics at a fault. The extension names the files.
pub fn run(
    extension: &str,
    usual_rounds: u64,
    make: impl Fn(&mut Rng) -> Vec<u8> + Sync,
    check: impl Fn(&[u8], &mut Rng) -> bool + Sync,
) {
    let folder = format!("{}/fuzz", env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(&folder).unwrap();
    // A stack overflow or a failed allocation leaves no time to save the input.
    let latest = format!("{folder}/latest.{extension}");
    let file = std::fs::File::create(&latest).unwrap();
    let (seeds, (heartbeat, beats)) = (seed_range("TDCC_FUZZ_ROUNDS", 0..usual_rounds), channel());
    std::thread::spawn(move || watch(&beats, &latest));

    let (mut accepted, mut faults) = (0, BTreeMap::new());
    let mut round = |seed: u64| {
        let rng = &mut Rng::with_seed(seed);
        let input = make(rng);
        file.write_all_at(&input, 0).and_then(|()| file.set_len(input.len() as u64)).unwrap();
        heartbeat.send(seed).unwrap();
        match catch_unwind(AssertUnwindSafe(|| check(&input, rng))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                let path = format!("{folder}/{seed}.{extension}");
                std::fs::write(&path, &input).unwrap();
                let kind = text.replace(|it: char| it.is_ascii_digit(), "");
                faults.entry(kind).or_insert(format!("{path}: {text}\n"));
            }
        }
    };
    // With a second thread, the C front end hands its tokens over in another way.
    let pools = [1, 2].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .build()
            .unwrap()
    });
    seeds.clone().for_each(|seed| pools[usize::from(seed % 4 == 0)].install(|| round(seed)));
    let rounds = seeds.end - seeds.start;
    println!("{extension}: {rounds} inputs, of which {accepted} were accepted");
    assert!(faults.is_empty(), "{}", faults.into_values().collect::<String>());
    assert!((1..rounds).contains(&accepted), "the damage is too light or too heavy");
}

/// Ends the process if a round takes too much time or memory.
fn watch(beats: &Receiver<u64>, latest: &str) {
    let resident = || -> u64 {
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        pages.split(' ').nth(1).unwrap().parse().unwrap()
    };
    let (mut seed, mut slow_since) = (0, None);
    loop {
        match beats.recv_timeout(Duration::from_millis(100)) {
            Ok(next) => (seed, slow_since) = (next, None),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let (start, pages) = *slow_since.get_or_insert((Instant::now(), resident()));
                if start.elapsed() > TIME_LIMIT || resident() > pages + MEMORY_LIMIT_PAGES {
                    // What the macros print would be lost with the test's captured output.
                    _ = writeln!(
                        std::io::stderr(),
                        "{latest}, of seed {seed}, takes too long or too much memory"
                    );
                    std::process::exit(1);
                }
            }
        }
    }
}

/// Takes what a reader has accepted through the backend, in some way. That may refuse it, but not as its own fault.
pub fn compile(machine: &Machine, mut module: Module, rng: &mut Rng) -> bool {
    tdcc_ir::verify(&module).unwrap_or_else(|error| panic!("the reader made wrong IR: {error}"));
    if module.files.is_empty() {
        module.files.push("input".into());
    }
    let mut backend = Backend::new(machine);
    backend.runs_optimizer = rng.bool();
    backend.options.optimize = backend.runs_optimizer;
    (backend.options.pic, backend.options.verify) = (rng.bool(), true);
    backend.custom = rng.choice([Mode::Patch, Mode::Trap, Mode::Expand, Mode::Bare]).unwrap();
    backend.debug_directory = rng.bool().then(|| "/".into());
    let formats = [
        Format::Object,
        Format::Object,
        Format::Assembly(Syntax::Att),
        Format::Assembly(Syntax::Intel),
    ];
    let Err(error) = backend.compile(module, rng.choice(formats).unwrap()) else { return true };
    let is_own_fault = ["wrong IR", "allocation is wrong", "allocation failed"]
        .iter()
        .any(|it| error.message.contains(it));
    assert!(!is_own_fault, "{}", error.message);
    false
}

pub fn llvm_text(text: &[u8], rng: &mut Rng) -> bool {
    match tdcc_frontend::llvm::read(text, "a.ll", Machine::builtin().empty_module()) {
        Ok(module) => compile(Machine::builtin(), module, rng),
        Err(error) => {
            assert!(text.get(error.span).is_some(), "the error has no place");
            false
        }
    }
}
