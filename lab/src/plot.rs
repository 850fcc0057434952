//! Charts, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::{Context, Result};

pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(crate) type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(crate) const TITLE: (&str, u32) = ("sans-serif", 20);
pub(crate) const LABEL: (&str, u32) = ("sans-serif", 15);

/// Colours that people with any colour vision can tell apart.
pub(crate) const COLORS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(153, 153, 153), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

const CHART_WIDTH: u32 = 720;
const CHART_HEIGHT: u32 = 380;
/// About how much of a chart's width a letter of a label takes.
const LETTER_SHARE: f64 = 0.012;
const BAR_HEIGHT: u32 = 26;
/// The room that a bar chart needs besides its bars.
const BAR_CHART_MARGINS: u32 = 110;

/// One horizontal bar for each label and value. There must be at least one.
pub fn bar_chart(title: &str, unit: &str, values: &[(&str, f64)]) -> Result<String> {
    let bar = |&(label, value)| Bar { label, value, color: COLORS[0], spread: None };
    let height = BAR_CHART_MARGINS + BAR_HEIGHT * values.len() as u32;
    svg((CHART_WIDTH, height), |area| {
        bars(area, title, unit, &values.iter().map(bar).collect::<Vec<_>>())
    })
}

/// Labelled points, joined by a line. `units` names the axes.
pub fn line_chart(title: &str, units: [&str; 2], points: &[(&str, f64, f64)]) -> Result<String> {
    svg((CHART_WIDTH, CHART_HEIGHT), |area| labelled_points(area, title, units, points, true))
}

/// Labelled points. `units` names the axes.
pub fn scatter_chart(title: &str, units: [&str; 2], points: &[(&str, f64, f64)]) -> Result<String> {
    svg((CHART_WIDTH, CHART_HEIGHT), |area| labelled_points(area, title, units, points, false))
}

fn labelled_points(
    area: &Area,
    title: &str,
    units: [&str; 2],
    points: &[(&str, f64, f64)],
    joined: bool,
) -> Drawn {
    let places = points.iter().map(|&(_, x, y)| (x, y));
    // The labels stand to the right of their points, and need room there.
    let reach = |&(label, x, _): &(&str, f64, f64)| {
        [0.0, x / (1.0 - label.chars().count() as f64 * LETTER_SHARE).max(0.5)]
    };
    let xs = around(points.iter().flat_map(reach));
    let ys = around(places.clone().flat_map(|(_, y)| [0.0, y]));
    let mut chart = frame(area, title, 70).build_cartesian_2d(xs, ys)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).label_style(LABEL).x_labels(8).y_labels(6);
    // Both kinds of chart count along this axis.
    let whole = |x: &f64| if x.fract() == 0.0 { number(x) } else { String::new() };
    mesh.x_label_formatter(&whole)
        .y_label_formatter(&number)
        .x_desc(units[0])
        .y_desc(units[1])
        .draw()?;
    if joined {
        chart.draw_series(LineSeries::new(places, COLORS[0].stroke_width(2)))?;
    }
    chart.draw_series(points.iter().map(|&(label, x, y)| {
        EmptyElement::at((x, y))
            + Circle::new((0, 0), 4, COLORS[0].filled())
            + Text::new(label.to_owned(), (7, 3), LABEL)
    }))?;
    Ok(())
}

fn number(value: &f64) -> String {
    ((value * 1e3).round() / 1e3 + 0.0).to_string()
}

pub(crate) fn svg(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> Result<String> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
    let drawn = area.fill(&WHITE).and_then(|()| draw(&area)).and_then(|()| area.present());
    drawn.context("cannot draw the plots")?;
    drop(area);
    Ok(text)
}

/// A range that holds these values, with a margin.
pub(crate) fn around(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
    let margin = ((high - low) * 0.06).max(0.1);
    low - margin..high + margin
}

pub(crate) fn frame<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    left: u32,
) -> ChartBuilder<'a, 'a, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, TITLE).margin(14).x_label_area_size(40).y_label_area_size(left);
    builder
}

/// One row of a bar chart.
pub(crate) struct Bar<'r> {
    pub label: &'r str,
    pub value: f64,
    pub color: RGBColor,
    pub spread: Option<[f64; 2]>,
}

pub(crate) fn bars(area: &Area, title: &str, unit: &str, bars: &[Bar]) -> Drawn {
    let values =
        bars.iter().flat_map(|bar| bar.spread.into_iter().flatten().chain([bar.value, 0.0]));
    let last = bars.len() - 1;
    let mut chart =
        frame(area, title, 125).build_cartesian_2d(around(values), -0.6..last as f64 + 0.6)?;
    let name = |y: &f64| {
        let bar = bars
            .get(last.wrapping_sub(y.round() as usize))
            .filter(|_| (y - y.round()).abs() < 0.01);
        bar.map_or(String::new(), |bar| bar.label.chars().take(18).collect())
    };
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).disable_y_mesh().label_style(LABEL).x_labels(7).x_desc(unit);
    mesh.x_label_formatter(&number).y_labels(bars.len() + 2).y_label_formatter(&name).draw()?;
    for (y, bar) in bars.iter().rev().enumerate().map(|(y, bar)| (y as f64, bar)) {
        chart.draw_series([Rectangle::new(
            [(0.0, y - 0.35), (bar.value, y + 0.35)],
            bar.color.filled(),
        )])?;
        chart.draw_series(
            bar.spread.map(|ends| PathElement::new(ends.map(|x| (x, y)), BLACK.stroke_width(2))),
        )?;
    }
    Ok(())
}
