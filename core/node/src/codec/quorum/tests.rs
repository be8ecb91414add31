use bytes::{BufMut, Bytes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::codec::jute::{DecodeError, Put};
use crate::model::txn::{Body, Create, Header, Record};
use crate::model::{Acl, Database, Identity, Keys, Lifetime, Request, Secret, Touch};
use crate::{
    Aside, Bulletin, Epoch, LearnerInfo, Packet, ServerId, SessionId, Software, Txn, Zxid,
};

const MAX_PACKET: usize = 4096;
const ZXID: Zxid = Zxid(0x2_0000_0007);
const TOUCH: Touch = Touch { session: SessionId(9), timeout_ms: 4000 };

fn create(n: i32) -> Txn {
    let zxid = Zxid(n.into());
    let body = Body::Create(Create {
        path: format!("/{n}").into(),
        data: Some(&[7; 1000]),
        acl: Acl::open(),
        lifetime: Lifetime::Persistent,
        parent_cversion: n,
        with_stat: false,
    });
    Record {
        header: Header { session: SessionId(9), cxid: n, zxid, time_ms: 1 },
        body,
        digest: None,
    }
    .encode()
}

fn info(is_zabscope: bool) -> Packet {
    let (id, accepted_epoch) = (ServerId(3), Epoch(1));
    Packet::LearnerInfo(LearnerInfo {
        id,
        accepted_epoch,
        software: if is_zabscope { Software::Zabscope } else { Software::Apache },
        is_vouched: is_zabscope,
        ..Default::default()
    })
}

fn from_learner() -> Vec<Packet> {
    let auth = [Identity::new("ip", "127.0.0.1")].into();
    let body = Bytes::from_static(b"body");
    let request = Request { session: SessionId(9), cxid: 1, op: 5, body, auth };
    vec![
        info(true),
        Packet::AckEpoch { current_epoch: None, last_zxid: Zxid::NONE },
        Packet::AckEpoch { current_epoch: Some(Epoch(1)), last_zxid: ZXID },
        Packet::Ack(ZXID),
        Packet::Request(request.clone()),
        Packet::Request(Request { auth: [].into(), ..request }),
        Packet::PingEcho(ZXID, vec![]),
        Packet::PingEcho(ZXID, vec![TOUCH; 2]),
        Packet::Aside(Aside::Revalidate(TOUCH)),
    ]
}

fn from_leader(nodes: i32) -> Vec<Packet> {
    let mut database = Database::default();
    (1..=nodes).for_each(|n| database.apply(&Record::of(&create(n))));
    let keys = Keys {
        secret: Secret([5; 32]),
        apache: [ServerId(1)].into(),
        generation: 2,
        founded: true,
    };
    let bulletin = Box::new(Bulletin { shared: keys, known: [ServerId(3)].into() });
    vec![
        Packet::LeaderInfo { epoch: Epoch(2), bulletin: None },
        Packet::LeaderInfo { epoch: Epoch(2), bulletin: Some(bulletin.clone()) },
        Packet::Bulletin(bulletin),
        Packet::Diff(ZXID),
        Packet::Trunc(ZXID),
        Packet::Snap(ZXID, Box::new(database)),
        Packet::NewLeader(Epoch(2), None),
        Packet::UpToDate,
        Packet::Proposal(create(1)),
        Packet::Commit(ZXID),
        Packet::Inform(create(2)),
        Packet::Ping(ZXID),
        Packet::Aside(Aside::Revalidated { session: SessionId(9), valid: true }),
        Packet::Sync,
    ]
}

fn bytes_of(packets: Vec<Packet>) -> Vec<u8> {
    let mut out = Vec::new();
    for packet in packets {
        if let Some(mut snap) = encode(packet, &mut out) {
            while !snap.fill(&mut out, 100) {}
        }
    }
    out
}

fn read(mut decoder: Decoder, bytes: &[u8], piece: usize) -> Result<Vec<Packet>, DecodeError> {
    let (mut packets, mut buffer) = (Vec::new(), Vec::new());
    for piece in bytes.chunks(piece) {
        buffer.extend_from_slice(piece);
        let mut input = &buffer[..];
        while let Some(packet) = decoder.decode(&mut input)? {
            packets.push(packet);
        }
        buffer = input.to_vec();
    }
    Ok(packets)
}

fn as_leader(bytes: &[u8], piece: usize) -> Result<Vec<Packet>, DecodeError> {
    read(Decoder::for_accepted(MAX_PACKET), bytes, piece)
}

fn as_learner(bytes: &[u8], piece: usize) -> Result<Vec<Packet>, DecodeError> {
    read(Decoder::for_dialled(MAX_PACKET), bytes, piece)
}

#[test]
fn followerinfo_without_our_mark_has_apaches_bytes() {
    let apaches = b"\0\0\0\x0b\0\0\0\x01\0\0\0\0\0\0\0\x14\
        \0\0\0\0\0\0\0\x03\0\x01\0\0\0\0\0\0\0\0\0\0\xff\xff\xff\xff";
    assert_eq!(bytes_of(vec![info(false)]), apaches);
    let packets = as_leader(apaches, 100).unwrap();
    assert!(
        matches!(packets[..], [Packet::LearnerInfo(info)] if info.software == Software::Apache)
    );
}

#[test]
fn a_packet_out_of_place_fails_by_its_type_alone() {
    for kind in [20, kind::ACK] {
        assert!(as_learner(&kind.to_be_bytes(), 4).is_err(), "{kind}");
    }
    assert!(as_leader(b"GET ", 4).is_err());
    let mut snap_from_a_learner = bytes_of(vec![info(true)]);
    snap_from_a_learner.put_i32(kind::SNAP);
    assert!(as_leader(&snap_from_a_learner, 4).is_err());
}

#[test]
fn a_length_past_the_limit_fails_before_its_bytes_come() {
    let claim = |kind: i32, len: usize| {
        let mut bytes = kind.to_be_bytes().to_vec();
        bytes.put_i64(0);
        bytes.put_count(len);
        bytes
    };
    assert!(as_learner(&claim(kind::PROPOSAL, MAX_PACKET), 4).unwrap().is_empty());
    let too_long = as_learner(&claim(kind::PROPOSAL, MAX_PACKET + 1), 4);
    assert_eq!(too_long.unwrap_err(), DecodeError::Length(MAX_PACKET as i64 + 1));
    let stranger = as_leader(&claim(kind::FOLLOWERINFO, 1025), 4);
    assert_eq!(stranger.unwrap_err(), DecodeError::Length(1025));
}

#[test]
fn a_proposal_must_hold_the_transaction_that_it_names() {
    for txn in [Txn { zxid: ZXID, ..create(1) }, Txn { zxid: ZXID, bytes: "junk".into() }] {
        assert!(as_learner(&bytes_of(vec![Packet::Proposal(txn)]), 100).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default()
    })]

    #[test]
    fn every_packet_round_trips_in_pieces_of_any_size(piece in 1..3000usize, nodes in 0..150) {
        let bytes = bytes_of(from_learner());
        let packets = as_leader(&bytes, piece).unwrap();
        prop_assert_eq!(format!("{packets:?}"), format!("{:?}", from_learner()));
        let bytes = bytes_of(from_leader(nodes));
        prop_assert_eq!(bytes_of(as_learner(&bytes, piece).unwrap()), bytes);
    }

    #[test]
    fn damaged_streams_never_panic(damage: Vec<(prop::sample::Index, u8)>, piece in 1..500usize) {
        for (at, byte) in damage {
            let (mut up, mut down) = (bytes_of(from_learner()), bytes_of(from_leader(1)));
            *at.get_mut(&mut up) = byte;
            *at.get_mut(&mut down) = byte;
            let _ = (as_leader(&up, piece), as_learner(&down, piece));
        }
    }
}
