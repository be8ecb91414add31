//! Elections recorded from Apache ZooKeeper 3.8.0. The file's `about` describes them.

use std::collections::BTreeMap;

use serde::Deserialize;
use zabscope_node::*;

use crate::rig::{Rig, disk, members};

#[derive(Deserialize)]
struct File {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    server: Server,
    opening_vote: Said,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Server {
    id: i64,
    voters: Vec<i64>,
    observers: Vec<i64>,
    last_zxid: Zxid,
    current_epoch: i64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    #[serde(default)]
    send: Vec<Sent>,
    event: Option<String>,
    announces: Said,
    last_broadcast: Option<Said>,
    reply: Option<Reply>,
}

#[derive(Deserialize)]
struct Sent {
    from: i64,
    #[serde(flatten)]
    said: Said,
}

#[derive(Clone, Copy, Deserialize)]
struct Said {
    state: State,
    round: Round,
    #[serde(flatten)]
    vote: Vote,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Reply {
    Whole(Said),
    StateOnly { state: State },
}

impl From<Said> for Notification {
    fn from(Said { state, round, vote }: Said) -> Self {
        Self { state, round, vote }
    }
}

/// What the server tells a voter in round 0, asked on a copy so that nothing is disturbed.
fn announcement(rig: &Rig, link: LinkId, own: Vote) -> Notification {
    let status = rig.node.status();
    let seen = Notification {
        state: status.state.unwrap(),
        round: status.round.unwrap(),
        vote: status.vote.unwrap(),
    };
    if !rig.node.config().is_observer() {
        let (mut node, mut out) = (rig.node.clone(), Outbox::default());
        let question = Notification { state: State::Looking, round: Round(0), vote: own };
        node.handle(
            Now::default(),
            Input::Message(link, Message::Notification(question, None)),
            &mut out,
        );
        assert!(
            matches!(out.outputs[..], [Output::Send(_, Message::Notification(told, _))] if told == seen)
        );
    }
    seen
}

fn run(case: &Case, early_finalize: bool) {
    let (name, server) = (&case.name, &case.server);
    let config = Config::sample(ServerId(server.id), members(&server.voters, &server.observers));
    let history = History::starting_at(server.last_zxid, 500);
    let mut rig =
        Rig::start(Config { early_finalize, ..config }, disk(history, server.current_epoch));
    let peers = server.voters.iter().chain(&server.observers).filter(|peer| **peer != server.id);
    let links: BTreeMap<_, _> = peers.map(|&peer| (peer, rig.link(peer))).collect();
    let voter_links: Vec<_> =
        server.voters.iter().filter_map(|voter| links.get(voter).copied()).collect();
    for &link in &voter_links {
        assert_eq!(rig.notifications(link), [case.opening_vote.into()], "{name}");
    }

    for (number, step) in case.steps.iter().enumerate() {
        for sent in &step.send {
            rig.notify(links[&sent.from], sent.said.into());
            rig.wait(50);
        }
        if step.event.is_some() {
            let link = rig.answer(rig.node.status().vote.unwrap().leader.0, Port::Quorum);
            rig.input(Input::Closed(link));
        }
        rig.wait(250);

        let at = format!("{name}, step {number}");
        assert_eq!(
            announcement(&rig, voter_links[0], case.opening_vote.vote),
            step.announces.into(),
            "{at}"
        );
        if let Some(expected) = step.last_broadcast {
            for &link in &voter_links {
                let last = rig.notifications(link).into_iter().rfind(|n| n.state == State::Looking);
                assert_eq!(last, Some(expected.into()), "{at}");
            }
        }
        if let Some(expected) = &step.reply {
            let reply = rig.notifications(links[&step.send[0].from]).pop().unwrap();
            match *expected {
                Reply::Whole(said) => assert_eq!(reply, said.into(), "{at}"),
                Reply::StateOnly { state } => assert_eq!(reply.state, state, "{at}"),
            }
        }
    }
}

#[test]
fn every_recorded_election_goes_as_in_apache() {
    let file: File = serde_json::from_str(include_str!("../cases/election.json")).unwrap();
    assert_eq!(file.cases.len(), 41);
    for case in &file.cases {
        run(case, false);
        run(case, true);
    }
}
