//! Instances: local copies of an inline function, each made for what some calls pass.
//!
//! A call goes to one if the function is `always_inline` and may have no definition anywhere, or if
//! its body depends on the call: on the arguments behind `__builtin_va_arg_pack`, which become
//! named ones, or on the sizes of the members that its pointers point into. The function's own
//! symbol is left for its address.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tdcc_ir::Inlining;

use super::{
    globals::{Global, GlobalId, Linkage, State},
    properties::Properties,
    sema::Sema,
    tree::Body,
    types::Ty,
};

/// A function that passes ever more arguments to itself has no end of instances.
const MAX_INSTANCES: usize = 100_000;
const MAX_PACK: usize = 1000;

/// What an instance is made for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub function: GlobalId,
    /// The types of the unnamed arguments, if it makes them named ones.
    pub pack: Option<Vec<Ty>>,
    /// For some parameters, how many bytes of a member they point at.
    pub bounds: Vec<(u32, u64)>,
}

pub type Instances = FxHashMap<Instance, GlobalId>;

impl Global {
    /// The body of a function whose calls go to instances.
    pub fn template(&self) -> Option<&Rc<Body>> {
        let State::Parsed(body) = &self.state else { return None };
        let is_own = self.is_inline_only() || !body.bounded_params.is_empty();
        (body.uses_pack || (is_own && self.properties.inlining == Inlining::Always)).then_some(body)
    }
}

impl Sema<'_> {
    /// The function for an instance, unless there are too many.
    pub fn instantiate(&mut self, instance: Instance, body: Rc<Body>) -> Option<GlobalId> {
        if let Some(&known) = self.instances.get(&instance) {
            return Some(known);
        } else if self.instances.len() == MAX_INSTANCES
            || instance.pack.as_ref().is_some_and(|it| it.len() > MAX_PACK)
        {
            return None;
        }
        let function = &self.globals[instance.function];
        let Properties { no_return, cold, alloc_size, .. } = function.properties;
        let id = self.globals.add(Global {
            line: function.line,
            properties: Properties {
                inlining: Inlining::Always,
                no_return,
                cold,
                alloc_size,
                ..Properties::default()
            },
            state: State::Instance(body, Box::new(instance.clone())),
            ..Global::new(&function.name, function.ty, Linkage::None, function.at)
        });
        self.instances.insert(instance, id);
        Some(id)
    }
}
