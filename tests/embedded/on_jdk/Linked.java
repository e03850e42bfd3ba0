import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.Field;
import java.nio.*;

/** Method handles, a bootstrap method of the guest's own, a dynamic constant, and memory that has an address. */
public class Linked {
    static MutableCallSite site;
    static int made;

    public static CallSite link(Lookup lookup, String name, MethodType type, Object... arguments) {
        System.out.println(lookup.lookupClass() + " " + name + type + arguments.length);
        return site = new MutableCallSite(((MethodHandle) arguments[0]).asType(type));
    }

    public static long count(Lookup lookup, String name, Class<?> type) { return ++made; }

    /** No compiler makes this: {@code static long run()} passes the constant of {@code count} to a call site of {@code link}. */
    static byte[] caller() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        String start = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/";
        Object[] pool = {
            "Caller", new int[] {7, 1}, "java/lang/Object", new int[] {7, 3}, "Linked", new int[] {7, 5},
            "link", start + "invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;", new int[] {12, 7, 8}, new int[] {10, 6, 9}, 10,
            "count", start + "Class;)J", new int[] {12, 12, 13}, new int[] {10, 6, 14}, 15,
            "negate", "(J)J", new int[] {12, 17, 18}, new int[] {10, 6, 19}, 20,
            "J", new int[] {12, 12, 22}, new int[] {17, 1, 23}, new int[] {18, 0, 19}, "run", "()J", "Code", "BootstrapMethods"};
        shorts(out, 0xcafe, 0xbabe, 0, 55, pool.length + 1);
        for (Object entry : pool) {
            out.write(entry instanceof int[] parts ? parts[0] : entry instanceof String ? 1 : 15);
            if (entry instanceof String text) out.writeUTF(text);
            else if (entry instanceof int[] parts) shorts(out, java.util.Arrays.copyOfRange(parts, 1, parts.length));
            else out.write(new byte[] {MethodHandleInfo.REF_invokeStatic, 0, ((Integer) entry).byteValue()});
        }
        // ldc2_w, invokedynamic, ldc2_w, ladd, lreturn
        byte[] code = {20, 0, 24, (byte) 186, 0, 25, 0, 0, 20, 0, 24, 97, (byte) 173};
        shorts(out, 1, 2, 4, 0, 0, 1, 9, 26, 27, 1, 28, 0, 12 + code.length, 4, 0, 0, code.length);
        out.write(code);
        shorts(out, 0, 0, 1, 29, 0, 12, 2, 11, 1, 21, 16, 0);
        return bytes.toByteArray();
    }

    static void shorts(DataOutput out, int... values) throws IOException {
        for (int value : values) out.writeShort(value);
    }

    static long negate(long value) { return -value; }

    public static void main(String[] arguments) throws Throwable {
        MethodHandle run = lookup().findStatic(lookup().defineClass(caller()), "run", methodType(long.class));
        System.out.println((long) run.invokeExact() + " " + run.invoke());
        site.setTarget(identity(long.class));
        System.out.println(run.invoke() + " " + made);

        MethodHandle format = lookup().findStatic(String.class, "format", methodType(String.class, String.class, Object[].class));
        MethodHandle fails = throwException(int.class, Error.class), sum = lookup().findStatic(Integer.class, "sum", methodType(int.class, int.class, int.class));
        System.out.println(format.invoke("%s %s", 1, 'x') + " " + foldArguments(sum, identity(int.class)).invoke(4) + " " + arrayElementGetter(int[].class).invoke(new int[] {5}, 0));
        System.out.println(catchException(fails, Error.class, empty(methodType(int.class, Error.class))).invoke(new Error())
                + " " + explicitCastArguments(sum, methodType(byte.class, double.class, long.class)).invoke(200.5, 1L) + " " + sum.asType(sum.type().changeReturnType(float.class)).invoke(1, 2));

        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        long address = unsafe.allocateMemory(16);
        unsafe.setMemory(address, 16, (byte) 1);
        unsafe.putInt(address + 4, 77);
        ByteBuffer buffer = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder());
        unsafe.copyMemory(address, unsafe.getLong(buffer, unsafe.objectFieldOffset(Buffer.class.getDeclaredField("address"))), 16);
        unsafe.freeMemory(address);
        System.out.println(buffer.asIntBuffer().get(1) + " " + buffer.get(15));
    }
}
