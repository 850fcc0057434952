//! `--explain-class`: a register class, with its orders worked out step by step.

use super::register_class::{RegInfo, RegisterClass, by_mode, register_name, register_sets};
use crate::error::Result;
use crate::records::sets::{Member, Sets};
use crate::{Error, Record, Records, Value};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

const LINE_WIDTH: usize = 100;

#[derive(Serialize)]
struct Explanation<'a> {
    name: &'a str,
    location: String,
    order: Vec<String>,
    steps: Vec<Step>,
    alt_orders: Vec<Vec<String>>,
    alt_order_steps: Vec<Vec<Step>>,
    alt_order_names: Vec<&'a str>,
    alt_order_select: Option<String>,
    value_types: Vec<&'a str>,
    /// For each value type that depends on the hardware mode, its type in each mode.
    value_types_by_mode: BTreeMap<&'a str, BTreeMap<&'a str, &'a str>>,
    size: i64,
    spill_size: i64,
    alignment: i64,
    copy_cost: i64,
    allocatable: bool,
    reg_infos: Vec<RegInfo<'a>>,
    subclasses: Vec<&'a str>,
    superclasses: Vec<&'a str>,
}

/// One set operator, or one class that is used as a set. `#1` stands for the result of the first step.
#[derive(Serialize)]
struct Step {
    expression: String,
    result: Vec<String>,
}

pub fn report<'a>(records: &'a Records, name: &str, as_json: bool) -> Result<String> {
    let record = find(records, name)?;
    let sets = &mut register_sets();
    let class = RegisterClass::new(record, sets)?;
    let others = records.derived_from("RegisterClass").filter(|&other| other != record);
    let others = others.map(|other| RegisterClass::new(other, sets)).collect::<Result<Vec<_>>>()?;
    let related = |is_related: &dyn Fn(&RegisterClass<'a>) -> bool| {
        others.iter().filter(|other| is_related(other)).map(|other| other.record.name()).collect()
    };
    let optional = |field| record.field(field).map_or(Value::Unset, |field| field.value());
    let (mut alt_orders, mut alt_order_steps) = (Vec::new(), Vec::new());
    for order in optional("AltOrders").as_list().into_iter().flat_map(|orders| orders.iter()) {
        let members = sets.of_field(record, "AltOrders", order)?;
        if let Some(&stranger) = members.iter().find(|member| !class.members.contains(member)) {
            let message = format!(
                "an alternative order holds `{}`, which is not in `{name}`",
                register_name(sets, stranger)?
            );
            return Err(record.field_error("AltOrders", message));
        }
        alt_orders.push(names(sets, &members)?);
        alt_order_steps.push(steps(sets, order)?);
    }
    let types = record.defs("RegTypes")?;
    let mut value_types_by_mode = BTreeMap::new();
    for &ty in types.iter().filter(|ty| ty.is_a("HwModeSelect")) {
        value_types_by_mode.insert(
            ty.name(),
            by_mode(ty)?.into_iter().map(|(mode, ty)| (mode, ty.name())).collect(),
        );
    }
    let explanation = Explanation {
        name,
        location: record.location().to_string(),
        order: names(sets, &class.order)?,
        steps: steps(sets, record.value("MemberList")?)?,
        alt_orders,
        alt_order_steps,
        alt_order_names: record.strings("AltOrderNames").unwrap_or_default(),
        alt_order_select: selection(optional("AltOrderSelect")),
        value_types: types.iter().map(|ty| ty.name()).collect(),
        value_types_by_mode,
        size: class.infos[0].size,
        spill_size: class.infos[0].spill_size,
        alignment: class.infos[0].spill_alignment,
        copy_cost: optional("CopyCost").as_int().unwrap_or(1),
        allocatable: optional("isAllocatable").as_int() != Some(0),
        reg_infos: class.infos.clone(),
        subclasses: related(&|other| other.is_subclass_of(&class, &others)),
        superclasses: related(&|other| class.is_subclass_of(other, &others)),
    };
    Ok(if as_json { super::pretty_json(&explanation) } else { explanation.to_string() })
}

fn find<'a>(records: &'a Records, name: &str) -> Result<Record<'a>> {
    let classes = || records.derived_from("RegisterClass").map(Record::name);
    let error = match records.get(name) {
        Some(record) if record.is_a("RegisterClass") => return Ok(record),
        Some(record) => record
            .error(format!("`{name}` is not a register class"))
            .with_note(format!("`--explain {name}` describes any record")),
        None => Error::new(format!("there is no register class named `{name}`"))
            .with_suggestion(name, classes()),
    };
    Err(match classes().next() {
        Some(_) => {
            error.with_note("`--print-enums --class RegisterClass` lists the register classes")
        }
        None => error.with_note("the input has no record of class `RegisterClass`"),
    })
}

fn names<'a>(sets: &mut Sets<'a>, members: &[Member<'a>]) -> Result<Vec<String>> {
    members.iter().map(|&member| register_name(sets, member)).collect()
}

/// LLVM picks an order with C++ code, and tdcc with a list of rules.
fn selection(select: Value) -> Option<String> {
    let describe = |rule: Value| match rule.as_def().filter(|rule| rule.is_anonymous()) {
        Some(rule) => rule
            .fields()
            .map(|field| format!("{} = {}", field.name(), field.value()))
            .collect::<Vec<_>>()
            .join(", "),
        None => rule.to_string(),
    };
    let lines: Vec<_> = match select {
        Value::String(code) => code.trim().lines().map(|line| line.trim().to_owned()).collect(),
        Value::List(rules) => rules.iter().map(describe).collect(),
        _ => Vec::new(),
    };
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn steps<'a>(sets: &mut Sets<'a>, set: Value<'a>) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    add_steps(sets, set, &mut steps)?;
    Ok(steps)
}

/// Adds the steps that make `value`, innermost first, and returns how later steps refer to it.
fn add_steps<'a>(sets: &mut Sets<'a>, value: Value<'a>, steps: &mut Vec<Step>) -> Result<String> {
    let mut parts = |values: &mut dyn Iterator<Item = Value<'a>>| {
        Ok(values.map(|part| add_steps(sets, part, steps)).collect::<Result<Vec<_>>>()?.join(", "))
    };
    let expression = match value {
        Value::Dag(dag) => format!(
            "({} {})",
            dag.operator(),
            parts(&mut dag.args().map(|argument| argument.value))?
        )
        .replace(" )", ")"),
        Value::List(list) => return parts(&mut list.iter()).map(|items| format!("[{items}]")),
        Value::Def(record) if record.is_a("RegisterClass") || record.is_a("RegisterTuples") => {
            record.name().to_owned()
        }
        _ => return Ok(value.to_string()),
    };
    let index = match steps.iter().position(|step| step.expression == expression) {
        Some(index) => index,
        None => {
            let members = sets.evaluate(value)?;
            steps.push(Step { expression, result: names(sets, &members)? });
            steps.len() - 1
        }
    };
    Ok(format!("#{}", index + 1))
}

/// Writes `words` after `start`, and goes on under the first of them when a line is full.
fn wrapped(
    f: &mut fmt::Formatter,
    start: &str,
    words: impl IntoIterator<Item = impl AsRef<str>>,
) -> fmt::Result {
    let mut line = start.to_owned();
    for word in words {
        if line.len() > start.len() && line.len() + word.as_ref().len() >= LINE_WIDTH {
            writeln!(f, "{line}")?;
            line = " ".repeat(start.len());
        }
        line.extend([" ", word.as_ref()]);
    }
    writeln!(f, "{line}{}", if line.len() == start.len() { " (none)" } else { "" })
}

fn write_order(
    f: &mut fmt::Formatter,
    title: &str,
    order: &[String],
    steps: &[Step],
) -> fmt::Result {
    writeln!(f, "\n{title}: {} register{}", order.len(), if order.len() == 1 { "" } else { "s" })?;
    for (index, step) in steps.iter().enumerate() {
        wrapped(f, &format!("  #{:<2}", index + 1), step.expression.split(' '))?;
        wrapped(f, "      =", &step.result)?;
    }
    Ok(())
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Register class {}, at {}", self.name, self.location)?;
        write_order(f, "Allocation order", &self.order, &self.steps)?;
        for (index, (order, steps)) in self.alt_orders.iter().zip(&self.alt_order_steps).enumerate()
        {
            let name = self
                .alt_order_names
                .get(index)
                .map(|name| format!(" ({name})"))
                .unwrap_or_default();
            write_order(f, &format!("Alternative order {}{name}", index + 1), order, steps)?;
        }
        if let Some(select) = &self.alt_order_select {
            writeln!(f, "\nThe order is chosen by\n  {}", select.replace('\n', "\n  "))?;
        }
        writeln!(f)?;
        wrapped(f, "Value types  ", &self.value_types)?;
        for (ty, modes) in &self.value_types_by_mode {
            let modes: Vec<_> = modes.iter().map(|(mode, ty)| format!("{ty} in {mode}")).collect();
            writeln!(f, "                {ty} is {}", modes.join(", "))?;
        }
        writeln!(f, "Size          {} bits", self.size)?;
        writeln!(f, "Spill size    {} bits", self.spill_size)?;
        writeln!(f, "Alignment     {} bits", self.alignment)?;
        writeln!(
            f,
            "Copy cost     {}{}",
            self.copy_cost,
            if self.copy_cost < 0 { " (never copied)" } else { "" }
        )?;
        writeln!(f, "Allocatable   {}", if self.allocatable { "yes" } else { "no" })?;
        for (index, RegInfo { mode, size, spill_size, spill_alignment }) in
            self.reg_infos.iter().enumerate()
        {
            let title = if index == 0 { "RegInfos" } else { "" };
            writeln!(
                f,
                "{title:13} {mode}: size {size}, spill size {spill_size}, alignment {spill_alignment}"
            )?;
        }
        wrapped(f, "Subclasses   ", &self.subclasses)?;
        wrapped(f, "Superclasses ", &self.superclasses)
    }
}
