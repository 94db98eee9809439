//! A reply of the API, read to its end.

use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use url::Url;

#[derive(Debug, Clone)]
pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Decompressed, but in the charset that the API chose.
    pub body: Bytes,
    /// Where it came from, after redirects and without credentials.
    pub url: Url,
}
