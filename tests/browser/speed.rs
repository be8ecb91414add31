//! How long the app takes to load, to open what it is given, to step and to seek. See docs/performance.md.

use std::time::Instant;

use serde_json::json;

use super::{Browser, Site};
use crate::harness::{Demo, wait_until};
use crate::speed::{SCALES, history, pipeline, repeated_logs};

/// Each sample is an input dispatched as a frame begins, timed until the step is painted.
const MEASURE: &str = "
    const scrubber = document.querySelector('.scrubber input'), why = document.querySelector('#why');
    const inFrame = act => new Promise(done => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = done;
        act();
        channel.port2.postMessage(0);
    }));
    const sample = async (step, act) => {
        let began;
        await inFrame(() => { began = performance.now(); act(); });
        while (why.dataset.step != step) await inFrame(() => {});
        return performance.now() - began;
    };
    const seek = step => {
        scrubber.value = step;
        scrubber.dispatchEvent(new Event('input', { bubbles: true }));
    };
    const steps = [], seeks = [];
    for (let n = 1; n <= 100; n++) {
        const target = Math.floor((n * 0.618034) % 1 * (scrubber.max - 5));
        seeks.push(await sample(target, () => seek(target)));
        for (let step = target + 1; step <= target + 5; step++)
            steps.push(await sample(step, () => dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' }))));
    }
    return [+scrubber.max, steps, seeks]";

/// Presses the right arrow in every frame. Resolves to the time of the first step, and the bytes fetched.
const FIRST_STEP: &str = "
    window.firstStep = new Promise(done => (function press() {
        const bytes = performance.getEntries().reduce((sum, it) => sum + (it.transferSize ?? 0), 0);
        if (document.querySelector('#why')?.dataset.step > 0) return done([performance.now(), bytes]);
        dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' }));
        requestAnimationFrame(press);
    })())";

/// Plays at 2×, or pauses.
const PLAY: &str = "
    const speed = document.querySelector('.speed select');
    speed.selectedIndex = 2;
    speed.dispatchEvent(new Event('change', { bubbles: true }));
    document.querySelector('[data-action=play]').click()";

/// Resolves to the times between frames, for ten seconds.
const GAPS: &str = "
    const gaps = [], began = await new Promise(requestAnimationFrame);
    for (let last = began; last < began + 10000; ) {
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
    }
    return gaps";

fn frames(browser: &Browser) -> String {
    let gaps: Vec<f64> = browser.run(GAPS);
    let rate = 1000.0 * gaps.len() as f64 / gaps.iter().sum::<f64>();
    format!("{rate:.1} frames a second, {}", summary(gaps))
}

fn summary(mut samples: Vec<f64>) -> String {
    samples.sort_by(f64::total_cmp);
    let at = |percent: usize| samples[(samples.len() - 1) * percent / 100];
    format!("median {:.1} ms, p95 {:.1} ms, worst {:.1} ms", at(50), at(95), at(100))
}

#[test]
#[ignore = "a benchmark, for a release build on a quiet machine"]
fn first_load_step_and_seek() {
    let (site, browser) = (Site::export(), Browser::start());
    let demo = Demo::start(1);
    let network = json!({ "offline": false, "latency": 40, "downloadThroughput": 10e6 / 8.0, "uploadThroughput": 10e6 / 8.0 });
    let lessons = [format!("http://{}/", demo.address), site.url("")];
    for (host, url) in ["zabscope", "a plain file host"].into_iter().zip(lessons) {
        let browser = Browser::start();
        browser.devtools("Network.enable", json!({}));
        browser.devtools("Network.emulateNetworkConditions", network.clone());
        browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": FIRST_STEP }));
        browser.open(&format!("{url}#/lesson/startup-5"));
        let (ms, bytes): (f64, u64) = browser.run("return await window.firstStep");
        println!("cold load from {host}: {} kB, first step after {ms:.0} ms", bytes / 1000);
    }
    drop(demo);

    browser.set_motion(true);
    browser.open(&site.url("#/sandbox"));
    for steps in [10_000, 100_000] {
        browser.upload(".topbar input[type=file]", "long.toml", history(steps).to_toml());
        let began = Instant::now();
        let loaded = format!("return document.querySelector('.scrubber input').max >= {steps}");
        wait_until("the run to load", || browser.run(&loaded));
        let loading = began.elapsed();
        let (length, steps, seeks): (u64, _, _) = browser.run(MEASURE);
        println!("9 servers, {length} steps, opened in {loading:.1?}");
        println!("  step: {}\n  seek: {}", summary(steps), summary(seeks));
        browser.run::<()>(PLAY);
        println!("  in motion: {}", frames(&browser));
        browser.run::<()>(PLAY);

        let link: String = browser.run("return location.href");
        let began = Instant::now();
        browser.open(&link);
        wait_until("the link to open", || browser.run(&loaded));
        println!("  its link of {} bytes opens in {:.1?}", link.len(), began.elapsed());
    }
}

#[test]
#[ignore = "a benchmark, for a release build on a quiet machine"]
fn dropped_logs_and_recordings() {
    for scale in SCALES {
        let (site, browser) = (Site::export(), Browser::start());
        let open = |what: &str, give: &dyn Fn()| {
            browser.open(&site.url("#/live"));
            let began = Instant::now();
            give();
            browser.await_element("[data-live=replay]");
            let took = began.elapsed();
            let (length, steps, seeks): (u64, _, _) = browser.run(MEASURE);
            println!("{what}, {length} steps, opened in {took:.1?}");
            println!("  step: {}\n  seek: {}", summary(steps), summary(seeks));
        };
        let (dir, logs) = (tempfile::tempdir().unwrap(), repeated_logs(20 * scale));
        logs.iter().for_each(|(name, text)| std::fs::write(dir.path().join(name), text).unwrap());
        let paths = Vec::from_iter(logs.iter().map(|it| dir.path().join(&it.0)));
        let size = logs.iter().map(|(_, text)| text.len()).sum::<usize>() / 1000;
        let give = || browser.upload_all("input[type=file]", &paths);
        open(&format!("{size} kB of logs"), &give);

        browser.click("[data-action=save-recording]");
        let recording = browser.downloaded("zabscope-recording.json");
        let give = || browser.upload("input[type=file]", "saved.json", &recording);
        open(&format!("a recording of {} kB", recording.len() / 1000), &give);
    }
}

#[test]
#[ignore = "a benchmark, for a release build on a quiet machine"]
fn live_under_full_load() {
    for servers in [3, 9] {
        let (demo, browser) = (Demo::start(servers), Browser::start());
        browser.set_motion(true);
        browser.open(&format!("http://{}/#/live", demo.address));
        browser.await_text("#verdict", &format!("Serving: {servers} of {servers}"));
        let (began, client) = (Instant::now(), demo.clients[0]);
        let load = std::thread::spawn(move || pipeline(client, |_| began.elapsed().as_secs() < 11));
        let frames = frames(&browser);
        println!("{servers} servers at {} writes a second: {frames}", load.join().unwrap() / 11);
        browser.await_text("#verdict", &format!("Serving: {servers} of {servers}"));
    }
}
