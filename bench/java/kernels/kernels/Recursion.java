package kernels;

/** Naive Fibonacci numbers. */
public class Recursion extends Kernel {
    long round(int seed) {
        return fibonacci(24 + (seed >> 1 & 1)) + fibonacci(25 - (seed >> 1 & 1));
    }

    private static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
}
