//! The tickets of a cluster that has the service `kdc`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cluster::Cluster;
use crate::process::{Run, wait_until};

pub(crate) struct Kdc(PathBuf);

impl Kdc {
    pub(crate) fn of(cluster: &Cluster) -> Self {
        Self(cluster.directory().join("kdc"))
    }

    /// The variables that give a program the tickets called `user`.
    pub(crate) fn variables(&self, user: &str) -> [(&'static str, PathBuf); 2] {
        [("KRB5_CONFIG", self.0.join("krb5.conf")), ("KRB5CCNAME", self.cache(user))]
    }

    pub(crate) fn copy(&self, from: &str, to: &str) -> Result<()> {
        Ok(std::fs::copy(self.cache(from), self.cache(to)).map(drop)?)
    }

    fn cache(&self, user: &str) -> PathBuf {
        self.0.join(format!("{user}.tickets"))
    }

    pub(crate) fn log_in<'a>(&self, command: &'a mut Command, user: &str) -> &'a mut Command {
        command.envs(self.variables(user))
    }

    /// Gets the operator a ticket that lasts ten seconds, and calls it `user`.
    pub(crate) fn get_brief_ticket(&self, user: &str) -> Result<()> {
        let mut kinit = Command::new("kinit");
        kinit.args(["-l", "10s", "-kt"]).arg(self.0.join("all.keytab")).arg("operator");
        self.log_in(&mut kinit, user).run().map(drop)
    }

    pub(crate) fn await_expiry(&self, user: &str) -> Result<()> {
        wait_until("the ticket has expired", || {
            Ok(!self.log_in(Command::new("klist").arg("-s"), user).status()?.success())
        })
    }

    /// Fails unless `command` exits with 2 and says why: without a ticket, with the one called
    /// `expired`, and for the stranger. None may be told of something missing.
    pub(crate) fn refuses_others(&self, command: &mut Command) -> Result<()> {
        for (user, cause) in [
            ("nobody", "there is no kerberos ticket; run kinit"),
            ("expired", "the kerberos ticket has expired; run kinit"),
            ("stranger", "permission denied"),
        ] {
            let printed = self.log_in(command, user).expect_exit(2)?;
            let said = (printed.text() + &printed.stderr).to_lowercase();
            let tells_of_loss =
                ["missing", "no such", "not found"].iter().any(|it| said.contains(it));
            ensure!(said.contains(cause) && !tells_of_loss, "{command:?} told {user}:\n{said}");
        }
        Ok(())
    }
}
