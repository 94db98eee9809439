//! The parts of a plan that a server carries as JSON and parses on demand.

use rayon::prelude::*;
use serde::Serialize;

use super::TOOLS_CRATE;
use crate::plan::Plan;

pub(super) const SERVICE: &str = "data/service.json";
pub(super) const DEFINITIONS: &str = "data/definitions.jsonl";
pub(super) const SCHEMAS: &str = "data/schemas.jsonl";
pub(super) const SEARCH: &str = "data/search.jsonl";
pub(super) const PATHS: &str = "data/paths.txt";

/// The texts of the runtime's `Api`, under the same names.
pub(super) struct Data {
    pub service: String,
    pub definitions: String,
    pub schemas: String,
    pub search: String,
    pub paths: String,
}

impl Data {
    pub(super) fn into_files(self) -> [(String, String); 5] {
        let files = [
            (SERVICE, self.service),
            (DEFINITIONS, self.definitions),
            (SCHEMAS, self.schemas),
            (SEARCH, self.search),
            (PATHS, self.paths),
        ];
        files.map(|(path, text)| (format!("{TOOLS_CRATE}/{path}"), text))
    }
}

pub(super) fn data(plan: &Plan) -> Data {
    let definitions = plan.tools.par_iter();
    let schemas = plan.schemas.par_iter();
    let paths = plan
        .paths
        .iter()
        .filter(|path| !path.contains(['\n', '\r']));
    Data {
        service: format!("{:#}\n", serde_json::json!(plan.service)),
        definitions: definitions
            .map(|tool| named_line(&tool.name, &tool.definition))
            .collect(),
        schemas: schemas
            .map(|(name, schema)| named_line(name, schema))
            .collect(),
        search: (plan.tools.par_iter())
            .map(|tool| named_line(&tool.name, &tool.search))
            .collect(),
        paths: paths.flat_map(|path| [path, "\n"]).collect(),
    }
}

fn named_line(name: &str, value: &impl Serialize) -> String {
    // Only a map whose keys are not text could fail, and the contract has none.
    serde_json::to_string(&(name, value)).unwrap_or_default() + "\n"
}
