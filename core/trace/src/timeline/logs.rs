//! The servers' logs as one grid, aligned by zxid, with uneventful ranges folded.

use std::collections::HashMap;

use zabscope_node::status::LogShape;
use zabscope_node::{ServerId, Span, SyncMode, Zxid};

use super::{Card, Scene, SyncProgress};

#[derive(Clone, Debug, PartialEq)]
pub struct LogGrid {
    pub columns: Vec<Column>,
    /// For each server whose log is known.
    pub rows: HashMap<ServerId, LogRow>,
}

/// One zxid, or `count` of them folded together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    pub first: Zxid,
    pub last: Zxid,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogRow {
    pub cells: Vec<Cell>,
    /// The first and last zxid that each cell stands for. In a fold, that may be part of the column.
    pub ranges: Vec<Option<Span>>,
    /// This many leading columns are held only as a snapshot.
    pub in_snapshot: usize,
    /// TRUNC cuts before this column.
    pub cut: Option<usize>,
    /// The first and last column of the in-memory window.
    pub window: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Absent,
    Held,
    /// Logged by a serving server that does not know it to be committed, or by any other server
    /// while no leader has committed it.
    Uncommitted,
    /// On its way in a sync.
    Coming,
    /// Brought by the sync.
    Came,
    /// To be cut by TRUNC.
    Doomed,
    Dropped,
}

impl Scene {
    /// At most `width` columns. They go first to what a TRUNC cuts, then to the `wanted` zxids that
    /// not every log has, and then to the end of `focus`'s log.
    pub fn log_grid(&self, width: usize, focus: Option<ServerId>, wanted: &[Zxid]) -> LogGrid {
        let mut logs: Vec<_> = self
            .cards
            .values()
            .filter_map(|card| Some((card, card.status.log.as_ref()?)))
            .collect();
        logs.sort_by_key(|(card, _)| (cut_after(card).is_none(), Some(card.id) != focus));
        let axis = Axis::new(logs.iter().flat_map(|&(card, log)| known_spans(card, log)));
        let cuts = logs.iter().take_while(|(card, _)| cut_after(card).is_some());
        let cuts = cuts.flat_map(|&(card, log)| anchors(card, log).into_iter().take(2));
        let wanted =
            wanted.iter().copied().filter(|zxid| axis.0.iter().any(|it| it.contains(*zxid)));
        let (shared, disputed): (Vec<_>, Vec<_>) =
            wanted.partition(|zxid| logs.iter().all(|(_, log)| log.lists(*zxid)));
        let ends = logs.iter().flat_map(|&(card, log)| anchors(card, log));
        let anchors = cuts.chain(disputed).chain(ends).chain(shared);
        let anchors: Vec<_> = anchors.filter_map(|zxid| axis.rank_at_or_before(zxid)).collect();
        let columns = axis.columns(&anchors, width);
        let open = Vec::from_iter(self.writes().filter(|it| !it.is_kept()).map(|it| it.zxid));
        let rows = logs.iter().map(|&(card, log)| (card.id, row(card, log, &columns, &open)));
        let rows = rows.collect();
        LogGrid { columns, rows }
    }
}

fn recent_sync(card: &Card) -> Option<&SyncProgress> {
    card.sync.as_ref().filter(|sync| !sync.outdated)
}

fn cut_after(card: &Card) -> Option<Zxid> {
    recent_sync(card).filter(|sync| sync.mode == SyncMode::Trunc).map(|sync| sync.zxid)
}

fn known_spans<'a>(card: &'a Card, log: &'a LogShape) -> impl Iterator<Item = Span> + 'a {
    let base = (!log.base.starts_epoch()).then_some(Span { first: log.base, last: log.base });
    let synced = recent_sync(card).into_iter().flat_map(|s| s.proposals().iter().chain(&s.dropped));
    log.spans.iter().chain(synced).copied().chain(base)
}

/// The zxids in a row that deserve their own columns, most important first.
fn anchors(card: &Card, log: &LogShape) -> Vec<Zxid> {
    let mut anchors = Vec::new();
    if let Some(sync) = recent_sync(card) {
        anchors.extend([sync.had, sync.zxid]);
        anchors.extend(sync.proposals().first().map(|span| span.first));
    }
    anchors.push(log.spans.last().map_or(log.base, |span| span.last));
    anchors.push(log.applied);
    anchors.extend(log.window.filter(|_| card.leader() == Some(card.id)).map(|(min, _)| min));
    anchors
}

/// `open` are the writes that no leader has been seen to commit.
fn row(card: &Card, log: &LogShape, columns: &[Column], open: &[Zxid]) -> LogRow {
    let sync = recent_sync(card);
    let cut_after = cut_after(card);
    let cell = |column: &Column| {
        let meets = |spans: &[Span]| {
            spans.iter().any(|span| span.first <= column.last && column.first <= span.last)
        };
        let held = meets(&log.spans);
        // The log may have held part of a folded column before the sync, so look only at the
        // proposed part.
        let has_come = |proposed: &Span| {
            let first = proposed.first.max(column.first);
            first <= proposed.last.min(column.last)
                && log.spans.iter().any(|span| span.first <= first && first <= span.last)
        };
        match sync {
            Some(sync) if sync.proposals().iter().any(has_come) => Cell::Came,
            Some(sync) if meets(sync.proposals()) => Cell::Coming,
            Some(sync) if meets(&sync.dropped) => Cell::Dropped,
            _ if !held => Cell::Absent,
            Some(sync)
                if cut_after.is_some_and(|to| to < column.first && column.first <= sync.had) =>
            {
                Cell::Doomed
            }
            _ if card.is_serving() && column.first > log.applied => Cell::Uncommitted,
            _ if !card.is_serving() && open.contains(&column.first) => Cell::Uncommitted,
            _ => Cell::Held,
        }
    };
    let range = |column: &Column| {
        let (coming, dropped) = sync.map_or((&[][..], &[][..]), |it| (it.proposals(), &it.dropped));
        let spans = match cell(column) {
            Cell::Coming => coming,
            Cell::Dropped => dropped,
            _ => &log.spans,
        };
        let mut met = spans.iter().filter(|it| it.first <= column.last && column.first <= it.last);
        let first = met.next()?;
        let last = met.next_back().unwrap_or(first);
        Some(Span { first: first.first.max(column.first), last: last.last.min(column.last) })
    };
    let through = |zxid: Zxid| columns.partition_point(|column| column.first <= zxid);
    LogRow {
        cells: columns.iter().map(cell).collect(),
        ranges: columns.iter().map(range).collect(),
        in_snapshot: through(log.base),
        cut: cut_after.map(through),
        window: log.window.and_then(|(min, max)| {
            Some((through(min).saturating_sub(1), through(max).checked_sub(1)?))
        }),
    }
}

/// Every zxid that any log holds, in order. A zxid's rank is its index here.
struct Axis(Vec<Span>);

impl Axis {
    fn new(spans: impl Iterator<Item = Span>) -> Self {
        let mut spans: Vec<_> =
            spans.filter(|span| Zxid::ZERO < span.first && span.first <= span.last).collect();
        spans.sort_unstable_by_key(|span| span.first);
        spans.dedup_by(|next, kept| {
            let overlaps = next.first <= kept.last;
            if overlaps {
                kept.last = kept.last.max(next.last);
            }
            overlaps
        });
        Self(spans)
    }

    fn len(&self) -> u64 {
        self.0.iter().map(|span| span.count()).sum()
    }

    fn rank_at_or_before(&self, zxid: Zxid) -> Option<u64> {
        let begun = self.0.iter().filter(|span| span.first <= zxid);
        let count = begun.map(|span| Span { last: span.last.min(zxid), ..*span }.count());
        count.sum::<u64>().checked_sub(1)
    }

    fn zxid(&self, mut rank: u64) -> Zxid {
        for span in &self.0 {
            match rank.checked_sub(span.count()) {
                Some(rest) => rank = rest,
                None => return Zxid(span.first.0 + rank.cast_signed()),
            }
        }
        unreachable!("a rank is below the length");
    }

    /// Gives the anchors a column each, then their neighbours, while there is room.
    fn columns(&self, anchors: &[u64], width: usize) -> Vec<Column> {
        let len = self.len();
        let around = (0..=width as u64).flat_map(|distance| {
            anchors.iter().flat_map(move |at| [at.checked_sub(distance), Some(at + distance)])
        });
        // A column begins at each of these ranks.
        let mut edges = vec![0, len];
        edges.dedup();
        for rank in around.flatten().filter(|rank| *rank < len) {
            let new = [rank, rank + 1].into_iter().filter(|edge| !edges.contains(edge));
            let new = Vec::from_iter(new);
            if edges.len() - 1 + new.len() <= width {
                for edge in new {
                    edges.insert(edges.partition_point(|other| *other < edge), edge);
                }
            }
        }
        let column = |(&from, &to): (&u64, &u64)| Column {
            first: self.zxid(from),
            last: self.zxid(to - 1),
            count: to - from,
        };
        edges.iter().zip(edges.iter().skip(1)).map(column).collect()
    }
}
