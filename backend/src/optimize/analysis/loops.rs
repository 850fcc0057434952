//! The natural loops of a function, and how they nest.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use tdcc_ir::{Block, Cfg, Dominators, Function};

/// A loop's number is lower than that of any loop around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop);

pub struct LoopData {
    /// The only block that edges from outside lead to.
    pub header: Block,
    pub parent: Option<Loop>,
    /// The lowest number among this loop and those inside it.
    first_inner: Loop,
}

pub struct Loops {
    pub all: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
}

impl Loops {
    pub fn new(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut all = PrimaryMap::<Loop, LoopData>::new();
        let mut innermost = SecondaryMap::<Block, PackedOption<Loop>>::new();
        innermost.resize(function.blocks.len());
        // A shortcut from each loop towards the outermost one found so far.
        let mut outer = PrimaryMap::<Loop, Loop>::new();
        let sources = |block| cfg.incoming(block).iter().map(|&(from, _)| from);
        let mut pending = Vec::new();
        for &header in dominators.preorder.iter().rev() {
            pending.extend(sources(header).filter(|&from| dominators.dominates(header, from)));
            if pending.is_empty() {
                continue;
            }
            let new = all.push(LoopData { header, parent: None, first_inner: all.next_key() });
            outer.push(new);
            innermost[header] = new.into();
            while let Some(block) = pending.pop() {
                let Some(mut found) = innermost[block].expand() else {
                    innermost[block] = new.into();
                    pending.extend(sources(block));
                    continue;
                };
                while outer[found] != found {
                    outer[found] = outer[outer[found]];
                    found = outer[found];
                }
                if found != new {
                    (outer[found], all[found].parent) = (new, Some(new));
                    pending.extend(sources(all[found].header));
                }
            }
        }
        Loops::numbered_by_nesting(&all, innermost)
    }

    /// Renumbers the loops so that each comes right after all that are inside it.
    fn numbered_by_nesting(
        found: &PrimaryMap<Loop, LoopData>,
        mut innermost: SecondaryMap<Block, PackedOption<Loop>>,
    ) -> Loops {
        let mut sizes = SecondaryMap::<Loop, u32>::with_default(1);
        for (each, data) in found {
            data.parent.iter().for_each(|&parent| sizes[parent] += sizes[each]);
        }
        let (mut numbers, mut free) = (SecondaryMap::with_default(Loop(0)), SecondaryMap::new());
        let mut free_at_top = 0;
        let mut renumbered = Vec::with_capacity(found.len());
        for (each, data) in found.iter().rev() {
            let next = data.parent.map_or(&mut free_at_top, |parent| &mut free[parent]);
            let first = std::mem::replace(next, *next + sizes[each]);
            (free[each], numbers[each]) = (first, Loop(first + sizes[each] - 1));
            let parent = data.parent.map(|parent| numbers[parent]);
            let data = LoopData { header: data.header, parent, first_inner: Loop(first) };
            renumbered.push((numbers[each], data));
        }
        renumbered.sort_unstable_by_key(|entry| entry.0);
        innermost.values_mut().for_each(|each| *each = each.map(|each| numbers[each]).into());
        Loops { all: renumbered.into_iter().map(|entry| entry.1).collect(), innermost }
    }

    /// The smallest loop that holds `block`.
    #[inline]
    pub fn of(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    /// Whether `block` is in `outer`, or in a loop inside it.
    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.of(block).is_some_and(|own| (self.all[outer].first_inner..=outer).contains(&own))
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.of(block).filter(|&own| self.all[own].header == block)
    }
}
