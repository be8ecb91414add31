//! The application that ZAB replicates. ZAB carries its values and never looks inside them.

use std::fmt::Debug;
use std::sync::Arc;

use crate::{Epoch, LinkId, Members, Roster, ServerId, Txn, Zxid};

pub trait App: Clone + Debug {
    /// What the transactions add up to. SNAP sends a copy, so cloning must be cheap.
    type State: Clone + Debug;
    /// What a learner forwards to the leader for a client.
    type Request: Clone + Debug;
    /// Any other message between the applications of the leader and a learner.
    type Aside: Clone + Debug;
    /// What a learner's application adds to each answer to a PING.
    type Echo: Clone + Debug;
    /// Settings outside the history, which each learner takes from its leader and saves.
    type Shared: Clone + Debug + PartialEq;
    /// The application's own decisions, which are listed in order among ZAB's.
    type Decision: Clone + Debug;

    /// The size of `state` in bytes. A larger state is snapshotted less often.
    fn size(_state: &Self::State) -> u64 {
        0
    }

    /// The new member list, if this transaction is a [change of members](crate::reconfig).
    fn roster_in_txn(_: &Txn) -> Option<Roster> {
        None
    }

    /// The list of the last such change that `state` includes.
    fn roster_in_state(_state: &Self::State) -> Option<Roster> {
        None
    }

    /// Marks the shared settings as those of a new ensemble, whose first leader we are.
    fn found_ensemble(_: &mut Self::Shared) {}

    /// Whether the two settings are known to come from separate calls of `found_ensemble`.
    fn are_different_ensembles(_: &Self::Shared, _: &Self::Shared) -> bool {
        false
    }

    /// Lets the shared settings depend on what `member` runs. `flags` are that member's
    /// [`Config::app_flags`](crate::Config::app_flags), or `None` for an Apache server.
    fn note_member(_: &mut Self::Shared, _: &Members, _member: ServerId, _flags: Option<u8>) {}
}

/// What ZAB tells the application, in order.
#[derive(Clone, Debug)]
pub enum Event<A: App> {
    /// Apply the next transaction. While serving, this means that it is committed.
    Apply(Txn),
    /// SNAP or TRUNC has replaced the whole state.
    Replace(Box<A::State>),
    StartServing(Term),
    StopServing,
    /// This member list is committed.
    Activated(Arc<Roster>),
    /// The shared settings have changed.
    Shared(A::Shared),
    /// The leader has answered our oldest [`Input::Flush`](crate::Input::Flush).
    Flushed,
    /// Leader only: a learner has forwarded a request.
    Request(Origin, A::Request),
    Aside(Origin, A::Aside),
    /// Learner only: answer with [`Input::Echo`](crate::Input::Echo).
    Pinged(Zxid),
    /// Leader only: a learner has answered a PING.
    Echo(A::Echo),
    /// This leader or learner of ours is an Apache server.
    ApachePeer(ServerId),
}

/// The position from which a server starts to serve clients.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    /// The last zxid applied.
    pub zxid: Zxid,
    /// The leader's epoch `e`. This server has all the history that `e:0` stands for.
    pub epoch: Epoch,
    pub leads: bool,
}

/// The server that a request came from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub server: ServerId,
    /// The link to that server. `None` if it is this server.
    pub link: Option<LinkId>,
}

impl Origin {
    pub fn local(server: ServerId) -> Self {
        Self { server, link: None }
    }
}
