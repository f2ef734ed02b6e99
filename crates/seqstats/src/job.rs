//! Plan, work and merge.

use std::collections::BTreeMap;

use hadoop_io::dataset::list_files;
use howdah_core::{Context, Error as CoreError, Location, Unit};

use crate::layout::whole_path;
use crate::read::SplitReader;
use crate::{ComputeOptions, Report, Result, Split, Tally, memory};

/// Counts the records in `inputs`, which are files or directories, on the context's threads.
///
/// # Errors
///
/// If a file is unreadable, empty, cut short or foreign, so that this is never taken for lost
/// records. [`Error::TooManyCounters`](crate::Error::TooManyCounters) if the fields must be the
/// wrong ones.
pub fn compute(inputs: &[Location], options: &ComputeOptions, context: &Context) -> Result<Report> {
    read(inputs, options, context)?.report(context)
}

/// The first half of [`compute`]: all records of `inputs` in one [`Tally`], for its gaps or to add more.
///
/// # Errors
///
/// As there.
pub fn read(inputs: &[Location], options: &ComputeOptions, context: &Context) -> Result<Tally> {
    let splits = plan(inputs, options, context)?;
    let tally = read_splits(&splits, options, context)?;
    tally.refuse_foreign_files()?;
    require_records(tally.counters().next().is_some(), &splits)?;
    Ok(tally)
}

pub(crate) fn read_splits(
    splits: &[Split],
    options: &ComputeOptions,
    context: &Context,
) -> Result<Tally> {
    context.begin("reading", Some(splits.iter().map(Split::size).sum()), Unit::Bytes);
    let context = &memory::limit_threads(context, SplitReader::footprint(splits, options)?);
    let workers = context.threads().min(splits.len());
    let has_spare_thread = workers * 2 <= context.threads();
    let new_worker =
        || (SplitReader::new(options, has_spare_thread), Tally::one_of(workers, options, context));
    let workers = context
        .fold(splits, new_worker, |(reader, tally), split| reader.read(split, tally, context))?;

    let mut total = Tally::new(options, context);
    workers.into_iter().try_for_each(|(_, tally)| total.merge(tally))?;
    Ok(total)
}

pub(crate) fn require_records(has_records: bool, splits: &[Split]) -> Result<()> {
    match splits.first() {
        Some(split) if !has_records => {
            Err(CoreError::bad_input(split.file(), "the file has no records").into())
        }
        _ => Ok(()),
    }
}

/// Lists the files in `inputs` and cuts them into splits. A file that is named twice counts once.
///
/// # Errors
///
/// If an input is absent or has no data files, or a file is empty or foreign.
pub fn plan(
    inputs: &[Location],
    options: &ComputeOptions,
    context: &Context,
) -> Result<Vec<Split>> {
    let mut files = BTreeMap::new();
    for input in inputs {
        let found = list_files(input, context)?;
        if found.is_empty() {
            return Err(CoreError::bad_input(input, "the directory has no data files").into());
        }
        for file in found {
            let storage = file.location.storage().uri_prefix().to_owned();
            files.entry((storage, whole_path(&file.location)?)).or_insert(file);
        }
    }
    let splits = files.into_values().map(|file| Split::of_file(file, options));
    Ok(splits.collect::<Result<Vec<_>>>()?.concat())
}

/// Counts one split on the calling thread. Join the results with [`Tally::merge`].
///
/// # Errors
///
/// If the split cannot be read to its end.
pub fn work(split: &Split, options: &ComputeOptions, context: &Context) -> Result<Tally> {
    let mut tally = Tally::new(options, context);
    SplitReader::new(options, false).read(split, &mut tally, context)?;
    Ok(tally)
}
