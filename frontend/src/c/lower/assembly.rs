//! `asm` statements: evaluates the operands, stores the outputs, and takes the jumps.

use tdcc_ir::{Edge, Exit, Value};

use super::{Lowering, Val, flow::Flow, memory::Place};
use crate::{
    c::{
        error::Fault,
        tree::{Asm, AsmOperand, Label},
        types::{Shape, Ty},
    },
    lower::{
        asm::{self, Content, Operand, Statement},
        wide::Wide,
    },
};

impl Lowering<'_, '_> {
    pub(super) fn assembly(&mut self, source: &Asm) {
        let places: Vec<Place> = source.outputs.iter().map(|it| self.locate(it.expr)).collect();
        let outputs =
            source.outputs.iter().zip(&places).map(|(it, &place)| self.operand(it, Some(place)));
        let outputs = outputs.collect();
        let inputs = source.inputs.iter().map(|it| {
            let place = it.in_memory.then(|| self.locate(it.expr));
            self.operand(it, place)
        });
        let statement = Statement {
            template: source.template.clone(),
            is_basic: source.is_basic,
            is_volatile: source.is_volatile,
            outputs,
            inputs: inputs.collect(),
            clobbers: source.clobbers.clone(),
            labels: source.labels.iter().map(|it| it.0.clone()).collect(),
        };
        let lowered = match asm::lower(&mut self.b, statement) {
            Ok(lowered) => lowered,
            Err(why) => {
                self.fault.get_or_insert(Fault::new(source.at, why));
                return;
            }
        };
        for (content, place) in lowered.outputs.into_iter().zip(places) {
            let value = match content {
                Content::Scalar(_, Some(value)) => Val::Scalar(value),
                Content::Wide(Some([low, high])) => Val::Wide(Wide { low, high }),
                Content::LongDouble(Some(address)) => Val::At(address),
                _ => continue,
            };
            let (ty, carrier) = (self.sema.types.unqualified(place.ty), self.carrier(place.ty));
            let value = if carrier == ty { value } else { self.reinterpret(value, carrier, ty) };
            self.store(value, place);
        }
        if let Some(taken) = lowered.label {
            self.jump_from_assembly(taken, &source.labels);
        }
    }

    /// The type that a value has in registers: a record is a number of its size.
    fn carrier(&self, ty: Ty) -> Ty {
        let types = &self.sema.types;
        match (types.shape(ty), Ty::int(types.size(ty), false)) {
            (Shape::Memory, Some(integer)) => integer,
            _ => types.unqualified(ty),
        }
    }

    /// `place` is that of an output, or of an input in memory.
    fn operand(&mut self, operand: &AsmOperand, place: Option<Place>) -> Operand {
        let AsmOperand { name, constraint, register, expr, in_memory } = operand;
        let content = match place {
            Some(place) if *in_memory => {
                let size = self.sema.types.fixed_size(place.ty);
                Content::Memory(place.whole_address(&mut self.b), size.unwrap_or(u64::MAX))
            }
            Some(place) => {
                let old = constraint.contains('+').then(|| self.load(place));
                self.content(old, place.ty)
            }
            None => {
                let value = self.value(*expr);
                self.content(Some(value), self.body[*expr].ty)
            }
        };
        Operand {
            name: name.clone(),
            constraint: constraint.clone(),
            register: register.clone(),
            content,
        }
    }

    fn content(&mut self, value: Option<Val>, ty: Ty) -> Content {
        let (ty, carrier) = (self.sema.types.unqualified(ty), self.carrier(ty));
        let value =
            value.map(|it| if carrier == ty { it } else { self.reinterpret(it, ty, carrier) });
        match (self.sema.types.shape(carrier), value) {
            (_, Some(Val::Wide(Wide { low, high }))) => Content::Wide(Some([low, high])),
            (Shape::Wide, _) => Content::Wide(None),
            (Shape::Scalar(ty), _) => Content::Scalar(ty, value.map(Val::single)),
            _ => Content::LongDouble(value.map(Val::single)),
        }
    }

    /// Goes to the label that `taken` numbers from 1, and goes on if that is 0.
    fn jump_from_assembly(&mut self, taken: Value, labels: &[(String, Label)]) {
        let blocks: Vec<_> = (0..=labels.len()).map(|_| self.b.add_block()).collect();
        let edges: Vec<_> = blocks.iter().map(|&block| Edge::from(block)).collect();
        self.b.end(Exit::Switch((1..=labels.len() as i64).collect()), &[taken], edges);
        let guard = self.guard;
        for (&block, &(_, label)) in blocks[1..].iter().zip(labels) {
            (self.b.block, self.flow, self.guard) = (block, Flow::Open, guard);
            self.leave_for(label);
            self.settle();
        }
        (self.b.block, self.flow) = (blocks[0], Flow::Open);
    }
}
