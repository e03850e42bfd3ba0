//! The report as a bar chart.

use crate::{
    Entry, Report, Verdict,
    table::{number, printable},
};

const ROW: usize = 20;
const LONGEST_BAR: f64 = 380.0;
const FIGURES_WIDTH: usize = 230;
/// A bar is cut off at this multiple of the shortest, so that one slow contestant does not flatten the others.
const SCALE_LIMIT: f64 = 25.0;

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl Report {
    /// A group of bars for each workload, as an SVG document.
    pub fn svg(&self) -> String {
        let names =
            self.workloads.iter().flat_map(|workload| &workload.contestants).map(|entry| entry.name.chars().count());
        let left = 24 + 7 * names.max().unwrap_or(0);
        let mut y = ROW;
        let mut body = format!("<text x=\"12\" y=\"{y}\" fill=\"#555\">{}</text>\n", self.method());
        for workload in &self.workloads {
            y += ROW * 3 / 2;
            let warning = if workload.checksums_agree { "" } else { "; checksums differ, so nothing is compared" };
            let title = escaped(&format!("{} (ns per {}{warning})", workload.name, workload.unit));
            body += &format!("<text x=\"12\" y=\"{y}\" font-weight=\"bold\">{title}</text>\n");
            let times = || workload.contestants.iter().filter_map(|entry| Some(entry.figures.as_ref()?.nanoseconds));
            let scale = times().fold(0.0, f64::max).min(times().fold(f64::INFINITY, f64::min) * SCALE_LIMIT);
            for entry in workload.contestants.iter().filter(|_| workload.checksums_agree) {
                y += ROW;
                body += &format!(
                    "<text x=\"{}\" y=\"{y}\" text-anchor=\"end\">{}</text>\n",
                    left - 8,
                    escaped(&entry.name)
                );
                body += &bar(entry, left as f64, y, scale);
            }
        }
        let (width, height) = (left + LONGEST_BAR as usize + FIGURES_WIDTH, y + ROW);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
        )
    }
}

fn bar(entry: &Entry, left: f64, y: usize, scale: f64) -> String {
    let Some(figures) = &entry.figures else { return format!("<text x=\"{left}\" y=\"{y}\">failed</text>\n") };
    let (length, top) = ((figures.nanoseconds / scale).min(1.0) * LONGEST_BAR, y - 11);
    let colour = if figures.verdict == Some(Verdict::Reference) { "#1f6feb" } else { "#9aa4b1" };
    let ratio = match (figures.verdict, figures.ratio.map(number)) {
        (Some(Verdict::Reference), _) | (_, None) => String::new(),
        (Some(Verdict::WithinNoise), Some(ratio)) => format!(" ({ratio}×, within noise)"),
        (_, Some(ratio)) => format!(" ({ratio}×)"),
    };
    let mut shapes =
        format!("<rect x=\"{left}\" y=\"{top}\" width=\"{length:.1}\" height=\"14\" fill=\"{colour}\"/>\n");
    if figures.nanoseconds > scale {
        shapes += &format!("<path d=\"M{} {top}l-6 14\" stroke=\"white\" stroke-width=\"4\"/>\n", left + length - 12.0);
    }
    shapes
        + &format!("<text x=\"{:.1}\" y=\"{y}\">{}{ratio}</text>\n", left + length + 6.0, number(figures.nanoseconds))
}
