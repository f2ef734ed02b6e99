//! Counting the records of requests that HAProxy could not parse.

use std::collections::BTreeMap;

use memchr::memmem::Finder;

use super::syntax::{self, Members};

/// Finds the lines whose `http_method` is `<BADREQ>`. They are few, so only those are parsed.
pub(super) struct BadRequests {
    /// Without the angle brackets, which some writers escape.
    marker: Finder<'static>,
    host_field: String,
}

impl BadRequests {
    pub(super) fn new(host_field: &str) -> Self {
        Self { marker: Finder::new("BADREQ"), host_field: host_field.to_owned() }
    }

    /// Adds those among the whole lines of `text` to the counts of their hosts.
    pub(super) fn count(&self, mut text: &[u8], by_host: &mut BTreeMap<String, u64>) {
        while let Some(found) = self.marker.find(text) {
            let start = memchr::memrchr(b'\n', &text[..found]).unwrap_or(0);
            let end = memchr::memchr(b'\n', &text[found..]).map_or(text.len(), |end| found + end);
            let line = text[start..end].trim_ascii();
            if value_of("http_method", line).is_some_and(|method| method == "<BADREQ>")
                && let Some(host) = value_of(&self.host_field, line)
            {
                *by_host.entry(host).or_default() += 1;
            }
            text = &text[end..];
        }
    }
}

fn value_of(field: &str, line: &[u8]) -> Option<String> {
    let mut members = Members::new(line);
    let mut keys = std::iter::from_fn(|| members.next_key());
    let (_, end) = keys.find(|(key, _)| **key == *field.as_bytes())?;
    Some(String::from_utf8_lossy(syntax::member_value(line, end)?.0.text()?).into_owned())
}
