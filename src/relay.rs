//! Work on the pieces of one input side by side, whose results must be taken in order.
//!
//! Each thread takes a piece, works on it, and waits for its turn to use the one sink. So a piece stays on one core
//! from start to end, and what is made of it may borrow from it.
//!
//! This must not use rayon, whose threads may all be waiting for their turns.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// More threads would only wait for the sink.
const MOST_THREADS: usize = 4;

/// A source of pieces and a sink for what is made of them, shared between threads.
pub struct Relay<Source, Sink> {
    source: Mutex<Counted<Source>>,
    sink: Mutex<Counted<Sink>>,
    turn_ended: Condvar,
}

/// A source or a sink, with the number of pieces that have passed it.
struct Counted<T> {
    value: T,
    pieces: usize,
}

/// The right to use the sink after all earlier pieces. Dropping it passes the turn on, so a panic stalls no other thread.
pub struct Turn<'a, Sink> {
    sink: &'a Mutex<Counted<Sink>>,
    ended: &'a Condvar,
    piece: usize,
}

impl<Source: Send, Sink: Send> Relay<Source, Sink> {
    pub fn new(source: Source, sink: Sink) -> Self {
        Relay {
            source: Mutex::new(Counted::new(source)),
            sink: Mutex::new(Counted::new(sink)),
            turn_ended: Condvar::new(),
        }
    }

    /// Runs `work` on up to `threads` threads, of which the calling thread is one.
    pub fn run(self, threads: usize, work: impl Fn(&Self) + Sync) {
        let threads = threads.min(rayon::current_num_threads()).min(MOST_THREADS);
        std::thread::scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|| work(&self));
            }
            work(&self);
        });
    }

    /// The piece that `take` gets from the source, and its turn at the sink.
    pub fn next<Piece>(
        &self,
        take: impl FnOnce(&mut Source) -> Option<Piece>,
    ) -> Option<(Piece, Turn<'_, Sink>)> {
        let mut source = lock(&self.source);
        let piece = take(&mut source.value)?;
        let turn = Turn {
            sink: &self.sink,
            ended: &self.turn_ended,
            piece: source.pieces,
        };
        source.pieces += 1;
        Some((piece, turn))
    }
}

impl<T> Counted<T> {
    fn new(value: T) -> Self {
        Counted { value, pieces: 0 }
    }
}

impl<'a, Sink> Turn<'a, Sink> {
    /// Waits for the turn, and uses the sink.
    pub fn take<T>(self, use_sink: impl FnOnce(&mut Sink) -> T) -> T {
        let mut sink = self.wait();
        use_sink(&mut sink.value)
    }

    fn wait(&self) -> MutexGuard<'a, Counted<Sink>> {
        let waited = self
            .ended
            .wait_while(lock(self.sink), |sink| sink.pieces < self.piece);
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Sink> Drop for Turn<'_, Sink> {
    fn drop(&mut self) {
        self.wait().pieces += 1;
        self.ended.notify_all();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::Relay;

    #[test]
    fn results_arrive_in_order_also_when_some_turns_are_not_taken() {
        let mut taken = Vec::new();
        Relay::new(0..3000, &mut taken).run(4, |relay| {
            while let Some((number, turn)) = relay.next(Iterator::next) {
                if number % 3 == 0 {
                    turn.take(|taken| taken.push(number));
                }
            }
        });
        assert_eq!(taken, Vec::from_iter((0..3000).step_by(3)));
    }

    #[test]
    #[should_panic]
    fn a_panic_in_one_turn_ends_the_run() {
        Relay::new(0..3000, ()).run(4, |relay| {
            while let Some((number, turn)) = relay.next(Iterator::next) {
                turn.take(|()| assert_ne!(number, 100));
            }
        });
    }
}
