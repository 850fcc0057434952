//! The calling convention, the condition codes and the instructions with a role.

use super::{Condition, Convention, InstructionId, List, Roles, Table, Tables, leak, number};
use tdcc_ir::{Abi, RegisterBank};
use tdgen::{Error, Record};

impl Convention {
    /// What front ends need of it.
    pub fn abi(&self) -> Abi {
        let integers = RegisterBank {
            arguments: self.int_args.len() as u32,
            results: self.int_results.len() as u32,
            saved_start: 0,
            saved_bytes: self.saved_int_bytes,
            position_field: self.va_int_position,
        };
        let floats = RegisterBank {
            arguments: self.float_args.len() as u32,
            results: self.float_results.len() as u32,
            saved_start: integers.saved_at(integers.arguments),
            saved_bytes: self.saved_float_bytes,
            position_field: self.va_float_position,
        };
        Abi {
            banks: [integers, floats],
            stack_field: self.va_stack_args,
            save_area_field: self.va_save_area,
            va_list_bytes: self.va_list_bytes,
            stack_alignment: self.stack_alignment,
            callee_saved: self.saved_names.0,
        }
    }
}

impl<'r> Tables<'r> {
    pub(super) fn convention(&self) -> Result<Convention, Error> {
        let record = self.required("SysV")?;
        let (one, list) =
            (|field| self.register(record, field), |field| self.register_list(record, field));
        let frame_pointer = record.def("FramePointer")?.name();
        let saved = record.defs("CalleeSaved")?.into_iter().filter(|it| it.name() != frame_pointer);
        Ok(Convention {
            int_args: list("IntArgs")?,
            float_args: list("FloatArgs")?,
            int_results: list("IntResults")?,
            float_results: list("FloatResults")?,
            callee_saved: list("CalleeSaved")?,
            saved_names: saved
                .map(|it| Ok(leak(it.string("AsmName")?)))
                .collect::<Result<_, Error>>()?,
            stack_pointer: one("StackPointer")?,
            frame_pointer: one("FramePointer")?,
            float_arg_count: one("FloatArgCount")?,
            thread_descriptor: one("ThreadDescriptor")?,
            call_target: one("CallTarget")?,
            stack_alignment: number(record, "StackAlignment")?,
            red_zone: number(record, "RedZone")?,
            saved_int_bytes: number(record, "SavedIntBytes")?,
            saved_float_bytes: number(record, "SavedFloatBytes")?,
            va_int_position: number(record, "VaIntPosition")?,
            va_float_position: number(record, "VaFloatPosition")?,
            va_stack_args: number(record, "VaStackArgs")?,
            va_save_area: number(record, "VaSaveArea")?,
            va_list_bytes: number(record, "VaListBytes")?,
            scratch: one("Scratch")?,
            stack_guard_offset: number(record, "StackGuardOffset")?,
            probe_interval: number(record, "ProbeInterval")?,
        })
    }

    pub(super) fn conditions(&self) -> Result<List<Condition>, Error> {
        let condition = |(index, record): (usize, Record<'r>)| {
            if number::<usize>(record, "Encoding")? != index {
                return Err(record.error(
                    "condition codes are defined once each, in the order of their encodings",
                ));
            }
            Ok(Condition { name: leak(record.name()), inverse: number(record, "Inverse")? })
        };
        self.records.derived_from("CondCode").enumerate().map(condition).collect()
    }

    pub(super) fn instruction(
        &self,
        record: Record<'r>,
        field: &str,
    ) -> Result<InstructionId, Error> {
        Ok(self.row_in_field(Table::Instruction, record.def(field)?, record, field)?
            as InstructionId)
    }

    pub(super) fn roles(&self) -> Result<Roles, Error> {
        let record = self.required("Roles")?;
        let one = |field| self.instruction(record, field);
        let list = |field| -> Result<List<InstructionId>, Error> {
            let id = |choice| {
                Ok(self.row_in_field(Table::Instruction, choice, record, field)? as InstructionId)
            };
            record.defs(field)?.into_iter().map(id).collect()
        };
        Ok(Roles {
            jump: one("Jump")?,
            branch: one("Branch")?,
            jump_indirect: one("JumpIndirect")?,
            call: one("Call")?,
            call_indirect: one("CallIndirect")?,
            call_memory: one("CallMemory")?,
            ret: one("Return")?,
            trap: one("Trap")?,
            push: one("Push")?,
            pop: one("Pop")?,
            copy_address: one("CopyAddress")?,
            make_address: one("MakeAddress")?,
            load_count: one("LoadCount")?,
            clear_count: one("ClearCount")?,
            load_address: one("LoadAddress")?,
            load_table_entry: one("LoadTableEntry")?,
            add_address: one("AddAddress")?,
            add_thread_pointer: one("AddThreadPointer")?,
            push_f80: one("PushF80")?,
            pop_f80: one("PopF80")?,
            store_address: one("StoreAddress")?,
            subtract_memory: one("SubtractMemory")?,
            compare_addresses: one("CompareAddresses")?,
            probe: one("Probe")?,
            branch_target: one("BranchTarget")?,
            not_equal: number(record.def("NotEqual")?, "Encoding")?,
            index_scales: record.ints("IndexScales")?.into_iter().map(|it| it as u8).collect(),
            grow_stack: list("GrowStack")?,
            shrink_stack: list("ShrinkStack")?,
        })
    }
}
