import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Annotations, generic types, proxies and method handles. */
public class Annotated {
    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @Repeatable(Pins.class)
    @interface Pin {
        String name() default "clock";
        long[] rates() default {1, 1L << 40};
        double volts() default 3.3;
        float drop() default 0.7f;
        Class<?> driver() default int[].class;
        Thread.State state() default Thread.State.NEW;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @interface Pins { Pin[] value(); }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Width { int value(); }

    @Pin(name = "a")
    @Pin(name = "b")
    static class Chip<T extends Comparable<T>> {
        @Pin(volts = 5) Map<String, ? extends List<@Width(8) T>> ports;

        <U extends T> U[] read(@Pin(name = "address") int address, List<U> into) throws IllegalStateException { return null; }
    }

    static class Cpu extends Chip<String> {}

    record Port<T>(@Pin(name = "part") List<T> lines) {}

    interface Greeter {
        default String greet(String name) { return "hello " + name; }
    }

    public static void main(String[] arguments) throws Throwable {
        for (Pin pin : Cpu.class.getAnnotationsByType(Pin.class)) {
            System.out.println(pin.name() + Arrays.toString(pin.rates()) + pin.volts() + pin.drop() + pin.driver() + pin.state());
        }
        System.out.println(Cpu.class.getGenericSuperclass() + " " + Chip.class.toGenericString() + " " + Cpu.class.getDeclaredAnnotations().length);
        Field ports = Chip.class.getDeclaredField("ports");
        System.out.println(ports.toGenericString() + " " + ports.getAnnotatedType() + " " + ports.getAnnotation(Pin.class).volts());
        Method read = Chip.class.getDeclaredMethod("read", int.class, List.class);
        System.out.println(read.toGenericString() + Arrays.toString(read.getParameters()) + read.getParameters()[0].getAnnotation(Pin.class).name());
        System.out.println(Pin.class.getMethod("name").getDefaultValue() + " " + Runnable.class.isAnnotationPresent(FunctionalInterface.class));
        RecordComponent lines = Port.class.getRecordComponents()[0];
        System.out.println(lines.getGenericType() + lines.getAnnotation(Pin.class).name() + Arrays.toString(Port.class.getDeclaredConstructors()[0].getParameters()));
        Class<?> anonymous = new ArrayList<int[]>() {}.getClass();
        System.out.println(anonymous.getEnclosingMethod() + " " + anonymous.getGenericSuperclass() + " " + anonymous.getEnclosingConstructor());

        InvocationHandler loud = (proxy, method, values) -> InvocationHandler.invokeDefault(proxy, method, values) + "!";
        System.out.println(((Greeter) Proxy.newProxyInstance(Greeter.class.getClassLoader(), new Class<?>[] {Greeter.class}, loud)).greet("you"));
        handles();
    }

    static void handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle max = lookup.findStatic(Math.class, "max", MethodType.fromMethodDescriptorString("(II)I", null));
        MethodHandle length = lookup.findVirtual(String.class, "length", MethodType.methodType(int.class));
        MethodHandle isEmpty = lookup.findVirtual(String.class, "isEmpty", MethodType.methodType(boolean.class));
        MethodHandle longer = MethodHandles.filterArguments(max, 0, length, length);
        MethodHandle none = MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, String.class, String.class);
        MethodHandle guarded = MethodHandles.guardWithTest(isEmpty, none, longer);
        System.out.println(guarded + " " + (int) guarded.invokeExact("", "ab") + " " + (int) guarded.invokeExact("abc", "ab"));
        System.out.println(max.asSpreader(int[].class, 2).invoke(new int[] {3, 4}) + " " + max.type().wrap() + max.type().generic());
        MethodHandle list = lookup.findStatic(Arrays.class, "asList", MethodType.methodType(List.class, Object[].class)).asCollector(Object[].class, 3);
        System.out.println(MethodHandles.permuteArguments(list, MethodType.methodType(List.class, Object.class, Object.class), 1, 0, 1).invoke("a", 2));
        System.out.println(MethodHandles.filterReturnValue(length, MethodHandles.insertArguments(max, 1, 7)).invoke("abc"));
        MethodType erased = MethodType.methodType(int.class, Object.class), factory = MethodType.methodType(ToIntFunction.class);
        CallSite site = LambdaMetafactory.metafactory(lookup, "applyAsInt", factory, erased, length, length.type());
        System.out.println(Stream.of("ab", "c").mapToInt((ToIntFunction<? super String>) site.getTarget().invoke()).sum());
        System.out.println(lookup.findSpecial(Object.class, "toString", MethodType.methodType(String.class), Annotated.class).invoke(new Annotated()));
    }

    @Override public String toString() { return "overridden"; }
    @Override public int hashCode() { return 255; }
}
