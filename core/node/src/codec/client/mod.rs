//! The client protocol, in both directions. Frames here have no length prefix.

mod connect;
mod reply;
mod request;

pub use connect::{ConnectRequest, ConnectResponse, Password};
pub use reply::{EventKind, Reply, ReplyHeader, WatchEvent};
pub use request::{CreateOp, Op, ReconfigOp, WatchLists, create_flags};

/// The xid of a watch event, which answers no request.
pub const EVENT_XID: i32 = -1;
pub const PING_XID: i32 = -2;
pub const AUTH_XID: i32 = -4;
pub const SET_WATCHES_XID: i32 = -8;

use bytes::BufMut;

use super::jute::{DecodeError, Put, Reader};

/// Precedes each part of a multi, in requests and replies alike.
fn put_part_header(out: &mut Vec<u8>, op: i32, code: i32) {
    out.put_i32(op);
    out.put_bool(false);
    out.put_i32(code);
}

fn put_end_of_parts(out: &mut Vec<u8>) {
    out.put_i32(-1);
    out.put_bool(true);
    out.put_i32(-1);
}

fn read_parts<'a, T>(
    reader: &mut Reader<'a>,
    mut part: impl FnMut(i32, &mut Reader<'a>) -> Result<T, DecodeError>,
) -> Result<Vec<T>, DecodeError> {
    let mut parts = Vec::new();
    loop {
        let (op, done, _code) = (reader.i32()?, reader.bool()?, reader.i32()?);
        if done {
            return Ok(parts);
        }
        parts.push(part(op, reader)?);
    }
}

fn put_paths(out: &mut Vec<u8>, paths: &[&str]) {
    out.put_list(paths, |out, path| out.put_str(path));
}
