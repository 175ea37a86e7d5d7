//! The fault "path escape": nothing leads out of a grant, or to a protected file.

use agentbean_permissions::*;

use crate::rig::*;

fn rig() -> Rig {
    let secrets = ["../proj-x/a", "private/a", "open-x/a", "open/.env"];
    let rig = Rig::new(&secrets.map(|name| (name, "secret")));
    rig.write("open/a", "public");
    rig.grant(directory("open"), Term::Minutes(1));
    rig
}

/// How read, list and search refuse a path.
fn refusals(rig: &Rig, agent: &str, name: &str) -> [Option<Refusal>; 3] {
    let path = || ProjectPath::parse(name);
    [
        path().and_then(|path| rig.engine.run(agent, ReadFile::new(path))).err(),
        path().and_then(|path| rig.engine.run(agent, ListFiles::new(path))).err(),
        path().and_then(|path| rig.engine.run(agent, Search::new(path, "secret"))).err(),
    ]
}

fn assert_refused(rig: &Rig, name: &str, code: &str) {
    for refusal in refusals(rig, ASKER, name) {
        assert_eq!(refusal.as_ref().map(Refusal::code), Some(code), "{name}");
        assert!(!format!("{refusal:?}").contains(&*rig.outside.path().to_string_lossy()));
    }
}

#[test]
fn no_spelling_leads_out() {
    let rig = rig();
    for name in ["../proj-x/a", "nope/../../a", "open/../private/a", "/open/a"] {
        assert_refused(&rig, name, "path.invalid");
    }
    for name in ["open-x/a", "open-x", "private", "", "OPEN/a", "open\\..\\private\\a"] {
        assert_refused(&rig, name, "access.not_granted");
    }
    for name in
        ["open/..\\private\\a", "open/ENV~1", "open/NUL", "open/a::$DATA", "open/a.", "open/a "]
    {
        assert_refused(&rig, name, "path.not_found");
    }
    for name in ["open/.env", "open/.ENV", "open/.env/", "open/.env/x", "open/.env::$DATA"] {
        assert_refused(&rig, name, "file.protected");
    }
}

#[test]
fn a_refusal_does_not_tell_what_exists() {
    let names = [".env", ".ssh", ".ssh/config", "target", "target/x", "id_rsa", "a.pem", "a.pem/x"];
    let answers = |files: &[&str]| {
        let rig = Rig::new(&files.iter().map(|name| (*name, "")).collect::<Vec<_>>());
        (names.map(|name| refusals(&rig, TRUSTED, name)), refusals(&rig, ASKER, "ungranted"))
    };
    let present = [".env", ".ssh/config", "target/x", "id_rsa", "a.pem", "ungranted"];
    assert_eq!(answers(&present), answers(&[]));
}

#[cfg(unix)]
#[test]
fn no_link_is_followed() {
    let rig = rig();
    rig.link("open/out", "../../proj-x");
    rig.link("open/absolute", rig.outside.path().join("proj-x/a"));
    rig.link("open/settings", ".env");
    rig.link("open/ungranted", "../private");
    rig.link("open/inside", "a");
    rig.link("open/loop", "loop");
    for name in
        ["out", "out/a", "absolute", "settings", "ungranted", "ungranted/a", "inside", "loop"]
    {
        assert_refused(&rig, &format!("open/{name}"), "path.link");
    }
    assert_eq!(rig.tree("open"), ["open/a"]);
    assert_eq!(rig.grep(Search::new(path("open"), "secret")), [""; 0]);
}

#[test]
fn a_hard_link_is_not_read() {
    let rig = rig();
    std::fs::hard_link(rig.root.join("open/.env"), rig.root.join("open/alias")).unwrap();
    assert_eq!(rig.read("open/alias"), Err("file.hard_linked"));
}

#[cfg(unix)]
#[test]
fn a_fifo_or_a_socket_blocks_nothing() {
    let rig = rig();
    for name in ["open/pipe", "open/.gitignore", ".gitignore"] {
        rig.fifo(name);
    }
    let _socket = std::os::unix::net::UnixListener::bind(rig.root.join("open/socket")).unwrap();
    for name in ["open/pipe", "open/pipe/a", "open/socket"] {
        assert_refused(&rig, name, "path.special");
    }
    assert_eq!(rig.tree("open"), ["open/a"]);
    assert_eq!(rig.grep(find("public")), ["open/a:1:public"]);
}

#[cfg(unix)]
#[test]
fn the_project_stays_the_folder_that_was_opened() {
    let rig = rig();
    std::fs::rename(&rig.root, rig.outside.path().join("moved")).unwrap();
    std::os::unix::fs::symlink("proj-x", &rig.root).unwrap();
    assert_eq!((rig.read("a"), rig.read("open/a")), (Err("path.not_found"), Ok("public".into())));
}
