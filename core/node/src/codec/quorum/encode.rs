//! Packets into bytes.

use bytes::BufMut;

use super::{MARK, PROTOCOL_VERSION, SIGNATURE, flag, kind};
use crate::codec::jute::{Put, put_sized};
use crate::codec::records::{put_identity, put_ids, put_keys};
use crate::codec::snapshot;
use crate::model::{Identity, Touch, roster};
use crate::{Aside, Bulletin, Packet, Software, Zxid};

/// Appends a packet. A SNAP is only begun: the caller must let the returned encoder
/// finish before any later packet.
#[must_use]
pub fn encode(packet: Packet, out: &mut Vec<u8>) -> Option<SnapEncoder> {
    match packet {
        Packet::LearnerInfo(info) => {
            let kind = if info.observer { kind::OBSERVERINFO } else { kind::FOLLOWERINFO };
            with_data(kind, Zxid::new(info.accepted_epoch, 0), None, out, |data| {
                data.put_i64(info.id.0);
                data.put_i32(PROTOCOL_VERSION);
                data.put_i64(info.members_version.0);
                if info.software == Software::Zabscope {
                    data.put_slice(MARK);
                    data.put_u8(
                        (flag::LOST_DATA * u8::from(info.has_lost_data))
                            | (flag::VOUCHED * u8::from(info.is_vouched))
                            | info.app_flags,
                    );
                }
            });
        }
        Packet::LeaderInfo { epoch, bulletin } => {
            with_data(kind::LEADERINFO, Zxid::new(epoch, 0), None, out, |data| {
                data.put_i32(PROTOCOL_VERSION);
                if let Some(bulletin) = bulletin {
                    data.put_slice(MARK);
                    put_bulletin(&bulletin, data);
                }
            });
        }
        Packet::AckEpoch { current_epoch, last_zxid } => {
            with_data(kind::ACKEPOCH, last_zxid, None, out, |data| {
                data.put_i32(current_epoch.map_or(-1, |epoch| epoch.0 as i32));
            });
        }
        Packet::Diff(zxid) => bare(kind::DIFF, zxid, out),
        Packet::Trunc(zxid) => bare(kind::TRUNC, zxid, out),
        Packet::Snap(zxid, database) => {
            bare(kind::SNAP, zxid, out);
            return Some(SnapEncoder(snapshot::Encoder::new(*database)));
        }
        Packet::NewLeader(epoch, None) => bare(kind::NEWLEADER, Zxid::new(epoch, 0), out),
        Packet::NewLeader(epoch, Some(roster)) => {
            with_data(kind::NEWLEADER, Zxid::new(epoch, 0), None, out, |data| {
                data.put_slice(roster::text(&roster).as_bytes());
            });
        }
        Packet::UpToDate => bare(kind::UPTODATE, Zxid::NONE, out),
        Packet::Request(request) => {
            with_data(kind::REQUEST, Zxid::NONE, Some(&request.auth), out, |data| {
                data.put_i64(request.session.0);
                data.put_i32(request.cxid);
                data.put_i32(request.op);
                data.put_slice(&request.body);
            });
        }
        Packet::Proposal(txn) => {
            with_data(kind::PROPOSAL, txn.zxid, None, out, |data| data.put_slice(&txn.bytes));
        }
        Packet::Inform(txn) => {
            with_data(kind::INFORM, txn.zxid, None, out, |data| data.put_slice(&txn.bytes));
        }
        Packet::Ack(zxid) => bare(kind::ACK, zxid, out),
        Packet::Commit(zxid) => bare(kind::COMMIT, zxid, out),
        Packet::CommitAndActivate { zxid, leader } => {
            with_data(kind::COMMITANDACTIVATE, zxid, None, out, |data| data.put_i64(leader.0));
        }
        Packet::InformAndActivate { txn, leader } => {
            with_data(kind::INFORMANDACTIVATE, txn.zxid, None, out, |data| {
                data.put_i64(leader.0);
                data.put_slice(&txn.bytes);
            });
        }
        Packet::Ping(zxid) => bare(kind::PING, zxid, out),
        Packet::PingEcho(zxid, touches) => with_data(kind::PING, zxid, None, out, |data| {
            touches.into_iter().for_each(|touch| put_touch(touch, data));
        }),
        Packet::Aside(Aside::Revalidate(touch)) => {
            with_data(kind::REVALIDATE, Zxid::NONE, None, out, |data| put_touch(touch, data));
        }
        Packet::Aside(Aside::Revalidated { session, valid }) => {
            with_data(kind::REVALIDATE, Zxid::NONE, None, out, |data| {
                data.put_i64(session.0);
                data.put_bool(valid);
            });
        }
        Packet::Sync => bare(kind::SYNC, Zxid::ZERO, out),
        Packet::Bulletin(bulletin) => {
            with_data(kind::BULLETIN, Zxid::NONE, None, out, |data| put_bulletin(&bulletin, data));
        }
    }
    None
}

/// The snapshot that follows a SNAP packet, a piece at a time.
pub struct SnapEncoder(snapshot::Encoder);

impl SnapEncoder {
    /// Appends about `budget` bytes. Returns whether the snapshot is complete.
    pub fn fill(&mut self, out: &mut Vec<u8>, budget: usize) -> bool {
        let enough = out.len() + budget;
        while out.len() < enough {
            let Some(chunk) = self.0.next() else {
                out.put_str(SIGNATURE);
                return true;
            };
            out.put_slice(&chunk);
        }
        false
    }
}

fn bare(kind: i32, zxid: Zxid, out: &mut Vec<u8>) {
    out.put_i32(kind);
    out.put_i64(zxid.0);
    out.put_buffer(None);
    put_identities(None, out);
}

fn with_data(
    kind: i32,
    zxid: Zxid,
    identities: Option<&[Identity]>,
    out: &mut Vec<u8>,
    data: impl FnOnce(&mut Vec<u8>),
) {
    out.put_i32(kind);
    out.put_i64(zxid.0);
    put_sized(out, data);
    put_identities(identities, out);
}

fn put_identities(identities: Option<&[Identity]>, out: &mut Vec<u8>) {
    let Some(identities) = identities else { return out.put_i32(-1) };
    out.put_list(identities, put_identity);
}

fn put_bulletin(bulletin: &Bulletin, out: &mut Vec<u8>) {
    put_keys(out, &bulletin.shared);
    put_ids(out, &bulletin.known);
}

fn put_touch(touch: Touch, out: &mut Vec<u8>) {
    out.put_i64(touch.session.0);
    out.put_i32(touch.timeout_ms);
}
