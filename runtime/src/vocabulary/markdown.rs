//! Keeps a spec's text from becoming markup.

/// One line of Markdown that shows `text` as it is, in a paragraph or a table's cell.
pub fn escape(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let mut escaped = String::with_capacity(text.len());
    let mut opens_the_line = true;
    let mut previous = ' ';
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '~' | '$' => true,
            // After a letter it cannot open emphasis, and with none open it closes none.
            '_' => !previous.is_alphanumeric(),
            '.' | ')' => opens_the_line && characters.peek().is_none_or(|next| *next == ' '),
            '-' | '+' | '=' | '/' | '!' => opens_the_line && previous == ' ',
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
        opens_the_line &= c.is_ascii_digit();
        previous = c;
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_is_markup() {
        assert_eq!(
            super::escape("_a_ ~b~\n&lt; user_id"),
            r"\_a_ \~b\~ \&lt; user_id"
        );
    }
}
