use std::sync::atomic::Ordering::SeqCst;

use futures_util::future::join_all;
use tokio::time::advance;

use super::*;
use crate::contract::Access::{Read, Write};
use crate::contract::Rate;
use crate::store::Change;
use crate::store::testing::{Backend, Unreliable, store};

const NONE: contract::Limits = contract::Limits {
    calls: None,
    writes: None,
    budget: None,
};
const MINUTE: Duration = Duration::from_secs(60);

impl Limits {
    /// Both steps at once.
    async fn admit(
        &self,
        caller: &Caller,
        tool: &str,
        access: Access,
        policy: &Policy,
    ) -> Result<Permit, Failure> {
        let mut permit = self.enter(caller, access).await?;
        permit.charge(tool, access, policy).await?;
        Ok(permit)
    }
}

fn per_minute(amount: u64) -> Option<Rate> {
    Some(Rate {
        amount,
        period_ms: 60_000,
    })
}

fn calls(amount: u64) -> contract::Limits {
    contract::Limits {
        calls: per_minute(amount),
        ..NONE
    }
}

async fn admit(limits: &Limits, access: Access) -> Result<Permit, Failure> {
    limits
        .admit(&Caller::local(), "get", access, &Policy::default())
        .await
}

/// How many of so many calls, one after another, get through.
async fn admitted(limits: &Limits, access: Access, tries: u64) -> u64 {
    let mut count = 0;
    for _ in 0..tries {
        count += u64::from(admit(limits, access).await.is_ok());
    }
    count
}

#[tokio::test(start_paused = true)]
async fn a_refusal_says_exactly_when_to_try_again() {
    let limits = Limits::new(store(), calls(2));
    for _ in 0..2 {
        admit(&limits, Read).await.unwrap();
        advance(Duration::from_secs(20)).await;
    }
    let refusal = admit(&limits, Read).await.unwrap_err();
    assert_eq!(
        (refusal.code, refusal.retryable),
        (ErrorCode::RateLimited, true)
    );
    assert_eq!(refusal.details["retry_after_seconds"], 20);
    assert!(
        refusal.message.contains("2 calls in 1m. Try again in 20s."),
        "{refusal}"
    );
    advance(Duration::from_secs(20)).await;
    assert_eq!(admitted(&limits, Read, 5).await, 1);
}

#[tokio::test(start_paused = true)]
async fn each_limit_counts_its_own_calls_and_a_refused_call_counts_only_as_a_call() {
    let limits = contract::Limits {
        calls: per_minute(9),
        writes: per_minute(1),
        budget: per_minute(20),
    };
    let limits = Limits::new(store(), limits);
    let (rate, budget) = (
        Some(ErrorCode::RateLimited),
        Some(ErrorCode::BudgetExceeded),
    );
    for (caller, tool, access, cost, rate_limit, expected) in [
        ("ann", "create", Write, 1, None, None),
        ("ann", "delete", Access::Danger, 1, None, rate),
        ("bob", "create", Write, 1, None, None),
        ("ann", "find", Read, 1, per_minute(1), None),
        ("ann", "find", Read, 1, per_minute(1), rate),
        ("ann", "export", Read, 19, per_minute(1), budget),
        ("ann", "export", Read, 18, per_minute(1), None),
        ("ann", "get", Read, 1, None, budget),
        ("ann", "free", Read, 0, None, None),
        ("ann", "free", Read, 0, None, None),
        ("ann", "free", Read, 0, None, rate),
    ] {
        let policy = Policy {
            cost: Some(cost),
            rate_limit,
            ..Policy::default()
        };
        let admission = limits
            .admit(&Caller::named(caller), tool, access, &policy)
            .await;
        assert_eq!(
            admission.err().map(|refusal| refusal.code),
            expected,
            "{caller} {tool} {cost}"
        );
    }
}

#[tokio::test]
async fn a_call_that_costs_more_than_the_budget_is_not_told_to_wait() {
    let limits = Limits::new(
        store(),
        contract::Limits {
            budget: per_minute(5),
            ..NONE
        },
    );
    let policy = Policy {
        cost: Some(6),
        ..Policy::default()
    };
    let refusal = limits
        .admit(&Caller::local(), "export", Read, &policy)
        .await
        .unwrap_err();
    assert_eq!(
        (refusal.code, refusal.retryable),
        (ErrorCode::BudgetExceeded, false)
    );
}

#[tokio::test(start_paused = true)]
async fn a_refund_gives_back_once_and_all_but_the_call() {
    let limits = Limits::new(
        store(),
        contract::Limits {
            writes: per_minute(2),
            ..calls(5)
        },
    );
    admit(&limits, Write).await.unwrap();
    let mut permit = admit(&limits, Write).await.unwrap();
    permit.refund().await;
    permit.refund().await;
    assert_eq!(admitted(&limits, Write, 2).await, 1);
    assert_eq!(admitted(&limits, Read, 5).await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_late_refund_takes_nothing_from_the_next_period() {
    let limits = Limits::new(
        store(),
        contract::Limits {
            writes: per_minute(1),
            ..NONE
        },
    );
    let mut permit = admit(&limits, Write).await.unwrap();
    advance(MINUTE).await;
    admit(&limits, Write).await.unwrap();
    permit.refund().await;
    assert_eq!(admitted(&limits, Write, 1).await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn processes_share_a_limit_exactly() {
    let hourly = contract::Limits {
        calls: Some(Rate {
            amount: 150,
            period_ms: 3_600_000,
        }),
        ..NONE
    };
    for backend in Backend::all() {
        let processes = [0, 1].map(|_| Arc::new(Limits::new(backend.open(), hourly)));
        let tasks = processes.iter().cycle().take(200).cloned();
        let tasks =
            tasks.map(|limits| tokio::spawn(async move { admitted(&limits, Write, 1).await }));
        assert_eq!(
            join_all(tasks).await.into_iter().flatten().sum::<u64>(),
            150
        );
        assert_eq!(
            admitted(&Limits::new(backend.open(), hourly), Read, 1).await,
            0
        );
    }
}

#[tokio::test(start_paused = true)]
async fn no_period_holds_more_than_the_limit_or_much_less() {
    for (seed, amount) in [(1, 3), (2, 100), (3, 1000)] {
        let (mut random, store) = (fastrand::Rng::with_seed(seed), store());
        let processes = [0, 1, 2].map(|_| Limits::new(Arc::clone(&store), calls(amount)));
        let (began, mut times) = (Instant::now(), Vec::new());
        while began.elapsed() < 3 * MINUTE {
            let burst = random.u64(1..=1 + amount / 40);
            let count = admitted(&processes[random.usize(..3)], Read, burst).await;
            times.extend((0..count).map(|_| began.elapsed()));
            advance(Duration::from_millis(random.u64(..900))).await;
        }
        let crowded = times
            .windows(amount as usize + 1)
            .any(|run| run[amount as usize] - run[0] < MINUTE);
        assert!(!crowded, "more than {amount} in a minute");
        assert!(
            times.len() as u64 >= amount * 3 * 9 / 10,
            "only {} of {amount}",
            times.len()
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_burst_of_reads_seldom_visits_the_store() {
    let store = Arc::new(Unreliable::default());
    let limits = Limits::new(store.clone(), contract::Limits::default());
    assert_eq!(admitted(&limits, Read, 100).await, 100);
    assert_eq!(store.steps.load(SeqCst), 9);
}

#[tokio::test(start_paused = true)]
async fn a_clock_that_was_set_back_does_not_lock_a_caller_out() {
    let store = store();
    let tomorrow = (store.now() + 24 * 60 * MINUTE).as_millis();
    let key = format!("{}:calls", store_key("limit", &["local"]));
    let spent = Change::default().write(&key, format!("[[{tomorrow},1]]").into(), 24 * 60 * MINUTE);
    store.commit(spent).await.unwrap();
    let limits = Limits::new(store, calls(1));
    let wait = admit(&limits, Read).await.unwrap_err().details["retry_after_seconds"].as_u64();
    assert_eq!(wait, Some(65));
    advance(Duration::from_secs(65)).await;
    admit(&limits, Read).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn without_the_store_reads_are_counted_in_memory_and_writes_refused() {
    let store = Arc::new(Unreliable::default());
    let limits = Limits::new(store.clone(), calls(3));
    store.down.store(true, SeqCst);
    assert_eq!(admitted(&limits, Read, 5).await, 3);
    let refusal = admit(&limits, Write).await.unwrap_err();
    assert!(refusal.message.contains("The store is down."), "{refusal}");
    store.down.store(false, SeqCst);
    assert_eq!(admitted(&limits, Write, 1).await, 1);
    assert_eq!(admitted(&limits, Read, 5).await, 2);
}

#[tokio::test(start_paused = true)]
async fn calls_in_flight_are_capped_for_each_caller_and_in_all() {
    let (limits, policy) = (Limits::new(store(), NONE), Policy::default());
    let enter = async |caller| {
        limits
            .admit(&Caller::named(caller), "get", Read, &policy)
            .await
    };
    let mut permits = Vec::new();
    for caller in ["a", "b", "c", "d"] {
        for _ in 0..MAX_IN_FLIGHT_PER_CALLER {
            permits.push(enter(caller).await.unwrap());
        }
        assert!(
            enter(caller)
                .await
                .unwrap_err()
                .message
                .contains("256 calls of yours")
        );
    }
    assert!(
        enter("e")
            .await
            .unwrap_err()
            .message
            .contains("1024 calls in all")
    );
    let finish_one = async {
        advance(Duration::from_secs(1)).await;
        permits.pop();
    };
    assert!(tokio::join!(enter("e"), finish_one).0.is_ok());
}

#[tokio::test(start_paused = true)]
async fn idle_callers_leave_memory_but_not_their_limits() {
    let limits = Limits::new(store(), calls(1));
    admit(&limits, Read).await.unwrap();
    for number in 0..=MAX_ACCOUNTS {
        limits.account(&Caller::named(number.to_string()));
    }
    assert!(limits.accounts.lock().len() <= MAX_ACCOUNTS);
    assert_eq!(admitted(&limits, Read, 1).await, 0);
}
