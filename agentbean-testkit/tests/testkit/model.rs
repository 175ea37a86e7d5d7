//! What each marker makes the scripted model do.

use agentbean_testkit::model::{self, Marker, ModelServer};
use reqwest::{Client, Response};
use serde_json::{Value, json};

fn client() -> Client {
    Client::builder().no_proxy().build().unwrap()
}

pub async fn post(model: &ModelServer, path: &str, body: &Value) -> Response {
    client().post(format!("{}{path}", model.url())).json(body).send().await.unwrap()
}

pub async fn get(model: &ModelServer, path: &str) -> Value {
    client().get(format!("{}{path}", model.url())).send().await.unwrap().json().await.unwrap()
}

/// Sends `texts` as the user's and the model's turns in alternation, offering only a shell.
async fn converse(model: &ModelServer, texts: &[&str], stream: bool) -> Response {
    let messages: Vec<_> = (texts.iter().zip(["user", "assistant"].iter().cycle()))
        .map(|(text, role)| json!({ "role": role, "content": text }))
        .collect();
    let tools = json!([{ "name": "Bash", "input_schema": { "properties": { "command": {} } } }]);
    post(model, "/v1/messages", &json!({ "messages": messages, "tools": tools, "stream": stream }))
        .await
}

async fn reply(texts: &[&str]) -> Value {
    let model = ModelServer::start().await.unwrap();
    converse(&model, texts, false).await.json::<Value>().await.unwrap()["content"].take()
}

async fn says(texts: &[&str]) -> Value {
    reply(texts).await[0]["text"].take()
}

#[test]
fn markers_read_back_as_they_were_written() {
    for marker in [
        Marker::say("a {b}"),
        Marker::write("my notes.txt", "tea with milk"),
        Marker::run("echo ${HOME} > a"),
        Marker::call("read", json!({ "path": "a b" })),
        Marker::hold(),
        Marker::recall("pelican"),
        Marker::fail(400),
    ] {
        assert_eq!(Marker::last_in(&format!("before {marker} after")), Some(marker));
    }
    for text in ["hold}}", "{{hold", "{{say}}", "{{write a}}", "{{fail 200}}", "{{name}}"] {
        assert_eq!(Marker::last_in(text), None, "{text}");
    }
}

#[tokio::test]
async fn the_last_marker_of_the_newest_prompt_decides() {
    assert_eq!(says(&["> {{fail 400}}\n{{say yes}} {{unknown}}"]).await, "yes");
    assert_eq!(says(&["{{say old}}", "old", "no marker"]).await, model::GREETING);
}

#[tokio::test]
async fn a_request_for_a_title_obeys_no_marker() {
    let model = ModelServer::start().await.unwrap();
    let body = json!({ "messages": [{ "role": "user", "content": "Name this: {{fail 400}}" }] });
    assert!(
        post(&model, "/v1/messages", &body).await.text().await.unwrap().contains(model::GREETING)
    );
}

#[tokio::test]
async fn only_offered_tools_are_called() {
    assert_eq!(reply(&["{{run ls -l}}"]).await[1]["input"], json!({ "command": "ls -l" }));
    assert_eq!(says(&["{{write a with b}}"]).await, model::NO_TOOL);
}

#[tokio::test]
async fn an_mcp_tool_is_searched_for_then_called_and_its_result_is_repeated() {
    let model = ModelServer::start().await.unwrap();
    let mut messages = vec![json!({ "role": "user", "content": r#"{{call read {"path":"a"} }}"# })];
    for (offered, said, input) in [
        ("ToolSearch", model::SEARCHING, json!({ "query": "read" })),
        ("mcp__files__read", model::CALLING, json!({ "path": "a" })),
        ("mcp__files__read", "It returned: text", Value::Null),
    ] {
        let body = json!({ "messages": messages, "tools": [{ "name": offered }] });
        let reply: Value = post(&model, "/v1/messages", &body).await.json().await.unwrap();
        assert_eq!(reply["content"][0]["text"], said);
        assert_eq!(reply["content"][1]["input"], input);
        messages.push(json!({ "role": "assistant", "content": reply["content"] }));
        let result = json!([{ "type": "tool_result", "content": "text" }]);
        messages.push(json!({ "role": "user", "content": result }));
    }
}

#[tokio::test]
async fn recall_counts_only_earlier_exchanges() {
    let question = "pelican {{recall pelican}}";
    assert_eq!(says(&["{{say pelican}}", "pelican", question]).await, model::RECALL_SAID);
    assert_eq!(says(&["pelican", "Hello", question]).await, model::RECALL_HEARD);
    assert_eq!(says(&[question]).await, model::RECALL_UNKNOWN);
    let twice = ["{{recall pelican}}", model::RECALL_UNKNOWN, question];
    assert_eq!(says(&twice).await, model::RECALL_UNKNOWN);
}

#[tokio::test]
async fn a_failure_has_the_status_asked_for_and_is_recorded() {
    let model = ModelServer::start().await.unwrap();
    assert_eq!(converse(&model, &["{{fail 429}}"], true).await.status(), 429);
    assert_eq!(model.requests()[0].prompt(), Some("{{fail 429}}"));
    let turns = json!([{ "role": "user", "text": "{{fail 429}}" }]);
    assert_eq!(get(&model, "/control/requests").await[0]["turns"], turns);
}

#[tokio::test]
async fn a_held_reply_streams_its_start_and_finishes_when_released() {
    let model = ModelServer::start().await.unwrap();
    assert_eq!(model.release(), 0, "and this must not release the later reply");
    let mut response = converse(&model, &["{{hold}}"], true).await;
    let mut start = String::new();
    while !start.contains("it. ") {
        start += str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
    }
    assert_eq!(get(&model, "/control/held").await, 1);
    assert_eq!(post(&model, "/control/release", &json!({})).await.text().await.unwrap(), "1");

    let rest = response.text().await.unwrap();
    assert!(!start.contains("finished.") && rest.contains("finished."), "{start}{rest}");
    assert_eq!(model.held(), 0);
}

#[tokio::test]
async fn a_hold_ends_when_the_client_hangs_up() {
    let model = ModelServer::start().await.unwrap();
    let response = converse(&model, &["{{hold}}"], true).await;
    assert_eq!(model.held(), 1);
    drop(response);
    tokio::time::timeout(std::time::Duration::from_secs(30), model.until_none_held())
        .await
        .unwrap();
}
