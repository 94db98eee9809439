//! Recognises what a site or a proxy sends in place of the API's answer.

use http::header::CONTENT_TYPE;

use super::{FalseSuccess, is_write};
use crate::contract::Definition;
use crate::reply::Reply;
use crate::response::paging;
use crate::vocabulary::words;
use crate::wording::start_of;

/// A page says what it is within so many characters.
const HEAD_LEN: usize = 1024;
const MAX_PAGE_LEN: usize = 64 << 10;

#[rustfmt::skip]
const SIGN_IN: &[&str] = &[
    "login", "logon", "signin", "sso", "saml", "samlrequest", "auth", "authorize", "authenticate",
    "oauth", "登录",
];

pub(super) fn judge(reply: &Reply, text: &str, definition: &Definition) -> Option<FalseSuccess> {
    let accepted = definition.request.accept.as_deref().unwrap_or_default();
    // No catch-all route answers 201 or 202, but some sign-in pages come with 203.
    let may_be_page = matches!(reply.status.as_u16(), 200 | 203) && !accepted.contains("html");
    let is_html = is_page(text) || (accepted.contains("json") && is_fragment(reply, text));
    if !may_be_page || !is_html {
        return None;
    }
    let page = start_of(text, MAX_PAGE_LEN).to_ascii_lowercase();
    let asks_password = page.replace(['"', '\''], "").contains("type=password");
    if asks_password || element(&page, "title").is_some_and(says_sign_in) {
        return Some(FalseSuccess::SignIn);
    }
    (accepted.contains("json") || is_write(definition)).then_some(FalseSuccess::WebPage)
}

pub(super) fn leads_to_sign_in(reply: &Reply) -> bool {
    let location = paging::location(reply).and_then(|it| reply.url.join(&it).ok());
    location.is_some_and(|url| {
        let host = url.host_str().filter(|_| url.host() != reply.url.host());
        // An API may itself be below `/auth`, so only what is new in the URL counts.
        let segments = url
            .path()
            .split('/')
            .filter(|it| !reply.url.path().contains(it));
        let first_label = host.and_then(|host| host.split('.').next());
        let names_it = |name: &str| words::is_any(name.split('.').next().unwrap_or(name), SIGN_IN);
        segments.chain(first_label).any(names_it)
            || url
                .query_pairs()
                .any(|(name, _)| matches!(&*name, "SAMLRequest" | "redirect_uri"))
    })
}

pub(super) fn is_page(text: &str) -> bool {
    let head = start_of(text.trim_start(), HEAD_LEN).to_ascii_lowercase();
    let tags = ["<!doctype html", "<html", "<head>", "<body>"];
    // SOAP has a `Body` too, but declares a namespace first.
    head.starts_with('<')
        && tags.iter().any(|tag| head.contains(tag))
        && (head.contains("html") || !head.contains("xml"))
}

/// Such as the error that PHP prints in place of a reply.
fn is_fragment(reply: &Reply, text: &str) -> bool {
    let media_type = reply.headers.get(CONTENT_TYPE);
    let text = text.trim_start();
    media_type.is_some_and(|it| it.as_bytes().starts_with(b"text/html"))
        && text.starts_with('<')
        && !text.starts_with("<?xml")
}

/// The text with which the first element of this name begins.
pub(super) fn element<'a>(page: &'a str, name: &str) -> Option<&'a str> {
    texts(page).find_map(|(tag, text)| tag.eq_ignore_ascii_case(name).then_some(text))
}

/// Each text of HTML or XML, with the name of the tag before it.
pub(super) fn texts(markup: &str) -> impl Iterator<Item = (&str, &str)> {
    markup.split('<').filter_map(|piece| {
        let (tag, text) = piece.split_once('>')?;
        let name = tag.split_whitespace().next()?;
        Some((name, text.trim())).filter(|(_, text)| !text.is_empty())
    })
}

fn says_sign_in(title: &str) -> bool {
    SIGN_IN.iter().any(|phrase| words::contains(title, phrase))
}
