//! Sure visibility: between two regions, and among a server's players.

mod play;
mod regions;
mod relevance;
mod soundness;
mod stages;
