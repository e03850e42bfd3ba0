package org.serialthreads.state;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;

/** The library's immutable classes that refer to no other object. */
final class ValueCodec extends Codec {
    static final String[] CLASSES = {"java.lang.String", "java.lang.Class", "java.lang.Boolean", "java.lang.Byte",
            "java.lang.Character", "java.lang.Short", "java.lang.Integer", "java.lang.Long", "java.lang.Float",
            "java.lang.Double", "java.math.BigInteger", "java.math.BigDecimal", "java.time.Duration",
            "java.time.Instant", "java.util.UUID", "java.util.OptionalInt", "java.util.OptionalLong",
            "java.util.OptionalDouble"};

    ValueCodec(String kind) {
        super(kind, Nature.VALUE);
    }

    /** The box of the primitive type with this descriptor. */
    static Object box(char type, long bits) {
        switch (type) {
            case 'Z': return bits != 0;
            case 'B': return (byte) bits;
            case 'C': return (char) bits;
            case 'S': return (short) bits;
            case 'I': return (int) bits;
            case 'F': return Float.intBitsToFloat((int) bits);
            case 'D': return Double.longBitsToDouble(bits);
            default: return bits;
        }
    }

    @Override
    void save(Object value, Recorder out) {
        switch (kind) {
            case "String": out.payload(value); break;
            case "Class": out.payload(Names.of((Class<?>) value)); break;
            case "Boolean": out.number((Boolean) value ? 1 : 0); break;
            case "Character": out.number((Character) value); break;
            case "Float": out.number(Float.floatToRawIntBits((Float) value)); break;
            case "Double": out.number(Double.doubleToRawLongBits((Double) value)); break;
            case "BigInteger": out.payload(((BigInteger) value).toByteArray()); break;
            case "BigDecimal":
                out.number(((BigDecimal) value).scale());
                out.payload(((BigDecimal) value).unscaledValue().toByteArray());
                break;
            case "Duration": out.numbers(((Duration) value).getSeconds(), ((Duration) value).getNano()); break;
            case "Instant": out.numbers(((Instant) value).getEpochSecond(), ((Instant) value).getNano()); break;
            case "UUID":
                out.numbers(((UUID) value).getMostSignificantBits(), ((UUID) value).getLeastSignificantBits());
                break;
            case "OptionalInt": ((OptionalInt) value).ifPresent(out::number); break;
            case "OptionalLong": ((OptionalLong) value).ifPresent(out::number); break;
            case "OptionalDouble":
                ((OptionalDouble) value).ifPresent(number -> out.number(Double.doubleToRawLongBits(number)));
                break;
            default: out.number(((Number) value).longValue());
        }
    }

    @Override
    Object make(Node node, Object old) {
        boolean isEmpty = node.numberCount() == 0;
        switch (kind) {
            case "String": return node.payload(String.class);
            case "Class": return node.program().require(node.payload(String.class));
            case "Boolean": return box('Z', node.number(0));
            case "Long": return box('J', node.number(0));
            case "BigInteger": return new BigInteger(node.payload(byte[].class));
            case "BigDecimal": return new BigDecimal(new BigInteger(node.payload(byte[].class)), (int) node.number(0));
            case "Duration": return Duration.ofSeconds(node.number(0), node.number(1));
            case "Instant": return Instant.ofEpochMilli(0).plus(Duration.ofSeconds(node.number(0), node.number(1)));
            case "UUID": return new UUID(node.number(0), node.number(1));
            case "OptionalInt": return isEmpty ? OptionalInt.empty() : OptionalInt.of((int) node.number(0));
            case "OptionalLong": return isEmpty ? OptionalLong.empty() : OptionalLong.of(node.number(0));
            case "OptionalDouble":
                return isEmpty ? OptionalDouble.empty() : OptionalDouble.of(Double.longBitsToDouble(node.number(0)));
            // The other boxes start with their descriptors.
            default: return box(kind.charAt(0), node.number(0));
        }
    }
}
