//! The names of ids.

use super::words;

const IDS: &[&str] = &["id", "gid", "guid", "pk", "sid", "uid", "uuid"];

/// The ids of these are not those of a record.
#[rustfmt::skip]
const CALLS: &[&str] = &[
    "correlation", "error", "log", "req", "request", "scroll", "trace", "tracking",
];

/// Whether a name is a word for an id, and nothing more.
pub fn is_id(name: &str) -> bool {
    words::is_any(name, IDS)
}

/// Whose id a name stands for: `user_` for `user_id`, and nobody's for `id`.
pub fn owner(name: &str) -> Option<&str> {
    words::strip_any(name, IDS)
}

/// Whether a member identifies something that the API keeps, or several such things.
pub fn is_record_id(name: &str) -> bool {
    let owner = owner(name).or_else(|| words::strip_suffix(name, "ids"));
    owner.is_some_and(|owner| !words::ends_in_any(owner, CALLS))
}

/// Whether it is as likely the caller's id, or that of an argument, which an error repeats.
pub fn may_be_echo(name: &str) -> bool {
    words::ends_in_any(name, &["gid", "pk", "uid"])
}

pub fn is_call_id(name: &str) -> bool {
    owner(name).is_some_and(|owner| words::ends_in_any(owner, CALLS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_ids_of_records_from_those_of_calls_and_from_other_words() {
        for name in ["id", "_id", "pk", "uid", "userUID", "order_ids"] {
            assert!(is_record_id(name) && !is_call_id(name), "{name}");
        }
        for name in ["request_id", "X-Correlation-Id", "traceUuid"] {
            assert!(is_call_id(name) && !is_record_id(name), "{name}");
        }
        assert_eq!(owner("paid"), None);
    }
}
