//! Protected names and credentials in text: what must be refused, and what must stay readable.

mod content;
mod made_up;
mod names;
mod planted;
