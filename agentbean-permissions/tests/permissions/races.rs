//! Grants and files that change while they are in use.

use std::{
    sync::{
        Arc, Barrier,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

use agentbean_permissions::*;

use crate::rig::*;

/// A project whose reads stop twice at a barrier, with the bytes in hand and not yet released.
fn rig_that_pauses(barrier: &Arc<Barrier>) -> Rig {
    let barrier = barrier.clone();
    let pause = move |_: &ProjectPath, _: &str| {
        barrier.wait();
        barrier.wait();
        None
    };
    Rig::with_rules(&[("f", "text")], |_| Rules::default().screen_content(pause))
}

#[test]
fn of_64_readers_that_hold_the_bytes_each_one_use_grant_serves_one() {
    let rig = rig_that_pauses(&Arc::new(Barrier::new(64)));
    for grants in [1, 1, 1, 5] {
        (0..grants).for_each(|_| drop(rig.grant(file("f"), Term::Once)));
        let reads: Vec<_> = thread::scope(|scope| {
            let readers = [(); 64].map(|()| scope.spawn(|| rig.read_as(ASKER, "f")));
            readers.into_iter().map(|reader| reader.join().unwrap()).collect()
        });
        assert_eq!(reads.iter().flatten().count(), grants);
        assert_eq!(
            reads.iter().filter(|read| **read == Err("access.not_granted")).count(),
            64 - grants
        );
    }
}

#[test]
fn access_that_ends_in_the_middle_of_a_query_releases_nothing() {
    let endings: [fn(&Rig, GrantId); 4] = [
        |rig, grant| rig.engine.revoke(grant).unwrap(),
        |rig, _| assert_eq!(rig.engine.revoke_all().unwrap(), 1),
        |rig, _| rig.clock.set(60),
        |rig, _| rig.engine.set_level(ASKER, Level::ChatOnly).unwrap(),
    ];
    for end in endings {
        let barrier = Arc::new(Barrier::new(3));
        let rig = rig_that_pauses(&barrier);
        let grant = rig.grant(Scope::Project, Term::Minutes(1));
        thread::scope(|scope| {
            let read = scope.spawn(|| rig.read_as(ASKER, "f").map(drop));
            let search = scope.spawn(|| coded(rig.engine.run(ASKER, find("text"))).map(drop));
            barrier.wait();
            end(&rig, grant.id);
            barrier.wait();
            for query in [read, search] {
                assert!(query.join().unwrap().unwrap_err().starts_with("access."));
            }
        });
    }
}

#[test]
fn no_answer_is_released_once_revoke_has_returned() {
    let (is_revoked, released) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    let late = Arc::new(AtomicBool::new(false));
    let shared = (is_revoked.clone(), released.clone(), late.clone());
    let rig = Rig::new(&[("f", "text")]).map(|engine| {
        engine.with_audit(move |event: AuditEvent| {
            if let Activity::Queried { outcome: Ok(_), .. } = event.activity {
                shared.1.fetch_add(1, SeqCst);
                shared.2.fetch_or(shared.0.load(SeqCst), SeqCst);
            }
            Ok(())
        })
    });
    for _ in 0..20 {
        is_revoked.store(false, SeqCst);
        released.store(0, SeqCst);
        let grant = rig.grant(file("f"), Term::Minutes(1));
        let received: usize = thread::scope(|scope| {
            let read_until_refused =
                || (0..).take_while(|_| rig.read_as(ASKER, "f").is_ok()).count();
            let readers = [(); 4].map(|()| scope.spawn(read_until_refused));
            while released.load(SeqCst) < 20 && !readers.iter().all(|it| it.is_finished()) {
                thread::yield_now();
            }
            rig.engine.revoke(grant.id).unwrap();
            is_revoked.store(true, SeqCst);
            readers.into_iter().map(|reader| reader.join().unwrap()).sum()
        });
        assert!(received >= 20 && received == released.load(SeqCst) && !late.load(SeqCst));
    }
}

/// The fault "path escape": a swap during the read.
#[cfg(unix)]
#[test]
fn swapped_links_folders_and_fifos_leak_nothing_and_block_nothing() {
    let secrets = ["private/f", "private/secret", "../proj-x/f", "../proj-x/secret", "open/.env"];
    let rig = Rig::new(&secrets.map(|name| (name, "secret text")));
    rig.write("spare/folder/f", "public text");
    rig.write("spare/file", "public text");
    rig.link("spare/ungranted", "../private");
    rig.link("spare/out", rig.outside.path().join("proj-x"));
    rig.link("spare/settings", ".env");
    rig.fifo("spare/pipe");
    rig.grant(directory("open"), Term::Minutes(1));

    let swap = |spare: &str, name: &str| {
        let (spare, name) = (rig.root.join("spare").join(spare), rig.root.join("open").join(name));
        std::fs::rename(&spare, &name).unwrap();
        std::fs::rename(&name, &spare).unwrap();
    };
    let ask = || {
        let list = |name| ListFiles { recursive: true, ..ListFiles::new(path(name)) };
        let reads = ["open/d/f", "open/f"].map(|name| rig.read_as(ASKER, name));
        let lists = ["open", "open/d"].map(|name| rig.engine.run(ASKER, list(name)));
        let searches =
            ["open", "open/d"].map(|name| rig.engine.run(ASKER, Search::new(path(name), "text")));
        format!("{reads:?} {lists:?} {searches:?}")
    };
    thread::scope(|scope| {
        let agent = scope.spawn(|| {
            // It goes on until it has surely raced: it has met both the real thing and a link.
            let (mut rounds, mut public, mut links) = (0, 0, 0);
            while rounds < 400 || public < 20 || links < 20 {
                let answers = ask();
                assert!(!answers.contains("secret"), "{answers}");
                public += usize::from(answers.contains("public"));
                links += usize::from(answers.contains("path.link"));
                rounds += 1;
                assert!(rounds < 200_000, "the swaps were never seen");
            }
        });
        while !agent.is_finished() {
            ["folder", "ungranted", "folder", "out", "pipe"]
                .iter()
                .for_each(|spare| swap(spare, "d"));
            ["file", "settings", "file", "pipe"].iter().for_each(|spare| swap(spare, "f"));
        }
    });
}
