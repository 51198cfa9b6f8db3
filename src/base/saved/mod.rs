//! What the saved forms of every system share.
//!
//! No live type is written as it is. Each has a plain twin, named `Saved...`, whose fields are the
//! format, so the type itself can change freely. Loading turns the twin back through the same
//! checks as a constructor. `docs/saving.md` has the rule by which a twin may grow.

pub(crate) mod form;
mod link;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use form::saved_form;
pub(crate) use link::{saved_as, saved_enum, saved_settings};
pub(crate) use values::{SavedPose, SavedSlots, check_sorted};
