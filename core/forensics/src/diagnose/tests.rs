use std::sync::Arc;

use proptest::prelude::*;
use strum::VariantArray;
use zabscope_node::{Epoch, Members, Phase, Port, ServerId, State, Status, Time};

use super::finding::KindName;
use super::*;
use zabscope_i18n::Lang;
use zabscope_trace::observed::*;
use zabscope_trace::{Cause, Evidence, Observation, Record};

/// Three voters, watched from outside. A second passes between records.
struct Ensemble(Timeline);

impl Ensemble {
    fn new() -> Self {
        let voters = [1, 2, 3].map(ServerId).into();
        Self(Timeline::new(Members { voters, ..Members::default() }))
    }

    fn healthy() -> Self {
        Self::new().is(1, State::Following, 1).is(2, State::Leading, 1).is(3, State::Following, 1)
    }

    fn add(mut self, server: i64, seen: Observation, status: Option<Status>) -> Self {
        let at = Time(self.0.end() as u64 * 1_000_000);
        let bare = Record::bare(Some(ServerId(server)), at, Cause::Observed(seen));
        self.0.push(Record { evidence: Evidence::Log, status: status.map(Box::new), ..bare });
        self
    }

    fn is(self, server: i64, state: State, epoch: i64) -> Self {
        let phase = if state == State::Looking { Phase::Election } else { Phase::Broadcast };
        let (state, phase, current_epoch) = (Some(state), Some(phase), Some(Epoch(epoch)));
        let status = Status { state, phase, current_epoch, ..Status::default() };
        self.add(server, Observation::Poll { changed: true }, Some(status))
    }

    fn stuck(self, server: i64) -> Self {
        (0..12).fold(self, |ensemble, _| ensemble.is(server, State::Looking, 1))
    }

    fn logs(self, server: i64, lines: &str) -> Self {
        // An exception belongs to the message before it.
        let records = lines.replace("\njava.", " java.");
        let signs = records.lines().flat_map(crate::import::signs::read);
        signs.fold(self, |ensemble, sign| ensemble.add(server, Observation::Sign(sign), None))
    }

    fn surveyed(self, survey: Survey) -> Self {
        self.add(1, Observation::Survey(Arc::new(survey)), None)
    }

    fn findings(&self) -> Vec<Finding> {
        diagnose(&self.0, self.0.end())
    }

    /// The faults in English, after checking that each also formats in Chinese.
    fn faults(&self) -> Vec<String> {
        let faults = self.findings().into_iter().filter(|f| f.severity == Severity::Fault);
        let both = faults.map(|fault| (fault.explain(Lang::En), fault.explain(Lang::Zh)));
        both.map(|(en, _)| format!("{}. {} {}", en.cause, en.evidence, en.next)).collect()
    }
}

fn list(source: &str, third: (&str, u16)) -> MemberList {
    let entry = |(host, election_port): (&str, u16)| Entry {
        host: host.into(),
        quorum_port: 2888,
        election_port,
        observer: false,
        others: Vec::new(),
    };
    let servers = (1..).map(ServerId).zip([("a", 3888), ("b", 3888), third].map(entry)).collect();
    MemberList {
        source: source.into(),
        is_file: true,
        owner: Some(ServerId(3)),
        servers,
        version: Default::default(),
    }
}

fn probe(server: i64, address: &str, ip: &str, reach: Reach) -> Probe {
    let (server, address, ip) = (ServerId(server), address.into(), Some(ip.into()));
    Probe { server, port: Port::Election, address, ip, reach, primary: true, provisional: false }
}

#[test]
fn both_catalogues_explain_every_kind() {
    let ids = |lang: Lang| -> Vec<_> {
        let lines =
            super::text::catalogue_text(lang).lines().filter_map(|line| line.split_once(" = "));
        lines.map(|(id, _)| id.trim()).filter(|id| !id.contains(' ')).collect()
    };
    let english = ids(Lang::En);
    assert_eq!(english, ids(Lang::Zh));
    for trouble in Trouble::VARIANTS.iter().map(Trouble::to_string) {
        assert!(english.windows(2).any(|ids| ids == [&trouble, ".next"]), "{trouble}");
    }
    let kinds = KindName::VARIANTS.iter().filter(|kind| **kind != KindName::Logged);
    for kind in kinds.map(KindName::to_string) {
        assert!(english.windows(3).any(|ids| ids == [&kind, ".evidence", ".next"]), "{kind}");
    }
}

#[test]
fn a_healthy_ensemble_has_no_finding_whatever_it_went_through() {
    let noise = "Cannot open channel to 3 at election address /127.0.0.1:3888\n\
        java.net.ConnectException: Connection refused\njava.io.EOFException\n\
        Invalid server id: 4611686018427387999\nGetting a snapshot from leader 0x1";
    let ensemble = Ensemble::healthy().stuck(1).logs(1, noise).is(1, State::Following, 1);
    assert_eq!(ensemble.logs(1, noise).findings(), []);
}

#[test]
fn a_lone_voter_is_counted_against_the_quorum() {
    let probes =
        vec![probe(2, "b:3888", "b", Reach::Refused), probe(3, "c:3888", "c", Reach::Silent)];
    let faults = Ensemble::new().stuck(1).surveyed(Survey { probes, ..Survey::default() }).faults();
    assert!(faults[0].starts_with("1 of 3 voters is up and LOOKING; a quorum needs 2. "));
    assert!(faults[1].contains("b:3888 are refused") && faults[2].contains("c:3888 time out"));
}

#[test]
fn servers_that_were_never_asked_are_not_taken_for_down() {
    let faults = Ensemble::new().stuck(1).faults();
    assert!(faults.len() == 1 && faults[0].contains("Several causes fit"), "{faults:?}");
}

#[test]
fn two_that_say_they_lead_are_named() {
    let survey = Survey { probes: vec![probe(1, "a:3888", "a", Reach::Open)], ..Survey::default() };
    let faults = Ensemble::healthy().is(3, State::Leading, 2).surveyed(survey).faults();
    assert!(faults[0].starts_with("More than one server leads: 3, 2"), "{faults:?}");
}

/// The kinds that neither the tests above nor those on real servers put into words.
#[test]
fn the_rarer_kinds_have_their_operands() {
    let (server, path) = (Some(ServerId(1)), || "/d".to_owned());
    for kind in [
        Kind::SharedDataDir { first: path(), second: path(), path: path() },
        Kind::DataElsewhere { files: vec![path()] },
        Kind::CannotLoad { server, path: Some(path()), quorum_serves: true },
        Kind::DiskFull { server, path: Some(path()), free_kib: Some(9) },
    ] {
        let finding = Finding {
            severity: Severity::Note,
            basis: Basis::File,
            kind,
            quote: None,
            consequence_of: None,
        };
        for lang in [Lang::En, Lang::Zh] {
            assert!(finding.explain(lang).evidence.contains("/d"), "{finding:?}");
        }
    }
}

#[test]
fn an_election_under_way_is_no_fault() {
    assert_eq!(Ensemble::healthy().is(1, State::Looking, 1).findings(), []);
}

#[test]
fn lists_may_differ_only_in_ways_that_work() {
    let differing = |other, probes| {
        let lists = vec![list("1.cfg", ("c", 3888)), list("3.cfg", other)];
        Ensemble::healthy().surveyed(Survey { lists, probes, ..Survey::default() })
    };
    let open = || probe(3, "c:3888", "10.0.0.3", Reach::Open);
    let faults = differing(("c", 3999), vec![open()]).faults();
    assert!(faults[0].contains("1.cfg has server.3=c:2888:3888; 3.cfg has server.3=c:2888:3999"));

    let proxy = probe(3, "c:3999", "10.0.0.3", Reach::Open);
    assert_eq!(differing(("c", 3999), vec![open(), proxy]).faults(), [""; 0]);
    let alias = probe(3, "c.example:3888", "10.0.0.3", Reach::Open);
    assert_eq!(differing(("c.example", 3888), vec![open(), alias]).findings(), []);

    let wildcard = differing(("0.0.0.0", 3888), vec![open()]);
    assert_eq!(wildcard.faults(), [""; 0]);
    assert!(wildcard.stuck(3).faults()[0].contains("quorumListenOnAllIPs"));
}

#[test]
fn each_complaint_in_a_log_is_named() {
    let hang_ups = "Have smaller server identifier, so dropping the connection: (3, 1)\n".repeat(4);
    for (lines, expected) in [
        (&*hang_ups, "Server 3 does not call back server 1"),
        (
            "Cannot open channel to 2 at election address b/10.0.0.2:3888\n\
             java.net.SocketTimeoutException: 连接超时",
            "b/10.0.0.2:3888 times out",
        ),
        ("java.net.UnknownHostException: zk-2.zk: Name or service not known", "name zk-2.zk does"),
        ("Exception while listening to address /10.0.0.9:3888", "listen on 10.0.0.9:3888"),
        (
            "Received connection request from /10.0.0.7:5\n\
             We got a connection request from a server with our own ID. This should",
            "claims its own id, from 10.0.0.7:5",
        ),
        ("Ignoring notification for non-cluster member sid 4 from sid 4", "Server 4 takes part"),
        ("Caused by: java.lang.IllegalArgumentException: myid file is missing", "no myid file"),
        ("java.lang.RuntimeException: My id 7 not in the peer list", "no server.7 line"),
        ("java.io.IOException: Leaders epoch, 1 is less than accepted epoch, 3", "only copy"),
        (
            "tickTime set to 200\ninitLimit set to 10\n\
             Getting a snapshot from leader 0x1\nGetting a snapshot from leader 0x1",
            "Set initLimit=20 or more",
        ),
        ("Unable to load database on disk\njava.io.EOFException", "is torn"),
        (
            "Unable to load database on disk\njava.io.IOException: CRC check failed",
            "cannot be loaded",
        ),
        ("java.io.IOException: No space left on device", "is full"),
        (
            "tickTime set to 200\nsyncLimit set to 5\n\
             fsync-ing the write ahead log in SyncThread:1 took 1500ms which",
            "took 1500 ms, and syncLimit × tickTime is 1000 ms",
        ),
    ] {
        let faults = Ensemble::healthy().stuck(1).logs(1, lines).faults();
        assert!(faults[0].contains(expected), "{faults:?}");
    }
}

#[test]
fn data_is_moved_aside_only_while_a_quorum_serves() {
    let lines =
        "java.io.IOException: The current epoch, 1, is older than the last zxid, 8589934593";
    assert!(Ensemble::healthy().stuck(1).logs(1, lines).faults()[0].contains("Move its version-2"));
    assert!(Ensemble::new().stuck(1).logs(1, lines).faults()[0].contains("the only copy"));
}

#[test]
fn a_leader_that_keeps_falling_flaps_and_its_followers_are_not_blamed() {
    let relapse = |ensemble: Ensemble, epoch| {
        let ensemble = ensemble.is(1, State::Looking, epoch - 1).is(2, State::Looking, epoch - 1);
        ensemble.is(2, State::Leading, epoch).is(1, State::Following, epoch)
    };
    assert_eq!((2..4).fold(Ensemble::healthy(), relapse).findings(), []);
    let flapping = (2..5).fold(Ensemble::healthy(), relapse);
    let faults = flapping.faults();
    assert!(faults.len() == 1 && faults[0].starts_with("Server 2 keeps losing"), "{faults:?}");
    assert_eq!((0..300).fold(flapping, |e, _| e.is(2, State::Leading, 4)).findings(), []);
}

#[test]
fn text_from_a_log_cannot_steer_a_terminal() {
    let ensemble = Ensemble::new().stuck(1).logs(1, "java.net.UnknownHostException: a\x1b[2J{$x}");
    assert!(ensemble.faults()[0].contains("a\u{fffd}[2J{$x}"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_lines_can_be_diagnosed(
        lines in "((Cannot open channel to |Have smaller server identifier|Leaders epoch, |\
            tickTime set to |initLimit set to |Getting a snapshot from leader|java.net.ConnectException|\
            Connection broken for id )?[0-9]{0,21}.{0,9}\n){0,9}",
    ) {
        prop_assert!(!Ensemble::new().stuck(1).logs(1, &lines).faults().is_empty());
    }
}

#[test]
fn many_slow_fsyncs_do_not_hide_a_later_sign() {
    let sign = |ensemble: Ensemble, sign| ensemble.add(1, Observation::Sign(sign), None);
    let slow = (1000..1100).rev().map(|ms| Sign::SlowFsync { ms }).fold(Ensemble::healthy(), sign);
    let faults = sign(slow.stuck(1), Sign::DiskFull).faults().concat();
    assert!(faults.contains("disk") && faults.contains("full"), "{faults}");
}

#[test]
fn no_finding_rests_on_a_source_that_is_lost() {
    let probes = [2, 3].map(|server| probe(server, "b:3888", "b", Reach::Refused)).into();
    let mut ensemble = Ensemble::new().stuck(1).surveyed(Survey { probes, ..Survey::default() });
    assert_eq!(ensemble.faults().len(), 3);
    ensemble.0.push(Record::bare(None, Time(0), Cause::Observed(Observation::SourceLost)));
    assert_eq!(
        Vec::from_iter(ensemble.findings().into_iter().map(|it| it.kind)),
        [Kind::NotWatched]
    );
    assert_eq!(ensemble.is(1, State::Looking, 1).findings(), []);
}

#[test]
fn an_election_port_that_has_only_just_failed_is_no_fault() {
    let refused = probe(1, "a:3888", "a", Reach::Refused);
    let faults = |probe| {
        let survey = Survey { probes: vec![probe], ..Survey::default() };
        Ensemble::healthy().is(1, State::Looking, 1).surveyed(survey).faults()
    };
    assert_eq!(faults(Probe { provisional: true, ..refused.clone() }), [""; 0]);
    assert!(faults(refused)[0].contains("its election port cannot be reached"));
}

#[test]
fn weights_decide_whether_those_that_are_up_are_enough() {
    let quorums = QuorumRule::of_settings([("group.1", "1:2:3"), ("weight.1", "3")]);
    let faults = |up: [i64; 2], down| {
        let probes = vec![probe(down, "a:3888", "a", Reach::Refused)];
        let survey = Survey { probes, quorums: quorums.clone(), ..Survey::default() };
        Ensemble::new().stuck(up[0]).stuck(up[1]).surveyed(survey).faults().concat()
    };
    assert!(
        faults([2, 3], 1)
            .starts_with("2 of 3 voters are up and LOOKING; that is too little weight")
    );
    assert!(
        faults([2, 3], 1).contains("{1: 3, 2: 1, 3: 1}") && !faults([1, 2], 3).contains("weight")
    );
}

#[test]
fn a_cause_comes_first_and_takes_only_its_own_consequences() {
    let probes = vec![probe(3, "c:3888", "c", Reach::Refused)];
    let lines =
        "Getting a snapshot from leader\nGetting a snapshot from leader\nUnreasonable length = 9";
    let ensemble = Ensemble::new().is(2, State::Leading, 1).stuck(1).logs(1, lines);
    let findings = ensemble.surveyed(Survey { probes, ..Survey::default() }).findings();
    let family = |it: &Finding| {
        format!("{} < {}", it.kind.name(), it.consequence_of.as_deref().unwrap_or("-"))
    };
    let expected = ["max-buffer < -", "snapshot-repeats < max-buffer", "member-out < -"];
    assert_eq!(Vec::from_iter(findings.iter().map(family)), expected);
}
