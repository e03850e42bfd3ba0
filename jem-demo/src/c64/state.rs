//! Save states of the C64, as files that HotSpot can read too.

use std::{fs::File, io::Read, path::Path};

use vm::{Guest, Object};

use super::{C64, CYCLES_PER_FRAME, Host};
use crate::{
    Error, Program,
    files::write_whole,
    keyboard::{Stroke, Typist},
};

/// The Java class that holds the [`Host`] in a file.
const SESSION: &str = "tickweave.c64.Session";
/// Far more than the machine has.
const MAX_FILE_BYTES: u64 = 16 << 20;

impl C64 {
    /// Writes the machine's state, with its ROMs, to a file: whole or not at all.
    pub fn save_state(&mut self, path: &Path) -> Result<(), Error> {
        let session = self.executor.new_object(SESSION, ())?;
        self.host.write(&mut self.executor, &session)?;
        let file = self.executor.save_state(&[&session, &self.machine])?;
        write_whole(path, &file)
    }

    /// Goes on from such a file. If that fails, nothing has changed.
    pub fn load_state(&mut self, path: &Path) -> Result<(), Error> {
        let mut file = Vec::new();
        File::open(path).and_then(|all| all.take(MAX_FILE_BYTES).read_to_end(&mut file)).map_err(Error::io(path))?;
        let before = self.snapshot();
        let Err(error) = self.load(&file) else { return Ok(()) };
        self.restore(&before)?;
        let message = error.exception().and_then(|exception| exception.message.clone());
        Err(Error::file(path, format!("cannot be loaded. {}", message.unwrap_or_else(|| error.to_string()))))
    }

    fn load(&mut self, file: &[u8]) -> vm::Result<()> {
        let session = self.executor.new_object(SESSION, ())?;
        self.executor.load_state(file, &[&session, &self.machine])?;
        // The driver indexes both, and a restore replaces an array of another length.
        let ram: Object = self.executor.call(&self.machine, "ram", ())?;
        let screen: Object = self.executor.call(&self.machine, "screen", ())?;
        require(self.executor.same(&ram, self.ram.as_object())?)?;
        require(self.executor.length(&screen)? as u64 == CYCLES_PER_FRAME)?;
        self.host = Host { controls: self.host.controls, ..Host::read(&self.executor, &session)? };
        Ok(())
    }
}

fn require(is_valid: bool) -> vm::Result<()> {
    if is_valid { Ok(()) } else { Err(vm::Error::Usage("It is not the state of a C64".into())) }
}

impl Host {
    /// The controls are left out, since they are whatever the user holds now.
    fn write(&self, guest: &mut Guest, session: &Object) -> vm::Result<()> {
        guest.set(session, "cycles", self.cycles as i64)?;
        guest.set(session, "exitCode", self.exit_code.map_or(-1, i32::from))?;
        guest.set(session, "hasRoms", self.has_roms)?;
        guest.set(session, "basicIsReady", self.basic_is_ready)?;
        guest.set(session, "waitingProgram", self.program.as_ref().map(Program::to_prg))?;
        guest.set(session, "startedProgram", self.started.as_ref().map(Program::to_prg))?;
        let Typist { waiting, held, frames_to_wait } = &self.typist;
        let (chords, is_press): (Vec<_>, Vec<_>) =
            waiting.iter().map(|stroke| (stroke.chord as i64, stroke.is_press)).unzip();
        guest.set(session, "heldChords", held.iter().map(|&chord| chord as i64).collect::<Vec<_>>())?;
        guest.set(session, "waitingChords", chords)?;
        guest.set(session, "waitingIsPress", is_press)?;
        guest.set(session, "framesToWait", i32::from(*frames_to_wait))
    }

    fn read(guest: &Guest, session: &Object) -> vm::Result<Self> {
        let program = |field| {
            let program = guest.get::<Option<Vec<u8>>>(session, field)?.map(|prg| Program::from_prg(&prg)).transpose();
            program.map_err(|problem| vm::Error::Usage(format!("Its program {problem}")))
        };
        let chords = |field| guest.get::<Vec<i64>>(session, field).map(|all| all.into_iter().map(|chord| chord as u64));
        let strokes = chords("waitingChords")?.zip(guest.get::<Vec<bool>>(session, "waitingIsPress")?);
        let cycles: i64 = guest.get(session, "cycles")?;
        require(cycles >= 0)?;
        Ok(Self {
            cycles: cycles as u64,
            exit_code: guest.get::<i32>(session, "exitCode")?.try_into().ok(),
            has_roms: guest.get(session, "hasRoms")?,
            basic_is_ready: guest.get(session, "basicIsReady")?,
            program: program("waitingProgram")?,
            started: program("startedProgram")?,
            typist: Typist {
                waiting: strokes.map(|(chord, is_press)| Stroke { chord, is_press }).collect(),
                held: chords("heldChords")?.collect(),
                frames_to_wait: guest.get::<i32>(session, "framesToWait")? as u8,
            },
            controls: Default::default(),
        })
    }
}
