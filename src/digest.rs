//! Short hashes, for checksums and for telling names apart.

use std::fmt::Write;

use sha2::{Digest, Sha256};

/// The first `length` hexadecimal digits of a hash of `parts`.
pub fn digest(parts: &[&str], length: usize) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    let mut digits = String::new();
    for byte in hasher.finalize().iter().take(length.div_ceil(2)) {
        let _ = write!(digits, "{byte:02x}");
    }
    digits.truncate(length);
    digits
}
