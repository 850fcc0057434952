//! Runs sites with every choice of registers on the processor, and watches what else changes.
//!
//! No C program can force those choices, so the sites go straight to the emitter.

use std::fmt::Write;

use iced_x86::Register;
use tdcc_backend::Machine;
use tdcc_backend::custom::{Emitter, Mode, Settings};
use tdcc_backend::listing::{Item, Listing, Raw, Site, SiteOperand};
use tdcc_backend::output;
use tdcc_ir::{Definition, SymbolKind, Type};
use tdcc_runtime::{Address, Base};
use tdcc_tables::{Custom, CustomKind, CustomOperand};

use crate::sandbox;

const STACK_POINTER: u32 = 4;
const RET: u8 = 0xC3;

/// What may follow a site: nothing, and what `F0 /r` alone was seen to swallow. `registers.c` has
/// the effect of each.
const FOLLOWERS: [&[u8]; 6] = [
    &[],
    &[0x89, 0xC8],       // mov %ecx, %eax
    &[0x01, 0xC8],       // add %ecx, %eax
    &[0x0F, 0xAF, 0xC1], // imul %ecx, %eax
    &[0x90],             // nop
    &[0x01, 0x37],       // add %esi, (%rdi)
];

struct Case {
    instruction: &'static str,
    operands: Vec<u32>,
    /// A bit for each general register, then for each vector register.
    free: u32,
    follower: usize,
}

fn general_registers() -> impl Iterator<Item = u32> + Clone {
    (0..16).filter(|&number| number != STACK_POINTER)
}

fn custom(machine: &Machine, name: &str) -> &'static Custom {
    machine.isa().extensions().iter().find(|it| it.name() == name).unwrap().custom
}

fn register_operand(operand: &CustomOperand, number: u32) -> SiteOperand {
    SiteOperand::Register(match operand.ty {
        Type::I32 => Register::EAX + number,
        Type::I64 => Register::RAX + number,
        _ => Register::XMM0 + number,
    })
}

fn site(custom: &Custom, operands: Vec<SiteOperand>, free: u32) -> Site {
    let register = |bit| if bit < 16 { Register::RAX + bit } else { Register::XMM0 + (bit - 16) };
    let free_registers = (0..32u32).filter(|bit| free >> bit & 1 != 0).map(register).collect();
    Site {
        instruction: custom.instruction as usize,
        operands,
        free_registers,
        code: Raw::default(),
    }
}

/// An object with a function for each site and its follower, named by `stem` and a number.
fn object(machine: &Machine, mode: Mode, stem: &str, sites: &[(Site, usize)]) -> Vec<u8> {
    let mut module = machine.empty_module();
    let settings = Settings { mode, verify: true, ..Settings::default() };
    let emitter = Emitter::new(machine, &mut module, &[], settings);
    let mut functions = Vec::new();
    for (index, (site, follower)) in sites.iter().enumerate() {
        let symbol = module.declare(&format!("{stem}{index}"), SymbolKind::Function);
        module.symbols[symbol].definition = Definition::Function;
        let mut listing = Listing::new(symbol);
        let rest = Raw { bytes: [FOLLOWERS[*follower], &[RET]].concat(), text: String::new() };
        listing.items = vec![Item::Custom(Box::new(site.clone())), Item::Raw(Box::new(rest))];
        emitter.function(&module, &mut listing).unwrap();
        functions.push(output::encode(&listing));
    }
    functions.extend(emitter.descriptions(&module).as_ref().map(output::encode));
    output::object(&module, &functions, None)
}

fn check(mode: Mode, cases: &[Case]) {
    let sandbox = sandbox();
    let machine = Machine::with_extensions(&[sandbox.path("registers.td")]).unwrap();
    let (mut sites, mut table) = (Vec::new(), String::new());
    for (index, Case { instruction, operands, free, follower }) in cases.iter().enumerate() {
        let custom = custom(&machine, instruction);
        let operand = |(&number, about): (&u32, &CustomOperand)| match about.is_immediate() {
            true => SiteOperand::Immediate(number.into()),
            false => register_operand(about, number),
        };
        let filled = operands.iter().zip(custom.operands.iter()).map(operand).collect();
        sites.push((site(custom, filled, *free), *follower));
        let operands = format!("{operands:?}").replace(['[', ']'], "");
        writeln!(table, "CASE({index}, {instruction}, {free}u, {follower}, {operands})").unwrap();
    }
    sandbox.write("cases.o", object(&machine, mode, "case", &sites));
    sandbox.write("cases.inc", table);
    sandbox.run("cc", &["-c", "registers.c", "registers_call.s"]).success();
    let outcome = sandbox.tdcc_and_run(&["-no-pie", "registers.o", "registers_call.o", "cases.o"]);
    assert_eq!(outcome.success(), format!("{} cases agree\n", cases.len()), "{mode:?}");
}

#[test]
fn max_qb_runs_on_every_pair_before_every_dangerous_instruction() {
    let mut cases = Vec::new();
    for (first, second) in
        general_registers().flat_map(|a| general_registers().map(move |b| (a, b)))
    {
        cases.extend((0..FOLLOWERS.len()).map(|follower| Case {
            instruction: "max_qb",
            operands: vec![first, first, second],
            free: 0,
            follower,
        }));
    }
    check(Mode::Patch, &cases);
    check(Mode::Trap, &cases);
}

#[test]
fn only_the_result_and_free_registers_change() {
    let mut random = fastrand::Rng::with_seed(3);
    let registers: Vec<u32> = general_registers().collect();
    let shapes = [
        ("quotient", 3, false),
        ("shifts", 4, false),
        ("high", 4, true),
        ("first", 3, false),
        ("sum", 4, false),
        ("crowded", 4, false),
    ];
    let mut cases = Vec::new();
    for (instruction, count, immediate) in shapes {
        for _ in 0..300 {
            // Few candidates make operands meet each other, and the registers that x86 fixes.
            let choice = &registers[..random.choice([3, 6, 15]).unwrap()];
            let mut operands: Vec<u32> =
                (0..count).map(|_| *random.choice(choice).unwrap()).collect();
            operands.extend(immediate.then(|| random.u32(..256)));
            let density = random.u32(..3);
            let free =
                (0..density).fold(0, |free, _| free | random.u32(..)) & !(1 << STACK_POINTER);
            cases.push(Case { instruction, operands, free, follower: 0 });
        }
    }
    for mode in [Mode::Patch, Mode::Trap, Mode::Expand] {
        check(mode, &cases);
    }
}

#[test]
fn stubs_and_traps_agree_on_memory_vectors_and_two_outputs() {
    let sandbox = sandbox();
    let machine = Machine::with_extensions(&[sandbox.path("kinds.td")]).unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let names = [
        "load_word",
        "load_plus",
        "store_if",
        "next_word",
        "add_carry",
        "four",
        "scale",
        "sum_lanes",
        "load_xor",
    ];
    let (mut sites, mut table) = (Vec::new(), String::new());
    for (index, name) in names.repeat(60).into_iter().enumerate() {
        let custom = custom(&machine, name);
        let mut choice: Vec<u32> =
            general_registers().take(random.choice([3, 6, 15]).unwrap()).collect();
        random.shuffle(&mut choice);
        let (pointer, scaled) = (choice[0], choice[1]);
        random.shuffle(&mut choice);
        let mut free = (0..random.u32(..3)).fold(0, |free, _| free | random.u32(..));
        let mut operands = Vec::new();
        for (position, operand) in custom.operands.iter().enumerate() {
            let number = match (operand.name, position < custom.outputs().len()) {
                (_, true) => choice[position],
                ("p", _) => pointer,
                ("i", _) => scaled,
                _ => *random.choice(&choice).unwrap(),
            };
            operands.push(match operand.kind {
                CustomKind::Immediate { .. } => SiteOperand::Immediate(random.i64(0..128)),
                CustomKind::Register { .. } => register_operand(operand, number),
                CustomKind::Memory => SiteOperand::Memory(Address {
                    base: Base::Register(
                        if random.u8(..4) == 0 { STACK_POINTER } else { number } as u8
                    ),
                    index: random.bool().then_some(scaled as u8),
                    scale: 1 << random.u8(..4),
                    displacement: random.i32(-100..-40),
                }),
            });
        }
        let site = site(custom, operands, free & !(1 << STACK_POINTER));
        for (output, number) in custom.outputs().iter().zip(&choice) {
            // The rest of a float's register is not defined, and `kinds.c` checks the float.
            free =
                if output.ty.is_int() { free & !(1 << number) } else { free | 1 << (16 + number) };
        }
        writeln!(table, "CASE({index}, {free}u, 1 << {pointer}, 1 << {scaled})").unwrap();
        sites.push((site, 0));
    }
    sandbox.write("cases.inc", table);
    sandbox.write("stubs.o", object(&machine, Mode::Patch, "Patch", &sites));
    sandbox.write("traps.o", object(&machine, Mode::Trap, "Trap", &sites));
    sandbox.run("cc", &["-c", "registers_call.s"]).success();
    let outcome = sandbox.tdcc_and_run(&["stubs.c", "registers_call.o", "stubs.o", "traps.o"]);
    assert_eq!(outcome.success(), format!("{} cases agree\n", sites.len()));
}
