package java.util.concurrent;

final class ForkJoinPool$Patch {
    /** It keeps having no threads, so that whoever waits for a parallel stream does the work. */
    static ForkJoinPool asyncCommonPool() { return ForkJoinPool.commonPool(); }
}
