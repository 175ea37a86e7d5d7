//! A transaction, and the few shapes that all typed queries take.

use crate::{
    Connection, Log, LoggedEvent, Record, Result, Value, column::FromColumn, record::Fields,
};

/// An open transaction.
pub struct Tx<'c> {
    connection: &'c mut dyn Connection,
    pub(crate) events: Vec<LoggedEvent>,
    /// The log that this transaction last appended to, and its head.
    pub(crate) head: Option<(Log, u64)>,
}

impl<'c> Tx<'c> {
    /// For engines: wraps a connection on which a transaction is open.
    pub fn new(connection: &'c mut dyn Connection) -> Self {
        Self { connection, events: Vec::new(), head: None }
    }

    /// For engines: the events to announce if the transaction commits.
    pub fn into_events(self) -> Vec<LoggedEvent> {
        self.events
    }

    /// Holds a team's lock, or the system's, until the transaction ends. A write takes it before it
    /// reads what it decides on. If this returns `true`, what was read before may be stale.
    pub fn lock(&mut self, log: impl Into<Log>) -> Result<bool> {
        self.connection.lock(log.into())
    }

    /// Adds a row. Its key must be new.
    pub fn insert<R: Record>(&mut self, record: &R) -> Result<()> {
        self.connection.execute(&R::table().insert, &record.values()).map(drop)
    }

    /// Adds a row, or replaces the one with its key.
    pub fn save<R: Record>(&mut self, record: &R) -> Result<()> {
        self.connection.execute(&R::table().upsert, &record.values()).map(drop)
    }

    // SQL is always `&'static str`, so no caller's text can become part of a statement.

    pub(crate) fn execute(&mut self, sql: &'static str, params: &[Value<'_>]) -> Result<u64> {
        self.connection.execute(sql, params)
    }

    /// The records that the clauses select, up to the one that brings their total `size` to `budget`.
    /// Each clause follows a `SELECT` of the record.
    pub(crate) fn up_to<R: Record>(
        &mut self,
        clauses: &[&'static str],
        params: &[Value<'_>],
        budget: usize,
        size: impl Fn(&R) -> usize,
    ) -> Result<Vec<R>> {
        let sql: String =
            clauses.iter().flat_map(|clause| [&R::table().select, " ", clause, " "]).collect();
        let (mut records, mut spent) = (Vec::new(), 0);
        self.connection.query(&sql, params, &mut |row| {
            let record = R::read(&mut Fields::of(row))?;
            spent += size(&record);
            records.push(record);
            Ok(spent < budget)
        })?;
        Ok(records)
    }

    pub(crate) fn all<R: Record>(
        &mut self,
        filter: &'static str,
        params: &[Value<'_>],
    ) -> Result<Vec<R>> {
        self.up_to(&[filter], params, usize::MAX, |_| 0)
    }

    pub(crate) fn one<R: Record>(
        &mut self,
        filter: &'static str,
        params: &[Value<'_>],
    ) -> Result<Option<R>> {
        Ok(self.up_to(&[filter], params, 1, |_| 1)?.pop())
    }

    /// The first column of each row.
    pub(crate) fn column<T: FromColumn>(
        &mut self,
        sql: &'static str,
        params: &[Value<'_>],
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.connection.query(sql, params, &mut |row| {
            values.push(Fields::of(row).next()?);
            Ok(true)
        })?;
        Ok(values)
    }

    /// The one value that a query selects, if it selects a row.
    pub(crate) fn scalar<T: FromColumn>(
        &mut self,
        sql: &'static str,
        params: &[Value<'_>],
    ) -> Result<Option<T>> {
        Ok(self.column(sql, params)?.pop())
    }
}
