//! A headline and a few sentences for each decision.

use zabscope_node::decision::{
    Abandoned, Abdication, Dropped, EpochAck, Ignored, List, Promise, Question, SyncPlan,
};
use zabscope_node::{
    Comparison, Criterion, Decision, Round, ServerId, ServiceDecision, Share, Span, State,
    SyncMode, Tally, Vote, Zxid,
};

use super::{Circumstances, Saying, list, op_name, share_words};
use crate::i18n::{Ms, name};

pub(super) fn say(me: ServerId, decision: &Decision, of_server: Circumstances) -> Saying {
    let saying = say_of_voters(me, decision, of_server);
    // The usual text would call these numbers voters.
    match tally_in_text(decision) {
        Some(tally @ Tally { have, need, unit, next: Some(next) }) => {
            let (old, new) = (share_words(Share { have, need, unit }), share_words(next));
            Saying { text: rich!("why-joint", me, old, new, enough = tally.is_quorum()), ..saying }
        }
        Some(tally @ Tally { have, need, unit, .. }) if !unit.is_voters() => {
            let waits = matches!(decision, Decision::QuorumReached { .. });
            let text = rich!(
                "why-weighed",
                me,
                have,
                need,
                unit = unit.to_string(),
                enough = tally.is_quorum(),
                waits
            );
            Saying { text, ..saying }
        }
        _ => saying,
    }
}

fn tally_in_text(decision: &Decision) -> Option<Tally> {
    use zabscope_node::decision::variants::*;
    match *decision {
        ReportWeighed { tally, .. } if tally.is_quorum() => None,
        EpochAckWeighed { outcome: EpochAck::Ahead, .. } => None,
        LearnerJoined { tally, .. } => tally,
        QuorumReached { tally, .. }
        | ReportWeighed { tally, .. }
        | EpochAckWeighed { tally, .. }
        | LearnerSynced { tally, .. }
        | AckCounted { tally, .. }
        | Abdicated {
            why: Abdication::NoQuorumOf { tally, .. } | Abdication::LostQuorum { tally },
        } => Some(tally),
        _ => None,
    }
}

fn say_of_voters(me: ServerId, decision: &Decision, of_server: Circumstances) -> Saying {
    let Circumstances { is_observer, acks_early } = of_server;
    use zabscope_node::decision::variants::*;
    match *decision {
        HungUp { peer } => say!("why-hung-up", me, peer),
        CalledBack { peer } => say!("why-called-back", me, peer),
        NoCallBack { peer, calls } => say!("why-no-call-back", me, peer, calls),
        DuplicateId { id } => say!("why-duplicate-id", me, id),

        DataLost { loss } => say!("why-data-lost", me, loss = loss.to_string()),
        LearnerLostData { learner } => say!("why-learner-lost-data", me, learner),
        AllVotersPresent { epoch } => say!("why-all-voters-present", me, epoch),

        ElectionDelayed { wait_ms, failed_attempts } => {
            say!("why-election-delayed", me, wait = Ms(wait_ms), failed_attempts)
        }
        ElectionStarted { vote: Vote::BLANK, .. } if !is_observer => say!("why-outsider-looks", me),
        ElectionStarted { round, vote } if !vote.has_epoch() => {
            say!("why-older-started", me, round, zxid = vote.zxid)
        }
        ElectionStarted { vote: Vote::BLANK, round } => say!("why-observer-looks", me, round),
        ElectionStarted { vote: Vote { zxid: Zxid::NONE, .. }, .. } => say!("why-abstains", me),
        ElectionStarted { round, vote } => {
            say!("why-election-started", me, round, epoch = vote.peer_epoch, zxid = vote.zxid)
        }
        VoteCompared { from, repeat: true, .. } => say!("why-vote-repeated", me, from),
        VoteCompared { from, theirs, mine, comparison, .. } => {
            vote_compared(me, from, (theirs > mine).then_some(theirs), comparison, is_observer)
        }
        StaleRound { from, theirs, mine } => say!("why-stale-round", me, from, theirs, mine),
        VoteIgnored { from, why } => match why {
            Ignored::NamesNonVoter(named) => say!("why-ignored-non-voter", me, from, named),
            Ignored::NoHistory => say!("why-ignored-no-history", me, from),
            Ignored::Observing => say!("why-ignored-observing", me, from),
            Ignored::BothSettled => say!("why-ignored-both-settled", me, from),
            Ignored::WeLostData => say!("why-ignored-we-lost-data", me, from),
            Ignored::OlderRound => say!("why-ignored-older-round", me, from),
            Ignored::WeObserve => say!("why-ignored-we-observe", me, from),
        },
        QuorumReached { vote, tally: Tally { have, need, .. }, wait_ms } => {
            say!("why-quorum-reached", me, leader = vote.leader, have, need, wait = Ms(wait_ms))
        }
        WaitRestarted { from, comparison } => {
            say!("why-wait-restarted", me, from, same = comparison.decided_by.is_none())
        }
        WaitBroken { from, .. } => say!("why-wait-broken", me, from),
        WaitSkipped { vote, lost_leader: None } => {
            say!("why-wait-skipped", me, leader = vote.leader)
        }
        WaitSkipped { vote, lost_leader: Some(lost) } => {
            say!("why-wait-skipped-lost", me, leader = vote.leader, lost)
        }
        ReportWeighed { from, report, tally, leader_confirms, .. } => {
            let id = match (tally.is_quorum(), leader_confirms) {
                (true, true) => "why-report-convinces",
                (true, false) => "why-report-unconfirmed",
                (false, _) => "why-report-short",
            };
            say!(id, me, from, leader = report.vote.leader, have = tally.have, need = tally.need)
        }
        Elected { state: State::Leading, round, .. } => say!("why-elected-leader", me, round),
        Elected { state: State::Observing, vote, .. } => {
            say!("why-elected-observer", me, leader = vote.leader)
        }
        Elected { vote, .. } => say!("why-elected-follower", me, leader = vote.leader),
        SettledReply { to, reply } => {
            say!("why-settled-reply", me, to, leader = reply.vote.leader, state = reply.state)
        }
        NonVoterReply { to, .. } => say!("why-non-voter-reply", me, to),
        Resent { redial_only, next_wait_ms } => {
            say!("why-resent", me, redial_only, wait = Ms(next_wait_ms))
        }

        PollAnswered { from, vote } => {
            say!("why-poll-answered", me, from, leader = vote.leader, zxid = vote.zxid)
        }
        PollUnanswered { peer, wait_ms } => {
            say!("why-poll-unanswered", me, peer, wait = Ms(wait_ms))
        }
        PollCounted { favourite, tally, .. } if tally.is_quorum() => {
            say!("why-poll-won", me, leader = favourite.leader, have = tally.have)
        }
        PollCounted { tally: Tally { have, need, .. }, best, wait_ms, .. } => {
            say!("why-poll-counted", me, have, need, leader = best.leader, wait = Ms(wait_ms))
        }
        AllVotersHeard { vote, tally } => {
            say!("why-all-voters-heard", me, leader = vote.leader, have = tally.have)
        }
        ReportCounted { from, vote, tally: tally @ Tally { have, need, .. } } => {
            say!(
                "why-report-counted",
                me,
                from,
                leader = vote.leader,
                have,
                need,
                enough = tally.is_quorum()
            )
        }
        VoteRepeated { to, next_wait_ms } => {
            say!("why-vote-sent-again", me, to, wait = Ms(next_wait_ms))
        }
        ChallengeFailed { from } => say!("why-challenge-failed", me, from),

        LeaderDialFailed { leader, attempt, of } => {
            say!("why-dial-failed", me, leader, attempt, of)
        }
        LearnerHeld { learner } => say!("why-learner-held", me, learner),
        LearnerJoined {
            learner,
            accepted_epoch: accepted,
            tally: Some(Tally { have, need, .. }),
        } => {
            say!("why-learner-joined", me, learner, accepted, have, need)
        }
        LearnerJoined { learner, .. } => say!("why-learner-joined-late", me, learner),
        EpochChosen { epoch, highest_accepted: highest } => {
            say!("why-epoch-chosen", me, epoch, highest)
        }
        EpochWeighed { offered, accepted, outcome } => {
            let id = match outcome {
                Promise::Made => "why-promise-made",
                Promise::AlreadyMade => "why-promise-repeated",
                Promise::Refused => "why-promise-refused",
            };
            say!(id, me, offered, accepted)
        }
        EpochAckWeighed {
            learner,
            my_epoch,
            my_zxid,
            outcome,
            tally: Tally { have, need, .. },
            ..
        } => {
            let id = match outcome {
                EpochAck::Counted => "why-epoch-ack-counted",
                EpochAck::NotCounted => "why-epoch-ack-uncounted",
                EpochAck::Ahead => "why-epoch-ack-ahead",
            };
            say!(id, me, learner, my_epoch, my_zxid, have, need)
        }
        EpochAgreed { epoch, .. } => say!("why-epoch-agreed", me, epoch),
        App(ServiceDecision::PasswordsDiffer { peer }) => say!("why-passwords-differ", me, peer),

        SyncChosen { learner, ref plan, .. } => sync_chosen(me, learner, plan),
        SyncBegun { mode, zxid, had } => {
            let id = match mode {
                SyncMode::Diff if zxid == had => "why-diff-empty-begun",
                SyncMode::Diff => "why-diff-begun",
                SyncMode::Trunc => "why-trunc-begun",
                SyncMode::Snap => "why-snap-begun",
            };
            say!(id, me, zxid, had)
        }
        Truncated { to, ref dropped } if dropped.is_empty() => {
            say!("why-truncated-nothing", me, to)
        }
        Truncated { to, ref dropped } => {
            say!("why-truncated", me, to, dropped = list(dropped.iter().map(Span::to_string)))
        }
        TruncImpossible { to } => say!("why-trunc-impossible", me, to),
        DiffHasGap { got, last } => say!("why-diff-has-gap", me, got, last),
        NewLeaderReceived { epoch, .. } if is_observer => {
            say!("why-new-leader-observed", me, epoch)
        }
        NewLeaderReceived { epoch, last_zxid } => {
            say!("why-new-leader-received", me, epoch, last_zxid)
        }
        NewLeaderAcked { epoch, last_zxid } => say!("why-new-leader-acked", me, epoch, last_zxid),
        LearnerSynced { learner, tally: Tally { have, need, .. } } => {
            say!("why-learner-synced", me, learner, have, need)
        }
        Established { epoch, .. } => {
            say!("why-established", me, epoch, first = Zxid::new(epoch, 1))
        }
        UpToDate { leader, epoch } => say!("why-up-to-date", me, leader, epoch),

        App(ServiceDecision::Forwarded { leader, op, .. }) => {
            say!("why-forwarded", me, leader, op = op_name(op))
        }
        App(ServiceDecision::Proposed { zxid, origin, op, .. }) => {
            say!("why-proposed", me, zxid, origin, op = op_name(op))
        }
        Logged { zxid } => say!("why-logged", me, zxid),
        Acked { zxid } if acks_early => say!("why-early-acked", me, zxid),
        AckCounted { from, zxid, tally: Tally { have, need, .. } } if acks_early => {
            say!("why-early-ack-counted", me, from, zxid, have, need)
        }
        Committed { zxid } if acks_early => say!("why-early-committed", me, zxid),
        Acked { zxid } => say!("why-acked", me, zxid),
        AckCounted { from, zxid, tally: Tally { have, need, .. } } => {
            say!("why-ack-counted", me, from, zxid, have, need, own = from == me)
        }
        Committed { zxid } => say!("why-committed", me, zxid),
        Applied { zxid } => say!("why-applied", me, zxid),
        SnapshotTaken { zxid } => say!("why-snapshot-taken", me, zxid),
        App(ServiceDecision::SessionExpired { session, timeout_ms }) => {
            let timeout = Ms(timeout_ms.unsigned_abs().into());
            say!("why-session-expired", me, session = format!("{:#x}", session.0), timeout)
        }

        MembersProposed { ref list } => say!("why-members-proposed", me, voters = voters(list)),
        MembersActivated { ref list, told_by } => {
            let standing = match list.members.contains(me) {
                true if list.members.is_voter(me) => "voter",
                true => "observer",
                false => "outside",
            };
            let (id, from) =
                told_by.map_or(("why-members-activated", me), |from| ("why-members-learnt", from));
            let standing = t!("why-standing", me, standing);
            say!(id, me, from, voters = voters(list), standing)
        }
        MembersDropped { ref list } => say!("why-members-dropped", me, voters = voters(list)),
        HandedOver { leader, .. } => say!("why-handed-over", me, leader, own = leader == me),

        LearnerDropped { learner, why } => learner_dropped(me, learner, why),
        Abdicated { why } => abdicated(me, why),
        LeaderAbandoned { leader, why } => leader_abandoned(me, leader, why),
    }
}

fn voters(of: &List) -> String {
    list(of.members.voters.iter().copied().map(name))
}

fn vote_compared(
    me: ServerId,
    from: ServerId,
    newer_round: Option<Round>,
    comparison: Comparison,
    is_observer: bool,
) -> Saying {
    let Comparison { incoming, held, decided_by, incoming_wins, is_weightless } = comparison;
    let (winner, loser) = if incoming_wins { (incoming, held) } else { (held, incoming) };
    let (leader, other) = (winner.leader, loser.leader);
    let reason = match decided_by {
        _ if is_weightless => t!("why-rank-weightless", other),
        None if newer_round.is_none() && !is_observer => {
            return say!("why-vote-agrees", me, from, leader);
        }
        None => t!("why-rank-same"),
        _ if loser == Vote::BLANK => t!("why-rank-blank"),
        Some(Criterion::PeerEpoch) => t!("why-rank-epoch", leader, other),
        Some(Criterion::Zxid) if !held.has_epoch() => t!("why-rank-zxid-alone", leader),
        Some(Criterion::Zxid) => t!("why-rank-zxid", leader, other),
        Some(Criterion::ServerId) if winner.zxid == Zxid::ZERO => t!("why-rank-id-empty"),
        Some(Criterion::ServerId) => t!("why-rank-id"),
    };
    match newer_round {
        _ if is_observer => say!("why-vote-observed", me, leader, reason),
        Some(round) if !held.has_epoch() => {
            say!("why-older-newer-round", me, round, leader, reason)
        }
        Some(round) => say!("why-vote-newer-round", me, round, leader, reason),
        None if !incoming_wins && !held.has_epoch() => {
            say!("why-older-kept", me, from, leader, reason)
        }
        None if incoming_wins => {
            say!("why-vote-switches", me, leader, other, reason, own = other == me)
        }
        None => say!("why-vote-kept", me, from, leader, reason),
    }
}

fn sync_chosen(me: ServerId, learner: ServerId, plan: &SyncPlan) -> Saying {
    let count = Span::total(&plan.proposals);
    let id = match (plan.mode, plan.questions.last()) {
        (SyncMode::Diff, _) if count == 0 => "why-sync-diff-empty",
        (SyncMode::Diff, _) => "why-sync-diff",
        (SyncMode::Trunc, _) if count == 0 => "why-sync-trunc",
        (SyncMode::Trunc, _) => "why-sync-trunc-diff",
        (SyncMode::Snap, Some(Question::NextInSameEpoch { .. })) => "why-sync-snap-other-epoch",
        (SyncMode::Snap, Some(Question::SurelyLogged { .. })) => "why-sync-snap-unsure",
        (SyncMode::Snap, _) if plan.learner_last == Zxid::ZERO => "why-sync-snap-empty",
        (SyncMode::Snap, _) => "why-sync-snap",
    };
    say!(id, me, learner, had = plan.learner_last, zxid = plan.zxid, count)
}

fn learner_dropped(me: ServerId, learner: ServerId, why: Dropped) -> Saying {
    match why {
        Dropped::NotLeading => say!("why-dropped-not-leading", me, learner),
        Dropped::NotAMember => say!("why-dropped-not-a-member", me, learner),
        Dropped::OtherMembers => say!("why-dropped-other-members", me, learner),
        Dropped::LinkClosed => say!("why-dropped-link-closed", me, learner),
        Dropped::Replaced => say!("why-dropped-replaced", me, learner),
        Dropped::Silent { limit_ms } => {
            say!("why-dropped-silent", me, learner, limit = Ms(limit_ms))
        }
        Dropped::ProposalUnacked { zxid, limit_ms } => {
            say!("why-dropped-unacked", me, learner, zxid, limit = Ms(limit_ms))
        }
        Dropped::FellBehind => say!("why-dropped-fell-behind", me, learner),
        Dropped::UnexpectedPacket => say!("why-dropped-unexpected", me, learner),
    }
}

fn abdicated(me: ServerId, why: Abdication) -> Saying {
    match why {
        Abdication::NoQuorumOf { awaited, tally: Tally { have, need, .. }, limit_ms } => {
            say!("why-abdicated-init-limit", me, awaited, have, need, limit = Ms(limit_ms))
        }
        Abdication::LostQuorum { tally: Tally { have, need, .. } } => {
            say!("why-abdicated-lost-quorum", me, have, need)
        }
        Abdication::LaterEpochPromised { learner, accepted, epoch } => {
            say!("why-abdicated-outbid", me, learner, accepted, epoch)
        }
        Abdication::BetterVoter { learner } => say!("why-abdicated-better-voter", me, learner),
        Abdication::NotAVoter => say!("why-abdicated-not-a-voter", me),
        Abdication::Rollover { last_zxid } => say!("why-abdicated-rollover", me, last_zxid),
    }
}

fn leader_abandoned(me: ServerId, leader: ServerId, why: Abandoned) -> Saying {
    match why {
        Abandoned::Unreachable => say!("why-abandoned-unreachable", me, leader),
        Abandoned::LinkClosed => say!("why-abandoned-link-closed", me, leader),
        Abandoned::Silent { limit_ms, synced } => {
            let setting = if synced { "syncLimit" } else { "initLimit" };
            say!("why-abandoned-silent", me, leader, setting, limit = Ms(limit_ms))
        }
        Abandoned::AnotherEnsemble => say!("why-abandoned-another-ensemble", me, leader),
        Abandoned::EpochBehind { offered, accepted } => {
            say!("why-abandoned-epoch-behind", me, leader, offered, accepted)
        }
        Abandoned::LeaderRemoved => say!("why-abandoned-leader-removed", me, leader),
        Abandoned::RoleChanged { is_observer } => {
            say!("why-abandoned-role-changed", me, leader, is_observer)
        }
        Abandoned::Gap { got, last } => say!("why-abandoned-gap", me, leader, got, last),
        Abandoned::UnexpectedPacket => say!("why-abandoned-unexpected", me, leader),
    }
}
