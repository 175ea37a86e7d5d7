//! What can go wrong in storage.

/// The result of a query or a transaction.
pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// A storage failure. The transaction that met it changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The database cannot be opened, read or written.
    #[error("the database is unavailable ({0}); check its path, permissions and free space")]
    Unavailable(String),
    /// A later release wrote the database. It was left untouched.
    #[error(
        "the database has schema {found}, and this release knows up to {supported}; upgrade AgentBean"
    )]
    TooNew {
        /// The database's version.
        found: u32,
        /// The newest version that this release knows.
        supported: u32,
    },
    /// The database belongs to another program. It was left untouched.
    #[error("the database is not AgentBean's; choose another path")]
    Foreign,
    /// A write broke a key or a constraint.
    #[error("a write broke a constraint: {0}")]
    Constraint(String),
    /// A stored value cannot be read.
    #[error("a stored value cannot be read ({0}); restore the database from a backup")]
    Corrupt(String),
    /// The engine rejected a statement.
    #[error("a query failed: {0}")]
    Query(String),
    /// The closure panicked, or the store closed before it ran.
    #[error("the transaction was abandoned")]
    Abandoned,
}
