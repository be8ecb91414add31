//! Lists the catalogues, lessons and scenarios of `static`, so that adding one takes no index.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let statics = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../static");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let lists =
        [("i18n/en", "ftl"), ("i18n/zh", "ftl"), ("lessons", "toml"), ("scenarios", "toml")];
    for (directory, extension) in lists {
        let path = statics.join(directory);
        println!("cargo::rerun-if-changed={}", path.display());
        let mut files = fs::read_dir(path)?
            .map(|entry| entry.map(|e| e.path()))
            .collect::<Result<Vec<_>, _>>()?;
        files.retain(|file| file.extension().is_some_and(|found| found == extension));
        let only_in_full =
            |file: &PathBuf| file.ends_with("live.ftl") || file.ends_with("myths.ftl");
        files.retain(|file| cfg!(feature = "full") || !only_in_full(file));
        files.sort();
        let mut entries = String::new();
        for file in files {
            let name = file.file_stem().unwrap_or_default();
            let text = fs::read_to_string(&file)?;
            // Comments, in Fluent and TOML alike, need not be downloaded.
            let lines = text.split_inclusive('\n').filter(|line| !line.starts_with('#'));
            writeln!(entries, "({name:?}, {:?}),", String::from_iter(lines))?;
        }
        fs::write(out.join(directory.replace('/', "-") + ".rs"), format!("&[{entries}]"))?;
    }
    Ok(())
}
