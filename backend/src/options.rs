//! The settings that the steps of the code generator read.

use tdcc_ir::{ControlFlowProtection, FunctionAttributes, Module};

/// What the command line says about code generation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Spend time on block layout and register allocation.
    pub optimize: bool,
    /// Prefer small code.
    pub for_size: bool,
    /// What the optimiser does with loops.
    pub tuning: crate::optimize::Tuning,
    /// The code may become part of a shared library.
    pub pic: bool,
    /// Keep source lines in listings.
    pub debug: bool,
    /// Put [markers](crate::listing::Marker) in listings.
    pub markers: bool,
    /// Give each selected block code of its own, with the flags free at its start.
    pub keeps_blocks: bool,
    /// What every function gets besides its own attributes.
    pub attributes: FunctionAttributes,
    /// What the module gets besides its own.
    pub cf_protection: ControlFlowProtection,
    /// Give each function a section of its own, so that the linker can drop it.
    pub function_sections: bool,
    /// The same for each variable.
    pub data_sections: bool,
    /// Inline assembly that names no dialect is in Intel's.
    pub asm_is_intel: bool,
    /// Run the IR's verifier after the optimiser, and regalloc2's checker on every allocation.
    pub verify: bool,
}

impl Options {
    /// Writes into a module those options that the IR can hold.
    pub fn apply_to(&self, module: &mut Module) {
        for function in &mut module.functions {
            function.attributes = function.attributes.or(self.attributes);
        }
        module.cf_protection.branches |= self.cf_protection.branches;
        module.cf_protection.returns |= self.cf_protection.returns;
    }
}
