//! Plain text: making it from markup, keeping it on one line, and cutting it to size.

mod markup;

use crate::vocabulary::sentences;

/// Markup is read up to this many bytes for each character that is wanted, and this many more.
const BYTES_PER_CHARACTER: usize = 16;
const SPARE_BYTES: usize = 2048;

/// Whether `c` is a control character, or one that hides or reorders text.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{61c}'
                | '\u{200b}'
                | '\u{200e}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}'
                | '\u{feff}'
                | '\u{e0000}'..='\u{e007f}'
        )
}

/// One line of plain text, of at most `max` characters, cut as [`cut`] does.
pub fn plain(markup: &str, max: usize) -> String {
    cut(&uncut(markup, max), max)
}

/// The line that [`plain`] cuts.
pub fn uncut(markup: &str, max: usize) -> String {
    let wanted = max.saturating_mul(BYTES_PER_CHARACTER);
    markup::to_line(start_of(markup, wanted.saturating_add(SPARE_BYTES)).trim())
}

/// `text` on one line, without invisible characters. Unlike [`plain`], it sees no markup.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_invisible(c));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// `text` with a full stop, unless it has its own.
pub fn sentence(text: &str) -> String {
    sentences::with_stop(text).into_owned()
}

/// At most `max` characters of `text`: whole sentences if it can, else whole words and `…`.
pub fn cut(text: &str, max: usize) -> String {
    let past_the_end = (text.len() > max).then(|| text.char_indices().nth(max));
    let Some((limit, _)) = past_the_end.flatten() else {
        return text.to_owned();
    };
    // Stopping after a very short opening, such as "Optional.", would lose the point.
    let sentences = sentences::ends(text).take_while(|end| *end <= limit).last();
    if let Some(end) = sentences.filter(|end| *end >= limit / 8) {
        return start_of(text, end).to_owned();
    }
    let mut kept = start_of(text, limit).chars();
    if kept.next_back().is_none() {
        return String::new();
    }
    let words = kept.as_str().rsplit_once(' ').map(|(words, _)| words);
    let words = words.filter(|words| words.len() >= limit / 2);
    let kept = words.unwrap_or(kept.as_str());
    format!("{}…", kept.trim_end_matches([' ', ',', ';', ':']))
}

/// The first `max` items, then `and 7 more` for any others.
pub fn abridged(items: impl IntoIterator<Item = impl ToString>, max: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut shown = Vec::from_iter(items.by_ref().take(max).map(|it| it.to_string()));
    let others = items.count();
    shown.extend((others > 0).then(|| format!("and {others} more")));
    shown
}

/// The whole characters within the first `bytes` bytes.
fn start_of(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len()))
        .rev()
        .find_map(|end| text.get(..end))
        .unwrap_or_default()
}

/// Reads the words that YAML 1.1 has for true and false.
pub(crate) fn truth(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn markup_becomes_one_plain_line() {
        for (markup, expected) in [
            (
                "<p>Gets a <b>pet</b>.</p><p>Fast &amp; safe</p>",
                "Gets a pet. Fast & safe",
            ),
            (
                "# Pets\nSee [the guide](https://x.test) ![logo](l.png)",
                "Pets. See the guide",
            ),
            ("One of:\n* `open`\n* **closed**", "One of: open. closed"),
            (
                "真的吗？\n\n好！\n\n「是。」\n\n完",
                "真的吗？ 好！ 「是。」 完",
            ),
            ("(Slow.)\n\n(Big)\n\nOld", "(Slow.) (Big). Old"),
            ("> [!NOTE]\n> Slow.", "Slow."),
            (
                "Use <owner>/<repo>, or `<br>`",
                "Use <owner>/<repo>, or <br>",
            ),
            (
                "a < b, snake_case_name, 2 * 3",
                "a < b, snake_case_name, 2 * 3",
            ),
            (
                "Lists.\r\n\r\n        <i>Indented</i> *prose*",
                "Lists. Indented prose",
            ),
            ("A<!-- hidden --><script>x()</script> b", "A b"),
            ("a\u{1b}[0m\u{202e}b\u{e0041} &#x202e;c", "a[0mb c"),
        ] {
            assert_eq!(plain(markup, 100), expected, "{markup}");
        }
    }

    #[test]
    fn cuts_at_a_sentence_or_else_at_a_word() {
        for (text, max, expected) in [
            ("One. Two.", 9, "One. Two."),
            ("First one. Second one.", 15, "First one."),
            (
                "Use a code, e.g. SE or NO, here",
                24,
                "Use a code, e.g. SE or…",
            ),
            ("获取订单。然后返回结果", 8, "获取订单。"),
            ("abcdefgh", 4, "abc…"),
            ("abc", 0, ""),
        ] {
            assert_eq!(cut(text, max), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_markup_gives_a_short_visible_line(
            markup in "(<p>|</|<!--|&#27;|[<>`*\\[\\]()#.。 \n]|\\PC|.){0,60}",
            max in 0..40usize,
        ) {
            let text = plain(&markup, max);
            prop_assert!(text.chars().count() <= max && !text.contains(is_invisible));
        }
    }
}
