//! The Live page on Apache's servers, on inspectors, on logs and on recordings.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Browser, Key, Site};
use crate::harness::Kind::Apache;
use crate::harness::{Demo, Ensemble, Process, wait_for, wait_until, write};
use crate::replay::{logs_of, texts_of};

const FILES: &str = "input[type=file]";

/// A subcommand that serves the app, and the address that it prints.
pub(super) fn serve(arguments: impl IntoIterator<Item = OsString>) -> (Process, String, TempDir) {
    let dir = tempfile::tempdir().unwrap();
    let log = dir.path().join("out");
    let mut command = Command::new(crate::binary());
    let process = Process::spawn(command.args(arguments).args(["--no-open", "--port=0"]), &log);
    let url = wait_for("the app's address", || {
        let text = fs::read_to_string(&log).unwrap();
        Some(text.split_once("App:")?.1.split_once('\n')?.0.trim().to_owned())
    });
    (process, url, dir)
}

impl Browser {
    pub(super) fn drop_files(&self, files: &[(String, String)]) {
        self.run::<()>(&format!(
            "const dataTransfer = new DataTransfer();
            for (const [name, text] of {}) dataTransfer.items.add(new File([text], name));
            document.body.dispatchEvent(new DragEvent('drop', {{ dataTransfer, bubbles: true }}));",
            json!(files)
        ));
    }
}

#[test]
fn two_of_three_java_servers_die_and_the_page_says_what_doctor_says() {
    let mut e = Ensemble::new(&[Apache; 3]).with("4lw.commands.whitelist=srvr").started();
    let leader = e.await_leader();
    let configs = [1, 2, 3].map(|id| OsString::from(e[id].cfg()));
    let (attach, url, _dir) = serve(["attach".into()].into_iter().chain(configs.clone()));
    let browser = Browser::start();
    browser.open(&url);
    browser.await_text("#verdict", "Serving: 3 of 3");
    browser.await_text("[data-state=LEADING] .note", "srvr");
    browser.await_text("[data-reign]", &format!("S{leader}, epoch"));
    assert!(!browser.has("[data-action=kill], [data-action=write]"));

    let survivor = leader % 3 + 1;
    (1..=3).filter(|id| *id != survivor).for_each(|id| e[id].kill());
    browser.await_text("[data-finding=fault]", "1 of 3 voters is up and LOOKING; a quorum needs 2");
    let states = (1..=3).map(|id| if id == survivor { "LOOKING" } else { "UNKNOWN" });
    wait_until("two to be out of sight", || browser.states() == Vec::from_iter(states.clone()));
    browser.await_element(".matrix [data-hears]");
    let doctor = Command::new(crate::binary()).args(["doctor", "--json"]).args(configs).output();
    let report: Value = serde_json::from_slice(&doctor.unwrap().stdout).unwrap();
    let cause = browser.each::<String>("[data-finding=fault] strong", "it.textContent").remove(0);
    assert_eq!(report["findings"][0]["cause"], cause);

    // The recording shows the same, with nothing running.
    browser.click("[data-action=save-recording]");
    let recording = browser.downloaded("zabscope-recording.json");
    drop((attach, e));
    let site = Site::export();
    browser.open(&site.url("#/live"));
    browser.upload(FILES, "incident.json", recording);
    browser.await_text("[data-finding=fault]", &cause);
    assert_eq!(browser.text("[data-live]"), "RECORDING");

    // In the sandbox it is as stuck, until a second server starts.
    browser.click("[data-action=try-a-fix]");
    browser.await_text("[data-assumptions]", "taken to be stopped");
    browser.click("[data-action=open-sandbox]");
    browser.click(&format!("[data-server='{leader}'] [data-action=start]"));
    browser.press(Key::End, 1);
    browser.await_text("#verdict", "Serving: 2 of 3");
}

#[test]
fn inspectors_are_dialled_directly_and_a_recording_holds_no_data() {
    let mut e = Ensemble::ours(3).started();
    let leader = e.await_leader();
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("#/live"));
    let [a, b, c] = [1, 2, 3].map(|id| e[id].http.address);
    browser.type_into("[name=addresses]", &format!("{a}, http://{b}/ {c}"));
    browser.click("[data-action=connect]");
    browser.await_text("#verdict", "Serving: 3 of 3");

    write(&mut e[leader].connect(), 3, b"top secret");
    let zxid = e[leader].zxid().unwrap();
    browser.await_text("[data-state=LEADING] .counters", &zxid.to_string());
    wait_until("no lag", || browser.text("[data-lag] b") == "0\n0");
    e[leader].kill();
    browser.await_element(&format!("[data-server='{leader}'][data-state=UNKNOWN]"));
    browser.await_text("#verdict", "Serving: 2 of 3");
    browser.await_text(&format!("[data-reign='{}']", zxid.epoch().0 + 1), "took over in");

    browser.click("[data-action=save-recording]");
    let recording = browser.downloaded("zabscope-recording.json");
    let as_numbers = json!(b"top secret").to_string();
    assert!(recording.contains("\"proposed\""));
    assert!(
        !recording.contains("secret") && !recording.contains(as_numbers.trim_matches(['[', ']']))
    );
}

#[test]
fn the_demo_freezes_cuts_partitions_and_heals() {
    let (demo, browser) = (Demo::start(3), Browser::start());
    browser.open(&format!("http://{}/#/live", demo.address));
    browser.await_text("#verdict", "Serving: 3 of 3");
    let act = |action: &str| browser.click(&format!("#why [data-action={action}]"));
    for (action, chip) in [("pause", "frozen"), ("cut", "cut"), ("partition", "partition")] {
        browser.click("[data-action=break]");
        if action == "partition" {
            browser.click("[data-group='1'] input");
        }
        act(action);
        wait_until(chip, || browser.text("[data-fault]").to_lowercase().contains(chip));
    }
    browser.click("[data-action=break]");
    act("heal");
    wait_until("no fault", || !browser.has("[data-fault]"));
    browser.await_text("#verdict", "Serving: 3 of 3");
}

#[test]
fn replay_opens_the_step_through() {
    let logs = logs_of("trunc").into_iter().map(OsString::from);
    let (_replay, url, _dir) = serve(["replay".into()].into_iter().chain(logs));
    let browser = Browser::start();
    browser.open(&url);
    browser.await_text("[data-action=ending]", "S3 leads epoch 2");
    browser.step_until("switches its vote");
    assert!(browser.text(".quote").contains("Notification: my state:LOOKING"));
    assert!(browser.text("#why .inferred").contains("Inferred"));
    assert!(browser.text(".figure .decides").contains("Server id"));
    browser.step_until("TRUNC");
}

#[test]
fn dropped_files_stay_in_the_browser_and_stay_text() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url(""));
    let requests =
        || browser.run::<usize>("return performance.getEntriesByType('resource').length");
    let markup = "<img src=x onerror=errors.push(1)>";
    let mut logs = texts_of("stuck-alone");
    logs[0].0 = format!("{markup}.log");
    logs[0].1 =
        logs[0].1.replace("zxid=0x0", &format!("zxid=0x0 {markup}")).replace("127.0.0.1", markup);
    browser.drop_files(&logs);
    browser.await_element("[data-live=replay]");
    let before = requests();
    browser.await_element("[data-finding=fault]");
    assert!(
        browser.run::<String>("return document.querySelector('#why').textContent").contains(markup)
    );
    assert!(!browser.has("img"));
    browser.click("#why [data-action=close]");
    browser.await_text(".quote pre", &format!("zxid=0x0 {markup}"));
    assert!(browser.text(".quote figcaption").contains(markup) && !browser.has("img"));
    browser.click("[data-action=sources]");
    browser.await_text("[data-report]", "skipped");
    assert!(browser.text("#why").contains("The limit is 200 MiB") && !browser.has("img"));

    // A server that never learns its id has no card, and still a diagnosis.
    let nameless = "[main] ERROR o.a.z.s.q.QuorumPeerMain - Invalid config, exiting abnormally\n\
        Caused by: java.lang.IllegalArgumentException: myid file is missing\n";
    browser.drop_files(&[("zk.log".to_owned(), nameless.to_owned())]);
    browser.await_text("[data-finding=fault]", "myid");

    browser.drop_files(&[("notes.txt".to_owned(), "a\nb\n".to_owned())]);
    browser.await_text(".notice", "failure (2 read)");
    browser.run::<()>(
        "const dataTransfer = new DataTransfer(), mib = new Blob([new Uint8Array(1 << 20)]);
        dataTransfer.items.add(new File(Array(201).fill(mib), 'big.log'));
        dispatchEvent(new DragEvent('drop', { dataTransfer }));",
    );
    browser.await_text(".notice", "limit of 200 MiB");
    assert_eq!(requests(), before);

    browser.open(&site.url("#/live/replay?files=forgotten"));
    browser.await_text(".notice", "Open them again");

    let own: String = browser.run("return location.host");
    browser.open(&site.url(&format!("#/live?at={}", format!("{own},").repeat(17))));
    browser.await_text(".notice", "at most 16 addresses");
}

/// Stands in for the page's inspector, and notes the app's memory as it is instantiated.
const FAKE_BRIDGE: &str = "
    window.WebSocket = class extends EventTarget {
        constructor() { super(); window.bridge = this; }
        close() {}
        tell(event) { this.dispatchEvent(new MessageEvent('message', { data: JSON.stringify(event) })); }
    };
    for (const name of ['instantiate', 'instantiateStreaming']) {
        const original = WebAssembly[name];
        WebAssembly[name] = async (...given) => {
            const made = await original(...given);
            window.memory = (made.instance ?? made).exports.memory;
            return made;
        };
    }";

#[test]
fn an_exported_site_does_not_dial_its_file_host() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": FAKE_BRIDGE }));
    browser.open(&site.url("#/live"));
    browser.await_element("[data-action=connect]");
    assert!(browser.run::<bool>("return window.bridge === undefined"));
}

#[test]
fn an_inspector_that_lists_too_many_servers_is_refused() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": FAKE_BRIDGE }));
    browser.open(&site.url("#/live?at=127.0.0.1"));
    browser.run::<()>(
        "const members = { voters: [...Array(65).keys()], observers: [] };
        bridge.tell({ hello: { version: 1, members, server: null, demo: false } });",
    );
    browser.await_text(".notice", "more than 64 servers");
    assert!(!browser.has("[data-server]"));
}

/// Three Apache servers polled once a second, with a new leader every five minutes.
const HALF_A_DAY: &str = "
    window.second ??= 0;
    for (let batch = 0; batch < 48; batch++) {
        const records = [];
        for (const end = second + 900; second < end; second++) {
            const epoch = 1 + Math.floor(second / 300), counter = second % 300;
            for (const server of [1, 2, 3]) {
                const state = counter < 2 ? 'LOOKING' : epoch % 3 + 1 == server ? 'LEADING' : 'FOLLOWING';
                const last_zxid = '0x' + (BigInt(epoch) << 32n | BigInt(counter)).toString(16);
                const status = { state, phase: counter < 2 ? 'election' : 'broadcast', current_epoch: epoch, last_zxid };
                const cause = { observed: { poll: { changed: counter == 0 || counter == 2 } } };
                records.push({ server, boot: 1, seq: second + 1, at: second * 1e6, evidence: 'srvr', cause, status });
            }
        }
        bridge.tell({ records });
        while (!document.querySelector(`[data-reign='${second / 300}']`)) await new Promise(done => setTimeout(done, 20));
    }
    return [memory.buffer.byteLength, document.querySelectorAll('*').length];";

#[test]
#[ignore = "takes a minute"]
fn memory_stays_flat_over_three_days() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": FAKE_BRIDGE }));
    browser.open(&site.url("#/live?at=127.0.0.1"));
    browser.run::<()>(
        "bridge.tell({ hello: { version: 1, members: { voters: [1, 2, 3], observers: [] }, server: null, demo: false } })",
    );
    let measure = |half: u32| {
        let [wasm, elements] = browser.run::<[u64; 2]>(HALF_A_DAY);
        browser.devtools("HeapProfiler.collectGarbage", json!({}));
        let heap =
            browser.devtools("Runtime.getHeapUsage", json!({}))["usedSize"].as_f64().unwrap();
        println!(
            "{:2} h: wasm {} KiB, JavaScript {:.0} KiB, {elements} elements",
            12 * half,
            wasm >> 10,
            heap / 1024.0
        );
        wasm as f64 + heap
    };
    let sizes = Vec::from_iter((1..=6).map(measure));
    assert!(sizes[5] < sizes[1] * 1.05, "{sizes:?}");
}
