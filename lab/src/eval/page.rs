//! An evaluation as one self-contained page, which needs no script.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::report::{RecordRow, Report};
use crate::html::{self, escape};
use crate::measure::{FunctionMeasurement, Measurement, Region};
use crate::table::grouped;
use crate::{Result, plot};

/// How many regions are shown side by side, and the least share of the cycles that one needs.
const HOT_REGIONS: usize = 12;
const MIN_SHARE: f64 = 0.005;

type Placed<'a> = (&'a FunctionMeasurement, &'a Region);

fn regions(build: &Measurement) -> impl Iterator<Item = Placed<'_>> {
    build
        .functions
        .iter()
        .flat_map(|function| function.regions.iter().map(move |it| (function, it)))
}

fn source_lines(region: &Region) -> BTreeSet<&(PathBuf, u32)> {
    region.code.iter().filter_map(|line| line.source.as_ref()).collect()
}

/// The region of the other build that is most like this one. Inlining may have moved it.
fn counterpart<'a>((function, region): Placed, other: &'a Measurement) -> Option<Placed<'a>> {
    let lines = source_lines(region);
    let likeness = |&(candidate, it): &Placed| {
        let shared = source_lines(it).intersection(&lines).count();
        let is_here = candidate.name == function.name && candidate.file == function.file;
        let runs_alike = it.turns == region.turns && it.is_loop == region.is_loop;
        (shared > 0 || is_here).then_some((runs_alike, is_here, shared))
    };
    regions(other).filter_map(|it| Some((likeness(&it)?, it))).max_by_key(|it| it.0).map(|it| it.1)
}

/// The lines of the source files, read as they are needed.
#[derive(Default)]
struct Sources(BTreeMap<PathBuf, Vec<String>>);

impl Sources {
    fn line(&mut self, path: &Path, number: u32) -> &str {
        let lines = self.0.entry(path.into()).or_insert_with(|| html::source_lines(path));
        lines.get(number as usize - 1).map_or("", |line| line.trim())
    }

    /// One side of a comparison.
    fn code(&mut self, title: &str, (_, region): Placed) -> String {
        let per_turn = |total: f64| total / region.turns.max(1) as f64;
        let mut html = format!(
            "<div><p><b>{title}</b>: {:.1} instructions and {:.1} cycles each time, limited by {}.</p>\n<table class=\"code\">\n",
            per_turn(region.instructions as f64),
            per_turn(region.cycles),
            region.limit,
        );
        let mut shown = None;
        for line in &region.code {
            if let Some((path, number)) =
                line.source.as_ref().filter(|&it| shown.replace(it) != Some(it))
            {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let text = escape(self.line(path, *number));
                _ = writeln!(html, "<tr class=\"source\"><td>{}:{number}<td>{text}", escape(&name));
            }
            let class = if line.is_added { " class=\"added\"" } else { "" };
            _ = writeln!(html, "<tr{class}><td>{}<td>{}", grouped(line.count), escape(&line.text));
        }
        html + "</table></div>\n"
    }
}

impl Report {
    /// The builds must have been measured with their code.
    pub fn page<'a>(&'a self) -> Result<String> {
        let mut page = html::start("What the records gain") + &html::table(&self.totals());
        self.notes().iter().for_each(|note| _ = writeln!(page, "<p>{}</p>", escape(note)));
        if !self.instructions.is_empty() {
            let shares: Vec<_> =
                self.instructions.iter().map(|it| (&*it.gain.name, self.share(it))).collect();
            page += "<h2>Records</h2>\n";
            page += &plot::bar_chart(
                "Each record's gain",
                "% of the executed instructions saved",
                &shares,
            )?;
            let point =
                |it: &'a RecordRow| Some((&*it.gain.name, it.cost?.gates as f64, self.share(it)));
            let points: Vec<_> = self.instructions.iter().filter_map(point).collect();
            if !points.is_empty() {
                page += &plot::scatter_chart("Gain against area", ["gates", "% saved"], &points)?;
            }
            page += &html::table(&self.records());
        }
        page += "<h2>Hot code</h2>\n<p>A loop is shown without its inner loops, and without what never ran.</p>\n";
        page += &self.hot_regions();
        page += "<h2>Functions</h2>\n";
        page += &html::table(&self.hottest(usize::MAX));
        Ok(page + "</html>\n")
    }

    fn hot_regions(&self) -> String {
        let [baseline, extended] = &self.builds;
        let share = |region: &Region| region.cycles / self.baseline.cycles.max(1) as f64;
        let mut hot: Vec<Placed> =
            regions(baseline).filter(|it| share(it.1) >= MIN_SHARE).collect();
        hot.sort_by(|a, b| b.1.cycles.total_cmp(&a.1.cycles));
        let (mut html, mut sources) = (String::new(), Sources::default());
        for (rank, &(function, region)) in hot.iter().take(HOT_REGIONS).enumerate() {
            let after = counterpart((function, region), extended);
            _ = writeln!(
                html,
                "<details{}><summary>{} <code>{}</code> <span>{}, run {} times, {:.1}% of the cycles</span></summary>\n\
                 <div class=\"sides\">\n{}{}</div></details>",
                if rank < 3 { " open" } else { "" },
                if region.is_loop { "A loop of" } else { "The body of" },
                escape(&function.name),
                escape(&function.file),
                grouped(region.turns),
                100.0 * share(region),
                sources.code("Baseline", (function, region)),
                after.map_or("<p>The extended build has no such code.</p>".into(), |it| sources
                    .code("Extended", it)),
            );
        }
        html
    }
}
