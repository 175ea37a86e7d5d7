//! The scripted ACP agent as a program of its own.

fn main() {
    agentbean_testkit::agent::run(std::env::args().skip(1))
}
