//! The VM against HotSpot, in every tier and under collector stress; its API; its layers; and hostile class files.

mod api;
mod arithmetic;
mod bytecode;
mod collector;
mod fuzz;
mod host;
mod layers;
mod limits;
mod linkage;
mod random;
mod snapshots;
mod support;
mod tiers;
