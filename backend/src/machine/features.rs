//! The same target with other features: for `-march`, and for a function's `target` attribute.

use tdcc_ir::{Function, Module, Op};
use tdcc_tables::{Check, Custom, Feature, FeatureSet, Pattern};

use super::Machine;
use crate::error::CompileError;

impl Machine {
    /// The features that are on after one option: `arch=NAME`, `NAME` or `+NAME`, and `no-NAME` or
    /// `-NAME`. None if it names no processor or feature.
    pub fn apply_option(&self, features: FeatureSet, option: &str) -> Option<FeatureSet> {
        let all = || (0..).zip(self.target.features.iter());
        if let Some(name) = option.strip_prefix("arch=") {
            let detected =
                || all().filter(|it| is_on_this_machine(it.1)).fold(0, |set, it| set | 1 << it.0);
            let named = self.target.architectures.iter().rfind(|it| it.name == name);
            return named.map(|it| it.features).or_else(|| (name == "native").then(detected));
        }
        let removed = option.strip_prefix("no-").or(option.strip_prefix('-'));
        let name = match removed.unwrap_or(option.trim_start_matches('+')) {
            "sse4" if removed.is_some() => "sse4.1",
            "sse4" => "sse4.2",
            name => name,
        };
        let (row, feature) = all().find(|it| it.1.name == name)?;
        let dependents =
            all().filter(|it| it.1.closure >> row & 1 != 0).fold(0, |set, it| set | 1 << it.0);
        Some(if removed.is_some() { features & !dependents } else { features | feature.closure })
    }

    /// The same records, where only those that these features allow are used.
    pub fn with_features(&self, features: FeatureSet) -> &Machine {
        if features == self.features {
            return self;
        }
        let mut variants = self.variants.lock().expect("nothing panics under the lock");
        variants
            .entry(features)
            .or_insert_with(|| Box::leak(Box::new(Machine::new(self.target.clone(), features))))
    }

    /// The machine that a function's code is for.
    #[inline]
    pub(crate) fn for_function(&self, function: &Function) -> &Machine {
        let options = function.attributes.target.split(',').filter(|it| !it.is_empty());
        let apply = |features, option: &str| match option.trim() {
            // Code for the baseline runs on a processor that the records do not name.
            arch if arch.starts_with("arch=") => self.apply_option(features, arch).unwrap_or(0),
            option => self.apply_option(features, option).unwrap_or(features),
        };
        self.with_features(options.fold(self.features, apply))
    }

    fn features_in(&self, set: FeatureSet) -> impl Iterator<Item = &'static Feature> {
        (0..).zip(self.target.features.0).filter(move |it| set >> it.0 & 1 != 0).map(|it| it.1)
    }

    /// Whether the feature of this name is on.
    pub fn has_feature(&self, name: &str) -> bool {
        self.features_in(self.features).any(|feature| feature.name == name)
    }

    /// The macros of the features that are on.
    pub fn macros(&self) -> Vec<&'static str> {
        self.features_in(self.features).flat_map(|feature| feature.macros.0).copied().collect()
    }

    /// The fewest features that are missing for a pattern of an intrinsic.
    fn missing_for(&self, intrinsic: u32) -> FeatureSet {
        let is_for_it = |it: &&Pattern| it.tests[0].check == Check::IsIntrinsic(intrinsic);
        let missing =
            self.target.patterns.iter().filter(is_for_it).map(|it| it.features & !self.features);
        missing.min_by_key(|set| set.count_ones()).unwrap_or(0)
    }

    /// Whether the features that are on allow a custom instruction.
    pub fn allows(&self, custom: &Custom) -> bool {
        custom.intrinsic.is_none_or(|(id, _)| self.missing_for(id) == 0)
    }

    /// Refuses a builtin whose feature is off. This comes before the optimiser, which may fold it.
    pub(crate) fn check_features(&self, module: &Module) -> Result<(), CompileError> {
        let is_gated =
            |it: &Pattern| it.features != 0 && matches!(it.tests[0].check, Check::IsIntrinsic(_));
        if !self.target.patterns.iter().any(is_gated) {
            return Ok(());
        }
        for function in &module.functions {
            let machine = self.for_function(function);
            for value in function.target_operations() {
                let Op::Intrinsic(id, _) = function.op(value) else { continue };
                if let Some(feature) = self.features_in(machine.missing_for(id.as_u32())).last() {
                    let (intrinsic, name) = (&module.intrinsics[id], feature.name);
                    let called = if intrinsic.builtin.is_empty() {
                        intrinsic.name
                    } else {
                        intrinsic.builtin
                    };
                    let message = format!("`{called}` needs the feature `{name}`; give -m{name}");
                    return Err(CompileError::new(module, function.nodes[value].line, message));
                }
            }
        }
        Ok(())
    }
}

#[cfg(target_arch = "x86_64")]
fn is_on_this_machine(feature: &Feature) -> bool {
    use std::arch::x86_64::{__cpuid, __cpuid_count};
    feature.cpuid.is_some_and(|(leaf, register, bit)| {
        let (highest, answer) = (__cpuid(leaf & 0x8000_0000).eax, __cpuid_count(leaf, 0));
        let registers = [answer.eax, answer.ecx, answer.edx, answer.ebx];
        let word = registers.get(usize::from(register)).filter(|_| leaf <= highest);
        word.is_some_and(|word| word.unbounded_shr(bit.into()) & 1 != 0)
    })
}

#[cfg(not(target_arch = "x86_64"))]
fn is_on_this_machine(_: &Feature) -> bool {
    false
}
