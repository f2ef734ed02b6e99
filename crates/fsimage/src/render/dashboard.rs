//! Every report on one page.

use howdah_core::Context;
use report::{Card, Figure, Page, Treemap, Value};

use super::growth::{self, change};
use super::{count, counted, percent, size};
use crate::{Error, Image, Report, Result, Survey, SurveyOptions, survey};

/// The rows of each table of paths.
const ROWS: usize = 100;
const DAYS: u16 = 90;
const GROWTH_DEPTH: u32 = 2;
const COLD_DAYS: u32 = 365;

/// The figures for one HTML page of an image, with its growth since an older one.
///
/// ```
/// use fsimage::{Dashboard, SurveyOptions};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let dashboard = Dashboard::read(&image, None, &SurveyOptions::new(&[]), &context)?;
/// assert!(dashboard.html("North").starts_with("<!doctype html>"));
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dashboard {
    /// Every report of the image.
    pub survey: Survey,
    /// What growth needs of the older image.
    pub before: Option<Survey>,
}

impl Dashboard {
    /// Makes every report, whichever `options` names, with one pass over each image. A depth in
    /// `options` is also the one at which growth tells directories apart; by default that is 2.
    ///
    /// # Errors
    ///
    /// Those of [`survey`], or if `older` is not an earlier image of the same file system.
    pub fn read(
        image: &Image,
        older: Option<&Image>,
        options: &SurveyOptions,
        context: &Context,
    ) -> Result<Self> {
        let mut options = options.clone().with_top(options.top.unwrap_or(ROWS));
        options.cut = older.map(|_| options.depth.unwrap_or(GROWTH_DEPTH).min(u32::MAX - 1));
        options.days = DAYS;
        older.map(|older| check_order(older, image)).transpose()?;
        let mut everything = options.clone().with_reports(Report::ALL);
        everything.has_map = true;
        let newest = survey(image, &everything, context)?;
        let before = older.map(|older| read_older(older, options, context)).transpose()?;
        Ok(Self { survey: newest, before })
    }

    /// The page: one file that needs no network, with only the top rows of each table.
    pub fn html(&self, title: &str) -> String {
        let survey = &self.survey;
        let transaction = count(survey.image.transaction_id());
        let mut page =
            Page::new(title, &format!("{} · transaction {transaction}", survey.coverage()));
        for damaged in
            [survey].into_iter().chain(&self.before).filter(|it| it.unreachable_inodes > 0)
        {
            page.add_notice(&format!(
                "{} is damaged. Left out, because they belong nowhere: {}.",
                damaged.image.name(),
                counted(damaged.unreachable_inodes, "inode")
            ));
        }
        self.figures().into_iter().for_each(|figure| page.add_figure(figure));
        page.add_section(
            "Space",
            [self.map().wide(), self.card(Report::Users), self.card(Report::Groups)],
        );
        if let Some(before) = &self.before {
            let since = format!("Since {}.", before.coverage());
            let parts = format!("{since} No file counts in two rows.");
            page.add_section(
                "Growth",
                [
                    growth::card(
                        "Growth by directory",
                        ("path", &parts),
                        [&before.parts, &survey.parts],
                    ),
                    growth::card(
                        "Growth by user",
                        ("user", &since),
                        [&before.users, &survey.users],
                    ),
                ],
            );
        }
        use Report::*;
        let cards = |reports: &[Report]| {
            reports.iter().map(|&report| self.card(report)).collect::<Vec<_>>()
        };
        page.add_section("Files", cards(&[FileSizes, SmallFiles]));
        page.add_section("Activity", cards(&[Changes, Cold, OpenFiles]));
        page.add_section(
            "Storage",
            cards(&[Replication, ErasureCoding, StoragePolicies, Snapshots, Quotas]),
        );
        page.add_section("Access", cards(&[Permissions, WorldWritable, Acls]));
        page.html()
    }

    fn figures(&self) -> [Figure; 6] {
        let Survey { live, small_files, snapshot_only, .. } = self.survey;
        let since =
            |figure: Figure, of: fn(&Survey) -> u64, text: fn(i64) -> String| match &self.before {
                Some(before) => figure.with_change(&match change(of(before), of(&self.survey)) {
                    0 => "No change".to_owned(),
                    change => {
                        format!("{} since {}", text(change), before.as_of.strftime("%b\u{a0}%-d"))
                    }
                }),
                None => figure,
            };
        let bytes = |change| Value::Growth(change).readable();
        let things = |change| {
            format!("{}{}", if change > 0 { "+" } else { "" }, Value::from(change).readable())
        };
        let cold = self.survey.ages.iter().filter(|age| age.min_days >= COLD_DAYS);
        let cold = cold.map(|age| age.totals).sum::<crate::Totals>().bytes;
        let factor = percent(live.raw_bytes, live.bytes) / 100.0;
        let directories = if live.directories == 1 { "directory" } else { "directories" };
        [
            since(
                Figure::new("Data", &size(live.bytes))
                    .with_note(&format!("in {}", counted(live.blocks, "block"))),
                |survey| survey.live.bytes,
                bytes,
            ),
            since(
                Figure::new("On disk", &size(live.raw_bytes))
                    .with_note(&format!("{factor:.2} × the data")),
                |survey| survey.live.raw_bytes,
                bytes,
            ),
            since(
                Figure::new("Files", &count(live.files))
                    .with_note(&format!("in {} {directories}", count(live.directories))),
                |survey| survey.live.files,
                things,
            ),
            Figure::new("Small files", &format!("{:.1}%", percent(small_files.files, live.files)))
                .with_note(&format!(
                    "{} under {}",
                    count(small_files.files),
                    size(self.survey.options.small_size)
                )),
            Figure::new("Unused for a year", &size(cold))
                .with_note(&format!("{:.1}% of the data", percent(cold, live.bytes))),
            since(
                Figure::new("Only in snapshots", &size(snapshot_only.bytes))
                    .with_note(&format!("in {}", counted(self.survey.snapshot_count, "snapshot"))),
                |survey| survey.snapshot_only.bytes,
                bytes,
            ),
        ]
    }

    fn map(&self) -> Card {
        let survey = &self.survey;
        let mut map = Treemap::new(&survey.path, survey.live.bytes, survey.live.files);
        for branch in &survey.map {
            map.add(branch.parent, &branch.name, branch.totals.bytes, branch.totals.files);
        }
        Card::new(Report::Directories.title())
            .with_note("Click a directory to go down, and the path to come back.")
            .with_treemap(&map)
            .with_table(&survey.sheet(Report::Directories).table)
    }

    fn card(&self, report: Report) -> Card {
        let sheet = self.survey.sheet(report);
        let card = Card::new(report.title()).with_note(&sheet.note);
        let card = match report {
            Report::OpenFiles | Report::Acls | Report::WorldWritable => card,
            _ if sheet.table.is_empty() && !sheet.note.is_empty() => card,
            _ => card.with_chart(&sheet.chart),
        };
        let is_wide = matches!(report, Report::Changes | Report::Quotas | Report::Acls);
        if is_wide { card.wide() } else { card }.with_table(&sheet.table)
    }
}

fn check_order(older: &Image, image: &Image) -> Result<()> {
    image.check_same_file_system(older)?;
    if older.transaction_id() <= image.transaction_id() {
        return Ok(());
    }
    Err(Error::BadOption(format!(
        "{} is newer than {}; give the older image first",
        older.name(),
        image.name()
    )))
}

/// A path or an owner that the older image lacks had nothing then.
fn read_older(older: &Image, options: SurveyOptions, context: &Context) -> Result<Survey> {
    let mut options =
        options.with_reports(&[Report::Summary]).with_as_of(None).with_dates(None, None);
    options.may_be_absent = true;
    survey(older, &options, context)
}
