//! The operands of the IR's statement, made from those of the source's.

use tdcc_ir::{Builder, Op, Type, Value};

use super::constraint::Constraint;
use super::{Content, Operand, Spelling, Statement, x87};
use crate::lower::f80;

/// The IR's statement, while its operands are added.
pub struct Draft<'b> {
    pub b: &'b mut Builder,
    pub constraints: Vec<String>,
    pub args: Vec<Value>,
    pub results: Vec<Type>,
    /// The text that goes around the source's.
    pub before: String,
    pub after: String,
}

/// Where an output's value is found after the statement.
#[derive(Clone, Copy)]
pub enum Pending {
    /// In this result, which has the bits of that type.
    Result(usize, Type),
    /// In this result and the next.
    Pair(usize),
    /// At this address.
    Temporary(Value, Content),
}

impl Pending {
    pub fn finish(self, b: &mut Builder, results: &[Value]) -> Content {
        match self {
            Pending::Result(index, ty) => Content::Scalar(ty, Some(convert(b, results[index], ty))),
            Pending::Pair(index) => Content::Wide(Some([results[index], results[index + 1]])),
            Pending::Temporary(at, Content::Scalar(ty, _)) => {
                Content::Scalar(ty, Some(b.load(ty, at)))
            }
            Pending::Temporary(at, Content::Wide(_)) => Content::Wide(Some([0, 8].map(|offset| {
                let address = b.offset(at, offset);
                b.load(Type::I64, address)
            }))),
            Pending::Temporary(at, Content::LongDouble(_)) => Content::LongDouble(Some(at)),
            Pending::Temporary(_, memory @ Content::Memory(..)) => memory,
        }
    }
}

/// The integer type with the size of a type of up to 8 bytes.
fn integer_like(ty: Type) -> Type {
    Type::int(ty.bits()).unwrap_or(Type::I64)
}

/// The low bits of a value, as another type.
fn convert(b: &mut Builder, value: Value, to: Type) -> Value {
    let cast = |b: &mut Builder, value, to| match b.ty(value) == to {
        true => value,
        false => b.push(Op::Bitcast, to, &[value]),
    };
    if b.ty(value).bits() == to.bits() {
        return cast(b, value, to);
    }
    if b.ty(value).bytes().max(to.bytes()) > 8 {
        let address = b.temporary(16, 16);
        b.store(value, address);
        return b.load(to, address);
    }
    let bits = cast(b, value, integer_like(b.ty(value)));
    let bits = b.resize(bits, integer_like(to), false);
    cast(b, bits, to)
}

/// The type that holds a value in a register that the constraint allows.
fn carrier(constraint: &Constraint, ty: Type) -> Option<Type> {
    match (constraint.allows_general() && ty.bytes() <= 8, constraint.allows_vector()) {
        (true, false) => Some(integer_like(ty)),
        (false, true) if ty.is_int() => Some(if ty == Type::I64 { Type::F64 } else { Type::F32 }),
        (_, true) => Some(ty),
        (false, false) => None,
    }
}

impl<'b> Draft<'b> {
    pub fn new(b: &'b mut Builder) -> Self {
        let (constraints, args, results, before, after) = Default::default();
        Draft { b, constraints, args, results, before, after }
    }

    /// Gives the new operand's number, and that of its result.
    pub fn output(&mut self, constraint: &str, ty: Type) -> (usize, usize) {
        self.constraints.push(constraint.to_owned());
        self.results.push(ty);
        (self.constraints.len() - 1, self.results.len() - 1)
    }

    fn input(&mut self, constraint: String, value: Value) -> usize {
        self.constraints.push(constraint);
        self.args.push(value);
        self.constraints.len() - 1
    }

    /// Adds a memory operand, with a copy of the value if there is one. Gives its address too.
    pub fn in_memory(&mut self, content: Content) -> (usize, Value) {
        let (address, size) = match content {
            Content::Memory(address, size) => (address, size),
            Content::Scalar(ty, _) => (self.b.temporary(ty.bytes(), ty.bytes()), ty.bytes().into()),
            Content::Wide(_) => (self.b.temporary(16, 16), 16),
            Content::LongDouble(_) => (f80::temporary(self.b), 10),
        };
        self.store(content, address);
        (self.input(format!("*{size}"), address), address)
    }

    fn store(&mut self, content: Content, address: Value) {
        match content {
            Content::Scalar(_, Some(value)) => self.b.store(value, address),
            Content::LongDouble(Some(from)) => self.b.copy(address, from, 10),
            Content::Wide(Some([low, high])) => {
                self.b.store(low, address);
                let upper = self.b.offset(address, 8);
                self.b.store(high, upper);
            }
            _ => {}
        }
    }

    /// Gives how the template names each operand, and where each output is found.
    pub fn add_operands(
        &mut self,
        statement: &Statement,
        operands: &[&Operand],
        constraints: &[Constraint],
    ) -> Result<(Vec<Spelling>, Vec<Pending>), String> {
        let mut placed = x87::place(self, operands, constraints, &statement.clobbers)?;
        for (index, (operand, constraint)) in operands.iter().zip(constraints).enumerate() {
            if placed[index].is_some() {
                continue;
            }
            let own = match constraint.tied().and_then(|output| placed[output]) {
                Some((Spelling::Operand(number), Some(pending))) => {
                    self.tie(number, pending, operand.content).map(|()| (number, None))
                }
                _ => self.add(constraint, operand.content),
            };
            let (number, pending) = own.ok_or_else(|| {
                format!("the constraint `{}` does not fit its operand's type", operand.constraint)
            })?;
            placed[index] = Some((Spelling::Operand(number), pending));
        }
        let (spellings, pending): (_, Vec<_>) = placed.into_iter().flatten().unzip();
        Ok((spellings, pending.into_iter().flatten().collect()))
    }

    fn add(
        &mut self,
        constraint: &Constraint,
        content: Content,
    ) -> Option<(usize, Option<Pending>)> {
        let mark = if constraint.is_early { "=&" } else { "=" };
        let is_pair = constraint.body == "A";
        // For one register, gcc takes either of the pair.
        let body = if is_pair { "a" } else { &constraint.body };
        let (number, pending) = match content {
            Content::Scalar(ty, _) if let Some(condition) = constraint.flag() => {
                let (number, result) = self.output("=q", Type::I8);
                self.after += &format!("\nset{condition} %{number}");
                (number, Pending::Result(result, ty))
            }
            Content::Scalar(ty, value) if !constraint.is_output => {
                let is_constant = self.b.function.op(value?).is_constant();
                let ty = match carrier(constraint, ty) {
                    Some(carrier) => carrier,
                    // The optimiser may still make it a constant.
                    None if constraint.allows_constant()
                        && (is_constant || !constraint.allows_memory()) =>
                    {
                        ty
                    }
                    None => {
                        return constraint
                            .allows_memory()
                            .then(|| (self.in_memory(content).0, None));
                    }
                };
                let value = convert(self.b, value?, ty);
                return Some((self.input(body.into(), value), None));
            }
            Content::Scalar(ty, _) if let Some(carrier) = carrier(constraint, ty) => {
                let (number, result) = self.output(&format!("{mark}{body}"), carrier);
                (number, Pending::Result(result, ty))
            }
            Content::Wide(halves) if constraint.allows_general() && !constraint.allows_memory() => {
                let upper = if is_pair { "d" } else { "r" };
                if !constraint.is_output {
                    let number = self.input(body.into(), halves?[0]);
                    self.input(upper.into(), halves?[1]);
                    return Some((number, None));
                }
                let (number, result) = self.output(&format!("{mark}{body}"), Type::I64);
                self.output(&format!("{mark}{upper}"), Type::I64);
                (number, Pending::Pair(result))
            }
            _ if constraint.allows_memory() => {
                let (number, address) = self.in_memory(content);
                return Some((
                    number,
                    constraint.is_output.then_some(Pending::Temporary(address, content)),
                ));
            }
            _ => return None,
        };
        if constraint.is_input {
            self.tie(number, pending, content)?;
        }
        Some((number, Some(pending)))
    }

    /// Has a value start out in the place of the output that is operand `number`.
    fn tie(&mut self, number: usize, output: Pending, content: Content) -> Option<()> {
        match (output, content) {
            (Pending::Result(result, _), Content::Scalar(_, value)) => {
                let value = convert(self.b, value?, self.results[result]);
                self.input(number.to_string(), value);
            }
            (Pending::Pair(_), Content::Wide(halves)) => {
                for (number, half) in (number..).zip(halves?) {
                    self.input(number.to_string(), half);
                }
            }
            (Pending::Temporary(address, _), _) => self.store(content, address),
            _ => return None,
        }
        Some(())
    }
}
