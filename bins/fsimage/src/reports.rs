use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Result;
use clap::ArgAction;
use clap::builder::{PossibleValue, PossibleValuesParser};
use fsimage::{Report, Sheet};
use howdah_cli::{Outcome, OverwriteFlag, PlotFlags, Session, write_whole};
use report::Format;

use crate::source;
use crate::survey::SurveyFlags;

const ALL: &str = "all";

/// Add up the live tree, with any number of reports from one pass
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fsimage report summary fsimage_0000000000000103292
  fsimage report users,quotas /data/dfs/name --path /warehouse
  fsimage report changes images --from 2026-03-01 --to 2026-03-07 --plot week.png
  fsimage report all images --format csv -o reports
  fsimage report summary images --format prometheus -o /var/lib/node_exporter --overwrite")]
pub(crate) struct Reports {
    /// Which report, or several with commas between them
    #[arg(value_name = "NAME", value_parser = names(), ignore_case = true, required = true)]
    #[arg(value_delimiter = ',', num_args = 1, action = ArgAction::Set)]
    names: Vec<String>,

    /// The image
    image: OsString,

    /// The most rows of owners or paths, or all [default: 20 for directories and small-files, else all]
    #[arg(long, value_name = "N", value_parser = parse_rows)]
    top: Option<usize>,

    /// Write a file for each report into DIR, or fsimage.prom, in place of printing
    #[arg(short, long, value_name = "DIR")]
    output: Option<OsString>,

    #[command(flatten)]
    plot: PlotFlags,

    #[command(flatten)]
    overwrite: OverwriteFlag,

    #[command(flatten)]
    survey: SurveyFlags,
}

fn names() -> PossibleValuesParser {
    let reports =
        Report::ALL.iter().map(|report| PossibleValue::new(report.name()).help(report.title()));
    PossibleValuesParser::new(reports.chain([PossibleValue::new(ALL).help("All of these")]))
}

fn parse_rows(text: &str) -> Result<usize, &'static str> {
    let rows = if text.eq_ignore_ascii_case(ALL) { Some(usize::MAX) } else { text.parse().ok() };
    rows.filter(|&rows| rows > 0).ok_or("expected a number from 1, or all")
}

impl Reports {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let (reports, format) = (self.reports(), session.format());
        let names: Vec<_> = reports.iter().map(|report| report.name()).collect();
        let plots = self.plot.start(&names, self.overwrite, session)?;
        let mut files = Vec::new();
        if let Some(directory) = &self.output {
            let directory = session.locate(directory)?;
            for stem in if format == Format::Prometheus { &["fsimage"] } else { &names[..] } {
                files.push(
                    self.overwrite
                        .create(&directory.join(format!("{stem}.{}", format.extension())))?,
                );
            }
        }

        let image = source::open(&self.image, session)?;
        let options = (self.survey.into_options().with_reports(&reports))
            .with_top(self.top)
            .with_metrics(format == Format::Prometheus);
        let survey = fsimage::survey(&image, &options, session.context())?;
        let sheets: Vec<_> = reports.iter().map(|&report| (report, survey.sheet(report))).collect();

        plots.write(&sheets.iter().map(|(_, sheet)| sheet.chart.clone()).collect::<Vec<_>>())?;
        if format == Format::Prometheus {
            match files.pop() {
                Some(file) => write_whole(file, session.metrics_text(survey.metrics()?)?)?,
                None => session.print_metrics(survey.metrics()?)?,
            }
        } else if files.is_empty() {
            session.print_with(|stdout| write(&sheets, format, stdout))?;
        }
        for (mut file, sheet) in files.into_iter().zip(sheets.chunks(1)) {
            write(sheet, format, &mut file)?;
            file.commit()?;
        }
        Ok(source::outcome(&image, survey.unreachable_inodes))
    }

    /// In the order typed, each once.
    fn reports(&self) -> Vec<Report> {
        let mut reports = Vec::new();
        for name in &self.names {
            for &report in Report::ALL {
                let is_named =
                    [report.name(), ALL].iter().any(|known| known.eq_ignore_ascii_case(name));
                if is_named && !reports.contains(&report) {
                    reports.push(report);
                }
            }
        }
        reports
    }
}

/// Several reports make an object in JSON, and elsewhere have an empty line between them.
fn write(sheets: &[(Report, Sheet)], format: Format, mut output: impl Write) -> io::Result<()> {
    let are_several = sheets.len() > 1;
    for (position, (report, sheet)) in sheets.iter().enumerate() {
        let gap = if position == 0 { "" } else { "\n" };
        match format {
            _ if !are_several => {}
            Format::Json => {
                write!(output, "{}\"{}\":", if position == 0 { "{" } else { "," }, report.name())?
            }
            Format::Table => writeln!(output, "{gap}== {} ==", report.title())?,
            _ => write!(output, "{gap}")?,
        }
        sheet.table.write(format, &mut output)?;
        if format == Format::Table && !sheet.note.is_empty() {
            writeln!(output, "{}", sheet.note)?;
        }
    }
    if are_several && format == Format::Json { writeln!(output, "}}") } else { Ok(()) }
}
