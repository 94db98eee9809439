mod data;

pub use data::{Data, data};
