//! From the `Code` attribute to a [`Body`].

use std::{iter::Peekable, sync::Arc, vec};

use ristretto_classfile::attributes::Instruction;

use super::{Body, Handler, MAX_CODE_SIZE, Op, PRIMITIVE_ARRAYS, marks, stack_map};
use crate::{
    Condition, Constant, Error, FieldOp, Frame, Insn, InvokeKind, Kind, Label, Opcode, Pool, Result, Switch,
    attributes,
    bytes::{Reader, read_table},
    descriptor,
    error::malformed,
};

struct Decoder<'a> {
    pool: &'a Pool,
    code: &'a [u8],
    body: Body,
    /// By offset.
    labels: Vec<Option<Label>>,
}

/// A value that changes at given offsets.
struct Timeline<T> {
    changes: Peekable<vec::IntoIter<(usize, T)>>,
    current: T,
}

impl<T: Copy + Default> Timeline<T> {
    fn new(changes: Vec<(usize, T)>) -> Self {
        Self { changes: changes.into_iter().peekable(), current: T::default() }
    }

    fn at(&mut self, offset: usize) -> T {
        while let Some((_, value)) = self.changes.next_if(|&(start, _)| start <= offset) {
            self.current = value;
        }
        self.current
    }
}

pub(crate) fn decode(attribute: &[u8], entry: Frame, pool: &Pool) -> Result<Body> {
    let reader = &mut Reader::new(attribute);
    let body = Body { max_stack: reader.read_u16()?, max_locals: reader.read_u16()?, ..Body::default() };
    if entry.locals.len() > body.max_locals.into() {
        return Err(malformed("a method has fewer locals than parameters"));
    }
    let length = reader.read_u32()? as usize;
    if !(1..=MAX_CODE_SIZE).contains(&length) {
        return Err(malformed(format!("a method has {length} bytes of code")));
    }
    let mut decoder = Decoder { pool, code: reader.read_bytes(length)?, body, labels: vec![None; length] };
    let insns = decoder.instructions()?;
    let index_at = |offset: usize| {
        let found = insns.binary_search_by_key(&offset, |&(start, _)| start);
        found.map_err(|_| malformed(format!("offset {offset} is not the start of an instruction")))
    };

    let handler_rows = read_table(reader, |reader| {
        let range = usize::from(reader.read_u16()?)..usize::from(reader.read_u16()?);
        index_at(range.start).and(if range.end == length { Ok(0) } else { index_at(range.end) })?;
        let target = decoder.label(reader.read_u16()?.into())?;
        let catches =
            Some(reader.read_u16()?).filter(|&index| index != 0).map(|index| pool.class(index)).transpose()?;
        decoder.body.handlers.items.push(Handler { catches, target, annotations: Vec::new() });
        Ok((decoder.body.handlers.items.len() - 1, range))
    })?;
    let attributes = attributes::parse(reader, pool)?;
    let Decoder { mut body, labels, .. } = decoder;
    (0..length).filter(|&offset| labels[offset].is_some()).try_for_each(|offset| index_at(offset).map(drop))?;

    let label_of_new = |offset| match insns[index_at(offset)?].1 {
        Insn::New(_, label) => Ok(label),
        _ => Err(malformed(format!("a stack map expects a new instruction at offset {offset}"))),
    };
    let frames = attributes::find(&attributes, "StackMapTable")
        .map_or(Ok(Vec::new()), |table| stack_map::decode(table, entry, pool, label_of_new))?;
    frames.iter().try_for_each(|(offset, _)| index_at(*offset).map(drop))?;

    let mut lines = Vec::new();
    for table in attributes.iter().filter(|attribute| attribute.name == "LineNumberTable") {
        let row = |reader: &mut Reader<'_>| Ok((usize::from(reader.read_u16()?), reader.read_u16()?));
        lines.extend(read_table(&mut Reader::new(&table.bytes), row)?);
    }
    lines.sort_by_key(|&(offset, _)| offset);
    let mark_rows = marks::decode(&attributes, pool, &mut body)?;

    let mut lines = Timeline::new(lines);
    let mut guards = Timeline::new(body.handlers.sweep(&handler_rows)?);
    let mut scopes = Timeline::new(body.marks.sweep(&mark_rows)?);
    let mut frames = frames.into_iter().peekable();
    body.code.reserve(insns.len() + 2 * frames.len());
    for (offset, insn) in insns {
        let op = Op { insn, line: lines.at(offset), guard: guards.at(offset), scope: scopes.at(offset) };
        body.code.extend(labels[offset].map(|label| op.with(Insn::Label(label))));
        body.code
            .extend(frames.next_if(|(at, _)| *at == offset).map(|(_, frame)| op.with(Insn::Frame(Arc::new(frame)))));
        body.code.push(op);
    }
    Ok(body)
}

impl Decoder<'_> {
    fn label(&mut self, offset: i64) -> Result<Label> {
        let place = usize::try_from(offset).ok().and_then(|offset| self.labels.get_mut(offset));
        let place = place.ok_or_else(|| malformed(format!("a jump to offset {offset} leaves the method")))?;
        Ok(*place.get_or_insert_with(|| self.body.new_label()))
    }

    fn instructions(&mut self) -> Result<Vec<(usize, Insn)>> {
        let mut reader = Reader::new(self.code);
        let mut insns = Vec::with_capacity(self.code.len() / 2);
        while reader.remaining() > 0 {
            let offset = reader.position();
            let insn = match self.code[offset] {
                168 | 169 | 201 => return Err(Error::Subroutine),
                // The library's sum for goto_w can overflow.
                200 => {
                    reader.skip(1)?;
                    Insn::Goto(self.label(offset as i64 + i64::from(reader.read_i32()?))?)
                }
                _ => {
                    let instruction = Instruction::from_bytes(&mut reader)?;
                    self.convert(instruction, offset, &self.code[offset..reader.position()])?
                }
            };
            insns.push((offset, insn));
        }
        Ok(insns)
    }

    fn convert(&mut self, instruction: Instruction, offset: usize, bytes: &[u8]) -> Result<Insn> {
        use Instruction as I;
        let pool = self.pool;
        let load_constant = |index: u16, slots: u16| match pool.constant(index)? {
            constant if constant.kind().slots() == slots => Ok(Insn::Const(constant)),
            _ => Err(malformed(format!("constant {index} has the wrong size for its ldc instruction"))),
        };
        Ok(match instruction {
            I::Bipush(value) => Insn::int(value.into()),
            I::Sipush(value) => Insn::int(value.into()),
            I::Ldc(index) => load_constant(index.into(), 1)?,
            I::Ldc_w(index) => load_constant(index, 1)?,
            I::Ldc2_w(index) => load_constant(index, 2)?,
            I::Iinc(slot, by) => Insn::Increment(slot.into(), by.into()),
            I::Iinc_w(slot, by) => Insn::Increment(slot, by),
            I::Ret_w(_) => return Err(Error::Subroutine),
            I::Goto(target) => Insn::Goto(self.label(target.into())?),
            I::Tableswitch(table) => self.switch(offset, table.default, (table.low..=table.high).zip(table.offsets))?,
            I::Lookupswitch(table) => self.switch(offset, table.default, table.pairs)?,
            I::Getstatic(index) => Insn::Field(FieldOp::GetStatic, pool.field(index)?),
            I::Putstatic(index) => Insn::Field(FieldOp::PutStatic, pool.field(index)?),
            I::Getfield(index) => Insn::Field(FieldOp::Get, pool.field(index)?),
            I::Putfield(index) => Insn::Field(FieldOp::Put, pool.field(index)?),
            I::Invokevirtual(index) => Insn::Invoke(InvokeKind::Virtual, pool.method(index)?),
            I::Invokespecial(index) => Insn::Invoke(InvokeKind::Special, pool.method(index)?),
            I::Invokestatic(index) => Insn::Invoke(InvokeKind::Static, pool.method(index)?),
            I::Invokeinterface(index, _) => Insn::Invoke(InvokeKind::Interface, pool.method(index)?),
            I::Invokedynamic(index) => Insn::InvokeDynamic(pool.call_site(index)?),
            I::New(index) => Insn::New(pool.class(index)?, self.body.new_label()),
            I::Newarray(_) => Insn::NewArray(PRIMITIVE_ARRAYS[usize::from(bytes[1] - 4)].into(), 1),
            I::Anewarray(index) => Insn::NewArray(format!("[{}", descriptor::of_class(&pool.class(index)?)).into(), 1),
            I::Multianewarray(index, dimensions) => Insn::NewArray(pool.class(index)?, dimensions),
            I::Checkcast(index) => Insn::CheckCast(pool.class(index)?),
            I::Instanceof(index) => Insn::InstanceOf(pool.class(index)?),
            _ => self.family_member(offset, bytes)?,
        })
    }

    /// The instructions that come in runs of opcodes.
    fn family_member(&mut self, offset: usize, bytes: &[u8]) -> Result<Insn> {
        let (opcode, operand) = match *bytes {
            [196, opcode, high, low] | [opcode, high, low] => (opcode, u16::from_be_bytes([high, low])),
            [opcode, operand] => (opcode, operand.into()),
            _ => (bytes[0], 0),
        };
        let kind = |index: u8| Kind::ALL[usize::from(index)];
        Ok(match opcode {
            1 => Insn::Const(Constant::Null),
            2..=8 => Insn::int(i32::from(opcode) - 3),
            9..=10 => Insn::Const(Constant::Long((opcode - 9).into())),
            11..=13 => Insn::Const(Constant::Float(f32::from(opcode - 11).to_bits())),
            14..=15 => Insn::Const(Constant::Double(f64::from(opcode - 14).to_bits())),
            21..=25 => Insn::Load(kind(opcode - 21), operand),
            26..=45 => Insn::Load(kind((opcode - 26) / 4), ((opcode - 26) % 4).into()),
            54..=58 => Insn::Store(kind(opcode - 54), operand),
            59..=78 => Insn::Store(kind((opcode - 59) / 4), ((opcode - 59) % 4).into()),
            172..=176 => Insn::Return(Some(kind(opcode - 172))),
            177 => Insn::Return(None),
            _ => match (Condition::from_byte(opcode), Opcode::from_byte(opcode)) {
                (Some(condition), _) => Insn::If(condition, self.label(offset as i64 + i64::from(operand as i16))?),
                (_, Some(plain)) => Insn::Plain(plain),
                _ => return Err(malformed(format!("opcode {opcode} at offset {offset} is not an instruction"))),
            },
        })
    }

    fn switch(&mut self, offset: usize, default: i32, cases: impl IntoIterator<Item = (i32, i32)>) -> Result<Insn> {
        let mut target = |distance: i32| self.label(offset as i64 + i64::from(distance));
        let default = target(default)?;
        let mut cases =
            cases.into_iter().map(|(key, distance)| Ok((key, target(distance)?))).collect::<Result<Vec<_>>>()?;
        cases.sort_unstable();
        Ok(Insn::Switch(Box::new(Switch { cases, default })))
    }
}
