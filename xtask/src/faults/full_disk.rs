//! Too little room: in a quota, under a limit on file size, and in a small file system.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Rig;
use super::jobs::{COMPARE, JOBS, Job};
use super::run::{Place, Run, SLACK};

/// Runs a command with a file system of SIZE on DIRECTORY, which only it sees, and which starts
/// and ends as a copy of the real directory.
const IN_SMALL_FILE_SYSTEM: &str = r#"
    size=$1 directory=$2 && shift 2
    cd "$directory" && mount -t tmpfs tmpfs "$directory" && cp -RT . "$directory" || exit 99
    used=$(du -sk "$directory" | cut -f1)
    mount -o "remount,size=$((used + size))k" "$directory" || exit 99
    "$@"
    code=$?
    find . -mindepth 1 -delete && cp -RT "$directory" . && exit $code"#;

/// Runs a command that may make no file longer than BLOCKS of 512 bytes, but for what it prints.
const WITH_FILE_LIMIT: &str = r#"
    set -o pipefail
    { (ulimit -f "$1" && shift && exec "$@") 2>&1 >&3 | cat >&2; } 3>&1 | cat"#;

pub(super) fn tests(rig: &Rig<'_>) -> Result<()> {
    rig.check_jobs("an HDFS quota of space or names runs out", 4, |job| {
        let set_quota = |run: &Run<'_>, names: u64, space: u64| {
            let path = run.in_hdfs.clone().unwrap_or_default();
            rig.servers.ask(&[&"quota", &path, &names.to_string(), &space.to_string()]).map(drop)
        };
        let plenty = 1 << 40;
        let mut run = rig.run(job)?;
        set_quota(&run, plenty, 1)?;
        run.start(None)?;
        ends_for_lack_of_room(&mut run, &["quota"], |run| set_quota(run, plenty, plenty))?;
        // Ever more names, so that it gets ever further.
        for names in (0..).map(|step| 1 + step * step / 2).skip(1).take_while(|_| rig.interop.full)
        {
            let mut run = rig.run(job)?;
            set_quota(&run, names, plenty)?;
            run.start(None)?;
            if run.wait(SLACK)? != Some(2) {
                return run.ends_right();
            }
            ends_for_lack_of_room(&mut run, &["quota"], |run| set_quota(run, plenty, plenty))?;
        }
        Ok(())
    })?;

    rig.check_jobs("a local file outgrows `ulimit -f`", JOBS.len(), |job| {
        let mut run = local_run(rig, job)?;
        run.wrapper = words(&["bash", "-c", WITH_FILE_LIMIT, "limit", "0"]);
        run.start(None)?;
        ends_for_lack_of_room(&mut run, &["File too large"], |_| Ok(()))
    })?;

    // Many containers allow no namespaces.
    rig.check_jobs("a small local file system fills up, at ever later points", 0, |job| {
        for kibibytes in (0..).map(|step| (4 << step) - 4) {
            let mut run = local_run(rig, job)?;
            run.wrapper = in_small_file_system(kibibytes, &run.output);
            // A size of 0 would mean no limit.
            let filler = Path::new(&run.output).join("_filler");
            fs::write(&filler, "full")?;
            run.start(None)?;
            let code = run.wait(SLACK)?;
            fs::remove_file(filler)?;
            if code != Some(2) {
                ensure!(kibibytes > 0, "it needed no room: {}", run.printed("stderr")?);
                return run.ends_right();
            }
            ends_for_lack_of_room(&mut run, &["No space left"], |_| Ok(()))?;
        }
        Ok(())
    })?;

    if rig.interop.full {
        rig.check("the directory for spills fills up", || {
            let mut run = local_run(rig, &COMPARE)?;
            run.wrapper = in_small_file_system(4, &run.folder.join("spill").display().to_string());
            run.start(None)?;
            ends_for_lack_of_room(&mut run, &["cannot spill to"], |_| Ok(()))
        })?;
    }
    Ok(())
}

fn local_run<'a>(rig: &'a Rig<'a>, job: &'a Job) -> Result<Run<'a>> {
    Run::new(rig, job, Place::Local, Place::Local)
}

fn in_small_file_system(free_kibibytes: u64, directory: &str) -> Vec<String> {
    let size = free_kibibytes.to_string();
    words(&["unshare", "-Urm", "sh", "-c", IN_SMALL_FILE_SYSTEM, "small", &size, directory])
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

fn ends_for_lack_of_room(
    run: &mut Run<'_>,
    causes: &[&str],
    make_room: impl FnOnce(&Run<'_>) -> Result<()>,
) -> Result<()> {
    run.fails(Duration::ZERO, causes)?;
    run.left_nothing(&run.fetch()?)?;
    make_room(run)?;
    run.recovers().map(drop)
}
