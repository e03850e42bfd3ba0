//! The few x86-64 instructions of a wide loop. Cranelift has none for vectors of more than 128 bits.

/// One of the 32 vector registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Register(pub u8);

impl Register {
    /// For an operand that an instruction does not have.
    pub const UNUSED: Self = Self(0);
    /// The one mask register that is used, where an instruction writes a mask or takes one as its source.
    pub const MASK: Self = Self(1);
}

/// The operand that may be in memory.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    /// So many bytes into the function's block.
    Block(i32),
    /// `offset` bytes past the counter's element, in the array of the last [`Code::load_base`].
    Element {
        size: usize,
        offset: i32,
    },
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// The fields of an instruction that Intel's manual lists after `EVEX`.
#[derive(Clone, Copy)]
pub(super) struct Opcode {
    prefix: u8,
    map: u8,
    byte: u8,
    is_wide: bool,
    is_masked: bool,
}

impl Opcode {
    /// Takes the mandatory prefix or 0, and the opcode with its escape bytes.
    const fn new(prefix: u8, code: u32) -> Self {
        let prefix = match prefix {
            0x66 => 1,
            0xF3 => 2,
            0xF2 => 3,
            _ => 0,
        };
        let map = match code >> 8 {
            0x0F38 => 2,
            0x0F3A => 3,
            _ => 1,
        };
        Self { prefix, map, byte: code as u8, is_wide: false, is_masked: false }
    }

    /// With the bit that most instructions have for 64-bit lanes.
    pub const fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    /// The form for `double`s of an instruction for `float`s.
    pub const fn double(self) -> Self {
        Self { prefix: self.prefix | 1, ..self.wide() }
    }
}

pub(super) const VMOVDQU32_LOAD: Opcode = Opcode::new(0xF3, 0x0F6F);
pub(super) const VMOVDQU32_STORE: Opcode = Opcode::new(0xF3, 0x0F7F);
pub(super) const VPBROADCASTD: Opcode = Opcode::new(0x66, 0x0F3858);
pub(super) const VPBROADCASTQ: Opcode = Opcode::new(0x66, 0x0F3859).wide();
pub(super) const VEXTRACTI64X4: Opcode = Opcode::new(0x66, 0x0F3A3B).wide();
pub(super) const VPMOVSXBD: Opcode = Opcode::new(0x66, 0x0F3821);
pub(super) const VPMOVSXWD: Opcode = Opcode::new(0x66, 0x0F3823);
pub(super) const VPMOVZXWD: Opcode = Opcode::new(0x66, 0x0F3833);
pub(super) const VPMOVSXDQ: Opcode = Opcode::new(0x66, 0x0F3825);
pub(super) const VPMOVDB: Opcode = Opcode::new(0xF3, 0x0F3831);
pub(super) const VPMOVDW: Opcode = Opcode::new(0xF3, 0x0F3833);
pub(super) const VCVTDQ2PS: Opcode = Opcode::new(0, 0x0F5B);
pub(super) const VCVTDQ2PD: Opcode = Opcode::new(0xF3, 0x0FE6);
pub(super) const VPADDD: Opcode = Opcode::new(0x66, 0x0FFE);
pub(super) const VPADDQ: Opcode = Opcode::new(0x66, 0x0FD4).wide();
pub(super) const VPSUBD: Opcode = Opcode::new(0x66, 0x0FFA);
pub(super) const VPSUBQ: Opcode = Opcode::new(0x66, 0x0FFB).wide();
pub(super) const VPMULLD: Opcode = Opcode::new(0x66, 0x0F3840);
pub(super) const VPANDD: Opcode = Opcode::new(0x66, 0x0FDB);
pub(super) const VPORD: Opcode = Opcode::new(0x66, 0x0FEB);
pub(super) const VPXORD: Opcode = Opcode::new(0x66, 0x0FEF);
pub(super) const VPMINSD: Opcode = Opcode::new(0x66, 0x0F3839);
pub(super) const VPMAXSD: Opcode = Opcode::new(0x66, 0x0F383D);
pub(super) const VPSLLVD: Opcode = Opcode::new(0x66, 0x0F3847);
pub(super) const VPSRAVD: Opcode = Opcode::new(0x66, 0x0F3846);
pub(super) const VPSRLVD: Opcode = Opcode::new(0x66, 0x0F3845);
pub(super) const VADDPS: Opcode = Opcode::new(0, 0x0F58);
pub(super) const VADDSS: Opcode = Opcode::new(0xF3, 0x0F58);
pub(super) const VMULPS: Opcode = Opcode::new(0, 0x0F59);
pub(super) const VSUBPS: Opcode = Opcode::new(0, 0x0F5C);
pub(super) const VDIVPS: Opcode = Opcode::new(0, 0x0F5E);
pub(super) const VSQRTPS: Opcode = Opcode::new(0, 0x0F51);
pub(super) const VPCMPEQD: Opcode = Opcode::new(0x66, 0x0F76);
pub(super) const VPCMPGTD: Opcode = Opcode::new(0x66, 0x0F66);
pub(super) const VPTESTMD: Opcode = Opcode::new(0x66, 0x0F3827);
/// Takes the second operand where [`Register::MASK`] has a bit, and else the first.
pub(super) const VPBLENDMD: Opcode = Opcode { is_masked: true, ..Opcode::new(0x66, 0x0F3864) };

/// A part of a function that has its block in `rdi`, its counter in `rsi` and the counter's end in `rdx`.
#[derive(Default)]
pub(super) struct Code(pub Vec<u8>);

impl Code {
    /// An instruction on 512 bits. One that stores or narrows has its source as `main`, and any other its result.
    pub fn vector(&mut self, opcode: Opcode, main: Register, first: Register, last: impl Into<Operand>) {
        const RAX: u8 = 0;
        const RSI: u8 = 6;
        const RDI: u8 = 7;
        const HAS_INDEX: u8 = 4;
        let (Register(main), Register(first), last) = (main, first, last.into());
        let last_high_bits = if let Operand::Register(Register(last)) = last { last >> 3 } else { 0 };
        let high_bits = (main >> 3 & 1) << 3 | last_high_bits << 1 | main >> 4;
        self.0.extend([
            0x62,
            !high_bits << 4 | opcode.map,
            u8::from(opcode.is_wide) << 7 | (!first & 15) << 3 | 4 | opcode.prefix,
            0x40 | (!first >> 4 & 1) << 3 | u8::from(opcode.is_masked),
            opcode.byte,
        ]);
        let main = (main & 7) << 3;
        match last {
            Operand::Register(Register(last)) => self.0.push(0xC0 | main | last & 7),
            Operand::Block(offset) => self.with_number(&[0x80 | main | RDI], offset),
            Operand::Element { size, offset } => {
                self.with_number(&[0x80 | main | HAS_INDEX, (size.ilog2() as u8) << 6 | RSI << 3 | RAX], offset)
            }
        }
    }

    pub fn upper_half(&mut self, result: Register, vector: Register) {
        self.vector(VEXTRACTI64X4, vector, Register::UNUSED, result);
        self.0.push(1);
    }

    /// `mov rax, [rdi + offset]`.
    pub fn load_base(&mut self, offset: i32) {
        self.with_number(&[0x48, 0x8B, 0x87], offset);
    }

    /// Repeats all the code so far until the counter has reached its end: `add rsi, step; cmp rsi, rdx; jl`.
    pub fn repeat(&mut self, step: i32) {
        self.with_number(&[0x48, 0x81, 0xC6], step);
        self.0.extend([0x48, 0x39, 0xD6]);
        self.with_number(&[0x0F, 0x8C], -(self.0.len() as i32 + 6));
    }

    /// `vzeroupper; ret`.
    pub fn finish(&mut self) {
        self.0.extend([0xC5, 0xF8, 0x77, 0xC3]);
    }

    fn with_number(&mut self, bytes: &[u8], number: i32) {
        self.0.extend(bytes.iter().copied().chain(number.to_le_bytes()));
    }
}
