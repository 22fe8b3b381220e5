//! Saxon and the JDK's XSLTC, in JVMs that are kept warm.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use super::jvm::Jvm;
use super::{errors, shell_line, staged_inputs, written_result};
use crate::backends::backend::{Backend, Exit, Observation};
use crate::backends::engine::{EngineOptions, TRIVIAL_SOURCE, version_line};
use crate::backends::process::{self, Limits};
use crate::backends::shell;
use crate::backends::warm::Warm;
use crate::backends::workspace::{Home, Site, Stage, Workspace};
use crate::{Cancel, Case, Purpose, Trial};

const INSTALL_JDK: &str = "install a JDK with `apt install default-jdk-headless` or `brew install openjdk`";
const SAXON_MAIN: &str = "net.sf.saxon.Transform";
/// Where Debian, Fedora and Homebrew put Saxon.
const SAXON_FOLDERS: [&str; 4] =
    ["/usr/share/java", "/usr/share/java/saxon", "/opt/homebrew/opt/saxon/libexec", "/usr/local/opt/saxon/libexec"];
/// These make short runs faster, and leave nothing in the system's temporary folder.
const TUNING: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];
/// Real stylesheets exceed the JDK's limits on the size of expressions.
const NO_XPATH_LIMITS: [&str; 3] =
    ["-Djdk.xml.xpathExprGrpLimit=0", "-Djdk.xml.xpathExprOpLimit=0", "-Djdk.xml.xpathTotalOpLimit=0"];

pub(super) struct JavaProcessor {
    // First, so that the JVMs end before their folders go.
    jvms: Warm<Jvm>,
    java: PathBuf,
    /// Saxon's class path. Without one, the processor is XSLTC.
    saxon: Option<OsString>,
    runner: Home,
    workspace: Workspace,
    options: EngineOptions,
}

impl JavaProcessor {
    pub fn jdk(site: &Site, options: EngineOptions) -> io::Result<Self> {
        let in_home = |path: &PathBuf| if path.is_dir() { path.join("bin/java") } else { path.clone() };
        let java = find_java(options.path.as_ref().map(in_home), &options)?;
        Self::new(java, None, site, options)
    }

    pub fn saxon(site: &Site, options: EngineOptions) -> io::Result<Self> {
        let class_path = find_saxon(options.path.as_deref())?;
        Self::new(find_java(None, &options)?, Some(class_path), site, options)
    }

    fn new(java: PathBuf, saxon: Option<OsString>, site: &Site, options: EngineOptions) -> io::Result<Self> {
        let workspace = Workspace::new(site.clone())?;
        let runner = Home::new(&site.work_dir)?;
        compile_runner(&java, runner.path())?;
        let jvms = Warm::new("JVM", options.cold, options.notes.clone());
        Ok(Self { jvms, java, saxon, runner, workspace, options })
    }

    fn command(&self, stage: &Stage<'_>) -> Command {
        let mut class_path = self.runner.path().as_os_str().to_owned();
        class_path.extend(self.saxon.iter().flat_map(|saxon| [":".as_ref(), saxon.as_os_str()]));
        let mut command = stage.command(&self.java);
        // A warm JVM must not drop the messages of exceptions that it has seen often.
        command.args(TUNING).args(NO_XPATH_LIMITS).arg("-XX:-OmitStackTraceInFastThrow");
        // The rest is for what the JVM needs besides its heap.
        command.args(self.options.memory_limit.map(|bytes| format!("-Xmx{}m", ((bytes / 2) >> 20).max(16))));
        command.arg("-cp").arg(class_path).args(["Runner", if self.saxon.is_some() { "saxon" } else { "jdk" }]);
        command
    }

    /// XSLTC has no command of its own, so the line hands a few statements to `jshell`.
    fn jshell_line(&self, stylesheet: &Path, source: Option<PathBuf>) -> String {
        let literal = |text: &str| serde_json::Value::from(text).to_string();
        let file = |path: &Path| format!("new StreamSource(new File({}))", literal(&path.to_string_lossy()));
        let trivial = || format!("new StreamSource(new StringReader({}))", literal(TRIVIAL_SOURCE));
        let program = format!(
            "import javax.xml.transform.*; import javax.xml.transform.stream.*; \
             TransformerFactory.newInstance().newTransformer({}).transform({}, new StreamResult(System.out))",
            file(stylesheet),
            source.as_deref().map_or_else(trivial, file),
        );
        let jshell = self.options.path.as_ref().map_or("jshell".into(), |_| self.java.with_file_name("jshell"));
        let limits = NO_XPATH_LIMITS.map(|option| format!("-R{option}")).join(" ");
        format!("{} | {} {limits} -", shell::join(["printf", r"%s\n", &program]), shell::join([jshell]))
    }
}

impl Backend for JavaProcessor {
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation> {
        let stage = self.workspace.stage(case, trial.worker)?;
        let [stylesheet, source] = staged_inputs(&stage, case, &self.options)?;
        let result = stage.temporary().join("result");
        let (jvm, limit) = match self.jvms.take(trial) {
            Some(jvm) => (Some(jvm), limit),
            None => (Jvm::start(&mut self.command(&stage), trial.cancel)?, limit + CLASS_LOADING),
        };
        let Some(mut jvm) = jvm else { return Ok(Observation::new(Exit::Cancelled, Duration::ZERO)) };
        let mut seen = jvm.transform([&stylesheet, &source, &result], limit, trial.cancel)?;
        if jvm.is_running() {
            self.jvms.keep(trial, jvm);
        }
        seen.stdout.extend(written_result(&result));
        stage.restore_paths(&mut seen);
        // At exit 0 both have printed only warnings and the stylesheet's own messages.
        if seen.exit != Exit::Code(0) {
            errors::read(&mut seen, if self.saxon.is_some() { errors::of_saxon } else { errors::of_jdk });
        }
        Ok(seen)
    }

    fn judged(&self, purpose: Purpose, shows: bool) {
        self.jvms.judged(purpose, shows);
    }

    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
        let Some(saxon) = &self.saxon else {
            return self.jshell_line(&locate(case.main().path()), self.options.source.as_deref().map(locate));
        };
        let option = |name: &str, path: PathBuf| OsString::from_iter([name.as_ref(), path.as_os_str()]).into();
        shell_line(case, &self.options, locate, |stylesheet, source| {
            let [java, class_path, main] = ["java", "-cp", SAXON_MAIN].map(PathBuf::from);
            vec![java, class_path, saxon.into(), main, option("-xsl:", stylesheet), option("-s:", source)]
        })
    }

    fn versions(&self) -> Vec<String> {
        let saxon = self.saxon.as_ref().and_then(|class_path| {
            version_line(Command::new(&self.java).arg("-cp").arg(class_path).arg("net.sf.saxon.Version"), "S")
        });
        saxon.into_iter().chain(version_line(Command::new(&self.java).arg("-version"), "version")).collect()
    }
}

/// A JVM's first transformation loads the processor, which is not the case's own work.
const CLASS_LOADING: Duration = Duration::from_secs(3);

fn find_java(given: Option<PathBuf>, options: &EngineOptions) -> io::Result<PathBuf> {
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/java")).filter(|java| java.is_file());
    EngineOptions { path: given.or(in_home), ..options.clone() }.program(&["java"], INSTALL_JDK)
}

/// The class path that holds Saxon: the given one, `CLASSPATH`, or a package's jar.
fn find_saxon(given: Option<&Path>) -> io::Result<OsString> {
    let is_saxon = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let edition = name.strip_prefix("saxon").unwrap_or_default().trim_start_matches(['-', '9']);
        name == "saxon.jar" && !path.is_symlink() && path.parent().is_some_and(|folder| folder.ends_with("saxon"))
            || ["he", "pe", "ee"].iter().any(|known| edition.starts_with(known))
                && name.ends_with(".jar")
                && !["-test", "-xqj"].iter().any(|extra| name.contains(extra))
    };
    let newest_in = |folder: &Path| {
        fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(|path| is_saxon(path)).max()
    };
    let from_environment = env::var_os("CLASSPATH").filter(|paths| env::split_paths(paths).any(|path| is_saxon(&path)));
    let found = match given {
        Some(path) if path.is_file() => Some(path.into()),
        Some(path) => {
            let missing =
                || io::Error::other(format!("{} is neither Saxon's jar nor a folder with it", path.display()));
            Some(newest_in(path).ok_or_else(missing)?.into())
        }
        None => from_environment
            .or_else(|| SAXON_FOLDERS.iter().find_map(|folder| newest_in(folder.as_ref())).map(Into::into)),
    };
    let advice = "Saxon was not found: install it with `apt install libsaxonhe-java` or `brew install saxon`, \
                  or put its jar on CLASSPATH";
    let paths: io::Result<Vec<_>> = env::split_paths(&found.ok_or_else(|| io::Error::other(advice))?)
        .filter(|path| !path.as_os_str().is_empty())
        .map(std::path::absolute)
        .collect();
    env::join_paths(paths?).map_err(io::Error::other)
}

fn compile_runner(java: &Path, folder: &Path) -> io::Result<()> {
    fs::write(folder.join("Runner.java"), include_str!("Runner.java"))?;
    let mut command = Command::new(java);
    command.args(TUNING).args(["--module", "jdk.compiler/com.sun.tools.javac.Main", "-cp", ".", "Runner.java"]);
    let cancel = Cancel::new();
    let seen =
        process::run(command.current_dir(folder).stdin(Stdio::null()), Limits::new(Duration::MAX, None, &cancel))?;
    if seen.is_clean() {
        return Ok(());
    }
    Err(io::Error::other(format!("{} has no compiler for Java 11 or later: {INSTALL_JDK}", java.display())))
}
