//! Builds the browser app and leaves its files, compressed, in `OUT_DIR` for `app` to embed.

#[path = "build/content.rs"]
mod content;
#[path = "build/toolchain.rs"]
mod toolchain;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

use toolchain::TARGET;

/// Set this variable to build the server alone. The page then says that the app was left out.
const WITHOUT_APP: &str = "ZABSCOPE_WITHOUT_APP";

fn main() -> Result<()> {
    let server = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = server.parent().context("no workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";
    let embed = |name: &str, bytes: &[u8]| -> Result<()> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::new(if release { 6 } else { 1 }));
        gzip.write_all(bytes)?;
        Ok(fs::write(out.join(format!("{name}.gz")), gzip.finish()?)?)
    };

    // The commands that check lessons need this too.
    let statics = root.join("static");
    println!("cargo::rerun-if-changed={}", statics.display());
    embed("course.json", &serde_json::to_vec(&content::course(&statics)?)?)?;

    println!("cargo::rerun-if-env-changed={WITHOUT_APP}");
    if env::var_os(WITHOUT_APP).is_some_and(|value| !value.is_empty() && value != "0") {
        embed("index.html", include_bytes!("../static/without-app.html"))?;
        let others = [
            "app.css",
            "app.js",
            "app.wasm",
            "boot.js",
            "en.ftl",
            "icon.svg",
            "source.json",
            "worker.js",
            "zh.ftl",
        ];
        return others.into_iter().try_for_each(|name| embed(name, &[]));
    }

    for input in ["core", "web", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    Bindgen::new()
        .input_path(compile(root, &out, release)?)
        .out_name("app")
        .web(true)?
        .typescript(false)
        .remove_name_section(release)
        .remove_producers_section(true)
        .generate(&out)?;
    embed("app.wasm", &fs::read(out.join("app_bg.wasm"))?)?;
    embed("app.js", &fs::read(out.join("app.js"))?)?;

    for name in ["index.html", "boot.js", "worker.js", "icon.svg"] {
        embed(name, &fs::read(statics.join(name))?)?;
    }
    // Each directory becomes one file, so that a first load needs few requests.
    for (name, directory, extension) in
        [("app.css", "css", "css"), ("en.ftl", "i18n/en", "ftl"), ("zh.ftl", "i18n/zh", "ftl")]
    {
        let texts = content::texts(&statics.join(directory), extension)?;
        embed(name, String::from_iter(texts.into_values()).as_bytes())?;
    }
    embed("source.json", &serde_json::to_vec(&content::source(root)?)?)?;
    Ok(())
}

/// Runs cargo on `web`, and returns the path of the wasm.
fn compile(root: &Path, out: &Path, release: bool) -> Result<PathBuf> {
    let profile = if release { "wasm-release" } else { "wasm-dev" };
    // The outer cargo holds the lock on its own directory, so sharing that would deadlock.
    // OUT_DIR is <target>/<profile>/build/<package>/out.
    // For another system there is one more level, and all systems share one build of the app.
    let depth = 4 + usize::from(env::var("TARGET")? != env::var("HOST")?);
    let target_dir = out.ancestors().nth(depth).context("OUT_DIR is not in a target directory")?;
    let target_dir = target_dir.join("wasm");
    // Panic messages include source paths, and an exported site must not reveal the builder's home
    // directory.
    let remap = format!("--remap-path-prefix={}=cargo", home::cargo_home()?.display());
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["build", "--locked", "--package", "zabscope-web", "--lib"])
        .args(["--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env("RUSTC", toolchain::rustc()?)
        // The outer build's flags and lint driver are meant for the host.
        .env("CARGO_ENCODED_RUSTFLAGS", remap)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the browser app did not build; {WITHOUT_APP}=1 leaves it out");
    Ok(target_dir.join(TARGET).join(profile).join("zabscope_web.wasm"))
}
