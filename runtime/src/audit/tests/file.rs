use std::collections::HashSet;
use std::fs;

use tempfile::TempDir;

use crate::audit::file::{RotatingFile, generations};

#[test]
fn writers_that_share_and_rotate_a_file_lose_no_line() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("logs/audit.jsonl");
    let line = |writer, number| format!("{writer} {number:097}");
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let mut file = RotatingFile::new(path.clone(), 100_000);
            let lines = (0..1000).map(move |number| line(writer, number) + "\n");
            scope.spawn(move || lines.for_each(|line| file.append(line.as_bytes()).unwrap()));
        }
    });
    let files = generations(&path)
        .into_iter()
        .filter_map(|path| fs::read_to_string(path).ok());
    let files: Vec<_> = files.collect();
    assert!(files.len() > 1);
    let lines: Vec<_> = files
        .iter()
        .flat_map(|text| text.lines())
        .map(str::to_owned)
        .collect();
    assert_eq!(lines.len(), 4000);
    let expected: HashSet<_> = (0..4000).map(|n| line(n / 1000, n % 1000)).collect();
    assert!(HashSet::from_iter(lines) == expected);
}

#[test]
fn only_the_latest_files_are_kept_and_an_idle_writer_finds_the_newest() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("audit.jsonl");
    let [mut idle, mut busy] = [0, 1].map(|_| RotatingFile::new(path.clone(), 4));
    idle.append(b"0\n").unwrap();
    for number in "123456789abcdef".chars() {
        busy.append(format!("{number}\n").as_bytes()).unwrap();
    }
    idle.append(b"g\n").unwrap();
    let files = generations(&path)
        .into_iter()
        .map(|path| fs::read_to_string(path).unwrap());
    assert_eq!(
        files.collect::<Vec<_>>(),
        ["8\n9\n", "a\nb\n", "c\nd\n", "e\nf\n", "g\n"]
    );
    #[cfg(unix)]
    for path in generations(&path) {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_torn_line_does_not_take_the_next_with_it() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("audit.jsonl");
    let [mut one, mut other] = [0, 1].map(|_| RotatingFile::new(path.clone(), 1000));
    one.append(b"first\n").unwrap();
    other.append(b"to").unwrap();
    one.append(b"next\n").unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "first\nto\nnext\n");
}

#[test]
fn a_lock_that_is_never_released_stops_no_line() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("audit.jsonl");
    let lock = fs::File::create(folder.path().join("audit.jsonl.lock")).unwrap();
    lock.lock().unwrap();
    RotatingFile::new(path.clone(), 1000)
        .append(b"line\n")
        .unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "line\n");
}
