//! The leader's rules for `reconfig`: from a request to the new member list. The checks come in
//! Apache's order. [ZAB](zabscope_zab::reconfig) does the rest.

use std::collections::BTreeSet;

use zabscope_zab::{Config, Roster};

use super::ServiceConfig;
use crate::codec::client::ReconfigOp;
use crate::model::member::Member;
use crate::model::op::Code;
use crate::model::roster::Listing;
use crate::{ServerId, Zxid};

/// What ZAB knows, and a `reconfig` is checked against.
pub struct Ensemble<'a> {
    pub config: &'a Config,
    /// The leader and its synced followers, whether they vote or not.
    pub synced: BTreeSet<ServerId>,
}

impl Ensemble<'_> {
    /// The list that the request asks for, if the ensemble can take it.
    pub(super) fn judge(
        &self,
        request: &ReconfigOp,
        zxid: Zxid,
        service: &ServiceConfig,
    ) -> Result<Roster, Code> {
        let active = &self.config.membership.active;
        if self.config.is_standalone() {
            return Err(Code::UNIMPLEMENTED);
        }
        if self.config.membership.next.is_some() {
            return Err(Code::RECONFIG_IN_PROGRESS);
        }
        if ![Zxid::NONE, active.version].contains(&request.from_version) {
            return Err(Code::BAD_VERSION);
        }
        let listing = match request.members {
            "" => changed(Listing::of(active), request)?,
            whole => Listing::parse(&whole.replace(',', "\n")).ok_or(Code::BAD_ARGUMENTS)?,
        };
        let mut taken = BTreeSet::new();
        if !listing.servers.values().flat_map(Member::ports_taken).all(|it| taken.insert(it)) {
            return Err(Code::BAD_ARGUMENTS);
        }
        let roster = Listing { version: zxid, ..listing }.roster();
        // With one voter and `standaloneEnabled`, that voter would restart as a standalone server.
        // A list that cannot be read back would stop every member.
        if roster.members.voters.len() <= usize::from(service.standalone_enabled)
            || Listing::parse(&roster.lines).is_none()
            || roster.lines.contains('|')
        {
            return Err(Code::BAD_ARGUMENTS);
        }
        match roster.members.quorums().tally_of(&self.synced).is_quorum() {
            true => Ok(roster),
            false => Err(Code::NEW_CONFIG_NO_QUORUM),
        }
    }
}

/// An incremental change. It cannot say which group a server is in, so it needs a plain majority.
fn changed(mut listing: Listing, request: &ReconfigOp) -> Result<Listing, Code> {
    let items = |list| str::split(list, ',').map(str::trim).filter(|item| !item.is_empty());
    // Apache takes an id that is no number for a request that it cannot decode.
    let id = |text: &str| text.parse().map(ServerId).or(Err(Code::MARSHALLING_ERROR));
    if !listing.groups.is_empty() || items(request.joining).count() > MAX_JOINING {
        return Err(Code::BAD_ARGUMENTS);
    }
    for leaving in items(request.leaving) {
        listing.servers.remove(&id(leaving)?);
    }
    for joining in items(request.joining) {
        let (key, value) = joining.split_once('=').ok_or(Code::BAD_ARGUMENTS)?;
        let id = id(key.trim().rsplit('.').next().unwrap_or_default())?;
        let member = value.trim().parse().ok().filter(|it: &Member| it.client.is_some());
        listing.servers.insert(id, member.ok_or(Code::BAD_ARGUMENTS)?);
    }
    Ok(listing)
}

/// As many ids as a session id has room for.
const MAX_JOINING: usize = 256;
