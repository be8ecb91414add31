//! Feeds bytes on each of the three ports to a node that is in the state to accept them.

use std::net::Ipv4Addr;
use std::time::Duration;

use zabscope_node::codec::client::{ConnectRequest, Op, ReconfigOp, WatchLists, create_flags};
use zabscope_node::codec::jute::{Put, Reader};
use zabscope_node::codec::{datagram, election, quorum};
use zabscope_node::model::{Acl, Request, Secret, Touch, op, roster};
use zabscope_node::service::ServiceConfig;
use zabscope_node::storage::{FollowUp, MemoryFiles, Settings, Start, Store};
use zabscope_node::{Aside, Software, *};

const MAX_PACKET: usize = 1 << 20;
const LIST: &str = "server.1=a:1:2;3\nserver.2=b:1:2\nserver.3=c:1:2\nserver.4=[::1]:1:2:observer\n\
    group.1=1:2:3\nweight.1=2\nversion=100000001";
const CALLER: LinkId = LinkId(1000);

/// A node with an in-memory disk whose writes complete at once.
pub struct Server {
    pub node: Node,
    pub store: Store<MemoryFiles>,
    pub txns: Vec<Txn>,
    now: Now,
    dialled: Option<LinkId>,
}

pub fn open(files: MemoryFiles) -> Result<(Store<MemoryFiles>, Recovered), storage::StorageError> {
    Store::open(
        files,
        Settings { pre_alloc: 0, ..Settings::default() },
        &Start::standalone(Secret([0; 32])),
    )
}

impl Server {
    /// Server 2, with these voters.
    pub fn start(voters: &[i64], files: MemoryFiles) -> Option<Self> {
        Self::start_under(Algorithm::Fast, voters, files)
    }

    fn start_under(election_alg: Algorithm, voters: &[i64], files: MemoryFiles) -> Option<Self> {
        let members = Members {
            groups: Vec::new(),
            voters: voters.iter().copied().map(ServerId).collect(),
            ..Members::default()
        };
        let lines =
            String::from_iter(voters.iter().map(|id| format!("server.{id}=host{id}:1:2\n")));
        let config = Config {
            membership: Roster { members: members.clone(), lines, ..Roster::default() }.into(),
            reconfig_enabled: true,
            election_alg,
            ..Config::sample(ServerId(2), members)
        };
        let service =
            ServiceConfig { extended_types: true, ..ServiceConfig::new(config.id, config.tick) };
        let (store, recovered) = open(files).ok()?;
        let mut server = Self {
            node: Node::recover(config, service, recovered),
            store,
            txns: Vec::new(),
            now: Now::default(),
            dialled: None,
        };
        server.input(Input::Start);
        Some(server)
    }

    fn fresh(voters: &[i64]) -> Self {
        Self::start(voters, MemoryFiles::default()).expect("an empty disk is fine")
    }

    /// A server in an ensemble of three, after `leader` has been elected.
    fn elected(leader: i64) -> Self {
        let (mut server, link) = (Self::fresh(&[1, 2, 3]), LinkId(2000));
        server.accept(link, Port::Election);
        server.input(Input::Message(link, Message::Handshake(ServerId(3))));
        server.input(Input::Message(link, Message::Notification(looking(leader), None)));
        server.wait(Duration::from_millis(200));
        assert_ne!(server.node.state(), State::Looking);
        server
    }

    fn accept(&mut self, link: LinkId, port: Port) {
        self.input(Input::Accepted { link, port, from: Ipv4Addr::LOCALHOST.into() });
    }

    fn input(&mut self, input: Input) {
        let mut out = Outbox::new(Detail::Transactions);
        self.node.handle(self.now, input, &mut out);
        let mut inputs = Vec::new();
        for output in out.outputs {
            match output {
                Output::Dial { link, port: Port::Quorum, .. } => self.dialled = Some(link),
                Output::Send(_, Message::Packet(packet)) => drop(encode([packet])),
                Output::ReadLog(link, _) => {
                    inputs.push(Input::LogRead(link, Err(LogUnusable::TooLarge)))
                }
                Output::Disk(seq, op) => {
                    if let DiskOp::Append(txn) = &op {
                        self.txns.push(txn.clone());
                    }
                    if let Some(FollowUp::Truncated(replayed)) =
                        self.store.write(op).expect("the disk cannot fail")
                    {
                        inputs.push(Input::Truncated(replayed));
                    }
                    inputs.push(Input::Durable(seq));
                }
                _ => {}
            }
        }
        inputs.into_iter().for_each(|input| self.input(input));
    }

    fn wait(&mut self, time: Duration) {
        let end = self.now.time + time;
        while let Some((at, _)) = self.node.deadline().filter(|(at, _)| *at <= end) {
            self.now.time = at.max(self.now.time);
            self.input(Input::Timeout);
        }
    }

    /// Lets the timeouts fire, then checks that the server can recover from what it wrote.
    fn finish(mut self) {
        self.wait(Duration::from_secs(70));
        self.store.sync().expect("the disk cannot fail");
        let voters = self.node.config().members().voters.clone();
        let start = Start { voters, ..Start::standalone(Secret([0; 32])) };
        self.store.recover(&start).expect("its own files are readable");
        assert!(self.store.files().aside.is_empty(), "it took its own files for damaged");
    }

    fn read_packets(mut self, link: LinkId, mut decoder: quorum::Decoder, mut bytes: &[u8]) {
        while let Ok(Some(packet)) = decoder.decode(&mut bytes) {
            self.input(Input::Message(link, Message::Packet(packet)));
        }
        self.finish();
    }

    /// A client opens a session and sends these frames.
    pub fn serve(&mut self, frames: &[u8]) {
        self.accept(CALLER, Port::Client);
        let mut reader = Reader::new(frames);
        while let Ok(Some(frame)) = reader.bytes() {
            self.input(Input::Frame(CALLER, frame));
        }
    }
}

fn looking(leader: i64) -> Notification {
    let vote = Vote { leader: ServerId(leader), zxid: Zxid::ZERO, peer_epoch: Epoch(0) };
    Notification { state: State::Looking, round: Round(1), vote }
}

fn encode(packets: impl IntoIterator<Item = Packet>) -> Vec<u8> {
    let mut out = Vec::new();
    for packet in packets {
        if let Some(mut snapshot) = quorum::encode(packet, &mut out) {
            while !snapshot.fill(&mut out, MAX_PACKET) {}
        }
    }
    out
}

pub fn election(mut bytes: &[u8]) {
    let (mut server, mut decoder) = (Server::fresh(&[1, 2, 3]), election::Decoder::for_accepted());
    server.accept(CALLER, Port::Election);
    while let Ok(Some(frame)) = decoder.decode(&mut bytes) {
        let message = match frame {
            election::Frame::Handshake { id, .. } => Message::Handshake(id),
            election::Frame::Notification { notification, config } => {
                Message::Notification(notification, roster::parse_both(config))
            }
        };
        server.input(Input::Message(CALLER, message));
    }
    server.finish();
}

pub fn election_samples() -> Vec<Vec<u8>> {
    let mut out = Vec::new();
    election::encode(
        election::Frame::Handshake { id: ServerId(3), address: "127.0.0.1:3888" },
        &mut out,
    );
    for notification in
        [looking(1), looking(3), Notification { state: State::Leading, ..looking(3) }]
    {
        election::encode(
            election::Frame::Notification {
                notification,
                config: &format!(
                    "#next {}\n{LIST}",
                    LIST.replace('\n', "\n#next ").replace("=1000", "=2000")
                ),
            },
            &mut out,
        );
    }
    vec![out]
}

pub fn datagram(bytes: &[u8]) {
    let Ok(datagram) = datagram::decode(bytes) else { return };
    for algorithm in [Algorithm::Polling, Algorithm::Pushing, Algorithm::Challenging] {
        let server = Server::start_under(algorithm, &[1, 2, 3], MemoryFiles::default());
        let mut server = server.expect("an empty disk is fine");
        server.input(Input::Datagram(ServerId(1), datagram));
        server.finish();
    }
}

pub fn datagram_samples() -> Vec<Vec<u8>> {
    let (tag, notification) = (1, looking(3));
    let samples = [
        Datagram::Answer { tag, vote: notification.vote },
        Datagram::Vote { tag, notification, challenge: 0 },
    ];
    samples.map(|sample| datagram::encode(ServerId(1), sample)).into()
}

pub fn to_leader(bytes: &[u8]) {
    let mut server = Server::elected(2);
    server.accept(CALLER, Port::Quorum);
    server.read_packets(CALLER, quorum::Decoder::for_accepted(MAX_PACKET), bytes);
}

pub fn to_leader_samples() -> Vec<Vec<u8>> {
    let touch = Touch { session: SessionId(1), timeout_ms: 4000 };
    let request = |op, body| {
        Packet::Request(Request { session: touch.session, cxid: 1, op, body, auth: [].into() })
    };
    let info = LearnerInfo {
        id: ServerId(1),
        observer: false,
        accepted_epoch: Epoch(0),
        software: Software::Zabscope,
        ..Default::default()
    };
    let joining = [
        Packet::LearnerInfo(info),
        Packet::AckEpoch { current_epoch: Some(Epoch(0)), last_zxid: Zxid::ZERO },
        Packet::Ack(Zxid::new(Epoch(1), 0)),
        request(op::CREATE_SESSION, touch.timeout_ms.to_be_bytes().to_vec().into()),
        Packet::PingEcho(Zxid::ZERO, vec![touch]),
        Packet::Aside(Aside::Revalidate(touch)),
    ];
    let writes = requests().into_iter().map(|op| request(op.number(), op.encode(0).slice(8..)));
    vec![encode(joining.into_iter().chain(writes).chain([Packet::Ack(Zxid::new(Epoch(1), 9))]))]
}

pub fn to_follower(bytes: &[u8]) {
    let mut server = Server::elected(3);
    let link = server.dialled.expect("a follower dials");
    server.input(Input::Connected(link));
    server.read_packets(link, quorum::Decoder::for_dialled(MAX_PACKET), bytes);
}

pub fn to_follower_samples() -> Vec<Vec<u8>> {
    let source = used_server();
    let snap = Packet::Snap(Zxid(1), Box::new(source.node.service().database().clone()));
    let sample = |first| {
        let begin = [
            Packet::LeaderInfo {
                epoch: Epoch(1),
                bulletin: Some(Box::new(Bulletin {
                    shared: Secret([1; 32]).into(),
                    known: [ServerId(2)].into(),
                })),
            },
            first,
        ];
        let txns = source
            .txns
            .iter()
            .flat_map(|txn| [Packet::Proposal(txn.clone()), Packet::Commit(txn.zxid)]);
        let end = [
            Packet::NewLeader(Epoch(1), roster::parse(LIST.as_bytes()).map(Into::into)),
            Packet::UpToDate,
            Packet::Ping(Zxid::ZERO),
            Packet::Sync,
        ];
        encode(begin.into_iter().chain(txns).chain(end))
    };
    [Packet::Diff(Zxid::ZERO), Packet::Trunc(Zxid::ZERO), snap].map(sample).into()
}

pub fn client(bytes: &[u8]) {
    let mut server = Server::fresh(&[]);
    server.serve(bytes);
    assert_eq!(
        server.node.service().digest_mismatches(),
        0,
        "a write was applied otherwise than prepared"
    );
    server.finish();
}

pub fn client_samples() -> Vec<Vec<u8>> {
    let mut out = Vec::new();
    out.put_buffer(Some(
        &ConnectRequest { timeout_ms: 4000, ..ConnectRequest::default() }.encode(),
    ));
    (1..).zip(requests()).for_each(|(xid, op)| out.put_buffer(Some(&op.encode(xid))));
    vec![out]
}

fn requests() -> Vec<Op<'static>> {
    let set = Op::SetData { path: "/a", data: Some(b"2"), version: -1 };
    vec![
        Op::Auth { scheme: "digest", credential: b"u:p" },
        Op::AddWatch { path: "/", recursive: true },
        Op::create("/a", b"1", create_flags::PERSISTENT),
        Op::create("/a/e", b"", create_flags::EPHEMERAL_SEQUENTIAL),
        Op::GetData { path: "/a", watch: true },
        Op::Multi(vec![
            Op::Check { path: "/a", version: 0 },
            set,
            Op::create("/b", b"", create_flags::PERSISTENT),
        ]),
        Op::SetAcl { path: "/b", acl: Acl::open(), version: -1 },
        Op::MultiRead(vec![Op::GetChildren { path: "/a", watch: false, with_stat: false }]),
        Op::SetWatches(WatchLists { data: vec!["/a"], child: vec!["/"], ..WatchLists::default() }),
        Op::Delete { path: "/b", version: -1 },
        Op::Reconfig(ReconfigOp {
            joining: "server.1=a:1:2;3",
            leaving: "3",
            ..ReconfigOp::NOTHING
        }),
        Op::Sync { path: "/" },
    ]
}

/// A standalone server that has served the sample client.
pub fn used_server() -> Server {
    let mut server = Server::fresh(&[]);
    server.serve(&client_samples()[0]);
    assert!(server.txns.len() > 5);
    server
}
