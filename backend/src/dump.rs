//! The text that `--emit=selected` and `--emit=allocated` print: one record name a line.

use std::fmt::Write;

use regalloc2::{Allocation, Block, Edit, InstOrEdit, Operand, OperandConstraint};
use tdcc_tables::OperandKind;

use crate::Machine;
use crate::allocate::Allocated;
use crate::selected::{Address, Base, Inst, Kind, Selected};
use tdcc_ir::Module;

pub(crate) struct Dump<'a> {
    pub machine: &'a Machine,
    pub module: &'a Module,
    pub function: &'a Selected,
}

impl Selected {
    /// The instructions over virtual registers. `v1:rax` must be in that register.
    pub fn dump(&self, machine: &Machine, module: &Module) -> String {
        let dump = Dump { machine, module, function: self };
        dump.blocks(true, |block| {
            let insts = self.insts_of(&self.blocks[block.index()]);
            insts.iter().map(|inst| dump.selected(block, inst)).collect()
        })
    }
}

impl Allocated<'_> {
    /// The instructions over physical registers, with the allocator's copies, spills and reloads.
    pub fn dump(&self, machine: &Machine, module: &Module) -> String {
        let dump = Dump { machine, module, function: self.selected };
        let adapter = self.adapter(machine);
        dump.blocks(false, |block| {
            let steps = self.output.block_insts_and_edits(&adapter, block);
            steps.map(|step| dump.allocated(self, block, &step)).collect()
        })
    }
}

fn in_parentheses(registers: &[regalloc2::VReg], shown: bool) -> String {
    let names: Vec<String> = registers.iter().map(ToString::to_string).collect();
    if shown && !names.is_empty() { format!("({})", names.join(", ")) } else { String::new() }
}

impl Dump<'_> {
    fn blocks(&self, with_params: bool, lines: impl Fn(Block) -> Vec<String>) -> String {
        let mut text = format!("function {}\n", self.function.name.escape_debug());
        for block in (0..self.function.blocks.len()).map(Block::new) {
            let _ = writeln!(text, "{}", self.heading(block, with_params));
            lines(block).iter().for_each(|line| text.extend(["    ", line.trim_end(), "\n"]));
        }
        text + "\n"
    }

    pub fn heading(&self, block: Block, with_params: bool) -> String {
        let params = &self.function.blocks[block.index()].params;
        format!("block{}{}:", block.index(), in_parentheses(params, with_params))
    }

    pub fn selected(&self, block: Block, inst: &Inst) -> String {
        let name =
            |operand: &Operand| match (operand.as_fixed_nonallocatable(), operand.constraint()) {
                (Some(register), _) => self.machine.register_name(register).to_owned(),
                (_, OperandConstraint::FixedReg(register)) => {
                    format!("{}:{}", operand.vreg(), self.machine.register_name(register))
                }
                _ => operand.vreg().to_string(),
            };
        self.inst(block, inst, self.function.operands_of(inst).iter().map(name).collect(), true)
    }

    pub fn place(&self, place: &Allocation) -> String {
        place.as_reg().map_or_else(|| place.to_string(), |it| self.machine.register_name(it).into())
    }

    pub fn allocated(&self, allocated: &Allocated, block: Block, step: &InstOrEdit) -> String {
        match *step {
            InstOrEdit::Inst(id) => {
                let names = allocated.output.inst_allocs(id).iter().map(|it| self.place(it));
                self.inst(block, &self.function.insts[id.index()], names.collect(), false)
            }
            InstOrEdit::Edit(Edit::Move { from, to }) => {
                let kind = if to.is_stack() {
                    "spill"
                } else if from.is_stack() {
                    "reload"
                } else {
                    "copy"
                };
                format!("{} = {kind} {}", self.place(to), self.place(from))
            }
        }
    }

    fn inst(&self, block: Block, inst: &Inst, names: Vec<String>, with_args: bool) -> String {
        let (results, sources): (Vec<_>, Vec<_>) = self
            .function
            .operands_of(inst)
            .iter()
            .zip(names)
            .partition(|(operand, _)| operand.kind() == regalloc2::OperandKind::Def);
        let results: Vec<String> = results.into_iter().map(|(_, name)| name).collect();
        let mut sources = sources.into_iter().map(|(_, name)| name);
        match inst.kind {
            Kind::Entry => return format!("parameters {}", results.join(", ")),
            Kind::Copy => {
                return format!("{} = copy {}", results.concat(), sources.collect::<String>());
            }
            Kind::Asm => {
                let template = &self.function.asms[inst.immediate as usize].source.template;
                let assigned = if results.is_empty() { "" } else { " = " };
                let sources = sources.collect::<Vec<_>>().join(", ");
                return format!("{}{assigned}asm {template:?} {sources}", results.join(", "));
            }
            _ => {}
        }

        let record = self.machine.instruction(inst.record);
        let mut operands = Vec::new();
        for operand in record.inputs() {
            operands.extend(match (operand.kind, inst.address.base) {
                (OperandKind::InClass(_) | OperandKind::InRegister(_), _) => sources.next(),
                (OperandKind::Immediate(..), _) => Some(inst.immediate.to_string()),
                (OperandKind::CondCode, _) => Some(
                    self.machine.target.conditions[usize::from(inst.condition)].name.to_owned(),
                ),
                (OperandKind::Memory, _) => {
                    Some(format!("[{}]", self.address(inst.address, &mut sources)))
                }
                (OperandKind::BranchTarget, Base::None) => None,
                (OperandKind::BranchTarget, _) => Some(self.address(inst.address, &mut sources)),
            });
        }
        operands.extend(sources);
        if matches!(inst.kind, Kind::Jump | Kind::Branch | Kind::Dispatch) {
            let block = &self.function.blocks[block.index()];
            operands.extend(block.successors.iter().map(|to| {
                format!("block{}{}", to.index(), in_parentheses(&block.args, with_args))
            }));
        }
        let assigned = if results.is_empty() { String::new() } else { results.join(", ") + " = " };
        format!("{assigned}{} {}", record.name, operands.join(", "))
    }

    fn address(&self, address: Address, registers: &mut impl Iterator<Item = String>) -> String {
        let base = match address.base {
            Base::None => None,
            Base::Register | Base::Descriptor(_) => registers.next(),
            Base::Slot(slot) => Some(slot.to_string()),
            Base::Symbol(symbol, _) => {
                Some(format!("@{}", self.module.symbols[symbol].name.escape_debug()))
            }
            Base::Pool(entry) => Some(format!("constant{entry}")),
            Base::JumpTable(table) => Some(format!("table{table}")),
        };
        let index = (address.scale != 0)
            .then(|| format!("{}*{}", registers.next().unwrap_or_default(), address.scale));
        let displacement =
            (address.displacement != 0 || base.is_none()).then(|| address.displacement.to_string());
        [base, index, displacement]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" + ")
            .replace("+ -", "- ")
    }
}
