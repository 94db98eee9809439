//! Plain text from the HTML and Markdown that specs describe things in.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Markup is read up to this many bytes for each character that is wanted, and this many more.
const BYTES_PER_CHARACTER: usize = 16;
const SPARE_BYTES: usize = 2048;

/// Other names in angle brackets, such as `<owner>`, are placeholders and stay.
const BLOCK_TAGS: &[&str] = &[
    "blockquote",
    "body",
    "br",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fullname",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "html",
    "important",
    "li",
    "note",
    "ol",
    "p",
    "para",
    "pre",
    "section",
    "summary",
    "table",
    "tbody",
    "thead",
    "tr",
    "ul",
];
const CELL_TAGS: &[&str] = &["td", "th"];
const INLINE_TAGS: &[&str] = &[
    "a", "abbr", "b", "code", "em", "font", "i", "img", "kbd", "small", "span", "strong", "sub",
    "sup", "tt", "u", "var",
];

/// What ends in a full stop without ending a sentence.
const ABBREVIATIONS: &[&str] = &["approx", "cf", "e.g", "eg", "ex", "i.e", "ie", "incl", "vs"];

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

/// One line of plain text, of at most `most` characters, cut as [`cut`] does.
pub fn plain(markup: &str, most: usize) -> String {
    let wanted = most.saturating_mul(BYTES_PER_CHARACTER);
    let markup = start_of(markup, wanted.saturating_add(SPARE_BYTES)).trim();
    let mut line = Line::default();
    if markup.contains(['<', '&', '[', '*', '_', '`', '#', '\\', '\n']) {
        line.push_markdown(&without_html(markup));
    } else {
        line.push(markup);
    }
    cut(&line.text, most)
}

/// At most `most` characters of `text`: whole sentences if it can, else whole words and `…`.
pub fn cut(text: &str, most: usize) -> String {
    let Some((limit, _)) = text.char_indices().nth(most) else {
        return text.to_owned();
    };
    // Stopping after a very short opening, such as "Optional.", would lose the point.
    let sentences = sentence_ends(text).take_while(|end| *end <= limit).last();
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

/// The first sentence of plain `text`.
pub fn first_sentence(text: &str) -> &str {
    sentences(text).next().unwrap_or_default()
}

/// The sentences of plain `text`.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    sentence_ends(text)
        .chain([text.len()])
        .filter_map(move |end| text.get(std::mem::replace(&mut start, end)..end))
        .map(str::trim)
        .filter(|sentence| !sentence.is_empty())
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['.', '!', '?', '。'])
        .filter_map(move |(at, mark)| {
            let (before, after) = (text.get(..at)?, text.get(at + mark.len()..)?);
            let after = after.trim_start_matches(['"', ')', '”']);
            let stops = mark == "。" || after.starts_with(' ');
            (stops && !ends_in_abbreviation(before)).then_some(text.len() - after.len())
        })
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.rsplit([' ', '(']).next().unwrap_or_default();
    ABBREVIATIONS.iter().any(|a| a.eq_ignore_ascii_case(word))
}

/// The whole characters within the first `bytes` bytes.
fn start_of(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len()))
        .rev()
        .find_map(|end| text.get(..end))
        .unwrap_or_default()
}

/// Markdown without HTML, and without the indentation that would turn its prose into code.
fn without_html(markup: &str) -> String {
    let mut markdown = String::with_capacity(markup.len());
    let mut rest = markup;
    while let Some((before, from)) = rest
        .find(['<', '`'])
        .and_then(|at| rest.split_at_checked(at))
    {
        let (replacement, after) = html(from).unwrap_or_else(|| literal(from));
        markdown.push_str(before);
        markdown.push_str(replacement);
        rest = after;
    }
    markdown.push_str(rest);
    let lines: Vec<&str> = markdown.lines().map(str::trim_start).collect();
    lines.join("\n")
}

/// If `text` opens with HTML: what stands for it, and what follows it.
fn html(text: &str) -> Option<(&'static str, &str)> {
    let after = |end: &str| text.split_once(end).map_or("", |(_, after)| after);
    if text.starts_with("<!--") {
        return Some(("", after("-->")));
    }
    let tag = text.strip_prefix('<')?;
    let (tag, rest) = tag.split_at_checked(tag.find(['<', '>'])?)?;
    let rest = rest.strip_prefix('>')?;
    let name = tag
        .trim_start_matches('/')
        .split([' ', '\n', '\r', '\t', '/'])
        .next()?;
    match name.to_ascii_lowercase().as_str() {
        "script" | "style" if tag.starts_with('/') => Some(("", rest)),
        "script" | "style" => Some(("", rest.split_once(&format!("</{name}>"))?.1)),
        name if BLOCK_TAGS.contains(&name) => Some(("\n\n", rest)),
        name if CELL_TAGS.contains(&name) => Some((" ", rest)),
        name if INLINE_TAGS.contains(&name) => Some(("", rest)),
        _ => None,
    }
}

/// Splits off the code span that `text` opens with, or else its first character.
fn literal(text: &str) -> (&str, &str) {
    let span = text.strip_prefix('`').and_then(|code| code.find('`'));
    let length = span.map_or(1, |length| length + 2);
    text.split_at_checked(length).unwrap_or((text, ""))
}

/// Text with single spaces, in which each block of the markup is a sentence.
#[derive(Default)]
struct Line {
    text: String,
    after_space: bool,
    after_block: bool,
}

impl Line {
    fn push_markdown(&mut self, markdown: &str) {
        let mut in_image = false;
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_GFM) {
            match event {
                Event::Start(Tag::Image { .. }) => in_image = true,
                Event::End(TagEnd::Image) => in_image = false,
                _ if in_image => {}
                Event::Text(text) | Event::Code(text) => self.push(&text),
                Event::Html(text) | Event::InlineHtml(text) => self.push(&text),
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                    self.push(" ")
                }
                Event::End(_) | Event::Start(Tag::List(_)) => self.after_block = true,
                _ => {}
            }
        }
    }

    fn push(&mut self, text: &str) {
        for c in text.chars() {
            if c.is_whitespace() {
                self.after_space = true;
            } else if !is_invisible(c) {
                self.separate();
                self.text.push(c);
            }
        }
    }

    fn separate(&mut self) {
        if (self.after_space || self.after_block) && !self.text.is_empty() {
            let last = self.text.trim_end_matches(['"', ')', '”']);
            if self.after_block && !last.ends_with(['.', '!', '?', ':', ';', ',', '。']) {
                self.text.push('.');
            }
            self.text.push(' ');
        }
        (self.after_space, self.after_block) = (false, false);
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
        for (text, most, expected) in [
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
            assert_eq!(cut(text, most), expected, "{text}");
        }
        assert_eq!(first_sentence("See \"v1.2.\" Then go."), "See \"v1.2.\"");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_markup_gives_a_short_visible_line(
            markup in "(<p>|</|<!--|&#27;|[<>`*\\[\\]()#.。 \n]|\\PC|.){0,60}",
            most in 0..40usize,
        ) {
            let text = plain(&markup, most);
            prop_assert!(text.chars().count() <= most && !text.contains(is_invisible));
        }
    }
}
