//! Writes accesses to neighbouring bytes or halves as one access to a word, so that code which
//! treats them alike becomes one cone on whole words.

use rustc_hash::FxHashMap;
use tdcc_ir::{Block, Effect, Effects, Function, Line, Module, Op, Type, Value};

use crate::optimize::{AddressBase, Aliases, split_address};

/// The ways to divide a general register into lanes that are tried, widest first.
pub const PACKED_TYPES: [Type; 4] = [Type::V8I8, Type::V4I16, Type::V4I8, Type::V2I16];

/// How many nodes apart the accesses of one word may stand.
const MAX_DISTANCE: usize = 256;

/// The accesses to the lanes of one word, lowest first, by their places in the block.
struct Word {
    base: AddressBase,
    offset: i64,
    places: Vec<usize>,
}

/// A block's body with its accesses joined.
pub struct Packed {
    body: Vec<Value>,
    /// Each narrow load, and the value whose low bits it is.
    lanes: Vec<(Value, Value)>,
}

impl Packed {
    /// Gives the block this body. Returns the values that were narrow loads.
    pub fn install(self, function: &mut Function, block: Block) -> Vec<Value> {
        function.blocks[block].body = self.body;
        self.lanes.iter().for_each(|&(load, bits)| function.rewrite(load, Op::Trunc, &[bits]));
        self.lanes.into_iter().map(|(load, _)| load).collect()
    }
}

/// Joins accesses in the blocks of one function.
pub struct Packer<'a> {
    module: &'a Module,
    /// Few functions need it.
    aliases: Option<Aliases<'a>>,
}

impl<'a> Packer<'a> {
    /// For a function of this module.
    pub fn new(module: &'a Module) -> Self {
        Packer { module, aliases: None }
    }

    /// The block with accesses to the lanes of `ty` joined, if it loads a whole word of them.
    pub fn pack(&mut self, function: &mut Function, block: Block, ty: Type) -> Option<Packed> {
        let body = function.blocks[block].body.clone();
        let mut loads = words(function, &body, Op::Load, ty);
        if loads.is_empty() {
            return None;
        }
        let module = self.module;
        let aliases = self
            .aliases
            .get_or_insert_with(|| Aliases::new(module, function, &function.reverse_postorder()));
        let changes = |writer: Value, load: Value| {
            let write = aliases.written(function, writer);
            write.is_some_and(|it| {
                function.op(writer) != Op::Store
                    || aliases.may_change(it, aliases.loaded(function, load))
            })
        };
        // Loads move up to the first of their word, and stores down to the last of theirs.
        loads.retain(|word| {
            word.places
                .iter()
                .all(|&at| body[word.first()..at].iter().all(|&it| !changes(it, body[at])))
        });
        let mut stores = words(function, &body, Op::Store, ty);
        stores.retain(|word| {
            let can_pass = |store: usize, at: usize| match function.op(body[at]) {
                // The rest of that load's word moves up to meet the store.
                Op::Load => {
                    let others =
                        loads.iter().filter(|it| it.places.contains(&at)).flat_map(|it| &it.places);
                    others
                        .chain([&at])
                        .all(|&load| load < store || !changes(body[store], body[load]))
                }
                op => word.places.contains(&at) || op.effects() == Effects::PURE,
            };
            word.places.iter().all(|&store| (store..word.last()).all(|at| can_pass(store, at)))
        });
        (!loads.is_empty()).then(|| rewrite(function, &body, ty, &loads, &stores))
    }
}

impl Word {
    fn first(&self) -> usize {
        self.places.iter().copied().min().unwrap_or(0)
    }

    fn last(&self) -> usize {
        self.places.iter().copied().max().unwrap_or(0)
    }
}

/// The whole words among the block's accesses of one kind. No access is in two.
fn words(function: &Function, body: &[Value], op: Op, ty: Type) -> Vec<Word> {
    let mut accesses = Vec::new();
    for (place, &value) in body.iter().enumerate().filter(|it| function.op(*it.1) == op) {
        let args = function.args(value);
        if function.ty(if op == Op::Load { value } else { args[0] }) == ty.lane() {
            accesses.push((split_address(function, args[args.len() - 1]), place));
        }
    }
    if accesses.len() < ty.lanes() as usize {
        return Vec::new();
    }
    let mut free: FxHashMap<(AddressBase, i64), usize> = accesses.iter().rev().copied().collect();
    accesses.sort_by_key(|&((_, offset), _)| offset);
    let word = |((base, offset), _)| {
        let lanes = || {
            (0..ty.lanes()).map(move |lane| {
                (base, i64::wrapping_add(offset, (lane * ty.lane().bytes()).into()))
            })
        };
        let word = Word {
            base,
            offset,
            places: lanes().map(|it| free.get(&it).copied()).collect::<Option<_>>()?,
        };
        lanes().for_each(|it| _ = free.remove(&it));
        (word.last() - word.first() <= MAX_DISTANCE).then_some(word)
    };
    accesses.into_iter().filter_map(word).collect()
}

fn rewrite(
    function: &mut Function,
    body: &[Value],
    ty: Type,
    loads: &[Word],
    stores: &[Word],
) -> Packed {
    let (whole, lane_bits) =
        (Type::int(ty.bits()).expect("the lanes fill a word"), ty.lane().bits());
    let by_place =
        loads.iter().chain(stores).flat_map(|word| word.places.iter().map(move |&at| (at, word)));
    let by_place: FxHashMap<usize, &Word> = by_place.collect();
    let mut out = Output {
        function,
        packed: Packed { body: Vec::new(), lanes: Vec::new() },
        line: Line::default(),
    };
    for (place, &value) in body.iter().enumerate() {
        out.line = out.function.nodes[value].line;
        let lanes = |word: &Word| {
            word.places
                .iter()
                .map(|&at| body[at])
                .zip((0..).step_by(lane_bits as usize))
                .collect::<Vec<_>>()
        };
        match (by_place.get(&place), out.function.nodes[value].effect()) {
            (Some(word), Effect::Reads) if place == word.first() => {
                let address = out.address(word);
                let loaded = out.push(Op::Load, whole, &[address]);
                for (load, shift) in lanes(word) {
                    let bits = out.with_number(Op::Srl, loaded, shift);
                    out.packed.lanes.push((load, bits));
                }
                out.packed.body.push(value);
            }
            (Some(word), Effect::Writes) if place == word.last() => {
                let mut joined = None;
                for (store, shift) in lanes(word) {
                    let wide = out.push(Op::Zext, whole, &[out.function.args(store)[0]]);
                    let moved = out.with_number(Op::Shl, wide, shift);
                    joined =
                        Some(joined.map_or(moved, |low| out.push(Op::Or, whole, &[low, moved])));
                }
                let address = out.address(word);
                out.push(Op::Store, Type::Void, &[joined.expect("a word has lanes"), address]);
            }
            (Some(_), Effect::Writes) => {}
            _ => out.packed.body.push(value),
        }
    }
    out.packed
}

struct Output<'f> {
    function: &'f mut Function,
    packed: Packed,
    line: Line,
}

impl Output<'_> {
    fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.function.add_node(op, ty, args, self.line);
        self.packed.body.extend((!op.is_constant()).then_some(value));
        value
    }

    fn with_number(&mut self, op: Op, value: Value, number: i64) -> Value {
        let ty = self.function.ty(value);
        let constant = self.function.constant(ty, number);
        if number == 0 { value } else { self.push(op, ty, &[value, constant]) }
    }

    fn address(&mut self, word: &Word) -> Value {
        let base = match word.base {
            AddressBase::Value(base) => base,
            AddressBase::Constant(op) => self.push(op, Type::I64, &[]),
        };
        self.with_number(Op::Add, base, word.offset)
    }
}
