//! The report as text.

use std::fmt;

use crate::{Comparison, Entry, Report, Verdict};

/// Three significant digits, or the whole part with its thousands set apart.
pub(crate) fn number(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => grouped(value.round() as u64),
    }
}

fn grouped(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", grouped(value / 1000), value % 1000) }
}

/// A user's text without the characters that would break a line or command a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Report {
    pub(crate) fn method(&self) -> String {
        let jdk = self.jdk.map_or_else(String::new, |version| format!("; JDK {version}"));
        let runs = if self.runs == 1 {
            "One process each, so the noise is unknown".into()
        } else {
            format!("Best of {} interleaved processes", self.runs)
        };
        format!("{runs}{jdk}. A ratio above 1 is slower.")
    }

    /// For each contestant and the one it was compared with, the ratios on the workloads that both ran.
    fn ratios(&self) -> Vec<([&str; 2], Vec<f64>)> {
        let mut pairs = Vec::<([&str; 2], Vec<f64>)>::new();
        for workload in &self.workloads {
            let mut rated = workload
                .contestants
                .iter()
                .filter_map(|entry| Some((entry.name.as_str(), entry.figures.as_ref()?.ratio?)));
            let Some((reference, _)) = rated.next() else { continue };
            for (name, ratio) in rated {
                match pairs.iter_mut().find(|(pair, _)| *pair == [name, reference]) {
                    Some((_, ratios)) => ratios.push(ratio),
                    None => pairs.push(([name, reference], vec![ratio])),
                }
            }
        }
        pairs.retain(|(_, ratios)| ratios.len() > 1);
        pairs
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.method())?;
        let mut rows = Vec::new();
        for workload in &self.workloads {
            let Comparison { name, unit, checksums_agree, contestants } = workload;
            let warning = if *checksums_agree { "" } else { "CHECKSUMS DIFFER: no ratios" };
            rows.push(Vec::new());
            rows.push(
                [name, &format!("ns/{unit}"), "ratio", "spread", &format!("bytes/{unit}"), "code bytes", warning]
                    .map(String::from)
                    .into(),
            );
            rows.extend(contestants.iter().map(|entry| row(entry, *checksums_agree)));
        }
        let means = self.ratios();
        if !means.is_empty() {
            rows.extend([Vec::new(), vec!["geometric mean".into()]]);
        }
        for ([name, reference], ratios) in means {
            let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            let note = format!("against {reference} on {} workloads", ratios.len());
            rows.push([name, "", &number(mean), "", "", "", &note].map(String::from).into());
        }
        let width = |column| {
            rows.iter()
                .filter_map(|row: &Vec<String>| Some(row.get(column).map(String::as_str)?.chars().count()))
                .max()
                .unwrap_or(0)
        };
        for row in &rows {
            let cells = row.iter().map(|cell| printable(cell)).enumerate().map(|(column, cell)| match column {
                1..=5 => format!("{cell:>0$}", width(column)),
                _ => format!("{cell:0$}", width(column)),
            });
            writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

fn row(entry: &Entry, checksums_agree: bool) -> Vec<String> {
    let (name, code_size) = (entry.name.clone(), grouped(entry.code_size as u64));
    let Some(figures) = &entry.figures else {
        let note = format!("failed: {}", entry.error.as_deref().unwrap_or_default());
        return [&name, "", "", "", "", &code_size, &note].map(String::from).into();
    };
    let note = match figures.verdict {
        _ if !checksums_agree => figures.checksums.join(" "),
        Some(Verdict::WithinNoise) => "within noise".into(),
        _ => String::new(),
    };
    let spread = if figures.runs.len() > 1 { format!("{:.0}%", figures.spread * 100.0) } else { "-".into() };
    let bytes = if figures.bytes_allocated < 0.005 { "0".into() } else { number(figures.bytes_allocated) };
    vec![
        name,
        number(figures.nanoseconds),
        figures.ratio.map_or_else(|| "-".into(), number),
        spread,
        bytes,
        code_size,
        note,
    ]
}
