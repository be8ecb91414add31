//! Feeds log and snapshot files to recovery, and the result to a server.

use std::io::Read;

use zabscope_node::codec::snappy;
use zabscope_node::storage::{Files, MemoryFiles, Name};
use zabscope_node::{DiskOp, Zxid};

use crate::ports::{Server, client_samples, open, used_server};

const LOG: Name = Name::Log(Zxid(1));
const SNAPSHOT: Name = Name::Snapshot(Zxid(9));

fn recover(name: Name, bytes: &[u8]) {
    let mut files = open(MemoryFiles::default()).expect("an empty disk is fine").0.files().clone();
    files.create(name).and_then(|()| files.write(name, 0, bytes)).expect("the disk cannot fail");
    if let Some(mut server) = Server::start(&[], files) {
        server.serve(&client_samples()[0]);
    }
}

fn sample(name: Name) -> Vec<Vec<u8>> {
    let (mut server, mut bytes) = (used_server(), Vec::new());
    let database = Box::new(server.node.service().database().clone());
    server.store.write(DiskOp::Install(Zxid(9), database)).expect("the disk cannot fail");
    server.store.files().read(name, 0, 1 << 20, &mut bytes).expect("the file was written");
    vec![bytes]
}

pub fn log(bytes: &[u8]) {
    recover(LOG, bytes);
}

pub fn log_samples() -> Vec<Vec<u8>> {
    sample(LOG)
}

pub fn snapshot(bytes: &[u8]) {
    recover(SNAPSHOT, bytes);
}

pub fn snapshot_samples() -> Vec<Vec<u8>> {
    sample(SNAPSHOT)
}

pub fn snappy(bytes: &[u8]) {
    let mut unpacked = Vec::new();
    _ = snappy::Reader::new(bytes).take(1 << 20).read_to_end(&mut unpacked);
    snapshot(&unpacked);
}

pub fn snappy_samples() -> Vec<Vec<u8>> {
    vec![include_bytes!("../cases/snapshot.0.snappy").into()]
}
