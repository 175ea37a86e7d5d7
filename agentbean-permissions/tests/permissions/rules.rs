//! An embedder's own rules, and which folders can be projects.

use agentbean_permissions::*;

use crate::rig::*;

#[test]
fn added_names_are_protected_like_the_built_in_ones() {
    let files =
        ["a/DB.Dump", "docs/Pay/x", "a/docs/pay/x", "e\u{301}te\u{301}", "top", "a/top", ".env"];
    let globs = ["*.dump", "docs/pay/", "ÉTÉ", "/top"];
    let rules = globs.into_iter().try_fold(Rules::default(), Rules::protect_name).unwrap();
    let rig = Rig::with_rules(&files.map(|name| (name, "x")), |_| rules);

    let readable: Vec<_> =
        files.into_iter().filter(|name| rig.read(name) != Err("file.protected")).collect();
    assert_eq!(readable, ["a/docs/pay/x", "a/top"]);
    assert_eq!(rig.grep(find("x")), ["a/docs/pay/x:1:x", "a/top:1:x"]);
    assert_eq!(rig.tree("docs"), [""; 0]);
    assert_eq!(coded(rig.engine.request(ASKER, file("docs/pay/x"), "why")), Err("file.protected"));
    assert!(matches!(Rules::default().protect_name("["), Err(SetupError::InvalidGlob { .. })));
}

#[test]
fn an_added_content_check_applies_to_reads_and_searches() {
    let rules =
        Rules::default().screen_content(|_, text| text.contains("DRAFT").then_some("a draft"));
    let rig = Rig::with_rules(&[("a", "x\nDRAFT"), ("b", "x")], |_| rules);
    assert_eq!(rig.read("a"), Err("file.screened"));
    assert_eq!(rig.grep(find("x")), ["b:1:x"]);
}

#[test]
fn a_location_is_protected_before_it_exists_with_its_companions() {
    let rig = Rig::with_rules(&[], |root| {
        Rules::default()
            .protect_location(root.join("data/app.state"))
            .protect_location(root.join("gone/../home/"))
            .protect_location(root.join("../elsewhere"))
    });
    for name in ["data/app.state", "data/app.state-wal", "data/APP.state-shm", "home/a/b"] {
        rig.write(name, "x");
        assert_eq!(rig.read(name), Err("file.protected"), "{name}");
    }
    rig.write("data/app.rs", "x");
    rig.write("data/home", "x");
    assert_eq!(rig.tree(""), ["data", "data/app.rs", "data/home"]);
}

#[cfg(unix)]
#[test]
fn a_location_is_protected_through_links() {
    let rig = Rig::with_rules(&[], |root| {
        let outside = |name| root.with_file_name(name);
        std::os::unix::fs::symlink("proj", outside("alias")).unwrap();
        std::os::unix::fs::symlink("alias/later/state", outside("dangling")).unwrap();
        Rules::default()
            .protect_location(outside("alias/home"))
            .protect_location(outside("dangling"))
    });
    for name in ["home/a", "later/state", "later/state-wal"] {
        rig.write(name, "x");
        assert_eq!(rig.read(name), Err("file.protected"), "{name}");
    }
}

#[test]
fn a_protected_folder_cannot_be_a_project() {
    let outside = tempfile::tempdir().unwrap();
    let open = |name: &str| {
        std::fs::create_dir_all(outside.path().join(name)).unwrap();
        let rules = Rules::default().protect_location(outside.path().join("state"));
        Project::open(outside.path().join(name), rules)
    };
    for name in [".ssh", "a/.git", "a/.git/refs", ".AWS/sso", ".config/gh", "state", "state/inner"]
    {
        assert!(matches!(open(name), Err(SetupError::ProtectedFolder { .. })), "{name}");
    }
    for name in ["", "target/a", "node_modules/a", "build", "state-x"] {
        assert!(open(name).is_ok(), "{name}");
    }
    write(&outside.path().join("file"), "");
    for name in ["missing", "file"] {
        let opened = Project::open(outside.path().join(name), Rules::default());
        assert!(matches!(opened, Err(SetupError::Open { .. })), "{name}");
    }
}

#[test]
fn sharing_a_tool_s_folder_does_not_unprotect_its_secrets() {
    let rig = Rig::new(&[(".docker/config.json", "{}"), (".docker/notes", "")]);
    let engine = open(&rig.root.join(".docker"), Rules::default());
    assert_eq!(
        coded(engine.run(TRUSTED, ReadFile::new(path("config.json")))),
        Err("file.protected")
    );
    assert!(engine.run(TRUSTED, ReadFile::new(path("notes"))).is_ok());
}

#[test]
fn data_under_a_secrets_folder_is_protected_whichever_folder_is_shared() {
    let names = ["db.yaml", "eu/db.yaml", "eu/main.rs", "eu/Dockerfile", "package.json"];
    let rig = Rig::new(&[]);
    names.iter().for_each(|name| rig.write(&format!("Secrets/prod/{name}"), "x"));
    for (shared, rest) in [("", "Secrets/prod/"), ("Secrets", "prod/"), ("Secrets/prod", "")] {
        let engine = open(&rig.root.join(shared), Rules::default());
        let read = |name| coded(engine.run(TRUSTED, ReadFile::new(path(&format!("{rest}{name}")))));
        let protected = Some("file.protected");
        assert_eq!(names.map(|name| read(name).err()), [protected, protected, None, None, None]);
        assert_eq!(engine.run(TRUSTED, find("x")).unwrap().matches.len(), 3);
    }
}
