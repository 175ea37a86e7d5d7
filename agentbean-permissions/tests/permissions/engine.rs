//! Requests, the audit sink and the grant store.

use std::{
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use agentbean_permissions::*;

use crate::rig::*;

/// Fails what it guards while it is on.
#[derive(Clone, Default)]
struct Outage(Arc<AtomicBool>);

impl Outage {
    fn set(&self, is_on: bool) {
        self.0.store(is_on, Ordering::SeqCst);
    }

    fn check(&self) -> io::Result<()> {
        if self.0.load(Ordering::SeqCst) { Err(io::Error::other("disk full")) } else { Ok(()) }
    }
}

#[derive(Clone, Default)]
struct Store(Arc<Mutex<Saved>>, Outage);

impl Store {
    fn change<T>(&self, change: impl FnOnce(&mut Saved) -> T) -> io::Result<T> {
        self.1.check()?;
        self.0.lock().map(|mut saved| change(&mut saved)).map_err(|_| io::Error::other("poisoned"))
    }
}

impl GrantStore for Store {
    fn load(&mut self) -> io::Result<Saved> {
        self.change(|saved| saved.clone())
    }

    fn save_level(&mut self, agent: &str, level: Level) -> io::Result<()> {
        self.change(|saved| saved.levels.push((agent.into(), level)))
    }

    fn save_grant(&mut self, agent: &str, grant: &Grant) -> io::Result<()> {
        self.change(|saved| saved.grants.push((agent.into(), grant.clone())))
    }

    fn remove_grant(&mut self, id: GrantId) -> io::Result<()> {
        self.change(|saved| saved.grants.retain(|(_, grant)| grant.id != id))
    }
}

#[test]
fn a_stranger_may_neither_read_nor_ask() {
    let rig = Rig::new(&[("f", "text")]);
    assert_eq!(rig.read_as("stranger", "f"), Err("access.chat_only"));
    assert_eq!(
        coded(rig.engine.request("stranger", Scope::Project, "why")),
        Err("access.chat_only")
    );
}

#[test]
fn a_request_is_answered_once() {
    let Rig { engine, outside: _keep, .. } = Rig::new(&[]);
    let ask = |name| engine.request(ASKER, file(name), "why").unwrap();
    let (first, second) = (ask("a"), ask("b"));
    assert_eq!(ask("a"), first);
    assert_eq!(engine.requests(), [first.clone(), second.clone()]);

    assert!(matches!(engine.approve(first.id, Term::Minutes(0)), Err(AdminError::EmptyTerm)));
    let grant = engine.approve(first.id, Term::Minutes(u32::MAX)).unwrap();
    engine.deny(second.id).unwrap();
    for id in [first.id, second.id] {
        assert!(matches!(engine.approve(id, Term::Once), Err(AdminError::NoSuchRequest)));
        assert!(matches!(engine.deny(id), Err(AdminError::NoSuchRequest)));
    }
    assert_eq!((engine.grants(ASKER), engine.grants(TRUSTED)), (vec![grant], vec![]));
}

#[test]
fn requests_are_bounded() {
    let rig = Rig::new(&[]);
    let ask = |agent, n: u32, reason: &str| {
        coded(rig.engine.request(agent, file(&n.to_string()), reason)).map(drop)
    };
    assert_eq!(ask(ASKER, 0, " \n"), Err("request.invalid"));
    assert_eq!(ask(ASKER, 0, &"x".repeat(2001)), Err("request.invalid"));
    assert_eq!((0..32).try_for_each(|n| ask(ASKER, n, "why")), Ok(()));
    assert_eq!(ask(ASKER, 32, "why"), Err("request.too_many"));
    assert_eq!((ask(ASKER, 0, "why"), ask(TRUSTED, 32, "why")), (Ok(()), Ok(())));
}

#[test]
fn a_refused_read_spends_nothing() {
    let rig =
        Rig::new(&[("f", "text"), ("binary", "\0"), (".env", ""), ("key.txt", &made_up_key())]);
    rig.grant(Scope::Project, Term::Once);
    for name in ["missing", "binary", ".env", "key.txt", ""] {
        assert!(rig.read_as(ASKER, name).is_err(), "{name}");
    }
    drop(rig.engine.permit(ASKER, ReadFile::new(path("f"))).unwrap());
    assert_eq!(rig.read_as(ASKER, "f").unwrap(), "text");
    assert_eq!(rig.read_as(ASKER, "f"), Err("access.not_granted"));
}

#[test]
fn a_permit_does_not_outlive_its_grant() {
    let rig = Rig::new(&[("f", "text")]);
    let grant = rig.grant(Scope::Project, Term::Minutes(1));
    let permits = ["f", "missing"].map(|name| rig.engine.permit(ASKER, ReadFile::new(path(name))));
    rig.engine.revoke(grant.id).unwrap();
    for permit in permits {
        assert_eq!(coded(permit.unwrap().run()), Err("access.not_granted"));
    }
}

#[test]
fn a_clock_set_back_revives_no_grant() {
    let rig = Rig::new(&[("f", "text")]);
    rig.grant(Scope::Project, Term::Minutes(1));
    for seconds in [60, 0] {
        rig.clock.set(seconds);
        assert_eq!(rig.read_as(ASKER, "f"), Err("access.not_granted"));
    }
}

#[test]
fn everything_is_audited_once_in_order_and_without_content() {
    let audit = MemoryAudit::new(8);
    let rig = Rig::new(&[("f", "the text")]).map(|engine| engine.with_audit(audit.clone()));
    let engine = &rig.engine;
    engine.set_level("the oldest event", Level::ChatOnly).unwrap();
    engine.set_level(ASKER, Level::AskBeforeRead).unwrap();
    rig.read_as(ASKER, "f").unwrap_err();
    let refusal = engine.request(ASKER, file(".env"), "why").unwrap_err();
    let request = engine.request(ASKER, Scope::Project, "why").unwrap();
    let grant = engine.approve(request.id, Term::Minutes(1)).unwrap();
    engine.run(ASKER, Search::new(path("f"), "the text")).unwrap();
    rig.read_as(ASKER, "").unwrap_err();
    engine.revoke(grant.id).unwrap();

    let queried = |action, name, outcome| Activity::Queried { action, path: path(name), outcome };
    let expected = [
        Activity::LevelSet(Level::AskBeforeRead),
        queried(Action::Read, "f", Err(Refusal::NotGranted)),
        Activity::RequestRefused { scope: file(".env"), refusal },
        Activity::Requested(request.clone()),
        Activity::Approved { request, grant: grant.clone() },
        queried(Action::Search, "f", Ok(Basis::Timed(grant.id))),
        queried(Action::Read, "", Err(Refusal::NotAFile)),
        Activity::Revoked(grant),
    ];
    let at = rig.clock.now();
    assert_eq!(
        audit.events(),
        expected.map(|activity| AuditEvent { at, agent: ASKER.into(), activity })
    );
}

#[test]
fn without_the_audit_nothing_is_given_but_access_can_be_taken() {
    let outage = Outage::default();
    let sink = outage.clone();
    let rig = Rig::new(&[("f", "text")]).map(|engine| engine.with_audit(move |_| sink.check()));
    let engine = &rig.engine;
    let once = rig.grant(file("f"), Term::Once);
    let timed = rig.grant(file("g"), Term::Minutes(1));
    let request = engine.request(ASKER, Scope::Project, "why").unwrap();

    outage.set(true);
    assert_eq!(
        (rig.read("f"), rig.read_as(ASKER, "f")),
        (Err("audit.failed"), Err("audit.failed"))
    );
    assert_eq!(coded(engine.request(ASKER, file("h"), "why")), Err("audit.failed"));
    assert!(matches!(engine.approve(request.id, Term::Once), Err(AdminError::Audit(_))));
    assert!(engine.set_level(ASKER, Level::TrustedRead).is_err());
    assert!(
        engine.set_level(TRUSTED, Level::ChatOnly).is_err() && engine.revoke(timed.id).is_err()
    );

    outage.set(false);
    assert_eq!((engine.grants(ASKER), engine.requests()), (vec![once], vec![request]));
    assert_eq!(
        (engine.level(ASKER), engine.level(TRUSTED)),
        (Level::AskBeforeRead, Level::ChatOnly)
    );
    assert_eq!(rig.read_as(ASKER, "f").unwrap(), "text");
}

#[test]
fn a_restart_keeps_levels_and_only_the_live_grants() {
    let store = Store::default();
    let rig = Rig::new(&[("f", "text")]).map(|engine| engine.with_store(store.clone()).unwrap());
    rig.engine.set_level(ASKER, Level::AskBeforeRead).unwrap();
    rig.grant(file("f"), Term::Once);
    rig.grant(file("expires"), Term::Minutes(1));
    rig.engine.revoke(rig.grant(file("revoked"), Term::Once).id).unwrap();
    let kept = rig.grant(file("kept"), Term::Once);
    rig.clock.set(60);

    store.1.set(true);
    assert_eq!(rig.read_as(ASKER, "f"), Err("store.failed"));
    store.1.set(false);
    assert_eq!(rig.read_as(ASKER, "f").unwrap(), "text");

    let project = Project::open(&rig.root, Rules::default()).unwrap();
    let restarted = Engine::new(project).with_clock(rig.clock.clone()).with_store(store).unwrap();
    assert_eq!(
        (restarted.level(ASKER), restarted.grants(ASKER)),
        (Level::AskBeforeRead, vec![kept])
    );
}
