//! Where Oozie and YARN are. No address is ever guessed.

use anyhow::{Context, Result};
use hadoop_jobs::{ClientOptions, Configuration, Directories, Oozie, SignedDuration, Yarn};
use howdah_cli::Session;

#[derive(clap::Args)]
#[command(next_help_heading = "Servers")]
pub(super) struct OozieFlags {
    /// Oozie's address, such as http://HOST:11000/oozie [default: oozie.base.url in oozie-site.xml]
    #[arg(long, global = true, value_name = "URL", env = "OOZIE_URL", hide_env_values = true)]
    oozie: Option<String>,

    /// Give up on a server that sends nothing for this long
    #[arg(long, global = true, value_name = "TIME", default_value = "60s")]
    #[arg(value_parser = hadoop_jobs::parse_duration)]
    timeout: SignedDuration,

    /// Jobs or actions to ask Oozie for at a time
    #[arg(long, global = true, value_name = "N", default_value_t = 500)]
    page_size: usize,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Servers")]
pub(super) struct Servers {
    /// A ResourceManager's web address; give each of an HA pair [default: from yarn-site.xml]
    #[arg(long, global = true, value_name = "URL", value_delimiter = ',')]
    yarn: Vec<String>,

    #[command(flatten)]
    oozie: OozieFlags,
}

impl OozieFlags {
    pub(super) fn client(&self, session: &Session) -> Result<Oozie> {
        match self.oozie.as_deref().filter(|url| !url.is_empty()) {
            Some(url) => Ok(Oozie::new(url, &self.options(session))?),
            None => Oozie::from_site(&Directories::from_environment(), &self.options(session))?.context(
                "Oozie's address is not known: give --oozie, set OOZIE_URL, or set oozie.base.url \
                 in oozie-site.xml",
            ),
        }
    }

    fn options(&self, session: &Session) -> ClientOptions {
        ClientOptions::new()
            .with_timeout(self.timeout.unsigned_abs())
            .with_trust(session.trust())
            .with_page_size(self.page_size)
    }
}

impl Servers {
    pub(super) fn oozie(&self, session: &Session) -> Result<Oozie> {
        self.oozie.client(session)
    }

    pub(super) fn yarn(&self, session: &Session) -> Result<Yarn> {
        self.yarn_if_known(session)?.context(
            "the ResourceManager's address is not known: give --yarn, or set HADOOP_CONF_DIR to a \
             directory whose yarn-site.xml names it",
        )
    }

    pub(super) fn yarn_if_known(&self, session: &Session) -> Result<Option<Yarn>> {
        Ok(match self.yarn.as_slice() {
            [] => Yarn::from_site(&site()?, &self.oozie.options(session))?,
            addresses => Some(Yarn::in_site(addresses, &site()?, &self.oozie.options(session))?),
        })
    }
}

pub(super) fn site() -> hadoop_jobs::Result<Configuration> {
    Ok(Configuration::load(Directories::from_environment().hadoop_files())?)
}
