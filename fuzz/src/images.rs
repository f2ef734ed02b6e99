//! Every job that decodes a part of a NameNode image.

use std::io::sink;

use fsimage::{Browser, Image, Namespace, Report, SurveyOptions};

use crate::{Outcome, context, file};

/// Runs all jobs, whichever of them fail, since each has its own checks.
pub fn read(input: &[u8]) -> Outcome {
    let context = context();
    let image = Image::from_file(file(input), &context)?;
    let list = || {
        let namespace = Namespace::load(&image, &context)?;
        let options = fsimage::DelimitedOptions::new();
        let options = options.with_storage_policy(true).with_erasure_coding(true);
        fsimage::write_delimited(&namespace, sink(), &options, &context)?;
        fsimage::diff(&namespace, &namespace, |change| panic!("{change:?} in itself"), &context)
    };
    let browse = || {
        let (browser, mut paths) = (Browser::load(&image, &context)?, Vec::new());
        let visit = |entry: &fsimage::Entry<'_>| {
            paths.push(entry.path() + "/.snapshot");
            Ok(())
        };
        browser.walk(&browser.look_up("/")?, visit, &context)?;
        let mut snapshots = paths.iter().filter_map(|path| browser.look_up(path).ok());
        snapshots.try_for_each(|top| browser.walk(&top, |_| Ok(()), &context))
    };
    let outcomes = [
        fsimage::write_xml(&image, sink(), &Default::default(), &context),
        fsimage::write_corruption(&image, sink(), &Default::default(), &context).map(drop),
        fsimage::write_file_distribution(&image, sink(), &Default::default(), &context),
        fsimage::summarize(&image, &context).map(drop),
        fsimage::survey(&image, &SurveyOptions::new(Report::ALL), &context).map(drop),
        list(),
        browse(),
    ];
    Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
}
