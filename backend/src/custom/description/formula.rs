//! The operands that an alias computes, and the way back from them to its parameters.
//!
//! Printing needs that way back. It is a search, and each answer is checked by evaluating it, so a
//! failed search only means that the instruction is printed under its own name.

use std::sync::OnceLock;

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tdcc_ir::{self as ir, Block, Function, Module, SymbolKind, Type, Value};
use tdcc_tables::{Computed, CustomKind};

use crate::custom::lanes;

/// How many choices of small parameters are listed, with their results.
const LISTED: usize = 8192;
/// How many steps the search bit by bit may take.
const STEPS: usize = 256;

/// What an alias computes, as an object's table holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula {
    /// The operands that it gives.
    pub operands: Vec<u8>,
    /// The least and the greatest value of each parameter.
    pub ranges: Vec<(i64, i64)>,
    /// A `.tir` module, whose one function takes the parameters and gives the operands.
    code: String,
    #[serde(skip)]
    function: OnceLock<Option<Function>>,
    #[serde(skip)]
    listed: OnceLock<Vec<[Numbers; 2]>>,
}

type Numbers = SmallVec<[i64; 3]>;

impl PartialEq for Formula {
    fn eq(&self, other: &Formula) -> bool {
        (&self.operands, &self.ranges, &self.code) == (&other.operands, &other.ranges, &other.code)
    }
}

impl Eq for Formula {}

impl Formula {
    /// `position` gives the index that an operand of the record has here.
    pub fn new(computed: &Computed, position: impl Fn(u8) -> u8) -> Formula {
        let (mut module, mut function) =
            (Module::default(), lanes::scalar_form(&computed.meaning.lower().function));
        function.symbol = module.declare("operands", SymbolKind::Function);
        module.define_function(function);
        let ranges = computed.parameters.iter().filter_map(|it| match it.kind {
            CustomKind::Immediate { min, max } => Some((min, max)),
            _ => None,
        });
        Formula {
            operands: computed.operands.iter().map(|&it| position(it)).collect(),
            ranges: ranges.collect(),
            code: ir::print(&module),
            function: OnceLock::from(module.functions.pop()),
            listed: OnceLock::new(),
        }
    }

    /// None if a table is damaged.
    pub fn function(&self) -> Option<&Function> {
        let read = || ir::parse(&self.code, Module::default()).ok()?.functions.pop();
        self.function.get_or_init(read).as_ref()
    }

    fn evaluate(&self, parameters: &[i64]) -> Option<Numbers> {
        let function = self.function()?;
        let entry = &function.blocks[Block::ENTRY];
        let mut values = SecondaryMap::<Value, i64>::with_capacity(function.nodes.len());
        for (&param, &number) in entry.params.iter().zip(parameters) {
            values[param] = function.ty(param).signed(number);
        }
        let of =
            |values: &SecondaryMap<_, i64>, it: Value| function.as_const(it).unwrap_or(values[it]);
        for &value in &entry.body {
            let args: SmallVec<[(Type, i64); 3]> =
                function.args(value).iter().map(|&it| (function.ty(it), of(&values, it))).collect();
            values[value] = ir::evaluate(function.op(value), function.ty(value), &args)?;
        }
        Some(entry.end.args.iter().map(|&it| of(&values, it)).collect())
    }

    /// Parameters that give these operands, in the bits of `masks`. Small ones are preferred.
    pub fn solve(&self, wanted: &[i64], masks: &[i64]) -> Option<Numbers> {
        let agree = |results: &[i64], within: i64| {
            let mut pairs = results.iter().zip(wanted).zip(masks);
            pairs.all(|((result, wanted), mask)| (result ^ wanted) & mask & within == 0)
        };
        let listed = self.listed.get_or_init(|| self.list_small());
        if let Some([parameters, _]) = listed.iter().find(|it| agree(&it[1], -1)) {
            return Some(parameters.clone());
        }
        let (&[(min, max)], &[first, ..]) = (&self.ranges[..], wanted) else { return None };
        let ty = self.function()?.signature.params.first()?.ty;
        let checked = |bits: i64| {
            let readings = [ty.signed(bits), ty.unsigned(bits) as i64];
            let number = readings.into_iter().find(|it| (min..=max).contains(it))?;
            agree(&self.evaluate(&[number])?, -1).then(|| Numbers::from_slice(&[number]))
        };
        let shifted =
            (0..32).flat_map(|by| [first >> by, (first as u32 >> by).into(), first << by]);
        if let Some(found) = shifted.flat_map(|it| [it, it.wrapping_neg(), !it]).find_map(checked) {
            return Some(found);
        }
        // In sums, products and logic, the low bits of the result follow from the parameter's.
        let mut pending = vec![(0, 0)];
        for _ in 0..STEPS {
            let (bits, count) = pending.pop()?;
            if let Some(found) = checked(bits) {
                return Some(found);
            }
            for next in [bits | 1 << count, bits].into_iter().filter(|_| count < ty.bits().min(32))
            {
                if agree(&self.evaluate(&[next])?, (2 << count) - 1) {
                    pending.push((next, count + 1));
                }
            }
        }
        None
    }

    /// The parameters nearest to zero, each with its results. The negative ones come last.
    fn list_small(&self) -> Vec<[Numbers; 2]> {
        let each = (LISTED as f64).powf(1.0 / self.ranges.len().max(1) as f64).min(512.0) as usize;
        let mut all = vec![Numbers::new()];
        for &(min, max) in &self.ranges {
            let negative = (min..=max.min(-1)).rev().take(each / 4);
            let values: Vec<i64> =
                (min.max(0)..=max).take(each - negative.clone().count()).chain(negative).collect();
            let longer = |start: &Numbers| {
                values.iter().map(|&it| [start, &[it][..]].concat().into()).collect::<Vec<_>>()
            };
            all = all.iter().flat_map(longer).take(LISTED).collect();
        }
        all.into_iter().filter_map(|it| self.evaluate(&it).map(|results| [it, results])).collect()
    }
}
