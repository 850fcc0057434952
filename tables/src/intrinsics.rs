//! The intrinsics, sorted by name wherever their records stand.

use rustc_hash::FxHashMap;

use super::{
    Check, Custom, CustomOperand, Effects, Intrinsic, Pattern, Table, Tables, Type, leak,
    value_type,
};
use tdgen::{Error, Record};

/// Ends the name of a built-in intrinsic whose own name a user's has taken.
const HIDDEN: &str = ".hidden";
/// How the builtins of custom instructions start.
const CUSTOM_BUILTIN: &str = "__builtin_x86_";

impl crate::Target {
    /// The row of a built-in intrinsic.
    pub fn find_intrinsic(&self, name: &str) -> Option<u32> {
        let row = self.intrinsics.binary_search_by_key(&name, |it| it.name).ok()?;
        let is_hidden = |it: &Intrinsic| it.name.strip_suffix(HIDDEN) == Some(name);
        Some((row + usize::from(self.intrinsics.get(row + 1).is_some_and(is_hidden))) as u32)
    }
}

impl<'r> Tables<'r> {
    pub(super) fn read_intrinsics(&mut self) -> Result<(), Error> {
        let mut rows: Vec<(Intrinsic, Record<'r>)> = Vec::new();
        let mut owners: FxHashMap<&str, usize> = FxHashMap::default();
        for record in self.records.derived_from("Intrinsic") {
            let mut intrinsic = intrinsic(record)?;
            // An instruction that is its own intrinsic takes and gives what its operands say.
            if let Some(custom) = self.custom_of(record).map(|row| &self.customs[row]) {
                check_stated_types(record, &intrinsic, custom)?;
                intrinsic.name =
                    leak(&format!("{}_{}", record.string("TargetPrefix")?, record.name()));
                intrinsic.params =
                    custom.inputs().iter().map(|it| (it.ty, it.is_immediate())).collect();
                intrinsic.results = custom.outputs().iter().map(|it| it.ty).collect();
            }
            let is_identifier = !intrinsic.builtin.starts_with(|c: char| c.is_ascii_digit())
                && intrinsic.builtin.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_identifier {
                return Err(record
                    .error(format!("C cannot call a builtin named `{}`", intrinsic.builtin))
                    .with_note(
                        "use letters, digits and _, and start with no digit; an AsmString may give a mnemonic with a dot",
                    ));
            }
            for name in
                [intrinsic.name, intrinsic.builtin].into_iter().filter(|name| !name.is_empty())
            {
                let Some(row) = owners.insert(name, rows.len()) else { continue };
                let Some((earlier, owner)) = rows.get_mut(row) else { continue };
                // A real instruction's names give way, as every built-in name does.
                if !owner.is_in_prelude()
                    || record.is_in_prelude()
                    || earlier.builtin.starts_with(CUSTOM_BUILTIN)
                {
                    return Err(record
                        .error(format!("the name `{name}` is already taken by `{owner}`"))
                        .with_note("choose another name"));
                }
                match earlier.name == name {
                    true => earlier.name = leak(&format!("{name}{HIDDEN}")),
                    false => earlier.builtin = "",
                }
            }
            rows.push((intrinsic, record));
        }
        rows.sort_by_key(|(intrinsic, _)| intrinsic.name);
        self.assign_rows(Table::Intrinsic, rows.iter().map(|&(_, record)| record));
        self.intrinsics = rows.into_iter().map(|(intrinsic, _)| intrinsic).collect();
        Ok(())
    }

    /// An intrinsic also does what the instructions that it selects declare.
    pub(super) fn add_effects_of_instructions(
        &mut self,
        patterns: &[Pattern],
    ) -> Result<(), Error> {
        for pattern in patterns {
            let Check::IsIntrinsic(id) = pattern.tests[0].check else { continue };
            for step in pattern.steps.iter() {
                let record = self.instruction_records[step.instruction as usize];
                self.intrinsics[id as usize].effects |= effects_of_fields(record)?;
            }
        }
        Ok(())
    }
}

/// What no other property describes, such as reading a clock.
const SIDE_EFFECTS: Effects =
    Effects(Effects::VOLATILE.0 | Effects::READS_STATE.0 | Effects::WRITES_STATE.0);

/// An instruction that is its own intrinsic need not state types. Those that it states must be its operands'.
fn check_stated_types(
    record: Record<'_>,
    stated: &Intrinsic,
    custom: &Custom,
) -> Result<(), Error> {
    let params: Vec<Type> = stated.params.iter().map(|param| param.0).collect();
    for (field, types, operands) in [
        ("RetTypes", stated.results.0, custom.outputs()),
        ("ParamTypes", &params[..], custom.inputs()),
    ] {
        let fits = |(ty, operand): (&Type, &CustomOperand)| {
            *ty == operand.ty
                || operand.is_immediate() && ty.is_int()
                || operand.ty.is_vector() && ty.bits() == operand.ty.bits()
        };
        if !(types.is_empty()
            || types.len() == operands.len() && types.iter().zip(operands).all(fits))
        {
            return Err(record
                .field_error(field, format!("{field} does not agree with the operands"))
                .with_note("leave it out: the types follow from the outs and the ins"));
        }
    }
    Ok(())
}

/// What an instruction's record says that it does.
pub(super) fn effects_of_fields(record: Record<'_>) -> Result<Effects, Error> {
    let fields = [
        ("hasSideEffects", SIDE_EFFECTS),
        ("mayLoad", Effects::READS),
        ("mayStore", Effects::WRITES),
    ];
    fields.into_iter().try_fold(Effects::PURE, |all, (field, effects)| {
        Ok(if record.bit(field)? { all | effects } else { all })
    })
}

/// As in LLVM, an intrinsic may do anything that its properties do not rule out.
fn declared_effects(properties: &[Record<'_>]) -> Effects {
    let has = |name| properties.iter().any(|it| it.name() == name);
    let (reads, writes) =
        (Effects::READS | Effects::READS_STATE, Effects::WRITES | Effects::WRITES_STATE);
    let limits = [
        ("IntrNoMem", Effects::PURE),
        ("IntrReadMem", reads),
        ("IntrWriteMem", writes),
        ("IntrArgMemOnly", Effects::READS | Effects::WRITES),
        ("IntrInaccessibleMemOnly", Effects::READS_STATE | Effects::WRITES_STATE),
        ("IntrInaccessibleMemOrArgMemOnly", reads | writes),
    ];
    let allowed =
        limits.iter().filter(|it| has(it.0)).fold(Effects::CALL.0, |all, it| all & it.1.0);
    Effects(allowed) | if has("IntrHasSideEffects") { SIDE_EFFECTS } else { Effects::PURE }
}

fn intrinsic(record: Record<'_>) -> Result<Intrinsic, Error> {
    let types = |field| -> Result<Vec<Type>, Error> {
        record.defs(field)?.into_iter().map(|ty| value_type(ty.def("VT")?)).collect()
    };
    let properties = record.defs("IntrProperties")?;
    let immediates: Vec<i64> = properties
        .iter()
        .filter(|it| it.is_a("ImmArg"))
        .map(|it| it.int("ArgNo"))
        .collect::<Result<_, _>>()?;
    let assembly = record.string("InlineAsm")?;
    Ok(Intrinsic {
        name: leak(record.name().strip_prefix("int_").unwrap_or(record.name())),
        builtin: if record.is_a("ClangBuiltin") {
            leak(record.string("ClangBuiltinName")?)
        } else {
            ""
        },
        assembly: (!assembly.is_empty()).then(|| leak(assembly)),
        params: (0..)
            .zip(types("ParamTypes")?)
            .map(|(index, ty)| (ty, immediates.contains(&index)))
            .collect(),
        results: types("RetTypes")?.into_iter().collect(),
        effects: declared_effects(&properties),
    })
}
