use super::*;
use crate::spec::normalise;
use crate::{annotations, curate, plan};

#[test]
fn a_manifest_of_format_1_opens_whole() {
    let old = Manifest::from_text(include_str!("format_1.json")).unwrap();
    let api = normalise::from_text(include_str!("../../plan/tests/desk.yaml")).unwrap();
    let annotations = annotations::parse("test", include_str!("format_1.mcp.yaml")).unwrap();
    let plan = plan::plan(&api, Some(&annotations), &plan::Options::default()).unwrap();
    let new = Manifest::new(&api, &plan);
    assert_eq!(Changes::between(Some(&old), &new).findings, []);
    assert_eq!(
        Manifest::from_text(&new.to_text()).unwrap().tools,
        new.tools
    );
}

#[test]
fn a_manifest_of_format_2_gives_no_finding_on_what_it_lacks() {
    let header = "{name: X-Mode, in: header, schema: {type: string, default: a}}";
    let api = normalise::from_text(&SHELF.replace("{name: at, in: query}", header)).unwrap();
    let new = Manifest::new(
        &api,
        &plan::plan(&api, None, &plan::Options::default()).unwrap(),
    );
    let mut old =
        Manifest::from_text(&new.to_text().replace("\"format\": 3", "\"format\": 2")).unwrap();
    let mut tools = old.tools.values_mut();
    assert!(tools.any(|it| it.settings.remove("default_headers").is_some()));
    assert_eq!(Changes::between(Some(&old), &new).findings, []);
}

const SHELF: &str = "
openapi: 3.1.0
info: {title: Shelf, version: '1'}
paths:
  /files/{path}:
    parameters: [{name: path, in: path, required: true, schema: {type: string}}]
    get: {operationId: listFiles, parameters: [{name: at, in: query}]}
    put:
      operationId: putFile
      requestBody:
        content:
          application/json: {schema: {properties: {size: {type: string}}}}
          text/plain: {}
";

#[test]
fn each_rule_shows_in_the_report_and_in_inspect() {
    let api = normalise::from_text(SHELF).unwrap();
    let planned = |annotations: &str| {
        let annotations = annotations::parse("test", annotations).unwrap();
        plan::plan(&api, Some(&annotations), &plan::Options::default()).unwrap()
    };
    let old = planned("version: 1");
    for (id, rule) in [
        ("listFiles", "failure: {path: code, unless: 0}"),
        ("listFiles", "failure: none"),
        ("listFiles", "omit: links"),
        ("listFiles", "max_bytes: 5000"),
        ("listFiles", "paging: {by: page, argument: at}"),
        ("listFiles", "params: {path: {segments: true}}"),
        ("putFile", "merges: true"),
        ("putFile", "media_type: text/plain"),
        ("putFile", "batch: true"),
        ("putFile", "idempotency: {header: Key}"),
        (
            "putFile",
            "params: {size: {replace_schema: {type: integer}}}",
        ),
    ] {
        let new = planned(&format!("tools: {{{id}: {{{rule}}}}}"));
        let [before, after] = [&old, &new].map(|plan| Manifest::new(&api, plan));
        assert_eq!(Changes::between(Some(&before), &after).changed, 1, "{rule}");
        assert_ne!(curate::detail(&old, id), curate::detail(&new, id), "{rule}");
    }
}

fn manifest_of(spec: &str, annotations: &str) -> Manifest {
    let api = normalise::from_text(spec).unwrap();
    let annotations = annotations::parse("test", annotations).unwrap();
    let plan = plan::plan(&api, Some(&annotations), &plan::Options::default()).unwrap();
    Manifest::from_text(&Manifest::new(&api, &plan).to_text()).unwrap()
}

fn findings(old: &Manifest, new: &Manifest) -> Vec<Finding> {
    let findings = Changes::between(Some(old), new).findings.into_iter();
    findings.map(|(_, finding)| finding).collect()
}

#[test]
fn another_default_of_a_header_is_reported() {
    let [old, new] = ["a/b", "a/c"].map(|default| {
        let header = format!("name: Accept, in: header, schema: {{default: {default}}}");
        manifest_of(&SHELF.replace("name: at, in: query", &header), "version: 1")
    });
    let found = findings(&old, &new);
    assert_eq!(found[0].text, "changed its `default_headers`");
}

#[test]
fn only_the_argument_that_was_restricted_can_widen() {
    let rules = "tools: {putFile: {params: {body_path: {schema: {maxLength: 5}}}}}";
    let spec = SHELF.replace("size", "path");
    let old = manifest_of(&spec.replace("string}}]", "string, maxLength: 9}}]"), rules);
    let effects = |new| Vec::from_iter(findings(&old, &new).iter().map(|it| it.effect));
    assert_eq!(effects(manifest_of(&spec, rules)), [Effect::Neutral; 2]);
    assert!(effects(manifest_of(&spec, "version: 1")).contains(&Effect::Widens));
}

#[test]
fn why_an_operation_is_left_out_is_read_from_either_format() {
    let text = r#"{"format": 1, "left_out": {"a": "listed in `deny`", "b": "not listed in `allow`",
        "c": "deprecated", "d": "it has no path"}}"#;
    let old = Manifest::from_text(text).unwrap();
    let deliberate = old.left_out.values().map(SkipReason::is_deliberate);
    assert_eq!(Vec::from_iter(deliberate), [true, true, false, false]);
    assert_eq!(Manifest::from_text(&old.to_text()).unwrap(), old);
}
