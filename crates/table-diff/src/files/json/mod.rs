//! Files of JSON documents: one a line, pretty-printed one after another, or in arrays.

mod guess;
mod keys;
mod rewrite;
mod scan;
mod side_file;
mod splits;

pub(super) use rewrite::rewrite;
pub(super) use scan::JsonScan;
pub(super) use side_file::read_metadata;
pub(super) use splits::split_ranges;
