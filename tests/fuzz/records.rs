//! The files that custom instructions bring: records, assembly, objects, profiles and counts.

use fastrand::Rng;
use tdcc_backend::Machine;
use tdcc_backend::custom::{
    Catalog, Counts, Mode, PatternedMemory, Samples, Support, Survey, disassemble,
};
use tdcc_backend::output::Syntax;
use tdcc_lab::{Scope, Workload, export};

use crate::damage::{self, Texts};
use crate::generators::meanings::generate::random_record;
use crate::generators::meanings::suite::Suite;
use crate::support::{Sandbox, repo};
use crate::{read_c, rounds, samples};

/// Code in which AutoSelect has something to look at.
const ORDINARY: &str = "long f(unsigned a, unsigned b, long *p, double x) {
    p[1] = (a > b ? a - b : b - a) * a + p[b]; return (a << 7 | a >> 25) ^ (long)(x * x + 1); }";

fn mode(rng: &mut Rng) -> Mode {
    rng.choice([Mode::Patch, Mode::Trap, Mode::Bare]).unwrap()
}

/// A use of each instruction and alias.
fn examples(machine: &Machine) -> Vec<String> {
    machine.isa().extensions().iter().flat_map(|it| it.examples()).collect()
}

fn every_kind() -> Machine {
    Machine::with_extensions(&[repo("tests/custom/programs/kinds.td")]).unwrap()
}

#[test]
fn isa_files() {
    let folders = "examples/isa examples/extensions tests/custom/programs tests/eval/programs tests/released/0.1.0";
    let mut samples = samples(folders, "td");
    for seed in 0..16 {
        let rng = &mut Rng::with_seed(seed);
        let records = [0, 1].map(|number| random_record(rng, number == 0, number));
        samples.push(Suite::new(&records, rng).sandbox.read_text("random.td"));
    }
    let texts = Texts::new(&samples);
    rounds::run(
        "td",
        30,
        |rng| texts.damaged(rng),
        |text, rng| {
            let loader = Machine::loader().text("a.td", String::from_utf8_lossy(text).into_owned());
            let machine = match Machine::read(&loader).and_then(|it| Machine::from_records(&it)) {
                Ok(machine) => machine,
                Err(error) => {
                    assert!(error.to_string().contains("a.td:"), "no place: {error}");
                    return false;
                }
            };
            let (isa, mut values) = (machine.isa(), Samples::new(rng.u64(..)));
            for extension in isa.extensions() {
                let (inputs, states) = (extension.custom.inputs(), extension.custom.reads);
                let mut parameters: Vec<_> = inputs.iter().map(|it| values.input(it)).collect();
                parameters.extend(states.iter().map(|it| values.value(it.ty)));
                extension.evaluate_terms(&parameters, &mut PatternedMemory::default());
                extension.custom.meaning.steps(&vec![String::new(); parameters.len()]);
            }
            match rng.u8(..4) {
                0 => _ = export::verilog::export(&export::extensions(&machine), true),
                1 => _ = (export::c::export(&machine), isa.c_definitions(), isa.c_declarations()),
                2 => _ = export::json::export(&machine),
                _ => {
                    let module =
                        read_c(ORDINARY.as_bytes(), &Default::default(), &machine).unwrap();
                    rounds::compile(&machine, module, rng);
                }
            }
            // This compiles each instruction's stub.
            Support::for_assembly(&machine, mode(rng), &examples(&machine).join("\n"));
            true
        },
    );
}

#[test]
fn assembly() {
    let machine = every_kind();
    let forms = [
        "first: @; @ # @\n",
        ".intel_syntax noprefix\n/* @ */ @\n.att_syntax\n",
        ".macro twice a, b=1\n@\n.endm\n.ascii \"@\"\n1: rep @\n",
        "%=: {@|@}\nmax_qb %1, %k0\nmax_qb %2, %[sum]\n",
    ];
    let uses = examples(&machine);
    let samples: Vec<_> =
        uses.iter().flat_map(|it| forms.map(|form| form.replace('@', it))).collect();
    let texts = Texts::new(&samples);
    rounds::run(
        "s",
        100,
        |rng| texts.damaged(rng),
        |text, rng| {
            let text = String::from_utf8_lossy(text);
            if rng.bool() {
                return Support::for_assembly(&machine, mode(rng), &text).is_some();
            }
            let template = ["%r", "%e", "%x"]
                .iter()
                .fold(text.to_string(), |all, it| all.replace(it, &format!("%{it}")));
            let program = format!(
                "asm({text:?}); int f(int a, int b) {{ asm({template:?} : [sum] \"+r\"(a) : \"r\"(b), \"m\"(b)); return a; }}"
            );
            read_c(program.as_bytes(), &Default::default(), &machine)
                .is_some_and(|it| rounds::compile(&machine, it, rng))
        },
    );
}

/// Damaged code must not run, so this does what `tdcc run` does before it starts the program.
#[test]
fn objects_and_profiles() {
    let (sandbox, machine) = (Sandbox::new(), every_kind());
    let script = r#"cp "$REPO"/examples/isa/mix.* "$REPO"/examples/extensions/dsp.* "$REPO"/tests/released/0.1.0/patch.o .
        $TDCC --isa mix.td -fPIC -c mix.c; $TDCC -shared -nostdlib --custom=bare mix.o -o mix.so; ar rc mix.a mix.o
        $TDCC -O2 --isa dsp.td -c dsp.c; $TDCC dsp.o -o dsp; TDCC_PROFILE=profile ./dsp"#;
    sandbox.shell(script).success();
    let files =
        ["mix.o", "mix.so", "mix.a", "dsp.o", "patch.o", "profile"].map(|name| sandbox.read(name));
    rounds::run(
        "o",
        300,
        |rng| damage::binary(&files, rng),
        |bytes, rng| {
            let (mut survey, mut catalog) = (Survey::new(&machine, rng.bool()), Catalog::default());
            survey.add_file(bytes);
            survey.object();
            for file in [&files[0], bytes] {
                _ = catalog.add_file(file);
            }
            catalog.disagreement();
            let syntax = rng.choice([Syntax::Att, Syntax::Intel]).unwrap();
            Counts::read(bytes).is_some() || disassemble(bytes, machine.isa(), syntax).is_ok()
        },
    );
}

#[test]
fn counts() {
    let (sandbox, machine) = (Sandbox::new(), Machine::builtin());
    let script = r#"for level in O0 O2; do
        $TDCC --count -$level "$REPO"/examples/lighten.c; TDCC_COUNTS=$level ./a.out
        cat $level/*.units $level/*.counts > $level.all; done"#;
    sandbox.shell(script).success();
    let files = ["O0.all", "O2.all"].map(|name| sandbox.read(name));
    // The counters come last, and are a small part.
    let damage = |rng: &mut Rng| {
        let file = rng.choice(&files).unwrap();
        let (front, back) = file.split_at(if rng.bool() { 0 } else { file.len() - 200 });
        [front, &damage::binary(&[back.to_vec()], rng)].concat()
    };
    rounds::run("counts", 200, damage, |bytes, _| {
        let Ok(workload) = Workload::read(&[sandbox.write("a.counts", bytes)], machine) else {
            return false;
        };
        tdcc_lab::evaluate(&workload, machine, Scope::WithCode(Syntax::Att)).is_ok()
    });
}
