//! The names under which APIs and operators keep secrets.
//!
//! The end of a name says what it holds: `api_key` is a secret, and `api_key_id` is none. A long
//! ending counts even where the name runs its words together, as `PGPASSWORD` does. Whatever makes
//! a name harmless must be whole words, so that `exchange` is not `change`.

use super::paging;
use super::words::{self, ends_in_any, is_any};

/// What a name says that its value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretKind {
    /// A password, a key or an access token.
    Credential,
    /// Some other token. APIs also use the word for ids, coins and counts.
    Token,
    /// A list or map of secrets, such as `api_keys`.
    Collection,
}

#[rustfmt::skip]
const CREDENTIALS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "authorization", "credential",
    "connectionstring", "mnemonic", "seedphrase", "clientkeydata", "cardnumber",
    "socialsecuritynumber",
];

/// These are also the ends of ordinary words.
#[rustfmt::skip]
const ABBREVIATIONS: &[&str] = &[
    "pwd", "otp", "totp", "jwt", "bearer", "cookie", "cvc", "cvv", "ssn", "psk",
];

/// A `pass` is a password after these words, and not after `boarding`.
#[rustfmt::skip]
const PASS_OWNERS: &[&str] = &[
    "admin", "auth", "database", "db", "ftp", "key", "login", "mail", "new", "old", "proxy", "root",
    "smtp", "ssh", "store", "user",
];

/// Password, key, private key, passphrase and token.
const CHINESE: &[&str] = &["密码", "密碼", "密钥", "秘钥", "私钥", "口令", "令牌"];

#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "api", "secret", "private", "access", "account", "auth", "encryption", "master", "session",
    "shared", "signing", "subscription", "hmac", "authorization", "license", "stream",
    "application",
];

#[rustfmt::skip]
const CREDENTIAL_TOKENS: &[&str] = &[
    "access", "api", "auth", "authentication", "authorization", "bearer", "bot", "client",
    "exchange", "id", "identity", "login", "oauth", "personal", "private", "refresh", "reset",
    "secret", "security", "session", "user", "admin", "deploy", "registration", "root", "service",
    "signing", "verification", "verify", "webhook",
];

/// A token of these kinds marks a place or a request, and grants nothing.
#[rustfmt::skip]
const HARMLESS_TOKENS: &[&str] = &[
    "page", "paging", "pagination", "next", "prev", "previous", "continuation", "continue",
    "cursor", "scroll", "skip", "start", "starting", "resume", "marker", "offset", "after",
    "before", "forward", "backward", "sync", "delta", "change", "sequence", "idempotency",
    "clientrequest",
];

/// A secret in one of these forms is still the secret.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "confirmation", "value", "string", "binary", "hash", "digest", "pem", "base", "confirm",
    "repeat", "plain", "plaintext",
];

/// What an operator's setting is called if it is a secret, though a field of that name need not be.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "auth", "authentication", "cookie", "credentials", "oauth", "pass", "password", "pat", "secret",
    "session", "sessionid", "sig", "signature", "token", "key",
];

/// The names under which a request carries its caller's own credential.
#[rustfmt::skip]
const CALLER_CREDENTIALS: &[&str] = &[
    "accesstoken", "apikey", "apitoken", "authtoken", "ocpapimsubscriptionkey",
];

#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "name", "username", "title", "label", "description", "note", "type", "kind", "status", "state",
    "scope", "scopes", "visibility", "provider", "symbol", "currency", "address", "network",
    "login", "email", "url", "at", "created", "updated", "expires", "expiry", "expiration", "date",
    "time", "timestamp", "uri", "href", "chain",
];

/// A variable such as `SORT_KEY` holds no key.
#[rustfmt::skip]
const HARMLESS_KEYS: &[&str] = &[
    "public", "publishable", "site", "primary", "foreign", "partition", "sort", "routing", "cache",
    "object", "project", "idempotency",
];

/// Members that give the name of the `value` beside them.
const LABELS: &[&str] = &["name", "key", "path", "field", "param", "property"];

/// Members in which a resource that is itself a secret keeps its values.
const PAYLOADS: &[&str] = &["data", "value", "values", "payload", "plaintext", "content"];

#[rustfmt::skip]
const HEADERS: &[&str] = &[
    "cols", "columns", "fields", "header", "headers", "headings", "keys", "meta", "metadata",
    "names", "row type", "schema",
];

/// What a type is called by: `block_type_name`, or the `slug` in `block_type`.
const TYPE_NAMES: &[&str] = &["name", "slug"];

/// Values of `kind` or `type`, and flags, by which a resource says that it is a secret.
#[rustfmt::skip]
const SECRET_TYPES: &[&str] = &[
    "secret", "secretlist", "securestring", "secrettext", "password", "sensitive", "encrypted",
    "masked", "secure", "secured",
];

#[rustfmt::skip]
const IDENTIFIERS: &[&str] = &[
    "id", "ids", "cursor", "next", "after", "before", "ref", "reference", "sku", "barcode",
    "order", "ordernumber", "invoicenumber", "trackingnumber", "serialnumber",
];

/// What kind of secret a field, parameter or header of this name holds.
pub fn kind(name: &str) -> Option<SecretKind> {
    let name = without_digits(name);
    let in_other_form = || plain_kind(without_digits(words::strip_any(name, FORMS)?));
    let as_variable = || is_key_variable(name).then_some(SecretKind::Credential);
    plain_kind(name).or_else(in_other_form).or_else(as_variable)
}

/// Whether a variable, or the header or parameter that an operator fills from one, is a secret.
pub fn is_secret_setting(name: &str) -> bool {
    kind(name).is_some()
        || strip_letters(name, "key").is_some()
        || SETTINGS.iter().any(|word| words::contains(name, word))
}

/// Whether the value of `variable` is a secret where it is bound to this parameter or header.
pub fn is_secret_binding(variable: &str, target: &str) -> bool {
    is_secret_setting(variable) || is_secret_setting(target)
}

/// Whether a header of this name carries the caller's credential, as `X-Api-Key` does.
pub fn is_credential_header(name: &str) -> bool {
    ends_in_letters(name, CALLER_CREDENTIALS)
}

/// The same for a query parameter or a cookie, where a longer name is about something else.
pub fn is_credential_parameter(name: &str) -> bool {
    is_any(name, CALLER_CREDENTIALS)
}

/// Whether a name is that of one of a pair of access keys. A table has a primary key too.
pub fn is_one_of_two_keys(name: &str) -> bool {
    ends_in_any(name, &["primarykey", "secondarykey", "key1", "key2"])
}

/// Whether a query parameter of this name makes its URL a credential.
pub fn signs_url(name: &str) -> bool {
    is_any(
        name,
        &["sig", "signature", "xamzsignature", "xgoogsignature"],
    )
}

/// Whether a field inside a secret says something about it without giving it away.
pub fn is_descriptive(name: &str) -> bool {
    ends_in_any(name, DESCRIPTIONS) && !is_variable(name)
}

/// Whether a field holds an id or a cursor, which may look like a card number or a JWT.
pub fn is_identifier(name: &str) -> bool {
    ends_in_any(name, IDENTIFIERS)
        || (strip_letters(name, "token").is_some() && kind(name).is_none())
}

/// Whether a token is the symbol or the address of a coin: `USDC`, `stETH`, `0x6b17…`.
pub fn is_coin(token: &str) -> bool {
    let capitals = token.trim_start_matches(|it: char| it.is_ascii_lowercase());
    let is_symbol = token.len() <= 5
        && capitals.len() >= 2
        && capitals.bytes().all(|it| it.is_ascii_uppercase());
    is_symbol || (token.len() == 42 && token.starts_with("0x"))
}

/// Whether a member gives the name of the value beside it.
pub fn is_label(name: &str) -> bool {
    ends_in_any(name, LABELS)
}

/// Whether a member is the value that a label names.
pub fn is_value(name: &str) -> bool {
    ends_in_any(name, &["value", "values"])
}

/// Whether a resource that is itself a secret keeps its values in this member.
pub fn is_payload(name: &str) -> bool {
    ends_in_any(name, PAYLOADS)
}

/// Whether a member says that its object is a secret, as `kind: Secret` and `sensitive: true` do.
pub fn marks_secret(name: &str, value: &str) -> bool {
    if value == "true" {
        let is_flag = |before: &str| before.is_empty() || words::same(before, "is");
        return words::strip_any(name, SECRET_TYPES).is_some_and(is_flag);
    }
    // Any other type must say "secret" itself: a `grant_type` can be `password`.
    (is_any(name, &["kind", "type", "object", "valuetype"]) && is_any(value, SECRET_TYPES))
        || (words::same(value, "secret")
            && is_type(words::strip_any(name, TYPE_NAMES).unwrap_or(name)))
}

/// Whether a member gives the type of its object, as a word or as an object with a name.
pub fn is_type(name: &str) -> bool {
    ends_in_any(name, &["kind", "type"])
}

/// Whether a member of such an object says that the type is that of secrets.
pub fn names_secret_type(name: &str, value: &str) -> bool {
    is_any(name, TYPE_NAMES) && words::same(value, "secret")
}

/// Whether a member describes the fields or the columns of those beside it.
pub fn is_schema(name: &str) -> bool {
    ends_in_any(name, &["schema", "fields", "meta", "metadata"])
}

/// Whether a list gives the paths of a record's secret fields.
pub fn lists_secret_fields(name: &str) -> bool {
    ends_in_any(name, &["secret fields", "sensitive fields"])
}

/// Whether a list names the columns of the rows beside it.
pub fn is_header(name: &str) -> bool {
    ends_in_any(name, HEADERS)
}

/// Whether a member of an object that describes a column is a name of that column.
pub fn names_column(name: &str) -> bool {
    is_label(name) || is_any(name, &["column", "header", "id", "label", "text", "title"])
}

/// Whether a plain list beside a header is its one row.
pub fn is_lone_row(name: &str) -> bool {
    is_any(name, &["row", "values"])
}

/// Whether a field holds something to be sent back as it is, whatever it would decode to.
pub fn is_opaque(name: &str) -> bool {
    is_identifier(name)
        || words::ends_with(name, "token")
        || paging::is_cursor(name)
        || paging::is_position(name)
}

/// Whether a parameter asks a read for secrets that it otherwise leaves out.
pub fn asks_for_secrets(name: &str) -> bool {
    words::strip_any(name, &["secret", "secrets", "secret values"])
        .is_some_and(|verb| is_any(verb, &["include", "reveal", "show", "with"]))
}

/// Whether a segment of a URL's path names resources that are secrets.
pub fn is_secret_resource(segment: &str) -> bool {
    ends_in_any(segment, &["secret", "secrets"]) || is_key_resource(segment)
}

fn is_key_resource(segment: &str) -> bool {
    ends_in_letters(segment, &["apikey", "apikeys", "apitokens", "accesstokens"])
}

/// The members that hold the secret of what a segment names: a key, or a token that `is_issued`.
pub fn secret_members(segment: &str, is_issued: bool) -> &'static [&'static str] {
    if is_issued && words::same(segment, "tokens") {
        &["key", "sha1"]
    } else if is_key_resource(segment) {
        &["key"]
    } else {
        &[]
    }
}

/// The member that every JSON Web Key has.
pub const JWK_MARK: &str = "kty";

/// Whether a member of a JSON Web Key is private, by RFC 7518.
pub fn is_private_in_jwk(name: &str) -> bool {
    matches!(name, "d" | "p" | "q" | "dp" | "dq" | "qi" | "oth" | "k")
}

/// Whether a name is written like that of an environment variable.
fn is_variable(name: &str) -> bool {
    !name.contains(char::is_lowercase) && name.contains('_')
}

fn is_key_variable(name: &str) -> bool {
    let is_key = |purpose| !ends_in_any(purpose, HARMLESS_KEYS);
    is_variable(name)
        && (name.strip_suffix("_KEY").is_some_and(is_key)
            || ends_in_any(name, &["pass", "pw", "pat"]))
}

fn plain_kind(name: &str) -> Option<SecretKind> {
    if let Some(purpose) = strip_letters(name, "token") {
        return token_kind(purpose);
    }
    if let Some(owner) = strip_letters(name, "pass") {
        // Alone it is also a count or a verdict, so only its text is hidden.
        if owner.is_empty() {
            return Some(SecretKind::Token);
        }
        return words::strip_any(owner, PASS_OWNERS).map(|_| SecretKind::Credential);
    }
    if !name.is_ascii() && CHINESE.iter().any(|word| name.ends_with(word)) {
        return Some(SecretKind::Credential);
    }
    if let Some(singular) = strip_letters(name, "s") {
        // Card payments have `authorizations`.
        let is_collection = (is_credential(singular)
            && !words::ends_with(singular, "authorization"))
            || ends_in_letters(singular, &["recoverycode", "backupcode"]);
        return is_collection.then_some(SecretKind::Collection);
    }
    is_credential(name).then_some(SecretKind::Credential)
}

fn is_credential(name: &str) -> bool {
    if let Some(purpose) = strip_letters(name, "token") {
        return token_kind(purpose) == Some(SecretKind::Credential);
    }
    let purpose = strip_letters(name, "key").or_else(|| strip_letters(name, "keydata"));
    purpose.is_some_and(|purpose| ends_in_letters(purpose, SECRET_KEYS))
        || ends_in_letters(name, CREDENTIALS)
        || ends_in_any(name, ABBREVIATIONS)
}

fn token_kind(purpose: &str) -> Option<SecretKind> {
    if ends_in_any(purpose, CREDENTIAL_TOKENS) {
        return Some(SecretKind::Credential);
    }
    let is_harmless = words::starts_with(purpose, "next")
        || words::same(purpose, "next page")
        || ends_in_any(purpose, HARMLESS_TOKENS);
    (!is_harmless).then_some(SecretKind::Token)
}

fn without_digits(name: &str) -> &str {
    name.trim_end_matches(|letter: char| !letter.is_alphabetic())
}

/// Whether the name ends in one of these, even within a word.
fn ends_in_letters(name: &str, endings: &[&str]) -> bool {
    words::ending_alike(name, endings).any(|ending| strip_letters(name, ending).is_some())
}

/// What stands before `ending`, whether or not a word starts there.
fn strip_letters<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    ending.bytes().rev().try_fold(name, |rest, wanted| {
        rest.trim_end_matches(|letter: char| !letter.is_alphanumeric())
            .strip_suffix(|letter: char| letter.to_ascii_lowercase() == char::from(wanted))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: Option<SecretKind>, names: &str) {
        for name in names.split_whitespace() {
            assert_eq!(kind(name), expected, "{name}");
        }
    }

    #[test]
    fn knows_secrets_in_any_style() {
        check(
            Some(SecretKind::Credential),
            "password Password2 password_confirmation PGPASSWORD db-passwd clientSecret API_KEY \
             x-api-key apikey access_token refreshtoken id_token fb_exchange_token hmacKey ssn \
             private_key_pem SecretString SecretAccessKey client-key-data connectionString \
             Set-Cookie secretBase64 privateKeyData STRIPE_KEY DB_PASS db_pass smtpPass \
             password_confirm password_plain application_key 登录密码",
        );
        check(Some(SecretKind::Token), "token file_token async_token pass");
        check(
            Some(SecretKind::Collection),
            "secrets api_keys accessTokens recovery_codes credentials",
        );
    }

    #[test]
    fn look_alikes_are_no_secrets() {
        check(
            None,
            "next_page_token nextpagetoken NextToken pageToken syncToken token_type max_tokens \
             access_key_id public_key key keys secret_name password_changed_at secretary issn \
             status value 密码s SORT_KEY authorizations boarding_pass bypass",
        );
    }

    #[test]
    fn a_setting_is_a_secret_on_less_evidence() {
        for name in ["MAPS_KEY", "appkey", "X-Auth", "X-Session-Id", "DB_PASS"] {
            assert!(is_secret_setting(name), "{name}");
        }
        for name in ["X-Author", "PASSENGER", "KEYBOARD", "X-Api-Version"] {
            assert!(!is_secret_setting(name), "{name}");
        }
    }

    #[test]
    fn only_a_header_may_qualify_a_credentials_name() {
        assert!(is_credential_header("X-Shop-Access-Token") && is_credential_parameter("apiKey"));
        assert!(!is_credential_header("X-Page-Token") && !is_credential_parameter("new_api_key"));
    }
}
