//! The licences that must travel with the binaries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::crates::compiled_for;
use crate::process::Run;
use crate::project::cargo;

/// Every crate of others in `programs` with its licence's name, then each distinct text once.
pub(super) fn of_dependencies(programs: &[&str]) -> Result<String> {
    let mut used = BTreeSet::new();
    for program in programs {
        used.extend(compiled_for(&["--package", &format!("{program}-cli")])?);
    }
    let arguments = ["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"];
    let metadata = cargo().args(arguments).run()?.json()?;
    let (mut listing, mut texts) = (String::new(), BTreeMap::<String, Vec<String>>::new());
    for package in metadata["packages"].as_array().context("no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default().to_owned();
        let (name, version) = (field("name"), field("version"));
        if package["source"].is_null() || !used.contains(&(name.clone(), version.clone())) {
            continue;
        }
        writeln!(listing, "{name} {version}: {} {}", field("license"), field("repository"))?;
        for entry in fs::read_dir(Path::new(&field("manifest_path")).with_file_name(""))? {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().to_uppercase();
            let is_legal = ["LICEN", "COPY", "NOTICE"].iter().any(|start| file.starts_with(start));
            if is_legal && entry.path().is_file() {
                let text = String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned();
                texts.entry(text).or_default().push(name.clone());
            }
        }
    }
    for (text, names) in texts {
        write!(listing, "\n==== {} ====\n\n{text}\n", names.join(", "))?;
    }
    Ok(listing)
}
