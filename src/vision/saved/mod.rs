//! The saved forms of the vision types.

mod settings;
mod state;
