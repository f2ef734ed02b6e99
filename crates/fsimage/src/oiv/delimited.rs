use std::io::Write;

use howdah_core::Context;
use jiff::tz::TimeZone;

use super::fields::Separator;
use crate::{Clock, Entry, InodeType, Namespace, Result, StoragePolicy};

const COLUMNS: [&str; 12] = [
    "Path",
    "Replication",
    "ModificationTime",
    "AccessTime",
    "PreferredBlockSize",
    "BlocksCount",
    "FileSize",
    "NSQUOTA",
    "DSQUOTA",
    "Permission",
    "UserName",
    "GroupName",
];

/// How [`write_delimited`] prints. The defaults are oiv's: tabs, and the system's time zone.
#[derive(Clone, Debug)]
pub struct DelimitedOptions {
    pub(super) delimiter: String,
    zone: Option<TimeZone>,
    storage_policy: bool,
    erasure_coding: bool,
}

impl DelimitedOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self { delimiter: "\t".into(), zone: None, storage_policy: false, erasure_coding: false }
    }

    /// Puts this between fields.
    #[must_use]
    pub fn with_delimiter(self, delimiter: impl Into<String>) -> Self {
        Self { delimiter: delimiter.into(), ..self }
    }

    /// Prints times in this zone.
    #[must_use]
    pub fn with_time_zone(self, zone: TimeZone) -> Self {
        Self { zone: Some(zone), ..self }
    }

    /// Adds the column of oiv's `-sp`: the id of the inode's own storage policy.
    #[must_use]
    pub fn with_storage_policy(self, storage_policy: bool) -> Self {
        Self { storage_policy, ..self }
    }

    /// Adds the column of oiv's `-ec`: the name of the inode's own erasure-coding policy.
    #[must_use]
    pub fn with_erasure_coding(self, erasure_coding: bool) -> Self {
        Self { erasure_coding, ..self }
    }
}

impl Default for DelimitedOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// Writes what `hdfs oiv -p Delimited` does: a line for each live inode.
///
/// Unlike oiv it quotes a name that holds the delimiter, and escapes every line feed.
///
/// ```
/// use fsimage::{DelimitedOptions, Namespace};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let (namespace, mut text) = (Namespace::load(&image, &context)?, Vec::new());
/// let options = DelimitedOptions::new().with_delimiter(",");
/// fsimage::write_delimited(&namespace, &mut text, &options, &context)?;
/// assert!(text.starts_with(b"Path,Replication,"));
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::BadOption`](crate::Error::BadOption) if the delimiter cannot be used; or if `output`
/// fails or the image is damaged.
pub fn write_delimited(
    namespace: &Namespace,
    mut output: impl Write + Send,
    options: &DelimitedOptions,
    context: &Context,
) -> Result<()> {
    let separator = Separator::new(&options.delimiter)?;
    let zone = options.zone.clone().unwrap_or_else(TimeZone::system);
    let mut columns = COLUMNS.to_vec();
    columns.extend(options.storage_policy.then_some("StoragePolicyId"));
    columns.extend(options.erasure_coding.then_some("ErasureCodingPolicy"));
    // The header goes out with the first lines, so that a small damaged image prints nothing.
    let mut header = separator.header(&columns);
    namespace.fold_in_order(
        || Printer { options, separator, clock: Clock::new(zone.clone()), text: Vec::new() },
        |printer, entry| {
            printer.print(entry);
            Ok(())
        },
        |printer| {
            output.write_all(std::mem::take(&mut header).as_bytes())?;
            output.write_all(&printer.text)?;
            printer.text.clear();
            Ok(())
        },
        context,
    )?;
    Ok(output.flush()?)
}

struct Printer<'a> {
    options: &'a DelimitedOptions,
    separator: Separator<'a>,
    clock: Clock,
    text: Vec<u8>,
}

impl Printer<'_> {
    #[inline]
    fn print(&mut self, entry: &Entry<'_>) {
        let (separator, line) = (self.separator, &mut self.text);
        let start = line.len();
        entry.write_path(line);
        separator.escape(line, start);
        separator.number(line, entry.stored_replication);
        for time in [entry.mtime(), entry.atime()] {
            separator.delimit(line);
            self.clock.write(time, line);
        }
        separator.number(line, entry.preferred_block_size() as i64);
        separator.number(line, entry.block_count());
        separator.number(line, entry.size());
        for quota in entry.quotas {
            separator.number(line, quota.unwrap_or(0));
        }
        separator.delimit(line);
        line.push(if entry.kind() == InodeType::Directory { b'd' } else { b'-' });
        line.extend_from_slice(&entry.mode_letters());
        if entry.has_acl() {
            line.push(b'+');
        }
        separator.text(line, entry.user().as_bytes());
        separator.text(line, entry.group().as_bytes());
        if self.options.storage_policy {
            separator.number(line, entry.own_storage_policy().map_or(0, StoragePolicy::id));
        }
        if self.options.erasure_coding {
            separator.text(line, entry.erasure_coding_name().unwrap_or("-").as_bytes());
        }
        line.push(b'\n');
    }
}
