use std::assert_matches;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use howdah_core::{CancelToken, Context, Error};

fn contexts() -> impl Iterator<Item = Context> {
    [1, 2, 7].into_iter().map(|threads| Context::new().with_threads(threads))
}

/// Makes early splits finish late, and fails from `first_bad` on.
fn uneven(split: u64, first_bad: u64) -> Result<u64, Error> {
    std::thread::sleep(Duration::from_micros(300 * (7 - split % 7)));
    if split < first_bad { Ok(split) } else { Err(Error::bad_input(split, "bad")) }
}

fn deliver_all(
    context: &Context,
    work: impl Fn(u64) -> Result<u64, Error> + Sync,
) -> (Vec<u64>, Result<(), Error>) {
    let mut delivered = Vec::new();
    let result = context.fold_in_order(
        0..40,
        || 0,
        |state, split| work(split).map(|value| *state = value),
        |state| {
            delivered.push(*state);
            Ok(())
        },
    );
    (delivered, result.map(drop))
}

#[test]
fn order_is_kept_on_any_number_of_threads() {
    let expected: Vec<u64> = (0..40).collect();
    for context in contexts() {
        assert_eq!(context.map(0..40, |split| uneven(split, 99)).unwrap(), expected);
        assert_eq!(deliver_all(&context, |split| uneven(split, 99)).0, expected);
    }
}

#[test]
fn the_earliest_failure_wins_and_nothing_after_it_is_delivered() {
    for context in contexts() {
        let error = context.map(0..40, |split| uneven(split, 14)).unwrap_err();
        assert_eq!(error.to_string(), "14: bad");
        let (delivered, result) = deliver_all(&context, |split| uneven(split, 14));
        assert_eq!(delivered, (0..14).collect::<Vec<_>>());
        assert_eq!(result.unwrap_err().to_string(), "14: bad");
    }
}

#[test]
fn a_cancelled_run_is_never_a_result() {
    for context in contexts() {
        let token = CancelToken::new();
        let result = context.with_cancel_token(token.clone()).map(0..1000, |split| {
            token.cancel();
            Ok::<_, Error>(split)
        });
        assert_matches!(result, Err(Error::Cancelled));
    }
}

#[test]
fn a_panic_reaches_the_caller_and_blocks_no_thread() {
    for context in contexts() {
        let work = |split| if split == 3 { panic!("a bug") } else { uneven(split, 99) };
        assert!(catch_unwind(AssertUnwindSafe(|| deliver_all(&context, work))).is_err());
    }
}

#[test]
fn no_splits_give_one_fresh_state() {
    let states = Context::new().fold(0..0, || 5, |_, _| Ok::<_, Error>(())).unwrap();
    assert_eq!(states, [5]);
}

#[test]
fn tasks_that_run_at_once_share_the_threads_and_the_memory() {
    let context = Context::new().with_threads(8).with_memory(2400);
    let share = |tasks| context.share_of_each(tasks);
    let shares = [0, 1, 3, 8, 100].map(|tasks| (share(tasks).threads(), share(tasks).memory()));
    assert_eq!(shares, [(8, 2400), (8, 2400), (2, 800), (1, 300), (1, 300)]);
}
