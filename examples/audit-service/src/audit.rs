//! The four tools, as plain blocking calls. They share `Context` and `Locator`.

use std::error::Error;

use fsimage::{Context, Image, Locator};
use mob_ref::{Root, Selection, Verdict, VerifyOptions};
use seqstats::ComputeOptions;
use table_diff::{CompareOptions, FileTable};

pub(crate) fn run(
    request: &str,
    locator: &Locator,
    context: &Context,
) -> Result<String, Box<dyn Error + Send + Sync>> {
    match request.split_whitespace().collect::<Vec<_>>()[..] {
        ["fsimage", image] => {
            let image = Image::open(&locator.locate(image)?, context)?;
            let live = fsimage::summarize(&image, context)?.live;
            Ok(format!("{} files hold {} bytes", live.files, live.bytes))
        }
        ["mob-ref", root] => {
            let root = Root::open(&locator.locate(root)?)?;
            let found = mob_ref::verify(&root, &Selection::All, &VerifyOptions::new(), context)?;
            match found.problems().find(|problem| problem.verdict == Verdict::CouldNotCheck) {
                Some(unchecked) => Err(unchecked.reason.clone().into()),
                None => Ok(format!("{} files have problems", found.problems().count())),
            }
        }
        ["table-diff", src, dst] => {
            let src = FileTable::open(&locator.locate(src)?, context)?;
            let dst = FileTable::open(&locator.locate(dst)?, context)?;
            let rows = table_diff::compare(&src, &dst, &CompareOptions::new(), context)?;
            let differing = rows.changed + rows.only_in_src + rows.only_in_dst;
            Ok(format!("{} rows are equal and {differing} differ", rows.equal))
        }
        ["seqstats", logs] => {
            let report =
                seqstats::compute(&[locator.locate(logs)?], &ComputeOptions::new(), context)?;
            let missing: u64 = report.counters.iter().map(|counter| counter.missing).sum();
            let unclear = report.counters.iter().filter(|counter| counter.doubt.is_some()).count();
            Ok(format!("{missing} records are missing, and {unclear} counts are unclear"))
        }
        _ => {
            Err("expected fsimage IMAGE, mob-ref ROOT, table-diff SRC DST or seqstats LOGS".into())
        }
    }
}
