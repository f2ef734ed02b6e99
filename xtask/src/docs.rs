//! The commands in the documents and in `--help`, as tests.
//!
//! A fence such as ```` ```console dir=fixtures/jobs ```` runs its commands in a copy of that
//! directory, and what follows a `$` line must be its output, where `...` stands for any text. The
//! commands of every other `sh` or `console` block, and the examples of `--help`, are only parsed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::commands::{Wanted, helps};
use crate::process::Run;
use crate::project::{Binaries, Profile, root, scratch_dir};

/// The path of each command that is tested, by its name.
type Programs = BTreeMap<&'static str, PathBuf>;

#[derive(Debug, PartialEq)]
struct Example {
    line: String,
    /// Empty if it is not shown.
    output: String,
}

pub(crate) fn test(wanted: &Wanted) -> Result<()> {
    let (binaries, mut programs) = (Binaries::new(Profile::Debug), Programs::new());
    for name in wanted.names() {
        programs.insert(name, binaries.command(name)?.get_program().into());
    }
    let mut outcomes = Vec::new();
    for program in programs.values() {
        for help in helps(program)? {
            let lines = help.text.lines().skip_while(|line| !line.starts_with("Example")).skip(1);
            let block: Vec<_> = lines.filter_map(|line| line.strip_prefix("  ")).collect();
            outcomes.extend(parse_all(&examples(&block, ""), &programs));
        }
    }
    let pages = fs::read_dir(root("docs"))?.map(|entry| Ok(entry?.path()));
    let mut pages = pages.chain([Ok(root("README.md"))]).collect::<Result<Vec<_>>>()?;
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    for page in pages {
        let found = test_page(&fs::read_to_string(&page)?, &programs)?;
        outcomes.extend(found.into_iter().map(|it| it.with_context(|| page.display().to_string())));
    }
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    failures.iter().for_each(|failure| println!("FAILED: {failure:#}\n"));
    println!("docs: {} passed, {} failed", outcomes.len() - failures.len(), failures.len());
    ensure!(failures.is_empty(), "the documents and the commands disagree");
    Ok(())
}

fn test_page(text: &str, programs: &Programs) -> Result<Vec<Result<()>>> {
    let mut outcomes = Vec::new();
    for fenced in text.split("\n```").skip(1).step_by(2) {
        let lines: Vec<_> = fenced.lines().collect();
        let Some((info, block)) = lines.split_first() else { continue };
        let (language, directory) = info.split_once(" dir=").unzip();
        let examples = match language.unwrap_or(info) {
            "console" => examples(block, "$ "),
            "sh" => examples(block, ""),
            _ => continue,
        };
        match directory {
            Some(directory) => outcomes.extend(run_all(&examples, directory, programs)?),
            None => outcomes.extend(parse_all(&examples, programs)),
        }
    }
    Ok(outcomes)
}

fn examples(block: &[&str], prompt: &str) -> Vec<Example> {
    let mut examples = Vec::<Example>::new();
    for line in block {
        match (examples.last_mut(), line.strip_prefix(prompt)) {
            (Some(last), _) if last.line.ends_with('\\') => {
                last.line.pop();
                last.line += line;
            }
            (_, Some(line)) => examples.push(Example { line: line.into(), output: String::new() }),
            (Some(last), None) => last.output += &format!("{line}\n"),
            (None, None) => {}
        }
    }
    examples
}

/// Each call of one of our programs in a line of shell, as its path and arguments.
fn calls<'a>(line: &str, programs: &'a Programs) -> Vec<(&'a Path, Vec<String>)> {
    let words = shlex::split(line).unwrap_or_default();
    let commands = words.split(|word| ["|", "||", "&&", ";"].contains(&&**word));
    let call = |words: &[String]| {
        let mut words = words.iter().skip_while(|word| word.contains('='));
        let program = programs.get(&**words.next()?)?;
        let arguments =
            words.take_while(|word| !word.trim_start_matches('2').starts_with(['<', '>']));
        Some((program.as_path(), arguments.cloned().collect()))
    };
    commands.filter_map(call).collect()
}

fn parse_all(examples: &[Example], programs: &Programs) -> Vec<Result<()>> {
    let parse = |(program, arguments)| {
        let mut command = Command::new(program);
        let output = command.args(arguments).env("HOWDAH_ONLY_PARSE", "1").output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        // What prints help or a man page ends sooner, and well.
        ensure!(
            output.status.success() || said.contains("nothing was done"),
            "{command:?}: {said}"
        );
        Ok(())
    };
    examples.iter().flat_map(|example| calls(&example.line, programs)).map(parse).collect()
}

fn run_all(examples: &[Example], directory: &str, programs: &Programs) -> Result<Vec<Result<()>>> {
    let scratch = scratch_dir()?;
    let [bin, temporary] = ["bin", "tmp"].map(|name| scratch.path().join(name));
    [&bin, &temporary].into_iter().try_for_each(fs::create_dir)?;
    Command::new("ln").arg("-s").args(programs.values()).arg(&bin).run()?;
    Command::new("cp").arg("-R").arg(root("fixtures")).arg(scratch.path()).run()?;
    let (mut directory, mut outcomes) = (scratch.path().join(directory), Vec::new());
    for example in examples {
        if let Some(next) = example.line.strip_prefix("cd ") {
            directory.push(next);
        } else if !calls(&example.line, programs).is_empty() {
            let line = example.line.replace(" /tmp/", r#" "$TMPDIR"/"#);
            let mut shell = Command::new("bash");
            shell.args(["-o", "pipefail", "-c", &format!("exec 2>&1; {line}")]);
            // No setting may lead it to a cluster.
            shell.current_dir(&directory).env_clear().env("TZ", "UTC").env("TMPDIR", &temporary);
            shell.env("PATH", format!("{}:/usr/bin:/bin", bin.display()));
            outcomes.push(example.judge(&shell.output()?));
        }
    }
    Ok(outcomes)
}

impl Example {
    fn judge(&self, ran: &std::process::Output) -> Result<()> {
        let (printed, status) = (String::from_utf8_lossy(&ran.stdout), ran.status);
        ensure!(matches!(status.code(), Some(0 | 1)), "{} gave {status}:\n{printed}", self.line);
        let is_right = self.output.is_empty() || fits(&printed, &self.output);
        ensure!(is_right, "{} printed\n{printed}and not\n{}", self.line, self.output);
        Ok(())
    }
}

fn fits(text: &str, pattern: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once("...") else { return text == pattern };
    let Some(rest) = text.strip_prefix(start) else { return false };
    (0..=rest.len()).filter_map(|skipped| rest.get(skipped..)).any(|rest| fits(rest, pattern))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_found_behind_pipes_variables_and_continued_lines() {
        let block = ["$ seq 9 | TZ=UTC histo --by \\", "  'a b' > out # note", "9", "$ ls histo"];
        let (found, programs) = (examples(&block, "$ "), Programs::from([("histo", "h".into())]));
        let arguments = vec!["--by".to_owned(), "a b".to_owned()];
        assert_eq!(calls(&found[0].line, &programs), [(Path::new("h"), arguments)]);
        assert_eq!((&*found[0].output, calls(&found[1].line, &programs)), ("9\n", Vec::new()));
    }

    #[test]
    fn only_three_dots_stand_for_other_text() {
        assert!(fits("d41d8c95a\n", "d4...5a\n") && fits("a\n", "a\n"));
        assert!(!fits("d41d8c95b\n", "d4...5a\n") && !fits("a\nb\n", "a\n"));
    }
}
