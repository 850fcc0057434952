//! Reads a profile: how often each site ran.

use tdcc_runtime::profile::{self, MARK, PAGE};
use tdcc_runtime::table::{self, Record};

use super::Origin;
use super::description::Description;

/// What a profile holds.
#[derive(Debug, Default)]
pub struct Counts {
    /// Each site of each whole run.
    pub sites: Vec<(Origin, u64)>,
    /// Where the first run starts that is cut short or damaged.
    pub first_cut: Option<usize>,
}

impl Counts {
    /// None if the file is no profile.
    pub fn read(file: &[u8]) -> Option<Counts> {
        let mut counts = profile::is_profile(file).then(Counts::default)?;
        let is_marked = |&page: &usize| profile::marked_size(&file[page..]).is_some();
        let starts = (PAGE..file.len()).step_by(PAGE).filter(is_marked);
        let starts: Vec<usize> = [0].into_iter().chain(starts).chain([file.len()]).collect();
        for pair in starts.windows(2) {
            // A marked run, and then any runs that tdcc 0.1.0's runtime added.
            let stretch = &file[pair[0]..pair[1]];
            let size = profile::marked_size(stretch).unwrap_or(0);
            let marked = stretch.get(..size).and_then(|run| match size {
                0 => Some(&[][..]),
                _ => run.get(MARK..)?.strip_suffix(&profile::mark(size)),
            });
            let whole = marked.and_then(|table| counts.add(table)).ok_or(0).and_then(|()| {
                let rest = Some(&stretch[size..]).filter(|rest| rest.len() % PAGE == 0);
                rest.and_then(|tables| counts.add(tables)).ok_or(size)
            });
            counts.first_cut = counts.first_cut.or(whole.err().map(|offset| pair[0] + offset));
        }
        Some(counts)
    }

    /// Adds all of a table, or nothing.
    fn add(&mut self, table: &[u8]) -> Option<()> {
        let (mut sites, mut end) = (Vec::new(), 0);
        for record in table::records(table) {
            end = record.range().end;
            if let Some(origin) = origin(record).ok().filter(|_| record.is_known())? {
                sites.push((origin, record.count()));
            }
        }
        table[end..].iter().all(|&byte| byte == 0).then(|| self.sites.extend(sites))
    }
}

/// What a record counts, if anything.
fn origin(record: Record) -> serde_json::Result<Option<Origin>> {
    if let Some(site) = record.site() {
        return serde_json::from_slice(site.text()).map(Some);
    }
    let Some(instruction) = record.instruction() else { return Ok(None) };
    let Description { name, .. } = serde_json::from_slice(instruction.text())?;
    let counts_uses =
        instruction.has_unlisted_uses() || !instruction.is_short() && record.count() != 0;
    Ok(counts_uses.then(|| Origin { instruction: name, ..Origin::default() }))
}
