//! Bars and curves as SVG.

use quick_xml::escape::escape;

use crate::text::printable;

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 230.0;
const LEFT: f64 = 52.0;
const TOP: f64 = 12.0;
const PLOT_WIDTH: f64 = WIDTH - LEFT - 20.0;
const PLOT_HEIGHT: f64 = HEIGHT - TOP - 44.0;
const BOTTOM: f64 = TOP + PLOT_HEIGHT;

/// A user's text, fit to stand in an element or an attribute.
pub(super) fn text(text: &str) -> String {
    escape(printable(text)).into_owned()
}

/// One part of a stacked bar.
pub(super) struct Segment {
    pub value: f64,
    /// Of the style sheet.
    pub class: &'static str,
}

pub(super) struct Bar {
    /// From the bottom up.
    pub segments: Vec<Segment>,
    /// Stands above it, unless empty.
    pub label: String,
    /// Shown under the pointer.
    pub title: String,
}

/// A label on the horizontal axis, at a share of its length.
pub(super) struct Tick {
    pub at: f64,
    pub label: String,
}

pub(super) struct Chart {
    /// The value at the top of the vertical axis.
    top: f64,
    marks: String,
}

impl Chart {
    /// The vertical axis reaches at least `highest`, and its labels end in `unit`.
    pub fn new(highest: f64, unit: &str) -> Self {
        let mut chart = Self {
            top: round_up(highest),
            marks: String::new(),
        };
        for value in [0.0, chart.top / 2.0, chart.top] {
            let y = chart.y(value);
            chart.marks += &format!(
                r#"<path class="axis" d="M{LEFT} {y:.1}h{PLOT_WIDTH}"/><text x="{}" y="{:.1}" text-anchor="end">{value}{unit}</text>"#,
                LEFT - 6.0,
                y + 4.0
            );
        }
        chart
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - PLOT_HEIGHT * value / self.top
    }

    pub fn add_bars(&mut self, bars: &[Bar]) {
        let room = PLOT_WIDTH / bars.len().max(1) as f64;
        for (index, bar) in bars.iter().enumerate() {
            let x = LEFT + room * (index as f64 + 0.1);
            self.marks += &format!("<g><title>{}</title>", text(&bar.title));
            let mut reached = 0.0;
            for Segment { value, class } in &bar.segments {
                reached += value;
                self.marks += &format!(
                    r#"<rect class="{class}" x="{x:.1}" y="{:.1}" width="{:.1}" height="{:.1}"/>"#,
                    self.y(reached),
                    room * 0.8,
                    PLOT_HEIGHT * value / self.top
                );
            }
            if !bar.label.is_empty() {
                self.marks += &format!(
                    r#"<text x="{:.1}" y="{:.1}" text-anchor="middle">{}</text>"#,
                    x + room * 0.4,
                    self.y(reached) - 3.0,
                    text(&bar.label)
                );
            }
            self.marks += "</g>";
        }
    }

    /// From the origin through `points`, each a share of the horizontal axis and a value.
    pub fn add_curve(&mut self, points: impl Iterator<Item = [f64; 2]>) {
        let mut path = format!("M{LEFT} {BOTTOM}");
        for [at, value] in points {
            path += &format!("L{:.1} {:.1}", x_at(at), self.y(value));
        }
        self.marks += &format!(r#"<path class="curve" d="{path}"/>"#);
    }

    /// A vertical line, in the left half of the chart.
    pub fn add_mark(&mut self, mark: &Tick) {
        let x = x_at(mark.at);
        self.marks += &format!(
            r#"<path class="mark" d="M{x:.1} {TOP}V{BOTTOM}"/><text x="{:.1}" y="{}">{}</text>"#,
            x + 6.0,
            BOTTOM - 8.0,
            text(&mark.label)
        );
    }

    /// `caption` names the horizontal axis, and `description` the chart.
    pub fn into_svg(mut self, ticks: &[Tick], caption: &str, description: &str) -> String {
        for Tick { at, label } in ticks {
            let anchor = match *at {
                ..=0.0 => "start",
                1.0.. => "end",
                _ => "middle",
            };
            self.marks += &format!(
                r#"<text x="{:.1}" y="{}" text-anchor="{anchor}">{}</text>"#,
                x_at(*at),
                BOTTOM + 16.0,
                text(label)
            );
        }
        format!(
            r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{}">{}<text class="caption" x="{}" y="{}" text-anchor="middle">{}</text></svg>"#,
            text(description),
            self.marks,
            x_at(0.5),
            HEIGHT - 6.0,
            text(caption)
        )
    }
}

fn x_at(share: f64) -> f64 {
    LEFT + PLOT_WIDTH * share
}

/// To 2, 4, 6, 8 or 10 times a power of ten, so that its half is whole too.
fn round_up(value: f64) -> f64 {
    let value = value.max(2.0);
    let step = 2.0 * 10_f64.powf(value.log10().floor());
    if value == step / 2.0 {
        return value;
    }
    (value / step).ceil() * step
}
