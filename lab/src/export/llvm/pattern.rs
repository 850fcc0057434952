//! A meaning as the pattern with which LLVM selects the instruction for ordinary code.

use std::collections::BTreeMap;

use tdcc_backend::auto_select::is_shift;
use tdcc_ir::{Block, Cond, Function, Op, Type, Value};
use tdcc_tables::CustomKind;

use super::layout::Layout;

/// llvm-tblgen tries every order of the commutative nodes, which takes minutes beyond this.
const MAX_NODES: usize = 24;

/// The nodes that LLVM has under the same name, and that X86 selects as they are.
const SELECTED: &str = "add sub mul and or xor shl srl sra rotl rotr bswap zext sext trunc bitconvert load store \
                        fadd fsub fmul fdiv fsqrt fpextend fpround sint_to_fp fp_to_sint";
/// Those that it mostly lowers first.
const LOWERED: &str = "mulhu mulhs udiv sdiv urem srem smin smax umin umax uaddsat saddsat usubsat ssubsat abdu abds \
                       avgceilu abs ctpop ctlz cttz bitreverse fshl fshr select vselect fma fneg fabs uint_to_fp \
                       fp_to_uint extractelt insertelt";

pub struct Pattern {
    pub text: String,
    /// One of its nodes that may be gone before selection.
    pub lowered: Option<&'static str>,
}

pub fn pattern(layout: &Layout) -> Result<Pattern, String> {
    let (extension, custom) = (layout.extension, layout.extension.custom);
    if !custom.reads.is_empty() || !custom.writes.is_empty() {
        return Err("a pattern cannot name a State".into());
    }
    of_function(layout, extension.function())
        .or_else(|cause| of_function(layout, extension.scalar_function()).or(Err(cause)))
}

fn of_function(layout: &Layout, function: &Function) -> Result<Pattern, String> {
    let block = &function.blocks[Block::ENTRY];
    let stores = block.body.iter().filter(|&&value| function.ty(value) == Type::Void);
    let [&root] = block.end.args.iter().chain(stores).collect::<Vec<_>>()[..] else {
        return Err("a pattern has one result or one store".into());
    };
    let mut tree = Tree {
        layout,
        function,
        leaves: BTreeMap::new(),
        definitions: String::new(),
        size: 0,
        lowered: None,
    };
    let mut source = tree.node(root, function.ty(root))?;
    // A fixed register needs its name to be the same twice, and LLVM refuses a name that has no use.
    for (index, register) in
        tree.leaves.keys().filter_map(|&index| Some((index, layout.fixed(index)?)))
    {
        let named = format!("{})", layout.leaf(index));
        if source.matches(&named).count() == 1 {
            source = source.replace(&named, &format!("{})", register.name));
        }
    }
    if tree.size == 0 {
        return Err("its meaning has no operation".into());
    }
    let input = |(index, operand): (usize, &tdcc_tables::CustomOperand)| {
        tree.leaves
            .get(&index)
            .map(|it| it.1.clone())
            .ok_or(format!("its meaning does not use ${}", operand.name))
    };
    let inputs = layout.explicit_inputs().into_iter().map(input).collect::<Result<Vec<_>, _>>()?;
    let text = format!(
        "{}let AddedComplexity = 20, Predicates = [In64BitMode] in\ndef : Pat<{source},\n          ({} {})>;\n",
        tree.definitions,
        layout.instruction_name(),
        inputs.join(", "),
    );
    Ok(Pattern { text, lowered: tree.lowered })
}

struct Tree<'a> {
    layout: &'a Layout<'a>,
    function: &'a Function,
    /// For each operand that it has: its text in the pattern, and in the result.
    leaves: BTreeMap<usize, (String, String)>,
    definitions: String,
    size: usize,
    lowered: Option<&'static str>,
}

impl Tree<'_> {
    /// The index among the operands of a parameter.
    fn operand(&self, value: Value) -> Option<usize> {
        let position =
            self.function.blocks[Block::ENTRY].params.iter().position(|&it| it == value)?;
        Some(self.layout.extension.custom.outputs().len() + position)
    }

    /// The immediate that a value is, and the range in which it is just that.
    fn immediate(&self, value: Value) -> Option<(usize, i64, i64)> {
        let function = self.function;
        match (function.op(value), function.args(value)) {
            (Op::Param, _) => {
                match self.layout.extension.custom.operands[self.operand(value)?].kind {
                    CustomKind::Immediate { min, max } => Some((self.operand(value)?, min, max)),
                    _ => None,
                }
            }
            (op @ (Op::Zext | Op::Sext), &[narrow]) => {
                let ((index, min, max), all) =
                    (self.immediate(narrow)?, function.ty(narrow).unsigned(-1) as i64);
                Some(if op == Op::Zext {
                    (index, min.max(0), max)
                } else {
                    (index, min, max.min(all / 2))
                })
            }
            (Op::And, &[number, mask]) => {
                let mask =
                    function.as_const(mask).filter(|&it| it > 0 && it & it.wrapping_add(1) == 0)?;
                self.immediate(number).map(|(index, min, max)| (index, min.max(0), max.min(mask)))
            }
            _ => None,
        }
    }

    fn leaf(&mut self, index: usize, source: String, result: String) -> Result<bool, String> {
        match self.leaves.insert(index, (source.clone(), result)) {
            Some((other, _)) if other != source => Err(format!(
                "it uses ${} in two ways",
                self.layout.extension.custom.operands[index].name
            )),
            known => Ok(known.is_none()),
        }
    }

    fn immediate_leaf(
        &mut self,
        (index, min, max): (usize, i64, i64),
        ty: Type,
    ) -> Result<String, String> {
        let operand = self.layout.extension.custom.operands[index];
        let name = format!("{}_{}", self.layout.instruction_name(), operand.name);
        let source = format!("({ty} {name}:${})", operand.name);
        let key = format!("{source} {min} {max}");
        if self.leaf(index, key, format!("({name}_bits imm:${})", operand.name))? {
            self.definitions += &format!(
                "def {name} : ImmLeaf<{ty}, [{{ return Imm >= {min}LL && Imm <= {max}LL; }}]>;\n\
                 def {name}_bits : SDNodeXForm<imm, [{{\n  \
                 return CurDAG->getTargetConstant(N->getAPIntValue().sextOrTrunc({}), SDLoc(N), MVT::{});\n}}]>;\n",
                operand.ty.bits(),
                operand.ty,
            );
        }
        Ok(source)
    }

    fn address(&mut self, value: Value) -> Result<String, String> {
        match self
            .operand(value)
            .filter(|&it| self.layout.extension.custom.operands[it].kind == CustomKind::Memory)
        {
            Some(index) => {
                let leaf = self.layout.leaf(index);
                self.leaf(index, leaf.clone(), leaf.clone()).map(|_| leaf)
            }
            None => self.node(value, Type::I64),
        }
    }

    /// `ty` is the value's own type, or for a shift's count the narrower one that X86 uses.
    fn node(&mut self, value: Value, ty: Type) -> Result<String, String> {
        let function = self.function;
        let (op, args) = (function.op(value), function.args(value));
        if ty.is_vector() && ty.bits() < 128 {
            return Err(format!("X86 has no register for {ty}"));
        }
        if op.is_constant() {
            let number = function.as_const(value).filter(|_| ty.is_int());
            return number
                .map(|it| format!("({ty} {})", ty.signed(it)))
                .ok_or(format!("a pattern cannot hold a constant {ty}"));
        }
        if let Some(immediate) = self.immediate(value) {
            return self.immediate_leaf(immediate, ty);
        }
        if ty != function.ty(value) {
            // LLVM leaves a count past the width undefined, so its code does not mask it.
            let is_mask =
                |mask| function.as_const(mask) == Some(i64::from(function.ty(value).bits()) - 1);
            let count = if op == Op::And && is_mask(args[1]) { args[0] } else { value };
            return Ok(format!("({ty} (trunc {}))", self.node(count, function.ty(count))?));
        }
        let is_cast_operand =
            op == Op::Bitcast && ty.is_vector() && function.ty(args[0]).is_vector();
        if let Some(index) = self.operand(if is_cast_operand { args[0] } else { value }) {
            if self.layout.extension.custom.operands[index].kind == CustomKind::Memory {
                return Err("it computes with its address".into());
            }
            let leaf = self.layout.leaf(index);
            let source = format!("({ty} {leaf})");
            return self.leaf(index, source.clone(), leaf).map(|_| source);
        }
        if is_cast_operand && self.size == 0 {
            return self.node(args[0], function.ty(args[0]));
        }
        self.size += 1;
        if self.size > MAX_NODES {
            return Err(format!("as a tree, its meaning has over {MAX_NODES} nodes"));
        }

        let name = op.name().trim_start_matches("strict_");
        let has = |list: &str| list.split_whitespace().any(|it| it == name);
        if !has(SELECTED) && !has(LOWERED) && !matches!(op, Op::Compare(_)) {
            return Err(format!("LLVM's patterns have no `{name}`"));
        }
        if !has(SELECTED) {
            self.lowered.get_or_insert(name);
        }
        let mut texts = Vec::new();
        for (at, &arg) in args.iter().enumerate() {
            let is_last = at + 1 == args.len();
            texts.push(match op {
                Op::Load | Op::Store if is_last => self.address(arg)?,
                _ if is_shift(op) && is_last && ty.is_int() => self.node(arg, Type::I8)?,
                Op::ExtractElt | Op::InsertElt
                    if is_last && let Some(lane) = function.as_const(arg) =>
                {
                    format!("(iPTR {lane})")
                }
                _ => self.node(arg, function.ty(arg))?,
            });
        }
        let texts = texts.join(", ");
        Ok(match op {
            Op::Store => format!("(store {texts})"),
            Op::Compare(cond) => format!("({ty} (setcc {texts}, {}))", condition_code(cond)),
            _ => format!("({ty} ({name} {texts}))"),
        })
    }
}

/// LLVM has one code for "unsigned" and "unordered or".
fn condition_code(cond: Cond) -> String {
    Op::Compare(cond).name().replace("setfu", "setu").to_uppercase()
}
