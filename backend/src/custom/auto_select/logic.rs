//! Matches meanings that are only `and`, `or`, `xor` and `not` by their truth tables, since there
//! are many ways to write each.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Operand, Shape};
use tdcc_ir::{Block, Function, Op, Type, Value};

/// The most operations that a meaning, or the code that it replaces, may have here.
const MAX_OPERATIONS: usize = 7;

/// The column of each of three inputs in a truth table.
const COLUMNS: [u8; 3] = [0xAA, 0xCC, 0xF0];
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

type Values = SmallVec<[Value; 8]>;

/// For a type, a number of inputs and a table: the shape, and which input each of its own is.
pub struct TruthTables(FxHashMap<(Type, usize, u8), (usize, [usize; 3])>);

fn is_logic(op: Op) -> bool {
    matches!(op, Op::And | Op::Or | Op::Xor)
}

fn table(function: &Function, value: Value, inputs: &[Value], columns: [u8; 3]) -> Option<u8> {
    let arg = |index: usize| table(function, function.args(value)[index], inputs, columns);
    Some(match function.op(value) {
        _ if let Some(index) = inputs.iter().position(|&it| it == value) => columns[index],
        Op::Const(bits @ (0 | -1)) => bits as u8,
        Op::And => arg(0)? & arg(1)?,
        Op::Or => arg(0)? | arg(1)?,
        Op::Xor => arg(0)? ^ arg(1)?,
        _ => return None,
    })
}

impl TruthTables {
    pub fn new(shapes: &[Shape]) -> TruthTables {
        let mut tables = FxHashMap::default();
        for (index, Shape { function, root, .. }) in shapes.iter().enumerate() {
            let (inputs, ty) = (&function.blocks[Block::ENTRY].params, function.ty(*root));
            if shapes[index].size() > MAX_OPERATIONS
                || inputs.iter().any(|&it| function.ty(it) != ty)
            {
                continue;
            }
            for order in ORDERS
                .into_iter()
                .filter(|it| it[..inputs.len()].iter().all(|&at| at < inputs.len()))
            {
                if let Some(table) = table(function, *root, inputs, order.map(|at| COLUMNS[at])) {
                    tables.entry((ty, inputs.len(), table)).or_insert((index, order));
                }
            }
        }
        TruthTables(tables)
    }

    /// The first shape that has the table of `root` over some of the values below it, and its inputs.
    pub fn find(&self, program: &Function, root: Value) -> Option<(usize, Vec<Operand>)> {
        if self.0.is_empty() || !is_logic(program.op(root)) {
            return None;
        }
        // Each value below the root is either an input, or an operation whose arguments are next.
        let mut cuts = vec![(Values::new(), Values::from_slice(program.args(root)), 1)];
        let mut found = Vec::new();
        while let Some((mut inputs, mut undecided, operations)) = cuts.pop() {
            let Some(value) = undecided.pop() else {
                let key = (program.ty(root), inputs.len(), table(program, root, &inputs, COLUMNS)?);
                found.extend(self.0.get(&key).map(|&(shape, order)| {
                    (
                        shape,
                        order[..inputs.len()]
                            .iter()
                            .map(|&at| Operand::Value(inputs[at]))
                            .collect(),
                    )
                }));
                continue;
            };
            let is_settled =
                inputs.contains(&value) || matches!(program.op(value), Op::Const(0 | -1));
            if !is_settled && is_logic(program.op(value)) && operations < MAX_OPERATIONS {
                let deeper = undecided.iter().chain(program.args(value)).copied().collect();
                cuts.push((inputs.clone(), deeper, operations + 1));
            }
            inputs.extend((!is_settled).then_some(value));
            if inputs.len() <= COLUMNS.len() {
                cuts.push((inputs, undecided, operations));
            }
        }
        found.into_iter().min_by_key(|it| it.0)
    }
}
