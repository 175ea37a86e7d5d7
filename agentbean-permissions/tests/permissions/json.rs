//! The JSON forms.

use std::time::SystemTime;

use agentbean_permissions::*;
use serde_json::{from_value, json, to_string, to_value};

use crate::rig::*;

#[test]
fn levels_and_grants_come_back_as_they_went() {
    assert_eq!(to_value(Level::AskBeforeRead).unwrap(), "ask_before_read");
    assert_eq!(to_value(Scope::Project).unwrap(), json!({"kind": "project"}));
    let grant = Grant::new(GrantId(u128::MAX), directory("src"), Term::Once, SystemTime::now());
    let value = to_value(&grant).unwrap();
    assert_eq!((&value["id"], &value["oneUse"]), (&json!("f".repeat(32)), &json!(true)));
    assert_eq!(value["scope"], json!({"kind": "directory", "path": "src"}));
    assert_eq!(from_value::<Grant>(value).unwrap(), grant);
}

#[test]
fn a_path_is_validated_on_its_way_in() {
    assert!(from_value::<Scope>(json!({"kind": "file", "path": "../a"})).is_err());
}

#[test]
fn answers_are_camel_case() {
    let rig = Rig::new(&[("f", "x\n")]);
    assert_eq!(
        to_value(rig.read_pages(ReadFile::new(path("f")))).unwrap(),
        json!([{"path": "f", "text": "x\n", "startLine": 1, "endLine": 1, "totalLines": 1, "nextCursor": null}])
    );
    assert_eq!(
        to_value(rig.list_pages(ListFiles::new(path("")))).unwrap(),
        json!([{"entries": [{"path": "f", "kind": "file", "size": 2}], "nextCursor": null}])
    );
}

#[test]
fn lists_stay_within_their_bound_as_json() {
    let rig = Rig::new(&[]);
    for n in 0..600 {
        rig.write(&format!("folder {n}/file"), format!("x{}", "\u{1}\"\\".repeat(n % 40)));
    }
    let listings = rig.list_pages(ListFiles { recursive: true, ..ListFiles::new(path("")) });
    let searches = rig.search_pages(find("x"));
    assert!(listings.len() > 1 && searches.len() > 1);
    let entries = listings.iter().map(|page| to_string(&page.entries));
    for json in entries.chain(searches.iter().map(|page| to_string(&page.matches))) {
        assert!(json.unwrap().len() <= DEFAULT_ANSWER_BYTES + 1);
    }
}
