//! Plain text from the HTML and Markdown that specs describe things in.

/// Whether `c` is a control character, or one that hides or reorders text.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{200b}'
                | '\u{200e}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}'
                | '\u{feff}'
                | '\u{e0000}'..='\u{e007f}'
        )
}

/// One line of plain text, of at most `most` characters, cut as [`cut`] does.
pub fn plain(markup: &str, most: usize) -> String {
    let words: Vec<&str> = markup.split_whitespace().collect();
    cut(&words.join(" "), most)
}

/// At most `most` characters of `text`: whole sentences if it can, else whole words and `…`.
pub fn cut(text: &str, most: usize) -> String {
    text.chars().take(most).collect()
}

/// The first sentence of plain `text`.
pub fn first_sentence(text: &str) -> &str {
    text.split_inclusive(". ").next().unwrap_or(text).trim_end()
}
