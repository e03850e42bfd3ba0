package org.serialthreads.state;

import static org.serialthreads.state.Instruction.*;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.serialthreads.state.ClassFile.Variable;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/** Links the values of one method, in one pass. Each place where paths meet has a value for each local and operand. */
final class MethodFlow {
    /** The slots that the instructions from {@code ADD} up to the branches take and give. */
    private static final String TAKEN = "24242424242424242424" + "1212" + "232323242424" + "0111222111222111" + "42244";
    private static final String GIVEN = "12121212121212121212" + "1212" + "121212121212" + "0212112122121111" + "11111";

    /** For each instruction that makes a lambda, what that captures. */
    final Map<Instruction, Value[]> captures = new HashMap<>();
    /** The results of the calls whose code is not at hand. Their inputs are the arguments. */
    final List<Value> libraryCalls = new ArrayList<>();

    private final Flow flow;
    private final Routine method;
    private final int localCount;
    /** The locals and then the operands, with a long or a double twice. */
    private List<Value> slots = new ArrayList<>();
    private final Map<Integer, List<Value>> joins = new HashMap<>();
    private final List<Value> branches = new ArrayList<>();
    /** For each branch, the offsets between which it decides what runs. */
    private List<int[]> spans;
    private int position;
    private Instruction at;

    MethodFlow(Flow flow, Routine method) {
        this.flow = flow;
        this.method = method;
        localCount = method.localCount();
        addParameters();
        List<int[]> handlers = method.handlers();
        for (Instruction each : method.code()) {
            for (int target : each.targets) joins.put(target, null);
        }
        for (; position < method.code().size(); position++) {
            boolean isReached = at == null || at.goesOn();
            at = method.code().get(position);
            if (joins.containsKey(at.offset)) slots = new ArrayList<>(join(at.offset, isReached ? slots : locals()));
            for (int[] handler : handlers) {
                boolean hasNewLocals = at.offset == handler[0] || at.opcode >= STORE && at.opcode <= STORE_REFERENCE;
                if (hasNewLocals && at.offset >= handler[0] && at.offset < handler[1]) enter(handler[2]);
            }
            step();
            for (int target : at.targets) join(target, slots);
        }
    }

    private void addParameters() {
        int index = 0;
        if (!method.is(Modifier.STATIC)) {
            slots.add(new Value(Sort.PLAIN, method, null).from(flow.parameter(method, index++)));
            slots.get(0).isThis = true;
        }
        for (String type : Descriptors.parameters(method.descriptor)) push(flow.parameter(method.key(), index++), type);
        while (slots.size() < localCount) slots.add(null);
    }

    /** Behind a jump, those of the code before it stand in until a jump to here is seen. */
    private List<Value> locals() {
        return joins.get(at.offset) != null ? new ArrayList<>() : slots.subList(0, localCount);
    }

    private List<Value> join(int offset, List<Value> arriving) {
        List<Value> joined = joins.get(offset);
        if (joined == null) joins.put(offset, joined = new ArrayList<>());
        for (int slot = 0; slot < arriving.size(); slot++) {
            Value value = arriving.get(slot);
            if (slot == joined.size()) joined.add(value == null || slot == 0 && value.isThis ? value : plain());
            Value merged = joined.get(slot);
            if (merged != null && merged != value && !merged.isThis) merged.from(value);
        }
        return joined;
    }

    private void enter(int handler) {
        List<Value> arriving = new ArrayList<>(slots.subList(0, localCount));
        arriving.add(plain());
        join(handler, arriving);
        if (at.opcode == STORE_REFERENCE && slots.size() > localCount) {
            arriving.set(at.operand, slots.get(slots.size() - 1));
            join(handler, arriving);
        }
    }

    private Value plain() {
        return value(Sort.PLAIN);
    }

    private Value value(Sort sort) {
        return new Value(sort, method, at);
    }

    private void push(Value value, String type) {
        push(value, Descriptors.slots(type));
    }

    private void push(Value value, int count) {
        for (int i = 0; i < count; i++) slots.add(value);
    }

    /** One of the values that it takes, or a new one if the code has left the stack empty. */
    private Value pop(int count) {
        Value value = null;
        for (int i = 0; i < count && slots.size() > localCount; i++) value = slots.remove(slots.size() - 1);
        return value != null ? value : plain();
    }

    private Value[] popEach(int count) {
        Value[] values = new Value[count];
        while (count > 0) values[--count] = pop(1);
        return values;
    }

    private Value[] popArguments(String descriptor, boolean hasReceiver) {
        List<String> types = Descriptors.parameters(descriptor);
        if (hasReceiver) types.add(0, "L");
        Value[] arguments = new Value[types.size()];
        for (int i = arguments.length - 1; i >= 0; i--) arguments[i] = pop(Descriptors.slots(types.get(i)));
        return arguments;
    }

    /** The opcodes of a family are those for int, long, float, double, and then narrower types. */
    private int width(int family) {
        return at.opcode == family + 1 || at.opcode == family + 3 ? 2 : 1;
    }

    private void step() {
        int opcode = at.opcode;
        if (opcode <= WIDE_CONSTANT) {
            push(plain(), opcode == 0 ? 0 : opcode == 1 || opcode == CONSTANT || opcode >= 11 && opcode <= 13 ? 1 : 2);
        } else if (opcode <= LOAD_REFERENCE) {
            push(slots.get(at.operand), width(LOAD));
        } else if (opcode < STORE) {
            Value index = pop(1);
            push(elementOf(pop(1)).of(index), width(LOAD_ELEMENT));
        } else if (opcode <= STORE_REFERENCE) {
            slots.set(at.operand, plain().from(pop(width(STORE))));
            slots.get(at.operand).isLocal = true;
        } else if (opcode < POP) {
            Value stored = pop(width(STORE_ELEMENT)), index = pop(1);
            write(Sort.STORE, pop(1), stored).of(index);
        } else if (opcode <= SWAP) {
            shuffle();
        } else if (opcode == INCREMENT) {
            slots.set(at.operand, plain().of(slots.get(at.operand)));
        } else if (opcode < IF) {
            push(plain().of(popEach(TAKEN.charAt(opcode - ADD) - '0')), GIVEN.charAt(opcode - ADD) - '0');
        } else if (opcode < GOTO || opcode == SWITCH || opcode == IF_NULL || opcode == IF_NOT_NULL) {
            branches.add(plain().of(popEach(opcode >= IF_COMPARED && opcode < GOTO ? 2 : 1)));
        } else if (opcode >= RETURN_VALUE && opcode < RETURN) {
            flow.result(method.key()).from(plain().from(pop(width(RETURN_VALUE))));
        } else if (at.isFieldAccess()) {
            access();
        } else if (opcode > RETURN) {
            useObject();
        }
    }

    private void shuffle() {
        if (at.opcode < DUP) {
            pop(at.opcode - POP + 1);
        } else if (at.opcode == SWAP) {
            slots.addAll(Arrays.asList(pop(1), pop(1)));
        } else {
            List<Value> copied = Arrays.asList(popEach((at.opcode - DUP) / 3 + 1));
            List<Value> below = Arrays.asList(popEach((at.opcode - DUP) % 3));
            slots.addAll(copied);
            slots.addAll(below);
            slots.addAll(copied);
        }
    }

    private void access() {
        Variable field = at.field();
        if (at.opcode == PUT_STATIC || at.opcode == PUT_FIELD) {
            Value stored = plain().from(pop(Descriptors.slots(at.descriptor)));
            Value object = at.opcode == PUT_FIELD ? pop(1) : null;
            if (object != null && !(object.isThis && method.isInitialiser())) object.link(Role.ASSIGNMENT, stored);
            stored.isForeign = object != null && !object.isThis;
            if (field != null) flow.field(field).from(stored);
            else escape(stored);
            return;
        }
        Value read = value(Sort.FETCHED);
        if (field != null) read.from(flow.field(field));
        if (at.opcode == GET_FIELD) {
            Value object = pop(1).link(Role.MEMBER, read);
            read.isForeign = !object.isThis;
            if (field == null) read.of(object);
        }
        push(read, at.descriptor);
    }

    private void useObject() {
        switch (at.opcode) {
            case CALL:
            case CALL_STATIC: push(call(), Descriptors.result(at.descriptor)); break;
            case CALL_DYNAMIC:
                push(plain().of(popArguments(at.descriptor, false)), Descriptors.result(at.descriptor));
                break;
            case LAMBDA: push(lambda(), 1); break;
            case NEW: push(value(method.owner.files.get(at.owner) != null ? Sort.OBJECT : Sort.MADE), 1); break;
            case NEW_ARRAY:
            case NEW_REFERENCES: push(value(Sort.MADE).of(pop(1)), 1); break;
            case NEW_ARRAYS: push(arrays(popEach(at.operand), 0), 1); break;
            case LENGTH:
            case INSTANCE_OF: push(plain().of(pop(1)), 1); break;
            case CAST: cast(); break;
            default: pop(1);
        }
    }

    /** An entry stands for its map. */
    private void cast() {
        if (!at.owner.equals("java.util.Map$Entry") || slots.size() == localCount) return;
        Value entry = slots.get(slots.size() - 1);
        if (entry == null || entry.sort != Sort.MADE) return;
        for (Value element : entry.linked(Role.SOURCE)) {
            for (Value container : element.linked(Role.CONTAINER)) entry.from(container);
        }
    }

    private Value arrays(Value[] lengths, int dimension) {
        Value array = value(Sort.MADE).of(lengths[dimension]);
        if (dimension + 1 < lengths.length) write(Sort.STORE, array, arrays(lengths, dimension + 1));
        return array;
    }

    private Value call() {
        Value[] arguments = popArguments(at.descriptor, at.opcode == CALL);
        Object key = at.key();
        // A call to the library's method may get to an override of the program's.
        boolean isVirtual = at.opcode == CALL && !at.name.startsWith("<");
        boolean isKnown = flow.hasCodeFor(key) && (at.method() != null || isVirtual);
        Value result = at.method() != null && isKnown ? value(Sort.FETCHED).of(arguments)
                : LibraryCall.run(flow, this, at, arguments);
        if (isVirtual && mayBeOverridden()) arguments[0].link(Role.DISPATCH, result);
        if (!isKnown) return result;
        flow.addCall(key, plain());
        for (int i = 0; i < arguments.length; i++) pass(at, i, arguments[i]);
        if (at.name.equals("<init>") && !arguments[0].isThis) addInputs(arguments[0], at.descriptor, arguments);
        return result.from(flow.result(key));
    }

    private boolean mayBeOverridden() {
        ClassFile type = method.owner.files.get(at.owner);
        if (type == null) return !at.owner.startsWith("[") && !LibraryMethods.isReadOnly(at.owner);
        // An enum's initialiser names all of its subclasses.
        return (type.access & (Modifier.FINAL | ClassFile.ENUM)) == 0 && at.key() instanceof String;
    }

    /** Gives an argument to the methods that a call or a lambda may get to. A receiver is the first. */
    void pass(Instruction call, int index, Value argument) {
        Value copy = plain().from(argument);
        if (index > 0 || call.method() != null && call.method().is(Modifier.STATIC)) {
            flow.parameter(call.key(), index).from(copy);
        } else {
            if (call.opcode == LAMBDA && call.key() instanceof String) argument.link(Role.DISPATCH, copy);
            for (Routine target : flow.targetsOf(call)) flow.parameter(target, 0).from(copy);
        }
    }

    private Value lambda() {
        Value[] captured = popArguments(at.factory, false);
        Value lambda = value(Sort.OBJECT);
        captures.put(at, captured);
        addInputs(lambda, at.factory, captured);
        Object key = at.key();
        flow.addCall(key, lambda);
        int first = at.name.equals("<init>") ? 1 : 0;
        boolean isUnseen = (at.method() == null || !flow.hasCodeFor(key)) && !LibraryCall.isHarmless(at);
        List<String> types = Descriptors.parameters(at.factory);
        for (int i = 0; i < captured.length; i++) {
            pass(at, first + i, captured[i]);
            if (isUnseen) lend(captured[i]);
            if (!LibraryMethods.isValue(types.get(i))) lambda.link(Role.MEMBER, plain().from(captured[i]));
        }
        boolean isRunAtOnce = LibraryMethods.runsLambda(method.code().get(position + 1));
        if (isRunAtOnce) flow.runAtOnce.add(lambda);
        if (isRunAtOnce || at.implemented == null) return lambda;
        flow.result(at.implemented).from(flow.result(key));
        types = Descriptors.parameters(at.implemented.substring(at.implemented.indexOf('(')));
        for (int i = 0; i < types.size(); i++) {
            Value argument = flow.parameter(at.implemented, 1 + i);
            pass(at, first + captured.length + i, argument);
            if (isUnseen && !LibraryMethods.isValue(types.get(i))) lend(argument);
        }
        return lambda;
    }

    /** An object is made of its values and of the objects that are made for it. It only refers to any other. */
    private void addInputs(Value object, String descriptor, Value[] arguments) {
        List<String> types = Descriptors.parameters(descriptor);
        for (int i = 0; i < types.size(); i++) {
            Value argument = arguments[arguments.length - types.size() + i];
            ClassFile type = method.owner.files.get(Descriptors.className(types.get(i)));
            boolean isValue = type != null ? (type.access & ClassFile.ENUM) != 0
                    : types.get(i).length() == 1 || types.get(i).startsWith("Ljava/lang/");
            if (isValue || argument.sort == Sort.OBJECT) object.of(argument);
        }
    }

    Value made() {
        return value(Sort.MADE);
    }

    Value elementOf(Value container) {
        Value element = plain().link(Role.CONTAINER, container);
        container.link(Role.ELEMENT, element);
        return element;
    }

    Value write(Sort sort, Value container, Value... stored) {
        Value write = value(sort).link(Role.TARGET, container);
        container.link(Role.WRITE, write);
        for (Value each : stored) write.link(Role.STORED, each.link(Role.HOLDER, container));
        return write;
    }

    void escape(Value value) {
        write(Sort.ESCAPE, value);
    }

    /** An escape that lasts. */
    void lend(Value value) {
        write(Sort.ESCAPE, value).isLasting = true;
    }

    /** The conditions that decide whether an instruction runs. */
    List<Value> conditionsOf(Instruction instruction) {
        if (spans == null) {
            spans = new ArrayList<>();
            for (Value branch : branches) spans.add(spanOf(branch.at));
        }
        List<Value> conditions = new ArrayList<>();
        for (int i = 0; i < spans.size(); i++) {
            int[] span = spans.get(i);
            if (instruction.offset >= span[0] && instruction.offset < span[1]) conditions.add(branches.get(i));
        }
        return conditions;
    }

    /** It reaches as far as any jump in it does, so that it has an {@code else} too. */
    private int[] spanOf(Instruction branch) {
        int start = branch.offset, end = start + 1;
        for (int target : branch.targets) start = Math.min(start, target);
        for (Instruction each : method.code()) {
            if (each.offset < start || each.offset >= end) continue;
            for (int target : each.targets) end = Math.max(end, target);
            if (each.opcode >= RETURN_VALUE && each.opcode <= RETURN) end = Integer.MAX_VALUE;
        }
        return new int[] {start, end};
    }
}
