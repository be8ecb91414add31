//! One server of either kind: its files, its process, and what it says from outside.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use rustix::process::Signal;
use zabscope::client::Client;
use zabscope::demo::FreePort;
use zabscope_node::Zxid;
use zabscope_node::codec::client::Op;

use super::{PATIENCE, Process, Viewer, wait_for, wait_until};

pub const CLASS_PATH: &str = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar";
/// With these flags the JVM starts in about half the default CPU time.
const LIGHT_JVM: [&str; 4] =
    ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

/// The Apache release whose replies to clients we treat as the reference.
pub const NEWEST: &str = "3.9.4";

/// The class path of a release that Debian lacks.
pub fn class_path_of(release: &str) -> String {
    // The benchmark shares this file, from another directory.
    let above = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let fetch = above.map(|dir| dir.join("tests/fetch-apache")).find(|it| it.exists()).unwrap();
    let jars = super::run(Command::new(fetch).arg(release));
    format!("{}/*:/usr/share/java/slf4j-api.jar:/usr/share/java/slf4j-simple.jar", jars.trim())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ours,
    Apache,
}

pub struct Server {
    pub id: usize,
    /// It may be changed while the server is down, to open one kind's files with the other.
    pub kind: Kind,
    pub observer: bool,
    pub client: FreePort,
    pub election: FreePort,
    pub quorum: FreePort,
    pub http: FreePort,
    /// Its `dataDir`, which holds `zoo.cfg` and the log too.
    pub dir: PathBuf,
    /// Lines for the end of `zoo.cfg`. Each replaces any earlier line with the same key.
    pub settings: Vec<String>,
    pub jvm_flags: Vec<String>,
    /// Selects the Apache release, if `kind` is Apache.
    pub class_path: String,
    pub process: Option<Process>,
}

impl Server {
    pub(super) fn new(id: usize, kind: Kind, dir: PathBuf) -> Self {
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join("myid"), format!("{id}\n")).unwrap();
        let [client, election, quorum, http] = [(); 4].map(|()| FreePort::find().unwrap());
        Self {
            id,
            kind,
            observer: false,
            client,
            election,
            quorum,
            http,
            dir,
            settings: Vec::new(),
            jvm_flags: LIGHT_JVM.map(String::from).into(),
            class_path: CLASS_PATH.into(),
            process: None,
        }
    }

    pub fn cfg(&self) -> PathBuf {
        self.dir.join("zoo.cfg")
    }

    /// The command that runs the server from [`Self::cfg`].
    pub fn command(&self) -> Command {
        let mut command;
        if self.kind == Kind::Ours {
            command = Command::new(crate::binary());
            command.arg("server");
        } else {
            command = Command::new("java");
            command.args(&self.jvm_flags).args(["-cp", &self.class_path]);
            command.arg("org.apache.zookeeper.server.quorum.QuorumPeerMain");
        }
        command.arg(self.cfg());
        command
    }

    /// Runs [`Self::command`], or something wrapped around it.
    pub fn spawn(&mut self, mut command: Command) {
        assert!(self.process.is_none(), "server {} is running", self.id);
        self.process = Some(Process::spawn(&mut command, &self.dir.join("log")));
    }

    /// SIGKILL.
    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn signal(&self, signal: Signal) {
        self.process.as_ref().expect("the server is down").signal(signal);
    }

    /// SIGSTOP, which takes a moment to reach every thread.
    #[track_caller]
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
        let tasks = format!("/proc/{}/task", self.process.as_ref().unwrap().id());
        wait_until("the process to stop", || {
            let mut tasks = fs::read_dir(&tasks).unwrap().flatten();
            tasks.all(|task| {
                fs::read_to_string(task.path().join("stat")).is_ok_and(|stat| stat.contains(") T "))
            })
        });
    }

    #[track_caller]
    pub fn await_exit(&mut self) -> ExitStatus {
        self.process.take().expect("the server is down").await_exit()
    }

    /// Kills the server, and deletes its data.
    pub fn wipe(&mut self) {
        self.kill();
        fs::remove_dir_all(self.dir.join("version-2")).unwrap();
    }

    /// The files in `version-2` whose names begin with `prefix`, oldest first.
    pub fn files(&self, prefix: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.dir.join("version-2")).unwrap().map(Result::unwrap);
        let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        let mut paths: Vec<_> = named.map(|entry| entry.path()).collect();
        paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
        paths
    }

    /// Whether one of its transaction logs holds this text.
    pub fn has_logged(&self, text: &str) -> bool {
        let mut logs = self.files("log.").into_iter().rev().flat_map(fs::read);
        logs.any(|log| log.windows(text.len()).any(|bytes| bytes == text.as_bytes()))
    }

    /// A line of `/proc/<id>/status`, such as `VmRSS` or `VmHWM`.
    pub fn memory_mib(&self, field: &str) -> u64 {
        self.process.as_ref().expect("the server is down").memory_kib(field) >> 10
    }

    /// What `zabscope doctor` prints for its `zoo.cfg`.
    pub fn doctor(&self) -> String {
        let output = Command::new(crate::binary()).arg("doctor").arg(self.cfg()).output().unwrap();
        String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Everything that the server has printed, over all its runs.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.dir.join("log")).unwrap_or_default()).into_owned()
    }

    #[track_caller]
    pub fn await_log(&self, text: &str) {
        wait_until(&format!("server {} to log {text:?}", self.id), || self.log().contains(text));
    }

    pub fn word(&self, word: &str) -> Option<String> {
        super::word(self.client.address, word)
    }

    /// Sends a four-letter word, and returns the value on the line that begins with `label`.
    pub fn figure(&self, word: &str, label: &str) -> Option<String> {
        Some(self.word(word)?.lines().find_map(|line| line.strip_prefix(label))?.trim().to_owned())
    }

    /// `leader`, `follower`, `observer` or `standalone`; `None` unless it serves.
    pub fn mode(&self) -> Option<String> {
        let answer = super::quick_srvr(self.client.address)?;
        answer.lines().find_map(|line| line.strip_prefix("Mode: ")).map(String::from)
    }

    pub fn zxid(&self) -> Option<Zxid> {
        self.figure("srvr", "Zxid:")?.parse().ok()
    }

    #[track_caller]
    pub fn await_mode(&self) -> String {
        wait_for(&format!("server {} to serve", self.id), || self.mode())
    }

    /// Waits until it is up and says that it does not serve.
    #[track_caller]
    pub fn await_not_serving(&self) {
        let sentence = "This ZooKeeper instance is not currently serving requests\n";
        let what = format!("server {} not to serve", self.id);
        wait_until(&what, || self.word("srvr").as_deref() == Some(sentence));
    }

    #[track_caller]
    pub fn inspect(&self) -> Viewer {
        Viewer::connect(self.http.address)
    }

    /// Opens a session, retrying until the server accepts it.
    #[track_caller]
    pub fn connect(&self) -> Client {
        let connect = || Client::connect(self.client.address, PATIENCE * 4, PATIENCE).ok();
        wait_for(&format!("a session on server {}", self.id), connect)
    }

    pub fn connect_as_super(&self) -> Client {
        let (mut client, credential) = (self.connect(), b"super:test");
        client.call(&Op::Auth { scheme: "digest", credential }).unwrap().result.unwrap();
        client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().filter(|line| !line.starts_with("\tat ")).collect();
            let end = lines[lines.len().saturating_sub(40)..].join("\n");
            eprintln!("--- server {} ({:?})\n{end}", self.id, self.kind);
        }
    }
}
