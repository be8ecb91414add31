//! Apache's log, snapshot and epoch files.

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// `commitLogCount`: how many replayed transactions stay in memory.
    pub commit_log_count: u32,
    /// `snapshotSizeFactor`: how much log, relative to a snapshot, may be read for a DIFF.
    pub snapshot_size_factor: f64,
    /// `preAllocSize`, in bytes: the step by which a log file grows.
    pub pre_alloc: u64,
    /// `autopurge.snapRetainCount`.
    pub snap_retain_count: u32,
}

impl Default for Settings {
    /// Apache's.
    fn default() -> Self {
        Self {
            commit_log_count: 500,
            snapshot_size_factor: 0.33,
            pre_alloc: 64 << 20,
            snap_retain_count: 3,
        }
    }
}
