//! The election port: one handshake from the dialler, then framed notifications.

use bytes::BufMut;

use super::jute::{DecodeError, Put, Reader};
use crate::{Epoch, Notification, Round, ServerId, State, Vote, Zxid};

/// Opens a handshake, in place of the id that ZooKeeper 3.4 put first.
const PROTOCOL: i64 = -65536;
/// Replaces `PROTOCOL` when the sender may list several addresses.
const PROTOCOL_MULTI_ADDRESS: i64 = -65535;
const MAX_ADDRESS: usize = 2048;
const MAX_FRAME: usize = 512 << 10;
/// The first notification format that carries the member list.
const VERSION: i32 = 2;
/// In the order of their numbers on the wire.
pub(super) const STATES: [State; 4] =
    [State::Looking, State::Following, State::Leading, State::Observing];

/// `address` and `config` are empty if the sender left them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    /// `address` is the dialler's election address, as its own file gives it.
    Handshake { id: ServerId, address: &'a str },
    /// `config` is the sender's member list, a `server.N=` line for each.
    Notification { notification: Notification, config: &'a str },
}

pub fn encode(frame: Frame, out: &mut Vec<u8>) {
    match frame {
        Frame::Handshake { id, address } => {
            out.put_i64(PROTOCOL);
            out.put_i64(id.0);
            out.put_str(address);
        }
        Frame::Notification { notification: Notification { state, round, vote }, config } => {
            // Apache takes a frame of exactly 40 bytes as having no member list.
            out.put_count(if config.is_empty() { 40 } else { 44 + config.len() });
            out.put_count(STATES.iter().take_while(|each| **each != state).count());
            out.put_i64(vote.leader.0);
            out.put_i64(vote.zxid.0);
            out.put_i64(round.0);
            out.put_i64(vote.peer_epoch.0);
            out.put_i32(VERSION);
            if !config.is_empty() {
                out.put_str(config);
            }
        }
    }
}

/// Reads one direction of one connection.
#[derive(Clone, Debug)]
pub struct Decoder {
    awaits_handshake: bool,
}

impl Decoder {
    pub fn for_accepted() -> Self {
        Self { awaits_handshake: true }
    }

    pub fn for_dialled() -> Self {
        Self { awaits_handshake: false }
    }

    /// Takes the next frame off the front of `input`. An incomplete frame is left there.
    pub fn decode<'a>(&mut self, input: &mut &'a [u8]) -> Result<Option<Frame<'a>>, DecodeError> {
        let (mut reader, read): (_, fn(&mut Reader<'a>) -> _) = match self.awaits_handshake {
            true => (Reader::limited(input, MAX_ADDRESS), handshake),
            false => (Reader::limited(input, MAX_FRAME), framed_notification),
        };
        match read(&mut reader) {
            Err(DecodeError::Short) => Ok(None),
            Err(error) => Err(error),
            Ok(frame) => {
                self.awaits_handshake = false;
                *input = reader.rest();
                Ok(Some(frame))
            }
        }
    }
}

fn handshake<'a>(reader: &mut Reader<'a>) -> Result<Frame<'a>, DecodeError> {
    const STRAY: DecodeError = DecodeError::Invalid("it is not an election handshake");
    // Apache reads the start of any text, such as an HTTP request, as a huge id. The first byte is
    // enough to reject it.
    if reader.rest().first().is_some_and(|byte| !matches!(byte, 0x00 | 0xff)) {
        return Err(STRAY);
    }
    match reader.i64()? {
        PROTOCOL | PROTOCOL_MULTI_ADDRESS => {
            Ok(Frame::Handshake { id: ServerId(reader.i64()?), address: reader.str()? })
        }
        id @ 0.. => Ok(Frame::Handshake { id: ServerId(id), address: "" }),
        _ => Err(STRAY),
    }
}

fn framed_notification<'a>(reader: &mut Reader<'a>) -> Result<Frame<'a>, DecodeError> {
    let frame = reader.buffer()?.ok_or(DecodeError::Length(-1))?;
    notification(&mut Reader::new(frame)).map_err(DecodeError::in_whole_record)
}

fn notification<'a>(reader: &mut Reader<'a>) -> Result<Frame<'a>, DecodeError> {
    let state = usize::try_from(reader.i32()?).ok().and_then(|number| STATES.get(number));
    let state = *state.ok_or(DecodeError::Invalid("a notification has an unknown state"))?;
    let (leader, zxid, round) =
        (ServerId(reader.i64()?), Zxid(reader.i64()?), Round(reader.i64()?));
    // The remaining fields were added in later releases, so each is optional.
    let peer_epoch = if reader.rest().is_empty() { zxid.epoch() } else { Epoch(reader.i64()?) };
    let config = match reader.rest().len() > 4 && reader.i32()? >= VERSION {
        true => reader.str()?,
        false => "",
    };
    let notification = Notification { state, round, vote: Vote { leader, zxid, peer_epoch } };
    Ok(Frame::Notification { notification, config })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn frames(bytes: &[u8]) -> Result<Vec<Frame<'_>>, DecodeError> {
        let (mut decoder, mut input) = (Decoder::for_accepted(), bytes);
        std::iter::from_fn(|| decoder.decode(&mut input).transpose()).collect()
    }

    fn after_handshake(bytes: &[u8]) -> Vec<u8> {
        [&3i64.to_be_bytes(), bytes].concat()
    }

    #[test]
    fn a_handshake_has_apaches_bytes() {
        let mut bytes = Vec::new();
        encode(Frame::Handshake { id: ServerId(3), address: "h:1" }, &mut bytes);
        assert_eq!(bytes, b"\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0\0\x03\0\0\0\x03h:1");
    }

    #[test]
    fn the_oldest_notification_takes_its_epoch_from_the_zxid() {
        let mut bytes = Vec::new();
        bytes.put_i32(28);
        bytes.put_i32(2);
        [3, 0x5_0000_0009, 7].into_iter().for_each(|field| bytes.put_i64(field));
        let vote = Vote { leader: ServerId(3), zxid: Zxid(0x5_0000_0009), peer_epoch: Epoch(5) };
        let notification = Notification { state: State::Leading, round: Round(7), vote };
        let expected = Frame::Notification { notification, config: "" };
        assert_eq!(frames(&after_handshake(&bytes)).unwrap()[1], expected);
    }

    #[test]
    fn stray_bytes_and_huge_lengths_fail_without_waiting_for_more() {
        assert!(frames(b"G").is_err());
        let too_long = MAX_FRAME as i32 + 1;
        let refused = Err(DecodeError::Length(too_long.into()));
        assert_eq!(frames(&after_handshake(&too_long.to_be_bytes())), refused);
        assert!(frames(&after_handshake(&[0, 0, 0, 1, 0])).is_err());
        let mut bytes = Vec::new();
        encode(Frame::Handshake { id: ServerId(3), address: &"h".repeat(2049) }, &mut bytes);
        assert_eq!(frames(&bytes[..20]), Err(DecodeError::Length(2049)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn frames_round_trip_and_a_prefix_only_waits(
            [id, leader, zxid, round, epoch] in any::<[i64; 5]>(),
            state in 0..4usize,
            address in ".{0,20}",
            config in ".{0,40}",
            cut: prop::sample::Index,
        ) {
            let vote = Vote { leader: ServerId(leader), zxid: Zxid(zxid), peer_epoch: Epoch(epoch) };
            let notification = Notification { state: STATES[state], round: Round(round), vote };
            let sent = [
                Frame::Handshake { id: ServerId(id), address: &address },
                Frame::Notification { notification, config: &config },
            ];
            let mut bytes = Vec::new();
            sent.iter().for_each(|frame| encode(*frame, &mut bytes));
            prop_assert_eq!(frames(&bytes).unwrap(), sent);
            let early = frames(&bytes[..cut.index(bytes.len())]).unwrap();
            prop_assert!(sent[..1].starts_with(&early));
        }

        #[test]
        fn arbitrary_frames_never_panic(body: Vec<u8>) {
            let mut framed = Vec::new();
            framed.put_buffer(Some(&body));
            let _ = (frames(&body), frames(&after_handshake(&framed)));
        }
    }
}
