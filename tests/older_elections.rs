//! `electionAlg` 0 and 1 beside Apache 3.4.6, the last release that we can run which has them.

use std::net::{SocketAddr, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use zabscope_node::codec::datagram;
use zabscope_node::model::Secret;
use zabscope_node::service::ServiceConfig;
use zabscope_node::storage::{MemoryFiles, Settings, Start, Store};
use zabscope_node::*;

use crate::harness::Kind::Apache;
use crate::harness::{Ensemble, PATIENCE, class_path_of, run};

/// Set to the class path inside the network namespace, where nothing can be fetched.
const INSIDE: &str = "ZABSCOPE_TEST_CLASS_PATH";

/// 3.4.6 binds UDP on every address, so this test runs itself again where there is only loopback.
#[test]
#[ignore = "fetches another release, and needs a network namespace"]
fn ours_and_two_of_apaches_elect_a_leader_over_udp() {
    let Ok(class_path) = env::var(INSIDE) else {
        let mut again = Command::new("unshare");
        again.args(["-rn", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
        again.arg(env::current_exe().unwrap()).args(["--ignored", "a_leader_over_udp"]);
        return assert!(run(again.env(INSIDE, class_path_of("3.4.6"))).contains("1 passed"));
    };
    // Of four voters, 4 is never started. So each of the three votes is needed, and 3 must win.
    for algorithm in [Algorithm::Polling, Algorithm::Pushing] {
        for ours in [1, 3] {
            let mut e =
                Ensemble::new(&[Apache; 4]).with(&format!("electionAlg={}", algorithm as u8));
            e.settings.extend((1..=4).map(|id| format!("server.{id}=127.0.0.1:288{id}:388{id}")));
            let theirs = Vec::from_iter((1..=3).filter(|id| *id != ours));
            for &id in &theirs {
                e[id].class_path.clone_from(&class_path);
                e.start(id);
            }
            let decided = |id: &usize| {
                let log = fs::read_to_string(e[*id].dir.join("log")).unwrap();
                log.contains(if *id == 3 { " - LEADING" } else { " - FOLLOWING" })
            };
            let node = drive(ours, algorithm, || theirs.iter().all(decided));
            assert_eq!(node.status().vote.unwrap().leader, ServerId(3), "{algorithm:?}, {ours}");
        }
    }
}

/// Moves datagrams and time, and nothing else, until both sides have decided.
fn drive(id: usize, election_alg: Algorithm, they_decided: impl Fn() -> bool) -> Node {
    let ports = if election_alg == Algorithm::Polling { 2880 } else { 3880 };
    let address = |id: ServerId| SocketAddr::from(([127, 0, 0, 1], ports + id.0 as u16));
    let (id, voters) = (ServerId(id as i64), (1..=4).map(ServerId));
    let members = Members { voters: voters.clone().collect(), ..Members::default() };
    let config = Config { election_alg, ..Config::sample(id, members) };
    let start = Start::standalone(Secret([0; 32]));
    let (_, recovered) = Store::open(MemoryFiles::default(), Settings::default(), &start).unwrap();
    let service = ServiceConfig::new(id, config.tick);
    let mut node = Node::recover(config, service, recovered);
    let socket = UdpSocket::bind(address(id)).unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
    let (began, mut input, mut buffer) = (Instant::now(), Some(Input::Start), [0; 100]);
    // Under 0 a poll comes from a port of its own, so its sender is not known.
    let (stranger, mut sender) = (ServerId(0), None::<SocketAddr>);
    while node.state() == State::Looking || !they_decided() {
        assert!(began.elapsed() < PATIENCE, "no leader under {election_alg:?}");
        let now = Now { time: Time(0) + began.elapsed(), ..Now::default() };
        let is_due = node.deadline().is_some_and(|(at, _)| at <= now.time);
        let Some(next) = input.take().or(is_due.then_some(Input::Timeout)) else {
            let Ok((length, from)) = socket.recv_from(&mut buffer) else { continue };
            let voter = voters.clone().find(|id| address(*id) == from).unwrap_or(stranger);
            input = Some(Input::Datagram(voter, datagram::decode(&buffer[..length]).unwrap()));
            sender = Some(from);
            continue;
        };
        let mut out = Outbox::new(Detail::Transactions);
        node.handle(now, next, &mut out);
        for output in out.outputs {
            if let Output::Datagram(to, datagram) = output {
                let to = if to == stranger { sender.unwrap() } else { address(to) };
                socket.send_to(&datagram::encode(id, datagram), to).unwrap();
            }
        }
    }
    node
}
