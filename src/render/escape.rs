//! Keeps text from a spec from becoming markup or code in the files that show it.

use crate::text::one_line;
use crate::vocabulary::markdown;

/// Markdown that shows `text` as it is, in a paragraph or a table's cell.
pub(super) fn markdown(text: &str) -> String {
    markdown::escape(&one_line(text))
}

/// A Markdown code span that shows `text` in a table's cell.
pub(super) fn code(text: &str) -> String {
    let text = one_line(text);
    if text.is_empty() || text.contains(['`', '|', '\\']) {
        markdown(&text)
    } else {
        format!("`{text}`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_shows_text_as_it_is() {
        for (text, expected) in [
            (
                "Lists user_id (v1.2) - fast!",
                "Lists user_id (v1.2) - fast!",
            ),
            ("![x](http://a)", r"\!\[x\](http://a)"),
            ("<script>_a_", r"\<script\>\_a_"),
            ("1.0.0", "1.0.0"),
            ("12. item", r"12\. item"),
            ("- a |\n\n# b\u{202e}c", r"\- a \| \# b c"),
        ] {
            assert_eq!(markdown(text), expected);
        }
    }

    #[test]
    fn a_code_span_cannot_be_closed_from_inside() {
        assert_eq!(code("GET /a/{b}"), "`GET /a/{b}`");
        assert_eq!(code("GET /`<b>|"), r"GET /\`\<b\>\|");
    }
}
