//! Draws a sweep as one SVG picture.

use plotters::prelude::*;

use super::candidates::Kind;
use super::report::{Measure, Report, Row};
use crate::Result;
use crate::plot::{self, Area, Bar, COLORS, Drawn, LABEL, around, bars, frame};
use crate::table::percent;

const WIDTH: u32 = 1080;
const PANEL_HEIGHT: u32 = 400;
const CHANGE: &str = "% more than the default";
/// More rows than this would not be readable, so further random orders are left out of bar charts.
const MAX_BARS: usize = 24;

fn bar(row: &Row, value: f64) -> Bar<'_> {
    Bar { label: &row.name, value, color: COLORS[row.kind as usize], spread: None }
}

/// The plots of a report.
pub fn svg(report: &Report) -> Result<String> {
    plot::svg((WIDTH, 2 * PANEL_HEIGHT), |area| draw(area, report))
}

fn draw(area: &Area, report: &Report) -> Drawn {
    let panels = area.split_evenly((2, 2));
    let base = &report.orders[0];
    let excess = report.orders.len().saturating_sub(MAX_BARS);
    let hidden: Vec<_> =
        report.orders.iter().filter(|row| row.kind == Kind::Random).rev().take(excess).collect();
    let shown =
        report.orders.iter().filter(|row| !hidden.iter().any(|other| other.name == row.name));
    let full = shown.clone().filter(|row| row.kind != Kind::Fewer);
    let size = |row| bar(row, percent(row.count(Measure::Bytes), base.count(Measure::Bytes)));
    let saved = |row| bar(row, row.count(Measure::Saved));

    bars(&panels[0], "Code size", CHANGE, &full.clone().map(size).collect::<Vec<_>>())?;
    size_against_rex(&panels[1], report)?;
    fewer_registers(&panels[2], report)?;
    match &base.run {
        Some(default) => {
            let change = |seconds| percent(seconds, default.median);
            let times = shown.filter_map(|row| {
                let time = row.run.as_ref()?;
                Some(Bar {
                    spread: Some(time.quartiles.map(change)),
                    ..bar(row, change(time.median))
                })
            });
            bars(&panels[3], "CPU time: median and quartiles", CHANGE, &times.collect::<Vec<_>>())?;
        }
        None => bars(
            &panels[3],
            "Saved registers",
            "pushes in prologues",
            &full.map(saved).collect::<Vec<_>>(),
        )?,
    }
    Ok(())
}

impl Row {
    fn count(&self, measure: Measure) -> f64 {
        self.total.get(measure) as f64
    }
}

fn whole(value: &f64) -> String {
    if value.fract() == 0.0 { format!("{value:.0}") } else { String::new() }
}

fn size_against_rex(area: &Area, report: &Report) -> Drawn {
    let rows = report.orders.iter().filter(|row| row.kind != Kind::Fewer);
    let point = |row: &Row| (row.count(Measure::Rex), row.count(Measure::Bytes));
    let (xs, ys) = (
        around(rows.clone().map(|row| point(row).0)),
        around(rows.clone().map(|row| point(row).1)),
    );
    let mut chart = frame(area, "Code size against REX prefixes", 80).build_cartesian_2d(xs, ys)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .label_style(LABEL)
        .x_labels(6)
        .y_labels(6)
        .x_desc("REX prefixes")
        .y_desc("bytes");
    mesh.x_label_formatter(&whole).y_label_formatter(&whole).draw()?;
    for (kind, name) in
        [(Kind::Random, "random"), (Kind::Named, "named"), (Kind::Searched, "searched")]
    {
        let style = COLORS[kind as usize].filled();
        let points: Vec<_> = rows
            .clone()
            .filter(|row| row.kind == kind)
            .map(|row| Circle::new(point(row), 5, style))
            .collect();
        if !points.is_empty() {
            chart
                .draw_series(points)?
                .label(name)
                .legend(move |(x, y)| Circle::new((x + 10, y), 5, style));
        }
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).label_font(LABEL).background_style(WHITE).draw()
}

fn fewer_registers(area: &Area, report: &Report) -> Drawn {
    let rows =
        report.orders[..1].iter().chain(report.orders.iter().filter(|row| row.kind == Kind::Fewer));
    let measures = [Measure::Reloads, Measure::Moves, Measure::Spills, Measure::Saved];
    let xs = around(rows.clone().map(|row| row.registers.len() as f64));
    let ys = around(
        rows.clone().flat_map(|row| measures.map(|measure| row.count(measure))).chain([0.0]),
    );
    let mut chart = frame(area, "Fewer and fewer registers", 80).build_cartesian_2d(xs, ys)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .label_style(LABEL)
        .y_labels(6)
        .x_desc("registers")
        .y_desc("instructions");
    mesh.x_label_formatter(&whole).y_label_formatter(&whole).draw()?;
    for (measure, color) in measures.into_iter().zip(COLORS) {
        let points = rows.clone().map(|row| (row.registers.len() as f64, row.count(measure)));
        let line = LineSeries::new(points, color.filled().stroke_width(2)).point_size(3);
        let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], color.stroke_width(2));
        chart.draw_series(line)?.label(measure.title()).legend(key);
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperRight)
        .label_font(LABEL)
        .background_style(WHITE)
        .draw()
}
