//! Stages on executors that misbehave.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

use std::assert_matches;
use std::fs;

use hadoop_io::Locator;
use howdah_core::{CancelToken, Context, Error, Location, Result};
use howdah_tasks::{Dispatcher, Done, Executor, Receipt, Rehearsal, Task, shard_of, share_out};
use proptest::prelude::*;

const SHARDS: usize = 3;

/// The first stage deals its words out by shard, and the second adds up the lengths of one shard.
fn perform(ticket: &str) -> Result<String> {
    let locator = Locator::new();
    let mut task = Task::open(ticket, &locator)?;
    let Some(inputs) = task.plan::<Option<Vec<Receipt>>>()? else {
        let words: Vec<String> = task.order()?;
        for shard in 0..SHARDS {
            for word in words.iter().filter(|word| shard_of([word.as_bytes()], SHARDS) == shard) {
                task.output().write_value(word)?;
            }
            task.output().end_section()?;
        }
        return task.finish(&0);
    };
    let mut letters = 0;
    for input in &inputs {
        let mut section = task.input(input)?.section(task.order()?)?;
        while !section.is_at_end() {
            letters += section.read_value::<String>()?.len();
        }
    }
    task.finish(&letters)
}

fn count_letters(executor: impl Executor, words: &[String], context: &Context) -> Result<usize> {
    let folder = tempfile::tempdir().unwrap();
    let dispatcher = Dispatcher::new(executor, &Location::local(folder.path()))?;
    let count = || {
        let orders = share_out(words.to_vec(), dispatcher.tasks_for_bytes(1, context)?, |_| 1);
        let dealt: Vec<Done<u8>> = dispatcher.run("dealing", &(), &orders, context)?;
        let inputs: Vec<_> = dealt.into_iter().map(|done| done.receipt).collect();
        let sums =
            dispatcher.run::<usize>("adding", &inputs, &Vec::from_iter(0..SHARDS), context)?;
        Ok(sums.into_iter().map(|done| done.summary).sum())
    };
    let counted = count();
    drop(dispatcher);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    counted
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn each_task_counts_once(words: Vec<String>, slots in 1..6_usize, seed: u64) {
        let executor = Rehearsal::new(slots, perform).with_seed(seed);
        let counted = count_letters(executor, &words, &Context::new()).unwrap();
        prop_assert_eq!(counted, words.concat().len());
    }

    #[test]
    fn sharing_out_keeps_every_item_in_order(weights: Vec<u64>, count in 1..9_usize) {
        let runs = share_out(weights.clone(), count, |&weight| weight);
        prop_assert_eq!((runs.len(), runs.concat()), (count, weights));
    }
}

struct Muddled(fn(&mut Vec<String>));

impl Executor for Muddled {
    fn slots(&self, _: &Context) -> Result<usize> {
        Ok(2)
    }

    fn run(&self, _: &str, tickets: &[String], _: &Context) -> Result<Vec<String>> {
        let mut receipts = tickets.iter().map(|ticket| perform(ticket)).collect::<Result<_>>()?;
        self.0(&mut receipts);
        Ok(receipts)
    }
}

#[test]
fn a_missing_or_repeated_receipt_is_an_error() {
    let error = |muddle| count_letters(Muddled(muddle), &[], &Context::new()).unwrap_err();
    assert!(error(|receipts| receipts.truncate(1)).to_string().contains("2 tasks gave 1"));
    let repeated = error(|receipts| receipts[1] = receipts[0].clone());
    assert!(repeated.to_string().contains("task 1 gave"));
}

#[test]
fn a_failed_or_cancelled_job_is_an_error_and_leaves_nothing() {
    let failing = Rehearsal::new(2, |_| Err("the disk is full"));
    let error = count_letters(failing, &[], &Context::new()).unwrap_err();
    assert_eq!(error.to_string(), "cannot finish dealing: the disk is full");

    let token = CancelToken::new();
    let context = Context::new().with_cancel_token(token.clone());
    let cancelling = Rehearsal::new(2, |ticket| {
        token.cancel();
        perform(ticket)
    });
    assert_matches!(count_letters(cancelling, &[], &context), Err(Error::Cancelled));
}

#[test]
fn a_task_refuses_another_release_and_a_directory_that_it_lacks() {
    let error = |from: &str, to: &str| {
        let executor = Rehearsal::new(1, |ticket| perform(&ticket.replace(from, to)));
        count_letters(executor, &[], &Context::new()).unwrap_err().to_string()
    };
    assert!(error(r#""release":""#, r#""release":"9"#).contains("of release 9"));
    assert!(error(".howdah-", "elsewhere").contains("a directory that all machines reach"));
}
