//! A prelude is a text that a program supplies for its users' files to build on.
//!
//! Its names give way: a later file may define one anew, so a prelude can grow without breaking
//! anyone. What was read before keeps the old definition, which stays in the store, hidden.

use super::{ClassId, DefId, Store, Symbol, Val};
use crate::source::Pos;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Prelude {
    /// Where the users' files start, once there is a prelude and it has been read.
    end: Option<Pos>,
    def_count: usize,
    class_count: usize,
    pub hidden_defs: FxHashMap<Symbol, DefId>,
    pub hidden_classes: FxHashMap<Symbol, ClassId>,
    /// Each dag in the users' files, with its parentheses. Equal dags are one value, so a value
    /// cannot hold its place.
    pub dags: Vec<(Val, Pos, Pos)>,
}

impl Prelude {
    pub fn is_read(&self) -> bool {
        self.end.is_some()
    }

    pub fn holds(&self, pos: Pos) -> bool {
        self.end.is_some_and(|end| pos.0 < end.0)
    }

    pub fn holds_def(&self, def: DefId) -> bool {
        (def.0 as usize) < self.def_count
    }
}

impl Store {
    /// Makes all that was read so far the prelude.
    pub fn end_prelude(&mut self) {
        self.prelude.end = Some(Pos(self.sources.size as u32));
        (self.prelude.def_count, self.prelude.class_count) = (self.defs.len(), self.classes.len());
    }

    /// Frees a name, if the def that has it is the prelude's.
    pub fn hide_prelude_def(&mut self, name: Symbol) {
        if let Some(def) = self.find_def(name).filter(|&def| self.prelude.holds_def(def)) {
            self.def_ids[name.0 as usize] = None;
            self.prelude.hidden_defs.insert(name, def);
        }
    }

    /// The same for a class.
    pub fn hide_prelude_class(&mut self, name: Symbol) {
        if let Some(&class) = self.class_ids.get(&name)
            && (class.0 as usize) < self.prelude.class_count
        {
            self.class_ids.remove(&name);
            self.prelude.hidden_classes.insert(name, class);
        }
    }
}
