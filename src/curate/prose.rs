//! Numbers and lists, as they read in a sentence.

use std::fmt::Display;

use crate::contract::Access;
use crate::plan::Tool;
use crate::text;

/// As in `1 tool` and `3 tools`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// As in `7 tools (4 read, 2 write, 1 danger)`.
pub fn census(tools: &[Tool]) -> String {
    let [read, write, danger] = [Access::Read, Access::Write, Access::Danger]
        .map(|access| tools.iter().filter(|tool| tool.access == access).count());
    let tools = count(tools.len(), "tool");
    format!("{tools} ({read} read, {write} write, {danger} danger)")
}

/// As in `a, b and c` or, past `max` items, `a, b and 7 more`.
pub(super) fn some_of(items: impl IntoIterator<Item = impl Display>, max: usize) -> String {
    let named = text::abridged(items, max);
    let and = if named.len() > max { "" } else { "and " };
    match named.split_last() {
        Some((last, before @ [_, ..])) => format!("{} {and}{last}", before.join(", ")),
        _ => named.concat(),
    }
}

pub(super) fn all_of(items: impl IntoIterator<Item = impl Display>) -> String {
    some_of(items, usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_names_a_few_and_counts_the_rest() {
        for (length, expected) in [
            (0, ""),
            (1, "1"),
            (2, "1 and 2"),
            (3, "1, 2 and 3"),
            (9, "1, 2, 3 and 6 more"),
        ] {
            assert_eq!(some_of(1..=length, 3), expected);
        }
    }
}
