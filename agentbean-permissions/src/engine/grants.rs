//! Live grants, indexed so that a decision costs the same however many there are.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::SystemTime,
};

use crate::{Grant, GrantId, ProjectPath, path::composed};

type Expiry = (SystemTime, GrantId);

/// The grants of one agent on one path, in a queue for each pairing of scope kind and term. The
/// grants of a queue allow the same things, so only its first can be chosen.
type Queues = [BTreeMap<Expiry, Grant>; 4];

#[derive(Default)]
pub(super) struct Grants {
    /// By agent, then by composed path.
    index: HashMap<String, HashMap<String, Queues>>,
    holders: BTreeMap<GrantId, (String, Grant)>,
    expiries: BTreeSet<Expiry>,
}

impl Grants {
    pub fn insert(&mut self, agent: String, grant: Grant) {
        self.remove(grant.id);
        let path = composed(grant.scope.path().as_str()).into_owned();
        let queues = self.index.entry(agent.clone()).or_default().entry(path).or_default();
        queues[queue_of(&grant)].insert(expiry_of(&grant), grant.clone());
        self.expiries.insert(expiry_of(&grant));
        self.holders.insert(grant.id, (agent, grant));
    }

    pub fn remove(&mut self, id: GrantId) -> Option<(String, Grant)> {
        let (agent, grant) = self.holders.remove(&id)?;
        self.expiries.remove(&expiry_of(&grant));
        let path = composed(grant.scope.path().as_str());
        if let Some(paths) = self.index.get_mut(&agent)
            && let Some(queues) = paths.get_mut(&*path)
        {
            queues[queue_of(&grant)].remove(&expiry_of(&grant));
            if queues.iter().all(BTreeMap::is_empty) {
                paths.remove(&*path);
            }
            if paths.is_empty() {
                self.index.remove(&agent);
            }
        }
        Some((agent, grant))
    }

    /// Removes one grant that has expired, if there is any.
    pub fn remove_expired(&mut self, now: SystemTime) -> Option<GrantId> {
        let &(_, id) = self.expiries.first().filter(|(expires_at, _)| *expires_at <= now)?;
        self.remove(id).map(|_| id)
    }

    pub fn all(&self) -> impl Iterator<Item = &(String, Grant)> {
        self.holders.values()
    }

    /// The few grants among which a decision on `path` lies, once the expired ones are removed.
    pub fn candidates(&self, agent: &str, path: &ProjectPath) -> Vec<&Grant> {
        let Some(paths) = self.index.get(agent) else { return Vec::new() };
        let path = composed(path.as_str());
        let ends = path.match_indices('/').map(|(end, _)| end).chain([0, path.len()]);
        ends.filter_map(|end| paths.get(&path[..end]))
            .flatten()
            .filter_map(|queue| queue.values().next())
            .collect()
    }
}

fn queue_of(grant: &Grant) -> usize {
    usize::from(grant.scope.is_file()) * 2 + usize::from(grant.one_use)
}

fn expiry_of(grant: &Grant) -> Expiry {
    (grant.expires_at, grant.id)
}
