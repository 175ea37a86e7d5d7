//! Structs that are rows: one list of fields gives the `SELECT`, the `INSERT` and the `UPDATE`.

use crate::{Result, Row, Value, column::FromColumn};

/// A struct that is one row of a table, for [`Tx::insert`](crate::Tx::insert) and
/// [`Tx::save`](crate::Tx::save).
pub trait Record: Sized {
    #[doc(hidden)]
    fn table() -> &'static Table;
    #[doc(hidden)]
    fn read(fields: &mut Fields<'_>) -> Result<Self>;
    #[doc(hidden)]
    fn values(&self) -> Vec<Value<'_>>;
}

/// A table's statements.
#[derive(Debug)]
pub struct Table {
    pub(crate) columns: Vec<&'static str>,
    pub(crate) select: String,
    pub(crate) insert: String,
    pub(crate) upsert: String,
}

impl Table {
    pub(crate) fn new(name: &str, key: &[&str], columns: Vec<&'static str>) -> Self {
        let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
        let qualified = list(&mut columns.iter().map(|column| format!("{name}.{column}")));
        let params = list(&mut (1..=columns.len()).map(|number| format!("${number}")));
        let others = columns.iter().filter(|column| !key.contains(column));
        let changes = list(&mut others.map(|column| format!("{column} = excluded.{column}")));
        let insert = format!("INSERT INTO {name} ({}) VALUES ({params})", columns.join(", "));
        Self {
            select: format!("SELECT {qualified} FROM {name}"),
            upsert: format!("{insert} ON CONFLICT ({}) DO UPDATE SET {changes}", key.join(", ")),
            insert,
            columns,
        }
    }
}

/// A row's columns, read from left to right.
pub struct Fields<'row> {
    row: &'row dyn Row,
    position: usize,
}

impl<'row> Fields<'row> {
    pub(crate) fn of(row: &'row dyn Row) -> Self {
        Self { row, position: 0 }
    }

    pub(crate) fn next<T: FromColumn>(&mut self) -> Result<T> {
        self.position += 1;
        T::from_column(self.row.value(self.position - 1)?)
    }
}

/// Makes a struct a [`Record`]. Columns are named as the fields are; `..field: Type` takes in the
/// columns of a record that the struct holds.
macro_rules! record {
    ($type:ident in $table:ident ($($key:ident),+) { $(..$inner:ident: $inner_type:ty,)? $($field:ident),+ $(,)? }) => {
        impl $crate::Record for $type {
            fn table() -> &'static $crate::record::Table {
                static TABLE: std::sync::LazyLock<$crate::record::Table> = std::sync::LazyLock::new(|| {
                    let columns = [
                        $(<$inner_type as $crate::Record>::table().columns.as_slice(),)?
                        [$(stringify!($field)),+].as_slice(),
                    ];
                    $crate::record::Table::new(stringify!($table), &[$(stringify!($key)),+], columns.concat())
                });
                &TABLE
            }

            fn read(fields: &mut $crate::record::Fields<'_>) -> $crate::Result<Self> {
                Ok(Self { $($inner: $crate::Record::read(fields)?,)? $($field: fields.next()?),+ })
            }

            fn values(&self) -> Vec<$crate::Value<'_>> {
                let values = std::iter::empty()$(.chain($crate::Record::values(&self.$inner)))?;
                values.chain([$($crate::column::ToColumn::to_column(&self.$field)),+]).collect()
            }
        }
    };
}

/// A statement's parameters.
macro_rules! params {
    ($($param:expr),*) => { &[$($crate::column::ToColumn::to_column(&$param)),*] };
}
