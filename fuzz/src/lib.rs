//! What the fuzz targets share.
//!
//! A target gives [`target!`] its seeds and a function that reads one input. An error is a fine
//! answer to an input. A panic, a hang or too much memory is a finding.

pub mod frames;
pub mod images;
pub mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use howdah_core::{Context, InputFile};

/// How reading an input ended.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Defines a fuzz target from `fn() -> Outcome<Vec<Vec<u8>>>` and `fn(&[u8]) -> Outcome`.
#[macro_export]
macro_rules! target {
    ($seeds:path, $read:path) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::plant(env!("CARGO_BIN_NAME"), $seeds().unwrap(), $read),
            |input: &[u8]| drop($read(input))
        );
    };
}

/// Adds the seeds to a target's corpus. Each must be read without an error, which shows that the
/// target gets past the format's checksums and framing.
pub fn plant(target: &str, seeds: Vec<Vec<u8>>, read: fn(&[u8]) -> Outcome) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    assert!(!seeds.is_empty(), "{target} has no seeds");
    for (number, seed) in seeds.iter().enumerate() {
        read(seed).unwrap_or_else(|error| panic!("seed {number} is refused: {error}"));
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

/// One thread, so that an input always takes the same path.
pub fn context() -> Context {
    thread_local!(static CONTEXT: Context = Context::new().with_threads(1));
    CONTEXT.with(Context::clone)
}

/// An input as an open file.
pub fn file(bytes: impl Into<Vec<u8>>) -> InputFile {
    InputFile::from_bytes("input", bytes.into())
}

/// A path under `fixtures/`.
pub fn fixture(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(relative)
}

/// The files in and below `path`, sorted.
pub fn files_below(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let mut files: Vec<_> = entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect();
    files.sort();
    files
}

/// The content of each fixture below `relative` whose path ends in `suffix`.
pub fn read_fixtures(relative: &str, suffix: &str) -> Outcome<Vec<Vec<u8>>> {
    let mut files = files_below(&fixture(relative));
    files.retain(|path| path.to_string_lossy().ends_with(suffix));
    Ok(files.into_iter().map(fs::read).collect::<Result<_, _>>()?)
}

/// Writes a file, and the directories above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Picks one of `choices` by the input's first byte, and gives the rest of the input.
pub fn choose<'a, 'b, T>(choices: &'a [T], input: &'b [u8]) -> Outcome<(&'a T, &'b [u8])> {
    let (&first, rest) = input.split_first().ok_or("no input")?;
    Ok((&choices[usize::from(first) % choices.len()], rest))
}

/// The input of which [`choose`] makes the choice at `position`, and `rest`.
pub fn chosen(position: usize, rest: &[u8]) -> Vec<u8> {
    [&[position.try_into().unwrap()], rest].concat()
}

/// Stands between the parts of an input. Unlike a length, it survives an edit of a part.
pub const SEPARATOR: &[u8; 4] = b"\xf7CUT";

/// The parts of an input.
pub fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memmem::find_iter(input, SEPARATOR)
        .chain([input.len()])
        .map(move |end| &input[std::mem::replace(&mut start, end + SEPARATOR.len())..end])
}
