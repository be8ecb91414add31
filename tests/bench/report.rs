//! Figures as Markdown.

use std::fmt;

use crate::compare::{Figures, SWEEP, Throughput};

/// Repeated measurements of one thing. Shown as the median and the range.
#[derive(Clone, Default)]
pub struct Samples(pub Vec<f64>);

impl Samples {
    pub fn quantile(&self, share: f64) -> f64 {
        let index = ((self.0.len() - 1) as f64 * share).round() as usize;
        *self.0.clone().select_nth_unstable_by(index, f64::total_cmp).1
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |share| number(self.quantile(share));
        match self.0.len() {
            0 => f.write_str("–"),
            1 => f.write_str(&shown(0.5)),
            _ => write!(f, "{} ({}–{})", shown(0.5), shown(0.0), shown(1.0)),
        }
    }
}

/// To three significant digits, or two below 10, with commas between thousands.
pub fn number(value: f64) -> String {
    match value {
        ..0.1 => format!("{value:.3}"),
        ..1.0 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => {
            let step = 10f64.powi((value.log10() as i32 - 2).max(0));
            let mut digits = format!("{:.0}", (value / step).round() * step);
            (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
            digits
        }
    }
}

/// A headline measure.
pub struct Row<'a> {
    pub name: &'static str,
    unit: &'static str,
    pub goal: f64,
    ours: &'a Samples,
    apache: &'a Samples,
}

impl Row<'_> {
    /// How many times better ours is: our worst round against Apache's best, median against
    /// median, and our best against its worst.
    pub fn ratios(&self) -> Option<Samples> {
        let (over, under) =
            if self.unit == "/s" { (self.ours, self.apache) } else { (self.apache, self.ours) };
        let ratio = |share: f64| over.quantile(share) / under.quantile(1.0 - share);
        (!self.apache.0.is_empty())
            .then(|| Samples(vec![ratio(0.0), over.median() / under.median(), ratio(1.0)]))
    }
}

pub fn rows<'a>(ours: &'a Figures, apache: &'a Figures) -> Vec<Row<'a>> {
    let row = |name, unit, goal, of: fn(&Figures) -> &Samples| Row {
        name,
        unit,
        goal,
        ours: of(ours),
        apache: of(apache),
    };
    let rows = [
        row("Spawn to the first committed write", "ms", 20.0, |f| &f.start_ms),
        row("SIGKILL of the leader to the next write", "ms", 8.0, |f| &f.failover_ms),
        // The budget is 12 MiB, which is a sixth of what Apache takes.
        row("Resident memory, idle", "MiB", 6.0, |f| &f.idle_mib),
        row("Resident memory, 100,000 znodes", "MiB", 8.0, |f| &f.tree_mib),
        row("setData, 30 sessions × 30 in flight", "/s", 5.0, |f| &f.set.per_second),
        row("getData, 30 sessions × 30 in flight", "/s", 5.0, |f| &f.get.per_second),
        row("One write through a follower, median", "ms", 2.0, |f| &f.one_write_ms),
        row("Emptied follower to serving 100,000 znodes", "ms", 8.0, |f| &f.refill_ms),
    ];
    rows.into_iter().filter(|row| !row.ours.0.is_empty()).collect()
}

pub fn tables(rows: &[Row], ours: &Figures, apache: &Figures) -> String {
    let headline = rows.iter().map(|row| {
        let ratios = row.ratios().unwrap_or_default();
        let missed =
            if !ratios.0.is_empty() && ratios.median() < row.goal { ", missed" } else { "" };
        let figures = [row.ours, row.apache, &ratios].map(Samples::to_string);
        [&[row.name.into(), row.unit.into()][..], &figures, &[format!("{}{missed}", row.goal)]]
            .concat()
    });
    table("Measure|Unit|zabscope|Apache|Times better|Goal", headline.collect())
        + &table("Cost|zabscope|Apache", costs(ours, apache))
        + &table(
            "Sessions × in flight|setData/s|Apache|Ratio|getData/s|Apache|Ratio",
            sweep(ours, apache),
        )
}

fn costs(ours: &Figures, apache: &Figures) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut add = |name: String, ours: &Samples, apache: &Samples| {
        rows.extend((!ours.0.is_empty()).then(|| vec![name, ours.to_string(), apache.to_string()]));
    };
    add(
        "An idle server's CPU, % of a core".into(),
        &ours.idle_cpu_percent,
        &apache.idle_cpu_percent,
    );
    for (op, ours, apache) in
        [("setData", &ours.set, &apache.set), ("getData", &ours.get, &apache.get)]
    {
        let Throughput { p99_ms, server_us, client_ceiling, .. } = ours;
        add(format!("{op}: p99, ms"), p99_ms, &apache.p99_ms);
        add(format!("{op}: the three servers' CPU, µs each"), server_us, &apache.server_us);
        add(format!("{op}: the client's ceiling, /s"), client_ceiling, &apache.client_ceiling);
    }
    rows
}

fn sweep(ours: &Figures, apache: &Figures) -> Vec<Vec<String>> {
    let row = |(index, rates): (usize, &[f64; 2])| {
        let (sessions, depth) = SWEEP[index];
        let cells = [0, 1].map(|op| {
            let theirs = apache.sweep.get(index).map(|rates| rates[op]);
            let cells = [Some(rates[op]), theirs, theirs.map(|theirs| rates[op] / theirs)];
            cells.map(|cell| cell.map_or("–".into(), number))
        });
        [&[format!("{sessions} × {depth}")], cells.as_flattened()].concat()
    };
    ours.sweep.iter().enumerate().map(row).collect()
}

/// `head` has a `|` between columns. Without rows there is no table.
pub fn table(head: &str, rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let rule = "|---".repeat(head.split('|').count());
    let body: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n{rule}|\n{body}\n", head.replace('|', " | "))
}
