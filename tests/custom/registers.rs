//! Runs sites with every choice of registers on the processor, and watches what else changes.
//!
//! No C program can force those choices, so the sites go straight to the emitter.

use std::fmt::Write;

use iced_x86::Register;
use tdcc_backend::Machine;
use tdcc_backend::custom::{Emitter, Mode, Settings};
use tdcc_backend::listing::{Item, Listing, Raw, Site, SiteOperand};
use tdcc_backend::output;
use tdcc_ir::{Definition, Module, SymbolKind, Type};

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

fn check(mode: Mode, cases: &[Case]) {
    let sandbox = sandbox();
    let machine = Machine::with_extensions(&[sandbox.path("registers.td")]).unwrap();
    let mut module = Module::default();
    let emitter =
        Emitter::new(&machine, &mut module, Settings { mode, verify: true, ..Settings::default() });
    let (mut functions, mut table) = (Vec::new(), String::new());
    for (index, Case { instruction, operands, free, follower }) in cases.iter().enumerate() {
        let custom =
            machine.isa().extensions().iter().find(|it| it.name() == *instruction).unwrap().custom;
        let operand = |(&number, &ty): (&u32, &Type)| match ty {
            Type::I8 => SiteOperand::Immediate(number.into()),
            Type::I32 => SiteOperand::Register(Register::EAX + number),
            _ => SiteOperand::Register(Register::RAX + number),
        };
        let register =
            |bit| if bit < 16 { Register::RAX + bit } else { Register::XMM0 + (bit - 16) };
        let site = Site {
            instruction: custom.instruction as usize,
            operands: operands.iter().zip(custom.types.iter()).map(operand).collect(),
            free_registers: (0..32u32).filter(|bit| free >> bit & 1 != 0).map(register).collect(),
            code: Raw::default(),
        };
        let symbol = module.declare(&format!("case{index}"), SymbolKind::Function);
        module.symbols[symbol].definition = Definition::Function;
        let mut listing = Listing::new(symbol);
        let rest = Raw { bytes: [FOLLOWERS[*follower], &[RET]].concat(), text: String::new() };
        listing.items = vec![Item::Custom(Box::new(site)), Item::Raw(Box::new(rest))];
        emitter.function(&module, &mut listing).unwrap();
        functions.push(output::encode(&listing));
        let operands = format!("{operands:?}").replace(['[', ']'], "");
        writeln!(table, "CASE({index}, {instruction}, {free}u, {follower}, {operands})").unwrap();
    }
    functions.extend(emitter.descriptions(&module).as_ref().map(output::encode));
    sandbox.write("cases.o", output::object(&module, &functions, None));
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
