//! Chooses short or long jumps.
//!
//! Code of a fixed size is encoded once, with gaps where jumps and padding go. Every jump starts
//! short and only ever grows, so a few linear passes over the gaps settle the layout.

use cranelift_entity::SecondaryMap;
use iced_x86::Code;

use crate::listing::Label;

/// Real code settles in a handful of passes. A chain built so that each pass grows one more jump
/// would take quadratic time, so past this many passes every jump is long.
const MAX_PASSES: usize = 24;

const SHORT_JUMP_SIZE: u32 = 2;

/// A place in code whose gaps have no size yet.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    /// The fixed bytes before it.
    pub bytes: u32,
    /// The gaps before it.
    pub gaps: u32,
}

/// Something whose size depends on where it stands.
pub struct Gap {
    /// The fixed bytes before it.
    pub after: u32,
    pub filler: Filler,
}

pub enum Filler {
    /// `code` is the 32-bit form.
    Jump {
        code: Code,
        target: Label,
        long: bool,
    },
    Align(u32),
}

impl Filler {
    fn size(&self, offset: u32) -> u32 {
        match *self {
            Filler::Jump { long: false, .. } => SHORT_JUMP_SIZE,
            Filler::Jump { code, .. } => 5 + u32::from(code.is_jcc_near()),
            Filler::Align(align) => offset.next_multiple_of(align) - offset,
        }
    }
}

/// For each count of gaps, the bytes that so many take.
pub struct Layout(Vec<u32>);

impl Layout {
    /// Grows the jumps that cannot reach, until all can.
    pub fn settle(gaps: &mut [Gap], labels: &SecondaryMap<Label, Mark>) -> Layout {
        let mut layout = Layout(Vec::with_capacity(gaps.len() + 1));
        for pass in 0.. {
            layout.measure(gaps);
            let mut grew = false;
            for (gap, before) in gaps.iter_mut().zip(&layout.0) {
                if let Filler::Jump { target, long: long @ false, .. } = &mut gap.filler {
                    let next = gap.after + before + SHORT_JUMP_SIZE;
                    let distance = i64::from(layout.offset(labels[*target])) - i64::from(next);
                    *long = pass == MAX_PASSES || i8::try_from(distance).is_err();
                    grew |= *long;
                }
            }
            if !grew {
                break;
            }
        }
        layout
    }

    fn measure(&mut self, gaps: &[Gap]) {
        let mut total = 0;
        self.0.clear();
        self.0.push(total);
        self.0.extend(gaps.iter().map(|gap| {
            total += gap.filler.size(gap.after + total);
            total
        }));
    }

    /// Where a mark ends up.
    pub fn offset(&self, mark: Mark) -> u32 {
        mark.bytes + self.0[mark.gaps as usize]
    }
}
