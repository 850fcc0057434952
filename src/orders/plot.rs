//! Draws a sweep as one SVG picture.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::candidates::Kind;
use super::report::{Measure, Report, Row, percent};
use crate::error::{Context, Result};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 1080;
const PANEL_HEIGHT: u32 = 400;
const CHANGE: &str = "% more than the default";
const TITLE: (&str, u32) = ("sans-serif", 20);
const LABEL: (&str, u32) = ("sans-serif", 15);

/// Colours that people with any colour vision can tell apart.
const COLORS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(153, 153, 153), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

/// More rows than this would not be readable, so further random orders are left out of bar charts.
const MAX_BARS: usize = 24;

fn color(row: &Row) -> RGBColor {
    COLORS[row.kind as usize]
}

pub fn svg(report: &Report) -> Result<String> {
    let mut text = String::new();
    draw(SVGBackend::with_string(&mut text, (WIDTH, 2 * PANEL_HEIGHT)).into_drawing_area(), report)
        .context("cannot draw the plots")?;
    Ok(text)
}

fn draw(area: Area, report: &Report) -> Drawn {
    area.fill(&WHITE)?;
    let panels = area.split_evenly((2, 2));
    let base = &report.orders[0];
    let excess = report.orders.len().saturating_sub(MAX_BARS);
    let hidden: Vec<_> =
        report.orders.iter().filter(|row| row.kind == Kind::Random).rev().take(excess).collect();
    let shown =
        report.orders.iter().filter(|row| !hidden.iter().any(|other| other.name == row.name));
    let full = shown.clone().filter(|row| row.kind != Kind::Fewer);
    let size = |row| Bar {
        row,
        value: percent(Row::count(row, Measure::Bytes), base.count(Measure::Bytes)),
        spread: None,
    };
    let saved = |row| Bar { row, value: Row::count(row, Measure::Saved), spread: None };

    bars(&panels[0], "Code size", CHANGE, &full.clone().map(size).collect::<Vec<_>>())?;
    size_against_rex(&panels[1], report)?;
    fewer_registers(&panels[2], report)?;
    match &base.run {
        Some(default) => {
            let change = |seconds| percent(seconds, default.median);
            let times = shown.filter_map(|row| {
                let time = row.run.as_ref()?;
                Some(Bar {
                    row,
                    value: change(time.median),
                    spread: Some(time.quartiles.map(change)),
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
    area.present()
}

impl Row {
    fn count(&self, measure: Measure) -> f64 {
        self.total.get(measure) as f64
    }
}

/// A range that holds these values, with a margin.
fn around(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
    let margin = ((high - low) * 0.06).max(0.1);
    low - margin..high + margin
}

fn frame<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    left: u32,
) -> ChartBuilder<'a, 'a, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, TITLE).margin(14).x_label_area_size(40).y_label_area_size(left);
    builder
}

/// One order in a bar chart.
struct Bar<'r> {
    row: &'r Row,
    value: f64,
    spread: Option<[f64; 2]>,
}

fn bars(area: &Area, title: &str, unit: &str, bars: &[Bar]) -> Drawn {
    let values =
        bars.iter().flat_map(|bar| bar.spread.into_iter().flatten().chain([bar.value, 0.0]));
    let last = bars.len() - 1;
    let mut chart =
        frame(area, title, 125).build_cartesian_2d(around(values), -0.6..last as f64 + 0.6)?;
    let name = |y: &f64| {
        let bar = bars
            .get(last.wrapping_sub(y.round() as usize))
            .filter(|_| (y - y.round()).abs() < 0.01);
        bar.map_or(String::new(), |bar| bar.row.name.chars().take(18).collect())
    };
    let number = |x: &f64| ((x * 1e3).round() / 1e3 + 0.0).to_string();
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).disable_y_mesh().label_style(LABEL).x_labels(7).x_desc(unit);
    mesh.x_label_formatter(&number).y_labels(bars.len() + 2).y_label_formatter(&name).draw()?;
    for (y, bar) in bars.iter().rev().enumerate().map(|(y, bar)| (y as f64, bar)) {
        chart.draw_series([Rectangle::new(
            [(0.0, y - 0.35), (bar.value, y + 0.35)],
            color(bar.row).filled(),
        )])?;
        chart.draw_series(
            bar.spread.map(|ends| PathElement::new(ends.map(|x| (x, y)), BLACK.stroke_width(2))),
        )?;
    }
    Ok(())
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
