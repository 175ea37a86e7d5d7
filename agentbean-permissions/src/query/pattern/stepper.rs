//! Matches a line one byte at a time. It is slower than the library's engines, but can be stopped.

use std::ops::Range;

use regex_automata::{
    MatchKind,
    nfa::thompson::{NFA, State, WhichCaptures},
    util::{prefilter::Prefilter, primitives::StateID},
};
use regex_syntax::hir::Hir;

use crate::{Refusal, deadline::Deadline};

/// How many states are visited between two looks at the clock.
const STATES_PER_CHECK: usize = 1 << 12;

pub(super) struct Stepper {
    nfa: NFA,
    starts: Option<Prefilter>,
}

impl Stepper {
    pub fn new(hir: &Hir) -> Option<Self> {
        let config = NFA::config().which_captures(WhichCaptures::None);
        let nfa = NFA::compiler().configure(config).build_from_hir(hir).ok()?;
        Some(Self { nfa, starts: Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, hir) })
    }

    /// The match that ends first.
    pub fn find(&self, line: &[u8], deadline: Deadline) -> Result<Option<Range<usize>>, Refusal> {
        // The states that are live at `at` and after it, each with where its match began.
        let (mut live, mut next) = (Vec::<(StateID, usize)>::new(), Vec::new());
        let mut last_visit = vec![usize::MAX; self.nfa.states().len()];
        let (mut at, mut visits) = (0, 0_usize);
        while at <= line.len() {
            if let Some(starts) = self.starts.as_ref().filter(|_| live.is_empty()) {
                let Some(start) = starts.find(line, (at..line.len()).into()) else { break };
                at = start.start;
            }
            // It is a stack, and the oldest match goes first.
            live.push((self.nfa.start_anchored(), at));
            live.reverse();
            while let Some((id, start)) = live.pop() {
                visits = visits.wrapping_add(1);
                if visits.is_multiple_of(STATES_PER_CHECK) {
                    deadline.check()?;
                }
                if std::mem::replace(&mut last_visit[id.as_usize()], at) == at {
                    continue;
                }
                let with_start = |id: StateID| (id, start);
                match self.nfa.state(id) {
                    State::Match { .. } => return Ok(Some(start..at)),
                    State::Fail => {}
                    State::ByteRange { trans } => {
                        next.extend(trans.matches(line, at).then_some((trans.next, start)));
                    }
                    State::Sparse(bytes) => next.extend(bytes.matches(line, at).map(with_start)),
                    State::Dense(bytes) => next.extend(bytes.matches(line, at).map(with_start)),
                    State::Look { look, next } => {
                        let holds = self.nfa.look_matcher().matches(*look, line, at);
                        live.extend(holds.then_some((*next, start)));
                    }
                    State::Union { alternates } => {
                        live.extend(alternates.iter().copied().map(with_start));
                    }
                    State::BinaryUnion { alt1, alt2 } => {
                        live.extend([*alt1, *alt2].map(with_start))
                    }
                    State::Capture { next, .. } => live.push((*next, start)),
                }
            }
            std::mem::swap(&mut live, &mut next);
            at += 1;
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn it_finds_what_the_library_finds(
            line in "[abé ]{0,12}",
            pattern in r"(a|b|é|ab|\.|\\s|\[\^a\]|\(a\|b\|é \)|a\*|b\?|\.\{2,3\}|\^|\$|\\b|\|){1,5}",
        ) {
            let stepper = Stepper::new(&regex_syntax::parse(&pattern)?);
            let found = stepper.map(|it| it.find(line.as_bytes(), Deadline::default())).transpose()?;
            let model = regex::bytes::Regex::new(&pattern)?;
            prop_assert_eq!(found.clone().map(|it| it.is_some()), Some(model.is_match(line.as_bytes())));
            if let Some(found) = found.flatten() {
                let again = model.find_at(line.as_bytes(), found.start);
                prop_assert_eq!(again.map(|it| it.start()), Some(found.start));
            }
        }
    }
}
