//! Prints tokens as a source file that is pleasant to read.

use std::{fmt, iter};

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use crate::diagnostic::Diagnostic;
use crate::render::{escape, internal_fault};
use crate::text;
use crate::vocabulary::sentences;

/// What a line has room for inside a literal, which stands at most three levels deep.
const LITERAL_WIDTH: usize = 84;
const LINE_WIDTH: usize = 100;
/// The most characters of a doc comment.
const MAX_DOC_LEN: usize = 160;

/// Tokens hold no blank lines, so each paragraph is printed alone.
pub(super) fn print(
    paragraphs: impl IntoIterator<Item = TokenStream>,
) -> Result<String, Diagnostic> {
    let paragraphs = paragraphs.into_iter().filter(|tokens| !tokens.is_empty());
    let printed = paragraphs.map(|tokens| Ok(prettyplease::unparse(&syn::parse2(tokens)?)));
    let printed: syn::Result<Vec<String>> = printed.collect();
    Ok(printed.map_err(internal_fault)?.join("\n"))
}

/// Prints a static with its value on the lines below. prettyplease would start the value beside the
/// type and break it up there, so each half is printed in a stand-in.
pub(super) fn print_static(head: TokenStream, value: TokenStream) -> Result<String, Diagnostic> {
    let head = print([quote!(#head = ();)])?;
    let body = print([quote!(fn f() { #value; })])?;
    let head = head.trim_end_matches(" ();\n");
    let body = body.trim_start_matches("fn f() {").trim_end_matches("}\n");
    Ok(format!("{head}{body}"))
}

/// A call of one of the runtime's macros, which prettyplease would print as a run of tokens.
#[derive(Debug)]
pub(super) struct Call {
    name: &'static str,
    /// Each has a head, and Rust's names with the JSON's.
    blocks: Vec<(String, Vec<String>)>,
}

impl Call {
    pub(super) fn new(name: &'static str) -> Self {
        let blocks = Vec::new();
        Self { name, blocks }
    }

    pub(super) fn with(mut self, head: impl fmt::Display, pairs: Vec<(Ident, String)>) -> Self {
        let pair = |(ident, text): (Ident, String)| format!("{ident}: {}", Literal::string(&text));
        let pairs = pairs.into_iter().map(pair).collect();
        self.blocks.push((head.to_string(), pairs));
        self
    }

    fn spelled(&self, [open, between, close]: [&str; 3]) -> String {
        let block = |(head, pairs): &(String, Vec<String>)| match pairs.is_empty() {
            true => format!("{head} {{}}"),
            false => format!("{head} {{{open}{}{close}}}", pairs.join(between)),
        };
        let blocks = Vec::from_iter(self.blocks.iter().map(block));
        format!("{}!({});", self.name, blocks.join(" "))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.spelled([" ", ", ", " "]) {
            line if line.len() <= LINE_WIDTH => writeln!(formatter, "{line}"),
            _ => writeln!(formatter, "{}", self.spelled(["\n    ", ",\n    ", ",\n"])),
        }
    }
}

pub(super) fn doc(markdown: &str) -> TokenStream {
    let line = format!(" {markdown}");
    quote!(#[doc = #line])
}

/// The first sentence, as Markdown.
pub(super) fn doc_sentence(description: &str) -> Option<String> {
    let sentence = text::cut(sentences::first(description), MAX_DOC_LEN);
    Some(escape::markdown(&sentence)).filter(|markdown| !markdown.is_empty())
}

pub(super) fn module_doc(markdown: &str) -> TokenStream {
    let line = format!(" {markdown}");
    quote!(#![doc = #line])
}

/// A string literal that runs over several lines if it is long, the later ones `indent` spaces in.
pub(super) fn prose(text: &str, indent: usize) -> Literal {
    let whole = Literal::string(text);
    let spelling = whole.to_string();
    if spelling.len() <= LITERAL_WIDTH {
        return whole;
    }
    let mut wrapped = String::new();
    let mut width = 0;
    for word in spelling.split_inclusive(' ') {
        let length = word.chars().count();
        // A continued line loses the spaces that it opens with.
        if width > 0 && width + length > LITERAL_WIDTH && word != " " {
            wrapped.push_str("\\\n");
            wrapped.extend(iter::repeat_n(' ', indent));
            width = 0;
        }
        wrapped.push_str(word);
        width += length;
    }
    wrapped.parse().unwrap_or(whole)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn wrapping_keeps_every_character(
            text in r#"( {1,3}|[a-z]{1,9}|[\\"\n\r\t\x00]|.){0,200}"#,
        ) {
            let literal: syn::LitStr = syn::parse_str(&prose(&text, 4).to_string()).unwrap();
            prop_assert_eq!(literal.value(), text);
        }
    }
}
