//! Explains records in words. The core supplies the values; this module picks the sentences.

/// A [`Saying`] from a message and its `.text`.
macro_rules! say {
    ($id:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::explain::Saying::new($id, arguments!($($name $(= $value)?),*))
    };
}

mod apache;
mod breach;
mod cause;
mod decision;
mod findings;
mod mistakes;
mod names;
mod origin;
#[cfg(test)]
mod tests;

use yew::Html;
use zabscope_node::{Decision, DecisionKind, ServerId, ServiceDecision};
use zabscope_trace::{Class, Record};

pub use apache::log_lines;
pub use breach::breach;
pub use cause::summary;
pub use findings::findings;
pub use mistakes::mistakes;
pub use names::{
    algorithm_name, entry_name, fault_name, list, message_detail, message_name, milestone_label,
    op_name, share_words, side_name, silence_words, tally_words, token_name,
};
pub use origin::origin;

use crate::i18n::{self, Arguments};

/// A batch on a real server can hold hundreds of decisions of one kind.
const MAX_OF_A_KIND: usize = 3;

/// What a record does not say of its server, and changes the words for it.
#[derive(Clone, Copy, Default)]
pub struct Circumstances {
    pub is_observer: bool,
    /// The simulator has broken the rule that an ACK waits for the fsync.
    pub acks_early: bool,
}

struct Saying {
    headline: String,
    text: Html,
}

impl Saying {
    fn new(id: &str, arguments: Arguments) -> Self {
        let text = i18n::rich(&format!("{id}.text"), arguments);
        Self { headline: i18n::plain(id, arguments), text }
    }
}

pub fn headline(record: &Record, of_server: Circumstances) -> String {
    match (main_decision(record), record.server) {
        (Some(decision), Some(me)) => decision::say(me, decision, of_server).headline,
        _ => cause::say(record).headline,
    }
}

/// One paragraph for each decision worth explaining, in the order of the decisions.
pub fn paragraphs(record: &Record, of_server: Circumstances) -> Vec<Html> {
    let Some((me, main)) = record.server.zip(main_decision(record)) else {
        return vec![cause::say(record).text];
    };
    let mut told: Vec<&Decision> = Vec::new();
    for decision in &record.decisions {
        let minor = Class::of(decision) == Class::Routine && Class::of(main) > Class::Routine;
        let alike = told
            .iter()
            .filter(|other| DecisionKind::of(other) == DecisionKind::of(decision))
            .count();
        if (!minor || matches!(decision, Decision::VoteCompared { .. })) && alike < MAX_OF_A_KIND {
            told.push(decision);
        }
    }
    let texts = told.into_iter().map(|decision| decision::say(me, decision, of_server).text);
    let mut texts = Vec::from_iter(texts);
    texts.dedup();
    texts
}

/// The decision that gives a step its headline: the first with the highest [`weight`].
pub fn main_decision(record: &Record) -> Option<&Decision> {
    record.decisions.iter().rev().max_by_key(|decision| weight(decision))
}

fn weight(decision: &Decision) -> u8 {
    use zabscope_node::decision::variants::*;
    match decision {
        HandedOver { .. } => 7,
        Abdicated { .. }
        | LeaderAbandoned { .. }
        | Established { .. }
        | MembersActivated { .. } => 6,
        Elected { .. } | Committed { .. } | Truncated { .. } => 5,
        VoteCompared { comparison, theirs, mine, .. }
            if comparison.incoming_wins || theirs > mine =>
        {
            4
        }
        ElectionStarted { .. } | EpochChosen { .. } | EpochAgreed { .. } | SyncChosen { .. } => 4,
        QuorumReached { .. }
        | PollCounted { .. }
        | MembersProposed { .. }
        | App(ServiceDecision::Proposed { .. }) => 3,
        _ => Class::of(decision) as u8,
    }
}

/// The name of the server that acts, or "The ensemble" if the record has no server.
fn actor(record: &Record) -> String {
    record.server.map_or_else(|| t!("name-ensemble"), |id: ServerId| i18n::name(id))
}

/// A line of a log, and where it is.
pub fn quotation(quote: &zabscope_trace::Quote) -> yew::Html {
    yew::html! {
        <figure class="quote">
            <figcaption>{t!("live-quote", file = &*quote.file, line = quote.line.to_string())}</figcaption>
            <pre>{&*quote.text}</pre>
        </figure>
    }
}
