//! The "work" step of plan -> work -> merge.
//!
//! Threads are scoped to the call, so an embedder's own pools are left alone. Splits are taken in
//! order and a split that has begun is finished, so the error of the earliest failing split is the
//! one returned, whatever the number of threads.

use std::mem::DropGuard;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Context, Error};

impl Context {
    /// Runs `work` on every split and returns the results in the order of the splits.
    pub fn map<I, R, E>(
        &self,
        splits: I,
        work: impl Fn(I::Item) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E>
    where
        I: IntoIterator<IntoIter: Send>,
        R: Send,
        E: From<Error> + Send,
    {
        let per_thread = self.run(splits, Vec::new, |results, position, split| {
            work(split).map(|result| results.push((position, result)))
        })?;
        let mut results: Vec<_> = per_thread.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(position, _)| *position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Runs `work` on every split with one state a thread, and returns the states to be merged.
    ///
    /// There is at least one state. Which splits reach which state is not fixed, so the merge must
    /// not depend on order. The iterator is advanced by one thread at a time, and may itself read
    /// a stream.
    ///
    /// ```
    /// use howdah_core::{Context, Error};
    ///
    /// let sums = Context::new().fold(1..=100, || 0, |sum, number| {
    ///     *sum += number;
    ///     Ok::<_, Error>(())
    /// })?;
    /// assert_eq!(sums.into_iter().sum::<u32>(), 5050);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn fold<I, S, E>(
        &self,
        splits: I,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<(), E> + Sync,
    ) -> Result<Vec<S>, E>
    where
        I: IntoIterator<IntoIter: Send>,
        S: Send,
        E: From<Error> + Send,
    {
        self.run(splits, new_state, |state, _, split| work(state, split))
    }

    /// Like [`fold`](Self::fold), but after each split hands the thread's state to `deliver`, one
    /// split at a time and in order.
    ///
    /// This writes one stream from many threads with one buffer a thread. A thread waits for its
    /// turn, so splits should be small and of similar cost.
    ///
    /// ```
    /// use howdah_core::{Context, Error};
    ///
    /// let mut text = String::new();
    /// Context::new().fold_in_order(
    ///     1..=5,
    ///     String::new,
    ///     |buffer, number| Ok::<_, Error>(*buffer = format!("{number};")),
    ///     |buffer| Ok(text.push_str(buffer)),
    /// )?;
    /// assert_eq!(text, "1;2;3;4;5;");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn fold_in_order<I, S, E>(
        &self,
        splits: I,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<(), E> + Sync,
        deliver: impl FnMut(&mut S) -> Result<(), E> + Send,
    ) -> Result<Vec<S>, E>
    where
        I: IntoIterator<IntoIter: Send>,
        S: Send,
        E: From<Error> + Send,
    {
        let turns = Turns::default();
        let deliver = Mutex::new(deliver);
        self.run(splits, new_state, |state, position, split| {
            let mut turn = Turn { turns: &turns, position, delivered: false };
            work(state, split)?;
            if turn.wait() {
                lock(&deliver)(state)?;
                turn.delivered = true;
            }
            Ok(())
        })
    }

    fn run<I, S, E>(
        &self,
        splits: I,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, I::Item) -> Result<(), E> + Sync,
    ) -> Result<Vec<S>, E>
    where
        I: IntoIterator<IntoIter: Send>,
        S: Send,
        E: From<Error> + Send,
    {
        let splits = splits.into_iter();
        let threads = self.threads().min(splits.size_hint().1.unwrap_or(usize::MAX));
        let queue = Mutex::new(splits.fuse().enumerate());
        let ended = AtomicBool::new(false);
        let worker = || {
            // A thread leaves when the queue is empty, or on an error or panic: all end the run.
            let _end = DropGuard::new(&ended, |ended| ended.store(true, Ordering::Relaxed));
            let mut state = new_state();
            while !ended.load(Ordering::Relaxed) && self.check_cancelled().is_ok() {
                let Some((position, split)) = lock(&queue).next() else { break };
                work(&mut state, position, split).map_err(|error| (position, error))?;
            }
            Ok(state)
        };
        let outcomes: Vec<Result<S, (usize, E)>> = std::thread::scope(|scope| {
            // If the system refuses a thread, those that did start do all the work.
            let others: Vec<_> = (1..threads)
                .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, worker).ok())
                .collect();
            let own = worker();
            let joined = others.into_iter().map(|other| other.join());
            let joined = joined.map(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)));
            std::iter::once(own).chain(joined).collect()
        });

        let (mut states, mut failures) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            match outcome {
                Ok(state) => states.push(state),
                Err(failure) => failures.push(failure),
            }
        }
        match failures.into_iter().min_by_key(|(position, _)| *position) {
            Some((_, error)) => Err(error),
            None => Ok(self.check_cancelled().map(|()| states)?),
        }
    }
}

/// Locks `mutex` even if it is poisoned, as the panic behind that is raised again when its thread is
/// joined.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Turns {
    state: Mutex<TurnState>,
    changed: Condvar,
}

#[derive(Default)]
struct TurnState {
    next: usize,
    /// The earliest split that will never be delivered.
    abandoned: Option<usize>,
}

/// One split's place in line. Dropping it, on any path, releases the splits behind it.
struct Turn<'a> {
    turns: &'a Turns,
    position: usize,
    delivered: bool,
}

impl Turn<'_> {
    /// Waits for the earlier splits, and says whether they were all delivered.
    fn wait(&self) -> bool {
        let waiting = |state: &mut TurnState| {
            state.next != self.position && state.abandoned.is_none_or(|at| at > self.position)
        };
        let state = self.turns.changed.wait_while(lock(&self.turns.state), waiting);
        state.unwrap_or_else(PoisonError::into_inner).next == self.position
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.turns.state);
        if self.delivered {
            state.next += 1;
        } else {
            state.abandoned = Some(state.abandoned.unwrap_or(usize::MAX).min(self.position));
        }
        self.turns.changed.notify_all();
    }
}
