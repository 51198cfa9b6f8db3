//! The saved forms of the vision types.

mod roadmap;
mod settings;
mod state;
