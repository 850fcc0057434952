//! The two versions of the language.

use crate::error::{Result, bail};
use crate::store::Store;

/// A version of LLVM whose TableGen is followed exactly.
///
/// They differ in a few operators, in how far a class's values are folded, and in details of
/// printing. Unless a [`Loader`](crate::Loader) is given one, it follows LLVM 19 for all that LLVM 19
/// can read, and LLVM 22 for input that needs anything newer.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Dialect {
    /// LLVM 19.
    #[default]
    Llvm19,
    /// LLVM 22.
    Llvm22,
}

impl Store {
    pub(crate) fn is_modern(&self) -> bool {
        self.dialect == Dialect::Llvm22
    }

    /// Fails in the old dialect, and asks the loader to start again in the new one.
    pub(crate) fn require_modern(&mut self, feature: &str) -> Result<()> {
        if !self.is_modern() {
            self.needs_modern = true;
            bail!("{feature} is not in LLVM 19's TableGen");
        }
        Ok(())
    }
}
