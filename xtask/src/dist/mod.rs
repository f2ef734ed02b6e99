//! The archive for operators.

mod licences;
mod trial;

use std::env::consts::ARCH;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::commands::{Wanted, helps};
use crate::process::Run;
use crate::project::{fresh_dir, interpreter, packages, root, target_dir};

/// That of RHEL 7, and the oldest that Rust supports.
const GLIBC: [u32; 2] = [2, 17];

/// What is taken from the checkout as it is.
const DOCUMENTS: [&str; 5] =
    ["README.md", "CHANGELOG.md", "LICENSE", "docs", "crates/report/LICENSE-DejaVu"];

#[derive(clap::Args)]
pub(crate) struct Dist {
    #[command(flatten)]
    wanted: Wanted,

    /// Do not optimise, to try the packaging out
    #[arg(long)]
    debug: bool,
}

impl Dist {
    pub(crate) fn run(self) -> Result<()> {
        let (version, suffix) = (env!("CARGO_PKG_VERSION"), if self.debug { "-debug" } else { "" });
        let name = format!("howdah-{version}-{ARCH}-linux{suffix}");
        let (output, programs) = (target_dir().join("dist"), self.wanted.names());
        let (prefix, archive) = (output.join(&name), output.join(format!("{name}.tar.gz")));
        fresh_dir(&prefix)?;
        for program in programs {
            self.install(program, &prefix)?;
            document(program, &prefix)?;
        }
        let mut driver = Command::new(prefix.join("bin/seqstats"));
        let driver = driver.args(["--generate", "spark-driver"]).run()?.stdout;
        write(&prefix.join("share/howdah/spark_driver.py"), driver)?;
        let documents = prefix.join("share/doc/howdah");
        write(&documents.join("LICENSE-dependencies"), licences::of_dependencies(programs)?)?;
        Command::new("cp").arg("-R").args(DOCUMENTS.map(root)).arg(documents).run()?;

        // It gets its name only once it has been seen to work.
        let untried = output.join("untried.tar.gz");
        let mut tar = Command::new("tar");
        tar.args(["--owner=0", "--group=0", "--sort=name", "-czf"]).arg(&untried).arg(&name);
        tar.current_dir(&output).run()?;
        fs::remove_dir_all(prefix)?;
        trial::run(&untried, programs)?;
        fs::rename(untried, &archive)?;
        println!("{}", archive.display());
        Ok(())
    }

    /// Zig brings the headers and the symbols of any glibc, so the build needs no old machine.
    fn install(&self, program: &str, prefix: &Path) -> Result<()> {
        let python = interpreter("dist.txt")?;
        let (target, [major, minor]) = (format!("{ARCH}-unknown-linux-gnu"), GLIBC);
        let (profile, directory) =
            if self.debug { ("dev", "debug") } else { ("release", "release") };
        Command::new(Path::new(python.get_program()).with_file_name("cargo-zigbuild"))
            .current_dir(root(""))
            .env("CARGO_ZIGBUILD_PYTHON_PATH", python.get_program())
            .args(["zigbuild", "--locked", "--profile", profile, "--bin", program])
            .arg(format!("--config=profile.{profile}.strip=true"))
            .arg(format!("--target={target}.{major}.{minor}"))
            .args(packages(program))
            .run_visibly(0)?;
        fs::create_dir_all(prefix.join("bin"))?;
        let built = target_dir().join(target).join(directory).join(program);
        Ok(fs::copy(built, prefix.join("bin").join(program)).map(drop)?)
    }
}

/// Writes man pages and completions where `man` and the shells look for them under a prefix.
fn document(name: &str, prefix: &Path) -> Result<()> {
    let program = prefix.join("bin").join(name);
    let generate = |subcommand: &[String], what, path: String| {
        let printed = Command::new(&program).args(subcommand).args(["--generate", what]).run()?;
        write(&prefix.join("share").join(path), printed.stdout)
    };
    for help in helps(&program)? {
        let page = [&[name.to_owned()], &help.subcommand[..]].concat().join("-");
        generate(&help.subcommand, "man", format!("man/man1/{page}.1"))?;
    }
    generate(&[], "bash", format!("bash-completion/completions/{name}"))?;
    generate(&[], "zsh", format!("zsh/site-functions/_{name}"))?;
    generate(&[], "fish", format!("fish/vendor_completions.d/{name}.fish"))
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(fs::write(path, content)?)
}
