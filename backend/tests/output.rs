//! The object writer and the assembly printer, checked against GNU as and on the processor.

use std::process::Command;

use cranelift_entity::EntityRef;
use iced_x86::{
    Code, CpuidFeature, Decoder, DecoderOptions, FlowControl, Instruction, MemoryOperand, Mnemonic,
    OpKind, Register,
};
use object::{Object, ObjectSection};
use tdcc_backend::listing::{Item, Label, Listing, Reference, ReferenceKind, Referent};
use tdcc_backend::output::{self, Printer, Syntax};
use tdcc_ir::{Data, Definition, Linkage, Module, Reloc, RelocKind, Symbol, SymbolKind};

const SYNTAXES: [Syntax; 2] = [Syntax::Att, Syntax::Intel];

fn function(module: &mut Module, name: &str, items: Vec<Item>) -> Listing {
    let symbol = module.declare(name, SymbolKind::Function);
    module.symbols[symbol].definition = Definition::Function;
    Listing { label_count: items.len(), items, ..Listing::new(symbol) }
}

fn assemble(module: &Module, listings: &[Listing], syntax: Syntax) -> Vec<u8> {
    let printer = Printer::new(module, syntax, None);
    let functions: Vec<_> = listings.iter().map(|listing| printer.function(listing)).collect();
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("a.s"), printer.file(&functions)).unwrap();
    let result = Command::new("cc").args(["-c", "a.s"]).current_dir(&dir).output().unwrap();
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
    std::fs::read(dir.path().join("a.o")).unwrap()
}

fn text_section(object: &[u8]) -> Vec<u8> {
    object::File::parse(object).unwrap().section_by_name(".text").unwrap().data().unwrap().to_vec()
}

/// What the code does, whichever of several encodings it uses.
fn meaning(code: &[u8]) -> Vec<String> {
    let mut formatter = Syntax::Intel.formatter();
    let describe = |instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        text
    };
    Decoder::new(64, code, DecoderOptions::NONE).into_iter().map(describe).collect()
}

/// One instruction for each form that a compiler for baseline x86-64 might use.
fn instruction_forms() -> Vec<Instruction> {
    use CpuidFeature::*;
    use Mnemonic as M;
    let baseline =
        [INTEL8086, INTEL186, INTEL386, INTEL486, X64, CMOV, FPU, FPU387, SSE, SSE2, POPCNT];
    let never_used =
        [M::Nop, M::Enter, M::Xlatb, M::Sldt, M::Sgdt, M::Sidt, M::Str, M::Lss, M::Lfs, M::Lgs];
    // GNU as picks another form of these, which does the same.
    let respelt = [M::Sal, M::Xchg, M::Fstpnce, M::Maskmovq, M::Maskmovdqu];
    let respelt_forms = "Pushfw Popfw moffs Sreg env save rstor Movsxd_r16 Movsxd_r32 r16_rm16 Bswap_r16 r64m16 \
        mskb_r64 mskps_r64 mskpd_r64 Pextrw_r64";
    let mut random = fastrand::Rng::with_seed(1);
    let mut forms = std::collections::BTreeMap::new();
    for _ in 0..400_000 {
        let mut bytes = Vec::new();
        bytes.extend(random.choice([None, None, Some(0x66), Some(0xF2), Some(0xF3)]).unwrap());
        bytes.extend(random.choice([None, Some(0x48), Some(0x45)]).unwrap());
        bytes.extend(random.bool().then_some(0x0F));
        bytes.extend((0..12).map(|_| random.u8(..)));
        let it = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
        let name = format!("{:?}", it.code());
        let plain = it.flow_control() == FlowControl::Next
            && it.cpuid_features().iter().all(|feature| baseline.contains(feature))
            && !(it.is_privileged() || it.is_ip_rel_memory_operand() || it.has_segment_prefix())
            && !(it.has_rep_prefix() || it.has_repne_prefix() || it.has_lock_prefix())
            && !never_used.contains(&it.mnemonic())
            && !respelt.contains(&it.mnemonic())
            && !bytes[..it.len()].contains(&0x67)
            && !respelt_forms.split(' ').any(|part| name.contains(part));
        let in_memory = it.op_kinds().any(|kind| kind == OpKind::Memory);
        let idle_scale = it.memory_index() == Register::None && it.memory_index_scale() > 1;
        if plain && !idle_scale && (!in_memory || it.memory_base() != Register::None) {
            forms.entry((it.code(), in_memory)).or_insert(it);
        }
    }
    forms.into_values().collect()
}

#[test]
fn gnu_as_reads_every_form_as_it_was_meant() {
    let forms = instruction_forms();
    assert!(forms.len() > 1000);
    let mut module = Module::default();
    let listing =
        function(&mut module, "f", forms.iter().map(|&it| Item::Real(it, None)).collect());
    let expected = meaning(output::encode(&listing).code());
    for syntax in SYNTAXES {
        let assembled =
            meaning(&text_section(&assemble(&module, std::slice::from_ref(&listing), syntax)));
        let wrong: Vec<_> = expected.iter().zip(&assembled).filter(|(a, b)| a != b).collect();
        assert!(wrong.is_empty() && assembled.len() == expected.len(), "{syntax:?}: {wrong:#?}");
    }
}

fn filler(bytes: usize) -> impl Iterator<Item = Item> {
    std::iter::repeat_n(Item::Real(Instruction::with(Code::Cdq), None), bytes)
}

#[test]
fn jumps_are_as_short_as_gnu_as_makes_them() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut items = Vec::new();
    for block in 0..2000_usize {
        items.push(Item::Label(Label::new(block)));
        items.extend(filler(random.usize(..30)));
        let target = Label::new(random.usize(block.saturating_sub(9)..2000.min(block + 9)));
        items.push(Item::Jump(
            random.choice([Code::Jmp_rel32_64, Code::Jne_rel32_64]).unwrap(),
            target,
        ));
    }
    let mut module = Module::default();
    let listing = function(&mut module, "f", items);
    let ours = output::encode(&listing);
    assert_eq!(ours.code(), text_section(&assemble(&module, &[listing], Syntax::Att)));
}

#[test]
fn a_chain_of_jumps_that_push_each_other_out_of_reach_still_lands() {
    // Each jump just reaches over the next one, as long as that is short. The last one is long.
    let count = 500;
    let mut items = Vec::new();
    for link in 0..count {
        items.push(Item::Jump(Code::Jmp_rel32_64, Label::new(link)));
        items.extend(link.checked_sub(1).map(|previous| Item::Label(Label::new(previous))));
        items.extend(filler(125));
    }
    items.extend(filler(3).chain([Item::Label(Label::new(count - 1))]));
    let mut module = Module::default();
    let listing = function(&mut module, "f", items);
    let ours = output::encode(&listing);
    assert_eq!(ours.code(), text_section(&assemble(&module, &[listing], Syntax::Att)));
}

fn variable(module: &mut Module, name: &str, kind: SymbolKind, data: Data) -> Symbol {
    let symbol = module.declare(name, kind);
    module.symbols[symbol].definition = Definition::Data(Data { size: 8, align: 8, ..data });
    symbol
}

#[test]
fn any_name_works_in_every_kind_of_reference() {
    let names = [
        "rax", "AND", "byte", "r8d", "xmm15", "st", "a b,(c", "a\"b\\c", "$1", "9", "é", "x;#y",
        "r", "a+b",
    ];
    let refer = |instruction: Result<Instruction, _>, symbol, kind| {
        Item::Real(
            instruction.unwrap(),
            Some(Reference { to: Referent::Symbol(symbol), addend: 0, kind }),
        )
    };
    let at = MemoryOperand::with_base;
    let ret = Item::Real(Instruction::with(Code::Retnq), None);
    let add = |from| Instruction::with2(Code::Add_r32_rm32, Register::EAX, from);
    let load = |from| Instruction::with2(Code::Mov_r64_rm64, Register::RCX, from);
    let one = Data { bytes: vec![1], ..Data::default() };

    for role in ["function", "variable", "thread-local"] {
        let (mut module, mut listings) = (Module::default(), Vec::new());
        let clear = Instruction::with2(Code::Xor_r32_rm32, Register::EAX, Register::EAX).unwrap();
        let mut main = vec![Item::Real(clear, None)];
        // Each name adds 3 to the exit status.
        for (index, name) in names.into_iter().enumerate() {
            let symbol = match role {
                "function" => {
                    let three = Instruction::with2(Code::Add_rm32_imm8, Register::EAX, 3).unwrap();
                    listings.push(function(
                        &mut module,
                        name,
                        vec![Item::Real(three, None), ret.clone()],
                    ));
                    let symbol = listings[index].symbol;
                    main.push(refer(
                        Instruction::with_branch(Code::Call_rel32_64, 0),
                        symbol,
                        ReferenceKind::Call,
                    ));
                    symbol
                }
                "variable" => {
                    let symbol = variable(&mut module, name, SymbolKind::Data, one.clone());
                    let relocs =
                        vec![Reloc { offset: 0, kind: RelocKind::Absolute, symbol, addend: 0 }];
                    let pointer = Data { relocs, constant: true, ..Data::default() };
                    let pointer =
                        variable(&mut module, &format!("to_{index}"), SymbolKind::Data, pointer);
                    main.extend([
                        refer(add(at(Register::RIP)), symbol, ReferenceKind::Relative),
                        refer(load(at(Register::RIP)), symbol, ReferenceKind::Got),
                        Item::Real(add(at(Register::RCX)).unwrap(), None),
                        refer(load(at(Register::RIP)), pointer, ReferenceKind::Relative),
                        Item::Real(add(at(Register::RCX)).unwrap(), None),
                    ]);
                    symbol
                }
                _ => {
                    let symbol = variable(&mut module, name, SymbolKind::ThreadLocal, one.clone());
                    let mut own_copy = at(Register::RCX);
                    own_copy.segment_prefix = Register::FS;
                    main.push(refer(load(at(Register::RIP)), symbol, ReferenceKind::ThreadOffset));
                    main.extend(std::iter::repeat_n(Item::Real(add(own_copy).unwrap(), None), 3));
                    symbol
                }
            };
            module.symbols[symbol].linkage =
                [Linkage::Global, Linkage::Local, Linkage::Weak][index % 3];
        }
        main.push(ret.clone());
        listings.push(function(&mut module, "main", main));

        let encoded: Vec<_> = listings.iter().map(output::encode).collect();
        let assembled = SYNTAXES.map(|syntax| assemble(&module, &listings, syntax));
        for object in assembled.into_iter().chain([output::object(&module, &encoded, None)]) {
            let dir = tempfile::tempdir().unwrap();
            std::fs::write(dir.path().join("a.o"), object).unwrap();
            assert!(Command::new("cc").arg("a.o").current_dir(&dir).status().unwrap().success());
            let status = Command::new(dir.path().join("a.out")).status().unwrap();
            assert_eq!(status.code(), Some(3 * names.len() as i32), "{role}");
        }
    }
}
