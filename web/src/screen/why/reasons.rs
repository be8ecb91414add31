//! The Why tab: the step's decisions and their operands.

use std::cell::LazyCell;

use yew::prelude::*;
use zabscope_node::{Decision, ServiceDecision, Zxid};
use zabscope_sim::Waiting;
use zabscope_trace::observed::QuorumRule;
use zabscope_trace::timeline::{Step, Write};
use zabscope_trace::{Cause, Class, Evidence};

use super::{comparison, sync, write};
use crate::explain;
use crate::glossary::link_terms;
use crate::screen::options::{Msg, Panel};
use crate::screen::props::Style;
use crate::screen::view::View;

/// A step may settle the fate of many writes at once.
const MOST_FATES: usize = 2;

pub fn tab(view: &View, step: &Step) -> Html {
    let record = &step.record;
    let link = |panel, text: String| html!(<button class="link" onclick={view.on(Msg::Show(Some(panel)))}>{text}</button>);
    let inferred = record.evidence != Evidence::Node && !record.decisions.is_empty();
    let paragraphs = explain::paragraphs(record, view.circumstances(record));
    let fates = view.scene.writes().filter_map(|write| fate(view, write)).take(MOST_FATES);
    html! {<>
        {record.quote.as_deref().map(explain::quotation)}
        if inferred {
            <p class="inferred">{t!("why-inferred")}if view.scene.quorums == QuorumRule::Unknown { {" "}{t!("why-inferred-voters")} }</p>
        }
        {for fates}
        if view.props.style != Style::Plain { {figure(view, step)} }
        if record.cause == Cause::Mark { {held_requests(view)} }
        {for paragraphs.into_iter().map(|text| html!(<p>{link_terms(text)}</p>))}
        if step.origin.is_some_and(|origin| origin.inferred) {
            <p class="inferred">{t!("why-paired-by-content")}</p>
        }
        <p class="links">
            if record.class() != Class::Transaction { {link(Panel::Counters, t!("counters-title"))} }
            if record.quote.is_none() && !explain::log_lines(record).is_empty() { {link(Panel::LogLine, t!("log-line-title"))} }
        </p>
    </>}
}

/// Says so if this step decides what becomes of a write that its own leader never committed.
fn fate(view: &View, write: &Write) -> Option<Html> {
    let discarded = write.discarded.iter().find(|(_, at)| *at == view.now);
    let succession = write.succession.filter(|succession| succession.at == view.now);
    discarded.map(drop).or(succession.map(drop))?;
    let entry = view.inside().and_then(|inside| inside.entry(write.leader, write.zxid));
    let what = entry.as_ref().map_or(explain::op_name(write.op).to_owned(), explain::entry_name);
    let (zxid, old, have, need) =
        (write.zxid, write.leader, write.acks.len(), view.scene.quorum()?);
    let (class, text) = match (discarded, succession) {
        (Some((server, _)), _) => {
            ("lost", rich!("fate-discarded", server, what, zxid, old, have, need))
        }
        (_, Some(it)) if it.kept => {
            ("kept", rich!("fate-kept", what, zxid, old, leader = it.leader))
        }
        (_, it) => {
            ("lost", rich!("fate-left-out", what, zxid, old, have, need, leader = it?.leader))
        }
    };
    Some(html!(<p class={classes!("fate", class)}>{text}</p>))
}

/// The requests that clients cannot send yet, and why.
fn held_requests(view: &View) -> Html {
    let held = view.inside().into_iter().flat_map(|inside| inside.clients()).filter_map(|client| {
        let (waiting, op, _) = client.waiting.filter(|(waiting, ..)| *waiting != Waiting::ForAnswer)?;
        let server = client.server?;
        let id = match view.scene.cards.get(&server).is_some_and(|card| card.is_serving()) {
            true if waiting == Waiting::ForSession => "held-for-session",
            true => "held-for-connection",
            false => "held-not-serving",
        };
        Some(html!(<p>{link_terms(rich!(id, client = client.name, request = op.to_string(), server))}</p>))
    });
    held.take(MOST_FATES).collect()
}

/// The operands of the step's decisions, laid out.
pub fn figure(view: &View, step: &Step) -> Option<Html> {
    let record = &step.record;
    let me = record.server?;
    let planned = || view.scene.cards.get(&me)?.sync.as_ref()?.plan.as_ref();
    let first_write =
        LazyCell::new(|| view.scene.write(record.decisions.iter().find_map(written)?));
    let of_decision = |decision: &Decision| match *decision {
        Decision::VoteCompared { theirs, mine, comparison, .. } => {
            Some(comparison::votes(me, Some((theirs, mine)), comparison))
        }
        Decision::WaitRestarted { comparison, .. } | Decision::WaitBroken { comparison, .. } => {
            Some(comparison::votes(me, None, comparison))
        }
        Decision::StaleRound { theirs, mine, .. } => {
            Some(comparison::round_gate(Some((theirs, mine)), false))
        }
        Decision::ReportWeighed { report, tally, leader_confirms, .. } => {
            Some(comparison::report(report.vote.leader, tally, leader_confirms))
        }
        Decision::EpochWeighed { offered, accepted, outcome } => {
            Some(comparison::promise(offered, accepted, outcome))
        }
        Decision::SyncChosen { learner, ref plan, outstanding } => {
            Some(sync::questions(view, me, learner, plan, outstanding))
        }
        Decision::SyncBegun { .. } | Decision::Truncated { .. } => {
            planned().map(|(leader, plan)| sync::questions(view, *leader, me, plan, 0))
        }
        // The headline names the first write of a batch, so the figure must be of that one.
        _ if written(decision).is_some() => {
            let first = (*first_write)?;
            view.scene.cards.get(&me)?.is_serving().then(|| write::journey(view, first))
        }
        _ => None,
    };
    // A vote that breaks the wait is then compared in full, so the last figure says most.
    let compares = matches!(&record.cause, Cause::Received(e) if e.message.port() == zabscope_node::Port::Election);
    match compares {
        true => record.decisions.iter().rev().find_map(of_decision),
        false => record.decisions.iter().find_map(of_decision),
    }
}

fn written(decision: &Decision) -> Option<Zxid> {
    match *decision {
        Decision::App(ServiceDecision::Proposed { zxid, .. })
        | Decision::Logged { zxid }
        | Decision::Acked { zxid }
        | Decision::AckCounted { zxid, .. }
        | Decision::Applied { zxid } => Some(zxid),
        _ => None,
    }
}
