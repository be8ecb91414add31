//! What ends a process.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

/// Resolves with the name of SIGTERM or SIGINT. They are caught from this call on.
pub fn stop_signal() -> io::Result<impl Future<Output = &'static str>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => "SIGTERM",
            _ = interrupt.recv() => "SIGINT",
        }
    })
}

/// Resolves when standard input closes, as a parent's pipe does however the parent ends.
pub fn parent_gone() -> io::Result<impl Future<Output = &'static str>> {
    // A frozen process reads nothing. Elsewhere, the kernel hangs up on a stopped process
    // group that has been orphaned.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    Ok(async {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await;
        "the parent process has gone"
    })
}

/// A broken invariant on any thread stops the whole server, in debug builds too.
pub fn exit_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
}
