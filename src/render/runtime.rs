//! The copy of the runtime's sources, without their tests.

use super::{RUNTIME_CRATE, stamp, with_unix_line_ends};

const ONLY_FOR_TESTS: [&str; 3] = ["testing.rs", "tests", "tests.rs"];

pub(super) fn copy(sources: &[(&str, &str)]) -> impl Iterator<Item = (String, String)> {
    let is_shipped = |path: &str| {
        stamp::suits(path) && !path.split('/').any(|part| ONLY_FOR_TESTS.contains(&part))
    };
    let shipped = sources.iter().filter(move |(path, _)| is_shipped(path));
    shipped.map(|(path, text)| (format!("{RUNTIME_CRATE}/src/{path}"), without_tests(text)))
}

fn without_tests(source: &str) -> String {
    let source = with_unix_line_ends(source);
    let code = source.split("\n#[cfg(test)]").next().unwrap_or_default();
    format!("{}\n", code.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_the_tests_behind() {
        let sources = [
            (
                "a/mod.rs",
                "fn a() {}\r\n\r\n#[cfg(test)]\r\nmod tests;\r\n",
            ),
            ("a/tests.rs", ""),
            ("a/testing.rs", ""),
            ("b/tests/c.rs", ""),
            ("b/.DS_Store", ""),
        ];
        let expected = (
            "generated/runtime/src/a/mod.rs".into(),
            "fn a() {}\n".into(),
        );
        assert_eq!(copy(&sources).collect::<Vec<_>>(), [expected]);
    }
}
