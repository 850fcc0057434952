//! Hashes, ciphers, checksums, codecs and filters from real packages, each with a small driver.
//!
//! `benches/kernels/list.txt` names them. Each program takes a seed and a scale, and prints a checksum.

use super::corpus::{self, Effort, Project};
use super::repo;

/// Two seeds that give different inputs: one to learn from, and one to judge on.
pub const SEEDS: [u32; 2] = [1, 2];

/// A line of the list.
pub struct Kernel {
    pub name: &'static str,
    /// The optimiser was not tuned on it.
    pub is_held_out: bool,
    package: &'static str,
    files_and_flags: Vec<&'static str>,
}

pub fn kernels() -> Vec<Kernel> {
    let lines = include_str!("../../benches/kernels/list.txt").lines();
    let kernel = |line: &'static str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let [name, role, package, ref rest @ ..] = words[..] else { panic!("too short: {line}") };
        Kernel { name, is_held_out: role == "held-out", package, files_and_flags: rest.to_vec() }
    };
    lines.filter(|line| !line.starts_with('#')).map(kernel).collect()
}

/// The arguments of any kernel's program.
pub fn arguments(seed: u32, effort: Effort) -> Vec<String> {
    vec![seed.to_string(), if effort == Effort::Check { "1" } else { "100" }.to_owned()]
}

impl Kernel {
    /// Fetches its package.
    pub fn project(&self) -> Project {
        let (root, drivers) = (corpus::package(self.package), repo("benches/kernels"));
        let (flags, files): (Vec<&str>, _) =
            self.files_and_flags.iter().partition(|word| word.starts_with('-'));
        let include = |folder: std::path::PathBuf| format!("-I{}", folder.display());
        let in_package = |flag: &str| match flag.strip_prefix("-I") {
            Some(folder) => include(root.join(folder)),
            None => flag.to_owned(),
        };
        let driver = drivers.join(format!("run_{}.c", self.name));
        Project {
            name: self.name,
            sources: files.iter().map(|file| root.join(file)).chain([driver]).collect(),
            flags: [root.clone(), drivers.join("config")]
                .map(include)
                .into_iter()
                .chain(flags.into_iter().map(in_package))
                .collect(),
            workloads: |effort| SEEDS.map(|seed| arguments(seed, effort)).into(),
        }
    }
}
