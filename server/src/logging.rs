//! The log: lines on standard error, with a rate limit for repeatable warnings.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Within this period, each warning is logged once, and at most `MAX_COMPLAINTS` are logged.
const PERIOD: Duration = Duration::from_secs(60);
const MAX_COMPLAINTS: usize = 64;

static RECENT: Mutex<Complaints> = Mutex::new(Complaints(Vec::new()));

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One object on each line, with timestamp, level and message
    Json,
}

pub fn init(format: Format) {
    // Keep running even if standard error is closed.
    let log = tracing_subscriber::fmt().with_target(false).log_internal_errors(false);
    let log = log.with_writer(std::io::stderr);
    match format {
        Format::Text => log.init(),
        Format::Json => log.json().flatten_event(true).init(),
    }
}

/// Logs a rate-limited warning, for something that a client or peer can repeat at will.
pub fn complain(text: String) {
    if RECENT.lock().expect("nothing panics while holding it").admit(&text, Instant::now()) {
        tracing::warn!("{text}");
    }
}

struct Complaints(Vec<(Instant, String)>);

impl Complaints {
    fn admit(&mut self, text: &str, now: Instant) -> bool {
        self.0.retain(|(made, _)| now - *made < PERIOD);
        let is_news = self.0.len() < MAX_COMPLAINTS && self.0.iter().all(|(_, old)| old != text);
        if is_news {
            self.0.push((now, text.to_owned()));
        }
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_and_floods_wait_for_the_next_period() {
        let (mut complaints, start) = (Complaints(Vec::new()), Instant::now());
        assert!(complaints.admit("a", start));
        assert!(!complaints.admit("a", start + PERIOD / 2));
        let admitted = (0..1000).filter(|n| complaints.admit(&n.to_string(), start)).count();
        assert_eq!(admitted, MAX_COMPLAINTS - 1);
        assert!(complaints.admit("a", start + PERIOD));
    }
}
