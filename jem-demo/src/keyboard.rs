//! The key matrix, and a typist who presses keys no faster than the KERNAL scans them.

use std::collections::VecDeque;

/// The keys, by their bit in the matrix. Those that print nothing have a stand-in, or `\0`.
const PLAIN: &str = "\x08\n\0\0\0\0\0\x003wa4zse\x005rd6cftx7yg8bhuv9ij0mkon+pl-.:@,£*;\0\0=↑/1←\x002 \0q\0";
/// What shift makes of a key.
const SHIFTED: [(char, char); 14] = [
    ('!', '1'),
    ('"', '2'),
    ('#', '3'),
    ('$', '4'),
    ('%', '5'),
    ('&', '6'),
    ('\'', '7'),
    ('(', '8'),
    (')', '9'),
    ('[', ':'),
    (']', ';'),
    ('<', ','),
    ('>', '.'),
    ('?', '/'),
];

/// Keys that are down together. The key between pin A of port A and pin B of port B is bit 8 A + B.
pub type Chord = u64;

pub const DELETE: Chord = 1;
pub const RETURN: Chord = 1 << 1;
pub const RIGHT: Chord = 1 << 2;
pub const F7: Chord = 1 << 3;
pub const F1: Chord = 1 << 4;
pub const F3: Chord = 1 << 5;
pub const F5: Chord = 1 << 6;
pub const DOWN: Chord = 1 << 7;
pub const SHIFT: Chord = 1 << 15;
pub const HOME: Chord = 1 << 51;
pub const CONTROL: Chord = 1 << 58;
pub const COMMODORE: Chord = 1 << 61;
pub const STOP: Chord = 1 << 63;

/// The keys that give a character. A letter of either case is its plain key, because shift would give a graphic.
pub fn chord(character: char) -> Option<Chord> {
    let (key, shift) = match character {
        '\0' => return None,
        '^' => ('↑', 0),
        '_' => ('←', 0),
        '\\' => ('£', 0),
        'π' => ('↑', SHIFT),
        '“' | '”' => ('2', SHIFT),
        '‘' | '’' => ('7', SHIFT),
        _ => match SHIFTED.iter().find(|(shifted, _)| *shifted == character) {
            Some(&(_, key)) => (key, SHIFT),
            None => (character.to_ascii_lowercase(), 0),
        },
    };
    Some(1 << PLAIN.chars().position(|plain| plain == key)? | shift)
}

#[derive(Clone, Copy)]
pub struct Stroke {
    pub chord: Chord,
    /// If not, it is a release.
    pub is_press: bool,
}

/// Applies presses and releases one at a time, however quickly they came.
#[derive(Clone, Default)]
pub struct Typist {
    pub waiting: VecDeque<Stroke>,
    pub held: Vec<Chord>,
    pub frames_to_wait: u8,
}

impl Typist {
    const FRAMES_PER_STROKE: u8 = 2;

    pub fn press(&mut self, chord: Chord) {
        self.waiting.push_back(Stroke { chord, is_press: true });
    }

    pub fn release(&mut self, chord: Chord) {
        self.waiting.push_back(Stroke { chord, is_press: false });
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The keys that are down during the next frame. No new one goes down unless `may_press`.
    pub fn next_frame(&mut self, may_press: bool) -> Chord {
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        let allowed = |stroke: &mut Stroke| may_press || !stroke.is_press;
        if self.frames_to_wait == 0
            && let Some(stroke) = self.waiting.pop_front_if(allowed)
        {
            self.frames_to_wait = Self::FRAMES_PER_STROKE;
            if stroke.is_press {
                self.held.push(stroke.chord);
            } else {
                self.held.retain(|&held| held != stroke.chord);
            }
        }
        // When strokes overlap, the later one decides about shift.
        self.held.iter().fold(0, |keys, chord| keys & !SHIFT | chord)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_keys_fill_the_gaps_in_the_matrix() {
        let right_shift = 1 << 52;
        let named = RIGHT | F1 | F3 | F5 | F7 | DOWN | SHIFT | right_shift | HOME | CONTROL | COMMODORE | STOP;
        let printing = PLAIN.chars().filter_map(chord).fold(0, |keys, key| keys | key);
        assert_eq!((printing & named, printing | named), (0, u64::MAX));
    }

    #[test]
    fn overlapping_strokes_keep_their_own_shift() {
        let (quote, a) = (chord('"').unwrap(), chord('A').unwrap());
        let mut typist = Typist::default();
        typist.press(quote);
        typist.press(a);
        typist.release(quote);
        let frames: Vec<_> = (0..6).map(|_| typist.next_frame(true)).collect();
        let both = quote & !SHIFT | a;
        assert_eq!(frames, [quote, quote, both, both, a, a]);
    }
}
