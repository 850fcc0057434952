//! Registers, their classes and their allocation orders.

use super::{
    Bank, ClassId, Home, InstructionId, List, OperandKind, Order, OrderCondition, Register,
    RegisterClass, RegisterId, Table, Tables, Type, TypeSet, leak, number, value_type,
};
use tdgen::{Error, Record, Value};

/// The largest spill slot, in bytes.
const MAX_SPILL_SIZE: u32 = 256;
/// Register numbers have four bits.
const ENCODINGS: u8 = 16;

fn holds_values(class: &RegisterClass) -> bool {
    class.allocatable && class.copy_cost >= 0
}

impl<'r> Tables<'r> {
    pub(super) fn read_registers(&mut self) -> Result<(), Error> {
        for record in self.assign_rows(Table::Register, self.records.derived_from("Register")) {
            let encoding = number(record, "HWEncoding")?;
            if encoding >= ENCODINGS {
                return Err(record.field_error(
                    "HWEncoding",
                    format!("a register's number is below {ENCODINGS}"),
                ));
            }
            self.registers.push(Register {
                name: leak(record.name()),
                asm_name: leak(record.string("AsmName")?),
                encoding,
                sub_registers: self.register_list(record, "SubRegs")?,
                types: TypeSet::default(),
                bank: None,
            });
        }
        for record in
            self.assign_rows(Table::RegisterClass, self.records.derived_from("RegisterClass"))
        {
            let class = self.class(record)?;
            self.check_members(record, &class)?;
            for &id in class.orders[0].registers.iter().filter(|_| holds_values(&class)) {
                let register = &mut self.registers[usize::from(id)];
                register.types.0 |= class.types.0;
                register.bank = register.bank.or(class.types.iter().next().map(Bank::of));
            }
            self.classes.push(class);
        }
        // No class has the stack pointer, though it is a general register like the others.
        let mut parts = vec![self.register(self.required("SysV")?, "StackPointer")?];
        while let Some(id) = parts.pop() {
            self.registers[usize::from(id)].bank = Some(Bank::General);
            parts.extend(self.registers[usize::from(id)].sub_registers.iter());
        }
        Ok(())
    }

    /// The first allocatable class with a type says which registers can hold that type.
    fn check_members(&self, record: Record<'r>, class: &RegisterClass) -> Result<(), Error> {
        let stack_pointer = self.register(self.required("SysV")?, "StackPointer")?;
        for &id in class.orders[0].registers.iter().filter(|_| holds_values(class)) {
            let register = &self.registers[usize::from(id)];
            let is_settled =
                |ty| self.classes.iter().any(|it| holds_values(it) && it.types.contains(ty));
            let cause =
                match class.types.iter().find(|&ty| is_settled(ty) && !register.types.contains(ty))
                {
                    _ if id == stack_pointer => {
                        "is the stack pointer, which cannot hold a value".to_owned()
                    }
                    Some(ty) => format!("cannot hold the type {ty}"),
                    None => continue,
                };
            let error = record.field_error("MemberList", format!("`{}` {cause}", register.name));
            return Err(error.with_note("take it out of the class, or set isAllocatable to 0"));
        }
        Ok(())
    }

    pub(super) fn register(&self, record: Record<'r>, field: &str) -> Result<RegisterId, Error> {
        Ok(self.row_in_field(Table::Register, record.def(field)?, record, field)? as RegisterId)
    }

    pub(super) fn register_list(
        &self,
        record: Record<'r>,
        field: &str,
    ) -> Result<List<RegisterId>, Error> {
        self.register_ids(record.defs(field)?, record, field)
    }

    fn register_ids(
        &self,
        registers: Vec<Record<'r>>,
        owner: Record<'r>,
        field: &str,
    ) -> Result<List<RegisterId>, Error> {
        registers
            .into_iter()
            .map(|register| {
                Ok(self.row_in_field(Table::Register, register, owner, field)? as RegisterId)
            })
            .collect()
    }

    fn order(
        &self,
        name: &str,
        set: Value<'r>,
        owner: Record<'r>,
        field: &str,
    ) -> Result<Order, Error> {
        Ok(Order {
            name: leak(name),
            registers: self.register_ids(owner.set_from(field, set)?, owner, field)?,
        })
    }

    fn class(&self, record: Record<'r>) -> Result<RegisterClass, Error> {
        let types: Vec<Type> =
            record.defs("RegTypes")?.into_iter().map(value_type).collect::<Result<_, _>>()?;
        let members =
            self.order("default", Value::Dag(record.dag("MemberList")?), record, "MemberList")?;
        let names = record.strings("AltOrderNames")?;
        let mut orders = vec![members];
        for (index, set) in record.list("AltOrders")?.iter().enumerate() {
            let order = self.order(
                names.get(index).copied().unwrap_or_default(),
                set,
                record,
                "AltOrders",
            )?;
            if let Some(&stray) = order.registers.iter().find(|id| !members.registers.contains(id))
            {
                let name = self.registers[usize::from(stray)].name;
                return Err(record.field_error(
                    "AltOrders",
                    format!("`{name}` is not a member of `{}`", record.name()),
                ));
            }
            orders.push(order);
        }

        let rule = |rule: Record<'r>| {
            let condition = if rule.def("Condition")?.name() == "ForSize" {
                OrderCondition::ForSize
            } else {
                OrderCondition::InLeaf
            };
            let order: u16 = number(rule, "Order")?;
            let message = || {
                format!(
                    "there is no order {order}; `{}` has orders 0 to {}",
                    record.name(),
                    orders.len() - 1
                )
            };
            if usize::from(order) < orders.len() {
                Ok((condition, order))
            } else {
                Err(record.field_error("AltOrderSelect", message()))
            }
        };
        let order_select =
            record.defs("AltOrderSelect")?.into_iter().map(rule).collect::<Result<_, _>>()?;

        let (size, alignment): (u32, u32) = match self.mode_info(record)? {
            Some(info) => (number(info, "SpillSize")?, number(info, "SpillAlignment")?),
            None => (number(record, "Size")?, number(record, "Alignment")?),
        };
        Ok(RegisterClass {
            name: leak(record.name()),
            size: if size == 0 { types.first().map_or(0, |ty| ty.bytes()) } else { size / 8 },
            alignment: alignment / 8,
            types: types.into_iter().collect(),
            orders: orders.into_iter().collect(),
            order_select,
            copy_cost: number(record, "CopyCost")?,
            allocatable: record.bit("isAllocatable")?,
            diagnostic: leak(record.string("DiagnosticString")?),
        })
    }

    /// The class's `RegInfo` for the hardware mode in use, or else for the default mode.
    fn mode_info(&self, class: Record<'r>) -> Result<Option<Record<'r>>, Error> {
        let Value::Def(by_mode) = class.value("RegInfos")? else { return Ok(None) };
        let (modes, infos) = (by_mode.defs("Modes")?, by_mode.defs("Objects")?);
        let active = self
            .records
            .derived_from("UseHwMode")
            .last()
            .map(|choice| choice.def("Mode"))
            .transpose()?;
        let info = |name: &str| {
            modes.iter().zip(&infos).find(|(mode, _)| mode.name() == name).map(|(_, &info)| info)
        };
        Ok(active.and_then(|mode| info(mode.name())).or_else(|| info("DefaultMode")))
    }

    /// Why no value can live in a class, if none can.
    pub(super) fn why_unusable(&self, class: usize) -> Option<String> {
        let class = &self.classes[class];
        let cause = match class {
            RegisterClass { allocatable: false, .. } => "isAllocatable is 0",
            RegisterClass { copy_cost: ..0, .. } => "CopyCost is -1, so it is never copied",
            _ if class.types == TypeSet::default() || class.orders[0].registers.is_empty() => {
                "list of types or members is empty"
            }
            _ => return None,
        };
        Some(format!("no value can live in `{}`: its {cause}", class.name))
    }

    pub(super) fn homes(&self) -> Result<List<Home>, Error> {
        let stack_alignment: u32 = number(self.required("SysV")?, "StackAlignment")?;
        let mut homes: Vec<Home> = Vec::new();
        for record in self.records.derived_from("UseClass") {
            let id =
                self.row_in_field(Table::RegisterClass, record.def("Class")?, record, "Class")?;
            let class = &self.classes[id];
            if let Some(cause) = self.why_unusable(id) {
                return Err(record.error(cause));
            }
            let widest = class.types.iter().map(Type::bytes).max().unwrap_or(0);
            if !(widest..=MAX_SPILL_SIZE).contains(&class.size)
                || !class.alignment.is_power_of_two()
                || class.alignment > stack_alignment
            {
                return Err(record.def("Class")?.error(format!(
                    "a spill slot of `{}` needs {} to {} bits, aligned to a power of two from 8 to {}",
                    class.name,
                    widest * 8,
                    MAX_SPILL_SIZE * 8,
                    stack_alignment * 8
                )));
            }
            let moves = |field: &str, registers: usize| {
                self.class_move(record, field, class.types, registers)
            };
            let (copy, reload, spill) =
                (moves("Copy", 2)?, moves("Reload", 1)?, moves("Spill", 1)?);
            homes.retain(|home| !class.types.contains(home.ty));
            homes.extend(class.types.iter().map(|ty| Home {
                ty,
                class: id as ClassId,
                copy,
                reload,
                spill,
            }));
        }
        match Type::ALL[1..].iter().find(|&&ty| homes.iter().all(|home| home.ty != ty)) {
            Some(ty) => Err(Error::new(format!("no UseClass record gives a class for {ty}"))),
            None => Ok(homes.into_iter().collect()),
        }
    }

    /// An instruction of two operands: this many registers that hold `types`, and otherwise memory.
    fn class_move(
        &self,
        record: Record<'r>,
        field: &str,
        types: TypeSet,
        registers: usize,
    ) -> Result<InstructionId, Error> {
        let id = self.instruction(record, field)?;
        let instruction = &self.instructions[id as usize];
        let holds = |kind| {
            matches!(kind, OperandKind::InClass(_))
                && self.operand_types(kind).0 & types.0 == types.0
        };
        let count = |test: &dyn Fn(OperandKind) -> bool| {
            instruction.operands.iter().filter(|operand| test(operand.kind)).count()
        };
        let shape = (
            count(&holds),
            count(&|kind| kind == OperandKind::Memory),
            instruction.operands.len(),
            instruction.outputs,
        );
        if shape != (registers, 2 - registers, 2, (field != "Spill").into()) {
            return Err(record.field_error(
                field,
                format!("`{}` is no {} for this class", instruction.name, field.to_lowercase()),
            ));
        }
        Ok(id)
    }

    pub(super) fn operand_types(&self, kind: OperandKind) -> TypeSet {
        super::operand_types(&self.registers, &self.classes, kind)
    }

    pub(super) fn named_orders(&self) -> Result<List<Order>, Error> {
        let order = |record: Record<'r>| {
            let mut of_classes = self.classes.iter().flat_map(|class| class.orders.iter());
            if record.name() == "default" || of_classes.any(|it| it.name == record.name()) {
                return Err(record
                    .error(format!("there is already an order named `{}`", record.name()))
                    .with_note("choose another name"));
            }
            self.order(record.name(), Value::Dag(record.dag("MemberList")?), record, "MemberList")
        };
        self.records.derived_from("AllocationOrder").map(order).collect()
    }
}
