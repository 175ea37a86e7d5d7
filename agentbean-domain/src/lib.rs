//! Pure policy for teams of people and agents: mentions, routing, dispatch and the loop breaker.
