//! One instruction's record as its line of text.

use super::{
    attributes::FUNCTION,
    constants::{CASTS, Form, OPERATIONS, Value},
    stream::signed,
    text::{Id, Piece, Ty, Typed, Writer, pick, put, when},
    types::Kind,
};

const FLOAT_TESTS: [&str; 16] = [
    "false ", "oeq ", "ogt ", "oge ", "olt ", "ole ", "one ", "ord ", "uno ", "ueq ", "ugt ",
    "uge ", "ult ", "ule ", "une ", "true ",
];
pub const INTEGER_TESTS: [&str; 10] =
    ["eq ", "ne ", "ugt ", "uge ", "ult ", "ule ", "sgt ", "sge ", "slt ", "sle "];
const UPDATES: [&str; 17] = [
    "xchg ",
    "add ",
    "sub ",
    "and ",
    "nand ",
    "or ",
    "xor ",
    "max ",
    "min ",
    "umax ",
    "umin ",
    "fadd ",
    "fsub ",
    "fmax ",
    "fmin ",
    "uinc_wrap ",
    "udec_wrap ",
];
const ORDERINGS: [&str; 7] =
    ["", " unordered", " monotonic", " acquire", " release", " acq_rel", " seq_cst"];
const SCOPES: [&str; 2] = [" syncscope(\"singlethread\")", ""];

pub fn convention(number: u64) -> Option<&'static str> {
    match number {
        0 => Some(""),
        8 => Some("fastcc "),
        9 => Some("coldcc "),
        78 => Some("x86_64_sysvcc "),
        _ => None,
    }
}

pub struct Effect {
    pub result: Option<Ty>,
    pub ends_block: bool,
}

/// What is left of a record. It names a value by how far that is before the instruction's own id.
pub struct Operands<'o> {
    rest: &'o [u64],
    own: u64,
}

impl<'o> Operands<'o> {
    pub fn new(writer: &Writer, rest: &'o [u64]) -> Operands<'o> {
        Operands { rest, own: (writer.module.values.len() + writer.values.len()) as u64 }
    }

    fn take<const N: usize>(&mut self) -> Option<[u64; N]> {
        let (first, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*first)
    }

    fn id(&mut self) -> Option<Id> {
        self.take().map(|[distance]| Id((self.own as u32).wrapping_sub(distance as u32).into()))
    }

    /// A value that is defined later has its type after it.
    fn typed(&mut self, writer: &Writer) -> Option<Typed> {
        let id = self.id()?;
        if id.0 < self.own { writer.typed(id.0) } else { self.take().map(|[ty]| Typed(Ty(ty), id)) }
    }
}

struct Label(u64);

impl Piece for Label {
    fn write(self, writer: &mut Writer) -> Option<()> {
        put!(writer, "label %", self.0);
        Some(())
    }
}

impl Writer<'_> {
    /// `has_bundle` says that records with more operands came before it.
    pub fn instruction(
        &mut self,
        code: u64,
        mut operands: Operands,
        has_bundle: bool,
    ) -> Option<Effect> {
        let ends_block = matches!(code, 10..=13 | 15 | 31 | 39 | 57);
        let result = match code {
            13 | 34 | 57 => self.call(code, operands, has_bundle)?,
            _ if ends_block || matches!(code, 36 | 44 | 45) => {
                self.statement(code, &mut operands).map(|()| None)?
            }
            _ => {
                put!(self, Id(operands.own), " = ");
                Some(self.operation(code, &mut operands)?)
            }
        };
        Some(Effect { result, ends_block })
    }

    /// An instruction without a result.
    fn statement(&mut self, code: u64, operands: &mut Operands) -> Option<()> {
        match (code, operands.rest) {
            (10, []) => put!(self, "ret void"),
            (10 | 39, _) => {
                put!(self, if code == 10 { "ret " } else { "resume " }, operands.typed(self)?)
            }
            (11, &[target]) => put!(self, "br ", Label(target)),
            (11, _) => {
                let [then, otherwise] = operands.take()?;
                put!(self, "br i1 ", operands.id()?, ", ", Label(then), ", ", Label(otherwise))
            }
            (12, &[ty, _, default, ref cases @ ..]) => {
                operands.take::<1>()?;
                put!(self, "switch ", Typed(Ty(ty), operands.id()?), ", ", Label(default), " [");
                for &[value, target] in cases.as_chunks().0 {
                    put!(self, "\n    ", Typed(Ty(ty), Id(value)), ", ", Label(target));
                }
                put!(self, "\n  ]")
            }
            (15, _) => put!(self, "unreachable"),
            (31, _) => {
                put!(self, "indirectbr ", Ty(operands.take::<1>()?[0]), " ", operands.id()?, ", [");
                self.list(operands.rest, |writer, &target| Label(target).write(writer))?;
                put!(self, "]")
            }
            (36, &[ordering, scope]) => {
                put!(self, "fence", pick(&SCOPES, scope)?, pick(&ORDERINGS, ordering)?)
            }
            (44 | 45, _) => {
                let (address, value) = (operands.typed(self)?, operands.typed(self)?);
                put!(
                    self,
                    "store ",
                    when(code == 45, "atomic "),
                    when(*operands.rest.get(1)? != 0, "volatile "),
                    value,
                    ", ",
                    address
                );
                self.access(operands.rest)?
            }
            _ => return None,
        }
        Some(())
    }

    /// The end of a load or a store.
    fn access(&mut self, operands: &[u64]) -> Option<()> {
        if let &[_, _, ordering, scope] = operands {
            put!(self, pick(&SCOPES, scope)?, pick(&ORDERINGS, ordering)?);
        }
        self.placement(0, *operands.first()?, ", ")
    }

    fn is_float(&self, ty: Ty) -> Option<bool> {
        let types = &self.module.types;
        Some(types.get(types.part(ty, 0).unwrap_or(ty))?.kind == Kind::Float)
    }

    /// An instruction with a result, whose type it gives.
    fn operation(&mut self, code: u64, operands: &mut Operands) -> Option<Ty> {
        let types = &self.module.types;
        match (code, operands.rest) {
            (16, &[ty, ref pairs @ ..]) => {
                put!(self, "phi ", Ty(ty), " ");
                self.list(pairs.as_chunks().0, |writer, &[distance, block]| {
                    put!(
                        writer,
                        "[ ",
                        Id(operands.own.checked_add_signed(signed(distance).checked_neg()?)?),
                        ", %",
                        block,
                        " ]"
                    );
                    Some(())
                })?;
                Some(Ty(ty))
            }
            (19, &[ty, _, count, flags] | &[ty, _, count, flags, 0]) if flags & 0xe0 == 0x40 => {
                put!(self, "alloca ", Ty(ty));
                if !matches!(self.lookup(Id(count)), Some(Value { form: Form::Integer(1), .. })) {
                    put!(self, ", ", Typed(Ty(operands.rest[1]), Id(count)));
                }
                self.placement(0, flags & 31 | (flags >> 8 & 7) << 5, ", ")?;
                types.find(b"ptr")
            }
            (23, &[list, _, ty]) => {
                operands.take::<1>()?;
                put!(self, "va_arg ", Typed(Ty(list), operands.id()?), ", ", Ty(ty));
                Some(Ty(ty))
            }
            (43, _) => {
                let [flags, source] = operands.take()?;
                put!(self, "getelementptr ", when(flags & 1 != 0, "inbounds "), Ty(source));
                let mut shape = Ty(source);
                for index in 0.. {
                    let Typed(ty, id) = operands.typed(self)?;
                    put!(self, ", ", Typed(ty, id));
                    if index == 0 || matches!(types.get(ty)?.kind, Kind::Vector(_)) {
                        shape = ty;
                    }
                    if operands.rest.is_empty() {
                        break;
                    }
                }
                types.shaped(b"ptr", shape)
            }
            (47, _) => {
                let [ty, is_cleanup, count] = operands.take()?;
                put!(self, "landingpad ", Ty(ty), when(is_cleanup != 0, " cleanup"));
                for _ in 0..count {
                    put!(
                        self,
                        pick(&[" catch ", " filter "], operands.take::<1>()?[0])?,
                        operands.typed(self)?
                    );
                }
                Some(Ty(ty))
            }
            _ => {
                let first = operands.typed(self)?;
                self.operation_on(first, code, operands)
            }
        }
    }

    /// The same for those whose record starts with a value.
    fn operation_on(
        &mut self,
        first @ Typed(ty, _): Typed,
        code: u64,
        operands: &mut Operands,
    ) -> Option<Ty> {
        let types = &self.module.types;
        match (code, operands.rest) {
            (2, &[_, operation, ref flags @ ..]) => {
                let (name, flags) =
                    (pick(&OPERATIONS, operation)?, flags.first().copied().unwrap_or(0));
                let (name, flags) = match (self.is_float(ty)?, name) {
                    (true, _) => (
                        pick(&["fadd ", "fsub ", "fmul ", "", "fdiv ", "", "frem "], operation)?,
                        "",
                    ),
                    (_, "add " | "sub " | "mul " | "shl ") => {
                        (name, pick(&["", "nuw ", "nsw ", "nuw nsw "], flags & 3)?)
                    }
                    _ => (name, when(name == "or " && flags & 1 != 0, "disjoint ")),
                };
                put!(self, name, flags, first, ", ", operands.id()?)
            }
            (3, &[to, cast, ..]) => {
                put!(self, pick(&CASTS, cast)?, first, " to ", Ty(to));
                return Some(Ty(to));
            }
            (6, _) => {
                put!(self, "extractelement ", first, ", ", operands.typed(self)?);
                return types.part(ty, 0);
            }
            (7, _) => put!(
                self,
                "insertelement ",
                first,
                ", ",
                Typed(types.part(ty, 0)?, operands.id()?),
                ", ",
                operands.typed(self)?
            ),
            (8, _) => {
                let (second, mask) = (operands.id()?, operands.typed(self)?);
                put!(self, "shufflevector ", first, ", ", Typed(ty, second), ", ", mask);
                return types.shaped(&types.get(types.part(ty, 0)?)?.text, mask.0);
            }
            (20 | 41, &[loaded, _, is_volatile, ..]) => {
                put!(
                    self,
                    "load ",
                    when(code == 41, "atomic "),
                    when(is_volatile != 0, "volatile "),
                    Ty(loaded),
                    ", ",
                    first
                );
                return self.access(&operands.rest[1..]).map(|()| Ty(loaded));
            }
            (26 | 27, _) => {
                put!(self, if code == 26 { "extractvalue " } else { "insertvalue " }, first);
                if code == 27 {
                    put!(self, ", ", operands.typed(self)?);
                }
                let mut part = ty;
                for &index in operands.rest {
                    put!(self, ", ", index);
                    part = types.part(part, index)?;
                }
                return Some(if code == 26 { part } else { ty });
            }
            (28, &[_, test, ..]) => {
                match test.checked_sub(32) {
                    Some(test) => put!(self, "icmp ", pick(&INTEGER_TESTS, test)?),
                    None => put!(self, "fcmp ", pick(&FLOAT_TESTS, test)?),
                }
                put!(self, first, ", ", operands.id()?);
                return types.shaped(b"i1", ty);
            }
            (29, _) => {
                let (second, condition) = (operands.id()?, operands.typed(self)?);
                put!(self, "select ", condition, ", ", first, ", ", Typed(ty, second))
            }
            (46, _) => {
                let (old, new) = (operands.typed(self)?, operands.id()?);
                let [is_volatile, success, scope, failure, is_weak, align] = operands.take()?;
                put!(
                    self,
                    "cmpxchg ",
                    when(is_weak != 0, "weak "),
                    when(is_volatile != 0, "volatile "),
                    first,
                    ", ",
                    old,
                    ", "
                );
                put!(
                    self,
                    Typed(old.0, new),
                    pick(&SCOPES, scope)?,
                    pick(&ORDERINGS, success)?,
                    pick(&ORDERINGS, failure)?
                );
                self.placement(0, align, ", ")?;
                return types.find(&[b"{ ", &types.get(old.0)?.text[..], b", i1 }"].concat());
            }
            (56, [0, ..]) => put!(self, "fneg ", first),
            (58, _) => put!(self, "freeze ", first),
            (59, _) => {
                let (value, [update, is_volatile, ordering, scope, align]) =
                    (operands.typed(self)?, operands.take()?);
                put!(
                    self,
                    "atomicrmw ",
                    when(is_volatile != 0, "volatile "),
                    pick(&UPDATES, update)?,
                    first,
                    ", ",
                    value
                );
                return self.access(&[align, is_volatile, ordering, scope]).map(|()| value.0);
            }
            _ => return None,
        }
        Some(ty)
    }

    /// `call`, `invoke` or `callbr`. It gives the type of the result, if there is one.
    fn call(&mut self, code: u64, mut operands: Operands, has_bundle: bool) -> Option<Option<Ty>> {
        let (module, [attributes, flags]) = (self.module, operands.take()?);
        let (word, calls, targets) = match code {
            13 => ("invoke ", flags, operands.rest.split_off(..2)?),
            57 => (
                "callbr ",
                flags >> 1,
                operands.rest.split_off(..(*operands.rest.get(1)? as usize).checked_add(2)?)?,
            ),
            // Flags for arithmetic may follow.
            _ => {
                let word = if flags >> 14 & 1 != 0 {
                    "musttail call "
                } else {
                    pick(&["call ", "tail call "], flags & 1)?
                };
                (
                    when(flags >> 16 & 1 == 0, word),
                    flags >> 1,
                    operands.rest.split_off(..(flags >> 17 & 1) as usize)?,
                )
            }
        };
        let ([ty], Typed(_, callee)) = (operands.take()?, operands.typed(self)?);
        let signature = module.types.get(Ty(ty))?;
        let (Kind::Function { is_variadic }, &[result, ref parameters @ ..]) =
            (signature.kind, &signature.parts[..])
        else {
            return None;
        };
        // Only on an assumption are the extra operands a mere promise.
        if has_bundle
            && !matches!(&self.lookup(callee)?.form, Form::Global(name) if **name == *b"@llvm.assume")
        {
            return None;
        }
        let has_result = module.types.get(result)?.kind != Kind::Void;
        if has_result {
            put!(self, Id(operands.own), " = ");
        }
        put!(self, if word.is_empty() { "notail call " } else { word }, convention(calls & 0x3ff)?);
        put!(
            self,
            module.attributes.text(attributes, 0)?,
            " ",
            if is_variadic { Ty(ty) } else { result },
            " ",
            callee,
            "("
        );
        for index in 0.. {
            let Typed(ty, id) = match parameters.get(index) {
                Some(&ty) => Typed(ty, operands.id()?),
                None if operands.rest.is_empty() => break,
                None => operands.typed(self)?,
            };
            put!(
                self,
                when(index > 0, ", "),
                ty,
                module.attributes.text(attributes, index as u64 + 1)?,
                " "
            );
            if module.types.get(ty)?.kind == Kind::Metadata {
                self.metadata(id.0, false)
            } else {
                self.value(id)
            }?;
        }
        put!(self, ")", module.attributes.text(attributes, FUNCTION)?);
        match (code, targets) {
            (13, &[normal, unwinding]) => {
                put!(self, " to ", Label(normal), " unwind ", Label(unwinding))
            }
            (57, &[normal, _, ref others @ ..]) => {
                put!(self, " to ", Label(normal), " [");
                self.list(others, |writer, &target| Label(target).write(writer))?;
                put!(self, "]")
            }
            _ => {}
        }
        Some(has_result.then_some(result))
    }
}
