//! Tells a debugger which slot each variable has.

use rustc_hash::FxHashMap;
use tdcc_ir::{
    Op, Slot,
    debug::{Location, Subprogram, Variable},
};

use super::Lowering;
use crate::c::{debug::Storage, globals::GlobalId, tree::LocalId};

impl Lowering<'_, '_> {
    /// Gives each named variable a slot. One that is more aligned than the stack has no fixed place
    /// in the frame, so its address is kept in another. Gives those.
    pub(super) fn place_variables(&mut self) -> FxHashMap<LocalId, Slot> {
        let mut realigned = FxHashMap::default();
        for declared in &self.body.declared {
            let Storage::Local(local) = declared.storage else { continue };
            let (address, data) = (self.local(local), self.body.locals[local]);
            if self.sema.types.align(data.ty).max(data.align) > self.sema.module.abi.stack_alignment
            {
                let slot = self.b.add_slot(8, 8);
                let pointer = self.b.slot_address(slot);
                self.b.store(address, pointer);
                realigned.insert(local, slot);
            }
        }
        realigned
    }

    /// Describes the function that was just lowered.
    pub(super) fn describe(&mut self, id: GlobalId, realigned: &FxHashMap<LocalId, Slot>) {
        let Some(mut describer) = self.sema.describer.take() else { return };
        let body = self.body;
        let (function, sema) = (&self.b.function, &*self.sema);
        let slot_of = |local: LocalId| match function.op(self.locals[local]?) {
            Op::Slot(slot, 0) => Some(slot),
            _ => None,
        };
        let frame = Some((function.symbol, &slot_of as _));
        let last_parameter = body.params.iter().map(|it| it.0).max();
        let variables = body.declared.iter().filter_map(|declared| {
            let (location, ty) = match declared.storage {
                Storage::Local(local) => match realigned.get(&local) {
Some(&pointer) => (Location::Indirect(pointer), body.locals[local].ty),
None => (Location::Slot(slot_of(local)?), body.locals[local].ty),
},
                Storage::Array(address, ty) => (Location::Indirect(slot_of(address)?), ty),
                Storage::Static(id) => (Location::Static(sema.globals[id].symbol?), sema.globals[id].ty),
            };
            Some(Variable {
                name: declared.name.clone(),
                ty: describer.ty(&sema.types, ty, frame),
                line: declared.line,
                location,
                is_parameter: matches!(declared.storage, Storage::Local(local) if Some(local) <= last_parameter),
                scope: declared.scope,
            })
        });
        let (variables, global) = (variables.collect(), &sema.globals[id]);
        let prototype = sema.types.prototype(global.ty).expect("only functions have bodies");
        let prototype = describer.prototype(&sema.types, prototype, frame);
        let subprogram = Subprogram {
            name: global.name.clone(),
            prototype,
            scopes: body.scopes.clone(),
            variables,
        };
        describer.info.functions.insert(function.symbol, subprogram);
        self.sema.describer = Some(describer);
    }
}
