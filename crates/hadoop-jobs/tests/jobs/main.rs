//! The clients on recorded replies and misbehaving servers, and all that needs no server.
//! `cargo xtask interop jobs` puts them before real Oozie and YARN.
#![cfg(test)]

mod http;
mod logs;
mod oozie;
mod plans;
mod server;
mod settings;
mod yarn;

use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/jobs").join(name)
}

fn recorded(name: &str) -> String {
    std::fs::read_to_string(fixture("replies").join(name)).unwrap()
}

#[track_caller]
fn assert_fails<T>(result: hadoop_jobs::Result<T>, expected: &str) {
    let Err(error) = result else { panic!("no error about {expected}") };
    assert!(error.to_string().contains(expected), "{error}");
}
