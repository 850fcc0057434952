//! `tdcc isa eval`: what the records gain on a program.

mod gains;
mod page;
mod report;

use tdcc_backend::Machine;
use tdcc_backend::custom::Mode;

pub use self::gains::{Gain, SourceUse, gains};
pub use self::report::Report;
use crate::measure::{Measurement, Meter, Scope};
use crate::program::{Behaviour, Input, Linker};
use crate::workload::{CountedProgram, Runs, Workload, retarget, with_known_features};
use crate::{Result, fail};

/// The two targets that are compared.
pub struct Evaluation<'m> {
    /// Without the records.
    plain: &'m Machine,
    extended: &'m Machine,
    scope: Scope,
}

impl<'m> Evaluation<'m> {
    pub fn new(extended: &'m Machine, scope: Scope) -> Self {
        Evaluation {
            plain: with_known_features(Machine::builtin(), extended.features),
            extended,
            scope,
        }
    }

    /// Builds the program for both, runs both, and checks that they do the same.
    pub fn of_sources(
        &self,
        inputs: Vec<Input<'m>>,
        linker: &dyn Linker,
        runs: &Runs,
    ) -> Result<Report> {
        // One after the other, so that a missing library is reported once.
        let baseline = CountedProgram::build(inputs.clone(), linker, |backend, module| {
            (backend.custom, backend.auto_selects) = (Mode::Expand, false);
            if retarget(module, self.plain).is_ok() {
                backend.machine = self.plain;
            }
            backend.optimize(module)?;
            backend.machine = self.plain;
            retarget(module, self.plain).or_else(|builtin| {
                fail!(
                    "{} uses {builtin}, which has no Meaning to build the baseline with",
                    module.files[0]
                )
            })
        })?;
        let extended = CountedProgram::build(inputs, linker, |backend, module| {
            backend.custom = Mode::Patch;
            backend.optimize(module)?;
            backend.auto_select(module);
            Ok(())
        })?;

        const WITHOUT: &str = " without the records";
        let (expected, baseline_counts) = baseline.run(runs, WITHOUT)?;
        let (found, extended_counts) =
            extended.run(runs, " with the records, and not without them")?;
        if let Some(difference) = first_difference(&found, &expected) {
            match first_difference(&baseline.run(runs, WITHOUT)?.0, &expected) {
                Some(again) => fail!(
                    "the program's runs differ even without the records, so there are no figures: the second time, {again}\n\
                     If lines vary from run to run, leave them out with --ignore-lines TEXT."
                ),
                None => fail!(
                    "the two builds differ, so there are no figures: with the records, {difference}"
                ),
            }
        }
        let (baseline, extended) =
            (baseline.into_workload(&baseline_counts)?, extended.into_workload(&extended_counts)?);
        let mut report = self.of_counts(&extended, Some(&baseline))?;
        report.statuses = Some(expected.iter().filter_map(|it| it.status.code()).collect());
        Ok(report)
    }

    /// Without a `baseline`, the workload is that, and its counts carry over to code with the records.
    pub fn of_counts(&self, workload: &Workload, baseline: Option<&Workload>) -> Result<Report> {
        let measure = |workload, machine, auto_selects| -> Result<Measurement> {
            Meter { machine, model: self.extended, scope: self.scope, auto_selects }
                .measure(workload)
        };
        let (before, after) = rayon::join(
            || measure(baseline.unwrap_or(workload), self.plain, false),
            || measure(workload, self.extended, baseline.is_none()),
        );
        Ok(Report::new(self.extended, before?, after?, baseline.unwrap_or(workload).times))
    }
}

fn first_difference(found: &[Behaviour], expected: &[Behaviour]) -> Option<String> {
    let (found, expected) =
        found.iter().zip(expected).find(|(found, expected)| found != expected)?;
    Some(found.difference(expected))
}
