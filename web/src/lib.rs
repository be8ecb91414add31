//! The browser app. Each page feeds one [`Screen`](screen::Screen) from a source of
//! records: the simulator or a socket. No rule of the protocol is decided here.

#[macro_use]
mod i18n;

mod app;
mod browser;
mod explain;
mod glossary;
mod lesson;
mod live;
mod route;
mod sandbox;
mod screen;
mod settings;
mod simulation;
mod topbar;
mod widgets;

use wasm_bindgen::prelude::wasm_bindgen;

/// The app on the page. `boot.js` starts it, and stops one build to start the other.
#[wasm_bindgen]
pub struct Running(yew::AppHandle<app::App>);

#[wasm_bindgen]
impl Running {
    #[wasm_bindgen(constructor)]
    pub fn start() -> Self {
        if cfg!(feature = "full") {
            live::accept_drops();
        }
        Self(yew::Renderer::new().render())
    }

    pub fn stop(self) {
        self.0.destroy();
    }
}

/// What `zabscope sim` prints for this scenario, so that the two builds can be compared.
#[cfg(feature = "full")]
#[wasm_bindgen]
pub fn transcript(scenario: &str) -> Result<String, String> {
    let run = zabscope_sim::Scenario::from_toml(scenario).and_then(zabscope_sim::Run::play);
    run.map(|run| run.transcript()).map_err(|error| error.to_string())
}
