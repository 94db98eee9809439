//! What annotations say about a tool, and how several entries for one tool merge.

use serde_json::{Map, Value};

use super::containers::{List, Located, Named};
use super::node::{Node, Read, mapping, written_as};
use super::{
    Count, Danger, Failure, FieldRef, Idempotency, Limit, Origin, PagingRule, Scope, Selector,
    SummaryEntry, Time, UnixTimeEntry, VariableName, values,
};
use crate::contract::Source;

mapping! {
    #[derive(Default)]
    pub struct Rules {
        /// The tool's name, behind its group's prefix.
        pub name: Option<Located<String>>,
        /// Replaces the spec's description. Say when to use the tool.
        pub description: Option<Located<String>>,
        /// Further words under which search finds the tool.
        pub keywords: Option<List<String>>,
        /// Lists the tool even when the others are found by search.
        pub pinned: Option<bool>,
        /// Each call needs a confirmation; with `human`, one that only a person can give.
        pub danger: Option<Located<Danger>>,
        /// Whether the operation only reads, whatever its method and words suggest.
        pub read_only: Option<Located<bool>>,
        /// The OAuth scopes that a caller over HTTP must all hold.
        pub scopes: Option<List<Scope>>,
        /// The variable that holds this tool's credential, in place of the scheme's.
        pub credential: Option<Located<VariableName>>,
        /// Narrows, rewords or binds parameters and top-level body properties.
        #[schemars(with = "Option<Named<Param>>")]
        pub params: Named<Param>,
        /// Which of the operation's bodies to send.
        pub media_type: Option<Located<String>>,
        /// Whether the members that this PUT or PATCH leaves out stay as they are.
        pub merges: Option<bool>,
        /// Where the API honours an idempotency key, or `none` to keep calls out of the ledger.
        pub idempotency: Option<Located<Idempotency>>,
        /// The longest that one attempt may take.
        pub timeout: Option<Time>,
        /// The longest that connecting may take.
        pub connect_timeout: Option<Time>,
        /// How often a request that is safe to repeat is tried again.
        pub retries: Option<Count<0, 10>>,
        /// How often each caller may use this tool.
        pub rate_limit: Option<Limit>,
        /// What a call takes from the caller's budget.
        pub cost: Option<Located<u64>>,
        /// The only fields of a reply that leave the server.
        pub summary: Option<Located<List<SummaryEntry>>>,
        /// The most items of a page's list that a result shows at once.
        pub max_items: Option<Count<1, 10_000>>,
        /// The most bytes of a result.
        pub max_bytes: Option<Count<2500, 16_000_000>>,
        /// Fields to leave out of results as noise, at any depth. `read_result` still gives them.
        pub omit: Option<List<FieldRef>>,
        /// The field by which a reply with a good status says that it failed, or `none`.
        pub failure: Option<Failure>,
        /// How `query_result` gets from one page of the list to the next.
        pub paging: Option<PagingRule>,
        /// Fields to hide, at any depth.
        pub redact: Option<List<FieldRef>>,
        /// Fields to show although they look like secrets.
        pub reveal: Option<List<FieldRef>>,
        /// Fields that hold Unix times, which then also come as ISO 8601.
        pub unix_times: Option<List<UnixTimeEntry>>,
        /// Whether `call_each` takes this write. The default is true in search mode only.
        pub batch: Option<bool>,
        /// A slow call answers with a handle and runs on.
        pub background: Option<bool>,
        /// How long a background job is followed.
        pub deadline: Option<Time>,
        /// How to follow the job that this operation starts.
        pub poll: Option<Located<Poll>>,
    }
}

impl Rules {
    /// Lets `later` override these rules. Guards that are lists add up.
    pub fn merge(&mut self, later: &Self) {
        replace(&mut self.name, &later.name);
        replace(&mut self.description, &later.description);
        replace(&mut self.keywords, &later.keywords);
        replace(&mut self.pinned, &later.pinned);
        replace(&mut self.danger, &later.danger);
        replace(&mut self.read_only, &later.read_only);
        append(&mut self.scopes, &later.scopes);
        replace(&mut self.credential, &later.credential);
        // Two keys may name one parameter, so the entries merge where they are applied.
        self.params.0.extend_from_slice(&later.params);
        replace(&mut self.media_type, &later.media_type);
        replace(&mut self.merges, &later.merges);
        replace(&mut self.idempotency, &later.idempotency);
        replace(&mut self.timeout, &later.timeout);
        replace(&mut self.connect_timeout, &later.connect_timeout);
        replace(&mut self.retries, &later.retries);
        replace(&mut self.rate_limit, &later.rate_limit);
        replace(&mut self.cost, &later.cost);
        replace(&mut self.summary, &later.summary);
        replace(&mut self.max_items, &later.max_items);
        replace(&mut self.max_bytes, &later.max_bytes);
        append(&mut self.omit, &later.omit);
        replace(&mut self.failure, &later.failure);
        append(&mut self.redact, &later.redact);
        replace(&mut self.reveal, &later.reveal);
        replace(&mut self.unix_times, &later.unix_times);
        replace(&mut self.batch, &later.batch);
        replace(&mut self.paging, &later.paging);
        replace(&mut self.background, &later.background);
        replace(&mut self.deadline, &later.deadline);
        match (&mut self.poll, &later.poll) {
            (Some(poll), Some(later)) => poll.value.merge(&later.value),
            (poll, later) => replace(poll, later),
        }
    }
}

mapping! {
    struct ParamKeys {
        /// JSON Schema keywords that the value must fit beside the spec's.
        pub schema: Option<Map<String, Value>>,
        /// A JSON Schema to use in place of the spec's, where that is wrong.
        pub replace_schema: Option<Map<String, Value>>,
        /// The path parameter holds a path: its slashes stay, and it may be empty.
        pub segments: Option<bool>,
        /// Replaces the spec's description.
        pub description: Option<String>,
        /// Hides the parameter and takes its value from a variable or from the caller's token.
        pub from: Option<Origin>,
        /// Hides the parameter and always sends this value.
        pub value: Option<Value>,
        /// Hides an optional parameter and never sends it.
        pub hide: Option<bool>,
    }
}

#[derive(Debug, Clone, Default)]
pub struct Param {
    pub schema: Option<Map<String, Value>>,
    pub replace_schema: Option<Map<String, Value>>,
    pub segments: Option<bool>,
    pub description: Option<String>,
    pub source: Option<Source>,
    pub hide: Option<bool>,
}

impl Param {
    pub fn merge(&mut self, later: &Self) {
        if let Some(schema) = &later.schema {
            merge_deeply(self.schema.get_or_insert_default(), schema);
        }
        replace(&mut self.description, &later.description);
        replace(&mut self.replace_schema, &later.replace_schema);
        replace(&mut self.segments, &later.segments);
        replace(&mut self.source, &later.source);
        replace(&mut self.hide, &later.hide);
    }

    /// Whether it limits what the model can send.
    pub fn is_guard(&self) -> bool {
        self.restricts() || self.source.is_some()
    }

    /// Whether it narrows or hides the parameter.
    pub fn restricts(&self) -> bool {
        self.schema.is_some() || self.hide == Some(true)
    }
}

impl Read for Param {
    fn read(node: &Node<'_>) -> Option<Self> {
        if node.value.as_object().is_none_or(Map::is_empty) {
            return node
                .expected("a mapping with `schema`, `description`, `from`, `value` or `hide`");
        }
        let keys = ParamKeys::read(node)?;
        Some(Self {
            schema: keys.schema,
            replace_schema: keys.replace_schema,
            segments: keys.segments,
            description: keys.description,
            hide: keys.hide,
            source: values::source(node, keys.from, keys.value)?,
        })
    }
}

written_as!(Param, |generator| {"allOf": [generator.subschema_for::<ParamKeys>()]});

mapping! {
    pub struct Poll {
        /// The read operation that reports on the job.
        pub operation: Option<Located<Selector>>,
        /// For each argument of that operation, the field of the first reply that holds its value.
        #[schemars(with = "Option<Named<FieldRef>>")]
        pub arguments: Named<FieldRef>,
        /// The field of that operation's reply that holds the job's state.
        pub status: Option<FieldRef>,
        /// The states in which the job has succeeded.
        pub done: Option<List<Value>>,
        /// The states in which the job has failed.
        pub failed: Option<List<Value>>,
        /// The time between two questions.
        pub interval: Option<Time>,
    }
}

impl Poll {
    fn merge(&mut self, later: &Self) {
        replace(&mut self.operation, &later.operation);
        self.arguments.0.extend_from_slice(&later.arguments);
        replace(&mut self.status, &later.status);
        replace(&mut self.done, &later.done);
        replace(&mut self.failed, &later.failed);
        replace(&mut self.interval, &later.interval);
    }
}

fn replace<T: Clone>(earlier: &mut Option<T>, later: &Option<T>) {
    if later.is_some() {
        earlier.clone_from(later);
    }
}

fn append<T: Clone>(earlier: &mut Option<List<T>>, later: &Option<List<T>>) {
    if let Some(later) = later {
        earlier
            .get_or_insert(List(Vec::new()))
            .0
            .extend_from_slice(later);
    }
}

fn merge_deeply(earlier: &mut Map<String, Value>, later: &Map<String, Value>) {
    for (key, value) in later {
        match (earlier.get_mut(key), value) {
            (Some(Value::Object(earlier)), Value::Object(later)) => merge_deeply(earlier, later),
            _ => {
                earlier.insert(key.clone(), value.clone());
            }
        }
    }
}
