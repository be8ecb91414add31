//! Builds the browser app and leaves its files, compressed, in `OUT_DIR` for `app` to embed.

#[path = "build/toolchain.rs"]
mod toolchain;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use brotli::CompressorWriter;
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

use toolchain::TARGET;

/// Set it to work on the server alone: the page then says that it was left out.
const WITHOUT_APP: &str = "ZABSCOPE_WITHOUT_APP";
/// 4 MiB, which holds the whole wasm.
const BROTLI_WINDOW_BITS: u32 = 22;

fn main() -> Result<()> {
    let server = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = server.parent().context("no workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";
    let embed = |name: &str, bytes: &[u8]| -> Result<()> {
        let (gzip_level, brotli_quality) = if release { (9, 11) } else { (1, 0) };
        let mut gzip = GzEncoder::new(Vec::new(), Compression::new(gzip_level));
        gzip.write_all(bytes)?;
        fs::write(out.join(format!("{name}.gz")), gzip.finish()?)?;
        let mut brotli = CompressorWriter::new(Vec::new(), 0, brotli_quality, BROTLI_WINDOW_BITS);
        brotli.write_all(bytes)?;
        Ok(fs::write(out.join(format!("{name}.br")), brotli.into_inner())?)
    };

    println!("cargo::rerun-if-env-changed={WITHOUT_APP}");
    if env::var_os(WITHOUT_APP).is_some_and(|value| !value.is_empty() && value != "0") {
        embed("index.html", include_bytes!("../static/without-app.html"))?;
        let others =
            ["app.css", "app.js", "app.wasm", "full.js", "full.wasm", "boot.js", "icon.svg"];
        return others.into_iter().try_for_each(|name| embed(name, &[]));
    }

    for input in ["core", "web", "static", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let bind = |name: &str, wasm: PathBuf| -> Result<()> {
        Bindgen::new()
            .input_path(wasm)
            .out_name(name)
            .web(true)?
            .typescript(false)
            .remove_name_section(release)
            .remove_producers_section(true)
            .generate(&out)?;
        embed(&format!("{name}.wasm"), &fs::read(out.join(format!("{name}_bg.wasm")))?)?;
        embed(&format!("{name}.js"), &fs::read(out.join(format!("{name}.js")))?)
    };
    // `app` is `full` without the Live and Myths pages.
    bind("full", compile(root, &out, release, &[])?)?;
    bind("app", compile(root, &out, release, &["--no-default-features"])?)?;
    embed("app.css", &stylesheet(&root.join("static/css"))?)?;
    for name in ["index.html", "boot.js", "icon.svg"] {
        embed(name, &fs::read(root.join("static").join(name))?)?;
    }
    Ok(())
}

/// Runs cargo on `web`, and returns the path of the wasm.
fn compile(root: &Path, out: &Path, release: bool, flags: &[&str]) -> Result<PathBuf> {
    let profile = if release { "wasm-release" } else { "wasm-dev" };
    // The outer cargo holds the lock on its own directory, so sharing that would deadlock.
    // OUT_DIR is <target>/<profile>/build/<package>/out.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not in a target directory")?;
    let target_dir = target_dir.join("wasm");
    // Panic messages name their source files, and an exported site must not name its builder's home.
    let remap = format!("--remap-path-prefix={}=cargo", home::cargo_home()?.display());
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["build", "--locked", "--package", "zabscope-web", "--lib"])
        .args(flags)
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

/// Every file of the directory, in the order of their names.
fn stylesheet(directory: &Path) -> Result<Vec<u8>> {
    let mut paths =
        fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
    paths.sort();
    Ok(paths.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?.concat())
}
