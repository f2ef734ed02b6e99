//! MOB files that nothing needs. People delete what this lists, so any doubt is an error.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};
use hadoop_io::Locator;
use hadoop_io::conf::Configuration;
use hbase_io::{
    Area, BackReference, FileScanner, HFile, KeyRange, Link, MobReference, Root, Snapshot,
    TableName,
};
use howdah_core::{Context, FileKind, Location, Unit, lock};

use crate::listing::{Listings, file_name};
use crate::selection::list_tables;
use crate::{Error, Result, Selection};

/// The settings of the cluster that [`orphans`] must respect.
#[derive(Clone, Debug)]
pub struct OrphanOptions {
    min_age: Duration,
    snapshot_working_dir: Option<Location>,
}

/// A MOB file that no cell, link or snapshot names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Orphan {
    /// The table in whose MOB directory it is.
    pub table: TableName,
    /// The family in whose MOB directory it is.
    pub family: String,
    /// The file.
    pub location: Location,
    /// Its length in bytes.
    pub size: u64,
}

impl OrphanOptions {
    /// HBase's default for `hbase.mob.min.age.archive`.
    pub const DEFAULT_MIN_AGE: Duration = Duration::from_secs(3600);

    /// HBase's defaults.
    pub fn new() -> Self {
        Self { min_age: Self::DEFAULT_MIN_AGE, snapshot_working_dir: None }
    }

    /// The cluster's own settings, as [`Configuration::for_hbase`] finds them.
    ///
    /// # Errors
    ///
    /// If the age is no number, or the directory cannot be reached.
    pub fn from_site(site: &Configuration, locator: &Locator) -> Result<Self> {
        const MIN_AGE: &str = "hbase.mob.min.age.archive";
        let min_age = match site.get(MIN_AGE) {
            None => Self::DEFAULT_MIN_AGE,
            Some(text) => Duration::from_millis(text.parse().map_err(|_| {
                Error::BadRequest(format!("{MIN_AGE} is {text:?}, not a number of milliseconds"))
            })?),
        };
        let snapshot_working_dir = locator.locate_setting(site, "hbase.snapshot.working.dir")?;
        Ok(Self { min_age, snapshot_working_dir })
    }

    /// Spares younger files, as a flush or compaction writes its MOB files before its store file.
    #[must_use]
    pub fn with_min_age(self, min_age: Duration) -> Self {
        Self { min_age, ..self }
    }

    /// `hbase.snapshot.working.dir`, if unfinished snapshots are not kept under the root.
    #[must_use]
    pub fn with_snapshot_working_dir(self, directory: impl Into<Option<Location>>) -> Self {
        Self { snapshot_working_dir: directory.into(), ..self }
    }
}

impl Default for OrphanOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// Lists the files in the MOB directories of `selection` that nothing needs, sorted by path.
///
/// Whatever is selected, it reads the cells of all tables and snapshots, hidden versions too.
///
/// # Errors
///
/// If any table or snapshot cannot be read. [`Error::Unsettled`] if a snapshot or clone is under
/// way.
pub fn orphans(
    root: &Root,
    selection: &Selection,
    options: &OrphanOptions,
    context: &Context,
) -> Result<Vec<Orphan>> {
    let oldest_spared =
        SystemTime::now().checked_sub(options.min_age).unwrap_or(SystemTime::UNIX_EPOCH);
    let candidates = list_candidates(root, selection, oldest_spared)?;
    let search =
        Search { root, context, unclaimed: Mutex::new(candidates), read: Mutex::default() };

    require_calm(root, options)?;
    let (snapshots, tables) = (root.list_snapshots()?, list_tables(root)?);
    context.begin(
        "reading tables and snapshots",
        Some((snapshots.len() + tables.len()) as u64),
        Unit::Items,
    );
    // Snapshots come first, as one can be restored into a table and then be deleted.
    snapshots.iter().try_for_each(|name| search.claim_by_snapshot(name))?;
    tables.iter().try_for_each(|table| search.claim_by_cells(&FileScanner::table(root, table)?))?;
    search.claim_by_links()?;

    require_calm(root, options)?;
    let new_snapshot = root.list_snapshots()?.into_iter().find(|name| !snapshots.contains(name));
    let new_table =
        list_tables(root)?.into_iter().find(|table| tables.binary_search(table).is_err());
    if let Some(name) = new_snapshot.or(new_table.map(|table| table.to_string())) {
        return Err(Error::Unsettled(format!("{name} was created during the run")));
    }
    let mut orphans: Vec<_> =
        lock(&search.unclaimed).drain().flat_map(|(_, files)| files).collect();
    orphans.sort_unstable_by(|left, right| left.location.path().cmp(right.location.path()));
    Ok(orphans)
}

/// The old files by name. A name that anything holds is spared in every directory that has it.
type Candidates = HashMap<Vec<u8>, Vec<Orphan>>;

fn list_candidates(
    root: &Root,
    selection: &Selection,
    oldest_spared: SystemTime,
) -> Result<Candidates> {
    let mut directories = list_mob_dirs(root)?;
    directories.retain(|(table, family)| {
        selection.table().is_none_or(|wanted| wanted == table) && selection.has_family(family)
    });
    // A dropped table or family can leave its MOB directory behind, but a misspelt one has none.
    if let (Some(table), []) = (selection.table(), &directories[..]) {
        let schema = root.read_schema(table)?;
        selection.family().map(|name| schema.family(name)).transpose()?;
    }
    let mut candidates = Candidates::default();
    for (table, family) in directories {
        let directory = root.mob_dir(Area::Mob, &table, &family);
        for entry in directory.list()? {
            let name = file_name(entry.name.as_encoded_bytes()).filter(|name| !name.contains('='));
            let is_old =
                entry.status.kind == FileKind::File && entry.status.modified < oldest_spared;
            // The old MOB compactor's files of delete markers are needed, though nothing names them.
            if let Some(name) = name.filter(|name| is_old && !name.ends_with("_del")) {
                let (table, family, location) =
                    (table.clone(), family.clone(), directory.join(name));
                let orphan = Orphan { table, family, location, size: entry.status.size };
                candidates.entry(name.into()).or_default().push(orphan);
            }
        }
    }
    Ok(candidates)
}

fn list_mob_dirs(root: &Root) -> Result<Vec<(TableName, String)>> {
    let mut directories = Vec::new();
    for table in root.list_tables(Area::Mob)? {
        directories.extend(
            root.list_mob_families(&table)?.into_iter().map(|family| (table.clone(), family)),
        );
    }
    Ok(directories)
}

fn require_calm(root: &Root, options: &OrphanOptions) -> Result<()> {
    let snapshots =
        [root.snapshots_dir().join(".tmp")].into_iter().chain(options.snapshot_working_dir.clone());
    let tables = root.list_tables(Area::Temporary)?;
    let tables =
        tables.iter().map(|table| (root.table_dir(Area::Temporary, table), "a clone or new table"));
    for (directory, what) in snapshots.map(|directory| (directory, "a snapshot")).chain(tables) {
        if let Some(name) = directory.list_names_if_exists()?.unwrap_or_default().first() {
            return Err(Error::Unsettled(format!(
                "{what} is under way at {}",
                directory.join(name)
            )));
        }
    }
    Ok(())
}

struct Search<'a> {
    root: &'a Root,
    context: &'a Context,
    unclaimed: Mutex<Candidates>,
    /// The store files that were read. Snapshots and clones share most of theirs.
    read: Mutex<HashSet<String>>,
}

impl Search<'_> {
    fn claim(&self, names: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        let mut unclaimed = lock(&self.unclaimed);
        for name in names {
            unclaimed.remove(name.as_ref());
        }
    }

    /// Its cells count too: a snapshot of a clone that lost a link does not list that file.
    fn claim_by_snapshot(&self, name: &str) -> Result<()> {
        let snapshot = Snapshot::read(self.root, name)?;
        self.claim(snapshot.mob_files());
        self.claim_by_cells(&FileScanner::snapshot(self.root, snapshot)?)
    }

    fn claim_by_cells(&self, scanner: &FileScanner) -> Result<()> {
        scanner.visit_store_files(self.context, |file| {
            if file.has_tags() && lock(&self.read).insert(file.name().to_owned()) {
                self.claim(named_files(file, self.context)?);
            }
            Ok(())
        })?;
        Ok(self.context.advance(1)?)
    }

    /// A back reference counts by itself, as HBase writes it before the link.
    fn claim_by_links(&self) -> Result<()> {
        for (table, family) in list_mob_dirs(self.root)? {
            let listings = Listings::new(self.root, &family);
            let [live, archive] =
                [Area::Mob, Area::Archive].map(|area| listings.of_table(area, &table));
            self.claim(live.names()?.iter().filter_map(|name| Some(Link::parse(name)?.file)));
            let names = archive.names()?.iter();
            for file in names.filter_map(|name| name.strip_prefix(BackReference::DIRECTORY_PREFIX))
            {
                let is_candidate = lock(&self.unclaimed).contains_key(file.as_bytes());
                if is_candidate && !archive.list_back_references(file)?.is_empty() {
                    self.claim([file]);
                }
            }
        }
        Ok(())
    }
}

/// The file's own summary of its references is not used: some releases wrote it wrongly.
fn named_files(file: &HFile, context: &Context) -> hbase_io::Result<HashSet<Vec<u8>>> {
    let (mut cells, mut names) = (file.cells(&KeyRange::default())?, HashSet::<Vec<u8>>::default());
    while let Some(cell) = cells.next_cell()? {
        context.check_cancelled()?;
        let reference = MobReference::parse(cell.value).filter(|_| cell.is_mob_reference());
        if let Some(reference) = reference.filter(|reference| !names.contains(reference.file)) {
            names.insert(reference.file.to_vec());
        }
    }
    Ok(names)
}
