//! `ssh://` through a real sshd on loopback, with keys and settings of its own.

use std::fs;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::{BINARY, fixture};
use crate::process::{Background, Printed, Run, check, wait_until};
use crate::project::{Binaries, scratch_dir};

const ROWS: u64 = 1_000_000;

struct Sshd<'a> {
    binaries: &'a Binaries,
    directory: TempDir,
    port: u16,
    _process: Background,
}

pub(super) fn run(binaries: &Binaries) -> Result<()> {
    let sshd = Sshd::start(binaries)?;
    let at = |name: &str| sshd.directory.path().join(name);
    check("table-diff repairs through sshd a table whose name a shell would run", || {
        let (orders, replica) = (fixture("orders.json"), at("it's $(false) `false`; \"a\" *"));
        fs::copy(fixture("replica.parquet"), &replica)?;
        let counts = sshd.compare(&orders, &replica, 1)?;
        ensure!(counts["equal"] == 35 && counts["ops_for_dst"] == 6, "{counts}");
        let mut import = binaries.command(BINARY)?;
        import.args(["importtable", "-src"]).arg(at("out/opsForDst")).arg("-dst").arg(&replica);
        import.run()?;
        sshd.compare(&orders, &replica, 0).map(drop)
    })?;
    check("table-diff gives no verdict when its peer fails", || {
        let said = sshd.run(&fixture("orders.json"), &at("absent"), 2)?;
        ensure!(said.stderr.contains("absent: No such file"), "{}", said.stderr);
        ensure!(said.stdout.is_empty() && !at("out").exists(), "there is a verdict");
        Ok(())
    })
}

/// Takes a million rows, and so wants release binaries.
pub(super) fn check_budgets(binaries: &Binaries) -> Result<()> {
    let sshd = Sshd::start(binaries)?;
    let at = |name: &str| sshd.directory.path().join(name);
    check("table-diff keeps its budgets of bytes over ssh", || {
        let far = at("far.json");
        write_table(&far, |_| 0)?;
        let cost = |near: &Path, changed: u64, code| {
            let counts = sshd.compare(near, &far, code)?;
            ensure!(counts["changed"] == changed, "{counts}");
            println!("  {counts}");
            let [sent, received] = ["bytes_sent", "bytes_received"].map(|it| counts[it].as_u64());
            sent.zip(received).map(|(sent, received)| sent + received).context("no bytes")
        };
        let near = at("near.json");
        ensure!(cost(&far, 0, 0)? < 1000, "equal tables cost 1 KB");
        write_table(&near, |row| u64::from(row % (ROWS / 100) == 7))?;
        ensure!(cost(&near, 100, 1)? < 128_000, "100 changed rows cost 128 KB");
        write_table(&near, |_| 1)?;
        let different = cost(&near, ROWS, 1)?;
        // Against an empty table, all rows are sent with no narrowing.
        fs::write(&near, "[]")?;
        ensure!(different * 10 <= cost(&near, 0, 1)? * 11, "different tables cost over 1.1 times");
        Ok(())
    })
}

fn write_table(path: &Path, change: impl Fn(u64) -> u64) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let rows = (0..ROWS).map(|row| {
        let (customer, note, quantity) = (random.u32(..900_000), random.u128(..), change(row));
        format!(
            "{{\"_id\":\"order-{row:010}\",\"customer\":\"customer-{customer}\",\
             \"quantity\":{quantity},\"note\":\"{note:032x}\"}}\n"
        )
    });
    Ok(fs::write(path, rows.collect::<String>())?)
}

impl<'a> Sshd<'a> {
    fn start(binaries: &'a Binaries) -> Result<Self> {
        let directory = scratch_dir()?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let (at, home) = (|name| directory.path().join(name), directory.path().display());
        for key in ["host", "user"] {
            Command::new("ssh-keygen")
                .args(["-qt", "ed25519", "-N", "", "-f"])
                .arg(at(key))
                .run()?;
        }
        let host_key = fs::read_to_string(at("host.pub"))?;
        fs::write(at("known_hosts"), format!("[127.0.0.1]:{port} {host_key}"))?;
        let client = format!(
            "IdentityFile {home}/user\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n\
             UserKnownHostsFile {home}/known_hosts\n"
        );
        fs::write(at("ssh_config"), client)?;
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {home}/host\nPidFile none\nStrictModes no\n\
             AuthorizedKeysFile {home}/user.pub\nAuthenticationMethods publickey\n\
             PermitUserRC no\nDisableForwarding yes\nLogLevel ERROR\n"
        );
        fs::write(at("sshd_config"), server)?;
        // Run by root, sshd needs this empty directory, which its service would make.
        fs::create_dir_all("/run/sshd").ok();
        let process = Command::new("/usr/sbin/sshd").arg("-Def").arg(at("sshd_config")).spawn();
        let process = process.context("cannot start sshd, which is in openssh-server")?;
        let sshd = Self { binaries, directory, port, _process: Background(process) };
        wait_until("sshd listens", || Ok(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()))?;
        Ok(sshd)
    }

    /// Compares with `near` as master, into a fresh `out`.
    fn run(&self, near: &Path, far: &Path, code: i32) -> Result<Printed> {
        let (mut command, home) = (self.binaries.command(BINARY)?, self.directory.path());
        let (program, outdir) = (command.get_program().to_owned(), home.join("out"));
        if outdir.exists() {
            fs::remove_dir_all(&outdir)?;
        }
        command.arg("-src").arg(near).arg("-dst");
        command.arg(format!("ssh://127.0.0.1:{}{}", self.port, far.display()));
        command.arg("--ssh").arg(format!("ssh -F {}/ssh_config", home.display()));
        command.arg("--remote-command").arg(program).arg("-outdir").arg(outdir);
        command.args(["-master", "src", "--format", "json"]).expect_exit(code)
    }

    fn compare(&self, near: &Path, far: &Path, code: i32) -> Result<Value> {
        Ok(self.run(near, far, code)?.json()?[0].take())
    }
}
