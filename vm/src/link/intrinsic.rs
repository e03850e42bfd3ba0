//! The core library's native methods that are single instructions.

use classfile::{Body, Insn, InvokeKind, Kind, Member};

use super::Method;
use crate::{
    heap::{Storage, object::STRING_HASH},
    ir::{Binary, FieldId, Inst, Operand, Unary, Unlinked},
};

/// The instruction that replaces a call, with the call's result and operands.
pub(crate) fn instruction(method: &Method, call: &Unlinked) -> Option<Inst> {
    let class = method.owner.name.strip_prefix("java/lang/").filter(|_| method.is_native())?;
    let (dst, first) = (call.dst, call.operands.first()?.1.reg());
    let field = FieldId { owner: method.owner.id, offset: STRING_HASH as u32, is_final: false };
    let by_kind = |ops: [Binary; 4]| Inst::Binary {
        op: ops[method.parameters[0] as usize],
        dst,
        a: first,
        b: call.operands[1].1,
    };
    let unary = match (class, method.name.as_str()) {
        ("Object", "getClass") => return Some(Inst::GetClass { dst, object: first }),
        ("String", "length") => return Some(Inst::Length { dst, array: first }),
        ("String", "units") => return Some(Inst::Move { kind: Kind::Reference, dst, src: Operand::Reg(first) }),
        ("String", "adopt") => return Some(Inst::Adopt { dst, array: first }),
        ("String", "cachedHash") => return Some(Inst::GetField { storage: Storage::Int, dst, object: first, field }),
        ("String", "cacheHash") => {
            return Some(Inst::PutField { storage: Storage::Int, object: first, field, value: call.operands[1].1 });
        }
        ("Math", "min") => return Some(by_kind([Binary::Imin, Binary::Lmin, Binary::Fmin, Binary::Dmin])),
        ("Math", "max") => return Some(by_kind([Binary::Imax, Binary::Lmax, Binary::Fmax, Binary::Dmax])),
        ("Math", "multiplyHigh") => return Some(by_kind([Binary::MultiplyHigh; 4])),
        ("Math", "abs") if method.result == Some(Kind::Float) => Unary::Fabs,
        ("Math", "abs") => Unary::Dabs,
        ("Math", "sqrt") => Unary::Sqrt,
        ("Math", "floor") => Unary::Floor,
        ("Math", "ceil") => Unary::Ceil,
        ("Math", "rint") => Unary::Rint,
        ("Float", "floatToRawIntBits") => Unary::FloatBits,
        ("Float", "intBitsToFloat") => Unary::BitsFloat,
        ("Double", "doubleToRawLongBits") => Unary::DoubleBits,
        ("Double", "longBitsToDouble") => Unary::BitsDouble,
        ("Integer", "bitCount") => Unary::Ipopcnt,
        ("Integer", "numberOfLeadingZeros") => Unary::Iclz,
        ("Integer", "numberOfTrailingZeros") => Unary::Ictz,
        ("Long", "bitCount") => Unary::Lpopcnt,
        ("Long", "numberOfLeadingZeros") => Unary::Lclz,
        ("Long", "numberOfTrailingZeros") => Unary::Lctz,
        ("Integer", "reverse") => Unary::Ireverse,
        ("Long", "reverse") => Unary::Lreverse,
        ("Integer", "reverseBytes") => Unary::Iswap,
        ("Long", "reverseBytes") => Unary::Lswap,
        _ => return None,
    };
    Some(Inst::Unary { op: unary, dst, a: first })
}

/// A body for an intrinsic that is reached through an interface or from the host: a direct call of itself.
pub(super) fn body(method: &Method) -> Option<Body> {
    let operands = method.parameters.iter().map(|&kind| (kind, Operand::Reg(0))).collect();
    let kind = if method.is_static() { InvokeKind::Static } else { InvokeKind::Special };
    let symbol = Insn::Invoke(kind, Member::new(&method.owner.name, &method.name, &method.descriptor));
    let call = Unlinked { symbol, dst: 0, operands, linked: Default::default() };
    instruction(method, &call)?;
    let loads = method.parameter_slots().zip(&method.parameters).map(|(slot, &kind)| Insn::Load(kind, slot));
    Some(Body::of(0, loads.chain([call.symbol, Insn::Return(method.result)])))
}
