//! How much has been logged and not yet committed, which a quorum that stalls lets grow.

use std::collections::VecDeque;

use zabscope_core::{DiskOp, Txn, Zxid};

/// Beyond this, clients are held back.
const MAX_BYTES: usize = 32 << 20;
/// What a transaction costs in the queues that it passes through, beyond its own bytes.
const TXN_OVERHEAD: usize = 128;

pub fn cost(txn: &Txn) -> usize {
    txn.bytes.len() + TXN_OVERHEAD
}

#[derive(Default)]
pub struct Uncommitted {
    txns: VecDeque<(Zxid, usize)>,
    bytes: usize,
}

impl Uncommitted {
    pub fn note(&mut self, op: &DiskOp) {
        match op {
            DiskOp::Append(txn) => {
                self.txns.push_back((txn.zxid, cost(txn)));
                self.bytes += cost(txn);
            }
            DiskOp::Truncate(_) | DiskOp::Install(..) => *self = Self::default(),
            _ => {}
        }
    }

    pub fn forget_through(&mut self, applied: Zxid) {
        while let Some(&(_, bytes)) = self.txns.front().filter(|(zxid, _)| *zxid <= applied) {
            self.bytes -= bytes;
            self.txns.pop_front();
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= MAX_BYTES
    }
}
