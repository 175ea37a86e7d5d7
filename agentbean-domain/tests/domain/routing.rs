use agentbean_domain::{
    contracts::{AgentId, MentionOutcome::*, UserId},
    routing::{Author, Participant, Roster},
};
use proptest::prelude::*;

const ME: UserId = UserId::from_u128(1);
const OTHER: UserId = UserId::from_u128(2);
const MINE: AgentId = AgentId::from_u128(1);

fn roster() -> Roster {
    let agent = |id, owner, in_channel| Participant::Agent {
        id: AgentId::from_u128(id),
        owner,
        in_channel,
    };
    Roster::from_iter([
        ("person", Participant::Person(OTHER)),
        ("mine", agent(1, ME, true)),
        ("outside", agent(2, ME, false)),
        ("theirs", agent(3, OTHER, true)),
    ])
}

#[test]
fn each_distinct_mention_gets_its_reason() {
    let routing =
        roster().route("@mine @person @outside @theirs @nobody @MINE", Author::Person(ME), None);
    let outcomes: Vec<_> = routing.mentions.iter().map(|mention| mention.outcome).collect();
    assert_eq!(outcomes, [Dispatched, Notified, NotMember, NotAllowed, Unknown]);
    assert_eq!(routing.agents, [MINE]);
}

#[test]
fn only_a_persons_reply_without_mentions_goes_to_the_threads_owner() {
    let route = |body, author| roster().route(body, author, Some(MINE)).agents;
    assert_eq!(route("go on", Author::Person(ME)), [MINE]);
    assert_eq!(route("@person look", Author::Person(ME)), []);
    assert_eq!(route("@nobody look", Author::Person(ME)), []);
    assert_eq!(route("go on", Author::Person(OTHER)), []);
    assert_eq!(route("go on", Author::Agent { id: AgentId::from_u128(2), requester: ME }), []);
}

#[test]
fn a_flood_of_unknown_names_hides_no_known_one() {
    let body: String = (0..5000).map(|n| format!("@word{n} ")).chain(["@mine".into()]).collect();
    let routing = roster().route(&body, Author::Person(ME), None);
    assert_eq!((routing.mentions.len(), routing.agents), (11, vec![MINE]));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn routing_matches_a_naive_model(
        agents in prop::collection::vec(any::<(bool, bool)>(), 5),
        named in prop::collection::vec(0..7_usize, 0..6),
        writer in prop::option::of(0..5_usize),
        thread_owner in prop::option::of(0..5_usize),
    ) {
        let id = |n: usize| AgentId::from_u128(n as u128);
        let roster: Roster = agents.iter().enumerate().map(|(n, &(mine, in_channel))| {
            (format!("a{n}"), Participant::Agent { id: id(n), owner: if mine { ME } else { OTHER }, in_channel })
        }).collect();
        let body: String = named.iter().map(|n| format!("@a{n} ")).collect();
        let author = writer.map_or(Author::Person(ME), |n| Author::Agent { id: id(n), requester: ME });

        let addressed = if named.is_empty() && writer.is_none() { Vec::from_iter(thread_owner) } else { named };
        let mut expected = Vec::new();
        for n in addressed {
            if agents.get(n) == Some(&(true, true)) && writer != Some(n) && !expected.contains(&id(n)) {
                expected.push(id(n));
            }
        }
        prop_assert_eq!(roster.route(&body, author, thread_owner.map(id)).agents, expected);
    }
}
