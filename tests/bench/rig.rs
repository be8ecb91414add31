//! An ensemble with default settings, and the things that are done to it.

use std::fs;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use zabscope::client::Client;
use zabscope::demo::FreePort;
use zabscope::tls::Tls;
use zabscope_node::codec::client::{Op, Reply, create_flags};

use crate::harness::{Authority, Ensemble, Kind, NEWEST, PATIENCE};
use crate::load::Load;
use crate::work::{DATA, Work};

/// What Apache's `zkEnv.sh` gives a server.
pub const HEAP: &str = "-Xmx1000m";
/// The shape of a pipelined load: this many sessions, with as many requests in flight on each.
pub const WIDE: usize = 30;
/// The settings of Apache's sample `zoo.cfg`, and no limit on connections from one address.
const SETTINGS: [&str; 4] = ["tickTime=2000", "initLimit=10", "syncLimit=5", "maxClientCnxns=0"];
/// The timeout for one attempt on a server that may not be serving.
const ATTEMPT: Duration = Duration::from_secs(2);

/// What is turned on besides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    None,
    Tls,
    /// TTL nodes and `reconfig`.
    Features,
}

pub struct Rig(pub Ensemble, Option<Secured>);

/// TLS between the servers, and on a further port of each for the load.
struct Secured {
    client: Tls,
    ports: Vec<FreePort>,
    _files: Authority,
}

impl Secured {
    fn new(ensemble: &mut Ensemble) -> Self {
        let (ca, mut ports) = (Authority::new(), Vec::new());
        ca.issue("member", "IP:127.0.0.1", 1);
        ensemble.settings.extend(ca.settings("member.pem", "ca.pem"));
        let more = [
            "sslQuorum=true",
            "secureClientPortAddress=127.0.0.1",
            "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
        ];
        ensemble.settings.extend(more.map(String::from));
        for server in &mut ensemble.servers {
            let port = FreePort::find().unwrap();
            server.settings.push(format!("secureClientPort={}", port.port()));
            ports.push(port);
        }
        Self { client: ca.client("member"), ports, _files: ca }
    }
}

impl Rig {
    /// Returns the rig, and the milliseconds from the first spawn to the first committed write.
    pub fn start(kind: Kind, voters: usize) -> (Self, f64) {
        Self::start_with(kind, voters, Extra::None)
    }

    pub fn start_with(kind: Kind, voters: usize, extra: Extra) -> (Self, f64) {
        let mut ensemble = Ensemble::new(&vec![kind; voters]);
        if kind == Kind::Apache {
            ensemble = ensemble.on_release(NEWEST);
        }
        ensemble.settings = SETTINGS.map(String::from).into();
        ensemble.servers.iter_mut().for_each(|server| server.jvm_flags = vec![HEAP.into()]);
        if extra == Extra::Features {
            ensemble = ensemble.with("extendedTypesEnabled=true").with_reconfig();
        }
        let secured = (extra == Extra::Tls).then(|| Secured::new(&mut ensemble));
        let mut rig = Self(ensemble, secured);
        let began = Instant::now();
        (1..=voters).for_each(|id| rig.0.start(id));
        let took = time_until(began, &rig.addresses(), |address| {
            write(Client::connect(address, PATIENCE, ATTEMPT).ok()?)
        });
        rig.0.await_leader();
        (rig, took)
    }

    pub fn holding(kind: Kind, voters: usize, keys: &[String]) -> Self {
        let (rig, _) = Self::start(kind, voters);
        rig.load(WIDE, keys).run(Work::Create, WIDE, Duration::ZERO);
        rig
    }

    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.0.running().map(|server| server.client.address).collect()
    }

    pub fn load<'a>(&self, sessions: usize, keys: &'a [String]) -> Load<'a> {
        // A follower comes first, so that a single session's writes take the longer path.
        let secure = self.1.as_ref().map(|it| it.ports.iter().map(|port| port.address).collect());
        let mut addresses = secure.unwrap_or_else(|| self.addresses());
        addresses.rotate_left(self.follower() - 1);
        Load::new(&addresses, sessions, keys, self.1.as_ref().map(|it| &it.client))
    }

    pub fn follower(&self) -> usize {
        self.0.await_leader() % self.0.servers.len() + 1
    }

    /// Milliseconds from SIGKILL of the leader until a session that was open writes again.
    pub fn fail_over(&mut self) -> f64 {
        let leader = self.0.await_leader();
        let client = self.0[self.follower()].connect();
        let began = Instant::now();
        self.0[leader].kill();
        let took = time_until(began, &self.addresses(), |address| {
            write(Client::resume(address, client.session, ATTEMPT).ok()??)
        });
        self.0.start(leader);
        self.0.await_leader();
        took
    }

    /// Milliseconds from the spawn of a follower with an empty disk until it serves `path`.
    pub fn refill(&mut self, path: &str) -> f64 {
        let follower = self.follower();
        self.0[follower].wipe();
        self.bring_back(follower, path)
    }

    /// The same for a follower that was killed, and has missed a few writes.
    pub fn restart(&mut self, keys: &[String]) -> f64 {
        let follower = self.follower();
        self.0[follower].kill();
        Load::new(&self.addresses(), 2, keys, None).run(Work::Set, 100, Duration::ZERO);
        self.bring_back(follower, &keys[0])
    }

    /// The same for a leader that was killed with a write that only it had logged.
    pub fn truncate(&mut self, keys: &[String]) -> f64 {
        let leader = self.0.await_leader();
        let lost = format!("/lost{}", self.0[leader].zxid().unwrap());
        self.0.orphan_a_write(&lost);
        let took = self.bring_back(leader, &keys[0]);
        let mut client = self.0[leader].connect();
        assert!(client.call(&Op::Exists { path: &lost, watch: false }).unwrap().result.is_err());
        took
    }

    fn bring_back(&mut self, follower: usize, path: &str) -> f64 {
        let began = Instant::now();
        self.0.start(follower);
        time_until(began, &[self.0[follower].client.address], |address| {
            let mut client = Client::connect(address, PATIENCE, ATTEMPT).ok()?;
            let answer = client.call(&Op::GetData { path, watch: false }).ok()?;
            assert!(matches!(answer.result, Ok(Reply::Data(Some(data), _)) if data == DATA));
            Some(())
        })
    }

    /// Each server's resident memory.
    pub fn resident_mib(&self) -> Vec<f64> {
        let processes = self.0.servers.iter().flat_map(|server| &server.process);
        processes.map(|process| process.memory_kib("VmRSS") as f64 / 1024.0).collect()
    }

    /// The total user and system CPU time of all servers.
    pub fn cpu(&self) -> Duration {
        let ticks = self.proc_dirs().map(|dir| {
            let stat = fs::read_to_string(dir + "/stat").unwrap();
            stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
        });
        Duration::from_secs_f64(ticks.sum::<f64>() / rustix::param::clock_ticks_per_second() as f64)
    }

    /// Whether any server of ours is writing a snapshot.
    pub fn is_snapshotting(&self) -> bool {
        let mut tasks =
            self.proc_dirs().flat_map(|dir| fs::read_dir(dir + "/task").unwrap().flatten());
        tasks.any(|task| fs::read(task.path().join("comm")).is_ok_and(|name| name == b"snapshot\n"))
    }

    fn proc_dirs(&self) -> impl Iterator<Item = String> {
        let processes = self.0.servers.iter().flat_map(|server| &server.process);
        processes.map(|process| format!("/proc/{}", process.id()))
    }
}

fn write(mut client: Client) -> Option<()> {
    client.call(&Op::create("/probe", &DATA, create_flags::SEQUENTIAL)).ok()?.result.ok().map(drop)
}

/// Tries the servers in turn. The pause between attempts is 1% of the elapsed time, which bounds
/// both the measurement error and the load on a starting server.
fn time_until(
    began: Instant,
    servers: &[SocketAddr],
    attempt: impl Fn(SocketAddr) -> Option<()>,
) -> f64 {
    while servers.iter().find_map(|server| attempt(*server)).is_none() {
        assert!(began.elapsed() < PATIENCE, "no server came to serve");
        std::thread::sleep((began.elapsed() / 100).max(Duration::from_micros(200)));
    }
    began.elapsed().as_secs_f64() * 1e3
}
