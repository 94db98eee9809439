use std::time::Duration;

use super::*;

impl Config {
    pub(crate) fn of(server_name: &str, variables: &[(&str, &str)]) -> Result<Self, Failure> {
        let variables = variables.iter();
        let variables = variables.map(|&(name, value)| (name.to_owned(), value.to_owned()));
        Self::read(server_name, Environment::new(server_name, variables))
    }
}

#[test]
fn settings_are_read_as_people_write_them() {
    let variables = [
        ("T_READ_ONLY", " Yes "),
        ("T_GROUPS", "a, b,"),
        ("T_STATE_DIR", "~/state"),
        ("T_BASE_URL", ""),
        ("T_TIMEOUT", "${user_config.timeout}"),
    ];
    let settings = Config::of("t", &variables).unwrap().settings;
    assert!(settings.read_only && !settings.debug);
    assert_eq!(settings.groups, ["a", "b"]);
    let home = etcetera::home_dir().unwrap();
    assert_eq!(settings.state_dir, Some(home.join("state")));
    assert_eq!((settings.base_url, settings.timeout), (None, None));
}

#[test]
fn a_wrong_setting_is_named() {
    for (variable, value) in [
        ("T_READ_ONLY", "maybe"),
        ("T_LISTING", "some"),
        ("T_LOG", "loud"),
        ("T_BASE_URL", "${T_BASE_URL}"),
        ("T_HEADERS", "Authorization: Bearer ${TOKEN}"),
        ("T_STATE_DIR", "${HOME}/state"),
        ("T_REDIS_URL", "<T_REDIS_URL>"),
    ] {
        let message = Config::of("t", &[(variable, value)]).unwrap_err().message;
        assert!(message.starts_with(&format!("{variable} is wrong")));
    }
}

fn setting(name: &str) -> &'static Setting {
    Settings::DECLARED
        .iter()
        .find(|it| it.name == name)
        .unwrap()
}

#[test]
fn the_help_for_max_bytes_gives_the_real_limits() {
    use crate::contract::{DEFAULT_MAX_BYTES, MIN_MAX_BYTES};
    let limits = format!("{DEFAULT_MAX_BYTES} if unset, and at least {MIN_MAX_BYTES}.");
    assert!(setting("max_bytes").help.ends_with(&limits));
}

#[test]
fn a_wrong_file_is_not_blamed_on_the_variable_that_it_stands_for() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("headers");
    std::fs::write(&file, r#"{"X-Key": "s3cr3t""#).unwrap();
    let failure = Config::of("t", &[("T_HEADERS_FILE", file.to_str().unwrap())]).unwrap_err();
    assert_eq!(
        failure.message,
        "T_HEADERS_FILE is wrong: write a JSON object, or `Name: value` on each line."
    );
}

#[test]
fn a_wrong_flag_is_not_blamed_on_its_variable() {
    let mut environment = Environment::new("t", []);
    environment.set(setting("read_only"), "maybe".to_owned());
    let message = Config::read("t", environment).unwrap_err().message;
    assert!(message.starts_with("--read-only is wrong"), "{message}");
}

#[test]
fn a_time_may_be_bare_seconds() {
    let parsed = ["1m 30s", "2.5", "0", "-1", "soon"]
        .map(|text| Duration::parse(text).ok().map(|time| time.as_millis()));
    assert_eq!(parsed, [Some(90_000), Some(2_500), None, None, None]);
}

#[test]
fn a_placeholder_is_no_secret() {
    for (value, is_secret) in [
        ("${KEY}", false),
        ("${env:KEY}", false),
        ("<your key>", false),
        ("Bearer <token>", false),
        ("{{token}}", false),
        ("ada:${env:PASSWORD}", false),
        ("$2b${x}", true),
        ("<a#1>", true),
    ] {
        let config = Config::of("t", &[("KEY", value)]).unwrap();
        let secret = config.environment.secret("KEY").unwrap();
        assert_eq!(secret.is_some(), is_secret, "{value}");
    }
}

#[test]
fn a_secret_file_may_come_from_windows() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("key");
    let utf16 = "\u{feff}s3cr3t\r\n".encode_utf16();
    std::fs::write(&file, Vec::from_iter(utf16.flat_map(u16::to_le_bytes))).unwrap();
    let config = Config::of("t", &[("KEY_FILE", file.to_str().unwrap())]).unwrap();
    let secret = config.environment.secret("KEY").unwrap().unwrap();
    assert_eq!(secret.expose(), "s3cr3t");
}
