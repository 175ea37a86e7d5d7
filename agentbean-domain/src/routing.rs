//! Which agents a message goes to.

use std::collections::HashSet;

use agentbean_contracts::{AgentId, Mention, MentionOutcome, UserId};

use crate::{access, mentions::Directory};

/// A pasted log can hold any number of `@words`; the sender is told of this many.
const UNKNOWN_NAMES_REPORTED: usize = 10;

/// Someone who can be mentioned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Participant {
    /// A person.
    Person(UserId),
    /// An agent.
    Agent {
        /// The agent.
        id: AgentId,
        /// Its owner.
        owner: UserId,
        /// Whether it is a member of the message's channel.
        in_channel: bool,
    },
    /// A paired agent. It is never dispatched: it fetches its messages.
    Paired {
        /// The agent.
        id: AgentId,
        /// Whether it is a member of the message's channel.
        in_channel: bool,
    },
}

/// Who wrote a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// A person.
    Person(UserId),
    /// An agent, in an answer.
    Agent {
        /// The agent.
        id: AgentId,
        /// The person at the start of its chain, whose authority the answer carries.
        requester: UserId,
    },
}

impl Author {
    /// The person whose authority the message carries.
    pub fn requester(self) -> UserId {
        match self {
            Self::Person(requester) | Self::Agent { requester, .. } => requester,
        }
    }
}

/// Where a message goes, and why.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Routing {
    /// The agents to dispatch, each once, in the order of their mentions.
    pub agents: Vec<AgentId>,
    /// The paired agents to leave the message for, each once.
    pub paired: Vec<AgentId>,
    /// Each distinct name mentioned, with what comes of it.
    pub mentions: Vec<Mention>,
}

/// A team's people and agents by name, seen from one channel.
#[derive(Debug, Clone)]
pub struct Roster(Directory<Participant>);

impl<N: AsRef<str>> FromIterator<(N, Participant)> for Roster {
    fn from_iter<I: IntoIterator<Item = (N, Participant)>>(participants: I) -> Self {
        Self(participants.into_iter().collect())
    }
}

impl Roster {
    /// Routes a message.
    ///
    /// `thread_owner` is the last agent that answered in the message's thread. A person's reply goes
    /// to it only if the reply mentions nobody at all: an unknown name never gets a substitute.
    pub fn route(&self, body: &str, author: Author, thread_owner: Option<AgentId>) -> Routing {
        let mut routing = Routing::default();
        let (mut known, mut unknown) = (HashSet::new(), HashSet::new());
        for found in self.0.find(body) {
            let is_new = match found.target {
                Some(participant) => known.insert(participant),
                None => unknown.len() < UNKNOWN_NAMES_REPORTED && unknown.insert(found.text),
            };
            if !is_new {
                continue;
            }
            let (user_id, agent_id) = match found.target {
                Some(&Participant::Person(id)) => (Some(id), None),
                Some(&(Participant::Agent { id, .. } | Participant::Paired { id, .. })) => {
                    (None, Some(id))
                }
                None => (None, None),
            };
            let outcome = found.target.map_or(MentionOutcome::Unknown, |&to| outcome(to, author));
            routing.agents.extend(agent_id.filter(|_| outcome == MentionOutcome::Dispatched));
            routing.paired.extend(agent_id.filter(|_| outcome == MentionOutcome::Notified));
            routing.mentions.push(Mention {
                text: found.text.to_owned(),
                user_id,
                agent_id,
                outcome,
            });
        }
        if routing.mentions.is_empty() && matches!(author, Author::Person(_)) {
            routing.agents.extend(thread_owner.filter(|&owner| self.accepts(owner, author)));
        }
        routing
    }

    /// Routes a person's message in their direct conversation with an agent. It goes to that agent
    /// whatever it mentions.
    pub fn route_direct(&self, body: &str, person: UserId, agent: AgentId) -> Routing {
        let author = Author::Person(person);
        let to_agent = |wanted| {
            Vec::from_iter((self.outcome_for(agent, author) == Some(wanted)).then_some(agent))
        };
        Routing {
            agents: to_agent(MentionOutcome::Dispatched),
            paired: to_agent(MentionOutcome::Notified),
            ..self.route(body, author, None)
        }
    }

    /// Whether a message by `author` that mentioned this agent would be dispatched to it.
    pub fn accepts(&self, agent: AgentId, author: Author) -> bool {
        self.outcome_for(agent, author) == Some(MentionOutcome::Dispatched)
    }

    fn outcome_for(&self, agent: AgentId, author: Author) -> Option<MentionOutcome> {
        let found = self.0.values().find(|participant| {
            matches!(participant, Participant::Agent { id, .. } | Participant::Paired { id, .. } if *id == agent)
        });
        found.map(|&participant| outcome(participant, author))
    }
}

fn outcome(participant: Participant, author: Author) -> MentionOutcome {
    let (id, owner, in_channel) = match (participant, author) {
        (Participant::Agent { id, owner, in_channel }, _) => (id, owner, in_channel),
        // An answer can hold files' text, which a paired agent may have no grant for.
        (Participant::Paired { .. }, Author::Agent { .. }) => return MentionOutcome::Ignored,
        (Participant::Paired { in_channel: false, .. }, _) => return MentionOutcome::NotMember,
        (Participant::Paired { .. } | Participant::Person(_), _) => {
            return MentionOutcome::Notified;
        }
    };
    if matches!(author, Author::Agent { id: itself, .. } if itself == id) {
        MentionOutcome::Ignored
    } else if access::invoke_agent(author.requester(), owner).is_err() {
        MentionOutcome::NotAllowed
    } else if in_channel {
        MentionOutcome::Dispatched
    } else {
        MentionOutcome::NotMember
    }
}
