use std::fs;

use proptest::prelude::*;
use serde_json::Value;
use zabscope_node::model::roster;
use zabscope_node::service::Passwords;

use super::*;

const CLEAN: &str = "tickTime=2000\ninitLimit=10\nsyncLimit=5\ndataDir=data\nclientPort=2181\n\
    server.1=a:2888:3888\nserver.2=b:2888:3888\nserver.3=c:2888:3888\n";

fn read(text: impl AsRef<[u8]>, myid: impl AsRef<[u8]>) -> Result<ServerConfig, ConfigError> {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("data")).unwrap();
    fs::write(dir.path().join("data/myid"), myid).unwrap();
    fs::write(dir.path().join("zoo.cfg"), text).unwrap();
    Reading::of(&dir.path().join("zoo.cfg"), dir.path())?.into_config()
}

/// The clean file with more lines, from line 9 on.
fn with(lines: &str) -> Result<ServerConfig, ConfigError> {
    read(format!("{CLEAN}{lines}"), "2")
}

#[test]
fn recorded_cases_give_their_results() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases/configs");
    let expected: BTreeMap<String, Value> =
        serde_json::from_slice(&fs::read(cases.join("expected.json")).unwrap()).unwrap();
    assert_eq!(expected.len(), 32);
    for (name, case) in expected {
        let reading = Reading::of(&cases.join(&name).join("zoo.cfg"), &cases.join(&name)).unwrap();
        let flagged = reading.problems.iter().any(|problem| problem.cause.breaks_apache());
        match reading.into_config() {
            Ok(config) => {
                assert_eq!(case["expect"], "ok", "{name}");
                for (field, value) in config.summary().as_object().unwrap() {
                    assert_eq!(*value, case[field], "{name}: {field}");
                }
                let refused = case["apache"].as_str().unwrap().starts_with("refuses");
                assert_eq!(flagged, refused || name == "utf8-bom", "{name}");
            }
            Err(error) => {
                assert_eq!(case["expect"], "error", "{name}: {error}");
                let causes: String = error.0.iter().map(|each| each.cause.to_string()).collect();
                for word in case["mentions"].as_array().unwrap() {
                    assert!(causes.contains(word.as_str().unwrap()), "{name}: {error}");
                }
            }
        }
    }
}

#[test]
fn settings_reach_their_fields() {
    let config = with(
        "dataLogDir=/logs\nsnapCount=1000\npreAllocSize=16\ncommitLogCount=700\n\
         snapshotSizeFactor=-1\nautopurge.purgeInterval=2\nautopurge.snapRetainCount=5\n\
         quorumListenOnAllIPs=TRUE\njute.maxbuffer=0x200000\n4lw.commands.whitelist=mntr, ruok\n\
         admin.serverAddress=[::1]\nadmin.serverPort=9000\nclientPortAddress=b\n\
         zabscope.allowedOrigins=HTTPS://Ops.example:443/, http://[::1]:81\n\
         maxSessionTimeout=9000\nmaxClientCnxns=0\nextendedTypesEnabled=true\n\
         zabscope.sessionPasswords=apache\nserver.4=[::1]:1:2:Observer;2181\n",
    )
    .unwrap();
    assert_eq!(config.log_dir, Path::new("/logs"));
    assert_eq!((config.node.snap_count_for(1 << 30), config.node.diff_from_log), (1000, false));
    let unset = [0, 128 << 18, 1 << 40].map(|bytes| with("").unwrap().node.snap_count_for(bytes));
    assert_eq!(unset, [100_000, 1 << 18, 1_000_000]);
    let storage::Settings { pre_alloc, commit_log_count, snap_retain_count, .. } = config.storage;
    assert_eq!((pre_alloc, commit_log_count, snap_retain_count), (16 << 10, 700, 5));
    assert_eq!(config.purge_interval, Some(Duration::from_secs(7200)));
    assert_eq!((config.listen_on_all_ips, config.service.max_frame), (true, 2 << 20));
    assert_eq!(["srvr", "ruok", "stat"].map(|w| config.whitelist.allows(w)), [true, true, false]);
    assert_eq!((config.admin.host.as_str(), config.admin.port), ("::1", Some(9000)));
    assert_eq!(config.admin.allowed_origins, ["https://ops.example", "http://[::1]:81"]);
    assert_eq!(config.client.as_ref().unwrap().to_string(), "b:2181");
    let service = &config.service;
    assert_eq!((service.passwords, service.max_client_cnxns), (Passwords::Apache, 0));
    assert_eq!((service.max_session_timeout.as_secs(), service.extended_types), (9, true));
    let tail = "c:2888:3888:participant\nserver.4=[::1]:1:2:observer;0.0.0.0:2181\nversion=0";
    assert!(roster::text(service.published.as_ref().unwrap()).ends_with(tail));
}

#[test]
fn errors_name_line_and_cause() {
    for (line, cause) in [
        ("ssl.keyStore.location=/k", "so set ssl.keyStore.type to PEM"),
        ("ssl.quorum.crl=true", "ssl.quorum.crl is a security setting"),
        ("ssl.keyStore.type=BCFKS", "must be PEM, PKCS12 or JKS"),
        ("-Dzookeeper.ssl.clientAuth=need", "write ssl.clientAuth"),
        ("zookeeper.sessionRequireClientSASLAuth=true", "is a security setting"),
        ("authProvider.1=x", "authProvider.1 is a security setting"),
        ("SSLQuorum=true", "SSLQuorum must be spelt sslQuorum"),
        ("DigestAuthenticationProvider.enabled=false", "is a security setting"),
        ("maxSessionTimeout=1", "minSessionTimeout (4000) exceeds"),
        ("oraclePath=/o", "oraclePath changes what counts as a quorum"),
        ("server4=d:1:2", "server4 must be written server.N"),
        ("Server.4=d:1:2", "Server.4 must be written server.N"),
        ("server.4=d:2888", "server.4: write host:quorumPort:electionPort"),
        ("server.4=d：2888：3888", "server.4: write host"),
        ("server.4=d:1:70000", "\"70000\" is no port"),
        ("server.4=c:2888:3888", "server.3 and server.4 both use c:2888"),
        ("tickTime＝2000", "is no setting"),
        ("tickTime=2,000", "tickTime must be a whole number"),
        ("dataLogDir=\"logs\"", "without quotes"),
        ("dataLogDir=C:\\temp", "dataLogDir has a backslash"),
        ("dataLogDir=C:\\users", "backslash"),
        ("zabscope.allowedOrigins=*", "must be origins"),
    ] {
        let error = with(line).unwrap_err().to_string();
        assert!(error.contains("zoo.cfg, line 9: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn harmless_lines_warn_at_most() {
    for (line, warnings) in [
        ("sslQuorum=false", 0),
        ("# see C:\\users", 0),
        ("tickTime=2000", 0),
        ("reconfigEnabled=false", 0),
        ("reconfigEnabled=true", 0),
        ("commitLogCount=5", 1),
        ("peerType=observer", 1),
        ("tickTime\u{a0}=\u{3000}2000", 1),
        ("server.3=c : 2888 : 3888", 1),
    ] {
        let config = with(line).unwrap();
        assert_eq!(config.warnings.len(), warnings, "{line}");
        assert_eq!((config.node.tick.as_millis(), config.servers.len()), (2000, 3));
    }
}

#[test]
fn a_setting_that_changes_the_protocol_is_refused_by_name_unless_it_is_off() {
    for (key, on, off) in [
        ("localSessionsEnabled", "true", "false"),
        ("observerMasterPort", "2191", "0"),
        ("zookeeper.forceSnapshotSync", "true", "false"),
        ("connection_throttle_tokens", "100", "0"),
    ] {
        let refusal = with(&format!("{key}={on}")).unwrap_err().to_string();
        assert!(refusal.contains(&format!("line 9: {key} changes what")), "{refusal}");
        assert_eq!(with(&format!("{key}={off}")).unwrap().warnings, []);
    }
    let refusal = with("electionAlg=1").unwrap_err().to_string();
    assert!(refusal.contains("line 9: electionAlg=1"), "{refusal}");
    assert_eq!(with("electionAlg=3").unwrap().warnings, []);
    let refusal = with("zookeeper.db.autocreate=false").unwrap_err().to_string();
    assert!(refusal.ends_with("write db.autocreate"), "{refusal}");
}

#[test]
fn settings_that_protect_reach_their_fields() {
    let config = with(
        "db.autocreate=false\nleaderServes=no\ndigest.enabled=false\nglobalOutstandingLimit=50\n\
         closeSessionTxn.enabled=false\nsnapSizeLimitInKb=-1\nzabscope.maxWatchMemoryMb=2\n\
         zabscope.peerSources=10.0.0.0/8, ::1\n",
    )
    .unwrap();
    let service = &config.service;
    assert_eq!(config.warnings, []);
    assert!(!config.creates_database && !service.leader_serves);
    assert!(!service.digests && !service.lists_ephemerals);
    assert_eq!((config.max_outstanding, service.max_watch_bytes), (Some(50), 2 << 20));
    assert_eq!(config.node.snap_size, zabscope_node::SnapSize::Unlimited);
    assert_eq!(format!("{:?}", config.peer_sources), "[10.0.0.0/8, ::1/128]");
}

#[test]
fn groups_and_weights_are_read_or_refused_by_their_line() {
    let config = with("group.2=3\nweight.1=3\ngroup.1=1:2").unwrap();
    let text = roster::text(&config.node.membership.active);
    assert!(
        text.ends_with("group.1=1:2\ngroup.2=3\nweight.1=3\nweight.2=1\nweight.3=1\nversion=0")
    );
    let is_quorum =
        |ids: [i64; 2]| config.node.members().quorums().tally(|id| ids.contains(&id.0)).is_quorum();
    assert_eq!([[1, 3], [2, 3], [1, 2]].map(is_quorum), [true, false, false]);

    for (lines, mistake) in [
        ("weight.1=2", "line 9: server 1 is in no group"),
        ("group.1=1:2", "line 9: server 3 is in no group"),
        ("group.1=1:2:3\ngroup.2=3", "line 10: server 3 is named twice"),
        ("group.1=1:2:3:4", "line 9: group.1 names server 4"),
        ("group.1=1,2,3", "line 9: group.1 must be ids"),
        ("group=1:2:3", "line 9: group must end in a number"),
        ("group.1=1:2:3\nweight.1=-1", "line 10: weight.1 must be a whole number"),
        ("group.1=1:2:3\nweight.1=0\nweight.2=0\nweight.3=0", "line 9: every weight is 0"),
        ("Group.1=1:2:3", "line 9: Group.1 changes what counts as a quorum"),
    ] {
        let error = with(lines).unwrap_err().to_string();
        assert!(error.contains(mistake), "{error}");
    }
}

#[test]
fn a_saved_change_is_read_back_and_zoo_cfg_keeps_all_its_other_lines() {
    let dir = tempfile::tempdir().unwrap();
    let cfg = dir.path().join("zoo.cfg");
    fs::create_dir(dir.path().join("data")).unwrap();
    fs::write(dir.path().join("data/myid"), "2").unwrap();
    let typed = format!("\u{feff}# 注释\n{CLEAN}reconfigEnabled=true").replace('\n', "\r\n");
    fs::write(&cfg, typed.replace("c:2888", "c:\\\r\n  2888")).unwrap();
    let read = || Reading::of(&cfg, dir.path()).unwrap().into_config().unwrap();
    let list = |text: &str| roster::parse(text.as_bytes()).map(std::sync::Arc::new);
    let without_us = list("server.1=a:1:2\nserver.3=c:1:2\nversion=100000002").unwrap();
    let next = list("server.1=a:1:2\nserver.4=d:1:2\nversion=100000007");
    for next in [next, None] {
        let (before, own) = (read(), "b:2888:3888".parse().unwrap());
        let lists = zabscope_node::Membership { active: without_us.clone(), next };
        before.dynamic_files.save(&lists, &before.node.membership, (before.node.id, &own)).unwrap();
        assert_eq!(read().node.membership, lists);
    }
    let text = fs::read_to_string(&cfg).unwrap();
    assert!(text.starts_with("# 注释\ntickTime=2000\n") && !text.contains("2888"), "{text}");
    assert!(fs::read_to_string(dir.path().join("zoo.cfg.bak")).unwrap().contains("server.1=a"));
}

#[test]
fn one_server_line_is_standalone_unless_that_is_disabled() {
    let one = "initLimit=1\nsyncLimit=1\ndataDir=data\nclientPort=1\nserver.2=b:2:3\n";
    assert!(read(one, "2").unwrap().node.is_standalone());
    assert!(!read(format!("{one}standaloneEnabled=false"), "2").unwrap().node.is_standalone());
}

#[test]
fn utf16_reads_like_utf8() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let config = read(utf16(CLEAN), utf16("3\r\n")).unwrap();
    assert_eq!((config.myid, config.node.tick.as_millis()), (Some(ServerId(3)), 2000));
}

#[test]
fn an_oversized_file_is_refused() {
    assert!(with(&"#\n".repeat(128 << 10)).unwrap_err().to_string().contains("256 KiB"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_file_is_read_or_refused(
        bytes in any::<Vec<u8>>(),
        lines in r"((server\.[0-9]|dataDir|tickTime)?[]\[=:;|#\\u0-9a é\r\n]{0,12}){0,6}",
    ) {
        for result in [read(&bytes, &bytes), with(&lines)] {
            prop_assert!(result.err().is_none_or(|error| !error.0.is_empty()));
        }
    }

    #[test]
    fn a_member_survives_being_printed(
        line in r"(\[::1\]|[a-z.]{1,9}):[1-4]{1,4}:[5-9]{1,4}(:observer)?(;(h:)?2181)?",
    ) {
        let member: Member = line.parse().unwrap();
        prop_assert_eq!(member.to_string().parse(), Ok(member));
    }
}
