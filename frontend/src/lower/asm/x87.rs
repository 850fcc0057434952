//! Operands on the x87 stack. They are pushed from memory before the text, and popped after it.
//!
//! By gcc's rules, the text pops the inputs that are tied to an output or clobbered, and leaves its
//! outputs on top of the others.

use tdcc_ir::Type;

use super::constraint::Constraint;
use super::draft::{Draft, Pending};
use super::{Content, Operand, Spelling};

type Placed = Option<(Spelling, Option<Pending>)>;

/// The suffix of `fld` and `fstp` for a content that the stack can hold.
fn suffix(content: Content) -> Option<char> {
    match content {
        Content::Scalar(Type::F32, _) => Some('s'),
        Content::Scalar(Type::F64, _) => Some('l'),
        Content::LongDouble(_) => Some('t'),
        _ => None,
    }
}

/// Adds the x87 operands, and leaves None for each other one.
pub fn place(
    draft: &mut Draft,
    operands: &[&Operand],
    constraints: &[Constraint],
    clobbers: &[String],
) -> Result<Vec<Placed>, String> {
    let depths = depths(operands, constraints);
    let mut placed = vec![None; operands.len()];
    let (mut pushes, mut pops, mut left) = (Vec::new(), Vec::new(), 0);
    for (index, depth) in depths.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
        let (content, constraint) = (operands[index].content, &constraints[index]);
        let suffix = suffix(content).ok_or("only a float can be on the x87 stack")?;
        let (number, address) = draft.in_memory(content);
        if constraint.is_input {
            pushes.push((depth, format!("fld{{{suffix}}} %{number}\n")));
            let names = |name: &String| {
                let name = name.trim_start_matches('%');
                name == format!("st({depth})") || name == "st" && depth == 0
            };
            let is_replaced = constraint.is_output || constraint.tied().is_some();
            left += usize::from(!is_replaced && !clobbers.iter().any(names));
        }
        if constraint.is_output {
            pops.push((depth, format!("\nfstp{{{suffix}}} %{number}")));
        }
        let pending = constraint.is_output.then_some(Pending::Temporary(address, content));
        placed[index] = Some((Spelling::X87(depth), pending));
    }
    for group in [&mut pushes, &mut pops] {
        group.sort();
        if group.iter().enumerate().any(|(index, (depth, _))| index != *depth) {
            return Err("the asm's x87 operands must fill that stack from its top".into());
        }
    }
    draft.before.extend(pushes.iter().rev().map(|(_, text)| text.as_str()));
    draft.after.extend(pops.iter().map(|(_, text)| text.as_str()));
    draft.after += &"\nfstp %%st(0)".repeat(left);
    Ok(placed)
}

/// How far below the top each operand lies, if it is on the stack.
fn depths(operands: &[&Operand], constraints: &[Constraint]) -> Vec<Option<usize>> {
    let is_on_stack = |index: usize| {
        let constraint = &constraints[index];
        constraint.allows_x87()
            && match operands[index].content {
                Content::Memory(..) => false,
                Content::Scalar(..) => !constraint.allows_vector() && !constraint.allows_general(),
                _ => true,
            }
    };
    let mut depths = vec![None; operands.len()];
    for (index, constraint) in constraints.iter().enumerate() {
        depths[index] = match constraint.tied() {
            Some(output) => depths[output],
            None if !is_on_stack(index) => None,
            None if constraint.body.contains('u') => Some(1),
            None => (constraint.body.contains('t') || constraint.is_output).then_some(0),
        };
    }
    for index in (0..operands.len()).filter(|&index| is_on_stack(index)) {
        let is_taken = |depth: &usize| {
            depths.iter().zip(constraints).any(|(other, it)| *other == Some(*depth) && it.is_input)
        };
        depths[index] = depths[index].or_else(|| (0..operands.len()).find(|it| !is_taken(it)));
    }
    depths
}
