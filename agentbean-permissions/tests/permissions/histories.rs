//! Random histories, run against the engine and against a plain list of grants.

use agentbean_permissions::*;
use proptest::{prelude::*, sample::Index};

use crate::rig::*;

const AGENTS: [&str; 2] = ["ann", "bob"];
const FILES: [&str; 5] = ["a/b/f", "a/f", "a-x/f", "f", "a/missing"];
const FOLDERS: [&str; 4] = ["", "a", "a/b", "a-x"];

#[derive(Clone, Debug)]
enum Step {
    SetLevel(Level),
    /// A file or a folder, for one use or some minutes.
    Grant(&'static str, bool, Option<u32>),
    Revoke(Index),
    RevokeAll,
    Wait(u64),
    Read(&'static str),
    List(&'static str),
}

struct Held {
    id: GrantId,
    agent: &'static str,
    path: &'static str,
    is_file: bool,
    one_use: bool,
    until: u64,
}

impl Held {
    fn covers(&self, path: &str, is_read: bool) -> bool {
        if self.is_file {
            return is_read && self.path == path;
        }
        self.path.is_empty() || format!("{path}/").starts_with(&format!("{}/", self.path))
    }
}

fn step() -> impl Strategy<Value = Step> {
    use prop::sample::select;
    let levels = [Level::ChatOnly, Level::AskBeforeRead, Level::AskBeforeRead, Level::TrustedRead];
    let term = || prop::option::of(1..4_u32);
    prop_oneof![
        2 => select(levels.to_vec()).prop_map(Step::SetLevel),
        4 => (select(&FILES[..]), term()).prop_map(|(path, term)| Step::Grant(path, true, term)),
        5 => (select(&FOLDERS[..]), term()).prop_map(|(path, term)| Step::Grant(path, false, term)),
        2 => any::<Index>().prop_map(Step::Revoke),
        1 => Just(Step::RevokeAll),
        4 => select(&[1, 59, 60, 120, 3540][..]).prop_map(Step::Wait),
        12 => select(&FILES[..]).prop_map(Step::Read),
        5 => select(&FOLDERS[..]).prop_map(Step::List),
    ]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_engine_agrees_with_a_list(history in prop::collection::vec((0..2_usize, step()), 1..120)) {
        let rig = Rig::new(&[("a/b/f", ""), ("a/f", ""), ("a-x/f", ""), ("f", "")]);
        let engine = &rig.engine;
        let (mut levels, mut held, mut now) = ([Level::AskBeforeRead; 2], Vec::<Held>::new(), 0);
        for agent in AGENTS {
            engine.set_level(agent, Level::AskBeforeRead)?;
        }

        for (who, step) in history {
            let agent = AGENTS[who];
            match step {
                Step::SetLevel(level) => {
                    engine.set_level(agent, level)?;
                    levels[who] = level;
                }
                Step::Grant(path, is_file, minutes) => {
                    let scope = if is_file { file(path) } else { directory(path) };
                    let request = engine.request(agent, scope, "why");
                    prop_assert_eq!(request.is_err(), levels[who] == Level::ChatOnly);
                    if let Ok(request) = request {
                        let id = engine.approve(request.id, minutes.map_or(Term::Once, Term::Minutes))?.id;
                        let until = now + 60 * u64::from(minutes.unwrap_or(60));
                        held.push(Held { id, agent, path, is_file, one_use: minutes.is_none(), until });
                    }
                }
                Step::Revoke(_) if held.is_empty() => prop_assert!(engine.revoke(GrantId(0)).is_err()),
                Step::Revoke(which) => engine.revoke(held.remove(which.index(held.len())).id)?,
                Step::RevokeAll => prop_assert_eq!(engine.revoke_all()?, held.drain(..).count()),
                Step::Wait(seconds) => {
                    now += seconds;
                    rig.clock.set(now);
                    held.retain(|grant| now < grant.until);
                }
                Step::Read(target) | Step::List(target) => {
                    let is_read = matches!(step, Step::Read(_));
                    let mut usable: Vec<_> = held.iter().filter(|it| it.agent == agent && it.covers(target, is_read)).collect();
                    usable.sort_by_key(|it| (it.one_use, usize::MAX - it.path.len(), it.until, it.id));
                    let expected = match (levels[who], usable.first()) {
                        (Level::ChatOnly, _) => Err("access.chat_only"),
                        (Level::AskBeforeRead, None) => Err("access.not_granted"),
                        _ if target == "a/missing" => Err("path.not_found"),
                        (Level::AskBeforeRead, Some(grant)) if grant.one_use => Ok(Some(grant.id)),
                        _ => Ok(None),
                    };
                    let outcome = if is_read {
                        rig.read_as(agent, target).map(drop)
                    } else {
                        coded(engine.run(agent, ListFiles::new(path(target)))).map(drop)
                    };
                    prop_assert_eq!(outcome, expected.map(drop));
                    held.retain(|grant| expected != Ok(Some(grant.id)));
                }
            }
            let live: Vec<_> = engine.all_grants().into_iter().map(|(agent, grant)| (agent, grant.id)).collect();
            prop_assert_eq!(live, held.iter().map(|it| (it.agent.to_owned(), it.id)).collect::<Vec<_>>());
        }
    }
}
