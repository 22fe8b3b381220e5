//! A Python program's modules are imported once, and each run is a fork of that process.
//!
//! Importing a module may change what the program does. So only those are taken that all cold runs so far have imported.

mod hook;
mod server;

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use self::hook::Hook;
use self::server::Server;
use super::{CommandProgram, ProgramFile, Shortcut};
use crate::Case;
use crate::judge::{Observation, Request};
use crate::programs::lock;
use crate::programs::process::Limits;

pub(super) struct Python {
    hook: Hook,
    /// A line for each import, once a run has listed them.
    imports: Mutex<Option<Vec<String>>>,
    /// At most one for each worker.
    idle: Mutex<HashMap<usize, Server>>,
}

impl Python {
    /// `None` unless the file is Python or a script of it. Only Linux lets a running process enter another's sandbox.
    pub fn of(file: &ProgramFile, folder: &Path) -> Option<Self> {
        if !cfg!(target_os = "linux") {
            return None;
        }
        Some(Self {
            hook: Hook::for_program(file, &folder.join("python"))?,
            imports: Mutex::default(),
            idle: Mutex::default(),
        })
    }

    /// The worker's server. A new one sees each file of `case` empty, so if a module reads one as it is imported, the
    /// checks show that.
    fn server(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Server> {
        if let Some(waiting) = lock(&self.idle).remove(&request.worker) {
            return Ok(waiting);
        }
        let blank = Case::of_files(case.files().iter().map(|file| file.with_bytes(Vec::new())).collect());
        let (stage, words, _) = program.prepare(&program.workspace, &blank, request.worker)?;
        self.hook.put_list(request.worker, lock(&self.imports).as_deref().unwrap_or_default())?;
        let serve = |command: &mut Command| self.hook.add_to(command, "serve", request.worker, case);
        let server =
            Server::start(&stage, &self.hook.words(&words), serve, Limits::of(program.options.memory_limit, request));
        self.hook.take_list(request.worker);
        program.workspace.leave_to_server(request.worker)?;
        server
    }
}

impl Shortcut for Python {
    fn run_to_learn(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let seen = program.run_staged(case, request, |stage, words, stdin| {
            let list = |command: &mut Command| self.hook.add_to(command, "list", request.worker, case);
            program.run_here(stage, &self.hook.words(words), stdin, request, list)
        })?;
        let (listed, mut imports) = (self.hook.take_list(request.worker), lock(&self.imports));
        let imports = imports.get_or_insert_with(|| listed.clone());
        let (count, listed) = (imports.len(), HashSet::<String>::from_iter(listed));
        imports.retain(|line| listed.contains(line));
        if imports.len() < count {
            self.end();
        }
        Ok(seen)
    }

    fn is_prepared(&self) -> bool {
        !lock(&self.idle).is_empty()
    }

    fn prepare(&self, program: &CommandProgram, case: &Case, request: &Request<'_>, _: &mut usize) -> bool {
        if lock(&self.imports).as_ref().is_none_or(Vec::is_empty) {
            return false;
        }
        let server = self.server(program, case, request).ok();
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
