package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.serialthreads.state.ClassFile.Variable;

/** An instruction, with one opcode for its short and wide forms. A lambda is the same before and after rewriting. */
final class Instruction {
    static final int CONSTANT = 18, WIDE_CONSTANT = 20, LOAD = 21, LOAD_REFERENCE = 25, LOAD_ELEMENT = 46;
    static final int STORE = 54, STORE_REFERENCE = 58, STORE_ELEMENT = 79, POP = 87, DUP = 89, SWAP = 95, ADD = 96;
    static final int DIVIDE = 108, NEGATE = 116, INCREMENT = 132, IF = 153, IF_COMPARED = 159, GOTO = 167, JSR = 168;
    static final int RET = 169, SWITCH = 170, RETURN_VALUE = 172, RETURN = 177, GET_STATIC = 178, PUT_STATIC = 179;
    static final int GET_FIELD = 180, PUT_FIELD = 181, CALL = 182, CALL_STATIC = 184, CALL_DYNAMIC = 186, NEW = 187;
    static final int NEW_ARRAY = 188, NEW_REFERENCES = 189, LENGTH = 190, THROW = 191, CAST = 192, INSTANCE_OF = 193;
    static final int NEW_ARRAYS = 197, IF_NULL = 198, IF_NOT_NULL = 199;
    /** Makes a lambda. The JVM has no such opcode. */
    static final int LAMBDA = 256;
    private static final int MINUS_ONE = 2, ZERO = 3, FIVE = 8, BYTE = 16, SHORT = 17, SHORT_LOAD = 26;
    private static final int SHORT_STORE = 59, LOOKUP_SWITCH = 171, WIDE = 196, FAR_GOTO = 200;
    /** By opcode, or 0 if it varies. */
    private static final byte[] LENGTHS = lengths("1111111111111111232332222211111111111111111111111111112222211111"
            + "111111111111111111111111111111111111111111111111111111111111111111113"
            + "111111111111111111113333333333333333200111111333333355323113311043355");
    private static final int[] NONE = {};

    final int offset;
    int opcode;
    /** The slot of a local, or the dimensions of arrays. */
    int operand;
    /** An {@code Integer} that it pushes, or what else tells it from others of its opcode. */
    Object constant;
    /** The offsets that it jumps to. */
    int[] targets = NONE;
    /** The class or member that it names. A lambda names the method that it calls. */
    String owner, name, descriptor;
    /** Of a lambda: the descriptor of what makes it, and the signature of the method that it implements, if known. */
    String factory, implemented;

    private final ClassFile file;
    private volatile Object resolved = this;

    private static byte[] lengths(String digits) {
        byte[] lengths = new byte[digits.length()];
        for (int i = 0; i < lengths.length; i++) lengths[i] = (byte) (digits.charAt(i) - '0');
        return lengths;
    }

    /** That of the instruction at an offset from the start of the code. */
    static int length(ClassFile file, int start, int offset) {
        int opcode = file.u1(start + offset);
        if (LENGTHS[opcode] != 0) return LENGTHS[opcode];
        if (opcode == WIDE) return file.u1(start + offset + 1) == INCREMENT ? 6 : 4;
        int table = offset + 4 & ~3, first = file.s4(start + table + 4);
        return table - offset + (opcode == SWITCH ? 16 + 4 * (file.s4(start + table + 8) - first) : 8 + 8 * first);
    }

    Instruction(ClassFile file, int start, int offset) {
        this.file = file;
        this.offset = offset;
        int at = start + offset + 1;
        opcode = file.u1(at - 1);
        if (opcode >= GET_STATIC && opcode <= CALL_DYNAMIC) readMember(file.u2(at));
        else if (opcode <= WIDE_CONSTANT) readConstant(at);
        else if (opcode < STORE_ELEMENT || opcode == INCREMENT || opcode == WIDE) readLocal(at);
        else if (opcode == SWITCH || opcode == LOOKUP_SWITCH) readSwitch(start + (offset + 4 & ~3));
        else if (opcode >= IF && opcode <= JSR || opcode >= IF_NULL) readJump(at);
        else if (opcode == NEW_ARRAY) constant = file.u1(at);
        else if (opcode >= NEW && LENGTHS[opcode] > 1) owner = file.className(file.u2(at));
        if (opcode == NEW_ARRAYS) operand = file.u1(at + 2);
    }

    private void readConstant(int at) {
        if (opcode >= MINUS_ONE && opcode <= FIVE) constant = opcode - ZERO;
        else if (opcode == BYTE) constant = (int) (byte) file.u1(at);
        else if (opcode == SHORT) constant = (int) (short) file.u2(at);
        else if (opcode >= CONSTANT) constant = file.constant(opcode == CONSTANT ? file.u1(at) : file.u2(at));
        if (constant != null && opcode != WIDE_CONSTANT) opcode = CONSTANT;
    }

    private void readLocal(int at) {
        if (opcode == WIDE) {
            opcode = file.u1(at);
            operand = file.u2(at + 1);
            if (opcode == INCREMENT) constant = (int) (short) file.u2(at + 3);
        } else if (LENGTHS[opcode] > 1) {
            operand = file.u1(at);
            if (opcode == INCREMENT) constant = (int) (byte) file.u1(at + 1);
        } else if (opcode < LOAD_ELEMENT || opcode >= SHORT_STORE) {
            int form = opcode - (opcode < LOAD_ELEMENT ? SHORT_LOAD : SHORT_STORE);
            opcode = (opcode < LOAD_ELEMENT ? LOAD : STORE) + form / 4;
            operand = form % 4;
        }
    }

    private void readJump(int at) {
        targets = new int[] {offset + (opcode >= FAR_GOTO ? file.s4(at) : (short) file.u2(at))};
        if (opcode >= FAR_GOTO) opcode += GOTO - FAR_GOTO;
    }

    private void readSwitch(int table) {
        boolean isDense = opcode == SWITCH;
        int first = file.s4(table + 4);
        List<Integer> keys = new ArrayList<>();
        targets = new int[1 + (isDense ? file.s4(table + 8) - first + 1 : first)];
        targets[0] = offset + file.s4(table);
        for (int i = 1; i < targets.length; i++) {
            keys.add(isDense ? first + i - 1 : file.s4(table + 8 * i));
            targets[i] = offset + file.s4(isDense ? table + 8 + 4 * i : table + 4 + 8 * i);
        }
        constant = keys;
        opcode = SWITCH;
    }

    private void readMember(int index) {
        name(file.member(index));
        if (opcode == CALL_DYNAMIC) readCallSite(file.bootstrap(index));
        else if (opcode == CALL_STATIC && name.equals("create") && owner.contains(Lambdas.WOVEN)) readWovenLambda();
        else if (opcode >= CALL && opcode != CALL_STATIC) opcode = CALL;
    }

    private void name(String[] member) {
        owner = member[0];
        name = member[1];
        descriptor = member[2];
    }

    private void readCallSite(int[] bootstrap) {
        if (file.member(bootstrap[0])[0].equals("java.lang.invoke.LambdaMetafactory")) {
            opcode = LAMBDA;
            factory = descriptor;
            implemented = name + file.constant(bootstrap[1]);
            name(file.member(bootstrap[2]));
            return;
        }
        List<Object> arguments = new ArrayList<>();
        for (int i = 1; i < bootstrap.length; i++) arguments.add(file.constant(bootstrap[i]));
        constant = arguments;
    }

    /** The rewriter has given the host a method whose last call, but for a conversion, is that of the lambda. */
    private void readWovenLambda() {
        String accessor = Lambdas.ACCESSOR + owner.substring(owner.lastIndexOf('$') + 1);
        ClassFile lambda = file.files.get(owner);
        if (lambda == null) return;
        for (Routine method : lambda.methods.values()) {
            boolean isImplemented = method.is(Modifier.PUBLIC) && !method.is(ClassFile.SYNTHETIC);
            if (isImplemented && implemented == null) implemented = method.signature;
        }
        for (Routine method : file.methods.values()) {
            if (!method.name.equals(accessor)) continue;
            for (Instruction call : method.references()) {
                if (!call.isCall() || call.owner.startsWith("java.lang.")) continue;
                if (opcode != LAMBDA) factory = descriptor;
                opcode = LAMBDA;
                name(new String[] {call.owner, call.name, call.descriptor});
            }
        }
    }

    boolean isCall() {
        return opcode == CALL || opcode == CALL_STATIC || opcode == LAMBDA;
    }

    boolean isFieldAccess() {
        return opcode >= GET_STATIC && opcode <= PUT_FIELD;
    }

    boolean goesOn() {
        return opcode != GOTO && opcode != THROW && (opcode < RET || opcode > RETURN);
    }

    /** The program's field that it names, or null. */
    Variable field() {
        return isFieldAccess() ? (Variable) resolve() : null;
    }

    /** The program's method that it names, or null. */
    Routine method() {
        return isCall() ? (Routine) resolve() : null;
    }

    /** The {@link Routine#key} of a call. */
    Object key() {
        return method() != null ? method().key() : name.concat(descriptor);
    }

    private Object resolve() {
        if (resolved != this) return resolved;
        ClassFile type = file.files.get(owner);
        return resolved = type == null ? null : isCall() ? type.method(name.concat(descriptor)) : type.field(name);
    }
}
