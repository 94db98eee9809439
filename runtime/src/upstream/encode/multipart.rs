//! Writes a multipart body. reqwest's own is a stream, which can be neither signed nor resent.

use uuid::Uuid;

pub(super) const OCTET_STREAM: &str = "application/octet-stream";

#[derive(Debug)]
pub(super) struct Multipart {
    /// Random, so that no content can hold it.
    boundary: String,
    bytes: Vec<u8>,
}

impl Multipart {
    pub(super) fn new() -> Self {
        Self {
            boundary: Uuid::new_v4().simple().to_string(),
            bytes: Vec::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        name: &str,
        filename: Option<&str>,
        content_type: Option<&str>,
        content: &[u8],
    ) {
        let mut head = format!(
            "--{}\r\nContent-Disposition: form-data; name={}",
            self.boundary,
            quoted(name)
        );
        if let Some(filename) = filename {
            head += &format!("; filename={}", quoted(filename));
        }
        if let Some(content_type) = content_type {
            head += &format!(
                "\r\nContent-Type: {}",
                content_type.replace(char::is_control, " ")
            );
        }
        for piece in [head.as_bytes(), b"\r\n\r\n", content, b"\r\n"] {
            self.bytes.extend_from_slice(piece);
        }
    }

    /// The content type and the body.
    pub(super) fn finish(mut self, media_type: &str) -> (String, Vec<u8>) {
        let essence = media_type
            .split_once(';')
            .map_or(media_type, |(essence, _)| essence);
        self.bytes
            .extend_from_slice(format!("--{}--\r\n", self.boundary).as_bytes());
        (format!("{essence}; boundary={}", self.boundary), self.bytes)
    }
}

/// Like browsers, this percent-encodes what could end the text and leaves the rest as UTF-8.
fn quoted(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' | '\0'..='\x1f' | '\x7f' => format!("%{:02X}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
