//! Shares out tests that may run at once among as many JVMs as pay.

use std::time::Duration;

use crate::project::balance::balance;

/// Tests that must run in one JVM, by their index.
#[derive(Clone, Default)]
pub(super) struct Piece {
    pub tests: Vec<usize>,
    pub time: Duration,
}

impl Piece {
    pub fn joining<'p>(pieces: impl IntoIterator<Item = &'p Piece>) -> Self {
        let mut whole = Self::default();
        for piece in pieces {
            whole.tests.extend(&piece.tests);
            whole.time += piece.time;
        }
        whole
    }
}

/// The pieces of one class, or of linked classes. Each JVM that gets one runs the class's fixtures.
pub(super) type Cluster = Vec<Piece>;

pub(super) struct Sharing {
    /// One for each JVM.
    pub shares: Vec<Piece>,
    /// Until the last has ended.
    pub time: Duration,
}

/// The quickest way with at most `most` JVMs, each of which delays all by `price`.
pub(super) fn share_out(clusters: &[Cluster], most: usize, price: Duration) -> Sharing {
    let wholes: Vec<Piece> = clusters.iter().map(Piece::joining).collect();
    let total: Duration = wholes.iter().map(|whole| whole.time).sum();
    let piece_count = clusters.iter().map(Vec::len).sum();

    let mut best = Sharing {
        shares: vec![Piece::joining(&wholes)],
        time: total + price,
    };
    for jvms in 2..=most.min(piece_count) {
        // Only a class that takes much of a JVM's time is worth parting.
        let longest_whole = total / (2 * jvms as u32);
        let mut pieces: Vec<&Piece> = Vec::new();
        for (cluster, whole) in clusters.iter().zip(&wholes) {
            if whole.time > longest_whole {
                pieces.extend(cluster);
            } else {
                pieces.push(whole);
            }
        }

        let shares = balanced(&pieces, jvms);
        let longest = shares.iter().map(|share| share.time).max();
        let time = longest.unwrap_or_default() + price * shares.len() as u32;
        // A tie goes to more JVMs, as times that are only guessed may be far too short.
        if time <= best.time {
            best = Sharing { shares, time };
        }
    }
    best
}

fn balanced(pieces: &[&Piece], jvms: usize) -> Vec<Piece> {
    let times: Vec<Duration> = pieces.iter().map(|piece| piece.time).collect();
    let mut by_jvm = vec![Vec::new(); jvms.min(pieces.len())];
    for (&piece, jvm) in pieces.iter().zip(balance(&times, jvms)) {
        by_jvm[jvm].push(piece);
    }
    by_jvm.into_iter().map(Piece::joining).collect()
}
