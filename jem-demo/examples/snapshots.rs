//! Times saving and restoring a running C64.

use std::{error::Error, time::Instant};

use jem_demo::{C64, CYCLES_PER_FRAME};

fn main() -> Result<(), Box<dyn Error>> {
    let mut c64 = C64::demo(jem_demo::vm(strategies::Builtin::default())?)?;
    let (mut snapshots, mut saves, mut restores, mut replays) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..200 {
        c64.run(CYCLES_PER_FRAME)?;
        let start = Instant::now();
        snapshots.push(c64.snapshot());
        saves.push(start.elapsed());
    }
    for snapshot in snapshots.iter().rev() {
        let start = Instant::now();
        c64.restore(snapshot)?;
        restores.push(start.elapsed());
        let start = Instant::now();
        c64.run(5 * CYCLES_PER_FRAME)?;
        replays.push(start.elapsed());
    }
    for (name, mut times) in [("snapshot", saves), ("restore", restores), ("five frames after a restore", replays)] {
        times.sort();
        println!("{name}: median {:.0?}, longest {:.0?}", times[times.len() / 2], times[times.len() - 1]);
    }
    Ok(())
}
