//! The UDP packets of the older elections, as ZooKeeper 3.4 sends them. Their length tells them apart.

use bytes::BufMut;

use super::election::STATES;
use super::jute::{DecodeError, Put, Reader};
use crate::{Datagram, Notification, Round, ServerId, State, Vote, Zxid};

const POLL_LEN: usize = 4;
/// The last 8 bytes are unused.
const ANSWER_LEN: usize = 36;
/// Every packet of `AuthFastLeaderElection` is filled up to this with zeros.
const PUSH_LEN: usize = 48;

mod kind {
    pub const ASK_CHALLENGE: i32 = 0;
    pub const CHALLENGE: i32 = 1;
    pub const VOTE: i32 = 2;
    pub const ACK: i32 = 3;
}

pub fn encode(from: ServerId, datagram: Datagram) -> Vec<u8> {
    let of = |n: Notification, last| [n.vote.leader.0, n.vote.zxid.0, n.round.0, last];
    let (kind, tag, state, fields) = match datagram {
        Datagram::Poll { tag } => return (tag as i32).to_be_bytes().into(),
        Datagram::Answer { tag, vote } => {
            let fields = [from.0, vote.leader.0, vote.zxid.0, 0].map(i64::to_be_bytes);
            return [&(tag as i32).to_be_bytes(), fields.as_flattened()].concat();
        }
        Datagram::AskChallenge { tag } => (kind::ASK_CHALLENGE, tag, State::Looking, [0; 4]),
        Datagram::Challenge { tag, challenge } => {
            (kind::CHALLENGE, tag, State::Looking, [challenge, 0, 0, 0])
        }
        Datagram::Vote { tag, notification: n, challenge } => {
            (kind::VOTE, tag, n.state, of(n, challenge))
        }
        Datagram::Ack { tag, stance } => (kind::ACK, tag, stance.state, of(stance, 0)),
    };
    let mut out = Vec::with_capacity(PUSH_LEN);
    out.put_i32(kind);
    out.put_i64(tag);
    out.put_count(STATES.iter().take_while(|each| **each != state).count());
    fields.into_iter().for_each(|field| out.put_i64(field));
    out
}

pub fn decode(bytes: &[u8]) -> Result<Datagram, DecodeError> {
    let r = &mut Reader::new(bytes);
    let vote = |r: &mut Reader| Ok(Vote::without_epoch(ServerId(r.i64()?), Zxid(r.i64()?)));
    match bytes.len() {
        POLL_LEN => return Ok(Datagram::Poll { tag: r.i32()?.into() }),
        ANSWER_LEN => {
            let (tag, _sender) = (r.i32()?.into(), r.i64()?);
            return Ok(Datagram::Answer { tag, vote: vote(r)? });
        }
        PUSH_LEN => {}
        other => return Err(DecodeError::Length(other as i64)),
    }
    let (kind, tag) = (r.i32()?, r.i64()?);
    let state = usize::try_from(r.i32()?).ok().and_then(|number| STATES.get(number));
    let state = *state.ok_or(DecodeError::Invalid("a datagram has an unknown state"))?;
    let notification =
        |r: &mut Reader| Ok(Notification { state, vote: vote(r)?, round: Round(r.i64()?) });
    Ok(match kind {
        kind::ASK_CHALLENGE => Datagram::AskChallenge { tag },
        kind::CHALLENGE => Datagram::Challenge { tag, challenge: r.i64()? },
        kind::VOTE => Datagram::Vote { tag, notification: notification(r)?, challenge: r.i64()? },
        kind::ACK => Datagram::Ack { tag, stance: notification(r)? },
        _ => return Err(DecodeError::Invalid("a datagram has an unknown type")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_comes_back_and_no_other_length_is_read() {
        let (tag, vote) = (-7, Vote::without_epoch(ServerId(3), Zxid(0x1_0000_0009)));
        let n = Notification { state: State::Following, round: Round(4), vote };
        for datagram in [
            Datagram::Poll { tag },
            Datagram::Answer { tag, vote },
            Datagram::AskChallenge { tag },
            Datagram::Challenge { tag, challenge: 11 },
            Datagram::Vote { tag, notification: n, challenge: 11 },
            Datagram::Ack { tag, stance: n },
        ] {
            let bytes = encode(ServerId(2), datagram);
            assert_eq!(decode(&bytes), Ok(datagram));
            assert!(decode(&bytes[1..]).is_err());
        }
    }
}
