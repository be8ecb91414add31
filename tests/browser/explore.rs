//! The Explore page: a search in a worker, and the runs that it opens in the sandbox.

use super::{Browser, Key, Site};
use crate::harness::wait_until;

fn await_coverage(browser: &Browser, kind: &str) {
    wait_until(kind, || browser.has(&format!("[data-coverage={kind}]")));
}

#[test]
fn three_servers_have_three_endings_and_each_opens_as_a_branch() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("?lang=en#/sandbox"));
    browser.upload("input[type=file]", "three.toml", "voters = 3\nscript = ['start 1 2 3']");
    browser.await_text("#verdict", "of 3");
    browser.click("[data-action=explore]");
    await_coverage(&browser, "complete");
    let mut leaders = browser.each::<String>("[data-leaders]", "it.dataset.leaders");
    leaders.sort();
    assert_eq!(leaders, ["2", "2 3", "3"]);
    browser.await_text(".always", "S1 never leads");
    browser.click("[data-export='endings.svg']");
    assert!(browser.downloaded("endings.svg").contains("S2 leads"));

    browser.click(".ending:has([data-leaders='2']) [data-action=step-through]");
    browser.click("[data-action=to-end]");
    browser.await_text("#verdict", "S2 leads");
    browser.click("[data-action=branches]");
    browser.await_text("[data-branch='2']", "Found by Explore");

    browser.run::<()>("history.back()");
    await_coverage(&browser, "complete");
    for (claim, verdict) in [
        ("one server says LEADING", "mistake"),
        ("state = [1, 'LEADING']", "no"),
        ("leaders = 2", "yes"),
    ] {
        browser.run::<()>("document.querySelector('[name=claim]').value = ''");
        browser.type_into("[name=claim]", claim);
        browser.click("[data-action=find-run]");
        wait_until(verdict, || browser.has(&format!("[data-claim={verdict}]")));
    }
    browser.reload();
    await_coverage(&browser, "complete");
    browser.click("[data-action=see-claim]");
    wait_until("two leaders", || browser.each::<bool>(".card .state.leading", "true").len() == 2);
}

#[test]
fn a_large_search_can_be_cancelled_and_a_broken_rule_has_a_counterexample() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("?lang=en#/sandbox"));
    browser.press(Key::Right, 5);
    browser.click("[data-action=explore]");
    browser.choose("[data-bound=timers] select", "may take over 200 ms");
    browser.click("[data-action=cancel]");
    await_coverage(&browser, "cancelled");
    assert!(!browser.has(".ending, .always"));

    browser.choose("[data-bound=timers] select", "are faster than any timer");
    browser.choose("[data-bound=rules] select", "Count an emptied server, as Apache does");
    wait_until("the link", || browser.has("[data-counterexample]"));
    browser.click("[data-counterexample]");
    wait_until("the violation", || browser.has("[data-violation=no-acknowledged-write-lost]"));
    browser.click("[data-action=see-violation]");
    browser.await_text("[data-action=invariants]", "broken");
}
