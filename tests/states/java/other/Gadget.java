package other;

/** A class of another library on the class path. */
public final class Gadget {}
