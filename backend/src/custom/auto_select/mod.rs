//! Finds ordinary code that computes an instruction's meaning.
//!
//! The optimiser brings the meaning and the program into the same form, and `shape` compares the
//! two DAGs. `logic` and `regroup` see through the rewrites that clang's optimiser makes.

mod logic;
mod meaning;
mod regroup;
mod shape;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use self::logic::TruthTables;
pub use self::regroup::regroup;
pub use self::shape::Operand;
use self::shape::{Shape, views};
use super::Extension;
use tdcc_ir::{Function, Module, Op, Type, Value};

/// Everything that AutoSelect looks for.
pub struct Shapes<'m> {
    /// Largest first.
    shapes: Vec<Shape<'m>>,
    by_root: FxHashMap<(Op, Type), Vec<usize>>,
    truth_tables: TruthTables,
    /// Some meaning has a choice, which C writes as a branch.
    pub has_select: bool,
}

/// A value that an instruction computes, with that instruction's inputs.
pub type Match<'m> = (Value, &'m Extension, Vec<Operand>);

impl<'m> Shapes<'m> {
    pub fn new(extensions: &'m [Extension], module: &Module) -> Self {
        let wanted = extensions.iter().filter(|it| {
            let is_plain = |ty: &Type| matches!(ty, &Type::I8 | &Type::I32 | &Type::I64);
            it.custom.auto_select
                && it.custom.is_pure()
                && it.custom.output_count == 1
                && it.custom.types.iter().all(is_plain)
        });
        let mut shapes: Vec<_> = wanted.flat_map(|it| Shape::all(it, module)).collect();
        // A meaning that is just an input or a constant would match everything, or save nothing.
        shapes.retain(|shape| shape.size() > 0);
        shapes.sort_by_key(|shape| Reverse(shape.size()));
        let mut by_root = FxHashMap::<_, Vec<_>>::default();
        for (index, shape) in shapes.iter().enumerate() {
            let root = shape.function.nodes[shape.root];
            by_root.entry((root.op, root.ty)).or_default().push(index);
        }
        let has_select = shapes.iter().any(Shape::has_select);
        Shapes { truth_tables: TruthTables::new(&shapes), shapes, by_root, has_select }
    }

    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// The largest match at each value that has one.
    pub fn matches(&self, program: &Function) -> Vec<Match<'m>> {
        let values = program.blocks.values().flat_map(|block| &block.body);
        values.filter_map(|&value| self.largest_at(program, value)).collect()
    }

    fn largest_at(&self, program: &Function, value: Value) -> Option<Match<'m>> {
        let same_dag = views(program, Operand::Value(value)).filter_map(|(op, _)| {
            let mut candidates = self.by_root.get(&(op, program.ty(value)))?.iter();
            candidates.find_map(|&index| Some((index, self.shapes[index].find(program, value)?)))
        });
        let (index, inputs) =
            same_dag.chain(self.truth_tables.find(program, value)).min_by_key(|it| it.0)?;
        Some((value, self.shapes[index].extension, inputs))
    }
}
