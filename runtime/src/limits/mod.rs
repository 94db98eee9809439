//! Rate limits, the budget, and the cap on calls in flight, for each caller.
//!
//! A call is admitted in two steps, so that the ledger can answer a repeat in between:
//! [`Limits::enter`] counts it as a call, and [`Permit::charge`] against all other limits.

mod credit;
mod loop_breaker;
mod meter;
mod quota;
mod window;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout};

pub(crate) use loop_breaker::LoopBreaker;
use meter::Meter;
use quota::{Charge, Quota};

use crate::caller::Caller;
use crate::contract::{self, Access, Policy};
use crate::fingerprint::store_key;
use crate::outcome::{ErrorCode, Failure};
use crate::store::{Memory, Store, StoreError};

const MAX_IN_FLIGHT_PER_CALLER: usize = 256;
const MAX_IN_FLIGHT: usize = 1024;
const SLOT_TIMEOUT: Duration = Duration::from_secs(2);
/// From this many callers on, those with no call in flight are dropped from memory.
const MAX_ACCOUNTS: usize = 4096;
/// How long reads leave a failed store alone, since each try may take seconds.
const OUTAGE_BACKOFF: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(crate) struct Limits {
    limits: contract::Limits,
    store: Arc<dyn Store>,
    /// Counts reads while the store is out of order.
    fallback: Arc<dyn Store>,
    slots: Arc<Semaphore>,
    accounts: Mutex<HashMap<String, Arc<Account>>>,
}

/// What this process holds for one caller.
#[derive(Debug)]
struct Account {
    slots: Arc<Semaphore>,
    /// This lock is fair, and spares one caller's calls from racing each other in the store.
    quotas: tokio::sync::Mutex<Quotas>,
}

#[derive(Debug)]
struct Quotas {
    stored: Quota,
    fallback: Quota,
    outage: Option<(Instant, StoreError)>,
}

/// A call's slot among those in flight, which it holds until it is dropped.
#[derive(Debug)]
pub(crate) struct Permit {
    limits: contract::Limits,
    account: Arc<Account>,
    refundable: Option<Charge>,
    _slots: [OwnedSemaphorePermit; 2],
}

impl Limits {
    pub(crate) fn new(store: Arc<dyn Store>, limits: contract::Limits) -> Self {
        Self {
            limits,
            store,
            fallback: Arc::new(Memory::default()),
            slots: Arc::new(Semaphore::new(MAX_IN_FLIGHT)),
            accounts: Mutex::default(),
        }
    }

    /// Takes a slot, and counts the call against `calls`.
    pub(crate) async fn enter(&self, caller: &Caller, access: Access) -> Result<Permit, Failure> {
        let account = self.account(caller);
        let slots = [
            take_slot(&account.slots, MAX_IN_FLIGHT_PER_CALLER, "of yours").await?,
            take_slot(&self.slots, MAX_IN_FLIGHT, "in all").await?,
        ];
        let meter = Meter::calls(&self.limits);
        account.charge(meter.as_slice(), access).await?;
        Ok(Permit {
            limits: self.limits,
            account,
            refundable: None,
            _slots: slots,
        })
    }

    fn account(&self, caller: &Caller) -> Arc<Account> {
        let mut accounts = self.accounts.lock();
        if let Some(account) = accounts.get(caller.id()) {
            return Arc::clone(account);
        }
        if accounts.len() >= MAX_ACCOUNTS {
            accounts.retain(|_, account| Arc::strong_count(account) > 1);
        }
        let quota = |store| Quota::new(Arc::clone(store), store_key("limit", &[caller.id()]));
        let quotas = Quotas {
            stored: quota(&self.store),
            fallback: quota(&self.fallback),
            outage: None,
        };
        let account = Arc::new(Account {
            slots: Arc::new(Semaphore::new(MAX_IN_FLIGHT_PER_CALLER)),
            quotas: quotas.into(),
        });
        accounts.insert(caller.id().to_owned(), Arc::clone(&account));
        account
    }
}

impl Account {
    /// Gives the charge, if one was made in the store.
    async fn charge(&self, meters: &[Meter], access: Access) -> Result<Option<Charge>, Failure> {
        if meters.is_empty() {
            return Ok(None);
        }
        let arrived = Instant::now();
        let mut quotas = self.quotas.lock().await;
        // A write tries the store again, unless it failed while the write waited for the lock.
        let backoff = match access {
            Access::Read => OUTAGE_BACKOFF,
            Access::Write | Access::Danger => Duration::ZERO,
        };
        let error = match &quotas.outage {
            Some((noticed, error)) if arrived < *noticed + backoff => error.clone(),
            _ => match quotas.stored.charge(meters).await {
                Ok(charged) => {
                    quotas.outage = None;
                    return charged.map(Some);
                }
                Err(error) => {
                    tracing::warn!("Writes are refused, and reads are counted in memory. {error}");
                    quotas.outage = Some((Instant::now(), error.clone()));
                    error
                }
            },
        };
        if access != Access::Read {
            return Err(error.into());
        }
        quotas.fallback.charge(meters).await??;
        Ok(None)
    }
}

impl Permit {
    /// Counts the call against `writes`, the budget and the tool's own limit: all, or none.
    pub(crate) async fn charge(
        &mut self,
        tool: &str,
        access: Access,
        policy: &Policy,
    ) -> Result<(), Failure> {
        let meters = Meter::others(&self.limits, tool, access, policy);
        self.refundable = self.account.charge(&meters, access).await?;
        Ok(())
    }

    /// Undoes [`Self::charge`], for a call that sent nothing.
    pub(crate) async fn refund(&mut self) {
        let Some(charge) = self.refundable.take() else {
            return;
        };
        let mut quotas = self.account.quotas.lock().await;
        if quotas.outage.is_none()
            && let Err(error) = quotas.stored.refund(&charge).await
        {
            quotas.outage = Some((Instant::now(), error));
        }
    }
}

async fn take_slot(
    slots: &Arc<Semaphore>,
    most: usize,
    whose: &str,
) -> Result<OwnedSemaphorePermit, Failure> {
    if let Ok(Ok(slot)) = timeout(SLOT_TIMEOUT, Arc::clone(slots).acquire_owned()).await {
        return Ok(slot);
    }
    let message = format!(
        "This call was not sent: the server is already working on {most} calls {whose}. \
         Let some of them finish, then try again."
    );
    Err(Failure::new(ErrorCode::RateLimited, message).retry_after(SLOT_TIMEOUT))
}

#[cfg(test)]
mod tests;
