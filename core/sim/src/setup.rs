//! What an operator can get wrong about one machine: its `myid`, its member list, its name and
//! the room on its disk.

use zabscope_node::model::member::{Address, Member};
use zabscope_node::model::roster::Listing;
use zabscope_node::{Members, Membership, ServerId, Zxid};
use zabscope_trace::Fault;

/// The name and password behind every server's `superDigest`.
pub const SUPER_USER: &str = "super:simulated";

pub fn host(id: ServerId) -> String {
    format!("zk{id}")
}

/// Server N runs on the host `zkN`, with Apache's usual ports.
pub fn listing(members: &Members) -> Listing {
    let member = |id| Member {
        host: host(id),
        quorum_port: 2888,
        election_port: 3888,
        observer: !members.is_voter(id),
        client: Some(Address { host: Address::WILDCARD.into(), port: 2181 }),
        others: Vec::new(),
    };
    let servers = members.all().map(|id| (id, member(id))).collect();
    Listing { servers, groups: (1..).zip(members.groups.clone()).collect(), version: Zxid::ZERO }
}

/// What a server reads from a file with these members.
pub fn file(members: &Members, version: Zxid) -> Membership {
    Listing { version, ..listing(members) }.roster().into()
}

#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// What the `myid` file holds, where that is not the machine's own number.
    myid: Option<Option<ServerId>>,
    /// The voters in its `zoo.cfg`. Empty if those are the scenario's.
    voters: Vec<ServerId>,
    pub is_unresolved: bool,
    pub is_disk_full: bool,
}

impl Setup {
    /// `fault` must be for this machine, or for all.
    pub fn apply(&mut self, fault: &Fault) {
        match fault {
            Fault::Myid { id, .. } => self.myid = Some(*id),
            Fault::Members { voters, .. } => self.voters.clone_from(voters),
            Fault::Unresolved(_) | Fault::Resolved(_) => self.is_unresolved = !fault.is_repair(),
            Fault::FillDisk(_) | Fault::FreeDisk(_) => self.is_disk_full = !fault.is_repair(),
            Fault::Heal => (self.is_unresolved, self.is_disk_full) = (false, false),
            _ => {}
        }
    }

    pub fn myid(&self, machine: ServerId) -> Option<ServerId> {
        self.myid.unwrap_or(Some(machine))
    }

    /// Its own member list, given the scenario's.
    pub fn members(&self, mut members: Members) -> Members {
        if !self.voters.is_empty() {
            members.voters = self.voters.iter().copied().collect();
            members.groups.clear();
            members.observers.retain(|id| !self.voters.contains(id));
        }
        members
    }
}
