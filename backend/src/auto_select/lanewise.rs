//! Offers the vectoriser those AutoSelect records that do the same in each lane.
//!
//! One lane of such a meaning is a meaning on scalars, and is matched and proved as any other. So the
//! loop may spell it in any way, and may use what no SSE instruction does.

use std::cmp::Reverse;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::{
    Block, Builder, Cond, Function, IntrinsicId, Line, Module, Op, Signature, Type, Value,
};
use tdcc_tables::CustomKind;

use super::apply::constant;
use super::goal::Goal;
use super::matcher::{Match, Matcher, Operand};
use super::remarks::Remark;
use super::table_reads::TableReads;
use crate::Machine;
use crate::custom::Extension;
use crate::optimize::{self, PackedArgument, PackedRecords, PackedUse, PackedUses, Settings};

/// A machine's packed AutoSelect records.
pub struct LanewiseRecords<'m> {
    matcher: Matcher<'m>,
    /// One for each of the matcher's goals.
    layouts: Vec<Layout>,
    remarks: Mutex<Vec<Remark>>,
}

/// How an instruction divides its operands.
#[derive(Clone)]
struct Layout {
    /// For each input, its lanes' type. None if all lanes get the whole.
    inputs: Vec<Option<Type>>,
    output: Type,
    /// How the goal extends its lane.
    is_signed: bool,
}

impl<'m> LanewiseRecords<'m> {
    /// None if the machine has none.
    pub fn new(machine: &'m Machine) -> Option<Self> {
        let (mut goals, mut layouts) = (Vec::new(), Vec::new());
        let module = std::cell::LazyCell::new(|| machine.empty_module());
        for extension in machine.auto_selected() {
            // C computes in `int`, so the loop may hold the lane's value in a wider type.
            for is_signed in [false, true] {
                let Some((mut lane, layout)) = one_lane(extension, is_signed) else { break };
                optimize::simplify_late(&module, &Settings::default(), &mut lane);
                for goal in Goal::all(extension, &lane).into_iter().flatten() {
                    goals.push(goal);
                    layouts.push(layout.clone());
                }
            }
        }
        let matcher = (!goals.is_empty()).then(|| Matcher::new(goals))?;
        Some(LanewiseRecords { matcher, layouts, remarks: Mutex::default() })
    }

    /// What the vectoriser has said.
    pub fn into_remarks(self) -> Vec<Remark> {
        self.remarks.into_inner().expect("nothing panics under the lock")
    }

    fn packed_use(&self, module: &Module, function: &mut Function, found: &Match) -> PackedUse {
        let (goal, layout) = (&self.matcher.goals[found.goal], &self.layouts[found.goal]);
        let custom = goal.extension.custom;
        let (id, places) = custom.intrinsic.expect("AutoSelect needs an intrinsic");
        let id = IntrinsicId::from_u32(id);
        let argument = |(input, &place): (usize, &u8)| {
            let (declared, lane) = (&custom.inputs()[input], layout.inputs[input]);
            let register = module.intrinsics[id].params[usize::from(place)].ty;
            let ty = lane.unwrap_or(register);
            let operand = goal.slots.iter().zip(found.operands()).find(|it| it.0.input == input);
            let (value, is_signed) = match operand.map(|it| it.1) {
                Some(Operand::Value { value, is_signed }) => (value, is_signed),
                Some(Operand::Constant(bits)) => {
                    (constant(function, declared, ty, Some(bits)), false)
                }
                None => (constant(function, declared, ty, None), false),
            };
            (place, PackedArgument { value, is_signed, register, lane })
        };
        let mut arguments: SmallVec<[_; 3]> = places.iter().enumerate().map(argument).collect();
        arguments.sort_by_key(|it| it.0);
        PackedUse {
            record: goal.extension.record_name(),
            op: module.intrinsic_op(id),
            result: [module.intrinsics[id].results[0], layout.output],
            is_signed: layout.is_signed,
            arguments: arguments.into_iter().map(|it| it.1).collect(),
        }
    }
}

impl PackedRecords for LanewiseRecords<'_> {
    fn uses(&self, module: &Module, function: &mut Function, nodes: &[Value]) -> PackedUses {
        let tables = TableReads::new(module, true);
        let (mut scan, mut all) = (self.matcher.scan(&tables), PackedUses::default());
        for &node in nodes {
            let mut matches = scan.add(function, node, |_| true);
            matches.sort_by_key(|it| (Reverse(it.cone.nodes.len()), it.goal));
            let mut taken = Vec::new();
            for found in matches {
                // An instruction that only extends its input or hands it on is no use.
                let does_work = found
                    .cone
                    .nodes
                    .iter()
                    .any(|&it| !matches!(function.op(it), Op::Zext | Op::Sext | Op::Trunc));
                if does_work && !taken.contains(&found.goal) && found.claim.is_proved() {
                    taken.push(found.goal);
                    all.entry(node).or_default().push(self.packed_use(module, function, &found));
                }
            }
        }
        all
    }

    fn remark(&self, line: Line, record: &'static str, text: String) {
        self.remarks.lock().expect("nothing panics under the lock").push(Remark {
            line,
            record,
            text,
        });
    }
}

/// Whether the vectoriser can use an AutoSelect record.
pub fn is_lanewise(extension: &Extension) -> bool {
    one_lane(extension, false).is_some()
}

/// What each lane of an instruction computes, extended to a word, if no lane looks at another.
fn one_lane(extension: &Extension, is_signed: bool) -> Option<(Function, Layout)> {
    let (custom, meaning) = (extension.custom, extension.function());
    let entry = &meaning.blocks[Block::ENTRY];
    let (true, &[result]) = (custom.is_pure(), &entry.end.args[..]) else { return None };
    let through_cast = |value: Value| match (meaning.op(value), meaning.args(value)) {
        (Op::Bitcast, &[inner]) if meaning.ty(inner).is_vector() => inner,
        _ => value,
    };
    let result = through_cast(result);
    let output = Some(meaning.ty(result)).filter(|ty| ty.is_vector())?;

    // An input's view is the one vector that the meaning makes of it.
    let mut b = Builder::new(Function::new(meaning.symbol, Signature::default()));
    let (mut lanes, mut inputs) = (FxHashMap::<Value, Value>::default(), Vec::new());
    for (&param, declared) in entry.params.iter().zip(custom.inputs()) {
        let is_cast = |&&it: &&Value| meaning.op(it) == Op::Bitcast && meaning.args(it) == [param];
        let views = entry.body.iter().filter(is_cast).chain([&param]).copied();
        let views: Vec<Value> =
            views.filter(|&it| meaning.ty(it).lanes() == output.lanes()).collect();
        let lane = views.first().map(|&it| meaning.ty(it).lane());
        if declared.kind == CustomKind::Memory || lane.is_none() && !declared.ty.is_int() {
            return None;
        }
        let own = b.function.add_param(Block::ENTRY, lane.unwrap_or(meaning.ty(param)));
        lanes.extend(views.iter().map(|&view| (view, b.bitcast(own, meaning.ty(view).lane()))));
        lanes.extend(lane.is_none().then_some((param, own)));
        inputs.push(lane);
    }
    for &value in &entry.body {
        if !lanes.contains_key(&value) {
            let lane = lane_of(&mut b, meaning, value, output.lanes(), &lanes);
            lanes.extend(lane.map(|lane| (value, lane)));
        }
    }
    let lane = *lanes.get(&result)?;
    let is_extended = output.lane().is_int() && output.lane() < Type::I64;
    let wide = if is_extended { b.resize(lane, Type::I64, is_signed) } else { lane };
    b.ret(&[wide]);
    let params: Vec<Type> =
        b.function.blocks[Block::ENTRY].params.iter().map(|&it| b.ty(it)).collect();
    b.function.signature = Signature::new(&params, &[b.ty(wide)]);
    (is_extended || !is_signed).then_some((b.function, Layout { inputs, output, is_signed }))
}

/// One of the `count` lanes of a node, given those of the nodes before it. A scalar is each of its lanes.
fn lane_of(
    b: &mut Builder,
    meaning: &Function,
    value: Value,
    count: u32,
    lanes: &FxHashMap<Value, Value>,
) -> Option<Value> {
    let (op, whole) = (meaning.op(value), meaning.ty(value));
    let is_whole = |ty: Type| !ty.is_vector() || ty.lanes() == count;
    let arg = |&arg: &Value| match meaning.as_splat(arg) {
        Some(number) if is_whole(meaning.ty(arg)) => {
            Some(b.constant(meaning.ty(arg).lane(), number))
        }
        _ => lanes.get(&arg).copied(),
    };
    let args: SmallVec<[Value; 3]> = meaning.args(value).iter().map(arg).collect::<Option<_>>()?;
    let ty = Some(whole.lane()).filter(|_| is_whole(whole))?;
    let is_same_shape = || meaning.ty(meaning.args(value)[0]).lanes() == whole.lanes();
    Some(match op {
        Op::Splat => args[0],
        Op::Bitcast if is_same_shape() => b.bitcast(args[0], ty),
        _ if !op.is_lanewise() => return None,
        _ if !whole.is_vector() => b.push(op, ty, &args),
        // A lane holds all ones where a scalar holds 1.
        Op::Compare(cond) => {
            let [holds, ones, zero] =
                [b.compare(cond, args[0], args[1]), b.constant(ty, -1), b.constant(ty, 0)];
            b.select(holds, ones, zero)
        }
        Op::VSelect => {
            let is_mask = matches!(meaning.op(meaning.args(value)[0]), Op::Compare(_));
            let is_set = is_mask.then(|| b.compare_const(Cond::Ne, args[0], 0))?;
            b.select(is_set, args[1], args[2])
        }
        // A lane takes its count modulo its own width, and a narrow scalar modulo 32.
        Op::Shl | Op::Srl | Op::Sra => {
            let by = b.binary_const(Op::And, args[1], (ty.bits() - 1).into());
            b.push(op, ty, &[args[0], by])
        }
        _ => b.push(op, ty, &args),
    })
}
