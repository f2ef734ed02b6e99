//! A thread that does not outlive its owner.

use std::io;
use std::panic::resume_unwind;
use std::thread::{Builder, JoinHandle};

/// Work on another thread, which is waited for when this is dropped. The default has no work.
#[derive(Debug)]
pub struct Background<T>(Option<JoinHandle<T>>);

impl<T: Send + 'static> Background<T> {
    /// Starts `work`, unless the system refuses a thread.
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> io::Result<Self> {
        Ok(Self(Some(Builder::new().spawn(work)?)))
    }

    /// Waits for the result, which only the first call gets. A panic of the work goes on here.
    pub fn finish(&mut self) -> Option<T> {
        Some(self.0.take()?.join().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        drop(self.0.take().map(JoinHandle::join));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_result_is_given_once() {
        let mut work = Background::start(|| 7).unwrap();
        assert_eq!((work.finish(), work.finish()), (Some(7), None));
    }

    #[test]
    fn dropping_waits_for_the_work() {
        let (send, sent) = channel();
        drop(Background::start(move || {
            std::thread::sleep(Duration::from_millis(50));
            send.send(7)
        }));
        assert_eq!(sent.try_recv(), Ok(7));
    }

    #[test]
    #[should_panic = "in the work"]
    fn a_panic_reaches_the_owner() {
        Background::<()>::start(|| panic!("in the work")).unwrap().finish();
    }
}
