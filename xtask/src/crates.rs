//! The five libraries as another project gets them.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{Run, check};
use crate::project::{cargo, root, target_dir};

/// Each library, and the example that needs no other dependency.
const LIBRARIES: [(&str, &str); 5] = [
    ("histo", "histogram-of-numbers"),
    ("fsimage", "namespace-summary"),
    ("mob-ref", "lost-mob-files"),
    ("seqstats", "lost-records"),
    ("table-diff", "compare-tables"),
];

/// Dependencies that take long to compile, and the only features that may bring each.
const HEAVY: [(&str, &[&str]); 7] = [
    ("datafusion", &[]),
    ("hdfs-native", &["hdfs"]),
    ("parquet", &["parquet"]),
    ("resvg", &[]),
    ("thrift", &["thrift"]),
    ("tokio", &["hdfs"]),
    ("ureq", &["fetch", "thrift"]),
];

pub(crate) fn test() -> Result<()> {
    check("nothing heavy is compiled unasked", nothing_heavy_comes_unasked)?;
    for (library, _) in LIBRARIES {
        check(&format!("{library} builds alone"), || builds_alone(library))?;
    }
    check("another project uses each by git URL", each_works_by_git_url)?;
    check("cargo package", || {
        let mut package = cargo();
        package.args(["package", "--workspace", "--no-verify", "--allow-dirty"]);
        let unpublished = packages()?.into_iter().filter(|it| !it["publish"].is_null());
        for name in unpublished.map(|it| it["name"].clone()) {
            package.arg("--exclude").args(name.as_str());
        }
        package.run().map(drop)
    })
}

fn packages() -> Result<Vec<serde_json::Value>> {
    let metadata = cargo().args(["metadata", "--no-deps", "--format-version=1"]).run()?.json()?;
    Ok(metadata["packages"].as_array().cloned().unwrap_or_default())
}

/// The name and version of every package that is compiled for what `selection` picks.
pub(crate) fn compiled_for(selection: &[&str]) -> Result<Vec<(String, String)>> {
    let mut tree = cargo();
    tree.args(["tree", "--locked", "--edges=normal,build", "--prefix=none"]).args(selection);
    let pair = |line: &str| {
        let (name, rest) = line.split_once(" v")?;
        Some((name.to_owned(), rest.split(' ').next()?.to_owned()))
    };
    Ok(tree.run()?.text().lines().filter_map(pair).collect())
}

fn nothing_heavy_comes_unasked() -> Result<()> {
    let alone = compiled_for(&["--package", "histo"])?;
    ensure!(alone.len() == 1, "histo has dependencies: {alone:?}");
    for package in packages()? {
        let Some((library, _)) = LIBRARIES.iter().find(|it| package["name"] == it.0) else {
            continue;
        };
        let features = package["features"].as_object().into_iter().flat_map(|map| map.keys());
        for feature in features.map(String::as_str).chain([""]) {
            for (name, _) in compiled_for(&["--package", library, "--features", feature])? {
                let is_unasked = HEAVY.iter().any(|it| it.0 == name && !it.1.contains(&feature));
                ensure!(!is_unasked, "{library} with the features {feature:?} compiles {name}");
            }
        }
    }
    Ok(())
}

fn builds_alone(library: &str) -> Result<()> {
    [None, Some("--no-default-features"), Some("--all-features")].iter().try_for_each(|features| {
        let mut clippy = cargo();
        clippy.args(["clippy", "--locked", "--package", library]).args(features);
        clippy.args(["--", "--deny", "warnings"]).run().map(drop)
    })
}

fn each_works_by_git_url() -> Result<()> {
    // A repository of its own holds the working tree, even if the checkout is shallow or has none.
    let repository = tempfile::tempdir()?;
    let git = || {
        let mut git = Command::new("git");
        git.env("GIT_DIR", repository.path()).env("GIT_WORK_TREE", root("")).current_dir(root(""));
        git.args(["-c", "user.name=xtask", "-c", "user.email=", "-c", "commit.gpgsign=false"]);
        git
    };
    Command::new("git").args(["init", "--bare"]).arg(repository.path()).run()?;
    git().args(["add", "Cargo.toml", "bins", "crates", "examples", "xtask"]).run()?;
    git().args(["commit", "--no-verify", "--message", "The working tree"]).run()?;
    let source = format!(r#"git = "file://{}""#, repository.path().display());
    for (library, example) in LIBRARIES {
        let project = tempfile::tempdir()?;
        let at = |name| project.path().join(name);
        // With our lock file and our profile, the dependencies need not be compiled again.
        let manifest = format!(
            r#"package = {{ name = "outsider", edition = "2024" }}
            dependencies.{library} = {{ {source} }}
            profile.dev.package."*".debug = false"#
        );
        fs::write(at("Cargo.toml"), manifest)?;
        fs::copy(root("Cargo.lock"), at("Cargo.lock"))?;
        fs::create_dir(at("src"))?;
        fs::copy(root(format!("examples/{example}/src/main.rs")), at("src/main.rs"))?;
        cargo().current_dir(&project).args(["check", "--target-dir"]).arg(target_dir()).run()?;
    }
    Ok(())
}
