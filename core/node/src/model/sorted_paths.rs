//! A sorted set of paths, in short runs that clones share until one of them writes.
//!
//! A run's paths lie in one string. A search tree of separate strings would take three times the
//! memory, and wait for it at each comparison.

use std::ops::Range;
use std::sync::Arc;

use super::cache;

/// A run is split once it has more than this many bytes, and more than this many paths.
const RUN_BYTES: usize = 2048;
const RUN_PATHS: usize = 8;
/// The cache lines of a usual run, at most.
const RUN_LINES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct SortedPaths {
    /// None is empty. Each but the first has a bound: its paths are not less, and all before are.
    runs: Vec<(Arc<str>, Arc<Run>)>,
}

#[derive(Clone, Default)]
struct Run {
    text: String,
    /// Where in the text each path is.
    spans: Vec<Range<u32>>,
}

impl SortedPaths {
    /// The paths that are not less than `first`.
    pub fn from<'a>(&'a self, first: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let (run, mut skipped) = self.place(first);
        self.runs[run..].iter().flat_map(move |(_, run)| {
            run.spans[std::mem::take(&mut skipped)..].iter().map(|span| run.path(span))
        })
    }

    /// How many paths lie in this range.
    pub fn count(&self, range: Range<&str>) -> usize {
        let ((first, skipped), (last, taken)) = (self.place(range.start), self.place(range.end));
        self.runs[first..last].iter().map(|it| it.1.spans.len()).sum::<usize>() + taken - skipped
    }

    /// The path must be new.
    pub fn insert(&mut self, path: &str) {
        let (index, at) = self.place(path);
        if self.runs.is_empty() {
            self.runs.push(Default::default());
        }
        let run = Arc::make_mut(&mut self.runs[index].1);
        run.insert(at, path);
        if run.text.len() > RUN_BYTES && run.spans.len() > RUN_PATHS {
            let (front, back) = run.spans.split_at(run.spans.len() / 2);
            let back = (run.path(&back[0]).into(), run.part(back).into());
            *run = run.part(front);
            self.runs.insert(index + 1, back);
        }
    }

    /// The path must be there.
    pub fn remove(&mut self, path: &str) {
        let (index, at) = self.place(path);
        let run = Arc::make_mut(&mut self.runs[index].1);
        run.remove(at);
        if run.spans.is_empty() {
            self.runs.remove(index);
        } else if run.text.capacity() > 4 * run.text.len() {
            *run = run.part(&run.spans);
        }
    }

    /// The run in which a path is or would be, and its place there.
    fn place(&self, path: &str) -> (usize, usize) {
        let Some((_, last)) = self.runs.last() else { return (0, 0) };
        // A snapshot of ours is loaded in order.
        if last.spans.last().is_some_and(|span| last.path(span) < path) {
            return (self.runs.len() - 1, last.spans.len());
        }
        let index = self.runs[1..].partition_point(|(bound, _)| **bound <= *path);
        let run = &self.runs[index].1;
        cache::touch(&run.spans, RUN_LINES);
        cache::touch(run.text.as_bytes(), RUN_LINES);
        (index, run.spans.partition_point(|span| run.path(span) < path))
    }
}

impl Run {
    fn path(&self, span: &Range<u32>) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn insert(&mut self, at: usize, path: &str) {
        let start = self.spans.get(at).map_or(self.text.len() as u32, |next| next.start);
        let len = path.len() as u32;
        self.text.insert_str(start as usize, path);
        self.spans[at..].iter_mut().for_each(|span| *span = span.start + len..span.end + len);
        self.spans.insert(at, start..start + len);
    }

    fn remove(&mut self, at: usize) {
        let Range { start, end } = self.spans.remove(at);
        let len = end - start;
        self.text.drain(start as usize..end as usize);
        self.spans[at..].iter_mut().for_each(|span| *span = span.start - len..span.end - len);
    }

    /// A run of these paths, with no room to spare.
    fn part(&self, spans: &[Range<u32>]) -> Self {
        let whole = spans[0].start..spans[spans.len() - 1].end;
        let spans = spans.iter().map(|span| span.start - whole.start..span.end - whole.start);
        Self { text: self.path(&whole).to_owned(), spans: spans.collect() }
    }
}
