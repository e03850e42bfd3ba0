package tickweave.c64;

/** What a save state holds of the program that drives the machine. It is the first root, and the machine the second. */
final class Session {
    long cycles;
    /** What the program has ended with, or -1. */
    int exitCode = -1;
    boolean hasRoms;
    boolean basicIsReady;
    /** The PRG that waits for BASIC, and the one that has been started. Each may be null. */
    byte[] waitingProgram;
    byte[] startedProgram;
    /** The typist's keys: those that are down, and those that are still to be pressed or released. */
    long[] heldChords = {};
    long[] waitingChords = {};
    boolean[] waitingIsPress = {};
    int framesToWait;
}
