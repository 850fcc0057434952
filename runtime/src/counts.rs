//! What the objects and programs of `--count` hold, and what their runs write.
//!
//! Both sections, and so every count file, are a sequence of records with zeros between them. So
//! files merge by being joined. A record starts with three words: its kind, its size and an id.

pub use crate::names::START_THREAD;

/// The variable that names the folder for a run's count files.
pub const FOLDER_VARIABLE: &str = "TDCC_COUNTS";

/// The section of the [`COUNTERS`] records. It stays zero: each thread changes a copy.
pub const COUNTER_SECTION: &str = counted!(counters);
/// The section of the [`UNIT`] records.
pub const UNIT_SECTION: &str = counted!(units);
/// The section of the functions that count.
pub const CODE_SECTION: &str = counted!(code);
/// A thread-local byte, which is zero until the thread has its counters.
pub const THREAD_FLAG: &str = counted!(flag);

/// Describes a translation unit. Its id is a hash of that text.
pub const UNIT: u64 = u64::from_le_bytes(*b"tdccUNI1");
/// The counters of the unit with this id, a word each.
pub const COUNTERS: u64 = u64::from_le_bytes(*b"tdccCNT1");
/// One word for each [`Time`].
pub const TIMES: u64 = u64::from_le_bytes(*b"tdccTIM1");

/// The size of a record's three words.
pub const HEADER_BYTES: usize = 24;

/// A word of a [`TIMES`] record.
#[derive(Clone, Copy)]
pub enum Time {
    /// How often a timer found the thread running in user mode.
    Samples,
    /// How often it found it in counted code.
    CountedSamples,
    /// Microseconds in user mode.
    User,
    /// Microseconds in the kernel.
    Kernel,
}

/// One record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// [`UNIT`], [`COUNTERS`] or [`TIMES`].
    pub kind: u64,
    /// The unit that it is about.
    pub id: u64,
    /// What follows the header.
    pub body: &'a [u8],
}

impl<'a> Record<'a> {
    /// Takes the first record off `bytes`. If there is none, all that is left is damaged or foreign.
    pub fn take(bytes: &mut &'a [u8]) -> Option<Record<'a>> {
        while let Some(([0, 0, 0, 0, 0, 0, 0, 0], rest)) = bytes.split_first_chunk() {
            *bytes = rest;
        }
        let mut header = words(bytes);
        let (kind, size, id) = (header.next()?, header.next()?, header.next()?);
        let (record, rest) = bytes.split_at_checked(size as usize)?;
        let body =
            record.get(HEADER_BYTES..).filter(|_| matches!(kind, UNIT | COUNTERS | TIMES))?;
        *bytes = rest;
        Some(Record { kind, id, body })
    }

    /// The three words before its body, whose length is a multiple of 8.
    pub fn header(&self) -> [[u8; 8]; 3] {
        [self.kind, (HEADER_BYTES + self.body.len()) as u64, self.id].map(u64::to_le_bytes)
    }
}

/// The words of a record's body.
pub fn words(bytes: &[u8]) -> impl Iterator<Item = u64> + use<'_> {
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
}

/// The compiled runtime that counts, as a static archive.
#[cfg(not(embedded))]
pub fn archive() -> &'static [u8] {
    include_bytes!(concat!(env!("OUT_DIR"), "/counting.a"))
}
