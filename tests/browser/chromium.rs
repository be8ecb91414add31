//! Headless Chromium, driven through chromedriver.

use std::fs;
use std::process::Command;

use axum::http::Method;
use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use url::Url;

use crate::harness::{PATIENCE, Process, wait_for, wait_until};

/// Runs before each page, so that a panic or a refused request fails the test.
pub const COLLECT_ERRORS: &str = "window.errors = [];
    addEventListener('error', event => errors.push(event.message));
    addEventListener('unhandledrejection', event => errors.push(String(event.reason)));
    addEventListener('securitypolicyviolation', event => errors.push(event.violatedDirective));";

/// WebDriver clicks where an element was a moment ago. If it has moved, the click must do nothing.
const CATCH_MISSES: &str = "addEventListener('click', click => {
    if (window.aim && click.isTrusted && !click.target.closest(aim)) {
        window.hasMissed = true;
        click.stopImmediatePropagation();
        click.preventDefault();
    }
    window.aim = null;
}, true);";
const HAS_HIT: &str = "const hasHit = !window.hasMissed;
    window.aim = window.hasMissed = null;
    return hasHit";

/// When drawing is slow, Yew yields to a timer between one component and the next.
pub const DRAWN: &str = "const drawn = async () => {
    for (let turn = 0; turn < 8; turn++) await new Promise(done => setTimeout(done));
};";

pub struct Browser {
    runtime: Runtime,
    client: Client,
    _driver: Process,
    dir: TempDir,
}

impl Browser {
    /// With a window of 1440 by 900, in English.
    pub fn start() -> Self {
        let dir = TempDir::with_prefix("zabscope-test-").unwrap();
        let log = dir.path().join("chromedriver.log");
        let driver = Process::spawn(Command::new("chromedriver").arg("--port=0"), &log);
        let port: u16 = wait_for("chromedriver to print its port", || {
            let text = fs::read_to_string(&log).unwrap();
            text.split_once("successfully on port ")?.1.split_once('.')?.0.parse().ok()
        });
        let mut args = vec![
            "--headless".to_owned(),
            "--disable-gpu".to_owned(),
            "--disable-quic".to_owned(),
            "--no-first-run".to_owned(),
            "--disable-background-networking".to_owned(),
            "--disable-component-update".to_owned(),
            "--disable-sync".to_owned(),
            "--accept-lang=en".to_owned(),
            format!("--user-data-dir={}", dir.path().join("profile").display()),
        ];
        // Chromium's sandbox refuses to start as root.
        args.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".to_owned()));
        let capabilities = json!({
            "goog:chromeOptions": { "args": args },
            "timeouts": { "script": 10 * PATIENCE.as_millis() as u64 },
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(capabilities).unwrap());
        let client =
            runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}"))).unwrap();
        let browser = Self { runtime, client, _driver: driver, dir };
        for source in [COLLECT_ERRORS, CATCH_MISSES] {
            browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
        }
        let downloads = json!({ "behavior": "allow", "downloadPath": browser.dir.path() });
        browser.devtools("Browser.setDownloadBehavior", downloads);
        browser.resize(1440, 900);
        browser.set_motion(false);
        browser
    }

    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        let body = json!({ "cmd": command, "params": parameters });
        self.runtime.block_on(self.client.issue_cmd(DevTools(body))).unwrap()
    }

    /// Tests look at where things end up, unless they turn this on.
    pub fn set_motion(&self, on: bool) {
        let value = if on { "no-preference" } else { "reduce" };
        let features =
            json!({ "features": [{ "name": "prefers-reduced-motion", "value": value }] });
        self.devtools("Emulation.setEmulatedMedia", features);
    }

    pub fn reload(&self) {
        self.assert_no_errors();
        self.runtime.block_on(self.client.refresh()).unwrap();
        self.await_element("main");
        self.await_loaded();
    }

    /// The browser's own Back.
    pub fn back(&self) {
        self.runtime.block_on(self.client.back()).unwrap();
    }

    pub fn screenshot(&self) -> Vec<u8> {
        self.runtime.block_on(self.client.screenshot()).unwrap()
    }

    pub fn resize(&self, width: u32, height: u32) {
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Loads the app afresh, even if only the part after `#` differs.
    pub fn open(&self, url: &str) {
        self.assert_no_errors();
        // The sandbox would keep its branches, as it does within one tab.
        self.run::<()>("if (location.protocol == 'http:') sessionStorage.clear()");
        self.runtime.block_on(self.client.goto("about:blank")).unwrap();
        self.runtime.block_on(self.client.goto(url)).unwrap();
        self.await_element("main");
        self.await_loaded();
    }

    /// The sandbox plays a script in slices, while it still shows the run before.
    fn await_loaded(&self) {
        wait_until("the script to be played", || !self.has("[data-loading]"));
    }

    /// Runs the body of an async function, once the app has drawn what came before.
    #[track_caller]
    pub fn run<T: DeserializeOwned>(&self, body: &str) -> T {
        let script = format!("{DRAWN} return drawn().then(async () => {{ {body} }})");
        let value = self.runtime.block_on(self.client.execute(&script, Vec::new()));
        serde_json::from_value(value.unwrap_or_else(|error| panic!("{body}: {error}"))).unwrap()
    }

    /// A JavaScript expression of `it`, for each element that matches.
    pub fn each<T: DeserializeOwned>(&self, selector: &str, expression: &str) -> Vec<T> {
        self.run(&format!(
            "return [...document.querySelectorAll({})].map(it => {expression})",
            json!(selector)
        ))
    }

    /// Of all that match, whatever the style sheet makes of its case.
    pub fn text(&self, selector: &str) -> String {
        self.each::<String>(selector, "it.textContent").join("\n")
    }

    pub fn has(&self, selector: &str) -> bool {
        !self.each::<bool>(selector, "true").is_empty()
    }

    #[track_caller]
    pub fn await_element(&self, selector: &str) {
        wait_until(selector, || {
            self.assert_no_errors();
            self.has(selector)
        });
    }

    #[track_caller]
    pub fn await_text(&self, selector: &str, text: &str) {
        wait_until(&format!("{text:?} in {selector}"), || {
            self.assert_no_errors();
            self.text(selector).contains(text)
        });
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        wait_until(&format!("a click on {selector}"), || {
            self.await_element(selector);
            let click = async {
                self.client.execute("window.aim = arguments[0]", vec![json!(selector)]).await?;
                self.client.find(Locator::Css(selector)).await?.click().await?;
                self.client.execute(HAS_HIT, Vec::new()).await
            };
            // A live page may redraw or move the element between finding and clicking it.
            self.runtime
                .block_on(click)
                .inspect_err(|error| eprintln!("{error}"))
                .is_ok_and(|hit| hit == true)
        });
        self.await_loaded();
    }

    /// Replaces a field's text.
    pub fn type_into(&self, selector: &str, text: &str) {
        self.run::<()>(&format!("document.querySelector({}).select()", json!(selector)));
        self.send_keys(selector, text);
    }

    fn send_keys(&self, selector: &str, keys: &str) {
        let send = async { self.client.find(Locator::Css(selector)).await?.send_keys(keys).await };
        self.runtime.block_on(send).unwrap_or_else(|error| panic!("{selector}: {error}"));
    }

    /// Picks the option whose label contains `text`.
    pub fn choose(&self, selector: &str, text: &str) {
        let labels = self.each::<String>(&format!("{selector} option"), "it.textContent");
        let index = labels.iter().position(|label| label.contains(text));
        let index = index.unwrap_or_else(|| panic!("no {text:?} among {labels:?}"));
        self.click(&format!("{selector} option:nth-child({})", index + 1));
    }

    /// Gives the file input a file of this name and content.
    pub fn upload(&self, selector: &str, name: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.path().join(name);
        fs::write(&path, content).unwrap();
        self.upload_all(selector, &[path]);
    }

    pub fn upload_all(&self, selector: &str, paths: &[std::path::PathBuf]) {
        let paths = Vec::from_iter(paths.iter().map(|path| path.to_str().unwrap()));
        self.send_keys(selector, &paths.join("\n"));
    }

    /// Waits for the page to have saved this file.
    pub fn downloaded(&self, name: &str) -> String {
        String::from_utf8(self.downloaded_bytes(name)).unwrap()
    }

    pub fn downloaded_bytes(&self, name: &str) -> Vec<u8> {
        wait_for(name, || fs::read(self.dir.path().join(name)).ok().filter(|it| !it.is_empty()))
    }

    /// A character, or a [`fantoccini::key::Key`].
    pub fn press(&self, key: impl Into<char>, times: usize) {
        let value = key.into();
        let strokes = (0..times).flat_map(|_| [KeyAction::Down { value }, KeyAction::Up { value }]);
        let actions = strokes.fold(KeyActions::new("keyboard".to_owned()), InputSource::then);
        self.runtime.block_on(self.client.perform_actions(actions)).unwrap();
    }

    /// The number that the Why panel shows.
    pub fn step(&self) -> String {
        self.each::<String>("#why", "it.dataset.step").concat()
    }

    /// Each card's `data-state`, in the order of the servers' ids.
    pub fn states(&self) -> Vec<String> {
        let mut cards =
            self.each::<(i64, String)>("[data-server]", "[+it.dataset.server, it.dataset.state]");
        cards.sort();
        cards.into_iter().map(|(_, state)| state).collect()
    }

    #[track_caller]
    fn assert_no_errors(&self) {
        assert_eq!(self.run::<Vec<String>>("return window.errors ?? []"), [""; 0]);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let script = "return [window.errors ?? [], document.body.innerText]";
        let page =
            self.runtime.block_on(self.client.execute(script, Vec::new())).unwrap_or_default();
        // Chromium would outlive a killed chromedriver.
        _ = self.runtime.block_on(self.client.clone().close());
        match std::thread::panicking() {
            true => eprintln!("The page's errors and text: {page}"),
            false => assert_eq!(page[0], json!([])),
        }
    }
}

/// chromedriver's door to the DevTools protocol.
#[derive(Debug)]
struct DevTools(Value);

impl WebDriverCompatibleCommand for DevTools {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/goog/cdp/execute", session.unwrap_or_default()))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (Method::POST, Some(self.0.to_string()))
    }
}

#[test]
fn a_click_follows_a_control_that_moves_from_under_it() {
    let browser = Browser::start();
    browser.open(
        "data:text/html,<main id=page onclick=\"title += event.target.id\">\
         <p id=news hidden>Late news</p>\
         <button id=aimed onmousedown=\"news.hidden = false\">Go</button></main>",
    );
    browser.click("#aimed");
    assert_eq!(browser.each::<String>("main", "it.title"), ["aimed"]);
}
