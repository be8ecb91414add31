//! Writing to a server's tree, and comparing whole replicas.

use std::collections::BTreeMap;

use zabscope::client::Client;
use zabscope_node::codec::client::{Op, Reply, create_flags};
use zabscope_node::model::Stat;

use super::{Ensemble, Kind, Server, wait_until};

/// Requests in flight at once: few enough that neither side fills the other's socket.
const WINDOW: usize = 64;

/// Each child of the root except `/zookeeper`, with its data and Stat.
pub type Replica = BTreeMap<String, (Vec<u8>, Stat)>;

/// Makes `count` more children of the root.
#[track_caller]
pub fn write(client: &mut Client, count: usize, data: &[u8]) {
    for batch in vec![Op::create("/n", data, create_flags::SEQUENTIAL); count].chunks(WINDOW) {
        batch.iter().for_each(|op| client.queue(op));
        client.flush().unwrap();
        for _ in batch {
            client.receive().unwrap().result.unwrap();
        }
    }
}

impl Server {
    /// The server's tree, once it has applied everything that is committed.
    pub fn replica(&self) -> Replica {
        let mut client = self.connect();
        let list = Op::GetChildren { path: "/", watch: false, with_stat: false };
        let Ok(Reply::Names(names, _)) = client.call(&list).unwrap().result else {
            panic!("no names")
        };
        let names = names.iter().filter(|name| **name != "zookeeper");
        let paths: Vec<_> = names.map(|name| format!("/{name}")).collect();
        let mut replica = Replica::new();
        for batch in paths.chunks(WINDOW) {
            batch.iter().for_each(|path| client.queue(&Op::GetData { path, watch: false }));
            client.flush().unwrap();
            for path in batch {
                let Ok(Reply::Data(data, stat)) = client.receive().unwrap().result else {
                    panic!("{path} cannot be read")
                };
                replica.insert(path.clone(), (data.unwrap_or_default().to_vec(), stat));
            }
        }
        replica
    }
}

impl Ensemble {
    /// The leader logs the creation of `path`, which nobody else gets, and dies. The others have
    /// logged all before it. Returns the one that they elect.
    pub fn orphan_a_write(&mut self, path: &str) -> usize {
        let leader = self.await_leader();
        let followers = Vec::from_iter((1..=self.servers.len()).filter(|id| *id != leader));
        let (mut client, last) = (self[leader].connect(), format!("{path}-before"));
        client.call(&Op::create(&last, b"", create_flags::PERSISTENT)).unwrap().result.unwrap();
        wait_until("all to log it", || self.running().all(|server| server.has_logged(&last)));

        followers.iter().for_each(|id| self[*id].freeze());
        let orphan = format!("only the leader has {path}");
        client.queue(&Op::create(path, orphan.as_bytes(), create_flags::PERSISTENT));
        client.flush().unwrap();
        wait_until("the leader to log it", || self[leader].has_logged(&orphan));
        self.servers.iter_mut().for_each(Server::kill);
        followers.iter().for_each(|id| self.start(*id));
        self.await_leader()
    }

    /// The tree that every running server holds, with no complaint from Apache's digests.
    #[track_caller]
    pub fn agreed_replica(&self) -> Replica {
        self.await_leader();
        let replicas: Vec<_> = self.running().map(|server| (server, server.replica())).collect();
        for (server, replica) in &replicas {
            assert!(*replica == replicas[0].1, "server {} holds another tree", server.id);
            if server.kind == Kind::Apache {
                assert_eq!(server.figure("mntr", "zk_digest_mismatches_count").unwrap(), "0");
            }
        }
        replicas.into_iter().next().unwrap().1
    }
}
