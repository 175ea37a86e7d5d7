//! The `agentbean-scripted-model` program.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_agentbean-scripted-model");

#[test]
fn it_prints_its_address_and_serves_until_its_input_closes() {
    let mut model =
        Command::new(PROGRAM).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(model.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let printed: Value = serde_json::from_str(&line).unwrap();
    let port = printed["url"].as_str().unwrap().strip_prefix("http://127.0.0.1:").unwrap();
    TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();

    drop(model.stdin.take());
    assert!(model.wait().unwrap().success());
}

#[test]
fn a_rig_that_cannot_be_prepared_names_the_fix_and_writes_nothing() {
    let home = tempfile::tempdir().unwrap();
    let output = Command::new(PROGRAM)
        .args(["--agents", "claude,codebuddy,gemini", "--home"])
        .arg(home.path())
        .env_remove("AGENTBEAN_TEST_TOOLS")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("under scripts/isolated"));
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
}
