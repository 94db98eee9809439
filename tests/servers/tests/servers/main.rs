//! Servers as their clients, their operators and their APIs see them.

#![cfg(test)]

mod commands;
mod deployment;
mod example;
mod extensions;
mod guards;
mod jobs;
mod protocol;
mod queries;
mod resources;
mod search;
mod secrets;
mod shaping;
mod support;
mod wire;
