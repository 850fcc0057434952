//! Reads the textual LLVM IR that clang emits for C.

use tdcc_backend::SourceError;
use tdcc_backend::ir::Module;

/// Adds what `text` defines to `module`, which is new.
pub fn read(_text: &[u8], _module: Module) -> Result<Module, SourceError> {
    Err(SourceError::new(0..0, "LLVM IR cannot be read yet"))
}
