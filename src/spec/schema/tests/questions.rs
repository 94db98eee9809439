use serde_json::json;

use super::read;
use crate::spec::schema::{self, Kind, Lookup, Secrets, UnixTimes};
use crate::testing::{validator, yaml};

fn path(dotted: &str) -> Vec<String> {
    dotted.split('.').map(str::to_owned).collect()
}

#[test]
fn only_a_plain_object_is_flat() {
    let shared = "A: {properties: {id: {readOnly: true}, a: {}}, required: [id, a]}";
    for (body, expected) in [
        (
            "allOf: [$ref: '#/A', {properties: {b: {}}, required: [c]}]",
            Some("a! b c!"),
        ),
        ("{$ref: '#/A', nullable: true}", Some("a!")),
        (
            "{properties: {a: {}, b: {}}, oneOf: [required: [a], required: [b]]}",
            Some("a b"),
        ),
        (
            "{properties: {a: {}}, additionalProperties: true}",
            Some("a"),
        ),
        ("{type: object, additionalProperties: false}", Some("")),
        (
            "{properties: {a: {}}, oneOf: [properties: {b: {}}, properties: {c: {}}]}",
            None,
        ),
        (
            "{properties: {a: {}}, additionalProperties: {type: string}}",
            None,
        ),
        ("type: object", None),
        ("items: {$ref: '#/A'}", None),
    ] {
        let (schema, schemas) = read(body, shared);
        let names = schema::object(&schema, &schemas).map(|object| {
            let spell =
                |(name, p): (String, schema::Property)| name + if p.required { "!" } else { "" };
            object.into_iter().map(spell).collect::<Vec<_>>().join(" ")
        });
        assert_eq!(names.as_deref(), expected, "{body}");
    }
}

#[test]
fn files_become_binary_input() {
    for (field, mark) in [
        ("{type: string, format: binary}", Some("/x-binary")),
        ("{contentMediaType: image/png}", Some("/x-binary")),
        (
            "anyOf: [{type: string, format: binary}, {type: 'null'}]",
            Some("/x-binary"),
        ),
        ("items: {type: file}", Some("/items/x-binary")),
        (
            "{contentMediaType: image/png, contentEncoding: base64}",
            None,
        ),
        ("{type: string, format: byte}", None),
    ] {
        let (schema, schemas) = read(field, "{}");
        let input = schema::binary(&schema, &schemas);
        assert_eq!(input.is_some(), mark.is_some(), "{field}");
        assert!(
            input
                .zip(mark)
                .is_none_or(|(input, mark)| input.pointer(mark).is_some())
        );
    }
}

#[test]
fn requests_share_only_what_they_need() {
    let shared = "
        A: {description: Prose, properties: {b: {$ref: '#/B'}, c: {$ref: '#/C', readOnly: true}}}
        B: {type: string, writeOnly: true, default: x}
        C: {type: string}";
    let (schema, schemas) = read("$ref: '#/A'", shared);
    let expected = "{A: {type: object, properties: {b: {$ref: '#/$defs/B'}, c: {}}}, \
        B: {type: string}}";
    assert_eq!(json!(schema::shared([&schema], &schemas)), yaml(expected));
}

#[test]
fn narrowing_adds_to_the_spec() {
    let (schema, schemas) = read("properties: {name: {type: string, minLength: 2}}", "{}");
    let narrow =
        |text: &str| schema::narrow(&schema, &yaml(&format!("properties: {text}")), &schemas);
    let validator = validator(&narrow("{name: {maxLength: 3}}").unwrap(), &schemas);
    assert_eq!(
        ["a", "abc", "abcd"].map(|name| validator.is_valid(&json!({"name": name}))),
        [false, true, false]
    );
    for (narrowing, fault) in [
        ("{name: {maxLenght: 3}}", "did you mean `maxLength`"),
        ("{name: {maxLength: many}}", "must be a whole number"),
        ("{name: {maximum: 3}}", "does not suit"),
        ("{name: {enum: [1]}}", "does not suit"),
        ("{name: {pattern: '('}}", "must be a regular expression"),
        ("{nmae: {}}", "did you mean `name`"),
    ] {
        let error = narrow(narrowing).unwrap_err();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn fields_are_found_through_arrays_and_unions() {
    let shared = "
        Order:
          properties:
            tags: {items: {type: string}}
            owner: {oneOf: [type: string, properties: {age: {type: integer}}]}
            extra: {type: object}
            totals: {additionalProperties: {type: number}}
            parent: {$ref: '#/Order'}";
    let (schema, schemas) = read("items: {$ref: '#/Order'}", shared);
    let look_up = |dotted| schema::field(&schema, &path(dotted), &schemas);
    for (dotted, expected) in [
        ("tags", (Kind::String, true)),
        ("owner", (Kind::Any, false)),
        ("parent.owner.age", (Kind::Integer, false)),
        ("totals.eur", (Kind::Number, false)),
    ] {
        assert!(
            matches!(look_up(dotted), Lookup::Found(f) if (f.kind, f.list) == expected),
            "{dotted}"
        );
    }
    assert_eq!(look_up("extra.any.thing"), Lookup::Unknown);
    assert_eq!(
        look_up("owner.aeg"),
        Lookup::Missing {
            depth: 1,
            known: path("age")
        }
    );
    assert_eq!(
        look_up("tags.name"),
        Lookup::Missing {
            depth: 1,
            known: vec![]
        }
    );
    assert!(schema::has_field_anywhere(&schema, &path("age"), &schemas));
    assert!(!schema::has_field_anywhere(
        &schema,
        &path("owner.name"),
        &schemas
    ));
}

#[test]
fn secrets_are_found_on_every_route() {
    let shared = "
        Team:
          properties:
            lead: {$ref: '#/User'}
            users: {items: {$ref: '#/User'}}
            parent: {$ref: '#/Team'}
        User: {properties: {pin: {$ref: '#/Secret'}, name: {}}}
        Secret: {format: password}";
    for (reply, expected) in [
        ("$ref: '#/Team'", vec!["lead.pin", "users.pin"]),
        ("allOf: [$ref: '#/User', $ref: '#/Team']", vec!["pin"]),
        ("additionalProperties: {$ref: '#/User'}", vec!["pin"]),
        (
            "properties: {codes: {items: {writeOnly: true}}}",
            vec!["codes"],
        ),
        ("properties: {name: {}}", vec![]),
    ] {
        let (schema, schemas) = read(reply, shared);
        let expected: Vec<_> = expected.into_iter().map(path).collect();
        assert_eq!(
            Secrets::new(&schemas).paths(&schema).paths,
            expected,
            "{reply}"
        );
    }
}

#[test]
fn the_secrets_of_many_linked_schemas_are_listed_once() {
    let linked = |number: usize| {
        let next = (number + 1) % 100;
        format!(
            "S{number}: {{properties: {{a: {{$ref: '#/S{next}'}}, pin{number}: {{writeOnly: true}}}}}}\n"
        )
    };
    let (schema, schemas) = read("$ref: '#/S0'", &String::from_iter((0..100).map(linked)));
    let secrets = Secrets::new(&schemas);
    let own = secrets.paths(&schema);
    assert_eq!((own.paths, own.is_complete), (vec![path("pin0")], false));
    assert_eq!(secrets.all_paths().len(), 100);
}

#[test]
fn unix_times_are_found_near_the_root() {
    let shared = "A: {properties: {at: {format: unix-time}, a: {$ref: '#/A'}, \
        id: {anyOf: [type: string, $ref: '#/A']}}}";
    let (schema, schemas) = read("items: {$ref: '#/A'}", shared);
    let times = UnixTimes::new(&schemas).paths(&schema);
    let paths: Vec<_> = times.into_iter().map(|time| time.path.join(".")).collect();
    assert_eq!(paths, ["at", "a.at", "a.a.at"]);
}
