//! Saxon and the JDK's XSLTC, in JVMs that are kept warm.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use super::jvm::{Jvm, complaint};
use super::saxon::Saxon;
use super::transformation::{Parameter, Paths, Task, address_of};
use super::{errors, written_result};
use crate::judge::{Exit, Locate, Note, Observation, Profile, Program, Request};
use crate::programs::builtin::{BuiltinOptions, TRIVIAL_SOURCE, version_line};
use crate::programs::process::{self, Limits};
use crate::programs::shell;
use crate::programs::warm::Warm;
use crate::programs::workspace::{Guest, Home, Stage, Workspace};
use crate::session::Variant;
use crate::{Cancel, Case};

const INSTALL_JDK: &str = "install a JDK with `apt install default-jdk-headless` or `brew install openjdk`";
const SAXON_MAIN: &str = "net.sf.saxon.Transform";
/// These make short runs faster, and leave nothing in the system's temporary folder.
const TUNING: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];
/// Real stylesheets exceed the JDK's limits on the size of expressions.
const NO_XPATH_LIMITS: [&str; 3] =
    ["-Djdk.xml.xpathExprGrpLimit=0", "-Djdk.xml.xpathExprOpLimit=0", "-Djdk.xml.xpathTotalOpLimit=0"];

/// A stylesheet, and a source too.
const WARM_UP: &str = r#"<a xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" b="{count(//*[@b])}"/>"#;

pub(super) struct JavaProcessor {
    // First, so that the JVMs end before their folders go.
    jvms: Warm<Jvm>,
    java: PathBuf,
    /// Saxon's class path. Without one, the processor is XSLTC.
    saxon: Option<OsString>,
    runner: Home,
    workspace: Workspace,
    task: Task,
    options: BuiltinOptions,
}

impl JavaProcessor {
    pub fn jdk(task: Task, options: BuiltinOptions) -> io::Result<Self> {
        let in_home = |path: &PathBuf| if path.is_dir() { path.join("bin/java") } else { path.clone() };
        let java = find_java(options.path.as_ref().map(in_home), &options)?;
        Self::new(java, None, task, options)
    }

    pub fn saxon(task: Task, options: BuiltinOptions) -> io::Result<Self> {
        let Saxon { jar, class_path } = Saxon::find(options.path.as_deref())?;
        let _ = options.notes.send(Note::Using(jar.display().to_string()));
        let mut saxon = Self::new(find_java(None, &options)?, Some(class_path), task, options)?;
        if !saxon.task.transformation.catalogs.is_empty() && !saxon.run_java(&["Runner", "find-resolver"])?.is_clean() {
            let lack = "Saxon reads catalogs only with xmlresolver or Apache's xml-resolver on its class path";
            if !saxon.task.transformation.are_catalogs_inherited {
                return Err(io::Error::other(lack));
            }
            saxon.task.transformation.catalogs.clear();
            let _ = saxon.options.notes.send(Note::Warning(format!("{lack}, so XML_CATALOG_FILES has no effect.")));
        }
        Ok(saxon)
    }

    fn new(java: PathBuf, saxon: Option<OsString>, task: Task, options: BuiltinOptions) -> io::Result<Self> {
        let workspace = task.workspace(&java, &options, Guest::Processor)?;
        let runner = Home::new(&task.site.work_dir)?;
        let jvms = Warm::new(options.cold);
        let processor = Self { jvms, java, saxon, runner, workspace, task, options };
        processor.compile_runner()?;
        Ok(processor)
    }

    fn compile_runner(&self) -> io::Result<()> {
        let mut words = vec!["--module", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none", "Runner.java"];
        fs::write(self.runner.path().join("Runner.java"), include_str!("Runner.java"))?;
        if self.saxon.is_some() && self.may_compile_once() {
            fs::write(self.runner.path().join("CompiledSaxon.java"), include_str!("CompiledSaxon.java"))?;
            words.push("CompiledSaxon.java");
        } else {
            // The compiler refuses a class path with a damaged jar in it, even one that it does not need.
            words.extend(["-cp", "."]);
        }
        let seen = self.run_java(&words)?;
        let java = self.java.display();
        match complaint(&seen) {
            _ if seen.is_clean() => Ok(()),
            Some(cause) if !seen.printed().contains("jdk.compiler") => {
                Err(io::Error::other(format!("{java} fails: {cause}")))
            }
            _ => Err(io::Error::other(format!("{java} has no compiler for Java 11 or later: {INSTALL_JDK}"))),
        }
    }

    /// Runs a short program in the runner's folder.
    fn run_java(&self, words: &[&str]) -> io::Result<Observation> {
        let mut command = Command::new(&self.java);
        command.args(tuning()).args(words).env("CLASSPATH", self.class_path()).current_dir(self.runner.path());
        process::run(command.stdin(Stdio::null()), Limits::new(Duration::MAX, None, &Cancel::new()))
    }

    fn class_path(&self) -> OsString {
        let mut class_path = self.runner.path().as_os_str().to_owned();
        class_path.extend(self.saxon.iter().flat_map(|saxon| [":".as_ref(), saxon.as_os_str()]));
        class_path
    }

    /// Each version of Saxon takes catalogs in another way, and only its command is the same in all.
    fn may_compile_once(&self) -> bool {
        let transformation = &self.task.transformation;
        transformation.stylesheet.is_some() && (self.saxon.is_none() || transformation.catalogs.is_empty())
    }

    /// The words that `Runner.Request` reads. A result is confirmed in the way that the printed command runs it.
    fn words(&self, paths: Paths, result: &Path, request: &Request<'_>) -> Vec<OsString> {
        let transformation = &self.task.transformation;
        let reuses_stylesheet = self.may_compile_once() && !request.demand.is_cold;
        let mut words = vec![
            reuses_stylesheet.to_string().into(),
            paths.stylesheet.into(),
            paths.source.into(),
            result.into(),
            transformation.initial_template.clone().unwrap_or_default().into(),
            transformation.initial_mode.clone().unwrap_or_default().into(),
            catalog_list(&paths.catalogs).into(),
        ];
        words.extend(self.task.parameters(request.demand.variant).iter().map(|parameter| parameter.to_string().into()));
        words
    }

    fn saxon_line(&self, class_path: &OsString, paths: Paths, variant: &Variant) -> String {
        let option = |name: &str, path: PathBuf| OsString::from_iter([name.as_ref(), path.as_os_str()]);
        let mut words = vec!["java".into(), "-cp".into(), class_path.clone(), SAXON_MAIN.into()];
        words.push(option("-xsl:", paths.stylesheet));
        words.extend((!self.task.starts_without_source()).then(|| option("-s:", paths.source)));
        let transformation = &self.task.transformation;
        words.extend(transformation.initial_template.iter().map(|name| format!("-it:{name}").into()));
        words.extend(transformation.initial_mode.iter().map(|name| format!("-im:{name}").into()));
        words
            .extend((!paths.catalogs.is_empty()).then(|| format!("-catalog:{}", catalog_list(&paths.catalogs)).into()));
        words.extend(self.task.parameters(variant).iter().map(|parameter| parameter.to_string().into()));
        self.task.shell_line(shell::join(words))
    }

    /// A new JVM, or `None` if that was cancelled. Where CPU time counts, it has loaded the processor already.
    fn start(&self, stage: &Stage<'_>, case: &Case, request: &Request<'_>) -> io::Result<Option<Jvm>> {
        let Some(mut jvm) = Jvm::start(&mut self.command(stage)?, request.cancel)? else { return Ok(None) };
        if request.cpu_limit.is_none() {
            return Ok(Some(jvm));
        }
        let mut paths = self.task.staged(stage, case)?;
        paths.source = stage.temporary().join("warm-up.xsl");
        fs::write(&paths.source, WARM_UP)?;
        if self.task.transformation.stylesheet.is_none() {
            paths.stylesheet = paths.source.clone();
        }
        let words = self.words(paths, &stage.temporary().join("warm-up.out"), request);
        match jvm.transform(&words, Limits::new(Profile::PLAIN.first_limit, None, request.cancel))?.exit {
            Exit::Cancelled => Ok(None),
            _ if jvm.is_running() => Ok(Some(jvm)),
            exit => Err(io::Error::other(format!("the stylesheet ends with {exit} on a source of one element"))),
        }
    }

    fn command(&self, stage: &Stage<'_>) -> io::Result<Command> {
        let mut command = stage.command(&self.java)?;
        command.arg(OsString::from_iter(["-Djava.io.tmpdir=".as_ref(), stage.temporary().as_os_str()]));
        // A warm JVM must not drop the messages of exceptions that it has seen often.
        command.args(tuning()).args(NO_XPATH_LIMITS).arg("-XX:-OmitStackTraceInFastThrow");
        // The rest is for what the JVM needs besides its heap.
        command.args(self.options.memory_limit.map(|bytes| format!("-Xmx{}m", ((bytes / 2) >> 20).max(16))));
        command.arg("-cp").arg(self.class_path()).args(["Runner", if self.saxon.is_some() { "saxon" } else { "jdk" }]);
        Ok(command)
    }

    /// XSLTC has no command of its own, so the line hands a few statements to `jshell`.
    fn jshell_line(&self, paths: Paths, variant: &Variant) -> String {
        let literal = |text: &str| serde_json::Value::from(text).to_string();
        let file = |path: &Path| format!("new StreamSource(new File({}))", literal(&path.to_string_lossy()));
        let trivial = || format!("new StreamSource(new StringReader({}))", literal(TRIVIAL_SOURCE));
        let source = if self.task.has_source() { file(&paths.source) } else { trivial() };
        let mut program = "import javax.xml.transform.*; import javax.xml.transform.stream.*; ".to_owned();
        if !paths.catalogs.is_empty() {
            let address = |path: &PathBuf| format!("new File({}).toURI()", literal(&path.to_string_lossy()));
            let addresses: Vec<String> = paths.catalogs.iter().map(|path| address(path) + r#" + ";""#).collect();
            program += &format!(r#"System.setProperty("javax.xml.catalog.files", {}); "#, addresses.join(" + "));
            program += r#"System.setProperty("javax.xml.catalog.resolve", "continue"); "#;
        }
        program += &format!("var it = TransformerFactory.newInstance().newTransformer({}); ", file(&paths.stylesheet));
        for Parameter { name, value } in self.task.parameters(variant) {
            program += &format!("it.setParameter({}, {}); ", literal(&name), literal(&value));
        }
        program += &format!("it.transform({source}, new StreamResult(System.out))");
        let jshell = self.options.path.as_ref().map_or("jshell".into(), |_| self.java.with_file_name("jshell"));
        let limits = NO_XPATH_LIMITS.map(|option| format!("-R{option}")).join(" ");
        format!("{} | {} {limits} -", shell::join(["printf", r"%s\n", &program]), shell::join([jshell]))
    }
}

impl Program for JavaProcessor {
    fn run(&self, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let moved = self.workspace.for_variant(request.demand.variant)?;
        let stage = moved.as_ref().unwrap_or(&self.workspace).stage(case, request.worker)?;
        let paths = self.task.staged(&stage, case)?;
        let result = stage.temporary().join("result");
        let waiting = self.jvms.take(request);
        let is_warm = waiting.is_some();
        let (jvm, limit) = match waiting {
            Some(jvm) => (Some(jvm), request.limit),
            None => (self.start(&stage, case, request)?, request.limit + CLASS_LOADING),
        };
        let Some(mut jvm) = jvm else { return Ok(Observation::new(Exit::Cancelled, Duration::ZERO)) };
        let mut seen =
            jvm.transform(&self.words(paths, &result, request), Limits::of(None, &Request { limit, ..*request }))?;
        if jvm.is_running() {
            self.jvms.keep(request, jvm);
        }
        seen.is_warm = is_warm;
        seen.stdout.extend(written_result(&result));
        if request.wants_files {
            seen.written = stage.result_documents();
        }
        stage.finish(&mut seen);
        // At exit 0 both have printed only warnings and the stylesheet's own messages.
        if seen.exit != Exit::Code(0) {
            errors::read(&mut seen, if self.saxon.is_some() { errors::of_saxon } else { errors::of_jdk });
        }
        Ok(seen)
    }

    fn profile(&self) -> Profile {
        Profile { may_run_warm: !self.options.cold, warm_process: Some("JVM"), ..Profile::PLAIN }
    }

    fn command_line(&self, case: &Case, variant: &Variant, locate: Locate<'_>) -> String {
        let paths = self.task.printed(case, locate);
        match &self.saxon {
            Some(class_path) => self.saxon_line(class_path, paths, variant),
            None => self.jshell_line(paths, variant),
        }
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

fn find_java(given: Option<PathBuf>, options: &BuiltinOptions) -> io::Result<PathBuf> {
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/java")).filter(|java| java.is_file());
    BuiltinOptions { path: given.or(in_home), ..options.clone() }.program(&["java"], INSTALL_JDK)
}

/// The simplest collector starts fastest, but a JVM refuses a second one besides the user's.
fn tuning() -> impl Iterator<Item = &'static str> {
    let names_collector =
        |options: String| options.split_whitespace().any(|it| it.contains("+Use") && it.ends_with("GC"));
    let variables = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];
    let has_collector = variables.iter().any(|name| env::var(name).is_ok_and(names_collector));
    TUNING.into_iter().chain((!has_collector).then_some("-XX:+UseSerialGC"))
}

fn catalog_list(catalogs: &[PathBuf]) -> String {
    catalogs.iter().map(|path| address_of(path)).collect::<Vec<_>>().join(";")
}
