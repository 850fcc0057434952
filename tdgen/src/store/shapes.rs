//! What records share: the names and types of their fields, and their superclasses. A record
//! itself is then little more than an array of values.

use super::{AncestryId, ClassId, Classes, LayoutId, Store, Symbol, Type};
use crate::error::{Result, bail};
use crate::limits;
use rustc_hash::FxHashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub name: Symbol,
    pub ty: Type,
    /// Declared with `field`, which lets it stay unresolved.
    pub is_loose: bool,
}

#[derive(Clone, Default)]
pub struct Layout {
    pub slots: Vec<Slot>,
    positions: FxHashMap<Symbol, u32>,
    /// Once shared, a layout is copied before it gets another field.
    pub is_shared: bool,
}

impl Layout {
    #[inline(always)]
    pub fn position(&self, name: Symbol) -> Option<usize> {
        self.positions.get(&name).map(|&position| position as usize)
    }
}

pub struct Ancestry {
    /// Every superclass, each after its own superclasses.
    pub all: Vec<ClassId>,
    /// The type made of the direct superclasses.
    pub ty: Type,
}

/// A layout with the fields of two, and where the second one's fields are in it.
pub type Merge = (LayoutId, Arc<[u32]>);

impl Store {
    /// `layout` with one more field at the end.
    pub fn add_slot(&mut self, mut layout: LayoutId, slot: Slot) -> LayoutId {
        if self[layout].is_shared {
            self.layouts.push(Layout { is_shared: false, ..self[layout].clone() });
            layout = LayoutId(self.layouts.len() as u32 - 1);
        }
        let Layout { slots, positions, .. } = &mut self[layout];
        positions.insert(slot.name, slots.len() as u32);
        slots.push(slot);
        layout
    }

    /// Ends the declaration of fields, and returns an earlier layout if one has the same.
    pub fn settle_layout(&mut self, layout: LayoutId) -> LayoutId {
        if self[layout].is_shared {
            return layout;
        }
        let hash = rustc_hash::FxBuildHasher.hash_one(&self[layout].slots);
        let first = *self.settled_layouts.entry(hash).or_insert(layout);
        if first != layout && self[first].slots == self[layout].slots {
            self[layout] = Layout::default();
            return first;
        }
        self.record_bytes += 4 * size_of_val(&self[layout].slots[..]);
        self[layout].is_shared = true;
        layout
    }

    pub fn merge_layouts(&mut self, first: LayoutId, second: LayoutId) -> Merge {
        if let Some(merge) = self.merges.get(&(first, second)) {
            return merge.clone();
        }
        self[first].is_shared = true;
        self[second].is_shared = true;
        let mut merged = first;
        let mut place = |slot: Slot, store: &mut Store| {
            store[merged].position(slot.name).unwrap_or_else(|| {
                merged = store.add_slot(merged, slot);
                store[merged].slots.len() - 1
            }) as u32
        };
        let places: Arc<[u32]> =
            (0..self[second].slots.len()).map(|i| place(self[second].slots[i], self)).collect();
        let merged = self.settle_layout(merged);
        self.merges.insert((first, second), (merged, places.clone()));
        (merged, places)
    }

    /// `ancestry` with one more direct superclass.
    pub fn add_parent(&mut self, ancestry: AncestryId, parent: ClassId) -> Result<AncestryId> {
        let inherited = self[parent].body.ancestry;
        if let Some(&known) = self.derivations.get(&(ancestry, parent, inherited)) {
            return Ok(known);
        }
        let (old, added) = (&self[ancestry].all, &self[inherited].all);
        if old.contains(&parent) {
            bail!("the record already derives from `{}`", self.class_name(parent));
        }
        if old.len() + added.len() >= limits::SUPERCLASSES {
            bail!("the record has more than {} superclasses", limits::SUPERCLASSES);
        }
        let all = [old, added, &[parent][..]].concat();
        if let Some(&twice) = added.iter().find(|class| old.contains(class)) {
            self.require_modern(&format!(
                "deriving from `{}` through two parents",
                self.class_name(twice)
            ))?;
        }
        let mut direct =
            Classes::from_slice(self.types.classes(self[ancestry].ty).unwrap_or_default());
        direct.push(parent);
        let ty = self.record_type(direct);
        self.record_bytes += size_of_val(&all[..]);
        self.ancestries.push(Ancestry { all, ty });
        let id = AncestryId(self.ancestries.len() as u32 - 1);
        self.derivations.insert((ancestry, parent, inherited), id);
        Ok(id)
    }
}
