//! Security schemes and requirements.

use indexmap::IndexMap;
use openapiv3::APIKeyLocation;
use serde::Deserialize;
use serde_json::{Value, json};

use super::lenient;
use super::resolve::{Object, Resolver};
use crate::api::{SecurityKind, SecurityRequirement, SecurityScheme};
use crate::contract::Place;

pub(super) fn schemes<'a>(
    root: &Object<'a>,
    resolver: &Resolver<'a>,
) -> IndexMap<String, SecurityScheme> {
    let components = resolver.follow(root.get("components")).unwrap_or_default();
    let scheme = |value| match resolver.object(value) {
        Ok(scheme) => SecurityScheme {
            description: scheme.prose("description"),
            kind: kind(&scheme).unwrap_or_else(SecurityKind::Broken),
        },
        Err(reason) => SecurityScheme {
            description: String::new(),
            kind: SecurityKind::Broken(reason),
        },
    };
    [
        root.get("securityDefinitions"),
        components.get("securitySchemes"),
    ]
    .into_iter()
    .flat_map(|schemes| resolver.members(schemes).unwrap_or_default())
    .map(|(name, value)| (name.to_owned(), scheme(value)))
    .collect()
}

fn kind(scheme: &Object<'_>) -> Result<SecurityKind, String> {
    let lower = |key| {
        scheme
            .text(key)
            .map(|text| text.trim().to_ascii_lowercase())
    };
    let stated = lower("type").unwrap_or_default();
    let strict = match stated.as_str() {
        "mutualtls" => return Ok(SecurityKind::MutualTls),
        "basic" | "bearer" => json!({"type": "http", "scheme": stated}),
        "http" => json!({"type": "http", "scheme": scheme.get("scheme")}),
        "apikey" => json!({"type": "apiKey", "in": lower("in"), "name": scheme.text("name")}),
        "openidconnect" => json!({"type": "openIdConnect", "openIdConnectUrl": ""}),
        _ => json!({"type": stated, "flows": {}}),
    };
    Ok(
        match openapiv3::SecurityScheme::deserialize(strict).map_err(|e| e.to_string())? {
            openapiv3::SecurityScheme::APIKey { location, name, .. } => SecurityKind::ApiKey {
                place: place(&location),
                name,
            },
            openapiv3::SecurityScheme::HTTP { scheme, .. } => SecurityKind::Http { scheme },
            openapiv3::SecurityScheme::OAuth2 { .. } => SecurityKind::Oauth2 {
                token_url: token_url(scheme),
            },
            openapiv3::SecurityScheme::OpenIDConnect { .. } => SecurityKind::OpenIdConnect,
        },
    )
}

fn place(location: &APIKeyLocation) -> Place {
    match location {
        APIKeyLocation::Query => Place::Query,
        APIKeyLocation::Header => Place::Header,
        APIKeyLocation::Cookie => Place::Cookie,
    }
}

/// Without client credentials, the server can only use a refresh token.
fn token_url(scheme: &Object<'_>) -> Option<String> {
    let flows = scheme.get("flows");
    let others =
        lenient::members(flows).flat_map(|(_, flow)| [&flow["refreshUrl"], &flow["tokenUrl"]]);
    [
        &flows["clientCredentials"]["tokenUrl"],
        scheme.get("tokenUrl"),
    ]
    .into_iter()
    .chain(others)
    .filter_map(Value::as_str)
    .map(str::trim)
    .find(|url| !url.is_empty())
    .map(str::to_owned)
}

pub(super) fn requirements(security: &Value) -> Vec<SecurityRequirement> {
    let requirement = |value: &Value| match value {
        Value::String(name) => SecurityRequirement::from([(name.clone(), Vec::new())]),
        _ => lenient::members(value)
            .map(|(name, scopes)| (name.to_owned(), lenient::texts(scopes)))
            .collect(),
    };
    lenient::list(security).iter().map(requirement).collect()
}
