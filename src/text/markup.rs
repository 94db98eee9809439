//! Strips the HTML and Markdown that specs describe things in.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::is_invisible;
use crate::vocabulary::sentences;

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

pub(super) fn to_line(markup: &str) -> String {
    let mut line = Line::default();
    if markup.contains(['<', '&', '[', '*', '_', '`', '#', '\\', '\n']) {
        line.push_markdown(&without_html(markup));
    } else {
        line.push(markup);
    }
    line.text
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
        self.text.reserve(text.len());
        let mut rest = text;
        while !rest.is_empty() {
            let is_gap = |c: char| !c.is_ascii_graphic() && (c.is_whitespace() || is_invisible(c));
            let (word, after) = rest.split_at(rest.find(is_gap).unwrap_or(rest.len()));
            if !word.is_empty() {
                self.separate();
                self.text.push_str(word);
            }
            let mut after = after.chars();
            self.after_space |= after.next().is_some_and(char::is_whitespace);
            rest = after.as_str();
        }
    }

    fn separate(&mut self) {
        if (self.after_space || self.after_block) && !self.text.is_empty() {
            if self.after_block && !ends_in_punctuation(&self.text) {
                self.text.push('.');
            }
            self.text.push(' ');
        }
        (self.after_space, self.after_block) = (false, false);
    }
}

fn ends_in_punctuation(text: &str) -> bool {
    let word = text.rsplit(' ').next().unwrap_or_default();
    // A stop may stand inside of quotes or brackets.
    word.ends_with(|mark| sentences::is_stop(mark) || ":;,：；，".contains(mark))
        || sentences::ends(&format!("{word} ")).last() == Some(word.len())
}
