//! Opening SQLite connections, and running portable statements on them.

use std::{collections::HashMap, path::Path};

use rusqlite::{ErrorCode, OpenFlags, Statement, config::DbConfig, types::ValueRef};

use super::migrate::{MIGRATIONS, migrate};
use crate::{Connection, Log, Result, Row, StoreError, Value, column::corrupt};

fn open(path: &Path, flags: OpenFlags) -> Result<rusqlite::Connection> {
    // Paths are paths, never URIs, and each connection stays on one thread.
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    // Otherwise a statement with a bound `LIMIT` is planned anew each time it runs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

pub(super) fn open_writer(path: &Path) -> Result<rusqlite::Connection> {
    let mut connection = open(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    // On macOS, only `fullfsync` makes a sync reach the disk.
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")?;
    migrate(&mut connection, path, MIGRATIONS)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA foreign_keys = ON;
         PRAGMA temp_store = MEMORY;
         PRAGMA cache_size = -4096;
         PRAGMA wal_autocheckpoint = 4096;
         PRAGMA journal_size_limit = 67108864;",
    )?;
    Ok(connection)
}

pub(super) fn open_reader(path: &Path) -> Result<rusqlite::Connection> {
    let connection = open(path, OpenFlags::empty())?;
    connection.execute_batch("PRAGMA query_only = ON; PRAGMA cache_size = -1024;")?;
    Ok(connection)
}

/// A connection and its prepared statements. There is one for each query in this crate at most.
pub(super) struct Prepared<'c> {
    connection: &'c rusqlite::Connection,
    statements: HashMap<String, Statement<'c>>,
}

impl<'c> Prepared<'c> {
    pub(super) fn new(connection: &'c rusqlite::Connection) -> Self {
        Self { connection, statements: HashMap::new() }
    }

    pub(super) fn run(&mut self, sql: &str) -> Result<()> {
        self.execute(sql, &[]).map(drop)
    }

    pub(super) fn in_transaction(&self) -> bool {
        !self.connection.is_autocommit()
    }

    fn with_bound<T>(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        run: impl FnOnce(&mut Statement<'c>) -> Result<T>,
    ) -> Result<T> {
        let statement = match self.statements.get_mut(sql) {
            Some(statement) => statement,
            None => {
                // SQLite numbers `$2` by where it first appears, but `?2` by its digits.
                let statement = self.connection.prepare(&sql.replace('$', "?"))?;
                self.statements.entry(sql.to_owned()).or_insert(statement)
            }
        };
        for (position, param) in (1_usize..).zip(params) {
            match param {
                Value::Null => statement.raw_bind_parameter(position, rusqlite::types::Null),
                Value::Integer(number) => statement.raw_bind_parameter(position, number),
                Value::Text(text) => statement.raw_bind_parameter(position, &**text),
            }?;
        }
        run(statement)
    }
}

impl Connection for Prepared<'_> {
    fn execute(&mut self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        self.with_bound(sql, params, |statement| Ok(statement.raw_execute()? as u64))
    }

    fn query(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&dyn Row) -> Result<bool>,
    ) -> Result<()> {
        self.with_bound(sql, params, |statement| {
            let mut rows = statement.raw_query();
            while let Some(row) = rows.next()? {
                if !visit(row)? {
                    break;
                }
            }
            Ok(())
        })
    }

    fn lock(&mut self, _: Log) -> Result<bool> {
        Ok(false)
    }
}

impl Row for rusqlite::Row<'_> {
    fn value(&self, position: usize) -> Result<Value<'_>> {
        match self.get_ref(position)? {
            ValueRef::Null => Ok(Value::Null),
            ValueRef::Integer(number) => Ok(Value::Integer(number)),
            other => Ok(Value::Text(other.as_str().map_err(corrupt)?.into())),
        }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::ConstraintViolation) => Self::Constraint(error.to_string()),
            Some(ErrorCode::DatabaseCorrupt) => Self::Corrupt(error.to_string()),
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::Unknown) | None => Self::Query(error.to_string()),
            Some(_) => Self::Unavailable(error.to_string()),
        }
    }
}
