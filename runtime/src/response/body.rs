//! Tells what kind of body a reply has. APIs mislabel theirs, so the bytes have a say too.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use encoding_rs::{Encoding, UTF_8};
use http::header::CONTENT_TYPE;
use mime::Mime;
use serde_json::json;

use super::json::{Json, Syntax};
use crate::outcome::{IMAGE_TYPES, Media, Success};
use crate::reply::Reply;
use crate::secrets::Scrubber;

const MAX_MEDIA_BYTES: usize = 3 << 20;
const MAX_BINARY_BYTES: usize = 512 << 10;
/// By RFC 6838.
const MAX_TYPE_LEN: usize = 255;

/// How much of a body is searched for the control characters that mark it as binary.
const SAMPLE_BYTES: usize = 1024;

pub(super) enum Body<'a> {
    Empty,
    Text(Text<'a>),
    Binary(Mime),
}

pub(super) struct Text<'a> {
    pub text: Cow<'a, str>,
    /// Some bytes were not valid in its encoding.
    pub is_lossy: bool,
    label: Mime,
}

impl<'a> Body<'a> {
    pub(super) fn of(reply: &'a Reply) -> Self {
        let header = reply.headers.get(CONTENT_TYPE);
        let label = header.and_then(|it| it.to_str().ok()?.parse::<Mime>().ok());
        let label = label.unwrap_or(mime::APPLICATION_OCTET_STREAM);
        if reply.body.is_empty() {
            return Self::Empty;
        }
        if is_never_text(&label) {
            return Self::Binary(label);
        }
        let charset = label.get_param(mime::CHARSET);
        let encoding = charset.and_then(|name| Encoding::for_label(name.as_str().as_bytes()));
        let (text, _, malformed) = encoding.unwrap_or(UTF_8).decode(&reply.body);
        let mut sample = text.bytes().take(SAMPLE_BYTES);
        let has_controls = sample.any(|byte| byte < b'\x08');
        let is_binary = if is_textual(&label) {
            malformed && has_controls
        } else {
            malformed || has_controls
        };
        if is_binary {
            Self::Binary(label)
        } else if text.trim_ascii_start().is_empty() {
            Self::Empty
        } else {
            Self::Text(Text {
                text,
                is_lossy: malformed,
                label,
            })
        }
    }
}

fn is_never_text(label: &Mime) -> bool {
    let family = matches!(label.type_().as_str(), "image" | "audio" | "video" | "font");
    (family && label.suffix() != Some(mime::XML)) || label.subtype() == mime::PDF
}

fn is_textual(label: &Mime) -> bool {
    let syntax = label.suffix().unwrap_or(label.subtype());
    label.type_() == mime::TEXT || matches!(syntax.as_str(), "json" | "xml" | "yaml")
}

impl Text<'_> {
    pub(super) fn claims_json(&self) -> bool {
        self.label.essence_str().contains("json")
    }

    pub(super) fn parse(&self) -> (Json<'_>, Syntax) {
        let subtype = self.label.subtype().as_str();
        let claims_lines = ["ndjson", "jsonl"].iter().any(|it| subtype.contains(it));
        let is_bracketed = self.text.trim_ascii_start().starts_with(['{', '[']);
        let candidates: &[Syntax] = if claims_lines {
            &[Syntax::Lines]
        } else if is_bracketed {
            &[Syntax::Json, Syntax::Lines]
        } else if self.claims_json() {
            &[Syntax::Json]
        } else {
            &[]
        };
        let parsed = |&syntax| Some((Json::parse(&self.text, syntax)?, syntax));
        let prose = (Json::Prose(&self.text), Syntax::Prose);
        candidates.iter().find_map(parsed).unwrap_or(prose)
    }
}

/// A model's API refuses the whole conversation over an image that is not what its label says.
fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let [png, jpeg, gif, webp] = IMAGE_TYPES;
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some(png),
        [0xff, 0xd8, 0xff, ..] => Some(jpeg),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some(gif),
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => Some(webp),
        _ => None,
    }
}

/// Describes a binary body, and attaches it unless it is too large or holds a credential.
pub(super) fn attach(bytes: &[u8], label: &Mime, scrubber: &Scrubber) -> Success {
    let media_type = match (image_type(bytes), label.essence_str()) {
        (Some(found), _) => found,
        (None, claimed) if IMAGE_TYPES.contains(&claimed) || claimed.len() > MAX_TYPE_LEN => {
            "application/octet-stream"
        }
        (None, claimed) => claimed,
    };
    let mut success = Success::new(json!({"media_type": media_type, "bytes": bytes.len()}));
    scrubber.scrub_value(&mut success.data);
    let is_media = IMAGE_TYPES.contains(&media_type) || label.type_() == mime::AUDIO;
    let most = if is_media {
        MAX_MEDIA_BYTES
    } else {
        MAX_BINARY_BYTES
    };
    if bytes.len() > most {
        let limit = most >> 10;
        return success.telling(&format!(
            "The file is over {limit} KiB, so it is not attached. The user must fetch it \
             another way."
        ));
    }
    if scrubber.finds(bytes) || scrubber.finds(media_type.as_bytes()) {
        return success
            .telling("The file holds a credential of this server, so it is not attached.");
    }
    success.media = Some(Media {
        media_type: media_type.to_owned(),
        base64: STANDARD.encode(bytes),
    });
    success
}
