//! The rules for each write. The checks come in Apache's order, which decides the error
//! that a request with several faults gets.

use super::ServiceConfig;
use super::pending::Draft;
use crate::codec::client::{CreateOp, Op, create_flags};
use crate::model::op::Code;
use crate::model::txn::{Body, Create, Header, SetData};
use crate::model::{Acl, Identity, Lifetime, Meta, Perms, path};

/// Turns the operations of one request into the body of a transaction.
pub struct Writer<'a> {
    pub draft: Draft<'a>,
    header: Header,
    client: &'a [Identity],
    config: &'a ServiceConfig,
    /// How many more bytes of ACL this transaction may hold.
    acl_budget: usize,
}

impl<'a> Writer<'a> {
    pub fn new(
        draft: Draft<'a>,
        header: Header,
        client: &'a [Identity],
        config: &'a ServiceConfig,
    ) -> Self {
        Self { draft, header, client, config, acl_budget: config.max_frame }
    }

    /// A multi that is refused is still a multi, whose parts say why.
    pub fn write<'b>(&mut self, op: &Op<'b>) -> Result<Body<'b>, Code> {
        match *op {
            Op::Multi(ref parts) => Ok(self.multi(parts)),
            Op::Create(ref create) => self.create(create, create.with_stat),
            Op::Delete { path, version } => self.delete(path, version),
            Op::SetData { path, data, version } => self.set_data(path, data, version),
            Op::SetAcl { path, ref acl, version } => self.set_acl(path, acl, version),
            // That includes a `check` outside a multi, whose transaction no Apache server could
            // read back (ZOOKEEPER-2623).
            _ => Err(Code::UNIMPLEMENTED),
        }
    }

    fn multi<'b>(&mut self, parts: &[Op<'b>]) -> Body<'b> {
        self.draft.tree.prefetch(parts.iter().filter_map(Op::part_path));
        let mut failed = false;
        let bodies = parts.iter().map(|part| {
            let body = match *part {
                _ if failed => Err(Code::RUNTIME_INCONSISTENCY),
                // Apache 3.8 cannot apply a create2 inside a multi. The reply still gets its Stat.
                Op::Create(ref create) => self.create(create, false),
                Op::Check { path, version } => self.check(path, version),
                _ => self.write(part),
            };
            failed |= body.is_err();
            body.unwrap_or_else(Body::Error)
        });
        Body::Multi(bodies.collect())
    }

    fn create<'b>(&mut self, op: &CreateOp<'b>, with_stat: bool) -> Result<Body<'b>, Code> {
        let (lifetime, sequential) = self.mode(op)?;
        let parent = written_parent(op.path)?;
        let acl = self.resolve(&op.acl)?;
        let (client, zxid) = (self.client, self.header.zxid);
        let (number, parent_is_ephemeral) = self.draft.update(parent, |parent| {
            parent.acl.require(Perms::CREATE, client)?;
            let number = parent.stat.cversion;
            parent.mark_child_created(number.wrapping_add(1), zxid);
            parent.children += 1;
            Ok((number, parent.lifetime().session().is_some()))
        })?;
        let path =
            if sequential { format!("{}{number:010}", op.path).into() } else { op.path.into() };
        let parent_cversion = number.wrapping_add(1);
        let create = Create { path, data: op.data, acl, lifetime, parent_cversion, with_stat };
        validate(&create.path)?;
        if self.draft.get(&create.path).is_ok() {
            return Err(Code::NODE_EXISTS);
        }
        if parent_is_ephemeral {
            return Err(Code::NO_CHILDREN_FOR_EPHEMERALS);
        }
        // Quotas are set by creating nodes under this path, and we do not track their usage.
        if path::is_below(&create.path, path::QUOTA) {
            return Err(Code::UNIMPLEMENTED);
        }
        self.draft.insert(&create.path, Meta::created(&create, &self.header));
        Ok(Body::Create(create))
    }

    /// The lifetime that a create asks for, and whether its name is to be numbered.
    fn mode(&self, op: &CreateOp) -> Result<(Lifetime, bool), Code> {
        use create_flags::*;
        let lifetime = match (op.flags, op.ttl_ms.unwrap_or(-1)) {
            (TTL | TTL_SEQUENTIAL, _) if !self.config.extended_types => {
                return Err(Code::UNIMPLEMENTED);
            }
            (TTL | TTL_SEQUENTIAL, ms) => Lifetime::ttl(ms).ok_or(Code::BAD_ARGUMENTS)?,
            (PERSISTENT | SEQUENTIAL, ..0) => Lifetime::Persistent,
            (EPHEMERAL | EPHEMERAL_SEQUENTIAL, ..0) => Lifetime::Ephemeral(self.header.session),
            (CONTAINER, ..0) => Lifetime::Container,
            _ => return Err(Code::BAD_ARGUMENTS),
        };
        Ok((lifetime, matches!(op.flags, SEQUENTIAL | EPHEMERAL_SEQUENTIAL | TTL_SEQUENTIAL)))
    }

    fn delete<'b>(&mut self, path: &'b str, version: i32) -> Result<Body<'b>, Code> {
        if path::BUILT_IN.contains(&path) {
            return Err(Code::BAD_ARGUMENTS);
        }
        self.draft.get(written_parent(path)?)?.acl.require(Perms::DELETE, self.client)?;
        let node = self.draft.get(path)?;
        next_version(node.stat.version, version)?;
        if node.children > 0 {
            return Err(Code::NOT_EMPTY);
        }
        self.unlink(path)?;
        Ok(Body::Delete { path })
    }

    /// Deletes an empty container or expired TTL node, unless a client's write has revived it.
    pub fn reap<'b>(&mut self, path: &'b str) -> Result<Body<'b>, Code> {
        if !self.draft.get(path)?.has_lapsed(self.header.time_ms) {
            return Err(Code::NOT_EMPTY);
        }
        self.unlink(path)?;
        Ok(Body::DeleteContainer { path })
    }

    pub fn unlink(&mut self, path: &str) -> Result<(), Code> {
        let zxid = self.header.zxid;
        self.draft.remove(path)?;
        self.draft.update(written_parent(path)?, |parent| {
            parent.mark_child_deleted(zxid);
            parent.children -= 1;
            Ok(())
        })
    }

    fn set_data<'b>(
        &mut self,
        path: &'b str,
        data: Option<&'b [u8]>,
        version: i32,
    ) -> Result<Body<'b>, Code> {
        validate(path)?;
        let (client, header) = (self.client, self.header);
        self.draft.update(path, |node| {
            node.acl.require(Perms::WRITE, client)?;
            let set = SetData { path, data, version: next_version(node.stat.version, version)? };
            node.mark_data_set(&set, header.zxid, header.time_ms);
            Ok(Body::SetData(set))
        })
    }

    /// Publishes a member list that has passed [its own checks](super::reconfig).
    pub fn reconfig<'b>(&mut self, list: &'b str) -> Result<Body<'b>, Code> {
        let (client, header) = (self.client, self.header);
        self.draft.update(path::CONFIG, |node| {
            node.acl.require(Perms::WRITE, client)?;
            let set = SetData { path: path::CONFIG, data: Some(list.as_bytes()), version: -1 };
            node.mark_data_set(&set, header.zxid, header.time_ms);
            Ok(Body::Reconfig(set))
        })
    }

    fn set_acl<'b>(&mut self, path: &'b str, acl: &Acl, version: i32) -> Result<Body<'b>, Code> {
        validate(path)?;
        let (acl, client) = (self.resolve(acl)?, self.client);
        self.draft.update(path, |node| {
            node.acl.require(Perms::ADMIN, client)?;
            let version = next_version(node.stat.aversion, version)?;
            (node.acl, node.stat.aversion) = (acl.clone(), version);
            Ok(Body::SetAcl { path, acl, version })
        })
    }

    fn check<'b>(&self, path: &'b str, version: i32) -> Result<Body<'b>, Code> {
        validate(path)?;
        let node = self.draft.get(path)?;
        node.acl.require(Perms::READ, self.client)?;
        Ok(Body::Check { path, version: next_version(node.stat.version, version)? })
    }

    fn resolve(&mut self, acl: &Acl) -> Result<Acl, Code> {
        if !self.config.knows_x509 && acl.entries().iter().any(|it| it.who.scheme == "x509") {
            return Err(Code::INVALID_ACL);
        }
        let acl = acl.resolve(self.client, self.acl_budget)?;
        self.acl_budget =
            self.acl_budget.checked_sub(acl.encoded_len()).ok_or(Code::INVALID_ACL)?;
        Ok(acl)
    }
}

/// The parent of a path that is not yet known to be valid.
fn written_parent(path: &str) -> Result<&str, Code> {
    if !path.contains('/') || path.contains('\0') {
        return Err(Code::BAD_ARGUMENTS);
    }
    Ok(path::parent(path).unwrap_or(path::ROOT))
}

fn validate(path: &str) -> Result<(), Code> {
    if path::is_valid(path) { Ok(()) } else { Err(Code::BAD_ARGUMENTS) }
}

fn next_version(current: i32, expected: i32) -> Result<i32, Code> {
    if expected == -1 || expected == current {
        Ok(current.wrapping_add(1))
    } else {
        Err(Code::BAD_VERSION)
    }
}
