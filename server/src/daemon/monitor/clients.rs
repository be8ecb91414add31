//! The four-letter words that list connections, sessions and ephemerals.

use std::collections::BTreeMap;

use jiff::Timestamp;
use zabscope_node::model::{Touch, op};
use zabscope_node::{SessionId, Time};

use crate::daemon::Driver;
use crate::daemon::net::Connection;

/// Client connections, oldest first, each with its session and its idle deadline.
pub fn connections(driver: &Driver) -> impl Iterator<Item = (&Connection, Touch, Time)> {
    let connections = driver.node.service().connections();
    connections.filter_map(|(link, session, ends)| Some((driver.clients.get(link)?, session, ends)))
}

/// A line for each connection, then an empty one. `cons` is `detailed`, and `stat` is not.
pub fn list(driver: &Driver, detailed: bool) -> String {
    let mut text = String::new();
    for (client, Touch { session, timeout_ms }, _) in connections(driver) {
        let Connection { address, traffic, last_answer: last, connected_ms, .. } = client;
        let (is_read, queued) = (u8::from(!client.is_held()), client.outstanding());
        let (received, sent, latency) = (traffic.received, traffic.sent, traffic.latency);
        text += &format!(" /{address}[{is_read}](queued={queued},recved={received},sent={sent}");
        if detailed && session.0 != 0 {
            let op = last.op.map_or("SESS", abbreviation);
            text += &format!(",sid={:#x},lop={op},est={connected_ms},to={timeout_ms}", session.0);
            let (xid, zxid, at) = (last.xid, last.zxid, wall_ms(driver, last.at));
            text += &format!(",lcxid={xid:#x},lzxid={zxid:#x},lresp={at}");
            let [last, min, mean, max] =
                [latency.last, latency.min, latency.mean(), latency.max].map(f64::trunc);
            text += &format!(",llat={last},minlat={min},avglat={mean},maxlat={max}");
        }
        text += ")\n";
    }
    text + "\n"
}

pub fn dump(driver: &Driver) -> String {
    let service = driver.node.service();
    let mut text = String::from("SessionTracker dump:\n");
    let mut ends = service.session_ends().map(|(at, id)| (at, format!("{:#x}", id.0))).peekable();
    if ends.peek().is_some() || service.database().sessions().len() == 0 {
        text += &format!("Session {}", by_expiry(driver, ends));
    } else {
        // Only the leader knows when sessions expire.
        let sessions = service.database().sessions();
        text += &format!("Global Sessions({}):\n", sessions.len());
        text.extend(sessions.map(|(id, timeout_ms)| format!("{:#x}\t{timeout_ms}ms\n", id.0)));
    }

    let owners = service.database().sessions().filter_map(|(id, _)| {
        let paths = service.database().tree().ephemerals(id).map(|path| format!("\t{path}\n"));
        let paths = paths.collect::<String>();
        (!paths.is_empty()).then(|| format!("{:#x}:\n{paths}", id.0))
    });
    let owners: Vec<_> = owners.collect();
    text += &format!("ephemeral nodes dump:\nSessions with Ephemerals ({}):\n", owners.len());
    text.extend(owners);

    let ends = connections(driver).map(|(client, Touch { session, .. }, ends)| {
        (ends, format!("ip: /{} sessionId: {:#x}", client.address, session.0))
    });
    text + "Connections dump:\nConnections " + &by_expiry(driver, ends)
}

/// Each watch on data, as `wchc` and `wchp` list them.
pub fn data_watches(driver: &Driver) -> impl Iterator<Item = (SessionId, &str)> {
    let service = driver.node.service();
    let sessions =
        BTreeMap::from_iter(service.connections().map(|(link, it, _)| (link, it.session)));
    service.data_watches().filter_map(move |(link, path)| Some((*sessions.get(&link)?, path)))
}

pub fn grouped<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// Groups the items by the second in which they end.
fn by_expiry(driver: &Driver, items: impl Iterator<Item = (Time, String)>) -> String {
    let sets = grouped(items.map(|(at, item)| (wall_ms(driver, at) / 1000, format!("\t{item}\n"))));
    let mut text = format!("Sets ({})/({}):\n", sets.len(), sets.values().flatten().count());
    for (second, items) in sets {
        let at = Timestamp::from_second(second).unwrap_or_default();
        text += &format!("{} expire at {}:\n", items.len(), at.strftime("%a %b %d %T UTC %Y"));
        text.extend(items);
    }
    text
}

pub fn wall_ms(Driver { now, .. }: &Driver, at: Time) -> i64 {
    now.wall_ms + (at - now.time).as_millis() as i64 - (now.time - at).as_millis() as i64
}

pub fn abbreviation(op: i32) -> &'static str {
    match op {
        op::CREATE | op::CREATE2 | op::CREATE_CONTAINER | op::CREATE_TTL => "CREA",
        op::DELETE => "DELE",
        op::EXISTS => "EXIS",
        op::GET_DATA => "GETD",
        op::SET_DATA => "SETD",
        op::GET_ACL => "GETA",
        op::SET_ACL => "SETA",
        op::GET_CHILDREN | op::GET_CHILDREN2 => "GETC",
        op::GET_ALL_CHILDREN_NUMBER => "GETACN",
        op::GET_EPHEMERALS => "GETE",
        op::SYNC => "SYNC",
        op::PING => "PING",
        op::MULTI => "MULT",
        op::MULTI_READ => "MLTR",
        op::ADD_WATCH => "ADDW",
        op::CHECK_WATCHES => "CHKW",
        op::REMOVE_WATCHES => "REMW",
        op::SET_WATCHES => "SETW",
        op::SET_WATCHES2 => "STW2",
        op::WHO_AM_I => "HOMI",
        _ => "NA",
    }
}
