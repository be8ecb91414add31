//! What ZooKeeper puts into the parts of ZAB's messages that ZAB does not read.

use zabscope_zab::{App, Members, Roster, ServerId, Txn};

use crate::codec::txn::is_reconfig;
use crate::decision::ServiceDecision;
use crate::model::txn::{Body, Record};
use crate::model::{Database, Keys, Request, SessionId, Touch, path, roster};

pub type Message = zabscope_zab::Message<ZooKeeper>;
pub type Packet = zabscope_zab::Packet<ZooKeeper>;
pub type Bulletin = zabscope_zab::Bulletin<ZooKeeper>;
pub type DiskOp = zabscope_zab::DiskOp<ZooKeeper>;
pub type Replayed = zabscope_zab::Replayed<ZooKeeper>;
pub type Recovered = zabscope_zab::Recovered<ZooKeeper>;

#[derive(Clone, Copy, Debug)]
pub struct ZooKeeper;

impl ZooKeeper {
    /// The flag of a member with `zabscope.sessionPasswords=apache`.
    pub const APACHE_PASSWORDS: u8 = 4;
}

/// REVALIDATE and its answer: may this session resume at another server?
#[derive(Clone, Copy, Debug)]
pub enum Aside {
    Revalidate(Touch),
    Revalidated { session: SessionId, valid: bool },
}

impl App for ZooKeeper {
    type State = Database;
    type Request = Request;
    type Aside = Aside;
    /// The sessions that a learner has heard from since the last PING.
    type Echo = Vec<Touch>;
    type Shared = Keys;
    type Decision = ServiceDecision;

    fn size(database: &Database) -> u64 {
        database.tree().size()
    }

    fn roster_in_txn(txn: &Txn) -> Option<Roster> {
        let Body::Reconfig(set) = is_reconfig(txn).then(|| Record::of(txn))?.body else {
            return None;
        };
        roster::parse(set.data?).filter(|roster| roster.version == txn.zxid)
    }

    fn roster_in_state(database: &Database) -> Option<Roster> {
        // A client with the right ACL can write anything here, but not with the version as its zxid.
        let node = database.tree().get(path::CONFIG)?;
        let is_its_own = |it: &Roster| it.version == node.stat().mzxid && node.stat().version == -1;
        roster::parse(node.data()?).filter(is_its_own)
    }

    fn found_ensemble(keys: &mut Keys) {
        keys.founded = true;
    }

    fn are_different_ensembles(a: &Keys, b: &Keys) -> bool {
        a.founded && b.founded && a.secret != b.secret
    }

    /// Updates the list of members that accept Apache's session passwords.
    fn note_member(keys: &mut Keys, members: &Members, member: ServerId, flags: Option<u8>) {
        keys.founded &= flags.is_some();
        let accepts_apache = flags.is_none_or(|flags| flags & Self::APACHE_PASSWORDS != 0);
        let others =
            keys.apache.iter().copied().filter(|id| *id != member && members.contains(*id));
        *keys = keys.with_apache(others.chain(accepts_apache.then_some(member)).collect());
    }
}
