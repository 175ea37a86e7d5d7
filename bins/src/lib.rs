//! Teams of people and coding agents, in one command.
