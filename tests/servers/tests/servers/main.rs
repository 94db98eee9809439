//! Servers as their clients, their operators and their APIs see them.

#![cfg(test)]

mod guards;
mod search;
mod shaping;
mod support;
mod wire;
