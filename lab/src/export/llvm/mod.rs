//! A patch that adds the instructions to LLVM 22 and clang. It touches only `.td` files.

mod layout;
mod pattern;
mod records;

use std::fmt::Write;
use std::path::Path;

use tdcc_backend::Machine;

use self::layout::{Layout, Opcodes};
use crate::{Context, Result, fail};

const INTRINSICS: &str = "llvm/include/llvm/IR/IntrinsicsX86.td";
const INSTRUCTION_LIST: &str = "llvm/lib/Target/X86/X86InstrInfo.td";
const INSTRUCTIONS: &str = "llvm/lib/Target/X86/X86InstrTdcc.td";
const BUILTINS: &str = "clang/include/clang/Basic/BuiltinsX86_64.td";

/// The lines of context before each addition.
const CONTEXT_LINES: usize = 3;

pub struct Patch {
    /// For `patch -p1`.
    pub diff: String,
    /// The lines that give the records the same bytes in tdcc. Empty if they have them.
    pub pins: String,
    /// What the patch leaves out, and why.
    pub gaps: Vec<String>,
    /// Where it may do less than is expected.
    pub warnings: Vec<String>,
}

/// `tree` is the root of a checkout of llvm-project.
pub fn export(machine: &Machine, tree: &Path) -> Result<Patch> {
    let read = |path: &str| {
        let failure =
            format!("{} is no checkout of LLVM and clang: cannot read {path}", tree.display());
        std::fs::read_to_string(tree.join(path)).context(failure)
    };
    let (old_intrinsics, old_list, old_builtins) =
        (read(INTRINSICS)?, read(INSTRUCTION_LIST)?, read(BUILTINS)?);
    if tree.join(INSTRUCTIONS).exists() {
        fail!("{} has such a patch already; take that out with `patch -R -p1`", tree.display());
    }
    let taken: rustc_hash::FxHashSet<&str> = old_intrinsics
        .split("def int_x86_")
        .filter_map(|rest| rest.split([' ', ':', '\n']).next())
        .collect();

    let mut patch =
        Patch { diff: String::new(), pins: String::new(), gaps: Vec::new(), warnings: Vec::new() };
    let [mut intrinsics, mut instructions, mut builtins] = [const { String::new() }; 3];
    let mut opcodes = Opcodes::new(machine);
    for extension in super::extensions(machine) {
        let name = extension.record_name();
        let layout =
            Layout::new(machine, extension, &mut opcodes).and_then(|layout| match layout.stem() {
                stem if taken.contains(&*stem) => {
                    Err(format!("LLVM has an intrinsic int_x86_{stem}; rename the record"))
                }
                _ => Ok(layout),
            });
        let layout = match layout {
            Ok(layout) => layout,
            Err(cause) => {
                patch.gaps.push(format!("`{name}` cannot be an LLVM instruction: {cause}"));
                continue;
            }
        };
        patch.pins.extend(layout.pin().map(|pin| format!("{pin}  // def {name}\n")));
        intrinsics += &layout.intrinsic();
        instructions += &layout.instruction();
        match layout.builtin() {
            Ok(builtin) => builtins += &builtin,
            Err(cause) => patch.gaps.push(format!("`{name}` gets no clang builtin: {cause}")),
        }
        match extension.custom.auto_select.then(|| pattern::pattern(&layout)) {
            Some(Ok(pattern)) => {
                instructions += &pattern.text;
                patch.warnings.extend(pattern.lowered.map(|node| {
                    format!("X86 may rewrite `{node}` before it selects, and then the pattern of `{name}` does not match")
                }));
            }
            Some(Err(cause)) => {
                patch.gaps.push(format!("`{name}` gets no pattern for its AutoSelect: {cause}"))
            }
            None => {}
        }
    }

    const ORIGIN: &str = "// Added by `tdcc isa export`.\n";
    let file_name = INSTRUCTIONS.rsplit('/').next().unwrap_or_default();
    if !patch.pins.is_empty() {
        patch
            .pins
            .insert_str(0, "// To give tdcc the same bytes, put each line before its record:\n");
        patch.diff = format!("{}\n", patch.pins);
    }
    patch.diff += &appending(BUILTINS, &old_builtins, &format!("\n{ORIGIN}{builtins}"));
    let intrinsics = format!("\n{ORIGIN}let TargetPrefix = \"x86\" in {{\n{intrinsics}}}\n");
    patch.diff += &appending(INTRINSICS, &old_intrinsics, &intrinsics);
    patch.diff +=
        &appending(INSTRUCTION_LIST, &old_list, &format!("\n{ORIGIN}include \"{file_name}\"\n"));
    patch.diff += &appending(INSTRUCTIONS, "", &format!("{ORIGIN}{instructions}"));
    Ok(patch)
}

/// The diff that adds lines at the end of a file, or makes it.
fn appending(path: &str, old: &str, added: &str) -> String {
    let lines: Vec<&str> = old.split_inclusive('\n').collect();
    let start = lines.len().saturating_sub(CONTEXT_LINES);
    let (kept, from) = (
        lines.len() - start,
        if old.is_empty() { "/dev/null".into() } else { format!("a/{path}") },
    );
    let mut diff = format!(
        "--- {from}\n+++ b/{path}\n@@ -{},{kept} +{},{} @@\n",
        start + usize::from(kept > 0),
        start + 1,
        kept + added.lines().count(),
    );
    for line in &lines[start..] {
        _ = match line.ends_with('\n') {
            true => write!(diff, " {line}"),
            false => write!(diff, "-{line}\n\\ No newline at end of file\n+{line}\n"),
        };
    }
    added.lines().for_each(|line| _ = writeln!(diff, "+{line}"));
    diff
}
