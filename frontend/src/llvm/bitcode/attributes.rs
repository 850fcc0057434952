//! The attributes of functions, calls, results and parameters.

use rustc_hash::FxHashMap;

use super::{
    stream::Stream,
    text::{self, Ty},
    types::Types,
};

/// By their numbers, from 1. A `-` is a promise with operands, which is left out.
const NAMES: &str = "align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin \
    nocapture noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize \
    readnone readonly returned returns_twice signext alignstack ssp sspreq sspstrong sret \
    sanitize_address sanitize_thread sanitize_memory - zeroext builtin cold optnone inalloca nonnull \
    jumptable - - convergent safestack argmemonly swiftself swifterror norecurse \
    inaccessiblememonly inaccessiblemem_or_argmemonly - writeonly speculatable strictfp \
    sanitize_hwaddress nocf_check optforfuzzing shadowcallstack speculative_load_hardening immarg \
    willreturn nofree nosync sanitize_memtag preallocated nomerge null_pointer_is_valid noundef \
    byref mustprogress nocallback hot noprofile - swiftasync nosanitize_coverage elementtype \
    disable_sanitizer_instrumentation nosanitize_bounds allocalign allocptr - presplitcoroutine \
    fn_ret_thunk_extern skipprofile - - optdebug writable coro_only_destroy_when_complete \
    dead_on_unwind - sanitize_numerical_stability - hybrid_patchable sanitize_realtime \
    sanitize_realtime_blocking coro_elide_safe noext nodivergencesource sanitize_type - \
    dead_on_return sanitize_alloc_token nocreateundeforpoison";

/// The place of a function's own attributes. That of the result's is 0, and the parameters' follow.
pub const FUNCTION: u64 = u32::MAX as u64;

#[derive(Default)]
pub struct Attributes {
    /// Each group's place, and its text with a space in front.
    groups: FxHashMap<u64, (u64, Vec<u8>)>,
    /// The groups of each list, counted from 1.
    lists: Vec<Vec<u64>>,
    /// The lines that define the groups of functions.
    pub definitions: Vec<u8>,
}

impl Attributes {
    /// What a list has for a place.
    pub fn text(&self, list: u64, place: u64) -> Option<&[u8]> {
        let Some(index) = list.checked_sub(1) else { return Some(b"") };
        let mut groups = self.lists.get(index as usize)?.iter().map(|id| &self.groups[id]);
        Some(groups.find(|group| group.0 == place).map_or(b"", |group| &group.1))
    }

    pub fn read_lists(&mut self, mut block: Stream) -> Option<()> {
        block.for_each(|_, code, groups| {
            self.lists.push(groups.to_vec());
            (code == 2 && groups.iter().all(|id| self.groups.contains_key(id))).then_some(())
        })
    }

    pub fn read_groups(&mut self, mut block: Stream, types: &Types) -> Option<()> {
        let names: Vec<&str> = NAMES.split(' ').collect();
        block.for_each(|_, code, operands| {
            let (3, &[id, place, ref rest @ ..]) = (code, operands) else { return None };
            let (mut text, mut rest) = (Vec::new(), rest);
            while !rest.is_empty() {
                rest = append_attribute(rest, &names, types, &mut text)?;
            }
            if place == FUNCTION {
                self.definitions
                    .extend([format!("attributes #{id} = {{").as_bytes(), &text, b" }\n"].concat());
                text = format!(" #{id}").into_bytes();
            }
            self.groups.insert(id, (place, text));
            Some(())
        })
    }
}

/// Writes the first attribute of `operands`, and gives the rest.
fn append_attribute<'o>(
    operands: &'o [u64],
    names: &[&str],
    types: &Types,
    text: &mut Vec<u8>,
) -> Option<&'o [u64]> {
    if let &[kind @ (3 | 4), ref strings @ ..] = operands {
        let mut rest = strings;
        for separator in &b" ="[..kind as usize - 2] {
            let length = rest.iter().position(|&operand| operand == 0)?;
            text.push(*separator);
            text::append_quoted(&text::bytes(&rest[..length]), text);
            rest = &rest[length + 1..];
        }
        return Some(rest);
    }
    let &[kind, number, ref rest @ ..] = operands else { return None };
    let name = *names.get((number as usize).checked_sub(1)?)?;
    let (arguments, length) = match (kind, name, rest) {
        (0, ..) => (Vec::new(), 0),
        (1, "align", [value, ..]) => (format!(" {value}").into_bytes(), 1),
        (1, "alignstack", [value, ..]) => (format!("({value})").into_bytes(), 1),
        (6, _, &[ty, ..]) => ([b"(", &types.get(Ty(ty))?.text[..], b")"].concat(), 1),
        (1, "-", _) => (Vec::new(), 1),
        // A range has a width and two bounds, which past 64 bits follow the counts of their words.
        (7, "-", [..=64, ..]) => (Vec::new(), 3),
        (7, "-", &[_, words, ..]) => (Vec::new(), 2 + (words >> 32) + (words & 0xffff_ffff)),
        (8, "-", &[count, ..=64, ..]) => (Vec::new(), count.checked_mul(2)?.checked_add(2)?),
        _ => return None,
    };
    if name != "-" {
        text.extend([b" ", name.as_bytes(), &arguments].concat());
    }
    rest.get(length as usize..)
}
