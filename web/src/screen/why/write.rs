//! One write, from its client through each ACK to its commit.

use std::collections::BTreeSet;

use yew::prelude::*;
use zabscope_node::ServerId;
use zabscope_trace::timeline::Write;

use super::table::question;
use crate::explain::{entry_name, op_name, tally_words};
use crate::i18n::name;
use crate::screen::view::View;

pub fn journey(view: &View, write: &Write) -> Html {
    let slots = |all: &BTreeSet<ServerId>, done: &[ServerId]| {
        let slot = |id: ServerId| match done.contains(&id) {
            true => html!(<span class="slot agrees">{id.to_string()}</span>),
            false => html!(<span class="slot empty" />),
        };
        html!(<span class="slots">{for all.iter().copied().map(slot)}</span>)
    };
    // A server that is joining has the write before it is a member.
    let joining = write.voters.iter().chain(&write.applied).copied();
    let holders = view.scene.members.all().chain(joining).collect();
    let entry = view.inside().and_then(|inside| inside.entry(write.leader, write.zxid));
    let request = entry.as_ref().map_or(op_name(write.op).to_owned(), entry_name);
    let client = entry.and_then(|entry| entry.client).filter(|_| view.data().is_some());
    let mut path =
        vec![client.unwrap_or_else(|| t!("write-client")), name(write.origin), name(write.leader)];
    path.dedup();
    let stage = if write.committed { 3 } else { 1 + usize::from(!write.acks.is_empty()) };
    let done = |done: bool| if done { "✓" } else { "…" }.to_owned();
    let acks = match write.tally {
        Some(tally) if tally.shares().count() == 1 => tally_words(tally),
        // The counts of two lists do not fit here, and the text below gives them.
        tally => done(tally.is_some_and(|it| it.is_quorum())),
    };
    html! {
        <table class="figure journey"><tbody>
            {question(request, path.join(" → ").into(), done(true), false)}
            {question(t!("write-proposed"), write.zxid.to_string().into(), done(true), stage == 1)}
            {question(t!("write-acked"), slots(&write.voters, &write.acks), acks, stage == 2)}
            {question(t!("write-applied"), slots(&holders, &write.applied), done(write.committed), stage == 3)}
        </tbody></table>
    }
}
