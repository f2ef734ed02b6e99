//! HDFS and viewfs as a [`Storage`], through hdfs-native.

mod credentials;
mod error;
mod inquiry;
mod protection;
mod reader;
mod runtime;
mod service;
mod site;
mod storage;
mod tail;
mod tries;
mod viewfs;
mod writer;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Component, Path};
use std::sync::{Arc, Mutex};

use howdah_core::{Storage, lock};

use crate::Locator;
use crate::locator::Uri;
use runtime::Runtime;
use service::NameService;
use site::{NameNodes, Sites};
use storage::HdfsStorage;
use viewfs::ViewFs;

/// What the clones of a [`Locator`] share.
#[derive(Default)]
pub(crate) struct Connections(Mutex<Shared>);

#[derive(Default)]
struct Shared {
    sites: Sites,
    runtime: Option<Arc<Runtime>>,
    services: HashMap<String, Arc<NameService>>,
}

impl Connections {
    /// The file system of an `hdfs:` or `viewfs:` URI. Its first request connects.
    pub(crate) fn storage(&self, uri: &Uri<'_>, locator: &Locator) -> io::Result<Arc<dyn Storage>> {
        let mut shared = lock(&self.0);
        let (site, authority) = shared.sites.resolve(uri, &locator.options.directories)?;
        if uri.scheme == "viewfs" {
            return Ok(Arc::new(ViewFs::new(&authority, &site, locator.clone())?));
        }
        let name_nodes = NameNodes::named(&authority, &site)?;
        let service = match shared.services.get(&name_nodes.prefix) {
            Some(service) => Arc::clone(service),
            None => {
                let runtime = shared.runtime()?;
                let service = NameService::new(name_nodes, &site, &locator.options, runtime)?;
                let service = Arc::new(service);
                shared.services.insert(service.prefix().to_owned(), Arc::clone(&service));
                service
            }
        };
        Ok(Arc::new(HdfsStorage::new(service, Arc::clone(&locator.cancellation))))
    }
}

impl Shared {
    fn runtime(&mut self) -> io::Result<Arc<Runtime>> {
        let runtime = self.runtime.take().map_or_else(|| Runtime::start().map(Arc::new), Ok)?;
        Ok(Arc::clone(self.runtime.insert(runtime)))
    }
}

/// The names in a path. The NameNode refuses `.`, `..` and doubled slashes, which Hadoop's own
/// client resolves first.
fn names(path: &Path) -> io::Result<Vec<&str>> {
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => names.push(name.to_str().ok_or_else(|| {
                io::Error::new(ErrorKind::InvalidFilename, "an HDFS path must be UTF-8")
            })?),
            Component::ParentDir => drop(names.pop()),
            _ => {}
        }
    }
    Ok(names)
}
