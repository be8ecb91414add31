//! Breaking things, branching, and links and files.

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
    let shown = browser.text("main");
    browser.open(&link(&browser));
    browser.await_element("[data-fault]");
    assert_eq!(browser.text("main"), shown);

    browser.press(Key::End, 1);
    browser.click("[data-fault] button");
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
    let choice = browser.text(".choices li:last-child");
    browser.click(".choices li:last-child button");
    let (from, to) = (&choice[..2], &choice["S1 → ".len()..][..2]);
    let how = if choice.contains("votes for") { "receives a vote from" } else { "is called by" };
    let delivered = browser.text("#why .eyebrow");
    assert!(delivered.ends_with(&format!("{to} {how} {from}")), "{choice}: {delivered}");
    browser.click("[data-server='5'] [data-action=menu]");
    browser.click("#why [data-action=crash]");
    browser.press(Key::End, 1);
    assert_eq!(browser.states()[3..], ["LEADING", "DOWN"]);
    let branches = browser.text(".branches option");
    assert!(branches.starts_with("main · S5 leads epoch 1.\n#1 from step 17 · "), "{branches}");
    assert!(branches.ends_with("S4 leads epoch 1."), "{branches}");

    browser.choose(".branches select", "main");
    assert_eq!(browser.states()[4], "LEADING");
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
    assert!(!browser.has("body :is(img, script, i:not(.ticks i))"));

    // As Notepad would save it.
    browser.upload(FILE_INPUT, "again.toml", format!("\u{feff}{}", saved.replace('\n', "\r\n")));
    browser.await_element("#why[data-step='0']");
    browser.step_until("<b>x is told");
}
