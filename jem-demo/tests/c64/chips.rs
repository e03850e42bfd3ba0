//! The port, banking, the CIAs and interrupts. The expected values are those documented for the real chips.

use jem_demo::{CYCLES_PER_FRAME, Controls};
use libtest_mimic::Trial;

use crate::{machine, pokes, results, trials, wait_for_line};

pub fn trials() -> Vec<Trial> {
    trials![
        the_port_switches_banks,
        port_inputs_are_pulled_or_keep_their_charge,
        a_timer_starts_two_cycles_late,
        a_timer_keeps_counting_while_nobody_looks,
        timer_b_counts_underflows_of_timer_a,
        a_one_shot_timer_stops,
        an_irq_waits_one_instruction_after_cli,
        an_nmi_comes_once_until_it_is_acknowledged,
        a_raster_irq_comes_on_its_line,
        the_clock_carries_into_the_afternoon,
        keys_and_joysticks_pull_the_ports_low,
        bad_lines_and_sprites_steal_cycles,
    ]
}

fn the_port_switches_banks() {
    // The ROMs are empty, so they read 0. $D020 of the VIC reads $F0.
    let mut source = pokes(&[(1, 0x30), (0xA000, 1), (0xE000, 2), (0xD020, 3)]);
    source += ".for mode, 8\n lda #$30 + mode\n sta $01
        lda $a000\n sta 2 + mode * 3\n lda $e000\n sta 3 + mode * 3\n lda $d020\n sta 4 + mode * 3\n.end";
    let io = 0xF0;
    let expected = [[1, 2, 3], [1, 2, 0], [1, 0, 0], [0, 0, 0], [1, 2, 3], [1, 2, io], [1, 0, io], [0, 0, io]];
    assert_eq!(results::<24>(&source), expected.as_flattened());
}

fn port_inputs_are_pulled_or_keep_their_charge() {
    let sample = |data, at| pokes(&[(0, 0xFF), (1, data), (0, 0)]) + &format!("lda $01\n sta {at}\n");
    assert_eq!(results(&(sample(0xFF, 2) + &sample(0x00, 3))), [0xDF, 0x17]);
}

fn a_timer_starts_two_cycles_late() {
    // The reads come 4 and 11 cycles after the start.
    let source = pokes(&[(0xDC04, 100), (0xDC05, 0), (0xDC0E, 1)]) + "lda $dc04\n sta 2\n lda $dc04\n sta 3";
    assert_eq!(results(&source), [98, 91]);
}

fn a_timer_keeps_counting_while_nobody_looks() {
    // The wait and the read take 1 + 5 * 256 + 4 cycles. A period is one cycle longer than the latch.
    let source = pokes(&[(0xDC04, 199), (0xDC05, 0), (0xDC0E, 1)]) + "ldx #0\n dex\n bne * - 1\n lda $dc04\n sta 2";
    assert_eq!(results(&source), [199 - ((1285 - 2 + 1) % 200 - 1) as u8]);
}

fn timer_b_counts_underflows_of_timer_a() {
    let setup = pokes(&[(0xDC04, 99), (0xDC05, 0), (0xDC06, 50), (0xDC07, 0), (0xDC0F, 0x41), (0xDC0E, 1)]);
    assert_eq!(results(&(setup + "ldx #0\n dex\n bne * - 1\n lda $dc06\n sta 2")), [50 - 12]);
}

fn a_one_shot_timer_stops() {
    let read = "nop\n nop\n nop\n lda $dc0e\n sta 2\n lda $dc04\n sta 3\n lda $dc0d\n sta 4\n lda $dc0d\n sta 5";
    assert_eq!(results(&(pokes(&[(0xDC04, 3), (0xDC05, 0), (0xDC0E, 0x09)]) + read)), [0x08, 3, 0x01, 0x00]);
}

fn an_irq_waits_one_instruction_after_cli() {
    let source = pokes(&[(0xDC0D, 0x81), (0xDC04, 1), (0xDC05, 0), (0xDC0E, 1)])
        + "ldx #0\n nop\n nop\n nop\n cli\n inx\n inx\n inx\n jmp done
           irq: stx 2\n pla\n and #$14\n sta 3\n lda $dc0d\n sta 4";
    assert_eq!(results(&source), [1, 0x00, 0x81]);
}

fn an_nmi_comes_once_until_it_is_acknowledged() {
    let wait = "ldx #100\n dex\n bne * - 1\n lda 2\n";
    let source = pokes(&[(0xDD0D, 0x81), (0xDD04, 50), (0xDD05, 0), (0xDD0E, 1)])
        + &format!("{wait} sta 3\n bit $dd0d\n {wait} sta 4\n jmp done\n nmi: inc 2\n rti");
    assert_eq!(results(&source), [2, 1, 2]);
}

fn a_raster_irq_comes_on_its_line() {
    let source = pokes(&[(0xD011, 0x80), (0xD012, 0x23), (0xD019, 0x0F), (0xD01A, 1)])
        + "cli\n jmp *
           irq: lda $d012\n sta 2\n lda $d011\n sta 3\n lda $d019\n sta 4\n asl $d019\n lda $d019\n sta 5";
    assert_eq!(results(&source), [0x23, 0x80, 0xF1, 0x70]);
}

fn the_clock_carries_into_the_afternoon() {
    let source = pokes(&[(0xDC0E, 0x80), (0xDC0B, 0x11), (0xDC0A, 0x59), (0xDC09, 0x59), (0xDC08, 9)])
        + "lda $dc08\n bne * - 3\n.for i, 4\n lda $dc0b - i\n sta 2 + i\n.end";
    assert_eq!(results(&source), [0x92, 0, 0, 0]);
}

fn keys_and_joysticks_pull_the_ports_low() {
    let scan = |select: u8, at| pokes(&[(0xDC00, select)]) + &format!("lda $dc01\n sta {at}\n");
    let mut c64 = machine(&(pokes(&[(0xDC02, 0xFF)]) + &scan(0xFD, 2) + &scan(0xFE, 3) + "lda $dc00\n sta 4"));
    let key_a = 1 << (8 + 2);
    c64.set_controls(Controls { keys: key_a, joysticks: [0x01, 0x10], restore: false });
    c64.run(CYCLES_PER_FRAME).unwrap();
    assert_eq!(c64.ram().unwrap()[2..5], [0xFA, 0xFE, 0xEE]);
}

fn bad_lines_and_sprites_steal_cycles() {
    // Times a loop of reads that starts on line 100, and ends on line 104 or 105.
    let cycles = |setup: &[(u16, u8)]| {
        let source = pokes(setup)
            + &wait_for_line(100)
            + &pokes(&[(0xDC0E, 0x11)])
            + "ldx #48\n dex\n bne * - 1\n stx $dc0e\n lda $dc04\n sta 2\n lda $dc05\n sta 3";
        0xFFFF - u16::from_le_bytes(results(&source))
    };
    let blank = cycles(&[]);
    assert_eq!(cycles(&[(0xD011, 0x16)]) - blank, 43);
    // Sprite 0 takes its two cycles and the three before them, on lines 102 and 103.
    assert_eq!(cycles(&[(0xD015, 1), (0xD001, 102)]) - blank, 2 * 5);
}
