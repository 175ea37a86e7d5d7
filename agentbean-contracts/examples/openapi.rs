//! Prints the OpenAPI document, from which the web UI's types are generated.

fn main() {
    println!("{:#}", agentbean_contracts::openapi());
}
