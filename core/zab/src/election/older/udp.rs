//! What the older elections must do by hand because they do not use TCP: acknowledge each vote,
//! send it again until then, and under `electionAlg=2` check who has sent it.
//!
//! ```text
//!  sender                                  receiver
//!   |-- a challenge, please ----------------->|     only under electionAlg=2
//!   |<----------------------------- "4711" ---|
//!   |-- my vote, and 4711 ------------------->|
//!   |<------------ ack, and whom I follow ----|
//! ```
//!
//! The challenge shows only that the sender can receive at the address that it sends from. There is
//! no key or password. Apache draws the number at random; a node has no randomness, and counts.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::context::Cx;
use crate::time::millis;
use crate::{Algorithm, App, Datagram, Decision, Notification, ServerId, State, Time, Vote};

/// The wait for a challenge, and for an acknowledgement, in each of three attempts.
const CHALLENGE_WAITS_MS: [u64; 3] = [100, 200, 400];
const ACK_WAITS_MS: [u64; 3] = [100, 1_000, 10_000];
/// Apache's threads and queue hold about this many votes for each voter.
const MOST_PER_PEER: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Udp {
    peers: BTreeMap<ServerId, Peer>,
}

#[derive(Clone, Debug, Default)]
struct Peer {
    last_tag: i64,
    unacked: VecDeque<Sending>,
    last_challenge: i64,
    /// The newest challenges that we have given it, each with its tag.
    challenges: VecDeque<(i64, i64)>,
}

#[derive(Clone, Debug)]
struct Sending {
    tag: i64,
    notification: Notification,
    /// `None` until the receiver has given us one.
    challenge: Option<i64>,
    attempt: usize,
    until: Time,
}

impl Sending {
    fn transmit(&mut self, to: ServerId, cx: &mut Cx<impl App>) {
        let Self { tag, notification, .. } = *self;
        let (datagram, waits) = match self.challenge {
            Some(challenge) => (Datagram::Vote { tag, notification, challenge }, ACK_WAITS_MS),
            None => (Datagram::AskChallenge { tag }, CHALLENGE_WAITS_MS),
        };
        cx.send_datagram(to, datagram);
        self.until = cx.now + Duration::from_millis(waits[self.attempt]);
    }
}

fn keep_newest<T>(list: &mut VecDeque<T>, item: T) {
    list.push_back(item);
    list.drain(..list.len().saturating_sub(MOST_PER_PEER));
}

/// Without authentication, the field is sent as 0.
fn first_challenge(cx: &Cx<impl App>) -> Option<i64> {
    (cx.config().election_alg == Algorithm::Pushing).then_some(0)
}

impl Udp {
    /// An older vote that is still unacknowledged goes on being sent too, and may arrive last.
    pub fn send(&mut self, to: ServerId, notification: Notification, cx: &mut Cx<impl App>) {
        let peer = self.peers.entry(to).or_default();
        peer.last_tag += 1;
        let (tag, challenge) = (peer.last_tag, first_challenge(cx));
        let mut sending = Sending { tag, notification, challenge, attempt: 0, until: cx.now };
        sending.transmit(to, cx);
        keep_newest(&mut peer.unacked, sending);
    }

    /// Answers with our `stance`. Returns what the election should hear of.
    pub fn receive(
        &mut self,
        from: ServerId,
        datagram: Datagram,
        stance: Notification,
        cx: &mut Cx<impl App>,
    ) -> Option<Notification> {
        let peer = self.peers.entry(from).or_default();
        let given = |peer: &Peer, tag| peer.challenges.iter().find(|it| it.0 == tag).map(|it| it.1);
        match datagram {
            Datagram::AskChallenge { tag } => {
                let challenge = given(peer, tag).unwrap_or_else(|| {
                    peer.last_challenge += 1;
                    keep_newest(&mut peer.challenges, (tag, peer.last_challenge));
                    peer.last_challenge
                });
                cx.send_datagram(from, Datagram::Challenge { tag, challenge });
            }
            Datagram::Challenge { tag, challenge } => {
                let awaits_it = |it: &&mut Sending| it.tag == tag && it.challenge.is_none();
                let sending = peer.unacked.iter_mut().find(awaits_it)?;
                sending.challenge = Some(challenge);
                sending.transmit(from, cx);
            }
            Datagram::Vote { tag, notification, challenge } => {
                if first_challenge(cx).or(given(peer, tag)) == Some(challenge) {
                    cx.send_datagram(from, Datagram::Ack { tag, stance });
                    return Some(notification);
                }
                cx.explain(Decision::ChallengeFailed { from });
            }
            Datagram::Ack { tag, stance } => {
                peer.unacked.retain(|sending| sending.tag != tag);
                return (stance.state != State::Looking).then_some(stance);
            }
            Datagram::Poll { .. } | Datagram::Answer { .. } => {}
        }
        None
    }

    /// A server that has decided only says whom it follows.
    pub fn answer(
        &mut self,
        from: ServerId,
        datagram: Datagram,
        state: State,
        cx: &mut Cx<impl App>,
    ) {
        let Vote { leader, zxid, .. } = cx.local.decided;
        if let Datagram::Poll { tag } = datagram {
            let vote = Vote::without_epoch(leader, cx.local.history.last());
            return cx.send_datagram(from, Datagram::Answer { tag, vote });
        }
        let vote = Vote::without_epoch(leader, zxid);
        self.receive(from, datagram, Notification { state, round: cx.local.round, vote }, cx);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.peers.values().flat_map(|peer| &peer.unacked).map(|sending| sending.until).min()
    }

    /// Sends each overdue vote again. After three attempts, only a vote of an election that still
    /// goes on begins anew.
    pub fn repeat(&mut self, is_looking: bool, cx: &mut Cx<impl App>) {
        for (&to, peer) in &mut self.peers {
            peer.unacked.retain_mut(|sending| {
                if sending.until > cx.now {
                    return true;
                }
                sending.attempt = (sending.attempt + 1) % ACK_WAITS_MS.len();
                if sending.attempt == 0 {
                    if !is_looking || sending.notification.round != cx.local.round {
                        return false;
                    }
                    sending.challenge = first_challenge(cx);
                }
                sending.transmit(to, cx);
                cx.explain(Decision::VoteRepeated {
                    to,
                    next_wait_ms: millis(sending.until - cx.now),
                });
                true
            });
        }
    }
}
