import java.util.*;

/** What a simulation relies on to give the same bits everywhere. */
public class Repeatable {
    public static void main(String[] arguments) {
        Random random = new Random(42);
        Map<String, Long> digests = new TreeMap<>();
        for (int i = 0; i < 20_000; i++) {
            double x = random.nextDouble() * 2 - 1;
            double y = i % 7 == 0 ? i / 7 * Math.PI / 2 + x * Math.scalb(1.0, -i % 60) * (i % 3) : random.nextDouble() * Math.scalb(1.0, i % 60 - 41);
            String[] names = "gaussian sin cos tan asin acos atan atan2 exp expm1 log log10 pow hypot sinh cosh tanh remainder".split(" ");
            double[] results = {random.nextGaussian(), StrictMath.sin(y), StrictMath.cos(y), StrictMath.tan(x * 99), StrictMath.asin(x), StrictMath.acos(x),
                StrictMath.atan(y), StrictMath.atan2(x, y), StrictMath.exp(x * y), StrictMath.expm1(x * y), StrictMath.log(y), StrictMath.log10(y),
                StrictMath.pow(y, x * 9), StrictMath.hypot(x, y), StrictMath.sinh(x * y), StrictMath.cosh(x * y),
                StrictMath.tanh(x * y), StrictMath.IEEEremainder(y, x)};
            for (int n = 0; n < names.length; n++) digests.merge(names[n], Double.doubleToLongBits(results[n]), (a, b) -> a * 31 + b);
        }
        digests.forEach((name, digest) -> System.out.println(name + " " + digest));
    }
}
