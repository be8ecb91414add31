//! The body of a snapshot, on disk and after SNAP: sessions, ACLs, then the nodes.

use std::collections::BTreeMap;

use bytes::{BufMut, Bytes};

use super::jute::{DecodeError, Put, Reader};
use super::records::{put_acl, read_acl};
use crate::model::{Acl, Database, Meta, StoredStat, Tree};
use crate::{SessionId, Zxid};

/// Large enough for efficient writes, and small enough not to delay other work.
const CHUNK_BYTES: usize = 64 << 10;
/// The key of the open ACL, which the table leaves out.
const OPEN_KEY: i64 = -1;
/// Follows the last node. The root's own path is written empty.
const END: &str = "/";

/// Yields the body in chunks. Equal databases give equal bytes.
#[derive(Clone, Debug)]
pub struct Encoder {
    database: Database,
    /// Sorted. An ACL's key is its place here, counted from 1.
    acls: Vec<Acl>,
    next: Cursor,
}

#[derive(Clone, Debug)]
enum Cursor {
    Sessions,
    Acl(usize),
    Node(String),
    Done,
}

impl Encoder {
    pub fn new(database: Database) -> Self {
        let acls = database.tree().acls().filter(|acl| !acl.is_open()).cloned().collect();
        Self { database, acls, next: Cursor::Sessions }
    }

    fn put_next(&self, out: &mut Vec<u8>) -> Option<Cursor> {
        Some(match &self.next {
            Cursor::Sessions => {
                out.put_count(self.database.sessions().len());
                for (session, timeout_ms) in self.database.sessions() {
                    out.put_i64(session.0);
                    out.put_i32(timeout_ms);
                }
                out.put_count(self.acls.len());
                Cursor::Acl(0)
            }
            &Cursor::Acl(index) if index < self.acls.len() => {
                out.put_i64(index as i64 + 1);
                put_acl(out, &self.acls[index]);
                Cursor::Acl(index + 1)
            }
            Cursor::Acl(_) => Cursor::Node("/".into()),
            Cursor::Node(first) => self.put_nodes(first, out),
            Cursor::Done => return None,
        })
    }

    fn put_nodes(&self, first: &str, out: &mut Vec<u8>) -> Cursor {
        for (path, node) in self.database.tree().iter_from(first) {
            if out.len() >= CHUNK_BYTES {
                return Cursor::Node(path.to_owned());
            }
            out.put_str(if path == "/" { "" } else { path });
            out.put_buffer(node.data());
            out.put_i64(self.acls.binary_search(node.acl()).map_or(OPEN_KEY, |at| at as i64 + 1));
            put_stored_stat(out, node.stored_stat());
        }
        out.put_str(END);
        Cursor::Done
    }
}

impl Iterator for Encoder {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        let mut out = Vec::new();
        while out.len() < CHUNK_BYTES
            && let Some(next) = self.put_next(&mut out)
        {
            self.next = next;
        }
        (!out.is_empty()).then(|| out.into())
    }
}

/// Builds a database from a body that arrives in pieces of any size.
#[derive(Debug)]
pub struct Decoder {
    max_len: usize,
    /// The beginning of a record whose end has not arrived.
    partial: Vec<u8>,
    expects: Expects,
    sessions: Vec<(SessionId, i32)>,
    acls: BTreeMap<i64, Acl>,
    tree: Tree,
}

#[derive(Clone, Copy, Debug)]
enum Expects {
    SessionCount,
    Sessions(u32),
    Acls(u32),
    Nodes,
    Nothing,
}

impl Decoder {
    /// `max_len` bounds each path, ACL and node's data.
    pub fn new(max_len: usize) -> Self {
        Self {
            max_len,
            partial: Vec::new(),
            expects: Expects::SessionCount,
            sessions: Vec::new(),
            acls: BTreeMap::from([(OPEN_KEY, Acl::open())]),
            tree: Tree::bare(),
        }
    }

    /// Returns `None` until the body ends. Then returns the database and how many bytes of `piece`
    /// belonged to the body, and resets the decoder.
    pub fn feed(&mut self, piece: &[u8]) -> Result<Option<(Database, usize)>, DecodeError> {
        let mut input = std::mem::take(&mut self.partial);
        input.extend_from_slice(piece);
        let mut rest = &input[..];
        while !matches!(self.expects, Expects::Nothing) {
            let mut reader = Reader::limited(rest, self.max_len);
            match self.read_record(&mut reader) {
                Ok(next) => (self.expects, rest) = (next, reader.rest()),
                Err(DecodeError::Short) => {
                    input.drain(..input.len() - rest.len());
                    self.partial = input;
                    return Ok(None);
                }
                Err(error) => return Err(error),
            }
        }
        let Self { tree, sessions, .. } = std::mem::replace(self, Self::new(self.max_len));
        Ok(Some((Database::restore(tree, sessions), piece.len() - rest.len())))
    }

    /// Changes nothing unless the whole record is there.
    fn read_record(&mut self, reader: &mut Reader) -> Result<Expects, DecodeError> {
        Ok(match self.expects {
            Expects::SessionCount => Expects::Sessions(read_table_len(reader)?),
            Expects::Sessions(0) => Expects::Acls(read_table_len(reader)?),
            Expects::Sessions(left) => {
                self.sessions.push((SessionId(reader.i64()?), reader.i32()?));
                Expects::Sessions(left - 1)
            }
            Expects::Acls(0) => Expects::Nodes,
            Expects::Acls(left) => {
                self.acls.insert(reader.i64()?, read_acl(reader)?);
                Expects::Acls(left - 1)
            }
            Expects::Nodes | Expects::Nothing => return self.read_node(reader),
        })
    }

    fn read_node(&mut self, reader: &mut Reader) -> Result<Expects, DecodeError> {
        let path = match reader.str()? {
            END => return Ok(Expects::Nothing),
            "" => "/",
            path => path,
        };
        let (data, key, stat) = (reader.buffer()?, reader.i64()?, read_stored_stat(reader)?);
        // Apache writes its ACL table first, so a node created during the snapshot may refer to a
        // key that the table lacks. Nobody may access that node until replay repairs it
        // (ZOOKEEPER-4846).
        let acl = self.acls.get(&key).cloned().unwrap_or_else(Acl::closed);
        match self.tree.restore(path, data, Meta::new(path, data, acl, stat)) {
            true => Ok(Expects::Nodes),
            false => Err(DecodeError::Invalid("a node comes twice, or before its parent")),
        }
    }
}

/// Tables are read a row at a time, so their lengths need no limit.
fn read_table_len(reader: &mut Reader) -> Result<u32, DecodeError> {
    let len = reader.i32()?;
    len.try_into().map_err(|_| DecodeError::Length(len.into()))
}

fn read_stored_stat(reader: &mut Reader) -> Result<StoredStat, DecodeError> {
    Ok(StoredStat {
        czxid: Zxid(reader.i64()?),
        mzxid: Zxid(reader.i64()?),
        ctime: reader.i64()?,
        mtime: reader.i64()?,
        version: reader.i32()?,
        cversion: reader.i32()?,
        aversion: reader.i32()?,
        owner: reader.i64()?,
        pzxid: Zxid(reader.i64()?),
    })
}

fn put_stored_stat(out: &mut Vec<u8>, stat: &StoredStat) {
    for field in [stat.czxid.0, stat.mzxid.0, stat.ctime, stat.mtime] {
        out.put_i64(field);
    }
    for field in [stat.version, stat.cversion, stat.aversion] {
        out.put_i32(field);
    }
    out.put_i64(stat.owner);
    out.put_i64(stat.pzxid.0);
}
