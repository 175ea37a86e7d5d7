//! Each wire format carries the same decisions.

use agentbean_testkit::model::{DONE, Dialect, ModelServer, REFUSED, Turn, WRITING};
use serde_json::{Value, json};

use crate::model::{get, post};

const DIALECTS: [Dialect; 4] =
    [Dialect::Anthropic, Dialect::ChatCompletions, Dialect::Gemini, Dialect::Responses];

/// Sends `prompt`, then the result of a tool call if `failed` is given.
async fn send(
    model: &ModelServer,
    dialect: Dialect,
    stream: bool,
    prompt: &str,
    failed: Option<bool>,
) -> String {
    let schema = json!({ "properties": { "file_path": {}, "content": {} } });
    let user = json!({ "role": "user", "content": prompt });
    let output = if failed == Some(true) { "Rejected by the user" } else { "Wrote /tmp/error.txt" };
    let (path, key, tool, user, result) = match dialect {
        Dialect::Anthropic => (
            "/v1/messages?beta=true",
            "messages",
            json!({ "name": "Write", "input_schema": schema }),
            user,
            json!({ "role": "user", "content": [
                { "type": "tool_result", "content": output, "is_error": failed },
                { "type": "text", "text": "<system-reminder>{{hold}}</system-reminder>" },
            ] }),
        ),
        Dialect::ChatCompletions => (
            "/v1/chat/completions",
            "messages",
            json!({ "function": { "name": "Write", "parameters": schema } }),
            user,
            json!({ "role": "tool", "content": output }),
        ),
        Dialect::Responses => (
            "/v1/responses",
            "input",
            json!({ "name": "Write", "parameters": schema }),
            user,
            json!({ "type": "function_call_output", "output": output }),
        ),
        _ => {
            let field = if failed == Some(true) { "error" } else { "output" };
            (
                if stream {
                    "/v1beta/models/any:streamGenerateContent?alt=sse"
                } else {
                    "/v1beta/models/any:generateContent"
                },
                "contents",
                json!({ "functionDeclarations": [{ "name": "Write", "parametersJsonSchema": schema }] }),
                json!({ "role": "user", "parts": [{ "text": prompt }] }),
                json!({ "role": "user", "parts": [{ "functionResponse": { "response": { field: output } } }] }),
            )
        }
    };
    let conversation = if failed.is_some() { json!([user, result]) } else { json!([user]) };
    let body = json!({ key: conversation, "tools": [tool], "stream": stream });
    post(model, path, &body).await.error_for_status().unwrap().text().await.unwrap()
}

/// What stands at `pointer` in each event, or in the one object of a reply that is not streamed.
fn all(reply: &str, pointer: &str) -> Vec<Value> {
    reply
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line.trim_start_matches("data: ")).ok())
        .filter_map(|event| event.pointer(pointer).cloned())
        .filter(|found| found != "")
        .collect()
}

#[tokio::test]
async fn text_is_streamed_word_by_word_and_then_ends() {
    let model = ModelServer::start().await.unwrap();
    for dialect in DIALECTS {
        let (text, end) = match dialect {
            Dialect::Anthropic => ("/delta/text", "message_stop"),
            Dialect::ChatCompletions => ("/choices/0/delta/content", "[DONE]"),
            Dialect::Responses => ("/delta", "response.completed"),
            _ => ("/candidates/0/content/parts/0/text", "STOP"),
        };
        let reply = send(&model, dialect, true, "{{say one\ntwo 三 four}}", None).await;
        assert_eq!(all(&reply, text), ["one\ntwo ", "三 ", "four"], "{dialect:?}");
        assert!(reply.trim_end().lines().last().unwrap().contains(end), "{reply}");

        let request = model.requests().pop().unwrap();
        assert_eq!((request.dialect, request.tools), (dialect, vec!["Write".to_owned()]));
        assert_eq!(request.turns, [Turn::User { text: "{{say one\ntwo 三 four}}".into() }]);
    }
}

#[tokio::test]
async fn a_write_calls_the_offered_tool_streamed_or_not() {
    let model = ModelServer::start().await.unwrap();
    for (dialect, stream, pointer) in [
        (Dialect::Anthropic, true, "/delta/partial_json"),
        (Dialect::Anthropic, false, "/content/1/input"),
        (Dialect::ChatCompletions, true, "/choices/0/delta/tool_calls/0/function/arguments"),
        (Dialect::ChatCompletions, false, "/choices/0/message/tool_calls/0/function/arguments"),
        (Dialect::Gemini, true, "/candidates/0/content/parts/1/functionCall/args"),
        (Dialect::Gemini, false, "/candidates/0/content/parts/1/functionCall/args"),
        (Dialect::Responses, true, "/item/arguments"),
        (Dialect::Responses, false, "/output/1/arguments"),
    ] {
        let reply =
            send(&model, dialect, stream, "{{write a b.txt with tea with milk}}", None).await;
        let input = all(&reply, pointer).pop().unwrap();
        let input =
            input.as_str().map_or(input.clone(), |text| serde_json::from_str(text).unwrap());
        assert_eq!(input, json!({ "file_path": "a b.txt", "content": "tea with milk" }), "{reply}");
        assert!(stream || reply.contains(WRITING), "{reply}");
    }
}

#[tokio::test]
async fn a_refusal_is_told_from_a_success() {
    let model = ModelServer::start().await.unwrap();
    for dialect in DIALECTS {
        for (failed, sentence) in [(false, DONE), (true, REFUSED)] {
            let reply = send(&model, dialect, false, "{{write a with b}}", Some(failed)).await;
            assert!(reply.contains(sentence), "{dialect:?}: {reply}");
        }
    }
}

#[tokio::test]
async fn models_are_listed_and_tokens_counted() {
    let model = ModelServer::start().await.unwrap();
    assert_eq!(get(&model, "/v1/models").await["data"][0]["id"], "scripted");
    for (path, field) in [
        ("/v1/messages/count_tokens", "input_tokens"),
        ("/v1beta/models/any:countTokens", "totalTokens"),
    ] {
        let count: Value = post(&model, path, &json!({})).await.json().await.unwrap();
        assert!(count[field].is_u64(), "{count}");
    }
    assert_eq!(post(&model, "/v1beta/models/any:embedContent", &json!({})).await.status(), 404);
    assert!(model.requests().is_empty());
}
