//! The types that gcc knows without a header.

use super::{Parser, scope::Binding};
use crate::c::{
    error::Result,
    types::{Layout, Length, Member, Ty},
};

#[derive(Clone, Copy)]
enum Builtin {
    VaList,
    Known(Ty),
    /// It has this size and alignment, and no operations.
    Opaque(u32),
}

const TYPES: [(&str, Builtin); 17] = [
    ("__builtin_va_list", Builtin::VaList),
    ("__builtin_sysv_va_list", Builtin::VaList),
    ("__builtin_ms_va_list", Builtin::Opaque(8)),
    ("__int128_t", Builtin::Known(Ty::INT128)),
    ("__uint128_t", Builtin::Known(Ty::UINT128)),
    ("__float80", Builtin::Known(Ty::LONG_DOUBLE)),
    ("_Float32", Builtin::Known(Ty::FLOAT32)),
    ("_Float64", Builtin::Known(Ty::FLOAT64)),
    ("_Float32x", Builtin::Known(Ty::FLOAT32X)),
    ("_Float64x", Builtin::Known(Ty::FLOAT64X)),
    ("_Float16", Builtin::Known(Ty::FLOAT16)),
    ("__bf16", Builtin::Opaque(2)),
    ("_Float128", Builtin::Known(Ty::FLOAT128)),
    ("__float128", Builtin::Known(Ty::FLOAT128)),
    ("_Decimal32", Builtin::Opaque(4)),
    ("_Decimal64", Builtin::Opaque(8)),
    ("_Decimal128", Builtin::Opaque(16)),
];

const VA_LIST_MEMBERS: [(&str, Ty); 4] = [
    ("gp_offset", Ty::UINT),
    ("fp_offset", Ty::UINT),
    ("overflow_arg_area", Ty::VOID_POINTER),
    ("reg_save_area", Ty::VOID_POINTER),
];

/// The names that the parser needs, whether or not the text has them. Only the lexer makes names.
pub fn predeclared_names() -> impl Iterator<Item = &'static str> {
    TYPES.iter().map(|it| it.0).chain(VA_LIST_MEMBERS.map(|it| it.0))
}

impl Parser<'_> {
    pub(super) fn declare_builtin_types(&mut self) -> Result<()> {
        let (names, types) = (&mut self.tokens.names, &mut self.sema.types);
        let abi = self.sema.module.abi;
        let [general, float] = abi.banks.map(|bank| bank.position_field);
        let offsets = [general, float, abi.stack_field, abi.save_area_field];
        let mut members: Vec<_> = offsets.into_iter().zip(VA_LIST_MEMBERS).collect();
        members.sort_by_key(|member| member.0);
        let member = |(_, (name, ty))| Member {
            name: names.search(name),
            ty,
            width: None,
            packed: false,
            align: 0,
            at: 0,
        };
        let members: Vec<_> = members.into_iter().map(member).collect();
        types.define_record(self.sema.va_list_element, &members, Layout::default(), names)?;
        let va_list = types.array(self.sema.va_list_element, Length::Fixed(1));
        for (name, builtin) in TYPES {
            let ty = match builtin {
                Builtin::VaList => va_list,
                Builtin::Known(ty) => ty,
                Builtin::Opaque(size) => types.unsupported(name.to_owned(), size.into(), size),
            };
            let name = names.search(name).expect("it is predeclared");
            self.scopes.ordinary.set(name, Binding::Typedef(ty));
        }
        Ok(())
    }
}
