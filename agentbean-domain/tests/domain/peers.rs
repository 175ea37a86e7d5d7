use std::time::Duration;

use agentbean_domain::{
    chains::{Admission, MAX_HOPS},
    contracts::{AgentId, Timestamp},
    peers::{Exchange, QUIET},
};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_exchange_stops_once_at_its_thirteenth_turn_since_a_pause(
        messages in prop::collection::vec((0..2_u128, prop::bool::weighted(0.03)), 0..80),
    ) {
        let (mut exchange, mut now) = (Exchange::default(), Timestamp(0));
        let (mut speakers, mut stopped) = (Vec::new(), false);
        for (speaker, pauses) in messages {
            now = now + if pauses { QUIET } else { QUIET - Duration::from_millis(1) };
            if pauses {
                speakers.clear();
            }
            speakers.push(speaker);
            speakers.dedup();
            let expected = match (stopped, speakers.len() > MAX_HOPS as usize) {
                (true, _) => Admission::Hold,
                (false, true) => Admission::Stop,
                (false, false) => Admission::Run,
            };
            stopped = expected != Admission::Run;
            prop_assert_eq!(exchange.admit(AgentId::from_u128(speaker), false, now), expected);
        }
    }
}
