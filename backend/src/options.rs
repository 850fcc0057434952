//! The settings that the steps of the code generator read.

/// What the command line says about code generation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Spend time on block layout and register allocation.
    pub optimize: bool,
    /// Prefer small code.
    pub for_size: bool,
    /// The code may become part of a shared library.
    pub pic: bool,
    /// Keep source lines in listings.
    pub debug: bool,
    /// Give every function a frame pointer.
    pub frame_pointer: bool,
    /// Run the IR's verifier after the optimiser, and regalloc2's checker on every allocation.
    pub verify: bool,
}
