//! The cap on the jobs that one caller has running in this process.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use crate::caller::Caller;
use crate::outcome::{ErrorCode, Failure};

const MAX_JOBS: usize = 100;

/// A job holds this while it runs. All of a caller's are clones of one, whose count is theirs.
pub(in crate::pipeline) type Slot = Arc<()>;

#[derive(Debug, Default)]
pub(super) struct Slots(Mutex<HashMap<String, Weak<()>>>);

impl Slots {
    pub(super) fn take(&self, caller: &Caller) -> Result<Slot, Failure> {
        let mut slots = self.0.lock();
        slots.retain(|_, slot| slot.strong_count() > 0);
        let slot = slots
            .get(caller.id())
            .and_then(Weak::upgrade)
            .unwrap_or_default();
        slots.insert(caller.id().to_owned(), Arc::downgrade(&slot));
        if Arc::strong_count(&slot) > MAX_JOBS {
            let message =
                format!("{MAX_JOBS} of your jobs are running. Wait for one, or cancel one.");
            return Err(
                Failure::new(ErrorCode::RateLimited, message).retry_after(Duration::from_secs(5))
            );
        }
        Ok(slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_has_so_many_and_gets_them_back() {
        let (slots, caller) = (Slots::default(), Caller::local());
        let mut held: Vec<_> = (0..MAX_JOBS)
            .map(|_| slots.take(&caller).unwrap())
            .collect();
        assert!(slots.take(&caller).is_err());
        assert!(slots.take(&Caller::named("other")).is_ok());
        held.pop();
        assert!(slots.take(&caller).is_ok());
    }
}
