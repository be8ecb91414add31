//! The app for everyone: axe-core's rules, phones, and the projector.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{Browser, Key, Site};
use crate::harness::run;

const AXE_VERSION: &str = "4.10.3";

fn axe_source() -> String {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("axe-{AXE_VERSION}"));
    let script = prefix.join("node_modules/axe-core/axe.min.js");
    if !script.exists() {
        let install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"];
        run(Command::new("npm").args(install).arg(&prefix).arg(format!("axe-core@{AXE_VERSION}")));
    }
    fs::read_to_string(script).unwrap()
}

/// Visits each kind of view, and has `check` look at it.
fn tour(browser: &Browser, site: &Site, check: impl Fn(&str)) {
    for page in [
        "",
        "lessons",
        "lesson/ports",
        "lesson/why-a-leader?part=3&step=99",
        "lesson/write?tab=code&step=9",
        "myths",
        "glossary",
    ] {
        browser.open(&site.url(&format!("?lang=en#/{page}")));
        check(page);
    }
    browser.drop_files(&crate::replay::texts_of("wrong-election-port"));
    browser.await_element("[data-finding=fault]");
    check("a diagnosis");
    browser.open_example(site, "Five servers");
    browser.step_until("S1 switches its vote to S3");
    check("a vote");
    for panel in ["break", "set-up"] {
        browser.run::<()>(&format!("document.querySelector('[data-action={panel}]').click()"));
        check(panel);
    }
    browser.choose("select[aria-label=Examples]", "Three ways to catch up");
    browser.step_until("S5 must cut");
    browser.click("[data-action=language]");
    check("a sync, in Chinese");
}

#[test]
fn axe_finds_no_serious_violation_in_either_theme_and_a_phone_never_scrolls_sideways() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": axe_source() }));
    for (width, height) in [(1440, 900), (390, 844)] {
        browser.resize(width, height);
        tour(&browser, &site, |view| {
            let violations: Vec<String> = browser.run(
                "const found = [];
                for (const [theme, options] of [['light', {}], ['dark', { runOnly: ['color-contrast'] }]]) {
                    document.documentElement.dataset.theme = theme;
                    for (const it of (await axe.run({ ...options, resultTypes: ['violations'] })).violations)
                        if (['serious', 'critical'].includes(it.impact))
                            found.push(`${theme} ${it.id}: ${it.nodes.map(node => node.target).join(' | ')}`);
                }
                return found",
            );
            assert_eq!(violations, [""; 0], "{view} at {width} px");
            let overflow: u32 = browser.run(
                "const root = document.documentElement; return root.scrollWidth - root.clientWidth",
            );
            assert_eq!(overflow, 0, "{view} at {width} px");
        });
    }
}

#[test]
fn present_mode_has_no_small_text_and_steps_with_a_clicker() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.resize(1280, 720);
    for (example, step) in
        [("Five servers", "S1 switches its vote to S3"), ("Three ways", "S5 must cut")]
    {
        browser.open_example(&site, example);
        browser.step_until(step);
        browser.click("[data-action=present]");
        let small: Vec<String> = browser.run(
            "const has_text = it => [...it.childNodes].some(node => node.nodeType == 3 && node.data.trim());
            return [...document.querySelectorAll('body *')]
                .filter(it => has_text(it) && it.checkVisibility() && parseFloat(getComputedStyle(it).fontSize) < 20)
                .map(it => it.outerHTML)",
        );
        assert_eq!(small, [""; 0]);
        assert!(!browser.has(".timeline"));
        let before: usize = browser.step().parse().unwrap();
        browser.press(Key::PageDown, 2);
        browser.press(Key::PageUp, 1);
        assert_eq!(browser.step(), (before + 1).to_string());
    }
}
