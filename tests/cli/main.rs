//! The command line, driven as a user does, against real programs.

#![cfg(feature = "cli")]

mod anonymize;
mod archives;
mod batch;
mod cause;
#[path = "../common/mod.rs"]
mod common;
mod conditions;
mod differences;
mod display;
mod files;
mod folders;
mod manual;
mod mistakes;
mod nothing_lost;
mod own_doing;
mod pasted;
mod printed_command;
mod real_programs;
mod reports;
mod resuming;
mod runaways;
mod same_bug;
mod sandboxes;
mod secrets;
mod slowness;
mod slurm;
mod sound;
mod stopping;
mod truth;
mod values;
mod warm;
