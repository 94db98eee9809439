//! What the spec says about an operation's successful replies.

use serde_json::Value;

use crate::annotations::FieldRef;
use crate::contract::FieldPath;
use crate::diagnostic::Diagnostic;
use crate::http::{self, JSON};
use crate::plan::findings::choices;
use crate::spec::model::{Content, Operation, Schemas, Signature};
use crate::spec::schema::{self, Lookup};
use crate::vocabulary::field_path::print_names;

const TRUST_HELP: &str = "If the API sends it all the same, end it in `?`.";

/// A reply with more fields than this is no wrapper, and trying each would be quadratic.
const MAX_WRAPPERS_TRIED: usize = 32;

#[derive(Clone)]
pub(crate) struct Replies<'a> {
    operation: &'a Operation,
    contents: Vec<&'a Content>,
    schemas: &'a Schemas,
    find: fn(&Value, &[String], &Schemas) -> Lookup,
}

impl<'a> Replies<'a> {
    pub(crate) fn of(operation: &'a Operation, schemas: &'a Schemas) -> Self {
        let signature = operation.signature.iter();
        let contents = signature.flat_map(Signature::success_content).collect();
        Self {
            operation,
            contents,
            schemas,
            find: schema::field,
        }
    }

    /// The same replies, in which a field beside named ones must be named too.
    pub(crate) fn strict(&self) -> Self {
        Self {
            find: schema::named_field,
            ..self.clone()
        }
    }

    /// The schemas of all replies, whatever their media type.
    pub(crate) fn all(&self) -> impl Iterator<Item = &'a Value> {
        self.contents
            .iter()
            .filter_map(|content| content.schema.as_ref())
    }

    /// The schemas of the replies that may be JSON. Specs mislabel it, so if none is labelled so,
    /// those that have fields.
    pub(crate) fn json(&self) -> impl Iterator<Item = &'a Value> {
        let is_labelled = |it: &Content| it.is_json() || it.media_type.contains('*');
        let any_labelled = self
            .contents
            .iter()
            .any(|it| is_labelled(it) && it.schema.is_some());
        self.contents.iter().filter_map(move |content| {
            content.schema.as_ref().filter(|it| {
                is_labelled(content)
                    || (!any_labelled && !schema::properties(it, self.schemas).is_empty())
            })
        })
    }

    pub(crate) fn are_all_xml(&self) -> bool {
        !self.contents.is_empty() && self.contents.iter().all(|it| it.essence().ends_with("xml"))
    }

    /// Whether the spec says that there is no content, and is not just silent about it.
    pub(crate) fn are_empty(&self) -> bool {
        let mut successes = self
            .operation
            .signature
            .iter()
            .flat_map(Signature::successes)
            .peekable();
        self.contents.is_empty()
            && successes.peek().is_some()
            && successes.all(|it| it.status == "204")
    }

    /// The headers that may be all that a reply has to say.
    pub(crate) fn headers(&self) -> Vec<String> {
        let successes = (self.operation.signature.iter()).flat_map(Signature::successes);
        let may_be_empty =
            successes.filter(|it| it.content.is_empty() || self.operation.method != "GET");
        let names = may_be_empty.flat_map(|reply| &reply.headers);
        let has_own_place = |name: &str| {
            ["location", "link"]
                .iter()
                .any(|it| name.eq_ignore_ascii_case(it))
        };
        let names = names.filter(|name| http::is_token(name) && !has_own_place(name));
        indexmap::IndexSet::<_>::from_iter(names.cloned())
            .into_iter()
            .collect()
    }

    pub(crate) fn route(&self) -> String {
        self.operation.route()
    }

    /// JSON if the API offers it, since only JSON can be trimmed, and else whatever it offers.
    pub(crate) fn accept(&self) -> Option<String> {
        let offered = self
            .contents
            .iter()
            .filter(|it| is_concrete(&it.media_type));
        let json = offered.clone().filter(|content| content.is_json());
        let media_type = |content: &&Content| content.media_type.trim().to_owned();
        if let Some(json) = json.min_by_key(|content| content.essence() != JSON) {
            return Some(media_type(json));
        }
        if self
            .contents
            .iter()
            .any(|content| content.media_type.contains('*'))
        {
            return None;
        }
        let offered: indexmap::IndexSet<_> = offered.map(media_type).collect();
        (!offered.is_empty()).then(|| Vec::from_iter(offered).join(", "))
    }

    /// A field that any of the replies has is found.
    pub(crate) fn look_up(&self, path: &[String]) -> Lookup {
        let lookups = self
            .json()
            .map(|reply| (self.find)(reply, path, self.schemas));
        let best = lookups.min_by_key(|lookup| match lookup {
            Lookup::Found(_) => (0, 0),
            Lookup::Unknown => (1, 0),
            Lookup::Missing { depth, .. } => (2, usize::MAX - depth),
        });
        best.unwrap_or(Lookup::Unknown)
    }

    /// The API's names along `field`, from the root. A name with dots in it, such as
    /// `@odata.count`, is put together again.
    pub(crate) fn resolve(&self, field: &FieldRef) -> Result<FieldPath, Diagnostic> {
        self.follow(field, |path, depth, known| {
            self.missing(field, path, depth, known)
        })
    }

    /// As [`Self::resolve`], without the search for what was meant.
    pub(crate) fn path_of(&self, field: &FieldRef) -> Option<FieldPath> {
        self.follow(field, |_, _, _| ()).ok()
    }

    fn follow<E>(
        &self,
        field: &FieldRef,
        missing: impl Fn(&[String], usize, &[String]) -> E,
    ) -> Result<FieldPath, E> {
        let mut path = field.path.clone();
        while let Lookup::Missing { depth, known } = self.look_up(&path) {
            let joined = |end| Some((end, path.get(depth..end)?.join(".")));
            let dotted = (depth + 2..=path.len())
                .filter_map(joined)
                .find(|(_, it)| known.contains(it));
            match dotted {
                Some((end, name)) => {
                    path.splice(depth..end, [name]);
                }
                None if field.trusted => break,
                None => return Err(missing(&path, depth, &known)),
            }
        }
        Ok(path)
    }

    fn missing(
        &self,
        field: &FieldRef,
        path: &[String],
        depth: usize,
        known: &[String],
    ) -> Diagnostic {
        let route = self.route();
        let mistake = field
            .location
            .mistake(format!("the reply of `{route}` has no field `{field}`"));
        let (parents, rest) = path.split_at(depth.min(path.len()));
        let under = |name: &String| [parents, std::slice::from_ref(name), rest].concat();
        let is_found = |path: &FieldPath| matches!(self.look_up(path), Lookup::Found(_));
        // People leave out the wrapper of a list as often as they misspell a name.
        if let Some(deeper) = known
            .iter()
            .take(MAX_WRAPPERS_TRIED)
            .map(under)
            .find(is_found)
        {
            return mistake.help(format!("Did you mean `{}`?", print_names(&deeper)));
        }
        let known = known.iter().map(String::as_str);
        let mistake = mistake.help(format!(
            "{} {TRUST_HELP}",
            choices("fields there", known.clone())
        ));
        mistake.suggest(rest.first().map_or("", String::as_str), known)
    }
}

fn is_concrete(media_type: &str) -> bool {
    media_type.contains('/') && !media_type.contains('*') && http::fits_a_header(media_type)
}
