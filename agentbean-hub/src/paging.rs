//! Turning a `cursor` and a `limit` into a query's bounds, and its rows into a page.

use agentbean_contracts::{
    Id, Page, Paging,
    limits::{DEFAULT_PAGE, MAX_PAGE},
};
use agentbean_store::Window;

use crate::error::{Error, Result};

/// A page to fetch. Queries ask for one row more than it holds, to learn whether another follows.
pub(crate) struct Pager {
    cursor: Option<String>,
    limit: u32,
}

impl Pager {
    pub(crate) fn new(paging: Paging) -> Result<Self> {
        match paging.limit.unwrap_or(DEFAULT_PAGE) {
            0 => Err(Error::invalid("limit is 0; ask for at least one item")),
            limit => Ok(Self { cursor: paging.cursor, limit: limit.min(MAX_PAGE) }),
        }
    }

    pub(crate) fn rows(&self) -> u32 {
        self.limit + 1
    }

    /// For a list in the order of `seq`.
    pub(crate) fn seq(&self) -> Result<Option<u64>> {
        self.cursor.as_deref().map(str::parse).transpose().map_err(|_| bad_cursor())
    }

    /// For a list in the order of its ids.
    pub(crate) fn window<I: Id>(&self) -> Result<Window<'_>> {
        self.cursor.as_deref().map(str::parse::<I>).transpose().map_err(|_| bad_cursor())?;
        Ok(Window { after: self.cursor.as_deref().unwrap_or_default(), limit: self.rows() })
    }

    pub(crate) fn page<R, T, C: ToString>(
        &self,
        mut rows: Vec<R>,
        cursor: impl Fn(&R) -> C,
        item: impl Fn(R) -> T,
    ) -> Page<T> {
        let more = rows.len() > self.limit as usize;
        rows.truncate(self.limit as usize);
        let next_cursor = rows.last().filter(|_| more).map(|last| cursor(last).to_string());
        Page { items: rows.into_iter().map(item).collect(), next_cursor }
    }
}

fn bad_cursor() -> Error {
    Error::invalid("the cursor is not from this list; pass the nextCursor of its previous page")
}
