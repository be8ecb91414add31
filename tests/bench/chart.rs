//! The ratios as an SVG bar chart on a logarithmic axis.

use crate::report::{Row, number};

const WIDTH: f64 = 820.0;
const AXIS_LEFT: f64 = 320.0;
const AXIS_WIDTH: f64 = 430.0;
const TOP: f64 = 64.0;
const ROW: f64 = 32.0;
const GRID: [f64; 11] = [0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0];

/// `None` if Apache was not measured.
pub fn draw(rows: &[Row]) -> Option<String> {
    let bars: Vec<_> = rows.iter().map(|row| Some((row, row.ratios()?))).collect::<Option<_>>()?;
    let widest =
        bars.iter().map(|(row, ratios)| ratios.quantile(1.0).max(row.goal)).reduce(f64::max)?;
    let (least, most) = (GRID[0], GRID.into_iter().find(|line| *line >= widest).unwrap_or(widest));
    let x = |ratio: f64| AXIS_LEFT + AXIS_WIDTH * (ratio.max(least) / least).log(most / least);
    let bottom = TOP + ROW * bars.len() as f64;
    let height = bottom + 32.0;

    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13" fill="#1f2937" role="img">
<title>How many times better zabscope measured than Apache ZooKeeper</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="bold">Times better than Apache ZooKeeper, on one machine</text>
<text x="16" y="46" fill="#4b5563">Bar: ratio of medians. Line: worst to best pair of rounds. Diamond: the goal.</text>
"##
    );
    for line in GRID.into_iter().filter(|line| *line <= most) {
        let (at, label) = (x(line), bottom + 18.0);
        svg += &format!(
            r##"<path d="M{at:.1} {TOP}V{bottom}" stroke="#e5e7eb"/><text x="{at:.1}" y="{label}" text-anchor="middle" fill="#4b5563">{line}×</text>
"##
        );
    }
    for (index, (row, ratios)) in bars.iter().enumerate() {
        let y = TOP + ROW * (index as f64 + 0.5);
        let [low, median, high] = [0.0, 0.5, 1.0].map(|share| x(ratios.quantile(share)));
        let (even, goal, baseline) = (x(1.0), x(row.goal), y + 4.5);
        let (name, ratio, after) = (row.name, number(ratios.median()), high.max(goal) + 10.0);
        svg += &format!(
            r##"<text x="16" y="{baseline}">{name}</text><path d="M{even:.1} {y}H{median:.1}" stroke="#7dc4bc" stroke-width="18"/><path d="M{low:.1} {y}H{high:.1}" stroke="#134e4a" stroke-width="2"/><path d="M{goal:.1} {y}m0-6l5 6-5 6-5-6z" fill="#b45309"/><text x="{after:.1}" y="{baseline}" font-weight="bold">{ratio}×</text>
"##
        );
    }
    Some(svg + "</svg>\n")
}
