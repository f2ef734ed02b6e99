//! The verdict on one MOB file: would a region server find it, and what keeps it there?

use foldhash::HashSet;
use hbase_io::{Area, BackReference, Link, TableName};
use howdah_core::{Context, Location};

use super::content::{Content, examine};
use super::keepers::Keepers;
use super::mend::{self, dfs};
use crate::listing::{Listings, file_name};
use crate::tally::FileTally;
use crate::{Result, RowKeys, Verdict};

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Judgement {
    pub(super) verdict: Verdict,
    pub(super) reason: String,
    pub(super) mend: Vec<String>,
    /// The fingerprints of the references that are affected, unless all are.
    pub(super) only: Option<HashSet<u64>>,
}

/// One look at the files of a family.
pub(super) struct Judge<'a> {
    pub(super) table: &'a TableName,
    pub(super) is_mob: bool,
    /// Whether the cells are a snapshot's, so that no table's store files or links count.
    pub(super) is_snapshot: bool,
    pub(super) is_deep: bool,
    pub(super) listings: Listings,
    pub(super) keepers: &'a Keepers,
    pub(super) context: &'a Context,
}

/// A file as cells name it.
struct Wanted<'a> {
    owner: TableName,
    name: &'a str,
    /// The fingerprints of those cells, in a deep check.
    references: Option<&'a RowKeys>,
}

impl Judgement {
    fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into(), mend: Vec::new(), only: None }
    }
}

impl Judge<'_> {
    /// Fails only if the job is cancelled.
    pub(super) fn judge(&self, file: &FileTally<()>) -> Result<Judgement> {
        let owner = str::from_utf8(&file.owner).ok().and_then(|owner| owner.parse().ok());
        let (Some(name), Some(owner)) = (file_name(&file.file), owner) else {
            let reason = "the cells do not name a valid table and file, so no value can be found";
            return Ok(Judgement::new(Verdict::Lost, reason));
        };
        let wanted = Wanted { owner, name, references: self.is_deep.then_some(&file.kept) };
        match self.follow(&wanted) {
            Err(error) if error.is_cancelled() => Err(error),
            Err(error) => Ok(Judgement::new(Verdict::CouldNotCheck, error.to_string())),
            Ok(judgement) if self.is_mob => Ok(judgement),
            Ok(judgement) => Ok(self.without_mob(judgement)),
        }
    }

    /// Takes a region server's path: the owner's MOB directory, then the owner's archive.
    fn follow(&self, wanted: &Wanted<'_>) -> Result<Judgement> {
        let mut was_moved = false;
        for area in [Area::Mob, Area::Archive] {
            let listing = self.listings.of_table(area, &wanted.owner);
            if !was_moved && !listing.contains(wanted.name)? {
                continue;
            }
            let location = listing.directory.join(wanted.name);
            match examine(&location, wanted.references, self.context)? {
                Content::Gone => was_moved = true,
                Content::Sound => return self.protection(wanted, area),
                Content::Damaged { reason, only } => {
                    let damaged = Judgement { only, ..Judgement::new(Verdict::Damaged, reason) };
                    return self.with_copy(damaged, wanted, &location);
                }
            }
        }
        let reason =
            format!("it is in neither the MOB directory nor the archive of {}", wanted.owner);
        let home = self.listings.of_table(Area::Mob, &wanted.owner).directory.join(wanted.name);
        self.with_copy(Judgement::new(Verdict::Lost, reason), wanted, &home)
    }

    fn protection(&self, wanted: &Wanted<'_>, area: Area) -> Result<Judgement> {
        let (owner, is_own) = (&wanted.owner, wanted.owner == *self.table);
        if area == Area::Mob && is_own && !self.is_snapshot {
            return Ok(Judgement::new(Verdict::Fine, "it is in the table's MOB directory"));
        }
        let place = if area == Area::Mob { "MOB directory" } else { "archive" };
        let place = format!("it is in the {place} of {owner}");
        let users = if self.is_snapshot { Ok(Vec::new()) } else { self.linking_tables(wanted) };
        if users.as_ref().is_ok_and(|users| users.contains(self.table)) {
            return Ok(Judgement::new(
                Verdict::Fine,
                format!("{place}, kept by this table's link"),
            ));
        }
        if let Some(snapshot) = self.keepers.snapshot_of(wanted.name)? {
            return Ok(Judgement::new(
                Verdict::Fine,
                format!("{place}, kept by the snapshot {snapshot}"),
            ));
        }
        let reason = match (users?.first(), area) {
            (Some(other), _) => format!("{place}, and only a link of the table {other} keeps it"),
            (None, Area::Mob) => {
                format!("{place}, and nothing keeps it once {owner} is done with it")
            }
            (None, _) => format!("{place}, and nothing keeps the cleaner from deleting it"),
        };
        let mend = if self.is_snapshot {
            Vec::new()
        } else if is_own {
            let [from, to] =
                [Area::Archive, Area::Mob].map(|area| self.listings.of_table(area, owner));
            let (from, to) = (from.directory.join(wanted.name), &to.directory);
            vec![dfs("-mkdir -p", &[to]), dfs("-mv", &[&from, to])]
        } else {
            self.link_commands(wanted)
        };
        Ok(Judgement { mend, ..Judgement::new(Verdict::Unprotected, reason) })
    }

    /// The tables that have both a link and a back reference. The cleaner drops one left alone.
    fn linking_tables(&self, wanted: &Wanted<'_>) -> Result<Vec<TableName>> {
        let archive = self.listings.of_table(Area::Archive, &wanted.owner);
        let (link, mut tables) = (wanted.link().to_string(), Vec::new());
        for BackReference { table, region } in
            archive.list_back_references(wanted.name)?.into_iter().flatten()
        {
            if region == table.mob_region()
                && self.listings.of_table(Area::Mob, &table).contains(&link)?
            {
                tables.push(table);
            }
        }
        Ok(tables)
    }

    fn link_commands(&self, wanted: &Wanted<'_>) -> Vec<String> {
        let links = &self.listings.of_table(Area::Mob, self.table).directory;
        let users =
            self.listings.of_table(Area::Archive, &wanted.owner).back_references_dir(wanted.name);
        let user = BackReference { table: self.table.clone(), region: self.table.mob_region() };
        let files = [&links.join(wanted.link().to_string()), &users.join(user.to_string())];
        vec![dfs("-mkdir -p", &[links, &users]), dfs("-touchz", &files)]
    }

    /// Adds how to put a sound copy at `home`, if there is one where a region server does not look.
    fn with_copy(
        &self,
        mut judgement: Judgement,
        wanted: &Wanted<'_>,
        home: &Location,
    ) -> Result<Judgement> {
        let copy = match self.find_copy(wanted, home) {
            Ok(Some(copy)) => copy,
            Err(error) if error.is_cancelled() => return Err(error),
            // The verdict stands without one.
            Ok(None) | Err(_) => return Ok(judgement),
        };
        judgement.reason += &format!("; there is a sound copy at {copy}");
        let directory = home.with_path(home.path().parent().unwrap_or(home.path()));
        judgement.mend = vec![dfs("-mkdir -p", &[&directory]), dfs("-cp -f", &[&copy, home])];
        if wanted.owner != *self.table && !self.is_snapshot {
            judgement.mend.extend(self.link_commands(wanted));
        }
        Ok(judgement)
    }

    fn find_copy(&self, wanted: &Wanted<'_>, home: &Location) -> Result<Option<Location>> {
        let mut places = Vec::new();
        for (area, table) in
            [(Area::Archive, &wanted.owner), (Area::Mob, self.table), (Area::Archive, self.table)]
        {
            places.extend(self.listings.of_table(area, table).find(wanted.name)?);
        }
        for link in self.listings.of_table(Area::Mob, self.table).links_to(wanted.name)? {
            places.extend(self.listings.find_target(&link)?);
        }
        for place in places.into_iter().filter(|place| place.path() != home.path()) {
            if let Content::Sound = examine(&place, wanted.references, self.context)? {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// With `IS_MOB` off a region server does not follow references at all.
    fn without_mob(&self, file: Judgement) -> Judgement {
        let Judgement { verdict, reason, mut mend, .. } = file;
        if !self.is_snapshot {
            mend.push(mend::turn_mob_on(self.table, &self.listings.family));
        }
        let reason = format!(
            "IS_MOB is off, so reads give the reference in place of the value; the file itself is {verdict}: {reason}"
        );
        Judgement { mend, ..Judgement::new(Verdict::Lost, reason) }
    }
}

impl Wanted<'_> {
    fn link(&self) -> Link {
        Link {
            table: self.owner.clone(),
            region: self.owner.mob_region(),
            file: self.name.to_owned(),
        }
    }
}
