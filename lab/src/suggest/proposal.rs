//! An instruction that might be worth adding: a shape, with each number fixed or made an immediate.

use smallvec::SmallVec;
use tdcc_backend::Machine;
use tdcc_backend::auto_select::{Expression, Input, TermId, is_equivalent, is_shift, works_on};
use tdcc_ir::{Block, Builder, Function, Op, Signature, Symbol, Type, Value};

use super::shape::Shape;

/// More multipliers than this make an instruction a unit of its own.
const MAX_PRODUCTS: usize = 4;

/// What stands for one of a shape's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Binding {
    Fixed(i64),
    /// An operand of this class.
    Immediate(&'static str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proposal {
    pub shape: Shape,
    /// One for each of the shape's numbers.
    pub bindings: SmallVec<[Binding; 4]>,
}

/// The narrowest class of immediates that holds these numbers of type `ty`.
pub fn immediate_class(ty: Type, numbers: impl Iterator<Item = i64> + Clone) -> &'static str {
    if numbers.clone().all(|it| ty.unsigned(it) <= u8::MAX.into()) {
        "i8imm"
    } else if numbers.clone().all(|it| i8::try_from(it).is_ok()) {
        "simm8"
    } else if ty == Type::I16 {
        "i16imm"
    } else if ty == Type::I32 {
        "i32imm"
    } else {
        "simm32"
    }
}

impl Proposal {
    pub fn binding(&self, id: TermId) -> Option<Binding> {
        self.shape.number_terms().position(|place| place == id).map(|index| self.bindings[index])
    }

    /// A rough measure of its hardware and of what a reader must take in.
    pub fn complexity(&self) -> usize {
        let is_work = |op: Op| !matches!(op, Op::Zext | Op::Sext | Op::Trunc | Op::Bitcast);
        let immediates = self.bindings.iter().filter(|it| matches!(it, Binding::Immediate(_)));
        self.shape.graph.operations().filter(|term| is_work(term.op)).count() + immediates.count()
    }

    /// Whether its logic fits in `budget` cycles, or else in those of a product and a sum of its
    /// kind of numbers. The time that memory takes does not count.
    pub fn is_buildable(&self, machine: &Machine, budget: Option<u32>) -> bool {
        let operations = || self.shape.graph.operations();
        let float = operations().map(|term| term.ty).find(|ty| ty.lane().is_float());
        let (ty, steps) =
            float.map_or((Type::I64, [Op::Mul, Op::Add]), |ty| (ty, [Op::FMul, Op::FAdd]));
        let usual = || {
            let mut builder =
                Builder::new(Function::new(Symbol::from_u32(0), Signature::default()));
            let input = builder.function.add_param(Block::ENTRY, ty);
            steps.iter().fold(input, |value, &op| builder.binary(op, value, input));
            machine.meaning_delay(&builder.function)
        };
        operations().filter(|term| term.op == steps[0]).count() <= MAX_PRODUCTS
            && machine.meaning_delay(&self.logic()) <= budget.map_or_else(usual, |it| it as f32)
    }

    /// Its logic, where what it loads is an input and what it stores an output.
    fn logic(&self) -> Function {
        let mut builder = Builder::new(Function::new(Symbol::from_u32(0), Signature::default()));
        let (mut values, mut results) = (Vec::<Value>::new(), Vec::new());
        for (id, term) in (0..).zip(&self.shape.graph.terms) {
            let args: Vec<Value> = term.args.iter().map(|&arg| values[usize::from(arg)]).collect();
            values.push(match (term.op, self.binding(id)) {
                (_, Some(Binding::Fixed(number))) => builder.constant(term.ty, number),
                (Op::Param | Op::Load | Op::Store, _) | (_, Some(Binding::Immediate(_))) => {
                    results.extend(args);
                    builder.function.add_param(Block::ENTRY, term.ty)
                }
                _ if let Some(bits) = term.bits() => builder.constant_bits(term.ty, bits),
                (op, None) => builder.push(op, term.ty, &args),
            });
        }
        results.extend(self.shape.roots.iter().map(|&root| values[usize::from(root)]));
        builder.ret(&results);
        builder.function
    }

    /// The same instruction as one node, such as `abdu` or a packed `umax`, if one is proved equal.
    pub fn as_one_node(&self) -> Option<Proposal> {
        let (graph, ty) = (&self.shape.graph, self.shape.graph.root().ty);
        let is_uniform = ty.is_int() && graph.inputs.iter().all(|input| input.ty == ty);
        if !is_uniform || self.shape.roots.len() > 1 || graph.operations().count() < 2 {
            return None;
        }
        let mut code = graph.clone();
        for (place, binding) in self.shape.number_terms().zip(&self.bindings) {
            let Binding::Fixed(number) = *binding else { return None };
            code.terms[usize::from(place)].op = Op::Const(number);
        }
        let count = graph.inputs.len();
        let packed = [Type::I8, Type::I16, Type::I32]
            .map(|lane| Type::vector(lane, (ty.bits() / lane.bits()) as _));
        let types =
            std::iter::once(ty).chain(packed.into_iter().flatten().filter(|it| it.is_vector()));
        let mut nodes = types.flat_map(|lanes| {
            let takes =
                move |op: &Op| op.is_lanewise() && !is_shift(*op) && works_on(*op, lanes, count);
            Op::named()
                .filter(takes)
                .flat_map(move |op| [false, true].map(|swaps| (op, lanes, swaps)))
        });
        nodes.find_map(|(op, lanes, swaps)| {
            let mut meaning = Expression::new(vec![Input::any(ty); count]);
            let convert = |graph: &mut Expression, id, to| {
                if lanes == ty { id } else { graph.push(Op::Bitcast, to, &[id]) }
            };
            let mut args: Vec<TermId> =
                (0..count as TermId).map(|id| convert(&mut meaning, id, lanes)).collect();
            if swaps {
                args.reverse();
            }
            let node = meaning.push(op, lanes, &args);
            let roots = [convert(&mut meaning, node, ty)].as_slice().into();
            is_equivalent(&code, &meaning).then(|| Proposal {
                shape: Shape { graph: meaning, roots, address: None },
                bindings: SmallVec::new(),
            })
        })
    }
}
