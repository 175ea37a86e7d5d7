//! Decides which agents a message goes to, with only `agentbean-domain`.
//!
//!     cargo run --example route_message -- '@Code Review, ask @claude. Not `@gemini`, nor @nobody.'

use agentbean_domain::{
    contracts::{AgentId, UserId},
    routing::{Author, Participant, Roster},
};

fn main() {
    let (me, teammate) = (UserId::from_u128(1), UserId::from_u128(2));
    let agent = |id, owner, in_channel| Participant::Agent {
        id: AgentId::from_u128(id),
        owner,
        in_channel,
    };
    let roster = Roster::from_iter([
        ("teammate", Participant::Person(teammate)),
        ("claude", agent(1, me, true)),
        ("Code Review", agent(2, me, true)),
        ("gemini", agent(3, me, false)),
        ("codex", agent(4, teammate, true)),
    ]);

    let everyone = "@Code Review and ＠Claude, tell @teammate, @gemini, @codex and @nobody.";
    let body = std::env::args().nth(1).unwrap_or_else(|| everyone.to_owned());
    let routing = roster.route(&body, Author::Person(me), None);

    for mention in &routing.mentions {
        println!("{:<12} {}", mention.outcome, mention.text);
    }
    println!("{} to dispatch: {:?}", routing.agents.len(), routing.agents);
}
