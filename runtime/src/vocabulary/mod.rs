//! What names and prose mean. The generator and the server both ask here, so they cannot disagree.

pub mod chinese;
pub mod field_path;
pub mod headers;
pub mod ids;
pub mod markdown;
pub mod operations;
pub mod outcomes;
pub mod paging;
pub mod salience;
pub mod schema;
pub mod secrets;
pub mod sentences;
pub mod suggest;
pub mod template;
pub mod verbs;
pub mod words;
