//! One question about many requests.

use serde_json::Value;

use super::{Lines, framed, json_len};

/// Shows every request whole, or gives nothing if they are too many for that.
pub(crate) fn preview_each(
    tool: &str,
    description: &str,
    requests: &[Value],
    room: usize,
) -> Option<String> {
    let mut requests = requests.to_vec();
    let of = |requests: &[Value]| {
        let lines = Lines {
            shown: listed(requests)?,
            is_cut: false,
        };
        let subject = format!("{tool}, {} times", requests.len());
        (json_len(&lines.shown) <= room)
            .then(|| framed(&subject, description, "send these requests", &lines))
    };
    of(&requests).or_else(|| {
        // The names only help to read the requests, so they go first.
        for request in requests.iter_mut().filter_map(Value::as_object_mut) {
            request.remove("target");
        }
        of(&requests)
    })
}

/// What all of them share comes first, and only once.
fn listed(requests: &[Value]) -> Option<Vec<String>> {
    let whole = |request| Some(Lines::of(request, usize::MAX)).filter(|it| !it.is_cut);
    let all = requests.iter().map(|it| Some(whole(it)?.shown));
    let all: Vec<_> = all.collect::<Option<_>>()?;
    let is_shared = |line: &String| all.iter().all(|lines| lines.contains(line));
    let mut shared = all.first()?.clone();
    shared.retain(is_shared);
    let routes: Vec<_> = all.iter().filter_map(|lines| lines.first()).collect();
    let base = common_folder(&routes).filter(|_| !routes.iter().all(|it| *it == routes[0]));
    let mut listed = Vec::from_iter(base.map(|base| format!("{base}…")));
    listed.extend(shared.iter().cloned());
    for (index, lines) in all.iter().enumerate() {
        let own = lines.iter().filter(|line| !shared.contains(line));
        let mut own = own.map(|line| match base.and_then(|base| line.strip_prefix(base)) {
            Some(rest) => format!("…{rest}"),
            None => line.clone(),
        });
        listed.extend(own.next().map(|line| format!("{}. {line}", index + 1)));
        listed.extend(own.map(|line| format!("   {line}")));
    }
    Some(listed)
}

/// The start of all routes, up to a slash.
fn common_folder<'a>(routes: &[&'a String]) -> Option<&'a str> {
    let first = routes.first()?;
    let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    folders.find(|folder| routes.iter().all(|route| route.starts_with(folder)))
}
