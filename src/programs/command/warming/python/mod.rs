//! A Python program's modules are imported once, and each run is a fork of that process. The first run lists them.

mod hook;
mod server;

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use self::hook::Hook;
use self::server::Server;
use super::{CommandProgram, ProgramFile, SHORTEST_START, Shortcut, lock};
use crate::Case;
use crate::judge::{Observation, Request};
use crate::programs::process::Limits;

pub(super) struct Python {
    hook: Hook,
    /// At most one for each worker.
    idle: Mutex<HashMap<usize, Server>>,
}

impl Python {
    /// `None` unless the file is Python or a script of it. Only Linux lets a running process enter another's sandbox.
    pub fn of(file: &ProgramFile, folder: &Path) -> Option<Self> {
        if !cfg!(target_os = "linux") {
            return None;
        }
        Some(Self { hook: Hook::for_program(file, &folder.join("python"))?, idle: Mutex::default() })
    }

    /// The worker's server. A new one sees each file of `case` empty, so if a module reads one as it is imported, the
    /// checks show that.
    fn server(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Server> {
        if let Some(waiting) = lock(&self.idle).remove(&request.worker) {
            return Ok(waiting);
        }
        let blank = Case::of_files(case.files().iter().map(|file| file.with_bytes(Vec::new())).collect());
        let stage = program.workspace.stage(&blank, request.worker)?;
        let words = program.template.fill(|file| stage.argument_for(file));
        let server = Server::start(&self.hook, &stage, &words, Limits::of(program.options.memory_limit, request))?;
        program.workspace.leave_to_server(request.worker)?;
        Ok(server)
    }
}

impl Shortcut for Python {
    fn run_first(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        program.run_staged(case, request, |stage, words, stdin| {
            let list = |command: &mut Command| self.hook.add_to(command, "list");
            program.run_here(stage, &self.hook.words(words), stdin, request, list)
        })
    }

    fn prepare(&self, program: &CommandProgram, case: &Case, request: &Request<'_>, _: &mut usize) -> bool {
        if !self.hook.has_listed() {
            return false;
        }
        let server = self.server(program, case, request).ok().filter(|server| server.start_time >= SHORTEST_START);
        server.map(|server| lock(&self.idle).insert(request.worker, server)).is_some()
    }

    fn run_warm(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let mut server = self.server(program, case, request)?;
        let limits = Limits::of(program.options.memory_limit, request);
        let seen = program.run_staged(case, request, |stage, _, stdin| server.run(stage, stdin, limits))?;
        lock(&self.idle).insert(request.worker, server);
        Ok(seen)
    }

    fn end(&self) {
        lock(&self.idle).clear();
    }
}
