//! Acts on what the pragmas ask for.

use super::Parser;
use crate::c::{
    error::Result,
    globals::{Global, GlobalId, Linkage},
    pragma::Event,
    warning::Warning,
};

impl Parser<'_> {
    /// Acts on the pragmas before the current token.
    #[cold]
    pub(super) fn follow_pragmas(&mut self) {
        for event in std::mem::take(&mut self.tokens.pragmas.events) {
            match event {
                Event::FenvAccess(is_on) if self.braces == 0 => self.fenv_access = is_on,
                // Being strict for the rest of the function is never wrong.
                Event::FenvAccess(is_on) => self.sema.body.strict_floats |= is_on,
                Event::NoVectorRegisters(forbids) => self.no_vector_registers = forbids,
                Event::WarningFlags(flags) => self.sema.pragma_warning_flags = flags,
                Event::Unknown(at, text) => {
                    let message = format!("tdcc does not know what `#pragma {text}` does");
                    if let Err(fault) = self.sema.warn(Warning::UnknownPragma, at, message) {
                        let fault = fault.note("`-Wno-unknown-pragmas` skips it");
                        self.tokens.pragmas.fault.get_or_insert(fault);
                    }
                }
            }
        }
    }

    pub(super) fn linked_by_text(&mut self, name: &str) -> Option<GlobalId> {
        self.linked[self.tokens.names.search(name)?]
    }

    /// Acts on those that may stand before or after the declarations that they name.
    pub(super) fn finish_pragmas(&mut self) -> Result<()> {
        for (name, link_name) in std::mem::take(&mut self.tokens.pragmas.link_names) {
            if let Some(id) = self.linked_by_text(&name)
                && self.sema.globals[id].linkage == Linkage::External
                && self.sema.globals[id].properties.texts().link_name.is_none()
            {
                self.sema.set_link_name(id, link_name)?;
            }
        }
        for (name, target) in std::mem::take(&mut self.tokens.pragmas.weak) {
            let declared = self.linked_by_text(&name);
            let aliased = target.as_deref().and_then(|target| self.linked_by_text(target));
            let globals = &mut self.sema.globals;
            let like = |id: GlobalId| {
                Global::new(&name, globals[id].ty, Linkage::External, globals[id].at)
            };
            let undeclared = aliased.map(like);
            if let Some(id) = declared.or_else(|| Some(globals.add(undeclared?))) {
                globals[id].properties.weak = true;
                globals[id].properties.texts_mut().alias =
                    target.or(globals[id].properties.texts_mut().alias.take());
            }
        }
        self.tokens.pragmas.fault.take().map_or(Ok(()), Err)
    }
}
