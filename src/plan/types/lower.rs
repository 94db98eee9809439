//! From one schema to its type. What passes validation must fit that type, or no hook could run.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value;

use super::{Member, Shared, Signature, Type};
use crate::plan::model::MAX_FIELD_DESCRIPTION_LEN;
use crate::plan::{FieldType, Tool, TypedField};
use crate::spec::model::Schemas;
use crate::spec::schema::{self, Kind, Types};
use crate::text;
use crate::vocabulary::schema::View;

/// Deeper values of one tool or shared type stay JSON.
const MAX_DEPTH: usize = 16;
/// So do further structs, of which schemas that extend each other can give exponentially many.
const MAX_STRUCTS: usize = 1024;

pub(super) fn signature(tool: &Tool, schemas: &Schemas) -> Signature {
    let mut lowering = Lowering::new(schemas);
    let argument = |field: &TypedField| member(field, lowering.input(&field.schema));
    let output = |kind| output(kind, &Value::Null, schemas);
    Signature {
        input: tool.input.iter().map(argument).collect(),
        output: tool.summary.as_ref().map_or(Type::Json, output),
    }
}

pub(super) fn shared(schema: &Value, schemas: &Schemas) -> Shared {
    Shared {
        kind: Lowering::new(schemas).spelled_out(schema),
        description: description(schema, schemas),
    }
}

/// The summary has settled the shape, and `schema` may say more about a text or an integer.
fn output(kind: &FieldType, schema: &Value, schemas: &Schemas) -> Type {
    let view = || View::of_elements([schema], schemas);
    match kind {
        FieldType::String => {
            let values = IndexSet::<_>::from_iter(view().all("enum").flat_map(texts));
            text_type(values)
        }
        FieldType::Integer => integer_type(&view()),
        FieldType::Number => Type::Decimal,
        FieldType::Boolean => Type::Boolean,
        FieldType::Json => Type::Json,
        FieldType::List(item) => Type::List(Box::new(output(item, schema, schemas))),
        FieldType::Object(fields) => {
            let lower =
                |field: &TypedField| member(field, output(&field.kind, &field.schema, schemas));
            Type::Struct(fields.iter().map(lower).collect())
        }
    }
}

fn member(field: &TypedField, kind: Type) -> Member {
    Member {
        name: field.name.clone(),
        kind,
        required: field.required,
        description: field.plain_description(),
    }
}

struct Lowering<'a> {
    schemas: &'a Schemas,
    /// The schemas around the present one.
    enclosing: Vec<Value>,
    structs: usize,
    /// Whether each shared schema has a type of its own. Thousands of members may refer to one.
    declared: HashMap<String, bool>,
}

impl<'a> Lowering<'a> {
    fn new(schemas: &'a Schemas) -> Self {
        Self {
            schemas,
            enclosing: Vec::new(),
            structs: 0,
            declared: HashMap::new(),
        }
    }

    fn input(&mut self, schema: &Value) -> Type {
        let kind = match shared_name(schema, self.schemas, &mut self.declared) {
            Some(name) => Type::Shared(name.to_owned()),
            None => self.spelled_out(schema),
        };
        match kind != Type::Json && Types::of(schema, self.schemas).has(Types::NULL) {
            true => Type::Nullable(Box::new(kind)),
            false => kind,
        }
    }

    fn spelled_out(&mut self, schema: &Value) -> Type {
        let view = View::of([schema], self.schemas);
        match schema::kind(schema, self.schemas) {
            Kind::String => text_type(allowed_texts(&view, self.schemas)),
            Kind::Integer => integer_type(&view),
            Kind::Number => Type::Decimal,
            Kind::Boolean => Type::Boolean,
            Kind::Array => {
                // After `prefixItems`, `items` is only about the rest.
                let items = view.first("items");
                let items = items.filter(|_| view.first("prefixItems").is_none());
                let item = self.inside(schema, |this| Some(this.input(items?)));
                Type::List(Box::new(item))
            }
            Kind::Object | Kind::Any => self.inside(schema, |this| this.structure(schema)),
        }
    }

    fn inside(&mut self, schema: &Value, lower: impl FnOnce(&mut Self) -> Option<Type>) -> Type {
        let is_spent = self.enclosing.len() >= MAX_DEPTH || self.structs >= MAX_STRUCTS;
        if is_spent || self.enclosing.contains(schema) {
            return Type::Json;
        }
        self.enclosing.push(schema.clone());
        let kind = lower(self);
        self.enclosing.pop();
        kind.unwrap_or(Type::Json)
    }

    fn structure(&mut self, schema: &Value) -> Option<Type> {
        let properties = properties(schema, self.schemas)?;
        self.structs += 1;
        let members = properties.into_iter().map(|(name, property)| Member {
            name,
            kind: self.input(&property.schema),
            required: property.required,
            description: description(&property.schema, self.schemas),
        });
        Some(Type::Struct(members.collect()))
    }
}

/// Many specs give an object its properties and no `type`. One that allows other types is a union.
fn properties(schema: &Value, schemas: &Schemas) -> Option<schema::Properties> {
    let types = Types::of(schema, schemas);
    let is_object = types == Types::ALL || types.kind() == Kind::Object;
    is_object.then(|| schema::object(schema, schemas))?
}

/// The name of the struct or enum that `schema` refers to, unless it changes that type.
fn shared_name<'a>(
    schema: &'a Value,
    schemas: &'a Schemas,
    declared: &mut HashMap<String, bool>,
) -> Option<&'a str> {
    let view = View::of([schema], schemas);
    let name = view.parts.iter().find_map(|part| schema::name(part))?;
    let target = schemas.get(name)?;
    let of_target = View::of([target], schemas);
    let shaping = |view: &View<'_>| {
        let keywords = ["properties", "required", "enum", "additionalProperties"];
        let shaping = keywords.iter().flat_map(|keyword| view.all(keyword));
        shaping.count() + view.unions().count()
    };
    let is_declared = || match schema::kind(target, schemas) {
        Kind::String => !allowed_texts(&of_target, schemas).is_empty(),
        _ => properties(target, schemas).is_some(),
    };
    (shaping(&view) == shaping(&of_target)
        && *declared.entry(name.to_owned()).or_insert_with(is_declared))
    .then_some(name)
}

fn allowed_texts<'a>(view: &View<'a>, schemas: &'a Schemas) -> IndexSet<&'a str> {
    let values = schema::allowed_values(view, schemas).into_iter().flatten();
    values.filter_map(Value::as_str).collect()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    let values = list.as_array().into_iter().flatten();
    values.filter_map(Value::as_str)
}

fn text_type(values: IndexSet<&str>) -> Type {
    match values.is_empty() {
        true => Type::String,
        false => Type::Enum(values.into_iter().map(str::to_owned).collect()),
    }
}

/// Bounds are compared as floats, since JavaScript tools round those of 64-bit integers up.
fn integer_type(view: &View<'_>) -> Type {
    let bound = |keywords: [&str; 2]| keywords.iter().find_map(|it| view.effective(it)?.as_f64());
    let is_unsigned = view.has_format(&["uint64", "fixed64"]);
    let least = bound(["minimum", "exclusiveMinimum"]).or(is_unsigned.then_some(0.0));
    let most = bound(["maximum", "exclusiveMaximum"]).or(is_unsigned.then_some(u64::MAX as f64));
    let is_at_least = |floor: f64| least.is_some_and(|least| least >= floor);
    let exceeds = |ceiling: f64| most.is_some_and(|most| most > ceiling);
    if !exceeds(i64::MAX as f64) && (least.is_none() || is_at_least(i64::MIN as f64)) {
        Type::I64
    } else if is_at_least(0.0) && !exceeds(u64::MAX as f64) {
        Type::U64
    } else {
        Type::I128
    }
}

fn description(schema: &Value, schemas: &Schemas) -> String {
    text::plain(
        schema::description(schema, schemas),
        MAX_FIELD_DESCRIPTION_LEN,
    )
}
