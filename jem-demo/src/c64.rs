//! Drives the Java machine from Rust, one [`Executor::tick`] a cycle.

mod state;

use context::{Executor, Status};
use vm::{Array, Builder, Object};

use crate::{
    Error, Picture, Program, Roms,
    basic::{self, KEY_COUNT},
    keyboard::{self, Chord, Typist},
};

/// The speed of a PAL machine.
pub const CYCLES_PER_SECOND: u64 = 985_248;
/// 312 lines of 63 cycles.
pub const CYCLES_PER_FRAME: u64 = 19_656;

const BOOT_LIMIT_SECONDS: u64 = 10;
const RESET_VECTOR: usize = 0xFFFC;

/// What is held down, apart from the keys that are being typed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// The key between pin A of CIA 1's port A and pin B of its port B is bit 8 A + B.
    pub keys: Chord,
    /// For ports 1 and 2: up, down, left, right and fire, from bit 0.
    pub joysticks: [u8; 2],
    /// The RESTORE key.
    pub restore: bool,
}

/// All of the machine's state that is not in the guest.
#[derive(Clone, Default)]
struct Host {
    cycles: u64,
    exit_code: Option<u8>,
    has_roms: bool,
    basic_is_ready: bool,
    program: Option<Program>,
    /// The program, once it has been loaded.
    started: Option<Program>,
    typist: Typist,
    controls: Controls,
}

/// A machine's state at one cycle.
pub struct Snapshot(context::Snapshot, Host);

/// A Commodore 64 on an embedded VM of its own. Each constructor takes the result of [`vm()`](crate::vm()).
pub struct C64 {
    executor: Executor,
    machine: Object,
    ram: Array<u8>,
    host: Host,
}

impl C64 {
    /// A machine that runs the demo program.
    pub fn demo(vm: Builder) -> Result<Self, Error> {
        Self::new(vm, |executor| executor.call_static("tickweave.c64.Demo", "machine", ()))
    }

    /// A machine that boots into BASIC, and then loads and starts `program`.
    pub fn with_roms(vm: Builder, roms: &Roms, program: Option<Program>) -> Result<Self, Error> {
        let mut c64 = Self::new(vm, new_machine)?;
        for (address, bytes) in &roms.0 {
            c64.burn(*address, bytes)?;
        }
        c64.host.has_roms = true;
        c64.host.program = program;
        Ok(c64)
    }

    /// A machine with empty ROMs that starts at the first byte of `program`.
    pub fn without_roms(vm: Builder, program: &Program) -> Result<Self, Error> {
        let mut c64 = Self::new(vm, new_machine)?;
        c64.burn(RESET_VECTOR, &(program.address as u16).to_le_bytes())?;
        program.copy_to(c64.executor.slice_mut(&c64.ram)?);
        Ok(c64)
    }

    fn new(vm: Builder, make: impl FnOnce(&mut Executor) -> vm::Result<Object>) -> Result<Self, Error> {
        let mut executor = Executor::new(vm)?;
        let machine = make(&mut executor)?;
        let chips: Object = executor.call(&machine, "chips", ())?;
        for index in 0..executor.length(&chips)? {
            let chip = executor.element(&chips, index)?;
            executor.spawn(&chip)?;
        }
        let ram = executor.call(&machine, "ram", ())?;
        Ok(Self { executor, machine, ram, host: Host::default() })
    }

    fn burn(&mut self, address: usize, bytes: &[u8]) -> Result<(), Error> {
        let rom: Array<u8> = self.executor.call(&self.machine, "rom", ())?;
        self.executor.slice_mut(&rom)?[address..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// Types on the keyboard, once BASIC is ready and the program has been started.
    pub fn type_text(&mut self, text: &str) -> Result<(), Error> {
        for character in text.chars() {
            let chord = keyboard::chord(character).ok_or(Error::NoSuchKey(character))?;
            self.host.typist.press(chord);
            self.host.typist.release(chord);
        }
        Ok(())
    }

    /// Types each line and then Return. A line ends with any line break, or with the two characters `\n`.
    pub fn type_lines(&mut self, text: &str) -> Result<(), Error> {
        let text = text.replace("\\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        text.lines().try_for_each(|line| self.type_text(&format!("{line}\n")))
    }

    /// Why BASIC or the program has not started, if it has not.
    pub fn failure_to_start(&self) -> Result<Option<String>, Error> {
        let Host { cycles, has_roms, basic_is_ready, program, started, exit_code, .. } = &self.host;
        if let Some(program) = started.as_ref().filter(|_| exit_code.is_none()) {
            return Ok(basic::failure_to_start(program, self.ram()?));
        }
        let consequence = if program.is_some() { ", so the program was never loaded" } else { "" };
        let cure = "Run it for longer, or check that the ROMs are a C64's, and one set";
        let is_waiting = *has_roms && !basic_is_ready && exit_code.is_none();
        Ok(is_waiting.then(|| format!("BASIC did not print READY in {cycles} cycles{consequence}. {cure}")))
    }

    /// Whether some text has yet to be typed.
    pub fn is_typing(&self) -> bool {
        !self.host.typist.is_idle()
    }

    /// Holds keys and joysticks, from the next frame on.
    pub fn set_controls(&mut self, controls: Controls) {
        self.host.controls = controls;
    }

    /// Runs for this many cycles, or until the program has written to $D7FF.
    pub fn run(&mut self, cycles: u64) -> Result<(), Error> {
        let end = self.host.cycles.saturating_add(cycles);
        while self.host.cycles < end && self.host.exit_code.is_none() {
            if self.host.cycles.is_multiple_of(CYCLES_PER_FRAME) {
                self.start_frame()?;
            }
            let frame_end = (self.host.cycles + 1).next_multiple_of(CYCLES_PER_FRAME);
            if tick_until(&mut self.executor, &mut self.host.cycles, frame_end.min(end))? {
                self.host.exit_code = Some(self.executor.call::<i32>(&self.machine, "exitCode", ())? as u8);
            }
        }
        Ok(())
    }

    /// Input changes only here, so a run does not depend on how it is split into calls.
    fn start_frame(&mut self) -> Result<(), Error> {
        let (host, ram) = (&mut self.host, self.executor.slice_mut(&self.ram)?);
        if host.has_roms && !host.basic_is_ready {
            host.basic_is_ready = basic::shows_prompt(ram);
            if let Some(program) = host.program.take_if(|_| host.basic_is_ready) {
                basic::start(&program, ram);
                host.started = Some(program);
            }
            let awaited = host.program.is_some() || !host.typist.is_idle();
            if !host.basic_is_ready && awaited && host.cycles > BOOT_LIMIT_SECONDS * CYCLES_PER_SECOND {
                return Err(Error::NeverReady(BOOT_LIMIT_SECONDS));
            }
        }
        // The KERNAL drops keys when it has ten waiting.
        let may_press = !host.has_roms || host.basic_is_ready && !(9..=10).contains(&ram[KEY_COUNT]);
        let Controls { keys, joysticks, restore } = host.controls;
        let keys = keys | host.typist.next_frame(may_press);
        let input = (keys as i64, i32::from(joysticks[0] & 0x1F), i32::from(joysticks[1] & 0x1F), restore);
        Ok(self.executor.call(&self.machine, "setInput", input)?)
    }

    /// The cycles since the machine was switched on.
    pub fn cycles(&self) -> u64 {
        self.host.cycles
    }

    /// What the program has written to $D7FF.
    pub fn exit_code(&self) -> Option<u8> {
        self.host.exit_code
    }

    /// The address of the JAM opcode that has locked the processor up.
    pub fn jammed_at(&mut self) -> Result<Option<u16>, Error> {
        Ok(self.executor.call::<i32>(&self.machine, "jammedAt", ())?.try_into().ok())
    }

    /// The 64 KiB of RAM.
    pub fn ram(&self) -> Result<&[u8], Error> {
        Ok(self.executor.slice(&self.ram)?)
    }

    /// What the screen shows. Below the beam, that is still the frame before.
    pub fn picture(&mut self) -> Result<Picture, Error> {
        let screen = self.executor.call(&self.machine, "screen", ())?;
        Ok(Picture::crop(self.executor.slice(&screen)?))
    }

    /// A hash of the RAM, the colour RAM and the screen.
    pub fn checksum(&mut self) -> Result<u64, Error> {
        Ok(self.executor.call::<i64>(&self.machine, "checksum", ())? as u64)
    }

    /// Saves the machine's state, which may be in the middle of an instruction.
    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot(self.executor.snapshot(), self.host.clone())
    }

    /// Goes back, or forwards, to a snapshot of this machine.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.executor.restore(&snapshot.0)?;
        self.host.clone_from(&snapshot.1);
        Ok(())
    }

    pub(crate) fn has_roms(&self) -> bool {
        self.host.has_roms
    }

    pub(crate) fn typist(&mut self) -> &mut Typist {
        &mut self.host.typist
    }
}

/// Advances `clock` up to `end`, and tells whether a thread finished first. It does that at the start of a cycle.
pub(crate) fn tick_until(executor: &mut Executor, clock: &mut u64, end: u64) -> vm::Result<bool> {
    while *clock < end {
        if executor.tick()? != Status::Running {
            return Ok(true);
        }
        *clock += 1;
    }
    Ok(false)
}

fn new_machine(executor: &mut Executor) -> vm::Result<Object> {
    executor.new_object("tickweave.c64.C64", ())
}
