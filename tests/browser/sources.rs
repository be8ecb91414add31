//! The Live page says what it knows, and keeps what it was given.

use std::ffi::OsString;
use std::fs;

use rustix::process::Signal;

use super::live::serve;
use super::{Browser, Site};
use crate::harness::Kind::Apache;
use crate::harness::{Ensemble, wait_until, write};
use crate::replay::texts_of;

#[test]
fn a_source_that_hangs_is_lost_and_history_shows_the_gap() {
    let mut e = Ensemble::new(&[Apache; 3]).started();
    let leader = e.await_leader();
    write(&mut e[leader].connect(), 3, b"x");
    let hosts = Vec::from_iter(e.servers.iter().map(|it| it.client.address.to_string()));
    let (attach, url, _dir) = serve(["attach", &hosts.join(",")].map(OsString::from));
    let browser = Browser::start();
    browser.open(&url);
    browser.await_text("#verdict", "Serving: 3 of 3");
    browser.await_text("[data-state=LEADING] [data-vital=reads]", "0 reads/s");

    attach.signal(Signal::STOP);
    e[leader].kill();
    browser.await_element("[data-live=lost]");
    assert_eq!(browser.states(), ["UNKNOWN"; 3]);
    browser.click("[data-action=diagnosis]");
    browser.await_text("#why", "Nothing is known of the servers");
    assert!(!browser.has("[data-finding=fault]") && !browser.text("#why").contains("No fault"));

    e.await_leader();
    attach.signal(Signal::CONT);
    browser.await_text("#verdict", "Serving: 2 of 3");
    browser.await_text("[data-period=gap]", "not watched");
    browser.await_text("[data-finding=fault]", &format!("Server {leader} cannot be reached"));

    // Nothing was written in the new epoch, and yet the follower has lost nothing.
    browser.click("[data-action=try-a-fix]");
    browser.await_text("[data-assumptions]", "taken to be stopped");
    assert!(!browser.text("[data-assumptions]").contains("lost their data"));
}

#[test]
fn logs_survive_other_pages_a_reload_and_a_wrong_file() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("#/live"));
    browser.drop_files(&texts_of("leader-crash"));
    let is_shown = || browser.await_text("[data-action=ending]", "S3 leads epoch 2");
    is_shown();
    browser.step_until("switches its vote");
    let step = browser.step();

    browser.click("nav a[href='#/lessons']");
    browser.click("nav a[href^='#/live']");
    is_shown();
    browser.click("nav a[href='#/sandbox']");
    browser.await_element("[data-action=undo]");
    browser.back();
    is_shown();
    browser.drop_files(&[("notes.txt".to_owned(), "shopping".to_owned())]);
    browser.await_text(".notice", "No line is about");
    is_shown();
    assert_eq!(browser.step(), step);
    wait_until("the step to be in the address", || {
        browser.run::<String>("return location.hash").ends_with(&format!("step={step}"))
    });
    browser.reload();
    is_shown();
    assert_eq!(browser.step(), step);
    browser.run::<()>("location.hash = location.hash.replace(/step=.*/, 'step=2')");
    browser.await_element("#why[data-step='2']");
}

#[test]
fn a_paste_gets_its_root_cause_with_the_consequences_folded_under_it() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("#/live"));
    browser.await_element("[name=log]");
    let case = |name| {
        let path =
            format!("{}/../tests/cases/doctor/{name}/server.log", env!("CARGO_MANIFEST_DIR"));
        serde_json::json!(fs::read_to_string(path).unwrap())
    };
    browser
        .run::<()>(&format!("document.querySelector('[name=log]').value = {}", case("gc-pause")));
    browser.click("[data-action=read-paste]");
    browser.await_text("[data-finding=fault] .quote", "14230 ms");
    assert_eq!(
        browser.each::<bool>("[data-finding=fault] details [data-consequence]", "true").len(),
        1
    );
    assert!(browser.text("#verdict").contains("Nothing says how many"));

    browser.run::<()>(&format!(
        "const clipboardData = new DataTransfer();
        clipboardData.setData('text', {});
        document.body.dispatchEvent(new ClipboardEvent('paste', {{ clipboardData, bubbles: true }}));",
        case("partial-txn")
    ));
    wait_until("the second paste", || browser.text("[data-finding=fault]").contains("is torn"));
}
