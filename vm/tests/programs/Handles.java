import java.lang.invoke.*;
import java.lang.reflect.Field;
import java.nio.ByteOrder;
import java.util.*;
import sun.misc.Unsafe;

/** Variable handles, method handles and Unsafe, used as they are meant to be. */
public class Handles {
    interface Action { Object run() throws Throwable; }

    private volatile int count;
    private double level;
    private String name = "first";
    private final long serial = Long.parseLong("4");
    private static byte flags;

    String join(String text, long number) { return name + text + number; }

    static void show(Action action) {
        try {
            System.out.println(action.run());
        } catch (Throwable thrown) {
            System.out.println(thrown instanceof IndexOutOfBoundsException ? "out of bounds" : thrown.getClass().getName());
        }
    }

    public static void main(String[] arguments) throws Throwable {
        variables();
        methods();
        unsafe();
    }

    static void variables() throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandle count = lookup.findVarHandle(Handles.class, "count", int.class), level = lookup.findVarHandle(Handles.class, "level", double.class);
        VarHandle name = lookup.findVarHandle(Handles.class, "name", String.class), flags = lookup.findStaticVarHandle(Handles.class, "flags", byte.class);
        VarHandle longs = MethodHandles.arrayElementVarHandle(long[].class), texts = MethodHandles.arrayElementVarHandle(String[].class);
        VarHandle big = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        VarHandle little = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
        Handles target = new Handles();
        long[] numbers = new long[4];
        byte[] bytes = new byte[9];
        long hash = 0;
        for (int i = 0; i < 400; i++) {
            hash = hash * 31 + (int) count.getAndAdd(target, 'a') + (count.compareAndSet(target, i * 97, 0) ? 1 : 0) + (long) count.getAcquire(target);
            hash += (byte) flags.getAndBitwiseXor((byte) i) + (long) longs.compareAndExchange(numbers, i % 4, 0L, i) + (double) level.getAndAdd(target, 0.5f);
            big.set(bytes, i % 6, (int) hash);
            hash += (short) little.get(bytes, i % 8);
            VarHandle.releaseFence();
        }
        System.out.println(hash + Arrays.toString(numbers) + Arrays.toString(bytes));
        show(() -> name.compareAndSet(target, new String("first"), "second") + " " + name.getAndSet(target, "third") + target.name);
        show(() -> { name.setRelease(target, (Object) 5); return null; });
        show(() -> name.get((Object) "other"));
        show(() -> name.get((Handles) null));
        show(() -> name.get());
        show(() -> name.getAndAdd(target, "more"));
        show(() -> { texts.set(new String[1], 0, (Object) 5); return null; });
        show(() -> longs.get(numbers, 4));
        show(() -> big.get(bytes, 6));
        show(() -> { big.set(bytes, -1, 0); return null; });
        show(() -> { lookup.findVarHandle(Handles.class, "serial", long.class).set(target, 1L); return null; });
        show(() -> lookup.findVarHandle(Handles.class, "count", long.class));
        show(() -> MethodHandles.publicLookup().findVarHandle(Handles.class, "count", int.class));
        show(() -> lookup.findVarHandle(Integer.class, "value", int.class));
        show(() -> MethodHandles.privateLookupIn(String.class, lookup));
    }

    static void methods() throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle join = lookup.findVirtual(Handles.class, "join", MethodType.methodType(String.class, String.class, long.class));
        show(() -> join + (String) join.invokeExact(new Handles(), "-", 5L) + join.bindTo(new Handles()).invoke("+", 6));
        show(() -> join.invokeExact(new Handles(), "-", 5));
        show(() -> join.invoke(new Handles()));
        show(() -> MethodHandles.insertArguments(join, 1, "=", 7).invokeWithArguments(new Handles()));
        show(() -> (int) lookup.findStatic(Integer.class, "parseInt", MethodType.methodType(int.class, String.class)).invokeExact("x"));
        show(() -> lookup.findConstructor(StringBuilder.class, MethodType.methodType(void.class, String.class)).invoke("made"));
        show(() -> lookup.findStatic(VarHandle.class, "releaseFence", MethodType.methodType(void.class)).invoke());
        show(() -> { lookup.findStaticSetter(Handles.class, "flags", byte.class).invoke((byte) 3); return lookup.unreflectGetter(Handles.class.getDeclaredField("flags")).invoke(); });
    }

    @SuppressWarnings("removal")
    static void unsafe() throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Handles target = (Handles) unsafe.allocateInstance(Handles.class);
        long count = unsafe.objectFieldOffset(Handles.class.getDeclaredField("count")), name = unsafe.objectFieldOffset(Handles.class.getDeclaredField("name"));
        unsafe.putLong(target, unsafe.objectFieldOffset(Handles.class.getDeclaredField("serial")), 9);
        show(() -> unsafe.getAndAddInt(target, count, 5) + " " + unsafe.compareAndSwapInt(target, count, 5, 6) + unsafe.compareAndSwapObject(target, name, null, "set"));
        show(() -> target.count + target.name + target.serial);
        Field flags = Handles.class.getDeclaredField("flags");
        show(() -> unsafe.getByte(unsafe.staticFieldBase(flags), unsafe.staticFieldOffset(flags)));
        byte[] bytes = new byte[12];
        int[] words = new int[3];
        String[] texts = new String[2];
        unsafe.putLong(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + 1L, 0x8102030405060708L);
        unsafe.copyMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, words, Unsafe.ARRAY_INT_BASE_OFFSET + 2L, 9);
        unsafe.putFloat(words, Unsafe.ARRAY_INT_BASE_OFFSET, -1.5f);
        unsafe.putOrderedObject(texts, (long) unsafe.arrayBaseOffset(String[].class) + unsafe.arrayIndexScale(String[].class), "second");
        show(() -> Arrays.toString(bytes) + Arrays.toString(words) + Arrays.toString(texts) + unsafe.getShort(words, Unsafe.ARRAY_INT_BASE_OFFSET + 2L));
        show(() -> unsafe.allocateInstance(Runnable.class));
    }
}
