use std::collections::VecDeque;

use agentbean_domain::chains::{Admission, Chain, MAX_HOPS, MAX_RUNS};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    /// Each answer mentions some number of agents, for ever.
    #[test]
    fn an_endless_exchange_stops_once_per_allowance(fan_out in prop::collection::vec(1..4_u32, 1..20), rounds in 1..4_u32) {
        let mut chain = Chain::start(1);
        let mut mentions = fan_out.iter().cycle();
        let mut asked: VecDeque<u32> = VecDeque::from([2]);
        for round in 1..=rounds {
            let (before, mut held, mut notices) = (chain.runs, VecDeque::new(), 0);
            while let Some(hop) = asked.pop_front() {
                match chain.admit(hop) {
                    Admission::Run => {
                        prop_assert!(notices == 0 && hop <= MAX_HOPS * round);
                        asked.extend((0..*mentions.next().unwrap()).map(|_| hop + 1));
                    }
                    stop => {
                        notices += u32::from(stop == Admission::Stop);
                        held.push_back(hop);
                    }
                }
            }
            prop_assert_eq!(notices, 1);
            prop_assert!((1..=MAX_RUNS).contains(&(chain.runs - before)));
            prop_assert!(chain.go_on() && !chain.go_on());
            asked = held;
        }
    }
}

#[test]
fn a_five_hop_hand_off_passes() {
    let mut chain = Chain::start(1);
    assert!((2..=5).all(|hop| chain.admit(hop) == Admission::Run));
}
