package kernels;

/** Sines, cosines, logarithms, exponentials and roots. */
public class MathTranscendental extends Kernel {
    long round(int seed) {
        double sum = 0;
        double start = (seed & 0xff) / 256.0;
        for (int i = 1; i <= 10_000; i++) {
            double x = start + i * 0.001;
            sum += Math.sin(x) * Math.cos(x * 0.5) + Math.log(x) + Math.exp(-x) + Math.sqrt(x);
        }
        // Math may differ between engines in the last bit.
        return Math.round(sum * 100);
    }
}
