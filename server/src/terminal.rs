//! Standard output and error, for commands whose exit code must not depend on who reads them.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Standard output. If the reader exits early, as `head` does, further output is dropped and the
/// command still runs to its exit code. Any other failure is an error.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_unread(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_unread(io::stdout().flush(), ())
    }
}

fn unless_unread<T>(result: io::Result<T>, dropped: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(dropped),
        result => result,
    }
}

/// A line on standard error. If that fails, there is nowhere left to say so.
pub fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A line on standard error that shows how far a long job is, if that is a terminal. It goes when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn bytes(total: u64) -> Self {
        Self::new(Some(total), "{wide_bar} {bytes}/{total_bytes}, {eta} left")
    }

    pub fn seeds(total: u64) -> Self {
        Self::new(Some(total), "{wide_bar} {human_pos}/{human_len} seeds, {eta} left")
    }

    pub fn spinner(doing: &str) -> Self {
        Self::new(None, &format!("{{spinner}} {doing}, {{elapsed}}"))
    }

    fn new(total: Option<u64>, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are ours");
        let bar = total.map_or_else(ProgressBar::new_spinner, ProgressBar::new).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn inc(&self, done: u64) {
        self.0.inc(done);
    }

    /// Counts the bytes that are read through it.
    pub fn of<R: io::Read>(&self, reader: R) -> impl io::Read + use<R> {
        self.0.wrap_read(reader)
    }
}
