//! What a server keeps through every role, and the few actions that all roles take.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::decision::Abdication;
use crate::disk::Disk;
use crate::{
    App, Config, Datagram, Decision, DiskOp, DiskSeq, Epoch, Event, History, LinkId, Loss, Message,
    Outbox, Output, Packet, Port, Quorums, Recovered, Roster, Round, Rules, ServerId, Switch, Term,
    Time, Trust, Txn, Vote,
};

/// The server stops leading or following.
pub enum RoleEnded {
    /// It goes back to the election.
    ToElect,
    /// A [change of members](crate::reconfig) has named the next leader.
    HandedTo(ServerId),
}

pub type Outcome = Result<(), RoleEnded>;

/// The state that outlives a role.
#[derive(Clone, Debug)]
pub struct Local<A: App> {
    pub config: Config,
    pub rules: Rules,
    pub quorums: Quorums,
    /// Another server's next member list, which we have only heard of in a vote.
    pub hearsay: Option<Arc<Roster>>,
    pub history: History,
    /// Holds `acceptedEpoch` and `currentEpoch`.
    pub disk: Disk,
    /// The round of our latest election.
    pub round: Round,
    /// The vote that our latest election ended on. Before that, our vote for ourselves.
    pub decided: Vote,
    pub shared: A::Shared,
    pub trust: Trust,
    /// The voters that are known to have had data.
    pub known: BTreeSet<ServerId>,
    /// The voters that have sent us a notification since we started, and ourselves.
    pub heard: BTreeSet<ServerId>,
    dials: u64,
}

impl<A: App> Local<A> {
    pub fn new(config: Config, rules: Rules, disk: Recovered<A>) -> Self {
        let history = disk.replayed.history;
        let mut local = Self {
            quorums: Quorums::default(),
            hearsay: None,
            disk: Disk::new(disk.accepted_epoch, disk.current_epoch),
            round: Round(0),
            decided: Vote {
                leader: config.id,
                zxid: history.last(),
                peer_epoch: disk.current_epoch,
            },
            shared: disk.shared,
            trust: match disk.trust {
                Trust::Lost(Loss::Damaged) if rules.is_on(Switch::CountDamaged) => Trust::Vouched,
                trust => trust,
            },
            known: if rules.is_on(Switch::CountEmptied) { BTreeSet::new() } else { disk.known },
            heard: BTreeSet::from([config.id]),
            dials: 0,
            config,
            rules,
            history,
        };
        local.update_quorums();
        local
    }
}

/// The context in which a role handles one input: the time, the server, and its outbox.
pub struct Cx<'a, A: App> {
    pub now: Time,
    pub local: &'a mut Local<A>,
    /// The application's state at `history.applied()`, as the input began.
    pub state: &'a A::State,
    pub out: &'a mut Outbox<A>,
}

impl<A: App> Cx<'_, A> {
    pub fn id(&self) -> ServerId {
        self.local.config.id
    }

    pub fn config(&self) -> &Config {
        &self.local.config
    }

    /// Whether the simulator has broken this rule on purpose. In the daemon it is always false.
    pub fn is_on(&self, switch: Switch) -> bool {
        self.local.rules.is_on(switch)
    }

    /// Lists a decision for whoever is watching. This never affects the protocol.
    #[track_caller]
    pub fn explain(&mut self, decision: Decision<A::Decision>) {
        self.out.reasons.explain(decision);
    }

    #[track_caller]
    pub fn explain_txn(&mut self, decision: impl FnOnce() -> Decision<A::Decision>) {
        self.out.reasons.explain_txn(decision);
    }

    /// The leader gives up its role.
    #[track_caller]
    pub fn abdicate<T>(&mut self, why: Abdication) -> Result<T, RoleEnded> {
        self.explain(Decision::Abdicated { why });
        Err(RoleEnded::ToElect)
    }

    pub fn tell_app(&mut self, event: Event<A>) {
        self.out.events.push_back(event);
    }

    pub fn dial(&mut self, peer: ServerId, port: Port) -> LinkId {
        let link = LinkId::dialled(self.local.dials);
        self.local.dials += 1;
        self.out.outputs.push(Output::Dial { link, peer, port });
        link
    }

    pub fn close(&mut self, link: LinkId) {
        self.out.outputs.push(Output::Close(link));
    }

    pub fn send_message(&mut self, link: LinkId, message: Message<A>) {
        self.out.outputs.push(Output::Send(link, message));
    }

    pub fn send(&mut self, link: LinkId, packet: Packet<A>) {
        self.send_message(link, Message::Packet(packet));
    }

    pub fn send_datagram(&mut self, to: ServerId, datagram: Datagram) {
        self.out.outputs.push(Output::Datagram(to, datagram));
    }

    /// Queues a disk operation. It is not durable until the driver reports its number.
    pub fn write(&mut self, op: DiskOp<A>) -> DiskSeq {
        let seq = self.local.disk.enqueue(&op);
        self.out.outputs.push(Output::Disk(seq, op));
        seq
    }

    /// Adds `txn` to the history. Returns the disk operation that its ACK must wait for.
    pub fn log(&mut self, txn: Txn) -> DiskSeq {
        self.local.history.log(txn.clone());
        let seq = self.write(DiskOp::Append(txn));
        if self.is_on(Switch::AckBeforeFsync) { 0 } else { seq }
    }

    /// Records that we hold the history of this epoch's leader, which also replaces any lost data.
    pub fn save_current_epoch(&mut self, epoch: Epoch) -> DiskSeq {
        self.local.trust = Trust::Intact;
        self.write(DiskOp::CurrentEpoch(epoch))
    }

    /// Hands the oldest pending transaction to the application.
    pub fn apply_next(&mut self) -> Option<Txn> {
        let txn = self.local.history.apply_next()?;
        self.tell_app(Event::Apply(txn.clone()));
        Some(txn)
    }

    pub fn start_serving(&mut self, epoch: Epoch, leads: bool) {
        // Servers may have reached the same leader by different votes. With the new epoch in it,
        // they all report the same vote to a server that joins later (ZOOKEEPER-1732).
        self.local.decided.peer_epoch = epoch;
        let zxid = self.local.history.applied();
        self.tell_app(Event::StartServing(Term { zxid, epoch, leads }));
    }

    /// Each server snapshots at its own point between half of a limit and all of it, so that
    /// they do not all do so at once. Apache picks the point at random; we use the server's id.
    pub fn snapshot_if_due(&mut self) {
        let eighths = self.id().0.rem_euclid(8).unsigned_abs();
        let staggered = |limit: u64| limit - (limit / 2).saturating_mul(eighths) / 8;
        let size = A::size(self.state);
        let count = staggered(self.config().snap_count_for(size));
        let bytes = staggered(self.config().snap_size.limit(size));
        if self.local.history.take_snapshot_due(count, bytes) {
            let zxid = self.local.history.applied();
            self.explain_txn(|| Decision::SnapshotTaken { zxid });
            self.write(DiskOp::Snapshot(zxid, Box::new(self.state.clone())));
        }
    }
}
