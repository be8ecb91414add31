//! A message's bytes, made by the real encoders, with Apache's name for each field.

use std::ops::Range;

use super::jute::{DecodeError, Reader};
use super::{datagram, election, quorum};
use crate::model::{op, roster};
use crate::{Datagram, Message, Packet, ServerId, Zxid};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anatomy {
    pub bytes: Vec<u8>,
    /// In order. Together they cover all the bytes.
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub range: Range<usize>,
    /// Read back from the bytes. Empty for a field that is not taken apart.
    pub value: String,
}

/// A server's own address belongs to its driver, so here it is empty.
pub fn of(message: &Message) -> Anatomy {
    let mut bytes = Vec::new();
    match message.clone() {
        Message::Handshake(id) => {
            election::encode(election::Frame::Handshake { id, address: "" }, &mut bytes);
        }
        Message::Notification(notification, lists) => {
            let config = &lists.as_ref().map(roster::text_of_both).unwrap_or_default();
            election::encode(election::Frame::Notification { notification, config }, &mut bytes);
        }
        Message::Packet(packet) => {
            if let Some(mut snapshot) = quorum::encode(packet, &mut bytes) {
                while !snapshot.fill(&mut bytes, 1 << 16) {}
            }
        }
    }
    take_apart(bytes, |fields| fields.message(message))
}

pub fn of_datagram(from: ServerId, sent: Datagram) -> Anatomy {
    take_apart(datagram::encode(from, sent), |fields| fields.datagram(sent))
}

fn take_apart(bytes: Vec<u8>, read: impl FnOnce(&mut Fields) -> Read) -> Anatomy {
    let mut fields = Fields { reader: Reader::new(&bytes), read: 0, found: Vec::new() };
    read(&mut fields).expect("the encoders write whole messages");
    Anatomy { fields: fields.found, bytes }
}

struct Fields<'a> {
    reader: Reader<'a>,
    read: usize,
    found: Vec<Field>,
}

type Read<T = ()> = Result<T, DecodeError>;

impl<'a> Fields<'a> {
    fn field<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Reader<'a>) -> Read<T>,
        show: impl FnOnce(&T) -> String,
    ) -> Read<T> {
        let (start, left) = (self.read, self.reader.rest().len());
        let value = read(&mut self.reader)?;
        self.read += left - self.reader.rest().len();
        if start < self.read {
            self.found.push(Field { name, range: start..self.read, value: show(&value) });
        }
        Ok(value)
    }

    fn int(&mut self, name: &'static str) -> Read<i32> {
        self.field(name, Reader::i32, i32::to_string)
    }

    fn long(&mut self, name: &'static str) -> Read<i64> {
        self.field(name, Reader::i64, i64::to_string)
    }

    fn session(&mut self, name: &'static str) -> Read<i64> {
        self.field(name, Reader::i64, |id| format!("{id:#x}"))
    }

    fn zxid(&mut self) -> Read<i64> {
        self.field("zxid", Reader::i64, |zxid| Zxid(*zxid).to_string())
    }

    fn opcode(&mut self) -> Read<i32> {
        let show = |code: &i32| format!("{code} {}", op::name(*code).unwrap_or_default());
        self.field("opcode", Reader::i32, show)
    }

    fn text(&mut self, name: &'static str) -> Read {
        let show = |text: &Option<&[u8]>| {
            format!("\"{}\"", String::from_utf8_lossy(text.unwrap_or_default()))
        };
        self.field(name, Reader::buffer, show).map(drop)
    }

    /// All the bytes up to this offset, as one field.
    fn up_to(&mut self, name: &'static str, end: usize) -> Read {
        let len = end - self.read;
        self.field(name, |reader| reader.take(len), |_| String::new()).map(drop)
    }

    fn end(&self) -> usize {
        self.read + self.reader.rest().len()
    }

    fn datagram(&mut self, datagram: Datagram) -> Read {
        match datagram {
            Datagram::Poll { .. } => _ = self.int("xid")?,
            Datagram::Answer { .. } => {
                self.int("xid")?;
                self.long("sid")?;
                self.long("leader")?;
                self.zxid()?;
            }
            _ => _ = (self.int("type")?, self.long("tag")?, self.int("state")?),
        }
        if let Datagram::Vote { .. } | Datagram::Ack { .. } = datagram {
            self.long("leader")?;
            self.zxid()?;
            self.long("epoch")?;
        }
        if let Datagram::Vote { .. } | Datagram::Challenge { .. } = datagram {
            self.long("challenge")?;
        }
        self.up_to("unused", self.end())
    }

    fn message(&mut self, message: &Message) -> Read {
        match message {
            Message::Handshake(_) => {
                self.long("protocolVersion")?;
                self.long("sid")?;
                self.text("address")
            }
            Message::Notification(notification, lists) => {
                self.int("length")?;
                self.field("state", Reader::i32, |code| format!("{code} {}", notification.state))?;
                self.long("leader")?;
                self.zxid()?;
                self.long("electionEpoch")?;
                self.long("peerEpoch")?;
                self.int("version")?;
                lists.iter().try_for_each(|_| self.text("config"))
            }
            Message::Packet(packet) => self.packet(packet),
        }
    }

    fn packet(&mut self, packet: &Packet) -> Read {
        self.int("type")?;
        self.zxid()?;
        let data_len = self.int("length")?;
        let data_end = self.read + usize::try_from(data_len).unwrap_or(0);
        let rest = self.data(packet)?;
        self.up_to(rest, data_end)?;
        self.int("authinfo")?;
        self.up_to(if matches!(packet, Packet::Snap(..)) { "snapshot" } else { "ids" }, self.end())
    }

    /// Reads the first fields of a packet's data, and returns the name for the others.
    fn data(&mut self, packet: &Packet) -> Read<&'static str> {
        match packet {
            Packet::LearnerInfo(_) => {
                self.long("serverid")?;
                self.int("protocolVersion")?;
                self.long("configVersion")?;
                return Ok("zabscope");
            }
            Packet::LeaderInfo { .. } => {
                self.int("protocolVersion")?;
                return Ok("zabscope");
            }
            Packet::AckEpoch { .. } => _ = self.int("currentEpoch")?,
            Packet::Request(_) => {
                self.session("sessionId")?;
                self.int("cxid")?;
                self.operation()?;
            }
            Packet::Proposal(_) | Packet::Inform(_) => {
                self.session("clientId")?;
                self.int("cxid")?;
                self.zxid()?;
                self.long("time")?;
                self.operation()?;
            }
            Packet::CommitAndActivate { .. } | Packet::InformAndActivate { .. } => {
                self.long("designatedLeader")?;
            }
            Packet::NewLeader(..) => return Ok("config"),
            _ => return Ok("data"),
        }
        Ok("…")
    }

    /// A request and its transaction begin alike.
    fn operation(&mut self) -> Read {
        match self.opcode()? {
            op::CREATE | op::CREATE2 | op::SET_DATA => self.text("path").and(self.text("data")),
            op::DELETE => self.text("path"),
            _ => Ok(()),
        }
    }
}
