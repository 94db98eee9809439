//! Keeps results in a store that replicas share. Only what a model may see is written there.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Document, LIFETIME, LONG_LIFETIME, Source, surplus};
use crate::caller::Caller;
use crate::contract::{Definition, Shape};
use crate::response::json::Syntax;
use crate::response::projection::Stage;
use crate::response::seen::Subject;
use crate::secrets::Scrubber;
use crate::store::{Change, Store, StoreError, encode};

#[derive(Serialize, Deserialize)]
struct Record<Data> {
    shape: Shape,
    shown: usize,
    data: Data,
    #[serde(default)]
    subject: Option<Subject>,
    #[serde(default)]
    lacks_members: bool,
}

/// The ids and sizes of a caller's results, the oldest first.
type Index = Vec<(String, usize)>;

// The version is in the keys, so that replicas of another format do not meet. A caller's id comes
// last, where no character of it can be taken for a part of another key.
fn index_key(caller: &Caller) -> String {
    format!("results:1:{}", caller.id())
}

fn record_key(caller: &Caller, id: &str) -> String {
    format!("result:1:{}:{id}:{}", id.len(), caller.id())
}

pub(super) async fn write(
    store: &dyn Store,
    caller: &Caller,
    id: &str,
    document: &Document,
    scrubber: Scrubber,
    lifetime: Duration,
) -> Result<(), StoreError> {
    let record = document.look(scrubber, |root| {
        encode(&Record {
            shape: document.definition.shape.clone(),
            shown: document.shown,
            subject: document.subject.clone(),
            lacks_members: document.lacks_members || document.definition.shape.summary.is_some(),
            data: root.open(),
        })
    });
    let record = record.ok_or_else(|| StoreError("the result cannot be read".to_owned()))??;
    let key = index_key(caller);
    let plan = || async {
        let [stored] = store.snapshot([&key]).await?;
        let mut index: Index = stored.decode().ok().flatten().unwrap_or_default();
        index.retain(|(kept, _)| kept != id);
        index.push((id.to_owned(), record.len()));
        let mut change = Change::default().write(&record_key(caller, id), record.clone(), lifetime);
        for (old, _) in index.drain(..surplus(index.iter().map(|(_, size)| *size))) {
            change = change.remove(&record_key(caller, &old));
        }
        Ok((change.replace(&stored, encode(&index)?, LONG_LIFETIME), ()))
    };
    store.update(plan).await
}

fn source_key(caller: &Caller, id: &str) -> String {
    format!("source:{}", record_key(caller, id))
}

pub(super) async fn write_source(
    store: &dyn Store,
    caller: &Caller,
    id: &str,
    source: &Source,
) -> Result<(), StoreError> {
    let change = Change::default().write(&source_key(caller, id), encode(source)?, LIFETIME);
    store.commit(change).await.map(drop)
}

pub(super) async fn read_source(store: &dyn Store, caller: &Caller, id: &str) -> Option<Source> {
    serde_json::from_slice(&store.get(&source_key(caller, id)).await.ok()??).ok()
}

pub(super) async fn read(
    store: &dyn Store,
    caller: &Caller,
    id: &str,
) -> Result<Option<Document>, StoreError> {
    let bytes = store.get(&record_key(caller, id)).await?;
    let record = bytes.and_then(|it| serde_json::from_slice::<Record<Box<RawValue>>>(&it).ok());
    Ok(record.map(
        |Record {
             shape,
             shown,
             data,
             subject,
             lacks_members,
         }| Document {
            text: String::from(Box::<str>::from(data)).into(),
            syntax: Syntax::Json,
            stage: Stage::Final,
            definition: Arc::new(Definition {
                shape,
                ..Definition::default()
            }),
            shown,
            subject,
            lacks_members,
        },
    ))
}
