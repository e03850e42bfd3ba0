//! What the VIC draws, pixel by pixel.

use jem_demo::{CYCLES_PER_FRAME, Picture};
use libtest_mimic::Trial;

use crate::{machine, pokes, results, trials, wait_for_line};

pub fn trials() -> Vec<Trial> {
    trials![
        each_mode_colours_a_cell,
        the_window_scrolls_and_shrinks,
        the_second_cia_selects_the_bank,
        sprites_expand_and_take_turns,
        sprites_collide,
        the_lower_border_opens,
    ]
}

/// The border is colour E, and the backgrounds are 6, 1, 2 and 3. The first cell has the code $41, the colour $D and
/// the pattern %00011011 on its first line, as text and as a bitmap.
fn scene(more: &[(u16, u8)]) -> String {
    let colours = [(0xD020, 14), (0xD021, 6), (0xD022, 1), (0xD023, 2), (0xD024, 3)];
    let cell = [(0x0400, 0x41), (0xD800, 13), (0x2000 + 0x41 * 8, 0x1B), (0x2008, 0x1B), (0x2000, 0x1B)];
    // The second cell is blank in every mode.
    let rest = [(0x0401, 0x02), (0xD018, 0x18), (0xD016, 0x08), (0xD011, 0x1B)];
    pokes(&[&colours[..], &cell, &rest, more].concat())
}

fn draw(source: String) -> Picture {
    let mut c64 = machine(&(source + "jmp *"));
    c64.run(3 * CYCLES_PER_FRAME).unwrap();
    c64.picture().unwrap()
}

/// Pixels as hex digits, from a sprite coordinate on a raster line.
fn pixels(picture: &Picture, x: usize, line: usize, count: usize) -> String {
    picture.pixels[(line - 16) * Picture::WIDTH + x + 8..][..count].iter().map(|colour| format!("{colour:x}")).collect()
}

fn each_mode_colours_a_cell() {
    for (control1, control2, expected) in [
        (0x1B, 0x08, "666dd6dd"),
        (0x1B, 0x18, "66112255"),
        (0x3B, 0x08, "11144144"),
        (0x3B, 0x18, "664411dd"),
        (0x5B, 0x08, "111dd1dd"),
        (0x5B, 0x18, "00000000"),
        (0x7B, 0x08, "00000000"),
        (0x0B, 0x08, "eeeeeeee"),
    ] {
        let picture = draw(scene(&[(0xD011, control1), (0xD016, control2)]));
        assert_eq!(pixels(&picture, 24, 51, 8), expected, "$D011 = {control1:#x}, $D016 = {control2:#x}");
    }
}

fn the_window_scrolls_and_shrinks() {
    let plain = draw(scene(&[]));
    assert_eq!([pixels(&plain, 23, 51, 2), pixels(&plain, 343, 250, 2)], ["e6", "6e"]);
    assert_eq!([pixels(&plain, 100, 50, 1), pixels(&plain, 100, 251, 1)], ["e", "e"]);
    assert_eq!(pixels(&draw(scene(&[(0xD016, 0x0B), (0xD011, 0x1D)])), 23, 53, 13), "e666666dd6dd6");
    let small = draw(scene(&[(0xD016, 0x00), (0xD011, 0x13)]));
    assert_eq!([pixels(&small, 30, 55, 2), pixels(&small, 334, 246, 2)], ["e6", "6e"]);
    assert_eq!([pixels(&small, 100, 54, 1), pixels(&small, 100, 247, 1)], ["e", "e"]);
}

fn the_second_cia_selects_the_bank() {
    let picture = draw(scene(&[(0xDD02, 3), (0xDD00, 2), (0x4400, 1), (0x6008, 0xF0)]));
    assert_eq!(pixels(&picture, 24, 51, 8), "dddd6666");
}

/// Sprites 0 (colour 7) and 1 (colour 8) over the first cell. Their first line starts with %11011000.
fn sprites(more: &[(u16, u8)]) -> String {
    let data =
        [(0x07F8, 13), (0x07F9, 13), (0x2000, 0), (13 * 64, 0xD8), (0xD027, 7), (0xD028, 8), (0xD025, 9), (0xD026, 10)];
    scene(&[&data[..], &[(0xD000, 24), (0xD001, 50), (0xD002, 25), (0xD003, 50), (0xD015, 1)], more].concat())
}

fn sprites_expand_and_take_turns() {
    let cases: [(&[(u16, u8)], _, _, _); 8] = [
        (&[], 24, 51, "776776dd66"),
        (&[(0xD01B, 1)], 24, 51, "776dd6dd66"),
        (&[(0xD01C, 1)], 24, 51, "aa9977dd66"),
        (&[(0xD01D, 1)], 24, 51, "7777d67777"),
        (&[(0xD017, 1)], 24, 52, "7767766666"),
        (&[(0xD010, 1), (0xD000, 85)], 340, 51, "6776eeeeee"),
        (&[(0xD015, 3)], 24, 51, "778778dd66"),
        // Sprite 0 is behind the text, and takes sprite 1 with it where they overlap.
        (&[(0xD015, 3), (0xD01B, 1)], 24, 51, "778dd8dd66"),
    ];
    for (more, x, line, expected) in cases {
        assert_eq!(pixels(&draw(sprites(more)), x, line, 10), expected, "{more:x?}");
    }
}

fn sprites_collide() {
    let read = "lda $d019\n and #6\n sta 2\n lda $d01e\n sta 3\n lda $d01f\n sta 4\n lda $d01e\n ora $d01f\n sta 5";
    let collisions = |more| results(&(sprites(more) + &wait_for_line(100) + read));
    assert_eq!(collisions(&[]), [2, 0, 1, 0]);
    assert_eq!(collisions(&[(0xD015, 3), (0xD000, 100), (0xD002, 101)]), [4, 3, 0, 0]);
    assert_eq!(collisions(&[(0xD015, 3), (0xD000, 100), (0xD002, 105)]), [0, 0, 0, 0]);
}

fn the_lower_border_opens() {
    let trick = wait_for_line(249) + &pokes(&[(0xD011, 0x13)]) + &wait_for_line(253) + &pokes(&[(0xD011, 0x1B)]);
    let picture = draw(scene(&[(0x3FFF, 0xC0)]) + "again:\n" + &trick + "jmp again\n");
    assert_eq!(pixels(&picture, 23, 270, 10), "e006666660");
}
