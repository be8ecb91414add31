//! The same random requests go to Apache and to us, and every answer must be the same.

mod script;

use std::collections::BTreeSet;
use std::thread;

use zabscope::client::Client;
use zabscope_node::codec::client::{Op, Reply, WatchEvent};
use zabscope_node::model::Stat;
use zabscope_node::model::op::Code;
use zabscope_node::{SessionId, Zxid};

use crate::harness::{Ensemble, Kind, NEWEST, PATIENCE, Server};
use script::{SESSIONS, Step, credential, script};

/// Plays a script against one ensemble, and writes down all that its clients hear.
struct Player<'a> {
    ensemble: &'a Ensemble,
    clients: Vec<Client>,
    /// How many connections each session has had.
    connections: [usize; SESSIONS],
    /// The highest zxid that any reply has carried.
    seen: Zxid,
    names: Names,
    transcript: Vec<String>,
}

/// What makes answers comparable between ensembles.
#[derive(Default)]
struct Names {
    /// The last transaction before the script.
    start: Zxid,
    /// In the order in which they were opened.
    sessions: Vec<SessionId>,
}

impl<'a> Player<'a> {
    fn play(ensemble: &'a Ensemble, script: &[(usize, Step)]) -> Vec<String> {
        let (clients, connections, seen, names, transcript) = Default::default();
        let mut player = Self { ensemble, clients, connections, seen, names, transcript };
        for session in 0..SESSIONS {
            let client = player.open(session);
            player.clients.push(client);
        }
        player.names.start = player.settle();
        (0..SESSIONS).for_each(|session| player.authenticate(session));
        for (session, step) in script {
            player.step(*session, step);
            player.settle();
        }
        player.transcript
    }

    fn server(&self, session: usize) -> &'a Server {
        let servers = &self.ensemble.servers;
        &servers[(session + self.connections[session]) % servers.len()]
    }

    fn open(&mut self, session: usize) -> Client {
        let client = self.server(session).connect();
        self.names.sessions.push(client.session.session);
        client
    }

    fn authenticate(&mut self, session: usize) {
        if let Some(credential) = credential(session, self.connections[session]) {
            let auth = Op::Auth { scheme: "digest", credential: credential.as_bytes() };
            self.clients[session].call(&auth).unwrap().result.unwrap();
        }
    }

    fn step(&mut self, session: usize, step: &Step) {
        match step {
            Step::Send(ops) => self.send(session, ops),
            Step::Reopen => {
                let before = self.transcript.len();
                self.send(session, &[Op::CloseSession]);
                self.connections[session] += 1;
                self.clients[session] = self.open(session);
                self.authenticate(session);
                self.settle();
                // Apache deletes a session's ephemerals in hash order.
                self.transcript[before..].sort();
            }
            Step::Reconnect(lists, missed) => {
                self.connections[session] += 1;
                let (address, held) =
                    (self.server(session).client.address, self.clients[session].session);
                self.clients[session] = Client::resume(address, held, PATIENCE).unwrap().unwrap();
                self.authenticate(session);
                let mut lists = lists.clone();
                // Apache checks no ACL for the events that a client missed, and we do.
                for paths in [&mut lists.data, &mut lists.exist, &mut lists.child] {
                    paths.retain(|path| {
                        let read = self.clients[session].call(&Op::GetData { path, watch: false });
                        read.unwrap().result != Err(Code::NO_AUTH)
                    });
                }
                lists.last_zxid_seen = Zxid(self.settle().0 - missed).max(self.names.start);
                self.send(session, &[Op::SetWatches(lists)]);
            }
        }
    }

    fn send(&mut self, session: usize, ops: &[Op]) {
        let client = &mut self.clients[session];
        ops.iter().for_each(|op| client.queue(op));
        client.flush().unwrap();
        for op in ops {
            let heard = |event: WatchEvent, zxid| {
                self.transcript.push(self.names.event(session, event, zxid))
            };
            let answer =
                client.receive_with(heard).unwrap_or_else(|error| panic!("{op:?}: {error}"));
            self.seen = self.seen.max(answer.zxid);
            let zxid = self.names.zxid(answer.zxid);
            let result = answer.result.map(|reply| self.names.reply(reply));
            let result = result.map(|reply| split_off_stats(reply, &mut self.transcript));
            let asked =
                if let Op::SetWatches(_) = op { "SetWatches".into() } else { format!("{op:?}") };
            self.transcript.push(format!("{session} asks {asked}\n  at {zxid:?} gets {result:?}"));
        }
    }

    /// Brings every client's server up to date, and collects the events that were due.
    fn settle(&mut self) -> Zxid {
        let mut events: [Vec<String>; SESSIONS] = Default::default();
        // Apache's leader answers its own clients' `sync` without waiting to apply what it has
        // committed, so the `sync` may need repeating. zabscope must be right the first time.
        let zxids: [_; SESSIONS] = std::array::from_fn(|each| self.sync(each, &mut events[each]));
        let latest = self.seen.max(*zxids.iter().max().unwrap());
        for (session, mut zxid) in zxids.into_iter().enumerate() {
            assert!(zxid == latest || self.server(session).kind == Kind::Apache, "a stale sync");
            while zxid < latest {
                zxid = self.sync(session, &mut events[session]);
            }
        }
        self.transcript.extend(events.concat());
        latest
    }

    fn sync(&mut self, session: usize, events: &mut Vec<String>) -> Zxid {
        let client = &mut self.clients[session];
        client.queue(&Op::Sync { path: "/" });
        client.flush().unwrap();
        let heard = |event: WatchEvent, zxid| events.push(self.names.event(session, event, zxid));
        client.receive_with(heard).unwrap().zxid
    }
}

impl Names {
    fn zxid(&self, zxid: Zxid) -> Zxid {
        Zxid((zxid.0 - self.start.0).max(0))
    }

    fn event(&self, session: usize, event: WatchEvent, zxid: Zxid) -> String {
        format!("{session} hears {event:?} of {:?}", self.zxid(zxid))
    }

    fn stat(&self, stat: Stat) -> Stat {
        let owner = self.sessions.iter().position(|session| *session == stat.ephemeral_owner);
        Stat {
            czxid: self.zxid(stat.czxid),
            mzxid: self.zxid(stat.mzxid),
            pzxid: self.zxid(stat.pzxid),
            ctime: stat.ctime.signum(),
            mtime: stat.mtime.signum(),
            ephemeral_owner: owner.map_or(stat.ephemeral_owner, |nth| SessionId(nth as i64 + 1)),
            ..stat
        }
    }

    /// Sorts what Apache lists in hash order.
    fn reply<'a>(&self, reply: Reply<'a>) -> Reply<'a> {
        match reply {
            Reply::Path(path, stat) => Reply::Path(path, stat.map(|stat| self.stat(stat))),
            Reply::Stat(stat) => Reply::Stat(self.stat(stat)),
            Reply::Data(data, stat) => Reply::Data(data, self.stat(stat)),
            Reply::Acl(acl, stat) => Reply::Acl(acl, self.stat(stat)),
            Reply::Names(mut names, stat) => {
                names.sort();
                Reply::Names(names, stat.map(|stat| self.stat(stat)))
            }
            Reply::Identities(mut identities) => {
                identities.sort();
                Reply::Identities(identities)
            }
            Reply::Multi(parts) => {
                let part = |(op, reply)| (op, self.reply(reply));
                Reply::Multi(parts.into_iter().map(|each| each.map(part)).collect())
            }
            Reply::Empty | Reply::Number(_) | Reply::EncodedNames(..) => reply,
        }
    }
}

/// Marks transcript lines that a Java follower of our leader cannot produce: our leader logs a
/// `create2` in a multi as a `create`, which Apache 3.8 can apply.
const STAT_IN_MULTI: &str = "a create in a multi has";

fn split_off_stats<'a>(mut reply: Reply<'a>, transcript: &mut Vec<String>) -> Reply<'a> {
    let Reply::Multi(parts) = &mut reply else { return reply };
    for (op, part) in parts.iter_mut().flatten() {
        if let Reply::Path(_, stat) = part {
            transcript.push(format!("{STAT_IN_MULTI} type {op} and {:?}", stat.take()));
            *op = zabscope_node::model::op::CREATE;
        }
    }
    reply
}

/// The second server leads.
fn start(kinds: &[Kind]) -> Ensemble {
    // Container sweeps would happen at a different step on each ensemble.
    let no_sweeps = "znode.container.checkIntervalMs=100000000";
    let mut ensemble =
        Ensemble::new(kinds).on_release(NEWEST).with("extendedTypesEnabled=true").with(no_sweeps);
    // Apache's digest of a path depends on the JVM's charset.
    let flags = [format!("-D{no_sweeps}"), "-Dfile.encoding=UTF-8".into()];
    ensemble.servers.iter_mut().for_each(|server| server.jvm_flags.extend(flags.clone()));
    ensemble.started()
}

fn transcript(kinds: &[Kind], script: &[(usize, Step)]) -> Vec<String> {
    let ensemble = start(kinds);
    let transcript = Player::play(&ensemble, script);
    for server in &ensemble.servers {
        assert_eq!(server.figure("mntr", "zk_digest_mismatches_count").unwrap(), "0", "{kinds:?}");
    }
    transcript
}

/// Returns Apache's transcript.
fn compare(seed: u64, steps: usize, ensembles: &[&[Kind]]) -> Vec<String> {
    let script = &script(seed, steps);
    thread::scope(|scope| {
        let plays =
            ensembles.iter().map(|kinds| (kinds, scope.spawn(|| transcript(kinds, script))));
        let plays: Vec<_> = plays.collect();
        let expected = transcript(&[Kind::Apache], script);
        for (kinds, play) in plays {
            let (mut found, mut expected) = (play.join().unwrap(), expected.clone());
            if *kinds == [Kind::Apache, Kind::Ours] {
                found.retain(|line| !line.starts_with(STAT_IN_MULTI));
                expected.retain(|line| !line.starts_with(STAT_IN_MULTI));
            }
            let same = expected.iter().zip(&found).take_while(|(a, b)| a == b).count();
            assert!(
                found == expected,
                "seed {seed}, after\n{}\nApache: {}\n{kinds:?}: {}",
                expected[same.saturating_sub(6)..same].join("\n"),
                expected.get(same).map_or("nothing", String::as_str),
                found.get(same).map_or("nothing", String::as_str),
            );
        }
        expected
    })
}

const ENSEMBLES: [&[Kind]; 3] =
    [&[Kind::Ours], &[Kind::Apache, Kind::Ours], &[Kind::Ours, Kind::Apache]];

#[test]
fn we_answer_as_apache_does_alone_leading_it_and_following_it() {
    let transcript = compare(1, 800, &ENSEMBLES).concat();
    let outcomes = "NoNode NoAuth BadVersion NoChildrenForEphemerals NodeExists NotEmpty \
        InvalidACL BadArguments NoWatcher RuntimeInconsistency \
        NodeCreated NodeDeleted NodeDataChanged NodeChildrenChanged";
    let unmet: BTreeSet<_> =
        outcomes.split(' ').filter(|each| !transcript.contains(each)).collect();
    assert_eq!(unmet, BTreeSet::new(), "the script is too tame to show anything");
}

#[test]
#[ignore = "takes minutes"]
fn many_more_seeds_agree() {
    for seed in 2..22 {
        compare(seed, 1000, &ENSEMBLES);
    }
}
