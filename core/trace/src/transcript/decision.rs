//! Each decision in one line of English, with its server as the unspoken subject.

use std::collections::BTreeSet;

use zabscope_node::decision::{
    Abandoned, Abdication, BallotBox, Dropped, EpochAck, Ignored, List, Promise, Question, SyncPlan,
};
use zabscope_node::{
    Comparison, Decision, Loss, ServerId, ServiceDecision, Share, Span, State, Tally,
};

use super::{notification, vote};

pub fn decision(decision: &Decision) -> String {
    use zabscope_node::decision::variants::*;
    match decision {
        HungUp { peer } => format!("hangs up on S{peer}, the larger id, which must call back"),
        CalledBack { peer } => format!("calls back S{peer}, the smaller id"),
        NoCallBack { peer, calls } => format!(
            "has reached S{peer} {calls} times without being called back: S{peer} must be able to dial this server's election port"
        ),
        DuplicateId { id } => format!("refuses a peer that also claims id {id}"),

        DataLost { loss } => {
            let why = match loss {
                Loss::Damaged => "its files were damaged",
                Loss::Emptied => "it is empty, though its peers remember that it had data",
                Loss::NoDatabase => "it is empty, and db.autocreate is false",
            };
            format!(
                "waits until the other servers have a leader, and will then take its data: {why}"
            )
        }
        LearnerLostData { learner } => {
            format!(
                "does not count S{learner}, which has lost its data, and refills it once the others make a quorum"
            )
        }
        AllVotersPresent { epoch } => {
            format!(
                "leads epoch {epoch} with the best history that is left: too few voters have all their data, so acknowledged writes may be lost"
            )
        }

        ElectionDelayed { wait_ms, failed_attempts: 0 | 1 } => {
            format!("lets the voters go first for {wait_ms} ms")
        }
        ElectionDelayed { wait_ms, failed_attempts } => {
            format!("pauses {wait_ms} ms after {failed_attempts} failed attempts")
        }
        ElectionStarted { round, vote: own } => {
            format!("is LOOKING in round {round}, and votes for {}", vote(*own))
        }
        VoteCompared { theirs, mine, comparison, tally, .. } => {
            let gate = if theirs > mine {
                format!("moves from round {mine} to {theirs}; ")
            } else {
                String::new()
            };
            let verb = if comparison.incoming_wins { "switches to" } else { "keeps" };
            format!(
                "{gate}{verb} S{} ({}); {}",
                comparison.winner().leader,
                ranking(comparison),
                count(*tally)
            )
        }
        StaleRound { from, theirs, mine } => {
            format!("answers S{from}, whose round {theirs} is older than {mine}")
        }
        VoteIgnored { from, why } => format!("ignores S{from}: {}", ignored(*why)),
        QuorumReached { vote, wait_ms, .. } => {
            format!("has a quorum for S{}, and waits {wait_ms} ms for a better vote", vote.leader)
        }
        WaitRestarted { from, comparison } => {
            format!("waits again: the vote from S{from} is no better ({})", ranking(comparison))
        }
        WaitBroken { from, comparison } => {
            format!("stops waiting: the vote from S{from} is better ({})", ranking(comparison))
        }
        WaitSkipped { lost_leader: None, .. } => "need not wait: every voter agrees".to_owned(),
        WaitSkipped { lost_leader: Some(lost), .. } => {
            format!("need not wait: every voter agrees but S{lost}, the lost leader")
        }
        ReportWeighed { report, ballot_box, tally, leader_confirms, .. } => {
            let among = match ballot_box {
                BallotBox::ThisRound => "this round's votes",
                BallotBox::Reports => "reports",
            };
            let confirms = if *leader_confirms { "confirms" } else { "has not confirmed" };
            format!(
                "weighs {among} for S{}: {}, and it {confirms}",
                report.vote.leader,
                count(*tally)
            )
        }
        Elected { round, state: State::Leading, .. } => {
            format!("is LEADING, elected in round {round}")
        }
        Elected { vote, round, state } => {
            format!("is {state} S{}, elected in round {round}", vote.leader)
        }
        SettledReply { to, reply } => {
            format!("tells S{to} that S{} is chosen already", reply.vote.leader)
        }
        NonVoterReply { to, reply } => format!("answers non-voter {to}: {}", notification(*reply)),
        Resent { redial_only, next_wait_ms } => {
            let verb = if *redial_only { "redials" } else { "resends its vote" };
            format!("hears nothing and {verb}; next in {next_wait_ms} ms")
        }

        PollAnswered { from, vote: theirs } => {
            format!("hears that S{from} backs {}", vote(*theirs))
        }
        PollUnanswered { peer, wait_ms } => {
            format!("has no answer from S{peer} after {wait_ms} ms")
        }
        PollCounted { favourite, tally, .. } if tally.is_quorum() => {
            format!("counts a majority for S{}; {}", favourite.leader, count(*tally))
        }
        PollCounted { best, wait_ms, .. } => {
            format!("counts no majority, backs S{}, and polls again in {wait_ms} ms", best.leader)
        }
        AllVotersHeard { vote, .. } => format!("has heard every voter, so S{} stands", vote.leader),
        ReportCounted { from, vote, tally } => {
            format!("hears that S{from} has decided for S{}; {}", vote.leader, count(*tally))
        }
        VoteRepeated { to, next_wait_ms } => {
            format!("has no answer from S{to} and tries again; next in {next_wait_ms} ms")
        }
        ChallengeFailed { from } => format!("drops a vote from S{from} with a wrong challenge"),

        LeaderDialFailed { leader, attempt, of } => {
            format!("cannot reach the quorum port of S{leader} (attempt {attempt} of {of})")
        }
        LearnerHeld { learner } => format!("holds S{learner} until its own vote is decided"),
        LearnerJoined { learner, accepted_epoch, tally } => {
            let tally = tally.map(|tally| format!("; {}", count(tally))).unwrap_or_default();
            format!("admits S{learner}, which has accepted epoch {accepted_epoch}{tally}")
        }
        EpochChosen { epoch, highest_accepted } => {
            format!("chooses epoch {epoch}, as the highest accepted is {highest_accepted}")
        }
        EpochWeighed { offered, accepted, outcome } => match outcome {
            Promise::Made => format!("accepts epoch {offered}, above its {accepted}"),
            Promise::AlreadyMade => format!("had accepted epoch {offered} already"),
            Promise::Refused => format!("refuses epoch {offered}, below its {accepted}"),
        },
        EpochAckWeighed { learner, their_zxid, my_zxid, outcome, tally, .. } => match outcome {
            EpochAck::Counted => format!("counts the promise of S{learner}; {}", count(*tally)),
            EpochAck::NotCounted => format!("does not count S{learner}; {}", count(*tally)),
            EpochAck::Ahead => {
                format!(
                    "drops S{learner}, whose history (to {their_zxid}) beats its own (to {my_zxid})"
                )
            }
        },
        EpochAgreed { epoch, .. } => format!("makes {epoch} its current epoch"),
        App(ServiceDecision::PasswordsDiffer { peer }) => format!(
            "finds that S{peer} is Apache ZooKeeper: sessions cannot move between the two while zabscope.sessionPasswords=secret is set"
        ),

        SyncChosen { learner, plan, outstanding } => {
            let outstanding = if *outstanding > 0 {
                format!(", {outstanding} outstanding")
            } else {
                String::new()
            };
            format!("syncs S{learner} from {}{outstanding}", sync_plan(plan))
        }
        SyncBegun { mode, zxid, had } => format!("begins {mode} {zxid} from {had}"),
        Truncated { to, dropped } => {
            format!("cuts its log back to {to}, dropping {}", spans(dropped))
        }
        TruncImpossible { to } => format!("cannot rebuild {to} from its files, and asks for SNAP"),
        DiffHasGap { got, last } => {
            format!("finds that {got} does not follow {last}, and asks for SNAP")
        }
        NewLeaderReceived { epoch, last_zxid } => {
            format!("saves its history to {last_zxid}, then epoch {epoch}")
        }
        NewLeaderAcked { epoch, last_zxid } => format!("has {last_zxid} and epoch {epoch} on disk"),
        LearnerSynced { learner, tally } => format!("has S{learner} in sync; {}", count(*tally)),
        Established { epoch, last_zxid } => {
            format!("serves epoch {epoch}, with history to {last_zxid}")
        }
        UpToDate { leader, epoch } => format!("serves epoch {epoch} under S{leader}"),

        App(ServiceDecision::Forwarded { leader, .. }) => {
            format!("forwards a request to S{leader}")
        }
        App(ServiceDecision::Proposed { zxid, origin, .. }) => {
            format!("proposes {zxid} for S{origin}")
        }
        Logged { zxid } => format!("logs {zxid}"),
        Acked { zxid } => format!("has {zxid} on disk"),
        AckCounted { from, zxid, tally } => format!("counts S{from} for {zxid}; {}", count(*tally)),
        Committed { zxid } => format!("commits {zxid}"),
        Applied { zxid } => format!("applies {zxid}"),
        SnapshotTaken { zxid } => format!("takes a snapshot at {zxid}"),
        App(ServiceDecision::SessionExpired { session, timeout_ms }) => {
            format!("expires session {:#x}, silent for {timeout_ms} ms", session.0)
        }

        MembersProposed { list: it } => format!("needs a joint quorum with {}", list(it)),
        MembersActivated { list: it, told_by: None } => format!("activates {}", list(it)),
        MembersActivated { list: it, told_by: Some(from) } => {
            format!("learns from S{from} of {}", list(it))
        }
        MembersDropped { list: it } => format!("drops {}, which was never committed", list(it)),
        HandedOver { state: State::Leading, .. } => {
            "is LEADING, named by the last leader".to_owned()
        }
        HandedOver { leader, state } => format!("is {state} S{leader}, named by the last leader"),

        LearnerDropped { learner, why } => format!("drops S{learner}: {}", dropped(*why)),
        Abdicated { why } => format!("abdicates: {}", abdication(*why)),
        LeaderAbandoned { leader, why } => format!("gives up on S{leader}: {}", abandoned(*why)),
    }
}

fn count(tally: Tally) -> String {
    let share = |Share { have, need, unit }| {
        let unit = if unit.is_voters() { String::new() } else { format!(", by {unit}") };
        format!("has {have}, needs {need}{unit}")
    };
    Vec::from_iter(tally.shares().map(share)).join(", and in the next list ")
}

fn list(List { version, members }: &List) -> String {
    let ids =
        |ids: &BTreeSet<ServerId>| Vec::from_iter(ids.iter().map(|id| format!("S{id}"))).join(" ");
    let observers = match members.observers.is_empty() {
        true => String::new(),
        false => format!("; observers {}", ids(&members.observers)),
    };
    let groups = members.groups.iter().map(|group| {
        String::from_iter(group.iter().map(|(id, weight)| format!(" S{id}*{weight}")))
    });
    let groups = String::from_iter(groups.map(|group| format!("; group{group}")));
    format!("member list {version} (voters {}{observers}{groups})", ids(&members.voters))
}

fn ranking(comparison: &Comparison) -> String {
    if comparison.is_weightless {
        return "its rival has weight 0".to_owned();
    }
    comparison.decided_by.map_or_else(|| "the same vote".to_owned(), |by| format!("by {by}"))
}

fn spans(spans: &[Span]) -> String {
    let spans: Vec<_> = spans.iter().map(Span::to_string).collect();
    if spans.is_empty() { "nothing".to_owned() } else { spans.join(", ") }
}

fn sync_plan(plan: &SyncPlan) -> String {
    let then = if plan.proposals.is_empty() {
        String::new()
    } else {
        format!(" and {}", spans(&plan.proposals))
    };
    let answers: Vec<_> = plan.questions.iter().map(answer).collect();
    format!("{} by {} {}{then} ({})", plan.learner_last, plan.mode, plan.zxid, answers.join("; "))
}

fn answer(question: &Question) -> String {
    let (yes, claim) = match *question {
        Question::SameAsMyLast { last, yes } => (yes, format!("the same as {last}")),
        Question::AheadOfMe { max, yes } => (yes, format!("ahead of {max}")),
        Question::SurelyLogged { to, yes } => (yes, format!("sure to have logged {to}")),
        Question::InsideMyWindow { min, max, yes } => (yes, format!("in the window {min}..{max}")),
        Question::OnMyDisk { unusable: None } => (true, "on disk".to_owned()),
        Question::OnMyDisk { unusable: Some(why) } => (false, format!("from disk: {why}")),
        Question::InMyHistory { yes, .. } => (yes, "in its history".to_owned()),
        Question::NextInSameEpoch { next, yes } => (yes, format!("in the epoch of {next}")),
    };
    if yes { claim } else { format!("not {claim}") }
}

fn ignored(why: Ignored) -> String {
    match why {
        Ignored::NamesNonVoter(id) => format!("it votes for {id}, which is no voter"),
        Ignored::NoHistory => "its zxid is -1".to_owned(),
        Ignored::Observing => "it is OBSERVING".to_owned(),
        Ignored::BothSettled => "both have decided".to_owned(),
        Ignored::WeLostData => "this server has lost data".to_owned(),
        Ignored::OlderRound => "its round is older".to_owned(),
        Ignored::WeObserve => "observers do not answer".to_owned(),
    }
}

fn dropped(why: Dropped) -> String {
    match why {
        Dropped::NotLeading => "this server does not lead".to_owned(),
        Dropped::NotAMember => "it is not in the member list".to_owned(),
        Dropped::OtherMembers => "it has another version of the member list".to_owned(),
        Dropped::LinkClosed => "its link closed".to_owned(),
        Dropped::Replaced => "the same id has connected again".to_owned(),
        Dropped::Silent { limit_ms } => format!("silent for {limit_ms} ms"),
        Dropped::ProposalUnacked { zxid, limit_ms } => {
            format!("{zxid} is unacknowledged after {limit_ms} ms")
        }
        Dropped::FellBehind => "too much was proposed while its DIFF was read".to_owned(),
        Dropped::UnexpectedPacket => "it sent an unexpected packet".to_owned(),
    }
}

fn abdication(why: Abdication) -> String {
    match why {
        Abdication::NoQuorumOf { awaited, tally, limit_ms } => {
            format!(
                "no quorum of {awaited} on the quorum port within initLimit ({limit_ms} ms); {}",
                count(tally)
            )
        }
        Abdication::LostQuorum { tally } => format!("it lost its majority; {}", count(tally)),
        Abdication::LaterEpochPromised { learner, accepted, epoch } => {
            format!("S{learner} has accepted epoch {accepted}, and could never join epoch {epoch}")
        }
        Abdication::BetterVoter { learner } => {
            format!(
                "it lacks a quorum of servers with their data, and S{learner} may have a better history"
            )
        }
        Abdication::NotAVoter => "the new member list gives it no vote".to_owned(),
        Abdication::Rollover { last_zxid } => format!(
            "the zxid counter would roll over after {last_zxid}, so a planned election follows"
        ),
    }
}

fn abandoned(why: Abandoned) -> String {
    match why {
        Abandoned::Unreachable => "it is elected, but its quorum port cannot be reached".to_owned(),
        Abandoned::LinkClosed => "the link closed".to_owned(),
        Abandoned::Silent { limit_ms, synced } => {
            format!("silent for {} ({limit_ms} ms)", if synced { "syncLimit" } else { "initLimit" })
        }
        Abandoned::EpochBehind { offered, accepted } => format!(
            "its epoch {offered} is below the accepted {accepted}, so this server may hold data that it lacks"
        ),
        Abandoned::AnotherEnsemble => "it belongs to an ensemble that was started from empty disks, and this \
            server keeps the earlier data. To go back to that data, empty the other servers and start this \
            one first. To give it up, move this server's version-2 aside"
            .to_owned(),
        Abandoned::LeaderRemoved => "the new member list gives it no vote".to_owned(),
        Abandoned::RoleChanged { is_observer } => {
            format!("this server is now {}", if is_observer { "an observer" } else { "a follower" })
        }
        Abandoned::Gap { got, last } => format!("{got} does not follow {last}"),
        Abandoned::UnexpectedPacket => "it sent an unexpected packet".to_owned(),
    }
}
