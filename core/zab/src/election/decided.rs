//! Notifications that are answered or ignored, and never counted.

use super::links::Links;
use crate::context::Cx;
use crate::decision::Ignored;
use crate::{App, Decision, Membership, Notification, Reasons, ServerId, State};

/// A server that has decided hears `theirs` from a voter. Returns whether to answer with `reply`,
/// which names its leader.
///
/// The votes are not compared, so a server with a better vote never unseats a working leader.
pub fn should_answer<D>(
    reply: Notification,
    from: ServerId,
    theirs: Notification,
    why: &mut Reasons<D>,
) -> bool {
    if theirs.state != State::Looking {
        why.explain(Decision::VoteIgnored { from, why: Ignored::BothSettled });
        false
    } else if reply.state == State::Observing {
        why.explain(Decision::VoteIgnored { from, why: Ignored::WeObserve });
        false
    } else {
        why.explain(Decision::SettledReply { to: from, reply });
        true
    }
}

/// Whether to answer a server without a vote. Two such servers would answer each other's answers
/// without end, so they do so only to pass on a newer list. A tool that only asks sends no lists.
pub fn needs_answer(theirs: Notification, lists: Option<Membership>, cx: &Cx<impl App>) -> bool {
    let ours = &cx.config().membership;
    lists.is_none_or(|lists| {
        let can_help = ours.has_voter(cx.id()) || lists.active.version < ours.active.version;
        theirs.state == State::Looking && can_help
    })
}

/// An observer, or a tool that only asks, is answered in any state.
pub fn answer_non_voter(
    to: ServerId,
    reply: Notification,
    links: &mut Links,
    cx: &mut Cx<impl App>,
) {
    cx.explain(Decision::NonVoterReply { to, reply });
    links.send(to, reply, cx);
}
