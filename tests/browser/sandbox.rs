//! Breaking things, branching, and links and files.

use std::process::Command;

use serde_json::json;

use super::{Browser, Key, Site};
use crate::harness::wait_for;

const FILE_INPUT: &str = ".topbar input[type=file]";

fn open_serving(site: &Site) -> Browser {
    let browser = Browser::start();
    browser.open(&site.url("#/sandbox"));
    browser.press(Key::End, 1);
    browser
}

/// The address is rewritten a moment after the step.
fn link(browser: &Browser) -> String {
    let step = format!("&step={}&", browser.step());
    wait_for("the address", || {
        Some(browser.run::<String>("return location.href")).filter(|url| url.contains(&step))
    })
}

#[test]
fn the_second_half_of_a_double_click_presses_no_other_control() {
    let site = Site::export();
    let browser = open_serving(&site);
    let click = |action: &str, count: u32| {
        browser.run::<()>(&format!(
            "document.querySelector('[data-action={action}]')
                .dispatchEvent(new MouseEvent('click', {{ bubbles: true, detail: {count} }}))"
        ));
    };
    click("break", 1);
    click("cut", 1);
    browser.await_element("[data-action=add-note]");
    click("add-note", 2);
    assert!(!browser.has("[data-action=done]"));
    click("add-note", 1);
    browser.await_element("[data-action=done]");
}

#[test]
fn a_partition_is_built_shared_undone_and_healed() {
    let site = Site::export();
    let browser = open_serving(&site);
    browser.press('f', 1);
    for server in [4, 5] {
        browser.click(&format!("[data-group='1'] label:nth-child({server})"));
    }
    browser.click("[data-action=partition]");
    assert_eq!(browser.text("[data-fault]"), "Partition: S1 S2 S3 | S4 S5");
    browser.press(Key::End, 1);
    assert_eq!(browser.states(), ["FOLLOWING", "FOLLOWING", "LEADING", "LOOKING", "LOOKING"]);

    browser.press(Key::Left, 9);
    let shown = browser.text(".theatre, #why");
    browser.open(&link(&browser));
    browser.await_element("[data-fault]");
    assert_eq!(browser.text(".theatre, #why"), shown);

    browser.press(Key::End, 1);
    browser.click("[data-fault] button");
    assert!(browser.text("#why .eyebrow").ends_with("a repair"));
    browser.press(Key::End, 1);
    assert_eq!(browser.states(), ["FOLLOWING", "FOLLOWING", "LEADING", "FOLLOWING", "FOLLOWING"]);
    browser.click("[data-action=undo]");
    assert!(browser.has("[data-fault]"));
}

#[test]
fn acting_in_the_past_keeps_the_old_future_as_a_branch() {
    let site = Site::export();
    let browser = open_serving(&site);
    browser.press(Key::Home, 1);
    browser.press(Key::Right, 17);
    browser.click("[data-action=messages]");
    assert!(
        browser.each::<bool>(".choices li", "true").len()
            >= browser.each::<bool>(".token.flying", "true").len()
    );
    browser.press(Key::Escape, 1);
    browser.click(".token[data-message='5>3']");
    browser.click("#why [data-action=deliver]");
    assert!(browser.text("#why .eyebrow").ends_with("S3 receives a vote from S5"));
    browser.click("[data-server='5'] [data-action=menu]");
    browser.click("#why [data-action=crash]");
    browser.press(Key::End, 1);
    assert_eq!(browser.states()[3..], ["LEADING", "DOWN"]);

    browser.click("a[href='#/lessons']");
    browser.click("a[href='#/sandbox']");
    browser.reload();
    browser.click("[data-action=branches]");
    assert_eq!(
        browser.text("[data-branch] b"),
        "#1 Five empty servers\n#2 S5 → S3 arrives first, S5 crashes"
    );
    assert!(
        browser.text("[aria-current] small").starts_with("From step 17 of #1 · Ends: S4 leads")
    );
    browser.click("[data-branch='1']");
    assert_eq!(browser.step(), "17");
    browser.click("[data-action=undo]");
    assert_eq!(browser.text("[data-branch] b"), "#1 Five empty servers\n#2 S5 → S3 arrives first");
    browser.reload();
    browser.click("[data-action=redo]");
    browser.click("[data-action=branches]");
    assert!(browser.text("[data-branch] b").ends_with("S5 crashes"));
}

#[test]
fn a_write_through_a_minority_leader_is_proposed_and_discarded_at_the_heal() {
    let site = Site::export();
    let browser = open_serving(&site);
    let write_through = |server: u32| {
        browser.click("[data-action=clients]");
        browser.click(&format!("[data-command='write {server}']"));
    };
    run_command(&browser, "partition 1,2,3 4,5");
    write_through(5);
    browser.step_until("S5 counts S4’s ACK");
    assert_eq!(browser.text(".acks"), "ACKs of 1:3451 short");
    assert!(browser.text("[data-client=alice]").contains("waits for create /w1"));
    browser.press(Key::End, 1);
    write_through(1);
    browser.press(Key::End, 1);
    browser.click("[data-fault] button");
    browser.step_until("discards create /w1");
    assert!(browser.text("[data-client=alice]").contains("create /w1 was discarded"));
    browser.press(Key::End, 1);
    assert_eq!(browser.text("[data-server='5'] [data-znode]"), "no /w1\n/w2 = 2");
}

fn run_command(browser: &Browser, command: &str) {
    browser.click("[data-action=clients]");
    browser.type_into("[name=command]", &format!("{command}{}", char::from(Key::Enter)));
}

#[test]
fn what_was_typed_outlasts_a_mistake_and_another_panel() {
    let site = Site::export();
    let browser = open_serving(&site);
    run_command(&browser, "write 9");
    browser.await_text(".notice", "S9, which is not a member");
    assert_eq!(browser.each::<String>("[name=command]", "it.value"), ["write 9"]);
    browser.click(".notice button");
    browser.press(Key::Escape, 1);
    assert!(!browser.has(".panel-heading"));

    browser.click("[data-action=set-up]");
    browser.type_into("[name=tickTime]", "1");
    browser.click("[data-server='2'] [data-action=menu]");
    browser.click("[data-action=set-up]");
    browser.click("[data-action=apply]");
    browser.await_text("#why [role=alert]", "tickTime (ms) must be from 10");
}

#[test]
fn a_saved_file_has_its_step_and_the_same_verdict_on_the_command_line() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("?lang=zh#/lessons"));
    let scenario = "version = 2\nvoters = 3\nswitches = ['ack-before-fsync']\nscript = ['start 1 2', \
        'write 2', 'until idle', 'slow-disk 1 1s', 'slow-disk 2 1s', 'write 2', 'wait 9ms', 'mark']\nat = 'all.mark.1'\nfingerprint = '1-0'";
    browser.drop_files(&[("lie.toml".to_owned(), scenario.to_owned())]);
    browser.await_element("[data-client=c2]");
    for server in [1, 2] {
        browser.click(&format!("[data-server='{server}'] [data-action=menu]"));
        browser.click("#why [data-action=power-loss]");
    }
    run_command(&browser, "start 1 2");
    let step = browser.step();
    browser.click("[data-action=save]");
    let saved = browser.downloaded("scenario.toml");
    browser.press(Key::End, 1);
    browser.click("[data-action=invariants]");
    assert!(browser.text("#why pre").contains("却没有 1:3"), "{}", browser.text("#why"));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &saved).unwrap();
    let output =
        Command::new(crate::binary()).args(["sim", "--json"]).arg(file.path()).output().unwrap();
    let ending: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(ending["violations"][0]["invariant"], "no-acknowledged-write-lost");
    assert_eq!((&ending["leaders"], &ending["serving"]), (&json!([2]), &json!([1, 2])));
    assert_eq!(
        (&ending["servers"][0]["current_epoch"], &ending["servers"][2]["state"]),
        (&json!(2), &json!("DOWN"))
    );

    browser.open(&site.url("#/sandbox"));
    browser.upload(FILE_INPUT, "saved.toml", saved);
    browser.await_element(&format!("#why[data-step='{step}']"));
}

#[test]
fn the_set_up_refuses_an_impossible_disk_with_its_reason() {
    let site = Site::export();
    let browser = open_serving(&site);
    browser.click("[data-action=set-up]");
    browser.choose("select[aria-label=Voters]", "3");
    browser.type_into("[name=log-1]", "1:1-1:5");
    browser.click("[data-action=apply]");
    assert!(browser.text("#why [role=alert]").contains("no majority has accepted that epoch"));
    assert_eq!(browser.states().len(), 5);

    browser.type_into("[name=log-2]", "1:1-1:4");
    browser.click("[data-action=apply]");
    browser.press(Key::End, 1);
    assert_eq!(browser.states(), ["LEADING", "FOLLOWING", "FOLLOWING"]);
}

#[test]
fn files_save_and_open_and_bad_ones_leave_the_run_alone() {
    let site = Site::export();
    let browser = open_serving(&site);
    browser.click("[data-action=clients]");
    browser.type_into(
        "[name=command]",
        &format!("client <b>x create /<i> <script>{}", char::from(Key::Enter)),
    );
    browser.step_until("succeeded");
    assert!(browser.text("#why h2").starts_with("<b>x is told that “create /<i> <script>”"));
    browser.click("[data-action=save]");
    let saved = browser.downloaded("scenario.toml");
    browser.click("[data-action=export-svg]");
    let svg = browser.downloaded("timeline.svg");
    assert!(
        svg.starts_with("<svg xmlns=\"http://www.w3.org/2000/svg\"")
            && svg.contains("stroke=\"rgb(")
    );

    let (shown, good_link) = (browser.text("main"), link(&browser));
    let refused = |message: &str| {
        browser.await_text(".notice", message);
        assert_eq!(browser.text("main"), shown);
        browser.click(".notice button");
    };
    let bad_files = [
        ("voters = <img src=x>".to_owned(), "<img src=x>"),
        ("version = 99".to_owned(), "format version 99"),
        ("voters = 10".to_owned(), "from 1 to 9"),
        ("#".repeat(300_000), "the limit is 256 KiB"),
    ];
    for (content, message) in bad_files {
        browser.upload(FILE_INPUT, "bad.toml", content);
        refused(message);
    }
    browser.run::<()>(&format!("location.href = '{}'", &good_link[..good_link.len() - 9]));
    refused("This link is damaged");
    assert!(!browser.has("body :is(img, script, i:not(.ticks i, .keys i))"));

    browser.press(Key::Home, 1);
    // As Notepad would save it.
    browser.upload(FILE_INPUT, "again.toml", format!("\u{feff}{}", saved.replace('\n', "\r\n")));
    browser.await_text("#why h2", "<b>x is told");
}
