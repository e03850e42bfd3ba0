//! Runs the harness once.

use std::{
    env,
    io::{self, Read, Seek},
    process::{Command, Stdio},
    time::Duration,
};

use strategies::Strategy;
use wait_timeout::ChildExt;

use crate::{Benchmark, Engine, Workload, stage::Starter};

/// What a process may take beyond ten times its warming up and measuring.
const PATIENCE: Duration = Duration::from_secs(120);

/// What one process has measured.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub unit: String,
    pub nanoseconds: f64,
    pub bytes: f64,
    /// Before and after the code was compiled.
    pub checksums: [i64; 2],
}

/// Fails with one line that says why.
pub(crate) fn measure(benchmark: &Benchmark, workload: &Workload, starter: &Starter) -> Result<Sample, String> {
    let Starter { engine, strategy, ref class_path, .. } = *starter;
    let mut command = match engine {
        Engine::HotSpot => {
            let mut java = Command::new(benchmark.jdk.as_ref().ok_or("there is no JDK")?.tool("java"));
            if benchmark.jdk.as_ref().and_then(javac::Jdk::version).is_none_or(|version| version >= 21) {
                java.args([
                    "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED",
                    "-Djdk.virtualThreadScheduler.parallelism=1",
                ]);
            }
            java.args(&benchmark.jvm_options).arg("-classpath");
            java
        }
        Engine::Embedded | Engine::Interpreter => {
            let mut launcher = Command::new(&benchmark.launcher);
            // The harness names HotSpot's management classes, for which `run` would choose the JDK's library.
            launcher.args(["run", "--library", "core", "--strategy", strategy.name()]);
            launcher.args(["--jit", if engine == Engine::Embedded { "on" } else { "off" }, "--classpath"]);
            launcher
        }
    };
    let numbers = [
        workload.threads.into(),
        workload.check_rounds.into(),
        benchmark.warm_up.as_millis(),
        benchmark.measure.as_millis(),
    ];
    command.arg(env::join_paths(class_path).map_err(|error| error.to_string())?);
    command.args(["tickweave.bench.Harness", &workload.class]).args(numbers.map(|number| number.to_string()));
    let limit = PATIENCE + (benchmark.warm_up + benchmark.measure) * 10;
    let [output, errors] =
        run(&mut command, limit).map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    output.lines().rev().find_map(parse).ok_or_else(|| {
        // The last cause is the first thing that went wrong.
        let cause = errors.lines().rev().find_map(|line| line.strip_prefix("Caused by: "));
        let first = errors
            .lines()
            .chain(output.lines())
            .find(|line| !line.trim().is_empty() && !line.starts_with("Picked up "));
        cause
            .or(first)
            .unwrap_or("it ended without a result")
            .trim_start_matches("Exception in thread \"main\" ")
            .into()
    })
}

/// Files take the output, so that a talkative workload never waits for a reader.
fn run(command: &mut Command, limit: Duration) -> io::Result<[String; 2]> {
    let files = [tempfile::tempfile()?, tempfile::tempfile()?];
    let mut child = command.stdin(Stdio::null()).stdout(files[0].try_clone()?).stderr(files[1].try_clone()?).spawn()?;
    if child.wait_timeout(limit)?.is_none() {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::other(format!("stopped after {} s; does the workload yield?", limit.as_secs())));
    }
    let [output, errors] = files.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| String::from_utf8_lossy(&bytes).into_owned())
    });
    Ok([output?, errors?])
}

fn parse(line: &str) -> Option<Sample> {
    let ["tickweave-bench", nanoseconds, bytes, cold, warm, unit] = line.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let checksums = [cold.parse().ok()?, warm.parse().ok()?];
    Some(Sample { unit: unit.into(), nanoseconds: nanoseconds.parse().ok()?, bytes: bytes.parse().ok()?, checksums })
}
