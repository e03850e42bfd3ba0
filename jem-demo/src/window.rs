//! Shows the machine at its real speed, and hands it the host's keys.

use std::{
    collections::{HashMap, VecDeque},
    path::PathBuf,
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::{Duration, Instant},
};

use minifb::{InputCallback, Key, Scale, ScaleMode, WindowOptions};

use crate::{
    C64, Error, PALETTE, Picture, Snapshot,
    c64::{CYCLES_PER_FRAME, CYCLES_PER_SECOND, Controls},
    keyboard::{self, Chord, SHIFT, Typist},
};

const FRAME_TIME: Duration = Duration::from_nanos(CYCLES_PER_FRAME * 1_000_000_000 / CYCLES_PER_SECOND);
/// After a longer delay the machine goes on from where it is, and does not race to catch up.
const MAX_LAG: Duration = Duration::from_millis(200);
/// With these, rewinding goes back up to 12 seconds, at three times the speed.
const FRAMES_PER_SNAPSHOT: u64 = 3;
const SNAPSHOTS: usize = 200;
/// The keys that move a joystick, in the order of its bits.
const JOYSTICK: [Key; 5] = [Key::Up, Key::Down, Key::Left, Key::Right, Key::LeftCtrl];
const SAVE: Key = Key::F11;
const LOAD: Key = Key::PageDown;

enum Event {
    Key(Key, bool),
    Character(char),
}

struct Listener(Sender<Event>);

impl InputCallback for Listener {
    fn add_char(&mut self, code: u32) {
        if let Some(character) = char::from_u32(code).filter(|character| !character.is_control()) {
            self.0.send(Event::Character(character)).ok();
        }
    }

    fn set_key_state(&mut self, key: Key, down: bool) {
        self.0.send(Event::Key(key, down)).ok();
    }
}

/// A window on the desktop.
pub struct Window {
    window: minifb::Window,
    events: Receiver<Event>,
    /// The host's keys that are down, with what they press on the C64.
    held: HashMap<Key, Chord>,
    /// The port whose joystick the arrow keys move.
    joystick: Option<usize>,
    history: VecDeque<(Snapshot, Pace)>,
    pace: Pace,
    /// What the keys for saving and loading use.
    state_file: PathBuf,
}

/// The cycles that have been run and not rewound, and the real time that they took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// The cycles.
    pub cycles: u64,
    /// The time.
    pub elapsed: Duration,
}

impl Window {
    /// Opens one. Fails where there is no display. Its keys save to `state_file`, and load from it.
    pub fn open(state_file: PathBuf) -> Result<Self, Error> {
        let options = WindowOptions {
            scale: Scale::X2,
            scale_mode: ScaleMode::AspectRatioStretch,
            resize: true,
            ..Default::default()
        };
        let mut window = minifb::Window::new(&title(None), Picture::WIDTH, Picture::HEIGHT, options)?;
        let (sender, events) = mpsc::channel();
        window.set_input_callback(Box::new(Listener(sender)));
        window.set_target_fps(0);
        Ok(Self {
            window,
            events,
            held: HashMap::new(),
            joystick: None,
            history: VecDeque::new(),
            pace: Pace::default(),
            state_file,
        })
    }

    /// Runs the machine until the window is closed, the program exits, or it has run so many cycles.
    pub fn run(mut self, machine: &mut C64, cycles: u64) -> Result<Pace, Error> {
        let mut due = Instant::now();
        while self.window.is_open() && machine.exit_code().is_none() && self.pace.cycles < cycles {
            if !self.take_input(machine) {
                break;
            }
            let frame_start = Instant::now();
            if self.is_down(Key::F9) {
                self.rewind(machine)?;
            } else {
                self.remember(machine);
                // A loaded machine may be in the middle of a frame.
                let start = machine.cycles();
                machine.run((CYCLES_PER_FRAME - start % CYCLES_PER_FRAME).min(cycles - self.pace.cycles))?;
                self.pace.cycles += machine.cycles() - start;
            }
            let pixels: Vec<u32> =
                machine.picture()?.pixels.iter().map(|&colour| PALETTE[usize::from(colour)]).collect();
            self.window.update_with_buffer(&pixels, Picture::WIDTH, Picture::HEIGHT)?;
            due += FRAME_TIME;
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if due.elapsed() > MAX_LAG {
                due = Instant::now();
            }
            if !self.is_down(Key::F9) {
                self.pace.elapsed += frame_start.elapsed();
            }
        }
        Ok(self.pace)
    }

    fn remember(&mut self, machine: &mut C64) {
        if machine.cycles().is_multiple_of(FRAMES_PER_SNAPSHOT * CYCLES_PER_FRAME) {
            if self.history.len() == SNAPSHOTS {
                self.history.pop_front();
            }
            self.history.push_back((machine.snapshot(), self.pace));
        }
    }

    fn rewind(&mut self, machine: &mut C64) -> Result<(), Error> {
        if let Some((snapshot, pace)) = self.history.pop_back() {
            machine.restore(&snapshot)?;
            self.pace = pace;
            // The keys of that moment would stay down, since their release is in the future that is now gone.
            *machine.typist() = Typist::default();
        }
        Ok(())
    }

    /// A failure is only reported, since ending the run would lose the machine.
    fn save_or_load(&self, machine: &mut C64, key: Key) {
        let (verb, result) = match key {
            SAVE => ("saved", machine.save_state(&self.state_file)),
            _ => ("loaded", machine.load_state(&self.state_file).map(|()| *machine.typist() = Typist::default())),
        };
        match result {
            Ok(()) => eprintln!("{verb} {}", self.state_file.display()),
            Err(error) => eprintln!("warning: {error}"),
        }
    }

    /// Tells whether to go on.
    fn take_input(&mut self, machine: &mut C64) -> bool {
        let events: Vec<_> = self.events.try_iter().collect();
        let mut events = events.into_iter().peekable();
        while let Some(event) = events.next() {
            match event {
                Event::Key(Key::F12, true) => return false,
                Event::Key(Key::Escape, true) if !machine.has_roms() => return false,
                Event::Key(key, true) => {
                    // The character that a key gives follows it, and is right for the user's layout.
                    let typed = match events.next_if(|next| matches!(next, Event::Character(_))) {
                        Some(Event::Character(character)) => keyboard::chord(character),
                        _ => None,
                    };
                    self.press(machine, key, typed);
                }
                Event::Key(key, false) => self.release(machine, key),
                Event::Character(character) => {
                    self.press(machine, Key::Unknown, keyboard::chord(character));
                    self.release(machine, Key::Unknown);
                }
            }
        }
        // A key that is let go while another window has the focus sends no event.
        if !self.window.is_active() {
            for key in self.held.keys().copied().collect::<Vec<_>>() {
                self.release(machine, key);
            }
        }
        let mut controls = Controls { restore: self.is_down(Key::PageUp), ..Controls::default() };
        if let Some(port) = self.joystick {
            controls.joysticks[port] =
                JOYSTICK.iter().rev().fold(0, |bits, &key| bits << 1 | u8::from(self.is_down(key)));
        }
        controls.keys = [(Key::Tab, keyboard::CONTROL), (Key::LeftAlt, keyboard::COMMODORE), (Key::RightCtrl, SHIFT)]
            .iter()
            .fold(0, |keys, &(key, chord)| if self.is_down(key) { keys | chord } else { keys });
        machine.set_controls(controls);
        true
    }

    fn press(&mut self, machine: &mut C64, key: Key, typed: Option<Chord>) {
        // The C64 repeats keys by itself.
        if self.is_down(key) {
            return;
        }
        if key == SAVE || key == LOAD {
            self.save_or_load(machine, key);
        }
        if key == Key::F10 {
            self.joystick = match self.joystick {
                None => Some(1),
                Some(port) => port.checked_sub(1),
            };
            self.window.set_title(&title(self.joystick));
        }
        let shift = if self.is_down(Key::LeftShift) || self.is_down(Key::RightShift) { SHIFT } else { 0 };
        let chord = match key {
            _ if self.joystick.is_some() && JOYSTICK.contains(&key) => None,
            _ => special_chord(key).map(|chord| chord | shift).or(typed),
        };
        self.held.insert(key, chord.unwrap_or(0));
        if let Some(chord) = chord {
            machine.typist().press(chord);
        }
    }

    fn release(&mut self, machine: &mut C64, key: Key) {
        if let Some(chord @ 1..) = self.held.remove(&key) {
            machine.typist().release(chord);
        }
    }

    fn is_down(&self, key: Key) -> bool {
        self.held.contains_key(&key)
    }
}

fn title(joystick: Option<usize>) -> String {
    let arrows = joystick.map_or("cursor".into(), |port| format!("joystick {}", port + 1));
    format!("tickweave C64 - F9 rewind, F10 arrows: {arrows}, F11 save, Page Down load, F12 quit")
}

fn special_chord(key: Key) -> Option<Chord> {
    use keyboard::{DELETE, DOWN, F1, F3, F5, F7, HOME, RETURN, RIGHT, STOP};
    Some(match key {
        Key::Enter | Key::NumPadEnter => RETURN,
        Key::Backspace | Key::Delete => DELETE,
        Key::Insert => DELETE | SHIFT,
        Key::Home => HOME,
        Key::Escape => STOP,
        Key::Right => RIGHT,
        Key::Left => RIGHT | SHIFT,
        Key::Down => DOWN,
        Key::Up => DOWN | SHIFT,
        Key::F1 => F1,
        Key::F2 => F1 | SHIFT,
        Key::F3 => F3,
        Key::F4 => F3 | SHIFT,
        Key::F5 => F5,
        Key::F6 => F5 | SHIFT,
        Key::F7 => F7,
        Key::F8 => F7 | SHIFT,
        _ => return None,
    })
}
