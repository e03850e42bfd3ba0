package java.lang;

public class Runtime {
    private static final Runtime INSTANCE = new Runtime();

    private Runtime() {}

    public static Runtime getRuntime() { return INSTANCE; }
    public int availableProcessors() { return 1; }
    public long freeMemory() { return totalMemory() - System.memory(0); }
    public long totalMemory() { return System.memory(1); }
    public long maxMemory() { return System.memory(2); }
    public void gc() { System.gc(); }
    public void exit(int status) { System.exit(status); }
    public void halt(int status) { System.exit(status); }
}
