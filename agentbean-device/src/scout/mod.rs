//! The built-in agent that searches and shows a folder's files. It is not a language model.

mod answers;
mod lookup;
mod markdown;
mod plan;
mod sessions;
mod turn;
mod wording;

pub(crate) use self::{sessions::Sessions, turn::take_turn};
