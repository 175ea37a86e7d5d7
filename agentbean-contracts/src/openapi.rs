//! The OpenAPI document, derived from the list of operations.

use schemars::{
    JsonSchema, SchemaGenerator, generate::SchemaSettings, transform::RemoveRefSiblings,
};
use serde_json::{Map, Value, json};

use crate::{Ack, CallFrame, Caller, Done, Effect, Operation, ServerFrame, for_each_operation};

/// The OpenAPI 3.1 document of the HTTP API. Its schemas include the WebSocket's frames.
pub fn openapi() -> Value {
    let mut schemas = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        // Many generators drop what stands beside a `$ref`.
        .with_transform(RemoveRefSiblings::default())
        .into_generator();
    let mut paths = Map::new();
    macro_rules! add_paths {
        ($($name:literal $caller:ident $effect:ident $input:ident => $output:ty;)+) => {
            $(paths.insert(format!("/api/v1/{}", $name), path::<crate::$input>(&mut schemas));)+
        };
    }
    for_each_operation!(add_paths);
    schemas.subschema_for::<CallFrame<Value>>();
    schemas.subschema_for::<ServerFrame<Value>>();
    json!({
        "openapi": "3.1.0",
        "info": { "title": "AgentBean", "version": env!("CARGO_PKG_VERSION") },
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {
                "person": { "type": "http", "scheme": "bearer", "description": "An API token." },
                "device": { "type": "http", "scheme": "bearer", "description": "A device's token." },
                "clientId": { "type": "apiKey", "in": "header", "name": "X-AgentBridge-Client-Id" },
                "clientSecret": { "type": "http", "scheme": "bearer", "description": "A paired client's secret." },
            },
        },
    })
}

fn path<O: Operation<Output: JsonSchema> + JsonSchema>(schemas: &mut SchemaGenerator) -> Value {
    let description = O::json_schema(schemas).remove("description");
    let content = |schema| json!({ "application/json": { "schema": schema } });
    let security = match O::CALLER {
        Caller::Anyone => json!([]),
        Caller::Paired => json!([{ "clientId": [], "clientSecret": [] }]),
        Caller::Person => json!([{ "person": [] }]),
        Caller::Device => json!([{ "device": [] }]),
        Caller::PersonOrDevice => json!([{ "person": [] }, { "device": [] }]),
    };
    let parameters = match O::EFFECT {
        Effect::Write => json!([{
            "name": "Idempotency-Key",
            "in": "header",
            "schema": { "type": "string", "maxLength": crate::limits::KEY_BYTES },
        }]),
        Effect::Read | Effect::Mint => json!([]),
    };
    json!({ "post": {
        "operationId": O::NAME,
        "description": description,
        "security": security,
        "parameters": parameters,
        "requestBody": { "required": true, "content": content(schemas.subschema_for::<O>()) },
        "responses": {
            "200": { "description": "Done.", "content": content(schemas.subschema_for::<Ack<O::Output>>()) },
            "default": { "description": "Refused or failed.", "content": content(schemas.subschema_for::<Ack<Done>>()) },
        },
    }})
}
