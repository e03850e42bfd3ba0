use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Instant,
};

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jem_demo::{C64, CYCLES_PER_SECOND, FlatMachine, Halt, Pace, Program, Roms, Window};
use tickweave::vm::{Builder, Jit};

use super::{Status, options::StrategyOptions};

/// How long a headless run goes on after the last typed key: with a program, five emulated minutes.
const DEFAULT_CYCLES: u64 = 20_000_000;
const DEFAULT_PROGRAM_CYCLES: u64 = 300_000_000;
const CYCLES_PER_UPDATE: u64 = 200_000;
const DEFAULT_SCREENSHOT: &str = "tickweave-demo.png";
const DEFAULT_STATE_FILE: &str = "tickweave-demo.state";

/// Runs a Commodore 64 whose chips are Java serial threads
#[derive(Args)]
pub struct Demo {
    /// A program to start once BASIC is ready [default: the built-in demo, or BASIC with --roms or --type]
    prg: Option<PathBuf>,
    /// Runs as fast as possible, without a window
    #[arg(long)]
    headless: bool,
    /// Stops after this many cycles, such as 20_000_000 or 20M
    #[arg(long, value_name = "N", value_parser = parse_cycles)]
    cycles: Option<u64>,
    /// The folder with the basic, kernal and chargen ROMs [default: that of Debian's open-roms]
    #[arg(long, value_name = "DIR")]
    roms: Option<PathBuf>,
    /// Types this and Return once BASIC is ready; \n also stands for Return
    #[arg(long = "type", value_name = "TEXT", allow_hyphen_values = true)]
    text: Option<String>,
    /// Saves the screen at the end [default when headless: tickweave-demo.png]
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Starts from a save state, which has the ROMs and the program
    #[arg(long, value_name = "FILE", conflicts_with_all = ["prg", "roms", "flat"])]
    load_state: Option<PathBuf>,
    /// Saves the machine's state at the end
    #[arg(long, value_name = "FILE", conflicts_with = "flat")]
    save_state: Option<PathBuf>,
    /// Runs the processor alone on this image of its memory, until an instruction jumps to itself
    #[arg(long, value_name = "IMAGE", requires = "start", conflicts_with_all = ["prg", "roms", "text", "screenshot"])]
    flat: Option<PathBuf>,
    /// Where --flat starts, such as 0x400, $400 or 1024
    #[arg(long, value_name = "ADDR", requires = "flat", value_parser = parse_address)]
    start: Option<u16>,
    /// Writes the machine's classes, not yet rewritten, to a jar or folder, and runs nothing
    #[arg(long, value_name = "FILE.jar", exclusive = true)]
    save_classes: Option<PathBuf>,
    /// When the VM compiles to machine code: on, off or eager
    #[arg(long, value_name = "WHEN", default_value = "on")]
    jit: Jit,
    #[command(flatten)]
    strategy: StrategyOptions,
}

impl Demo {
    pub fn run(self) -> Status {
        if let Some(path) = &self.save_classes {
            tickweave::write_files(jem_demo::class_files(), path)?;
            return Ok(ExitCode::SUCCESS);
        }
        let vm = jem_demo::vm(self.strategy.strategy())?.jit(self.jit);
        match (&self.flat, self.start) {
            (Some(image), Some(start)) => self.run_flat(FlatMachine::new(vm, &Program::read_image(image)?, start)?),
            _ => self.run_c64(self.machine(vm)?),
        }
    }

    fn machine(&self, vm: Builder) -> Result<C64, Box<dyn std::error::Error>> {
        let mut c64 = if let Some(path) = &self.load_state {
            let mut c64 = C64::demo(vm)?;
            c64.load_state(path)?;
            c64
        } else if self.prg.is_none() && self.roms.is_none() && self.text.is_none() {
            C64::demo(vm)?
        } else {
            let program = self.prg.as_deref().map(Program::read_prg).transpose()?;
            C64::with_roms(vm, &Roms::find(self.roms.as_deref())?, program)?
        };
        c64.type_lines(self.text.as_deref().unwrap_or_default())?;
        Ok(c64)
    }

    fn run_c64(&self, mut c64: C64) -> Status {
        let no_window = |error: &_| eprintln!("Running headless, since no window can be opened ({error})");
        let state_file = self.save_state.clone().or(self.load_state.clone()).unwrap_or(DEFAULT_STATE_FILE.into());
        let window = if self.headless { None } else { Window::open(state_file).inspect_err(no_window).ok() };
        let default_screenshot = window.is_none().then_some(Path::new(DEFAULT_SCREENSHOT));
        let pace = match window {
            Some(window) => window.run(&mut c64, self.cycles.unwrap_or(u64::MAX))?,
            None => self.run_headless(&mut c64)?,
        };

        if let Some(failure) = c64.failure_to_start()? {
            eprintln!("warning: {failure}");
        }
        if let Some(address) = c64.jammed_at()? {
            writeln!(io::stdout(), "jammed at ${address:04X}")?;
        }
        if let Some(code) = c64.exit_code() {
            writeln!(io::stdout(), "$D7FF = {code}")?;
        }
        let mut saved = Ok(());
        if let Some(path) = &self.save_state {
            match c64.save_state(path) {
                Ok(()) => writeln!(io::stdout(), "state: {}", path.display())?,
                Err(error) => saved = Err(error),
            }
        }
        if let Some(path) = self.screenshot.as_deref().or(default_screenshot) {
            match c64.picture()?.save(path) {
                Ok(()) => writeln!(io::stdout(), "screenshot: {}", path.display())?,
                Err(error) if self.screenshot.is_none() => eprintln!("warning: no screenshot: {error}"),
                Err(error) => saved = Err(error),
            }
        }
        report(c64.cycles(), pace, c64.checksum()?)?;
        saved?;
        Ok(c64.exit_code().unwrap_or(0).into())
    }

    fn run_headless(&self, c64: &mut C64) -> Result<Pace, jem_demo::Error> {
        let (started, first) = (Instant::now(), c64.cycles());
        let default = if self.prg.is_some() { DEFAULT_PROGRAM_CYCLES } else { DEFAULT_CYCLES };
        let mut end = first + self.cycles.unwrap_or(default);
        let progress = progress("{wide_bar} {human_pos} of {human_len} cycles, {eta} left");
        while c64.cycles() < end && c64.exit_code().is_none() {
            c64.run(CYCLES_PER_UPDATE.min(end - c64.cycles()))?;
            if self.cycles.is_none() && c64.is_typing() {
                end = c64.cycles() + default;
            }
            progress.set_length(end - first);
            progress.set_position(c64.cycles() - first);
        }
        Ok(Pace { cycles: c64.cycles() - first, elapsed: started.elapsed() })
    }

    fn run_flat(&self, mut machine: FlatMachine) -> Status {
        let end = self.cycles.unwrap_or(u64::MAX);
        let (started, progress) = (Instant::now(), progress("{spinner} {human_pos} cycles in {elapsed}"));
        let mut halt = None;
        while halt.is_none() && machine.cycles() < end {
            halt = machine.run(CYCLES_PER_UPDATE.min(end - machine.cycles()))?;
            progress.set_position(machine.cycles());
        }
        drop(progress);
        match halt {
            Some(Halt::Trapped(address)) => writeln!(io::stdout(), "trapped at ${address:04X}")?,
            Some(Halt::Jammed(address)) => writeln!(io::stdout(), "jammed at ${address:04X}")?,
            None => writeln!(io::stdout(), "still running")?,
        }
        let pace = Pace { cycles: machine.cycles(), elapsed: started.elapsed() };
        report(machine.cycles(), pace, machine.checksum()?)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// It shows only on a terminal, and goes when it is dropped.
fn progress(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

fn report(cycles: u64, pace: Pace, checksum: u64) -> io::Result<()> {
    let hertz = pace.cycles as f64 / pace.elapsed.as_secs_f64().max(1e-9);
    let (megahertz, ratio) = (hertz / 1e6, hertz / CYCLES_PER_SECOND as f64);
    writeln!(
        io::stdout(),
        "cycles: {cycles}\nspeed: {megahertz:.2} MHz ({ratio:.1}x real time)\nchecksum: {checksum:016x}"
    )
}

fn parse_cycles(text: &str) -> Result<u64, &'static str> {
    let text = text.replace('_', "").to_lowercase().replace('k', "e3").replace('m', "e6");
    let count =
        text.parse().ok().filter(|count: &f64| (0.0..1e15).contains(count) && (count - count.round()).abs() < 1e-3);
    count.map(|count| count.round() as u64).ok_or("expected a whole number of cycles, such as 20000000 or 20M")
}

fn parse_address(text: &str) -> Result<u16, &'static str> {
    let address = match ["0x", "0X", "$"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        Some(digits) => u16::from_str_radix(digits, 16).ok(),
        // 0400 may well be meant as hex.
        None => text.parse().ok().filter(|_| text == "0" || !text.starts_with('0')),
    };
    address.ok_or("expected an address up to 0xFFFF, such as 0x400, $400 or 1024")
}
