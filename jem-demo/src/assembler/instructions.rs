/// An addressing mode. The order is that of the columns of `OPCODES`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Implied,
    Relative,
    Immediate,
    ZeroPage,
    ZeroPageX,
    ZeroPageY,
    IndirectX,
    IndirectY,
    Absolute,
    AbsoluteX,
    AbsoluteY,
    Indirect,
}

impl Mode {
    /// The modes that an operand's spelling allows, with the short ones first, and the expression in it.
    pub fn candidates(operand: &str) -> (&'static [Self], &str) {
        use Mode::*;
        const SPELLINGS: [(&str, &str, &[Mode]); 6] = [
            ("#", "", &[Immediate]),
            ("(", ",x)", &[IndirectX]),
            ("(", "),y", &[IndirectY]),
            ("(", ")", &[Indirect]),
            ("", ",x", &[ZeroPageX, AbsoluteX]),
            ("", ",y", &[ZeroPageY, AbsoluteY]),
        ];
        let plain: &[Mode] = if operand.is_empty() { &[Implied] } else { &[Relative, ZeroPage, Absolute] };
        SPELLINGS
            .iter()
            .find_map(|&(before, after, modes)| Some((modes, operand.strip_prefix(before)?.strip_suffix(after)?)))
            .unwrap_or((plain, operand))
    }

    pub fn operand_size(self) -> usize {
        match self {
            Self::Implied => 0,
            Self::Absolute | Self::AbsoluteX | Self::AbsoluteY | Self::Indirect => 2,
            _ => 1,
        }
    }
}

/// For a known mnemonic, its opcode in each mode.
pub fn opcodes(mnemonic: &str) -> Option<impl Fn(Mode) -> Option<u8>> {
    let row = OPCODES.split([';', '\n']).map(str::trim).find(|row| row.split(' ').next() == Some(mnemonic))?;
    Some(move |mode| u8::from_str_radix(row.split(' ').nth(mode as usize + 1)?, 16).ok())
}

const OPCODES: &str = "
    ora -- -- 09 05 15 -- 01 11 0D 1D 19; and -- -- 29 25 35 -- 21 31 2D 3D 39
    eor -- -- 49 45 55 -- 41 51 4D 5D 59; adc -- -- 69 65 75 -- 61 71 6D 7D 79
    sta -- -- -- 85 95 -- 81 91 8D 9D 99; lda -- -- A9 A5 B5 -- A1 B1 AD BD B9
    cmp -- -- C9 C5 D5 -- C1 D1 CD DD D9; sbc -- -- E9 E5 F5 -- E1 F1 ED FD F9
    asl 0A -- -- 06 16 -- -- -- 0E 1E --; rol 2A -- -- 26 36 -- -- -- 2E 3E --
    lsr 4A -- -- 46 56 -- -- -- 4E 5E --; ror 6A -- -- 66 76 -- -- -- 6E 7E --
    dec -- -- -- C6 D6 -- -- -- CE DE --; inc -- -- -- E6 F6 -- -- -- EE FE --
    stx -- -- -- 86 -- 96 -- -- 8E -- --; ldx -- -- A2 A6 -- B6 -- -- AE -- BE
    sty -- -- -- 84 94 -- -- -- 8C -- --; ldy -- -- A0 A4 B4 -- -- -- AC BC --
    cpx -- -- E0 E4 -- -- -- -- EC -- --; cpy -- -- C0 C4 -- -- -- -- CC -- --
    bit -- -- -- 24 -- -- -- -- 2C -- --; jsr -- -- -- -- -- -- -- -- 20 -- --
    jmp -- -- -- -- -- -- -- -- 4C -- -- 6C
    bpl -- 10; bmi -- 30; bvc -- 50; bvs -- 70; bcc -- 90; bcs -- B0; bne -- D0; beq -- F0
    brk 00; rti 40; rts 60; php 08; plp 28; pha 48; pla 68; nop EA
    clc 18; sec 38; cli 58; sei 78; clv B8; cld D8; sed F8
    dey 88; iny C8; dex CA; inx E8; txa 8A; tax AA; tya 98; tay A8; txs 9A; tsx BA";
