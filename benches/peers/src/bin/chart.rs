//! Draws the benchmarks' JSON lines as a bar chart: the speed-up of each row, on a log scale.

use std::io::{self, Write};

use anyhow::{Context, ensure};
use clap::Parser;
use serde::Deserialize;
use svg::node::element::{Line, Rectangle, Style, Text};
use svg::{Document, Node};

const WIDTH: f64 = 860.0;
const PADDING: f64 = 16.0;
const LINE: f64 = 17.0;
const BAR: f64 = 11.0;
/// The span of x in which bars may lie. Names are to its left, and times to its right.
const PLOT: [f64; 2] = [262.0, 650.0];
/// Room at each end of the plot for a bar's label.
const LABEL: f64 = 36.0;

/// The background is opaque, so the chart also reads on a page that ignores the colour scheme.
const STYLE: &str = "
text { font: 12px sans-serif; fill: #1f2328 }
.title { font-size: 15px; font-weight: bold } .group { font-weight: bold } .faint { fill: #59636e }
.paper { fill: #ffffff } .win { fill: #2f7ed8 } .loss { fill: #e0782c }
.grid { stroke: #e1e4e8 } .par { stroke: #1f2328 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .faint { fill: #9198a1 } .paper { fill: #0d1117 }
  .grid { stroke: #2a313a } .par { stroke: #e6edf3 }
}";

/// Reads the lines of `peers --json` from standard input, and prints an SVG bar chart.
#[derive(Parser)]
struct Arguments {
    /// The heading
    #[arg(long, default_value = "Speed-up over the faster of parry2d and Box2D")]
    title: String,
}

#[derive(Deserialize)]
struct Row {
    group: String,
    name: String,
    ours_ns: f64,
    peer: String,
    peer_ns: f64,
    speedup: f64,
}

fn main() -> anyhow::Result<()> {
    let Arguments { title } = Arguments::parse();
    let rows = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter();
    let rows: Vec<Row> = rows.collect::<Result<_, _>>().context("cannot read the rows")?;
    ensure!(!rows.is_empty(), "no rows: pipe the output of `peers --json` in");
    for Row { name, speedup, .. } in &rows {
        ensure!(*speedup > 0.0, "the speed-up of {name:?} is {speedup}, which is not positive");
    }
    Ok(writeln!(io::stdout(), "{}", draw(&title, &rows))?)
}

/// Places speed-ups along x.
struct Scale {
    /// The powers of two at the two ends.
    least: f64,
    most: f64,
}

impl Scale {
    fn around(rows: &[Row]) -> Self {
        let powers = || rows.iter().map(|row| row.speedup.log2());
        Self { least: powers().fold(-0.5, f64::min), most: powers().fold(1.0, f64::max) }
    }

    fn x(&self, speedup: f64) -> f64 {
        let fraction = (speedup.log2() - self.least) / (self.most - self.least);
        (PLOT[0] + LABEL + fraction * (PLOT[1] - PLOT[0] - 2.0 * LABEL)).round()
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (self.least.ceil() as i32..=self.most.floor() as i32).map(|power| 2f64.powi(power))
    }
}

fn draw(title: &str, rows: &[Row]) -> Document {
    let groups: Vec<_> = rows.chunk_by(|a, b| a.group == b.group).collect();
    let top = PADDING + 2.5 * LINE;
    let bottom = top + LINE * (rows.len() as f64 + 1.5 * groups.len() as f64);
    let height = bottom + LINE + PADDING;
    let scale = Scale::around(rows);

    let paper = Rectangle::new().set("class", "paper").set("rx", 6);
    let mut chart = Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, height))
        .set("width", WIDTH)
        .add(Style::new(STYLE))
        .add(paper.set("width", WIDTH).set("height", height))
        .add(text(title, PADDING, PADDING + 0.5 * LINE, "start").set("class", "title"))
        .add(faint("ours", PLOT[1] + 56.0, top - 0.5 * LINE, "end"))
        .add(faint("faster peer", WIDTH - PADDING, top - 0.5 * LINE, "end"));
    let upright = |x: f64| Line::new().set("x1", x).set("x2", x).set("y1", top).set("y2", bottom);
    for tick in scale.ticks() {
        chart.append(upright(scale.x(tick)).set("class", "grid"));
        for y in [top - 0.5 * LINE, bottom + 0.5 * LINE] {
            chart.append(faint(&format!("{tick}×"), scale.x(tick), y, "middle"));
        }
    }

    let mut y = top + 0.5 * LINE;
    for group in groups {
        let logs = group.iter().map(|row| row.speedup.ln());
        let mean = (logs.sum::<f64>() / group.len() as f64).exp();
        let heading = format!("{}: geometric mean {mean:.1}×", group[0].group);
        chart.append(text(&heading, PADDING, y, "start").set("class", "group"));
        for row in group {
            y += LINE;
            draw_row(&mut chart, row, &scale, y);
        }
        y += 1.5 * LINE;
    }
    chart.add(upright(scale.x(1.0)).set("class", "par"))
}

fn draw_row(chart: &mut Document, row: &Row, scale: &Scale, y: f64) {
    let (par, end) = (scale.x(1.0), scale.x(row.speedup));
    // Losses get a second decimal, so that none reads as 1.0.
    let (class, label) = if row.speedup >= 1.0 {
        ("win", text(&format!("{:.1}×", row.speedup), end + 4.0, y, "start"))
    } else {
        ("loss", text(&format!("{:.2}×", row.speedup), end - 4.0, y, "end"))
    };
    let bar = Rectangle::new().set("class", class).set("x", par.min(end)).set("y", y - BAR / 2.0);
    let library = row.peer.split(',').next().unwrap_or_default();
    chart.append(text(&row.name, PADDING + 10.0, y, "start"));
    chart.append(bar.set("width", (end - par).abs()).set("height", BAR));
    chart.append(label);
    chart.append(faint(&duration(row.ours_ns), PLOT[1] + 56.0, y, "end"));
    chart.append(faint(library, PLOT[1] + 84.0, y, "start"));
    chart.append(faint(&duration(row.peer_ns), WIDTH - PADDING, y, "end"));
}

/// Text whose middle is level with `y`.
fn text(content: &str, x: f64, y: f64, anchor: &str) -> Text {
    Text::new(content).set("x", x).set("y", y + 4.0).set("text-anchor", anchor)
}

fn faint(content: &str, x: f64, y: f64, anchor: &str) -> Text {
    text(content, x, y, anchor).set("class", "faint")
}

fn duration(nanoseconds: f64) -> String {
    match nanoseconds {
        time @ ..1e1 => format!("{time:.1} ns"),
        time @ ..1e3 => format!("{time:.0} ns"),
        time @ ..1e6 => format!("{:.1} µs", time / 1e3),
        time => format!("{:.1} ms", time / 1e6),
    }
}
