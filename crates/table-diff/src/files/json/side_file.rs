//! The optional file that gives a JSON table its families, settings and ACEs.

use std::ffi::OsString;

use howdah_core::Location;

use crate::{Error, FieldPath, Metadata, Result, Row, Value};

const NAME: &str = "_meta.json";
const MAX_SIZE: u64 = 16 << 20;

/// Reads `DIR/_meta.json`, or `_FILE_meta.json` beside a file.
pub(crate) fn read_metadata(table: &Location, is_directory: bool) -> Result<Metadata> {
    let location = if is_directory {
        table.join(NAME)
    } else {
        let name = OsString::from_iter([
            "_".as_ref(),
            table.file_name().unwrap_or_default(),
            NAME.as_ref(),
        ]);
        table.with_path(table.path().with_file_name(name))
    };
    let metadata = Metadata::new("JSON");
    if location.status_if_exists()?.is_none() {
        return Ok(metadata);
    }
    let text = location.read(MAX_SIZE)?;
    add_settings(metadata, &text).map_err(|reason| Error::bad_input(location, reason))
}

fn add_settings(mut metadata: Metadata, text: &[u8]) -> Result<Metadata> {
    let refuse = |reason: &str| Error::BadRow(reason.to_owned());
    let text = str::from_utf8(text).map_err(|_| refuse("not UTF-8 text"))?;
    let document: Row = match text.trim_start_matches('\u{feff}') {
        blank if blank.trim().is_empty() => return Err(refuse("the file is empty")),
        json => json.parse()?,
    };
    let text = String::from_utf8_lossy;
    for (name, value) in document.fields().iter() {
        let families = match (name, value) {
            (b"version", _) if value.to_string().trim_matches('"') == "1" => continue,
            (b"version", _) => return Err(refuse(&format!("version {value} is not supported"))),
            (b"families", Value::Map(families)) => families,
            (b"families", _) => return Err(refuse("`families` must be an object")),
            _ => {
                metadata = metadata.with_setting(text(name), value.to_string());
                continue;
            }
        };
        for (family, settings) in families.iter() {
            let family = text(family);
            let Value::Map(settings) = settings else {
                return Err(refuse(&format!("the family {family} must be an object")));
            };
            let path = match settings.iter().find(|(name, _)| name == b"path") {
                Some((_, Value::String(path))) if family == "default" || !path.is_empty() => {
                    text(path).parse()?
                }
                None if family == "default" => FieldPath::default(),
                _ => return Err(refuse(&format!("the family {family} needs a `path` string"))),
            };
            metadata = metadata.with_family(&family, path);
            for (name, value) in settings.iter().filter(|(name, _)| name != b"path") {
                let name = format!("family {family}: {}", text(name));
                metadata = metadata.with_setting(name, value.to_string());
            }
        }
    }
    Ok(metadata)
}
