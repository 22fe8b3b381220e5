//! What the system knows of processes and memory: from `/proc` where there is one, else from `ps`.

use std::fs;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, test_kill_process};

/// Asking after this many ids costs about as much as listing the processes of an idle machine.
const FEW_IDS: i32 = 256;

/// The live processes or threads, younger than `leader`, whose environment holds `mark`. Empty without `/proc`.
pub(super) fn marked_descendants(leader: Pid, mark: &str) -> Vec<Pid> {
    let is_marked = |&pid: &Pid| has_mark(pid, mark);
    let (first, latest) = (leader.as_raw_pid(), latest_id());
    if (0..=FEW_IDS).contains(&(latest - first)) {
        let is_live = |&pid: &Pid| test_kill_process(pid).is_ok();
        return (first + 1..=latest).filter_map(Pid::from_raw).filter(is_live).filter(is_marked).collect();
    }
    younger_than(leader).into_iter().filter(is_marked).collect()
}

fn has_mark(pid: Pid, mark: &str) -> bool {
    let environment = fs::read(format!("/proc/{}/environ", pid.as_raw_pid())).unwrap_or_default();
    environment.split(|&byte| byte == 0).any(|entry| entry == mark.as_bytes())
}

fn latest_id() -> i32 {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split_whitespace().nth(4).and_then(|pid| pid.parse().ok()).filter(|&pid| pid > 0).unwrap_or(i32::MAX)
}

/// Ids are handed out in a cycle, so only those between the leader's and the latest need a look.
fn younger_than(leader: Pid) -> Vec<Pid> {
    let (first, latest) = (leader.as_raw_pid(), latest_id());
    if latest == first {
        return Vec::new();
    }
    let is_younger =
        |&pid: &i32| if first < latest { first < pid && pid <= latest } else { first < pid || pid <= latest };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(is_younger)
        .filter_map(Pid::from_raw)
        .collect()
}

/// Resident memory, less mapped files. Address space is no measure: JVMs, browsers and sanitizers
/// reserve terabytes that they never touch.
pub(super) fn memory_of(leader: Pid, mark: &str) -> u64 {
    let private_bytes = |pid: Pid| {
        let pages = fs::read_to_string(format!("/proc/{}/statm", pid.as_raw_pid())).ok()?;
        let mut fields = pages.split_whitespace().skip(1).map(str::parse::<u64>);
        let (resident, shared) = (fields.next()?.ok()?, fields.next()?.ok()?);
        Some(resident.saturating_sub(shared) * rustix::param::page_size() as u64)
    };
    let Some(own) = private_bytes(leader) else { return memory_from_ps(leader) };
    own + descendants(leader, mark).filter_map(private_bytes).sum::<u64>()
}

pub(super) fn cpu_time_of(leader: Pid, mark: &str) -> Option<Duration> {
    // The leader is read first, so a child that it waits for meanwhile is missed once, and never counted twice.
    let own = Status::of(leader)?.cpu_ticks;
    let ticks = own + descendants(leader, mark).filter_map(Status::of).map(|it| it.cpu_ticks).sum::<u64>();
    Some(Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()))
}

fn descendants(leader: Pid, mark: &str) -> impl Iterator<Item = Pid> {
    let is_member =
        move |&pid: &Pid| Status::of(pid).is_some_and(|it| it.group == leader.as_raw_pid()) || has_mark(pid, mark);
    younger_than(leader).into_iter().filter(is_member)
}

/// What `/proc` says of a process.
pub(super) struct Status {
    /// A kernel thread's group is 0, which `rustix::process::getpgid` does not allow for.
    pub group: i32,
    /// In clock ticks since the system started.
    pub started: u64,
    /// Its own CPU time, and that of the children that it has waited for.
    cpu_ticks: u64,
}

impl Status {
    pub fn of(pid: Pid) -> Option<Self> {
        let line = fs::read(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
        let line = String::from_utf8_lossy(&line);
        // These are fields 14 to 17, 5 and 22 in proc(5). The second field is a name in brackets, which may hold anything.
        let fields: Vec<&str> = line.rsplit_once(')')?.1.split_whitespace().collect();
        let cpu_ticks = fields.get(11..15)?.iter().filter_map(|ticks| ticks.parse::<u64>().ok()).sum();
        Some(Self { cpu_ticks, group: fields.get(2)?.parse().ok()?, started: fields.get(19)?.parse().ok()? })
    }
}

/// The children of this process's main thread, which is the one that is given orphans. `None` without `/proc`.
pub(super) fn own_children() -> Option<Vec<Pid>> {
    let list = fs::read_to_string(format!("/proc/self/task/{}/children", std::process::id())).ok()?;
    Some(list.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect())
}

fn memory_from_ps(group: Pid) -> u64 {
    let table = output_of("ps", &["-A", "-o", "pgid=", "-o", "rss="]).unwrap_or_default();
    let kibibytes = |row: &str| {
        let (id, resident) = row.trim().split_once(' ')?;
        (id.parse() == Ok(group.as_raw_pid())).then(|| resident.trim().parse::<u64>().ok())?
    };
    table.lines().filter_map(kibibytes).sum::<u64>() * 1024
}

/// The memory of the machine, or of the container if that has less.
pub(crate) fn total_memory() -> Option<u64> {
    let Ok(info) = fs::read_to_string("/proc/meminfo") else {
        return output_of("sysctl", &["-n", "hw.memsize"])?.trim().parse().ok();
    };
    let kibibytes: u64 = info.strip_prefix("MemTotal:")?.split_whitespace().next()?.parse().ok()?;
    let container = fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|max| max.trim().parse().ok());
    Some((kibibytes * 1024).min(container.unwrap_or(u64::MAX)))
}

fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    String::from_utf8(Command::new(program).args(arguments).output().ok()?.stdout).ok()
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::Stdio;

    use super::super::Group;
    use super::*;

    /// macOS has only this way.
    #[test]
    #[ignore = "needs ps"]
    fn ps_counts_the_memory_of_a_whole_group() {
        let script = r#"python3 -c 'import time; held = b"x" * (50 << 20); print(flush=True); time.sleep(600)'; true"#;
        let mut group = Group::spawn(Command::new("sh").args(["-c", script]).stdout(Stdio::piped())).unwrap();
        group.child().stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        assert!((50 << 20..100 << 20).contains(&memory_from_ps(group.pid())));
    }
}
