macro_rules! opcodes {
    ($($name:ident = $code:literal $effect:literal,)*) => {
        /// An instruction that has no operand in the code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        #[expect(missing_docs)]
        pub enum Opcode {
            $($name = $code,)*
        }

        impl Opcode {
            pub(crate) fn from_byte(byte: u8) -> Option<Self> {
                match byte {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// What it pops and pushes, as a method descriptor. The shuffles, such as `dup`, give `()V`.
            pub fn effect(self) -> &'static str {
                match self {
                    $(Self::$name => $effect,)*
                }
            }
        }
    };
}

opcodes! {
    Nop = 0 "()V",
    Iaload = 46 "([II)I",
    Laload = 47 "([JI)J",
    Faload = 48 "([FI)F",
    Daload = 49 "([DI)D",
    Aaload = 50 "([Ljava/lang/Object;I)Ljava/lang/Object;",
    Baload = 51 "([BI)I",
    Caload = 52 "([CI)I",
    Saload = 53 "([SI)I",
    Iastore = 79 "([III)V",
    Lastore = 80 "([JIJ)V",
    Fastore = 81 "([FIF)V",
    Dastore = 82 "([DID)V",
    Aastore = 83 "([Ljava/lang/Object;ILjava/lang/Object;)V",
    Bastore = 84 "([BII)V",
    Castore = 85 "([CII)V",
    Sastore = 86 "([SII)V",
    Pop = 87 "()V",
    Pop2 = 88 "()V",
    Dup = 89 "()V",
    DupX1 = 90 "()V",
    DupX2 = 91 "()V",
    Dup2 = 92 "()V",
    Dup2X1 = 93 "()V",
    Dup2X2 = 94 "()V",
    Swap = 95 "()V",
    Iadd = 96 "(II)I",
    Ladd = 97 "(JJ)J",
    Fadd = 98 "(FF)F",
    Dadd = 99 "(DD)D",
    Isub = 100 "(II)I",
    Lsub = 101 "(JJ)J",
    Fsub = 102 "(FF)F",
    Dsub = 103 "(DD)D",
    Imul = 104 "(II)I",
    Lmul = 105 "(JJ)J",
    Fmul = 106 "(FF)F",
    Dmul = 107 "(DD)D",
    Idiv = 108 "(II)I",
    Ldiv = 109 "(JJ)J",
    Fdiv = 110 "(FF)F",
    Ddiv = 111 "(DD)D",
    Irem = 112 "(II)I",
    Lrem = 113 "(JJ)J",
    Frem = 114 "(FF)F",
    Drem = 115 "(DD)D",
    Ineg = 116 "(I)I",
    Lneg = 117 "(J)J",
    Fneg = 118 "(F)F",
    Dneg = 119 "(D)D",
    Ishl = 120 "(II)I",
    Lshl = 121 "(JI)J",
    Ishr = 122 "(II)I",
    Lshr = 123 "(JI)J",
    Iushr = 124 "(II)I",
    Lushr = 125 "(JI)J",
    Iand = 126 "(II)I",
    Land = 127 "(JJ)J",
    Ior = 128 "(II)I",
    Lor = 129 "(JJ)J",
    Ixor = 130 "(II)I",
    Lxor = 131 "(JJ)J",
    I2l = 133 "(I)J",
    I2f = 134 "(I)F",
    I2d = 135 "(I)D",
    L2i = 136 "(J)I",
    L2f = 137 "(J)F",
    L2d = 138 "(J)D",
    F2i = 139 "(F)I",
    F2l = 140 "(F)J",
    F2d = 141 "(F)D",
    D2i = 142 "(D)I",
    D2l = 143 "(D)J",
    D2f = 144 "(D)F",
    I2b = 145 "(I)I",
    I2c = 146 "(I)I",
    I2s = 147 "(I)I",
    Lcmp = 148 "(JJ)I",
    Fcmpl = 149 "(FF)I",
    Fcmpg = 150 "(FF)I",
    Dcmpl = 151 "(DD)I",
    Dcmpg = 152 "(DD)I",
    ArrayLength = 190 "(Ljava/lang/Object;)I",
    Throw = 191 "(Ljava/lang/Throwable;)V",
    MonitorEnter = 194 "(Ljava/lang/Object;)V",
    MonitorExit = 195 "(Ljava/lang/Object;)V",
}

impl Opcode {
    /// For a shuffle: how many words it pops, and which of those it pushes, counting from the deepest.
    pub fn shuffle(self) -> Option<(usize, &'static [usize])> {
        Some(match self {
            Self::Pop => (1, &[]),
            Self::Pop2 => (2, &[]),
            Self::Dup => (1, &[0, 0]),
            Self::DupX1 => (2, &[1, 0, 1]),
            Self::DupX2 => (3, &[2, 0, 1, 2]),
            Self::Dup2 => (2, &[0, 1, 0, 1]),
            Self::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            Self::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            Self::Swap => (2, &[1, 0]),
            _ => return None,
        })
    }

    /// Whether it only computes: it touches no memory and cannot throw.
    pub fn is_pure(self) -> bool {
        let divides = matches!(self, Self::Idiv | Self::Ldiv | Self::Irem | Self::Lrem);
        self == Self::Nop || (Self::Pop as u8..=Self::Dcmpg as u8).contains(&(self as u8)) && !divides
    }
}
