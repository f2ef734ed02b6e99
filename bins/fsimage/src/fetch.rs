use std::ffi::OsString;
use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use fsimage::conf::{Configuration, Directories};
use fsimage::{FetchOptions, Image, namenode_urls};
use howdah_cli::{Outcome, Session};
use report::{Table, Value};

use crate::source;

/// Download a NameNode's last checkpoint, and check its length and MD5
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fsimage fetch -o images
  fsimage fetch https://namenode:9871 -o images --ca-file ca.pem
  fsimage fetch nn1:9870,nn2:9870 -o images")]
pub(crate) struct Fetch {
    /// The web address of a NameNode, or a name service; of several, the first that answers is
    /// used [default: fs.defaultFS in $HADOOP_CONF_DIR]
    #[arg(value_name = "NAMENODE_URL", value_delimiter = ',')]
    namenodes: Vec<String>,

    /// Where to save the image and its .md5 file
    #[arg(short, long, value_name = "DIR")]
    output: OsString,

    /// Give up on a NameNode that sends nothing for this long
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    timeout: NonZero<u32>,
}

/// Check an image's structure, and its MD5 if an .md5 file is beside it
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  fsimage verify /data/dfs/name")]
pub(crate) struct Verify {
    /// The image
    image: OsString,
}

impl Fetch {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let options =
            FetchOptions::new().with_timeout(Duration::from_secs(self.timeout.get().into()));
        let options = options.with_trust(session.trust());
        let site = Configuration::load(Directories::from_environment().hadoop_files())?;
        let names = self.namenodes.iter().map(|name| Some(name.as_str()));
        let names = names.chain(self.namenodes.is_empty().then_some(None));
        let urls = names.map(|name| namenode_urls(name, &site)).collect::<Result<Vec<_>, _>>()?;
        let fetched = fsimage::fetch(
            &urls.concat(),
            &session.locate(&self.output)?,
            &options,
            session.context(),
        )?;
        fetched.failures.iter().for_each(|failure| log::warn!("passed over {failure}"));
        if !fetched.is_verified {
            log::warn!("{} sent no MD5, so only the length was checked", fetched.namenode);
        }
        session.print(&Table::record([
            ("image", fetched.location.to_string().into()),
            ("namenode", fetched.namenode.into()),
            ("bytes", Value::Bytes(fetched.bytes)),
            ("md5", fetched.md5.into()),
            ("downloaded", fetched.is_new.into()),
        ]))?;
        Ok(Outcome::AllWell)
    }
}

impl Verify {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let found = fsimage::verify(&session.locate(&self.image)?, session.context())?;
        let image = found.image.as_ref().inspect(|image| source::warn_of_newer_layout(image));
        let checksum = match found.checksum_matches {
            Some(true) => "ok",
            Some(false) => "differs from the .md5 file",
            None => "no .md5 file",
        };
        session.print(&Table::record([
            ("image", found.location.to_string().into()),
            ("layout", image.map(Image::layout_version).into()),
            ("txid", image.map(Image::transaction_id).into()),
            ("inodes", image.map(Image::inode_count).into()),
            ("md5", checksum.into()),
            ("structure", found.damage.as_deref().unwrap_or("ok").into()),
        ]))?;
        if let Some(damage) = &found.damage {
            log::error!("{} is damaged: {damage}", found.location);
        } else if !found.is_fine() {
            log::error!("{} is damaged: its MD5 {checksum}", found.location);
        }
        Ok(Outcome::found_if(!found.is_fine()))
    }
}
